"""Which two features are a place."""

from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.presenters.map import likely_positions, numbers_of
from mimic_gui.state.plots import Position
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import column
from mimica.data.pair_table import PairTable


class PositionDialog(Dialog):
    """Asks for the map's two features."""

    def __init__(self, parent: QWidget, pairs: PairTable, current: Position | None) -> None:
        super().__init__(parent, "Map two features", "Show the map")
        likely, numbers = likely_positions(pairs), numbers_of(pairs)
        self.likely, self.across, self.up = (DropDown(name, 300) for name in ("Likely pairs", "Across", "Up"))
        self.likely.addItems([f"{across} and {up}" for across, up in likely])
        self.likely.activated.connect(lambda place: self._choose(likely[place]))
        for box in (self.across, self.up):
            box.addItems(numbers)
        self._choose(current or next(iter(likely), (numbers[0], numbers[1])))
        self._wants_none = False
        if current:
            self.buttons.addButton("Let Mimic choose", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(
                self._choose_none
            )
        form, fields = QFormLayout(), column()
        for title, box in (("Likely", self.likely), ("Across", self.across), ("Up", self.up)):
            form.addRow(title, box)
        form.setRowVisible(0, len(likely) > 1)
        fields.addLayout(form)
        advice = Paragraph(
            "The map then shows the trail to the selected moment, and where each action happens.", "muted"
        )
        self.fill(
            Paragraph("Which two features say where the player is?", size=15, bold=True),
            advice,
            fields,
            width=430,
            height=0,
        )

    def _choose(self, position: Position) -> None:
        self.across.setCurrentText(position[0])
        self.up.setCurrentText(position[1])

    def _choose_none(self) -> None:
        self._wants_none = True
        self.accept()

    def chosen(self) -> Position | None:
        return None if self._wants_none else (self.across.currentText(), self.up.currentText())
