"""What holds for every learner in both presets."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

from mimica import Cancelled
from mimica.data.pair_table import Mark, PairTable
from mimica.learners import LEARNERS
from mimica.learners.bayes import Bayes, BayesEvidence
from mimica.learners.knn import NeighbourEvidence, Neighbours
from mimica.learners.network import Network, NetworkEvidence
from mimica.learners.tree import Tree, TreeEvidence
from tests.made import (
    HURT,
    RICH,
    awkward_rows,
    awkward_states,
    fit,
    play,
    reinforce,
    states_of,
    table_of,
)
from tests.sizes import size

FITTED = [name for name, learner in LEARNERS.items() if learner.fit and not learner.adjust_settings]
"""Every learner with a `fit` of its own, so a new one is covered as soon as it is listed."""
pytestmark = [
    pytest.mark.usefixtures("brief_paper_networks"),
    pytest.mark.parametrize("learner", FITTED),
    pytest.mark.parametrize("preset", ["default", "paper"]),
]
FULL_LEARNERS = ("tree", "knn", "bayes", "mlp")
"""Those that must also learn from the state, equalise and take corrections. A baseline need not."""
full_only = pytest.mark.usefixtures("skip_baselines")


@pytest.fixture
def skip_baselines(learner):
    if learner not in FULL_LEARNERS:
        pytest.skip("a baseline need not learn from the state")


def check_terms(evidence):
    """The numbers on show add up to the scores. Add a case for any learner that shows numbers of its own."""
    scores = dict(evidence.ranked)
    shown = evidence.as_json()
    if isinstance(evidence, TreeEvidence):
        assert sum(shown["leaf"].values()) == len(evidence.tree.rows_at(evidence.path[-1]))
        leaf = {action: n * shown.get("equalised", {}).get(action, 1) for action, n in shown["leaf"].items()}
        assert scores == pytest.approx({action: leaf.get(action, 0) / sum(leaf.values()) for action in scores})
    elif isinstance(evidence, NeighbourEvidence):
        for neighbour in shown["neighbours"]:
            assert sum(neighbour["shares"].values()) == pytest.approx(neighbour["distance"])
        votes = {action: sum(n["vote"] for n in shown["neighbours"] if n["action"] == action) for action in scores}
        assert scores == pytest.approx(votes)
    elif isinstance(evidence, NetworkEvidence):
        trained = [entry for entry in shown["ranked"] if "output" in entry]
        for entry in trained:
            drive = entry["usual_drive"] + sum(entry["pushes"].values())
            assert entry["output"] == pytest.approx(1 / (1 + math.exp(-drive)))
            assert entry["score"] == pytest.approx(entry["output"] / sum(each["output"] for each in trained), abs=1e-9)
    elif isinstance(evidence, BayesEvidence):
        whole = sum(math.exp(entry["log_probability"]) for entry in shown["ranked"])
        for entry in shown["ranked"]:
            assert entry["log_prior"] + sum(entry["terms"].values()) == pytest.approx(entry["log_probability"])
            assert entry["score"] == pytest.approx(math.exp(entry["log_probability"]) / whole)


def check_answers(model, preset, states):
    queries = states_of(states)
    known = set(model.training.pairs.action_counts())
    names = [*model.training.pairs.actions, None]
    shares = model.shares(queries)
    for row, chosen in enumerate(model.choose(queries).tolist()):
        evidence = model.decide(queries.state(row))
        assert shares[row] == pytest.approx(model.training.by_code(evidence.ranked))
        scores = [entry.score for entry in evidence.ranked]
        assert names[chosen] == evidence.action
        assert scores == sorted(scores, reverse=True)
        assert not scores or (sum(scores) == pytest.approx(1) and scores[-1] >= 0)
        ranked = [entry.action for entry in evidence.ranked]
        assert len(set(ranked)) == len(ranked)
        assert set(ranked) == known if preset == "default" else set(ranked) <= known
        assert set(evidence.top_features()) <= set(model.training.pairs.by_name)
        reason = evidence.reason(str)
        assert reason[0].isupper() and reason.endswith(".")
        assert not {"nan", "None", "inf"} & set(reason.replace(".", " ").replace(",", " ").split())
        check_terms(evidence)


def frame(model):
    """The bins, scales and splits."""
    if isinstance(model, Tree):
        return model.splits, model.children
    if isinstance(model, Bayes):
        return [None if cuts is None else cuts.tolist() for cuts in model.cuts]
    if isinstance(model, Network):
        return [weights.tolist() for weights in model.layers]
    if isinstance(model, Neighbours):
        return list(getattr(model.distance, "weights", ())), getattr(model.distance, "scales", ())
    return None


@settings(max_examples=size(20, 40))
@given(rows=awkward_rows, states=awkward_states, extra=awkward_states)
def test_awkward_values_give_sound_answers(learner, preset, rows, states, extra):
    model = fit(learner, rows, preset)
    check_answers(model, preset, states + [state for state, _ in rows[:3]])
    taught = reinforce(model, zip(extra, "ANBNAC", strict=False))
    check_answers(taught, preset, states + extra)
    assert frame(taught) == frame(model)


def test_ordinary_play_gives_sound_answers(learner, preset):
    check_answers(fit(learner, play(), preset), preset, [state for state, _ in play(10) + play(30, seed=1)])


def test_values_of_another_kind_are_read_alike_by_choose_and_decide(learner, preset):
    model = fit(learner, play(), preset)
    check_answers(model, preset, [{"health": "12", "zone": 3.0, "armed": 1.0}, {"health": "?", "armed": 7.0}])
    check_answers(model, preset, [{"gold": True, "zone": False, "armed": text} for text in ("TRUE", "maybe")])


def test_same_input_same_model(learner, preset):
    one, other = (fit(learner, play(), preset) for _ in range(2))
    assert frame(one) == frame(other)
    for state, _ in play(10) + play(10, seed=1):
        assert one.decide(state).as_json() == other.decide(state).as_json()


@full_only
def test_it_learns_a_plain_habit(learner, preset):
    rows = [({"danger": bool(n % 2), "zone": "abc"[n % 3]}, "Flee" if n % 2 else "Stay") for n in range(60)]
    model = fit(learner, rows, preset)
    assert [model.decide(state).action for state, _ in rows] == [action for _, action in rows]


def test_no_pairs_means_no_answer(learner, preset):
    for pairs in (table_of([]), table_of(play(5), Mark.COMPANION.value), table_of(play(5), Mark.MUTED.value)):
        model = fit(learner, pairs, preset)
        evidence = model.decide(HURT)
        assert (evidence.action, evidence.top_features(), evidence.as_json()["ranked"]) == (None, [], [])
        assert "no pairs" in evidence.reason(str)
        assert model.choose(states_of([HURT])).tolist() == [-1]
        taught = reinforce(model, [(HURT, "Heal")])
        assert taught.decide(HURT).action == (None if learner == "mlp" else "Heal")
        assert "player" not in taught.decide(HURT).reason(str)


def test_no_states_means_no_choices(learner, preset):
    assert fit(learner, play(20), preset).choose(states_of([])).tolist() == []


def test_one_action(learner, preset):
    rows = [(state, "Wait") for state, _ in play(20)]
    assert fit(learner, rows, preset).decide(rows[3][0]).ranked == (("Wait", 1.0),)


@full_only
def test_equalising_makes_more_of_a_rare_action(learner, preset):
    rows = [({"cover": bool(n % 2), "x": float(n % 7)}, "Heal" if n % 10 == 1 else "Wait") for n in range(140)]
    plain, equalised = (fit(learner, rows, preset, equalise=strength, k=10) for strength in (0, 1))
    check_answers(equalised, preset, [state for state, _ in rows[:20]])
    before, after = (model.shares(table_of(rows))[:, 1].mean() for model in (plain, equalised))
    # The thesis's neighbours do not vote, so repeating a pair changes nothing.
    assert after == before if (learner, preset) == ("knn", "paper") else after > 1.5 * before


def test_no_features(learner, preset):
    model = fit(learner, [({}, "Wait"), ({}, "Wait"), ({}, "Heal"), ({}, "Wait")], preset)
    assert model.decide({}).action == "Wait"
    check_answers(model, preset, [{}, HURT])


@pytest.mark.parametrize("value", [None, 0.0, "same", False])
def test_a_constant_or_all_missing_feature_changes_no_answer(learner, preset, value):
    rows = play(80)
    plain = fit(learner, rows, preset)
    padded = fit(learner, [({"idle": value} | state, action) for state, action in rows], preset)
    for state, _ in rows[:10] + play(10, seed=1):
        evidence = padded.decide({"idle": value} | state)
        assert dict(evidence.ranked) == pytest.approx(dict(plain.decide(state).ranked))
        assert "idle" not in evidence.top_features()


@full_only
def test_a_feature_that_appears_later_is_used(learner, preset):
    early = [({"level": 1.0}, "Wait")] * 20
    late = [({"level": 1.0, "boss": bool(n % 2)}, "Flee" if n % 2 else "Fight") for n in range(18)]
    model = fit(learner, PairTable.join([table_of(early), table_of(late)]), preset)
    states = [{"level": 1.0, "boss": True}, {"level": 1.0, "boss": False}, {"level": 1.0}]
    chosen = [model.decide(state).action for state in states]
    if (learner, preset) == ("bayes", "default"):
        # It knows nothing of Wait beside a boss, so the prior may carry Wait; the other two must be in order.
        assert dict(model.decide(states[0]).ranked)["Flee"] > 5 * dict(model.decide(states[0]).ranked)["Fight"]
        assert chosen[2] == "Wait"
    else:
        assert chosen == ["Flee", "Fight", "Wait"]


def test_only_the_players_pairs_teach(learner, preset):
    rows = play(60)
    others = [table_of([(HURT, "Dance")] * 50, mark.value) for mark in (Mark.COMPANION, Mark.MUTED)]
    mixed, plain = fit(learner, PairTable.join([*others, table_of(rows)]), preset), fit(learner, rows, preset)
    for state in (HURT, rows[0][0]):
        assert dict(mixed.decide(state).ranked) == pytest.approx(dict(plain.decide(state).ranked))


@pytest.mark.parametrize("action", ["Build", "Dance"])
@pytest.mark.parametrize("state", [HURT, HURT | {"zone": "moon", "gold": 1e6}])
@full_only
def test_reinforcement_counts_at_once_and_moves_nothing(learner, preset, state, action):
    model = fit(learner, play(), preset)
    before = model.decide(state).as_json()
    taught = reinforce(model, [(state, action)])
    gain = dict(taught.decide(state).ranked)[action] - dict(model.decide(state).ranked).get(action, 0)
    # Each of a network's weights bears on every state, so a pair that is no correction waits for a retraining.
    assert gain == 0 if learner == "mlp" else gain > 0
    assert frame(taught) == frame(model)
    assert model.decide(state).as_json() == before
    check_answers(taught, preset, [state, RICH])


def test_reinforcing_in_two_steps_equals_one(learner, preset):
    model, extra = fit(learner, play(), preset), [(HURT | {"zone": "moon"}, "Dance"), (RICH, "Sing")]
    stepwise, at_once = reinforce(reinforce(model, extra[:1]), extra[1:]), reinforce(model, extra)
    for state, _ in extra:
        assert stepwise.decide(state).as_json() == at_once.decide(state).as_json()


def test_progress_is_a_share_and_cancel_stops_the_fit(learner, preset):
    reports = []
    fit(learner, play(), preset, lambda stage, done: reports.append(done))
    assert reports and np.all((np.array(reports) >= 0) & (np.array(reports) <= 1))

    def cancel(stage, done):
        raise Cancelled

    with pytest.raises(Cancelled):
        fit(learner, play(), preset, cancel)


def test_a_learner_declares_every_setting_it_reads(learner, preset):
    """Models are cached by these, so an undeclared one would serve a stale model."""
    changes = {"k": 2, "by_stretch": False, "depth": 1, "smoothing": 9.0, "seed": 5, "equalise": 0.5, "variety": 1}
    unread = {name: value for name, value in changes.items() if name not in LEARNERS[learner].settings}
    plain, changed = fit(learner, play(), preset), fit(learner, play(), preset, **unread)
    for state, _ in play(10):
        assert changed.decide(state).as_json() == plain.decide(state).as_json()
