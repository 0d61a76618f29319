"""The playtest file. Each change is one SQLite transaction, so a kill or a second window cannot spoil it.

Its `application_id` is the bytes `MIMP`, and its `user_version` is the format number. `sessions` has the variants'
sessions. `events` is only appended to, and each body is the JSON of an event in `record` or `plan`. A checksum is the
body's CRC-32. Participants count from 1, and everything else from 0.
"""

import contextlib
import random
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec

from mimica.playtest import blinding
from mimica.playtest.plan import Plan
from mimica.playtest.record import Event, Joined, Participant, Playtest
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write, sqlite_uri

FORMAT_VERSION, APPLICATION_ID, SUFFIX = 1, int.from_bytes(b"MIMP"), ".playtest"
LOCK_TIMEOUT = 5.0

_SCHEMA = f"""
PRAGMA application_id={APPLICATION_ID};
PRAGMA user_version={FORMAT_VERSION};
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, checksum INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE sessions (source TEXT PRIMARY KEY, checksum INTEGER NOT NULL, body BLOB NOT NULL);
"""
_EVENTS: "msgspec.json.Decoder[Event]" = msgspec.json.Decoder(Event)
_file_access = threading.Lock()
"""Held round each transaction. Closing a file drops all of a process's locks on it, as reading the header would."""


class PlaytestFile:
    """A playtest's events on disk, and the `Playtest` that they give."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.playtest = self.read()
        """The playtest as it was last read or changed."""

    @classmethod
    def create(cls, path: Path, plan: Plan, sessions: Mapping[str, bytes]) -> "PlaytestFile":
        """Make a new file. `sessions` has the bytes of each session that a variant names."""
        plan.check()
        if path.exists():
            raise MimicError(f"There is already a playtest at {path}. Choose another name.")
        with atomic_write(path) as partial:
            try:
                with contextlib.closing(sqlite3.connect(partial)) as db, db:
                    db.executescript(_SCHEMA)
                    _append(db, plan)
                    rows = ((source, zlib.crc32(body), body) for source, body in sessions.items())
                    db.executemany("INSERT INTO sessions VALUES (?, ?, ?)", rows)
            except sqlite3.Error as error:
                raise OSError(None, str(error)) from None
        return cls(path)

    def read(self) -> Playtest:
        with self._transaction() as db:
            self.playtest = self._load(db)
        return self.playtest

    def add(self, event: Event) -> None:
        """Store an event. It is on the disk when this returns."""
        self._change(lambda _: event)

    def join(self, rng: random.Random | None = None) -> Participant:
        """Add a participant. The order of one who was left out is free again."""
        draw = rng or random.SystemRandom()

        def joined(playtest: Playtest) -> Joined:
            variants = len(playtest.plan.variants)
            taken = (each.joined.order for each in playtest.with_status("finished", "unfinished"))
            order, names = blinding.next_order(variants, taken, draw), blinding.code_names(variants, draw)
            return Joined(len(playtest.participants) + 1, order, names, draw.randrange(10**6))

        self._change(joined)
        return self.playtest.participants[len(self.playtest.participants)]

    def session(self, source: str) -> bytes:
        with self._transaction() as db:
            row = db.execute("SELECT checksum, CAST(body AS BLOB) FROM sessions WHERE source = ?", (source,)).fetchone()
        if not row or zlib.crc32(row[1] or b"") != row[0]:
            raise self._damaged(f"its copy of {Path(source).name} fails its check")
        return bytes(row[1])

    def _change(self, make: Callable[[Playtest], Event]) -> None:
        with self._transaction(writes=True) as db:
            playtest = self._load(db)
            if playtest.plan.variants != self.playtest.plan.variants or playtest.plan.title != self.playtest.plan.title:
                raise MimicError(f"Not saved: {self.path} is now another playtest. Put the first one back.")
            try:
                # Read back first, so that nothing is stored which could not be read again.
                playtest.apply(event := _EVENTS.decode(msgspec.json.encode(make(playtest))))
            except (MimicError, msgspec.ValidationError) as error:
                raise MimicError(f"Not saved: {error}") from None
            _append(db, event)
        self.playtest = playtest

    def _load(self, db: sqlite3.Connection) -> Playtest:
        playtest = None
        rows = db.execute("SELECT id, checksum, CAST(body AS BLOB) FROM events ORDER BY id").fetchall()
        for place, (id_, checksum, body) in enumerate(rows, 1):
            try:
                if id_ != place or zlib.crc32(body or b"") != checksum:
                    raise self._damaged("")
                event = _EVENTS.decode(body)
                if playtest:
                    playtest.apply(event)
                elif isinstance(event, Plan):
                    event.check()
                    playtest = Playtest(event)
                else:
                    break
            except (msgspec.DecodeError, MimicError):
                raise self._damaged(f"entry {place} fails its check") from None
        if playtest is None:
            raise self._damaged("it has no plan")
        return playtest

    @contextlib.contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with _file_access, contextlib.closing(self._connect()) as db:
                db.execute("PRAGMA synchronous=EXTRA")
                db.execute("PRAGMA fullfsync=ON")  # On macOS, a plain fsync stops at the drive's cache.
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                (pages,), (size,) = (db.execute(f"PRAGMA {name}").fetchone() for name in ("page_count", "page_size"))
                if self.path.stat().st_size < pages * size:
                    raise self._damaged("its end is missing")
                yield db
                db.execute("COMMIT")
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise self._damaged(str(error)) from None
            raise MimicError(
                f"{'Not saved: ' * writes}{self.path} cannot be {'written' if writes else 'read'} ({error}). Check its "
                "permissions and the disk's free space, close any other program that has it open, and try again."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        """Connect, after checking the header, since SQLite may write to a file just by opening it."""
        try:
            with self.path.open("rb") as file:
                header = file.read(100)
        except OSError as error:
            raise MimicError(
                f"The playtest {self.path} cannot be opened: {error.strerror}. Check the name, or put the file back."
            ) from None
        if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != APPLICATION_ID:
            raise MimicError(
                f"{self.path.name} is not a playtest, or its start is damaged. Choose a {SUFFIX} file that was made "
                "with Game > Blind playtest."
            )
        if (version := int.from_bytes(header[60:64])) > FORMAT_VERSION:
            raise MimicError(
                f"{self.path.name} was saved by a newer version of Mimic (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade Mimic to open it. The file was not changed."
            )
        return sqlite3.connect(sqlite_uri(self.path, "mode=rw"), LOCK_TIMEOUT, isolation_level=None, uri=True)

    def _damaged(self, cause: str) -> MimicError:
        return MimicError(
            f"{self.path.name} is damaged, perhaps by a copy that was cut short: {cause}. It was not changed. "
            "Copy it again from where it was made, or open a backup."
        )


def _append(db: sqlite3.Connection, event: Event) -> None:
    body = msgspec.json.encode(event)
    db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?)", (time.time(), zlib.crc32(body), body.decode()))
