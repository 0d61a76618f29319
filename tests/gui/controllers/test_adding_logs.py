from mimic_gui.dialogs.sources import MUTE
from mimica.readers import limits
from tests.made import play, write_log


def test_a_log_that_was_added_can_be_muted_from_the_banner(designer, tmp_path):
    designer.drop(write_log(tmp_path / "a.jsonl", play(60, 0)))
    designer.window.app.files.add([write_log(tmp_path / "b.jsonl", play(20, 1))])
    designer.settle()
    designer.click(designer.window.app.banner.other_offer)
    designer.click_row(designer.dialog.list, 1, MUTE)
    designer.press("Return")
    (mute,) = designer.workspace.doc.companion.config.mutes
    assert (mute.title, mute.spans) == ("b.jsonl", ((60, 80),))


def test_a_sample_of_a_log_that_is_too_long_can_be_added(designer, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 200)
    designer.drop(write_log(tmp_path / "a.jsonl", play(60, 0)))
    designer.window.app.files.add([write_log(tmp_path / "b.jsonl", play(400, 1))])
    designer.settle()
    assert "the limit is 200" in designer.message and "--sample" not in designer.message
    designer.click(designer.window.app.banner.offer)
    assert 0 < designer.workspace.doc.snapshot.summary.logs["b.jsonl"] <= 100
