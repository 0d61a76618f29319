"""Which moment to show while following a live game."""

import time

import numpy as np

from mimica.analysis.timeline import Timeline

ROWS_SEARCHED = 1000
SILENCE, SILENCE_OF_ALL = 5.0, 15.0
"""Seconds without a decision, after which a companion that waits is left for another, and any is left."""


class Follower:
    """Picks the next row to show, keeping to one agent so that the panels do not flicker. Unless one was picked, that
    is a companion, which is left for another that acts while it only waits.
    """

    def __init__(self, picked: bool = False) -> None:
        self._picked, self._moved = picked, time.monotonic()

    def next_row(self, timeline: Timeline, row: int | None, known: int, paused: bool = False) -> int | None:
        """`known` is how many rows there were before. While the game is `paused`, any decision is the awaited one."""
        fresh, now = np.arange(max(known, len(timeline) - ROWS_SEARCHED), len(timeline)), time.monotonic()
        decisions, silence = fresh[timeline.is_decision[fresh]], now - self._moved
        own = fresh[:0] if row is None else fresh[timeline.played.actor[fresh] == timeline.played.actor[row]]
        if (
            row is None
            or not (self._picked or timeline.is_decision[row])
            or (silence > SILENCE_OF_ALL and not len(own))
        ):
            self._picked, choices = False, [decisions, own, fresh]
        else:
            is_idle = not self._picked and timeline.is_idle[own[-1] if len(own) else row]
            busy = decisions[~timeline.is_idle[decisions]] if is_idle else fresh[:0]
            others = (
                decisions if paused or (silence > SILENCE and not self._picked and timeline.is_idle[row]) else fresh[:0]
            )
            choices = [busy, own[timeline.is_decision[own]], others, own]
        if (chosen := next((rows for rows in choices if len(rows)), None)) is None:
            return None
        self._moved = now
        return int(chosen[-1])
