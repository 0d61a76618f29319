"""The base of every dialog, and some small ones."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QDialog, QDialogButtonBox, QLineEdit, QWidget

from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import column
from mimica.presentation.tour import tidy_caption
from mimica.util.errors import MimicError

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """A dialog that is deleted when it closes. It has a `confirm` button and Cancel, or only Close."""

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


class LineDialog(Dialog):
    """Asks for one line of text. `tidy` raises if a text will not do."""

    def __init__(self, parent: QWidget, title: str, name: str, ask: str, text: str, tidy: Callable[[str], str]) -> None:
        super().__init__(parent, title, "Save")
        self.line, self.hint, self._ask, self._tidy = QLineEdit(text), Paragraph(), ask, tidy
        self.line.setAccessibleName(name)
        self.line.textChanged.connect(self._check)
        self.fill(self.hint, self.line, width=580, height=120)
        self._check()
        self.line.selectAll()
        self.line.setFocus()

    def _check(self) -> None:
        text, problem = self.line.text(), ""
        try:
            self._tidy(text)
        except MimicError as error:
            problem = str(error)
        self.confirm.setEnabled(not problem)
        self.hint.set_text(problem if problem and text else self._ask, "warn" if problem and text else "muted")


class CaptionDialog(LineDialog):
    """Asks for a bookmark's caption."""

    def __init__(self, parent: QWidget, title: str, caption: str) -> None:
        ask = "Say what this shows. It is the headline of its slide, and of its place in the report."
        super().__init__(parent, title, "Caption", ask, caption, tidy_caption)
