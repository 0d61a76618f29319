"""The window's session is replaced or deleted under it."""

import os
import shutil

from mimica import Session
from tests.live import Wire
from tests.made import HURT, play, session_of


def test_a_verdict_outlasts_a_stale_copy_and_the_window_says_so(designer, tmp_path):
    session_of(play(60)).save_copy(path := tmp_path / "s.mimic")
    stale = shutil.copy(path, tmp_path / "stale")
    designer.drop(path)
    designer.press("R", "Return")
    os.replace(stale, path)
    designer.until(lambda: "replaced by an earlier copy" in designer.host_message)
    assert len(Session.open(path).verdicts) == len(designer.workspace.doc.companion.verdicts) == 1


def test_the_window_stays_attached_and_follows_its_host_to_a_rescued_file(designer, tmp_path):
    session_of(play(5)).save_copy(other := tmp_path / "other.mimic")
    designer.attach()
    path, workspace = designer.workspace.doc.snapshot.saved_at, designer.workspace
    with Wire(designer.port) as wire:
        wire.teach(play(50))
        shutil.rmtree(path.parent)
        wire.teach(play(50, seed=1))
        designer.until(
            lambda: len(workspace.doc.timeline) == 100 and workspace.live.status and workspace.live.status.problems
        )
        assert workspace.doc.is_live and "was moved or deleted" in workspace.live.status.problems[0]
        shutil.copy(other, path)
        acted = wire.ask(HURT)["action"]
        designer.until(lambda: workspace.doc.snapshot.saved_at != path and workspace.selection.decided)
        rescued = workspace.doc.snapshot.saved_at
        assert str(rescued) in designer.host_message
        designer.press("R", "Return")
        assert wire.ask(HURT)["action"] != acted
    designer.quit()
    assert path.read_bytes() == other.read_bytes()
    assert (kept := Session.open(rescued)).host is None and (kept.history.pair_count, len(kept.verdicts)) == (100, 1)
