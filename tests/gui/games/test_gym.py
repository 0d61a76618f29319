"""A Gymnasium game's window, and Try it."""

import os

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtTest import QTest

from mimic_gui.game_link import Picture
from mimic_gui.games.gym.view import View
from mimic_gui.games.gym.window import SHOW_ENDING, GymWindow
from mimic_gui.panels.answer.presenter import title_words
from mimic_gui.widgets.game_screen import GameScreen
from mimica import Session
from mimica.client import Client
from mimica.games import gym
from mimica.games.gym.game import Game
from mimica.games.hosting import LockstepClient
from tests.docs.manual import ROOT
from tests.games.test_gym import STEPS, log_of

OWN_GAME = "tests.games.test_gym:Choice-v0"


@pytest.fixture
def own_games(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")]))
    monkeypatch.setattr(gym, "EPISODES", 3)


def opened(qtbot, mimic, game):
    """With its clock stopped, so that the test gives the frames."""
    window = GymWindow(mimic, game, 0)
    window.timer.stop()
    qtbot.addWidget(window)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return window


def enter_id(designer, game_id):
    designer.dialog.game.setEditText(game_id)
    designer.press("Return")


def outcomes(designer):
    return [each.value for each in designer.workspace.doc.snapshot.history.outcomes]


def test_keys_teach_and_the_companion_takes_turns_with_the_games_picture(designer, qtbot):
    designer.attach()
    game = Game("Choice-v0", with_pictures=True)
    with LockstepClient(port=designer.port, **game.hello) as mimic:
        window = opened(qtbot, mimic, game)
        window._frame(1)
        assert game.steps == 0 and "Press a key" in window.message.text()
        while not game.ending:
            QTest.keyClick(window.view, "12"[int(game.state["obs_1"])])
            window._frame(1)
        assert window.message.text() == f"Out of time. You scored {STEPS}."
        window._frame(SHOW_ENDING)
        QTest.keyClick(window.view, Qt.Key.Key_Space)
        mimic.sync().wait(60)
        for _ in range(5):
            window._frame(3)
        assert game.score == 5 and window.doing.text.startswith("Companion")
        QTest.keyClick(window.view, Qt.Key.Key_Space)
        window._frame(1)
        assert game.steps == 5
        QTest.keyClick(window.view, Qt.Key.Key_Return)
        while not game.ending:
            window._frame(1)
        assert "neither" in window.message.text() and window.doing.text == "● You: 0"
        window.close()
        mimic.sync().wait(60)
    designer.until(lambda: designer.workspace.doc.snapshot.summary.pairs == 2 * STEPS - 5 and outcomes(designer)[1:])
    designer.wait_until_idle()
    assert not designer.map.picture.image.isNull() and outcomes(designer) == [STEPS, 5]
    assert designer.window.app.gym.game_id == "Choice-v0"


@pytest.mark.parametrize(("game_id", "key"), [("Choices-v0", Qt.Key.Key_1), ("Board-v0", Qt.Key.Key_Left)])
def test_a_game_of_turns_steps_once_for_each_key(game_id, key, qtbot):
    with Client(record_to=os.devnull) as mimic:
        window = opened(qtbot, mimic, game := Game(game_id))
        QTest.keyPress(window.view, key)
        window._frame(1)
        window._frame(1)
        assert game.steps == 1 and window.view.text.startswith("obs_0: ")


def test_a_tap_beats_a_held_key_and_a_key_that_shift_has_changed_is_let_go(qtbot):
    view, screen, sent = View("12"), GameScreen(), []
    screen.show_picture(Picture(1, 1, 1, (0, 0, 1, 1), "", ["1"], True), QImage())
    screen.used.connect(sent.append)

    def send(kind, key):
        for widget in (view, screen):
            widget.event(QKeyEvent(kind, key, Qt.KeyboardModifier.NoModifier, 10, 0, 0))

    send(QEvent.Type.KeyPress, Qt.Key.Key_1)
    view.take_keys()
    QTest.keyClick(view, "2")
    assert view.take_keys() == ["1", "2"]
    send(QEvent.Type.KeyRelease, Qt.Key.Key_Exclam)
    assert not view.take_keys() and [(each.key, each.is_down) for each in sent] == [(49, True), (49, False)]


def test_without_gymnasium_the_entry_says_what_to_install(designer, monkeypatch):
    monkeypatch.setattr(gym.importlib.util, "find_spec", lambda name: None)
    designer.press("Shift+F5")
    assert "pip install gymnasium" in designer.message and not designer.workspace.doc.snapshot


def test_an_unknown_id_is_asked_for_again_and_leaves_no_session(designer):
    designer.press("Shift+F6")
    enter_id(designer, "CartPol-v1")
    designer.until(lambda: designer.dialog)
    assert "Did you mean “CartPole-v1”?" in designer.dialog.problem.text()
    assert not designer.workspace.doc.snapshot and not designer.window.app.preferences.recent
    designer.press("Escape")


def test_try_it_gives_each_version_the_same_episodes_once_and_can_be_stopped(designer, tmp_path, own_games):
    control, page = designer.window.app.gym, designer.window.app.views.results

    def tried(total):
        designer.until(lambda: not control.is_trying and len(outcomes(designer)) == total)
        return outcomes(designer)[-3:]

    designer.drop(log_of(tmp_path, "obs_0,obs_1,action", "0.5,0,1", "0.5,1,1"))
    designer.press("Ctrl+D")
    enter_id(designer, OWN_GAME)
    first = tried(3)
    designer.until(lambda: "over 3 episodes" in page.headline.text())
    assert page.try_note.text == "Played 3 of 3."
    designer.until(lambda: not designer.workspace.live.status.games)
    assert designer.headline == "The game is stopped"
    designer.workspace.selection.select(len(designer.workspace.doc.timeline) - 1)
    assert title_words(designer.workspace)[0].endswith(", the companion in Try it chose")
    designer.click(page.try_it)
    assert tried(6) != first
    with Session.open(designer.workspace.doc.snapshot.saved_at) as session:
        session.add_rule("never", "2")
    designer.until(lambda: designer.workspace.doc.companion.config.rules)
    designer.click(page.try_it)
    assert tried(9) == first

    gym.EPISODES = 10**6
    designer.press("Ctrl+D", wait=False)
    designer.wait_for(lambda: control._trial and page.try_it.text() == "Stop")
    trial = control._trial
    designer.click(page.try_it)
    designer.until(lambda: trial.returncode is not None)
    assert trial.returncode == 0 and not control.is_trying

    # As in a later run, where nobody has typed the module's name.
    control._typed.clear()
    designer.press("Ctrl+D")
    designer.until(lambda: designer.dialog)
    assert "no game called “Choice-v0”" in designer.dialog.problem.text()
    designer.press("Escape")
