"""Measures of how like the player some choices are."""

import math
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints, Mask

FROZEN = 0.25
"""A companion that changes action less than this often, for each time that the player does, has frozen."""


class Scores(NamedTuple):
    """NaN where there was nothing to score."""

    accuracy: float
    balanced_accuracy: float
    """The mean, over the actions that the player took, of how often each was matched."""
    change_accuracy: float
    """Where the player's action differs from the one before."""
    change_rate: float
    """How often it changes action, for each time that the player does."""

    @property
    def is_frozen(self) -> bool:
        return self.change_rate < FROZEN


def scored(done: Ints, chosen: Ints, before: Ints, previous: Ints) -> Scores:
    """`before` is the player's action before each row, and `previous` the row of it among these. Either may be -1."""
    right, follows = done == chosen, previous >= 0
    totals = np.bincount(done)
    by_action = np.bincount(done, right)[totals > 0] / totals[totals > 0]
    its, players = (int((follows & (codes != codes[previous])).sum()) for codes in (chosen, done))
    changed: Mask = (before >= 0) & (before != done)
    return Scores(_mean(right), _mean(by_action), _mean(right[changed]), its / players if players else math.nan)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan


def rows_before(pairs: PairTable) -> Ints:
    """Each agent's row before, even across the end of an episode, or -1."""
    order, before = np.argsort(pairs.lane, kind="stable"), np.full(len(pairs), -1)
    follows = pairs.lane[order[1:]] == pairs.lane[order[:-1]]
    before[order[1:][follows]] = order[:-1][follows]
    return before


def actions_before(pairs: PairTable) -> Ints:
    """The action in each of `rows_before`, or -1."""
    before = rows_before(pairs)
    return np.where(before < 0, -1, pairs.action.data[before])
