"""The messages that a game can send. States are as sent, since flattening one depends on those before it."""

from typing import Any, Literal

from msgspec import Struct

from mimica.data.action_shape import PartKinds
from mimica.data.play_events import Entity
from mimica.data.schema import Feature

Id = str | int | float
Action = str | bool | int | float | dict[str, Any] | list[Any]
"""As it was sent. Its text depends on the shape of the session's earlier actions."""


class HelloMessage(Struct, frozen=True):
    client: str | None
    game: str | None
    features: tuple[Feature, ...]
    actions: tuple[Action, ...]
    token: str | None
    parts: PartKinds = ()


class PairMessage(Struct, frozen=True):
    state: dict[str, Any]
    action: Action
    t: float | None
    agent: str | None
    context: str | None
    marks: int
    character: str = ""
    character_column: str | None = None
    """For a table's row: the column that names its character, unless the session has that as a feature."""


class AskMessage(Struct, frozen=True):
    id: Id
    state: dict[str, Any]
    agent: str | None
    t: float | None
    allowed: tuple[Action, ...] | None
    learner: str | None
    character: str = ""
    explain: bool = False


class DidMessage(Struct, frozen=True):
    decision: int
    action: Action


class VerdictMessage(Struct, frozen=True):
    verdict: Literal["approve", "reject"]
    decision: int | None
    state: dict[str, Any] | None
    action: Action | None
    instead: Action | None
    character: str = ""


class EpisodeMessage(Struct, frozen=True):
    agent: str | None
    outcome: str | None
    discard: bool


class SceneMessage(Struct, frozen=True):
    t: float
    entities: tuple[Entity, ...]
    image: bytes


class SyncMessage(Struct, frozen=True):
    id: Id


class ControlMessage(Struct, frozen=True):
    """A request from a window or a command, which must know the host's own token."""

    name: str
    token: str | None
    fields: dict[str, Any]


class InvalidMessage(Struct, frozen=True):
    """A line that could not be parsed. Its `reason` is worded to follow a colon."""

    code: str
    reason: str


Message = (
    HelloMessage
    | PairMessage
    | AskMessage
    | DidMessage
    | VerdictMessage
    | EpisodeMessage
    | SceneMessage
    | SyncMessage
    | ControlMessage
    | InvalidMessage
)


class ParsedLine(Struct, frozen=True):
    """One line's message, with what could be made out even if it is unusable."""

    message: Message
    type: str | None = None
    seq: int | None = None
    id: Id | None = None


class Refusal(Exception):
    """Raised to refuse a line, with the protocol's error code and the reason."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code, self.reason = code, reason
