"""Reading a log of any text format, whole or as a sample."""

from pathlib import Path

from mimica.data.schema import Ints
from mimica.readers import limits
from mimica.readers.line_sampling import LineSampler
from mimica.readers.reader import LineReader, LineStructure, TextReader
from mimica.readers.registry import text_reader
from mimica.readers.sampling import mark_as_sample, plan_runs
from mimica.readers.size_checks import LogHead, limit_size, limit_width
from mimica.readers.source import Source
from mimica.readers.table import Table
from mimica.readers.teaching_file import refuse_as_log
from mimica.readers.text import Text
from mimica.util.errors import Progress, silent


def table_of_text(text: str, path: Path) -> Table:
    """Reads text that is in memory, as if it were the file at `path`."""
    refuse_as_log(data := text.encode(), path)
    whole = Text(data, path.name, "utf-8")
    return _parse(text_reader(whole, path), whole, path.name, silent)


def read_text_log(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    refuse_as_log(source.head, source.path)
    head = LogHead(source)
    limit_width(head, most_columns)
    if sample and head.structure and (table := _read_sample(head, head.structure, progress, sample)):
        return table
    limit_size(head, progress)
    data = source.whole(progress)
    text = Text(data, source.name, is_truncated=bool(source.fault))
    table = _parse(text_reader(text, source.path), text, source.name, progress)
    table.data = data
    return table


def _parse(reader: TextReader, text: Text, name: str, progress: Progress, numbers: Ints | None = None) -> Table:
    if isinstance(reader, LineReader):
        table = reader.read(text, name, progress, numbers)
    else:
        table = reader.read(text, name, progress)
    table.name = name
    table.warnings += [text.warning] if text.warning else []
    return table


def _read_sample(head: LogHead, structure: LineStructure, progress: Progress, rows: int) -> Table | None:
    """About so many rows in evenly spaced runs, or None if the log is short enough to read whole."""
    source, first = head.source, structure.header_lines
    sampler = LineSampler(source, structure)
    total, size, digest = sampler.count(progress)
    body = max(0, total - first)
    wanted = min(round(rows / structure.row_share), max(rows, head.rows_that_fit * 9 // 10))
    is_within_limits = size <= limits.MAX_BYTES and body <= limits.rows_that_fit(structure.width)
    # Only reading shows whether a log a little longer than the sample has more rows than it.
    if body <= wanted or (body <= 1.25 * wanted and is_within_limits):
        return None
    limits.limit_rows(f"The sample of {source.name}", rows, True, head.rows_that_fit)
    limits.limit_values(f"The sample of {source.name}", rows, structure.width, True, head.rows_that_fit)
    runs = [range(run.start + first, run.stop + first) for run in plan_runs(body, wanted)]
    data, numbers = sampler.take([range(first), *runs], progress)
    text = Text(data, source.name, is_truncated=bool(source.fault))
    table = _parse(head.reader, text, source.name, progress, numbers)
    mark_as_sample(table, [run.start + 1 for run in runs], f"the {body:,} lines of play", digest)
    return table
