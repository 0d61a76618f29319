"""Reading a session file, and writing it as its one owner."""

import contextlib
import itertools
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from mimica.core.cases import Cases, Pair
from mimica.core.errors import MimicError
from mimica.core.events import Event
from mimica.journal import codec

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"MIMC")
SUFFIX = ".mimic"
LOCK_PATIENCE = 3.0
"""Seconds to wait for another writer, which is enough for a command to finish."""

_SQLITE_MAGIC = b"SQLite format 3\0"
_SCHEMA = """CREATE TABLE events (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL
)"""


class DamagedSession(MimicError):
    def __init__(self, path: Path, cause: str) -> None:
        self.path = path
        self.problem = f"{path.name} is damaged, perhaps by a copy that was cut short: {cause}."
        super().__init__(f'{self.problem} To rescue what is left, run: mimica salvage "{path}" rescued{SUFFIX}')


def is_session_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX or _header(path).startswith(_SQLITE_MAGIC)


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
        Path(f"{path}.lock").unlink(missing_ok=True)


class Journal:
    """Anyone may read. The first `claim` takes the lock, and `close` gives it back."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._lock = filelock.FileLock(f"{self.path}.lock", thread_local=False)
        self._writer: sqlite3.Connection | None = None
        self._identity: os.stat_result | None = None
        self._position: tuple[int, float] | None = None
        """The id and time of the last event that was read or written. The time tells one file from another."""

    def read(self) -> list[Event]:
        if not self.path.is_file():
            raise MimicError(f"There is no session at {self.path}. Check the name, or make one with `mimica import`.")
        if not self.path.stat().st_size:
            raise MimicError(f"{self.path.name} is empty. Make a session from a log with `mimica import`.")
        with self._reading() as db:
            rows = db.execute("SELECT id, time, body, checksum FROM events ORDER BY id") if self._check(db) else []
            events, position = [], None
            for id_, when, body, checksum in rows:
                if (event := codec.decode(body, checksum)) is None:
                    raise DamagedSession(self.path, f"event {id_} fails its check")
                events.append(event)
                position = id_, when
        self._position = position
        return events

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
            uri = f"{self.path.as_uri()}?{'immutable=1' if alone else 'mode=rw'}"
            with contextlib.closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
                db.execute("BEGIN")
                yield db
        except sqlite3.Error as error:
            raise self._unreadable(error) from None

    def _refuse_newer_untouched(self) -> None:
        """Even a reader folds a write-ahead log into the file as it closes, unless it is read-only."""
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as db,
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
            if self.path.exists():
                with self._reading() as reader:
                    self._check(reader)
            db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            undo.callback(db.close)
            db.execute("PRAGMA journal_mode=WAL")
            db.execute("PRAGMA synchronous=FULL")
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
                position = self._last()
                db.execute("COMMIT")
            finally:
                if db.in_transaction:
                    db.execute("ROLLBACK")
        self._position = position
        # Now the file alone is a whole copy. The events are safe in the WAL if this fails.
        with contextlib.suppress(sqlite3.Error):
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def append(self, events: Sequence[Event]) -> None:
        """Store all of the events durably, or none."""
        with self._transaction() as db:
            if not self._check(db):
                db.execute(_SCHEMA)
                db.execute(f"PRAGMA application_id={APPLICATION_ID}")
                db.execute(f"PRAGMA user_version={FORMAT_VERSION}")
            rows = ((time.time(), *codec.encode(event)) for event in events)
            db.executemany("INSERT INTO events (time, type, body, checksum) VALUES (?, ?, ?, ?)", rows)

    def _compact(self) -> None:
        """Replace each run of single pairs by column chunks, which end on the run's last id."""
        with self._transaction() as db:
            types = db.execute("SELECT id, type FROM events ORDER BY id").fetchall()
            for kind, run in itertools.groupby(types, key=lambda row: row[1]):
                ids = [row[0] for row in run]
                if kind != "pair" or len(ids) < 2:
                    continue
                span = (ids[0], ids[-1])
                rows = db.execute("SELECT body, checksum, time FROM events WHERE id BETWEEN ? AND ?", span).fetchall()
                pairs = [pair for row in rows if isinstance(pair := codec.decode(*row[:2]), Pair)]
                if len(pairs) < len(rows):
                    continue
                chunks = list(Cases.from_pairs(pairs).chunks(codec.CHUNK_PAIRS))
                db.execute("DELETE FROM events WHERE id BETWEEN ? AND ?", span)
                for id_, chunk in zip(ids[-len(chunks) :], chunks, strict=True):
                    row = (id_, rows[-1][2], *codec.encode(chunk))
                    db.execute("INSERT INTO events (id, time, type, body, checksum) VALUES (?, ?, ?, ?, ?)", row)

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
                self._compact()
        with contextlib.suppress(sqlite3.Error):
            db.execute("PRAGMA busy_timeout=200")
            db.execute("PRAGMA journal_mode=DELETE")
        db.close()
        self._writer = None
        if not started:
            self.path.unlink(missing_ok=True)
        self._lock.release()
