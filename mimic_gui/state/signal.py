"""A typed signal that needs no Qt."""

from collections.abc import Callable
from typing import Generic, TypeVarTuple

Args = TypeVarTuple("Args")


class Signal(Generic[*Args]):
    """Calls its slots in the order that they were connected, on the thread that emits it."""

    def __init__(self) -> None:
        self._slots: list[Callable[[*Args], object]] = []

    def connect(self, slot: Callable[[*Args], object]) -> None:
        self._slots.append(slot)

    def disconnect(self, slot: Callable[[*Args], object]) -> None:
        self._slots = [each for each in self._slots if each != slot]

    def emit(self, *args: *Args) -> None:
        for slot in self._slots:
            slot(*args)
