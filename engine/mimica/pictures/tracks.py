"""One log's or live run's moments on a timeline, and where each of them is in its video."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from mimica.analysis.timeline import Timeline
from mimica.data.events import DRAFT, VideoChange, VideoMark
from mimica.data.schema import Floats, Ints
from mimica.data.spans import as_shown, as_stored
from mimica.pictures.alignment import Anchor, LogClock, video_times
from mimica.pictures.clock_columns import clock_readings
from mimica.session.history import History
from mimica.session.sources import Source

FAR_APART = 10.0
"""Seconds. A mark that is nearer than this to an earlier one is taken to correct it."""


@dataclass(frozen=True, eq=False)
class Track:
    """A source of a timeline's moments, with the video that it has, if any.

    Its clock and its marks go by every character's moments, since one video shows them all.
    """

    source: Source
    timeline: Timeline
    everyone: Callable[[], Timeline]
    """Gives the timeline of all characters."""
    history: History
    link: VideoChange | None

    @cached_property
    def rows(self) -> Ints:
        """Its rows of the timeline, in order."""
        return self._rows_in(self.timeline)

    @cached_property
    def _all_rows(self) -> Ints:
        return self.rows if self.timeline.moments is None else self._rows_in(self.everyone())

    def _rows_in(self, timeline: Timeline) -> Ints:
        stored = self.history.stored.decisions
        parts = [timeline.pair_rows[timeline.own.before(a) : timeline.own.before(b)] for a, b in self.source.spans]
        for first, end in self.source.stored[1]:
            if first < end:
                begin, stop = (
                    _decisions_before(timeline, stored[first].number),
                    _decisions_before(timeline, stored[end - 1].number + 1),
                )
                parts.append(timeline.decision_rows[begin:stop])
        return np.sort(np.concatenate([np.arange(0), *parts]))

    def place_of(self, row: int) -> int | None:
        """Which of its `rows` a row of the timeline is."""
        place = int(self.rows.searchsorted(row))
        return place if place < len(self.rows) and self.rows[place] == row else None

    @cached_property
    def clock(self) -> LogClock:
        played, rows = self.everyone().played, self._all_rows
        readings = clock_readings(played, rows)
        return LogClock.of(*readings, played.actor[rows]) if readings else LogClock.counting(len(rows))

    @cached_property
    def times(self) -> Floats:
        """For each of its `rows`, the time in the video. That may be before its start or after its end."""
        assert self.link and self.link.video
        anchors = list(map(self._anchor, self.link.marks if len(self.rows) else ()))
        times, moments = video_times(self.clock, anchors, self.link.video), self.timeline.moments
        return times if moments is None else times.take(self._all_rows.searchsorted(moments[self.rows]), mode="clip")

    def _anchor(self, mark: VideoMark) -> Anchor:
        timeline = self.everyone()
        if mark.decision is None:
            rows, before = timeline.pair_rows, as_shown(mark.row, timeline.removed)
        else:
            rows, before = timeline.decision_rows, _decisions_before(timeline, mark.decision)
        row = int(rows[before]) if before < len(rows) else len(timeline)
        place = min(int(self._all_rows.searchsorted(row)), len(self._all_rows) - 1)
        return Anchor(float(self.clock.values[place]), int(self.clock.laps[place]), mark.seconds)

    def _mark(self, row: int, seconds: float) -> VideoMark:
        decided = self.timeline.decided(row)
        pair = as_stored(decided.at if decided else self.timeline.session_row(row) or 0, self.timeline.removed)
        return VideoMark(pair, seconds, decided.number if decided else None)

    def marks_to_stretch_from(self, row: int, seconds: float) -> list[VideoMark]:
        """The earlier marks that a new one could set the video's pace with: in its lap, far off, and in order."""
        assert self.link
        new = self._anchor(self._mark(row, seconds))
        anchors = ((mark, self._anchor(mark)) for mark in self.link.marks)
        least = min(FAR_APART, self.link.video.seconds / 10) if self.link.video else 0
        return [
            mark
            for mark, old in anchors
            if old.lap == new.lap
            and abs(old.seconds - seconds) >= least
            and (old.value - new.value) * (old.seconds - seconds) > 0
        ]

    def lined_up(self, row: int, seconds: float, stretch: bool = True) -> VideoChange:
        """The change that puts a row at a time in the video. Marks in other laps of the log's clock stay."""
        assert self.link
        new = self._mark(row, seconds)
        kept = [mark for mark in self.link.marks if self._anchor(mark).lap != self._anchor(new).lap]
        kept += self.marks_to_stretch_from(row, seconds) if stretch else []
        return replace(self.link, id=DRAFT, marks=(*kept, new), lines_up=True)


def _decisions_before(timeline: Timeline, number: int) -> int:
    decisions = timeline.decisions
    return bisect.bisect_left(range(len(decisions)), number, key=lambda place: decisions[place].number)
