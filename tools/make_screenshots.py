"""Remake the pictures in docs/images, from a sample and from a scripted game, in the real windows."""

import csv
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from gymnasium.envs.box2d.lunar_lander import heuristic
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mimic_gui.app import settle
from mimic_gui.dialogs.columns import ColumnsDialog
from mimic_gui.state.judging import judge
from mimic_gui.state.opening import Request
from mimic_gui.state.view import View
from mimic_gui.widgets.tower_defence.replay import RematchReplay
from mimic_gui.window import MainWindow
from mimica.games.gym import EPISODES, FIRST_SEED, LANDER, TRY_IT
from mimica.games.gym.drive import Drive
from mimica.games.gym.game import Game
from mimica.games.hosting import LockstepClient
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import STYLES, PlayerScript
from mimica.host.endpoints import Endpoint
from mimica.readers import read_log
from mimica.samples import sample_log, sample_session

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / name), quality=0)  # For a PNG, that is the most compression.


def select_decision(window: MainWindow, action: Action, near: float) -> None:
    timeline = window.workspace.doc.timeline
    made = zip(timeline.decision_rows.tolist(), timeline.decisions.since(), strict=True)
    window.workspace.selection.select(min((abs((d.t or 0) - near), row) for row, d in made if d.action == action)[1])
    settle(window)


def photograph_samples(window: MainWindow) -> None:
    window.app.editor.open(Request(sample_session("maze")))
    settle(window)
    select_decision(window, Action.TOWER, near=205)
    save(window, "window.png")
    window.app.editor.open(Request(sample_session("panic")))
    settle(window)
    window.app.presentation.fills_screen = False
    window.commands["present"].trigger()
    window.app.presentation.step(2)
    save(window, "present.png")
    window.commands["present"].trigger()


def photograph_tutorial(window: MainWindow) -> None:
    window.app.editor.open(Request(sample_session("panic")))
    settle(window)
    window.workspace.selection.select(0)
    for _ in range(2):
        window.commands["next_review"].trigger()
        settle(window)
        assert window.workspace.shown.answer == Action.HEAL, "The tutorial no longer comes to the habit."
        judge(window.workspace, False, Action.HEAL.value, Action.REPAIR.value)
        save(window, "teach.png")
        window.commands["apply"].trigger()
        settle(window)
    take_offer(window, "Let them heal when hurt")
    window.commands["apply"].trigger()
    take_offer(window, "Watch before and after")
    [replay] = [each for each in window.findChildren(RematchReplay) if each.isVisible()]
    assert replay.rematch and replay.rematch.is_won, "The tutorial no longer ends on a win."
    replay.advance(replay.rematch.first_fall)
    replay.window().grab().save(str(IMAGES / "win.png"))
    replay.window().close()


def take_offer(window: MainWindow, words: str) -> None:
    """Wait for the games that follow a correction, and click what the message then offers."""
    settle(window)
    while not window.app.scheduler.is_idle:
        QTest.qWait(20)
    settle(window)
    offer = window.app.habit.banner.offer
    assert offer.text() == words, f"The tutorial no longer comes to “{words}”."
    offer.click()
    settle(window)


def photograph_columns(window: MainWindow, folder: Path) -> None:
    """The sample as a playtester's table might have it: with a frame number, coded actions and the next one."""
    pairs = read_log(sample_log()).pairs
    with (log := folder / "playtest.csv").open("w", newline="") as file:
        codes = pairs.action.data.tolist()
        rows = [
            {"frame": n, **pairs.state(n), "move": codes[n], "next move": codes[n + 1]} for n in range(len(pairs) - 1)
        ]
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    window.app.editor.open(Request(log))
    settle(window)
    dialog = window.findChild(ColumnsDialog)
    assert dialog
    dialog.grab().save(str(IMAGES / "columns.png"))
    dialog.reject()


def photograph_live_game(window: MainWindow) -> None:
    window.app.hosting.attach(Endpoint(port=0))
    settle(window)
    assert window.workspace.live.status
    with LockstepClient(port=window.workspace.live.status.port, **HELLO) as client:  # type: ignore[arg-type]
        match = Match(client, 7, PlayerScript(STYLES["maze"], 7))
        while not (match.world.time > 160 and len(match.world.enemies) > 5):
            match.step()
            QApplication.processEvents()
        client.sync().wait()
        window.app.editor.catch_up(then=window.workspace.selection.follow)
        save(window, "live.png")


def photograph_lander(window: MainWindow) -> None:
    """Gymnasium's scripted pilot flies two episodes, and then twice takes over in two more. Each version is tried."""
    game, scripted = Game(LANDER), SimpleNamespace(unwrapped=SimpleNamespace(continuous=False))

    def fly(drive: Drive, takes_over: Callable[[], bool]) -> None:
        while not game.ending:
            if takes_over():
                drive.play((heuristic(scripted, list(game.state.values())),))  # type: ignore[no-untyped-call]
            else:
                drive.follow()
        drive.next_episode()

    window.app.hosting.attach(Endpoint(port=0))
    settle(window)
    assert window.workspace.live.status
    with LockstepClient(port=window.workspace.live.status.port, **game.hello) as client:
        for version in range(3):
            drive = Drive(client, game, 10 * version)
            for _ in range(2):
                fly(drive, (lambda: game.steps % 60 >= 20) if version else (lambda: True))
            drive = Drive(client, game, FIRST_SEED, TRY_IT)
            for _ in range(EPISODES):
                fly(drive, lambda: False)
        client.sync().wait()
        window.app.editor.catch_up(then=lambda: window.workspace.view.show(View.RESULTS))
        save(window, "results.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MIMIC_DATA_DIR=folder, QT_QPA_PLATFORM="offscreen")
        app, shown = QApplication([]), MainWindow(remember=False)
        shown.show()
        photograph_samples(shown)
        photograph_tutorial(shown)
        photograph_columns(shown, Path(folder))
        photograph_live_game(shown)
        shown.close()
        (shown := MainWindow(remember=False)).show()
        photograph_lander(shown)
        shown.close()
