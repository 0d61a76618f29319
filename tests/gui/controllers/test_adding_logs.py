import pytest

from mimica.readers import limits
from tests.made import play, write_log


@pytest.mark.parametrize("added", [["b.jsonl"], ["b.jsonl", "c.jsonl"]])
def test_the_offer_to_mute_is_of_the_logs_that_were_added_whatever_is_selected(designer, tmp_path, added):
    designer.drop(write_log(tmp_path / "a.jsonl", play(60, 0)))
    designer.go_to(3)
    designer.window.app.files.add([write_log(tmp_path / name, play(20, seed)) for seed, name in enumerate(added, 1)])
    designer.settle()
    assert "you can mute it" in designer.message
    designer.click(designer.window.app.banner.other_offer)
    designer.press("Return")
    (mute,) = designer.workspace.doc.companion.config.mutes
    assert mute.title == " and ".join(added) and mute.spans == ((60, 80), (80, 100))[: len(added)]


def test_a_sample_of_a_log_that_is_too_long_can_be_added(designer, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 200)
    designer.drop(write_log(tmp_path / "a.jsonl", play(60, 0)))
    designer.window.app.files.add([write_log(tmp_path / "b.jsonl", play(400, 1))])
    designer.settle()
    assert "the limit is 200" in designer.message and "--sample" not in designer.message
    designer.click(designer.window.app.banner.offer)
    assert 0 < designer.workspace.doc.snapshot.summary.logs["b.jsonl"] <= 100
