"""One variant, as the designer sets it up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mimic_gui.dialogs.files import SESSIONS, ask_to_open
from mimic_gui.playtest.catalogue import PRESETS
from mimic_gui.widgets.controls import DropDown, link
from mimic_gui.widgets.layouts import row, stretched
from mimica.learners import LEARNERS, TITLES
from mimica.playtest.games import Game
from mimica.playtest.plan import Variant
from mimica.samples import is_sample, sample_log
from mimica.util.data_folder import data_folder

EMPTY, SESSION, BASELINE, OTHER = "empty", "session:", "baseline:", "other"


def _session_words(path: Path) -> str:
    if is_sample(path):
        return f"the sample {path.stem}"
    shipped = sample_log().with_name(f"{path.name.partition('.')[0]}.mimic")
    return f"your copy of {shipped.stem}" if path.is_relative_to(data_folder()) and shipped.exists() else path.name


class VariantRow(QWidget):
    """The fields of one variant."""

    changed = Signal()

    def __init__(self, game: Game, variant: Variant, sessions: Sequence[Path]) -> None:
        super().__init__()
        self.name, self.source = QLineEdit(variant.name), DropDown("What it is", 340, 26)
        self.learner, self.preset = DropDown("Learner", 170, 26), DropDown("Settings", 170, 26)
        self.remove = link("✕", "Remove this variant", "muted")
        self.name.setAccessibleName("The variant's name in the results")
        self.preset.setToolTip("The paper's settings are those of the thesis that first described the learner")
        if game.is_played:
            self.source.addItem("Starts empty, and learns from the participant", EMPTY)
        for name, title in game.baselines.items():
            self.source.addItem(title, BASELINE + name)
        self.source.addItem("Taught by another saved session…", OTHER)
        for path in sessions:
            self._offer(path)
        for box, titles, current in ((self.learner, TITLES, variant.learner), (self.preset, PRESETS, variant.preset)):
            box.add_titled(titles)
            box.setCurrentIndex(box.findData(current))
            box.currentIndexChanged.connect(self.changed)
            policy = box.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            box.setSizePolicy(policy)
        self.setLayout(stretched(row(self.source, self.learner, self.preset, self.name, self.remove), 0, 0, 0, 1))
        self._place = 0
        if variant.baseline:
            self._pick(self.source.findData(BASELINE + variant.baseline))
        else:
            self._pick(self._offer(Path(variant.session)) if variant.session else 0)
        self.source.activated.connect(self._pick)

    def _offer(self, path: Path) -> int:
        if self.source.findData(key := f"{SESSION}{path}") < 0:
            self.source.insertItem(self.source.count() - 1, f"Taught by {_session_words(path)}", key)
        return self.source.findData(key)

    def _pick(self, place: int) -> None:
        if self.source.itemData(place) == OTHER:
            folder = data_folder() / "sessions"
            ask_to_open(self, "Choose a session", SESSIONS, folder, lambda path: self._pick(self._offer(path)))
        else:
            self._place = place
        self.source.setCurrentIndex(self._place)
        for box in (self.learner, self.preset):
            box.setVisible(not self.variant().baseline)
        self.changed.emit()

    def variant(self) -> Variant:
        """With the name that was typed, if any."""
        name, source = self.name.text().strip(), self.source.itemData(self._place)
        if source.startswith(BASELINE):
            return Variant(name, baseline=source.removeprefix(BASELINE))
        session = source.removeprefix(SESSION) if source.startswith(SESSION) else None
        return Variant(name, self.learner.currentData(), self.preset.currentData(), session)


def own_names(game: Game, variants: Sequence[Variant]) -> list[str]:
    """Default names for variants, from only what sets each apart."""
    taught = [each for each in variants if not each.baseline]
    sessions, presets = len({each.session for each in taught}) > 1, len({each.preset for each in taught}) > 1

    def name(variant: Variant) -> str:
        if variant.baseline:
            return game.baselines[variant.baseline]
        source = Path(variant.session).stem[:28] if variant.session else "from empty"
        return ", ".join(
            [
                LEARNERS[variant.learner].title,
                *[source] * sessions,
                *["paper"] * (presets and variant.preset == "paper"),
            ]
        )

    return [name(each) for each in variants]
