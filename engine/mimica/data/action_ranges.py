"""Telling a measurement from a code, and putting one into a few ranges that are actions, as `--ranges` asks."""

import math
from collections.abc import Sequence

import numpy as np

from mimica.data.bins import bin_bounds, bin_indices, quantile_cuts
from mimica.data.column_mapping import Cuts
from mimica.data.column_names import folded
from mimica.data.schema import Column, Feature, Floats, Kind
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
AT_REST, OFTEN_AT_REST = 1e-9, 0.05
"""Numbers this close to zero are a range of their own, if they are this share of all."""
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
    """Choose the cuts of each number column. If `ranges` is 0, none is cut.

    None is for a session that was stored with ranges though it asked for no number of them: its continuous ones are.
    """
    if ranges is None:
        measured = [column for column in columns if is_continuous(column)]
        ranges = DEFAULT_RANGES if len(measured) == 1 else DEFAULT_RANGES_PER_PART
    else:
        measured = [c for c in columns if ranges and c.is_number and len(np.unique(c.data)) > ranges]
    return tuple((column.name, _cuts(column.data[np.isfinite(column.data)], ranges)) for column in measured)


def _cuts(numbers: Floats, ranges: int) -> tuple[float, ...]:
    """Cuts for ranges that are about equally common, but for zero, which is one by itself where it is common."""
    moving = numbers[np.abs(numbers) >= AT_REST]
    sides = [side for side in (moving[moving < 0], moving[moving > 0]) if len(side)]
    if not sides or len(moving) > (1 - OFTEN_AT_REST) * len(numbers) or ranges <= len(sides):
        return tuple(quantile_cuts(np.where(np.abs(numbers) < AT_REST, 0.0, numbers), ranges).tolist())
    fewer, more = (ranges - 1) // len(sides), ranges - 1 - (len(sides) - 1) * ((ranges - 1) // len(sides))
    shares = zip(sorted(sides, key=len, reverse=True), (more, fewer), strict=False)
    cuts = ([math.copysign(AT_REST, side[0]), *quantile_cuts(side, n).tolist()] for side, n in shares)
    return tuple(sorted(cut for side in cuts for cut in side))


def cuts_among(cuts: Cuts, columns: Sequence[Column]) -> Cuts:
    """Another log's cuts, for those of these columns that have the same names in any letter case."""
    by_name = {folded(name): edges for name, edges in cuts}
    return tuple((column.name, by_name[folded(column.name)]) for column in columns if folded(column.name) in by_name)


def bin_into_ranges(column: Column, cuts: Sequence[float]) -> Column:
    """Bin a number column into named ranges, such as "low (under 3)"."""
    ranges = zip(_levels(cuts), bin_bounds(cuts), strict=True)
    names = tuple(f"{level} ({'0' if level == 'zero' else _range_words(*bounds)})" for level, bounds in ranges)
    numbers = column.coerced(Feature(column.name, Kind.NUMBER))
    return Column(Feature(column.name, Kind.CATEGORY, names), bin_indices(numbers, np.array(cuts)).astype(np.int32))


def _levels(cuts: Sequence[float]) -> Sequence[str]:
    numbered = [f"level {number}" for number in range(1, len(cuts) + 2)]
    if AT_REST not in map(abs, cuts):
        return LEVELS.get(len(numbered), numbered)
    below = sum(cut < 0 for cut in cuts)
    if max(below, above := len(cuts) - below) > 2:
        return [*numbered[:below], "zero", *numbered[below + 1 :]]
    return [*["very low", "low"][2 - below :], "zero", *["high", "very high"][:above]]


def _range_words(low: float, high: float) -> str:
    if low == AT_REST and high == math.inf:
        return "over 0"
    low, high = (0.0 if abs(edge) == AT_REST else edge for edge in (low, high))
    if low == -math.inf:
        return "any" if high == math.inf else f"under {as_text(high)}"
    return f"{as_text(low)} or more" if high == math.inf else f"{as_text(low)} to {as_text(high)}"


def ranges_note(cuts: Cuts) -> str:
    described = [f"“{name}” into {count(len(edges) + 1, 'range')}" for name, edges in cuts]
    edges = dict.fromkeys(0.0 if abs(edge) == AT_REST else edge for _, own in cuts for edge in own)
    parted = f", split at {listing(list(map(exact, edges)))}" if len(cuts) == 1 else ""
    return f"{RANGES_NOTE}, so Mimic put {listing(described, most=4)}{parted}. The companion answers with a range."
