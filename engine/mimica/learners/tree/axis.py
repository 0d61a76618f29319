"""A tree for an axis, with a number at each leaf."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mimica.data.decision import Audience, Ranked, TextTable
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.data.values import Label, State
from mimica.data.wording import count, rounded
from mimica.learners.averaging import Average, average
from mimica.learners.tree.model import Tree, TreeEvidence


@dataclass(frozen=True, eq=False)
class AxisTree(Tree):
    """A regression tree. Its counts, entropies and gains are of the axis's ranges."""

    _averages: dict[int, Average] = field(default_factory=dict, init=False, repr=False)

    def numbers_at(self, node: int) -> Floats:
        """The numbers of the training pairs under a node."""
        return self.training.pairs.action.numbers[self.rows_at(node)]

    def average(self, node: int) -> Average:
        """The answer at a node that has pairs."""
        if node not in self._averages:
            rows = self.rows_at(node)
            self._averages[node] = average(self.training, rows, np.ones(len(rows)))
        return self._averages[node]

    def ranking(self, node: int) -> tuple[Ranked, ...]:
        return self.average(node).ranked if len(self.training) else ()

    def order(self, node: int) -> Ints:
        first = [self.training.pairs.action.feature.code(action) for action, _ in self.ranking(node)]
        return np.array(list(dict.fromkeys([*first, *range(self.counts.shape[1])])), int)

    @cached_property
    def first(self) -> Ints:
        first: Ints = self.counts.argmax(axis=1)
        first[self.leaves] = [self.order(leaf)[0] for leaf in self.leaves.tolist()]
        return first

    @cached_property
    def amounts(self) -> Floats:
        """The number at each leaf, by node."""
        amounts = np.full(len(self), np.nan)
        for leaf in self.leaves.tolist() if len(self.training) else ():
            amounts[leaf] = self.average(leaf).amount
        return amounts

    def decide(self, state: State) -> "AxisTreeEvidence":
        path = self.walk(state)
        return AxisTreeEvidence(self.ranking(path[-1]), self, tuple(path), state)

    def choose_amounts(self, pairs: PairTable) -> tuple[Ints, Floats]:
        if not len(self.training):
            return super().choose_amounts(pairs)
        nodes = self.final_nodes(pairs)
        return self.first.take(nodes), self.amounts.take(nodes)

    def shares(self, pairs: PairTable) -> Floats:
        by_node = np.zeros(self.counts.shape)
        by_node[self.leaves] = [self.training.by_code(self.ranking(leaf)) for leaf in self.leaves.tolist()]
        return by_node[self.final_nodes(pairs)]

    def warm_up(self) -> None:
        super().warm_up()
        _ = self.amounts


@dataclass(frozen=True, eq=False)
class AxisTreeEvidence(TreeEvidence):
    """The path behind one number."""

    tree: AxisTree

    @property
    def amount(self) -> float | None:
        return self.tree.average(self.path[-1]).amount if self.ranked else None

    @property
    def tied(self) -> list[str]:
        return []

    def top_features(self) -> list[str]:
        """The features on the path, by how much their tests brought the pairs' numbers nearer to the answer."""
        gaps = [np.abs(self.tree.numbers_at(node) - (self.amount or 0)).mean() for node in self.path if self.ranked]
        nearer: defaultdict[str, float] = defaultdict(float)
        for node, step in zip(self.path, np.diff(gaps).tolist(), strict=False):
            nearer[self.tree.feature(node).name] -= step
        return sorted(nearer, key=lambda name: -nearer[name])

    def supporting_rows(self, action: str) -> Ints:
        if action != self.action:
            return super().supporting_rows(action)
        return self.tree.training.row[self.tree.rows_at(self.path[-1])[self.tree.average(self.path[-1]).weights > 0]]

    def _without_tests(self, audience: Audience) -> str:
        return f"Because {'nothing' if audience.plain else 'no feature'} says when the player gave more or less."

    def _play_count_sentence(self, label: Label, audience: Audience) -> str:
        """A sentence on how the leaf's number follows from its pairs."""
        found, rows = self.tree.average(self.path[-1]), self.tree.rows_at(self.path[-1])
        counted, noun = found.weights > 0, "moment" if audience.plain else "pair"
        n, taught = int(counted.sum()), int(self.tree.training.reinforcement[rows[counted]].sum())
        who = (
            "The player"
            if not taught
            else audience.you.capitalize()
            if taught == n
            else f"The player and {audience.you}"
        )
        if found.is_one_value:
            return f"{who} gave {found.amount_words} there in {n:,} of {count(len(rows), noun)}."
        left_out = f" The {len(rows) - n:,} that were far from these are left out." if n < len(rows) else ""
        return f"{who} gave {found.amount_words} there on average, {found.span_words} in {count(n, noun)}.{left_out}"

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        steps = zip(super().table(label, pairs).rows, map(self.tree.numbers_at, self.path[1:]), strict=True)
        rows = [(*row[:2], f"{len(own):,}", rounded(own.mean()), rounded(own.std())) for row, own in steps]
        return TextTable(("Test", "Here", "Pairs that pass", "Their mean", "Spread"), rows)

    def as_json(self) -> dict[str, Any]:
        shown = super().as_json()
        for step, numbers in zip(shown["path"], map(self.tree.numbers_at, self.path), strict=False):
            step |= {"mean": float(numbers.mean()), "spread": float(numbers.std())}
        averaged = int(np.count_nonzero(self.tree.average(self.path[-1]).weights)) if self.ranked else 0
        return shown | {"averaged": averaged}
