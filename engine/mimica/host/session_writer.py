"""Writing a served session, and keeping it safe whatever is done to its file."""

import contextlib
import os
import shutil
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mimica.session.host_client import HostAddress
from mimica.storage import Journal, database, recovery
from mimica.storage.codec import StoredRow
from mimica.storage.database import DamagedSession, FileRewritten, Position, Row
from mimica.storage.lock import WriterLock, host_file_path
from mimica.storage.pictures import Picture
from mimica.storage.recovery import FileStatus
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write, delete

CHECK_EVERY = 0.25
"""Seconds between looks at whether the file is still as it was written."""
CHECKED_AGAIN = 16384
"""Bytes of rows that each look reads a second time, which is more than the pages that one commit rewrites."""
COPY_AGAIN_AFTER = 30.0
NOTICE_SHOWN_FOR = 30.0
TRIES = 4


class _Commit(NamedTuple):
    after: Position
    items: list[Row | Picture]
    end: Position

    def write_to(self, path: Path, *, durable: bool) -> None:
        try:
            with database.saving(path), database.writing(path, self.after, durable=durable) as stored:
                stored.insert(self.items, sound_to=self.after.id)
        except FileRewritten:
            # An earlier try may have failed in its last step, once the rows were in.
            with database.open_to_read(path) as stored:
                if stored.last() != self.end:
                    raise


class _RecoveryCopy:
    """A second copy of the session, for when the host is killed. It is not synced: the session covers a power cut."""

    def __init__(self, session: Path, last: Position) -> None:
        self.path, self._name = recovery.copy_path(session), session.name
        self._lock = WriterLock(self.path)
        self._file: BinaryIO | None = None
        """Held open, so that its contents outlast even the data folder."""
        with contextlib.ExitStack() as undo, database.saving(self.path):
            undo.callback(self.close)
            with session.open("rb") as source:
                self._write(source, last)
            undo.pop_all()

    def _write(self, source: BinaryIO, last: Position) -> None:
        """Copy `source`, checking that it holds `last`, since the session may have been replaced just now."""
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._lock.acquire(self._name)
        partial = self.path.with_suffix(".partial")
        try:
            source.seek(0)
            with partial.open("wb") as target:
                shutil.copyfileobj(source, target)
            partial.chmod(os.fstat(source.fileno()).st_mode)
            with database.open_to_read(partial) as stored:
                if not stored.holds(last):
                    raise FileRewritten(Path(self._name))
            delete(Path(f"{self.path}-journal"))
            partial.replace(self.path)
        finally:
            delete(partial)
        self._file = self.path.open("rb")

    def restore_if_deleted(self, last: Position) -> None:
        """Write it again if it has been deleted."""
        if self._file and not self.path.exists():
            with database.saving(self.path):
                self._write(deleted := self._file, last)
            deleted.close()

    def close(self, finish: Callable[[], object] = lambda: None) -> None:
        """Call `finish`, which may remove the file, and only then release the copy's lock."""
        if self._file:
            self._file.close()
        try:
            finish()
        finally:
            if self._lock.is_held:
                recovery.release_copy_lock(self._lock)


class SessionWriter:
    """Writes each commit to the session and then to its recovery copy, and restores the session from that copy.

    If another file takes the session's place, it is left alone, and the host carries on in a rescued file.
    """

    def __init__(self, journal: Journal, report: Callable[[str], None]) -> None:
        """The journal is claimed, and has been read to its end."""
        self._notice, self._noticed_at = "", 0.0
        """Why the file was last written again."""
        self._unprotected = ""
        """Why there is no recovery copy."""
        self._journal, self._report = journal, report
        self._address: HostAddress | None = None
        self._copy: _RecoveryCopy | None = None
        self._waiting: deque[_Commit] = deque()
        self._recent = deque([(journal.position, 0)])
        """The latest commits' ends and sizes."""
        self._checked = journal.position
        self._checked_at = self._copy_failed_at = 0.0
        with database.open_to_read(journal.path) as stored:
            is_old = "serving" not in stored.tables
        if is_old:
            journal.rebuild()
        self._make_copy()

    @property
    def path(self) -> Path:
        return self._journal.path

    @property
    def source(self) -> Path:
        """The best file to read the session from."""
        return copy.path if (copy := self._copy) else self.path

    @property
    def warnings(self) -> list[str]:
        is_recent = time.monotonic() - self._noticed_at < NOTICE_SHOWN_FOR
        return list(filter(None, [self._unprotected, self._notice if is_recent else ""]))

    def announce(self, address: HostAddress) -> None:
        """Tell windows and commands where the host listens."""
        self._address = address
        self._reclaim()

    def store(self, group: Sequence[StoredRow | Picture]) -> None:
        """Commit one row and its pictures, if given. If this raises, they are kept, and the next call tries again."""
        if group:
            after, now = self._waiting[-1].end if self._waiting else self._journal.position, time.time()
            items = list(database.numbered(group, after.id, now))
            self._waiting.append(_Commit(after, items, Position(after.id + 1, now)))
        while self._waiting:
            self._commit(self._waiting[0])
            self._waiting.popleft()
        if time.monotonic() - self._checked_at >= CHECK_EVERY:
            self._check()

    def _commit(self, commit: _Commit) -> None:
        for tries_left in reversed(range(TRIES)):
            try:
                commit.write_to(self.path, durable=True)
                break
            except MimicError as error:
                if isinstance(error, DamagedSession) or not self._ends_at(commit.after, commit.end):
                    self._restore()
                if not tries_left:
                    raise
        self._with_copy(lambda copy: commit.write_to(copy.path, durable=False))
        self._journal.position = commit.end
        self._recent.append((commit.end, sum(len(item.body) for item in commit.items if isinstance(item, Row))))

    def _ends_at(self, *positions: Position) -> bool:
        """Whether the latest rows are sound, and end at one of these.

        A copy that is written over the file during a commit leaves that commit's own pages sound, but not those before.
        """
        last = start = self._recent[0][0]
        with contextlib.suppress(MimicError):
            for row in database.rows(self.path, start):
                last = row.position
            return last in positions
        return False

    def _is_as_written(self) -> bool:
        position = self._journal.position
        if self._checked != position:
            return self._ends_at(position)
        with contextlib.suppress(MimicError), database.open_to_read(self.path) as stored:
            return stored.last() == position
        return False

    def _check(self) -> None:
        self._with_copy(lambda _: None)
        if not self._is_as_written():
            self._restore()
        self._checked, self._checked_at = self._journal.position, time.monotonic()
        size = sum(size for _, size in self._recent) - self._recent[0][1]
        while len(self._recent) > 1 and size - self._recent[1][1] >= CHECKED_AGAIN:
            self._recent.popleft()
            size -= self._recent[0][1]
        if not self._copy and time.monotonic() - self._copy_failed_at >= COPY_AGAIN_AFTER:
            self._make_copy()
        # If the folder is being deleted just now, the next look restores it.
        with contextlib.suppress(MimicError, OSError):
            self._reclaim()

    def _reclaim(self) -> None:
        """Take the lock and write the address files again, if they went with a folder."""
        is_new = self.path.parent.is_dir() and self._journal.lock.acquire(self.path.name, wait=False)
        for path in dict.fromkeys([self.source, self.path]):
            if self._address and ((is_new and path == self.path) or not host_file_path(path).exists()):
                self._address.write_beside(path)

    def _make_copy(self) -> None:
        try:
            self._copy, self._unprotected = _RecoveryCopy(self.path, self._journal.position), ""
        except MimicError:
            self._give_up_copy()

    def _with_copy(self, work: Callable[[_RecoveryCopy], object]) -> None:
        """Do `work` on the recovery copy. If it keeps failing, give the copy up: the session can still be written."""
        if not (copy := self._copy):
            return
        for _ in range(TRIES):
            with contextlib.suppress(MimicError):
                copy.restore_if_deleted(self._journal.position)
                work(copy)
                return
            time.sleep(recovery.SETTLED_AFTER)  # The data folder may be in the middle of being deleted.
        self._give_up_copy()
        with contextlib.suppress(OSError):
            copy.close(lambda: delete(copy.path))

    def _give_up_copy(self) -> None:
        problem = (
            f"No recovery copy of {self.path.name} can be kept in {recovery.copy_path(self.path).parent}, so do not "
            "move or replace the session while it is served. Free some space there, or set MIMIC_DATA_DIR."
        )
        if problem != self._unprotected:
            self._report(problem)
        self._copy, self._unprotected, self._copy_failed_at = None, problem, time.monotonic()

    def _restore(self) -> None:
        self._with_copy(lambda _: None)
        if not (copy := self._copy):
            raise MimicError(f"Not saved: {self.path} was moved, deleted or replaced. Put it back.")
        _, times = recovery.last_and_times(copy.path)

        def compare() -> FileStatus:
            # With the commit that is under way, or packed by another program, it is not as the next commit needs it.
            found = recovery.compare(self.path, self._journal.position, times)
            if found is not FileStatus.CURRENT or self._ends_at(self._journal.position):
                return found
            with database.open_to_read(self.path) as stored:
                last = stored.last().time
            is_ours = last in times or any(last == commit.end.time for commit in self._waiting)
            return FileStatus.EARLIER if is_ours else FileStatus.OTHER

        notices = recovery.restore(self.path, compare, lambda partial: shutil.copy(copy.path, partial))
        if notices is None:
            self._move_to_rescued_file(copy)
        elif notices:
            self._notice, self._noticed_at = " ".join(notices), time.monotonic()
            self._report(self._notice)

    def _move_to_rescued_file(self, copy: _RecoveryCopy) -> None:
        left, journal = self._journal, Journal(recovery.new_rescue_path(self.path))
        with atomic_write(journal.path) as partial:
            shutil.copy(copy.path, partial)
        journal.claim()
        journal.position, self._journal = left.position, journal
        self._make_copy()
        # The new address files come first, so that a window always finds the host in one place or the other.
        with contextlib.suppress(MimicError, OSError):
            self._reclaim()
        left.lock.release()
        with contextlib.suppress(OSError):
            copy.close(lambda: delete(copy.path))
        # A window tells of it by itself, as it follows the host there.
        self._notice = ""
        self._report(f"{recovery.rescue_notice(left.path, journal.path)}, where recording carries on.")

    def close(self) -> list[str]:
        """Pack the session, and remove the recovery copy once it is not needed. Returns what the user should know."""
        notices: list[str] = []
        with contextlib.suppress(MimicError):
            self._with_copy(lambda _: None)
            self._journal.pack()
        if copy := self._copy:
            # If this fails, the copy stays for the next opening.
            with contextlib.suppress(MimicError, OSError):
                copy.close(lambda: notices.extend(recovery.restore_or_rescue(self.path)))
        self._journal.lock.release()
        return notices
