"""Weka's ARFF."""

import re

from mimica.data.events import SkippedLine
from mimica.data.schema import Feature, Ints, Kind
from mimica.readers.cells import UNCLOSED_QUOTE, TableBuilder, wrong_width
from mimica.readers.headings import UNORDERED
from mimica.readers.limits import limit_columns, limit_skipped, limit_values
from mimica.readers.reader import LineReader, LineStructure, row_share
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.readers.text import DAMAGE_MARK, DAMAGED, SNIFF_LENGTH, Text, line_numbers, lines_of
from mimica.util.errors import MimicError, Progress

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*(?:({_QUOTED})\s*|([^,%]*))(,|%|$)")
_SIMPLE_CELL = r"""(?:'[^',\\]*+'|[^'",%]*+)"""
_SIMPLE_ROW = re.compile(rf"{_SIMPLE_CELL}(?:,{_SIMPLE_CELL})*+")
_OPEN_QUOTE = re.compile(r"""^(?:'[^']*|"[^"]*)$""")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_CELL = re.compile(rf"\s*([0-9]{{1,9}})\s+({_QUOTED}|[^,]+?)\s*(?:,|$)")
BROKEN_SPARSE = "it is not a whole sparse row"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def recognises(suffix: str, text: str) -> bool:
    head = text[:SNIFF_LENGTH]
    if re.search(r"(?:^|[\r\n])[ \t]*@(relation|attribute)\s", head, re.IGNORECASE):
        return True
    return suffix == ".arff" and head.lstrip().startswith(("%", "@"))


def structure(head: str, name: str) -> LineStructure:
    lines = lines_of(head)
    features, start = _header(lines, name)
    return LineStructure(
        start, row_share(lines[start:]), len(features), b"@attribute", lambda line: line.lstrip().startswith(b"@")
    )


def read(text: Text, name: str, progress: Progress, true_numbers: Ints | None = None) -> Table:
    lines = [line for piece in text.pieces() for line in lines_of(piece)]
    numbers = line_numbers(len(lines), true_numbers)
    unended_line = 0 if lines[-1].endswith("\n") else numbers[-1]
    features, start = _header(lines, name)
    limit_values(name, len(lines) - start, len(features), can_sample=True)
    header = {line.strip().casefold() for line in lines[:start]}
    builder = TableBuilder([feature.name for feature in features])
    # A sparse row leaves out zeros, and for a label zero is the first one declared.
    zeros = ["0" if f.kind is Kind.NUMBER else next(iter(f.values), "?") for f in features]
    for number, raw in zip(numbers[start:], lines[start:], strict=True):
        if not number % BLOCK:
            progress("Reading the log", number / numbers[-1])
            limit_skipped(name, builder.skipped, len(builder.lines))
        line = raw.strip()
        if not line or line[0] == "%" or (line[0] == "@" and line.casefold() in header):
            continue
        if line[0] == "@" and _ATTRIBUTE.match(line):
            raise MimicError(f"{name}, line {number}: a second header declares other columns. Split the file there.")
        cells = (
            DAMAGED if DAMAGE_MARK in line else _sparse(line, zeros) if line[0] == "{" else _dense(line, len(features))
        )
        if isinstance(cells, str):
            builder.skipped.append(SkippedLine(number, CUT_OFF if number == unended_line else cells))
        elif len(cells) == len(features):
            builder.add(number, cells)
        else:
            builder.skipped.append(SkippedLine(number, wrong_width(cells, len(features), ",", number == unended_line)))
    lines.clear()  # They outweigh the columns that are about to be made.
    return builder.table(progress, unended_line, dict(enumerate(features)))


READER = LineReader((".arff",), recognises, read, structure)


def _header(lines: list[str], name: str) -> tuple[list[Feature], int]:
    features: list[Feature] = []
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if re.match(r"@data\b", line, re.IGNORECASE) and features:
            return features, number
        if line[:10].lower() != "@attribute":
            continue
        limit_columns(name, len(features) + 1)
        match = _ATTRIBUTE.match(line)
        column, kind = (_unquoted(match[1]), match[2]) if match else ("", "")
        if kind.startswith("{") and "}" in kind:
            labels = (label.strip() for label in _cells(kind[1 : kind.rindex("}")]))
            is_ordered = lines[number - 2].strip() != UNORDERED
            features.append(Feature(column, Kind.CATEGORY, tuple(dict.fromkeys(filter(None, labels))), is_ordered))
        elif re.match(r"(numeric|real|integer)\b", kind, re.IGNORECASE):
            features.append(Feature(column, Kind.NUMBER))
        elif re.match(r"(string|date)\b", kind, re.IGNORECASE):
            features.append(Feature(column, Kind.CATEGORY))
        else:
            raise MimicError(
                f"{name}, line {number}: “{line[:80]}” has no type that Mimic reads. Use numeric, string, date or "
                "a list such as {yes, no}, and put quotation marks round a name that has spaces."
            )
    raise MimicError(f"{name} has no @attribute lines followed by @data, so it is not a whole ARFF file. Add them.")


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line and "%" not in line:
        return line.split(",")
    if _SIMPLE_ROW.fullmatch(line):
        return line.replace("'", "").split(",")
    cells = []
    for match in _CELL.finditer(line):
        cells.append(_unquoted(match[1]) if match[1] else match[2])
        if match[3] != ",":
            break
    return cells


def _dense(line: str, width: int) -> list[str] | str:
    """The row's cells, or why it has none."""
    cells = _cells(line)
    if _OPEN_QUOTE.search(cells[-1]) and cells[-1] == line[-len(cells[-1]) :]:
        return UNCLOSED_QUOTE
    if len(cells) == width + 1 and not cells[-1].strip():
        return cells[:-1]
    if len(cells) == 1 and len(words := _WORD.findall(line)) == width:
        return [_unquoted(word) for word in words]
    return cells


def _sparse(line: str, zeros: list[str]) -> list[str] | str:
    if not line.endswith("}"):
        return BROKEN_SPARSE
    cells, body, done = list(zeros), line[1:-1].strip(), 0
    while done < len(body):
        match = _SPARSE_CELL.match(body, done)
        if not match or int(match[1]) >= len(cells):
            return BROKEN_SPARSE
        cells[int(match[1])], done = _unquoted(match[2]), match.end()
    return cells
