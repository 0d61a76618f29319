"""A state as the numbers that a network takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Floats, Ints
from mimica.data.values import State
from mimica.learners.statistics import mean_and_std

MAX_ONE_HOT = 64
"""The most values of a category that get an input each. Rarer ones get none."""
MAX_INPUT = 4.0


class Scale(NamedTuple):
    """How a number is scaled: its distance from `zero`, in units. A second input is 1 where it is missing, if ever."""

    zero: float
    unit: float
    usual: float
    has_missing: bool

    @staticmethod
    def of(column: Column, paper: bool) -> "Scale":
        centre, spread = mean_and_std(column.data)
        if not (paper and spread):
            return Scale(centre, spread, centre, column.has_missing)
        finite = column.data[np.isfinite(column.data)]
        least, greatest = float(finite.min()), float(finite.max())
        return Scale(least, min(greatest - least, 1e308), centre, column.has_missing)


@dataclass(frozen=True, eq=False)
class InputEncoder:
    """Encodes states: scaled numbers, their missing flags, then one-hot categories. Constants get no input."""

    numbers: dict[Feature, Scale]
    categories: dict[Feature, Ints]

    @staticmethod
    def fit(pairs: PairTable, paper: bool) -> "InputEncoder":
        numbers, categories = {}, dict[Feature, Ints]()
        for column in pairs.columns:
            if column.is_number:
                scale = Scale.of(column, paper)
                if scale.unit or (scale.has_missing and not column.missing().all()):
                    numbers[column.feature] = scale
            elif np.count_nonzero(totals := np.bincount(column.data + 1)) > 1:
                commonest = np.argsort(-totals[1:], kind="stable")[: min(MAX_ONE_HOT, len(column.seen))]
                categories[column.feature] = np.sort(commonest)
        return InputEncoder(numbers, categories)

    @cached_property
    def features(self) -> list[Feature]:
        return [*self.numbers, *self.categories]

    @cached_property
    def _scales(self) -> Floats:
        return np.array(list(self.numbers.values()), float).reshape(-1, len(Scale._fields)).T

    @cached_property
    def owner(self) -> Ints:
        """The place in `features` of each input's feature."""
        n, sizes = len(self.numbers), [len(codes) for codes in self.categories.values()]
        values = np.repeat(n + np.arange(len(sizes)), np.array(sizes, int))
        return np.concatenate([np.arange(n), np.flatnonzero(self._scales[3]), values])

    @cached_property
    def _codes(self) -> Ints:
        return np.concatenate([np.array([], int), *self.categories.values()])

    @property
    def width(self) -> int:
        return len(self.owner)

    def encode(self, pairs: PairTable) -> Floats:
        cells = np.array([column.data for column in pairs.with_features(self.features).columns], float)
        return self._encode(cells.reshape(len(self.features), len(pairs)).T)

    def encode_state(self, state: State) -> Floats:
        numbers = (feature.coerce(state.get(feature.name)) for feature in self.numbers)
        codes = (feature.code(feature.coerce(state.get(feature.name))) for feature in self.categories)
        encoded: Floats = self._encode(np.array([[*numbers, *codes]], float))[0]
        return encoded

    def _encode(self, cells: Floats) -> Floats:
        (zero, unit, usual, has_missing), numbers = self._scales, cells[:, : len(self.numbers)]
        gaps = np.isnan(numbers)
        with np.errstate(over="ignore"):
            scaled = np.divide(np.where(gaps, usual, numbers) - zero, unit, np.zeros_like(numbers), where=unit > 0)
        values = cells[:, self.owner[self.width - len(self._codes) :]] == self._codes
        return np.hstack([scaled.clip(-MAX_INPUT, MAX_INPUT), gaps[:, has_missing > 0], values])
