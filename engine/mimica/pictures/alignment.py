"""From a log's times to a video's, by the moments that were marked in both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.data.events import VideoFile
from mimica.data.schema import Floats, Ints, Mask
from mimica.pictures.clock_columns import Unit

SHORTEST_STEP_MS = 4
JITTER = 0.5
"""Seconds. Several agents' lines may be out of order by this much, without the clock having started again."""


@dataclass(frozen=True, eq=False)
class LogClock:
    """A clock that runs through one log without starting again. For a log with no times, it counts the pairs."""

    values: Floats
    laps: Ints
    """For each moment, how often the log's own time had started again. The video may have paused at each."""
    unit: Unit

    @staticmethod
    def counting(moments: int) -> "LogClock":
        return LogClock(np.arange(moments, dtype=float), np.zeros(moments, int), "pairs")

    @staticmethod
    def of(t: Floats, unit: Unit, actors: Ints) -> "LogClock":
        """A missing time is put between those around it."""
        known = np.flatnonzero(np.isfinite(t))
        times = t[known]
        steps = np.diff(times)
        restarts = np.flatnonzero((steps < -JITTER) & ~_goes_on(times, actors[known])[1:]) + 1
        usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
        shifts, is_first = np.zeros(len(times)), np.zeros(len(t), int)
        shifts[restarts], is_first[known[restarts]] = times[restarts - 1] + usual - times.min(), 1
        return LogClock(np.interp(np.arange(len(t)), known, times + shifts.cumsum()), is_first.cumsum(), unit)


class Anchor(NamedTuple):
    """A mark, by the log's clock."""

    value: float
    lap: int
    seconds: float


def video_times(clock: LogClock, anchors: Sequence[Anchor], video: VideoFile) -> Floats:
    """Each moment's time in the video.

    A lap with no mark follows on from the latest mark before it. Between two marks in one lap the video is stretched to
    fit, and they set its pace everywhere else too.
    """
    values = clock.values
    if not len(values):
        return values
    usual = _usual_pace(clock, video)
    if not anchors:
        is_in_video = ((values >= 0) & (values * usual < video.seconds)).any()
        anchors = [Anchor(0.0 if is_in_video else float(values.min()), 0, 0.0)]
    by_lap: dict[int, list[Anchor]] = {}
    for anchor in sorted(anchors):
        by_lap.setdefault(anchor.lap, []).append(anchor)
    logged = sum(own[-1].value - own[0].value for own in by_lap.values())
    filmed = sum(own[-1].seconds - own[0].seconds for own in by_lap.values())
    pace = filmed / logged if min(logged, filmed) > 0 else usual
    times = np.empty(len(values))
    for place, (lap, own) in enumerate(sorted(by_lap.items())):
        first = int(clock.laps.searchsorted(lap)) if place else 0
        marked, later = [each.value for each in own], values[first:]
        beyond = later - later.clip(marked[0], marked[-1])
        times[first:] = np.interp(later, marked, [each.seconds for each in own]) + beyond * pace
    return times


def _usual_pace(clock: LogClock, video: VideoFile) -> float:
    """The seconds in one step of the clock. Large steps that would far outrun the video are milliseconds."""
    if clock.unit != "seconds":
        return 1 / video.rate
    steps = np.diff(clock.values)
    are_large = (steps > 0).any() and np.median(steps[steps > 0]) >= SHORTEST_STEP_MS
    return 0.001 if are_large and np.ptp(clock.values) > 100 * video.seconds else 1.0


def _goes_on(times: Floats, actors: Ints) -> Mask:
    """The moments that are no earlier than the same agent's last one."""
    order = np.argsort(actors, kind="stable")
    goes_on = np.zeros(len(times), bool)
    goes_on[order[1:]] = (np.diff(actors[order]) == 0) & (np.diff(times[order]) >= 0)
    return goes_on
