"""What holds for every format: encodings, crashes, bad paths, and choosing columns."""

import gc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mimica.readers import read_log, read_table
from mimica.util.errors import Cancelled, MimicError

SAMPLES = {
    "log.csv": 'health,zone,action\n82.5,"Café, north",Repair\n61,Forêt,Wall\n',
    "log.jsonl": (
        '{"state": {"health": 82.5, "zone": "Café, north"}, "action": "Repair"}\n'
        '{"state": {"health": 61, "zone": "Forêt"}, "action": "Wall"}\n'
    ),
    "log.arff": (
        "@relation run\n@attribute health real\n@attribute zone {'Café, north',Forêt}\n"
        "@attribute action {Repair,Wall}\n@data\n82.5,'Café, north',Repair\n61,Forêt,Wall\n"
    ),
}
PAIRS = [({"health": 82.5, "zone": "Café, north"}, "Repair"), ({"health": 61, "zone": "Forêt"}, "Wall")]
RICH_SAMPLES = {
    "log.csv": 'sep=;\nRun\nhp;pos;on;action\n8,5;(1, 2);true;"Say ""hi"""\nNA;(3, 4);FALSE;\'=1\n1.200;;true;Wait\n',
    "log.jsonl": (
        '{"type":"hello","features":[{"name":"z","kind":"category","values":["a"]},{"name":"hp","kind":"number"}]}\n'
        '{"state":{"hp":nan,"z":"a","p":[1,2],"e":[{"v":"X=1 Y=2"}]},"action":[1,true],"t":1,"agent":7}\n'
        '{"type":"episode","agent":7,"discard":true}\n'
        '{"state":{"hp":3,"z":null,"p":{"x":1,"y":2},"e":[]},"action":{"a":"b"},"role":"companion"}\n'
    ),
    "log.arff": SAMPLES["log.arff"] + "{0 3, 2 Wall}\n?,'a\\'b',Wall % note\n",
}
every_format = pytest.mark.parametrize("name", SAMPLES)
reusing_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pairs_of(log):
    return [(log.pairs.state(row), log.pairs.action_at(row)) for row in range(len(log.pairs))]


def skipped_in(log):
    return {entry.line: entry.reason for entry in log.skipped}


@every_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("padding", [0, 4096])
def test_encodings_and_the_zero_padding_of_a_crash(tmp_path, name, encoding, padding):
    log = read_log(saved(tmp_path, name, SAMPLES[name].encode(encoding) + bytes(padding)))
    assert (pairs_of(log), log.skipped) == (PAIRS, ())
    assert any("not UTF-8" in warning for warning in log.warnings) == (encoding == "cp1252")


@every_format
@pytest.mark.parametrize(("encoding", "bad"), [("cp1252", b"\x81"), ("utf-8", bytes(4))])
def test_a_line_with_bytes_that_are_not_text_is_skipped(tmp_path, name, encoding, bad):
    text = SAMPLES[name].encode(encoding)
    last = text.splitlines(keepends=True)[-1]
    log = read_log(saved(tmp_path, name, text + last.replace(b"Wall", b"Wa" + bad + b"ll") + last * 20))
    assert pairs_of(log) == PAIRS + PAIRS[1:] * 20
    assert "save the log as UTF-8" in skipped_in(log)[text.count(b"\n") + 1]


@every_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_last_character_that_is_cut_off_costs_only_its_line(tmp_path, name, encoding):
    text = SAMPLES[name] + SAMPLES[name].splitlines()[-1].partition("ê")[0] + "ê"
    log = read_log(saved(tmp_path, name, text.encode(encoding)[:-1]))
    assert (pairs_of(log), list(skipped_in(log).values())) == (PAIRS, ["the file ends in the middle of it"])


def test_mixed_encodings_are_warned_of_however_late(tmp_path):
    log = read_log(saved(tmp_path, "log.csv", ("who,action\n" + "Zoë,Go\n" * 40_000).encode() + b"Zo\xeb,Stop\n"))
    assert "“ZoÃ«”" in log.warnings[0]


@every_format
@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n", " \n"])
def test_line_endings(tmp_path, name, ending):
    log = read_log(saved(tmp_path, name, SAMPLES[name].replace("\n", ending)))
    assert (pairs_of(log), log.skipped) == (PAIRS, ())


@every_format
def test_appended_runs_each_with_a_byte_order_mark(tmp_path, name):
    log = read_log(saved(tmp_path, name, SAMPLES[name].encode("utf-8-sig") * 2))
    assert (pairs_of(log), log.skipped) == (PAIRS * 2, ())


@every_format
def test_text_on_either_side_of_a_crash_is_not_joined_into_a_row(tmp_path, name):
    text = SAMPLES[name]
    last = text.splitlines(keepends=True)[-1]
    log = read_log(saved(tmp_path, name, text + last[:1] + "\0" * 64 + last + "\0" * 64 + last))
    assert pairs_of(log) == [*PAIRS, PAIRS[1]]
    assert "crashes" in skipped_in(log)[text.count("\n") + 1]


@every_format
def test_the_format_is_known_without_its_extension(tmp_path, name):
    assert pairs_of(read_log(saved(tmp_path, "log.txt", SAMPLES[name]))) == PAIRS


def test_an_accent_far_into_a_plain_file(tmp_path):
    text = "health,action\n" + "80,Wait\n" * 40_000 + "1,Réparer\n"
    assert read_log(saved(tmp_path, "log.csv", text)).pairs.actions == ("Wait", "Réparer")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (bytes(512), "is empty"),
        (b"health,action\n", "no rows"),
        (b",,\n,,\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"),
        (b"hello\nworld\n", "no columns"),
    ],
)
def test_a_file_that_is_no_log(tmp_path, content, cause):
    with pytest.raises(MimicError, match=rf"log\.csv .*{cause}"):
        read_log(saved(tmp_path, "log.csv", content))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(MimicError, match="is a folder"):
        read_log(tmp_path)
    with pytest.raises(MimicError, match=r"no file at .*gone\.csv"):
        read_log(tmp_path / "gone.csv")


@every_format
@pytest.mark.parametrize("flag", ["action", "ignore"])
def test_an_unknown_column_gets_a_suggestion(tmp_path, name, flag):
    with pytest.raises(MimicError, match=r"no column called “helth”\. Did you mean “health”"):
        read_log(saved(tmp_path, name, SAMPLES[name]), **{flag: ["helth"]})


@every_format
def test_an_ignored_column_is_named_in_any_case_and_kept_for_later(tmp_path, name):
    log = read_log(saved(tmp_path, name, SAMPLES[name]), ignore=["ZONE"])
    assert (log.ignore, pairs_of(log)) == (("zone",), PAIRS)


@every_format
def test_the_action_cannot_be_ignored(tmp_path, name):
    with pytest.raises(MimicError, match="both the action and ignored"):
        read_log(saved(tmp_path, name, SAMPLES[name]), ["zone"], ["zone"])


def test_cancelling_leaves_the_garbage_collector_running(tmp_path):
    def cancel_while_paused(stage, done):
        if not gc.isenabled():
            raise Cancelled

    with pytest.raises(Cancelled):
        read_table(saved(tmp_path, "log.jsonl", SAMPLES["log.jsonl"]), cancel_while_paused)
    assert gc.isenabled()


def assert_pairs_or_a_refusal(path, sample=None):
    try:
        log = read_log(path, sample=sample)
    except MimicError as error:
        assert path.name in str(error)
    else:
        assert len(pairs_of(log)) == len(log.lines) > 0
        assert log.lines.tolist() == sorted(set(log.lines.tolist()))
        assert not skipped_in(log).keys() & set(log.lines.tolist())


@every_format
@reusing_one_folder
@given(data=st.data())
def test_a_file_cut_anywhere_gives_pairs_or_a_refusal(tmp_path, name, data):
    whole = RICH_SAMPLES[name].encode(data.draw(st.sampled_from(["utf-8", "utf-16"])))
    cut = whole[: data.draw(st.integers(0, len(whole)))] + bytes(data.draw(st.sampled_from([0, 1, 64])))
    assert_pairs_or_a_refusal(saved(tmp_path, name, cut))


@every_format
@reusing_one_folder
@given(data=st.data())
def test_a_corrupted_file_gives_pairs_or_a_refusal(tmp_path, name, data):
    content = bytearray(RICH_SAMPLES[name].encode())
    syntax = st.sampled_from([*"\"'{}[](),;:\n\r\t \\%@?.-0", "null", "1e999", "9" * 400, "\\ud800", "\0" * 8])
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 12))] = data.draw(
            syntax.map(str.encode) | st.binary(max_size=3)
        )
    assert_pairs_or_a_refusal(saved(tmp_path, name, bytes(content)))
