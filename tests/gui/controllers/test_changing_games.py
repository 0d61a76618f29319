"""A week of logs in the window: merging what was renamed, and taking a log out."""

import pytest

from mimic_gui.dialogs.sources import MUTE, REMOVE
from mimic_gui.state.judging import choose_instead
from mimica import Session
from mimica.session import queries
from tests.gui.designer import texts
from tests.live import Wire
from tests.session.test_merges import day, write


@pytest.fixture
def week(designer, tmp_path):
    designer.drop(write(tmp_path / "monday.jsonl", day("hp", "Attack")))
    return designer


def add(designer, log):
    designer.window.app.files.add([log])
    designer.settle()


def merge_what_is_offered(designer):
    designer.click(designer.window.app.merges.banner.offer)
    designer.until(designer.dialog.confirm.isEnabled)
    said = designer.dialog.status.text()
    designer.press("Return")
    return said


def test_a_renamed_feature_and_a_typo_are_offered_previewed_and_undone(week, tmp_path, monkeypatch):
    asked, preview = set(), queries.preview_merge
    monkeypatch.setattr(queries, "preview_merge", lambda *given: asked.add(given[4]) or preview(*given))
    week.go_to(3)
    week.press("R", "Return", "2", "M")
    add(week, write(tmp_path / "tuesday.jsonl", day("health", "Atack", 1)))
    banner, doc = week.window.app.merges.banner, week.workspace.doc
    assert "“hp” stops as “health” starts" in banner.message.text()
    week.press("Ctrl+I")
    assert week.dialog.text.toPlainText().count("If they are one, merge them (Ctrl+Alt+J).") == 2
    week.press("Esc")
    assert "1 of your verdicts and rules will follow" in merge_what_is_offered(week)
    assert doc.companion.feature_names == ("health", "gold") and "health" in doc.verdicts[0].state
    assert "“Atack” becomes “Attack” in 35 pairs" in merge_what_is_offered(week)
    assert set(doc.styles) == {"Heal", "Attack"} and not banner.isVisible()
    assert asked == {week.workspace.learner.active} == {"knn"}
    assert not week.workspace.shown.prefers_held_out
    week.press("Ctrl+Z")
    assert "merge Atack into Attack" in week.message and banner.isVisible()
    week.click(banner.dismiss)
    assert not banner.isVisible()


def test_a_log_is_muted_removed_and_brought_back_from_the_list(week, tmp_path):
    add(week, write(tmp_path / "idle.jsonl", [({"hp": 50, "gold": 1, "afk": True}, "Idle")] * 40))
    add(week, write(tmp_path / "friday.jsonl", day("hp", "Attack", 1)))
    doc = week.workspace.doc

    def pick(column):
        week.press("Ctrl+I")
        listed = texts(week.dialog.list)[1]
        week.click_row(week.dialog.list, 1, column)
        return listed

    assert [pick(MUTE)[at] for at in (0, 1, 3, 4)] == ["idle.jsonl", "40 pairs", "Idle 100%", "0"]
    week.press("Return")
    assert pick(MUTE)[0] == "idle.jsonl (muted)" and not doc.companion.config.mutes
    week.go_to(95)
    pick(REMOVE)
    assert set(doc.styles) == {"Heal", "Attack"} and "afk" not in doc.pairs.by_name
    assert (len(doc.timeline), week.workspace.selection.row) == (100, 55)
    week.click(week.window.app.banner.offer)
    assert (len(doc.timeline), week.workspace.selection.row) == (140, 95) and "Idle" in doc.styles
    pick(REMOVE)
    with Session.open(doc.current.saved_at) as elsewhere:
        elsewhere.add_rule("never", "Heal")
    week.until(lambda: doc.companion.config.rules)
    week.click(week.window.app.banner.offer)
    assert doc.companion.config.rules and "Nothing was undone" in week.message


def test_a_live_rename_is_offered_and_earlier_decisions_stay_as_they_were(week, tmp_path):
    add(week, write(tmp_path / "idle.jsonl", [({"hp": 10, "gold": 3}, "Idle")] * 40))
    add(week, write(tmp_path / "friday.jsonl", day("hp", "Attack", 1)))
    week.attach(carry_on=True)
    workspace = week.workspace
    with Wire(week.port) as game:
        assert game.ask({"hp": 10, "gold": 3})["action"] == "Idle"
        assert game.ask({"hp": 91, "gold": 0})["action"] == "Attack"
        game.teach(day("health", "Attack"))
        week.until(lambda: week.window.app.merges.banner.isVisible() and len(workspace.doc.timeline) == 192)
        merge_what_is_offered(week)
        Session.open(workspace.doc.current.saved_at).remove_log("idle.jsonl")
        assert {game.ask({name: 10, "gold": 3})["action"] for name in ("hp", "health")} == {"Heal"}
    week.until(lambda: len(workspace.doc.timeline) == 154)
    for row, action in ((100, "Idle"), (101, "Attack")):
        workspace.selection.select(row)
        week.until(lambda: workspace.shown.is_as_acted and not workspace.selection.pending)
        assert workspace.shown.decision().action == action and not workspace.shown.rebuilt_differs
        for each in week.window.app.docks.panels.values():
            each.refresh()
        origin = week.window.app.docks.panels["origin"]
        assert ("that you have removed since" in origin.summary.text()) == (action == "Idle")
    assert origin.origin.rows.max() == 99
    Session.open(workspace.doc.current.saved_at).choose_columns(merge_actions={"Attack": "Heal"})
    week.until(lambda: workspace.doc.companion.config.mapping.merged_actions and not workspace.selection.pending)
    assert workspace.selection.row == 101 and not workspace.selection.following
    week.press("R")
    assert (workspace.shown.answer, workspace.draft.current.base.action) == ("Attack", "Heal")
    choose_instead(workspace, "Heal")
    assert workspace.draft.current.base.verdict == "approve"
