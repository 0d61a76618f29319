"""Everything that can happen to a session. Its state is these, applied in order."""

from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any, Literal

import msgspec

from mimica.data.action_shape import ActionShape
from mimica.data.column_mapping import ColumnMapping, Cuts, Names
from mimica.data.conditions import Conditions
from mimica.data.entity_ids import KeyedById
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.play_events import PlayEvent
from mimica.data.reach import Branch, Reach
from mimica.data.schema import Feature
from mimica.data.spans import Spans
from mimica.data.values import State

DRAFT = 2**31
"""The id of a change that has not been made yet. It is newer than any that has."""


class SkippedLine(msgspec.Struct, frozen=True, omit_defaults=True):
    """A line of a log that gave no pair."""

    line: int
    reason: str
    lines: int = 1
    """How many were lost together, from that one on."""


class LogImported(msgspec.Struct, frozen=True, omit_defaults=True, tag="imported"):
    """Follows the pairs that came from one log, and retrains on all there are."""

    name: str
    size: int
    sha256: str
    last_line: int
    """The line of the log's last pair. If the log grows, its tail is what comes after."""
    pairs: int
    action: tuple[str, ...]
    ignore: tuple[str, ...] = ()
    skipped: tuple[SkippedLine, ...] = ()
    warnings: tuple[str, ...] = ()
    grew_from: str | None = None
    """The `sha256` of the import that this is the tail of."""
    cuts: Cuts = ()
    is_sample: bool = False
    mapping: ColumnMapping | None = msgspec.field(default=None, name="reading")
    """For a session's first log. It is no change that could be undone."""
    ranges: int | None = None
    """For a session's first log: how many ranges were asked for."""
    recut: ColumnMapping | None = None
    """The action's columns and new `cuts` for them, which suit this log and the earlier ones together."""
    tunes: bool = False
    """As in `ModelUpdated`."""
    time: float | None = None
    """When its file was last written, in seconds since 1970."""
    sensors: tuple[str, ...] = ()
    """For a Unity recording that names its sensors: each one's name and size."""
    folder: str | None = None
    """For a log with a column of image paths: where it was, since those start from there."""


class RunStarted(msgspec.Struct, frozen=True, tag="run"):
    """The pairs and decisions from here to the next log or run are one live run."""

    time: float
    asked: int
    """How many decisions there had been."""


class SourceChange(msgspec.Struct, frozen=True, omit_defaults=True, tag="source"):
    """Takes a log or a live run out of the session, or puts it back. Its events stay in the file."""

    id: int
    name: str
    key: str
    """The `sha256` that a log first had, or where a live run began."""
    rows: Spans = ()
    decisions: Spans = ()
    """A live run's rows, and the places of its decisions. A log's rows follow from its imports."""
    columns: tuple[str, ...] = ()
    """The columns that only it has."""
    restores: bool = False


class VideoFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a video is, and enough about it to know it again and to line it up."""

    path: str
    size: int
    seconds: float
    rate: float
    """Frames a second, on average."""
    is_cut_off: bool = False

    @property
    def name(self) -> str:
        """The path may have been stored on another system. Windows's way of reading one takes either separator."""
        return PureWindowsPath(self.path).name


class VideoMark(msgspec.Struct, frozen=True, omit_defaults=True):
    """One moment, in both a log and its video."""

    row: int
    """As it is stored. For a decision: how many pairs came before it."""
    seconds: float
    """From the video's first frame."""
    decision: int | None = None


class VideoChange(msgspec.Struct, frozen=True, omit_defaults=True, tag="video"):
    """Gives a log or a live run a video, lines that up, or takes it away. The companion stays as it was."""

    id: int
    name: str
    key: str
    """As in `SourceChange`."""
    video: VideoFile | None = None
    marks: tuple[VideoMark, ...] = ()
    lines_up: bool = False


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True, tag="verdict"):
    """An approval or rejection of an action in one state, with the reach in which it holds.

    `id` is what `Session.edit` and `Session.remove` take, and `state` is flattened.
    """

    id: int
    verdict: Literal["approve", "reject"]
    state: State
    action: str
    """A whole action, or a setting of one part, as `instead` is. See `action_layout`."""
    scope: Conditions
    instead: str | None = None
    row: int | None = None
    """The recorded pair that the state came from, if any."""
    learner: str | None = None
    """Whose answer was judged, if that is known. The verdict binds them all."""
    decision: int | None = None
    """The number of the live decision that was judged, if any."""
    provisional: bool = False
    """A game gave it, and it holds in its own state alone until a `VerdictScoped` follows."""
    unless: tuple[Conditions, ...] = ()
    stand_in: tuple[Branch, ...] = ()
    learns: bool = False
    is_close: bool = False
    repeats: bool = False
    ignored: tuple[str, ...] | None = None
    """The columns that were ignored when it was given, by their recorded names. It stops testing any that is ignored
    later. With None, as in session formats 1 to 4, it goes on testing them."""
    character: str = ""
    """The companion that it is for. Blank for every one."""
    within: str | None = None
    """If it is about one choice or button: the whole answer then, for its reinforcement pair's other parts."""
    note: str = ""
    replaces: int | None = None
    """The verdict that this is an edit of. That one keeps its id, and so its place among the others."""
    sent: str = ""
    """If no pair showed the actions' shape when it was given: `wanted` as JSON, unless that came as text."""

    @property
    def condition_lists(self) -> tuple[Conditions, ...]:
        """Its scope, its exceptions and its stand-in's branches."""
        return self.scope, *self.unless, *(branch.when for branch in self.stand_in)

    @property
    def reach(self) -> Reach:
        return Reach(self.scope, self.unless, self.stand_in, self.learns, self.is_close, self.repeats)

    def with_reach(self, reach: "Reach | VerdictScoped") -> "Verdict":
        fields = {name: getattr(reach, name) for name in Reach.__struct_fields__}
        return msgspec.structs.replace(self, **fields, provisional=False)

    @property
    def barred(self) -> str | None:
        return self.action if self.verdict == "reject" else None

    @property
    def wanted(self) -> str | None:
        """The answer in its own state, and the action of the reinforcement pair."""
        return self.action if self.verdict == "approve" else self.instead

    @property
    def has_next_choice(self) -> bool:
        """Whether `instead` holds only close to its state, and the learner's next choice in the rest of its reach."""
        return bool(self.stand_in) and all(branch.named and branch.when for branch in self.stand_in)

    @property
    def pair_marks(self) -> int:
        """The marks of its reinforcement pair."""
        return Mark.REINFORCEMENT.value | Mark.CORRECTION.value * self.learns | Mark.MUTED.value * self.repeats

    @property
    def actions_named(self) -> list[str]:
        named = (self.action, self.instead, *(branch.action for branch in self.stand_in))
        return [action for action in named if action is not None]


RuleKind = Literal["always", "never", "pause"]


class Rule(msgspec.Struct, frozen=True, omit_defaults=True, tag="rule"):
    """A designer's order, which comes before anything learned. A "pause" rule stops a live game instead."""

    id: int
    kind: RuleKind
    action: str | None
    """Only a pause rule may have none, and then any action sets it off."""
    when: Conditions = ()
    on: bool = True
    replaces: int | None = None
    """The rule that this is an edit of."""
    place: int | None = None
    """Where it goes in the list, from 0. Otherwise where the one that it replaces was, or last."""
    note: str = ""
    character: str = ""
    """The companion that it is for. Blank for every one."""
    sent: str = ""
    """As in `Verdict`."""

    @property
    def condition_lists(self) -> tuple[Conditions, ...]:
        return (self.when,)

    @property
    def wanted(self) -> str | None:
        return self.action if self.kind == "always" else None

    @property
    def affects_answers(self) -> bool:
        return self.on and self.kind != "pause"

    @property
    def actions_named(self) -> list[str]:
        return [] if self.action is None else [self.action]


class Mute(msgspec.Struct, frozen=True, omit_defaults=True, tag="mute"):
    """Pairs that stay in the recording, and teach nothing.

    `title` says in words what is muted.
    """

    id: int
    title: str
    spans: tuple[tuple[int, int], ...] = ()
    """Each is a first row, and the row after the last."""
    players: tuple[str | None, ...] = ()
    """Whatever these play later is muted too."""
    logs: tuple[str, ...] = ()
    """The `sha256` of the imports that `spans` are. If those logs grow, their tails are muted too."""
    character: str = ""
    """The companion that it is for. Blank for every one."""


class Removal(msgspec.Struct, frozen=True, tag="removal"):
    """Takes one verdict, rule or mute away, leaving later ones in place."""

    id: int
    target: int = msgspec.field(name="verdict")


class SettingsChange(msgspec.Struct, frozen=True, omit_defaults=True, tag="setting"):
    """New values for some fields of `Settings`."""

    id: int
    changes: dict[str, Any]


class DefaultIgnores(msgspec.Struct, frozen=True, omit_defaults=True, tag="screened"):
    """Columns that are ignored by default from here on.

    An empty one comes with a session's first pairs, to say that they are to be screened.
    """

    ignore: Names = ()
    """Each by its recorded name, with the reason that it is no input."""
    use: tuple[str, ...] = ()
    """Columns never to ignore by default, as the designer typed them. They need not have been recorded yet."""
    change: int | None = None
    """The change that it was stored with, if any. Undoing that undoes this too, unless a later import or a host has
    learned more pairs meanwhile."""


class MappingChange(msgspec.Struct, frozen=True, omit_defaults=True, tag="reread"):
    """A change to how the recorded columns are mapped to features and actions."""

    id: int
    mapping: ColumnMapping = msgspec.field(name="reading")
    ignore: tuple[str, ...]
    actions: tuple[str, ...] = ()
    """The actions that there now are, if the action columns changed."""
    relabelled: Names = ()
    """The actions' old labels and their new ones, which a condition on the previous action must follow."""
    screened: DefaultIgnores | None = None
    merges: Names = ()
    """The features and actions that it merges, each with the name that is kept."""
    default_character: str | None = None
    """The new one, if it changes that."""


class VerdictScoped(msgspec.Struct, frozen=True, omit_defaults=True, tag="scoped"):
    """Gives a provisional verdict the reach that was worked out for it."""

    verdict: int
    scope: Conditions
    unless: tuple[Conditions, ...] = ()
    stand_in: tuple[Branch, ...] = ()
    learns: bool = False
    is_close: bool = False
    repeats: bool = False


class Extent(msgspec.Struct, frozen=True, omit_defaults=True):
    """A point in the recording."""

    pairs: int = 0
    discards: int = 0
    """How many episodes had been discarded."""
    removed: Spans = ()
    """The stored rows that `pairs` does not count, since they are removed. A stored extent counts them all."""


class TrainingStarted(msgspec.Struct, frozen=True, tag="cut"):
    """A host begins to train on the pairs before this, while more arrive."""


class FeaturesDeclared(msgspec.Struct, frozen=True, omit_defaults=True, tag="declared"):
    """A game has said what it is called, and what kind these features are. That holds for their earlier values too."""

    features: tuple[Feature, ...]
    game: str | None = None


class ModelUpdated(msgspec.Struct, frozen=True, tag="learned"):
    """A host starts to act with a model that it trained by itself. That trains on no more reinforcement pairs."""

    extent: Extent
    tunes: bool = False
    """Whether sums and the pruning are chosen by test. A training that format 4 or earlier stored had neither."""


class Retrain(msgspec.Struct, frozen=True, omit_defaults=True, tag="retrain"):
    """Trains on all that came before, unless a host, which trains while play goes on, says where it began."""

    id: int
    extent: Extent | None = None
    through: int | None = None
    tunes: bool = False
    """As in `ModelUpdated`."""


class Merge(msgspec.Struct, frozen=True, tag="merge"):
    """The changes that one file of teaching brought. They are undone together, and their ids come before its own."""

    id: int
    name: str
    changes: tuple[Verdict | Rule | Mute | Removal | SettingsChange | MappingChange | Retrain, ...]


class Undo(msgspec.Struct, frozen=True, omit_defaults=True, tag="undo"):
    change: int
    final: bool = False
    """It leaves nothing to redo. Bookmarks can still show the companion as it was."""


class Redo(msgspec.Struct, frozen=True, tag="redo"):
    change: int


Change = Verdict | Rule | Mute | Removal | SettingsChange | MappingChange | Retrain | Merge | SourceChange | VideoChange
"""What a designer does and can undo. Changes are numbered from 1."""

Directive = Verdict | Rule
"""What can override a learner's answer."""

Teaching = Verdict | Rule | Mute | Removal | SettingsChange | MappingChange
"""The changes that can be tried out beforehand."""

ChangeRequest = Change | Undo | Redo
"""What a window or a command may ask of the process that writes a session."""

Step = ChangeRequest | LogImported | ModelUpdated | VerdictScoped | DefaultIgnores
"""Whatever alters the companion."""

Layout = FeaturesDeclared | KeyedById | ActionShape
"""How the states and actions that a game sends are laid out."""

Record = Pair | Step | TrainingStarted | RunStarted | Layout | PlayEvent
Event = PairTable | Record


def numbered(change: Change, first: int) -> Change:
    """The change with ids from `first` on."""
    if not isinstance(change, Merge):
        return msgspec.structs.replace(change, id=first)
    parts = tuple(msgspec.structs.replace(each, id=id_) for id_, each in enumerate(change.changes, first))
    return Merge(first + len(parts), change.name, parts)


def parts_of(step: Step) -> tuple[Step, ...]:
    """A merge's changes, or any other step by itself."""
    return step.changes if isinstance(step, Merge) else (step,)


def features_tested(directives: Iterable[Directive]) -> tuple[str, ...]:
    """The features that any condition of these verdicts and rules tests."""
    parts = (part for each in directives for part in each.condition_lists)
    return tuple(dict.fromkeys(condition.feature for part in parts for condition in part))


def actions_named(directives: Iterable[Directive]) -> list[str]:
    return [action for each in directives for action in each.actions_named]
