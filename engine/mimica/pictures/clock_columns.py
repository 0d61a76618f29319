"""The column to follow a video by, in a log for which the designer has chosen no time column."""

from typing import Literal

import numpy as np

from mimica.data.apply_mapping import MIN_TIMESTAMP, as_seconds
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints
from mimica.readers.non_inputs.evidence import vocabulary, words_of

Unit = Literal["seconds", "frames", "pairs"]

MOSTLY = 0.9
_MILLISECONDS = vocabulary("ms msec millis milliseconds")
_TIME = vocabulary("t time timestamp ts seconds secs sec elapsed clock datetime") | _MILLISECONDS
_FRAME = vocabulary("frame")
_BESIDE = vocabulary("s stamp game sim video real wall level episode match total info meta state unix utc")
_BESIDE_FRAME = _BESIDE | vocabulary("no nr num number index idx id count")


def clock_readings(played: PairTable, rows: Ints) -> tuple[Floats, Unit] | None:
    """These rows' times, or else those in a column that is named as a time and rises, or else their frames' numbers."""
    if len(np.unique((t := played.t[rows])[np.isfinite(t)])) > 1:
        return t, "seconds"
    for content, beside in ((_TIME, _BESIDE), (_FRAME, _BESIDE_FRAME)):
        for column in played.columns:
            if not ((words := words_of(column.name)) & content and words <= content | beside):
                continue
            own = column.take(rows)
            if not _rises(readings := as_seconds(own) if content is _TIME or own.is_number else t):
                continue
            # A date is in seconds by now, whatever it was written in.
            is_in_milliseconds = words & _MILLISECONDS and own.is_number and own.limits[1] < MIN_TIMESTAMP
            return readings / (1000 if is_in_milliseconds else 1), "seconds" if content is _TIME else "frames"
    return None


def _rises(readings: Floats) -> bool:
    """Unlike a countdown. It may start again now and then."""
    steps = np.diff(readings[np.isfinite(readings)])
    return bool((steps > 0).any() and (steps > 0).sum() >= MOSTLY * (steps != 0).sum())
