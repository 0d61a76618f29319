"""Logs. A format is a module with `recognises` and `read`, listed here."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mimica.core.errors import MimicError, Progress, silent
from mimica.readers import arff, delimited, jsonl
from mimica.readers.table import Log, Table
from mimica.readers.text import FORMATS, decode, read_bytes

__all__ = ["Log", "Table", "read_log", "read_table", "table_of_text"]

READERS = (arff, jsonl, delimited)
"""The first that recognises a file reads it."""
HEAD = 8192


def read_table(path: Path, progress: Progress = silent) -> Table:
    progress("Reading the log", 0)
    data = read_bytes(path)
    if path.suffix.lower() == ".demo":
        raise MimicError(f"{path.name} is a Unity ML-Agents recording, which cannot be opened. {FORMATS}")
    text, warnings = decode(data, path.name)
    with _collector_paused():
        table = table_of_text(text, path, progress)
    table.data = data
    table.warnings += warnings
    return table


def table_of_text(text: str, path: Path, progress: Progress = silent) -> Table:
    reader = next(reader for reader in READERS if reader.recognises(path.suffix.lower(), text[:HEAD]))
    table: Table = reader.read(text, path.name, progress)
    table.name = path.name
    return table


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes millions of small objects and no cycles, so looking for cycles only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_log(path: Path, action: Sequence[str] = (), ignore: Sequence[str] = (), progress: Progress = silent) -> Log:
    return read_table(path, progress).to_log(action, ignore)
