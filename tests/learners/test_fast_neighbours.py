"""The prefilter, against measuring every row."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica.data.pair_table import Pair, PairTable
from mimica.learners import distance, knn, prefilter
from mimica.learners.base import Model
from tests.made import awkward_rows, awkward_states, fit, reinforce, states_of
from tests.made_for_fast_paths import messy_play, real_play


@pytest.fixture(autouse=True, scope="module")
def _in_small_steps():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(knn, "MIN_TO_PREFILTER", 0)
        for name, size in (("TILE_FOR_ONE", 700), ("TILE_FOR_MANY", 300), ("MIN_BLOCKS", 12), ("SMALL_SHORTLIST", 3)):
            patch.setattr(prefilter, name, size)
        yield


def check(model, queries):
    plain = replace(model, prefilter=None)
    for row in range(min(len(queries), 60)):
        found, measured = (each.decide(queries.state(row)) for each in (model, plain))
        assert (found.ranked, found.rows) == (measured.ranked, measured.rows)
        assert found.distances.tolist() == measured.distances.tolist()
    assert model.shares(queries).tolist() == Model.shares(plain, queries).tolist()
    assert model.choose(queries).tolist() == Model.choose(plain, queries).tolist()


@settings(max_examples=80)
@given(awkward_rows, awkward_states, st.booleans(), st.integers(1, 6))
def test_with_ties_gaps_extremes_and_two_agents(rows, states, by_stretch, k):
    pairs = PairTable.from_pairs([Pair(state, action, agent="pq"[n % 2]) for n, (state, action) in enumerate(rows)])
    model = fit("knn", pairs, by_stretch=by_stretch, k=k, equalise=0.5)
    queries = states_of(states + [state for state, _ in rows[:4]])
    check(model, queries)
    check(reinforce(model, zip(states, "ANB", strict=False)), queries)


@pytest.mark.parametrize("by_stretch", [True, False])
def test_on_long_stretches_with_an_outlier(by_stretch):
    pairs, others = messy_play(2000), messy_play(150, seed=1)
    model = fit("knn", pairs, by_stretch=by_stretch)
    check(model, PairTable.join([others.take(slice(30)), pairs.take(slice(30)), others]))
    check(model, others.without(["x", "unit", "p"]))


def test_rows_that_single_precision_cannot_tell_apart():
    rng = np.random.default_rng(0)
    rows = [
        ({"x": 1e3 * (n % 2) + rng.normal() * 1e-6, "y": rng.normal() * 1e-6 + n % 3}, "AB"[n % 2]) for n in range(900)
    ]
    check(fit("knn", rows), states_of([{"x": state["x"] + 1e-7, "y": state["y"]} for state, _ in rows[:40]]))


@pytest.mark.parametrize("name", ["mario.arff", "pacman-1.arff", "vacuum.txt", "lander.csv"])
def test_on_real_play(name):
    pairs = real_play(name, 800)
    check(fit("knn", pairs.take(slice(600))), pairs.take(slice(570, None)))


@given(awkward_rows, awkward_states)
def test_the_distance_is_its_features_gaps_added_up_one_by_one(rows, states):
    measure = fit("knn", rows).distance

    def term(place, a, b):
        (centre, spread), weight = measure.scales[place], measure.weights[place]
        if not (isinstance(a, float) and isinstance(b, float)):
            return distance.MISMATCH * weight * (a != b)
        za, zb = (min(max((x - centre) / (spread or 1), -distance.MAX_Z), distance.MAX_Z) for x in (a, b))
        return (za * math.sqrt(weight) - zb * math.sqrt(weight)) ** 2

    for state in map(measure.pairs.coerce_state, states):
        columns = list(enumerate(measure.pairs.columns))
        plain = [sum(term(p, state[c.name], c.value(row)) for p, c in columns) for row in range(len(rows))]
        assert measure.squared(state).tolist() == pytest.approx(plain, rel=1e-12)
