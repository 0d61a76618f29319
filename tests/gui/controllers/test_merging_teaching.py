"""Saving the teaching from the window, and merging a teammate's."""

import pytest

from tests.made import HURT, play, session_of, write_log


@pytest.fixture
def theirs(tmp_path):
    session = session_of(play())
    session.edit(session.add_rule("always", "Build", "gold > 20").id, note="<b>Spend</b> it")
    session.approve(HURT | {"gold": 0}, "Wait", reach="state")
    session.save_teaching(path := tmp_path / "theirs.jsonl")
    return path


def test_a_dropped_file_waits_for_a_side_in_each_clash_and_is_one_undo(taught, theirs, tmp_path):
    taught.press("Ctrl+N")
    taught.pick(taught.preview.action, "Build")
    taught.press("Return")
    before = taught.workspace.doc.companion.config.teaching
    taught.drop(theirs)
    taught.press("Return")
    assert not taught.dialog.confirm.isEnabled()
    taught.press("Esc")
    assert "Nothing of theirs.jsonl" in taught.message and taught.workspace.doc.companion.config.teaching == before
    taught.press("Ctrl+Alt+I")
    taught.choose_file(theirs)
    taught.click(taught.dialog.all_theirs)
    taught.click(taught.dialog.confirm)
    assert "Added 1 verdict and 1 rule" in taught.message
    taught.press("Ctrl+S")
    taught.choose_file(own := tmp_path / "own.jsonl")
    taught.until(lambda: "Wrote" in taught.message)
    assert own.read_bytes() == theirs.read_bytes()
    taught.press("Ctrl+Z")
    assert taught.workspace.doc.companion.config.teaching == before and "merge theirs.jsonl" in taught.message


def test_teaching_needs_play_and_may_be_dropped_with_it(designer, theirs, tmp_path):
    designer.drop(theirs)
    assert "Open the play first" in designer.message
    designer.drop(theirs, write_log(tmp_path / "play.jsonl", play(60)))
    assert len(designer.workspace.doc.verdicts) == 1
    lines = [",".join(map(str, [*state.values(), action])) for state, action in play(60, seed=1)]
    (table := tmp_path / "play.csv").write_text("\n".join(["health,gold,zone,armed,errand", *lines]))
    designer.drop(theirs, table)
    designer.click(designer.dialog.confirm)
    assert designer.workspace.doc.source == table and len(designer.workspace.doc.verdicts) == 1
