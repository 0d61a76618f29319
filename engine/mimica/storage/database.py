"""The SQLite side of a session file: its tables, and reading and writing their rows.

Each call opens the file by its name and closes it again, so nothing is ever written to a file that has been moved away.
The file uses a rollback journal. It is whole by itself after each commit, and needs no shared memory, which a network
drive lacks. A commit must wait for readers, so they read in short batches.
"""

import contextlib
import itertools
import math
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from mimica.storage.codec import COMMITS, StoredRow, decode_commits
from mimica.storage.pictures import Picture
from mimica.util.errors import MimicError
from mimica.util.files import delete, sqlite_uri
from mimica.util.shell import quoted

FORMAT_VERSION = 5
APPLICATION_ID = int.from_bytes(b"MIMC")
SUFFIX = ".mimic"
SQLITE_MAGIC = b"SQLite format 3\0"
SQLITE_SIDE_FILES = ("-journal", "-wal", "-shm")
READ_TIMEOUT, PICTURE_TIMEOUT = 30.0, 0.2
"""Seconds that a reader waits for a commit. Pictures are read while the window paints."""
BATCH_BYTES, BATCH_SECONDS = 2**20, 0.01

_TABLES = {
    "events": "id INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, checksum INTEGER NOT NULL, "
    "body BLOB NOT NULL",
    "pictures": "id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, body BLOB NOT NULL",
    "serving": "id INTEGER PRIMARY KEY, sound_to INTEGER NOT NULL",
}
_ALLOW_SHORT_FILE = "PRAGMA writable_schema=ON"
"""Without this, SQLite refuses a file that is shorter than its header says, as a torn copy may be."""
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Position(NamedTuple):
    """A row's id, and the time of its commit. The time tells one session from another."""

    id: int
    time: float


START = Position(0, 0.0)
"""Before the first row."""


class Row(NamedTuple):
    """One row of the `events` table."""

    id: int
    time: float
    type: str
    body: bytes
    checksum: int

    @property
    def position(self) -> Position:
        return Position(self.id, self.time)

    @property
    def commit_times(self) -> list[float]:
        """The times of the commits that this row stands for."""
        return [self.time, *(decode_commits(self.body) if self.type == COMMITS else ())]

    def vouches_for(self, position: Position) -> bool:
        """Whether a file with this row has the events up to there. Packing gives them higher ids."""
        return self.id >= position.id and position.time in self.commit_times


_Item = TypeVar("_Item", Row, Picture)


class DamagedSession(MimicError):
    def __init__(self, path: Path, cause: str) -> None:
        self.path = path
        self.problem = f"{path.name} is damaged, perhaps by a copy that was cut short: {cause}."
        names = (Path(f"rescued{f'-{n}' if n > 1 else ''}{SUFFIX}") for n in itertools.count(1))
        rescued = next(name for name in names if not name.exists())
        super().__init__(f"{self.problem} To rescue what is left, run: mimica salvage {quoted(path)} {rescued}")


class ForeignFile(MimicError):
    """The file is no session, or one of a newer format."""


class FileRewritten(MimicError):
    """The file no longer has the row that was last seen in it: it has been packed or replaced."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.name} was replaced while Mimic was using it. Try again.")


def numbered(items: Iterable[StoredRow | Picture], after: int, when: float) -> Iterator[Row | Picture]:
    """Give the events of one commit their ids and their time."""
    for item in items:
        yield item if isinstance(item, Picture) else Row(after := after + 1, when, *item)


def header(path: Path) -> bytes:
    """The first 100 bytes of a file, or none if it cannot be read."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(100)
    except OSError:
        pass
    return b""


def is_blank(path: Path) -> bool:
    """Whether the file is missing or empty."""
    try:
        return not os.path.getsize(path)
    except OSError:
        return True


def signature(path: Path) -> object:
    """A value that changes when the file is written, replaced or removed."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Database:
    """One transaction on a session file."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.execute = path, connection.execute
        self.tables: list[str] = [name for (name,) in self.execute("SELECT name FROM sqlite_master")]
        pragmas = ("application_id", "user_version", "page_size")
        application, self._version, page_size = (self.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
        size = path.stat().st_size
        # SQLite takes a file of one byte for an empty database.
        if application != APPLICATION_ID and (application or self.tables or size == 1):
            raise _not_a_session(path)
        if self._version > FORMAT_VERSION:
            raise ForeignFile(
                f"{path.name} was saved by a newer version of Mimic (format {self._version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Mimic to open it. The file was not changed."
            )
        # Formats up to 4 were written with a write-ahead log, which may have the rest of that page.
        if size % page_size and self.sound_to() == math.inf and is_blank(Path(f"{path}-wal")):
            raise DamagedSession(path, "it ends in the middle of a page")

    def sound_to(self) -> float:
        """The id up to which events must be readable. Infinite unless a host was serving the file.

        A plain copy of a served file is read from start to end while commits go on, so its last rows may be torn.
        Each commit of a host therefore notes, near the start of the file, how far the commit before it got.
        """
        found = "serving" in self.tables and self.execute("SELECT sound_to FROM serving").fetchone()
        return found[0] if found and isinstance(found[0], int) else math.inf

    def last(self) -> Position:
        found = self.tables and self.execute("SELECT id, time FROM events ORDER BY id DESC LIMIT 1").fetchone()
        return Position(*found) if found else START

    def holds(self, position: Position) -> bool:
        """Whether the events up to there are in the file, packed or not."""
        if position == START or not self.tables:
            return position == START
        query = "SELECT id, time, type, body, checksum FROM events WHERE id >= ? AND (time = ? OR type = ?)"
        with contextlib.closing(self.execute(query, (*position, COMMITS))) as found:
            return any(_is_sound(row) and row.vouches_for(position) for row in map(Row._make, found))

    def rows_after(self, position: Position, *, whole: bool = False) -> Iterator[Row]:
        """The checked rows after `position`. Unless `whole`, the torn end of a copy of a served file is left out."""
        after, sound_to = position.id, math.inf if whole else self.sound_to()
        query = "SELECT time FROM events WHERE id = ?"
        if position != START and not (self.tables and self.execute(query, (after,)).fetchone() == (position.time,)):
            raise FileRewritten(self.path)
        # One query a row, since a cursor reads ahead, and would lose the last sound row before any damage.
        query = "SELECT id, time, type, body, checksum FROM events WHERE id > ? ORDER BY id LIMIT 1"
        try:
            while self.tables and (found := self.execute(query, (after,)).fetchone()):
                row = Row(*found)
                # A host numbers its rows one by one, so a gap before one of them is a lost row.
                if not _is_sound(row) or (row.type == "batch" and row.id != after + 1):
                    raise DamagedSession(self.path, f"event {row.id} fails its check")
                yield row
                after = row.id
        except (DamagedSession, sqlite3.DatabaseError) as error:
            if after < sound_to or (isinstance(error, sqlite3.Error) and _code(error) not in _DAMAGE_CODES):
                raise
        if after < sound_to < math.inf:
            raise DamagedSession(self.path, f"its events after {after} are missing")

    def pictures_after(self, after: int) -> Iterator[Picture]:
        query = "SELECT id, body, checksum FROM pictures WHERE id > ? ORDER BY id LIMIT 1"
        try:
            while "pictures" in self.tables and (found := self.execute(query, (after,)).fetchone()):
                yield (picture := Picture(*found))
                after = picture.id
        except sqlite3.DatabaseError as error:
            if self.sound_to() == math.inf or _code(error) not in _DAMAGE_CODES:
                raise

    def insert(self, items: Iterable[Row | Picture], sound_to: int | None = None) -> None:
        """Add rows, upgrading an older format, which needs only new tables. A host gives `sound_to`."""
        if not self.tables:
            self.execute(f"PRAGMA application_id={APPLICATION_ID}")
        # `serving` is of use only near the start of a file, so an older file gets it by being rewritten.
        for name in ["pictures"] if self.tables else _TABLES:
            if name not in self.tables:
                self.execute(f"CREATE TABLE {name} ({_TABLES[name]})")
                self.tables.append(name)
        if self._version != FORMAT_VERSION:
            self.execute(f"PRAGMA user_version={FORMAT_VERSION}")
        for item in items:
            if isinstance(item, Picture):
                self.execute("INSERT OR REPLACE INTO pictures (id, body, checksum) VALUES (?, ?, ?)", item)
            else:
                self.execute("INSERT INTO events (id, time, type, body, checksum) VALUES (?, ?, ?, ?, ?)", item)
        if sound_to is not None:
            self.execute("INSERT OR REPLACE INTO serving VALUES (1, ?)", (sound_to,))
        elif "serving" in self.tables:
            self.execute("DELETE FROM serving WHERE id = 1")


def _is_sound(item: Row | Picture) -> bool:
    return isinstance(item.body, bytes) and zlib.crc32(item.body) == item.checksum


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _not_a_session(path: Path) -> ForeignFile:
    if header(path).startswith(SQLITE_MAGIC) and path.suffix.lower() != SUFFIX:
        return ForeignFile(
            f"{path.name} is a SQLite database, but not a Mimic session. To read it as a log, use `mimica import`."
        )
    return ForeignFile(
        f"{path.name} is not a Mimic session. If it is a log, give it a name that does not end in "
        f"{SUFFIX}, and make a session from it with `mimica import`."
    )


def _connect(path: Path, options: str, timeout: float = 5.0) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(sqlite_uri(path, options), timeout, isolation_level=None, uri=True))


@contextlib.contextmanager
def _connect_to_read(path: Path, timeout: float) -> Iterator[sqlite3.Connection]:
    """Connect read-only, so that SQLite never applies a journal that belongs to a file since replaced."""
    has_log = os.path.exists(f"{path}-wal")
    # A file that is marked as WAL but has no log cannot be opened in a read-only folder, except as immutable.
    is_stuck = not (has_log or os.access(path.parent, os.W_OK)) and header(path)[18:19] == b"\x02"
    options = "mode=ro" if _clear_leftovers(path) and not is_stuck else "immutable=1"
    with _connect(path, options, timeout) as connection:
        yield connection


def _begin_reading(path: Path, connection: sqlite3.Connection) -> Database:
    try:
        connection.execute("BEGIN")
        return Database(path, connection)
    except sqlite3.DatabaseError as error:
        if _code(error) != sqlite3.SQLITE_CORRUPT:
            raise
        connection.rollback()
        connection.executescript(f"{_ALLOW_SHORT_FILE}; BEGIN")
        if (torn := Database(path, connection)).sound_to() == math.inf:
            raise
        return torn


@contextlib.contextmanager
def open_to_read(path: Path) -> Iterator[Database]:
    try:
        with _connect_to_read(path, READ_TIMEOUT) as connection:
            yield _begin_reading(path, connection)
    except (sqlite3.Error, OSError) as error:
        if not os.path.isfile(path):
            way_out = "Check the name, or make one with `mimica import`."
            raise MimicError(f"There is no session at {path}. {way_out}") from None
        if isinstance(error, OSError) or _code(error) not in _DAMAGE_CODES:
            raise MimicError(f"{path} cannot be opened: {error}. Check its permissions, and try again.") from None
        if _code(error) == sqlite3.SQLITE_NOTADB and not header(path).startswith(SQLITE_MAGIC):
            raise _not_a_session(path) from None
        raise DamagedSession(path, str(error)) from None
    if os.path.exists(f"{path}-wal"):
        # The last connection that can write folds the log into the file as it closes, and removes it.
        with contextlib.suppress(sqlite3.Error), _connect(path, "mode=rw", 0) as connection:
            connection.execute("PRAGMA user_version")


@contextlib.contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CORRUPT:
            raise DamagedSession(path, str(error)) from None
        cause = error.strerror if isinstance(error, OSError) else error
        raise MimicError(
            f"Not saved: {path} cannot be written ({cause}). Free some disk space, or save a copy in a "
            "folder that you can write to and carry on there."
        ) from None
    except UnicodeEncodeError as error:
        raise MimicError(f"Not saved: {error.object!r} holds a broken character. Rename it.") from None


@contextlib.contextmanager
def writing(path: Path, last: Position, *, durable: bool = True) -> Iterator[Database]:
    """A transaction that commits on leaving. The file must end at `last`, and is created if that is `START`."""
    _clear_leftovers(path)
    with _connect(path, "mode=rwc" if last == START else "mode=rw") as connection:
        # On macOS, a plain fsync stops at the drive's cache.
        syncs = "PRAGMA synchronous=EXTRA; PRAGMA fullfsync=ON" if durable else "PRAGMA synchronous=OFF"
        connection.executescript(f"{syncs}; BEGIN IMMEDIATE")
        if (database := Database(path, connection)).last() != last:
            raise FileRewritten(path)
        yield database
        connection.execute("COMMIT")


def use_rollback_journal(path: Path) -> None:
    """Turn WAL off. A file of format 4 or older has it on if its writer was killed, or it was copied while open."""
    with _connect(path, "mode=rw") as connection:
        connection.execute("PRAGMA journal_mode=DELETE")


def shrink(path: Path) -> None:
    """Give back the file's free pages, if they are most of it."""
    with _connect(path, "mode=rw") as db:
        (free,), (pages,) = (db.execute(f"PRAGMA {name}").fetchone() for name in ("freelist_count", "page_count"))
        if free > pages / 2:
            db.execute("VACUUM")


def _batch(items: Iterator[_Item]) -> list[_Item]:
    """Take as many items as can be read without holding up a commit for long."""
    batch, size, deadline = [], 0, time.monotonic() + BATCH_SECONDS
    for item in items:
        batch.append(item)
        if (size := size + len(item.body)) >= BATCH_BYTES or time.monotonic() > deadline:
            break
    return batch


def next_rows(path: Path, after: Position) -> list[Row]:
    with open_to_read(path) as database:
        return _batch(database.rows_after(after))


def rows(path: Path, after: Position = START) -> Iterator[Row]:
    while batch := next_rows(path, after):
        yield from batch
        after = batch[-1].position


def contents(path: Path) -> Iterator[Row | Picture]:
    """Every event, and then every picture."""
    yield from rows(path)
    after = 0
    while True:
        with open_to_read(path) as database:
            batch = _batch(database.pictures_after(after))
        if not batch:
            return
        yield from batch
        after = batch[-1].id


def image(path: Path, picture: int) -> bytes:
    """A stored picture's bytes. Empty if it cannot be read."""
    with contextlib.suppress(sqlite3.Error, OSError), _connect_to_read(path, PICTURE_TIMEOUT) as connection:
        connection.execute(_ALLOW_SHORT_FILE)
        found = connection.execute("SELECT id, body, checksum FROM pictures WHERE id = ?", (picture,)).fetchone()
        if found and _is_sound(stored := Picture(*found)):
            return stored.body
    return b""


def create(path: Path, items: Iterable[Row | Picture]) -> None:
    """Write a new file, for `atomic_write`, which syncs it and words an `OSError`."""
    try:
        with writing(path, START, durable=False) as database:
            database.insert(items)
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from None


def is_whole(path: Path) -> bool:
    """Whether the file is sound from end to end by itself, whatever journal lies beside it."""
    with contextlib.suppress(sqlite3.Error, OSError, MimicError), _connect(path, "immutable=1") as connection:
        database = Database(path, connection)
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return (
            connection.execute(size).fetchone() == (path.stat().st_size,)
            and connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            and max((row.id for row in database.rows_after(START, whole=True)), default=0) == database.last().id
            and all(map(_is_sound, database.pictures_after(0)))
        )
    return False


def is_torn(path: Path) -> bool:
    """Whether it is a copy that was made while a host wrote, and must be rewritten before it can be added to."""
    with open_to_read(path) as database:
        was_served = database.sound_to() != math.inf
    return was_served and not is_whole(path)


def _clear_leftovers(path: Path) -> bool:
    """Deal with what a killed writer left beside the file. False if a hot journal has to stay.

    SQLite applies a leftover journal or log to whatever file has the name, and so would ruin one that has been put in
    the first one's place.
    """
    log, journal = Path(f"{path}-wal"), Path(f"{path}-journal")
    try:
        if os.path.exists(log) and header(path)[18:19] == b"\x01":
            log.replace(f"{log}.orphaned")
            delete(Path(f"{path}-shm"))
        seen = journal.stat()
        if not _has_hot_journal(path):
            return True
        if not is_whole(path):
            with _connect(path, "mode=rw") as connection:
                connection.execute("PRAGMA user_version")  # Rolls the unfinished commit back.
        elif journal.stat().st_mtime_ns == seen.st_mtime_ns:
            delete(journal)
    except FileNotFoundError:
        pass
    except (sqlite3.Error, OSError):
        return False
    return True


def _has_hot_journal(path: Path) -> bool:
    try:
        with _connect(path, "mode=ro", 0) as connection:
            connection.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK
    return False
