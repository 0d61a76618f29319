"""The scope proposed for a verdict."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from mimica.core.cases import Cases
from mimica.core.conditions import Condition, OneOf, Range, exactly, merge, rows_where
from mimica.core.schema import Column, Ints
from mimica.core.values import State, Value, as_text
from mimica.learners.encoding import centre_and_spread, roundest
from mimica.learners.knn import Neighbours
from mimica.learners.tree import Tree

BOX_PAIRS = 30
MARGIN = 0.01
"""How far a box extends past its outermost pair, in standard deviations; at most twice this."""


def just_this_state(features: Sequence[str], state: State) -> tuple[Condition, ...]:
    return tuple(exactly(name, state.get(name)) for name in features)


def box_round(state: State, tree: Tree, neighbours: Neighbours) -> tuple[Condition, ...]:
    """A box that holds the state and the nearest pairs of its leaf, and stays inside the leaf."""
    leaf = tree.walk(state)[-1]
    lessons = tree.lessons_at(leaf)
    nearest = lessons[np.argsort(neighbours.distance.squared(state)[lessons], kind="stable")[:BOX_PAIRS]]
    sides = [_side(c, nearest, c.feature.conform(state.get(c.name))) for c in tree.lessons.cases.columns]
    if leaf:
        sides = _needed([half for side in sides for half in _halves(side)], tree.lessons.cases.take(lessons))
    return tuple(merge([*sides, *tree.rule(leaf)]))


def opened(scope: tuple[Condition, ...], feature: str, direction: int, taught: Cases) -> tuple[Condition, ...]:
    """Without its bound on one side of a number, unless that would let in pairs."""
    side = {"high": math.inf, "closed": True} if direction > 0 else {"low": -math.inf}
    wider = (replace(c, **side) if isinstance(c, Range) and c.feature == feature else c for c in scope)
    bounded = tuple(c for c in wider if c != Range(c.feature, missing=c.missing))
    return bounded if rows_where(bounded, taught).sum() == rows_where(scope, taught).sum() else scope


def _halves(side: Condition) -> list[Condition]:
    if isinstance(side, OneOf):
        return [side]
    return [
        Range(side.feature, low=side.low, missing=side.missing),
        Range(side.feature, high=side.high, missing=side.missing),
    ]


def _needed(sides: Sequence[Condition], leaf: Cases) -> list[Condition]:
    """Without those that keep no pair out. A live state drifts, and would slip out through one within seconds."""
    outside = [~side.mask(leaf.by_name[side.feature]) for side in sides]
    barriers, needed = np.sum(outside, axis=0), []
    for place in sorted(range(len(sides)), key=lambda place: np.count_nonzero(outside[place])):
        if (outside[place] & (barriers == 1)).any():
            needed.append(place)
        else:
            barriers -= outside[place]
    return [sides[place] for place in sorted(needed)]


def _side(column: Column, rows: Ints, own: Value) -> Condition:
    values = [own, *(column.value(row) for row in rows.tolist())]
    known, missing = [value for value in values if value is not None], None in values
    if not (column.is_number and known):
        return OneOf(column.name, tuple(sorted(set(map(as_text, known)))), missing=missing)
    low, high = min(map(float, known)), max(map(float, known))
    numbers = column.data[np.isfinite(column.data)]
    margin = MARGIN * centre_and_spread(numbers)[1]
    if (numbers != np.floor(numbers)).any() and math.isfinite(low - 2 * margin + high + 2 * margin):
        low, high = roundest(low - 2 * margin, low - margin), roundest(high + margin, high + 2 * margin)
    return Range(column.name, low, high, missing=missing)
