"""Growing a tree for an axis: each test is the one that best parts its numbers."""

import heapq
import math
import os
from typing import NamedTuple

import numpy as np

from mimica.data.bins import threshold_between
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Column, Floats, Ints
from mimica.learners.tree.split import BELOW_OR_NOT, PLACES, Node, Split
from mimica.util.errors import Progress

MAX_LEAVES = int(os.environ.get("L", 128))
MIN_LEAF_PAIRS = int(os.environ.get("M", 3))
PRICE = float(os.environ.get("P", 1))
"""What a test must gain, in nats for each nat that it takes to single it out from all that were tried."""
SIZE_WEIGHT = float(os.environ.get("W", 0.5))
"""How much the size of a number counts beside the number. Without it, left or right at random would pass for rest."""
MAX_SEARCHED_CELLS, MIN_SEARCHED_ROWS = 2**15, 500
"""A node's test is chosen on a sample of its pairs with about so many values."""


class _Test(NamedTuple):
    split: Split
    gain: float
    """The squared error that it removes."""


def grow_regression(pairs: PairTable, depth: int, progress: Progress, tree_pairs: int | None = None) -> Node:
    """Grow a tree, the test that removes most error first. `tree_pairs` is for a branch of a larger one."""
    root, amounts = Node(np.arange(len(pairs)), pairs.action_totals), pairs.action.amounts
    assert pairs.axis and amounts is not None
    scaled = (
        np.clip(amounts / pairs.axis.span - np.median(amounts) / pairs.axis.span * (0 not in pairs.axis.cuts), -3, 3)
        if len(amounts)
        else amounts
    )
    targets = np.stack([scaled, SIZE_WEIGHT * np.abs(scaled)])
    most = max(math.ceil(MAX_LEAVES * len(pairs) / max(tree_pairs or len(pairs), 1)), 2) + 4 * bool(tree_pairs)
    waiting: list[tuple[float, int, Node, Split, int]] = []

    def consider(node: Node, level: int) -> None:
        if level < depth and pairs.columns and (test := _best_test(pairs, targets, node.rows)):
            heapq.heappush(waiting, (-test.gain, int(node.rows[0]), node, test.split, level))

    consider(root, 0)
    for leaves in range(1, most):
        if not waiting:
            break
        progress("Growing the decision tree", leaves / most)
        _, _, node, split, level = heapq.heappop(waiting)
        taken = split.route(pairs.columns[split.column].take(node.rows))
        sides = (node.rows.compress(taken == side) for side in (0, 1))
        node.split = split
        node.children = [Node(rows, np.bincount(pairs.action.at(rows), minlength=len(node.counts))) for rows in sides]
        for child in node.children:
            consider(child, level + 1)
    return root


def _best_test(pairs: PairTable, targets: Floats, all_rows: Ints) -> _Test | None:
    rows = subsample(all_rows, max(MAX_SEARCHED_CELLS // len(pairs.columns), MIN_SEARCHED_ROWS))
    least = MIN_LEAF_PAIRS if len(pairs) >= 20 * MIN_LEAF_PAIRS else 1
    if len(rows) < 2 * least:
        return None
    own = targets[:, rows] - targets[:, rows].mean(axis=1, keepdims=True)
    if (error := float(np.square(own).sum())) < 1e-12:
        return None
    orderings = [(place, each) for place, c in enumerate(pairs.columns) for each in _orderings(c.take(rows), own)]
    keys = np.array([each for _, each in orderings])
    order = np.argsort(keys, axis=1, kind="stable")
    keys, sizes = np.take_along_axis(keys, order, axis=1), np.arange(1, len(rows))
    sums = sum(np.square(target[order].cumsum(axis=1)[:, :-1]) for target in own)
    gains = sums * len(rows) / (sizes * sizes[::-1])
    is_cut = (keys[:, 1:] > keys[:, :-1]) & (np.minimum(sizes, sizes[::-1]) >= least)
    if not is_cut.any():
        return None
    line, last = np.unravel_index(np.where(is_cut, gains / error, -1).round(PLACES).argmax(), gains.shape)
    gain, price = float(gains[line, last]), PRICE * math.log(1 + is_cut.sum()) * min(len(pairs) / 200, 1)
    if -len(rows) / 2 * math.log(max(1 - gain / error, 1e-12)) <= price:
        return None
    place, is_left = orderings[line][0], np.zeros(len(rows), bool)
    is_left[order[line, : last + 1]] = True
    return _Test(_split(place, pairs.columns[place].take(rows), is_left), gain * len(all_rows) / len(rows))


def _orderings(column: Column, targets: Floats) -> list[Floats]:
    """Keys to line a node's rows up by, so that a test is a cut. Missing numbers are tried at each end."""
    if column.is_number:
        numbers = np.clip(column.data, -1e308, 1e308)
        is_missing = np.isnan(numbers)
        return [np.where(is_missing, end, numbers) for end in (np.inf, -np.inf)] if is_missing.any() else [numbers]
    slots = column.data + 1
    sizes = np.maximum(np.bincount(slots), 1)
    return [(np.bincount(slots, target) / sizes).round(PLACES)[slots] for target in targets]


def _split(place: int, column: Column, is_left: np.ndarray) -> Split:
    """The test that sends these rows one way and the rest the other. Unseen values join the larger side."""
    missing = column.missing()
    fallback = int(not is_left[missing][0] if missing.any() else 2 * is_left.sum() <= len(is_left))
    left, right = column.data[is_left & ~missing], column.data[~is_left & ~missing]
    if not column.is_number:
        flip = int(not len(left) or (len(right) and right.min() < left.min()))
        branches = dict.fromkeys(left.tolist(), flip) | dict.fromkeys(right.tolist(), 1 - flip)
        return Split(place, None, branches, fallback ^ flip)
    if not (len(left) and len(right)):
        return Split(place, (), {0: 0}, fallback=1)
    return Split(place, (threshold_between(float(left.max()), float(right.min())),), BELOW_OR_NOT, fallback)
