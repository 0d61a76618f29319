"""Measures of how near an axis's numbers are to the player's."""

import math
from typing import NamedTuple

import numpy as np

from mimica.data.axes import Axis
from mimica.data.schema import Floats, Ints
from mimica.learners.scoring import FROZEN_CHANGE_RATE


class AxisScores(NamedTuple):
    """As `Scores`, where to match is to be within the axis's tolerance, and with the errors in its own units."""

    accuracy: float
    balanced_accuracy: float
    change_accuracy: float
    change_rate: float
    """How far it moves from step to step, for each unit that the player does."""
    error: float
    """The mean absolute error."""
    balanced_error: float
    """The mean, over the ranges that the player used, of the error in each."""
    change_error: float
    """The error where the player had just moved by more than the tolerance."""

    @property
    def is_frozen(self) -> bool:
        return self.change_rate < FROZEN_CHANGE_RATE


def errors_of(done: Floats, chosen: Floats, axis: Axis) -> Floats:
    """How far each answer is from the player's number. No answer counts as the worst that it could have given."""
    return np.where(np.isnan(chosen), np.maximum(done - axis.low, axis.high - done), np.abs(chosen - done))


def score_amounts(done: Floats, chosen: Floats, before: Floats, previous: Ints, axis: Axis) -> AxisScores:
    """Score numbers. `before` is the player's number before each row, or NaN, and `previous` its row here, or -1."""
    errors, ranges = errors_of(done, chosen, axis), axis.ranges_of(done)
    totals, changed = np.bincount(ranges), np.abs(done - before) > axis.tolerance

    def three_ways(values: np.ndarray) -> tuple[float, float, float]:
        by_range = np.bincount(ranges, values)[totals > 0] / totals[totals > 0]
        return (
            float(values.mean()),
            float(by_range.mean()),
            float(values[changed].mean()) if changed.any() else math.nan,
        )

    own, players = (float(np.nansum(np.abs(each - each[previous])[previous >= 0])) for each in (chosen, done))
    matches = three_ways(np.abs(chosen - done) <= axis.tolerance)
    return AxisScores(*matches, own / players if players else math.nan, *three_ways(errors))
