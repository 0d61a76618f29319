"""What the player does elsewhere: a tree grown without the pairs of a habit."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mimica.data.axes import SMALL_GAP
from mimica.data.conditions import Conditions, can_hold, rows_where
from mimica.data.events import Verdict
from mimica.data.pair_table import PairTable
from mimica.data.reach import Branch
from mimica.data.schema import Mask
from mimica.data.settings import Settings
from mimica.data.values import State, as_text
from mimica.learners import tree as trees
from mimica.learners.base import TrainingSet
from mimica.learners.tree import AxisTree, Tree
from mimica.learners.tree.regression import grow_regression
from mimica.teaching.small_scopes import edge_strips
from mimica.util.errors import Progress

MAX_BRANCHES = 48
MIN_LEAF_SHARE = 0.6
"""The share of a leaf that an action needs, to be what the player does there."""
NEARLY_ACROSS = 0.03
"""The share of a leaf that may lie between a state and a threshold which is only out of place."""


class StandIn:
    """Suggests what to do in place of a rejected action, from the play outside the habit."""

    def __init__(self, pairs: PairTable, rejected: str, tree: Tree) -> None:
        self._pairs, self._rejected, self.tree = pairs, rejected, tree

    @staticmethod
    def of(pairs: PairTable, habit: Mask, rejected: str, progress: Progress) -> "StandIn":
        training = TrainingSet.of(pairs.take(~habit))
        if not (pairs.axis and len(training)):
            return StandIn(pairs, rejected, trees.fit(training, Settings(), progress))
        root = grow_regression(training.pairs, Settings().depth, progress, MAX_BRANCHES, None)
        numbers = pairs.action.numbers[habit & pairs.has_action(rejected)]
        number = float(np.median(numbers)) if len(numbers) else training.typical[pairs.action.feature.code(rejected)]
        return AxisStandIn(pairs, rejected, AxisTree.of(training, root, np.ones(len(pairs.actions))), number)

    def leaf(self, state: State) -> int:
        return self.tree.walk(state)[-1]

    def action(self, leaf: int) -> str | None:
        """The best action in a leaf, other than the rejected one."""
        ranked = self.tree.training.ranking(self.tree.order(leaf), self.tree.counts[leaf])
        return next((entry.action for entry in ranked if entry.action != self._rejected), None)

    def keeps(self, leaf: int) -> bool:
        """Whether the player does the rejected action here too, outside the habit."""
        counts = self.tree.counts[leaf]
        code = self._pairs.action.feature.code(self._rejected)
        return bool(leaf and code < len(counts) and counts[code] >= MIN_LEAF_SHARE * counts.sum())

    def branches(self, scope: Conditions, taught: Sequence[Verdict]) -> tuple[Branch, ...]:
        """Its answers within a scope. Where a designer has named a better action than it gives, that is the answer."""
        tree = self.tree
        sizes = Counter(tree.final_nodes(self._pairs.take(rows_where(scope, self._pairs))).tolist())
        leaves = [leaf for leaf in tree.leaves.tolist() if sizes[leaf] or can_hold([*scope, *tree.rule(leaf)])]
        actions = ((leaf, self.action(leaf)) for leaf in sorted(leaves, key=lambda leaf: -sizes[leaf]))
        answers = {leaf: (action, False) for leaf, action in actions if action is not None}
        for verdict in taught:
            if verdict.instead is not None and not self.says(verdict.instead, verdict.state):
                answers[self.leaf(verdict.state)] = verdict.instead, True
        if (usual := next(iter(answers.values()), None)) is None:
            return ()
        others = [Branch(tuple(tree.rule(leaf)), *answer) for leaf, answer in answers.items() if answer != usual]
        return (*others[:MAX_BRANCHES], Branch((), *usual))

    def says(self, action: str, state: State) -> bool:
        """Whether it gives an action in this state, or just across a threshold, which it cannot place exactly."""
        strips = edge_strips(state, tuple(self.tree.rule(self.leaf(state))), self.tree.training.pairs, NEARLY_ACROSS)
        return any(self.tree.decide(near).action == action for near in (state, *(across for _, across in strips)))


class AxisStandIn(StandIn):
    """Suggests numbers, as text. One may be in the rejected range, if it is far from the habit's own number."""

    def __init__(self, pairs: PairTable, rejected: str, tree: Tree, number: float) -> None:
        super().__init__(pairs, rejected, tree)
        assert pairs.axis and isinstance(tree, AxisTree)
        self._amounts = tree.amounts
        self._is_like_the_habit = np.abs(tree.amounts - number) < SMALL_GAP * pairs.axis.span

    def action(self, leaf: int) -> str | None:
        is_rejected = self._is_like_the_habit[leaf] and self.tree.ranking(leaf)[0].action == self._rejected
        return super().action(leaf) if is_rejected else as_text(float(self._amounts[leaf]))

    def keeps(self, leaf: int) -> bool:
        return bool(self._is_like_the_habit[leaf]) and super().keeps(leaf)
