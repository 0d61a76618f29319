"""A mean's interval, and whether two means differ by more than luck."""

import math
from typing import NamedTuple

import numpy as np

from mimica.data.schema import Floats

LEVEL, Z = 0.95, 1.959964
SHUFFLES, MOST_SHUFFLED = 4000, 50
"""With more episodes than that on both sides, Welch's interval can be trusted alone."""

Interval = tuple[float, float]


class Difference(NamedTuple):
    """One mean less another."""

    gain: float
    interval: Interval | None
    is_clear: bool | None
    """Whether luck would seldom give so much. None if either has a single episode, which says nothing of luck."""


def _t(freedom: float) -> float:
    # SciPy is slow to import, and most sessions have no results.
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + LEVEL) / 2))


def _squared_error(values: Floats) -> float:
    return float(values.var(ddof=1)) / len(values) if np.ptp(values) else 0.0


def interval_of(values: Floats) -> Interval | None:
    """Student's interval, or Wilson's for wins and losses as 1 and 0. Values that are all alike show no spread."""
    n, mean = len(values), float(values.mean())
    if n > 1 and np.isin(values, (0, 1)).all() and values.any():
        centre, reach = mean + Z**2 / (2 * n), Z * math.sqrt(mean * (1 - mean) / n + Z**2 / (4 * n**2))
        return (centre - reach) / (1 + Z**2 / n), (centre + reach) / (1 + Z**2 / n)
    if not (squared := _squared_error(values)):
        return None
    reach = _t(n - 1) * math.sqrt(squared)
    return mean - reach, mean + reach


def difference(after: Floats, before: Floats) -> Difference:
    """By Welch's interval. A few lopsided outcomes can fool that, so for those a shuffle test must agree."""
    gain = float(after.mean() - before.mean())
    if min(len(after), len(before)) < 2:
        return Difference(gain, None, None)
    first, second = _squared_error(after), _squared_error(before)
    if not (both := first + second):
        return Difference(gain, None, bool(after[0] != before[0]) and _beats_shuffling(after, before))
    freedom = 1 / ((first / both) ** 2 / (len(after) - 1) + (second / both) ** 2 / (len(before) - 1))
    reach = _t(freedom) * math.sqrt(both)
    return Difference(gain, (gain - reach, gain + reach), abs(gain) > reach and _beats_shuffling(after, before))


def _beats_shuffling(after: Floats, before: Floats) -> bool:
    """Whether dealing the same outcomes out at random would seldom part the means so far."""
    if (fewer := min(len(after), len(before))) > MOST_SHUFFLED:
        return True
    pooled = np.concatenate([after, before])
    pooled -= pooled.mean()
    rng, dealt = np.random.default_rng(0), np.empty((fewer, SHUFFLES), int)
    # Floyd's way to deal the smaller side its share, which takes no longer however large the other is.
    for place, last in enumerate(range(len(pooled) - fewer, len(pooled))):
        drawn = rng.integers(last + 1, size=SHUFFLES)
        dealt[place] = np.where((dealt[:place] == drawn).any(axis=0), last, drawn)
    as_far = np.abs(pooled[dealt].sum(axis=0)) >= abs(pooled[: len(after)].sum()) * (1 - 1e-9)
    return bool(as_far.mean() < 1 - LEVEL)
