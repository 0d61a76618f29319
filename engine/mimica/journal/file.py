"""Reading a session file, and writing it as its one owner."""

import contextlib
import math
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import filelock

from mimica.core.errors import MimicError
from mimica.core.events import Event
from mimica.core.files import delete, sqlite_uri
from mimica.journal import codec, packing

FORMAT_VERSION = 5
APPLICATION_ID = int.from_bytes(b"MIMC")
SUFFIX = ".mimic"
LOCK_PATIENCE = 3.0
"""Seconds to wait for another writer, which is enough for a command to finish."""
NEW_AT_ONCE = 4096
"""Events. As objects, pairs take ten times the room of their columns."""

_SQLITE_MAGIC = b"SQLite format 3\0"
_SCHEMA = """CREATE TABLE events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL
)"""
_INSERT = "INSERT INTO events (id, time, type, body, checksum) VALUES (?, ?, ?, ?, ?)"


class DamagedSession(MimicError):
    def __init__(self, path: Path, cause: str) -> None:
        self.path = path
        self.problem = f"{path.name} is damaged, perhaps by a copy that was cut short: {cause}."
        super().__init__(f'{self.problem} To rescue what is left, run: mimica salvage "{path}" rescued{SUFFIX}')


def is_session_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX or _header(path).startswith(_SQLITE_MAGIC)


def card_path(session: Path) -> Path:
    """Where a host says how to reach it. The lock file will not do: Windows lets nobody read a locked one."""
    return Path(f"{session}.host")


def _header(path: Path) -> bytes:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(100)
    except OSError:
        pass
    return b""


def write_unshared(path: Path, events: Sequence[Event]) -> None:
    """Make a session under a name that nobody else knows, so that no lock file need stay behind."""
    try:
        with contextlib.closing(Journal(path)) as journal:
            journal.claim()
            journal.append(events)
    finally:
        delete(Path(f"{path}.lock"))


class Journal:
    """Anyone may read. The first `claim` takes the lock, and `close` gives it back."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._lock = filelock.FileLock(f"{self.path}.lock", thread_local=False)
        self._writer: sqlite3.Connection | None = None
        self._identity: os.stat_result | None = None
        self._position: tuple[int, float] | None = None
        """The id and time of the last event that was read or written. The time tells one file from another."""

    def read(self) -> Iterator[Event]:
        """Every event. Until the last is taken, the file is being read."""
        self._require_file()
        with self._reading() as db:
            self._position = None
            yield from self._unread(db)

    def read_new(self) -> list[Event] | None:
        """The next events since the last read. None if the file has been packed or replaced, and must be read again."""
        self._require_file()
        with self._reading() as db:
            if self._position and self._check(db):
                found = db.execute("SELECT id, time FROM events WHERE id = ?", self._position[:1]).fetchone()
                return list(self._unread(db, NEW_AT_ONCE)) if found == self._position else None
        return None

    def _require_file(self) -> None:
        if not self.path.is_file():
            raise MimicError(f"There is no session at {self.path}. Check the name, or make one with `mimica import`.")
        if not self.path.stat().st_size:
            raise MimicError(f"{self.path.name} is empty. Make a session from a log with `mimica import`.")

    def _unread(self, db: sqlite3.Connection, enough: float = math.inf) -> Iterator[Event]:
        position = self._position
        if self._check(db):
            for position, events in self._rows_after(db, self._position[0] if self._position else 0):  # noqa: B007
                yield from events
                if (enough := enough - len(events)) <= 0:
                    break
        self._position = position

    def _rows_after(self, db: sqlite3.Connection, after: int) -> Iterator[tuple[tuple[int, float], list[Event]]]:
        rows = db.execute("SELECT id, time, body, checksum FROM events WHERE id > ? ORDER BY id", (after,))
        for id_, when, body, checksum in rows:
            if (events := codec.decode(body, checksum)) is None:
                raise DamagedSession(self.path, f"event {id_} fails its check")
            yield (id_, when), events

    def is_held_elsewhere(self) -> bool:
        if self._lock.is_locked:
            return False
        try:
            with self._lock.acquire(timeout=0):
                return False
        except filelock.Timeout:
            return True

    @contextlib.contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._writer:
                yield self._writer
                return
            if has_log := Path(f"{self.path}-wal").exists():
                self._refuse_newer_untouched()
            # A copy of an open session is still marked as WAL, which cannot be opened in a read-only folder.
            alone = not has_log and not os.access(self.path.parent, os.W_OK)
            uri = sqlite_uri(self.path, "immutable=1" if alone else "mode=rw")
            with contextlib.closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
                db.execute("BEGIN")
                yield db
        except sqlite3.Error as error:
            raise self._unreadable(error) from None

    def _refuse_newer_untouched(self) -> None:
        """Even a reader folds a write-ahead log into the file as it closes, unless it is read-only."""
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(sqlite_uri(self.path, "mode=ro"), uri=True)) as db,
        ):
            self._check(db)

    def _unreadable(self, error: sqlite3.Error) -> MimicError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code == sqlite3.SQLITE_NOTADB and not _header(self.path).startswith(_SQLITE_MAGIC):
            return self._not_a_session()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return DamagedSession(self.path, str(error))
        return MimicError(f"{self.path} cannot be opened: {error}. Check its permissions, and try again.")

    def _not_a_session(self) -> MimicError:
        return MimicError(
            f"{self.path.name} is not a Mimic session. If it is a log, give it a name that does not end in "
            f"{SUFFIX}, and make a session from it with `mimica import`."
        )

    def _check(self, db: sqlite3.Connection) -> bool:
        """Refuse a file that is not ours to use. False if it is a database with nothing in it yet."""
        size = self.path.stat().st_size
        (application,), (version,) = (
            db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
        )
        # SQLite takes a file of one byte for an empty database.
        if not application and not db.execute("SELECT 1 FROM sqlite_master").fetchone() and size != 1:
            return False
        if application != APPLICATION_ID:
            raise self._not_a_session()
        if version > FORMAT_VERSION:
            raise MimicError(
                f"{self.path.name} was saved by a newer version of Mimic (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Mimic to open it. The file was not changed."
            )
        # A full disk can stop a checkpoint in mid-page, and then the write-ahead log still has that page.
        if size % db.execute("PRAGMA page_size").fetchone()[0] and not _header(Path(f"{self.path}-wal")):
            raise DamagedSession(self.path, "it ends in the middle of a page")
        return True

    def claim(self) -> bool:
        """Become the one writer. True if the file holds events that have not been read."""
        with self._saving():
            gone = MimicError(f"Not saved: {self.path} was moved or deleted. Put it back, or save a copy.")
            # A new file would hold the change, and nothing that came before it.
            if self._position and not (self.path.exists() and self.path.stat().st_size):
                raise gone
            if self._writer is None:
                self._open_for_writing()
            assert self._writer and self._identity
            if not (self.path.exists() and os.path.samestat(self._identity, self.path.stat())):
                raise gone
            # Only packing shrinks the file. SQLite would carry on, and store events that could never be read.
            if (now := self.path.stat()).st_size < self._identity.st_size:
                raise DamagedSession(self.path, "it became shorter while it was open")
            self._identity = now
            started = self._check(self._writer)
            return started and self._position != self._last()

    def _open_for_writing(self) -> None:
        if not self.path.parent.is_dir():
            raise MimicError(f"Not saved: there is no folder {self.path.parent}. Make it, or choose another.")
        try:
            self._lock.acquire(LOCK_PATIENCE)
        except filelock.Timeout:
            raise MimicError(
                f"Not saved: another Mimic is changing {self.path.name}. Make the change there, or close it first."
            ) from None
        with contextlib.ExitStack() as undo:
            undo.callback(self._lock.release)
            delete(card_path(self.path))
            if self.path.exists():
                with self._reading() as reader:
                    self._check(reader)
            db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            undo.callback(db.close)
            db.execute("PRAGMA journal_mode=WAL")
            db.execute("PRAGMA synchronous=FULL")
            db.execute("PRAGMA fullfsync=ON")  # On macOS, a plain fsync stops at the drive's cache.
            self._identity, self._writer = self.path.stat(), db
            undo.pop_all()

    def _last(self) -> tuple[int, float] | None:
        assert self._writer
        last: tuple[int, float] | None = self._writer.execute(
            "SELECT id, time FROM events ORDER BY id DESC LIMIT 1"
        ).fetchone()
        return last

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise MimicError(
                f"Not saved: {self.path} cannot be written ({cause}). Free some disk space, or save a copy in a "
                "folder that you can write to and carry on there."
            ) from None
        except UnicodeEncodeError as error:
            raise MimicError(f"Not saved: {error.object!r} holds a broken character. Rename it.") from None

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        db = self._writer
        assert db, "claim the journal first"
        with self._saving():
            db.execute("BEGIN IMMEDIATE")
            try:
                yield db
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")

    def checkpoint(self) -> bool:
        """Make the file alone a whole copy. If a reader or a full disk prevents it, the events are safe in the WAL."""
        assert self._writer
        try:
            busy, logged, moved = self._writer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        except sqlite3.Error:
            return False
        with contextlib.suppress(OSError):
            now = self.path.stat()
            if self._identity and os.path.samestat(self._identity, now) and now.st_size > self._identity.st_size:
                self._identity = now
        return not busy and logged == moved

    def append(self, events: Sequence[Event]) -> None:
        """Store all of the events durably, or none."""
        self.append_rows(map(codec.encode, events))
        self.checkpoint()

    def append_rows(self, rows: Iterable[codec.StoredRow]) -> None:
        with self._transaction() as db:
            if not self._check(db):
                db.execute(_SCHEMA)
                db.execute(f"PRAGMA application_id={APPLICATION_ID}")
            # Each format only adds to the one before, so an older file needs nothing but its new number.
            if db.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
                db.execute(f"PRAGMA user_version={FORMAT_VERSION}")
            db.executemany(_INSERT, ((None, time.time(), *row) for row in rows))
            position = self._last()
        self._position = position

    def _pack(self) -> None:
        """Rewrite all from the first loose row on, under new ids, by which a reader knows to start again."""
        with self._transaction() as db:
            (first,) = db.execute("SELECT min(id) FROM events WHERE type IN (?, ?)", packing.LOOSE).fetchone()
            if first is None or (last := self._last()) is None:
                return
            events = (event for _, row in self._rows_after(db, first - 1) for event in row)
            rows = list(packing.packed(events))
            db.execute("DELETE FROM events WHERE id >= ?", (first,))
            db.executemany(_INSERT, ((id_, last[1], *row) for id_, row in enumerate(rows, last[0] + 1)))
        (free,), (pages,) = (db.execute(f"PRAGMA {name}").fetchone() for name in ("freelist_count", "page_count"))
        if free > pages / 2:
            db.execute("VACUUM")

    def copy_to(self, target: Path) -> None:
        """A whole copy in one file, even while the session is being written."""
        with self._reading() as db:
            if db.in_transaction:
                db.execute("COMMIT")
            try:
                db.execute("VACUUM INTO ?", (str(target),))
            except sqlite3.Error as error:
                raise OSError(None, str(error)) from None

    def close(self) -> None:
        if (db := self._writer) is None:
            return
        # Everything is already stored, so what fails here is only tidying.
        started = True
        with contextlib.suppress(MimicError, sqlite3.Error, OSError):
            if started := self._check(db):
                self._pack()
        with contextlib.suppress(sqlite3.Error):
            db.execute("PRAGMA busy_timeout=200")
            db.execute("PRAGMA journal_mode=DELETE")
        db.close()
        self._writer = None
        if not started:
            delete(self.path)
        with contextlib.suppress(OSError):
            delete(card_path(self.path))
        self._lock.release()
