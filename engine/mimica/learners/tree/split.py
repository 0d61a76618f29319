"""One test of a tree, and a tree while it grows."""

import bisect
import math
from dataclasses import dataclass, field

import numpy as np

from mimica.data.bins import bin_bounds, bin_indices
from mimica.data.conditions import Condition, OneOf, Range
from mimica.data.schema import MISSING, Column, Feature, Ints
from mimica.data.values import Value

NO_BRANCH = -1
BELOW_OR_NOT = {0: 0, 1: 1}
PLACES = 9
"""Decimal places kept of bits, so that a tie goes to the earlier test whatever order they were summed in."""


@dataclass(frozen=True)
class Split:
    """A test of one column, which sends each of its slots down a branch."""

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
        return table[bin_indices(column, None if self.cuts is None else np.array(self.cuts))]

    def condition(self, feature: Feature, branch: int) -> Condition:
        """What holds for just the states that take `branch`."""
        missing = self.branches.get(MISSING, self.fallback) == branch
        known = {slot: to for slot, to in self.branches.items() if slot != MISSING}
        taking = [slot for slot, to in known.items() if to == branch]
        if self.cuts is not None and taking:
            low, high = bin_bounds(self.cuts)[taking[0]]
            return Range(feature.name, low, high, high == math.inf and taking[0] == len(self.cuts), missing)
        negated = self.cuts is None and branch == self.fallback
        listed = [slot for slot, to in known.items() if to != branch] if negated else taking
        values = tuple(feature.values[slot] for slot in sorted(listed))
        return OneOf(feature.name, values, negated, missing)


@dataclass(eq=False)
class Node:
    """A node of a tree that is being grown, with its rows and its counts by action."""

    rows: Ints
    counts: Ints
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)
