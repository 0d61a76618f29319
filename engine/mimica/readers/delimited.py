"""CSV and other delimited text. Arrow splits each clean piece of it, and any other piece is read line by line.

A piece is about a megabyte. A table that is separated by spaces is always read line by line. The header may come again
where runs were appended, with its columns in any order.
"""

import csv
from collections.abc import Iterator, Sequence

import numpy as np

from mimica.data.events import SkippedLine
from mimica.data.schema import Ints
from mimica.data.values import parse_written_vector
from mimica.data.wording import listing
from mimica.readers import orange
from mimica.readers.cells import UNCLOSED_QUOTE, TableBuilder, unescape_formula, wrong_width
from mimica.readers.layout import SAMPLE_LETTERS, SAMPLE_LINES, Layout, find_layout, is_measured, names_in_comment
from mimica.readers.limits import limit_skipped, limit_values
from mimica.readers.reader import LineReader, LineStructure, row_share
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.readers.text import DAMAGE_MARK, DAMAGED, Text, lines_of, with_line_feeds
from mimica.readers.vectors import quote_vectors
from mimica.util.errors import MimicError, Progress

NO_HEADER = "There is no header, so the columns are numbered from 1."
LONGEST_RECORD = 32
"""The lines that one row may span. Without a bound, each stray quotation mark would search the rest of the file."""


def structure(head: str, name: str) -> LineStructure:
    lines = list(map(quote_vectors, lines_of(head)))
    layout = find_layout(lines, name)
    share = row_share(lines[layout.start :], lambda line: line.replace(layout.separator, "").strip())
    names = [cell.lower().encode() for cell in layout.names if cell and cell.isascii()]

    def is_header(line: bytes) -> bool:
        cells = {cell.strip(b' \t\r"') for cell in line.split(layout.separator.encode())}
        return 2 * len(cells.intersection(names)) > len(names)

    return LineStructure(layout.start, share, len(layout.names), names[-1] if names else b"", is_header)


def read(text: Text, name: str, progress: Progress, true_numbers: Ints | None = None) -> Table:
    top = _first_lines(text)
    layout = find_layout(top, name)
    titles = {top[at].strip() + "\n" if layout.separator == " " else top[at] for at in layout.titles}
    titles.update(top[at] for at in layout.notes)
    parser, above = _RowParser(name, layout, titles, true_numbers), layout.start
    # A wide table has larger pieces, since each costs some time for every column.
    for piece in map(with_line_feeds, text.pieces(scale=max(4, len(layout.names) // 64))):
        progress("Reading the log", text.share_decoded)
        if above:
            *dropped, piece = piece.split("\n", above)
            above -= len(dropped)
        if piece and not above:
            parser.add(piece)
    return parser.table(progress)


READER = LineReader((".csv", ".tsv", ".tab", ".txt"), lambda suffix, text: True, read, structure)


def _first_lines(text: Text) -> list[str]:
    """As many lines as `find_layout` looks at."""
    lines, filled, letters = list[str](), 0, 0
    for line in (line for piece in text.pieces() for line in lines_of(piece)):
        lines.append(quote_vectors(line))
        if not line.isspace():
            filled, letters = filled + 1, letters + len(line)
        if filled > SAMPLE_LINES or letters > SAMPLE_LETTERS:
            break
    return lines


class _RowParser:
    """Turns the text below the header into a table, and lists the lines that are no rows."""

    def __init__(self, name: str, layout: Layout, titles: set[str], true_numbers: Ints | None) -> None:
        self.name, self.layout, self.titles, self.true_numbers = name, layout, titles, true_numbers
        self.width = len(layout.names)
        self.header = [cell.casefold() for cell in layout.names] if layout.has_header else []
        self.header_cells = set(self.header)
        self.order: list[int] | None = None
        """Where each column now is, after a repeated header in another order."""
        self.lines_done = layout.start
        self.waiting: list[str] = []
        """Lines held back because a quoted cell in them may go on in the next piece."""
        self.unended_line = 0
        names = [column.name for column in layout.declared] or layout.names
        self.builder = TableBuilder([unescape_formula(" ".join(cell.split())) for cell in names], is_csv=True)
        self.builder.absent += orange.MISSING_WORDS if layout.declared else ()
        if layout.titles:
            where = listing([str(index + 1) for index in layout.titles], most=4)
            self.builder.warnings.append(f"The text above the table was taken for a title and left out (line {where}).")
        if not layout.has_header:
            self.builder.warnings.append(NO_HEADER)

    def add(self, piece: str) -> None:
        if "(" in piece or "[" in piece:
            piece = "".join(map(quote_vectors, lines_of(piece)))
        if not piece.endswith("\n"):
            self.unended_line = int(self._numbers(len(self.waiting) + piece.count("\n") + 1)[-1])
        if self.waiting or not self._add_clean(piece):
            lines = lines_of(piece)
            self.waiting += [line.strip() + "\n" for line in lines] if self.layout.separator == " " else lines
            is_quoted = any('"' in line for line in self.waiting[-LONGEST_RECORD:])
            self._add_line_by_line(len(self.waiting) - LONGEST_RECORD * is_quoted)
        limit_values(self.name, self.lines_done - self.layout.start, self.width, can_sample=True, is_all=False)

    def table(self, progress: Progress) -> Table:
        self._add_line_by_line(len(self.waiting))
        declared = list(zip(self.builder.names, self.layout.declared, strict=False))
        features = {place: feature for place, (_, each) in enumerate(declared) if (feature := each.feature)}
        table = self.builder.table(progress, self.unended_line, features)
        table.action_columns = table.columns_of([name for name, each in declared if each.is_class])
        table.unused = table.columns_of([name for name, each in declared if each.is_unused])
        return table

    def _numbers(self, lines: int) -> Ints:
        """The numbers of the next so many lines, as in the whole file."""
        places, known = np.arange(self.lines_done, self.lines_done + lines), self.true_numbers
        if known is None:
            return places + 1
        # Damaged text may decode to more lines than its bytes had.
        numbers: Ints = known.take(places, mode="clip") + np.maximum(0, places + 1 - len(known))
        return numbers

    def _add_clean(self, piece: str) -> bool:
        """Adds a piece all at once if every line of it is a row, and says whether it did."""
        from mimica.readers.arrow_csv import rows_ending_in, split_rows  # Slow to import.

        separator, comment = self.layout.separator, self.layout.comment
        if comment and comment in piece:
            return False
        if separator == " " or DAMAGE_MARK in piece or any(title in piece for title in self.titles):
            return False
        columns = split_rows(piece if piece.endswith("\n") else piece + "\n", separator, self.width)
        if columns is None or any(
            not "".join(cells).strip() or self._resembles_header([cell.strip().casefold() for cell in cells])
            for cells in rows_ending_in(columns, {"", *self.header})
        ):
            return False
        self.builder.add_columns(
            self._numbers(len(columns[0])), [columns[at] for at in self.order or range(self.width)]
        )
        self.lines_done += len(columns[0])
        return True

    def _resembles_header(self, cells: list[str]) -> bool:
        return bool(self.header) and 2 * sum(cell in self.header_cells for cell in cells) >= len(self.header)

    def _add_line_by_line(self, stop: int) -> None:
        """Adds the records that begin on the first `stop` waiting lines."""
        builder, width, numbers, done = self.builder, self.width, self._numbers(len(self.waiting)).tolist(), 0
        for index, length, cells in _records(self.waiting, stop, self.layout):
            line, done = numbers[index], index + length
            if not line % BLOCK:
                limit_skipped(self.name, builder.skipped, len(builder.lines))
            if self.layout.comment and self.waiting[index].startswith(self.layout.comment):
                self._take_header(names_in_comment(self.waiting[index], self.layout) or [], line)
                continue
            if isinstance(cells, str):
                builder.skipped.append(SkippedLine(line, CUT_OFF if line == self.unended_line else cells))
                continue
            if len(cells) > width and not "".join(cells[width:]).strip():
                del cells[width:]
            if not (cells and cells[0].strip()) and not "".join(cells).strip():
                continue
            may_be_header = len(cells) != width or cells[-1].strip().casefold() in self.header_cells
            if (may_be_header and self._take_header(cells, line)) or self.waiting[index] in self.titles:
                continue
            if len(cells) == width:
                builder.add(line, cells if self.order is None else [cells[place] for place in self.order])
            else:
                reason = wrong_width(cells, width, self.layout.separator, line == self.unended_line)
                builder.skipped.append(SkippedLine(line, reason))
        self.lines_done += done
        del self.waiting[:done]

    def _take_header(self, written: list[str], line: int) -> bool:
        """Follows the header of an appended run, and says whether the line is one."""
        cells, header = [cell.strip().casefold() for cell in written], self.header
        if not self._resembles_header(cells):
            return False
        if sorted(cells) == sorted(header):
            self.order = None if cells == header else [cells.index(cell) for cell in header]
            return True
        first = len(cells) - len(header)
        if len(header) > 1 and first >= 0 and cells[first + 1 :] == header[1:] and cells[first].endswith(header[0]):
            reason = "it was cut off, and the next run's header follows on the same line"
            self.builder.skipped.append(SkippedLine(line, reason))
            self.order = None
            return True
        shared = len(set(cells) & self.header_cells - {""})
        if 2 * shared > len(header) and header[-1] in cells and not any(map(is_measured, cells)):
            raise MimicError(f"{self.name}, line {line}: a second header names other columns. Split the file there.")
        return False


def _records(lines: Sequence[str], stop: int, layout: Layout) -> Iterator[tuple[int, int, list[str] | str]]:
    """For each record that begins before `stop`: its first line's index, its lines, and its cells or its fault."""
    separator, index = None if layout.separator == " " else layout.separator, 0
    while index < stop:
        if '"' in (line := lines[index]) and DAMAGE_MARK not in line:
            cells, length = _quoted_record(lines[index : index + LONGEST_RECORD], layout)
        else:
            cells, length = DAMAGED if DAMAGE_MARK in line else line.split(separator), 1
        yield index, length, cells
        index += length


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
    return DAMAGED if reader.line_num > 1 and DAMAGE_MARK in "".join(cells) else cells, reader.line_num


def _swallowed_rows(cells: list[str], layout: Layout) -> bool:
    """Whether a record of several lines is really separate rows, caught between stray quotation marks."""
    width = len(layout.names)
    return not width <= len(cells) <= width + 1 or any(
        "\n" in cell and cell.count(layout.separator) >= width - 1 and not parse_written_vector(cell) for cell in cells
    )
