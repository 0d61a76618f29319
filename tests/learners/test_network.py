"""Soni's networks, equalising and the draw."""

from collections import Counter

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from mimica.data.decision import Ranked
from mimica.learners.base import TrainingSet
from mimica.learners.equalising import class_weights, oversample
from mimica.learners.network import training
from mimica.learners.network.layers import Layers, sigmoid
from mimica.learners.random_draw import draw
from tests.made import HURT, fit, play, play_recorded, predict, session_of, states_of, table_of

COIN = [({"x": 1.0}, "Wait" if n % 4 else "Heal") for n in range(200)]


@pytest.mark.parametrize("squared", [True, False])
def test_backpropagation_matches_finite_differences(squared):
    rng = np.random.default_rng(0)
    layers = Layers(*(weights * 3 for weights in Layers.random(4, 5, 3, rng)))
    examples, wanted = rng.normal(size=(7, 4)), np.eye(3)[rng.integers(3, size=7)]

    def loss():
        outputs = sigmoid(layers.forward(examples)[1])
        if squared:
            return ((outputs - wanted) ** 2).sum() / 2
        return -(wanted * np.log(outputs) + (1 - wanted) * np.log(1 - outputs)).sum()

    for weights, gradient in zip(layers, layers.gradients(examples, wanted, squared)[0], strict=True):
        for place in np.ndindex(weights.shape):
            weights[place] += 1e-6
            above = loss()
            weights[place] -= 2e-6
            below = loss()
            weights[place] += 1e-6
            assert gradient[place] == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-8)


def test_pushes_are_integrated_gradients():
    rng = np.random.default_rng(1)
    layers, (example, usual) = Layers.random(3, 6, 2, rng), rng.normal(size=(2, 3)) * 3
    levels = layers.forward(usual + (np.arange(2000)[:, None] + 0.5) / 2000 * (example - usual))[0]
    slopes = layers.hidden * (levels * (1 - levels)).mean(axis=0) @ layers.output
    assert layers.contributions(example, usual) == pytest.approx((example - usual)[:, None] * slopes, abs=1e-6)


def test_the_papers_network_has_its_shape_and_start():
    network = fit("mlp", play(), "paper")
    # Two numbers, three zones and two values of a boolean; three actions.
    assert [weights.shape for weights in network.layers] == [(7, 10), (10,), (10, 3), (3,)]
    start = Layers.random(200, 10, 50, np.random.default_rng(0))
    assert [np.abs(w).max() for w in (start.hidden, start.output)] == pytest.approx([2.4 / 200, 2.4 / 10], rel=0.02)


def test_the_papers_training_stops_at_its_error_or_at_the_limit(monkeypatch):
    monkeypatch.setattr(training, "MAX_EXAMPLES", 20_000)
    easy = [error for _, error in fit("mlp", [({"on": n % 2 == 0}, "AB"[n % 2]) for n in range(40)], "paper").curve]
    assert easy[-1] <= 0.005 < easy[-2]
    hopeless = fit("mlp", COIN[:8], "paper").curve
    assert len(hopeless) == training.MAX_EPOCHS and hopeless[-1][1] > 0.1


def test_the_default_network_is_as_good_as_scikit_learns():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2500, 4))
    actions = np.where(np.hypot(*points.T[:2]) < 1, "In", np.where(points[:, 2] * points[:, 3] > 0, "Left", "Right"))
    rows = [
        (dict(zip("abcd", point, strict=True)), a) for point, a in zip(points.tolist(), actions.tolist(), strict=True)
    ]
    ours = fit("mlp", rows[:2000])
    chosen = np.array(ours.training.pairs.actions)[ours.choose(table_of(rows[2000:]))]
    oracle = MLPClassifier((32,), "logistic", learning_rate_init=0.02, max_iter=1000, random_state=0).fit(
        points[:2000], actions[:2000]
    )
    assert (chosen == actions[2000:]).mean() > oracle.score(points[2000:], actions[2000:]) - 0.05
    assert ours.curve[-1][1] < ours.curve[0][1] / 3


def test_the_sentence_names_the_input_that_decides():
    decision = session_of(play()).explain(HURT, "mlp")
    assert decision.action == "Heal" and decision.sentence.startswith("Because health is 12.5")


def test_equalising_repeats_rare_examples_in_turn_up_to_three_quarters():
    pairs = table_of(({}, action) for action in "A" * 20 + "B" * 16 + "C" * 4)
    turns = oversample(pairs.action.data, class_weights(TrainingSet.of(pairs), 1))
    assert np.bincount(pairs.action.data[turns]).tolist() == [20, 16, 15]
    assert turns[40:].tolist() == [36, 37, 38, 39, 36, 37, 38, 39, 36, 37, 38]


def test_only_the_papers_networks_equalise_unasked():
    heals = {preset: dict(fit("mlp", COIN, preset).decide({}).ranked)["Heal"] for preset in ("default", "paper")}
    assert heals == pytest.approx({"default": 1 / 4, "paper": 3 / 7}, abs=0.07)
    assert dict(fit("tree", COIN, "paper").decide({}).ranked)["Heal"] == 1 / 4


@pytest.mark.parametrize("learner", ["tree", "bayes"])
def test_an_equalised_pair_counts_as_its_repeats_would(learner):
    rows = [({"on": n % 3 == 0}, "Wait") for n in range(40)] + [({"on": n < 8}, "Heal") for n in range(10)]
    weighted, copied = fit(learner, rows, "paper", equalise=1), fit(learner, rows + rows[40:] * 2, "paper")
    assert dict(weighted.decide({"on": True}).ranked) == pytest.approx(dict(copied.decide({"on": True}).ranked))
    assert "Heal is rare, so each pair of it counts as 3." in weighted.decide({"on": True}).reason(str)


@pytest.mark.parametrize(
    ("variety", "wanted"), [(1, [0.6, 0.3, 0.1]), (0.5, [36 / 46, 9 / 46, 1 / 46]), (1e-9, [1, 0, 0])]
)
def test_a_draw_gives_each_action_its_chance(variety, wanted):
    options = [Ranked("A", 0.6), Ranked("B", 0.3), Ranked("C", 0.1), Ranked("D", 0)]
    drawn = Counter(draw(options, variety, 0, turn).action for turn in range(5000))
    assert [drawn[action] / 5000 for action in "ABC"] == pytest.approx(wanted, abs=0.02) and not drawn["D"]


@pytest.mark.parametrize("learner", ["tree", "knn", "bayes", "mlp"])
def test_variety_is_seeded_and_never_draws_what_is_barred(learner):
    session, states = session_of(COIN, variety=1, k=8, by_stretch=False), states_of([{"x": 1.0}] * 300)
    first = play_recorded(session.companion, states, learner)
    assert 0.15 < first.count("Heal") / 300 < 0.55
    assert play_recorded(session_of(COIN, variety=1, k=8, by_stretch=False).companion, states, learner) == first
    # In play, some Heals come from keeping pace and not from the draw.
    turn = predict(session.companion, states, learner).index("Heal")
    decision = session.companion.decide({"x": 1.0}, learner, turn=turn)
    assert "Because it picks at random" in decision.sentence and decision.as_json()["draw"]["action"] == "Heal"
    assert session.companion.decide({"x": 1.0}, learner, ("Wait",), turn=turn).action == "Wait"
    session.configure(seed=1)
    assert play_recorded(session.companion, states, learner) != first
    session.add_rule("never", "Heal")
    assert set(play_recorded(session.companion, states, learner)) == {"Wait"}
    session.undo()
    session.approve({"x": 1.0}, "Heal")
    assert set(play_recorded(session.companion, states, learner)) == {"Heal"}


def test_the_sentence_of_a_draw_never_offers_what_is_barred():
    session = session_of([({"x": 1.0}, action) for action in "AAAAABBBCC"], variety=1)
    session.add_rule("never", "A")
    said = {session.companion.decide({"x": 1.0}, turn=turn).sentence for turn in range(30)}
    assert {
        sentence.rpartition("Its first choice is ")[2]
        for sentence in said
        if sentence.startswith("Because it picks at random")
    } == {"B."}


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_recurrent_network_follows_its_own_previous_action_and_draws(preset):
    session = session_of([({"x": 1.0}, "ABC"[n % 3]) for n in range(150)], preset=preset)
    played = "".join(play_recorded(session.companion, states_of([{"x": 1.0}] * 90), "mlp-recurrent"))
    assert played.count("ABC") > 18
    decision = session.explain({"x": 1, "previous action": "B"}, "mlp-recurrent")
    assert "previous action is B" in decision.sentence
    assert decision.draw.chances == pytest.approx(dict(decision.ranked))
    assert session.explain({"x": 1}, "mlp").draw is None
