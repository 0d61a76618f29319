"""Small scopes round a state."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from mimica.data.bins import roundest, threshold_between
from mimica.data.conditions import Condition, Conditions, Range, exactly, merge, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Floats, Mask
from mimica.data.values import State, Value
from mimica.learners.statistics import mean_and_std

READABLE_FEATURES = 3
"""How many features a box is drawn in, unless those cannot make it small enough."""
SMALL_BOX = 0.1
"""A small box's half-width, in standard deviations."""


def just_this_state(features: Sequence[str], state: State) -> Conditions:
    return tuple(exactly(name, state.get(name)) for name in features)


def is_exact(verdict: Verdict, features: Sequence[Feature]) -> bool:
    """Whether it holds in its own state alone."""
    names = [condition.feature for condition in verdict.scope]
    return (
        bool(names)
        and verdict.scope == just_this_state(names, verdict.state)
        and all(f.name in names for f in features)
    )


def was_exact(verdict: Verdict, features: Sequence[Feature]) -> bool:
    """As `is_exact`, disregarding the features that came after it was given."""
    return is_exact(verdict, [feature for feature in features if feature.name in verdict.state])


def small_box(state: State, features: Sequence[str], pairs: PairTable, spared: Mask) -> Conditions:
    """A small box round the state in the first `features`, and in as many more as keep the `spared` pairs out."""
    known_first = sorted(features, key=lambda name: state.get(name) is None)
    sides = [_narrow_side(pairs.by_name[name], state.get(name)) for name in known_first]
    box, rest = sides[:READABLE_FEATURES], sides[READABLE_FEATURES:]
    left = pairs.take(spared & rows_where(box, pairs))
    while len(left) and rest:
        kept_in, place = min((rows_where([side], left).sum(), place) for place, side in enumerate(rest))
        if kept_in == len(left):
            break
        box.append(rest.pop(place))
        left = left.take(rows_where(box[-1:], left))
    return tuple(box)


def _narrow_side(column: Column, value: Value) -> Condition:
    if not (column.is_number and isinstance(value, float) and math.isfinite(value)):
        return exactly(column.name, value)
    gap = SMALL_BOX * mean_and_std(column.data)[1]
    within = column.data[(column.data >= value - gap) & (column.data <= value + gap)]
    is_a_level = len(within) > 1 and bool((within == value).all())
    if is_a_level or not -math.inf < value - gap < value < value + gap < math.inf:
        return exactly(column.name, value)
    return Range(column.name, roundest(value - gap, value - gap / 2), roundest(value + gap / 2, value + gap), False)


def box_round(state: State, within: Conditions, features: Sequence[str], table: PairTable, pairs: int) -> Conditions:
    """The part of `within` that is nearest to the state and holds about so many pairs, by the first `features`."""
    inside = table.take(rows_where(within, table))
    if len(inside) <= pairs:
        return within
    gaps: dict[str, Floats] = {}
    farthest = np.zeros(len(inside))
    for name in features:
        if (gap := _rank_distances(table.by_name[name], inside.by_name[name], state)).any():
            gaps[name], farthest = gap, np.maximum(farthest, gap)
        if len(gaps) >= READABLE_FEATURES and np.count_nonzero(farthest == 0) <= pairs:
            break
    radius = float(np.nextafter(np.partition(farthest, pairs)[pairs], -1)) if gaps else 0.0
    drawn = (_side(inside.by_name[name], gap <= max(radius, 0), state) for name, gap in gaps.items())
    return tuple(merge([*within, *_needed([half for side in drawn for half in side], inside)]))


def _rank_distances(whole: Column, part: Column, state: State) -> Floats:
    """The share of all pairs that lie between the state and each row. Another category is half of them away."""
    value = state.get(whole.name)
    if not (whole.is_number and isinstance(value, float)):
        return np.where(exactly(whole.name, value).mask(part), 0.0, 0.5)
    ordered = np.sort(whole.data)
    ranks = [np.searchsorted(ordered, x) + np.searchsorted(ordered, x, side="right") for x in (part.data, value)]
    return np.where(part.missing(), 1.0, np.abs(ranks[0] - ranks[1]) / (2 * len(ordered)))


def _side(column: Column, near: Mask, state: State) -> list[Condition]:
    value = state.get(column.name)
    if not (column.is_number and isinstance(value, float)):
        return [] if near.all() else [exactly(column.name, value)]
    kept, far = np.append(column.data[near], value), column.data[~near]
    drawn: list[Condition] = []
    if len(below := far[far < value]):
        drawn.append(Range(column.name, low=threshold_between(float(below.max()), float(kept.min()))))
    if len(above := far[far > value]):
        drawn.append(Range(column.name, high=threshold_between(float(kept.max()), float(above.min())), closed=False))
    return drawn


def _needed(sides: Sequence[Condition], pairs: PairTable) -> list[Condition]:
    """Drop the sides that keep no pair out. A live state drifts, and would slip out through one within seconds."""
    outside = [~side.mask(pairs.by_name[side.feature]) for side in sides]
    barriers, needed = np.sum(outside, axis=0), []
    for place in sorted(range(len(sides)), key=lambda place: np.count_nonzero(outside[place])):
        if (outside[place] & (barriers == 1)).any():
            needed.append(place)
        else:
            barriers -= outside[place]
    return [sides[place] for place in sorted(needed)]


def edge_strips(
    state: State, box: Conditions, pairs: PairTable, share: float, borders: Sequence[Condition] = ()
) -> Iterator[tuple[Conditions, State]]:
    """Each threshold with at most a share of the box's pairs between it and the state: that strip, and a state across.

    The thresholds are the box's own and those of `borders`.
    """
    inside = pairs.take(rows_where(box, pairs))
    for side in (*box, *borders):
        value = state.get(side.feature)
        if not (isinstance(side, Range) and isinstance(value, float) and side.feature in inside.by_name):
            continue
        numbers = inside.by_name[side.feature].data
        for edge in filter(math.isfinite, (side.low, side.high)):
            upward = value < edge
            between = (numbers >= value) & (numbers < edge) if upward else (numbers <= value) & (numbers >= edge)
            rest = numbers[numbers < value] if upward else numbers[numbers > value]
            if not len(rest) or between.sum() > share * len(inside):
                continue
            inner = threshold_between(*sorted((value, float(rest.max() if upward else rest.min()))))
            strip = Range(side.feature, min(inner, edge), max(inner, edge), closed=False)
            across = edge if upward else math.nextafter(edge, -math.inf)
            yield tuple(merge([*box, strip])), state | {side.feature: across}


def open_bound(scope: Conditions, feature: str, direction: int, taught: PairTable) -> Conditions:
    """Remove a scope's bound on one side of a number, unless that would let in pairs."""
    side = {"high": math.inf, "closed": True} if direction > 0 else {"low": -math.inf}
    wider = (replace(c, **side) if isinstance(c, Range) and c.feature == feature else c for c in scope)
    bounded = tuple(c for c in wider if c != Range(c.feature, missing=c.missing))
    return bounded if rows_where(bounded, taught).sum() == rows_where(scope, taught).sum() else scope


def halves(condition: Condition) -> list[Condition]:
    """A range as its lower side and its upper side."""
    if not isinstance(condition, Range) or condition.low == -math.inf or condition.high == math.inf:
        return [condition]
    return [replace(condition, high=math.inf, closed=True), replace(condition, low=-math.inf)]
