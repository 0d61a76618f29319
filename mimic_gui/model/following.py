"""Which moment to show while following a live game."""

import time

import numpy as np

from mimic_gui.model.moments import Moments

LOOKS_BACK = 1000
SILENCE = 5.0
"""Seconds without a move, after which an agent is no longer waited for."""


class Following:
    """It keeps to one agent, or the panels would flicker between 200. Unless one was picked, to a companion."""

    def __init__(self, picked: bool = False) -> None:
        self._picked, self._moved = picked, time.monotonic()

    def next_row(self, moments: Moments, row: int | None, known: int, paused: bool = False) -> int | None:
        """`known` is how many rows there were before. While the game is `paused`, any decision is the awaited one."""
        fresh, now = np.arange(max(known, len(moments) - LOOKS_BACK), len(moments)), time.monotonic()
        decisions = fresh[moments.is_decision[fresh]]
        own = fresh[:0] if row is None else fresh[moments.played.lane[fresh] == moments.played.lane[row]]
        loyal = row is not None and (self._picked or moments.is_decision[row])
        if loyal and (len(own) or now - self._moved < SILENCE):
            choices = [own[moments.is_decision[own]], *([decisions] if paused else []), own]
        else:
            self._picked, choices = False, [decisions, own, fresh]
        if (chosen := next((rows for rows in choices if len(rows)), None)) is None:
            return None
        self._moved = now
        return int(chosen[-1])
