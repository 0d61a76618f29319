"""The lock that makes one process a session's only writer, and the host's address file that goes with it."""

import contextlib
import os
from pathlib import Path

import filelock

from mimica.util.errors import MimicError
from mimica.util.files import delete

LOCK_PATIENCE = 3.0
"""Seconds to wait for another writer, which is enough for a command to finish."""


def host_file_path(session: Path) -> Path:
    """Where a host says how to reach it. The lock file will not do: Windows lets nobody read a locked one."""
    return Path(f"{session}.host")


class WriterLock:
    def __init__(self, session: Path) -> None:
        self._session, self.path = session, Path(f"{session}.lock")
        self._lock = filelock.FileLock(self.path, thread_local=False)
        self._identity: os.stat_result | None = None

    @property
    def is_held(self) -> bool:
        return self._lock.is_locked

    @property
    def is_intact(self) -> bool:
        """Whether it is held, and its file has not been deleted or replaced."""
        with contextlib.suppress(OSError):
            return bool(self.is_held and self._identity and os.path.samestat(self._identity, self.path.stat()))
        return False

    def is_held_elsewhere(self) -> bool:
        if self.is_held or not self.path.exists():
            return False
        try:
            with self._lock.acquire(timeout=0):
                return False
        except filelock.Timeout:
            return True

    def acquire(self, name: str, *, wait: bool = True) -> bool:
        """Take the lock. True if it was taken anew, as after its file was replaced. `name` is for the refusal."""
        if self.is_intact:
            return False
        self._lock.release()
        try:
            self._lock.acquire(LOCK_PATIENCE if wait else 0)
        except filelock.Timeout:
            raise MimicError(
                f"Not saved: another Mimic is changing {name}. Make the change there, or close it first."
            ) from None
        self._identity = self.path.stat()
        return True

    def release(self) -> None:
        if self.is_held:
            with contextlib.suppress(OSError):
                delete(host_file_path(self._session))
            self._lock.release()
