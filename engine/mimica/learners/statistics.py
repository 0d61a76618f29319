"""How spread out a feature is, and how much it says about the action."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.bins import count_table, quantile_cuts
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Floats, Ints

INFORMATION_BINS = 10
ONE_WAY, MIN_RETURNS = 0.9, 3
SAMPLED_VALUES, FEWEST_SAMPLED, MOST_SAMPLED = 100_000, 200, 2000


def sample_rows(pairs: PairTable) -> Ints:
    """Few enough rows to go through at each moment that is explained. They are the same each time."""
    size = min(max(SAMPLED_VALUES // max(len(pairs.columns), 1), FEWEST_SAMPLED), MOST_SAMPLED)
    if len(pairs) <= size:
        return np.arange(len(pairs))
    return np.sort(np.random.default_rng(0).choice(len(pairs), size, replace=False))


def total_bits(counts: NDArray[Any]) -> Any:
    """Entropy times the number of pairs, along the last axis."""
    total = counts.sum(axis=-1)
    return total * np.log2(np.maximum(total, 1)) - (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)


def information_gain(table: Ints) -> float:
    """In bits, for a table of counts by branch and action."""
    saved = total_bits(table.sum(axis=0)) - total_bits(table).sum()
    return max(0.0, float(saved / max(table.sum(), 1)))


def mean_and_std(numbers: Floats) -> tuple[float, float]:
    """The mean and standard deviation of the finite values, safe from overflow."""
    finite = numbers[np.isfinite(numbers)]
    if not len(finite) or finite.min() == finite.max():
        return (float(finite[0]) if len(finite) else 0.0), 0.0
    size = float(np.abs(finite).max())
    return float((finite / size).mean()) * size, float((finite / size).std()) * size


def is_one_way(values: Floats) -> bool:
    """Whether a number is a clock or a score, which always outgrows what was seen.

    Gold also mostly rises, but unlike a clock it keeps coming back down.
    """
    rises, falls = int((values[1:] > values[:-1]).sum()), int((values[1:] < values[:-1]).sum())
    return max(rises, falls) >= ONE_WAY * (rises + falls) and min(rises, falls) < MIN_RETURNS


def information(column: Column, pairs: PairTable) -> tuple[float, bool]:
    """Bits that a feature gives about the action, less what chance would give, and whether it varies."""
    cuts = quantile_cuts(column.data, INFORMATION_BINS) if column.is_number else None
    table = count_table(column, cuts, pairs.action)
    n_slots, n_actions = np.count_nonzero(table.any(axis=1)), np.count_nonzero(table.any(axis=0))
    if n_slots < 2:
        return 0.0, False
    by_chance = (n_slots - 1) * (n_actions - 1) / (2 * len(pairs) * math.log(2))
    return max(0.0, information_gain(table) - by_chance), True
