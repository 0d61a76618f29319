"""Rules, mutes and proposed scopes hold for a live game's next ask."""

import contextlib

from mimica import Session
from mimica.analysis.audit import audit
from mimica.learners import LEARNERS
from mimica.session.host_client import HostClient, host_of
from tests.made import HURT, RICH, differing_decisions, play
from tests.teaching.test_corrections import CALM, FAST
from tests.teaching.test_reach import POOR, ROWS


def test_a_games_verdict_takes_the_whole_habit_by_the_next_sync(path, wire):
    wire.teach(ROWS)
    elsewhere = POOR | {"health": 45.5, "gold": 10}
    assert wire.ask(elsewhere)["action"] == "Heal"
    wire.send({"type": "verdict", "verdict": "reject", "decision": wire.ask(POOR)["decision"], "instead": "Wait"})
    assert wire.ask(POOR)["action"] == "Wait"
    wire.sync()
    assert {wire.ask(elsewhere, learner=learner)["action"] for learner in LEARNERS} == {"Wait"}
    assert wire.ask(elsewhere | {"health": 5})["action"] == "Heal"
    wire.sync()
    assert list(differing_decisions(Session.open(path))) == []


def test_rules_and_mutes_reach_the_game_and_can_be_undone(path, wire):
    wire.teach(play(200), agent="ann")
    wire.teach([(HURT, "Dance")] * 40, agent="bob")

    def answers(state):
        return {wire.ask(state, learner=learner)["action"] for learner in LEARNERS}

    with Session.open(path) as session:
        assert answers(HURT) == {"Dance"}
        session.mute(player="bob")
        wire.teach([(HURT, "Dance")] * 40, agent="bob")
        assert answers(HURT) == {"Heal"}
        rule = session.add_rule("always", "Protect", "health < 20")
        assert (answers(HURT), answers(RICH)) == ({"Protect"}, {"Build"})
        session.edit_rule(rule.id, on=False)
        assert answers(HURT) == {"Heal"}
        for _ in range(3):
            session.undo()
        assert answers(HURT) == {"Dance"}
    wire.sync()
    assert list(differing_decisions(Session.open(path))) == []


def test_a_pause_rule_stops_the_game_once_as_it_comes_true_and_only_with_a_window(path, wire):
    wire.hello()
    wire.teach(play(200))
    with Session.open(path) as session:
        rule = session.add_rule("pause", "Heal", "health < 20")

    def pauses(state):
        wire.passed.clear()
        wire.ask(state)
        return {"type": "pause"} in wire.passed

    assert not pauses(HURT) and not pauses(RICH)
    with contextlib.closing(HostClient(host_of(path))) as window:
        window.call("status", is_window=True)
        assert not pauses(RICH) and pauses(HURT)
        assert window.call("status")["caught"] == {"rule": rule.id, "row": None, "decision": 4}
        window.call("resume")
        assert not pauses(HURT) and not pauses(RICH) and pauses(HURT)
    wire.until("resume")


def test_a_game_may_use_a_features_recorded_name_or_its_new_one(path, wire):
    wire.teach(play(200))
    with Session.open(path) as session:
        session.choose_columns(names={"health": "life"})
        assert [wire.ask({name: 5, "gold": 10})["action"] for name in ("health", "life")] == ["Heal", "Heal"]
        wire.errors({"type": "verdict", "verdict": "reject", "state": HURT, "action": "Heal", "instead": "Flee"})
        session.choose_columns(names={"life": "hp"})
        assert wire.ask(HURT)["action"] == "Flee"
    wire.sync()
    session = Session.open(path)
    assert list(differing_decisions(session)) == [] and not session.history.refused


def test_a_correction_is_learned_by_the_next_sync_and_undone(path, wire):
    wire.teach(CALM)
    beyond = FAST | {"spin": 1.9}
    wire.send({"type": "verdict", "verdict": "reject", "decision": wire.ask(FAST)["decision"], "instead": "Right"})
    assert wire.ask(FAST)["action"] == "Right"
    wire.sync()
    assert wire.ask(beyond)["action"] == "Right"
    wire.teach(CALM[:50])
    assert wire.ask(beyond)["action"] == "Right"
    with Session.open(path) as session:
        session.undo()
        assert [wire.ask(state)["action"] for state in (FAST, beyond)] == ["Left", "Left"]
        session.reject(FAST, "Left", instead="Right")
        assert wire.ask(beyond)["action"] == "Right"
    wire.sync()
    assert differing_decisions(Session.open(path)) == []


def test_an_audit_of_a_few_models_takes_the_first_and_the_last(path, wire):
    for asks in range(1, 6):
        wire.teach(play(20, seed=asks))
        for _ in range(asks):
            wire.ask(HURT)
    wire.sync()
    session = Session.open(path)
    assert [audit(session, most) for most in (None, 9, 3)] == [(15, []), (15, []), (1 + 3 + 5, [])]
