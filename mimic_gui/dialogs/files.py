"""Asking for a file. No dialog here blocks: it calls back with what was chosen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

SESSIONS = "Mimic sessions (*.mimic)"

Mode = QFileDialog.FileMode


def file_dialog(parent: QWidget, title: str, kinds: str, folder: Path | None, mode: Mode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder or ""), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    return dialog


def ask_to_open(parent: QWidget, title: str, kinds: str, folder: Path, chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = file_dialog(parent, title, kinds, folder, Mode.ExistingFile)
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    dialog.open()
    return dialog


def ask_to_save(
    parent: QWidget, title: str, kinds: str, folder: Path | None, chosen: Callable[[Path], object], name: str
) -> None:
    """Picking one of the `kinds` changes the name's ending."""
    dialog = file_dialog(parent, title, kinds, folder, Mode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.partition("*")[2].rstrip(")")))
    dialog.selectFile(name)
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    dialog.open()
