"""How to reach the game."""

import os
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QRadioButton, QSpinBox, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.dialogs.files import Mode, file_dialog
from mimic_gui.dialogs.kit import ask_to_add_kit
from mimic_gui.state.preferences import AttachSettings
from mimic_gui.widgets.controls import link
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, row
from mimic_gui.widgets.paint import literal
from mimica.host.endpoints import Endpoint
from mimica.protocol.status import ConnectionMode
from mimica.util.errors import MimicError

WAYS: dict[ConnectionMode, tuple[str, str]] = {
    "port": ("The &game connects to Mimic, on port", "The usual way. Mimic then offers lines to paste into it."),
    "connect": ("&Mimic connects to a game at", "For a game that listens. Mimic keeps trying until it is there."),
    "follow": ("Mimic &follows a log", "For a game that only writes a file. Its companions cannot ask."),
}


class AttachDialog(Dialog):
    """Asks whether to listen on a port, connect to the game or follow a log."""

    def __init__(self, parent: QWidget, last: AttachSettings, open_name: str | None, is_sample: bool) -> None:
        super().__init__(parent, "Attach to a game", "Attach")
        self.ways = {way: QRadioButton(title) for way, (title, _) in WAYS.items()}
        self.port, self.address = QSpinBox(minimum=0, maximum=65535), QLineEdit(last.address)
        self.log, browse = QLineEdit(last.log, placeholderText="play.jsonl"), link("Browse…")
        self.port.setSpecialValueText("any free port")
        self.port.setValue(last.port)
        self.port.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.carry_on, self.problem = QCheckBox(), Paragraph(tone="bad")
        self.carry_on.setText(literal(f"Carry on teaching the companion of {(open_name or '')[:48]}"))
        self.carry_on.setToolTip("Otherwise it starts with nothing learned, in a new session")
        self.carry_on.setChecked(open_name is not None and not is_sample)
        self.carry_on.setHidden(open_name is None)
        self.problem.hide()
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        fields = (row(self.port), row(self.address), row(self.log, browse))
        for place, (way, (title, advice)) in enumerate(WAYS.items()):
            note = Paragraph(advice, "muted", 11)
            note.setContentsMargins(23, 0, 0, 12)
            grid.addWidget(self.ways[way], 2 * place, 0)
            grid.addLayout(fields[place], 2 * place, 1)
            grid.addWidget(note, 2 * place + 1, 0, 1, 2)
            (self.port, self.address, self.log)[place].setAccessibleName(title.replace("&", ""))
        self.ways[last.way].setChecked(True)
        self.port.valueChanged.connect(lambda: self.ways["port"].setChecked(True))
        self.address.textEdited.connect(lambda: self.ways["connect"].setChecked(True))
        self.log.textChanged.connect(lambda: self.ways["follow"].setChecked(True))
        browse.clicked.connect(self._browse)
        choices = column()
        choices.addLayout(grid)
        question = Paragraph("How does Mimic reach your game?", size=15, bold=True)
        self.add_kit = link("Add Mimic to your Godot, Unity or .NET project…")
        self.add_kit.clicked.connect(lambda: ask_to_add_kit(self, self._tell))
        self.fill(question, choices, self.carry_on, row(self.add_kit, STRETCH), self.problem, width=560, height=0)
        self.ways[last.way].setFocus()

    def _browse(self) -> None:
        dialog = file_dialog(self, "The log to follow", "", Path(self.log.text()).parent, Mode.AnyFile)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.fileSelected.connect(self.log.setText)
        dialog.open()

    def _tell(self, text: str, tone: str) -> None:
        self.problem.set_text(text, tone)
        self.problem.show()

    def chosen(self) -> AttachSettings:
        way = next(way for way, button in self.ways.items() if button.isChecked())
        return AttachSettings(way, self.port.value(), self.address.text().strip(), self.log.text().strip().strip('"'))

    def live(self) -> Endpoint:
        chosen = self.chosen()
        if chosen.way == "follow":
            if not chosen.log:
                raise MimicError("Name the log that the game writes. It need not exist yet.")
            return Endpoint(follow=Path(os.path.expanduser(chosen.log)).absolute())
        return Endpoint(port=chosen.port) if chosen.way == "port" else Endpoint(connect=chosen.address)

    def accept(self) -> None:
        try:
            self.live()
        except MimicError as error:
            self._tell(str(error), "bad")
            return
        super().accept()
