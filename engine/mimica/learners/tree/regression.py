"""Growing a tree for an axis: each test is the one that best parts its numbers."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from mimica.data.bins import threshold_between
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.learners.tree.search import FULL_PRICE_PAIRS
from mimica.learners.tree.split import BELOW_OR_NOT, PLACES, Node, Split
from mimica.util.errors import Progress

MAX_LEAVES, MAX_REGROWN_LEAVES, MIN_LEAF_PAIRS = 256, 4, 2
PRICES = (0.25, 0.5, 1.0)
"""What a test must gain, in nats for each nat that it takes to single it out from all that were tried."""
TOLERANCE = 1.2
"""The lowest price is taken whose held-out error is within this factor of the best, since finer trees play better."""
BLOCKS, MIN_PAIRS_TO_VALIDATE, MAX_PAIRS_TO_VALIDATE = 12, 100, 20_000
SIZE_WEIGHT = 0.5
"""How much the size of a number counts beside the number. Without it, left or right at random would pass for rest."""
MAX_SPANS = 3
"""An outlier counts as if it were no farther off than this many of the axis's spans."""
MAX_SEARCHED_CELLS, MIN_SEARCHED_ROWS = 2**15, 500
"""A node's test is chosen on a sample of its pairs with about so many values."""


class _Test(NamedTuple):
    split: Split
    gain: float
    """The squared error that it removes."""
    worth: float
    """The highest price at which it pays."""


def grow_regression(pairs: PairTable, depth: int, progress: Progress, most_leaves: int, price: float | None) -> Node:
    """Grow a tree. With no price given, as finely as held-out stretches of its pairs bear out."""
    rows = np.arange(len(pairs))
    if not (len(pairs) and pairs.columns):
        return Node(rows, pairs.action_totals)
    if price or len(pairs) < MIN_PAIRS_TO_VALIDATE:
        return _grow(pairs, rows, depth, most_leaves, price or PRICES[0], progress)[0]
    is_held_out = rows * BLOCKS // len(rows) % 4 == 2
    learned, tested = (subsample(rows[mask], MAX_PAIRS_TO_VALIDATE) for mask in (~is_held_out, is_held_out))
    trial, worths = _grow(pairs, learned, depth, most_leaves, PRICES[0], progress)
    errors = _errors(trial, worths, pairs, tested)
    price = next(price for price, error in zip(PRICES, errors, strict=True) if error <= TOLERANCE * errors.min())
    return _grow(pairs, rows, depth, most_leaves, price, progress)[0]


def _errors(node: Node, worths: dict[Node, float], pairs: PairTable, rows: Ints) -> Floats:
    """For each of `PRICES`: the total error at some rows of a branch that is pruned at that price."""
    numbers = pairs.action.numbers
    if node.split is None or worths[node] <= PRICES[-1]:
        own = np.full(len(PRICES), np.abs(numbers[rows] - np.median(numbers[node.rows])).sum())
        if node.split is None or not len(rows):
            return own
    taken = node.split.route(pairs.columns[node.split.column].take(rows))
    below = sum(_errors(child, worths, pairs, rows[taken == side]) for side, child in enumerate(node.children))
    return np.asarray(below) if worths[node] > PRICES[-1] else np.where(worths[node] > np.array(PRICES), below, own)


def _grow(
    pairs: PairTable, rows: Ints, depth: int, most_leaves: int, price: float, progress: Progress
) -> tuple[Node, dict[Node, float]]:
    """Grow a tree of some rows, the test that removes most error first. Also returns each test's worth."""
    assert pairs.axis
    numbers = pairs.action.numbers
    centre = 0.0 if 0 in pairs.axis.cuts else np.median(numbers)
    scaled = np.clip((numbers - centre) / pairs.axis.span, -MAX_SPANS, MAX_SPANS)
    targets, worths = np.stack([scaled, SIZE_WEIGHT * np.abs(scaled)]), dict[Node, float]()
    waiting: list[tuple[float, int, Node, _Test, int]] = []

    def node_of(own: Ints, level: int) -> Node:
        node = Node(own, np.bincount(pairs.action.at(own), minlength=len(pairs.actions)))
        if level < depth and (test := _best_test(pairs, targets, own)) and test.worth > price:
            heapq.heappush(waiting, (-test.gain, int(own[0]), node, test, level))
        return node

    root = node_of(rows, 0)
    while waiting and len(worths) + 1 < most_leaves:
        progress("Growing the decision tree", len(worths) / most_leaves)
        _, _, node, test, level = heapq.heappop(waiting)
        taken = test.split.route(pairs.columns[test.split.column].take(node.rows))
        node.split, worths[node] = test.split, test.worth
        node.children = [node_of(node.rows.compress(taken == side), level + 1) for side in (0, 1)]
    return root, worths


def _best_test(pairs: PairTable, targets: Floats, all_rows: Ints) -> _Test | None:
    rows = subsample(all_rows, max(MAX_SEARCHED_CELLS // len(pairs.columns), MIN_SEARCHED_ROWS))
    least = MIN_LEAF_PAIRS if len(pairs) >= 20 * MIN_LEAF_PAIRS else 1
    if len(rows) < 2 * least:
        return None
    own = targets[:, rows] - targets[:, rows].mean(axis=1, keepdims=True)
    if (error := float(np.square(own).sum())) < 1e-12:
        return None
    orderings = [(place, each) for place, c in enumerate(pairs.columns) for each in _orderings(c, rows, own)]
    keys = np.array([each for _, each in orderings])
    order = np.argsort(keys, axis=1, kind="stable")
    keys, sizes = np.take_along_axis(keys, order, axis=1), np.arange(1, len(rows))
    sums = sum(np.square(target[order].cumsum(axis=1)[:, :-1]) for target in own)
    gains = sums * len(rows) / (sizes * sizes[::-1])
    is_cut = (keys[:, 1:] > keys[:, :-1]) & (np.minimum(sizes, sizes[::-1]) >= least)
    if not is_cut.any():
        return None
    line, last = np.unravel_index(np.where(is_cut, gains / error, -1).round(PLACES).argmax(), gains.shape)
    gain, cost = float(gains[line, last]), math.log(1 + is_cut.sum()) * min(len(pairs) / FULL_PRICE_PAIRS, 1)
    worth = -len(rows) / 2 * math.log(max(1 - gain / error, 1e-12)) / cost
    place, is_left = orderings[line][0], np.zeros(len(rows), bool)
    is_left[order[line, : last + 1]] = True
    return _Test(_split(place, pairs.columns[place].take(rows), is_left), gain * len(all_rows) / len(rows), worth)


def _orderings(column: Column, rows: Ints, targets: Floats) -> list[Floats]:
    """Keys to line a node's rows up by, so that a test is a cut. Missing numbers are tried at each end."""
    if column.is_number and not column.has_missing:
        return [column.at(rows)]
    if column.is_number:
        numbers = np.clip(column.at(rows), -1e308, 1e308)
        is_missing = np.isnan(numbers)
        return [np.where(is_missing, end, numbers) for end in (np.inf, -np.inf)] if is_missing.any() else [numbers]
    slots = column.at(rows) + 1
    sizes = np.maximum(np.bincount(slots), 1)
    return [(np.bincount(slots, target) / sizes).round(PLACES)[slots] for target in targets]


def _split(place: int, column: Column, is_left: Mask) -> Split:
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
