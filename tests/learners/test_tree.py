"""What the tree finds, what it prunes, and whether its rules say what it does."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mimica.data.bins import quantile_cuts, roundest, threshold_between
from mimica.data.conditions import all_hold, rows_where
from tests.made import awkward_rows, awkward_states, fit, numbers, play, states_of


def planted(rule, n=2000, seed=0, slips=0.0, only=None):
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n):
        state = {
            "noise": float(rng.normal()),
            "x": float(rng.uniform(0, 100)),
            "p": bool(rng.integers(2)),
            "q": bool(rng.integers(2)),
            "unit": "abcdef"[rng.integers(6)],
            "map": f"m{rng.integers(30)}",
            "range": None if rng.random() < 0.3 else float(rng.uniform(0, 9)),
        }
        action = "AB"[rng.integers(2)] if rng.random() < slips else "AB"[int(rule(state))]
        rows.append(({name: state[name] for name in only or state}, action))
    return rows


def features_tested(tree):
    return {tree.feature(node).name for node in range(len(tree)) if tree.splits[node]}


@pytest.mark.parametrize("seed", range(4))
def test_noise_prunes_to_a_tiny_tree(seed):
    assert len(fit("tree", planted(bool, seed=seed, slips=1)).leaves) <= 3


@pytest.mark.parametrize(
    ("rule", "features", "leaves"),
    [
        (lambda s: s["x"] >= 40 and s["p"], {"x", "p"}, 3),
        (lambda s: 20 <= s["x"] < 70, {"x"}, 3),
        (lambda s: s["unit"] in "ace", {"unit"}, 2),
        (lambda s: int(s["map"][1:]) % 3 == 0, {"map"}, 2),
        (lambda s: s["range"] is None, {"range"}, 2),
        (lambda s: s["range"] is None or s["range"] < 3, {"range"}, 2),
        (lambda s: s["range"] is None or s["range"] >= 3, {"range"}, 2),
    ],
    ids=["and", "band", "group", "group of many", "missing", "missing or low", "missing or high"],
)
def test_a_planted_rule_is_recovered_through_slips(rule, features, leaves):
    tree = fit("tree", planted(rule, slips=0.1))
    assert (features_tested(tree), len(tree.leaves)) == (features, leaves)
    assert np.mean([tree.decide(state).action == action for state, action in planted(rule, 400, seed=1)]) > 0.98


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("only", [("p", "q"), None], ids=["alone", "among noise"])
def test_xor_is_recovered(only, seed):
    tree = fit("tree", planted(lambda s: s["p"] != s["q"], seed=seed, only=only))
    assert (features_tested(tree), len(tree.leaves)) == ({"p", "q"}, 4)


@pytest.mark.parametrize("seed", range(4))
def test_trying_features_in_pairs_does_not_fit_noise(seed):
    rng = np.random.default_rng(seed)
    rows = [
        ({f"f{i}": bit for i, bit in enumerate(row[1:])}, "AB"[row[0]])
        for row in (rng.random((1000, 21)) < 0.5).tolist()
    ]
    assert len(fit("tree", rows).leaves) <= 4


def test_a_short_demonstration_is_learned_whole():
    rows = [({"health": 10.0}, "Heal"), ({"health": 50.0}, "Wait"), ({"health": 90.0}, "Fight")]
    tree = fit("tree", rows)
    assert [tree.decide(state).action for state, _ in rows] == ["Heal", "Wait", "Fight"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_depth_limits_every_path(preset):
    tree = fit("tree", play(), preset, depth=1)
    assert {len(tree.path_to(leaf)) for leaf in tree.leaves} == {2}


def test_the_papers_tree_uses_a_feature_once_and_bins_by_z_score():
    rows = play()
    tree = fit("tree", rows, "paper")
    for leaf in tree.leaves:
        names = [tree.feature(node).name for node in tree.path_to(leaf)[:-1]]
        assert len(set(names)) == len(names)
    values = np.array([state[tree.feature(0).name] for state, _ in rows])
    assert tree.splits[0].cuts == pytest.approx(values.mean() + values.std() * np.arange(-4, 5))


def check_rules(tree, states):
    queries = states_of(states)
    for node in range(len(tree)):
        rule = tree.rule(node)
        assert np.flatnonzero(rows_where(rule, tree.training.pairs)).tolist() == tree.rows_at(node).tolist()
        passes = [node in tree.walk(state) for state in states]
        assert [all_hold(rule, tree.training.pairs.coerce_state(state)) for state in states] == passes
        assert rows_where(rule, queries.with_features(tree.training.pairs.features)).tolist() == passes


@given(awkward_rows, awkward_states, st.sampled_from(["default", "paper"]))
def test_each_rule_selects_exactly_its_rows(rows, states, preset):
    check_rules(fit("tree", rows, preset), states)


def test_rules_hold_for_more_categories_than_there_are_bins():
    rows = [({"id": f"u{n % 300}" if n % 7 else None}, "AB"[n % 300 < 60]) for n in range(3000)]
    tree = fit("tree", rows)
    assert len(tree) > 1
    check_rules(tree, [{"id": name} for name in ("u1", "u299", "new", None)])


@given(numbers, numbers)
@example(1.76e308, 1.797e308)
@example(-1.797e308, -1.76e308)
@example(1.0, math.nextafter(1, 2))
def test_a_threshold_parts_any_two_numbers(a, b):
    low, high = sorted([a, b])
    if low < high:
        assert low < threshold_between(low, high) <= high
        assert low < roundest(low, high) <= high


def test_thresholds_are_round():
    assert (roundest(4.0, 5.0), roundest(5.0, 6.0)) == (5, 6)
    assert [threshold_between(*pair) for pair in [(48.7, 51.9), (3.0, 4.0), (-0.3, 0.4), (0.121, 0.138)]] == [
        50,
        4,
        0,
        0.13,
    ]


@given(st.lists(numbers | st.just(math.nan), max_size=60))
def test_bins_are_in_order_and_part_whatever_varies(values):
    cuts = quantile_cuts(np.array(values), 10).tolist()
    known = {value for value in values if not math.isnan(value)}
    assert cuts == sorted(set(cuts))
    assert bool(cuts) == (len(known) > 1)
    assert all(min(known) < cut <= max(known) for cut in cuts)
