"""What the Map panel draws: a game's scene, or a trail through two features."""

import re
from dataclasses import dataclass

import numpy as np

from mimic_gui.state.plots import Position
from mimic_gui.state.workspace import Workspace
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints

TRAIL, LEAP, MOST_DOTS = 80, 4, 4000

_TWINS = (("x", "y"), ("x", "z"), ("X", "Y"), ("X", "Z"), ("col", "row"), ("column", "row"), ("lon", "lat"))
_A_PLACE = re.compile(r"pos|loc|player|self|own|agent", re.IGNORECASE)
_NO_PLACE = re.compile(r"vel|speed|acc|rot|angle|dir|delta|next|^[vd]_?[xy]$", re.IGNORECASE)


def numbers_of(pairs: PairTable) -> list[str]:
    return [column.name for column in pairs.columns if column.is_number]


def likely_positions(pairs: PairTable) -> list[Position]:
    """Pairs of numbers whose names differ as x does from y, the likeliest first."""
    names = dict.fromkeys(numbers_of(pairs))
    found = [
        (name, twin)
        for across, up in _TWINS
        for name in names
        for place in re.finditer(across, name)
        if (twin := name[: place.start()] + up + name[place.end() :]) in names and not _NO_PLACE.search(name)
    ]
    return sorted(found, key=lambda position: not (len(position[0]) == 1 or _A_PLACE.search(position[0])))


def scene_place(workspace: Workspace) -> int | None:
    """The index of the scene to draw. While following it is the latest, since decisions may be seconds apart."""
    timeline, row = workspace.doc.timeline, workspace.selection.recorded_row or 0
    return (
        len(timeline.scenes) - 1
        if workspace.selection.following
        else timeline.scenes.place_for(row, float(timeline.played.t[row]))
    )


@dataclass(frozen=True, eq=False)
class Places:
    """Every row's position, and a sample of rows that shows where each action happens."""

    x: Floats
    y: Floats
    dots: Ints
    bounds: tuple[float, float, float, float]

    @staticmethod
    def of(pairs: PairTable, position: Position, action: str | None) -> "Places":
        x, y = (pairs.by_name[name].data for name in position)
        known = np.isfinite(x) & np.isfinite(y)
        wanted = pairs.action.data >= 0 if action is None else pairs.action.data == pairs.action.feature.code(action)
        rows = np.flatnonzero(known & wanted)
        sides = (x[known].min(), y[known].min(), x[known].max(), y[known].max()) if known.any() else (0, 0, 1, 1)
        left, top, right, bottom = map(float, sides)
        return Places(x, y, rows[:: len(rows) // MOST_DOTS + 1], (left, top, right, bottom))

    def trail(self, pairs: PairTable, row: int) -> list[int]:
        """The same agent's last rows in this episode, ending here."""
        rows: list[int] = []
        # A live game's newest row can be painted before the places are worked out again.
        while 0 <= row < len(self.x) and len(rows) < TRAIL:
            rows.append(row)
            row = int(pairs.previous[row])
        rows = [row for row in reversed(rows) if np.isfinite(self.x[row] + self.y[row])]
        left, top, right, bottom = self.bounds
        steps = np.hypot(np.diff(self.x[rows]) / (right - left or 1), np.diff(self.y[rows]) / (bottom - top or 1))
        # A leap is a restart that the log does not mark.
        leaps = np.flatnonzero(steps > max(LEAP * np.median(steps[steps > 0]), 0.15)) if steps.any() else steps[:0]
        return rows[int(leaps[-1]) + 1 :] if len(leaps) else rows
