"""The reach that is proposed: a whole habit where the evidence says so, and otherwise very little."""

from statistics import median

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica import Session
from mimica.analysis.review import review
from mimica.companion.verdicts import draft_verdict, propose_reach
from mimica.data.conditions import Range, all_hold, opposite, rows_where
from mimica.data.reach import Reach
from mimica.data.wording import condition_words
from mimica.learners import LEARNERS
from mimica.samples import sample_session
from tests.benchmarks import workload
from tests.benchmarks.planted import generated_world
from tests.benchmarks.teaching import INSTEAD, PLAIN, score_mistakes, score_worlds
from tests.made import awkward_rows, awkward_states, habit, play, predict, session_of, states_of


def panics(state):
    """Heals when it is poor, as well as when it is hurt."""
    return state["gold"] < 20


ROWS = [(state, "Heal" if panics(state) else action) for state, action in play(2000)]
UNSEEN = [state for state, _ in play(1500, seed=1)]
POOR = {"health": 70.5, "gold": 0.0, "zone": "north", "armed": True}


def wrong(session, learner="tree"):
    answers = predict(session.companion, states_of(UNSEEN), learner)
    return sum(answer != habit(state) for state, answer in zip(UNSEEN, answers, strict=True))


def test_one_verdict_that_the_evidence_bears_out_takes_the_habit_and_keeps_what_is_right():
    session = session_of(ROWS)
    assert wrong(session) > 80
    verdict = session.reject(POOR, "Heal", instead="Wait")
    assert {condition.feature for condition in verdict.scope} == {"gold", "health"}
    assert wrong(session) <= 2
    assert {session.classify(POOR | {"health": 10}, learner) for learner in ("tree", "bayes")} == {"Heal"}


def test_a_plain_rejection_stays_close_until_a_second_agrees():
    session = session_of(ROWS)
    before = wrong(session)
    session.reject(POOR, "Heal")
    session.reject(POOR, "Heal")
    assert wrong(session) > 0.7 * before
    session.reject(POOR | {"health": 45.5, "gold": 10.0}, "Heal")
    assert wrong(session) <= 2
    decision = session.explain(POOR | {"health": 88.5})
    assert decision.sentence.endswith("and elsewhere the player does Wait. By itself, it would choose Heal.")


def test_a_habit_that_cuts_across_the_players_ways_gives_way_to_each_of_them():
    def fidgets(state):
        return 60 <= state["health"] < 70

    session = session_of([(state, "Dance" if fidgets(state) else action) for state, action in play(2000)])
    session.reject(POOR | {"health": 65.5}, "Dance", instead="Wait")
    assert wrong(session) <= 3
    assert session.classify(POOR | {"health": 63.5, "gold": 150}) == "Build"


def test_an_action_that_the_designer_named_is_not_passed_off_as_the_players():
    session = session_of([(state, "Dance" if 60 <= state["health"] < 70 else action) for state, action in play(2000)])
    for health in (63.5, 66.5):
        session.reject(POOR | {"health": health, "gold": 50}, "Dance", instead="Flee")
    poor, rich = (session.explain(POOR | {"health": 61.5, "gold": gold}) for gold in (10, 150))
    assert poor.sentence.startswith("Because you chose Flee over Dance where health is")
    assert rich.action == "Build" and "elsewhere the player does Build" in rich.sentence


def test_a_plain_rejection_at_a_threshold_that_is_a_little_out_takes_just_that_strip():
    rows = play(2000)
    session = session_of([(state, "Heal" if state["health"] < 10 else "Wait") for state, _ in rows])
    verdict = session.reject(POOR | {"health": 9.9}, "Heal")
    (side,) = verdict.scope
    assert side.feature == "health" and 9.5 < side.low <= 9.9 < side.high < 10.2


def test_the_planted_habits_of_a_few_generated_worlds_go_in_two_verdicts():
    results = score_worlds(map(generated_world, range(900, 907)), counts=[2], ways=[INSTEAD, PLAIN])
    for way in (INSTEAD, PLAIN):
        assert median(result[way, 2].right for result in results) >= 0.95
        assert max(result[way, 2].changed for result in results) <= 0.01


def test_a_mistaken_rejection_changes_little():
    assert all(median(shares) <= 0.02 for shares in score_mistakes(range(900, 903)).values())


@pytest.mark.parametrize("instead", [None, "Wait", "Repair"])
def test_the_samples_habit_heads_the_queue_and_goes_in_five_verdicts(instead):
    session = Session.open(sample_session("panic")).detached()

    def heals():
        timeline = session.timeline()
        return timeline.answers(session.acting(), "tree", timeline.decision_rows).texts().count("Go heal")

    assert heals() > 100
    for _ in range(5):
        timeline = session.timeline()
        if (first := review(session.acting(), timeline, "tree")[0]).action == "Go heal":
            session.reject(
                timeline.state(first.row), "Go heal", instead=instead, decision=timeline.decided(first.row).number
            )
    assert heals() == 0


@settings(max_examples=40)
@given(awkward_rows, awkward_states, st.sampled_from(["approve", "reject"]), st.sampled_from("ABN"))
def test_every_stop_of_the_slider_holds_the_state_and_they_run_from_it_to_everywhere(rows, states, kind, action):
    session = session_of(rows)
    for state in states[:2]:
        companion = session.companion
        proposal = propose_reach(
            companion, draft := draft_verdict(companion, kind, companion.parse_state(state), action)
        )
        assert proposal.proposed in proposal.options
        assert (proposal.options[0].scope, proposal.options[-1].scope) == (draft.scope, ())
        assert all(all_hold(stop.scope, draft.state) for stop in proposal.options)
        session.apply(draft.with_reach(proposal.standing_in(proposal.options[-1].scope, ())))
    turns = np.zeros(len(states), int)  # A learner that draws must get the roll that `classify` gives it.
    for learner in LEARNERS:
        in_bulk = predict(session.companion, states_of(states), learner, turns)
        assert in_bulk == [session.classify(state, learner) for state in states]


def test_the_slider_only_ever_widens():
    companion = session_of(ROWS).companion
    stops = propose_reach(companion, draft_verdict(companion, "reject", POOR, "Heal")).options
    sizes = [int(rows_where(stop.scope, companion.recorded).sum()) for stop in stops]
    assert sizes == sorted(sizes) and len(set(sizes)) >= 5 and sizes[-1] == len(ROWS)
    assert max(len(stop.scope) for stop in stops[1:]) <= 3


def test_the_slider_always_has_a_stop_for_just_the_trees_reason():
    rng = np.random.default_rng(0)
    companion = session_of([(state, "Heal" if rng.random() < 0.3 else action) for state, action in ROWS]).companion
    pairs, tree, unlike = companion.recorded, companion.model("tree"), 0
    for state in [state for state in UNSEEN if companion.decide(state).action == "Heal"][:12]:
        proposal = propose_reach(companion, draft_verdict(companion, "reject", state, "Heal"))
        alike = rows_where(tuple(tree.rule(tree.walk(state)[-1])), pairs)
        reached = {stop: Reach(stop.scope, stop.unless).mask(pairs) for stop in proposal.options}
        assert any((each == alike).all() for each in reached.values())
        for stop, mask in reached.items():
            assert proposal.left_out(stop.scope, stop.unless) == pytest.approx((alike & ~mask).sum() / alike.sum())
        unlike += any(stop.basis == "reason" for stop in reached)
    assert unlike


@pytest.mark.parametrize("side", [Range("x", 3), Range("x", high=3, closed=False, missing=True)])
def test_the_opposite_of_a_side_holds_just_where_it_does_not(side):
    assert all(side.holds(value) != opposite(side).holds(value) for value in (None, -np.inf, 2.9, 3.0, np.inf))


def test_a_small_leaf_of_a_long_log_is_not_judged_by_a_sliver_of_a_number_that_means_nothing(tmp_path):
    session = Session()
    session.import_log(workload.write_log(tmp_path / "long.csv", 8000))
    companion, tree = session.companion, session.companion.model("tree")
    noise = {f"number_{place}" for place in range(9, 20)}
    for leaf in [leaf for leaf in tree.leaves if 15 < tree.counts[leaf].sum() < 60][:8]:
        state = companion.recorded.state(int(tree.rows_at(leaf)[0]))
        scope = propose_reach(
            companion, draft_verdict(companion, "reject", state, companion.decide(state).action)
        ).reach.scope
        assert not {condition.feature for condition in scope} <= noise


@pytest.mark.parametrize("armed", [True, False])
@pytest.mark.parametrize("share", [0.2, 0.8])
def test_a_reach_says_what_a_boolean_is_and_not_what_it_is_not(armed, share):
    states = [state | {"armed": row % 10 < 10 * share} for row, (state, _) in enumerate(play(600))]
    companion = session_of([(state, "Flee" if state["armed"] == armed else habit(state)) for state in states]).companion
    stops = propose_reach(companion, draft_verdict(companion, "reject", POOR | {"armed": armed}, "Flee")).options
    said = {condition_words(each) for stop in stops for each in stop.scope if each.feature == "armed"}
    assert said == {f"armed is {str(armed).lower()}"}


def test_a_reach_still_holds_where_a_boolean_has_text_that_was_never_seen():
    rows = [(state | {"armed": row % 5 > 0}, "Flee" if row % 5 else "Wait") for row, (state, _) in enumerate(play())]
    companion, state = session_of(rows).companion, POOR | {"armed": "jammed"}
    stops = propose_reach(companion, draft_verdict(companion, "reject", state, "Flee")).options
    assert all(all_hold(stop.scope, state) for stop in stops)
