"""How far a verdict holds beyond its own state. It is all literal conditions, so it outlives retraining."""

import msgspec
import numpy as np

from mimica.data.conditions import Conditions, all_hold, rows_where
from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints, Mask
from mimica.data.values import State


class Branch(msgspec.Struct, frozen=True, omit_defaults=True):
    """A replacement for a rejected action, and the conditions under which it applies."""

    when: Conditions
    action: str
    named: bool = False
    """Whether a designer named it, where the player does something else."""


class Reach(msgspec.Struct, frozen=True):
    """The states in which a verdict holds, and what replaces a rejected action there."""

    scope: Conditions
    unless: tuple[Conditions, ...] = ()
    """Parts of the scope that are left as they were."""
    stand_in: tuple[Branch, ...] = ()
    """What the player does elsewhere, to replace a rejected action. The first branch that holds applies."""
    learns: bool = False
    """Whether the verdict's reinforcement pair is learned at once, which can change answers beyond the scope."""
    is_close: bool = False
    """Whether the scope is the verdict's own state, or a box that Mimic drew close round it. Such a scope says where
    the verdict was given, and not which features matter."""
    repeats: bool = False
    """Whether the verdict's reinforcement pair repeats a recorded one, and so teaches nothing. Counted twice, that pair
    would tip its leaf, and spoil answers that the verdict has no quarrel with."""

    def holds(self, state: State) -> bool:
        return all_hold(self.scope, state) and not any(all_hold(part, state) for part in self.unless)

    def mask(self, pairs: PairTable) -> Mask:
        mask = rows_where(self.scope, pairs)
        for part in self.unless:
            mask &= ~rows_where(part, pairs)
        return mask

    def standing_in(self, state: State) -> Branch | None:
        return next((branch for branch in self.stand_in if all_hold(branch.when, state)), None)

    def branches(self, pairs: PairTable) -> Ints:
        """The index of the branch that applies to each row, or one past the last."""
        places = np.full(len(pairs), len(self.stand_in))
        for place, branch in reversed(list(enumerate(self.stand_in))):
            places[rows_where(branch.when, pairs)] = place
        return places
