"""Reading a session's events, and writing them as its one owner."""

import contextlib
import itertools
import os
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from mimica.data.events import Event
from mimica.storage import codec, database, packing, recovery
from mimica.storage.database import START, DamagedSession, FileRewritten, Position, Row
from mimica.storage.lock import WriterLock, host_file_path
from mimica.storage.pictures import Picture, extract_pictures
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write, delete

READ_TRIES = 3

_Result = TypeVar("_Result")


def is_session_file(path: Path) -> bool:
    """Whether it is named or marked as a session. Any other SQLite database is a log."""
    header = database.header(path)
    is_marked = header.startswith(database.SQLITE_MAGIC) and int.from_bytes(header[68:72]) == database.APPLICATION_ID
    return is_marked or path.suffix.lower() == database.SUFFIX


def write_unshared(path: Path, events: Iterable[Event]) -> None:
    """Make a session under the temporary name that `atomic_write` gives."""
    with database.saving(path):
        database.create(path, database.numbered(_encoded(events), 0, time.time()))


def _encoded(events: Iterable[Event]) -> Iterator[codec.StoredRow | Picture]:
    return (item if isinstance(item, Picture) else codec.encode(item) for item in extract_pictures(events))


def _commit_times(rows: Iterable[Row]) -> Iterator[float]:
    return (when for row in rows for when in row.commit_times)


class Journal:
    """A session file's events. Anyone may read them. The first `claim` takes the lock, and `close` gives it back."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        """With `create`, a missing file means a new session, even if a host that was killed had one by that name."""
        self.path, self._create = path.resolve(), create
        self.lock = WriterLock(self.path)
        self.position = START
        """The last row that was read or written."""
        self.notices: list[str] = []
        """What was done to get the file back, for the user."""
        self._recovery_copy = recovery.copy_path(self.path)
        self._written = START
        """The last row that this object wrote."""
        self._signature: object = None
        """The file's fingerprint after this object's last commit."""
        self._times = array("d")
        """The times of the commits that were read or written, by which an earlier copy of the file is known."""

    @property
    def _is_new(self) -> bool:
        return self._create and self.position == START

    def recover(self) -> None:
        """If a host was killed, make sure that nothing it stored has been lost."""
        self.notices += recovery.recover(self.path, create=self._is_new)

    def _from_source(self, read: Callable[[Path], _Result]) -> _Result:
        """While a host serves the file, read its recovery copy, which has the same rows and which nobody replaces."""
        if os.path.exists(self._recovery_copy):
            try:
                return read(self._recovery_copy)
            except MimicError:
                if os.path.exists(self._recovery_copy):
                    raise
        return read(self.path)

    def _next_rows(self, after: Position) -> list[Row]:
        def read(path: Path) -> list[Row]:
            if os.path.isfile(path) and database.is_blank(path):
                raise MimicError(f"{path.name} is empty. Make a session from a log with `mimica import`.")
            return database.next_rows(path, after)

        return self._from_source(read)

    def _decoded(self, rows: Iterable[Row]) -> Iterator[Event]:
        for row in rows:
            if (events := codec.decode(row.body, row.checksum)) is None:
                raise DamagedSession(self.path, f"event {row.id} fails its check")
            yield from events

    def read(self) -> Iterator[Event]:
        """Every event. Raises `FileRewritten` if the file is packed or replaced meanwhile."""
        position, times = START, array("d")
        while rows := self._next_rows(position):
            yield from self._decoded(rows)
            position = rows[-1].position
            times.extend(_commit_times(rows))
        self.position, self._times = position, times

    def read_into(self, build: Callable[[Iterator[Event]], _Result]) -> _Result:
        """Build something from every event, starting again if the file is packed meanwhile."""
        for _ in range(READ_TRIES - 1):
            with contextlib.suppress(FileRewritten):
                return build(self.read())
        return build(self.read())

    def read_new(self) -> list[Event] | None:
        """The next events since the last read. None if the file has been packed or replaced, and must be read again."""
        events: list[Event] = []
        if self._is_new and database.is_blank(self.path) and not os.path.exists(self._recovery_copy):
            return events
        try:
            # A row of commit times has no events, and may come alone.
            while not events and (rows := self._next_rows(self.position)):
                events, self.position = list(self._decoded(rows)), rows[-1].position
                self._times.extend(_commit_times(rows))
        except FileRewritten:
            return None
        return events

    def image(self, picture: int) -> bytes:
        """A scene's picture. Empty if it cannot be read."""
        return database.image(self._recovery_copy, picture) or database.image(self.path, picture)

    def is_as_written(self) -> bool:
        """Whether this is still the one writer, and the file looks untouched since its last commit.

        No row is read. That is enough before a change, since each commit checks where the file ends.
        """
        return self.lock.is_intact and self._signature == self._fingerprint()

    def _fingerprint(self) -> object:
        """The file's signature and header. The header counts commits, which helps where file times are coarse."""
        return database.signature(self.path), database.header(self.path)

    def claim(self) -> bool:
        """Become the one writer. True if the file holds events that have not been read."""
        with database.saving(self.path):
            if not self.lock.is_held:
                self._prepare_to_write()
            self.lock.acquire(self.path.name)
        if database.is_blank(self.path):
            return False
        with database.open_to_read(self.path) as stored:
            return stored.last() != self.position

    def _prepare_to_write(self) -> None:
        self.recover()
        if not self.path.parent.is_dir():
            raise MimicError(f"Not saved: there is no folder {self.path.parent}. Make it, or choose another.")
        self.lock.acquire(self.path.name)
        with contextlib.ExitStack() as undo:
            undo.callback(self.lock.release)
            if os.path.exists(self._recovery_copy):
                # A host may be about to take its lock again, after the session's folder was deleted.
                (copy_lock := WriterLock(self._recovery_copy)).acquire(self.path.name)
                try:
                    if self._recovery_copy.exists():
                        self.notices += recovery.restore_or_rescue(self.path, create=self._is_new)
                finally:
                    recovery.release_copy_lock(copy_lock)
            delete(host_file_path(self.path))
            if not database.is_blank(self.path):
                if database.is_torn(self.path):
                    self.rebuild()
                database.use_rollback_journal(self.path)
            undo.pop_all()

    def rebuild(self) -> None:
        """Write the claimed file again in today's layout, without any torn end."""
        with atomic_write(self.path) as partial:
            database.create(partial, database.contents(self.path))

    def append(self, events: Iterable[Event]) -> None:
        """Store all of the events durably, or none."""
        self.append_rows(_encoded(events))

    def append_rows(self, items: Iterable[codec.StoredRow | Picture]) -> None:
        assert self.lock.is_held, "claim the journal first"
        self._signature = None
        with database.saving(self.path), database.writing(self.path, self.position) as stored:
            stored.insert(database.numbered(items, self.position.id, time.time()))
            position = stored.last()
        self.position = self._written = position
        self._signature = self._fingerprint()
        self._times.append(position.time)

    def has_lost_changes(self) -> bool:
        """Whether the file lacks something that this object stored in it."""

        def holds(path: Path) -> bool:
            with database.open_to_read(path) as stored:
                return stored.holds(self._written)

        try:
            return self._written != START and not self._from_source(holds)
        except MimicError:
            return True

    def is_gone(self) -> bool:
        """Whether the file was read, and has since been moved, deleted or emptied."""
        return self.position != START and database.is_blank(self.path) and not os.path.exists(self._recovery_copy)

    def restore(self, events: Callable[[], Iterable[Event]]) -> "Journal":
        """Put back what a file has lost, from `events`, which give all that was read or written.

        Returns the journal that holds them: this one, or that of a rescued file if another has taken its place.
        """
        needed, last = self.position if self._written == START else self._written, self.position

        def write(path: Path) -> None:
            # As packing does, so that other readers know that their rows are still here.
            rows = itertools.chain([codec.encode_commits(self._times)], _encoded(events()))
            database.create(path, database.numbered(rows, *last))

        def check_file() -> recovery.FileStatus:
            return recovery.compare(self.path, needed, self._times)

        journal, notices = self, recovery.restore(self.path, check_file, write)
        if notices == []:
            return self
        if notices is None:
            with atomic_write(rescued := recovery.new_rescue_path(self.path)) as partial:
                write(partial)
            self.lock.release()
            journal = Journal(rescued)
            journal.notices, journal._times = self.notices, self._times
            notices = [recovery.rescue_notice(self.path, rescued)]
        journal.notices += notices
        with database.open_to_read(journal.path) as stored:
            journal.position = journal._written = stored.last()
        return journal

    def pack(self) -> None:
        """Compact all from the first loose row on, under new ids, by which a reader knows to start again.

        The commits' times are kept, so that the file can still be compared with a copy from before.
        """
        with database.saving(self.path):
            with database.writing(self.path, self.position) as stored:
                query = "SELECT min(id) FROM events WHERE type IN (?, ?)"
                if (first := stored.execute(query, packing.LOOSE).fetchone()[0]) is None:
                    return
                query = "SELECT id, time FROM events WHERE id < ? ORDER BY id DESC LIMIT 1"
                loose = stored.rows_after(Position(*(stored.execute(query, (first,)).fetchone() or START)), whole=True)
                rows = list(packing.packed(self._decoded(loose)))
                times = stored.execute("SELECT DISTINCT time FROM events WHERE id >= ?", (first,))
                rows.insert(0, codec.encode_commits(when for (when,) in times))
                stored.execute("DELETE FROM events WHERE id >= ?", (first,))
                stored.insert(database.numbered(rows, *self.position))
            database.shrink(self.path)

    def copy_to(self, target: Path) -> None:
        """Write a whole copy in one file, even while the session is being written."""
        self._from_source(lambda path: database.create(target, database.contents(path)))

    def close(self) -> None:
        if not self.lock.is_held:
            return
        # Everything is already stored, so what fails here is only tidying.
        with contextlib.suppress(MimicError, OSError):
            if self.position != START:
                self.pack()
            elif database.is_blank(self.path):
                delete(self.path)
        self.lock.release()
