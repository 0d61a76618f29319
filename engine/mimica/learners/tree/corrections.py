"""Growing a tree, or a branch of one, so that it learns the designer's corrections."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Floats, Ints
from mimica.learners.base import cache_key, repeats_of_corrections
from mimica.learners.tree.binary import grow_binary, is_redundant_leaf
from mimica.learners.tree.regression import MAX_LEAVES, MAX_REGROWN_LEAVES, PRICES, grow_regression
from mimica.learners.tree.search import FULL_PRICE_PAIRS
from mimica.learners.tree.split import Node
from mimica.util.errors import Progress, silent

LARGEST_BRANCH = 2000
"""The most pairs in a branch that is grown again, unless it is one leaf. This bounds the time that a verdict takes.
For an axis it is always one leaf, or a verdict would shift numbers all over the branch."""

Regrown = dict[int, tuple[Hashable, Node]]
"""By node: the branch that last took its place, and the corrections that it was grown with."""


class Growth(NamedTuple):
    """How far a tree or a branch may grow."""

    depth: int
    pruning: float | None = None
    """As in `Settings`. An axis's tree settles None by a test of its own."""


def grow_with_corrections(
    pairs: PairTable, growth: Growth, boost: Floats, progress: Progress = silent, tree_pairs: int | None = None
) -> Node:
    """Grow a tree or a branch. Corrections weigh more in choosing the tests. Every node still counts each pair once."""
    repeats, rows = repeats_of_corrections(pairs), np.arange(len(pairs))
    weighted = pairs.take_view(np.concatenate([rows, repeats])) if len(repeats) else pairs
    if pairs.axis:
        most_leaves, pruning = (MAX_LEAVES, growth.pruning) if tree_pairs is None else (MAX_REGROWN_LEAVES, PRICES[0])
        grown = grow_regression(weighted, growth.depth, progress, most_leaves, pruning)
        return _with_rows(grown, pairs, rows) if len(repeats) else grown
    price_scale = (growth.pruning or 1) * min(1.0, (tree_pairs or len(weighted)) / FULL_PRICE_PAIRS)
    grown = grow_binary(weighted, growth.depth, boost, progress, price_scale)
    return _pruned(_with_rows(grown, pairs, rows), boost) if len(repeats) else grown


def regrow(nodes: list[Node], pairs: PairTable, first_added: int, growth: Growth, boost: Floats, kept: Regrown) -> None:
    """Grow again, in place, the branch around each correction among the rows from `first_added` on.

    The other added rows are only counted. `nodes` are the whole tree's, the root first. `kept` saves growing a branch
    whose corrections have not changed.
    """
    is_new = pairs.marked(Mark.CORRECTION) & (np.arange(len(pairs)) >= first_added)
    numbers = {node: number for number, node in enumerate(nodes)}

    def branches(node: Node, level: int) -> Iterator[tuple[Node, int]]:
        if not is_new[node.rows].any():
            return
        is_small = not pairs.axis and np.count_nonzero(node.rows < first_added) <= LARGEST_BRANCH
        if is_small or not node.children:
            yield node, level
        else:
            for child in node.children:
                yield from branches(child, level + 1)

    for node, level in list(branches(nodes[0], 0)):
        rows = np.sort(node.rows)
        key = cache_key(pairs.take(rows[is_new[rows]]))
        if (earlier := kept.get(numbers[node])) is None or earlier[0] != key:
            shaping = pairs.take(rows[(rows < first_added) | is_new[rows]])
            below = growth._replace(depth=growth.depth - level)
            grown = grow_with_corrections(shaping, below, boost, tree_pairs=first_added)
            earlier = kept[numbers[node]] = key, grown
        branch = _with_rows(earlier[1], pairs, rows)
        node.split, node.children = branch.split, branch.children


def _with_rows(shape: Node, pairs: PairTable, rows: Ints) -> Node:
    """A branch with the tests of `shape`, and these rows in it."""
    node = Node(rows, np.bincount(pairs.action.at(rows), minlength=len(pairs.actions)), shape.split)
    if shape.split:
        taken = shape.split.route(pairs.columns[shape.split.column].take(rows))
        node.children = [_with_rows(child, pairs, rows[taken == place]) for place, child in enumerate(shape.children)]
    return node


def _pruned(node: Node, boost: Floats) -> Node:
    """Remove the tests that change no answer, now that each pair counts once."""
    node.children = [_pruned(child, boost) for child in node.children]
    if all(is_redundant_leaf(child, node, boost) for child in node.children):
        node.split, node.children = None, []
    return node
