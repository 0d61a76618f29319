"""A tree's thresholds as they are shown: rounded, wherever the further digits make no difference to the reader."""

import math
from collections.abc import Iterable

import numpy as np

from mimica.data.schema import Floats
from mimica.data.values import Value
from mimica.data.wording import FEWEST_DIGITS, shortest

MOST_MISPLACED = 0.01
"""The share of a test's pairs that may lie between its threshold and the rounded one."""


def rounding_limits(threshold: float, numbers: Floats, others: Iterable[float]) -> tuple[float, ...]:
    """The numbers that a threshold must not be rounded past.

    `numbers` are those of the pairs that it splits. `others` are the feature's thresholds above and below it in the
    tree: each keeps to its own half of the gap, so they are shown in their true order.
    """
    known = np.sort(numbers[~np.isnan(numbers)])
    place, spare = int(np.searchsorted(known, threshold)), int(MOST_MISPLACED * len(known))
    ends = np.clip([place - 1 - spare, place + spare], 0, len(known) - 1)
    limits = [*(known[ends].tolist() if len(known) else ()), *(threshold / 2 + other / 2 for other in others)]
    # A large tree has hundreds, and only the nearest on each side can be passed first.
    below = max((limit for limit in limits if limit <= threshold), default=None)
    above = min((limit for limit in limits if limit >= threshold), default=None)
    return tuple(limit for limit in (below, above) if limit is not None)


def short_threshold(threshold: float, limits: Iterable[float], value: Value) -> float:
    """The rounded threshold. A state's `value` stays on its side, to however many digits that is shown."""
    is_number = isinstance(value, float) and math.isfinite(value)
    as_shown = {float(f"{value:.{digits}g}") for digits in range(FEWEST_DIGITS, 18)} if is_number else ()
    return shortest(threshold, [*limits, *as_shown])
