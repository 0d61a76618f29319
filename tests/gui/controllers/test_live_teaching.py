"""Finding moments, pausing a live game on them, and shaping a verdict while it learns."""

from PySide6.QtWidgets import QApplication

from tests.gui.designer import texts
from tests.live import Wire
from tests.made import HURT, RICH, play


def test_a_search_is_stepped_through_and_then_pauses_the_game(designer):
    designer.attach()
    workspace, rows = designer.workspace, play(100)
    with Wire(designer.port) as wire:
        wire.hello()
        wire.teach(rows)
        designer.until(lambda: designer.status == "Saved · 100 pairs")
        designer.press("Ctrl+Shift+F")
        designer.type("Heal and health < 15")
        found = [row for row, (state, _) in enumerate(rows) if state["health"] < 15]
        starts = [row for row in found if row - 1 not in found]
        assert designer.marked == found
        designer.press("Return", "Ctrl+Home", "F3", "F3")
        assert workspace.selection.row == [row for row in starts if row][1]

        designer.press("Ctrl+B")
        assert designer.marked == starts and designer.preview.number.text == str(len(starts))
        designer.press("Return", "L")
        designer.until(lambda: not (designer.window.app.judging.is_holding or workspace.live.is_paused))
        wire.sync()
        assert wire.passed[-2:] == [{"type": "pause"}, {"type": "resume"}], "shaping the rule paused the game"
        wire.passed.clear()
        wire.ask(RICH)
        wire.ask(HURT | {"health": 20})
        wire.sync()
        assert {"type": "pause"} not in wire.passed
        caught = wire.ask(HURT)["decision"]
        wire.ask(RICH)
        wire.sync()
        assert {"type": "pause"} in wire.passed
        designer.until(lambda: "pause at Heal when health is under 15" in designer.host_message)
        assert workspace.selection.decided.number == caught and not workspace.selection.following
        designer.click(designer.window.app.hosting.banner.offer)
        wire.until("resume")
        latest = wire.ask(RICH)["decision"]
        designer.until(lambda: workspace.selection.decided.number == latest)
        assert not designer.host_message


def test_a_draft_holds_still_while_the_game_learns_and_binds_its_next_ask(designer):
    designer.attach()
    workspace, preview = designer.workspace, designer.preview
    with Wire(designer.port) as wire:
        wire.teach(play(100))
        wire.ask(HURT)
        designer.until(lambda: workspace.doc.has_rows and workspace.selection.decided)
        designer.press("R")
        row, conditions, reach = (
            workspace.selection.row,
            texts(preview.conditions, 0),
            workspace.draft.current.change.reach,
        )
        designer.click(preview.replacement)
        designer.press("End", "Up")
        assert wire.ask(HURT)["action"] == "Heal"
        wire.teach(play(200, seed=1))
        designer.until(lambda: preview.among.text().startswith("of 302 past"))
        assert QApplication.activePopupWidget() and preview.replacement.view().currentIndex().row() == 0
        designer.press("Esc")
        assert (workspace.selection.row, texts(preview.conditions, 0)) == (row, conditions)
        designer.press("Return")
        assert [verdict.reach for verdict in workspace.doc.companion.verdicts] == [reach]
        assert wire.ask(HURT)["action"] == designer.action != "Heal"
