"""The best two-way test at each of many nodes at once.

Histograms find a node's best feature, and only that feature is searched exactly. Counts go by action, then node.

A test costs log2(1 + the candidates tried) bits, plus one for each action present after the first, plus one for each of
a category's values beyond `EXHAUSTIVE_VALUES`. Missing values take the side that gains more, or the larger side if none
was missing there, and categories that were never seen go with them.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mimica.data.bins import threshold_between
from mimica.data.schema import Floats, Ints, Mask
from mimica.learners.tree.binned import Binned
from mimica.learners.tree.split import BELOW_OR_NOT, PLACES, Node, Split

EXHAUSTIVE_VALUES = 8
"""Up to this many values of a category, every grouping is tried."""
FULL_PRICE_PAIRS = 200
"""With fewer pairs a test costs less, since a short log is a demonstration in which every pair is meant."""
MAX_FLAGS = 64
"""How many two-valued features are tried in pairs."""
CELLS_IN_CACHE = 2**14


class BestSplit(NamedTuple):
    split: Callable[[], Split]
    """Builds the split on demand. Most are never wanted, and a round threshold takes a while to find."""
    profit: float
    """The bits the test saves, less the bits it takes to single it out from all that were tried."""


class SplitScorer:
    """Scores candidate tests by the bits that they save and cost."""

    def __init__(self, binned: Binned, price_scale: float) -> None:
        self.binned, sizes = binned, np.arange(len(binned.action) + 1)
        self.price_scale = price_scale
        self.unordered = binned.slots_of(np.flatnonzero(~binned.is_number))
        self._n_log_n = sizes * np.log2(np.maximum(sizes, 1))
        self._flags = np.flatnonzero(binned.widths == 3)[:MAX_FLAGS]

    def saved(self, left: Ints, counts: Ints) -> Floats:
        """The bits saved by each candidate left side."""
        table, total, n_left = self._n_log_n, counts.sum(axis=0), left.sum(axis=0)
        saved: Floats = (table[total] - table[counts].sum(axis=0)) - table.take(n_left) - table.take(total - n_left)
        # A few actions at a time, since fetching fresh memory for them all costs more than the sums do.
        for start in range(0, len(left), step := max(CELLS_IN_CACHE // max(left[0].size, 1), 1)):
            on_left, at_node = left[start : start + step], counts[start : start + step]
            within = table.take(on_left, mode="clip")
            within += table.take(at_node - on_left, mode="clip")
            saved += within.sum(axis=0) if step > 1 else within[0]
        np.copyto(saved, -np.inf, where=(n_left == 0) | (n_left == total))
        return saved

    def either_way(self, left: Ints, missing: Ints, counts: Ints) -> tuple[Floats, Mask]:
        """The bits saved, and whether missing values join the left side. With none, they will join the larger."""
        without, is_larger = self.saved(left, counts), 2 * left.sum(axis=0) > counts.sum(axis=0)
        if not missing.any():
            return without, is_larger
        joined = self.saved(left + missing, counts)
        return np.maximum(without, joined), np.where(missing.any(axis=0), joined > without, is_larger)

    def half_of_a_pair(self, node: Node) -> int | None:
        """A two-valued feature that says nothing alone, but pays by whether it agrees with another."""
        if len(flags := self._flags) < 2:
            return None
        present, action = np.flatnonzero(node.counts), self.binned.action[node.rows]
        raised = np.array([self.binned.bins[flag].take(node.rows) == 2 for flag in flags])
        parts = (raised.compress(action == code, axis=1).astype(np.float32) for code in present)
        differ = np.array([part @ (1 - part).T for part in parts]).astype(int)
        differ += differ.transpose(0, 2, 1)
        saved = self.saved(differ.reshape(len(present), -1), node.counts[present, None])
        best = int(saved.round(PLACES).argmax())
        price = (math.log2(len(saved)) + len(present) - 1) * self.price_scale
        return int(flags[best // len(flags)]) if saved[best] > price else None


class SplitSearch:
    """Searches a batch of nodes. Each has a line for each of its own actions, so absent ones cost nothing."""

    def __init__(self, scorer: SplitScorer, nodes: Sequence[Node], histograms: Sequence[Ints | None]) -> None:
        self._scorer, self._binned, self._nodes = scorer, scorer.binned, nodes
        counts = np.array([node.counts for node in nodes])
        self._line = (counts > 0).cumsum(axis=1) - 1
        self._present = self._line[:, -1] + 1
        self._action = np.argsort(counts == 0, axis=1, kind="stable")[:, : self._present.max()]
        self._counts = np.take_along_axis(counts, self._action, axis=1).T[:, :, None]
        self._cells = self._counted(histograms)
        self._missing = self._cells[:, :, self._binned.first]
        self._cells[:, :, self._binned.first] = 0
        self._sizes = self._cells.sum(axis=0)
        self._saved = self._saved_by_slot()
        self._tried = np.count_nonzero(self._saved > -np.inf, axis=1)
        # Many values can be grouped to fit anything, so each one past a few costs a bit.
        values = np.add.reduceat(self._sizes > 0, self._binned.first, axis=1) * ~self._binned.is_number
        self._surcharge = np.maximum(values - EXHAUSTIVE_VALUES, 0) * scorer.price_scale
        self._scores = (np.maximum.reduceat(self._saved, self._binned.first, axis=1) - self._surcharge).round(PLACES)

    def _counted(self, histograms: Sequence[Ints | None]) -> Ints:
        shape = (*self._counts.shape[:2], len(self._binned.owner))
        if uncounted := [node for node, known in enumerate(histograms) if known is None]:
            parts = [self._nodes[node].rows for node in uncounted]
            rows, node_of = np.concatenate(parts), np.repeat(uncounted, list(map(len, parts)))
            lines = self._line[node_of, self._binned.action.take(rows)] * len(self._nodes) + node_of
            cells = self._binned.histogram(rows, lines, shape[0] * shape[1]).reshape(shape)
        else:
            cells = np.empty(shape, int)
        for node, known in enumerate(histograms):
            if known is not None:
                cells[:, node] = known[self._action[node]]
        return cells

    def _saved_by_slot(self) -> Floats:
        """By node and slot: the bits saved by a cut after that slot."""
        binned, unordered, up_to = self._binned, self._scorer.unordered, self._cells.copy()
        is_unused, node = self._sizes == 0, np.arange(len(self._nodes))[:, None]
        # A category's values are lined up by their share of the commonest action, then cut as numbers are.
        commonest = self._cells[self._counts.argmax(axis=0), node, unordered]
        share = commonest / np.maximum(self._sizes[:, unordered], 1)
        lined_up = unordered[np.lexsort((share, np.broadcast_to(binned.owner[unordered], share.shape)))]
        up_to[:, :, unordered] = alone = self._cells[:, node, lined_up]
        is_unused[:, unordered] = is_unused[node, lined_up]
        # Each feature's first slot takes away all that the last one added, so one running sum serves them all.
        up_to[:, :, binned.first[1:]] = (self._missing - self._counts)[:, :, :-1]
        saved = self._saved_either_way(up_to.cumsum(axis=2, out=up_to), binned.owner)
        # Each of its values is also tried alone.
        saved[:, unordered] = np.maximum(saved[:, unordered], self._saved_either_way(alone, binned.owner[unordered]))
        np.copyto(saved, -np.inf, where=is_unused)
        return saved

    def _saved_either_way(self, left: Ints, owner: Ints) -> Floats:
        saved = self._scorer.saved(left, self._counts)
        if len(gaps := np.flatnonzero(self._missing.max(axis=(0, 1))[owner])):
            joined = left.take(gaps, axis=2) + self._missing.take(owner[gaps], axis=2)
            saved[:, gaps] = np.maximum(saved[:, gaps], self._scorer.saved(joined, self._counts))
        return saved

    def best(self) -> list[BestSplit | None]:
        return self.of_features(dict(enumerate(self._scores.argmax(axis=1).tolist())))

    def of_features(self, places: dict[int, int]) -> list[BestSplit | None]:
        """The best test of one given feature, at each of some nodes."""
        viable = [(node, place) for node, place in places.items() if self._scores[node, place] > -np.inf]
        tests = {node: self._group_values(node, place) for node, place in viable if not self._binned.is_number[place]}
        if numbers := [(node, place) for node, place in viable if node not in tests]:
            tests |= zip((node for node, _ in numbers), self._cut_numbers(*np.array(numbers).T), strict=True)
        price = (np.log2(1 + self._tried) + self._present - 1) * self._scorer.price_scale
        return [
            BestSplit(tests[node][0], tests[node][1] - self._surcharge[node, place] - price[node])
            if node in tests
            else None
            for node, place in places.items()
        ]

    def _near_the_cut(self, nodes: Ints, places: Ints) -> tuple[Ints, Ints, Ints]:
        """The bins on either side of each histogram's best cut, and the counts below them."""
        widths, bins = self._binned.widths[places, None], np.arange(self._binned.widths.max())
        at = nodes[:, None], self._binned.first[places, None] + np.where(bins < widths, bins, 0)
        low = self._saved[at].round(PLACES).argmax(axis=1)
        later = (self._sizes[at] > 0) & (bins > low[:, None])
        below = (self._cells[:, at[0], at[1]] * (bins < low[:, None])).sum(axis=2)
        return low, np.maximum(later.argmax(axis=1), low), below

    def _cut_numbers(self, nodes: Ints, places: Ints) -> Iterator[tuple[Callable[[], Split], float]]:
        """Find each node's best threshold among the exact values in the bins beside its best cut."""
        binned, (low, high, below), near, numbers = self._binned, self._near_the_cut(nodes, places), [], []
        for node, place, first, last in zip(*(array.tolist() for array in (nodes, places, low, high)), strict=True):
            bins = binned.bins[place].take(rows := self._nodes[node].rows)
            near.append(rows.compress((bins >= first) & (bins <= last)))
            numbers.append(binned.columns[place].at(near[-1]))
        owner = np.repeat(np.arange(len(nodes)), list(map(len, near)))
        order = np.lexsort((values := np.concatenate(numbers), owner))
        values, line = values[order], self._line[nodes[owner], binned.action.take(np.concatenate(near)[order])]
        is_new = np.append(True, (values[1:] != values[:-1]) | (owner[1:] != owner[:-1]))
        values, owner, rank = values[is_new], owner[is_new], is_new.cumsum() - 1
        cells = np.bincount(line * len(values) + rank, minlength=len(below) * len(values)).reshape(len(below), -1)
        starts, left = np.searchsorted(owner, np.arange(len(nodes))), cells.cumsum(axis=1)
        left += (below - (left - cells)[:, starts]).take(owner, axis=1)
        missing = self._missing[:, nodes, places].take(owner, axis=1)
        counts = self._counts[:, nodes, 0].take(owner, axis=1)
        saved, missing_left = self._scorer.either_way(left, missing, counts)
        lasts = np.append(starts[1:], len(values)) - 1
        saved[lasts[high > low]] = -np.inf
        bests = np.lexsort((-saved.round(PLACES), owner))[starts]
        for place, best, last in zip(places.tolist(), bests.tolist(), lasts.tolist(), strict=True):
            between = values[best : min(best + 1, last) + 1]
            yield functools.partial(_number_split, place, between, bool(missing_left[best])), float(saved[best])

    def _group_values(self, node: int, place: int) -> tuple[Callable[[], Split], float]:
        first, counts = self._binned.first[place] + 1, self._counts[:, node]
        used = np.flatnonzero(self._sizes[node, first : first + len(self._binned.codes[place])])
        share = self._cells[counts.argmax(), node, first + used] / self._sizes[node, first + used]
        used = used[np.argsort(share, kind="stable")]
        groups, codes = _groupings(len(used)), self._binned.codes[place][used]
        left = self._cells[:, node, first + used] @ groups.T
        saved, missing_left = self._scorer.either_way(left, self._missing[:, node, place, None], counts)
        best = int(saved.round(PLACES).argmax())
        return functools.partial(_group_split, place, codes, groups[best], bool(missing_left[best])), float(saved[best])


@functools.cache
def _groupings(values: int) -> Ints:
    if values <= EXHAUSTIVE_VALUES:
        return (np.arange(1, 2**values)[:, None] >> np.arange(values)) & 1
    return np.vstack([np.eye(values, dtype=int), np.tri(values, dtype=int)])


def _number_split(place: int, between: Floats, missing_left: bool) -> Split:
    """A split between two numbers. With no value above the cut, it parts the known from the missing."""
    if len(between) < 2:
        return Split(place, (), {0: 0}, fallback=1)
    return Split(place, (threshold_between(*between.tolist()),), BELOW_OR_NOT, int(not missing_left))


def _group_split(place: int, codes: Ints, is_left: Ints, missing_left: bool) -> Split:
    """A split into two groups of values. The one with the first value comes first, so false is before true."""
    flip = int(is_left[codes.argmin()])
    branches = {code: side ^ flip for code, side in zip(codes.tolist(), is_left.tolist(), strict=True)}
    return Split(place, None, branches, int(missing_left) ^ flip)
