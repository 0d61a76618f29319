"""Weka's ARFF. Text is written as lists of labels, since few of its learners or readers take strings."""

import re
from collections.abc import Sequence
from typing import BinaryIO

from mimica.data.schema import Column, Kind
from mimica.data.values import parse_boolean
from mimica.export.lines import CellFormat, separated, write_lines
from mimica.export.pairs import PairExport
from mimica.export.rows import TableFormat
from mimica.export.sheet import Dialect, SheetColumn, labels_of, pairs_sheet, verdicts_sheet
from mimica.export.verdicts import VerdictExport
from mimica.readers.headings import UNORDERED
from mimica.readers.verdict_file import MARK
from mimica.util.errors import Progress

INFINITIES = ("Infinity", "-Infinity")
"""Infinity and minus infinity, as Java spells them."""

_NEEDS_NO_QUOTES = re.compile(r"[\w.:|+-]+", re.ASCII)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _mistakes_kind(column: Column) -> bool:
    return column.feature.kind is Kind.CATEGORY and None not in map(parse_boolean, labels_of(column))


DIALECT = Dialect(
    alters_name=lambda name: False,
    # Mimic takes these for a missing value and for an open quotation, however they are quoted.
    alters_cell=lambda text: text in ("?", "'"),
    mistakes_kind=_mistakes_kind,
    misleads=lambda text: False,
)


def write_pairs(pairs: PairExport, file: BinaryIO, progress: Progress) -> list[str]:
    _write("pairs", pairs_sheet(pairs, DIALECT), file, progress)
    return pairs.actions.lost_in_a_table


def write_verdicts(verdicts: VerdictExport, file: BinaryIO, progress: Progress) -> list[str]:
    _write("verdicts", verdicts_sheet(verdicts, DIALECT), file, progress)
    return []


def _write(relation: str, sheet: Sequence[SheetColumn], file: BinaryIO, progress: Progress) -> None:
    # All labels are quoted or none, since SciPy tells from the first row whether any are.
    are_unquoted = all(_NEEDS_NO_QUOTES.fullmatch(text) for each in sheet for text in each.texts)
    lines, cells = [f"@relation {relation}", ""], []
    for each in sheet:
        feature, texts = each.column.feature, each.texts if are_unquoted else list(map(_quoted, each.texts))
        labels = [texts[feature.code(label)] for label in labels_of(each.column)]
        kind = "string" if each.header == MARK else "{" + ",".join(labels) + "}" if labels else "numeric"
        if kind.startswith("{") and feature.kind is Kind.CATEGORY and not feature.enumerated:
            lines.append(UNORDERED)
        lines.append(
            f"@attribute {each.header if _NEEDS_NO_QUOTES.fullmatch(each.header) else _quoted(each.header)} {kind}"
        )
        cells.append(CellFormat(each.column, INFINITIES if each.column.is_number else texts, "?"))
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    write_lines(file, separated(cells, ",", "\n"), progress)


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


FORMAT = TableFormat(write_pairs, write_verdicts)
