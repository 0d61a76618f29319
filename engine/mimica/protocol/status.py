"""What a host tells a window about itself."""

from typing import Literal

from msgspec import Struct

ConnectionMode = Literal["port", "connect", "follow"]


class GameStatus(Struct, frozen=True):
    name: str
    companions: int
    can_pause: bool
    """Whether it said hello, and so is sent pauses. It may still ignore them."""


class BreakpointHit(Struct, frozen=True):
    """The pause rule that stopped the game, and the pair or the decision that set it off."""

    rule: int
    row: int | None
    decision: int | None


class Status(Struct, frozen=True):
    """A host's reply to a status request."""

    way: ConnectionMode
    port: int
    target: str
    """The address that it listens on or connects to, or the log that it follows."""
    waiting_for: str | None
    """Why the game that it connects to, or the log that it follows, is not there."""
    games: tuple[GameStatus, ...]
    lost: str | None
    """The last game to leave."""
    pairs_per_second: float
    asks_per_second: float
    paused: bool
    stepping: bool
    learner: str
    training: bool
    refused: int
    problems: tuple[str, ...]
    caught: BreakpointHit | None = None
