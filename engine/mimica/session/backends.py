"""The two ways in which a session is written: by this process, or by the host that serves its file.

`Session` drafts each change, and hands it to whichever backend applies at that moment.
"""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from mimica.data.bookmarks import Bookmark
from mimica.data.events import (
    ChangeRequest,
    Event,
    LogImported,
    ModelUpdated,
    Redo,
    Retrain,
    SettingsChange,
    SourceChange,
    TrainingStarted,
    Undo,
    numbered,
)
from mimica.session import default_ignores
from mimica.session.history import History
from mimica.session.host_client import HostAddress, HostClient
from mimica.session.store import Store
from mimica.util.errors import MimicError, Progress


class Backend(ABC):
    """Where a session's writes go."""

    @abstractmethod
    def change(self, requests: Sequence[ChangeRequest]) -> list[int]:
        """Number a designer's changes, store them and put them in force. Returns the id of each one's change."""

    @abstractmethod
    def save_bookmark(self, bookmark: Bookmark) -> None: ...

    @abstractmethod
    def for_pairs(self) -> "LocalBackend":
        """The backend that can record pairs, or an error that says how else to send them."""


class LocalBackend(Backend):
    """Writes to the session's file, or to memory if it has none."""

    def __init__(self, store: Store, before_storing: Callable[[History], object] | None = None) -> None:
        """`before_storing` is given the history that a write would make. If it raises, nothing is stored."""
        self._store, self._before_storing = store, before_storing

    def change(self, requests: Sequence[ChangeRequest]) -> list[int]:
        """Store all of the changes, or none."""
        history = self._store.history
        steps, next_id = list[ChangeRequest](), history.change_log.next_id
        for request in requests:
            if not isinstance(request, Undo | Redo):
                next_id = (request := numbered(request, next_id)).id + 1
            steps.append(request)
        self.commit([*(_leading_events(steps[0], history) if steps else ()), *steps])
        return [each.change if isinstance(each, Undo | Redo) else each.id for each in steps]

    def save_bookmark(self, bookmark: Bookmark) -> None:
        self.commit([*default_ignores.pending(self._store.history), bookmark])

    def for_pairs(self) -> "LocalBackend":
        return self

    def commit(self, events: Sequence[Event], use: Sequence[str] = ()) -> None:
        """Store events. If they train, any column that is no input is ignored by default, unless it is in `use`."""
        history = self._store.history.copy()
        events = list(events)
        for place, event in enumerate(events):
            events[place] = history.removed.stored(event)
            history.apply(events[place : place + 1])
        if trainings := [e for e in events if isinstance(e, LogImported | Retrain | ModelUpdated | SourceChange)]:
            change = trainings[0].id if isinstance(trainings[0], Retrain | SourceChange) else None
            history.apply(ignores := default_ignores.undone_with(change, default_ignores.screen(history, use)))
            events = [*events, *ignores]
        if self._before_storing:
            self._before_storing(history)
        self._store.append(events)
        self._store.history = history


class RemoteBackend(Backend):
    """Sends each write to the host, and then reads it back from the file."""

    def __init__(self, store: Store, address: HostAddress, progress: Progress) -> None:
        self._store, self._address, self._progress = store, address, progress

    def change(self, requests: Sequence[ChangeRequest]) -> list[int]:
        """Send the changes to the host, which takes them one at a time."""
        with contextlib.closing(HostClient(self._address)) as host:
            ids = [host.change(self._store.history.removed.stored(request), self._progress) for request in requests]
        self._store.catch_up()
        return ids

    def save_bookmark(self, bookmark: Bookmark) -> None:
        with contextlib.closing(HostClient(self._address)) as host:
            host.save_bookmark(self._store.history.removed.stored(bookmark))
        self._store.catch_up()

    def for_pairs(self) -> LocalBackend:
        raise MimicError(
            "Not saved: a host is serving this session, and pairs must come through it. Stop it first, or "
            f"send them as a game would: mimica replay LOG --to {self._address.host}:{self._address.port} --speed 0"
        )


def _leading_events(first: ChangeRequest, history: History) -> Sequence[Event]:
    """What must be stored before a change, so that it applies to the companion that was on show."""
    if isinstance(first, Undo | Redo | Retrain):
        return ()
    if not isinstance(first, SettingsChange):
        return default_ignores.undone_with(first.id, default_ignores.pending(history))
    extent = history.recording.extent
    # The companion to freeze has the pairs which the last host had no time to learn.
    is_behind = first.changes.get("frozen") and history.change_log.config().trained != extent
    return (TrainingStarted(), ModelUpdated(extent, tunes=True)) if is_behind else ()
