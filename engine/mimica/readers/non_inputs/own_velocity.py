"""A velocity that the last action sets outright, as in most games that move a character by keys or a stick.

It matches the recording very well, since players hold a direction. But a companion that goes by it only carries on as
it began, or never begins. A velocity with momentum, which the player has to allow for, is a real input.
"""

from functools import cached_property

import numpy as np

from mimica.data.action_columns import infer_kind, split_action
from mimica.data.schema import Column, Floats
from mimica.readers.non_inputs.action_copies import padded
from mimica.readers.non_inputs.evidence import (
    FEW_VALUES,
    FEWEST_CHANGES_UNNAMED,
    Sample,
    Suspect,
    codes_of,
    value_count,
    vocabulary,
    words_of,
)

ECHO = "only repeats the last action"
MAX_UNEXPLAINED, MAX_CHANGES_UNEXPLAINED = 0.2, 0.5
"""The shares of its variance, and of that of its changes, that the last action may leave unexplained."""
MIN_HELD = 0.5
"""The share of its variance that this row's action must explain too, or there is nothing to be copied."""

_VELOCITY = vocabulary("velocity vel vx vy vz")
_OWN = _VELOCITY | vocabulary("x y z linear my own self player agent body state current")


def _unexplained(inputs: Floats, target: Floats) -> float:
    """The share of the target's variance that a least-squares fit leaves."""
    inputs, target = inputs - inputs.mean(axis=0), target - target.mean()
    left = target - inputs @ np.linalg.lstsq(inputs, target)[0]
    return float(left @ left / (target @ target))


class OwnVelocity:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample

    @cached_property
    def _actions(self) -> Floats:
        """A row of numbers for each pair: its action's measurements, and a flag for each value of its other parts."""
        columns = [np.zeros(len(self._sample.pairs))]
        for part in map(infer_kind, split_action(padded(self._sample.pairs.action))):
            if value_count(part) <= FEW_VALUES:
                codes = codes_of(part)
                columns += [1.0 * (codes == code) for code in range(1, int(codes.max()) + 1)]
            elif part.is_number:
                columns.append(np.nan_to_num(part.data, posinf=0, neginf=0))
        return np.column_stack(columns)

    def check(self, column: Column) -> Suspect | None:
        words = words_of(column.name)
        if not (column.is_number and words & _VELOCITY and words <= _OWN):
            return None
        previous, values = self._sample.pairs.previous, column.data
        now = self._sample.later[previous[self._sample.earlier] >= 0]
        now = now[np.isfinite(values[now] - values[previous[now]])]
        last, change = previous[now], values[now] - values[previous[now]]
        if np.count_nonzero(change) < FEWEST_CHANGES_UNNAMED:
            return None
        done = self._actions
        if not _unexplained(done[last], values[now]) <= MAX_UNEXPLAINED:
            return None
        as_effect = _unexplained(done[last] - done[previous[last]], change)
        as_cause = _unexplained(done[now] - done[last], change)
        is_held = 1 - _unexplained(done[now], values[now]) >= MIN_HELD
        is_echo = is_held and as_effect <= min(MAX_CHANGES_UNEXPLAINED, as_cause / 2)
        return Suspect(column.name, ECHO, True) if is_echo else None
