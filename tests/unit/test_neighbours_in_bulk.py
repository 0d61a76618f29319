"""The matrix product that shortlists neighbours never changes an answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimica import Session
from mimica.core.cases import Cases, Pair
from mimica.learners.base import Model
from tests.shared import shared_log
from tests.unit.made import awkward_rows, awkward_states, fit, reinforce, states_of


def check(model, queries):
    assert model.shares(queries).tolist() == Model.shares(model, queries).tolist()
    assert model.choose(queries).tolist() == Model.choose(model, queries).tolist()


@settings(max_examples=80)
@given(awkward_rows, awkward_states, st.booleans(), st.integers(1, 6))
def test_with_ties_gaps_extremes_and_two_agents(rows, states, by_stretch, k):
    cases = Cases.from_pairs([Pair(state, action, agent="pq"[n % 2]) for n, (state, action) in enumerate(rows)])
    model = fit("knn", cases, by_stretch=by_stretch, k=k, equalise=0.5)
    queries = states_of((states + [state for state, _ in rows]) * 4)
    check(model, queries)
    check(reinforce(model, zip(states, "ANB", strict=False)), queries)


@pytest.mark.parametrize("name", ["mario.arff", "pacman-1.arff", "vacuum.txt"])
def test_on_real_play(name):
    (log, entry), session = shared_log(name), Session()
    session.import_log(log, action=entry["action"], ignore=entry["ignore"])
    cases = session.companion.recorded.without(session.settings.ignore)
    check(fit("knn", cases.take(slice(600))), cases.take(slice(500, 800)))
