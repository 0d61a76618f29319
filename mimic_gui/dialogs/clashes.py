"""Choosing a side wherever a file of teaching clashes with the session."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QRadioButton, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.widgets.controls import link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, scrolling
from mimica.data.wording import count
from mimica.session.sharing.clashes import Clash, Keep, Side

TITLES: dict[Side, str] = {"mine": "Keep mine", "theirs": "Take theirs", "both": "Keep both"}


class ClashDialog(Dialog):
    """Shows both sides of each clash. No side is picked for the designer, and Merge waits for them all."""

    def __init__(self, parent: QWidget, name: str, clashes: Sequence[Clash]) -> None:
        super().__init__(parent, "Merge teaching", "Merge")
        self.sides: dict[Clash, dict[Side, QRadioButton]] = {}
        self.left = Line(tone="muted")
        self.all_mine, self.all_theirs = link("Keep all mine"), link("Take all theirs")
        self.all_mine.clicked.connect(partial(self._pick_all, "mine"))
        self.all_theirs.clicked.connect(partial(self._pick_all, "theirs"))
        heading = Paragraph(
            f"{name} disagrees with your teaching in {count(len(clashes), 'place')}. Choose what to keep. The rest of "
            "it comes in too, and one Undo takes it all back."
        )
        cards = scrolling(framed(column(*map(self._card, clashes), STRETCH)))
        tools = row(self.left, STRETCH, self.all_mine, self.all_theirs)
        self.fill(heading, cards, tools, width=760, height=min(170 + 110 * len(clashes), parent.height() - 80))
        self._count()

    def _card(self, clash: Clash) -> QFrame:
        grid = QGridLayout()
        grid.setContentsMargins(11, 8, 11, 9)
        grid.setHorizontalSpacing(14)
        grid.setColumnStretch(1, 1)
        grid.addWidget(Line(clash.about, bold=True), 0, 0, 1, 2)
        card = framed(grid, "card")
        group, words = QButtonGroup(card), {"mine": clash.mine, "theirs": clash.theirs, "both": (clash.both,)}
        self.sides[clash] = {side: QRadioButton(TITLES[side]) for side in clash.sides}
        for place, (side, button) in enumerate(self.sides[clash].items(), 1):
            text = "\n".join(words[side])
            button.setAccessibleDescription(text)
            group.addButton(button)
            grid.addWidget(button, place, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Paragraph(text, "muted" if side == "both" else "text"), place, 1)
        group.buttonToggled.connect(self._count)
        return card

    def chosen(self) -> Keep:
        return {clash: side for clash, own in self.sides.items() for side, button in own.items() if button.isChecked()}

    def _pick_all(self, side: Side) -> None:
        for buttons in self.sides.values():
            buttons[side].setChecked(True)

    def _count(self) -> None:
        left = len(self.sides) - len(self.chosen())
        self.left.set_text(f"{left:,} left to choose" if left else "")
        self.confirm.setEnabled(not left)
