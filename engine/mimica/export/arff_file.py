"""Weka's ARFF. Text is written as lists of labels, since few of its learners or readers take strings."""

import re
from collections.abc import Sequence
from typing import BinaryIO

from mimica.data.schema import Column, Kind
from mimica.data.values import parse_boolean
from mimica.export.lines import Cells, separated, write_lines
from mimica.export.pairs import Pairs
from mimica.export.rows import Format
from mimica.export.sheet import Dialect, Laid, labels_of, pairs_sheet, verdicts_sheet
from mimica.export.verdicts import Verdicts
from mimica.readers.headings import UNORDERED
from mimica.readers.verdict_file import MARK
from mimica.util.errors import Progress

INFINITIES = ("Infinity", "-Infinity")
"""As Java spells them."""

_BARE = re.compile(r"[\w.:|+-]+", re.ASCII)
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


def write_pairs(pairs: Pairs, file: BinaryIO, progress: Progress) -> list[str]:
    _write("pairs", pairs_sheet(pairs, DIALECT), file, progress)
    return []


def write_verdicts(verdicts: Verdicts, file: BinaryIO, progress: Progress) -> list[str]:
    _write("verdicts", verdicts_sheet(verdicts, DIALECT), file, progress)
    return []


def _write(relation: str, sheet: Sequence[Laid], file: BinaryIO, progress: Progress) -> None:
    # All labels are quoted or none, since SciPy tells from the first row whether any are.
    are_bare = all(_BARE.fullmatch(text) for laid in sheet for text in laid.texts)
    lines, cells = [f"@relation {relation}", ""], []
    for laid in sheet:
        feature, texts = laid.column.feature, laid.texts if are_bare else list(map(_quoted, laid.texts))
        labels = [texts[feature.code(label)] for label in labels_of(laid.column)]
        kind = "string" if laid.header == MARK else "{" + ",".join(labels) + "}" if labels else "numeric"
        if kind.startswith("{") and feature.kind is Kind.CATEGORY and not feature.enumerated:
            lines.append(UNORDERED)
        lines.append(f"@attribute {laid.header if _BARE.fullmatch(laid.header) else _quoted(laid.header)} {kind}")
        cells.append(Cells(laid.column, INFINITIES if laid.column.is_number else texts, "?"))
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    write_lines(file, separated(cells, ",", "\n"), progress)


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


FORMAT = Format(write_pairs, write_verdicts)
