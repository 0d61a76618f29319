"""What a state's nearest neighbours share with it and where they differ, by the distance that found them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.data.switches import Switches
from mimica.data.values import State, Value
from mimica.data.wording import feature_value_words, listing, rounded
from mimica.learners.distance import Distance
from mimica.learners.statistics import sample_rows

CLOSE = 0.25
"""A neighbour shares a feature if its term for it is at most this part of the average pair's: half as far away."""
COMMON = 2 / 3
"""What is true of more of the pairs than this does not set the neighbours apart."""
MOST_LISTED = 12


class Shared(NamedTuple):
    """Something that is true of the state and of most of its neighbours, but not of most pairs."""

    feature: str
    words: str
    """As in "gold is 50 to 55"."""
    neighbours: int
    """How many of them it is true of."""
    common: float
    """The share of all pairs that it is true of. On a large recording, that is from a sample."""


class Difference(NamedTuple):
    """A feature that keeps the neighbours from the state."""

    feature: str
    words: str
    """As in "gold is 53 here, 10 to 45 there"."""
    brief: str
    """As in "gold is lower there"."""
    neighbours: int
    """How many of them differ in it."""
    share: float
    """Its share of their squared distances."""


class Resemblance(NamedTuple):
    """Both lists have the weightiest first."""

    shared: list[Shared]
    differences: list[Difference]


def resemblance(distance: Distance, state: State, neighbours: Ints) -> Resemblance:
    """Compare each feature's term in the neighbours' distances with its term in the average pair's.

    What the features save in this way adds up to how much closer the neighbours are than that pair.
    """
    if not len(neighbours):
        return Resemblance([], [])
    sample, near = sample_rows(distance.pairs), distance.terms(state, neighbours)
    shared = _shared(distance, state, neighbours, near, sample)
    differences = _differences(distance, state, neighbours, near)
    return Resemblance(list(islice(shared, MOST_LISTED)), list(islice(differences, MOST_LISTED)))


def _shared(distance: Distance, state: State, neighbours: Ints, near: Floats, sample: Ints) -> Iterator[Shared]:
    usual, switches = distance.terms(state, sample).mean(axis=1), Switches(distance.pairs)
    saved, is_close = usual - near.mean(axis=1), near <= CLOSE * usual[:, None]
    candidates = np.flatnonzero((saved > 0) & (2 * is_close.sum(axis=1) > len(neighbours)))
    for place in candidates[np.argsort(-saved[candidates], kind="stable")].tolist():
        column = distance.pairs.columns[place]
        here = column.feature.coerce(state.get(column.name))
        values = [here, *map(column.value, neighbours[is_close[place]].tolist())]
        if (common := float(_among(column, values, sample).mean())) <= COMMON:
            words = f"{column.name} is {_values_words(column.name, values, switches)}"
            yield Shared(column.name, words, len(values) - 1, common)


def _differences(distance: Distance, state: State, neighbours: Ints, near: Floats) -> Iterator[Difference]:
    apart, switches = near.sum(axis=1), Switches(distance.pairs)
    for place in np.argsort(-apart, kind="stable")[: np.count_nonzero(apart)].tolist():
        column = distance.pairs.columns[place]
        name, here = column.name, column.feature.coerce(state.get(column.name))
        there = list(map(column.value, neighbours[near[place] > 0].tolist()))
        own, theirs = _values_words(name, [here], switches, there), _values_words(name, there, switches, [here])
        side = _side(here, there) or (theirs if len(set(there)) == 1 else "different")
        words, brief = f"{name} is {own} here, {theirs} there", f"{name} is {side} there"
        yield Difference(name, words, brief, len(there), float(apart[place] / apart.sum()))


def _side(here: Value, there: list[Value]) -> str:
    sides = {value > here if isinstance(value, float) and isinstance(here, float) else None for value in there}
    return "higher" if sides == {True} else "lower" if sides == {False} else ""


def _among(column: Column, values: list[Value], rows: Ints) -> Mask:
    """The rows that have one of these values, or a number between them."""
    cells = column.at(rows)
    if not column.is_number:
        return np.isin(cells, [column.feature.code(value) for value in values])
    numbers = [value for value in values if isinstance(value, float)]
    within: Mask = (min(numbers, default=np.inf) <= cells) & (cells <= max(numbers, default=-np.inf))
    within |= np.isnan(cells) & (None in values)
    return within


def _values_words(name: str, values: list[Value], switches: Switches, beside: list[Value] | None = None) -> str:
    """As in "3 to 5" or "North or East". A number keeps enough digits to tell it from those `beside` it."""
    numbers = sorted({value for value in values if isinstance(value, float)})
    against = [value for value in beside or () if isinstance(value, float)]
    words = []
    if len(numbers) > 1:
        words.append(" to ".join(dict.fromkeys(rounded(end, against) for end in (numbers[0], numbers[-1]))))
        values = [value for value in values if not isinstance(value, float)]
    words += [feature_value_words(name, value, switches, against) for value in dict.fromkeys(values)]
    return listing(words, "or", most=3)
