"""A sheet of an Excel workbook. It is read as the text that Excel would save, so that it means what its CSV would."""

import contextlib
import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from mimica.data.values import as_text
from mimica.data.wording import quoted_listing
from mimica.readers import delimited, limits
from mimica.readers.reader import BinaryReader
from mimica.readers.source import PIECE, ZIP, Source
from mimica.readers.table import Table
from mimica.readers.table_choice import choose_table
from mimica.readers.text import Text
from mimica.util.errors import Cancelled, MimicError, Progress

_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""How an .xls file starts, and so does a workbook with a password."""
_SPACED = str.maketrans("\t\r\n", "   ")
_ROWS_AT_ONCE = 512
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_Merges = Mapping[int, Mapping[int, int]]
"""The last row of each merged cell, by its first row and then its column, all from 0."""
UNWORKED = (
    "Its formulas were written by a program and may never have been worked out, in which case they count as empty or "
    "0. Open the workbook in a spreadsheet and save it."
)


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    import openpyxl  # Slow to import.

    try:
        _check(file := source.unpacked_file(progress), source)
        is_unworked = _asks_for_calculation(file)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # Of styles and the like, which it would not save.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with contextlib.closing(book):
                shown = (s for s in book.worksheets if s.sheet_state == "visible" or s.title == source.table)
                filled = [sheet.title for sheet in shown if any(_rows(sheet, source.name, progress))]
                tables = [t for t in filled if t == source.table or _has_columns(_rows(book[t], source.name, progress))]
                title, name = choose_table(source.name, tables or filled, source.table, "sheet")
                has_formulas, merges = _formulas_and_merges(book[title])
                text = _text(_rows(book[title], name, progress, merges), name, most_columns)
    except (MimicError, Cancelled):
        raise
    except Exception:  # openpyxl raises whatever a damaged part leads to.
        raise MimicError(
            f"{source.name} is a workbook or a zip archive that is cut off or damaged. Save or copy it again."
        ) from None
    table = delimited.read(Text(text, name, "utf-8"), name, progress)
    table.name, table.data = name, f"{title}\n".encode() + text
    table.warnings += [UNWORKED] if has_formulas and is_unworked else []
    if notes := [each for each in filled if each not in (*tables, title)]:
        table.warnings.append(f"Sheets that hold no table were left out: {quoted_listing(notes, most=5)}.")
    return table


READER = BinaryReader((".xlsx", ".xlsm"), lambda head: head.startswith((ZIP, _OLD_OFFICE)), read)


def _check(file: BinaryIO, source: Source) -> None:
    """Refuses what is no workbook or is too large, by the archive's list of contents."""
    if source.head.startswith(_OLD_OFFICE):
        raise MimicError(
            f"{source.name} is in an old Office format, or has a password. Save it as .xlsx, with no password."
        )
    with zipfile.ZipFile(file) as archive:
        parts = {part.filename: part.file_size for part in archive.infolist()}
    if not any(part.startswith("xl/workbook") and part.endswith(".xml") for part in parts):
        raise MimicError(
            f"{source.name} is a zip archive, but not an .xlsx workbook. If it holds logs, unpack it and open the "
            "folder. If it is another kind of spreadsheet, save it as .xlsx or CSV."
        )
    if (size := sum(parts.values())) > limits.MAX_BYTES:
        raise limits.too_many_bytes(source.name, size, can_sample=False)


def _asks_for_calculation(file: BinaryIO) -> bool:
    """Whether its writer left the formulas to whatever opens it, as openpyxl and XlsxWriter do."""
    with zipfile.ZipFile(file) as archive:
        return "xl/workbook.xml" in archive.namelist() and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")


def _formulas_and_merges(sheet: Any) -> tuple[bool, _Merges]:
    """Found in the sheet's XML, since openpyxl tells neither while it reads values a row at a time."""
    from openpyxl.utils import column_index_from_string

    has_formulas, merges, text = False, dict[int, dict[int, int]](), b""
    with sheet._get_source() as xml:
        while piece := xml.read(PIECE):
            text = text[-64:] + piece
            has_formulas |= b"</f>" in text
            for column, first, last in _MERGED.findall(text):
                merges.setdefault(int(first) - 1, {})[column_index_from_string(column.decode()) - 1] = int(last) - 1
    return has_formulas, merges


def _rows(sheet: Any, name: str, progress: Progress, merges: _Merges | None = None) -> Iterator[str]:
    """Each row with tabs between its cells, and none at its end. A merged cell's value is in each row that it spans."""
    expected, values, size = sheet.max_row or limits.MAX_ROWS, 0, 0
    held: dict[int, tuple[int, object]] = {}
    sheet.reset_dimensions()  # Some programs write a wrong size, and the rows beyond it would be lost.
    for number, cells in enumerate(sheet.iter_rows(values_only=True)):
        if merges:
            held = {place: each for place, each in held.items() if each[0] >= number}
            if held and any(cell is not None for cell in cells):
                own = dict(enumerate(cells)) | {place: value for place, (_, value) in held.items()}
                cells = [own.get(place) for place in range(max(own) + 1)]
            held |= {at: (last, cells[at]) for at, last in merges.get(number, {}).items() if at < len(cells)}
        line = "\t".join(map(_cell, cells)).rstrip()
        # One long text may be in any number of cells, and is stored only once.
        if (size := size + len(line)) > limits.MAX_BYTES:
            raise limits.too_many_bytes(name, None, can_sample=False)
        values += len(cells)
        if not number % _ROWS_AT_ONCE:
            progress("Reading the log", min(1, number / expected))
            limits.limit_rows(name, number, can_sample=False, is_all=False)
            limits.limit_values(name, values, 1, can_sample=False, is_all=False)
        yield line


def _has_columns(rows: Iterator[str]) -> bool:
    """Whether any row has two cells, as those of a sheet of notes do not."""
    return any("\t" in row.lstrip() for row in rows)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        text = value.translate(_SPACED)
        return '"' + text.replace('"', '""') + '"' if '"' in text else text
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    number = value.total_seconds() if isinstance(value, datetime.timedelta) else value
    return as_text(number) if isinstance(number, bool | float) else str(number)


def _text(rows: Iterator[str], name: str, most_columns: int) -> bytes:
    """The rows at one width, without the empty columns at the left. Even one column has a tab, to be told by."""
    lines = list(rows)
    while not lines[-1]:
        lines.pop()
    filled = list(filter(None, lines))
    margin = min(len(line) - len(line.lstrip("\t")) for line in filled)
    tabs = max(margin + 1, *(line.count("\t") for line in filled))
    limits.limit_table(name, len(filled), tabs + 1 - margin, most_columns)
    return "".join((line and line[margin:] + "\t" * (tabs - line.count("\t"))) + "\n" for line in lines).encode()
