"""Finding the way across the map, on a grid made from its rooms."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from mimica.games.shooter.world import Point, Sector

CELL, CLEARANCE, BARREL_CLEARANCE, HIGHEST_STEP, LOOKAHEAD_CELLS = 32, 20, 36, 24, 2
Floats = NDArray[np.float64]


class NavGrid:
    """Shortest paths on a grid of the cells where a player can stand."""

    def __init__(self, rooms: Sequence[Sector], barrels: Iterable[Point]) -> None:
        edges = np.array([edge for room in rooms for edge in room.edges], float)
        axes = (np.arange(ends.min() // CELL * CELL, ends.max(), CELL) for ends in (edges[:, 0:4:2], edges[:, 1:4:2]))
        cells = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        floor = np.full(len(cells), np.nan)
        for room in rooms:
            # Cells lie on the lines between rooms, so each is judged a little to one side.
            floor[_inside(cells + 0.25, np.array(room.edges, float))] = room.floor
        is_free = ~np.isnan(floor) & (_wall_distance(cells, edges[edges[:, 4] > 0]) >= CLEARANCE)
        for barrel in barrels:
            is_free &= np.hypot(*(cells - barrel).T) >= BARREL_CLEARANCE
        self._cells, floor = cells[is_free], floor[is_free]
        self._index = KDTree(self._cells)
        pairs = self._index.query_pairs(1.5 * CELL, output_type="ndarray").astype(np.int32)
        start, end = np.concatenate([pairs, pairs[:, ::-1]]).T
        # A ledge can be jumped down from, and not climbed.
        start, end = (ends[floor[end] - floor[start] <= HIGHEST_STEP] for ends in (start, end))
        lengths = np.hypot(*(self._cells[end] - self._cells[start]).T)
        self._steps = csr_array((lengths, (start, end)), shape=(len(floor),) * 2)
        self._toward = functools.lru_cache(maxsize=8)(self._next_cells)

    def _cell(self, point: Point) -> int:
        return int(self._index.query(point)[1])

    def _next_cells(self, goal: int) -> NDArray[np.int32]:
        return dijkstra(self._steps.T, indices=goal, return_predecessors=True)[1]  # type: ignore[no-any-return]

    def lengths(self, start: Point, ends: Sequence[Point]) -> list[float]:
        """The length of the shortest path to each of `ends`. Infinite where there is none."""
        found = dijkstra(self._steps, indices=self._cell(start))
        return [float(found[self._cell(end)]) for end in ends]

    def waypoint(self, start: Point, goal: Point) -> Point:
        cell, following = self._cell(start), self._toward(self._cell(goal))
        for _ in range(LOOKAHEAD_CELLS):
            if (cell := int(following[cell])) < 0:
                return goal
        return Point(*self._cells[cell].tolist())


def _inside(points: Floats, edges: Floats) -> NDArray[np.bool_]:
    """Which points are in a polygon, by whether a line to the right crosses its edges an odd number of times."""
    (x, y), (x1, y1, x2, y2) = points.T[:, :, None], edges[edges[:, 1] != edges[:, 3], :4].T
    crosses = ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return crosses.sum(axis=1) % 2 == 1  # type: ignore[no-any-return]


def _wall_distance(points: Floats, walls: Floats) -> Floats:
    """Each point's distance to the nearest wall."""
    offsets, spans = points[:, None] - walls[:, :2], walls[:, 2:4] - walls[:, :2]
    along = np.clip((offsets * spans).sum(axis=2) / (spans**2).sum(axis=1), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * spans, axis=2).min(axis=1)  # type: ignore[no-any-return]
