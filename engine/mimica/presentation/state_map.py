"""A map of everything that has a position in the state, for a recording with no scenes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.data.values import State
from mimica.presentation.position_names import Thing, flag_key, likely_actor, presence_flags, things_in

Bounds = tuple[float, float, float, float]
"""The least x and y, and then the greatest."""
ROWS_STUDIED, MOST_THINGS = 4000, 200
FAR = 5
"""A value is off the board if it lies this many times the board's size beyond all the others."""
LEAP = 3
"""A step this many times the usual one is no movement: the thing has appeared or gone."""
MOST_STRETCH, MOST_TAGGED, FEWEST_HEIGHTS = 8, 24, 12


class Marker(NamedTuple):
    thing: Thing
    x: float
    y: float


class Moment(NamedTuple):
    """What the map shows of one state."""

    actor: tuple[float, float] | None
    others: list[Marker]
    bounds: Bounds

    def tag(self, marker: Marker) -> str:
        """What to write beside a marker, so that no two are told apart by colour alone."""
        return (marker.thing.number or marker.thing.name) if len(self.others) <= MOST_TAGGED else ""


class _Absence(NamedTuple):
    """How the log says that a thing is not there, besides leaving its numbers out."""

    spots: tuple[float, ...]
    """Values that stand for nowhere when both of its numbers have them."""
    flag: tuple[str, bool] | None


@dataclass(frozen=True, eq=False)
class StateMap:
    """The things in a recording, and the board that they move on."""

    actor: Thing | None
    others: dict[Thing, _Absence]
    board: Bounds
    """Whatever lies outside this is a stand-in for nowhere, such as -9999."""
    bounds: Bounds
    y_is_up: bool

    @staticmethod
    def of(
        pairs: PairTable, picked: tuple[str, str] | None = None, is_hidden: Callable[[str], bool] = lambda _: False
    ) -> "StateMap | None":
        """None if nothing has a position. `picked` names the actor's two features, in place of a guess."""
        things = things_in(tuple(each.name for each in pairs.columns if each.is_number and not is_hidden(each.name)))
        if not (len(pairs) and (things or picked)):
            return None
        rows = np.arange(0, len(pairs), len(pairs) // ROWS_STUDIED + 1)
        things, actor = _with_actor(pairs, rows, things[:MOST_THINGS], picked)
        flags = presence_flags(tuple(name for name in pairs.by_name if not is_hidden(name)))
        points = {thing: _points(pairs, thing, rows) for thing in things}
        others = {}
        for thing in (each for each in things if each != actor):
            others[thing], is_absent = _absence(pairs, thing, rows, flags.get(flag_key(thing.name)))
            points[thing][:, is_absent] = np.nan
        board = _board(np.hstack(list(points.values())))
        for own in points.values():
            own[:, ~on_board(own[0], own[1], board)] = np.nan
        origin = points[actor] if actor else np.zeros((2, len(rows)))
        placed = [own + origin if thing.is_relative else own for thing, own in points.items()]
        placed += [origin] * any(thing.is_relative for thing in things)
        counts_down = (actor or things[0]).counts_down or _jumps_downwards(origin[1])
        return StateMap(actor, others, board, _bounds(np.hstack(placed)), not counts_down)

    @property
    def features(self) -> list[str]:
        """Those whose values can be read off the map."""
        placed = [name for thing in (self.actor, *self.others) if thing for name in (thing.x, thing.y)]
        return placed + [absence.flag[0] for absence in self.others.values() if absence.flag]

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(thing.kind for thing in self.others))

    def title(self, kind: str) -> str:
        """What the legend calls a kind."""
        names = [thing.name for thing in self.others if thing.kind == kind]
        return kind if names[1:] else names[0] or kind

    @property
    def keeps_shape(self) -> bool:
        """Whether both axes have one scale. They do where distances matter, unless the board is a mere strip."""
        width, height = self.bounds[2] - self.bounds[0], self.bounds[3] - self.bounds[1]
        return bool(self.others) and max(width, height) <= MOST_STRETCH * min(width, height)

    def at(self, state: State) -> Moment:
        is_centred = self.actor is None and any(thing.is_relative for thing in self.others)
        actor = self._point(self.actor, state) if self.actor else (0.0, 0.0) if is_centred else None
        markers = []
        for thing, absence in self.others.items():
            point, origin = self._point(thing, state), actor if thing.is_relative else (0, 0)
            is_flagged = absence.flag and _is_on(state.get(absence.flag[0])) == (not absence.flag[1])
            if point and origin and not (is_flagged or (point[0] == point[1] and point[0] in absence.spots)):
                markers.append(Marker(thing, point[0] + origin[0], point[1] + origin[1]))
        corners = [self.bounds[:2], self.bounds[2:], *([actor] if actor else []), *(each[1:] for each in markers)]
        return Moment(actor, markers, _bounds(np.array(corners).T))

    def _point(self, thing: Thing, state: State) -> tuple[float, float] | None:
        x, y = state.get(thing.x), state.get(thing.y)
        if isinstance(x, int | float) and isinstance(y, int | float) and on_board(np.array(x), np.array(y), self.board):
            return float(x), float(y)
        return None


def on_board(x: Floats, y: Floats, board: Bounds) -> Mask:
    inside: Mask = (x >= board[0]) & (y >= board[1]) & (x <= board[2]) & (y <= board[3])
    return inside


def _with_actor(
    pairs: PairTable, rows: Ints, things: tuple[Thing, ...], picked: tuple[str, str] | None
) -> tuple[tuple[Thing, ...], Thing | None]:
    """The things as seen from above, and the one who acts. Engines differ on whether y or z is the height."""
    known = next((thing for thing in things if picked in ((thing.x, thing.y), (thing.x, thing.z))), None)
    if picked and not (known and not known.is_relative):
        return (actor := Thing("", *picked),), actor

    def spread(name: str) -> float:
        values = pairs.by_name[name].at(rows)
        values = values[np.isfinite(values)]
        return float(np.subtract(*np.percentile(values, [90, 10]))) if len(values) else 0.0

    if picked and known:
        uses_z = picked[1] == known.z
    else:
        uses_z = sum(spread(thing.z) - spread(thing.y) for thing in things if thing.z) > 0
    flat = {thing: thing._replace(y=thing.z) if thing.z and uses_z else thing for thing in things}
    guess = known or likely_actor(things)
    return tuple(flat.values()), flat[guess] if guess else None


def _points(pairs: PairTable, thing: Thing, rows: Ints) -> Floats:
    points = np.array([pairs.by_name[name].at(rows) for name in (thing.x, thing.y)], float)
    # Anything larger is a stand-in, and would overflow.
    points[:, ~(np.abs(points) < 1e18).all(axis=0)] = np.nan
    return points


def _is_on(value: object) -> bool | None:
    return {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}.get(str(value).lower())


def _says(column: Column, rows: Ints, wanted: bool) -> Mask:
    if column.is_number:
        is_equal: Mask = column.at(rows) == wanted
        return is_equal
    values = column.feature.values
    return np.isin(column.at(rows), [code for code, value in enumerate(values) if _is_on(value) is wanted])


def _absence(pairs: PairTable, thing: Thing, rows: Ints, flag: tuple[str, bool] | None) -> tuple[_Absence, Mask]:
    """How a thing is said to be absent, and at which of these rows it is."""
    earlier = np.where(pairs.previous[rows] >= 0, pairs.previous[rows], rows)
    now, before = _points(pairs, thing, rows), _points(pairs, thing, earlier)
    steps, spots, is_absent = np.hypot(*(now - before)), [], np.zeros(len(rows), bool)
    for spot in (0.0, -1.0):
        is_at, was_at = (now == spot).all(axis=0), (before == spot).all(axis=0)
        usual, changes = steps[~is_at & ~was_at & (steps > 0)], steps[(is_at != was_at) & (steps > 0)]
        if is_at.all():
            is_nowhere = bool(spot or thing.number or thing.is_relative)
        elif spot and not thing.is_relative and not (now[:, ~is_at] < 0).any():
            is_nowhere = True
        else:
            is_nowhere = bool(len(changes)) and np.median(changes) > LEAP * (np.median(usual) if len(usual) else 0)
        if is_nowhere:
            spots.append(spot)
            is_absent |= is_at
    if flag:
        column, is_there = pairs.by_name[flag[0]], flag[1]
        is_gone = _says(column, rows, not is_there)
        stays_gone = is_gone & _says(column, earlier, not is_there)
        # Some logs have such flags the wrong way round. What goes on moving is still there.
        flag = flag if np.count_nonzero(steps[stays_gone] > 0) <= 0.05 * stays_gone.sum() else None
        is_absent |= is_gone & bool(flag)
    return _Absence(tuple(spots), flag), is_absent


def _jumps_downwards(heights: Floats) -> bool:
    """Whether the actor mostly stands at one height and leaves it for lower numbers, as in a screen's coordinates."""
    values, counts = np.unique(heights[np.isfinite(heights)], return_counts=True)
    if len(values) < FEWEST_HEIGHTS or counts.max() < counts.sum() / 3:
        return False
    ground = values[counts.argmax()]
    return bool(ground - values[0] > 3 * (values[-1] - ground))


def _bounds(points: Floats) -> Bounds:
    if not (known := points[:, np.isfinite(points).all(axis=0)]).size:
        return 0, 0, 1, 1
    (left, top), (right, bottom) = known.min(axis=1).tolist(), known.max(axis=1).tolist()
    return left, top, right, bottom


def _board(points: Floats) -> Bounds:
    """Limits that leave out the one or two values at either end that are far from all the others."""
    axes = [np.unique(values[np.isfinite(values)]) for values in points]
    cores = [values[2:-2] for values in axes if len(values) > 5] or [values[1:-1] for values in axes if len(values) > 3]
    size = max((float(core[-1] - core[0]) for core in cores), default=math.inf)
    limits = []
    for values in axes:
        gaps, middle = np.flatnonzero(np.diff(values) > FAR * size).tolist(), (len(values) - 1) // 2
        below = [(values[gap] + values[gap + 1]) / 2 for gap in gaps if gap < min(2, middle)]
        above = [(values[gap] + values[gap + 1]) / 2 for gap in gaps if gap >= max(len(values) - 3, middle)]
        # With two values there is no telling which is the board.
        is_clear = len(values) > 2
        limits.append((max(below * is_clear, default=-1e18), min(above * is_clear, default=1e18)))
    return limits[0][0], limits[1][0], limits[0][1], limits[1][1]
