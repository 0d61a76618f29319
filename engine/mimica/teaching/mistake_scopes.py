"""Scopes for a rejection that agrees with the player, scored by how many of the companion's mistakes they fix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mimica.data.conditions import Conditions, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.rows import count_distinct
from mimica.data.schema import Ints, Mask
from mimica.teaching.boxes import BoxSearch, sides

SIDE_PRICE = 1.0
"""How many mistakes each side of a box must fix, so that the simpler of two boxes wins."""
MIN_STRETCHES = 3
"""A box must fix mistakes in this many stretches, or it only fits the one that was judged."""


@dataclass(frozen=True, eq=False)
class MistakeScorer:
    """Scores a rejection's scopes on the player's pairs, as answered by companions that did not learn from them."""

    verdict: Verdict
    pairs: PairTable
    stretch: Ints
    chosen: Mask
    """Where the rejected action is the answer."""
    next_choice: Ints
    """The code of the answer there, with that action barred."""

    def _gains(self, named: bool) -> Ints:
        """By pair: 1 where the answer becomes the player's, and -1 where it stops being so.

        The rejected action gives way to the one that the designer `named`, or else to the learner's next choice.
        """
        fixed = self.pairs.has_action(self.verdict.instead) if named else self.pairs.action.data == self.next_choice
        gains: Ints = self.chosen * (fixed.astype(int) - self.pairs.has_action(self.verdict.action))
        return gains

    def prefers_named(self, scope: Conditions) -> bool:
        """Whether the designer's pick fixes significantly more across a scope than the learner's next choice."""
        if self.verdict.instead is None:
            return False
        lead = (self._gains(True) - self._gains(False))[rows_where(scope, self.pairs)]
        return bool(lead.sum() > np.sqrt(np.count_nonzero(lead)))

    def score(self, scope: Conditions) -> float:
        """Mistakes fixed, less right answers spoiled and the price of the conditions."""
        net = int(self._gains(self.prefers_named(scope))[rows_where(scope, self.pairs)].sum())
        return net - SIDE_PRICE * sum(map(sides, scope))

    def best_box(self, starts: Sequence[Conditions]) -> Conditions | None:
        """The box round the judged state that scores the most, climbing from each start."""
        search, found = BoxSearch(self.pairs, self.verdict.state, SIDE_PRICE), []
        was_done = self.pairs.has_action(self.verdict.action)
        for named in (False, True) if self.verdict.instead else (False,):
            gains = self._gains(named)
            # The companion that plays has learned every pair, so it may be right wherever the player did the action.
            # The pairs of one stretch are much alike, and count for less than as many apart.
            weights = (gains - was_done) / np.sqrt(np.bincount(self.stretch)[self.stretch])
            for box, gathered in (search.best(start, weights) for start in starts):
                fixed = rows_where(box, self.pairs) & (gains > 0)
                if box and gathered > 0 and count_distinct(self.stretch[fixed]) >= MIN_STRETCHES:
                    found.append(box)
        return max(found, key=self.score, default=None)
