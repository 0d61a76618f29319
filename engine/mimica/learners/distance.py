"""How far apart two states are, by default and as the thesis measures it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.core.cases import Cases
from mimica.core.errors import Progress
from mimica.core.schema import MISSING, Column, Floats, Ints, Kind
from mimica.core.values import State
from mimica.learners.encoding import centre_and_spread, count_table, information_gain, quantile_cuts

MISMATCH = 2.0
"""The squared gap for differing categories, or a value missing on one side: that of two random z-scores."""
FARTHEST_Z = 1e3
WEIGHT_BINS = 10
WEIGHT_FLOOR = 0.02
"""The least weight of a feature that varies, as a share of the largest, so that only equal states are at 0."""

Rows = Ints | slice


@dataclass(frozen=True, eq=False)
class Distance(ABC):
    """The square root of a sum of one term per feature."""

    cases: Cases

    @abstractmethod
    def terms(self, state: State, rows: Rows) -> Iterator[tuple[int, Floats]]:
        """Yield each measured column's place and its terms for `rows`."""

    def squared(self, state: State) -> Floats:
        total = np.zeros(len(self.cases))
        for _, term in self.terms(state, slice(None)):
            total += term
        return total

    def shares(self, state: State, rows: Ints) -> Floats:
        """By row and feature. Each row sums to that row's distance."""
        terms = np.zeros((len(rows), len(self.cases.columns)))
        for place, term in self.terms(state, rows):
            terms[:, place] = term
        distance = np.sqrt(terms.sum(axis=1, keepdims=True))
        shares: Floats = np.divide(terms, distance, out=np.zeros_like(terms), where=distance > 0)
        return shares

    def over(self, cases: Cases) -> "Distance":
        """The same scales and weights, measuring to other rows."""
        return replace(self, cases=cases)


@dataclass(frozen=True, eq=False)
class WeightedDistance(Distance):
    weights: Floats
    """How much each feature says about the action, as shares of 1."""
    scales: tuple[tuple[float, float], ...]

    @staticmethod
    def fit(cases: Cases, progress: Progress) -> "WeightedDistance":
        told, varies = np.zeros(len(cases.columns)), np.zeros(len(cases.columns), bool)
        for place, column in enumerate(cases.columns):
            progress("Weighing the features", place / len(cases.columns))
            told[place], varies[place] = information(column, cases)
        weights = np.maximum(told, WEIGHT_FLOOR * (told.max(initial=0) or 1)) * varies
        scales = tuple(centre_and_spread(c.data) if c.is_number else (0.0, 0.0) for c in cases.columns)
        return WeightedDistance(cases, weights / (weights.sum() or 1), scales)

    def _scaled(self, place: int, numbers: Floats) -> Floats:
        centre, spread = self.scales[place]
        with np.errstate(over="ignore"):
            z = np.maximum(np.minimum((numbers - centre) / (spread or 1), FARTHEST_Z), -FARTHEST_Z)
        return z * math.sqrt(self.weights[place])

    @cached_property
    def _measured(self) -> list[tuple[int, Column, NDArray[Any], bool]]:
        """Each weighted column's place, its data as it is compared, and whether any is missing."""
        return [
            (place, c, self._scaled(place, c.data) if c.is_number else _narrow(c), c.has_gaps)
            for place, c in enumerate(self.cases.columns)
            if self.weights[place]
        ]

    def terms(self, state: State, rows: Rows) -> Iterator[tuple[int, Floats]]:
        # One buffer serves every feature, so each term must be used before the next is asked for.
        term = np.empty(len(self.cases.marks[rows]))
        for place, column, data, has_gaps in self._measured:
            value = column.feature.conform(state.get(column.name))
            mismatch = MISMATCH * self.weights[place]
            if not column.is_number:
                yield place, np.multiply(data[rows] != column.feature.code(value), mismatch, out=term)
            elif value is None:
                yield place, ~np.isnan(data[rows]) * mismatch
            else:
                np.subtract(data[rows], self._scaled(place, np.float64(value)), out=term)  # type: ignore[arg-type]
                term *= term
                yield place, np.where(np.isnan(term), mismatch, term) if has_gaps else term

    def _beside(self, queries: Cases) -> Iterator[tuple[float, bool, NDArray[Any], NDArray[Any]]]:
        """Each weighted feature's mismatch, whether it is a number, and its data in the queries and the lessons."""
        for place, column, data, _ in self._measured:
            own = queries.columns[place].data
            yield (
                MISMATCH * self.weights[place],
                column.is_number,
                self._scaled(place, own) if column.is_number else own,
                data,
            )

    def between(self, queries: Cases, rows: Ints, lessons: Ints) -> Floats:
        """What `squared` gives, to the last bit, for these pairs of a query and a lesson."""
        total = np.zeros(len(rows))
        for mismatch, is_number, own, stored in self._beside(queries):
            a, b = own[rows], stored[lessons]
            if is_number:
                total += np.where(np.isnan(a) | np.isnan(b), (np.isnan(a) != np.isnan(b)) * mismatch, (b - a) * (b - a))
            else:
                total += (a != b) * mismatch
        return total

    def roughly(self, queries: Cases) -> tuple[Floats, float]:
        """By query and lesson, less a constant for each query, in one matrix product. Also a bound on its error."""
        left, right, lengths = [], [], np.zeros(len(self.cases))
        for mismatch, is_number, own, stored in self._beside(queries):
            if not is_number:
                for code in np.unique(own).tolist():
                    left.append((own == code) * -mismatch)
                    right.append(stored == code)
            elif np.isnan(own).any() or np.isnan(stored).any():
                (a, has_a), (b, has_b) = ((np.nan_to_num(each), ~np.isnan(each)) for each in (own, stored))
                left += [-2 * a, a * a + mismatch * (1 - 2 * has_a), has_a]
                right += [b, has_b, b * b]
            else:
                left.append(-2 * own)
                right.append(stored)
                lengths += stored * stored
        a, b = np.array([*left, np.ones(len(queries))], float), np.array([*right, lengths], float)
        return a.T @ b, 1e-12 * (1 + float(np.abs(a).max(axis=1) @ np.abs(b).max(axis=1)))


def _narrow(column: Column) -> NDArray[Any]:
    """A search is bound by memory, and most categories' codes fit in a byte."""
    return column.data.astype(np.int8) if len(column.feature.values) < 127 else column.data


def information(column: Column, cases: Cases) -> tuple[float, bool]:
    """Bits that a feature gives about the action, less what chance would give, and whether it varies."""
    cuts = quantile_cuts(column.data, WEIGHT_BINS) if column.is_number else None
    table = count_table(column, cuts, cases.action)
    n_slots, n_actions = np.count_nonzero(table.any(axis=1)), np.count_nonzero(table.any(axis=0))
    if n_slots < 2:
        return 0.0, False
    by_chance = (n_slots - 1) * (n_actions - 1) / (2 * len(cases) * math.log(2))
    return max(0.0, information_gain(table) - by_chance), True


@dataclass(frozen=True, eq=False)
class PaperDistance(Distance):
    """Both states as lists of numbers, divided by the largest number in either, then root mean square."""

    @staticmethod
    def _as_numbers(column: Column) -> Floats:
        """NaN stands for anything that is compared as a string: equal or not."""
        if column.is_number:
            return np.where(np.isfinite(column.data), column.data, np.nan)
        listed = column.feature.kind is Kind.BOOLEAN or column.feature.enumerated
        return np.where((column.data != MISSING) & listed, column.data, np.nan)

    @cached_property
    def _numbers(self) -> list[Floats]:
        return [self._as_numbers(column) for column in self.cases.columns]

    def terms(self, state: State, rows: Rows) -> Iterator[tuple[int, Floats]]:
        pairs = []
        largest = np.full(len(self.cases.marks[rows]), -np.inf)
        for column, numbers in zip(self.cases.columns, self._numbers, strict=True):
            value = column.feature.conform(state.get(column.name))
            cell = np.array([value if column.is_number else column.feature.code(value)], column.data.dtype)
            own, stored = self._as_numbers(Column(column.feature, cell))[0], numbers[rows]
            as_string = np.isnan(stored) | np.isnan(own)
            differs = ~column.missing()[rows] if value is None else column.data[rows] != cell[0]
            largest = np.maximum(largest, np.where(as_string, 0.0, np.fmax(stored, own)))
            pairs.append((own, stored, as_string, differs))
        # The thesis would divide by zero where no number is above it.
        largest[largest == 0] = 1.0
        for place, (own, stored, as_string, differs) in enumerate(pairs):
            with np.errstate(over="ignore"):
                gap = np.where(as_string, differs, np.minimum(((stored - own) / largest) ** 2, 1e300))
            yield place, gap / len(pairs)
