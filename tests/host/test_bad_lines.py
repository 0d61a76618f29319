"""Lines that are wrong, past a limit, or not from a game. Each gets an error, and the rest carries on."""

import contextlib
import json
import socket
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica import Session
from mimica.readers import read_log
from mimica.session.host_client import host_of
from tests.host.messages import any_message
from tests.live import Wire, eventually, kinds, linux_only, numbers, pair, recorded, refused, rows, run, serving
from tests.made import differing_decisions
from tests.shared import LOGS
from tests.sizes import size

CASES = LOGS.parent / "cases"


def is_dropped(wire):
    with contextlib.suppress(ConnectionError):
        return wire.read() is None
    return True


def nested(levels):
    return {"in": nested(levels - 1)} if levels else 1


def test_each_bad_line_is_named_by_its_number_and_the_connection_stays_open(wire, path):
    text = json.dumps(pair(1)).encode()
    lines = [
        (b"Level loaded\n", "bad_json", "not valid JSON"),
        (b"[1, 2]\n", "bad_json", "not a JSON object"),
        (b'{"state": {"n": 1,5}, "action": "Wait"}\n', "bad_json", "decimal comma"),
        (b"[" * 100_000 + b"\n", "bad_json", "nested"),
        (text.decode().encode("utf-16") + b"\n", "encoding", "UTF-8"),
        (struct.pack("<I", len(text)) + text, "length_prefix", "put_utf8_string"),
        ({"type": "verdic"}, "unknown_type", "Did you mean “verdict”"),
        ({"type": "hello", "protocol": 2}, "protocol", "upgrade"),
        ({"action": "Wait"}, "bad_field", "“state”"),
        ({"type": "ask", "id": 4, "state": {}, "learner": "trea"}, "bad_field", "Did you mean “tree”"),
        ({"type": "did", "decision": 9, "action": "Wait"}, "no_decision", "no decision 9"),
        ({"type": "scene", "t": 1, "image": "aGVsbG8="}, "bad_field", "PNG"),
        ({"state": {"spot": "(1,5, 2,25)"}, "action": "Wait"}, "bad_state", "decimal commas"),
        ({"type": "ask", "id": 5, "state": {"spot": "(1, 2, 3)"}}, "bad_state", "had 2 before"),
        ({"state": nested(33), "action": {"jump": True}}, "bad_state", "32 levels"),
        ({"state": {}, "action": nested(33)}, "limit", "32 levels"),
        ({"type": "did", "decision": 1, "action": {"jump": True, "at": nested(32)}}, "limit", "32 levels"),
    ]
    wire.teach([(nested(32) | {"n": 1, "spot": [1.5, 2.25]}, "Wait")])
    errors = wire.errors(*(line for line, _, _ in lines), b"\r\n", pair(2, unknown="ignored"))
    assert [(error["line"], error["code"]) for error in errors] == [(n, line[1]) for n, line in enumerate(lines, 3)]
    assert [error for error, (_, _, said) in zip(errors, lines, strict=True) if said not in error["message"]] == []
    assert [error["id"] for error in errors if "id" in error] == [4, 5]
    assert numbers(path) == [1, 2] and refused(path) == [(error["line"], error["code"]) for error in errors]
    assert Session.open(path).history.recording.shape.fields == ()


def test_the_limits_on_features_and_actions_are_exact_and_outlast_the_host(path):
    def features(count):
        return {"state": {f"f{n}": 1 for n in range(count)}, "action": "a0"}

    past = [
        features(4097),
        {"state": {"other": 1}, "action": "a0"},
        {"state": {"f0": 1}, "action": "one more"},
        {"type": "verdict", "verdict": "approve", "state": {"f0": 1}, "action": "one more"},
        {"type": "hello", "actions": ["one more"]},
        {"type": "ask", "id": 1, "state": {}, "allowed": list(range(1025))},
    ]
    with Session.open(path, create=True) as session:
        session.configure(frozen=True)  # Learning so much would only take time.
    for within in ([features(4096), *({"state": {"f0": 1}, "action": f"a{n}"} for n in range(1024))], [features(4096)]):
        with serving(path) as host, Wire(host.port) as wire:
            wire.hello()
            assert wire.errors(*within) == []
            said = [error["message"] for error in wire.errors(*past)]
            assert [("4,096" in each, "1,024" in each) for each in said] == [(True, False)] * 2 + [(False, True)] * 4


@linux_only
def test_an_endless_line_and_a_flood_of_bad_ones_take_bounded_memory(host, wire, path):
    wire.hello()
    before = host.peak_megabytes
    for _ in range(200):
        wire.send(b"x" * 2**20)
    (error,) = wire.errors(b"\n", pair(1))
    assert (error["line"], error["code"]) == (2, "too_long") and "1 MiB" in error["message"]
    with Wire(host.port) as chatty:
        assert chatty.errors(b"7\n" * 20_000) == []
    assert host.peak_megabytes < before + 30
    assert numbers(path) == [1] and len(refused(path)) == 101 and host.call("status")["refused"] == 20_001


def test_every_refused_line_is_counted_though_few_are_listed(path):
    with serving(path) as host, Wire(host.port) as wire:
        assert len(wire.errors({"type": "hello"}, pair(1), b"7\n" * 1995)) == 1995
        assert Session.open(path).summary().skipped_count == 1995
        host.kill()
    with serving(path) as host, Wire(host.port) as wire:
        wire.errors(b"7\n" * 105)
    told = json.loads(run("inspect", path, "--json").stdout)
    assert (told["skipped_count"], len(told["skipped"])) == (2100, 200)
    assert "2,100 lines skipped" in run("inspect", path).stdout
    run("report", path, "--to", report := path.with_suffix(".html"))
    assert "2,100 lines of what was recorded could not be used" in report.read_text("utf-8")


def test_a_web_request_is_dropped_at_once_however_long_or_split(host, path):
    body = b" HTTP/1.1\r\nHost: localhost\r\n\r\n" + json.dumps(pair(1)).encode() + b'\n{"type": "sync", "id": 1}\n'
    requests = [[b"POST /" + body], [b"GET /" + b"a" * 3 * 2**20 + body], [b"P", b"OS", b"T", b" /" + body]]
    for pieces in [*requests, [b"OPTIONS "], [b"\x16\x03\x01\x02\x00"]]:
        with Wire(host.port) as browser:
            for piece in pieces:
                host.call("status")  # By its reply, the piece before has been read.
                with contextlib.suppress(ConnectionError):
                    browser.send(piece)
            assert is_dropped(browser)
    eventually(lambda: refused(path) == [(1, "http")] * 5)
    status = host.call("status")
    assert numbers(path) == [] and (status["games"], status["lost"]) == ([], None)


def test_with_a_token_only_a_hello_that_has_it_is_let_in(path):
    hello, right = {"type": "hello", "client": "a"}, {"type": "hello", "client": "a", "token": "sésame"}
    with serving(path, "--token", "sésame") as host:
        for first in (hello, hello | {"token": "wrong"}, {"type": "ask", "id": 1, "state": {}, "token": "sésame"}):
            with Wire(host.port) as stranger:
                stranger.send(first, right, pair(1))
                assert stranger.read()["code"] == "token" and is_dropped(stranger)
        with Wire(host.port) as bare:
            bare.send(pair(2))
            assert is_dropped(bare)
        with Wire(host.port) as wire:
            assert wire.errors(right, pair(3)) == []
            assert wire.errors({"type": "x-stop", "token": "sésame"})[0]["code"] == "unknown_type"
        assert host.call("status")["refused"] == 5
    session = Session.open(path)
    assert numbers(path) == [3] and not [entry for entry in session.history.refused if "same" in entry.excerpt]


def test_another_address_needs_a_token_and_is_refused_before_anything_is_opened(path):
    # The port is ours, so a host that did try to listen would fail in other words.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", path, "--bind", "0.0.0.0", "--port", taken.getsockname()[1], "--token", "")
    assert done.returncode == 2 and "needs a token" in done.stderr and list(path.parent.iterdir()) == []


def test_a_game_cannot_do_what_a_window_can(host, wire, path):
    wire.hello()
    tries = [{"type": f"x-{name}", "token": token} for name in ("stop", "pause", "change") for token in (None, "", "é")]
    assert [error["code"] for error in wire.errors(*tries)] == ["unknown_type"] * 9
    assert not host.call("status")["paused"] and host_of(path)


@pytest.mark.parametrize("name", ["cut-off", "engine-values", "feature-added-later", "markup-in-names"])
def test_what_engines_send_is_read_as_it_is_in_a_file(name, request, path):
    if not (log := CASES / f"{name}.jsonl").is_file():
        pytest.skip("the cases are not in ../shared/cases")
    expected, wire = json.loads((CASES / "expected.json").read_bytes())[log.name], request.getfixturevalue("wire")
    wire.send(log.read_bytes())
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.read() is None
    pairs, read = recorded(path), read_log(log).pairs
    assert (len(pairs), pairs.action_counts()) == (expected["pairs"], expected["actions"])
    assert expected.get("kinds", {}).items() <= kinds(pairs).items()
    assert [line for line, _ in refused(path)] == expected.get("skipped", [])
    assert (rows(pairs), kinds(pairs)) == (rows(read), kinds(read))


def test_no_message_trips_the_host_or_its_training(host, path):
    @settings(max_examples=size(12, 25))
    @given(st.lists(any_message, min_size=20, max_size=20))
    def check(messages):
        with Wire(host.port) as wire:
            wire.send({"type": "hello"}, *messages, {"type": "sync", "id": "last"})
            while (reply := wire.read()).get("id") != "last":
                assert reply.get("code") != "internal", reply
            assert reply["type"] == "synced", reply

    check()
    assert host.stop() == 0
    session = Session.open(path)
    assert session.history.pair_count and session.history.decisions and session.verdicts
    assert list(differing_decisions(session)) == []
