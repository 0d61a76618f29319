"""Searching for the box round a state that gathers the most weight in the fewest words."""

import math
from collections.abc import Iterable

import numpy as np

from mimica.data.conditions import Condition, Conditions, OneOf, merge
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.values import State
from mimica.teaching.box_sides import BestSides, RangeFinder, ValueSetFinder

MAX_CLIMB_STEPS = 24

_Box = dict[str, Condition]


def sides(condition: Condition) -> int:
    """The number of bounds that a condition gives a reader to take in."""
    if isinstance(condition, OneOf):
        return 1
    return max((condition.low > -math.inf) + (condition.high < math.inf), 1)


class BoxSearch:
    """Hill-climbs to the box whose pairs weigh most, less a price for each side. Every box tried holds the state."""

    def __init__(self, pairs: PairTable, state: State, price: float) -> None:
        self._pairs, self._price = pairs, price
        self._finders = RangeFinder(pairs, state, price), ValueSetFinder(pairs, state, price)
        self._masks: dict[Condition, Mask] = {}
        self._weights = np.empty(0)
        self._redrawn: dict[frozenset[Condition], dict[str, BestSides]] = {}
        """Cached by the sides that stay. Climbs from different starts keep coming to the same boxes."""

    def best(self, start: Iterable[Condition], weights: Floats) -> tuple[Conditions, float]:
        if weights is not self._weights:
            self._weights, self._redrawn = weights, {}
            for finder in self._finders:
                finder.weigh(weights)
        box = self._climb({condition.feature: condition for condition in merge(start)})
        # Two features often tell the same pairs apart, and the better one gets in only once the other is out.
        for name in list(box):
            box = max(box, self._climb(self._climb(_without(box, name), barred=name)), key=self._score)
        return tuple(box.values()), self._score(box)

    def _within(self, conditions: Iterable[Condition]) -> Ints:
        within = np.ones(len(self._pairs), bool)
        for condition in conditions:
            if condition not in self._masks:
                self._masks[condition] = condition.mask(self._pairs.by_name[condition.feature])
            within &= self._masks[condition]
        return within.nonzero()[0]

    def _score(self, box: _Box) -> float:
        return float(self._weights.take(self._within(box.values())).sum()) - self._price * sum(map(sides, box.values()))

    def _redraw(self, staying: _Box, names: list[str]) -> dict[str, BestSides]:
        known = self._redrawn.setdefault(frozenset(staying.values()), {})
        if wanted := [name for name in names if name not in known]:
            rows = self._within(staying.values())
            for finder in self._finders:
                known |= finder.redraw(wanted, rows)
        return known

    def _climb(self, box: _Box, barred: str | None = None) -> _Box:
        """Redraw one feature's sides at a time, whichever gains most."""
        for _ in range(MAX_CLIMB_STEPS):
            score, paid, step = self._score(box), self._price * sum(map(sides, box.values())), None
            free = self._redraw(box, [name for name in self._pairs.by_name if name not in box and name != barred])
            for name in (name for name in self._pairs.by_name if name != barred):
                redrawn, others = free.get(name), paid
                if name in box:
                    redrawn = self._redraw(_without(box, name), [name])[name]
                    others = paid - self._price * sides(box[name])
                assert redrawn
                if redrawn.gathered - others > score + 1e-9:
                    score, step = redrawn.gathered - others, (name, redrawn)
            if step is None:
                break
            box = _without(box, step[0]) | ({step[0]: build()} if (build := step[1].condition) else {})
        return box


def _without(box: _Box, name: str) -> _Box:
    return {other: condition for other, condition in box.items() if other != name}
