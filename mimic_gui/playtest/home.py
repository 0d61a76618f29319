"""The list of playtests."""

from pathlib import Path

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from mimic_gui.dialogs.files import ask_to_open
from mimic_gui.playtest.parts import box, button
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row
from mimica.playtest import home
from mimica.playtest.file import SUFFIX

ABOUT = (
    "Find out which companion people prefer. Each participant meets every variant under a code name, rates it, and "
    "votes at the end. Mimic then says which differences are more than luck."
)


class HomePage(QWidget):
    """Lists the playtests, and offers a new one."""

    wants_new = Signal()
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self.new, self.other = button("Set up a playtest", self.wants_new.emit, True), button("Open a file…", self._ask)
        self.saved = QListWidget()
        self.saved.setAccessibleName("Your playtests")
        self.saved.setFixedHeight(220)
        for picked in (self.saved.activated, self.saved.clicked):
            picked.connect(self._pick)
        self._list = box("Your playtests", self.saved)
        heading = Line("Blind playtest", size=28, bold=True), Paragraph(ABOUT, "muted", 15)
        middle = framed(column(STRETCH, *heading, row(self.new, self.other, STRETCH), self._list, STRETCH, spacing=16))
        middle.setFixedWidth(640)
        self.setLayout(row(STRETCH, middle, STRETCH))

    def refresh(self) -> None:
        self._paths = home.saved_playtests()
        self.saved.clear()
        self.saved.addItems([path.stem for path in self._paths])
        self.saved.setCurrentRow(0)
        self._list.setVisible(bool(self._paths))
        (self.saved if self._paths else self.new).setFocus()

    def _pick(self, index: QModelIndex) -> None:
        # On some desktops one click both clicks and activates.
        if self.isVisible():
            self.chosen.emit(self._paths[index.row()])

    def _ask(self) -> None:
        ask_to_open(self, "Open a playtest", f"Playtests (*{SUFFIX})", Path.cwd(), self.chosen.emit)
