"""The grid, its six sectors, and the way across it."""

from collections import deque
from collections.abc import Collection

Cell = tuple[int, int]

COLUMNS, ROWS = 21, 12
SECTOR_COLUMNS, SECTOR_ROWS = 7, 6
GATE, BASE = (COLUMNS - 1, 5), (1, 6)
CELLS = [(x, y) for y in range(ROWS) for x in range(COLUMNS)]
SECTORS = tuple(f"sector {number}" for number in range(1, 7))
"""The sectors' names, in reading order: 1 to 3 along the top, with the base on the left."""

_NEIGHBOURS = {
    (x, y): [
        cell
        for cell in ((x - 1, y), (x, y + 1), (x, y - 1), (x + 1, y))
        if 0 <= cell[0] < COLUMNS and 0 <= cell[1] < ROWS
    ]
    for x, y in CELLS
}


def sector_of(cell: Cell) -> str:
    return SECTORS[cell[1] // SECTOR_ROWS * 3 + cell[0] // SECTOR_COLUMNS]


def cells_in(sector: str) -> list[Cell]:
    return [cell for cell in CELLS if sector_of(cell) == sector]


def is_buildable(cell: Cell) -> bool:
    """Whether a cell is on the board, and not in the clear ground round the base and the gate."""
    return cell in _NEIGHBOURS and all(max(abs(cell[0] - x), abs(cell[1] - y)) > 1 for x, y in (GATE, BASE))


class Paths:
    """The shortest way to the base from everywhere, round what blocks it."""

    def __init__(self, blocked: Collection[Cell]) -> None:
        self.steps = {BASE: 0}
        """Each cell's distance to the base. A cell that is cut off has no entry."""
        frontier = deque([BASE])
        while frontier:
            cell = frontier.popleft()
            for neighbour in _NEIGHBOURS[cell]:
                if neighbour not in self.steps and neighbour not in blocked:
                    self.steps[neighbour] = self.steps[cell] + 1
                    frontier.append(neighbour)
        self.route = [GATE] if GATE in self.steps else []
        """The cells from the gate to the base. Empty if the way is closed."""
        while self.route and self.route[-1] != BASE:
            self.route.append(self.onward(self.route[-1]))

    def onward(self, cell: Cell) -> Cell:
        return min(_NEIGHBOURS[cell], key=lambda neighbour: self.steps.get(neighbour, len(CELLS)))
