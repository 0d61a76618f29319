"""One log's or live run's moments on a timeline, and where each of them is in its video."""

import bisect
import math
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
    """A source of a timeline's moments, with the video that it has, if any."""

    source: Source
    timeline: Timeline
    history: History
    link: VideoChange | None

    @cached_property
    def _session_rows(self) -> Ints:
        return np.concatenate([np.arange(0), *(np.arange(*span) for span in self.source.spans)])

    @cached_property
    def rows(self) -> Ints:
        """Its rows of the timeline, in order."""
        timeline, stored = self.timeline, self.history.stored.decisions
        parts = [timeline.pair_rows[timeline.own.before(a) : timeline.own.before(b)] for a, b in self.source.spans]
        for first, end in self.source.stored[1]:
            if first < end:
                begin, stop = (
                    self._decisions_before(stored[first].number),
                    self._decisions_before(stored[end - 1].number + 1),
                )
                parts.append(timeline.decision_rows[begin:stop])
        return np.sort(np.concatenate([np.arange(0), *parts]))

    def _decisions_before(self, number: int) -> int:
        decisions = self.timeline.decisions
        return bisect.bisect_left(range(len(decisions)), number, key=lambda place: decisions[place].number)

    def place_of(self, row: int) -> int | None:
        """Which of its `rows` a row of the timeline is."""
        place = int(self.rows.searchsorted(row))
        return place if place < len(self.rows) and self.rows[place] == row else None

    @cached_property
    def clock(self) -> LogClock:
        timeline, rows = self.timeline, self.rows
        if readings := clock_readings(timeline.played, rows):
            return LogClock.of(*readings, timeline.played.actor[rows])
        if self.source.decisions:
            return LogClock.counting(np.arange(len(rows)))
        # Other characters' pairs take their frames too.
        pairs = timeline.own.all_in_session(timeline.pair_rows.searchsorted(rows))
        return LogClock.counting(self._session_rows.searchsorted(pairs))

    @cached_property
    def times(self) -> Floats:
        """For each of its `rows`, the time in the video. That may be before its start or after its end."""
        assert self.link and self.link.video
        return video_times(
            self.clock, list(map(self._anchor, self.link.marks if len(self.rows) else ())), self.link.video
        )

    def _anchor(self, mark: VideoMark) -> Anchor:
        """A mark on another character's moment is not on this timeline, and is measured from the next one that is."""
        timeline, clock = self.timeline, self.clock
        pair = as_shown(mark.row, timeline.removed)
        if mark.decision is None:
            rows, before = timeline.pair_rows, timeline.own.before(pair)
        else:
            rows, before = timeline.decision_rows, self._decisions_before(mark.decision)
        row = int(rows[before]) if before < len(rows) else len(timeline)
        place = min(int(self.rows.searchsorted(row)), len(self.rows) - 1)
        value, t = float(clock.values[place]), float(clock.readings[place])
        is_own = timeline.row_of(pair if mark.decision is None else None, mark.decision) is not None
        if not is_own and mark.t is not None and math.isfinite(t):
            value += mark.t - t
        return Anchor(value, int(clock.laps[place]), mark.seconds)

    def _mark(self, row: int, seconds: float) -> VideoMark:
        decided, t = self.timeline.decided(row), float(self.clock.readings[self.place_of(row) or 0])
        pair = as_stored(decided.at if decided else self.timeline.session_row(row) or 0, self.timeline.removed)
        return VideoMark(pair, seconds, decided.number if decided else None, t if math.isfinite(t) else None)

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
