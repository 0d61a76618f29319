"""The state of a session, derived from its events."""

import copy
import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from mimica.data.bookmarks import Bookmark
from mimica.data.characters import SHARED, character_counts
from mimica.data.column_mapping import ColumnMapping
from mimica.data.events import Event, LogImported, RunStarted, SourceChange, Step
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import (
    ActionTaken,
    Bookkeeping,
    DecisionRecord,
    FollowPosition,
    Outcome,
    PlayEvent,
    RefusedLine,
    Scene,
)
from mimica.data.removed import NOTHING_REMOVED, Removed, run_key
from mimica.data.spans import as_shown, covers
from mimica.ingest.recording import Recording
from mimica.session.change_log import ChangeLog
from mimica.session.decisions import Decisions
from mimica.session.play_records import PlayRecords
from mimica.session.scenes import Scenes


class LogSpan(NamedTuple):
    """The pairs of one import."""

    name: str
    """A grown log's tail has the name of its start. Another log of the same name has a number added."""
    first: int
    end: int
    sha256: str


class History:
    """All that a session's events add up to: its recording, change log, decisions, scenes and bookmarks.

    It shows them without the logs and live runs that are removed, and numbers the rows that are left from 0.
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.change_log, self.recording = ChangeLog(), Recording()
        self.stored = PlayRecords()
        self._left: PlayRecords | None = None
        """What is left of `stored`, if anything is removed."""
        self.removed = NOTHING_REMOVED
        self.runs: dict[tuple[int, int], float | None] = {}
        """When each live run began, by how many pairs and decisions were stored before it."""
        self.run = run_key(0, 0)
        """The key of the latest. One that no `RunStarted` marks begins with the session, or after a log."""
        self._tour: list[Bookmark] = []
        self._kept: list[Event] = []
        self._starts: list[tuple[int, int, int]] = []
        """For each import and live run: how many of those events, decisions and scenes came before it."""
        self.apply(events)

    def copy(self) -> "History":
        other = copy.copy(self)
        other.__dict__ = {name: part.copy() if hasattr(part, "copy") else part for name, part in vars(self).items()}
        return other

    @property
    def pair_count(self) -> int:
        return self.recording.count

    def characters(self, mapping: ColumnMapping | None = None) -> dict[str, int]:
        """Each character that has pairs, teaching or decisions, with how many pairs are its own.

        `SHARED` comes last, if there are characters and some pairs or decisions name none.
        """
        config = self.change_log.config()
        config = dataclasses.replace(config, mapping=mapping) if mapping and mapping != config.mapping else config
        has_any = self.recording.has_characters or config.mapping.names_characters
        counts = character_counts(self.recording.pairs(), config.mapping) if has_any else {}
        decided, shared = self.decisions.latest_by_character, self.pair_count - sum(counts.values())
        named = {name: counts.get(name, 0) for name in (*counts, *config.characters, *decided) if name}
        return named | {SHARED: shared} if named and (shared or SHARED in decided) else named

    @property
    def refused_count(self) -> int:
        """How many lines hosts have refused, whether they are listed or not."""
        return sum(not each.kept for each in self.refused) + self.unlisted.total()

    @property
    def imports(self) -> list[LogImported]:
        return self.change_log.imports

    @property
    def _play(self) -> PlayRecords:
        return self._left or self.stored

    @property
    def decisions(self) -> Decisions:
        return self._play.decisions

    @property
    def actions_taken(self) -> dict[int, str]:
        """What companions went on to do, by the decision's number."""
        return self._play.actions_taken

    @property
    def scenes(self) -> Scenes:
        return self._play.scenes

    @property
    def outcomes(self) -> list[Outcome]:
        return self._play.outcomes

    @property
    def followed(self) -> dict[str, FollowPosition]:
        return self._play.followed

    @property
    def refused(self) -> list[RefusedLine]:
        return self._play.refused

    @property
    def unlisted(self) -> Counter[str]:
        """How many more lines were refused from each game."""
        return self._play.unlisted

    @property
    def tour(self) -> list[Bookmark]:
        if self._left is None:
            return self._tour

        def is_left(mark: Bookmark) -> bool:
            if mark.decision is None:
                return mark.row is None or not covers(self.removed.rows, mark.row)
            return self.decisions.place_of(mark.decision) is not None

        return [self.removed.shown(mark) for mark in self._tour if is_left(mark)]

    @property
    def events(self) -> list[Event]:
        """Events that give this history again. Scenes lack the pictures that are in the session file."""
        play, events = self.stored, list[Event]()
        kept, decisions, scenes = self._kept, list(play.decisions.since()), list(play.scenes.as_stored())
        # Decisions and scenes stay between the same logs and runs, which is how it is known whose they are.
        edges = [(0, 0, 0), *self._starts, (len(kept), len(decisions), len(scenes))]
        for first, end in itertools.pairwise(edges):
            events += [*kept[first[0] : end[0]], *decisions[first[1] : end[1]], *scenes[first[2] : end[2]]]
        events += self.recording.whole.run
        return [*events, *(ActionTaken(number, action) for number, action in play.actions_taken.items())]

    def apply(self, events: Iterable[Event]) -> None:
        """Take in events, which count rows as they are stored."""
        recording, whole = self.recording, self.recording.whole
        for event in events:
            parts = len(whole.parts)
            recording.apply(event)
            self._kept += whole.parts[parts:]
            if isinstance(event, Pair | PairTable):
                continue
            if isinstance(event, LogImported | RunStarted):
                self._starts.append((len(self._kept), len(self.stored.decisions), len(self.stored.scenes)))
            if not isinstance(event, DecisionRecord | Scene | ActionTaken | Bookkeeping):
                self._kept.append(event)
            if isinstance(event, Bookmark):
                self._tour = self._with_bookmark(event)
            elif isinstance(event, PlayEvent):
                self.stored.add(event, self.run)
                if self._left:
                    self._left.add(self.removed.shown(event), self.run)
            elif isinstance(event, RunStarted):
                self.runs[whole.count, event.asked], self.run = event.time, run_key(whole.count, event.asked)
                self.stored.note_run(whole.count, event.asked)
            elif isinstance(event, Step):
                self._apply_step(event)
        if self.removed != self.change_log.removed:
            self._leave_out(self.change_log.removed)

    def _with_bookmark(self, mark: Bookmark) -> list[Bookmark]:
        if self._left and mark.place is not None:
            # Its place is among those on show.
            later = [each.key for each in self.tour if each.key != mark.key][mark.place :]
            keys = [each.key for each in self._tour if each.key != mark.key]
            mark = replace(mark, place=keys.index(later[0]) if later else len(keys))
        return mark.placed_in(self._tour)

    def _apply_step(self, step: Step) -> None:
        recording, whole = self.recording, self.recording.whole
        self.change_log.lists |= whole.lists
        self.change_log.apply(step, whole.extent)
        if isinstance(step, LogImported):
            self.stored.note_import(whole.count - step.pairs, whole.count)
            self.run = run_key(whole.count, len(self.stored.decisions))
            if self._left:
                self._left.note_import(recording.count - step.pairs, recording.count)
        elif isinstance(step, SourceChange) and step.rows:
            # Pairs that are added later are no part of that run.
            self.runs.setdefault((step.rows[0][1], step.decisions[0][1]), None)

    def _leave_out(self, removed: Removed) -> None:
        read_image, self.removed = self.scenes.read_image, removed
        self.recording = self.recording.without(removed.rows)
        self._left = self.stored.without(removed, self.recording.whole.count) if removed.keys else None
        self.scenes.read_image = read_image

    def imported_spans(self) -> list[LogSpan]:
        spans: dict[str | None, LogSpan] = {}
        taken = set[str]()
        for imported in self.imports:
            names = (imported.name if n == 1 else f"{imported.name} ({n})" for n in itertools.count(1))
            start = spans.get(imported.grew_from)
            taken.add(name := start.name if start else next(n for n in names if n not in taken))
            spans[imported.sha256] = LogSpan(name, *self._rows_of(imported), imported.sha256)
        return list(spans.values())

    def imported_pairs(self, imported: LogImported) -> PairTable:
        return self.recording.pairs().take(slice(*self._rows_of(imported)))

    def _rows_of(self, imported: LogImported) -> tuple[int, int]:
        first, end = self.change_log.log_rows[imported.sha256]
        return as_shown(first, self.removed.rows), as_shown(end, self.removed.rows)
