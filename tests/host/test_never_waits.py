"""What a live game does not wait for, and what a window does not fit again."""

import dataclasses
import itertools

import pytest

from mimica import Session
from mimica.analysis.audit import matches_record
from mimica.learners import LEARNERS
from mimica.storage import recovery
from tests.live import MIMICA, Wire, eventually, serving
from tests.made import HURT, RICH, differing_decisions, play, session_of

GATED = """
import os, sys, time
from mimica.host import answerer
from mimica.learners.knn import Neighbours
decide = Neighbours.decide

def gated(self, state):
    while state.get("zone") == "gated" and not os.path.exists(sys.argv[2] + ".open"):
        time.sleep(0.01)
    return decide(self, state)

Neighbours.decide, Neighbours.row_budget, answerer.MAX_QUEUED_ASKS = gated, 1, 8
"""
"""A host whose neighbours count as slow, and do not answer in the zone "gated" until a file appears."""


def taught(path, rows):
    session_of(rows).save_copy(path)
    return path


def test_a_slow_ask_holds_up_no_other_game_and_is_answered_by_the_model_that_it_met(path):
    command = [*MIMICA[:-1], GATED + MIMICA[-1]]
    with serving(taught(path, play(200)), command=command) as host, Wire(host.port) as slow, Wire(host.port) as other:
        asks = ({"type": "ask", "id": n, "state": HURT | {"zone": "gated"}, "learner": "knn"} for n in range(1, 400))
        slow.send({"type": "ask", "id": 0, "state": RICH}, *asks, {"type": "sync", "id": "last"})
        assert slow.read()["id"] == 0
        assert other.ask(HURT)["action"] == "Heal"
        with Session.open(path) as session:
            session.add_rule("always", "Flee")
        assert other.ask(HURT)["action"] == "Flee"
        path.with_name(f"{path.name}.open").touch()
        replies = [slow.read() for _ in range(400)]
    assert [reply["id"] for reply in replies] == [*range(1, 400), "last"]
    assert [reply["action"] for reply in replies[:3]] == ["Heal", "Flee", "Flee"]
    assert differing_decisions(Session.open(path)) == []


def test_the_tree_stands_in_for_auto_and_each_decision_says_so(path):
    with serving(taught(path, play(400)), "--learner", "auto") as host, Wire(host.port) as wire:
        first = wire.ask(HURT)
        wire.sync()
        later = wire.ask(HURT)
    assert (first["action"], first["stand_in"], later["action"], "stand_in" in later) == ("Heal", "tree", "Heal", False)
    assert [each.learner for each in Session.open(path).history.decisions.since()] == ["tree", "auto"]


def test_a_long_ranking_is_stored_in_short_and_still_checked_whole(path):
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach([({"x": x, "y": y}, f"{x}|{y}") for x, y in itertools.product(range(6), repeat=2)] * 3)
        reply = wire.ask({"x": 2, "y": 3}, learner="bayes")
    session = Session.open(path)
    record, explained = session.decided(1), session.explain_decision(1)
    assert len(reply["ranked"]) == len(explained.ranked) == 36 and record.ranked == explained.ranked[:8]
    assert differing_decisions(session) == []
    *rest, second_last, last = explained.ranked
    swapped = dataclasses.replace(explained.evidence, ranked=(*rest, last, second_last))
    assert not matches_record(record, dataclasses.replace(explained, evidence=swapped))


@pytest.mark.parametrize("learner", ["tree", "mlp", "auto"])
def test_a_reader_takes_the_hosts_models_and_they_go_when_it_stops(path, monkeypatch, learner):
    def forbidden(*_):
        raise AssertionError("the reader fitted a model that the host has")

    with serving(taught(path, play(150)), "--learner", learner) as host, Wire(host.port) as wire:
        for rows in ([], play(100, seed=1)):
            wire.teach(rows)
            reply = wire.ask(RICH)
            wire.sync()
            with monkeypatch.context() as patch:
                patch.setattr("mimica.companion.models.choose", forbidden)
                for name, each in LEARNERS.items():
                    patch.setitem(LEARNERS, name, dataclasses.replace(each, fit=forbidden))
                reader = Session.open(path).acting()
                reader.train(others=[learner])
                assert [each._asdict() for each in reader.decide(RICH, learner).ranked] == reply["ranked"]
    assert not recovery.models_folder(path.resolve()).exists()


def test_a_queued_ask_stays_in_the_episode_that_it_was_sent_in(path):
    session_of([({"x": 1}, "ABC"[n % 3]) for n in range(90)], derive=["previous action"]).save_copy(path)
    with serving(path) as host, Wire(host.port) as wire:
        ask = {"type": "ask", "id": 1, "state": {"x": 1}}
        wire.send(ask, ask, ask | {"learner": "mlp"}, {"type": "episode"}, ask)
        wire.sync()
        wire.ask({"x": 1})
    records = Session.open(path).history.decisions.since()
    recalled = [(each.learner, each.derived["previous action"]) for each in records]
    assert recalled == [("tree", None), ("tree", "A"), ("tree", None), ("mlp", "B"), ("tree", "A")]


def test_a_fault_in_a_queued_ask_costs_only_that_ask(path):
    faulty = GATED.replace("    return decide", '    assert state.get("zone") != "bad"\n    return decide')
    with serving(taught(path, play(100)), command=[*MIMICA[:-1], faulty + MIMICA[-1]]) as host, Wire(host.port) as wire:
        wire.send({"type": "ask", "id": 7, "state": {"zone": "bad"}, "learner": "knn"})
        assert wire.ask(HURT, learner="knn")["action"] == "Heal"
        assert [(each["code"], each["id"]) for each in wire.passed] == [("internal", 7)]
        eventually(lambda: "line 1" in host.said.partition("AssertionError\n")[2])
        host.forget_output()
