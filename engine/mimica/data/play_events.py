"""What a live game leaves in a session beside its pairs.

Each of these, like a bookmark, says where it belongs, so it may be stored before or after the pairs around it.
"""

import zlib
from collections.abc import Callable

import msgspec

from mimica.data.bookmarks import Bookmark
from mimica.data.values import State

MAX_RANKED = 8
"""How many entries of a decision's ranking are stored."""
DIGEST = 4
"""The bytes in a receipt for each `seq`."""

Ranking = tuple[tuple[str, float], ...]


class HabitState(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What one companion carries from a decision to its next."""

    previous: str | None = None
    owed: float = 0.0
    """How many more times the player would have acted, where it waited."""
    holding: int = 0
    """How much longer it keeps at an action that it took so as not to wait."""
    rested: int = 0
    """For how many steps it has stood still."""


class DecisionRecord(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag="decided"):
    """An answer that a game was given, with all that is needed to work it out again."""

    number: int
    at: int
    """How many pairs had been recorded."""
    model: int
    """The change log's version."""
    learner: str
    state: State
    action: str | None
    ranked: Ranking
    """The actions by score: only the first few, if there is a `ranked_checksum`."""
    allowed: tuple[str, ...] | None = None
    context: str | None = None
    agent: str | None = None
    t: float | None = None
    starts_episode: bool = False
    memory: HabitState | None = None
    named_learner: bool = False
    """The game asked for this learner, whichever one acts for the rest."""
    derived: State = {}
    """What the engine added to the state, by the recorded names of features and actions."""
    ranked_checksum: int | None = None
    """Of the whole ranking, where that was too long to store."""
    turn: int | None = None
    """What picked the roll of a draw, if that was not its number."""
    derived_by_axis: dict[str, State] = {}
    """As `derived` is for the choices and buttons, since each axis has a history of its own."""
    character: str = ""
    rested_by_axis: dict[str, int] = {}
    """All that an axis remembers of a `HabitState`."""

    @property
    def draw_turn(self) -> int:
        return self.number if self.turn is None else self.turn


def ranking_to_store(ranked: Ranking) -> tuple[Ranking, int | None]:
    """A short ranking whole, or else its best entries and a checksum of it all."""
    if len(ranked) <= MAX_RANKED:
        return ranked, None
    return ranked[:MAX_RANKED], zlib.crc32(msgspec.msgpack.encode(ranked))


class ActionTaken(msgspec.Struct, frozen=True, tag="did"):
    """What a companion really did after a decision."""

    decision: int
    action: str


class Episode(msgspec.Struct, frozen=True, omit_defaults=True, tag="episode"):
    """One agent's episode has ended."""

    agent: str | None
    at: int
    outcome: str | None = None
    muted_from: int | None = None
    """If it was discarded, the row where it began."""


class Participant(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One agent's part in an episode, as a player or as a companion."""

    agent: str | None
    is_companion: bool
    began: int
    """How many pairs had been recorded."""
    asks: int = 0
    """How many of its asks a host took."""
    waiting: int = 0
    """How many of those were still to be answered when the episode ended."""


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True, tag="outcome"):
    """A result in play: the number that an episode ended with, where more is better, and who played it."""

    value: float
    at: int
    participants: tuple[Participant, ...]
    asked: int = 0
    """How many decisions there had been, as `at` is how many pairs."""

    def with_rows(self, row_of: Callable[[int], int]) -> "Outcome":
        """The same, for pairs that are numbered otherwise."""
        participants = tuple(msgspec.structs.replace(each, began=row_of(each.began)) for each in self.participants)
        return Outcome(self.value, row_of(self.at), participants, self.asked)


class Entity(msgspec.Struct, frozen=True, gc=False):
    id: str
    kind: str
    x: float
    y: float


class Scene(msgspec.Struct, frozen=True, omit_defaults=True, tag="scene"):
    """What a game showed of itself at one time: its entities, a picture, or both."""

    at: int
    t: float
    entities: tuple[Entity, ...] = ()
    image: bytes = b""
    asked: int = 0
    """How many decisions there had been, as `at` is how many pairs."""
    picture: int = 0
    """The id under which a session file keeps the image, apart from the scene."""


class RefusedLine(msgspec.Struct, frozen=True, omit_defaults=True, tag="refused"):
    """A line that could not be used, or if `kept`, one that was used with a warning."""

    source: str
    line: int
    """0 for a warning about the whole source."""
    code: str
    message: str
    excerpt: str = ""
    kept: bool = False


class RefusalCount(msgspec.Struct, frozen=True, tag="unlisted"):
    """How many more lines were refused than have a `RefusedLine` of their own."""

    source: str
    lines: int


class Receipt(msgspec.Struct, frozen=True, tag="receipt"):
    """Digests of a client's numbered lines. It is stored with them, so that a resend is known after any crash."""

    client: str
    first_seq: int
    digests: bytes


class FollowPosition(msgspec.Struct, frozen=True, tag="followed"):
    """How much of a followed log is in the session."""

    path: str
    offset: int
    lines: int
    fingerprint: int


class HostRun(msgspec.Struct, frozen=True, tag="serving"):
    """A host started, or stopped in good order."""

    started: bool
    next_decision: int


Bookkeeping = Receipt | FollowPosition | HostRun
"""What only the next host needs."""
PlayEvent = (
    DecisionRecord | ActionTaken | Episode | Outcome | Scene | RefusedLine | RefusalCount | Bookmark | Bookkeeping
)
