"""What a game must know of a companion's teaching, to use the same names."""

from typing import Any

import msgspec


class TaughtNames(msgspec.Struct, frozen=True):
    features: dict[str, str]
    """The name on show of each recorded feature."""
    ignored: list[str]
    booleans: list[str]
    actions: list[tuple[Any, str]]
    """Recorded actions as values, each with its label. Of an action with several parts, only some."""
    has_axes: bool
    character: str | None
