"""Where a session's events are kept: in memory, in a file, or with the host that serves that file."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

from mimica.data.bookmarks import Bookmark
from mimica.data.events import Event, LogImported, Merge, Mute, Rule, SourceChange, Verdict, VideoChange
from mimica.data.pair_table import Pair
from mimica.data.play_events import Scene
from mimica.data.wording import count
from mimica.session.history import History
from mimica.session.host_client import HostAddress, host_of
from mimica.storage import Journal, recovery, write_unshared
from mimica.storage.database import is_blank
from mimica.storage.lock import WriterLock
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write

AnyPath = str | PathLike[str]


class Store:
    """Keeps a `History` in step with its session file, which other processes may write, move or replace."""

    def __init__(self) -> None:
        self.history = History()
        self.host: HostAddress | None = None
        """The host that served the file when it was last looked at."""
        self._journal: Journal | None = None
        self._unstored: list[Event] = []
        self._earlier_rescues: list[Path] = []
        """The rescued files that were there before the host came."""

    def _forget_models(self) -> None:
        """Called when the file was read again from its start, since it may now be another session."""

    @classmethod
    def open(cls, path: AnyPath, *, create: bool = False) -> Self:
        """Read a session file. With `create`, a session that does not exist is made at its first change."""
        session = cls()
        session._journal = journal = Journal(Path(path), create=create)
        journal.recover()
        session._earlier_rescues = recovery.rescued_from(journal.path)
        journal.notices += [recovery.rescue_notice(journal.path, rescued) for rescued in session._earlier_rescues]
        session.host, session.history.scenes.read_image = host_of(journal.path), journal.image
        if session.host or not (create and is_blank(journal.path)):
            try:
                session.history = _history_in(journal)
            except MimicError as error:
                error.args = (" ".join([str(error), *journal.notices]),)
                raise
        return session

    @property
    def notices(self) -> list[str]:
        """What Mimic did after the file was moved, deleted or replaced, and where any rescued file is."""
        return list(dict.fromkeys(self._journal.notices)) if self._journal else []

    def detached(self) -> Self:
        """A copy in memory, whose changes are never stored."""
        copy = type(self)()
        copy.history, copy._unstored = self.history.copy(), self.history.events
        return copy

    def store_at(self, path: Path) -> None:
        """Have the next change write this in-memory session to `path`."""
        if path.resolve() != self.path:
            self.close()
            self._journal, self._unstored = Journal(path, create=True), self.history.events
            self.history.scenes.read_image = self._journal.image

    def store(self) -> None:
        """Write now what the next change would."""
        self.claim()
        if self._unstored:
            self.append([])

    @property
    def path(self) -> Path | None:
        """The file that holds everything, if there is one yet."""
        return self._journal.path if self._journal and not self._unstored else None

    def close(self) -> None:
        """Let another process write the file. Leaving a `with` block calls this."""
        if self._journal:
            try:
                if self._journal.lock.is_held:
                    self._restore_lost_changes()
            finally:
                self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def save_copy(self, target: AnyPath) -> None:
        """Write everything to one new file, even if the session's own was deleted."""
        with atomic_write(Path(target), [self.path] if self.path else []) as partial:
            if Path(f"{target}-wal").exists() or WriterLock(Path(target).resolve()).is_held_elsewhere():
                raise MimicError(f"{target} is a session that is open, or was not closed. Choose another name.")
            if self._journal and self.path and not (self._journal.is_gone() or self._journal.has_lost_changes()):
                self._journal.copy_to(partial)
            else:
                write_unshared(partial, self._events_in_memory())

    def _with_images(self, events: Iterable[Event]) -> Iterator[Event]:
        scenes = self.history.scenes
        return (scenes.with_image(event) if isinstance(event, Scene) else event for event in events)

    def _events_in_memory(self) -> Iterator[Event]:
        return self._with_images([*self.history.events, *self.history.stored.followed.values()])

    def _restore_lost_changes(self, *, before_a_change: bool = False) -> None:
        """Write the session again from memory if its file was moved, deleted or replaced after a change was stored.

        A session that was only read is written again only if it is about to be changed.
        """
        journal = self._journal
        if not (journal and self.path) or self.host:
            return
        if journal.has_lost_changes() or (before_a_change and journal.is_gone()):
            self._journal, self.history = journal.restore(self._events_in_memory), self.history.copy()
            scenes = self.history.scenes
            scenes.read_image = self._journal.image
            if lost := sum(bool(each.picture) and not scenes.with_image(each).image for each in scenes.as_stored()):
                self._journal.notices.append(f"It lacks {count(lost, 'picture')} that only the earlier file had.")

    def _look_for_host(self) -> None:
        """Recover after a host that was killed, and follow one that has moved to a rescued file."""
        journal, last_seen = self._journal, self.host
        assert journal
        journal.recover()
        self.host = host_of(journal.path)
        if self.host == last_seen:
            return
        rescues = recovery.rescued_from(journal.path)
        new, self._earlier_rescues = [path for path in rescues if path not in self._earlier_rescues], rescues
        if last_seen and new:
            self._journal, self._earlier_rescues, self.host = Journal(new[-1]), [], last_seen
            self._journal.notices = [*journal.notices, recovery.rescue_notice(journal.path, new[-1])]
            self._look_for_host()
            self._read_again()

    def catch_up(self) -> bool:
        """Read what others have stored, without becoming the writer. True if there was anything."""
        if not (self._journal and self.path):
            return False
        before = self.history
        self._look_for_host()
        self._restore_lost_changes()
        while events := self._journal.read_new():
            self.history = before.copy() if self.history is before else self.history
            self.history.apply(events)
        if events is None:
            self._read_again()
        return self.history is not before

    def claim(self) -> None:
        """Become the writer unless a host is, and catch up with whatever another one stored."""
        if not self._journal or self._journal.is_as_written():
            return
        self._look_for_host()
        self._restore_lost_changes(before_a_change=True)
        if self.host or self._journal.claim():
            if self._unstored:
                self._read_again()
            else:
                self.catch_up()

    def _read_again(self) -> None:
        assert self._journal
        stored, path = _history_in(self._journal), self._journal.path
        if _would_lose(self._unstored, stored):
            self.store_at(path)
            raise MimicError(f"Not saved: {path} already holds another session. Save a copy under a new name.")
        self.history, self._unstored = stored, []
        self._forget_models()

    def append(self, events: Sequence[Event]) -> None:
        """Make events durable, without applying them to `history`. The caller must be the file's writer."""
        if self._journal:
            self._journal.append(self._with_images([*self._unstored, *events]))
            self._unstored = []
        else:
            self._unstored += events


def _history_in(journal: Journal) -> History:
    history = journal.read_into(History)
    history.scenes.read_image = journal.image
    return history


def _would_lose(unstored: Sequence[Event], stored: History) -> bool:
    """Whether unstored events are missing from a file. An import may be in it: two windows can share a session."""
    logs = stored.change_log.log_keys
    return any(
        isinstance(e, Pair | Verdict | Rule | Mute | Merge | Bookmark | SourceChange | VideoChange)
        or (isinstance(e, LogImported) and e.sha256 not in logs)
        for e in unstored
    )
