"""A game teaches a real host, asks it, and corrects it."""

import json
import random
import subprocess

import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Mark
from mimica.host.training_scheduler import Backlog
from tests.learners.test_habits import builder
from tests.live import MIMICA, Wire, eventually, serving
from tests.made import HURT, RICH, differing_decisions, habit, play, write_log
from tests.sizes import size

NEAR_HURT = HURT | {"health": 12.6}


def mimica(*arguments):
    done = subprocess.run([*MIMICA, *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def verdict(kind, **fields):
    return {"type": "verdict", "verdict": kind, **fields}


def test_with_nothing_learned_the_answer_is_null_and_says_why(wire):
    answer = wire.ask(HURT, id="first")
    assert (answer["id"], answer["decision"], answer["action"], answer["ranked"]) == ("first", 1, None, [])
    assert "not learned anything" in answer["reason"]


def test_it_learns_without_being_asked_to(wire):
    wire.send(*({"state": state, "action": action} for state, action in play(200)))
    eventually(lambda: (wire.ask(HURT)["action"], wire.ask(RICH)["action"]) == ("Heal", "Build"))


@pytest.mark.parametrize(
    ("backlog", "due"),
    [
        (Backlog(pairs=100, learned=1000, oldest=2, newest=0, last_training=2, last_took=0.1), True),
        (Backlog(pairs=99, learned=1000, oldest=2, newest=0, last_training=2, last_took=0.1), False),
        (Backlog(pairs=1, learned=1000, oldest=2, newest=1, last_training=2, last_took=0.1), True),
        (Backlog(pairs=99, learned=1000, oldest=10, newest=0, last_training=10, last_took=0.1), True),
        (Backlog(pairs=900, learned=1000, oldest=10, newest=5, last_training=10, last_took=4), False),
    ],
)
def test_the_rule_for_retraining(backlog, due):
    assert backlog.is_due() == due


def test_after_a_sync_each_learner_answers_as_the_session_file_does(wire, path):
    assert wire.teach(play(300))["pairs"] == 300
    session = Session.open(path)
    for learner in ("tree", "knn", "bayes"):
        for state, _ in play(15, seed=5):
            ranked = [tuple(entry.values()) for entry in wire.ask(state, learner=learner)["ranked"]]
            assert ranked == list(session.view().decide(state, learner).ranked)


def test_allowed_outranks_the_learner_and_verdicts(wire, path):
    wire.teach(play())
    answer = wire.ask(HURT, allowed=["Wait", "Build", "Dance"])
    assert answer["action"] in ("Wait", "Build") and {entry["action"] for entry in answer["ranked"]} == {
        "Wait",
        "Build",
    }
    wire.send(verdict("approve", state=HURT, action="Heal"))
    assert wire.ask(HURT, allowed=["Wait"])["action"] == "Wait"
    for allowed in ([], ["Dance"]):
        assert "The game allowed" in wire.ask(HURT, allowed=allowed)["reason"]
    wire.sync()
    assert "did not allow Heal" in Session.open(path).explain_decision(answer["decision"]).sentence


def test_the_context_is_the_commonest_behind_the_action(wire):
    rows = [(state, action, "ruins" if action == "Heal" else "camp") for state, action in play()]
    wire.send(*({"state": state, "action": action, "context": context} for state, action, context in rows))
    wire.sync()
    for learner in ("tree", "knn", "bayes"):
        assert [wire.ask(state, learner=learner)["context"] for state in (HURT, RICH)] == ["ruins", "camp"]


def test_a_verdict_holds_at_once_and_reaches_its_scope_by_the_next_sync(wire):
    before = wire.teach(play())
    wire.send(verdict("reject", decision=wire.ask(HURT)["decision"], instead="Flee"))
    assert wire.ask(HURT)["ranked"][0]["action"] == "Flee"
    after = wire.sync()
    near, far = wire.ask(NEAR_HURT), wire.ask(RICH)
    assert (near["action"], far["action"]) == ("Flee", "Build")
    assert before["model"] != after["model"] == near["model"] and after["pairs"] == 400


def test_a_companion_never_learns_from_its_own_acts(wire):
    wire.teach(play(100))
    wire.send({"type": "did", "decision": wire.ask(HURT)["decision"], "action": "Dance"})
    assert wire.teach([(HURT, "Dance")] * 300, role="companion")["pairs"] == 400
    wire.teach(play(5, seed=3))
    assert "Dance" not in [entry["action"] for entry in wire.ask(HURT)["ranked"]]


def test_a_discarded_episode_is_unlearned_and_the_rest_stays(wire, path):
    wire.teach(play(200), agent="ann")
    wire.send({"type": "episode", "agent": "ann", "outcome": "died"})
    wire.teach(play(50, seed=2), agent="bob")
    wire.teach([(HURT, "Dance")] * 40, agent="ann")
    assert wire.ask(HURT)["action"] == "Dance"
    wire.send({"type": "episode", "agent": "ann", "discard": True})
    wire.teach(play(10, seed=3), agent="ann")
    assert wire.ask(HURT)["action"] == "Heal"
    wire.sync()
    session = Session.open(path)
    assert session.companion.recorded.marked(Mark.MUTED).nonzero()[0].tolist() == list(range(250, 290))
    assert session.explain_decision(1).action == "Dance"


def test_two_games_at_once_keep_their_players_apart(host, wire, path):
    with Wire(host.port) as other:
        for _ in range(3):
            wire.teach([(HURT, "Heal")] * 5)
            other.teach([(RICH, "Build")] * 5)
        other.send({"type": "episode", "discard": True})
        other.sync()
    recorded = Session.open(path).companion.recorded
    assert recorded.starts_stretch().sum() == 2
    assert {recorded.action_at(row) for row in recorded.marked(Mark.MUTED).nonzero()[0]} == {"Build"}


def test_frozen_it_records_without_learning_until_told_to_retrain(wire, path):
    wire.teach(play(100))
    with Session.open(path) as session:
        session.configure(frozen=True)
        synced = wire.teach([(HURT, "Dance")] * 50)
        assert (synced["pairs"], synced["frozen"], wire.ask(HURT)["action"]) == (150, True, "Heal")
        assert Session.open(path).view().decide(HURT).action == "Heal"
        session.train()
        assert wire.ask(HURT)["action"] == "Dance"
        session.undo()
        assert wire.ask(HURT)["action"] == "Heal"
        session.configure(frozen=False)
        eventually(lambda: wire.ask(HURT)["action"] == "Dance")


def test_commands_on_a_served_session_change_the_very_next_answer(wire, path, tmp_path):
    wire.teach(play())
    given = mimica("verdict", path, "reject", "--state", json.dumps(HURT), "--action", "Heal", "--instead", "Wait")
    assert wire.ask(NEAR_HURT)["action"] == "Wait"
    assert mimica("undo", path) == {"undone": given["verdict"]}
    assert wire.ask(NEAR_HURT)["action"] == "Heal"
    wire.sync()
    as_it_acted, now = (mimica("explain", path, "--decision", 1, *flags) for flags in ([], ["--now"]))
    assert (as_it_acted["same"], as_it_acted["tree"]["action"], now["tree"]["action"]) == (True, "Wait", "Heal")
    with pytest.raises(MimicError, match="mimica replay"):
        Session.open(path).add_pair(HURT, "Heal")


def test_a_stray_word_does_not_turn_a_number_into_a_category(wire, path):
    wire.teach([*play(50), (HURT | {"gold": "lots", "armed": 1, "zone": 7}, "Heal"), (HURT | {"gold": "n/a"}, "Heal")])
    session = Session.open(path)
    assert session.companion.recorded.state(50) == HURT | {"gold": None, "zone": "7"}
    assert [warning for warning in session.summary().warnings if "line 51" in warning and "“lots”" in warning]


def test_a_number_that_is_unknown_at_first_is_still_a_number(wire, path):
    wire.teach([({"range": "Infinity", "aim": "n/a", "gun": "None"}, "Wait"), ({"range": 3, "aim": 1.5}, "Heal")])
    recorded = Session.open(path).companion.recorded
    assert recorded.state(0) == {"range": float("inf"), "aim": None, "gun": "None"}
    assert recorded.state(1) == {"range": 3, "aim": 1.5, "gun": None}


def test_a_declared_enumeration_keeps_its_order(wire, path):
    wire.hello(features=[{"name": "zone", "kind": "category", "values": ["west", "south", "north", "east"]}])
    wire.teach(play(30))
    recorded = Session.open(path).companion.recorded
    assert list(recorded.by_name) == list(HURT)
    assert recorded.by_name["zone"].feature.values == ("west", "south", "north", "east")
    assert recorded.by_name["zone"].feature.enumerated


def test_every_decision_of_a_long_run_equals_its_explanation(path):
    """With 200 companions, three hosts in turn, and everything that can change the model."""
    rng, answers, turns = random.Random(4), {}, size(160, 400)

    def state_of(turn):
        state = play(1, seed=rng.randrange(10**6))[0][0]
        late = {"boss": rng.choice([1, 2.5, "near", True, None])} if turn > 0.75 * turns else {}
        return state | late | {"spot": [rng.random(), rng.random()]}

    for run in range(3):
        with serving(path, "--learner", ["tree", "bayes", "knn"][run]) as host, Wire(host.port) as wire:
            for turn in range(run * turns, (run + 1) * turns):
                state, roll, agent = state_of(turn), rng.random(), f"bot {turn % 200}"
                wire.send({"state": state, "action": habit(state), "context": state["zone"], "agent": "ann"})
                extra = rng.choice([{}, {}, {"allowed": ["Wait", "Heal"]}, {"learner": "knn"}, {"learner": "tree"}])
                answer = wire.ask(state_of(turn), agent=agent, **extra)
                answers[answer["decision"]] = answer["action"], answer["context"]
                if roll < 0.02 and answer["action"]:
                    wire.send(verdict(rng.choice(["approve", "reject"]), decision=answer["decision"]))
                elif roll < 0.05:
                    wire.send({"type": "episode", "agent": rng.choice(["ann", agent]), "discard": roll < 0.03})
                elif roll < 0.07:
                    wire.sync()
                elif roll < 0.085:
                    with Session.open(path) as session:
                        preset = rng.choice(["default", "paper"])
                        rng.choice([session.train, lambda s=session, p=preset: s.configure(preset=p, k=3)])()
                        if rng.random() < 0.4 and session.history.change_log.undoable:
                            session.undo()
            wire.sync()
            assert not [reply for reply in wire.passed if reply["type"] == "error"]
            if run == 1:
                assert list(differing_decisions(Session.open(path))) == []
                host.kill()
    session = Session.open(path)
    recorded = list(session.history.decisions.since())
    assert {decided.number: (decided.action, decided.context) for decided in recorded} == answers
    assert len(recorded) == 3 * turns and len({decided.model for decided in recorded}) > turns / 10
    assert len({decided.agent for decided in recorded}) == 200
    assert mimica("audit", path) == {"decisions": 3 * turns, "checked": 3 * turns, "differing": []}


def test_each_companion_follows_through_from_what_it_did(wire, path):
    wire.teach(builder())
    poor, rich = {"gold": 10}, {"gold": 95}
    assert [wire.ask(rich, agent=agent)["action"] for agent in "abc"] == ["Build"] * 3
    wire.send({"type": "did", "decision": 2, "action": "Patrol"}, {"type": "episode", "agent": "c"})
    assert [wire.ask(poor, agent=agent)["action"] for agent in "abca"] == ["Repair", "Patrol", "Patrol", "Patrol"]
    wire.sync()
    assert "its last action was Build" in Session.open(path).explain_decision(4).sentence


def test_a_verdict_holds_however_the_game_spells_a_category(path, tmp_path):
    (log := tmp_path / "play.csv").write_text("kind,action\n" + "01,Heal\nboss,Wait\n" * 10)
    mimica("import", log, path)
    with serving(path) as host, Wire(host.port) as wire:
        wire.send(verdict("approve", state={"kind": 1}, action="Wait"))
        assert wire.ask({"kind": 1})["action"] == "Wait"


def test_a_misspelt_feature_in_an_ask_is_warned_of(wire, path):
    wire.teach(play(50))
    wire.ask({"Health": 5})
    wire.sync()
    assert [warning for warning in Session.open(path).summary().warnings if "Did you mean “health”" in warning]


def test_freezing_after_the_host_stopped_keeps_the_model_on_show(path):
    with Session.open(path, create=True) as session:
        session.add_pair(HURT, "Heal")
        session.train()
        for _ in range(5):
            session.add_pair(HURT, "Dance")
        session.configure(frozen=True)
        assert session.view().decide(HURT).action == "Dance"


def test_importing_a_log_that_was_followed_adds_only_its_tail(path, tmp_path):
    log = write_log(tmp_path / "play.jsonl", play(30))
    with serving(path, "--follow", log) as host, Wire(host.port) as wire:
        eventually(lambda: wire.sync()["pairs"] == 30)
    assert mimica("import", log, path)["pairs"] == 30
    assert mimica("import", write_log(log, play(45)), path)["pairs"] == 45
