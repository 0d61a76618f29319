"""Finding the scopes that hold in a state, without testing each one."""

import itertools
import operator
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mimica.data.conditions import Condition, Conditions, OneOf, Range
from mimica.data.values import State, Value, as_number

MAX_CACHED_VALUES = 256
"""Values of one feature whose results are kept."""


class ScopeIndex:
    """An index of scopes by feature. A set of scopes is an integer, with a bit for each scope's position."""

    def __init__(self, scopes: Sequence[Conditions]) -> None:
        by_feature: dict[str, dict[Condition, int]] = defaultdict(lambda: defaultdict(int))
        for place, scope in enumerate(scopes):
            for condition in scope:
                by_feature[condition.feature][condition] |= 1 << place
        self._all = (1 << len(scopes)) - 1
        self._features = {name: _FeatureIndex(conditions) for name, conditions in by_feature.items()}

    def holding(self, state: State) -> Iterator[int]:
        """The places of the scopes that hold in a state, in order."""
        left = self._all
        for name, index in self._features.items():
            if not (left := left & ~index.failing(state.get(name))):
                return
        while left:
            lowest = left & -left
            yield lowest.bit_length() - 1
            left ^= lowest


class _FeatureIndex:
    """The conditions on one feature, each with the set of scopes that have it."""

    def __init__(self, conditions: dict[Condition, int]) -> None:
        ranges = [(condition, scopes) for condition, scopes in conditions.items() if isinstance(condition, Range)]
        self._lists = [(condition, scopes) for condition, scopes in conditions.items() if isinstance(condition, OneOf)]
        self._known: dict[tuple[type, Value], int] = {}
        self._need_a_number = 0
        for condition, scopes in ranges:
            self._need_a_number |= 0 if condition.missing else scopes
        # A number is past a range's top if (number, False) >= (high, closed).
        lows = sorted((condition.low, scopes) for condition, scopes in ranges)
        highs = sorted(((condition.high, condition.closed), scopes) for condition, scopes in ranges)
        self._lows, self._highs = [low for low, _ in lows], [high for high, _ in highs]
        self._starting_from = _running_unions([scopes for _, scopes in reversed(lows)])[::-1]
        self._ended_before = _running_unions([scopes for _, scopes in highs])

    def failing(self, value: Value) -> int:
        """The scopes with a condition that this value does not meet."""
        if type(value) is float and not self._lists:
            return self._failing_ranges(value)
        # `True` equals 1, so the type is part of the key.
        if (failing := self._known.get(key := (type(value), value))) is None:
            failing = self._failing_ranges(as_number(value))
            for condition, scopes in self._lists:
                failing |= 0 if condition.holds(value) else scopes
            if len(self._known) < MAX_CACHED_VALUES:
                self._known[key] = failing
        return failing

    def _failing_ranges(self, number: float) -> int:
        if number != number:
            return self._need_a_number
        too_low = self._starting_from[bisect_right(self._lows, number)]
        return too_low | self._ended_before[bisect_right(self._highs, (number, False))]


def _running_unions(sets: Sequence[int]) -> list[int]:
    return list(itertools.accumulate(sets, operator.or_, initial=0))
