"""A continuous action, such as steering, put into a few named ranges."""

import math
from collections.abc import Sequence

import numpy as np

from mimica.data.bins import bin_bounds, bin_indices, quantile_cuts
from mimica.data.column_mapping import Cuts
from mimica.data.column_names import folded
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import MAX_ACTIONS, as_text
from mimica.data.wording import count, exact, listing

DEFAULT_RANGES, DEFAULT_RANGES_PER_PART, MAX_RANGES = 5, 3, 20
MAX_DISCRETE_FRACTIONS, MAX_DISCRETE_CODES = 12, 40
LEVELS = {
    2: ("low", "high"),
    3: ("low", "middle", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "middle", "high", "very high"),
}
RANGES_NOTE = "The action is a measurement"
GRADUAL_STEP_SHARE = 0.25
"""A whole number whose steps are under this share of what they would be in no order is a measurement, not a code."""


def is_continuous(column: Column) -> bool:
    if not column.is_number:
        return False
    numbers = column.data[np.isfinite(column.data)]
    distinct = len(np.unique(numbers))
    if distinct <= MAX_DISCRETE_FRACTIONS or (numbers != np.floor(numbers)).any():
        return distinct > MAX_DISCRETE_FRACTIONS
    steps, jumps = (np.abs(np.diff(order)) for order in (numbers, np.random.default_rng(0).permutation(numbers)))
    is_gradual = np.median(steps[steps > 0]) < GRADUAL_STEP_SHARE * np.median(jumps[jumps > 0])
    drifts = distinct > MAX_DISCRETE_CODES and (is_gradual or numbers.min() <= -MAX_DISCRETE_CODES / 2)
    return bool(drifts or distinct > MAX_ACTIONS)


def cuts_for(columns: Sequence[Column], ranges: int | None) -> Cuts:
    """Choose the cuts of each number column. If `ranges` is None, only continuous ones are cut; if 0, none."""
    if ranges is None:
        measured = [column for column in columns if is_continuous(column)]
        ranges = DEFAULT_RANGES if len(measured) == 1 else DEFAULT_RANGES_PER_PART
    else:
        measured = [c for c in columns if ranges and c.is_number and len(np.unique(c.data)) > ranges]
    return tuple((column.name, tuple(quantile_cuts(column.data, ranges).tolist())) for column in measured)


def cuts_among(cuts: Cuts, columns: Sequence[Column]) -> Cuts:
    """Another log's cuts, for those of these columns that have the same names in any letter case."""
    by_name = {folded(name): edges for name, edges in cuts}
    return tuple((column.name, by_name[folded(column.name)]) for column in columns if folded(column.name) in by_name)


def bin_into_ranges(column: Column, cuts: Sequence[float]) -> Column:
    """Bin a number column into named ranges, such as "low (under 3)"."""
    levels = LEVELS.get(len(cuts) + 1) or [f"level {number}" for number in range(1, len(cuts) + 2)]
    names = tuple(f"{level} ({_range_words(*bounds)})" for level, bounds in zip(levels, bin_bounds(cuts), strict=True))
    numbers = column.coerced(Feature(column.name, Kind.NUMBER))
    return Column(Feature(column.name, Kind.CATEGORY, names), bin_indices(numbers, np.array(cuts)).astype(np.int32))


def _range_words(low: float, high: float) -> str:
    if low == -math.inf:
        return "any" if high == math.inf else f"under {as_text(high)}"
    return f"{as_text(low)} or more" if high == math.inf else f"{as_text(low)} to {as_text(high)}"


def ranges_note(cuts: Cuts) -> str:
    described = [f"“{name}” into {count(len(edges) + 1, 'range')}" for name, edges in cuts]
    parted = f", parted at {listing(list(map(exact, cuts[0][1])))}" if len(cuts) == 1 else ""
    return f"{RANGES_NOTE}, so Mimic put {listing(described, most=4)}{parted}. The companion answers with a range."
