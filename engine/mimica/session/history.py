"""The state of a session, derived from its events."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mimica.core.bookmarks import Bookmark
from mimica.core.cases import Cases, Pair
from mimica.core.events import Event, Imported, Step
from mimica.core.play import Bookkeeping, Decided, Did, Followed, Refused, Scene, Unlisted
from mimica.session.decisions import Decisions
from mimica.session.ledger import Ledger
from mimica.session.recording import Recording
from mimica.session.scenes import Scenes


class LogSpan(NamedTuple):
    """The pairs of one import."""

    name: str
    """A grown log's tail has the name of its start. Another log of the same name has a number added."""
    first: int
    end: int
    sha256: str


class History:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.ledger, self.recording, self.decisions = Ledger(), Recording(), Decisions()
        self.deeds: dict[int, str] = {}
        """What companions went on to do, by the decision's number."""
        self.scenes = Scenes()
        self.followed: dict[str, Followed] = {}
        self.refused: list[Refused] = []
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
    def imports(self) -> list[Imported]:
        return self.ledger.imports

    @property
    def events(self) -> list[Event]:
        """Events that give this history again. Scenes lack the pictures that are in the session file."""
        deeds = (Did(number, action) for number, action in self.deeds.items())
        return [*self._kept, *self.recording.run, *self.decisions.since(), *deeds, *self.scenes.as_stored()]

    def apply(self, events: Iterable[Event]) -> None:
        recording = self.recording
        for event in events:
            parts = len(recording.parts)
            recording.apply(event)
            self._kept += recording.parts[parts:]
            if isinstance(event, Decided):
                self.decisions.add(event)
            elif isinstance(event, Scene):
                self.scenes.add(event)
            elif isinstance(event, Followed):
                self.followed[event.path] = event
            elif isinstance(event, Did):
                self.deeds[event.decision] = event.action
            elif not isinstance(event, Pair | Cases | Bookkeeping):
                self._kept.append(event)
                if isinstance(event, Refused):
                    self.refused.append(event)
                elif isinstance(event, Unlisted):
                    self.unlisted[event.source] += event.lines
                elif isinstance(event, Bookmark):
                    self.tour = event.placed_in(self.tour)
                elif isinstance(event, Step):
                    self.ledger.apply(event, recording.extent)
                if isinstance(event, Imported):
                    end = recording.count + len(self.decisions)
                    self.scenes.note_import(end - event.pairs, end)

    def imported_spans(self) -> list[LogSpan]:
        spans: dict[str | None, LogSpan] = {}
        for step, extent in self.ledger.steps:
            if isinstance(step, Imported):
                taken = {span.name for span in spans.values()}
                names = (step.name if n == 1 else f"{step.name} ({n})" for n in itertools.count(1))
                name = (
                    spans[step.grew_from].name if step.grew_from in spans else next(n for n in names if n not in taken)
                )
                spans[step.sha256] = LogSpan(name, max(extent.pairs - step.pairs, 0), extent.pairs, step.sha256)
        return list(spans.values())

    def imported_pairs(self, imported: Imported) -> Cases:
        end = next(extent.pairs for step, extent in self.ledger.steps if step is imported)
        return self.recording.cases().take(slice(max(end - imported.pairs, 0), end))
