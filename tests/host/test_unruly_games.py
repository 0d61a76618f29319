"""Games that die, resend, skip, flood or never read."""

import json
import signal
import socket
import struct
import subprocess

import pytest

from tests.live import MIMICA, PATIENCE, Wire, eventually, linux_only, numbers, pair, refused, run, serving

MEGABYTE = 2**20


def numbered(first, last):
    return [pair(n, seq=n) for n in range(first, last + 1)]


def codes(errors):
    return [(error["code"], error.get("seq")) for error in errors]


def test_a_line_that_broke_off_can_be_resent_and_a_new_run_starts_again(host, path):
    for reset in (False, True):
        with Wire(host.port) as dying:
            first = dying.hello()["acked"] + 1
            dying.send(*numbered(first, first + 1), b'{"seq": %d, "state": {"n": 9' % (first + 2))
            dying.acked(first + 1)
            dying.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        eventually(lambda reset=reset: refused(path) == [(4, "cut_off")] * (1 + reset))
    with Wire(host.port) as back, Wire(host.port) as restarted:
        assert back.hello()["acked"] == 4
        assert back.errors(*numbered(1, 6)) == []
        assert restarted.hello("run-2")["acked"] == 0
        assert restarted.errors(*numbered(1, 2)) == []
    assert numbers(path) == [1, 2, 3, 4, 5, 6, 1, 2]


def test_a_seq_is_stored_once_and_misuse_is_named_even_by_the_next_host(path):
    for is_first in (True, False):
        with serving(path) as host, Wire(host.port) as wire:
            assert codes(wire.errors({"type": "sync", "id": None}, pair(1, seq=1))) == [
                ("bad_field", None),
                ("no_hello", 1),
            ]
            assert wire.hello()["acked"] == (0 if is_first else 3)
            assert wire.errors(*numbered(1, 3)) == []
            assert wire.errors({"seq": 2.0, "action": "Wait", "type": "pair", "state": {"n": 2.0}}) == []
            assert {"type": "ack", "seq": 3} in wire.passed
            conflict, gap = errors = wire.errors(pair(99, seq=2), pair(5, seq=5))
            assert codes(errors) == [("seq_conflict", 2), ("gap", 5)]
            assert "other content" in conflict["message"] and "seq 4 was expected" in gap["message"]
    assert numbers(path) == [1, 2, 3]


def test_a_refused_line_uses_up_its_seq(wire, path):
    padding = b"x" * MEGABYTE
    lines = [
        ("bad_field", b'{"seq": %d, "state": {"n": 0}}\n'),
        ("bad_state", b'{"seq": %d, "state": {"a.b": 1, "a": {"b": 2}}, "action": "Wait"}\n'),
        ("unknown_type", b'{"type": "piar", "seq": %d}\n'),
        ("no_decision", b'{"type": "verdict", "verdict": "approve", "decision": 7, "seq": %d}\n'),
        ("bad_json", b'{"seq": %d, "state": {"n": 1,5}, "action": "Wait"}\n'),
        ("bad_json", b'{"state": {"seq": 900, "n": 1,5}, "action": "Wait", "seq": %d}\n'),
        ("bad_json", b'{"state": {"n": 1}, "action": "Wait", "seq": %d\n'),
        ("encoding", b'{"seq": %d, "state": {"n": 1}, "action": "\xe9"}\n'),
        ("too_long", b'{"seq": %d, "state": {"n": "' + padding + b'"}, "action": "Wait"}\n'),
        ("too_long", b'{"state": {"n": "' + padding + b'"}, "action": "Wait", "seq": %d}\n'),
    ]
    wire.hello()
    errors = wire.errors(*(line % seq for seq, (_, line) in enumerate(lines, 1)), pair(11, seq=11))
    assert codes(errors) == [(code, seq) for seq, (code, _) in enumerate(lines, 1)]
    assert all(f"seq {error['seq']}" in error["message"] and error["line"] == error["seq"] + 1 for error in errors)
    assert {"type": "ack", "seq": 11} in wire.passed
    broken_ask = b'{"type": "ask", "id": 1, "state": {"seq": 12, "n": 1,5}}\n'
    assert codes(wire.errors(broken_ask, pair(12, seq=12), pair(1, seq=1))) == [("bad_json", None), ("seq_conflict", 1)]
    assert numbers(path) == [11, 12]


@linux_only
def test_a_game_that_never_reads_is_still_heard_in_bounded_memory(host, wire, path):
    wire.teach([({"n": 0}, "Wait")])
    before = host.peak_megabytes
    with Wire(host.port) as deaf:
        deaf.hello(game="Deaf")
        # Each error carries the ask's id, so 100 MB of them are due.
        for _ in range(500):
            deaf.send({"type": "ask", "id": "x" * 200_000})
        deaf.send(*[{"type": "ask", "id": 1, "state": {"n": 0}}] * 500, *numbered(1, 100))
        eventually(lambda: len(numbers(path)) == 101)
        assert wire.ask({"n": 0})["action"]
        assert "Deaf is not reading its replies" in host.call("status")["problems"][0]
        assert host.peak_megabytes < before + 50
        deaf.acked(100)
        eventually(lambda: not host.call("status")["problems"])


def test_bare_pairs_all_arrive_from_a_game_that_closes_at_once(host, path):
    with Wire(host.port) as wire:
        wire.send(b"Level loaded\n", *map(pair, range(2000)))
    eventually(lambda: len(numbers(path)) == 2000)
    assert numbers(path) == list(range(2000)) and refused(path) == [(1, "bad_json")]


@linux_only
def test_what_had_arrived_is_kept_when_a_reply_finds_the_game_gone(host, path):
    host.process.send_signal(signal.SIGSTOP)
    with Wire(host.port) as wire:
        wire.send({"type": "hello"}, b"Level loaded\n", b"Ready\n", *map(pair, range(1000)))
    host.process.send_signal(signal.SIGCONT)
    eventually(lambda: "disconnected" in host.said)
    host.stop()
    assert numbers(path) == list(range(1000))


def test_a_game_that_half_closes_gets_every_reply_that_it_asked_for_and_no_other(host, path):
    with Wire(host.port) as bare:
        bare.send(pair(0), b"Level loaded\n", pair(0, seq=1))
        bare.socket.shutdown(socket.SHUT_WR)
        assert bare.read() is None
    with Wire(host.port) as wire:
        unended = json.dumps({"type": "sync", "id": 7}).encode()
        wire.send({"type": "hello", "client": "a"}, *numbered(1, 2000), unended)
        wire.socket.shutdown(socket.SHUT_WR)
        *_, ack, synced = iter(wire.read, None)
    assert (ack, synced["id"], synced["pairs"]) == ({"type": "ack", "seq": 2000}, 7, 2001)
    assert numbers(path) == list(range(2001))


@pytest.mark.parametrize("flags", [[], ["--preset", "paper"]])
def test_a_taken_port_is_said_plainly_and_leaves_no_file(path, flags):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        done = run("serve", path, "--port", port, *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"mimica: Port {port} is taken") and done.stderr.count("\n") == 1
    assert list(path.parent.iterdir()) == []


@linux_only
def test_it_serves_and_stops_though_nobody_reads_what_it_says(path):
    import resource

    command = [*MIMICA, "serve", str(path), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            port = int(process.stdout.readline().rpartition(b":")[2])
            with Wire(port) as wire:
                for _ in range(20):
                    wire.errors(*[{"type": "hello", "game": "g" * 250}] * 100)
                # Running out of sockets makes the event loop itself complain.
                resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (32, 32))
                crowd = [Wire(port) for _ in range(40)]
                assert [wire.ask({"n": 1})["decision"] for _ in range(3)] == [1, 2, 3]
                for other in crowd:
                    other.close()
            with Wire(port) as wire:
                assert wire.teach([({"n": 1}, "Wait")])["pairs"] == 1
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
