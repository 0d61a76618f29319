"""A log is followed while it is written, and gives the pairs that importing it would."""

import json
import os
import random

import pytest

from mimica import MimicError, Session
from mimica.host.endpoints import Endpoint
from mimica.readers import read_log
from tests.live import Wire, eventually, kinds, numbers, pair, recorded, refused, rows, serving
from tests.shared import shared_log
from tests.sizes import size


def lines(*messages):
    return b"".join(json.dumps(message, ensure_ascii=False).encode() + b"\n" for message in messages)


def pairs(first, last):
    return lines(*map(pair, range(first, last + 1)))


def append(log, data):
    with log.open("ab") as file:
        file.write(data)


def wait_for(path, count):
    eventually(lambda: Session.open(path).history.pair_count >= count)


def assert_as_imported(path, log, *columns):
    read = read_log(log, *columns)
    wait_for(path, len(read.pairs))
    followed, imported = recorded(path), read.pairs.without(read.ignore)
    assert rows(followed) == rows(imported) and kinds(followed) == kinds(imported)
    assert [f for f in followed.features if f.enumerated] == [f for f in imported.features if f.enumerated]
    assert [line for line, _ in refused(path)] == [entry.line for entry in read.skipped]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "play.jsonl"


def test_a_log_that_appears_grows_by_halves_and_is_cut_or_replaced(path, log):
    with serving(path, "--follow", log) as host:
        eventually(lambda: host.call("status")["waiting_for"] == "it does not exist yet")
        third = pairs(3, 3)
        append(log, b"CONNECT ok\n" + pairs(1, 2) + third[:15])
        wait_for(path, 2)
        append(log, third[15:] + bytes(4) + pairs(4, 4))
        wait_for(path, 4)
        assert host.call("status")["waiting_for"] is None
        log.write_bytes(pairs(5, 5))
        wait_for(path, 5)
        log.write_bytes(pairs(6, 20))
        wait_for(path, 20)
        with log.open("ab") as old:
            if os.name == "posix":
                log.rename(log.with_suffix(".1"))
            old.write(pairs(21, 22))
        wait_for(path, 22)
        log.write_bytes(pairs(23, 24))
        wait_for(path, 24)
        eventually(lambda: host.said.count("cut short or replaced") == 3)
        with Wire(host.port) as wire:
            assert wire.sync()["pairs"] == 24 and wire.ask({"n": 1})["action"] == "Wait"
    assert numbers(path) == list(range(1, 25)) and refused(path) == [(1, "bad_json")]
    assert log.read_bytes() == pairs(23, 24)


@pytest.mark.parametrize("name", ["play.jsonl", "play.csv"])
def test_a_host_that_is_killed_or_stopped_midway_repeats_and_misses_nothing(path, tmp_path, name):
    log, rng, written = tmp_path / name, random.Random(1), 0
    is_table = name.endswith(".csv")
    append(log, b"n,action\n" if is_table else lines({"type": "hello", "client": "a"}))
    for turn, spelled in enumerate([log, tmp_path / ".." / tmp_path.name / name, log, log]):
        new, written = range(written + 1, written + 4001), written + 4000
        again = range(max(new[0] - 3, 1), new[-1] + 1)
        append(log, b"".join(b"%d,Wait\n" % n for n in new) if is_table else lines(*(pair(n, seq=n) for n in again)))
        with serving(path, "--follow", spelled) as host:
            wait_for(path, written if turn == 3 else written - rng.randrange(3000, 4000))
            host.stop() if turn % 2 else host.kill()
    assert numbers(path) == list(range(1, written + 1)) and refused(path) == []


def test_a_log_that_was_replaced_while_no_host_ran_is_a_new_run(path, log):
    for first in (1, 4):
        log.write_bytes(pairs(first, first + 2))
        with serving(path, "--follow", log):
            wait_for(path, first + 2)
    assert numbers(path) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("encoding", "unwritten"), [("utf-8", 1), ("utf-16", 30)])
def test_a_log_that_was_imported_adds_only_its_tail(path, log, encoding, unwritten):
    text = lines(*(pair(n, agent="\u010a") for n in range(1, 6))).decode() + "torn\n" + pairs(6, 6).decode()
    cut = text.index("torn") - unwritten
    log.write_bytes(text[:cut].encode(encoding))
    with Session.open(path, create=True) as session:
        session.import_log(log)
    log.write_bytes(text.encode(encoding))
    with serving(path, "--follow", log):
        wait_for(path, 6)
    assert numbers(path) == [1, 2, 3, 4, 5, 6] and refused(path) == [(6, "bad_json")]


MESSAGES = lines(
    {"type": "hello", "client": "a", "features": [{"name": "zone", "kind": "category", "values": ["sud", "nord"]}]},
    *({"state": {"n": n, "zone": "nord", "Next": {"n": n}}, "action": "Wait", "seq": n} for n in (1, 2, 2, 3)),
    {"state": {"n": 9}, "action": "Wait", "seq": 3},
    {"state": {"n": 4, "zone": "sud"}, "action": "Réparer la tour", "seq": 4},
).decode()
RUN = "".join(f"{n},5;{n % 7};{'ja' if n % 2 else 'nein'};{n % 3:02}\n" for n in range(40))
LONG_HEAD = "".join(f"% {'a comment that runs on ' * 4}{n}\n" for n in range(400))
LOGS = {
    "bom-crlf.jsonl": (MESSAGES.replace("\n", "\r\n").encode("utf-8-sig"), [], ["next"]),
    "unreal.log": (("Level loaded\n" + MESSAGES).replace("\n", "\r\n").encode("utf-16"), [], []),
    "big-endian.jsonl": (("\ufeff" + MESSAGES).encode("utf-16-be"), [], []),
    "records.jsonl": (lines(*({"n": n, "type": "orc", "move": n % 2} for n in range(5))), ["move"], []),
    "second-run.csv": (
        f"Playtest\nn;gold;wach;move\n{RUN}1;2\ngold;n;wach;move\n{RUN}3;4;ja;Réparer la tour\n".encode("cp1252"),
        ["move"],
        [],
    ),
    "python-on-windows.csv": (("n,move,next\r\r\n" + "1,a,2\r\r\n3,b,4\r\r\n" * 20).encode(), ["move"], ["next"]),
    "long-head.arff": (
        f"@relation r\n{LONG_HEAD}".encode()
        + b"@attribute level {3,2,1}\n@attribute n real\n@attribute move {a,b}\n@data\n"
        + b"1,?,a\n2,0.5,b\n% pause\n{1 4}\n" * 15,
        ["move"],
        [],
    ),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_written_in_pieces_gives_the_pairs_that_importing_gives(path, tmp_path, name):
    (data, action, ignore), log = LOGS[name], tmp_path / name
    whole = tmp_path / f"whole-{name}"
    whole.write_bytes(data)
    read = read_log(whole, action, ignore)
    newline = b"\n\0" if data.startswith(b"\xff\xfe") else b"\n"
    # Each piece ends a few bytes into the line after a pair.
    ends = [n + len(newline) for n in range(len(data)) if data.startswith(newline, n)]
    ends = [ends[(line - 1) // (2 if b"\r\r" in data else 1)] + 3 for line in read.lines]
    flags = [*(f"--action={column}" for column in action), *(f"--ignore={column}" for column in ignore)]
    with serving(path, "--follow", log, *flags):
        done = 0
        for count, end in enumerate(ends, 1):
            if count < 4 or count % 12 == 0:
                append(log, data[done:end])
                done = end
                wait_for(path, count)
        append(log, data[done:])
        assert_as_imported(path, log, action, ignore)


def test_bytes_that_do_not_fit_the_encoding_cost_only_their_line(path, log):
    accented = lines(pair(1, agent="Zoë"))
    log.write_bytes(accented)
    with serving(path, "--follow", log):
        wait_for(path, 1)
        append(log, accented.decode().encode("cp1252") + pairs(2, 2))
        wait_for(path, 2)
    assert numbers(path) == [1, 2] and refused(path) == [(2, "bad_json")]


def test_a_key_beside_the_state_is_followed_as_the_action(path, log):
    log.write_bytes(lines(*({"state": {"n": n}, "input": ["Left", "Right"][n % 2]} for n in range(8))))
    with serving(path, "--follow", log, "--action", "input"):
        wait_for(path, 8)
    assert Session.open(path).history.recording.pairs().action_counts() == {"Left": 4, "Right": 4}


def test_what_is_wrong_with_a_table_is_said_with_its_line(path, tmp_path):
    log = tmp_path / "play.csv"
    log.write_text("n,gold,zone,move\n" + "1,2,north,Wait\n" * 100)
    with serving(path, "--follow", log) as host:
        wait_for(path, 100)
        eventually(lambda: "the last one, “move”, was taken as the action" in host.said)
        append(log, b"n,gold,zone,armed,move\n")
        assert "line 102: a second header" in eventually(lambda: host.call("status")["waiting_for"])
        log.write_bytes(b"n,move\r1,Wait\r")
        eventually(lambda: "line feed" in (host.call("status")["waiting_for"] or ""))
        log.write_text("n,move\n1,Wait\n")
        wait_for(path, 101)


@pytest.mark.parametrize(
    "name",
    [
        "mario.arff",
        "torcs.csv",
        "vacuum.txt",
        *size([], ["fighter.csv", "lander.csv", "pacman-1.arff", "pacman-2.arff"]),
    ],
)
def test_a_real_log_gives_the_pairs_that_importing_gives(path, tmp_path, name):
    source, entry = shared_log(name)
    log = tmp_path / name
    log.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[: size(500, 1500)]).rstrip() + b"\n")
    flags = [f"--{flag}={column}" for flag in ("action", "ignore") for column in entry[flag]]
    with serving(path, "--follow", log, *flags):
        assert_as_imported(path, log, entry["action"], entry["ignore"])


def test_what_cannot_grow_by_lines_is_refused(tmp_path):
    for name in (".", "s.mimic", "play.demo"):
        with pytest.raises(MimicError, match="cannot be followed"):
            Endpoint(follow=tmp_path / name)


def test_a_followed_table_keeps_its_declared_part_and_a_name_with_a_comma(path, tmp_path):
    log = tmp_path / "play.csv"
    log.write_text('n,"a, b",gear [choice]\n' + "".join(f"{n},1,{n / 2}\n" for n in range(20)))
    with serving(path, *Endpoint(follow=log, ignore=("a, b",)).flags()):
        wait_for(path, 20)
    summary = Session.open(path).summary()
    assert [each.name for each in summary.features] == ["n"] and [part.kind for part in summary.parts] == ["choice"]
