"""Writing columns as lines of text, a block of rows at a time and with no Python call for a cell."""

from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from mimica.data.schema import Column, Floats
from mimica.util.errors import Progress

CELLS_AT_ONCE, FEWEST_ROWS, MOST_ROWS = 2**19, 512, 16_384
WHOLE_BELOW = 1e16


class CellFormat(NamedTuple):
    """One column, and how its cells are written."""

    column: Column
    texts: Sequence[str]
    """The text of each value. For numbers, those of infinity and of minus infinity."""
    missing: str
    before: str = ""
    """Goes before each cell that is not missing."""


def write_lines(file: BinaryIO, parts: Sequence[str | CellFormat], progress: Progress) -> None:
    """Write a line for each row, made of the parts in order: fixed text, or that row's cell."""
    import pyarrow.compute  # Slow to import, and every command imports this module.

    text, join = pyarrow.large_string(), pyarrow.compute.binary_join_element_wise
    columns = [part for part in parts if isinstance(part, CellFormat)]
    length, step = len(columns[0].column), min(max(CELLS_AT_ONCE // len(columns), FEWEST_ROWS), MOST_ROWS)
    nothing = pyarrow.scalar("", text)
    spellings = [pyarrow.scalar(p, text) if isinstance(p, str) else pyarrow.array(p.texts, text) for p in parts]

    def cells(part: CellFormat, texts: Any, rows: slice) -> Any:
        data = part.column.at(rows)
        spelled = _numbers(data, texts) if part.column.is_number else texts.take(pyarrow.array(data, mask=data < 0))
        spelled = join(pyarrow.scalar(part.before, text), spelled, nothing) if part.before else spelled
        return spelled.fill_null(part.missing) if spelled.null_count else spelled

    for start in range(0, length, step):
        progress("Exporting", start / length)
        rows = slice(start, start + step)
        pieces = (its if isinstance(p, str) else cells(p, its, rows) for p, its in zip(parts, spellings, strict=True))
        lines = join(*pieces, nothing)
        _, ends, letters = lines.buffers()
        file.write(memoryview(letters)[: np.frombuffer(ends, np.int64)[len(lines)]])


def _numbers(data: Floats, infinities: Any) -> Any:
    """Format numbers with the fewest digits that read back the same, and whole ones with no point or exponent."""
    import pyarrow.compute

    is_missing, is_whole = np.isnan(data), (np.abs(data) < WHOLE_BELOW) & (data == np.floor(data))
    spelled = pyarrow.array(np.where(is_whole, data, 0).astype(np.int64), mask=is_missing).cast(infinities.type)
    if not (is_whole | is_missing).all():
        fractions = pyarrow.array(data, mask=is_missing).cast(infinities.type)
        spelled = pyarrow.compute.if_else(is_whole, spelled, fractions)
    if (is_infinite := np.isinf(data)).any():
        spelled = pyarrow.compute.if_else(is_infinite, infinities.take((data < 0).astype(np.int8)), spelled)
    return spelled


def separated(cells: Sequence[CellFormat], separator: str, end: str) -> list[str | CellFormat]:
    parts: list[str | CellFormat] = [part for each in cells for part in (each, separator)]
    return [*parts[:-1], end]
