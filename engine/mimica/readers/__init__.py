"""Logs. A format is a module with `recognises` and `read`, listed here."""

from collections.abc import Sequence
from pathlib import Path

from mimica.core.errors import Progress, silent
from mimica.readers import arff, delimited, jsonl
from mimica.readers.table import Log, Table
from mimica.readers.text import decode, read_bytes

__all__ = ["Log", "Table", "read_log", "read_table"]

READERS = (arff, jsonl, delimited)
"""The first that recognises a file reads it."""
HEAD = 8192


def read_table(path: Path, progress: Progress = silent) -> Table:
    progress("Reading the log", 0)
    data = read_bytes(path)
    text = decode(data, path.name)
    reader = next(reader for reader in READERS if reader.recognises(path.suffix.lower(), text[:HEAD]))
    table: Table = reader.read(text, path.name, progress)
    table.name, table.data = path.name, data
    return table


def read_log(path: Path, action: Sequence[str] = (), ignore: Sequence[str] = (), progress: Progress = silent) -> Log:
    return read_table(path, progress).to_log(action, ignore)
