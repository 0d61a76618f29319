"""Asking how a studio's own game is reached."""

import shlex
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.dialogs.files import ask_to_open
from mimic_gui.playtest.parts import button
from mimic_gui.playtest.rounds import require_program
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import column, row, stretched
from mimica.playtest.plan import Start
from mimica.util.errors import MimicError

HINT = (
    "Mimic runs the command for each round, with {port}, {code_name}, {seconds} and {seed} filled in. The round ends "
    "when the game exits, or at a button."
)


class StartFields(QWidget):
    """The fields that say how a game is started."""

    def __init__(self) -> None:
        super().__init__()
        self.port, self.command = QSpinBox(minimum=1, maximum=65535), QLineEdit()
        self.port.setAccessibleName("Port")
        self.command.setAccessibleName("Command")
        self.command.setPlaceholderText("Leave it empty to start the game yourself")
        browse = button("Choose…", lambda: ask_to_open(self, "Choose the game", "", Path.home(), self._use))
        fields = row(Line("The game connects to port"), self.port, Line("   Command"), self.command, browse)
        self.setLayout(column(stretched(fields, 0, 0, 0, 1), Paragraph(HINT, "muted", 11)))

    def _use(self, program: Path) -> None:
        self.command.setText(shlex.quote(program.as_posix()))

    def show_start(self, start: Start) -> None:
        self.port.setValue(start.port)
        self.command.setText(start.command)

    def start(self) -> Start:
        return Start(self.port.value(), self.command.text().strip())


class StartDialog(Dialog):
    """Shows `StartFields` for a playtest that already exists."""

    def __init__(self, parent: QWidget, start: Start, save: Callable[[Start], object]) -> None:
        super().__init__(parent, "How the game starts", "Save")
        self.fields, self.problem, self._save = StartFields(), Paragraph(tone="bad"), save
        self.fields.show_start(start)
        self.fill(self.fields, self.problem, width=760, height=170)

    def accept(self) -> None:
        try:
            require_program(self.fields.start().words())
            self._save(self.fields.start())
        except MimicError as error:
            self.problem.setText(str(error))
        else:
            super().accept()
