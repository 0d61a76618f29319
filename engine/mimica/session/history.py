"""The state of a session, derived from its events."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field

from mimica.core.cases import Cases, Pair
from mimica.core.events import Change, Event, Imported, Redo, Removal, Retrain, Setting, Undo, Verdict
from mimica.core.settings import Settings


@dataclass(frozen=True)
class Standing:
    """What is in force, once undone changes are left out."""

    settings: Settings = field(default_factory=Settings)
    verdicts: tuple[Verdict, ...] = ()
    trained_pairs: int = 0
    """How many recorded pairs there were at the last training."""
    trained_through: int = 0
    """The last change before it. Later reinforcement pairs count, but move no bin, scale or split."""


class History:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.pair_count = 0
        self.imports: list[Imported] = []
        self.changes: dict[int, Change] = {}
        self.undoable: list[int] = []
        self.redoable: list[int] = []
        self._parts: list[Cases] = []
        self._run: list[Pair] = []
        self._milestones: list[tuple[Imported | Change, int]] = []
        self._joined: dict[int, Cases] = {}
        self.apply(events)

    def copy(self) -> "History":
        other = History()
        other.__dict__ = {name: copy.copy(value) for name, value in self.__dict__.items()}
        return other

    @property
    def next_id(self) -> int:
        return max(self.changes, default=0) + 1

    def apply(self, events: Iterable[Event]) -> None:
        for event in events:
            self.events.append(event)
            if isinstance(event, Pair):
                self._run.append(event)
                self.pair_count += 1
                continue
            if self._run:
                self._parts.append(Cases.from_pairs(self._run))
                self._run = []
            if isinstance(event, Cases):
                self._parts.append(event)
                self.pair_count += len(event)
            elif isinstance(event, Undo):
                _move(event.change, self.undoable, self.redoable)
            elif isinstance(event, Redo):
                _move(event.change, self.redoable, self.undoable)
            else:
                self._milestones.append((event, self.pair_count))
                if isinstance(event, Imported):
                    self.imports.append(event)
                else:
                    self.changes[event.id] = event
                    self.undoable.append(event.id)
                    self.redoable.clear()

    def cases(self, count: int) -> Cases:
        """The recorded pairs as they were when there were `count` of them."""
        if count not in self._joined:
            parts, total = [], 0
            for part in self._parts:
                if (total := total + len(part)) <= count:
                    parts.append(part)
            if count > total:
                parts.append(Cases.from_pairs(self._run[: count - total]))
            # Two are worth keeping: the pairs that were trained on, and all of them.
            self._joined = dict(list(self._joined.items())[-1:]) | {count: Cases.join(parts)}
        return self._joined[count]

    def imported_pairs(self, imported: Imported) -> Cases:
        end = next(pairs for event, pairs in self._milestones if event is imported)
        return self.cases(self.pair_count).take(slice(max(end - imported.pairs, 0), end))

    def standing(self) -> Standing:
        settings, verdicts, active = Settings(), {}, set(self.undoable)
        trained_pairs = trained_through = latest = 0
        for event, pairs in self._milestones:
            if isinstance(event, Imported):
                settings = settings.changed({"ignore": tuple(dict.fromkeys(settings.ignore + event.ignore))})
            elif event.id in active:
                latest = event.id
            else:
                continue
            if isinstance(event, Imported | Retrain):
                trained_pairs, trained_through = pairs, latest
            elif isinstance(event, Verdict):
                verdicts[event.id] = event
            elif isinstance(event, Removal):
                verdicts.pop(event.verdict, None)
            elif isinstance(event, Setting):
                settings = settings.changed(event.changes)
        return Standing(settings, tuple(verdicts.values()), trained_pairs, trained_through)


def _move(change: int, source: list[int], target: list[int]) -> None:
    # A salvaged session may have lost the change itself.
    if change in source:
        source.remove(change)
        target.append(change)
