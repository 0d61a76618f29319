"""Joining arrays that keep growing at the end, without copying what was joined before."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

SPARE = 1.5
"""Memory that is set aside is not used until it is written to."""


class AppendBuffer:
    """What it has once given out never changes, so every model of a growing game can share one copy of the pairs."""

    def __init__(self) -> None:
        self._space: NDArray[Any] = np.empty(0)
        self._filled, self._lock = 0, threading.Lock()

    def join(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """As `np.concatenate`, for parts of one type."""
        total, start = sum(map(len, parts)), 0
        with self._lock:
            if total > len(self._space) or not self._begins_like(parts):
                self._space, self._filled = np.empty(int(SPARE * total), parts[0].dtype), 0
            for part in parts:
                if (end := start + len(part)) > self._filled:
                    self._space[self._filled : end], self._filled = part[self._filled - start :], end
                start = end
            return self._space[:total]

    def _begins_like(self, parts: Sequence[NDArray[Any]]) -> bool:
        held = self._space[: self._filled]
        for part in parts:
            own, held = held[: len(part)], held[len(part) :]
            if part.dtype != own.dtype:
                return False
            if part.ctypes.data != own.ctypes.data and not np.array_equal(_bits(own), _bits(part[: len(own)])):
                return False
        return True


def _bits(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"u{array.itemsize}")


class AppendBuffers(dict[str | int, AppendBuffer]):
    """By the feature's name, or the place of another column."""

    def __missing__(self, name: str | int) -> AppendBuffer:
        return self.setdefault(name, AppendBuffer())
