"""Joining arrays that keep growing at the end, without copying what was joined before."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

GROWTH_FACTOR = 1.5
"""Capacity allocated, as a multiple of what is needed. Spare memory costs nothing until it is written to."""


class AppendBuffer:
    """A growing array. What it has returned never changes, so all a game's models share one copy of the pairs."""

    def __init__(self) -> None:
        self._array: NDArray[Any] = np.empty(0)
        self._filled, self._lock = 0, threading.Lock()

    def join(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """As `np.concatenate`, for parts of one type."""
        total, start = sum(map(len, parts)), 0
        with self._lock:
            if total > len(self._array) or not self._is_prefix_of(parts):
                self._array, self._filled = np.empty(int(GROWTH_FACTOR * total), parts[0].dtype), 0
            for part in parts:
                if (end := start + len(part)) > self._filled:
                    self._array[self._filled : end], self._filled = part[self._filled - start :], end
                start = end
            return self._array[:total]

    def _is_prefix_of(self, parts: Sequence[NDArray[Any]]) -> bool:
        held = self._array[: self._filled]
        for part in parts:
            stored, held = held[: len(part)], held[len(part) :]
            if part.dtype != stored.dtype:
                return False
            if part.ctypes.data != stored.ctypes.data and not np.array_equal(_bits(stored), _bits(part[: len(stored)])):
                return False
        return True


def _bits(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(f"u{array.itemsize}")


class AppendBuffers(dict[str | int, AppendBuffer]):
    """A buffer for each column, by the feature's name or the position of a column that is no feature."""

    def __missing__(self, name: str | int) -> AppendBuffer:
        return self.setdefault(name, AppendBuffer())
