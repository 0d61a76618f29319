"""Reading a log of any text format, whole or as a sample."""

from pathlib import Path
from types import ModuleType

from mimica.data.schema import Ints
from mimica.readers import arff, delimited, godot, json_array, jsonl, limits
from mimica.readers.excerpt import Lines
from mimica.readers.measuring import Glance, limit_size, limit_width
from mimica.readers.sampling import mark_as_sample, plan_runs
from mimica.readers.source import HEAD, Source, format_suffix
from mimica.readers.table import Table
from mimica.readers.text import HOLE, Text
from mimica.readers.verdict_file import refuse_as_log
from mimica.util.errors import Progress, silent

READERS = (godot, json_array, arff, jsonl, delimited)
"""The first that recognises a text reads it."""


def table_of_text(text: str, path: Path) -> Table:
    refuse_as_log(data := text.encode(), path)
    whole = Text(data, path.name, "utf-8")
    table: Table = _reader_of(whole, path).read(whole, path.name, silent)
    table.name = path.name
    return table


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    refuse_as_log(source.head, source.path)
    glance = Glance(source, _reader_and_start)
    limit_width(glance, most_columns)
    if sample and glance.is_line_based and (table := _sampled(glance, progress, sample)):
        return table
    limit_size(glance, progress)
    data = source.whole(progress)
    table = _parsed(data, source, progress)
    table.data = data
    return table


def _reader_of(text: Text, path: Path) -> ModuleType:
    """Only a JSON list is told by its end too."""
    seen = text.start(HEAD)
    seen = text.whole() if seen.lstrip().startswith("[") else seen
    return next(reader for reader in READERS if reader.recognises(format_suffix(path), seen))


def _reader_and_start(source: Source) -> tuple[ModuleType, str]:
    """The reader that the log's start calls for, and that start."""
    head = Text(source.head, source.name)
    return _reader_of(head, source.path), head.whole()


def _parsed(data: bytes, source: Source, progress: Progress, numbers: Ints | None = None) -> Table:
    text = Text(data, source.name)
    reader = _reader_of(text, source.path) if numbers is None else _reader_and_start(source)[0]
    if source.fault and reader in (arff, delimited):
        text.ending = HOLE  # Its last number may have lost digits, which nothing else would show.
    table: Table = reader.read(text, source.name, progress, *([] if numbers is None else [numbers]))
    table.warnings += text.warnings
    return table


def _sampled(glance: Glance, progress: Progress, rows: int) -> Table | None:
    """None where the log has to be read whole, or may as well be."""
    source, outline = glance.source, glance.outline
    lines = Lines(source, outline)
    total, size, digest = lines.survey(progress)
    body = max(0, total - outline.preamble)
    wanted = min(round(rows / outline.density), max(rows, glance.rows_that_fit * 9 // 10))
    is_within_limits = size <= limits.MAX_BYTES and body <= limits.rows_that_fit(outline.width)
    # Only reading shows whether a log a little longer than the sample has more rows than it.
    if body <= wanted or (body <= 1.25 * wanted and is_within_limits):
        return None
    limits.limit_rows(f"The sample of {source.name}", rows, True, glance.rows_that_fit)
    limits.limit_values(f"The sample of {source.name}", rows, outline.width, True, glance.rows_that_fit)
    runs = [range(run.start + outline.preamble, run.stop + outline.preamble) for run in plan_runs(body, wanted)]
    excerpt = lines.excerpt([range(outline.preamble), *runs], progress)
    table = _parsed(excerpt.data, source, progress, excerpt.numbers)
    mark_as_sample(table, [run.start + 1 for run in runs], f"the {body:,} lines of play", digest)
    return table
