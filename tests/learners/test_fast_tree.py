"""The tree that grows many nodes at once, against one that counts the rows afresh for every test that it tries."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings

from mimica.data.bins import threshold_between
from mimica.learners.base import TrainingSet
from mimica.learners.tree import Tree, binary, binned, search
from mimica.learners.tree.split import Node, Split
from tests.made import awkward_rows, fit, reinforce, table_of
from tests.made_for_fast_paths import messy_play, real_play


class PlainTree:
    """As the docstrings in learners/tree tell it."""

    def __init__(self, pairs):
        self.pairs, self.action, self.scale = pairs, pairs.action.data, min(1, len(pairs) / search.FULL_PRICE_PAIRS)
        self.bins = [binned.bins_of(column, binned.MAX_BINS) for column in pairs.columns]

    def bits(self, rows):
        return -sum(n * math.log2(n / len(rows)) for n in np.bincount(self.action[rows]).tolist() if n)

    def saved(self, rows, left):
        parts = left.any() and not left.all()
        return self.bits(rows) - self.bits(rows[left]) - self.bits(rows[~left]) if parts else -math.inf

    def either_way(self, rows, left, missing):
        """The bits saved, and whether missing values go left."""
        without, joined = (round(self.saved(rows, side), 9) for side in (left, left | missing))
        return max(without, joined), joined > without if missing.any() else 2 * left.sum() > len(rows)

    def lined_up(self, rows, place):
        slot, is_commonest = self.bins[place][0][rows], self.action[rows] == np.bincount(self.action[rows]).argmax()
        used = np.unique(slot[slot >= 0]).tolist()
        is_number = self.pairs.columns[place].is_number
        return slot, used if is_number else sorted(used, key=lambda each: is_commonest[slot == each].mean())

    def by_bins(self, rows, place):
        slot, used = self.lined_up(rows, place)
        ways = ([used[: n + 1], *[[own]] * (not self.pairs.columns[place].is_number)] for n, own in enumerate(used))
        return [max(self.either_way(rows, np.isin(slot, left), slot < 0)[0] for left in lefts) for lefts in ways]

    def exactly(self, rows, place, best):
        (slot, used), column = self.lined_up(rows, place), self.pairs.columns[place]
        if column.is_number:
            numbers, near = column.data[rows], used[best : best + 2]
            values = np.unique(numbers[np.isin(slot, near)]).tolist()
            tried = [self.either_way(rows, numbers <= v, slot < 0) for v in values[: -1 if near[1:] else None]]
            gain, missing_left = tried[at := int(np.argmax([each[0] for each in tried]))]
            if at == len(values) - 1:
                return Split(place, (), {0: 0}, 1), gain
            return Split(place, (threshold_between(*values[at : at + 2]),), {0: 0, 1: 1}, int(not missing_left)), gain
        groups = [[own] for own in used] + [used[: n + 1] for n in range(len(used))]
        if len(used) <= search.EXHAUSTIVE_VALUES:
            groups = [[own for bit, own in enumerate(used) if n >> bit & 1] for n in range(1, 2 ** len(used))]
        tried = [self.either_way(rows, np.isin(slot, group), slot < 0) for group in groups]
        gain, missing_left = tried[at := int(np.argmax([each[0] for each in tried]))]
        flip, codes = min(used) in groups[at], self.bins[place][1].tolist()
        return Split(
            place, None, {codes[own]: int((own in groups[at]) ^ flip) for own in used}, missing_left ^ flip
        ), gain

    def best(self, rows, places):
        tried = [self.by_bins(rows, place) for place in range(len(self.bins))]
        many = [
            0 if c.is_number else len(own) - search.EXHAUSTIVE_VALUES
            for c, own in zip(self.pairs.columns, tried, strict=True)
        ]
        objectives = {
            place: round(max(tried[place], default=-math.inf) - max(many[place], 0) * self.scale, 8) for place in places
        }
        if not objectives or objectives[place := max(objectives, key=objectives.get)] == -math.inf:
            return None
        split, gain = self.exactly(rows, place, int(np.argmax(tried[place])))
        price = math.log2(1 + np.isfinite(list(itertools.chain(*tried))).sum()) + len(set(self.action[rows])) - 1
        return split, gain - (max(many[place], 0) + price) * self.scale

    def opener(self, rows):
        flags = {place: slot[rows] == 1 for place, (slot, codes) in enumerate(self.bins) if len(codes) == 2}
        saved = {(a, b): round(self.saved(rows, flags[a] != flags[b]), 9) for a in flags for b in flags}
        price = (math.log2(len(saved) or 1) + len(set(self.action[rows])) - 1) * self.scale
        return [max(saved, key=saved.get)[0]] if len(flags) > 1 and max(saved.values()) > price else []

    def grow(self, rows, levels, after_loss=False):
        node = Node(rows, np.bincount(self.action[rows], minlength=len(self.pairs.actions)))
        found = levels and np.count_nonzero(node.counts) > 1 and self.best(rows, range(len(self.bins)))
        loses = found and found[1] <= 0
        if not found or (loses and (after_loss or len(rows) < binary.LOOKAHEAD_SHARE * len(self.pairs))):
            return node, 0
        split, profit = (loses and self.best(rows, self.opener(rows))) or found
        column = self.pairs.columns[split.column]
        slots = (split.slot(column.feature, column.value(row)) for row in rows.tolist())
        side = np.array([split.branches.get(slot, split.fallback) for slot in slots])
        children, below = zip(*(self.grow(rows[side == way], levels - 1, loses) for way in (0, 1)), strict=True)
        repeat = (not c.split and c.counts[node.counts.argmax()] == c.counts.max() for c in children)
        if profit + sum(below) <= 0 or all(repeat):
            return node, 0
        node.split, node.children = split, list(children)
        return node, profit + sum(below)


def check(pairs, depth=16):
    fast = fit("tree", pairs, depth=depth)
    plain = Tree.of(TrainingSet.of(pairs), PlainTree(pairs).grow(np.arange(len(pairs)), depth)[0], fast.boost)
    assert (
        fast.splits == plain.splits
        and fast.final_node.tolist() == plain.final_node.tolist() == fast.final_nodes(pairs).tolist()
    )
    return fast


@settings(max_examples=150)
@given(awkward_rows)
def test_with_ties_gaps_and_extremes(rows):
    check(table_of(rows))


@pytest.mark.parametrize("in_small_steps", [False, True])
def test_however_the_nodes_are_batched_and_counted(in_small_steps, monkeypatch):
    monkeypatch.setattr(binary, "SUBTRACT_ABOVE", 0.1)
    if in_small_steps:
        for module, name in ((binary, "BATCH_CELLS"), (binned, "KEY_BATCH_SIZE"), (search, "CELLS_IN_CACHE")):
            monkeypatch.setattr(module, name, 500)
    assert len(check(messy_play(2500))) > 11


@pytest.mark.parametrize("name", ["mario.arff", "pacman-1.arff"])
def test_on_real_play(name):
    assert len(check(real_play(name, 500), depth=5)) > 5


@given(awkward_rows, awkward_rows)
def test_a_reinforcement_pair_sways_no_ranking_where_the_tree_says_that_it_will_not(rows, more):
    tree = fit("tree", rows)
    other, pairs = reinforce(tree, more[:1]), tree.training.pairs
    for row in np.flatnonzero(~tree.affected_rows(other)).tolist():
        before, after = ([action for action, _ in each.decide(pairs.state(row)).ranked] for each in (tree, other))
        assert before == after
