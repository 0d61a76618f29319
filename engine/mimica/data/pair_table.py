"""Pairs held as typed columns."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mimica.data.action_shape import NO_SHAPE, ActionShape
from mimica.data.append_buffer import AppendBuffers
from mimica.data.axes import Axis
from mimica.data.inference import columns_of, typed_column
from mimica.data.kinds import sent_column
from mimica.data.schema import Column, Feature, Floats, Ints, Mask, as_indices, join_columns, join_tables
from mimica.data.values import State
from mimica.data.views import ConcatView, RowsView


class Mark(IntFlag):
    """What is special about a pair. The numbers are stored in sessions."""

    COMPANION = 1
    REINFORCEMENT = 2
    MUTED = 4
    STARTS_EPISODE = 8
    CORRECTION = 16
    """A reinforcement pair that is learned at once."""
    NAMED = 32
    """Its action's parts go by their names, as an object's do. See `action_forms`."""
    LISTED = 64
    """Its action came as a flat list."""
    QUOTED = 128
    """Its action came as one number or boolean in text."""


FLAGS = {"reinforcement": Mark.REINFORCEMENT, "muted": Mark.MUTED, "starts_episode": Mark.STARTS_EPISODE}
"""Optional fields of a pair's line that are true or absent."""


class Pair(msgspec.Struct, frozen=True, omit_defaults=True, tag="pair"):
    """One flat state and the action taken in it."""

    state: State
    action: str
    t: float | None = None
    agent: str | None = None
    context: str | None = None
    marks: int = 0
    as_sent: bool = False
    """Whether its values are as they came, so that the features' kinds follow from all such values."""
    keyed: State = {}
    """The values that were under entity ids, which are no features."""
    character: str | None = None


@dataclass(frozen=True, eq=False)
class PairTable:
    """Many pairs as one column for each feature, with their actions, times, agents, contexts and marks."""

    columns: tuple[Column, ...]
    action: Column
    """Named after the columns it came from, joined with `|` as its values are."""
    t: Floats
    agent: Column
    context: Column
    marks: NDArray[np.uint8]
    keyed: bytes = b""
    """The pairs' `keyed`, compressed. It is for storing, so a table that is made from this one need not have it."""
    shape: ActionShape = NO_SHAPE
    """How the actions came. A session stores it as an event of its own."""
    axis: Axis | None = None
    """If the actions are an axis's ranges, with amounts: that axis."""
    character: Column | None = None
    """Whose each pair is. None where no pair says."""
    session_rows: Ints | None = None
    """If these are one character's pairs: the session's number for each. Taking some rows drops it."""
    lacks_removed: bool = False
    """Whether some of the session's pairs are removed, so that `shape` may have fields that none of these fills."""

    @staticmethod
    def of(columns: Sequence[Column], action: Column) -> "PairTable":
        nothing = Column.of_texts("agent", []).feature
        return PairTable(
            tuple(columns),
            action,
            np.full(len(action), np.nan),
            Column.empty(nothing, len(action)),
            Column.empty(replace(nothing, name="context"), len(action)),
            np.zeros(len(action), np.uint8),
        )

    @staticmethod
    def from_pairs(pairs: Sequence[Pair]) -> "PairTable":
        cells = columns_of([pair.state for pair in pairs])
        column_of = sent_column if any(pair.as_sent for pair in pairs) else typed_column
        keyed, characters = [pair.keyed for pair in pairs], [pair.character for pair in pairs]
        return PairTable(
            tuple(column_of(name, column) for name, column in cells.items()),
            Column.of_texts("action", [pair.action for pair in pairs]),
            np.array([pair.t for pair in pairs], np.float64),
            Column.of_texts("agent", [pair.agent for pair in pairs]),
            Column.of_texts("context", [pair.context for pair in pairs]),
            np.array([pair.marks for pair in pairs], np.uint8),
            zlib.compress(msgspec.msgpack.encode(keyed), level=1) if any(keyed) else b"",
            character=Column.of_texts("character", characters) if any(characters) else None,
        )

    def with_character(self, named: Column) -> "PairTable":
        """The table with these characters, where any is given. An agent with no name goes by its character's."""
        if named.missing().all():
            return self
        character = _filled(named, self.character) if self.character else named
        return replace(self, character=character.renamed("character"), agent=_filled(self.agent, character))

    def as_character(self, name: str) -> "PairTable":
        """The table with this character for each pair that has none."""
        one = Column.of_texts("character", [name or None]).take(np.zeros(len(self), int))
        return self.with_character(_filled(self.character, one) if self.character else one)

    def keyed_values(self) -> list[State]:
        """Decompress each pair's `keyed`."""
        if not self.keyed:
            return [{} for _ in range(len(self))]
        return msgspec.msgpack.decode(zlib.decompress(self.keyed), type=list[State])

    @staticmethod
    def empty() -> "PairTable":
        return PairTable.from_pairs([])

    @staticmethod
    def join(parts: Sequence["PairTable"], buffers: AppendBuffers | None = None) -> "PairTable":
        parts = [part for part in parts if part.actions or part.columns or len(part)] or parts[:1]
        if len(parts) < 2:
            return parts[0] if parts else PairTable.empty()
        non_features = zip(*((p.action, Column.of_numbers("t", p.t), p.agent, p.context) for p in parts), strict=True)
        action, t, agent, context = (
            join_columns(pieces, None if buffers is None else buffers[place])
            for place, pieces in enumerate(non_features)
        )
        character = None
        if named := next((part.character for part in parts if part.character), None):
            pieces = [part.character or Column.empty(named.feature, len(part)) for part in parts]
            character = join_columns(pieces, None if buffers is None else buffers[4])
        return PairTable(
            join_tables([(len(part), part.columns) for part in parts], buffers),
            action,
            t.data,
            agent,
            context,
            np.concatenate([part.marks for part in parts]),
            shape=parts[0].shape,
            axis=parts[0].axis,
            character=character,
        )

    def __len__(self) -> int:
        return len(self.action)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(column.feature for column in self.columns)

    @property
    def actions(self) -> tuple[str, ...]:
        return self.action.feature.values

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def action_totals(self) -> Ints:
        return np.bincount(self.action.data, minlength=len(self.actions))

    def action_counts(self) -> dict[str, int]:
        """The actions that occur, commonest first."""
        totals = self.action_totals
        return {self.actions[a]: int(totals[a]) for a in np.argsort(-totals, kind="stable") if totals[a]}

    def state(self, row: int) -> State:
        return {column.name: column.value(row) for column in self.columns}

    def number(self, row: int) -> int:
        """What a recorded pair's row is called."""
        return row if self.session_rows is None or row >= len(self.session_rows) else int(self.session_rows[row])

    def action_at(self, row: int) -> str:
        return self.actions[int(self.action.data[row])]

    def marked(self, mark: Mark) -> Mask:
        mask: Mask = (self.marks & mark.value) != 0
        return mask

    def teaches(self) -> Mask:
        return ~self.marked(Mark.COMPANION | Mark.MUTED)

    def has_action(self, action: str | None) -> Mask:
        mask: Mask = self.action.data == self.action.feature.code(action)
        return mask

    def has_mark(self, row: int, mark: Mark) -> bool:
        return bool(int(self.marks[row]) & mark)

    @cached_property
    def _native_types(self) -> list[tuple[str, type | None, Feature]]:
        """Each feature with the type that needs no coercing. Text has none, since it may be another spelling."""
        return [(feature.name, None if feature.native is str else feature.native, feature) for feature in self.features]

    def coerce_state(self, state: State) -> State:
        """Convert a flat state to these features' kinds. Features that the table lacks are kept as they are."""
        known = {
            name: value if type(value := state.get(name)) is native and value == value else feature.coerce(value)
            for name, native, feature in self._native_types
        }
        if state.keys() <= known.keys():
            return known
        return known | {name: value for name, value in state.items() if name not in known}

    def with_features(self, features: Sequence[Feature]) -> "PairTable":
        """The table with exactly these features, in their kinds and codes."""
        columns = tuple(
            self.by_name[feature.name].coerced(feature)
            if feature.name in self.by_name
            else Column.empty(feature, len(self))
            for feature in features
        )
        return replace(self, columns=columns)

    def concat_view(self, extra: "PairTable") -> "PairTable":
        """Append a few rows, converted to these features' kinds, without copying this table's columns."""
        extra = extra.with_features([*self.features, *(f for f in extra.features if f.name not in self.by_name)])
        if not (len(self) and len(extra)):
            return PairTable.join([self, extra])
        columns = map(
            ConcatView,
            self.with_features(extra.features[len(self.columns) :]).columns,
            extra.columns[len(self.columns) :],
        )
        rest = PairTable.join([replace(self, columns=()), replace(extra, columns=())])
        joined = *map(ConcatView, self.columns, extra.columns), *columns
        return replace(rest, columns=joined, session_rows=self.session_rows)

    def take_view(self, rows: Ints, view: type[RowsView] = RowsView) -> "PairTable":
        """As `take`, but without copying the columns. For many rows of which few features will be read."""
        rest = replace(self, columns=()).take(rows)
        return replace(rest, columns=tuple(view(column, rows) for column in self.columns))

    def take(self, rows: Ints | Mask | slice) -> "PairTable":
        rows = as_indices(rows)
        return PairTable(
            tuple(column.take(rows) for column in self.columns),
            self.action.take(rows),
            self.t[rows],
            self.agent.take(rows),
            self.context.take(rows),
            self.marks[rows],
            shape=self.shape,
            axis=self.axis,
            character=self.character and self.character.take(rows),
        )

    def without(self, names: Collection[str]) -> "PairTable":
        return replace(self, columns=tuple(column for column in self.columns if column.name not in names))

    def chunks(self, size: int) -> Iterator["PairTable"]:
        """Runs of rows that stand alone, each carrying only the values it uses."""
        return (self.take(slice(start, start + size)).trimmed() for start in range(0, len(self), size))

    def trimmed(self) -> "PairTable":
        columns, action = tuple(column.trimmed() for column in self.columns), self.action.trimmed()
        agent, context, character = self.agent.trimmed(), self.context.trimmed(), self.character
        character = character.trimmed() if character and character.seen else None
        return replace(self, columns=columns, action=action, agent=agent, context=context, character=character)

    def only(self, rows: Ints) -> "PairTable":
        """Take these rows, in order. Where an agent's play was cut, what follows starts an episode."""
        part = self.take(rows)
        is_cut = (part.previous >= 0) & (rows[part.previous] != self.previous[rows])
        return replace(part, marks=part.marks | is_cut * np.uint8(Mark.STARTS_EPISODE.value))

    @cached_property
    def actor(self) -> Ints:
        """For each row, a number for whoever acted. A companion's differs from that of a player of the same name."""
        actor: Ints = (self.agent.data + 1) * 2 + self.marked(Mark.COMPANION)
        return actor

    @cached_property
    def actors(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.actor)).tolist()

    def actor_starts(self) -> Ints:
        return np.unique(self.actor, return_index=True)[1]

    @cached_property
    def previous(self) -> Ints:
        """The row where the same agent last acted in this episode, or -1."""
        order = np.flatnonzero(~self.marked(Mark.REINFORCEMENT))
        order = order[np.argsort(self.actor[order], kind="stable")]
        actors, previous = self.actor[order], np.full(len(self), -1, np.int32)
        previous[order[1:]] = np.where(actors[1:] == actors[:-1], order[:-1], -1)
        previous[self.marked(Mark.STARTS_EPISODE)] = -1
        return previous

    def rising_edges(self, true: Mask) -> Mask:
        """The rows that are `true` where the same agent's row before was not."""
        return true & ~(true[self.previous] & (self.previous >= 0))

    def starts_stretch(self) -> Mask:
        starts: Mask = self.stretch_start == np.arange(len(self))
        return starts

    @cached_property
    def stretch_start(self) -> Ints:
        """The first row of each row's stretch: one agent's unbroken run of one action."""
        return self._latest_of((self.previous < 0) | (self.action.data != self.action.data[self.previous]))

    def episode_start(self) -> Ints:
        """The first row of each row's episode, which is one agent's."""
        return self._latest_of(self.previous < 0)

    def _latest_of(self, starts: Mask) -> Ints:
        """For each row, the same agent's latest row up to it that is among `starts`."""
        rows: NDArray[Any] = np.arange(len(self))
        order = np.lexsort((self.actor, self.marked(Mark.REINFORCEMENT)))
        latest = np.maximum.accumulate(np.where(starts[order], rows, 0))
        first = np.empty(len(self), np.int32)
        first[order] = order[latest]
        return first


def _filled(texts: Column, others: Column) -> Column:
    """A column of texts, with another's in the rows where it has none."""
    others = others.recoded(texts.feature, others.feature.values)
    return Column(others.feature, np.where(texts.missing(), others.data, texts.data)).trimmed()
