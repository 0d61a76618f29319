"""The files that nothing made from a session may be written over."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mimica.data.events import LogImported
from mimica.readers.registry import binary_reader
from mimica.readers.source import opened
from mimica.session import Session
from mimica.session.importing.sources import logs_among
from mimica.session.importing.split_logs import AND
from mimica.storage import is_session_file
from mimica.storage.database import SQLITE_SIDE_FILES, SUFFIX
from mimica.util.errors import MimicError

SIDE_FILES = (*SQLITE_SIDE_FILES, ".lock", ".host")


def protected_files(session: Session, paths: Iterable[Path], target: Path) -> list[Path]:
    """List the files to protect from `atomic_write`, given the logs, folders or session that were opened.

    A session knows its logs by their bytes and not by where they are, so `target` is looked into. It is among the
    sources if it is one of those logs, or is any session or a side file of one.
    """
    found = [Path(path) for path in session.history.stored.followed]
    for path in paths:
        with contextlib.suppress(MimicError):  # A folder may have been emptied since.
            found += logs_among([path])
    if session_path := session.path:
        found += [session_path, *(Path(f"{session_path}{ending}") for ending in SIDE_FILES)]
        # The game may have written its next run over the log that was imported.
        found += filter(os.path.isfile, (session_path.parent / imported.name for imported in session.history.imports))
    real = Path(os.path.realpath(target))
    is_a_source = _is_of_a_session(real) or _was_imported(real, session.history.change_log.every_import)
    return [*found, target] if is_a_source else found


def _is_of_a_session(path: Path) -> bool:
    return is_session_file(path) or path.name.lower().endswith(tuple(SUFFIX + ending for ending in SIDE_FILES))


def _was_imported(path: Path, imports: Sequence[LogImported]) -> bool:
    """Whether it is one of the logs, even one that has grown. Of a sample, or half a log, only the name is known."""
    if not os.path.isfile(path):
        return False
    if any(
        (each.is_sample or AND in each.name) and path.name in (each.name, *each.name.split(AND)) for each in imports
    ):
        return True
    try:
        with opened(path) as source:
            if binary_reader(source.head):
                return True  # It may be known only by its rows, and nothing is ever exported in such a format.
            sizes = sorted(
                {imported.size for imported in imports if source.size is None or imported.size <= source.size}
            )
            return not {imported.sha256 for imported in imports}.isdisjoint(_digests(source.pieces(), sizes))
    except MimicError:
        return any(imported.name == path.name for imported in imports)


def _digests(pieces: Iterable[bytes], sizes: list[int]) -> Iterable[str]:
    """The SHA-256 of the file's start at each of some rising sizes, in one pass."""
    digest, done = hashlib.sha256(), 0
    for piece in pieces:
        while sizes and sizes[0] <= done + len(piece):
            start = digest.copy()
            start.update(piece[: sizes.pop(0) - done])
            yield start.hexdigest()
        if not sizes:
            return
        digest.update(piece)
        done += len(piece)
