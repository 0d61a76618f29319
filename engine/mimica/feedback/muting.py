"""Pairs that a designer has told it not to learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.events import Mute
from mimica.core.schema import Ints, Mask


def spans_of(rows: Ints) -> tuple[tuple[int, int], ...]:
    runs = np.split(rows := np.unique(rows), np.flatnonzero(np.diff(rows) > 1) + 1)
    return tuple((int(run[0]), int(run[-1]) + 1) for run in runs if len(run))


def silenced(mute: Mute, cases: Cases) -> Mask:
    mask = np.isin(cases.agent.data, [cases.agent.feature.code(player) for player in mute.players])
    for first, end in mute.spans:
        mask[first:end] = True
    return mask & ~cases.marked(Mark.COMPANION)


def muted(cases: Cases, mutes: Sequence[Mute]) -> Cases:
    if not mutes:
        return cases
    marks = cases.marks.copy()
    for mute in mutes:
        marks[silenced(mute, cases)] |= Mark.MUTED.value
    return replace(cases, marks=marks)
