"""The player's habit behind a rejected action: where it holds, and where within that the action is right anyway."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.data.conditions import Conditions, all_hold, merge, opposite, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.reach import Reach
from mimica.data.schema import Floats, Ints, Mask
from mimica.teaching.boxes import BoxSearch
from mimica.teaching.small_scopes import halves
from mimica.teaching.stand_in import StandIn
from mimica.util.errors import Progress

SIDE_PRICE, FULL_PRICE_PAIRS = 4.0, 400
DILUTION = 0.6
"""How common the action is taken to be around a box, as a share of how common it is in the state's leaf."""
EXPLAINED_WEIGHT = 0.05
"""The weight of a pair that the stand-in or an earlier rejection accounts for. Any other weighs 1."""
MAX_SEARCHES, SLIVER_PAIRS = 3, 8
MOSTLY_HABIT = 0.75
MAX_EXCEPTIONS = 4
MAX_UNPROTECTED = 0.005
"""The share of all pairs that may be right, and yet in none of the exceptions."""


@dataclass(frozen=True, eq=False)
class BadHabit:
    """A box of states in which the player does a rejected action, and the mask of that habit's pairs."""

    table: PairTable
    box: Conditions
    pairs: Mask
    covered: Mask
    """The pairs that earlier rejections reach."""
    stand_in: StandIn
    rejections: Sequence[Verdict]
    """The rejections of this action, the newest last."""

    @cached_property
    def _leaves(self) -> Ints:
        return self.stand_in.tree.final_nodes(self.table)

    @cached_property
    def _right_leaves(self) -> list[int]:
        """The leaves where the player does the action outside the habit too, unless rejected there twice."""
        rejected = Counter(self.stand_in.leaf(verdict.state) for verdict in self.rejections)
        sizes = Counter(self._leaves[self.pairs].tolist())
        return [leaf for leaf, _ in sizes.most_common() if self.stand_in.keeps(leaf) and rejected[leaf] < 2]

    @cached_property
    def right(self) -> Mask:
        return np.isin(self._leaves, self._right_leaves)

    @property
    def is_clear(self) -> bool:
        """Whether it can be told from the places where the action is right, with the rejected state on its side."""
        unprotected = self.pairs & self.right & ~self._excepted(self._exceptions)
        is_right_here = self.stand_in.leaf(self.rejections[-1].state) in self._right_leaves
        return not is_right_here and bool(unprotected.mean() <= MAX_UNPROTECTED)

    def outline(self) -> tuple[Conditions, tuple[Conditions, ...]]:
        """The scope and its exceptions. An exception of one condition reads better as a side of the scope."""
        state, scope, unless = self.rejections[-1].state, list(self.box), []
        for part in self._exceptions:
            if all_hold(part, state):
                continue
            side = opposite(part[0]) if len(part) == 1 else None
            scope += [side] if side else []
            unless += [] if side else [part]
        return tuple(merge(scope)), tuple(unless)

    def _excepted(self, parts: Sequence[Conditions]) -> Mask:
        return ~Reach((), tuple(parts)).mask(self.table)

    @cached_property
    def _exceptions(self) -> list[Conditions]:
        """The parts of the box where the action is right, largest first, each in the fewest conditions needed."""
        tree, parts = self.stand_in.tree, list[Conditions]()
        wrong = self.table.take(self.pairs & ~self.right)
        for leaf in self._right_leaves:
            if len(parts) == MAX_EXCEPTIONS or self._excepted(parts)[self.pairs & (self._leaves == leaf)].all():
                continue
            part = [half for condition in tree.rule(leaf) for half in halves(condition)]
            for condition in reversed(list(part)):
                shorter = [other for other in part if other is not condition]
                if shorter and not rows_where(shorter, wrong).any():
                    part = shorter
            parts.append(tuple(map(tree.simplified, merge(part))))
        return parts


def find_habit(
    table: PairTable, relevant: Mask, leaf: Conditions, verdict: Verdict, earlier: Sequence[Verdict], progress: Progress
) -> BadHabit:
    """Search for the habit's box. If it runs on into play where the action is right, search again without that."""
    done = table.has_action(verdict.action)
    here = done[rows_where(leaf, table)]
    covered, explained = np.zeros(len(table), bool), np.zeros(len(table), bool)
    for rejection in earlier:
        reached = rejection.reach.mask(table)
        covered |= reached
        if rejection.stand_in:
            explained |= reached
    purity = min((here.sum() + 1) / (len(here) + 2), 0.95)
    search = BoxSearch(table, verdict.state, SIDE_PRICE * min(1, len(table) / FULL_PRICE_PAIRS))
    found: list[BadHabit] = []
    for attempt in range(MAX_SEARCHES):
        progress("Looking for the habit", attempt / MAX_SEARCHES)
        weights = _log_odds_weights(done, explained, purity, DILUTION * purity)
        loose = search.best((), _log_odds_weights(done, explained, purity, min(done.mean(), DILUTION * purity)))[0]
        box, score = max((search.best(start, weights) for start in (leaf, loose)), key=lambda scored: scored[1])
        pairs = rows_where(box, table) & relevant
        # Where no box pays for its sides, the cheapest is a sliver of any one number, which means nothing.
        if not (box and pairs.any()) or (score <= 0 and pairs.sum() <= SLIVER_PAIRS):
            box, pairs = leaf, rows_where(leaf, table) & relevant
        if found and (pairs == found[-1].pairs).all():
            break
        stand_in = StandIn.of(table, pairs, verdict.action, progress)
        found.append(habit := BadHabit(table, box, pairs, covered, stand_in, (*earlier, verdict)))
        if (pairs & ~habit.right).sum() >= MOSTLY_HABIT * pairs.sum():
            break
        explained = explained | (pairs & habit.right)
    return found[-1]


def _log_odds_weights(done: Mask, explained: Mask, inside: float, outside: float) -> Floats:
    """The log-odds that each pair is where the action has the first share, and not the second."""
    log_odds = math.log(inside / max(outside, 1e-6)) * np.where(explained, EXPLAINED_WEIGHT, 1)
    return np.where(done, log_odds, math.log((1 - inside) / (1 - outside)))
