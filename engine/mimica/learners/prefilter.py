"""Finding the few rows that could be nearest, by one matrix product in single precision.

It rules a row out only with room for the most that rounding could have done, so the exact distance, taken to those
that are left, finds what it would have found among them all.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.schema import MISSING, Floats, Ints, Mask
from mimica.learners.base import TrainingSet
from mimica.learners.distance import WeightedDistance

Floats32 = NDArray[np.float32]

MAX_BLOCK_SIZE, MIN_BLOCKS = 256, 512
TILE_FOR_ONE, TILE_FOR_MANY = 2**17, 2**13
"""Rows measured at once, for one query and for many."""
SMALL_SHORTLIST = 100
ROUNDING = 2.0**-22
"""The error allowed for each product in a sum: four times what single precision can lose."""


class _PackedRows:
    """The training set as a float32 matrix, with a row for each feature so that each is read straight through."""

    def __init__(self, distance: WeightedDistance, order: Ints) -> None:
        columns, self.is_number, self.mismatch = distance.measured, distance.is_number[:, None], distance.mismatch
        has_missing = np.array([column.has_missing for column in columns], bool)
        is_flag = np.array([len(column.feature.values) == 2 for column in columns], bool) & ~has_missing
        self.numbers, self.flags = np.flatnonzero(distance.is_number), np.flatnonzero(is_flag)
        self.coded = np.flatnonzero(~is_flag & (has_missing | ~distance.is_number))
        self.matrix = np.empty((len(self.numbers) + len(self.flags) + 1, len(order)), np.float32)
        """The numbers, with 0 for a missing one, then the flags, then the sum of the numbers' squares."""
        self.longest, self.matrix[-1] = np.zeros(len(self.numbers)), 0
        for line, place in enumerate(self.numbers.tolist()):
            scaled = distance.scaled(columns[place].data, place).astype(np.float32).take(order)
            self.matrix[line] = np.nan_to_num(scaled) if has_missing[place] else scaled
            self.matrix[-1] += (squares := self.matrix[line] ** 2)
            self.longest[line] = squares.max()
        for line, place in enumerate(self.flags.tolist(), len(self.numbers)):
            self.matrix[line] = columns[place].data.take(order)
        self.unseen = np.array([len(columns[place].feature.values) for place in self.coded], int)[:, None]
        self.codes = np.empty((len(self.coded), len(order)), np.min_scalar_type(-1 - self.unseen.max(initial=1)))
        """The categories, and for each number with gaps, whether it is missing."""
        for line, column in enumerate(columns[place] for place in self.coded):
            self.codes[line] = (column.missing() if column.is_number else column.data).take(order)


class _ApproxDistances:
    """Squared distances from some queries, less a constant for each query."""

    def __init__(self, stored: _PackedRows, queries: Floats) -> None:
        self._stored = stored
        numbers, flags, coded, mismatch = stored.numbers, stored.flags, stored.coded, stored.mismatch
        absent, n_queries = np.isnan(queries), queries.shape[1]
        known = np.where(stored.is_number & ~absent, queries, 0)
        squares, flagged = known * known, queries[flags]
        # What a feature adds where the row's number is 0, its flag is down or its category is another.
        usual = np.where(stored.is_number & ~absent, squares, mismatch)
        usual[flags] *= flagged != 0
        self._constant = usual.sum(axis=0)
        self._absent = np.flatnonzero(absent[numbers].any(axis=1))
        unpaired = -1.0 * absent[numbers[self._absent]]
        is_gap = stored.is_number[coded]
        codes = np.where(is_gap, 1, np.minimum(queries[coded], stored.unseen)).astype(stored.codes.dtype)
        match_weights = mismatch[coded] * (is_gap & ~absent[coded]) - usual[coded]
        self._lines: Ints | slice = slice(None)
        if n_queries > 1:
            self._lines, wanted = np.unique([np.arange(len(coded)).repeat(n_queries), codes.ravel()], axis=1)
            match_weights = match_weights[self._lines] * (codes[self._lines] == wanted[:, None])
            codes = wanted[:, None].astype(codes.dtype)
        weights = -2 * known[numbers], mismatch[flags] * (flagged != 1) - usual[flags], np.ones((1, n_queries))
        self._weights, self._wanted = np.concatenate([*weights, unpaired, match_weights], dtype=np.float32).T, codes
        self._size = 4 * squares.sum(axis=0) - 3 * stored.longest[self._absent] @ unpaired + 2 * mismatch.sum()
        self._error = ROUNDING * (len(queries) + self._weights.shape[1] + 4)

    def to(self, rows: slice) -> Floats32:
        """The approximate scores of a range of rows, by query and row."""
        matrix = self._stored.matrix[:, rows]
        others = [matrix[self._absent] ** 2, (self._stored.codes[self._lines, rows] == self._wanted).view(np.int8)]
        approx: Floats32
        if len(self._weights) > 1:
            approx = self._weights @ np.concatenate([matrix, *others])
        else:
            approx = self._weights[:, : len(matrix)] @ matrix
            if self._weights.shape[1] > len(matrix):
                approx += self._weights[:, len(matrix) :] @ np.concatenate(others)
        return approx

    def upper_bound(self, approx: Floats32, queries: Ints | slice = slice(None)) -> Floats:
        """The most that any row could score which is truly no farther than one with this score.

        A sum's error is in proportion to its products, and those to the query's length and to the distance itself.
        """
        limit: Floats = approx + 2 * self._error * (self._size[queries] + 3 * np.abs(approx + self._constant[queries]))
        return limit


class Prefilter:
    """Shortlists neighbours. Rows are sorted by action and stretch, in blocks of whole stretches of one action.

    So the best scores of any `k` blocks are those of `k` stretches, and no neighbour scores worse.
    """

    def __init__(self, distance: WeightedDistance, training: TrainingSet) -> None:
        order = np.lexsort((training.stretch, training.pairs.action.data))
        action, stretch = training.pairs.action.data[order], training.stretch[order]
        new_action = np.diff(action, prepend=MISSING) != 0
        starts = np.flatnonzero(new_action | (np.diff(stretch, prepend=MISSING) != 0))
        self._stretch = np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(order)))
        size = min(max(len(order) // MIN_BLOCKS, 1), MAX_BLOCK_SIZE)
        starts = starts[new_action[starts] | (np.diff(starts // size, prepend=0) != 0)]
        self._edges, self._sizes = np.append(starts, len(order)), np.diff(starts, append=len(order))
        self._action_starts, self._action = np.flatnonzero(new_action[starts]), new_action[starts].cumsum() - 1
        self._order, self._stored = order.astype(np.int32), _PackedRows(distance, order)

    def __len__(self) -> int:
        return len(self._order)

    def for_one(self, query: Floats, k: int, by_stretch: bool) -> Ints:
        """The rows that could be among the `k` nearest, or the nearest of some action."""
        distances = _ApproxDistances(self._stored, query)
        tiles = [distances.to(slice(start, start + TILE_FOR_ONE))[0] for start in range(0, len(self), TILE_FOR_ONE)]
        approx = np.concatenate(tiles) if len(tiles) > 1 else tiles[0]
        least = np.minimum.reduceat(approx, self._edges[:-1])
        last = np.partition(least, k - 1)[k - 1] if len(least) >= k else np.inf
        limits = distances.upper_bound(np.maximum(np.minimum.reduceat(least, self._action_starts), last))[self._action]
        places, block_of = self._within(blocks := (least <= limits).nonzero()[0])
        places = places[approx[places] <= limits[blocks][block_of]]
        if by_stretch and len(places) > SMALL_SHORTLIST:
            places = places[self._may_lead_stretch(distances, np.zeros_like(places), places, approx[places])]
        rows: Ints = self._order[places]
        return rows

    def for_many(self, queries: Floats, k: int, by_stretch: bool) -> tuple[Ints, Ints]:
        """Pairs of a query and a row that could be among its `k` nearest."""
        distances, step = _ApproxDistances(self._stored, queries), max(TILE_FOR_MANY * len(self._sizes) // len(self), 1)
        nearest = np.full((queries.shape[1], k), np.inf, np.float32)
        found: list[tuple[NDArray[Any], ...]] = []
        for first in range(0, len(self._sizes), step):
            edges = self._edges[first : first + step + 1]
            approx = distances.to(slice(edges[0], edges[-1]))
            least = np.minimum.reduceat(approx, edges[:-1] - edges[0], axis=1)
            nearest = np.partition(np.hstack([nearest, least]), k - 1, axis=1)[:, :k]
            limits = distances.upper_bound(nearest[:, -1])
            query, blocks = np.nonzero(least <= limits[:, None])
            places, block_of = self._within(first + blocks)
            scores = approx[query := query[block_of], places - edges[0]]
            kept = np.flatnonzero(scores <= limits[query])
            found.append((query[kept], places[kept], scores[kept]))
        query, places, scores = map(np.concatenate, zip(*found, strict=True))
        may_lead = self._may_lead_stretch(distances, query, places, scores) if by_stretch else True
        is_kept = (scores <= limits[query]) & may_lead
        return query[is_kept], self._order[places[is_kept]]

    def _within(self, blocks: Ints) -> tuple[Ints, Ints]:
        """Every place in some blocks, and which of them it is in."""
        sizes = self._sizes[blocks]
        block_of = np.arange(len(blocks)).repeat(sizes)
        return np.arange(len(block_of)) + (self._edges[blocks + 1] - sizes.cumsum())[block_of], block_of

    def _may_lead_stretch(self, distances: _ApproxDistances, query: Ints, places: Ints, scores: Floats32) -> Mask:
        """Whether each candidate could be the closest of its stretch."""
        starts = np.diff(query * len(self) + self._stretch[places], prepend=-1) != 0
        least = np.minimum.reduceat(scores, np.flatnonzero(starts))[starts.cumsum() - 1]
        return scores <= distances.upper_bound(least, query)
