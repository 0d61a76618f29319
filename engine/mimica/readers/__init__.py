"""Logs. A format is a module with `recognises` and `read`, and a file's content decides which reads it."""

import gc
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mimica.readers import limits, parquet, text_logs, unity
from mimica.readers.limits import TooLarge
from mimica.readers.partitions import partition_folders
from mimica.readers.sampling import sample_of
from mimica.readers.source import Source, format_suffix, opened
from mimica.readers.table import Log, Table
from mimica.readers.text_logs import table_of_text
from mimica.util.errors import MimicError, Progress, silent

__all__ = ["EXTENSIONS", "Log", "Table", "TooLarge", "is_log_name", "read_log", "read_table", "table_of_text"]

EXTENSIONS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".arff", ".parquet", ".pq", ".demo")
"""Each may be followed by `.gz`."""


def is_log_name(path: Path) -> bool:
    return format_suffix(path) in EXTENSIONS


def read_table(path: Path, progress: Progress = silent, sample: int | None = None, may_ignore: bool = True) -> Table:
    """With `sample`, a longer log gives about that many rows, in evenly spaced runs.

    Unless the caller `may_ignore` columns, a table with too many features is refused before its rows are read.
    """
    if sample is not None and sample < 1:
        raise MimicError(f"A sample needs at least one row. Ask for more, such as --sample {limits.USUAL_SAMPLE}.")
    progress("Reading the log", 0)
    with opened(path) as source, _collector_paused():
        table = _read(source, progress, sample, limits.MAX_COLUMNS if may_ignore else limits.MAX_COLUMNS_IN_USE)
    table.name = table.name or path.name
    table.warnings += [source.fault] if source.fault else []
    if sample and not table.sampled_runs and len(table.lines) > sample:
        return sample_of(table, sample, table.sha256)
    return table


def _read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    if parquet.recognises(source.head):
        file = io.BytesIO(_binary(source, progress)) if source.is_packed else source.file
        partitions = partition_folders(source.path)
        name = "/".join([*partitions, source.name])
        table = parquet.read(file, name, progress, sample, most_columns, partitions)
        table.name = name
        return table
    if unity.recognises(source.head):
        unity.limit_steps(source.head, source.name)
        data = _binary(source, progress)
        table = unity.read(data, source.name, progress)
        table.data = data
        return table
    return text_logs.read(source, progress, sample, most_columns)


def _binary(source: Source, progress: Progress) -> bytes:
    source.limit_bytes(progress)
    return source.whole(progress)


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


def read_log(path: Path, action: Sequence[str] = (), ignore: Sequence[str] = (), sample: int | None = None) -> Log:
    return read_table(path, sample=sample).to_log(action, ignore)
