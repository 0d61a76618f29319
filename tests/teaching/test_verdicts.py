"""Verdicts bind every learner, reach no further than their scope, and can be taken back."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from mimica import Cancelled, MimicError, Session
from mimica.companion.verdicts import draft_verdict
from mimica.data.conditions import Range, all_hold
from mimica.learners import ALWAYS_TRAINED, LEARNERS
from tests.made import (
    EVERY_MODEL,
    HURT,
    RICH,
    answers,
    awkward_rows,
    awkward_states,
    play,
    predict,
    session_of,
    states_of,
)

ROWS = play()
SEEN = next(state for state, _ in ROWS if 10 < state["health"] < 20)
"""A recorded state, so that even the paper's Bayes has an answer there: Heal."""
FAR = [state for state, _ in ROWS if state["health"] > 60][:25]
every_model = pytest.mark.parametrize(("learner", "preset"), EVERY_MODEL)


def boxed(session, verdict):
    return [ROWS[row][0] for row in session.companion.reach(verdict)]


@every_model
def test_approve_holds_in_that_state_and_adds_a_pair(learner, preset):
    session = session_of(ROWS, preset=preset)
    verdict = session.approve(SEEN, "Build")
    decision = session.explain(SEEN, learner)
    assert (decision.action, decision.directives) == ("Build", [verdict])
    assert "approved Build in this state" in decision.sentence
    assert not any(session.explain(state, learner).directives for state in FAR)
    assert (session.summary().pairs, session.summary().reinforcement_pairs) == (len(ROWS), 1)


@every_model
def test_reject_holds_in_its_box_and_nowhere_else(learner, preset):
    session = session_of(ROWS, preset=preset)
    before = predict(session.companion, session.companion.recorded, learner)
    assert session.classify(SEEN, learner) == "Heal"
    verdict = session.reject(SEEN, "Heal")
    inside = np.isin(np.arange(len(ROWS)), session.companion.reach(verdict))
    after = np.array(predict(session.companion, session.companion.recorded, learner))
    assert 4 <= inside.sum() <= 8
    assert all(state["health"] < 30 for state in boxed(session, verdict))
    assert "Heal" not in after[inside]
    assert after[~inside].tolist() == np.array(before)[~inside].tolist()
    assert preset == "paper" or None not in after.tolist()
    assert "rejected Heal in this state" in session.explain(SEEN, learner).sentence
    assert session.summary().reinforcement_pairs == 0


@every_model
def test_instead_is_the_answer_in_the_box(learner, preset):
    session = session_of(ROWS, preset=preset)
    before = [session.classify(state, learner) for state in FAR]
    verdict = session.reject(SEEN, "Heal", instead="Flee")
    assert {session.classify(state, learner) for state in boxed(session, verdict)} == {"Flee"}
    assert [session.classify(state, learner) for state in FAR] == before
    other = next(state for state in boxed(session, verdict) if state != SEEN)
    assert "chose Flee over Heal" in session.explain(other, learner).sentence
    session.train()
    assert session.classify(other, learner) == "Flee"


@settings(max_examples=40)
@given(awkward_rows, awkward_states, st.sampled_from(["default", "paper"]))
def test_a_verdict_holds_in_any_state_and_predict_agrees(rows, states, preset):
    session = session_of(rows, preset=preset)
    assume(not any(column.name == "kind" and column.is_number for column in session.companion.recorded.columns))
    for turn, state in enumerate(states[:3]):
        wanted = [None, "B", "N"][turn]
        verdict = session.approve(state, wanted) if turn == 1 else session.reject(state, "A", instead=wanted)
        assert verdict.reach.holds(verdict.state)
        for learner in ALWAYS_TRAINED:
            decision = session.explain(state, learner)
            assert decision.action == wanted if wanted else decision.action != "A"
            assert decision.sentence.endswith(".")
    queries = states + [state for state, _ in rows[:5]]
    for learner in ALWAYS_TRAINED:
        assert predict(session.companion, states_of(queries), learner) == [
            session.classify(q, learner) for q in queries
        ]


@pytest.mark.parametrize(
    ("verdicts", "answer"),
    [
        ([("approve", "Heal", None), ("reject", "Heal", "Wait")], "Wait"),
        ([("reject", "Heal", "Wait"), ("approve", "Heal", None)], "Heal"),
        ([("reject", "Heal", "Wait"), ("reject", "Wait", "Build")], "Build"),
        ([("reject", "Heal", "Wait"), ("reject", "Wait", None)], "Build"),
        ([("approve", "Wait", None), ("reject", "Build", None)], "Wait"),
        ([("reject", action, None) for action in ("Heal", "Wait", "Build")], None),
    ],
)
def test_conflicts_go_to_the_newest(verdicts, answer):
    session = session_of(ROWS)
    for kind, action, instead in verdicts:
        session.approve(SEEN, action) if kind == "approve" else session.reject(SEEN, action, instead=instead)
    for learner in LEARNERS:
        assert session.classify(SEEN, learner) == answer
        assert predict(session.companion, states_of([SEEN]), learner) == [answer]
    assert answer or "no other action" in session.explain(SEEN).sentence


def test_a_verdict_given_here_outranks_a_newer_one_that_only_reaches_here():
    session = session_of(ROWS)
    session.approve(SEEN, "Heal")
    nearby = SEEN | {"health": SEEN["health"] + 0.1}
    assert all_hold(session.reject(nearby, "Heal", instead="Wait").scope, SEEN)
    assert (session.classify(SEEN), session.classify(nearby)) == ("Heal", "Wait")


def test_a_newer_verdict_narrows_an_older_one_and_leaves_the_rest():
    session, beside = session_of(ROWS), SEEN | {"health": 28.0}
    session.reject(SEEN, "Heal", instead="Wait", reach="health < 30")
    session.reject(beside, "Wait", instead="Heal", reach="health >= 25 and health < 30")
    assert [session.classify(SEEN | {"health": health}) for health in (5, 24, 26, 29)] == [
        "Wait",
        "Wait",
        "Heal",
        "Heal",
    ]
    assert [checked.reason for checked in session.check()] == [None, None]


def test_an_approval_protects_its_reach_from_a_rejection_given_outside_it():
    session = session_of(ROWS)
    session.approve(HURT, "Heal", reach="health < 15")
    session.reject(HURT | {"health": 25}, "Heal", instead="Wait", reach="everywhere")
    assert [session.classify(HURT | {"health": health}) for health in (3, 14, 20)] == ["Heal", "Heal", "Wait"]
    session.reject(HURT | {"health": 5}, "Heal", instead="Build", reach="health < 8")
    assert [session.classify(HURT | {"health": health}) for health in (3, 14, 20)] == ["Build", "Heal", "Wait"]


def test_instead_replaces_the_rejected_action_and_no_other():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Flee", reach="everywhere")
    assert [session.classify(state) for state in (SEEN, RICH)] == ["Flee", "Build"]
    assert "you chose Flee over Heal everywhere. By itself, it would choose Heal." in session.explain(SEEN).sentence


def test_a_decision_that_a_reinforcement_pair_tips_says_so():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Flee", reach="state")
    here, beside = (session.explain(state, "knn") for state in (HURT, HURT | {"health": 12.51}))
    assert (beside.action, beside.unaided, beside.directives) == ("Flee", "Heal", [])
    assert beside.sentence.endswith("elsewhere tip the balance. By itself, it would choose Heal.")
    assert here.sentence.endswith("You chose Flee over Heal in this state. By itself, it would choose Heal.")
    assert not session.check("knn")[0].is_learned


@pytest.mark.parametrize(("later", "kind"), [(ROWS[:3], "category"), (ROWS * 9, "number")], ids=["few", "most"])
def test_verdicts_and_rules_outlast_a_boolean_getting_numbers(later, kind):
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Flee", reach="state")
    session.add_rule("never", "Build", "armed = false")
    session_of([(state | {"armed": 2}, action) for state, action in later], session)
    assert session.companion.recorded.by_name["armed"].feature.kind == kind
    answers = [session.classify(state) for state in (HURT, RICH)]
    assert answers == predict(session.companion, states_of([HURT, RICH])) == ["Flee", "Wait"]


def test_a_bar_that_was_lifted_is_no_obstacle():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Wait", reach="health < 30")
    session.reject(HURT | {"health": 3}, "Wait", instead="Heal", reach="health < 30")
    decision = session.explain(SEEN)
    assert decision.action == "Heal" and set(decision.resolution.bars) == {"Wait"}


def test_check_names_what_broke_a_verdict():
    session = session_of(ROWS)
    kept, overturned = session.approve(RICH, "Build"), session.approve(HURT, "Heal")
    ruled = session.reject(SEEN, "Heal", instead="Wait")
    session.reject(HURT, "Heal", reach="state")
    session.add_rule("never", "Wait", f"health = {SEEN['health']}")
    session_of([(RICH, "Wait")] * 200, session, depth=3)
    checks = {checked.verdict.id: checked for checked in session.check()}
    assert (checks[kept.id].reason, checks[kept.id].is_learned) == (None, False)
    assert "because of the later verdict “reject Heal”" in checks[overturned.id].reason
    assert "because of the rule “never Wait when health is" in checks[ruled.id].reason


def test_ignoring_the_feature_that_told_two_verdicts_apart_breaks_the_older():
    session = session_of(ROWS)
    session.apply(replace(draft_verdict(session.companion, "approve", HURT, "Heal"), scope=(Range("health", 12, 13),)))
    session.apply(
        replace(
            draft_verdict(session.companion, "approve", HURT | {"zone": "east"}, "Wait"),
            scope=(Range("health", 12, 13),),
        )
    )
    assert not any(checked.reason for checked in session.check())
    session.configure(ignore=["zone"])
    assert "the two states look the same" in session.check()[0].reason


def test_a_verdict_outlives_new_pairs_features_and_settings():
    session = session_of(ROWS)
    session.reject(HURT, "Heal", instead="Wait")
    session_of(
        [(state | {"mana": 3}, action) for state, action in play(200, seed=5)], session, ignore=["zone"], depth=2
    )
    assert {session.classify(HURT | {"mana": 9}, learner) for learner in LEARNERS} == {"Wait"}


def test_an_ignored_feature_does_not_narrow_a_scope():
    session = session_of(ROWS, ignore=["zone"])
    session.approve(HURT, "Build")
    assert session.classify(HURT | {"zone": "moon"}) == "Build"


def test_a_verdict_holds_on_a_category_that_looks_like_a_vector(tmp_path):
    log = tmp_path / "cells.arff"
    head = "@relation r\n@attribute cell {'(1, 2)',home}\n@attribute action {A,B}\n@data\n"
    log.write_text(head + "'(1, 2)',A\nhome,B\n" * 3)
    session = Session()
    session.import_log(log)
    state = session.companion.recorded.state(0)
    session.approve(state, "B")
    assert session.companion.decide(state).action == "B"


def test_a_verdict_before_any_pair_holds_in_its_state():
    session = Session()
    session.reject(HURT, "Wait", instead="Heal")
    assert session.classify(HURT) == "Heal"
    assert not session.explain(RICH).directives


def test_undo_redo_and_remove_across_reopening(tmp_path):
    path = tmp_path / "s.mimic"
    steps = [
        lambda s: s.reject(HURT, "Heal", instead="Wait", row=np.int64(3)),
        lambda s: s.approve(RICH, "Heal"),
        lambda s: s.add_rule("never", "Heal", "gold > 100"),
        lambda s: s.edit_rule(s.rules[0].id, on=False),
        lambda s: s.mute(rows=range(20)),
        lambda s: s.configure(k=2, smoothing=3),
        lambda s: s.train(),
        lambda s: s.remove(np.int64(s.verdicts[0].id)),
    ]
    with Session.open(path, create=True) as session:
        seen = [answers(session_of(ROWS[:60], session))]

    def after(step):
        with Session.open(path) as session:
            step(session)
            live = answers(session)
        assert answers(Session.open(path)) == live
        return live

    seen += [after(step) for step in steps]
    assert all(earlier != later for earlier, later in itertools.pairwise(seen))
    assert [after(Session.undo) for _ in steps] == seen[-2::-1]
    assert [after(Session.redo) for _ in steps] == seen[1:]


def test_a_new_change_ends_redo_and_takes_a_new_id():
    session = session_of(ROWS)
    first = session.approve(HURT, "Wait")
    assert session.undo() == first
    assert session.approve(HURT, "Build").id > first.id
    with pytest.raises(MimicError, match="nothing to redo"):
        session.redo()


def test_reopening_is_not_a_retrain(tmp_path):
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        splits = session_of(ROWS[:40], session).companion.model("tree").splits
        for n in range(8):
            session.approve(RICH | {"gold": 900 + n}, "Retire", reach="state")
    with Session.open(tmp_path / "s.mimic") as session:
        assert (session.view().model("tree").splits, session.companion.untrained_count) == (splits, 8)
        assert session.explain(RICH | {"gold": 900}).as_json()["leaf"]["Retire"] == 8
        session.train()
        assert session.companion.model("tree").splits != splits
        assert session.companion.untrained_count == 0


def test_a_companion_is_not_changed_by_later_events():
    session = session_of(ROWS)
    earlier = session.companion
    session.add_pair(HURT, "Wait")
    session.reject(HURT, "Heal")
    assert (earlier.decide(HURT).action, len(earlier.recorded)) == ("Heal", len(ROWS))


def test_cancelling_leaves_the_session_as_it_was(tmp_path):
    def cancel(stage, done):
        raise Cancelled

    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session_of(ROWS[:20], session)
        with pytest.raises(Cancelled):
            session.configure(cancel, depth=1)
        with pytest.raises(Cancelled):
            session.reject(HURT, "Heal", progress=cancel)
        for view in (session, Session.open(tmp_path / "s.mimic")):
            assert (view.settings.depth, view.verdicts) == (16, ())


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda s: s.reject(HURT, 3, instead=3.0), "instead of itself"),
        (lambda s: s.approve(HURT, " "), "not an action"),
        (lambda s: s.approve({"health": "low"}, "Heal"), "is a number"),
        (lambda s: s.approve([1, 2], "Heal"), "named features"),
        (lambda s: s.remove(9), "No such verdict"),
        (lambda s: s.reject(HURT, "Heal", reach="helth < 3"), "Did you mean “health”"),
        (lambda s: s.reject(HURT, "Heal", reach=" "), "reach is empty"),
        (lambda s: s.reject(HURT, "Heal", reach="nearby"), "not a condition"),
        (lambda s: s.reject(HURT, "Heal", reach=";"), "holds no condition"),
        (lambda s: s.add_rule("never", "Heal", "health < nan"), "cannot be compared|not a number"),
        (lambda s: s.add_rule("never", "Heal", "health < 5 and health > 9"), "never be true"),
        (lambda s: s.add_rule("sometimes", "Heal"), "no kind of rule"),
        (lambda s: s.add_rule("never", when="health < 3"), "names no action"),
        (lambda s: s.add_rule("never", "Heal", "zone < 3"), "not a number"),
        (lambda s: s.edit_rule(7, on=False), "no rule 7"),
        (lambda s: s.mute(), "Say what to mute"),
        (lambda s: s.mute(rows=[20]), "no row 20"),
        (lambda s: s.mute(log="play.csv"), "No log called"),
        (lambda s: s.mute(player="ann"), "no player called"),
        (lambda s: s.configure(k=0), "cannot be used"),
        (lambda s: s.configure(smoothing=float("nan")), "cannot be used"),
        (lambda s: s.configure(colour="red"), "The settings are"),
        (lambda s: s.configure(ignore=["helth"]), "health"),
        (lambda s: s.classify(HURT, "tre"), "tree"),
        (lambda s: s.add_pair(HURT, None), "not an action"),
        (lambda s: s.add_pair({"x": object()}, "A"), "not added"),
        (lambda s: s.add_pair(HURT, "A", t="noon"), "seconds"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse, words):
    session = session_of(ROWS[:20])
    version = session.history.change_log.version
    with pytest.raises(MimicError, match=words):
        misuse(session)
    assert (session.history.pair_count, session.history.change_log.version) == (20, version)


def test_a_trained_verdicts_pair_stays_after_the_pairs_that_come_later():
    session = session_of(play(50))
    session.reject(HURT, "Heal", instead="Flee", reach="state")
    session.train()
    session.configure(frozen=True)
    assert session.explain(HURT, "knn").evidence.rows[0] == 50
    for state, action in play(5, seed=1):
        session.add_pair(state, action)
    assert session.explain(HURT, "knn").evidence.rows[0] == 55
