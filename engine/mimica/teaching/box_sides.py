"""The best sides for a box in each of many features at once, among the rows that its other sides let in."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mimica.data.bins import threshold_between
from mimica.data.conditions import Condition, OneOf, Range
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Floats, Ints
from mimica.data.values import State, Value, as_text

PLACES = 9
"""Decimal places kept of weights, so that of two cuts that gain the same, the outer is taken."""

_Between = tuple[float, float] | None


class BestSides(NamedTuple):
    gathered: float
    """The weight within the sides, less their price."""
    condition: Callable[[], Condition] | None = None
    """Builds the condition, if any, on demand. Most are never wanted, and a round threshold is slow to find."""


class RangeFinder:
    """Finds the best range round the state in each number."""

    def __init__(self, pairs: PairTable, state: State, price: float) -> None:
        columns, self._price = [column for column in pairs.columns if column.is_number], price
        self._names = [column.name for column in columns]
        self._lines = {name: line for line, name in enumerate(self._names)}
        self._values = [state.get(column.name) for column in columns]
        data = np.array([column.data for column in columns]).reshape(len(columns), len(pairs))
        self._order = data.argsort(axis=1)
        self._sorted = np.take_along_axis(data, self._order, axis=1).ravel()
        self._place = np.empty(data.shape, np.int32)
        """The position of each row in `_sorted`."""
        np.put_along_axis(self._place, self._order, np.arange(data.size).reshape(data.shape), axis=1)
        query = np.array([value if isinstance(value, float) else np.nan for value in self._values])[:, None]
        ends = [data < query, data <= query, ~np.isnan(data)]
        self._ends = (np.sum(ends, axis=2).T + np.arange(len(columns))[:, None] * len(pairs)).astype(np.int32)
        """Where those below the state's number end, then those equal to it, then those that are known."""
        self._weights = np.empty(0)

    def weigh(self, weights: Floats) -> None:
        self._weights = weights.take(self._order).ravel()

    def redraw(self, names: list[str], rows: Ints) -> dict[str, BestSides]:
        if not (names := [name for name in names if name in self._lines]):
            return {}
        lines = sorted(map(self._lines.__getitem__, names))
        places = np.array([self._place[line].take(rows) for line in lines])
        places.sort(axis=1)
        ends = places.ravel().searchsorted(self._ends[lines]) - np.arange(len(lines))[:, None] * len(rows)
        numbers, weights = self._sorted.take(places), self._weights.take(places)
        # A cut after a number leaves out all up to it, or all after it. It cannot part equal numbers.
        up_to = np.zeros((len(lines), len(rows) + 1))
        weights.cumsum(axis=1, out=up_to[:, 1:])
        left_out = up_to.round(PLACES)
        np.copyto(left_out[:, 1:-1], np.nan, where=numbers[:, 1:] == numbers[:, :-1])
        lows, highs = np.fmin(left_out, np.inf), np.fmax(left_out, -np.inf)
        found = {}
        for place, (line, (first, end, known)) in enumerate(zip(lines, ends.tolist(), strict=True)):
            name, value, weight = self._names[line], self._values[line], up_to[place].item
            total, of_missing = weight(-1), weight(-1) - weight(known)
            if not isinstance(value, float):
                pays, only_missing = of_missing - self._price > total, partial(OneOf, name, missing=True)
                found[name] = BestSides(of_missing - self._price, only_missing) if pays else BestSides(total)
                continue
            low = int(lows[place, : first + 1].argmin())
            high = known - int(highs[place, end : known + 1][::-1].argmax())
            below, above = -weight(low) - self._price, weight(high) - weight(known) - self._price
            if below <= 0 and above <= 0:
                found[name] = BestSides(total)
                continue
            number = numbers[place].item
            between = (
                (number(low - 1), number(low) if low < first else value) if below > 0 else None,
                (number(high - 1) if high > end else value, number(high)) if above > 0 else None,
            )
            gathered = total + max(below, 0) + max(above, 0) - min(of_missing, 0)
            found[name] = BestSides(gathered, partial(_range, name, *between, of_missing > 0))
        return found


def _range(name: str, low: _Between, high: _Between, missing: bool) -> Range:
    bounds = threshold_between(*low) if low else -math.inf, threshold_between(*high) if high else math.inf
    return Range(name, *bounds, high is None, missing)


class ValueSetFinder:
    """Finds the best set of values in each category. The first sum is of missing values, the last of unseen ones."""

    def __init__(self, pairs: PairTable, state: State, price: float) -> None:
        self._columns, self._state, self._price = {c.name: c for c in pairs.columns if not c.is_number}, state, price
        self._slots = {name: column.data + np.intp(1) for name, column in self._columns.items()}
        self._state_slot = {name: column.feature.code(state.get(name)) + 1 for name, column in self._columns.items()}
        self._weights = np.empty(0)

    def weigh(self, weights: Floats) -> None:
        self._weights = weights

    def redraw(self, names: list[str], rows: Ints) -> dict[str, BestSides]:
        if not (names := [name for name in names if name in self._columns]):
            return {}
        weights, found = self._weights.take(rows), {}
        for name in names:
            column, slot = self._columns[name], self._state_slot[name]
            sums = np.bincount(self._slots[name].take(rows), weights, len(column.feature.values) + 2).tolist()
            gain = min(sums[slot], 0) - sum(weight for weight in sums if weight < 0) - self._price
            side = partial(_one_of, column, sums, self._state.get(name)) if gain > 0 else None
            found[name] = BestSides(sum(sums) + max(gain, 0), side)
        return found


def _one_of(column: Column, sums: list[float], value: Value) -> OneOf:
    current = [] if value is None else [as_text(value)]
    out = tuple(
        name
        for name, weight in zip(column.feature.values, sums[1:], strict=False)
        if weight < 0 and name not in current
    )
    kept = tuple(dict.fromkeys([*(name for name in column.seen if name not in out), *current]))
    negated = len(out) < len(kept)
    return OneOf(column.name, out if negated else kept, negated, value is None or sums[0] > 0)
