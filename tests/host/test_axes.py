"""A live game with a stick and buttons."""

import json
import random

from mimica import Session
from tests.live import Wire, run, serving
from tests.made import differing_decisions, write_log
from tests.made_axes import driving, states

HERE = {"offset": -0.7, "foe": 1.0, "wall": False}


def mimica(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_taught_asked_and_corrected_live_as_from_a_log(path, tmp_path):
    rows, fresh = driving(3000), states(20, seed=1)
    log, asks = write_log(tmp_path / "a.jsonl", rows), write_log(tmp_path / "b.jsonl", [(s, "unread") for s in fresh])
    with serving(path) as host, Wire(host.port) as wire:
        wire.hello()
        assert wire.teach(rows)["pairs"] == 3000 and not [each for each in wire.passed if each["type"] == "error"]
        assert [wire.ask(state)["value"] for state in fresh] == mimica("predict", log, "--on", asks, "--values")
        first = wire.ask(HERE)
        assert first["action"] == first["ranked"][0]["action"] == f"{first['value']['steer']}|true|false"
        wire.send({"type": "did", "decision": first["decision"], "action": first["value"] | {"steer": 0.1}})
        wire.send({"type": "verdict", "verdict": "reject", "decision": first["decision"], "instead": {"steer": -0.4}})
        assert wire.ask(HERE)["value"] == first["value"] | {"steer": -0.4}
        wire.send({"type": "verdict", "verdict": "reject", "decision": first["decision"], "action": {"fire": True}})
        (error,) = wire.errors({"type": "verdict", "verdict": "reject", "decision": 1, "instead": "steer=hard"})
        assert "not a number" in error["message"]
        (error,) = wire.errors({"type": "verdict", "verdict": "reject", "decision": 1, "instead": {"ster": 0.3}})
        assert "Did you mean “steer”" in error["message"]
        assert wire.ask(HERE, allowed=[{"fier": False}, {"steer": 1}])["value"]["steer"] == 1
        for learner in ("knn", "mlp-recurrent", "mlp-recurrent"):
            assert wire.ask(HERE, learner=learner)["value"] == {"steer": -0.4, "fire": False, "jump": False}
    session = Session.open(path)
    assert differing_decisions(session) == [] and not any(verdict.provisional for verdict in session.verdicts)
    assert [field.name for field in session.history.recording.shape.fields] == ["steer", "fire", "jump"]
    assert session.explain_decision(first["decision"]).value == first["value"]
    shown = mimica("explain", path, "--decision", first["decision"])
    assert shown["same"] and shown["tree"]["parts"]["steer"]["value"] == first["value"]["steer"]
    flags = "--state", json.dumps(HERE | {"foe": 9}), "--action", '{"steer": 0.7}', "--instead", "steer=0.2"
    assert mimica("verdict", path, "reject", *flags, "--reach", "foe > 8", "--preview")["changed"] > 20


def test_a_hello_says_what_a_part_is(path):
    dice = random.Random(0)
    rows = [({"x": x}, {"gas": x // 20 / 2, "spell": round(dice.random(), 3)}) for x in range(60)]
    with serving(path) as host, Wire(host.port) as wire:
        (error,) = wire.errors({"type": "hello", "parts": [{"name": "gas", "kind": "slider"}]})
        assert "choice, button or axis" in error["message"]
        wire.hello(parts=[{"name": "gas", "kind": "axis"}, {"name": "spell", "kind": "choice"}])
        wire.teach(rows)
        assert wire.ask({"x": 50})["value"]["spell"] in [action["spell"] for _, action in rows]
    assert mimica("inspect", path)["parts"] == [{"name": "gas", "kind": "axis"}, {"name": "spell", "kind": "choice"}]


def test_a_game_that_sends_lists_to_a_session_from_a_table_gets_lists(path, tmp_path):
    cells = "".join(f"{n * 7 % 40},{n / 7},{n % 2},{n < 20}\n" for n in range(40))
    (log := tmp_path / "a.csv").write_text(f"x,steer,fire,jump\n{cells}")
    mimica("import", log, path, "--action", "steer,fire,jump")
    with serving(path) as host, Wire(host.port) as wire:
        value = wire.ask({"x": 7}, learner="knn")["value"]
        assert value == {"steer": 0.143, "fire": 1, "jump": True}
        # The table wrote True, and the game writes true.
        assert wire.ask({"x": 7}, learner="knn", allowed=[value])["value"] == value
        wire.teach([({"x": 99}, [0.5, 0, True])])
        assert wire.ask({"x": 99}, learner="knn")["action"] == "0.5|0|True"
        assert wire.ask({"x": 99}, learner="knn")["value"] == [0.5, 0, True]
        wire.send({"type": "verdict", "verdict": "reject", "state": {"x": 7}, "action": [0.143, 1, True]})
        assert wire.ask({"x": 7}, learner="knn")["value"][1:] != [1, True]
    assert [part["name"] for part in mimica("inspect", path)["parts"]] == ["steer", "fire", "jump"]
