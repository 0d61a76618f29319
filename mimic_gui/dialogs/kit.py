"""Asking for a game's project, and putting Mimic's add-on, package or source files into it."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QFileDialog, QWidget

from mimic_gui.dialogs.files import Mode, file_dialog
from mimica.export.kit import Engine, engine_of, write_kit
from mimica.util.errors import MimicError

Report = Callable[[str, Literal["good", "warn", "bad"]], object]


def ask_to_add_kit(parent: QWidget, report: Report, engine: Engine | None = None) -> None:
    """With no `engine`, the project's own files tell which it is. `report` gets what happened, and its tone."""

    def add(chosen: str) -> None:
        try:
            kit = write_kit(engine or engine_of(Path(chosen)), Path(chosen))
        except (MimicError, OSError) as error:
            report(str(error), "bad")
        else:
            report(" ".join([kit.sentence, *kit.warnings]), "warn" if kit.warnings else "good")

    dialog = file_dialog(parent, "Choose your game's project folder", "", Path.home(), Mode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(add)
    dialog.open()
