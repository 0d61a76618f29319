"""Reading logs. A file's content decides its format, and `registry` lists the formats."""

import contextlib
import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mimica.readers import limits
from mimica.readers.limits import TooLarge
from mimica.readers.registry import EXTENSIONS, binary_reader
from mimica.readers.sampling import sample_of
from mimica.readers.source import format_suffix, opened
from mimica.readers.table import Log, Table
from mimica.readers.table_choice import WhichTable
from mimica.readers.text_logs import read_text_log, table_of_text
from mimica.util.errors import MimicError, Progress, silent

__all__ = [
    "EXTENSIONS",
    "Log",
    "Table",
    "TooLarge",
    "WhichTable",
    "is_log_name",
    "read_log",
    "read_table",
    "sampled",
    "table_of_text",
]


def is_log_name(path: Path) -> bool:
    return format_suffix(path) in EXTENSIONS


def read_table(
    path: Path,
    progress: Progress = silent,
    sample: int | None = None,
    may_ignore: bool = True,
    table: str | None = None,
) -> Table:
    """Parses a log. With `sample`, a longer log gives about that many rows, in evenly spaced runs.

    Unless the caller `may_ignore` columns, a table with too many features is refused before its rows are read.
    Of a file with several tables or sheets, `table` is read, and without one it raises `WhichTable`.
    """
    if sample is not None and sample < 1:
        raise MimicError(f"A sample needs at least one row. Ask for more, such as --sample {limits.USUAL_SAMPLE}.")
    progress("Reading the log", 0)
    with opened(path, table) as source, _collector_paused():
        read = reader.read if (reader := binary_reader(source.head)) else read_text_log
        found = read(source, progress, sample, limits.MAX_COLUMNS if may_ignore else limits.MAX_COLUMNS_IN_USE)
    found.name = found.name or path.name
    with contextlib.suppress(OSError):
        found.modified, found.folder = path.stat().st_mtime, str(path.absolute().parent)
    found.warnings += [source.fault] if source.fault else []
    return sampled(found, sample)


def sampled(table: Table, rows: int | None) -> Table:
    """A sample of a table, if one is wanted and it is not one already."""
    return (
        sample_of(table, rows, table.sha256) if rows and not table.sampled_runs and len(table.lines) > rows else table
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Turns the garbage collector off, since parsing makes millions of small objects and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_log(path: Path, action: Sequence[str] = (), ignore: Sequence[str] = (), sample: int | None = None) -> Log:
    return read_table(path, sample=sample).to_log(action, ignore)
