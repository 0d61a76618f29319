"""What each client writes, and how it takes a host that is absent, slow or failing."""

import base64
import json
import math

import pytest

from tests.clients.games import LANGUAGES, PATIENCE

pytestmark = pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])

# A close that waited this long would outlast the test's patience with the game.
FOR_EVER = PATIENCE * 100


def numbered(lines):
    return [(line["seq"], line["state"]["n"]) for line in lines]


def test_every_call_is_sent_in_order_with_its_fields(play, stand_in):
    features = [{"name": "stance", "kind": "category", "values": ["low", "high"]}]
    game = play(port=stand_in.listen(), game="Keep", features=features, actions=["Heal"], token="open")
    game.pair({"health": 5}, "Heal", t=1.5, agent="ann", role="companion", context="tower")
    game.start_asking({"health": 6}, agent="bob", t=2, allowed=["Heal"], learner="knn")
    hello = stand_in.welcome()
    assert hello.pop("client")
    about = {"game": "Keep", "features": features, "actions": ["Heal"], "token": "open"}
    assert hello == {"type": "hello", "protocol": 1, **about}
    pair, ask = stand_in.read_many(2)
    more = {"t": 1.5, "agent": "ann", "role": "companion", "context": "tower"}
    assert pair == {"type": "pair", "seq": 1, "state": {"health": 5}, "action": "Heal", **more}
    stand_in.send(type="decision", id=ask.pop("id"), decision=7, action="Heal")
    assert ask == {"type": "ask", "state": {"health": 6}, "agent": "bob", "t": 2, "allowed": ["Heal"], "learner": "knn"}

    assert game.answer().decision == 7
    entities = [{"id": "ann", "kind": "hero", "x": 1, "y": 2}]
    game.did("Flee")
    game.reject("Hide")
    game.call("scene", 3, entities, "pixels")
    game.episode(agent="ann", outcome=-12.5, discard=True)
    game.call("send", {"seq": 99, "state": {"health": 7}, "action": "Heal"})
    judged = {"decision": 7, "state": {"health": 6}, "action": "Heal"}
    assert stand_in.read_many(5) == [
        {"type": "did", "decision": 7, "action": "Flee"},
        {"type": "verdict", "seq": 2, "verdict": "reject", **judged, "instead": "Hide"},
        {"type": "scene", "t": 3, "entities": entities, "image": base64.b64encode(b"pixels").decode()},
        {"type": "episode", "seq": 3, "agent": "ann", "outcome": -12.5, "discard": True},
        {"type": "pair", "seq": 4, "state": {"health": 7}, "action": "Heal"},
    ]


def test_odd_values_and_objects_arrive_as_they_were(play, stand_in):
    game = play(port=stand_in.port)
    stand_in.welcome()
    game.call("odd_values")
    numbers = {"tiny": 1e-7, "huge": -1.5e20, "nan": None, "far": math.inf}
    assert stand_in.read()["state"] == {**numbers, "text": 'a"\\\n\x01é雪', "vector": [0.1, -2.5]}
    game.call("hero")
    while (line := stand_in.read())["type"] == "hello":
        pass
    assert line["state"] == {"health": 0.1, "weapon": "Bow", "position": [1.5, 2, 3], "friend": None}


def test_a_line_that_cannot_be_sent_is_reported_and_uses_no_number(play, stand_in):
    game = play(port=stand_in.port)
    stand_in.welcome()
    game.count(0, 1, padding=1 << 20)
    game.call("endless")
    game.count(1, 2)
    assert numbered([stand_in.read()]) == [(1, 1)]
    too_long, too_deep = game.problems()
    assert "1 MiB" in too_long
    assert "nested" in too_deep
    assert game.status().dropped == 2


def test_without_mimic_asks_fail_and_close_does_not_wait(play, stand_in):
    game = play(port=stand_in.port)
    game.count(0, 3)
    answer = game.ask({"n": 0})
    assert (answer.action, answer.reason) == (None, f"Mimic is not listening on 127.0.0.1:{stand_in.port}.")
    assert game.sync().pairs is None
    game.close(FOR_EVER)
    assert game.problems() == ["Closed with 3 lines unsaved, which may be lost. Is Mimic attached, on this port?"]
    game.count(3, 4)
    assert "closed" in game.ask({"n": 0}).reason
    game.quit()


def test_a_full_buffer_drops_the_oldest_pairs_and_keeps_episodes(play, stand_in):
    game = play(port=stand_in.port, capacity=4)
    game.count(0, 2)
    game.episode(discard=True)
    game.count(2, 10)
    game.until(pending=4, dropped=7, problems=["One pair was dropped: the buffer is full."] * 7)
    stand_in.welcome()
    assert stand_in.read() == {"type": "episode", "seq": 1, "discard": True}
    assert numbered(stand_in.read_many(3)) == [(2, 7), (3, 8), (4, 9)]


def test_the_buffer_is_bounded_in_bytes_and_acks_free_it(play, stand_in):
    game = play(port=stand_in.port, capacity_bytes=3500)
    game.count(0, 10, padding=1000)
    game.until(pending=3, dropped=7)
    stand_in.welcome()
    stand_in.send(type="ack", seq=stand_in.read_many(3)[-1]["seq"])
    game.until(pending=0)
    game.count(10, 13, padding=1000)
    assert numbered(stand_in.read_many(3)) == [(4, 10), (5, 11), (6, 12)]


def test_only_what_was_not_stored_is_resent(play, stand_in):
    game = play(port=stand_in.port)
    first = stand_in.welcome()
    game.until(connected=True)
    game.count(0, 4)
    game.start_asking({"n": 0})
    stand_in.read_many(5)
    stand_in.send(type="ack", seq=1)
    stand_in.send(type="error", code="not_saved", seq=2, message="The disk is full.")
    assert game.problems() == ["The disk is full."]
    assert game.status().pending == 3
    stand_in.hang_up()
    assert "lost" in game.answer().reason

    game.count(4, 5)
    assert stand_in.welcome(acked=2)["client"] == first["client"]
    assert numbered(stand_in.read_many(3)) == [(3, 2), (4, 3), (5, 4)]


def test_a_decision_from_an_earlier_connection_gets_a_verdict_but_no_did(play, stand_in):
    game = play(port=stand_in.listen())
    game.start_asking({"n": 0})
    stand_in.welcome()
    stand_in.send(type="decision", id=stand_in.read()["id"], decision=7, action="Heal")
    game.answer()
    stand_in.hang_up()
    game.until(connected=False)
    stand_in.welcome()
    game.until(connected=True)
    game.did("Heal")
    game.approve()
    assert stand_in.read()["verdict"] == "approve"


def test_a_host_that_stops_reading_holds_up_no_call_and_tears_no_line(play, stand_in):
    game = play(port=stand_in.port)
    stand_in.welcome()
    game.until(connected=True)
    game.count(0, 60, padding=200_000)
    for _ in range(60):  # frames enough to fill the socket's buffers
        assert game.status().pending == 60
    assert numbered(stand_in.read_many(60)) == [(n + 1, n) for n in range(60)]
    game.close(0.1)
    assert game.problems() == ["Closed with 60 lines unsaved, which may be lost. Is Mimic attached, on this port?"]
    game.quit()


def test_a_reply_may_be_split_inside_a_character(play, stand_in):
    game = play(port=stand_in.listen())
    game.start_asking({"n": 0})
    stand_in.welcome()
    decision = {"type": "decision", "id": stand_in.read()["id"], "action": '雪"\n', "context": {"at": [1.5, True]}}
    line = json.dumps(decision, ensure_ascii=False).encode() + b"\n"
    cut = line.index("雪".encode()) + 1
    stand_in.send_bytes(b'{"type": "pause"}\n' + line[:cut])
    game.until(paused=True)
    stand_in.send_bytes(line[cut:])
    answer = game.answer()
    assert (answer.action, answer.context) == (decision["action"], decision["context"])


def test_a_pause_ends_with_resume_or_with_the_connection(play, stand_in):
    game = play(port=stand_in.port)
    stand_in.welcome()
    for kind in ("pause", "resume", "pause"):
        stand_in.send(type=kind)
        game.until(paused=kind == "pause")
    stand_in.hang_up()
    game.until(paused=False, connected=False)


def test_a_recording_that_cannot_be_written_is_reported_and_written_later(play, stand_in, tmp_path):
    log = tmp_path / "later" / "play.jsonl"
    game = play(port=stand_in.port, record_to=str(log))
    game.count(0, 2)
    assert "recording cannot be written" in game.problems()[0]
    log.parent.mkdir()
    game.until(pending=0)
    assert [json.loads(line)["type"] for line in log.read_bytes().splitlines()] == ["hello", "pair", "pair"]
