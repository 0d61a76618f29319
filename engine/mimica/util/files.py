"""Naming a file, writing it atomically, and recognising one again."""

import contextlib
import errno
import os
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO
from urllib.parse import quote

from mimica.util.errors import MimicError

FINGERPRINT_BYTES = 4096
RETRY_DELAYS = (0.01, 0.04, 0.15, 0.3)
"""Seconds between tries at a file that is in use."""
_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))")


def file_stem(title: str) -> str:
    """A file name for a title that every system takes. Windows keeps some names for devices, whatever the ending."""
    return _DEVICE.sub(r"\1-", re.sub(r"[^\w ().,-]+", "-", title).strip(" -."))


def sqlite_uri(path: PurePath, options: str) -> str:
    """The URI by which SQLite opens a path. `as_uri` would give a Windows share a host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


def _retry_while_locked(change: Callable[[], object]) -> None:
    """Retry a replace or a delete. Windows refuses both while anyone reads the file, as a virus scanner may."""
    for wait in RETRY_DELAYS:
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(wait)
    change()


def delete(path: Path) -> None:
    _retry_while_locked(lambda: path.unlink(missing_ok=True))


def refuse_to_overwrite(target: Path, sources: Iterable[Path]) -> None:
    if any(is_same_file(target, source) for source in sources):
        raise MimicError(f"{target} is the source itself, or a file that belongs to it. Choose another name.")


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths are one file. A session's side files come and go, so an absent one is compared by name."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


@contextlib.contextmanager
def atomic_write(target: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Gives a path to write, which replaces `target` only once it is complete.

    A process that is killed may leave the hidden `.partial` file, which is safe to delete.
    """
    refuse_to_overwrite(target, sources)
    partial = target.parent / f".{secrets.token_hex(6)}.partial"
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(target, partial)  # A private file stays private.
        _retry_while_locked(lambda: partial.replace(target))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        way_out = "Free some space, or choose another disk" if is_full else "Choose another name or folder"
        if isinstance(error, PermissionError) and os.path.isfile(target):
            way_out = "Close it in any other program, or choose another name or folder"
        raise MimicError(f"{target} cannot be written: {error.strerror}. {way_out}.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.chmod(0o600)  # Windows will not delete a read-only file.
        with contextlib.suppress(OSError):
            delete(partial)


def fingerprint(file: BinaryIO, offset: int) -> int:
    """A checksum of both ends of a log's first `offset` bytes, by which the same log is recognised again."""
    ends = []
    for start in (0, max(offset - FINGERPRINT_BYTES, 0)):
        file.seek(start)
        ends.append(file.read(min(FINGERPRINT_BYTES, offset)))
    return zlib.crc32(b"".join(ends))
