"""Round thresholds, and the bins that they make of a number."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.schema import MISSING, Column, Floats, Ints

ROWS_IN_CACHE = 2**16


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    middle = low / 2 + high / 2
    if math.isfinite(middle) and low < high:
        coarsest = -math.ceil(math.log10(max(abs(low), abs(high))))
        for digits in range(max(coarsest, -307), coarsest + 18):
            try:
                # Between 4 and 5 the middle rounds down to 4, which is out, though 5 is in.
                for candidate in (round(middle, digits), round(high, digits)):
                    if low < candidate <= high:
                        return candidate
            except OverflowError:
                continue
    return high


def threshold_between(below: float, above: float) -> float:
    """A round number that parts two neighbouring values and keeps clear of both."""
    if above == math.inf and math.isfinite(below):
        above = below + max(1.0, abs(below))
    if below.is_integer() and above - below == 1:
        return above
    margin = above / 4 - below / 4
    threshold = roundest(below + margin, above - margin) if math.isfinite(margin) else above
    return threshold if below < threshold <= above else above


def quantile_cuts(numbers: Floats, most_bins: int) -> Floats:
    """Round cuts that make bins of about equal counts, or a bin per value where those are few."""
    ordered = np.sort(numbers)
    ordered = ordered[: np.searchsorted(ordered, np.inf, side="right")]
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) < most_bins:
        return np.array([threshold_between(*ordered[step : step + 2].tolist()) for step in steps])
    cuts = set()
    for place in range(1, most_bins):
        low, high = (float(ordered[int((place + side) * len(ordered) / most_bins)]) for side in (-0.2, 0.2))
        if low < high:
            cuts.add(roundest(low, high))
            continue
        # One value fills this quantile, so it gets a bin to itself.
        after = int(np.searchsorted(ordered[steps], low))
        for step in steps[max(after - 1, 0) : after + 1]:
            cuts.add(threshold_between(*ordered[step : step + 2].tolist()))
    return np.array(sorted(cuts))


def bin_indices(column: Column, cuts: Floats | None) -> Ints:
    """Each row's bin, or its code if there are no cuts. Missing values get `MISSING`. At most 126 cuts."""
    if cuts is None:
        return column.data
    # With so few cuts, comparing against each is several times faster than a binary search.
    data = column.data
    slot: NDArray[np.int8] = np.isnan(data) * np.int8(MISSING)
    for start in range(0, len(slot), ROWS_IN_CACHE):
        block, numbers = slot[start : start + ROWS_IN_CACHE], data[start : start + ROWS_IN_CACHE]
        for cut in cuts:
            block += (numbers >= cut).view(np.int8)
    return slot


def bin_bounds(cuts: Any) -> list[tuple[float, float]]:
    return list(itertools.pairwise([-math.inf, *map(float, cuts), math.inf]))


def count_table(column: Column, cuts: Floats | None, action: Column) -> Ints:
    """Count pairs by slot and action. Missing values are in the last row, which `MISSING` indexes."""
    n_rows = 1 + (len(column.feature.values) if cuts is None else len(cuts) + 1)
    n_actions = len(action.feature.values)
    cells = (bin_indices(column, cuts).astype(np.intp) + 1) * n_actions + action.data
    return np.roll(np.bincount(cells, minlength=n_rows * n_actions).reshape(n_rows, n_actions), -1, axis=0)
