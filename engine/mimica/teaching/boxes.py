"""Searching for the box round a state that gathers the most weight in the fewest words."""

import math
from collections.abc import Iterable

import numpy as np

from mimica.data.conditions import Condition, Conditions, OneOf, merge
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.values import State
from mimica.teaching.box_sides import Numbers, Redrawn, Values

ROUNDS = 24

_Box = dict[str, Condition]


def sides(condition: Condition) -> int:
    """How much there is to read."""
    if isinstance(condition, OneOf):
        return 1
    return max((condition.low > -math.inf) + (condition.high < math.inf), 1)


class BoxSearch:
    """A box is worth the weights of its pairs, less a price for each side. Every box tried holds the state."""

    def __init__(self, pairs: PairTable, state: State, price: float) -> None:
        self._cases, self._price = pairs, price
        self._kinds = Numbers(pairs, state, price), Values(pairs, state, price)
        self._masks: dict[Condition, Mask] = {}
        self._weights = np.empty(0)
        self._redrawn: dict[frozenset[Condition], dict[str, Redrawn]] = {}
        """By the sides that stay. Climbs from different starts keep coming to the same boxes."""

    def best(self, start: Iterable[Condition], weights: Floats) -> tuple[Conditions, float]:
        if weights is not self._weights:
            self._weights, self._redrawn = weights, {}
            for kind in self._kinds:
                kind.weigh(weights)
        box = self._climb({condition.feature: condition for condition in merge(start)})
        # Two features often tell the same pairs apart, and the better one gets in only once the other is out.
        for name in list(box):
            box = max(box, self._climb(self._climb(_without(box, name), barred=name)), key=self._worth)
        return tuple(box.values()), self._worth(box)

    def _within(self, conditions: Iterable[Condition]) -> Ints:
        within = np.ones(len(self._cases), bool)
        for condition in conditions:
            if condition not in self._masks:
                self._masks[condition] = condition.mask(self._cases.by_name[condition.feature])
            within &= self._masks[condition]
        return within.nonzero()[0]

    def _worth(self, box: _Box) -> float:
        return float(self._weights.take(self._within(box.values())).sum()) - self._price * sum(map(sides, box.values()))

    def _redraw(self, staying: _Box, names: list[str]) -> dict[str, Redrawn]:
        known = self._redrawn.setdefault(frozenset(staying.values()), {})
        if wanted := [name for name in names if name not in known]:
            rows = self._within(staying.values())
            for kind in self._kinds:
                known |= kind.redraw(wanted, rows)
        return known

    def _climb(self, box: _Box, barred: str | None = None) -> _Box:
        """Redraw one feature's sides at a time, whichever gains most."""
        for _ in range(ROUNDS):
            worth, paid, step = self._worth(box), self._price * sum(map(sides, box.values())), None
            free = self._redraw(box, [name for name in self._cases.by_name if name not in box and name != barred])
            for name in (name for name in self._cases.by_name if name != barred):
                redrawn, others = free.get(name), paid
                if name in box:
                    redrawn = self._redraw(_without(box, name), [name])[name]
                    others = paid - self._price * sides(box[name])
                assert redrawn
                if redrawn.gathered - others > worth + 1e-9:
                    worth, step = redrawn.gathered - others, (name, redrawn)
            if step is None:
                break
            box = _without(box, step[0]) | ({step[0]: condition} if (condition := step[1].condition()) else {})
        return box


def _without(box: _Box, name: str) -> _Box:
    return {other: condition for other, condition in box.items() if other != name}
