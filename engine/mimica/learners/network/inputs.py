"""A state as the numbers that a network takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Floats, Ints
from mimica.data.values import State
from mimica.learners.statistics import centre_and_spread

MOST_VALUES = 64
"""A category's rarer values get no input of their own."""
FARTHEST = 4.0


class Scale(NamedTuple):
    """A number's input is its distance from `zero`, in units. A second is 1 where it is missing, if it ever was."""

    zero: float
    unit: float
    usual: float
    has_gaps: bool

    @staticmethod
    def of(column: Column, paper: bool) -> "Scale":
        centre, spread = centre_and_spread(column.data)
        if not (paper and spread):
            return Scale(centre, spread, centre, column.has_gaps)
        finite = column.data[np.isfinite(column.data)]
        return Scale(
            float(finite.min()), min(float(finite.max()) - float(finite.min()), 1e308), centre, column.has_gaps
        )


@dataclass(frozen=True, eq=False)
class Inputs:
    """The numbers' inputs, then their gaps', then one for each value of each category. Constants have none."""

    numbers: dict[Feature, Scale]
    categories: dict[Feature, Ints]

    @staticmethod
    def fit(pairs: PairTable, paper: bool) -> "Inputs":
        numbers, categories = {}, dict[Feature, Ints]()
        for column in pairs.columns:
            if column.is_number:
                scale = Scale.of(column, paper)
                if scale.unit or (scale.has_gaps and not column.missing().all()):
                    numbers[column.feature] = scale
            elif np.count_nonzero(totals := np.bincount(column.data + 1)) > 1:
                commonest = np.argsort(-totals[1:], kind="stable")[: min(MOST_VALUES, len(column.seen))]
                categories[column.feature] = np.sort(commonest)
        return Inputs(numbers, categories)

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
        (zero, unit, usual, has_gaps), numbers = self._scales, cells[:, : len(self.numbers)]
        gaps = np.isnan(numbers)
        with np.errstate(over="ignore"):
            scaled = np.divide(np.where(gaps, usual, numbers) - zero, unit, np.zeros_like(numbers), where=unit > 0)
        values = cells[:, self.owner[self.width - len(self._codes) :]] == self._codes
        return np.hstack([scaled.clip(-FARTHEST, FARTHEST), gaps[:, has_gaps > 0], values])
