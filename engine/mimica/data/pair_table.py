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

from mimica.data.append_buffer import AppendBuffers
from mimica.data.inference import columns_of, typed_column
from mimica.data.kinds import sent_column
from mimica.data.schema import Column, Feature, Floats, Ints, Mask, join_columns, join_tables, places_of
from mimica.data.values import State
from mimica.data.views import Picked, Spliced


class Mark(IntFlag):
    """What is special about a pair. The numbers are stored in sessions."""

    COMPANION = 1
    REINFORCEMENT = 2
    MUTED = 4
    STARTS_EPISODE = 8
    CORRECTION = 16
    """A reinforcement pair that is learned at once."""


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
    """Its values are as they came, and the features' kinds follow from all such values."""
    keyed: State = {}
    """The values that were under entity ids, which are no features."""


@dataclass(frozen=True, eq=False)
class PairTable:
    columns: tuple[Column, ...]
    action: Column
    """Named after the columns it came from, joined with `|` as its values are."""
    t: Floats
    agent: Column
    context: Column
    marks: NDArray[np.uint8]
    keyed: bytes = b""
    """The pairs' `keyed`, compressed. It is for storing, so a table that is made from this one need not have it."""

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
        keyed = [pair.keyed for pair in pairs]
        return PairTable(
            tuple(column_of(name, column) for name, column in cells.items()),
            Column.of_texts("action", [pair.action for pair in pairs]),
            np.array([pair.t for pair in pairs], np.float64),
            Column.of_texts("agent", [pair.agent for pair in pairs]),
            Column.of_texts("context", [pair.context for pair in pairs]),
            np.array([pair.marks for pair in pairs], np.uint8),
            zlib.compress(msgspec.msgpack.encode(keyed), level=1) if any(keyed) else b"",
        )

    def keyed_values(self) -> list[State]:
        """Each pair's `keyed`."""
        if not self.keyed:
            return [{} for _ in range(len(self))]
        return msgspec.msgpack.decode(zlib.decompress(self.keyed), type=list[State])

    @staticmethod
    def empty() -> "PairTable":
        return PairTable.from_pairs([])

    @staticmethod
    def join(parts: Sequence["PairTable"], rooms: AppendBuffers | None = None) -> "PairTable":
        parts = [part for part in parts if part.actions or part.columns or len(part)] or parts[:1]
        if len(parts) < 2:
            return parts[0] if parts else PairTable.empty()
        beside = zip(*((p.action, Column.of_numbers("t", p.t), p.agent, p.context) for p in parts), strict=True)
        action, t, agent, context = (
            join_columns(own, None if rooms is None else rooms[place]) for place, own in enumerate(beside)
        )
        return PairTable(
            join_tables([(len(part), part.columns) for part in parts], rooms),
            action,
            t.data,
            agent,
            context,
            np.concatenate([part.marks for part in parts]),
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

    def action_at(self, row: int) -> str:
        return self.actions[int(self.action.data[row])]

    def marked(self, mark: Mark) -> Mask:
        mask: Mask = (self.marks & mark.value) != 0
        return mask

    def teaches(self) -> Mask:
        return ~self.marked(Mark.COMPANION | Mark.MUTED)

    def has_mark(self, row: int, mark: Mark) -> bool:
        return bool(int(self.marks[row]) & mark)

    @cached_property
    def _as_they_are(self) -> list[tuple[str, type | None, Feature]]:
        """Each feature with the type that needs no conforming. Text may always be another spelling."""
        return [(each.name, None if each.native is str else each.native, each) for each in self.features]

    def coerce_state(self, state: State) -> State:
        """A flat state in these features' kinds. Features they lack are kept as they are."""
        known = {
            name: value if type(value := state.get(name)) is native and value == value else feature.coerce(value)
            for name, native, feature in self._as_they_are
        }
        if state.keys() <= known.keys():
            return known
        return known | {name: value for name, value in state.items() if name not in known}

    def with_features(self, features: Sequence[Feature]) -> "PairTable":
        """With exactly these features, in their kinds and codes."""
        columns = tuple(
            self.by_name[feature.name].coerced(feature)
            if feature.name in self.by_name
            else Column.empty(feature, len(self))
            for feature in features
        )
        return replace(self, columns=columns)

    def spliced(self, extra: "PairTable") -> "PairTable":
        """Joined with a few more rows in these features' kinds, without copying these."""
        extra = extra.with_features([*self.features, *(f for f in extra.features if f.name not in self.by_name)])
        if not (len(self) and len(extra)):
            return PairTable.join([self, extra])
        columns = map(
            Spliced, self.with_features(extra.features[len(self.columns) :]).columns, extra.columns[len(self.columns) :]
        )
        rest = PairTable.join([replace(self, columns=()), replace(extra, columns=())])
        return replace(rest, columns=(*map(Spliced, self.columns, extra.columns), *columns))

    def picked(self, rows: Ints, view: type[Picked] = Picked) -> "PairTable":
        """As `take`, for many rows of which few features will be looked at."""
        rest = replace(self, columns=()).take(rows)
        return replace(rest, columns=tuple(view(column, rows) for column in self.columns))

    def take(self, rows: Ints | Mask | slice) -> "PairTable":
        rows = places_of(rows)
        return PairTable(
            tuple(column.take(rows) for column in self.columns),
            self.action.take(rows),
            self.t[rows],
            self.agent.take(rows),
            self.context.take(rows),
            self.marks[rows],
        )

    def without(self, names: Collection[str]) -> "PairTable":
        return replace(self, columns=tuple(column for column in self.columns if column.name not in names))

    def chunks(self, size: int) -> Iterator["PairTable"]:
        """Runs of rows that stand alone, each carrying only the values it uses."""
        return (self.take(slice(start, start + size)).trimmed() for start in range(0, len(self), size))

    def trimmed(self) -> "PairTable":
        columns, action = tuple(column.trimmed() for column in self.columns), self.action.trimmed()
        return replace(self, columns=columns, action=action, agent=self.agent.trimmed(), context=self.context.trimmed())

    def only(self, rows: Ints) -> "PairTable":
        """These rows, in order. Where an agent's play was cut, what follows starts an episode."""
        part = self.take(rows)
        is_cut = (part.previous >= 0) & (rows[part.previous] != self.previous[rows])
        return replace(part, marks=part.marks | is_cut * np.uint8(Mark.STARTS_EPISODE.value))

    @cached_property
    def lane(self) -> Ints:
        """A number for whoever acted. A companion is apart from a player of the same name."""
        lane: Ints = (self.agent.data + 1) * 2 + self.marked(Mark.COMPANION)
        return lane

    @cached_property
    def lanes(self) -> list[int]:
        """Those that some row has."""
        lanes: list[int] = np.flatnonzero(np.bincount(self.lane)).tolist()
        return lanes

    def lane_starts(self) -> Ints:
        """The first row of each lane."""
        return np.unique(self.lane, return_index=True)[1]

    @cached_property
    def previous(self) -> Ints:
        """The row where the same agent last acted in this episode, or -1."""
        order = np.flatnonzero(~self.marked(Mark.REINFORCEMENT))
        order = order[np.argsort(self.lane[order], kind="stable")]
        lanes, previous = self.lane[order], np.full(len(self), -1, np.int32)
        previous[order[1:]] = np.where(lanes[1:] == lanes[:-1], order[:-1], -1)
        previous[self.marked(Mark.STARTS_EPISODE)] = -1
        return previous

    def comes_true(self, true: Mask) -> Mask:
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
        order = np.lexsort((self.lane, self.marked(Mark.REINFORCEMENT)))
        latest = np.maximum.accumulate(np.where(starts[order], rows, 0))
        first = np.empty(len(self), np.int32)
        first[order] = order[latest]
        return first
