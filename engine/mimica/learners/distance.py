"""How far apart two states are, by default and as the thesis measures it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column, Floats, Ints, Kind, Mask
from mimica.data.values import State
from mimica.learners.statistics import information, mean_and_std
from mimica.util.errors import Progress

MISMATCH = 2.0
"""The squared gap for differing categories, or a value missing on one side: that of two random z-scores."""
MAX_Z = 1e3
WEIGHT_FLOOR = 0.02
"""The least weight of a feature that varies, as a share of the largest, so that only equal states are at 0."""
ROW_BATCH_SIZE = 2**13

Rows = Ints | slice


@dataclass(frozen=True, eq=False)
class Distance(ABC):
    """The square root of a sum of one term per feature."""

    pairs: PairTable

    @abstractmethod
    def terms(self, state: State, rows: Rows) -> Floats:
        """Each feature's part of the squared distance from a state, by feature and row."""

    def squared(self, state: State, rows: Ints | None = None) -> Floats:
        step, length = ROW_BATCH_SIZE, len(self.pairs if rows is None else rows)
        parts = (slice(start, start + step) for start in range(0, max(length, 1), step))
        return np.concatenate([sum_terms(self.terms(state, part if rows is None else rows[part])) for part in parts])

    def shares(self, state: State, rows: Ints) -> Floats:
        """Each feature's part of the distance, by row and feature. Each row sums to that row's distance."""
        terms = np.ascontiguousarray(self.terms(state, rows).T)
        distance = np.sqrt(terms.sum(axis=1, keepdims=True))
        shares: Floats = np.divide(terms, distance, out=np.zeros_like(terms), where=distance > 0)
        return shares

    def over(self, pairs: PairTable) -> Self:
        """The same scales and weights, measuring to other rows."""
        return replace(self, pairs=pairs)


def sum_terms(terms: Floats) -> Floats:
    """Sum over the features, in their order however many rows there are, so that a distance never differs by a bit."""
    total: Floats = terms.cumsum(axis=0)[-1] if terms.shape[1] == 1 and len(terms) else terms.sum(axis=0)
    return total


@dataclass(frozen=True, eq=False)
class WeightedDistance(Distance):
    """Euclidean distance in z-scores, weighted by information gain. Its arrays omit features with no weight.

    A feature's term is its weight times its squared gap. Its weight is its gain less the gain expected by chance, and
    is 0 only if it never varies.
    """

    weights: Floats
    """How much each feature says about the action, as shares of 1."""
    scales: tuple[tuple[float, float], ...]

    @staticmethod
    def fit(pairs: PairTable, progress: Progress) -> "WeightedDistance":
        gain, varies = np.zeros(len(pairs.columns)), np.zeros(len(pairs.columns), bool)
        scales = []
        for place, column in enumerate(pairs.columns):
            progress("Weighing the features", place / len(pairs.columns))
            gain[place], varies[place] = information(column, pairs)
            scales.append(mean_and_std(column.data) if column.is_number else (0.0, 0.0))
        weights = np.maximum(gain, WEIGHT_FLOOR * (gain.max(initial=0) or 1)) * varies
        return WeightedDistance(pairs, weights / (weights.sum() or 1), tuple(scales))

    @cached_property
    def _places(self) -> Ints:
        return np.flatnonzero(self.weights)

    @cached_property
    def measured(self) -> list[Column]:
        return [self.pairs.columns[place] for place in self._places]

    @cached_property
    def is_number(self) -> Mask:
        return np.array([column.is_number for column in self.measured], bool)

    @cached_property
    def mismatch(self) -> Floats:
        return MISMATCH * self.weights[self._places, None]

    @cached_property
    def _scaling(self) -> Floats:
        """Centres, spreads, the farthest z-scores and the weights' roots. A code comes through them as it was."""
        scalings = [
            (self.scales[place][0], self.scales[place][1] or 1, MAX_Z, math.sqrt(self.weights[place]))
            if column.is_number
            else (0, 1, math.inf, 1)
            for place, column in zip(self._places, self.measured, strict=True)
        ]
        return np.array(scalings, float).reshape(-1, 4).T[:, :, None]

    def scaled(self, cells: Floats, feature: int | slice = slice(None)) -> Floats:
        centre, spread, farthest, root = self._scaling[:, feature]
        with np.errstate(over="ignore"):
            z: Floats = cells - centre
            z /= spread
        np.maximum(np.minimum(z, farthest, out=z), -farthest, out=z)
        z *= root
        return z

    def of_state(self, state: State) -> Floats:
        values = ((column.feature, column.feature.coerce(state.get(column.name))) for column in self.measured)
        cells = [value if feature.native is float else feature.code(value) for feature, value in values]
        return self.scaled(np.array(cells, float)[:, None])

    def of_rows(self, rows: Rows, pairs: PairTable | None = None) -> Floats:
        """Encode some rows of its own pairs, or of others that have the same features."""
        columns = self.measured if pairs is None else [pairs.columns[place] for place in self._places]
        if not columns:
            return np.empty((0, len((self.pairs if pairs is None else pairs).marks[rows])))
        return self.scaled(np.array([column.at(rows) for column in columns], float))

    def between(self, queries: Floats, stored: Floats) -> Floats:
        """The terms, for each query and the stored row beside it."""
        gaps = stored - queries
        terms = np.where(self.is_number[:, None], gaps * gaps, (gaps != 0) * self.mismatch)
        if (absent := np.isnan(gaps)).any():
            return np.where(absent, (np.isnan(queries) != np.isnan(stored)) * self.mismatch, terms)
        return terms

    def terms(self, state: State, rows: Rows) -> Floats:
        stored = self.of_rows(rows)
        terms = np.zeros((len(self.weights), stored.shape[1]))
        terms[self._places] = self.between(self.of_state(state), stored)
        return terms


@dataclass(frozen=True, eq=False)
class PaperDistance(Distance):
    """Both states as lists of numbers, divided by the largest number in either, then root mean square.

    Booleans are 0 or 1, and an enumeration's value is its position. Equal strings are 0 on both sides. Unequal ones are
    0 for the query, and the largest number for the stored state. Where the thesis is silent, a category is an
    enumeration only if the log declares its values, and missing and infinite values compare as strings.
    """

    @staticmethod
    def _as_numbers(column: Column) -> Floats:
        """A column's numbers, with NaN for anything that is compared as a string: equal or not."""
        if column.is_number:
            return np.where(np.isfinite(column.data), column.data, np.nan)
        listed = column.feature.kind is Kind.BOOLEAN or column.feature.enumerated
        return np.where((column.data != MISSING) & listed, column.data, np.nan)

    def terms(self, state: State, rows: Rows) -> Floats:
        compared = []
        largest = np.full(len(self.pairs.marks[rows]), -np.inf)
        for column in (column.take(rows) for column in self.pairs.columns):
            value = column.feature.coerce(state.get(column.name))
            cell = np.array([value if column.is_number else column.feature.code(value)], column.data.dtype)
            query, stored = self._as_numbers(Column(column.feature, cell))[0], self._as_numbers(column)
            as_string = np.isnan(stored) | np.isnan(query)
            differs = ~column.missing() if value is None else column.data != cell[0]
            largest = np.maximum(largest, np.where(as_string, 0.0, np.fmax(stored, query)))
            compared.append((query, stored, as_string, differs))
        # The thesis would divide by zero where no number is above it.
        largest[largest == 0] = 1.0
        terms = np.empty((len(compared), len(largest)))
        for place, (query, stored, as_string, differs) in enumerate(compared):
            with np.errstate(over="ignore"):
                terms[place] = np.where(as_string, differs, np.minimum(((stored - query) / largest) ** 2, 1e300))
        return terms / max(len(compared), 1)
