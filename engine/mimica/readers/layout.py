"""Where a delimited file's table is: its separator, its header and any title above it.

A first line `sep=;` settles the separator. A header may be in a comment, after `#`, `%` or `//`. Without a header, the
columns are `column 1`, `column 2` and so on.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mimica.data.inference import BLANKS
from mimica.data.number_formats import could_be_decimal_commas, read_number
from mimica.data.values import parse_boolean, parse_written_vector
from mimica.readers import orange
from mimica.readers.headings import ACTION, is_surely_header
from mimica.readers.limits import limit_columns
from mimica.util.errors import MimicError

SAMPLE_LINES, SAMPLE_LETTERS = 200, 2**21
# Bars and spaces are common inside cells, so they must fit clearly better to be believed.
SEPARATOR_PENALTIES = {"\t": 0.0, ";": 0.0, ",": 0.0, "|": 0.2, " ": 0.2}
_COMMENT = re.compile(r"(?:#|%|//)(?![,;\t|]| of )")
_ARRAY = re.compile(r"\[|\(|array\(|tensor\(")


class Row(NamedTuple):
    at: int
    """The index of its line."""
    cells: list[str]
    """Trimmed, and without empty cells at the end."""
    width: int


class Layout(NamedTuple):
    separator: str
    names: list[str]
    has_header: bool
    start: int
    """The index of the first line after the header."""
    titles: list[int]
    comment: str = ""
    """What begins a comment, in a table that has its header or its title in one, as `numpy.savetxt` writes them."""
    declared: Sequence[orange.OrangeColumn] = ()
    notes: Sequence[int] = ()
    """The lines of Orange's types and flags, which come again with the names where a run is appended."""


def find_layout(lines: Sequence[str], name: str) -> Layout:
    lines = _unwrapped(lines)
    layout = _layout_under_comments(lines, name) or _plain_layout(lines, name)
    if not layout.has_header:
        return layout
    if not is_surely_header(layout.names):  # The mark stays on the name where a spreadsheet has saved the file again.
        layout = layout._replace(names=[n[2:] if n.casefold() == f"# {ACTION}" else n for n in layout.names])
    below = _sample(lines[: layout.start + 10], layout.start, layout.separator)
    if len(below) > 1 and (declared := orange.from_rows(layout.names, [row.cells for row in below])):
        return layout._replace(start=below[1].at + 1, declared=declared, notes=[row.at for row in below[:2]])
    # Its row of flags may be empty.
    if len(below) > 1 and (below[0].at, below[1].at) == (layout.start, layout.start + 2):
        types, *rows = (row.cells for row in below)
        if declared := orange.from_rows(layout.names, [types, [], *rows]):
            return layout._replace(start=layout.start + 1, declared=declared, notes=[layout.start])
    return layout._replace(declared=orange.from_names(layout.names))


def _unwrapped(lines: Sequence[str]) -> list[str]:
    """The lines, with each quoted array that NumPy wrapped joined to its row's first, and blank lines left behind."""
    joined, opened = list(lines), None
    for at, line in enumerate(lines):
        if opened is not None and line.startswith(" "):
            joined[opened], joined[at] = joined[opened].rstrip("\r\n") + line, "\n"
            opened = None if line.count('"') % 2 or len(joined[opened]) > SAMPLE_LETTERS // 64 else opened
        else:
            opened = at if line.count('"') % 2 and _ARRAY.match(line, line.rfind('"') + 1) else None
    return joined


def _layout_under_comments(lines: Sequence[str], name: str) -> Layout | None:
    """The layout of a table that begins with comments and has no header but in those. None for any other."""
    above = list(itertools.takewhile(lambda line: line.isspace() or _COMMENT.match(line), lines))
    comments = [at for at, line in enumerate(above) if not line.isspace()]
    if not comments or len(above) == len(lines):
        return None
    mark = lines[comments[0]][0]
    layout = _plain_layout(["\n" if line.startswith(mark) else line for line in lines], name)
    # A header may begin with such a mark by chance, as "% health" does.
    is_numbers = all(map(is_measured, filter(None, re.split(r"[\s,;|]+", lines[len(above)]))))
    if not (is_numbers or lines[comments[-1]].startswith("# ")) or is_surely_header(layout.names):
        return None
    fitting = {at: names for at in comments[::-1] if (names := names_in_comment(lines[at], layout))}
    header = next((at for at, names in fitting.items() if is_surely_header(names)), None)
    if header is None and layout.has_header:
        return None
    header = next(iter(fitting), None) if header is None else header
    names, titles = layout.names if header is None else fitting[header], [at for at in comments if at != header]
    return Layout(layout.separator, names, header is not None, len(above), titles, mark)


def names_in_comment(line: str, layout: Layout) -> list[str] | None:
    """A name for each column, if a comment has that. Its separator need not be the rows'."""
    for separator in dict.fromkeys([*filter(str.strip, [layout.separator]), *SEPARATOR_PENALTIES]):
        for row in _sample([line.lstrip("#%/ ")], 0, separator):
            if len(row.cells) == len(layout.names) and not any(map(is_measured, row.cells)):
                return row.cells
    return None


def _plain_layout(lines: Sequence[str], name: str) -> Layout:
    stated = re.fullmatch(r'"?sep=([^"\n])"?\W*', lines[0], re.IGNORECASE)
    first = 1 if stated else 0
    separator = stated[1] if stated else _best_separator(lines)
    rows = _sample(lines, first, separator)
    if not rows:
        raise MimicError(f"{name} is empty of pairs: it has no rows of play. Record some first.")
    place = _first_of_table(rows)
    place += _names_groups(rows[place], rows[place + 1 :])
    top, below = rows[place], rows[place + 1 :]
    limit_columns(name, len(top.cells))
    titles = [row.at for row in rows[:place]]
    # A whole row that comes again may be a repeated header, but a lone word that does is a value.
    body = [row for row in below if row.cells != top.cells or len(top.cells) == 1]
    if _is_header(top.cells, body):
        # A last column may have no name, where the header ends in a separator and the rows fill it.
        width = max([len(top.cells), *(len(row.cells) for row in body if row.width == top.width)])
        _refuse_decimal_commas(name, separator, top, width, body)
        names = ["index", *top.cells[1:]] if _is_numbered_beside_index(top.cells) else top.cells
        return Layout(separator, (names + [""] * width)[:width], True, top.at + 1, titles)
    width = max(len(row.cells) for row in rows[place:] if row.width == top.width)
    if place and len((above := rows[place - 1]).cells) > 1:
        _refuse_decimal_commas(name, separator, above, len(above.cells), rows[place:])
        if above.at + 1 == top.at and not any(map(is_measured, above.cells)):
            raise MimicError(
                f"{name}, line {above.at + 1}: the header names {len(above.cells)} columns, but the rows "
                f"have {width}. Give every column a name, or remove the header."
            )
    return Layout(separator, [""] * width, False, top.at, titles)


def _best_separator(lines: Sequence[str]) -> str:
    if _is_list_of_names(lines):
        return "\t"

    def score(separator: str) -> float:
        is_used = any(separator in line for line in lines)
        return (_fit(_sample(lines, 0, separator)) if is_used else -1) - SEPARATOR_PENALTIES[separator]

    return max(SEPARATOR_PENALTIES, key=score)


def _is_list_of_names(lines: Sequence[str]) -> bool:
    """Whether it is one column of actions, such as “Jump” and “Go left”, which their spaces must not split."""
    rows = [line.split() for line in lines[:SAMPLE_LINES] if not line.isspace()]
    marked = sum(any(mark in line for mark in "\t;,") for line in lines[:SAMPLE_LINES])
    if 2 * marked < len(rows) and " ".join(rows[0]).casefold() in ("action", "actions"):
        return True
    # A title may be one word, and so may a last row that was cut off.
    is_uneven = any(len(above) > 1 == len(row) for above, row in itertools.pairwise(rows[:-1]))
    return is_uneven and not marked and not any("|" in word or is_measured(word) for row in rows for word in row)


def _sample(lines: Sequence[str], first: int, separator: str) -> list[Row]:
    rows, letters = [], 0
    filled = ((index, line) for index, line in enumerate(lines) if index >= first and not line.isspace())
    for index, line in itertools.islice(filled, SAMPLE_LINES):
        if letters > SAMPLE_LETTERS:
            break
        letters += len(line)
        line = (line.strip() if separator == " " else line)[:SAMPLE_LETTERS]
        try:
            cells = list(map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
        except csv.Error:
            continue
        width = len(cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(index, cells, width))
    return rows


def _fit(rows: Sequence[Row]) -> float:
    """The share of rows that have the commonest width, with or without a trailing separator."""
    if not rows:  # The lines hold nothing but this separator.
        return 0.0
    widths = Counter(width for row in rows for width in {row.width, len(row.cells)} if width > 1)
    return max(widths.values()) / len(rows) if widths else -1.0


def _first_of_table(rows: Sequence[Row]) -> int:
    """The header if one names the action, else the first row that is as wide as most."""
    lengths = Counter(len(row.cells) for row in rows)
    usual = max(lengths, key=lambda length: (length > 1, lengths[length], length))
    for place, row in enumerate(rows[:20]):
        if len(row.cells) > 1 and is_surely_header(row.cells) and not any(map(is_measured, row.cells)):
            return place
    widths = Counter(row.width for row in rows)
    return next(
        place
        for place, row in enumerate(rows)
        if len(row.cells) == usual or (len(row.cells) > usual and (widths[row.width] > 1 or _are_names(row)))
    )


def _names_groups(top: Row, below: Sequence[Row]) -> bool:
    """Whether a row only names groups of columns, as merged cells do, and the next one names each column."""
    if len(below) < 2 or any(map(is_measured, [*top.cells, *(names := below[0].cells)])):
        return False
    first = 0 if top.cells[0] else 1  # An index has no name, and is in no group.
    if len({*names[first:]} - {""}) <= len({*top.cells} - {""}):
        return False
    body = [row for row in below if row.cells not in (top.cells, names)]
    recurs = any(name and name in column for name, column in zip(names, _columns(body, len(names)), strict=True))
    return not recurs and not all(map(_is_value, _over_numbers(names, body)))


def _are_names(row: Row) -> bool:
    return row.at == 0 and not any(map(is_measured, row.cells))


def is_measured(cell: str) -> bool:
    """Whether a cell is a number or a boolean, and so unlikely to be a name."""
    return parse_boolean(cell) is not None or any(read_number(cell, mark) is not None for mark in ".,")


def _is_header(cells: list[str], body: Sequence[Row]) -> bool:
    if is_surely_header(cells) or (len(cells) > 3 and _is_numbered(cells[:-1])):
        return True
    # A writer that gives every number a decimal point would have given these one too.
    are_pointed = len(body) > 1 and all("." in cell for row in body for cell in row.cells)
    is_indexed = _is_numbered_beside_index(cells) and [row.cells[0] for row in body[:2]] == ["0", "1"]
    if is_indexed or (are_pointed and _is_numbered(cells) and len(cells) > 1):
        return True
    if measured := _over_numbers(cells, body):
        return not all(map(_is_value, measured))
    recurring = sum(top in column for top, column in zip(cells, _columns(body, len(cells)), strict=True))
    return 2 * recurring <= len(cells) and not any(map(is_measured, cells))


def _is_numbered(cells: list[str]) -> bool:
    """Whether they are the names that pandas gives to columns that have none."""
    return cells == [*map(str, range(len(cells)))]


def _is_numbered_beside_index(cells: list[str]) -> bool:
    return len(cells) > 1 and not cells[0] and _is_numbered(cells[1:])


def _columns(body: Sequence[Row], width: int) -> list[list[str]]:
    return [[row.cells[place] for row in body if place < len(row.cells)] for place in range(width)]


def _over_numbers(cells: list[str], body: Sequence[Row]) -> list[str]:
    """The cells that stand above mostly numbers, booleans or vectors. A blank one tells nothing, and is left out."""
    columns = zip(cells, _columns(body, len(cells)), strict=True)
    return [top for top, column in columns if top.lower() not in BLANKS and _are_mostly_values(column)]


def _are_mostly_values(cells: list[str]) -> bool:
    said = Counter(cell for cell in cells if cell.lower() not in BLANKS)
    return 2 * sum(times for cell, times in said.items() if _is_value(cell)) > said.total()


def _is_value(cell: str) -> bool:
    return is_measured(cell) or bool(parse_written_vector(cell))


def _refuse_decimal_commas(name: str, separator: str, header: Row, width: int, body: Sequence[Row]) -> None:
    split = [row for row in body if separator == "," and could_be_decimal_commas(row.cells, width)]
    if len(split) >= min(2, len(body)) and 10 * len(split) > len(body):
        raise MimicError(
            f"{name}, line {split[0].at + 1}: the row has {len(split[0].cells)} values, but the header on line "
            f"{header.at + 1} names {width}. Its numbers seem to have decimal commas, which cannot be told from "
            "the commas between columns. Save it with decimal points, or with semicolons between columns."
        )
