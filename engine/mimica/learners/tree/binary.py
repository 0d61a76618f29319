"""The default tree: two-way tests in the features' own units, pruned so that it can be read.

A subtree stays only if it saves more bits than its tests cost, as `search` prices them. Growth ends at a test that does
not pay, but for one such test at a large node. There, two-valued features are also tried in pairs, which finds a rule
such as "facing left differs from enemy on the left". Such a rule over continuous features, or over three or more, can
be missed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.learners.tree.binned import Binned
from mimica.learners.tree.search import BestSplit, SplitScorer, SplitSearch
from mimica.learners.tree.split import Node, Split
from mimica.util.errors import Progress

LOOKAHEAD_SHARE = 0.01
"""A test that does not pay can open one that does. That is tried only at nodes with this share of the pairs,
since the many small ones would double the time."""
BATCH_CELLS = 2**17
SUBTRACT_ABOVE = 4
"""With this many values for each histogram cell, a larger child's histogram is its parent's less its sibling's."""


class _OpenLeaf(NamedTuple):
    node: Node
    histogram: Ints | None = None
    after_loss: bool = False


def grow_binary(pairs: PairTable, depth: int, boost: Floats, progress: Progress, price_scale: float) -> Node:
    """Grow and prune a tree, in which a test costs `price_scale` times the bits that it takes to single it out."""
    root = Node(np.arange(len(pairs)), pairs.action_totals)
    if len(pairs) and pairs.columns:
        _prune(_Grower(Binned(pairs, progress), price_scale).grow(root, depth, progress), boost)
    return root


class _Grower:
    def __init__(self, binned: Binned, price_scale: float) -> None:
        self._binned, self._scorer = binned, SplitScorer(binned, price_scale)
        self._many_rows = SUBTRACT_ABOVE * binned.n_actions * len(binned.owner) / len(binned.columns)

    def grow(self, root: Node, depth: int, progress: Progress) -> dict[Node, float]:
        """Grow a level at a time. Returns the profit of each node that was given a test, parents first."""
        profits, frontier = {}, [_OpenLeaf(root, self._binned.by_action(root.rows))]
        for level in range(depth):
            batches, frontier = list(self._batches(frontier)), []
            for place, batch in enumerate(batches):
                progress("Growing the decision tree", (level + place / len(batches)) / depth)
                for leaf, found in self._worth_trying(batch):
                    profits[leaf.node] = found.profit
                    frontier += self._branch(leaf, found.split())
        return profits

    def _batches(self, frontier: list[_OpenLeaf]) -> Iterator[list[_OpenLeaf]]:
        """Batch the impure nodes by their number of actions, since a batch is as deep as its most mixed node."""
        actions = [int(np.count_nonzero(leaf.node.counts)) for leaf in frontier]
        start, mixed = 0, sorted((place for place, n in enumerate(actions) if n > 1), key=lambda p: -actions[p])
        while start < len(mixed):
            size = max(BATCH_CELLS // (actions[mixed[start]] * len(self._binned.owner)), 1)
            yield [frontier[place] for place in mixed[start : start + size]]
            start += size

    def _worth_trying(self, frontier: list[_OpenLeaf]) -> Iterator[tuple[_OpenLeaf, BestSplit]]:
        search = SplitSearch(self._scorer, [leaf.node for leaf in frontier], [leaf.histogram for leaf in frontier])
        for place, (leaf, found) in enumerate(zip(frontier, search.best(), strict=True)):
            if found and found.profit > 0:
                yield leaf._replace(after_loss=False), found
            elif found and not leaf.after_loss and len(leaf.node.rows) >= LOOKAHEAD_SHARE * len(self._binned.action):
                opener = self._scorer.half_of_a_pair(leaf.node)
                opening = None if opener is None else search.of_features({place: opener})[0]
                yield leaf._replace(after_loss=True), opening or found

    def _branch(self, leaf: _OpenLeaf, split: Split) -> list[_OpenLeaf]:
        """Split a node. Its rows are reordered in place, so that each child's are a slice of its parent's."""
        binned, node, rows = self._binned, leaf.node, leaf.node.rows
        goes_right = split.route(binned.columns[split.column].take(rows)) == 1
        left = rows.compress(~goes_right)
        rows[len(left) :], rows[: len(left)] = rows.compress(goes_right), left
        counts = np.bincount(binned.action.take(left), minlength=binned.n_actions)
        node.split = split
        node.children = [Node(rows[: len(left)], counts), Node(rows[len(left) :], node.counts - counts)]
        small, large = sorted(node.children, key=lambda child: len(child.rows))
        if leaf.histogram is None or len(large.rows) < self._many_rows:
            return [_OpenLeaf(child, None, leaf.after_loss) for child in (small, large)]
        of_small = binned.by_action(small.rows)
        of_large = leaf.histogram - of_small
        return [_OpenLeaf(small, of_small, leaf.after_loss), _OpenLeaf(large, of_large, leaf.after_loss)]


def _prune(profits: dict[Node, float], boost: Floats) -> None:
    for node in reversed(profits):
        profits[node] += sum(profits.get(child, 0.0) for child in node.children)
        if profits[node] <= 0 or all(is_redundant_leaf(child, node, boost) for child in node.children):
            node.split, node.children, profits[node] = None, [], 0.0


def is_redundant_leaf(child: Node, parent: Node, boost: Floats) -> bool:
    """Whether a child is a leaf that gives its parent's answer, so its test explains nothing."""
    weighted = child.counts * boost
    return child.split is None and weighted[(parent.counts * boost).argmax()] == weighted.max()
