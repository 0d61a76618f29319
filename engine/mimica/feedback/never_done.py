"""Finding the plain condition under which the player never did an action, such as a move that is not legal."""

from typing import NamedTuple

import numpy as np

from mimica.core.cases import Cases
from mimica.core.conditions import Condition, OneOf, Range, exactly
from mimica.core.events import DRAFT, Rule
from mimica.core.rows import distinct
from mimica.core.schema import Column, Ints, Mask
from mimica.core.values import Label, State
from mimica.core.wording import condition_words, count
from mimica.learners.bins import threshold_between

EXPECTED_FOR_A_VALUE, EXPECTED_FOR_A_THRESHOLD = 6, 12
"""How often chance alone would have put the action under a condition, for "never" to be more than luck. A threshold
takes more, since it is put wherever it fits."""


class NeverDone(NamedTuple):
    action: str
    condition: Condition
    pairs: int
    """How many pairs it holds in."""

    @property
    def rule(self) -> Rule:
        """A draft that forbids the action there."""
        return Rule(DRAFT, "never", self.action, (self.condition,))

    def words(self, label: Label) -> str:
        condition = condition_words(self.condition, with_missing=True)
        return f"The player never did {label(self.action)} while {condition} ({count(self.pairs, 'pair')})."

    @property
    def is_threshold(self) -> bool:
        return not isinstance(self.condition, OneOf) and self.condition.low < self.condition.high


def never_done(cases: Cases, stretch: Ints, state: State, action: str) -> NeverDone | None:
    """The one condition, true of the state, that best rules the action out. Evidence is counted in stretches."""
    done = cases.action.data == cases.action.feature.code(action)
    share, best, strongest = distinct(stretch[done]) / distinct(stretch), None, 1.0
    for column in cases.columns:
        if condition := _setting_apart(column, done, state):
            found = NeverDone(action, condition, int((inside := condition.mask(column)).sum()))
            needed = EXPECTED_FOR_A_THRESHOLD if found.is_threshold else EXPECTED_FOR_A_VALUE
            if (evidence := share * distinct(stretch[inside]) / needed) > strongest:
                best, strongest = found, evidence
    return best


def _setting_apart(column: Column, done: Mask, state: State) -> Condition | None:
    """What sets the state apart, in one feature, from every pair that is `done`."""
    value = state.get(column.name)
    if not (column.is_number and isinstance(value, float)) or len(np.unique(column.data)) <= 2:
        same = exactly(column.name, value)
        return None if same.mask(column)[done].any() else same
    numbers, known = np.append(column.data, value), column.data[done & ~column.missing()]
    if len(known) and value < (least := float(known.min())):
        return Range(column.name, high=threshold_between(float(numbers[numbers < least].max()), least), closed=False)
    if len(known) and value > (greatest := float(known.max())):
        return Range(column.name, low=threshold_between(greatest, float(numbers[numbers > greatest].min())))
    return None
