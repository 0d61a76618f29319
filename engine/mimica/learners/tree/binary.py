"""The default tree: two-way tests in the features' own units, pruned so that it can be read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.learners.tree.binned import Binned
from mimica.learners.tree.search import Found, Judge, Search
from mimica.learners.tree.split import Split, Sprout
from mimica.util.errors import Progress

GAMBLE_SHARE = 0.01
"""A test that does not pay can open one that does. That is tried only at nodes with this share of the pairs,
since the many small ones would double the time."""
CELLS_AT_ONCE = 2**17
WORTH_KEEPING = 4
"""With this many values for each cell of a histogram, the larger child's is had by taking away the smaller's."""


class _Bud(NamedTuple):
    node: Sprout
    histogram: Ints | None = None
    after_loss: bool = False


def grow_binary(
    pairs: PairTable, depth: int, boost: Floats, progress: Progress, tree_pairs: int | None = None
) -> Sprout:
    """For one branch of a larger tree, `tree_pairs` is the size of that tree, which sets the price of a test."""
    root = Sprout(np.arange(len(pairs)), pairs.action_totals)
    if len(pairs) and pairs.columns:
        _prune(_Grower(Binned(pairs, progress), tree_pairs or len(pairs)).grow(root, depth, progress), boost)
    return root


class _Grower:
    def __init__(self, binned: Binned, tree_pairs: int) -> None:
        self._binned, self._judge = binned, Judge(binned, tree_pairs)
        self._many_rows = WORTH_KEEPING * binned.n_actions * len(binned.owner) / len(binned.columns)

    def grow(self, root: Sprout, depth: int, progress: Progress) -> dict[Sprout, float]:
        """A level at a time. Gives the profit of each node that was given a test, parents first."""
        profits, buds = {}, [_Bud(root, self._binned.by_action(root.rows))]
        for level in range(depth):
            batches, buds = list(self._batches(buds)), []
            for place, batch in enumerate(batches):
                progress("Growing the decision tree", (level + place / len(batches)) / depth)
                for bud, found in self._worth_trying(batch):
                    profits[bud.node] = found.profit
                    buds += self._branch(bud, found.split())
        return profits

    def _batches(self, buds: list[_Bud]) -> Iterator[list[_Bud]]:
        """Nodes with about as many actions go together, since a batch is as deep as its most mixed one."""
        actions = [int(np.count_nonzero(bud.node.counts)) for bud in buds]
        start, mixed = 0, sorted((place for place, n in enumerate(actions) if n > 1), key=lambda p: -actions[p])
        while start < len(mixed):
            size = max(CELLS_AT_ONCE // (actions[mixed[start]] * len(self._binned.owner)), 1)
            yield [buds[place] for place in mixed[start : start + size]]
            start += size

    def _worth_trying(self, buds: list[_Bud]) -> Iterator[tuple[_Bud, Found]]:
        search = Search(self._judge, [bud.node for bud in buds], [bud.histogram for bud in buds])
        for place, (bud, found) in enumerate(zip(buds, search.best(), strict=True)):
            if found and found.profit > 0:
                yield bud._replace(after_loss=False), found
            elif found and not bud.after_loss and len(bud.node.rows) >= GAMBLE_SHARE * len(self._binned.action):
                opener = self._judge.half_of_a_pair(bud.node)
                yield (
                    bud._replace(after_loss=True),
                    (opener is not None and search.of_features({place: opener})[0]) or found,
                )

    def _branch(self, bud: _Bud, split: Split) -> list[_Bud]:
        """The node's rows are put in order where they lie, so that each child's are a part of its parent's."""
        binned, node, rows = self._binned, bud.node, bud.node.rows
        goes_right = split.route(binned.columns[split.column].take(rows)) == 1
        left = rows.compress(~goes_right)
        rows[len(left) :], rows[: len(left)] = rows.compress(goes_right), left
        counts = np.bincount(binned.action.take(left), minlength=binned.n_actions)
        node.split = split
        node.children = [Sprout(rows[: len(left)], counts), Sprout(rows[len(left) :], node.counts - counts)]
        small, large = sorted(node.children, key=lambda child: len(child.rows))
        if bud.histogram is None or len(large.rows) < self._many_rows:
            return [_Bud(child, None, bud.after_loss) for child in (small, large)]
        of_small = binned.by_action(small.rows)
        return [_Bud(small, of_small, bud.after_loss), _Bud(large, bud.histogram - of_small, bud.after_loss)]


def _prune(profits: dict[Sprout, float], boost: Floats) -> None:
    for node in reversed(profits):
        profits[node] += sum(profits.get(child, 0.0) for child in node.children)
        if profits[node] <= 0 or all(only_repeats(child, node, boost) for child in node.children):
            node.split, node.children, profits[node] = None, [], 0.0


def only_repeats(child: Sprout, parent: Sprout, boost: Floats) -> bool:
    """Whether a child is a leaf that gives its parent's answer, so its test explains nothing."""
    own = child.counts * boost
    return child.split is None and own[(parent.counts * boost).argmax()] == own.max()
