"""The learners' settings, the features to ignore, and those to derive."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from mimic_gui.dialogs.base import CHECKED, UNCHECKED, Dialog
from mimic_gui.widgets.controls import DropDown, link
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimica.data.derived import DerivedFeature, require_derived
from mimica.data.pair_table import PairTable
from mimica.data.settings import MAX_DEPTH, MAX_K, MAX_REACTION, MAX_SEED, SMOOTHING_RANGE, Settings
from mimica.data.wording import rounded
from mimica.learners import derived_candidates
from mimica.util.errors import MimicError

EQUALISING = {None: "Default: no", 0: "No", 0.5: "Somewhat", 1: "Fully"}
VARIETY = {
    None: "Only for the recurrent network",
    0: "None: always its first choice",
    0.25: "A little",
    0.5: "Some",
    1: "Full: as varied as the learner's scores",
}
PRUNING = {None: "As suits the game", 0.5: "Fine: more rules", 1: "Usual", 2: "Coarse: fewer rules", 4: "Very coarse"}
NOTE = "Your verdicts stay in force, and Undo brings the old settings back."
AUTO_NOTE = "Auto decides for itself on tree depth, neighbours, extra features and any reaction time not set here."


def _choices(name: str, entries: dict[Any, str], current: object) -> DropDown:
    box, entries = DropDown(name, 240), entries if current in entries else entries | {current: str(current)}
    box.add_titled(entries)
    box.setCurrentIndex(list(entries).index(current))
    return box


def _ticked(words: str, on: bool) -> QCheckBox:
    box = QCheckBox(words)
    box.setChecked(on)
    return box


def _step_seconds(recorded: PairTable) -> float:
    """The usual time from one of an agent's pairs to the next, or 0 if they have no times."""
    pairs = recorded.take(slice(5000))
    gaps = (pairs.t - pairs.t[pairs.previous])[pairs.previous >= 0]
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 0.0


class TickList(QListWidget):
    """A list of check boxes that can be searched."""

    def __init__(self, name: str, entries: Iterable[str], ticked: tuple[str, ...]) -> None:
        super().__init__()
        self._before = ticked
        self.setAccessibleName(name)
        self.ensurePolished()  # Or its rows are measured without their padding.
        for entry in dict.fromkeys(entries):
            QListWidgetItem(entry, self).setCheckState(CHECKED if entry in ticked else UNCHECKED)

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]

    def search(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.strip().casefold() not in item.text().casefold())

    def tick(self, entry: str) -> None:
        item = next((item for item in self._items() if item.text() == entry), None) or QListWidgetItem(entry, self)
        item.setCheckState(CHECKED)
        self.setCurrentItem(item)

    def ticked(self) -> tuple[str, ...]:
        ticked = tuple(item.text() for item in self._items() if item.checkState() == CHECKED)
        return self._before if set(ticked) == set(self._before) else ticked


class SettingsDialog(Dialog):
    """Edits a companion's `Settings`."""

    def __init__(self, parent: QWidget, settings: Settings, recorded: PairTable, actions: dict[str, str]) -> None:
        """`actions` gives each one's label."""
        super().__init__(parent, "Learner settings", "Apply")
        self.preset = _choices(
            "Preset", {"default": "Default", "paper": "Paper: the published methods"}, settings.preset
        )
        self.equalise = _choices("Make rare actions count for more", EQUALISING, settings.equalise)
        self.equalise.setToolTip("Count each pair of a rare action several times, so that common ones do not drown it")
        self.variety = _choices("Variety", VARIETY, settings.variety)
        waits = {None: "Whichever is called Wait or Idle"} | actions
        self.idle = _choices("The action that means waiting", waits, settings.idle)
        self.follow_through = _ticked("Learn which action follows which", settings.follow_through)
        self.keep_pace = _ticked("Do not wait far more than the player", settings.keep_pace)
        self.by_stretch = _ticked("Count a held action only once", settings.by_stretch)
        self.by_stretch.setToolTip("While the player keeps doing one thing, only one of those pairs can be a neighbour")
        self.pruning = _choices("Tree detail", PRUNING, settings.pruning)
        self.sums = _ticked("Look for weighted sums", settings.sums)
        self.sums.setToolTip(
            "Such as height + 8 × rise. A sum is kept only if it helps on play that was not learned from"
        )
        self.reaction, self._step = QSpinBox(maximum=MAX_REACTION, value=settings.reaction), _step_seconds(recorded)
        self.reaction.setToolTip("People react late, so each state is matched with what the player did this much later")
        self.reaction.valueChanged.connect(self._show_reaction)
        self._show_reaction()
        self.k = QSpinBox(minimum=1, maximum=MAX_K, value=settings.k)
        self.depth_limit = QSpinBox(minimum=1, maximum=MAX_DEPTH, value=settings.depth)
        self.seed = QSpinBox(maximum=MAX_SEED, value=settings.seed)
        self.seed.setToolTip("The same seed gives the same random picks, and the same networks")
        self.smoothing = QDoubleSpinBox(minimum=SMOOTHING_RANGE[0], maximum=SMOOTHING_RANGE[1], singleStep=0.5)
        self.smoothing.setValue(settings.smoothing)
        # The box rounds to two places, which must not change a setting that was left alone.
        self._unrounded = {self.smoothing.value(): settings.smoothing}
        self.smoothing.setToolTip(
            "Added to every count, so that a value never seen with an action does not rule it out"
        )
        self.preset.currentIndexChanged.connect(self._offer_what_applies)
        self._offer_what_applies()
        form = QFormLayout()
        for title, field in (
            ("Preset", self.preset),
            ("Favour rare actions", self.equalise),
            ("Variety", self.variety),
            ("Seed", self.seed),
            ("Reaction time", self.reaction),
            ("Sums", self.sums),
            ("Tree detail", self.pruning),
            ("Tree depth, at most", self.depth_limit),
            ("Neighbours (k)", self.k),
            ("", self.by_stretch),
            ("Bayes smoothing", self.smoothing),
            ("Habits", self.follow_through),
            ("", self.keep_pace),
            ("Waiting is", self.idle),
        ):
            form.addRow(title, field)
        fields = column(STRETCH, Paragraph(AUTO_NOTE, "accent"))
        fields.insertLayout(0, form)
        sides = stretched(row(fields, self._feature_lists(settings, recorded), spacing=24), 0, 1)
        self.fill(sides, Paragraph(NOTE, "muted"), width=860, height=560)

    def _show_reaction(self) -> None:
        steps = self.reaction.value()
        time = f", about {rounded(round(steps * self._step, 3))} s" if steps and self._step else ""
        self.reaction.setSuffix(f" step{'s' * (steps != 1)}{time}")

    def _add_typed(self) -> bool:
        """Tick the sum that is typed, if any. Returns false, and says why, if it cannot be derived."""
        problem = ""
        try:
            if self.typed.text().strip():
                self.derive.tick(require_derived(self.typed.text(), self._columns))
            self.typed.clear()
        except MimicError as error:
            problem = str(error)
        show_if_any(self.problem, problem)
        return not problem

    def accept(self) -> None:
        if self._add_typed():
            super().accept()

    def _feature_lists(self, settings: Settings, recorded: PairTable) -> QWidget:
        used = recorded.without(settings.ignore)
        numbers = [each.name for each in derived_candidates.varying(used)]
        offers = derived_candidates.histories, derived_candidates.related_differences, derived_candidates.changes
        offered = [each.name for offer in offers for each in offer(used) if each.name not in recorded.by_name]
        self.ignore = TickList("Features to ignore", [*recorded.by_name, *settings.ignore], settings.ignore)
        self.derive = TickList("Extra features to work out", [*settings.derive, *offered], settings.derive)
        search = QLineEdit(placeholderText="Search the features")
        search.setAccessibleName("Search the features")
        for ticks in (self.ignore, self.derive):
            search.textChanged.connect(ticks.search)
        ignoring, deriving = (
            Paragraph("Features to ignore", bold=True),
            Paragraph("Extra features to work out", bold=True),
        )
        self.typed, self._columns = QLineEdit(placeholderText="Or type a sum: height + 8 * rise"), recorded.by_name
        self.typed.setAccessibleName("A sum to work out")
        add, self.problem = link("Add", "Add this sum as a feature"), Paragraph(tone="warn")
        add.clicked.connect(self._add_typed)
        self.problem.hide()
        own = self._subtraction(numbers), row(self.typed, add), self.problem
        return framed(column(search, ignoring, self.ignore, deriving, self.derive, *own))

    def _subtraction(self, numbers: Sequence[str]) -> QWidget:
        self.first, self.second = DropDown("Take from this number", 130), DropDown("This number", 130)
        self.subtract = link("Add", "Add this difference as a feature")
        for place, box in enumerate((self.first, self.second)):
            box.addItems(numbers)
            box.setCurrentIndex(place)
            box.currentIndexChanged.connect(
                lambda: self.subtract.setEnabled(self.first.currentIndex() != self.second.currentIndex())
            )
        self.subtract.clicked.connect(
            lambda: self.derive.tick(
                DerivedFeature.difference(self.first.currentText(), self.second.currentText()).name
            )
        )
        line = framed(row(self.first, Line("minus", "muted"), self.second, self.subtract, STRETCH))
        line.setEnabled(len(numbers) > 1)
        return line

    def _offer_what_applies(self) -> None:
        self.equalise.setItemText(
            0, "Default: in the networks only" if self.preset.currentData() == "paper" else EQUALISING[None]
        )
        habits = self.follow_through, self.keep_pace, self.idle
        for widget in (self.sums, self.pruning, self.by_stretch, self.smoothing, *habits):
            widget.setEnabled(self.preset.currentData() != "paper")

    def chosen(self) -> dict[str, Any]:
        return {
            "preset": self.preset.currentData(),
            "equalise": self.equalise.currentData(),
            "variety": self.variety.currentData(),
            "seed": self.seed.value(),
            "sums": self.sums.isChecked(),
            "reaction": self.reaction.value(),
            "pruning": self.pruning.currentData(),
            "k": self.k.value(),
            "by_stretch": self.by_stretch.isChecked(),
            "depth": self.depth_limit.value(),
            "smoothing": self._unrounded.get(self.smoothing.value(), self.smoothing.value()),
            "follow_through": self.follow_through.isChecked(),
            "keep_pace": self.keep_pace.isChecked(),
            "idle": self.idle.currentData(),
            "ignore": self.ignore.ticked(),
            "derive": self.derive.ticked(),
        }
