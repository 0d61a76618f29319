"""Literal conditions on a state. A tree's branches and a verdict's scope are both made of them."""

import math
from collections.abc import Iterable

import msgspec
import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Ints, Kind, Mask
from mimica.data.values import State, Value, as_number, as_text

_BOOLEAN_ALIASES = {"1": "true", "0": "false", "true": "1", "false": "0"}


class Range(msgspec.Struct, frozen=True, omit_defaults=True, tag="range"):
    """A number from `low` up to `high`, which is included only if `closed`. `missing` lets a missing value pass."""

    feature: str
    low: float = -math.inf
    high: float = math.inf
    closed: bool = True
    missing: bool = False

    def holds(self, value: Value) -> bool:
        number = value if type(value) is float else as_number(value)
        if number != number:
            return self.missing
        return self.low <= number and (number <= self.high if self.closed else number < self.high)

    def mask(self, column: Column) -> Mask:
        data = column.coerced(Feature(self.feature, Kind.NUMBER)).data
        mask: Mask = (data >= self.low) & (data <= self.high if self.closed else data < self.high)
        return mask | np.isnan(data) if self.missing else mask


class OneOf(msgspec.Struct, frozen=True, omit_defaults=True, tag="one_of"):
    """One of `values`, or if `negated` anything else. With no values, it tests for missing alone."""

    feature: str
    values: tuple[str, ...] = ()
    negated: bool = False
    missing: bool = False

    def holds(self, value: Value) -> bool:
        if value is None:
            return self.missing
        # A boolean may since have become a number, or a number a boolean.
        text, other = as_text(value), None if isinstance(value, str) else _BOOLEAN_ALIASES.get(as_text(value))
        return (text in self.values or other in self.values) != self.negated

    def mask(self, column: Column) -> Mask:
        if not self.values:
            return np.where(column.missing(), self.missing, self.negated)
        coded = column.coded()
        return coded.map_codes(
            map(self.holds, map(column.feature.coerce, coded.feature.values)), self.missing, np.bool_
        )


Condition = Range | OneOf
Conditions = tuple[Condition, ...]
"""A conjunction: it holds where every condition does, so an empty one holds everywhere."""


def exactly(feature: str, value: Value) -> Condition:
    if value is None:
        return OneOf(feature, missing=True)
    return Range(feature, value, value) if isinstance(value, float) else OneOf(feature, (as_text(value),))


def all_hold(conditions: Iterable[Condition], state: State) -> bool:
    for condition in conditions:  # noqa: SIM110 - a live ask runs this many times, and `all` takes twice as long.
        if not condition.holds(state.get(condition.feature)):
            return False
    return True


def rows_where(conditions: Iterable[Condition], pairs: PairTable) -> Mask:
    mask = np.ones(len(pairs), bool)
    for condition in conditions:
        if not mask.any():
            break
        column = pairs.by_name.get(condition.feature)
        mask &= condition.missing if column is None else condition.mask(column)
    return mask


def rows_equal_to(state: State, pairs: PairTable) -> Ints:
    """The rows that have all of a state's values. Each feature is tested only in the rows left, which are soon few."""
    rows = np.arange(len(pairs))
    for name, value in state.items():
        condition, column = exactly(name, value), pairs.by_name.get(name)
        if column is not None:
            rows = rows.compress(condition.mask(column if len(rows) == len(pairs) else column.take(rows)))
        if not len(rows) or (column is None and not condition.missing):
            return rows[:0]
    return rows


def opposite(condition: Condition) -> Condition | None:
    """The negation of a condition, or None if one condition cannot express it."""
    name, missing = condition.feature, not condition.missing
    if isinstance(condition, OneOf):
        return OneOf(name, condition.values, not condition.negated, missing)
    if condition.high == math.inf and condition.closed:
        return Range(name, high=condition.low, closed=False, missing=missing)
    return Range(name, condition.high, missing=missing) if condition.low == -math.inf and not condition.closed else None


def can_hold(conditions: Iterable[Condition]) -> bool:
    return all(
        c.missing or (c.holds(c.low) if isinstance(c, Range) else c.negated or bool(c.values))
        for c in merge(conditions)
    )


def merge(conditions: Iterable[Condition]) -> list[Condition]:
    """One condition for each feature, holding just where all of that feature's hold."""
    merged: dict[str, Condition] = {}
    for condition in conditions:
        earlier = merged.get(condition.feature)
        merged[condition.feature] = condition if earlier is None else _intersection(earlier, condition)
    return list(merged.values())


def _intersection(a: Condition, b: Condition) -> Condition:
    missing = a.missing and b.missing
    if isinstance(a, Range) and isinstance(b, Range):
        high, closed = min((a.high, a.closed), (b.high, b.closed))
        return Range(a.feature, max(a.low, b.low), high, closed, missing)
    for listed, other in ((a, b), (b, a)):
        if isinstance(listed, OneOf) and not listed.negated:
            return OneOf(a.feature, tuple(filter(other.holds, listed.values)), missing=missing)
    if isinstance(a, OneOf) and isinstance(b, OneOf):
        return OneOf(a.feature, tuple(dict.fromkeys(a.values + b.values)), True, missing)
    # What is left is a range beside "is not missing".
    return msgspec.structs.replace(a if isinstance(a, Range) else b, missing=missing)
