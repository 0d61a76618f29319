"""Every learner answers for an axis, and its evidence gives that very number."""

import random

import numpy as np
import pytest

from mimica.companion.play import play_whole
from mimica.learners import LEARNERS
from mimica.learners.tree.regression import MAX_LEAVES
from tests.made import session_of, states_of
from tests.made_axes import drive, driving, states


@pytest.fixture(scope="module")
def session():
    return session_of(driving())


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_steers_and_rests(session, learner):
    fresh = states(150, seed=1)
    agent, right = session.agent(learner), [drive(state) for state in fresh]
    values = [agent.act(state).value for state in fresh]
    errors = [abs(value["steer"] - wanted["steer"]) for value, wanted in zip(values, right, strict=True)]
    assert np.mean(errors) < (0.05 if learner in ("tree", "auto") else 0.2)
    resting = [value["steer"] for value, state in zip(values, fresh, strict=True) if abs(state["offset"]) < 0.1]
    assert resting.count(0) > 0.7 * len(resting)
    assert not any(value["fire"] and value["jump"] for value in values), "the player never pressed both"


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp"])
def test_many_states_get_the_answers_that_each_gets_alone(session, learner):
    fresh, agent = states(60, seed=2), session.agent(learner)
    assert play_whole(session.companion, states_of(fresh), learner) == [agent.act(state).action for state in fresh]


def test_the_evidence_adds_up_to_the_number(session):
    for state in states(30, seed=3):
        shown = session.explain(state, "knn").as_json()["parts"]["steer"]
        total = sum(each["value"] * each["weight"] for each in shown["neighbours"])
        assert shown["value"] == pytest.approx(total, abs=1e-3)
        decision = session.explain(state).parts["steer"]
        rows = decision.evidence.supporting_rows(decision.action)
        assert decision.value == pytest.approx(session.companion.recorded.action.numbers[rows].mean(), abs=1e-3)
        scores = [score for _, score in decision.ranked]
        assert scores == sorted(scores, reverse=True) and sum(scores) == pytest.approx(1)
        ranked = session.explain(state, "bayes").parts["steer"]
        assert ranked.output.range_of(ranked.value) == ranked.ranked[0].action and "middle value" in ranked.sentence


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp", "auto"])
@pytest.mark.parametrize(("centre", "swerve"), [(0, 1), (0, 0.3), (400, 200)])
def test_two_ways_round_an_obstacle_are_not_averaged(learner, centre, swerve):
    dice = random.Random(0)

    def steer(gap):
        return centre + (dice.choice([-1, 1]) * swerve * dice.uniform(0.8, 1) if gap < 4 else 0)

    gaps = [dice.uniform(0, 10) for _ in range(600)]
    session = session_of([({"gap": gap, "noise": dice.random()}, steer(gap)) for gap in gaps])
    near = [session.explain({"gap": gap, "noise": 0.5}, learner).value for gap in np.linspace(0, 2.8, 40)]
    assert min(abs(value - centre) for value in near) >= 0.79 * swerve
    assert session.explain({"gap": 8, "noise": 0.5}, learner).value == centre


def test_noise_is_not_given_reasons():
    dice = random.Random(0)
    rows = [({"x": (x := dice.random()), "y": dice.random()}, (x > 0.5) + dice.gauss(0, 0.2)) for _ in range(1500)]
    assert len(session_of(rows).companion.tree().leaves) < MAX_LEAVES / 2


def test_categories_and_missing_values_part_an_axis():
    dice = random.Random(0)
    levels = {"ice": 0.2, "road": 0.9, "mud": 0.5, None: -0.5}
    rows = [
        ({"ground": ground, "foe": foe}, levels[ground] + (foe is None) * 2 + dice.uniform(-0.01, 0.01))
        for ground, foe in ((dice.choice(list(levels)), dice.choice([None, dice.random()])) for _ in range(400))
    ]
    session = session_of(rows)
    for state, number in rows[:40]:
        assert session.explain(state).value == pytest.approx(number, abs=0.03)


def test_the_neighbours_claim_no_more_for_a_number_than_it_has():
    def sentence(steers, xs):
        rows = [({"x": x}, {"steer": steer}) for steer, x in zip(steers, xs, strict=True)]
        rows += [({"x": 50.0 + n}, {"steer": n / 30}) for n in range(30)]
        return session_of(rows, by_stretch=False, sums=False).explain({"x": 0.0}, "knn").parts["steer"].sentence

    assert "most of the weight once" in sentence([1, 0.9, -1, -0.95, -0.9], [1.0, 1.2, 2.0, 2.0, 2.0])
    assert "most of the weight." in sentence([1, 0.9, -1, -0.95, -0.9], [0.1, 1.2, 2.0, 2.0, 2.0])
    assert "from this one, 2 of 3 times." in sentence([1, 1, -1], [0.0] * 3)
