"""The shooter's window, and the debugger beside it."""

import contextlib
import os

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mimic_gui.games.shooter.window import ShooterWindow
from mimica.client import Client
from mimica.games import shooter
from mimica.games.hosting import LockstepClient
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.match import HELLO
from mimica.games.shooter.world import turn_between
from tests.games.test_shooter import needs_vizdoom


@contextlib.contextmanager
def opened(qtbot, mimic, who, **options):
    """With its clock stopped, so that the test gives the tics."""
    with mimic, Arena(5) as arena:
        game = ShooterWindow(mimic, arena, 5, who, **options)
        game.timer.stop()
        game.show()
        game.activateWindow()
        qtbot.waitUntil(game.isActiveWindow)
        yield game
        game.close()
        game.deleteLater()


def advance(game, until):
    for _ in range(5000):
        if until():
            return
        game.advance(2)
    raise AssertionError("it never came about")


def test_without_vizdoom_the_entry_says_what_to_install_and_the_sample_still_opens(designer, monkeypatch):
    monkeypatch.setattr(shooter.importlib.util, "find_spec", lambda name: None)
    designer.press("F12")
    assert "pip install" in designer.message and not designer.workspace.doc.snapshot
    designer.press("Ctrl+Alt+Z")
    assert not designer.map.picture.image.isNull() and designer.workspace.selection.decided


@needs_vizdoom
def test_a_person_at_the_keys_teaches_and_the_bot_takes_over_with_the_games_picture(designer, qtbot):
    designer.attach()
    with opened(qtbot, LockstepClient(port=designer.port, **HELLO), "script") as game:
        match = game.match
        advance(game, lambda: match.encounter and match.encounter.is_in_sight(match.arena.sight))
        QTest.keyClick(game.view, Qt.Key.Key_1)
        facing = match.arena.sight.facing
        QTest.keyClick(game.view, Qt.Key.Key_Left)
        game.advance(1)
        assert 1 < turn_between(facing, match.arena.sight.facing) < 3
        QTest.keyPress(game.view, Qt.Key.Key_A)
        advance(game, lambda: match.action)
        assert game.doing.text == "● Recording: Tactical"
        QTest.keyClick(game.view, Qt.Key.Key_3)
        advance(game, lambda: match.action)
        assert game.doing.text == "Tactical"
        game.mimic.sync().wait(60)
        designer.until(lambda: designer.workspace.doc.has_rows and designer.workspace.selection.decided)
    designer.wait_until_idle()
    assert designer.action == "Tactical" and not designer.map.picture.image.isNull()


@needs_vizdoom
def test_a_blind_round_names_no_bot_and_ends_by_itself(qtbot):
    with opened(qtbot, Client(record_to=os.devnull), "random", blind="Heron", seconds=4) as game:
        QTest.keyClick(game.view, Qt.Key.Key_1)
        said = set()
        advance(game, lambda: said.update([game.doing.text[-4:], game.message.text]) or game.isHidden())
        assert said == {"left", "You are watching Heron play."} and game.who == "random"
        assert 4 <= game.match.t < 4.1


@needs_vizdoom
def test_watch_starts_a_bot_that_the_sample_taught_and_detaching_ends_it(designer):
    designer.press("F12")
    designer.until(lambda: designer.workspace.doc.is_live and designer.window.app.games.process)
    game, workspace = designer.window.app.games.process, designer.workspace
    known = len(workspace.doc.timeline.decisions)
    designer.until(lambda: len(workspace.doc.timeline.decisions) > known and workspace.selection.decided)
    assert workspace.selection.following and designer.answer.sentence.text.startswith("Because")
    designer.press("Ctrl+Shift+K")
    designer.until(lambda: game.poll() is not None)
    assert game.returncode == 0
