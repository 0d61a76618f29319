"""A blind playtest, from the start page to its CSV. The answers are made up."""

import os
import select
import shlex
import socket
import sys

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from mimic_gui.games.tower_defence.blind import BlindWindow
from mimic_gui.playtest import catalogue
from mimic_gui.playtest.form import Form
from mimic_gui.playtest.overview import Overview
from mimic_gui.playtest.participant_view import Notice
from mimic_gui.playtest.plots import AnswerPlot
from mimic_gui.playtest.rounds import Round
from mimica.client import Client
from mimica.games.tower_defence.match import HELLO
from mimica.games.tower_defence.random_companion import RandomCompanion
from mimica.playtest import home
from mimica.playtest.file import PlaytestFile
from mimica.playtest.plan import Start, Variant
from mimica.playtest.record import Joined
from mimica.samples import sample_session
from tests.gui.designer import PATIENCE_MS, Designer
from tests.live import PATIENCE
from tests.playtest.made import file_of, plan_of

STUDIO = """import os, sys
from mimica.client import Client
with Client(port=int(sys.argv[1])) as mimic:
    assert mimic.ask({"x": 1}).wait(60)
print(os.environ["MIMIC_CODE_NAME"], file=open(os.path.join(sys.path[0], "met.txt"), "a"))
"""


class Host(Designer):
    """The person who runs the playtest."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.banner = qtbot, window, window.banner

    def settle(self):
        self.qtbot.wait(1)
        if not (QApplication.activeModalWidget() or QApplication.activePopupWidget()):
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)

    @property
    def shown(self):
        return self.window.page.page

    def at(self, heading):
        self.until(lambda: isinstance(self.shown, Notice) and self.shown.heading.text().startswith(heading))
        return self.shown

    def overview(self):
        self.until(lambda: isinstance(self.window.page, Overview) and not self.window.queue.busy)
        return self.window.page

    def words(self):
        """All that is on the screen, or would be read aloud."""
        seen = [each for each in (self.window, *self.window.findChildren(QWidget)) if each.isVisible()]
        texts = [each.text() for each in seen if isinstance(each, QLabel | QAbstractButton)]
        return " ".join(texts + [f"{w.windowTitle()} {w.accessibleName()} {w.toolTip()}" for w in seen])


@pytest.fixture
def host(designer, qtbot):
    designer.window.commands["playtest"].trigger()
    window = designer.window.app.playtests.window
    yield Host(qtbot, window)
    window.close()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert designer.window.app.playtests.window is None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def test_a_studios_game_is_set_up_played_blind_resumed_and_exported(host, tmp_path):
    (game := tmp_path / "my game.py").write_text(STUDIO)
    host.click(host.window.home.new)
    setup = host.window.setup
    host.type("Secret plan")
    host.pick(setup.game, "Your own game")
    host.click(setup.rows[2].remove)
    setup.rows[0].name.setText("<b>Secret</b>")
    setup.questions.setPlainText("Fun.\n\n<i>Odd</i> & new.")
    setup.votes.setPlainText("Again?")
    setup.start.show_start(Start(free_port(), "~no-such-game"))
    host.click(setup.confirm)
    host.until(lambda: "no program at “~no-such-game”" in host.message and setup.confirm.isEnabled())
    setup.start.command.setText(f"{shlex.join([sys.executable, str(game)])} {{port}}")
    host.click(setup.confirm)
    path = host.overview().file.path
    assert "Secret" in host.words() and "neighbours" in host.words()
    host.press("Return")
    seen = []
    for keys in (("5", "2"), ("1", "6")):
        host.at("Meet")
        seen.append(host.words())
        host.press("Return")
        host.until(lambda: isinstance(host.shown, Form))
        host.press("3", "Tab", keys[0])
        seen.append(host.words())
        assert not host.shown.onward.isEnabled()
        host.click(host.window.page.pause)
        host.click(host.at("A break").buttons["Designer's page"])
        host.click(host.at("The designer's page").buttons["I am the designer"])
        host.click(host.overview().resume)
        assert host.shown.questions[0].is_answered
        host.press("Tab", "Down", keys[1], "Return")
    host.press("Tab", "2")
    seen.append(host.words())
    host.press("Return")
    who = PlaytestFile(path).playtest.participants[1]
    assert who.answers == {(0, 0): 2, (0, 1): -1, (1, 0): -2, (1, 1): None} and who.votes == {0: 1}
    assert tuple((tmp_path / "met.txt").read_text().split()) == who.joined.code_names
    assert "<i>Odd</i> & new." in seen[1] and all(name in seen[-1] for name in who.joined.code_names)
    assert not [word for word in ("Secret", "tree", "neighbours") if word in " ".join(seen)]
    host.click(host.at("Thank you").buttons["Designer's page"])
    host.click(host.overview().answers)
    host.choose_file(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").count("\n1,finished,") == 5


def test_a_round_that_cannot_start_or_that_no_game_joined_is_said_and_can_be_mended(host, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        file = file_of(tmp_path / "s.playtest", plan=plan_of(start=Start(taken.getsockname()[1])))
        host.window.open(file.path)
        host.click(host.overview().next)
        host.click(host.at("Meet").buttons["Start"])
        notice = host.at("The round could not start")
    assert "is taken" not in host.words()
    host.click(notice.why)
    assert "is taken" in host.words()
    host.click(notice.buttons["Designer's page"])
    host.click(host.at("The designer's page").buttons["I am the designer"])
    host.click(host.overview().change_start)
    host.dialog.fields.port.setValue(port := free_port())
    host.press("Return")
    assert file.read().plan.start.port == port
    host.click(host.overview().resume)
    host.click(host.at("Meet").buttons["Start"])
    host.until(lambda: f"connect to port {port}" in host.words())
    host.click(host.shown.buttons["End the round"])
    host.click(host.at("The round did not go").buttons["Answer anyway"])
    assert "never asked" in file.read().participants[1].rounds[0].trouble
    file.path.rename(tmp_path / "moved")
    host.click(agree := host.shown.questions[0].buttons[1])
    assert "put the file back" in host.message and not agree.isChecked() and not host.shown.onward.isEnabled()


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell.")
def test_ending_a_round_ends_a_stubborn_game_that_a_script_started(tmp_path, monkeypatch):
    monkeypatch.setattr("mimic_gui.playtest.rounds.END_PATIENCE", 0.05)
    monkeypatch.setattr("mimic_gui.playtest.rounds.RoundHost", lambda *_: None)
    os.mkfifo(pipe := tmp_path / "pipe")
    script = f"(trap '' TERM; exec sleep {2 * PATIENCE:.0f} > {shlex.quote(str(pipe))}) & wait"
    file = file_of(tmp_path / "s.playtest", plan=plan_of(start=Start(command=shlex.join(["sh", "-c", script]))))
    (round_ := Round(file, Joined(1, (0, 1), ("Elm", "Fir"), 0), 0)).start()
    with pipe.open("rb") as held_by_the_game:
        round_.finish()
        assert select.select([held_by_the_game], [], [], PATIENCE)[0]


def test_results_are_plotted_and_follow_who_is_left_out(host, tmp_path):
    host.window.open(file_of(tmp_path / "s.playtest", [((2, 0), 0), ((1, 0), 0)] * 3).path)
    page = host.overview()
    assert "clearly differ on 1 of 1 statement and 1 of 1 vote" in page.results.reading.text()
    assert page.findChild(AnswerPlot).accessibleName() == "A: +1.5 (+0.9 to +2.0)\nB: +0.0"
    host.click(page.results.with_tests)
    assert "t(5) = 6.71" in host.words() and not host.window.grab().isNull()
    host.click(page.leave_out)
    assert "With 5 participants, no difference" in host.overview().results.reading.text()
    host.click(page.copy)
    setup = host.window.setup
    host.click(setup.add)
    host.pick(setup.rows[2].source, "Taught by another saved session…")
    host.choose_file(session := sample_session("maze"))
    added = Variant("Nearest neighbours, scripted-architect", "knn", session=str(session))
    assert setup.plan().variants == (Variant("A"), Variant("B"), added)


def test_a_blind_round_looks_the_same_whoever_the_companion_is_and_ends_on_time(qtbot, tmp_path):
    screens = []
    # Nobody answers the last one, which outside a playtest the game would say.
    for client, joins in (
        (RandomCompanion(0), True),
        (RandomCompanion(0), False),
        (Client(record_to=tmp_path / "log", **HELLO), True),
    ):
        with client:
            window = BlindWindow(client, 0, "Elm", 8, joins)
            window.timer.stop()
            window.show()
            window.buttons["asks"].click()
            window.buttons["add"].click()
            assert not window.match.companions
            while window.match.t < 7:
                window.match.step()
            window.refresh()
            assert window.isVisible() and len(window.match.companions) == joins
            visible = [name for name, button in window.buttons.items() if button.isVisible()]
            screens.append((window.windowTitle(), window.message.text, window.time_left.text, *visible))
            while not window.time_is_up:
                window.match.step()
            window.refresh()
            assert window.isHidden()
            window.deleteLater()
    assert len(set(screens)) == 1 and screens[0][::2][:2] == ("Tower defence: Elm", "00:01 left")


def test_the_bundled_games_run_a_round_to_its_end_or_are_stopped(qtbot):
    def started(game, variant):
        plan = plan_of(title=variant.name, game=game, variants=(variant, Variant("B", baseline="random")), seconds=5)
        made = Round(home.create(plan, catalogue.actions(game)), Joined(1, (0, 1), ("Elm", "Fir"), 0), 0)
        made.start()
        return made

    cut = started("tower-defence", Variant("Cut", baseline="none"))
    assert "stopped before its time" in cut.finish()[0].trouble and cut.has_ended
    rounds = [started("tower-defence", Variant("Taught", session=str(sample_session("towers"))))]
    rounds += [] if catalogue.missing("shooter") else [started("shooter", Variant("Script", baseline="script"))]
    qtbot.waitUntil(lambda: all(each.has_ended for each in rounds), timeout=PATIENCE_MS)
    for played, said in [each.finish() for each in rounds]:
        assert not played.trouble, said
