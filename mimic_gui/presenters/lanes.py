"""The timeline's lanes, and the picture of one for the rows in view."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.analysis.timeline import Timeline
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.wording import clock

MOST_AGENT_LANES = 5
RECENT_PER_LANE = 50
TAIL_PER_LANE = 400
"""How many of each agent's latest moments are in view while following, until the designer zooms."""
TALLY_EVERY, BLOCKS_AT_ONCE = 32, 2048
ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 18000)


@dataclass(frozen=True, eq=False)
class Lane:
    """One row of the timeline, as an action code for each pair."""

    name: str
    codes: Ints
    """The action under way at each row, or a negative number."""
    rows: Ints | None = None
    """The rows that are this lane's own, if not all."""
    episodes: Sequence[int] = ()
    """The rows where a later episode or run begins."""
    muted: Mask | None = None
    """Where it shows pairs that teach nothing."""
    tip: str = ""
    """What it shows, for when its name is pointed at."""

    def counts(self, starts: Ints, ends: Ints) -> Ints:
        """By range of rows: how many have no action, and then how many have each."""
        block = max(TALLY_EVERY, self._kinds)
        if (ends - starts).mean() <= 2 * block or (starts[1:] != ends[:-1]).any():
            return self._counted(starts, ends)
        edges = np.append(starts, ends[-1])
        before: Ints = self._tally[edges // block] + self._counted(edges - edges % block, edges)
        return np.diff(before, axis=0)

    @cached_property
    def _kinds(self) -> int:
        return int(self.codes.max(initial=-1)) + 2

    @cached_property
    def _tally(self) -> Ints:
        """The counts before each block of rows, so that a frame need not go through a million."""
        block = max(TALLY_EVERY, self._kinds)
        blocks = len(self.codes) // block
        tally = np.zeros((blocks + 1, self._kinds), np.int32)
        for first in range(0, blocks, step := BLOCKS_AT_ONCE):
            codes = self.codes[first * block : min(first + step, blocks) * block].reshape(-1, block)
            cells = np.maximum(codes, -1) + (np.arange(len(codes))[:, None] * self._kinds + 1)
            counts = np.bincount(cells.ravel(), minlength=len(codes) * self._kinds)
            tally[first + 1 : first + 1 + step] = counts.reshape(len(codes), -1)
        return tally.cumsum(axis=0, dtype=np.int32)

    def _counted(self, starts: Ints, ends: Ints) -> Ints:
        sizes = ends - starts
        rows = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
        cells = np.repeat(np.arange(len(sizes)) * self._kinds + 1, sizes) + np.maximum(self.codes.take(rows), -1)
        return np.bincount(cells, minlength=len(sizes) * self._kinds).reshape(len(sizes), -1)


class ActorList:
    """Everyone who acted: the players, then the companions, each in the order that they first did."""

    def __init__(self, pairs: PairTable) -> None:
        self._cases = pairs
        self.keys: list[int] = sorted(pairs.actors, key=lambda key: key % 2)

    def name(self, key: int) -> str:
        agent, role = self._cases.agent.feature.value(key // 2 - 1), "Companion" if key % 2 else "Player"
        return role if agent is None else f"{agent} (companion)" if key % 2 and key - 1 in self.keys else str(agent)

    def matching(self, text: str) -> list[int]:
        """Those whose name has any of the comma-separated parts in it. A whole name matches only itself."""
        if not (parts := [part.strip().casefold() for part in text.split(",") if part.strip()]):
            return self.keys
        names = {key: self.name(key).casefold() for key in self.keys}
        whole = set(parts) & set(names.values())
        return [key for key, name in names.items() if name in whole or any(p in name for p in parts if p not in whole)]

    def on_show(self, wanted: list[int], selected: int | None) -> list[int]:
        """Where they do not all fit, the first few that are still playing, and the selected one."""
        if len(wanted) <= MOST_AGENT_LANES:
            return wanted
        recent = set(np.unique(self._cases.actor[-RECENT_PER_LANE * len(self.keys) :]).tolist())
        first = sorted(wanted, key=lambda key: key not in recent)[: MOST_AGENT_LANES - 1]
        return first if selected in first or selected not in wanted else [*first[:-1], selected]

    def lanes(self, wanted: list[int], on_show: list[int]) -> list[Lane]:
        lanes = [self._lane(self.name(key), [key]) for key in on_show]
        rest = [key for key in wanted if key not in on_show]
        return [*lanes, self._lane(f"{len(rest):,} others", rest)] if rest else lanes

    def _lane(self, name: str, keys: list[int]) -> Lane:
        pairs, own = self._cases, self._cases.actor == keys[0] if len(keys) == 1 else np.isin(self._cases.actor, keys)
        starts = np.flatnonzero(own & (begins := pairs.marked(Mark.STARTS_EPISODE)))
        episodes = starts[starts > own.argmax()].tolist() if len(keys) == 1 else []
        muted = pairs.marked(Mark.MUTED) if len(keys) == 1 and (own & pairs.marked(Mark.MUTED)).any() else None
        if own.all():
            return Lane(name, pairs.action.data, None, episodes, muted)
        # An agent's action holds until its next pair, across the rows of the others, unless its episode ends first.
        breaks = begins if len(keys) == 1 else None
        codes, muted = (
            held(pairs.action.data, own, breaks, -1),
            None if muted is None else held(muted, own, breaks, False),
        )
        return Lane(name, codes, np.flatnonzero(own), episodes, muted)

    def neighbour(self, row: int, wanted: list[int], direction: int) -> int | None:
        """The row of the next or the previous agent at about this moment."""
        if not wanted:
            return None
        key = int(self._cases.actor[row])
        place = (wanted.index(key) + direction) % len(wanted) if key in wanted else 0
        rows = np.flatnonzero(self._cases.actor == wanted[place])
        return int(rows[np.abs(rows - row).argmin()])


def held(values: NDArray[Any], own: Mask, breaks: Mask | None, nothing: object) -> NDArray[Any]:
    """Its own rows' values, each repeated up to its next row unless that one `breaks` off."""
    edges = np.concatenate([[0], np.flatnonzero(own[1:] != own[:-1]) + 1, [len(own)]])
    between = values[edges[:-1] - 1]
    between[[0, -1]] = nothing
    if breaks is not None:
        between[:-1][breaks[edges[1:-1]]] = nothing
    repeated: NDArray[Any] = between.repeat(np.diff(edges))
    np.copyto(repeated, values, where=own)
    return repeated


def pixel_edges(first: float, last: float, width: int, length: int) -> tuple[Ints, Ints]:
    """For each column of pixels, the range of rows under it. It is empty beyond the recording."""
    edges = np.linspace(first, last, width + 1)
    starts = np.floor(edges[:-1]).astype(int)
    ends = np.maximum(np.floor(edges[1:]).astype(int), starts + 1)
    return np.clip(starts, 0, length), np.clip(ends, 0, length)


def lane_picture(lane: Lane, edges: tuple[Ints, Ints], height: int) -> Ints:
    """Action codes by pixel, -1 for none. Where many rows share a pixel, their actions stack by share."""
    starts, ends = edges
    sizes = (ends - starts)[:, None]
    tops = -((sizes - 2 * height * lane.counts(starts, ends).cumsum(axis=1)) // np.maximum(2 * sizes, 1))
    pixels = np.diff(np.where(sizes > 0, tops, height), axis=1, prepend=0)
    return np.tile(np.arange(-1, pixels.shape[1] - 1), len(sizes)).repeat(pixels.ravel()).reshape(-1, height).T


def runs_in_view(codes: Ints, first: float, last: float, most: int) -> list[tuple[int, int, int]] | None:
    """(start, end, code) of each run of one action, or None if there are too many to draw singly."""
    low, high = max(math.floor(first), 0), min(math.ceil(last), len(codes))
    if high <= low:
        return []
    if np.count_nonzero(changes := codes[low + 1 : high] != codes[low : high - 1]) >= most:
        return None
    starts = low + np.concatenate([[0], np.flatnonzero(changes) + 1])
    return list(zip(starts.tolist(), [*starts[1:].tolist(), high], codes[starts].tolist(), strict=True))


def pixel_columns(rows: Ints, first: float, last: float, width: int) -> Ints:
    """Where each of some rows, which are in order, begins."""
    rows = rows[slice(*np.searchsorted(rows, [math.ceil(first - 1), math.ceil(last)]))]
    if len(rows) > 4 * width:
        firsts = np.searchsorted(rows, np.ceil(np.linspace(first, last, width + 1)[:-1]).astype(int))
        rows = rows[firsts[firsts < len(rows)]]
    return np.unique(((rows - first) * (width / (last - first))).astype(int))


def envelope(values: Floats, first: float, last: float, width: int) -> tuple[Floats, Floats]:
    """A curve for the rows in view that keeps every pixel's lowest and highest value."""
    low, high = max(math.floor(first) - 1, 0), min(math.ceil(last) + 1, len(values))
    if high - low <= 2 * width:
        return np.arange(low, high, dtype=np.float64) + 0.5, values[low:high]
    starts = np.linspace(0, high - low, width, endpoint=False).astype(int)
    extremes = [reduce.reduceat(values[low:high], starts) for reduce in (np.fmin, np.fmax)]
    return np.repeat(starts + low + 0.5, 2), np.stack(extremes, axis=1).ravel()


def ticks(timeline: Timeline, first: float, last: float, most: int) -> dict[float, str]:
    """Labels by position: at round times where the rows in view have times in order, else at round rows."""
    low, high = max(math.ceil(first - 0.5), 0), min(math.ceil(last - 0.5), len(timeline))
    times = timeline.played.t[low:high]
    if len(times) > 1 and np.isfinite(times).all() and (times[1:] >= times[:-1]).all():
        start, end = float(times[0]), float(times[-1])
        if end - start >= 2 and (step := next((s for s in ROUND_SECONDS if s * most >= end - start), None)):
            rows = np.searchsorted(times, np.arange(math.ceil(start / step) * step, end, step))
            # Where little happened, round times are only a few rows apart.
            spaced: Iterable[int] = itertools.accumulate(
                rows.tolist(), lambda kept, row: row if row - kept >= (high - low) / most / 2 else kept
            )
            return {low + row + 0.5: clock(times[row]) for row in spaced}
    step = next(m * 10**power for power in range(10) for m in (1, 2, 5) if m * 10**power * most >= high - low)
    # Among decisions, a row's own number is not that of any pair.
    label = timeline.when if timeline.decisions else lambda row: f"{timeline.own.in_session(row):,}"
    return {row + 0.5: label(row) for row in range(-(-low // step) * step, high, step)}


def pairs_per_second(times: Floats) -> float:
    """The recording's own pace, or a pace that can be followed if it has no times."""
    steps = np.diff(times[np.isfinite(times)])
    forward = steps[(steps >= 0) & (steps < 60)]
    return float(len(forward) / forward.sum()) if forward.sum() > 0 else 10.0
