"""The neighbours' pairs, with an index that lets a script find the closest without measuring them all."""

import math
from collections.abc import Sequence

import numpy as np

from mimica.data.schema import Column, Floats, Ints, Kind
from mimica.export.companion_file.numbering import Numbering
from mimica.export.companion_file.packing import Json, packed
from mimica.learners.distance import MISMATCH, WeightedDistance
from mimica.learners.knn import Neighbours
from mimica.util.errors import Progress

LEAF_SIZE = 8
SPLIT_SAMPLE = 256
STAGE = "Exporting the neighbours"


def neighbours_json(model: Neighbours, numbering: Numbering, progress: Progress) -> Json:
    progress(STAGE, 0)
    training, distance = model.training, model.distance
    places = np.arange(len(training))
    rank = np.argsort(np.argsort(np.where(training.reinforcement, -1 - places, places)))
    stretch = np.unique(training.stretch, return_inverse=True)[1] if model.by_stretch else rank
    action = numbering.of_codes(training.pairs.action.data)
    # An axis ranks its ranges by the neighbours alone, so it needs no closest pair of each.
    group = np.zeros_like(action) if training.pairs.axis else action
    if isinstance(distance, WeightedDistance):
        cells, columns = distance.of_rows(slice(None)).T, distance.measured
        measures = _weighted_measures(distance, numbering)
        index = _KdTrees(cells, distance, progress)
        rows = index.build(_needed_rows(cells, group, stretch, rank, model.k), group)
        search: Json = {"distance": "weighted", "index": index.as_json()}
    else:
        columns = list(training.pairs.columns)
        cells = np.array([column.data for column in columns], float).reshape(len(columns), len(training)).T
        measures = [{"column": numbering.column(column.name), "as": _paper_measure(column)} for column in columns]
        rows, search = _needed_rows(cells, group, stretch, rank, model.k), {"distance": "paper"}
    context = training.pairs.context
    described = {
        "kind": "neighbours",
        "k": model.k,
        "boost": packed(model.boost[numbering.codes]),
        "measures": measures,
        "action": packed(action[rows]),
        **({"amounts": packed(training.pairs.action.numbers[rows])} if training.pairs.axis else {}),
        "rank": packed(rank[rows]),
        "stretch": packed(stretch[rows]),
        "contexts": list(context.feature.values),
        "context": packed(context.data[rows]),
    } | search
    if numbering.states:
        numbering.states.add(described, training, rows, columns)
    else:
        for place, measure in enumerate(measures):
            measure["cells"] = packed(cells[rows, place])
    return described


def _weighted_measures(distance: WeightedDistance, numbering: Numbering) -> list[Json]:
    measures = []
    for column, weight, (centre, spread) in zip(distance.pairs.columns, distance.weights, distance.scales, strict=True):
        if weight:
            measure = {"column": numbering.column(column.name), "mismatch": packed([MISMATCH * weight])}
            measures.append(
                measure | ({"scale": packed([centre, spread or 1, math.sqrt(weight)])} if column.is_number else {})
            )
    return measures


def _paper_measure(column: Column) -> str:
    is_ordered = column.feature.kind is Kind.BOOLEAN or column.feature.enumerated
    return "number" if column.is_number else "position" if is_ordered else "text"


def _needed_rows(cells: Floats, action: Ints, stretch: Ints, rank: Ints, k: int) -> Ints:
    """The rows worth shipping: of equal pairs, only the first in each of the first `k` stretches can be a neighbour."""
    pairs = np.ascontiguousarray(np.column_stack([cells, action]))
    same = np.unique(pairs.view(f"V{pairs.strides[0]}").ravel(), return_inverse=True)[1]
    rows = np.lexsort((rank, same))
    rows = rows[np.sort(np.unique(same[rows] * len(rows) + stretch[rows], return_index=True)[1])]
    needed: Ints = np.sort(rows[np.arange(len(rows)) - np.searchsorted(same[rows], same[rows]) < k])
    return needed


class _KdTrees:
    """A k-d tree for each action, since a ranking needs every action's closest pair."""

    def __init__(self, cells: Floats, distance: WeightedDistance, progress: Progress) -> None:
        self._cells, self._progress = cells, progress
        self._is_number, self._mismatch = distance.is_number, distance.mismatch.ravel()
        self._roots: list[int] = []
        self._links: list[Sequence[int]] = []
        self._bounds: list[Sequence[float]] = []
        self._leaves: list[Ints] = []
        self._placed = self._total = 0

    def build(self, rows: Ints, action: Ints) -> Ints:
        """Build the trees, and return the rows in the order of their leaves."""
        self._total = len(rows)
        for code in range(int(action.max()) + 1):
            self._roots.append(self._grow(rows[action[rows] == code], (0.0, 0.0, 0.0)))
        return np.concatenate(self._leaves)

    def as_json(self) -> Json:
        links = zip(("measure", "first", "second"), np.transpose(self._links), strict=True)
        bounds = zip(("low", "high", "gaps"), np.transpose(self._bounds), strict=True)
        return {"roots": self._roots} | {name: packed(numbers) for name, numbers in (*links, *bounds)}

    def _grow(self, rows: Ints, bounds: Sequence[float]) -> int:
        node = len(self._links)
        self._links.append((-1, self._placed, self._placed + len(rows)))
        self._bounds.append(bounds)
        if len(rows) <= LEAF_SIZE or not len(self._mismatch):
            self._leaves.append(rows)
            self._placed += len(rows)
            self._progress(STAGE, self._placed / self._total)
            return node
        measure = self._widest(self._cells[rows[:: len(rows) // SPLIT_SAMPLE + 1]])
        rows = rows[np.argsort(self._cells[rows, measure], kind="stable")]
        values = self._cells[rows, measure]
        cut = _split_index(values)
        first, second = (self._grow(rows[part], _bounds_of(values[part])) for part in (slice(cut), slice(cut, None)))
        self._links[node] = measure, first, second
        return node

    def _widest(self, cells: Floats) -> int:
        """The measure that adds most to the distances between these rows."""
        other = np.roll(cells, len(cells) // 2, axis=0)
        gaps, lone = np.nan_to_num(cells - other), np.isnan(cells) != np.isnan(other)
        terms = np.where(self._is_number, gaps * gaps + lone * self._mismatch, (gaps != 0) * self._mismatch)
        return int(terms.sum(axis=0).argmax())


def _split_index(values: Floats) -> int:
    """Where to split sorted values: at the change nearest the middle, unless that would make the tree deep."""
    middle, filled = len(values) // 2, np.nan_to_num(values, nan=np.inf)
    steps = np.flatnonzero(filled[1:] != filled[:-1]) + 1
    step = int(steps[np.abs(steps - middle).argmin()]) if len(steps) else middle
    return step if min(step, len(values) - step) >= len(values) // 16 else middle


def _bounds_of(values: Floats) -> tuple[float, float, float]:
    known = values[~np.isnan(values)]
    return float(known.min(initial=np.inf)), float(known.max(initial=-np.inf)), float(len(known) < len(values))
