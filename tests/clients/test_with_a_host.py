"""Each client in a running game, against `mimica serve`."""

import json
import socket
import subprocess

import pytest

from mimica import Session
from tests.clients.games import LANGUAGES, PATIENCE
from tests.live import MIMICA, serving

LESSON = [({"health": health}, "Heal" if health < 30 else "Build") for health in (5, 80, 15, 95, 25, 60)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "live.mimic"


def counted(path):
    """The `n` of each stored pair, in order."""
    with Session.open(path) as session:
        pairs = session.companion.recorded
        return [pairs.state(row)["n"] for row in range(len(pairs))]


@pytest.mark.parametrize("language", [*LANGUAGES, "godot3", "dotnet"])
def test_a_game_teaches_asks_and_corrects(play, path):
    with serving(path) as host:
        game = play(port=host.port)
        untaught = game.ask({"health": 10})
        assert untaught.action is None
        assert untaught.decision is not None
        assert untaught.reason

        game.pair({"health": 10}, "Heal", context="fountain")
        assert game.teach(LESSON) == 7
        answer = game.ask({"health": 10}, agent="squire")
        assert (answer.action, answer.best, answer.context, answer.reason) == ("Heal", "Heal", "fountain", None)
        game.did("Heal")
        game.reject(instead="Flee 🏃")
        assert game.ask({"health": 10}).action == "Flee 🏃"
        assert game.ask({"health": 90}).action == "Build"
        assert game.ask({"health": 90}, allowed=["Heal"]).action == "Heal"
        game.until(pending=0, dropped=0, problems=[])

        game.call("send", {"state": 5, "action": "Heal"})
        assert "state" in game.problems()[0]
        assert "oracle" in game.ask({"health": 10}, learner="oracle").reason
        game.call("odd_values")
        assert game.teach(LESSON) == 14
        game.until(pending=0, connected=True)
        assert len(game.status().problems) == 2

        for _ in range(3):
            game.pair({"health": 500}, "Attack", character="fighter")
        game.teach([])
        assert game.ask({"health": 500}, character="fighter").action == "Attack"
        game.reject(instead="Block")
        assert [game.ask({"health": 500}, character=name).action for name in ("fighter", "healer")] == [
            "Block",
            "Build",
        ]


@pytest.mark.parametrize("language", ["python", "godot4"])
def test_an_answer_is_explained_on_request_and_an_unusable_state_is_reported(play, path):
    with serving(path) as host:
        game = play(port=host.port)
        game.ask({"hp": 10})  # Nothing is foreign to a companion that has learned nothing.
        game.teach(LESSON)
        assert game.ask({"health": None, "hp": 10}).explanation is None
        answer = game.ask({"health": 10}, explain=True)
        assert game.status().problems == []
        game.ask({"hp": 10, "at": [1, 2]})
        game.ask({"health": None, "bag": {}})
        game.pair({}, "Heal")
        game.sync()
        foreign, *empty = game.problems()
    assert "It has hp, at.x and at.y, and the companion knows health." in foreign
    assert [each.partition(".")[0] for each in empty] == ["A state has no values"] * 2
    with Session.open(path) as session:
        assert answer.explanation == session.explain_decision(answer.decision).sentence


def test_a_stick_goes_in_and_comes_out_as_the_engines_vector(play, path):
    with serving(path) as host:
        game = play(port=host.port, parts=[{"name": name, "kind": "axis"} for name in ("move.x", "move.y")])
        for _ in range(5):
            game.call("steer", {"side": "left"}, -0.7, 0.25, True)
            game.call("steer", {"side": "right"}, 0.7, 0, False)
        assert game.sync().pairs == 10
        game.call("ask_only", {"side": "left"}, 0.1, -0.3, False)
        assert game.answer().action == "0.1|-0.3|false|no key"
        game.ask({"side": "right"})
        game.call("steer_instead", 0.2, 0, False)
        game.ask({"side": "right"})
        game.reject({"move": {"x": -0.4}})
        game.until(pending=0, dropped=0, problems=[])

        later = play(port=host.port)
        assert later.ask({"side": "left"}).value["held"] == []
        assert later.call("stick") == pytest.approx([-0.7, 0.25, True])
        later.ask({"side": "right"})
        assert later.call("stick") == pytest.approx([-0.4, 0, False])
    with Session.open(path) as session:
        kinds = {part.name: part.kind for part in session.companion.layout.parts}
    assert list(kinds.items())[:3] == [("move.x", "axis"), ("move.y", "axis"), ("fire", "button")]


def test_an_action_may_be_held_keys(play, path):
    with serving(path) as host:
        game = play(port=host.port)
        game.teach([({"n": n}, keys) for n, keys in enumerate([[], ["w"], ["w", "Shift"]])] * 3)
        assert [game.ask({"n": n}).value for n in range(3)] == [[], ["w"], ["Shift", "w"]]
        assert game.ask({"n": 2}, allowed=[[]]).value == []
        game.reject(instead=["w"])
        game.until(pending=0, dropped=0, problems=[])


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_a_game_that_quits_at_once_loses_nothing(play, path):
    with serving(path) as host:
        game = play(port=host.port)
        game.start_asking({"n": 0})
        game.count(0, 2000)
        game.quit()
    assert counted(path) == list(range(2000))


def test_each_pair_is_stored_once_when_the_host_is_killed_and_in_one_session_when_it_moves(play, path, tmp_path):
    with serving(path) as host:
        game = play(port=host.port)
        game.count(0, 100)
        game.until(pending=0)
        game.count(100, 2000)
        host.kill()
    game.until(connected=False)
    game.count(2000, 2100)
    with serving(path, "--port", host.port):
        game.until(connected=True, pending=0)
    assert counted(path) == list(range(2100))

    game.until(connected=False)
    game.count(2100, 2110)
    with serving(tmp_path / "other.mimic", "--port", host.port):
        game.until(connected=True, pending=0, dropped=0, problems=[])
    assert counted(tmp_path / "other.mimic") == list(range(2100, 2110))


def test_a_token_is_needed_when_the_host_has_one(play, path):
    with serving(path, "--token", "sesame") as host:
        stranger = play(port=host.port, token="barley")
        stranger.count(0, 3)
        assert "token" in stranger.problems()[0]
        assert "token" in stranger.ask({"health": 10}).reason
        assert play(port=host.port, token="sesame").teach(LESSON) == len(LESSON)
        assert stranger.status().pending == 3


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_a_game_can_listen_and_waits_for_a_port_that_is_taken(play, path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        game = play(port=port, listen=True)
        assert "cannot listen" in game.problems()[0]
    game.count(0, 3)
    assert game.ask({"n": 0}).action is None
    with serving(path, "--connect", f"127.0.0.1:{port}"):
        game.until(connected=True)
        assert game.sync().pairs == 3
        assert game.ask({"n": 0}).action == "Count"
    game.until(connected=False)
    game.close(PATIENCE * 100)
    game.quit()


def test_a_recording_is_appended_to_and_can_be_inspected(play, stand_in, tmp_path):
    log = tmp_path / "playtest.jsonl"
    log.write_text('{"state": {"n": -1}, "action": "Count"}\n{"state": {"n"')
    game = play(port=stand_in.port, record_to=str(log), token="sesame")
    game.count(0, 3)
    assert "recording" in game.ask({"n": 3}).reason
    game.approve()
    assert game.problems() == ["There is nothing to approve: the answer has no action."]
    game.did("Idle")
    game.reject(instead="Count")
    game.call("scene", 1, [], "pixels")
    game.episode()
    game.quit()

    lines = [json.loads(line) for line in log.read_bytes().splitlines()[2:]]
    assert [line["type"] for line in lines] == ["hello", "pair", "pair", "pair", "verdict", "scene", "episode"]
    assert lines[4] == {"type": "verdict", "verdict": "reject", "state": {"n": 3}, "action": "Idle", "instead": "Count"}
    assert not any("seq" in line or "token" in line for line in lines)
    inspected = subprocess.run([*MIMICA, "inspect", log, "--json"], capture_output=True, check=True)
    assert json.loads(inspected.stdout)["actions"] == {"Count": 4}
