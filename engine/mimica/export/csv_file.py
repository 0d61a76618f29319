"""CSV that a spreadsheet opens as it is meant, and in which it runs nothing.

It has commas and decimal points, and is UTF-8 with a byte-order mark unless it is all ASCII. It cannot hold the order
of a category's declared values, which the paper preset's neighbours use. A spreadsheet that saves it again may round
numbers and turn `007` into `7`.
"""

import codecs
import re
from collections.abc import Sequence
from typing import BinaryIO

from mimica.data.inference import BLANKS
from mimica.data.schema import Column, Kind
from mimica.data.values import parse_boolean, parse_number
from mimica.data.wording import listing
from mimica.export.lines import CellFormat, separated, write_lines
from mimica.export.pairs import PairExport
from mimica.export.rows import TableFormat
from mimica.export.sheet import Dialect, SheetColumn, pairs_sheet, verdicts_sheet
from mimica.export.verdicts import VerdictExport
from mimica.readers.headings import is_surely_header
from mimica.readers.layout import is_measured
from mimica.readers.orange import FLAGGED_NAME
from mimica.util.errors import MimicError, Progress
from mimica.util.formulas import escape_formula

SHEET_ROWS, SHEET_CHARACTERS = 1_048_576, 32_767
"""The most that Excel holds: rows in a sheet, and letters in a cell."""
READER_CHARACTERS = 131_072
"""Python's own limit on a cell."""
INFINITIES = ("inf", "'-inf")

# Breaks would spread a row over lines. An apostrophe of its own would be dropped as a guard. Some spreadsheets
# run full-width signs too, and where the separator is a semicolon, a cell begins after each one.
_UNSAFE = re.compile(r"""[\t\r\n]|\A'[=+\-@]|\A[＝＋－＠]|;[\s"]*[=+\-@]""")
# A bracket could pass for a vector or for JSON, and Excel takes a file that begins with ID or <?xml for another format.
# A header that begins with #, % or / could pass for a comment.
_NEEDS_QUOTES = re.compile(r"""[",;()\[\]{}]|\A(?:ID|[<#%/])""")
_LIKE_NUMBERS = re.compile(r"[-+−$€£]*\d|[(\[{]|[XP]=|[\w.]+\(", re.IGNORECASE)


def _mistakes_kind(column: Column) -> bool:
    if column.is_number:
        return False
    values = [value for value in column.seen if value.lower() not in BLANKS]
    is_category = column.feature.kind is Kind.CATEGORY
    return not values or (is_category and any(_LIKE_NUMBERS.match(value) or is_measured(value) for value in values))


DIALECT = Dialect(
    alters_name=lambda name: (
        bool(_UNSAFE.search(name)) or ";" in name or name != " ".join(name.split()) or bool(FLAGGED_NAME.match(name))
    ),
    alters_cell=lambda text: bool(_UNSAFE.search(text)) or is_surely_header([text]),
    mistakes_kind=_mistakes_kind,
    misleads=lambda text: is_measured(text) and parse_number(text) is None and parse_boolean(text) is None,
)


def write_pairs(pairs: PairExport, file: BinaryIO, progress: Progress) -> list[str]:
    warnings = _write(pairs_sheet(pairs, DIALECT), file, progress) + pairs.actions.lost_in_a_table
    if ordered := [f"“{column.name}”" for column in pairs.features if column.feature.enumerated]:
        warnings.append(
            f"CSV cannot declare the values of {listing(ordered, most=4)} or their order, which the paper preset's "
            "neighbours depend on. ARFF and JSON Lines can."
        )
    return warnings


def write_verdicts(verdicts: VerdictExport, file: BinaryIO, progress: Progress) -> list[str]:
    return _write(verdicts_sheet(verdicts, DIALECT), file, progress)


def _write(sheet: Sequence[SheetColumn], file: BinaryIO, progress: Progress) -> list[str]:
    warnings = _check_limits(sheet)
    # Without the mark, Excel reads the system's code page. Other programs may take it for part of a name.
    if not all(text.isascii() for each in sheet for text in (each.header, *each.texts)):
        file.write(codecs.BOM_UTF8)
    is_alone = len(sheet) == 1  # With no comma to go by, a reader would split a row at its spaces.
    file.write((",".join(_cell(each.header, is_alone) for each in sheet) + "\r\n").encode())
    cells = [
        CellFormat(
            each.column, INFINITIES if each.column.is_number else [_cell(text, is_alone) for text in each.texts], ""
        )
        for each in sheet
    ]
    write_lines(file, separated(cells, ",", "\r\n"), progress)
    return warnings


def _cell(text: str, always_quoted: bool) -> str:
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if always_quoted or _NEEDS_QUOTES.search(text) else text


def _check_limits(sheet: Sequence[SheetColumn]) -> list[str]:
    """Warnings of what Excel would cut off. Refuses a cell that Python could not read back."""
    letters, name = max((len(text), each.column.name) for each in sheet for text in (each.header, *each.texts))
    cause, warnings = f"A cell of “{name[:40]}” has {letters:,} letters", []
    if letters >= READER_CHARACTERS:
        raise MimicError(f"{cause}, which is too many to read back from CSV. Export to .jsonl or .arff.")
    if letters > SHEET_CHARACTERS:
        warnings.append(f"{cause}, and Excel holds {SHEET_CHARACTERS:,}. Do not save the file from there.")
    if len(sheet[0].column) >= SHEET_ROWS:
        warnings.append(f"Excel shows only the first {SHEET_ROWS:,} lines. Do not save the file from there.")
    return warnings


FORMAT = TableFormat(write_pairs, write_verdicts)
