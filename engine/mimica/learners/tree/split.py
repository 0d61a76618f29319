"""One test of a tree, and a tree while it grows."""

import bisect
import math
from dataclasses import dataclass, field

import numpy as np

from mimica.data.bins import bin_bounds, slots
from mimica.data.conditions import Condition, OneOf, Range
from mimica.data.schema import MISSING, Column, Feature, Ints
from mimica.data.values import Value

NO_BRANCH = -1
BELOW_OR_NOT = {0: 0, 1: 1}
PLACES = 9
"""Bits are rounded, so that equal ones go to the earlier test whatever order they were summed in."""


@dataclass(frozen=True)
class Split:
    column: int
    cuts: tuple[float, ...] | None
    """Where a number's bins part. A boolean or a category has its codes for slots."""
    branches: dict[int, int]
    """The branch that each slot takes."""
    fallback: int = NO_BRANCH
    """The branch for every other slot, such as a missing or unseen value."""

    def slot(self, feature: Feature, value: Value) -> int:
        if self.cuts is None:
            return feature.code(value)
        return bisect.bisect_right(self.cuts, value) if isinstance(value, float) else MISSING

    def route(self, column: Column) -> Ints:
        """The branch of every row."""
        if self.cuts and self.branches == BELOW_OR_NOT and self.fallback != NO_BRANCH:
            numbers, (cut,) = column.data, self.cuts
            return (~(numbers < cut) if self.fallback else numbers >= cut).view(np.int8)
        n_slots = len(column.feature.values) if self.cuts is None else len(self.cuts) + 1
        table = np.full(n_slots + 1, self.fallback)
        table[list(self.branches)] = list(self.branches.values())
        routed: Ints = table[slots(column, None if self.cuts is None else np.array(self.cuts))]
        return routed

    def condition(self, feature: Feature, branch: int) -> Condition:
        """What holds for just the states that take `branch`."""
        missing = self.branches.get(MISSING, self.fallback) == branch
        known = {slot: to for slot, to in self.branches.items() if slot != MISSING}
        own = [slot for slot, to in known.items() if to == branch]
        if self.cuts is not None and own:
            low, high = bin_bounds(self.cuts)[own[0]]
            return Range(feature.name, low, high, high == math.inf and own[0] == len(self.cuts), missing)
        negated = self.cuts is None and branch == self.fallback
        listed = [slot for slot, to in known.items() if to != branch] if negated else own
        values = tuple(feature.values[slot] for slot in sorted(listed))
        return OneOf(feature.name, values, negated, missing)


@dataclass(eq=False)
class Sprout:
    rows: Ints
    counts: Ints
    split: Split | None = None
    children: list["Sprout"] = field(default_factory=list)
