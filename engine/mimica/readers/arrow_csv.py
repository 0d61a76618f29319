"""The fast way to split delimited text into cells. It declines any text that it might read otherwise than `csv`."""

import csv
import re
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv


def split_rows(text: str, separator: str, width: int) -> list[Any] | None:
    """An Arrow array of cells for each column, or None unless every line is one row of `width` cells.

    Every line must end in a line feed.
    """
    data, names, is_quoted = text.encode(), list(map(str, range(width))), '"' in text
    if is_quoted and not _has_plain_quoting(data, separator):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except ValueError:
        return None
    columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    if is_quoted and any(pc.max(pc.binary_length(cells)).as_py() >= csv.field_size_limit() for cells in columns):
        return None
    return columns


def _has_plain_quoting(data: bytes, separator: str) -> bool:
    """Whether quotation marks only enclose whole cells, each on one line."""
    mark = re.escape(separator)
    pattern = rf'\A(?:(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)[\n{mark}])*\z'
    return bool(pc.match_substring_regex(pa.array([data], pa.large_binary()), pattern)[0].as_py())


def rows_ending_in(columns: list[Any], words: Collection[str]) -> Iterator[tuple[str, ...]]:
    """The rows whose last cell, trimmed and case-folded, is one of `words`."""
    last = pc.utf8_trim_whitespace(columns[-1])
    maybe = pc.or_(pc.is_in(pc.ascii_lower(last), pa.array(list(words))), pc.invert(pc.string_is_ascii(last)))
    if found := [cell for cell in last.filter(maybe).unique().to_pylist() if cell.casefold() in words]:
        rows = pc.is_in(last, pa.array(found))
        yield from zip(*(cells.filter(rows).to_pylist() for cells in columns), strict=True)
