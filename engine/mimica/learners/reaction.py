"""Teaching each state with the action that the player took a reaction time later."""

from dataclasses import replace

import numpy as np

from mimica.data.pair_table import Mark, PairTable


def with_reaction(pairs: PairTable, steps: int) -> PairTable:
    """The pairs, each with its agent's action of so many steps later. One that has no such action is muted."""
    if not steps:
        return pairs
    following, later = np.full(len(pairs) + 1, -1), np.arange(len(pairs))
    rows = np.flatnonzero((pairs.previous >= 0) & pairs.teaches())
    following[pairs.previous[rows]] = rows
    for _ in range(steps):
        later = following[later]
    marks = np.where(later < 0, pairs.marks | Mark.MUTED.value, pairs.marks)
    later = np.where(later < 0, np.arange(len(pairs)), later)
    return replace(pairs, action=pairs.action.take(later), context=pairs.context.take(later), marks=marks)
