"""Writing a file whole or not at all, and knowing one again."""

import contextlib
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from mimica.core.errors import MimicError

SAMPLED = 4096


def refuse_source(target: Path, sources: Iterable[Path]) -> None:
    if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
        raise MimicError(f"{target} is the source itself. Choose another name.")


@contextlib.contextmanager
def written_whole(target: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Gives a path to write, which replaces `target` only once it is complete."""
    refuse_source(target, sources)
    partial = target.parent / f".{secrets.token_hex(6)}.partial"
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise MimicError(f"{target} cannot be written: {error.strerror}. Choose another name or folder.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def fingerprint(file: BinaryIO, offset: int) -> int:
    """Of both ends of what was read of a log, by which the same log is known again."""
    ends = []
    for start in (0, max(offset - SAMPLED, 0)):
        file.seek(start)
        ends.append(file.read(min(SAMPLED, offset)))
    return zlib.crc32(b"".join(ends))
