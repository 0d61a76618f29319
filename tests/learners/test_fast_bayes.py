"""The one table of terms, against counting the pairs for each state."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.made import awkward_rows, awkward_states, fit, reinforce


def plain_terms(model, place, value):
    """By action, or None where the feature adds no term."""
    table, cuts = model.training.pairs, model.cuts[place]

    def bin_of(each):
        return each if cuts is None or each is None else sum(each >= cut for cut in cuts)

    pairs = [(bin_of(table.columns[place].value(row)), table.action_at(row)) for row in range(len(table))]
    pairs, own = [pair for pair in pairs if pair[0] is not None], bin_of(value)
    seen = {each for each, _ in pairs}
    if own is None or not seen or not (model.paper or own in seen):
        return None
    counts = (
        (
            pairs.count((own, action)) + model.smoothing,
            [a for _, a in pairs].count(action) + model.smoothing * len(seen),
        )
        for action in table.actions
    )
    return [math.log(part / whole) if part else -math.inf for part, whole in counts]


@given(awkward_rows, awkward_states, st.sampled_from(["default", "paper"]), st.booleans())
def test_with_gaps_extremes_and_unseen_values(rows, states, preset, is_reinforced):
    model = fit("bayes", rows, preset)
    model = reinforce(model, [(states[0], "N")]) if is_reinforced else model
    for evidence in map(model.decide, states + [state for state, _ in rows[:3]]):
        plain = [plain_terms(model, place, value) for place, value in enumerate(evidence.values)]
        assert evidence.counted.tolist() == [terms is not None for terms in plain]
        counted = np.reshape(list(filter(None, plain)), (-1, len(model.prior)))
        assert evidence.terms[evidence.counted] == pytest.approx(counted)
        assert evidence.totals == pytest.approx(model.prior + counted.sum(axis=0))
