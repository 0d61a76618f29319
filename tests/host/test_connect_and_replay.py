"""A host that connects to its game, and a log that is played as a game."""

import contextlib
import json
import socket
import subprocess
import time

import pytest

from mimica import Session
from mimica.host.replay import replay
from mimica.readers import read_log
from mimica.session.host_client import HostClient, host_of
from tests.live import MIMICA, PATIENCE, Wire, eventually, kinds, numbers, pair, recorded, rows, run, serving
from tests.shared import shared_log


@pytest.fixture
def unheard():
    """A port of ours where nothing listens yet."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        bound.settimeout(PATIENCE)
        yield bound


def address(bound):
    return "{}:{}".format(*bound.getsockname())


def written(path, messages):
    path.write_text("".join(json.dumps(message) + "\n" for message in messages))
    return path


def test_it_connects_to_a_game_that_listens_late_drops_and_comes_back(path, unheard):
    with serving(path, "--connect", address(unheard)) as host:
        eventually(lambda: host.call("status")["waiting_for"] == "nothing listens there")
        unheard.listen()
        with Wire(connected=unheard.accept()[0]) as wire:
            wire.hello(game="Towers")
            wire.send(pair(1, seq=1), pair(2, seq=2), b'{"seq": 3, "sta')
            wire.acked(2)
            status = host.call("status")
            assert (status["waiting_for"], [game["name"] for game in status["games"]]) == (None, ["Towers"])
        with Wire(connected=unheard.accept()[0]) as wire:
            assert host.call("status")["lost"] == "Towers"
            assert wire.hello()["acked"] == 2
            assert wire.errors(pair(2, seq=2), pair(3, seq=3)) == []
            assert wire.ask({"n": 1})["action"] == "Wait"
    assert numbers(path) == [1, 2, 3]


@pytest.mark.parametrize("name", ["pacman-2.arff", "fighter.csv"])
def test_replaying_a_real_log_gives_the_pairs_that_importing_gives(request, path, name):
    log, entry = shared_log(name)
    read = read_log(log, entry["action"], entry["ignore"])
    assert replay(read, "127.0.0.1", request.getfixturevalue("host").port, None) == (entry["pairs"], entry["pairs"], [])
    played, imported = recorded(path), read.pairs.without(read.ignore)
    assert rows(played) == rows(imported) and kinds(played) == kinds(imported)


def test_a_replay_gives_asks_verdicts_and_episodes_and_a_resent_line_once(host, path, tmp_path):
    discard = {"type": "episode", "discard": True, "seq": 2}
    verdict = {"type": "verdict", "verdict": "reject", "state": {"n": 2}, "action": "Wait", "decision": 77, "seq": 4}
    hello, ask = {"type": "hello", "client": "a"}, {"type": "ask", "id": 1, "state": {"n": 2}}
    once = [discard, pair(2, seq=3), verdict]
    log = written(tmp_path / "play.jsonl", [hello, pair(1, seq=1), *once, hello, *once, ask])
    done = run("replay", log, "--to", f"127.0.0.1:{host.port}", "--json")
    assert json.loads(done.stdout) == {"pairs": 2, "session_pairs": 2, "problems": []}
    session = Session.open(path)
    assert (len(session.verdicts), len(session.history.decisions), session.history.recording.extent.discards) == (
        1,
        1,
        1,
    )


def test_a_replay_keeps_characters_learners_and_declared_parts(host, path, tmp_path):
    hello = {"type": "hello", "parts": [{"name": "gear", "kind": "choice"}]}
    pairs = [{"state": {"n": n}, "action": {"gear": n / 2, "fire": True}} for n in range(20)]
    ask = {"type": "ask", "id": 1, "state": {"n": 2}}
    verdict = {"type": "verdict", "verdict": "approve", "state": {"n": 2}, "action": pairs[0]["action"]}
    log = written(tmp_path / "play.jsonl", [hello, *pairs, verdict, ask, ask | {"character": "mage", "learner": "knn"}])
    assert run("replay", log, "--to", f"127.0.0.1:{host.port}", "--character", "healer").returncode == 0
    session = Session.open(path)
    asked = {(each.character, each.learner) for each in session.history.decisions.since()}
    assert asked == {("healer", "tree"), ("mage", "knn")} and session.verdicts[0].character == "healer"
    assert [part.kind for part in session.summary().parts] == ["choice", "button"]


def test_a_replay_keeps_the_pace_that_it_is_given_and_obeys_a_pause(host, path, tmp_path):
    log = written(tmp_path / "play.jsonl", [pair(n, t=n) for n in range(41)])
    command = [*MIMICA, "replay", str(log), "--to", f"127.0.0.1:{host.port}", "--speed", "40"]
    with (
        contextlib.closing(HostClient(host_of(path))) as window,
        subprocess.Popen(command, stdout=subprocess.PIPE) as game,
    ):
        try:
            window.call("pause")
            eventually(lambda: window.call("status")["games"])
            with pytest.raises(subprocess.TimeoutExpired):
                game.wait(1.5)
            assert len(numbers(path)) < 41
            resumed, left = time.monotonic(), 41 - len(numbers(path))
            window.call("resume")
            assert game.wait(PATIENCE) == 0
            assert time.monotonic() - resumed > left / 40 - 0.2
        finally:
            game.kill()
    assert numbers(path) == list(range(41)) == recorded(path).t.tolist()


def test_a_replay_with_nobody_listening_says_what_to_do(tmp_path, unheard):
    done = run("replay", written(tmp_path / "play.jsonl", [pair(1)]), "--to", address(unheard))
    assert done.returncode == 2 and f"No Mimic answers at {address(unheard)}" in done.stderr
