"""CSV and other delimited text."""

import csv
from collections.abc import Iterator, Sequence

from mimica.data.events import SkippedLine
from mimica.data.schema import Ints
from mimica.data.wording import listing
from mimica.readers.cells import UNCLOSED_QUOTE, Grid, unguarded, wrong_width
from mimica.readers.layout import Layout, find_layout, is_measured
from mimica.readers.limits import limit_skipped, limit_values
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.readers.text import DAMAGED, HOLE, Outline, Text, density_of, line_numbers, lines_of
from mimica.readers.vectors import quote_vectors
from mimica.util.errors import MimicError, Progress

LONGEST_RECORD = 32
"""The lines that one row may span. Without a bound, each stray quotation mark would search the rest of the file."""


def recognises(suffix: str, text: str) -> bool:
    return True


def outline(head: str, name: str) -> Outline:
    lines = list(map(quote_vectors, lines_of(head)))
    layout = find_layout(lines, name)
    density = density_of(lines[layout.start :], lambda line: line.replace(layout.separator, "").strip())
    names = [cell.lower().encode() for cell in layout.names if cell and cell.isascii()]
    if not names:
        return Outline(layout.start, density, len(layout.names))

    def is_header(line: bytes) -> bool:
        cells = {cell.strip(b' \t\r"') for cell in line.split(layout.separator.encode())}
        return 2 * len(cells.intersection(names)) > len(names)

    return Outline(layout.start, density, len(layout.names), names[-1], is_header)


def read(text: Text, name: str, progress: Progress, true_numbers: Ints | None = None) -> Table:
    lines = list(map(quote_vectors, text.lines()))
    numbers = line_numbers(len(lines), true_numbers)
    torn_line = 0 if lines[-1].endswith("\n") else numbers[-1]
    layout = find_layout(lines, name)
    limit_values(name, len(lines) - layout.start, len(layout.names), can_sample=True)
    if layout.separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    grid = Grid([unguarded(" ".join(cell.split())) for cell in layout.names], guarded=True)
    if layout.titles:
        where = listing([str(index + 1) for index in layout.titles], most=4)
        grid.warnings.append(f"The text above the table was taken for a title and left out (line {where}).")
    if not layout.has_header:
        grid.warnings.append("There is no header, so the columns are numbered from 1.")

    width, order = len(layout.names), None
    header = [cell.casefold() for cell in layout.names] if layout.has_header else []
    header_cells = set(header)
    titles = {lines[index] for index in layout.titles}
    for index, cells in _records(lines, layout):
        if not (line := numbers[index]) % BLOCK:
            progress("Reading the log", index / len(lines))
            limit_skipped(name, grid.skipped, len(grid.lines))
        if isinstance(cells, str):
            grid.skipped.append(SkippedLine(line, CUT_OFF if line == torn_line and cells != DAMAGED else cells))
            continue
        if len(cells) > width and not "".join(cells[width:]).strip():
            del cells[width:]
        if not (cells and cells[0].strip()) and not "".join(cells).strip():
            continue
        # Where runs were appended the header comes again, and its columns may have changed.
        if len(cells) != width or cells[-1].strip().casefold() in header_cells:
            again = [cell.strip().casefold() for cell in cells]
            if sorted(again) == sorted(header):
                order = None if again == header else [again.index(cell) for cell in header]
                continue
            if _follows_torn_row(again, header):
                grid.skipped.append(
                    SkippedLine(line, "it was cut off, and the next run's header follows on the same line")
                )
                order = None
                continue
            if _is_other_header(again, header):
                raise MimicError(f"{name}, line {line}: a second header names other columns. Split the file there.")
        if titles and lines[index] in titles:
            continue
        if len(cells) == width:
            grid.add(line, cells if order is None else [cells[place] for place in order])
        else:
            grid.skipped.append(SkippedLine(line, wrong_width(cells, width, layout.separator, line == torn_line)))
    lines.clear()  # They outweigh the columns that are about to be made.
    return grid.table(progress, torn_line)


def _follows_torn_row(cells: list[str], header: list[str]) -> bool:
    first = len(cells) - len(header)
    return len(header) > 1 and first >= 0 and cells[first + 1 :] == header[1:] and cells[first].endswith(header[0])


def _is_other_header(cells: list[str], header: list[str]) -> bool:
    shared = len(set(cells) & set(header) - {""})
    return 2 * shared > len(header) and header[-1] in cells and not any(map(is_measured, cells))


def _records(lines: Sequence[str], layout: Layout) -> Iterator[tuple[int, list[str] | str]]:
    """Each record with the index of the line it starts on, or why that line is none."""
    separator, done = None if layout.separator == " " else layout.separator, 0
    for index in range(layout.start, len(lines)):
        if index < done:
            continue
        line = lines[index]
        if HOLE in line:
            yield index, DAMAGED
        elif '"' not in line:
            yield index, line.split(separator)
        else:
            cells, length = _quoted_record(lines[index : index + LONGEST_RECORD], layout)
            yield index, cells
            done = index + length


def _quoted_record(lines: Sequence[str], layout: Layout) -> tuple[list[str] | str, int]:
    """The first record and the lines it takes. A stray quotation mark costs only its own line."""
    # The empty line at the end is swallowed by a quotation that is still open, which shows it up.
    reader = csv.reader([*lines, "\n"], delimiter=layout.separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        is_long = len(lines[0]) > csv.field_size_limit()
        return f"a cell in it has more than {csv.field_size_limit():,} letters" if is_long else UNCLOSED_QUOTE, 1
    if reader.line_num > len(lines) or (reader.line_num > 1 and _swallowed_rows(cells, layout)):
        return UNCLOSED_QUOTE, 1
    return cells, reader.line_num


def _swallowed_rows(cells: list[str], layout: Layout) -> bool:
    """Whether a record of several lines is really separate rows, caught between stray quotation marks."""
    width = len(layout.names)
    return not width <= len(cells) <= width + 1 or any(
        "\n" in cell and cell.count(layout.separator) >= width - 1 for cell in cells
    )
