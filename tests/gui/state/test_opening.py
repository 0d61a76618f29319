"""Opening logs that have a session."""

from mimic_gui.state.opening import Request, open_document
from mimica.util.errors import silent
from tests.made import play, write_log


def logs_on_opening(request, removing=None):
    document = open_document(request, {}, silent)
    if removing:
        document.change(lambda session: session.remove_log(removing))
    document.session.close()
    return [each.name for each in document.session.sources()]


def test_a_removed_log_stays_out_when_its_folder_is_opened_again(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    write_log(folder / "good.jsonl", play(20)), write_log(folder / "idle.jsonl", play(30, 1))
    assert logs_on_opening(Request(folder), "idle.jsonl") == ["good.jsonl"]
    write_log(folder / "idle.jsonl", play(40, 1)), write_log(folder / "new.jsonl", play(10, 2))
    assert logs_on_opening(Request(folder)) == ["good.jsonl", "new.jsonl"]


def test_a_sessions_first_log_comes_back_only_when_it_is_opened_by_name(tmp_path):
    first, second = (write_log(tmp_path / f"{seed}.jsonl", play(20, seed)) for seed in range(2))
    open_document(Request(first), {}, silent).change(lambda session: session.import_log(second) and None)
    assert logs_on_opening(Request(first), "0.jsonl") == logs_on_opening(Request(first, is_recent=True)) == ["1.jsonl"]
    assert logs_on_opening(Request(first)) == ["0.jsonl", "1.jsonl"]


def test_a_grown_log_whose_header_was_once_read_as_a_pair_opens_in_a_new_session(tmp_path, monkeypatch):
    (log := tmp_path / "play.csv").write_text(",0,1\n0,5,1\n1,6,0\n")
    with monkeypatch.context() as earlier:
        earlier.setattr("mimica.readers.layout._is_header", lambda *_: False)
        old = open_document(Request(log, ask="never"), {}, silent)
        old.change(lambda session: session.add_rule("never", "0") and None)
        old.session.close()
    log.write_text(log.read_text() + "2,7,1\n")
    new = open_document(Request(log, ask="never"), {}, silent)
    assert new.session.history.pair_count == 3 and new.notes[-1].endswith(f"stay in {old.session.path}.")
