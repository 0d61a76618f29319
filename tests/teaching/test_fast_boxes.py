"""The sides of many features redrawn at once, against trying every side of each."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimica.data.conditions import rows_where
from mimica.teaching.box_sides import RangeFinder, ValueSetFinder
from mimica.teaching.boxes import BoxSearch, sides
from tests.made import awkward_rows, awkward_states, table_of
from tests.made_for_fast_paths import messy_play

PRICE = 0.75


def plain_best(column, value, weights):
    cells = [column.value(row) for row in range(len(column))]

    def worth(lets_in, n_sides):
        return sum(weight for cell, weight in zip(cells, weights, strict=True) if lets_in(cell)) - n_sides * PRICE

    tried = [worth(lambda cell: True, 0)]
    if not column.is_number:
        others = set(cells) - {value}
        groups = itertools.chain(*(itertools.combinations(others, size) for size in range(1, len(others) + 1)))
        return max(tried + [worth(lambda cell, out=out: cell not in out, 1) for out in groups])
    if value is None:
        return max([*tried, worth(lambda cell: cell is None, 1)])
    known = [cell for cell in cells if cell is not None]
    lows, highs = [None, *(x for x in known if x < value)], [None, *(x for x in known if x > value)]
    for low, high, missing in itertools.product(lows, highs, (True, False)):

        def lets_in(cell, low=low, high=high, missing=missing):
            return missing if cell is None else (low is None or cell > low) and (high is None or cell < high)

        # A side is drawn only if it pays by itself.
        pays = all(
            worth(lambda cell, keeps=keeps: cell is None or keeps(cell), 1) > tried[0]
            for edge, keeps in ((low, lambda x, low=low: x > low), (high, lambda x, high=high: x < high))
            if edge is not None
        )
        if (n_sides := 2 - (low, high).count(None)) and pays:
            tried.append(worth(lets_in, n_sides))
    return max(tried)


@given(awkward_rows, awkward_states, st.randoms(use_true_random=False))
def test_each_feature_gets_its_best_sides(rows, states, random):
    pairs = table_of(rows[:14])
    state, weights = pairs.coerce_state(states[0]), np.array([random.choice([1.0, -1.0, -2.5]) for _ in rows[:14]])
    inside = np.flatnonzero([random.random() < 0.8 for _ in weights])
    for kind in (RangeFinder(pairs, state, PRICE), ValueSetFinder(pairs, state, PRICE)):
        kind.weigh(weights)
        for name, redrawn in kind.redraw(list(pairs.by_name), inside).items():
            column, condition = pairs.by_name[name].take(inside), redrawn.condition and redrawn.condition()
            assert redrawn.gathered == pytest.approx(plain_best(column, state[name], weights[inside]))
            assert condition is None or condition.holds(state[name])


@pytest.mark.parametrize("row", [0, 100, 200])
def test_what_is_remembered_between_searches_changes_no_box(row):
    pairs = messy_play(1500)
    kept = BoxSearch(pairs, pairs.state(row), 4)
    for against in (-0.5, -2, -0.5):
        weights = np.where(pairs.action.data == pairs.action.data[row], math.log(3), against)
        box, worth = kept.best((), weights)
        assert box and (box, worth) == BoxSearch(pairs, pairs.state(row), 4).best((), weights)
        assert worth == pytest.approx(weights[rows_where(box, pairs)].sum() - 4 * sum(map(sides, box)))
