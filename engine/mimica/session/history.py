"""The state of a session, derived from its events."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mimica.data.bookmarks import Bookmark
from mimica.data.events import Event, LogImported, Step
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import (
    ActionTaken,
    Bookkeeping,
    DecisionRecord,
    FollowPosition,
    Outcome,
    RefusalCount,
    RefusedLine,
    Scene,
)
from mimica.ingest.recording import Recording
from mimica.session.change_log import ChangeLog
from mimica.session.decisions import Decisions
from mimica.session.scenes import Scenes


class LogSpan(NamedTuple):
    """The pairs of one import."""

    name: str
    """A grown log's tail has the name of its start. Another log of the same name has a number added."""
    first: int
    end: int
    sha256: str


class History:
    """All that a session's events add up to: its recording, change log, decisions, scenes and bookmarks."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.change_log, self.recording, self.decisions = ChangeLog(), Recording(), Decisions()
        self.actions_taken: dict[int, str] = {}
        """What companions went on to do, by the decision's number."""
        self.scenes = Scenes()
        self.outcomes: list[Outcome] = []
        self.followed: dict[str, FollowPosition] = {}
        self.refused: list[RefusedLine] = []
        self.unlisted: Counter[str] = Counter()
        """How many more lines were refused from each game."""
        self.tour: list[Bookmark] = []
        self._kept: list[Event] = []
        self.apply(events)

    def copy(self) -> "History":
        other = copy.copy(self)
        other.__dict__ = {name: part.copy() for name, part in self.__dict__.items()}
        return other

    @property
    def pair_count(self) -> int:
        return self.recording.count

    @property
    def refused_count(self) -> int:
        """How many lines hosts have refused, whether they are listed or not."""
        return sum(not each.kept for each in self.refused) + self.unlisted.total()

    @property
    def imports(self) -> list[LogImported]:
        return self.change_log.imports

    @property
    def events(self) -> list[Event]:
        """Events that give this history again. Scenes lack the pictures that are in the session file."""
        actions_taken = (ActionTaken(number, action) for number, action in self.actions_taken.items())
        return [*self._kept, *self.recording.run, *self.decisions.since(), *actions_taken, *self.scenes.as_stored()]

    def apply(self, events: Iterable[Event]) -> None:
        recording = self.recording
        for event in events:
            parts = len(recording.parts)
            recording.apply(event)
            self._kept += recording.parts[parts:]
            if isinstance(event, DecisionRecord):
                self.decisions.add(event)
            elif isinstance(event, Scene):
                self.scenes.add(event)
            elif isinstance(event, FollowPosition):
                self.followed[event.path] = event
            elif isinstance(event, ActionTaken):
                self.actions_taken[event.decision] = event.action
            elif not isinstance(event, Pair | PairTable | Bookkeeping):
                self._kept.append(event)
                if isinstance(event, RefusedLine):
                    self.refused.append(event)
                elif isinstance(event, RefusalCount):
                    self.unlisted[event.source] += event.lines
                elif isinstance(event, Outcome):
                    self.outcomes.append(event)
                elif isinstance(event, Bookmark):
                    self.tour = event.placed_in(self.tour)
                elif isinstance(event, Step):
                    self.change_log.lists |= recording.lists
                    self.change_log.apply(event, recording.extent)
                if isinstance(event, LogImported):
                    end = recording.count + len(self.decisions)
                    self.scenes.note_import(end - event.pairs, end)

    def imported_spans(self) -> list[LogSpan]:
        spans: dict[str | None, LogSpan] = {}
        for step, extent in self.change_log.steps:
            if isinstance(step, LogImported):
                taken = {span.name for span in spans.values()}
                names = (step.name if n == 1 else f"{step.name} ({n})" for n in itertools.count(1))
                start = spans.get(step.grew_from)
                name = start.name if start else next(n for n in names if n not in taken)
                spans[step.sha256] = LogSpan(name, max(extent.pairs - step.pairs, 0), extent.pairs, step.sha256)
        return list(spans.values())

    def imported_pairs(self, imported: LogImported) -> PairTable:
        end = next(extent.pairs for step, extent in self.change_log.steps if step is imported)
        return self.recording.pairs().take(slice(max(end - imported.pairs, 0), end))
