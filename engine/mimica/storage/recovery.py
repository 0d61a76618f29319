"""Getting a session back after its file was moved, deleted or replaced.

A host keeps a recovery copy of its session in the data folder, which is a session file like any other. The host
restores the session from it while it runs, and whoever next opens the session does so if the host was killed.
"""

import contextlib
import enum
import hashlib
import itertools
import os
import shutil
import time
from collections.abc import Callable, Container
from pathlib import Path

from mimica.storage import database
from mimica.storage.database import START, SUFFIX, DamagedSession, FileRewritten, ForeignFile, Position
from mimica.storage.lock import WriterLock, host_file_path
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write, delete

SETTLED_AFTER, LONGEST_SETTLING = 0.1, 5.0
"""Seconds for which a file must stay as it is before it is judged, since a program may still be copying onto it."""
TRIES = 3

Write = Callable[[Path], object]
"""Writes the whole session to a new file."""


class FileStatus(enum.Enum):
    """What is at a session's path, compared with what was stored there."""

    CURRENT = "holds everything"
    MISSING = "was moved or deleted"
    EARLIER = "was replaced by an earlier copy"
    DAMAGED = "was damaged"
    OTHER = "was replaced by another file"
    """Another session, a copy that has changes of its own, or no session at all."""


def _key(session: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(session))).hexdigest()[:12]


def copy_path(session: Path) -> Path:
    """Where a host keeps the recovery copy of the session with this resolved path."""
    return data_folder().absolute() / "recovery" / f"{session.stem[:40]}-{_key(session)}{SUFFIX}"


def models_folder(session: Path) -> Path:
    """Where a host leaves its fitted models for windows. It lasts as long as the lock on the recovery copy."""
    return _models_beside(WriterLock(copy_path(session)))


def _models_beside(copy_lock: WriterLock) -> Path:
    return copy_lock.path.with_suffix(".models")


def rescued_from(session: Path) -> list[Path]:
    """The files that hold what was stored at this path before another file took its place, oldest first."""
    paths = (data_folder().resolve() / "rescued").glob(f"*-{_key(session)}-*{SUFFIX}")
    with contextlib.suppress(OSError):
        return sorted(paths, key=lambda path: (len(path.name), path.name))
    return []


def new_rescue_path(session: Path) -> Path:
    folder = data_folder().resolve() / "rescued"
    with database.saving(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    paths = (folder / f"{session.stem[:40]}-{_key(session)}-{n}{SUFFIX}" for n in itertools.count(1))
    return next(path for path in paths if not (path.exists() or copy_path(path).exists()))


def rescue_notice(session: Path, rescued: Path) -> str:
    return (
        f"{session.name} was replaced or lost while Mimic was writing to it, and could not be restored in place. "
        f"Everything that had been saved in it is in {rescued}"
    )


def _settled_signature(path: Path) -> object:
    deadline, before = time.monotonic() + LONGEST_SETTLING, database.signature(path)
    while time.monotonic() < deadline:
        time.sleep(SETTLED_AFTER)
        if (now := database.signature(path)) == before:
            break
        before = now
    return before


def compare(session: Path, stored: Position, known_times: Container[float]) -> FileStatus:
    """Judge the file at a session's path, which must hold `stored`. `known_times` are those of all our commits."""
    if database.is_blank(session):
        return FileStatus.MISSING
    last, is_held = START, False
    try:
        for row in database.rows(session):
            last, is_held = row.position, is_held or row.vouches_for(stored)
        if is_held and database.is_torn(session):
            return FileStatus.EARLIER if last.time in known_times else FileStatus.DAMAGED
    except (DamagedSession, FileRewritten):
        return FileStatus.DAMAGED
    except ForeignFile:
        return FileStatus.OTHER
    if is_held:
        return FileStatus.CURRENT
    return FileStatus.EARLIER if last == START or last.time in known_times else FileStatus.OTHER


def restore(session: Path, check_file: Callable[[], FileStatus], write: Write) -> list[str] | None:
    """Bring the file up to date, and return what the user should be told. None if it must be rescued elsewhere."""
    for _ in range(TRIES):
        signature, notices = _settled_signature(session), []
        with contextlib.suppress(MimicError, OSError):
            status = check_file()
            if database.signature(session) != signature:
                continue
            if status in (FileStatus.CURRENT, FileStatus.OTHER):
                return [] if status is FileStatus.CURRENT else None
            notices.append(f"{session.name} {status.value}, so Mimic wrote it again with everything that was saved.")
            session.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(session) as partial:
                write(partial)
                if database.signature(session) != signature:
                    raise FileRewritten(session)
                if status is FileStatus.DAMAGED:
                    names = (session.with_name(f"{session.name}.damaged-{n}") for n in itertools.count(1))
                    aside = session.rename(next(name for name in names if not name.exists()))
                    notices.append(f"The damaged file is kept as {aside}.")
                for ending in database.SQLITE_SIDE_FILES:
                    delete(Path(f"{session}{ending}"))
            return notices
    return None


def last_and_times(path: Path) -> tuple[Position, set[float]]:
    """A file's last row, and the times of all its commits."""
    last, times = START, set[float]()
    for row in database.rows(path):
        last = row.position
        times.update(row.commit_times)
    return last, times


def restore_or_rescue(session: Path, *, create: bool = False) -> list[str]:
    """Make sure that all in the recovery copy is in the session or in a rescued file, and then remove the copy.

    With `create`, a missing session is rescued, since its name is wanted for a new one.
    """
    copy, notices = copy_path(session), list[str]()
    try:
        last, times = last_and_times(copy)
    except (DamagedSession, ForeignFile):
        # The copy is not synced, so a power cut may ruin it. The session itself is.
        is_needed = not database.is_whole(session)
    else:

        def check_file() -> FileStatus:
            status = compare(session, last, times)
            return FileStatus.OTHER if create and status is FileStatus.MISSING else status

        with contextlib.suppress(MimicError):
            if check_file() is FileStatus.CURRENT:
                delete(copy)
                return []
        restored = restore(session, check_file, lambda partial: shutil.copy(copy, partial))
        is_needed, notices = restored is None, restored or []
    if is_needed:
        notices = [rescue_notice(session, copy.replace(new_rescue_path(session)))]
    for ending in ("", *database.SQLITE_SIDE_FILES):
        delete(Path(f"{copy}{ending}"))
    return notices


def recover(session: Path, *, create: bool = False) -> list[str]:
    """Finish the work of a host that was killed, if there was one. Returns what the user should be told."""
    copy = copy_path(session)
    if not os.path.exists(copy):
        return []
    lock = WriterLock(copy)
    # If the lock is taken or the copy cannot be dealt with, the copy stays, and readers use it.
    with contextlib.suppress(MimicError, OSError):
        lock.acquire(session.name, wait=False)
        try:
            had_address = host_file_path(copy).exists()
            delete(host_file_path(copy))
            notices = restore_or_rescue(session, create=create) if copy.exists() else []
            # An address file with no lock is how a window knows that its host was killed.
            if had_address and session.exists() and not host_file_path(session).exists():
                host_file_path(session).touch(0o600)
            return notices
        finally:
            release_copy_lock(lock)
    return []


def release_copy_lock(lock: WriterLock) -> None:
    shutil.rmtree(_models_beside(lock), ignore_errors=True)
    lock.release()
    with contextlib.suppress(OSError):
        delete(lock.path)
