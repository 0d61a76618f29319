"""What the Map panel draws: a game's scene, or the actor's trail."""

from dataclasses import dataclass

import numpy as np

from mimic_gui.state.plots import Position
from mimic_gui.state.workspace import Workspace
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.pictures.index import Picture
from mimica.presentation.position_names import likely_actor, things_in
from mimica.presentation.state_map import StateMap, on_board

TRAIL, LEAP, MOST_DOTS = 80, 4, 4000


def numbers_of(pairs: PairTable) -> list[str]:
    return [column.name for column in pairs.columns if column.is_number]


def likely_positions(pairs: PairTable) -> list[Position]:
    """The pairs of features that may be the actor's position, the likeliest first."""
    things = things_in(tuple(numbers_of(pairs)))
    actor = likely_actor(things)
    placed = sorted((thing for thing in things if not thing.is_relative), key=lambda thing: thing != actor)
    return [(thing.x, up) for thing in placed for up in (thing.y, thing.z) if up]


def scene_place(workspace: Workspace) -> int | None:
    """The index of the scene to draw. While following it is the latest, since decisions may be seconds apart."""
    timeline, row = workspace.doc.timeline, workspace.selection.recorded_row or 0
    return (
        len(timeline.scenes) - 1
        if workspace.selection.following
        else timeline.scenes.place_for(row, float(timeline.played.t[row]))
    )


def selected_picture(workspace: Workspace) -> Picture | None:
    """The picture to draw. A scene's may be of a while before, as its entities may."""
    pictures, row = workspace.pictures, workspace.selection.recorded_row
    if pictures.index.has_files and row is not None and (picture := pictures.playing_at(row)):
        return picture
    place = scene_place(workspace) if workspace.doc.timeline.scenes else None
    return None if place is None else pictures.index.of_scene(place)


@dataclass(frozen=True, eq=False)
class Places:
    """Every row's position, and a sample of rows that shows where each action happens."""

    x: Floats
    y: Floats
    dots: Ints
    bounds: tuple[float, float, float, float]

    @staticmethod
    def of(pairs: PairTable, drawn: StateMap, action: str | None) -> "Places | None":
        """None if the state does not say where the actor is."""
        if not drawn.actor:
            return None
        x, y = (pairs.by_name[name].data for name in (drawn.actor.x, drawn.actor.y))
        known = on_board(x, y, drawn.board)
        x, y = np.where(known, x, np.nan), np.where(known, y, np.nan)
        wanted = pairs.action.data >= 0 if action is None else pairs.action.data == pairs.action.feature.code(action)
        rows = np.flatnonzero(known & wanted)
        return Places(x, y, rows[:: len(rows) // MOST_DOTS + 1], drawn.bounds)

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
