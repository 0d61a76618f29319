"""Remake the pictures in docs/images from the sample, opened and played live, in the real window."""

import json
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from mimic_gui.app import settle
from mimic_gui.model.document import Request
from mimic_gui.window import MainWindow
from mimica.client import Client
from mimica.host.ways import Live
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
    window.hosting.attach(Live(port=0))
    settle(window)
    assert workspace.status
    with Client(port=workspace.status.port, game="tower defence") as game:
        play_sample(game, window)
        save("live.png")


def play_sample(game: Client, window: MainWindow) -> None:
    """Two companions join, and ask about states from other times in the sample."""
    pairs = [line for line in map(json.loads, sample_log().read_text("utf-8").splitlines()) if "state" in line]
    for turn, pair in enumerate(pairs[:420]):
        game.send(pair)
        for number in range(1, min(turn // 100, 2) + 1):
            game.ask(pairs[turn - 40 * number]["state"], agent=f"Companion {number}", t=pair["t"])
        QApplication.processEvents()
        time.sleep(1 / 40)
    while len(window.workspace.moments.pair_rows) < 420:
        settle(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MIMIC_DATA_DIR=folder, QT_QPA_PLATFORM="offscreen")
        app, shown = QApplication([]), MainWindow(remember=False)
        shown.show()
        photograph(shown)
        shown.close()
