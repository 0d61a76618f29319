"""Play and Watch, and the game's window under real clicks and keys."""

import itertools

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from mimic_gui.games.tower_defence.window import GameWindow
from mimica import Session
from mimica.client import Client
from mimica.games.tower_defence.match import HELLO
from mimica.games.tower_defence.pieces import Action
from mimica.session.host_client import host_of
from tests.gui.designer import LEFT, PATIENCE_MS, PLAIN, texts


class Person:
    """Game time passes only in `play`, so that a slow machine plays the same game."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        window.timer.stop()
        window.show()

    def click(self, x, y, button=LEFT):
        field = self.window.field
        QTest.mouseClick(field, button, PLAIN, field.transform.map(QPointF(x, y)).toPoint())

    def press(self, *keys):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        for key in keys:
            QTest.keyClick(self.window, QKeySequence(key)[0].key())

    def play(self, until):
        match = self.window.match
        while not until():
            assert not match.world.is_over
            if any(each.answer is None and not each.avatar.order for each in match.companions):
                assert self.window.mimic.sync().wait(60)
            match.step()
            for each in match.companions:
                assert not each.answer or each.answer.wait(60)
        self.window.refresh()
        self.window.grab()


@pytest.fixture
def person(designer, qtbot):
    designer.attach()
    with Client(port=designer.port, **HELLO) as client:
        window = GameWindow(client, 0, None)
        yield Person(qtbot, window)
        window.close()
        window.deleteLater()


def test_a_person_plays_and_within_a_minute_a_companion_acts_is_explained_and_obeys(designer, person):
    match = person.window.match
    for cell in ((8, 4), (8, 4), (9, 6), (9, 6)):
        person.click(*cell)
    person.press("3", "Right", "Up", "Space", "Space")
    person.play(lambda: match.question)
    assert {building.kind for building in match.world.buildings.values()} == {"tower", "trench"}
    wanted = match.question.proposal.action
    assert match.world.time < 60 and "may I" in person.window.message.text
    designer.until(
        lambda: designer.workspace.doc.has_rows and designer.workspace.selection.decided and designer.action == wanted
    )
    assert designer.answer.sentence.text.startswith("Because") and designer.map.isVisible()
    person.press("N")
    designer.until(lambda: texts(designer.verdicts.list, 1) == [f"Rejected {wanted}"])
    refused_at = match.world.time
    person.play(lambda: match.world.time > refused_at + 3)
    assert not match.copied[wanted] and not (match.question and match.question.proposal.action is wanted)


def test_refusals_are_said_and_the_game_can_be_played_again(person):
    window = person.window
    person.click(1, 6)
    window.refresh()
    assert window.message.text == "The base and the gate stay clear."
    person.click(12, 9, Qt.MouseButton.RightButton)
    person.play(lambda: window.match.player.cell == (12, 9))
    person.press("C", "C", "C", "C", "T")
    assert len(window.match.companions) == 3 and window.match.controlled.name.startswith("Companion")
    person.press("X")
    ended = window.match
    person.play(lambda: ended.world.is_over)
    person.press("Return")
    assert window.match.t == ended.t and window.match.world.base_health == 100 and window.match.shown[Action.MOVE]


def test_the_game_is_played_beside_its_reasons_and_stands_still_while_judged_or_hidden(launch, qtbot):
    designer = launch((1280, 720))
    app, workspace = designer.window.app, designer.workspace
    screen = app.game_view.screen
    designer.press("F6")
    designer.until(lambda: workspace.doc.has_rows and screen.picture)
    assert "Tower defence" in designer.headline and not screen.hasFocus()
    first, path = app.games.process, workspace.doc.snapshot.saved_at
    designer.press("F5")
    qtbot.waitUntil(lambda: first.poll() == 0, timeout=PATIENCE_MS)
    designer.until(lambda: screen.hasFocus() and workspace.live.can_pause and designer.window.waiting.isVisible())
    designer.until(lambda: screen.picture.width == screen.width() * screen.picture.ratio)
    assert host_of(path) is None and "first move" in designer.window.waiting.view.headline.text
    left, top, width, height = screen.picture.board
    designer.press("3", "A", "C")
    designer.click(screen, QPointF(left + width / 4, top + height / 2) / screen.picture.ratio)
    designer.until(lambda: workspace.doc.has_rows and workspace.selection.decided and designer.action == "Dig trench")
    assert not workspace.draft.current, "A is the game's key while the game has the keyboard"

    def all_in_view(*more):
        parts = (screen, designer.answer, designer.tree, designer.knn, designer.bayes, *more)
        boxes = [QRect(part.mapTo(designer.window, QPoint()), part.size()) for part in parts if part.isVisible()]
        assert len(boxes) == len(parts) and all(designer.window.rect().contains(box) for box in boxes)
        assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))

    def carries_on():
        designer.until(lambda: not workspace.live.is_paused)
        shown = screen.image
        designer.until(lambda: screen.image != shown)
        assert screen.hasFocus() and workspace.selection.following

    all_in_view()
    for begin, end in (("R", "Return"), ("I", "Escape")):
        designer.until(designer.window.commands["reject"].isEnabled)
        designer.press(begin)
        designer.until(lambda: workspace.live.is_paused)
        assert screen.notice[0] == "Paused while you judge"
        all_in_view(*[designer.preview] * (begin == "R"))
        assert begin != "R" or designer.preview.width() < 0.55 * designer.answer.width()
        designer.press(end)
        carries_on()
    assert len(workspace.doc.verdicts) == 1
    designer.press("G")
    designer.until(lambda: workspace.live.is_paused)
    designer.press("R", "Escape")
    qtbot.wait(150)
    assert workspace.live.is_paused, "the designer's own pause outlasts a verdict"

    designer.press("F4", "G")
    assert not screen.isVisible() and designer.review.isVisible() and designer.map.isVisible()

    def scenes_after(wait):
        qtbot.wait(wait)
        with Session.open(workspace.doc.snapshot.saved_at) as session:
            return len(session.timeline().scenes)

    assert scenes_after(600) == scenes_after(600)
    second = app.games.process
    designer.quit()
    assert second.wait(60) == 0
