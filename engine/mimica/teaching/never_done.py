"""Finding the plain conditions under which the player never did an action, such as a move that is not legal."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.bins import threshold_between
from mimica.data.conditions import Condition, OneOf, Range, exactly
from mimica.data.events import DRAFT, Rule
from mimica.data.rows import count_distinct
from mimica.data.schema import Column, Ints
from mimica.data.values import Label, State, Value
from mimica.data.wording import condition_words, count, switches_of
from mimica.learners.base import TrainingSet

EXPECTED_FOR_A_VALUE, EXPECTED_FOR_A_THRESHOLD = 6, 12
"""In how many stretches chance alone would have put the action under a condition, for "never" to be significant.
A threshold takes more, since it is put wherever it fits."""


class NeverDone(NamedTuple):
    """A condition under which the player never did an action."""

    action: str
    condition: Condition
    pairs: int
    """How many of the player's pairs it holds in."""

    @property
    def rule(self) -> Rule:
        """A draft that forbids the action there."""
        return Rule(DRAFT, "never", self.action, (self.condition,))

    def words(self, label: Label) -> str:
        condition = condition_words(self.condition, with_missing=True, switches=switches_of(label))
        return f"The player never did {label(self.action)} while {condition} ({count(self.pairs, 'pair')})."


class NeverDoneSearch:
    """Finds conditions that rule out one action among a `sample` of the training rows, and confirms them on all."""

    def __init__(self, training: TrainingSet, sample: Ints, action: str) -> None:
        self._training, self._action = training, action
        self._pairs, self._stretch = training.pairs.take(sample), training.stretch[sample]
        self._done = self._pairs.has_action(action)
        self._share = count_distinct(self._stretch[self._done]) / max(count_distinct(self._stretch), 1)

    def in_state(self, state: State) -> NeverDone | None:
        """The one condition, true of the state, that best rules the action out."""
        conditions = (self._setting_apart(column, state.get(column.name)) for column in self._pairs.columns)
        return next(self._confirmed(list(filter(None, conditions))), None)

    def by_value(self) -> Iterator[NeverDone]:
        """Each value of a flag or a category that rules the action out, the surest first."""
        conditions = []
        for column in filter(_has_levels, self._pairs.columns):
            values, firsts = np.unique(column.data, return_index=True)
            unused = firsts[~np.isin(values, column.data[self._done]) & ~column.missing()[firsts]]
            conditions += [exactly(column.name, column.value(row)) for row in unused.tolist()]
        return self._confirmed(conditions)

    def _setting_apart(self, column: Column, value: Value) -> Condition | None:
        """What sets a value apart from those of every pair in which the action was done."""
        if _has_levels(column) or not isinstance(value, float):
            return exactly(column.name, value)
        numbers, known = np.append(column.data, value), column.data[self._done & ~column.missing()]
        if len(known) and value < (least := float(known.min())):
            below = float(numbers[numbers < least].max())
            return Range(column.name, high=threshold_between(below, least), closed=False)
        if len(known) and value > (greatest := float(known.max())):
            return Range(column.name, low=threshold_between(greatest, float(numbers[numbers > greatest].min())))
        return None

    def _evidence(self, condition: Condition) -> float:
        """How strongly a condition rules the action out. Above 1 is enough."""
        inside = condition.mask(self._pairs.by_name[condition.feature])
        needed = EXPECTED_FOR_A_THRESHOLD if is_threshold(condition) else EXPECTED_FOR_A_VALUE
        return 0 if inside[self._done].any() else self._share * count_distinct(self._stretch[inside]) / needed

    def _confirmed(self, conditions: list[Condition]) -> Iterator[NeverDone]:
        pairs, evidence = self._training.pairs, {condition: self._evidence(condition) for condition in conditions}
        for condition in sorted((c for c in evidence if evidence[c] > 1), key=lambda c: -evidence[c]):
            inside = condition.mask(pairs.by_name[condition.feature]) & ~self._training.reinforcement
            if pairs.action.feature.code(self._action) not in pairs.action.data[inside]:
                yield NeverDone(self._action, condition, int(inside.sum()))


def is_threshold(condition: Condition) -> bool:
    return not isinstance(condition, OneOf) and condition.low < condition.high


def _has_levels(column: Column) -> bool:
    """Whether it is a category, a boolean, or a number that is used as a flag."""
    if not column.is_number:
        return True
    least, greatest, _ = column.limits
    return bool(((column.data == least) | (column.data == greatest) | column.missing()).all())
