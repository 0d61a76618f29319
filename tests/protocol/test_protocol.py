"""Bytes to messages, with no sockets."""

import json
import struct
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica.data.pair_table import Mark
from mimica.ingest.receipts import digest_of
from mimica.protocol import framing
from mimica.protocol.framing import MAX_LINE, Framer, Line
from mimica.protocol.messages import InvalidMessage, PairMessage
from mimica.protocol.parsing import parse
from mimica.readers import read_log
from tests.host.messages import any_message
from tests.live import pair

PAIR = b'{"state": {"n": 1}, "action": "Wait"}'


def counted(text):
    """As Godot's `put_utf8_string` sends it."""
    return struct.pack("<I", len(text)) + text


def lines_of(*pieces, **options):
    framer = Framer(**options)
    return [line for piece in pieces for line in framer.feed(piece)] + framer.end()


def codes(*pieces):
    parsed = filter(None, map(parse, lines_of(*pieces)))
    return [each.message.code if isinstance(each.message, InvalidMessage) else each.type for each in parsed]


def message_of(data):
    return parse(Line(1, data)).message


FRAGMENTS = [PAIR, b"\n", b"\n", b"\r\n", b"\r", b"\0", b"\xef\xbb\xbf", "é\u2028".encode(), b"x" * 300, b"GET ", b"GE"]
streams = st.lists(st.sampled_from([*FRAGMENTS, counted(PAIR), counted(PAIR + b"\n")]) | st.binary(), max_size=12)


@settings(max_examples=300)
@given(streams.map(b"".join), st.lists(st.floats(0, 1), max_size=8))
def test_a_stream_split_anywhere_gives_the_same_lines(stream, shares):
    cuts = [0, *sorted(round(share * len(stream)) for share in shares), len(stream)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(framing, "MAX_LINE", 300)
        patch.setattr(framing, "KEPT_OF_EACH_END", 20)
        whole = lines_of(stream)
        assert lines_of(*(stream[start:end] for start, end in pairwise(cuts))) == whole
        assert lines_of(*(bytes([byte]) for byte in stream)) == whole
    assert [line.number for line in whole] == list(range(1, len(whole) + 1))


@settings(max_examples=150)
@given(any_message, st.integers(0, 200), st.binary(max_size=2))
def test_any_line_is_understood_or_refused_with_a_reason(message, place, slip):
    whole = json.dumps(message).encode()
    for data in (whole, whole[:place] + slip + whole[place:], whole[: place + 1]):
        if parsed := parse(Line(1, data)):
            assert parsed.message.reason if isinstance(parsed.message, InvalidMessage) else digest_of(parsed.message)
            assert parsed.seq is None or parsed.seq >= 1


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_the_limit_on_a_line_is_exact(ending):
    assert codes(PAIR.ljust(MAX_LINE) + ending, PAIR.ljust(MAX_LINE + 1) + ending, PAIR) == ["pair", "too_long", "pair"]


def test_only_a_newline_ends_a_line():
    name = "a\u2028b\x85c"
    (line,) = lines_of(json.dumps({"state": {name: 1}, "action": name}, ensure_ascii=False).encode() + b"\n")
    assert parse(line).message.action == name


@pytest.mark.parametrize("length", [len(PAIR), 123, 256, 266, 2570, 70_000])
@pytest.mark.parametrize(("inside", "after"), [(b"", b""), (b"\n", b""), (b"", b"\n")])
def test_a_length_prefix_is_named_whatever_its_bytes(length, inside, after):
    text = PAIR.ljust(length - len(inside)) + inside
    if length == 2570:  # Two newlines and two zeros, which leave a sound line.
        assert codes(counted(text) + after) == ["pair"]
    else:
        assert codes(counted(text) + after) == ["length_prefix"]


def test_text_with_a_length_prefix_is_refused_without_waiting_for_a_newline():
    framer = Framer()
    assert [line.number for line in framer.feed(counted(PAIR) * 2)] == [1, 2]
    assert framer.feed(b"\n" + PAIR + b"\n") == [Line(3, PAIR)]


@pytest.mark.parametrize("padding", [1, 2, 3, 4, 9])
def test_zeros_before_a_line_are_no_length_prefix(padding):
    assert codes(bytes(padding) + PAIR + b"\n") == ["pair"]


def test_a_log_may_begin_like_a_web_request():
    stream = b"CONNECT ok\n" + PAIR + b"\n"
    assert (len(lines_of(stream)), len(lines_of(stream, from_network=False))) == (0, 2)


def test_a_digest_follows_the_content_and_not_its_spelling():
    first = message_of(b'{"state": {"a": 3, "b": [1, 2]}, "action": 3}')
    assert isinstance(first, PairMessage)
    assert digest_of(message_of(b'{"action":3.0,"new":1,"state":{"b":[1.0,2],"a":3e0}}')) == digest_of(first)
    assert digest_of(message_of(b'{"state": {"a": 3, "b": [2, 1]}, "action": 3}')) != digest_of(first)


def log_of(tmp_path, *lines):
    path = tmp_path / "play.jsonl"
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
    return read_log(path)


def test_in_a_file_too_a_resent_seq_counts_once(tmp_path):
    first, second = ({"type": "hello", "client": client} for client in "ab")
    discard = {"type": "episode", "discard": True, "seq": 2}
    log = log_of(
        tmp_path,
        *(first, pair(1, seq=1), discard, pair(2, seq=3), '{"seq": 4, "state": {"n'),
        *(first, discard, '{"seq": 3.0, "action": "Wait", "state": {"n": 2.0},}', pair(3, seq=4), pair(9, seq=1)),
        *(second, pair(1, seq=1), pair(4, seq=7), pair(5), pair(5)),
    )
    assert log.pairs.by_name["n"].data.tolist() == [1, 2, 3, 1, 4, 5, 5]
    assert log.pairs.marked(Mark.MUTED).nonzero()[0].tolist() == [0]
    assert [entry.line for entry in log.skipped] == [5, 10] and "other content" in log.skipped[1].reason
    assert log.warnings == ("Read once, though sent again under the same “seq”: 2 lines.",)


def test_in_a_file_a_seq_without_a_client_merges_nothing(tmp_path):
    assert len(log_of(tmp_path, pair(1, seq=1), pair(1, seq=1), {"type": "hello"}, *[pair(1, seq=1)] * 2).pairs) == 4
