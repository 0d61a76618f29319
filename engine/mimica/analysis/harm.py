"""Stretches of play in which the player lost much of their health.

A companion that copies such play agrees with the player, so no search for differences finds it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.rows import group_rows
from mimica.data.schema import Column, Ints
from mimica.data.wording import rounded
from mimica.readers.non_inputs.evidence import tokens_of

HEALTH = frozenset({"hp", "health", "hitpoints", "hit points", "life"})
OWN = frozenset({"own", "my", "self", "player", "hero", "agent", "current", "cur", "stats", "pct", "percent"})
"""Words that may stand beside a name for health. With any other, as in `enemy_hp`, it may be somebody else's."""
LARGE_SHARE = 0.5


class Harm(NamedTuple):
    """One stretch, and the health at each end of it."""

    rows: Ints
    feature: str
    before: float
    after: float

    @property
    def words(self) -> str:
        return f"{self.feature} fell from {rounded(self.before)} to {rounded(self.after)}"


def find_harm(played: PairTable) -> Iterator[Harm]:
    """The player's stretches over which their health fell by at least half of the most that it ever was."""
    health = next(filter(_is_own_health, played.columns), None)
    if health is None:
        return
    numbers, starts = health.data, played.stretch_start
    most = numbers[np.isfinite(numbers)].max(initial=0)
    if most <= 0:
        return
    is_hurt = numbers[starts] - numbers >= LARGE_SHARE * most
    for rows in group_rows(np.flatnonzero(np.isin(starts, starts[is_hurt]) & played.teaches()), starts):
        before, after = float(numbers[rows[0]]), float(numbers[rows[-1]])
        if before - after >= LARGE_SHARE * most:
            yield Harm(rows, health.name, before, after)


def _is_own_health(column: Column) -> bool:
    return column.is_number and " ".join(word for word in tokens_of(column.name) if word not in OWN) in HEALTH
