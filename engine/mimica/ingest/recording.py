"""A session's pairs, as they are now and as they were at any training."""

import copy
import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mimica.data.action_shape import NO_SHAPE, ActionShape
from mimica.data.actions import ActionSchema
from mimica.data.append_buffer import AppendBuffers
from mimica.data.column_mapping import ColumnMapping
from mimica.data.entity_ids import KeyedById
from mimica.data.events import Event, Extent, FeaturesDeclared, Layout
from mimica.data.kinds import with_kind
from mimica.data.lists import length_of, list_names, table_with_lists
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.play_events import Episode, PlayEvent
from mimica.data.removed import Removed
from mimica.data.schema import Column, Feature, Kind
from mimica.data.spans import Spans, covers
from mimica.ingest.feature_order import in_feature_order
from mimica.storage import codec


class Recording:
    """Gathers pair events into tables, and gives the pairs as they were at any `Extent`.

    Single pairs become columns in just the runs that the journal packs them in: a feature's codes depend on those
    runs, and packing must not change a model. `parts` hold values as they came, and `pairs` gives them their kinds.
    """

    def __init__(self) -> None:
        self.count = 0
        self.parts: list[PairTable] = []
        self.run: list[Pair] = []
        self._discards: list[Episode] = []
        self._episode_ends: dict[str | None, int] = {}
        """By agent: how many pairs there were when its latest episode ended."""
        self._last_rows: dict[str | None, int] = {}
        """By agent: the row of its latest pair."""
        self.outline = PairTable.empty()
        """The features that have had a value, with no rows. Joining all the pairs for each new log would be slow."""
        self.actions: set[str] = set()
        self.has_characters = False
        """Whether any pair came with one."""
        self.game: str | None = None
        """The name in the latest hello that had one."""
        self._shapes: list[tuple[int, ActionShape]] = [(-1, NO_SHAPE)]
        """Each shape that the actions have had, with how many pairs came before it."""
        self.keyed: list[tuple[int, KeyedById]] = []
        """The dictionaries that were found to be keyed by id, each with how many pairs came before."""
        self.lists: dict[str, tuple[int, ...]] = {}
        """The lists whose length varies, each with the first row that showed it in each part. Some may be removed."""
        self._declarations: list[tuple[int, Feature, bool]] = []
        """Row, feature, and whether a game declared it. If not, it is a log's category, which stays one for good."""
        self._kinds: set[tuple[str, Kind]] = set()
        """The name and kind of each column that came with a kind."""
        self._joined: dict[tuple[int, int], PairTable] = {}
        """The latest few joins, by how many of the `keyed` they leave out and how many parts they hold."""
        self._by_extent: dict[Extent, PairTable] = {}
        self._buffers = AppendBuffers()
        self._events: list[Event] = []
        """All that shaped it but for `run`, from which one without some rows is made."""
        self._removed: Spans = ()
        self._whole: Recording | None = None

    def copy(self) -> "Recording":
        other = Recording()
        other.__dict__ = {name: copy.copy(value) for name, value in self.__dict__.items()}
        other._buffers, other._whole = self._buffers, self._whole and self._whole.copy()
        return other

    @property
    def whole(self) -> "Recording":
        """The recording with every stored row, removed or not."""
        return self._whole or self

    def without(self, removed: Spans) -> "Recording":
        """The recording as it would be had some stored rows never come. Events applied to it reach `whole` too."""
        if removed == self._removed or not removed:
            return self if removed else self.whole
        other, whole, row = Recording(), self.whole, 0
        other._removed = removed
        for event in (*whole._events, *whole.run):
            if not (isinstance(event, Pair | PairTable) and covers(removed, row)):
                other._apply(event)
            row += len(event) if isinstance(event, PairTable) else isinstance(event, Pair)
        other._whole = whole
        return other

    @property
    def extent(self) -> Extent:
        return Extent(self.count, len(self._discards), self._removed)

    def apply(self, event: Event) -> None:
        if self._whole:
            self._whole.apply(event)
        self._apply(event)

    def _apply(self, event: Event) -> None:
        if isinstance(event, Pair):
            self.run.append(event)
            self.actions.add(event.action)
            self.has_characters |= event.character is not None
            self._last_rows[event.agent] = self.count
            self.count += 1
            if len(self.run) == codec.CHUNK_PAIRS:
                self._end_run()
        elif not isinstance(event, PlayEvent):
            self._end_run()
            self._events += [event] * isinstance(event, Layout)
            if isinstance(event, PairTable):
                self._add(event, self.count)
                self.has_characters |= event.character is not None
                self._last_rows |= _last_rows(event.agent, self.count)
                self.count += len(event)
            elif isinstance(event, FeaturesDeclared):
                self._declarations += [(self.count, feature, True) for feature in event.features]
                self.game = event.game or self.game
            elif isinstance(event, KeyedById):
                self.keyed.append((self.count, event))
            elif isinstance(event, ActionShape):
                self._shapes.append((self.count, event))
        elif isinstance(event, Episode):
            self._events.append(event)
            event = Removed(rows=self._removed).shown(event)
            self._episode_ends[event.agent] = event.at
            if event.muted_from is not None:
                self._discards.append(event)

    def is_between_episodes(self, agent: str | None) -> bool:
        """Whether an agent's episode has ended, with no pair of its own since."""
        return self._episode_ends.get(agent, -1) > self._last_rows.get(agent, -1)

    def _end_run(self) -> None:
        if self.run:
            self._add(PairTable.from_pairs(self.run), self.count - len(self.run))
            self.run = []

    def _add(self, part: PairTable, first_row: int) -> None:
        self.parts.append(part)
        self._events.append(part)
        if new := [c for c in part.columns if c.name not in self.outline.by_name and not c.missing().all()]:
            empty = (Column.empty(_with_kind(column, {}).feature, 0) for column in new)
            self.outline = replace(self.outline, columns=(*self.outline.columns, *empty))
        self.actions.update(part.actions)
        for name in list_names(part.by_name):
            row = first_row + int(np.argmin(part.by_name[length_of(name)].missing()))
            self.lists[name] = (*self.lists.get(name, ()), row)
        for feature in (column.feature for column in part.columns if not column.as_sent):
            if feature.kind is Kind.CATEGORY and (feature.name, feature.kind) not in self._kinds:
                self._declarations.append((first_row, Feature(feature.name, Kind.CATEGORY), False))
            self._kinds.add((feature.name, feature.kind))

    def declared(self, count: int | None = None) -> dict[str, Feature]:
        """What games have declared, by name: all of it, or what holds for the first `count` pairs."""
        declarations = (f for row, f, by_game in self._declarations if by_game and (count is None or row < count))
        return {feature.name: feature for feature in declarations}

    @property
    def shape(self) -> ActionShape:
        return self._shapes[-1][1]

    def shape_under(self, mapping: ColumnMapping) -> ActionShape:
        """The shape to read more actions with. Until a game has sent one, that is the shape of the action's columns."""
        names = mapping.action or ActionSchema.parse(self.parts[0].action.name if self.parts else "").names
        if len(names) == 1 or (self.shape.fields and not (self.shape.from_columns and mapping.action)):
            return self.shape
        return ActionShape.of_columns(names).declaring(self.shape.kinds)

    def pairs(self, extent: Extent | None = None) -> PairTable:
        extent = extent or self.extent
        if extent.removed != self._removed:
            return self.without(extent.removed).pairs(extent)
        if extent not in self._by_extent:
            # Two are worth keeping: the pairs that were trained on, and all of them.
            self._by_extent = dict(list(self._by_extent.items())[-1:]) | {extent: self._muted(extent)}
        return self._by_extent[extent]

    def _muted(self, extent: Extent) -> PairTable:
        pairs = self._with_kinds(self._first(extent.pairs))
        pairs = table_with_lists(pairs, list_names(pairs.by_name))
        # Verdicts and rules outlast the last pair that is removed, and need the shape.
        if shapes := [shape for row, shape in self._shapes[1:] if row < (extent.pairs or bool(self._removed))]:
            pairs = replace(pairs, shape=shapes[-1], lacks_removed=bool(self._removed))
        if not extent.discards:
            return pairs
        marks = pairs.marks.copy()
        for episode in self._discards[: extent.discards]:
            rows = slice(episode.muted_from, episode.at)
            marks[rows][pairs.agent.data[rows] == pairs.agent.feature.code(episode.agent)] |= Mark.MUTED.value
        return replace(pairs, marks=marks)

    def _with_kinds(self, sent: PairTable) -> PairTable:
        if not any(column.as_sent for column in sent.columns):
            return sent
        categories = {f.name: f for row, f, by_game in self._declarations if row < len(sent) and not by_game}
        declared = categories | self.declared(len(sent))
        return replace(sent, columns=tuple(_with_kind(column, declared) for column in in_feature_order(sent.columns)))

    def _first(self, count: int) -> PairTable:
        whole = total = 0
        # A part with no rows declares features, and belongs with the pair that follows it.
        while whole < len(self.parts) and total + max(len(self.parts[whole]), 1) <= count:
            whole, total = whole + 1, total + len(self.parts[whole])
        joined = self._join(sum(row < count for row, _ in self.keyed), whole)
        if total == count:
            return joined
        if whole < len(self.parts):
            return PairTable.join([joined, self.parts[whole].take(slice(count - total))], self._buffers)
        return PairTable.join([joined, PairTable.from_pairs(self.run[: count - total])], self._buffers)

    def _join(self, keyed: int, whole: int) -> PairTable:
        if (keyed, whole) not in self._joined:
            # Building on an earlier join gives the same columns, unless some feature has changed its kind.
            steady = len(self._kinds) == len(dict(self._kinds))
            known = max((n for k, n in self._joined if k == keyed and n < whole and steady), default=0)
            parts = self._without_ids(keyed, whole)
            joined = PairTable.join([*([self._joined[keyed, known]] if known else []), *parts[known:]], self._buffers)
            self._joined = dict(list(self._joined.items())[-1:]) | {(keyed, whole): joined}
            _share(joined, parts)
        return self._joined[keyed, whole]

    def _without_ids(self, keyed: int, whole: int) -> list[PairTable]:
        """The first parts, less the columns that ids had made by the time that they were found."""
        parts = self.parts[:whole]
        for row, ids in self.keyed[:keyed]:
            earlier = parts[: sum(end <= row for end in itertools.accumulate(map(len, parts)))]
            names = set(filter(ids.covers, {column.name for part in earlier for column in part.columns}))
            names -= self.declared(row + 1).keys()
            parts[: len(earlier)] = [part.without(names) for part in earlier]
        return parts


def _last_rows(agents: Column, first_row: int) -> dict[str | None, int]:
    """Each agent's last row, where the column starts at `first_row`."""
    names, last = (*agents.feature.values, None), np.full(len(agents.feature.values) + 1, -1)
    np.maximum.at(last, agents.data, np.arange(len(agents)))
    return {name: first_row + row for name, row in zip(names, last.tolist(), strict=True) if row >= 0}


def _with_kind(column: Column, declared: dict[str, Feature]) -> Column:
    return with_kind(column, declared.get(column.name)) if column.as_sent else column


def _share(joined: PairTable, parts: Sequence[PairTable]) -> None:
    """Make the parts views of the join, so that their values are not held twice."""
    starts = [0, *itertools.accumulate(map(len, parts))]
    for name, column in joined.by_name.items():
        for place in reversed(range(len(parts))):
            if (own := parts[place].by_name.get(name)) and column.feature.extends(own.feature):
                if own is column or own.data.base is column.data.base:
                    break
                own.share_data(column.data[starts[place] : starts[place + 1]])
