"""The questions that the window asks."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from mimic_gui.widgets.controls import DropDown, Paragraph, column
from mimica.core.settings import MAX_DEPTH, MAX_K, SMOOTHING_RANGE, Settings
from mimica.core.wording import count
from mimica.session.summary import Summary

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, confirm: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(Button.Cancel if confirm else Button.Close)
        if confirm:
            self.confirm = self.buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole)
            self.confirm.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def fill(self, *items: QWidget | QBoxLayout, width: int, height: int) -> None:
        layout = column(*items, self.buttons, spacing=10)
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)
        self.resize(width, height)


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings, features: Sequence[str], actions: dict[str, str]) -> None:
        """`actions` gives each one's label."""
        super().__init__(parent, "Learner settings", "Apply")
        self.follow_through = QCheckBox("Follow one action with another, where the player does")
        self.follow_through.setChecked(settings.follow_through)
        self.keep_pace = QCheckBox("Do not wait far more than the player")
        self.keep_pace.setChecked(settings.keep_pace)
        self.idle = DropDown("The action that means waiting", 260)
        self.idle.addItem("Go by its name, such as Wait or Idle", None)
        for action, label in actions.items():
            self.idle.addItem(label, action)
        self.idle.setCurrentIndex(max(self.idle.findData(settings.idle), 0))
        self.preset, self.by_stretch = (
            DropDown("Preset", 260),
            QCheckBox("One from each stretch, so each is a different moment"),
        )
        self.preset.addItem("Default", "default")
        self.preset.addItem("Paper: as the thesis describes", "paper")
        self.k, self.depth_limit = QSpinBox(minimum=1, maximum=MAX_K), QSpinBox(minimum=1, maximum=MAX_DEPTH)
        self.smoothing = QDoubleSpinBox(minimum=SMOOTHING_RANGE[0], maximum=SMOOTHING_RANGE[1], singleStep=0.5)
        self.smoothing.setToolTip(
            "Added to every count, so that a value never seen with an action does not rule it out"
        )
        self.preset.currentIndexChanged.connect(self._offer_what_applies)
        self.preset.setCurrentIndex(self.preset.findData(settings.preset))
        self.k.setValue(settings.k)
        self.depth_limit.setValue(settings.depth)
        self.smoothing.setValue(settings.smoothing)
        self.by_stretch.setChecked(settings.by_stretch)
        self._ignored_before = settings.ignore
        self.ignore, search = QListWidget(), QLineEdit(placeholderText="Search the features")
        self.ignore.setAccessibleName("Features to ignore")
        for name in features:
            QListWidgetItem(name, self.ignore).setCheckState(CHECKED if name in settings.ignore else UNCHECKED)
        search.textChanged.connect(self._search)
        form = QFormLayout()
        form.addRow("Preset", self.preset)
        form.addRow("Tree depth, at most", self.depth_limit)
        form.addRow("Neighbours (k)", self.k)
        form.addRow("", self.by_stretch)
        form.addRow("Bayes smoothing", self.smoothing)
        form.addRow("Habits", self.follow_through)
        form.addRow("", self.keep_pace)
        form.addRow("Waiting is", self.idle)
        fields = column()
        fields.addLayout(form)
        note = Paragraph("Your verdicts stay in force, and Undo brings the old settings back.", "muted")
        self.fill(fields, Paragraph("Features to ignore", bold=True), search, self.ignore, note, width=540, height=600)

    def _offer_what_applies(self) -> None:
        for widget in (self.by_stretch, self.smoothing, self.follow_through, self.keep_pace, self.idle):
            widget.setEnabled(self.preset.currentData() != "paper")

    def _items(self) -> list[QListWidgetItem]:
        return [self.ignore.item(place) for place in range(self.ignore.count())]

    def _search(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.strip().casefold() not in item.text().casefold())

    def chosen(self) -> dict[str, Any]:
        ignore = tuple(item.text() for item in self._items() if item.checkState() == CHECKED)
        return {
            "preset": self.preset.currentData(),
            "k": self.k.value(),
            "by_stretch": self.by_stretch.isChecked(),
            "depth": self.depth_limit.value(),
            "smoothing": self.smoothing.value(),
            "follow_through": self.follow_through.isChecked(),
            "keep_pace": self.keep_pace.isChecked(),
            "idle": self.idle.currentData(),
            "ignore": self._ignored_before if set(ignore) == set(self._ignored_before) else ignore,
        }


class NotesDialog(Dialog):
    def __init__(self, parent: QWidget, summary: Summary) -> None:
        super().__init__(parent, "Warnings and skipped lines", None)
        skipped = [f"{name}, line {entry.line}: {entry.reason}" for name, entry in summary.skipped]
        parts = [
            *summary.warnings,
            *(["\n".join([f"{count(len(skipped), 'line')} skipped:", *skipped])] if skipped else []),
        ]
        self.text = QPlainTextEdit("\n\n".join(parts) or "Every line was read, and there is nothing to warn of.")
        self.text.setReadOnly(True)
        self.fill(self.text, width=680, height=min(170 + 50 * len(summary.warnings) + 16 * len(skipped), 520))
