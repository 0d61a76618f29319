"""Writing a file whole or not at all."""

import contextlib
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from mimica.core.errors import MimicError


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
