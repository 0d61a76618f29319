"""Scopes for a rejection that agrees with the player, judged by how many of the companion's mistakes they mend."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mimica.data.conditions import Conditions, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.rows import distinct
from mimica.data.schema import Ints, Mask
from mimica.teaching.boxes import BoxSearch, sides

SIDE_PRICE = 1.0
"""How many mended mistakes each side of a box must bring, so that the simpler of two boxes wins."""
FEWEST_STRETCHES = 3
"""A box must mend mistakes in this many stretches, or it only fits the one that was judged."""


@dataclass(frozen=True, eq=False)
class Mending:
    """A rejection, tried on the player's pairs as answered by companions that did not learn from them."""

    verdict: Verdict
    pairs: PairTable
    stretch: Ints
    chosen: Mask
    """Where the rejected action is the answer."""
    next_choice: Ints
    """The code of the answer there, with that action barred."""

    def _did(self, action: str | None) -> Mask:
        did: Mask = self.pairs.action.data == self.pairs.action.feature.code(action)
        return did

    def _gains(self, named: bool) -> Ints:
        """By pair: 1 where the answer becomes the player's, and -1 where it stops being so.

        The rejected action gives way to the one that the designer `named`, or else to the learner's next choice.
        """
        mended = self._did(self.verdict.instead) if named else self.pairs.action.data == self.next_choice
        gains: Ints = self.chosen * (mended.astype(int) - self._did(self.verdict.action))
        return gains

    def _net(self, scope: Conditions, named: bool) -> int:
        return int(self._gains(named)[rows_where(scope, self.pairs)].sum())

    def prefers_named(self, scope: Conditions) -> bool:
        """Whether the designer's pick mends more across a scope than the learner's next choice, by more than luck."""
        if self.verdict.instead is None:
            return False
        lead = (self._gains(True) - self._gains(False))[rows_where(scope, self.pairs)]
        return bool(lead.sum() > np.sqrt(np.count_nonzero(lead)))

    def worth(self, scope: Conditions) -> float:
        """Mistakes mended, less right answers spoiled and the price of the conditions."""
        return self._net(scope, self.prefers_named(scope)) - SIDE_PRICE * sum(map(sides, scope))

    def best_box(self, starts: Sequence[Conditions]) -> Conditions | None:
        """The box round the judged state that is worth the most, climbing from each start."""
        search, found = BoxSearch(self.pairs, self.verdict.state, SIDE_PRICE), []
        for named in (False, True) if self.verdict.instead else (False,):
            gains = self._gains(named)
            # The companion that plays has learned every pair, so it may be right wherever the player did the action.
            # The pairs of one stretch are much alike, and count for less than as many apart.
            weights = (gains - self._did(self.verdict.action)) / np.sqrt(np.bincount(self.stretch)[self.stretch])
            for box, gathered in (search.best(start, weights) for start in starts):
                mended = rows_where(box, self.pairs) & (gains > 0)
                if box and gathered > 0 and distinct(self.stretch[mended]) >= FEWEST_STRETCHES:
                    found.append(box)
        return max(found, key=self.worth, default=None)
