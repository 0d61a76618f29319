"""Teaching each state with the action that the player took a reaction time later."""

from dataclasses import replace

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Ints, Mask


def later_rows(pairs: PairTable, steps: int) -> Ints:
    """For each pair, the row of the same agent's pair so many steps later, or -1."""
    following, later = np.full(len(pairs) + 1, -1), np.arange(len(pairs))
    rows = np.flatnonzero((pairs.previous >= 0) & pairs.teaches())
    following[pairs.previous[rows]] = rows
    for _ in range(steps):
        later = following[later]
    return later


def with_reaction(pairs: PairTable, steps: int, among: Mask | bool = True) -> PairTable:
    """The pairs, each with its agent's action of so many steps later. One with none `among` them is muted."""
    if not steps:
        return pairs
    later = later_rows(pairs, steps)
    later[~np.broadcast_to(among, len(pairs))[later]] = -1
    marks = np.where(later < 0, pairs.marks | Mark.MUTED.value, pairs.marks)
    later = np.where(later < 0, np.arange(len(pairs)), later)
    return replace(pairs, action=pairs.action.take(later), context=pairs.context.take(later), marks=marks)
