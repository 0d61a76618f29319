"""Measures of how like the player some choices are."""

import math
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints, Mask

FROZEN_CHANGE_RATE = 0.25
"""A companion that changes action less than this often, for each time that the player does, has frozen."""


class Scores(NamedTuple):
    """How well some choices match the player's. A score is NaN where there was nothing to score."""

    accuracy: float
    balanced_accuracy: float
    """The mean, over the actions that the player took, of how often each was matched."""
    change_accuracy: float
    """The accuracy where the player's action differs from the one before."""
    change_rate: float
    """How often it changes action, for each time that the player does."""

    @property
    def is_frozen(self) -> bool:
        return self.change_rate < FROZEN_CHANGE_RATE


def score_choices(done: Ints, chosen: Ints, before: Ints, previous: Ints) -> Scores:
    """Score choices. `before` is the player's action before each row, and `previous` its row here. Either may be -1."""
    right, follows = done == chosen, previous >= 0
    totals = np.bincount(done)
    by_action = np.bincount(done, right)[totals > 0] / totals[totals > 0]
    switches, player_switches = (int((follows & (codes != codes[previous])).sum()) for codes in (chosen, done))
    changed: Mask = (before >= 0) & (before != done)
    change_rate = switches / player_switches if player_switches else math.nan
    return Scores(_mean(right), _mean(by_action), _mean(right[changed]), change_rate)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else math.nan


def rows_before(pairs: PairTable) -> Ints:
    """Each agent's row before, even across the end of an episode, or -1."""
    order, before = np.argsort(pairs.actor, kind="stable"), np.full(len(pairs), -1)
    follows = pairs.actor[order[1:]] == pairs.actor[order[:-1]]
    before[order[1:][follows]] = order[:-1][follows]
    return before


def actions_before(pairs: PairTable) -> Ints:
    """The action in each of `rows_before`, or -1."""
    before = rows_before(pairs)
    return np.where(before < 0, -1, pairs.action.data[before])
