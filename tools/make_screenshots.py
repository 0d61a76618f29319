"""Remake the pictures in docs/images from the sample, in the real window."""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from mimic_gui.app import settle
from mimic_gui.model.document import Request
from mimic_gui.window import MainWindow
from mimica.samples import sample_log

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def photograph(window: MainWindow) -> None:
    workspace = window.workspace

    def save(name: str) -> None:
        settle(window)
        window.grab().save(str(IMAGES / name))

    window.editor.open(Request(sample_log()))
    settle(window)
    for row, instead in ((60, None), (400, "Upgrade")):
        workspace.select(row)
        window.editor.judge(instead is None, str(workspace.decision().action), instead)
        settle(window)
    workspace.plot("gold")
    save("verdict.png")
    workspace.select(446)
    workspace.shine(None)
    window.commands["zoom_in"].trigger()
    save("window.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MIMIC_DATA_DIR=folder, QT_QPA_PLATFORM="offscreen")
        app, shown = QApplication([]), MainWindow(remember=False)
        shown.show()
        photograph(shown)
        shown.close()
