"""CSV and other delimited text."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence

from mimica.core.errors import Progress
from mimica.core.events import Skipped
from mimica.core.wording import listing
from mimica.readers.cells import CUT_OFF, Grid, unguarded, wrong_width
from mimica.readers.layout import Layout, could_be_decimal_commas, find_layout
from mimica.readers.table import BLOCK, Table

UNCLOSED_QUOTE = "a quotation mark in it is never closed"


def recognises(suffix: str, head: str) -> bool:
    return True


def read(text: str, name: str, progress: Progress) -> Table:
    lines = io.StringIO(text, newline=None).readlines()
    torn_line = 0 if lines[-1].endswith("\n") else len(lines)
    layout = find_layout(lines, name)
    if layout.separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    grid = Grid([unguarded(" ".join(cell.split())) for cell in layout.names], guarded=True)
    if layout.titles:
        numbers = listing([str(index + 1) for index in layout.titles], most=4)
        grid.warnings.append(f"The text above the table was taken for a title and left out (line {numbers}).")
    if not layout.has_header:
        grid.warnings.append("There is no header, so the columns are numbered from 1.")

    width, order = len(layout.names), None
    header = [cell.casefold() for cell in layout.names]
    header_cells = set(header) if layout.has_header else set()
    titles = {lines[index] for index in layout.titles}
    for line, cells in _records(lines, layout):
        if not line % BLOCK:
            progress("Reading the log", line / len(lines))
        if cells is None:
            grid.skipped.append(Skipped(line, CUT_OFF if line == torn_line else UNCLOSED_QUOTE))
            continue
        if len(cells) > width and not "".join(cells[width:]).strip():
            del cells[width:]
        if not (cells and cells[0].strip()) and not "".join(cells).strip():
            continue
        # Where runs were appended the header comes again, and its columns may have moved.
        if (first := cells[0].strip().lstrip("\ufeff").casefold()) in header_cells:
            again = [first, *(cell.strip().casefold() for cell in cells[1:])]
            if sorted(again) == sorted(header):
                order = None if again == header else [again.index(cell) for cell in header]
                continue
        if titles and lines[line - 1] in titles:
            continue
        if len(cells) == width:
            grid.add(line, cells if order is None else [cells[place] for place in order])
            continue
        reason = wrong_width(len(cells), width, line == torn_line)
        if layout.separator == "," and could_be_decimal_commas(cells, width):
            reason += ", perhaps because of a decimal comma"
        grid.skipped.append(Skipped(line, reason))
    return grid.table(progress, torn_line)


def _records(lines: Sequence[str], layout: Layout) -> Iterator[tuple[int, list[str] | None]]:
    """Each record with the line it starts on. A stray quotation mark costs its own line, as None."""
    done = layout.start
    while done < len(lines):
        start = done
        # The empty line at the end is swallowed by a quotation that is still open, which shows it up.
        rest = itertools.chain(itertools.islice(lines, start, None), ["\n"])
        reader = csv.reader(rest, delimiter=layout.separator, skipinitialspace=True)
        try:
            for cells in reader:
                end = start + reader.line_num
                if end > done + 1 and (end > len(lines) or _swallowed_rows(cells, layout)):
                    break
                yield done + 1, cells
                done = end
        except csv.Error:
            pass
        if done < len(lines):
            done += 1
            yield done, None


def _swallowed_rows(cells: list[str], layout: Layout) -> bool:
    """Whether a record of several lines is really separate rows, caught between stray quotation marks."""
    width = len(layout.names)
    return len(cells) < width or any("\n" in cell and cell.count(layout.separator) >= width - 1 for cell in cells)
