"""Pairs that a designer has told it not to learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mimica.data.characters import ALL_ROWS, OwnRows
from mimica.data.events import Mute
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Ints, Mask


def spans_of(rows: Ints) -> tuple[tuple[int, int], ...]:
    runs = np.split(rows := np.unique(rows), np.flatnonzero(np.diff(rows) > 1) + 1)
    return tuple((int(run[0]), int(run[-1]) + 1) for run in runs if len(run))


def muted_rows(mute: Mute, pairs: PairTable, own: OwnRows = ALL_ROWS) -> Mask:
    mask = np.isin(pairs.agent.data, [pairs.agent.feature.code(player) for player in mute.players])
    for first, end in mute.spans:
        mask[own.before(first) : own.before(end)] = True
    return mask & ~pairs.marked(Mark.COMPANION)


def apply_mutes(pairs: PairTable, mutes: Sequence[Mute]) -> PairTable:
    if not mutes:
        return pairs
    marks = pairs.marks.copy()
    for mute in mutes:
        marks[muted_rows(mute, pairs)] |= Mark.MUTED.value
    return replace(pairs, marks=marks)
