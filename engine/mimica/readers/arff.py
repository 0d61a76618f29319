"""Weka's ARFF.

Quoted names, comments and sparse rows are read. A label that is used but not declared is kept, with a warning. Labels
that are all `true` or `false` make a boolean.
"""

import itertools
import re

from mimica.data.events import SkippedLine
from mimica.data.schema import Feature, Ints, Kind
from mimica.data.values import parse_number
from mimica.data.wording import count
from mimica.readers.cells import UNCLOSED_QUOTE, TableBuilder, wrong_width
from mimica.readers.headings import UNORDERED
from mimica.readers.limits import limit_columns, limit_skipped, limit_values
from mimica.readers.reader import LineReader, LineStructure, row_share
from mimica.readers.table import BLOCK, CUT_OFF, Table
from mimica.readers.text import DAMAGE_MARK, DAMAGED, SNIFF_LENGTH, Text, line_numbers, lines_of
from mimica.util.errors import MimicError, Progress

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute[\s,]*({_QUOTED}|[^\s{{,]+)[\s,]*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*(?:({_QUOTED})\s*|([^,%]*))(,|%|$)")
_SIMPLE_CELL = r"""(?:'[^',\\]*+'|[^'",%]*+)"""
_SIMPLE_ROW = re.compile(rf"{_SIMPLE_CELL}(?:,{_SIMPLE_CELL})*+")
_OPEN_QUOTE = re.compile(r"""^(?:'[^']*|"[^"]*)$""")
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\x00- ,%{{}}]+")
"""As Weka cuts up a line: commas and spaces are alike, and a comment runs to the end."""
_LABELS = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}")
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
    builder, weighted = TableBuilder([feature.name for feature in features]), 0
    lines[start - 1] = lines[start - 1].strip()[len("@data") :].lstrip(", \t")  # The first row may follow at once.
    # A sparse row leaves out zeros, and for a label zero is the first one declared.
    zeros = ["0" if f.kind is Kind.NUMBER else next(iter(f.values), "?") for f in features]
    for number, raw in zip(numbers[start - 1 :], lines[start - 1 :], strict=True):
        if not number % BLOCK:
            progress("Reading the log", number / numbers[-1])
            limit_skipped(name, builder.skipped, len(builder.lines))
        line = raw.strip()
        if not line or line[0] == "%" or (line[0] == "@" and line.casefold() in header):
            continue
        if line[0] == "@" and _ATTRIBUTE.match(line):
            raise MimicError(f"{name}, line {number}: a second header declares other columns. Split the file there.")
        if "}" in line and (unweighted := _without_weight(line, len(features))):
            line, weighted = unweighted, weighted + 1
        cells = (
            DAMAGED if DAMAGE_MARK in line else _sparse(line, zeros) if line[0] == "{" else _dense(line, len(features))
        )
        if isinstance(cells, str):
            builder.skipped.append(SkippedLine(number, CUT_OFF if number == unended_line else cells))
        elif len(cells) == len(features):
            builder.add(number, cells)
        else:
            builder.skipped.append(SkippedLine(number, wrong_width(cells, len(features), ",", number == unended_line)))
    if weighted:
        builder.warnings.append(f"The weights of {count(weighted, 'row')} were left out: every pair counts once.")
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
        if listed := _LABELS.match(kind):
            labels = _labels(listed[1], lines, number)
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


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _labels(listed: str, lines: list[str], start: int) -> list[str]:
    """Spaces part labels as commas do, unless a row from line `start` on has the whole phrase as one of its cells."""
    labels = list(map(_unquoted, _tokens(listed)))
    cells = [cell.strip() for cell in _cells(listed)]
    phrases = {cell for cell in cells if cell not in labels and " " in cell}
    width = sum(line.lstrip()[:10].lower() == "@attribute" for line in lines) if phrases else 0
    for line in itertools.islice(lines, start, None) if phrases else ():
        if any(phrase in line for phrase in phrases) and not line.lstrip().startswith(("@", "%", "{")):
            row = _dense(line.strip(), width)
            if len(row) == width and not phrases.isdisjoint(map(str.strip, row)):
                return cells
    return labels


def _without_weight(line: str, width: int) -> str | None:
    """A row without the weight that follows it, as in `1,Wait,{0.5}`. None if it has no weight."""
    tokens = [token for token in _TOKEN.finditer(line) if token[0][0] != "%"]
    if len(tokens) < 4 or (tokens[-3][0], tokens[-1][0]) != ("{", "}") or parse_number(tokens[-2][0]) is None:
        return None
    return line[: tokens[-4].end()] if line[0] == "{" or len(tokens) - 3 >= width else None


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
    is_plain = len(cells) == width and "" not in cells and ", ," not in line
    if not is_plain and len(tokens := _tokens(line)) == width:
        return list(map(_unquoted, tokens))
    return cells[:-1] if len(cells) == width + 1 and not cells[-1].strip() else cells


def _sparse(line: str, zeros: list[str]) -> list[str] | str:
    *tokens, last = _tokens(line)
    if last != "}":
        return BROKEN_SPARSE
    places, values = tokens[1::2], tokens[2::2]
    # Where that does not pair up, a value may have spaces and no quotation marks, which Weka would refuse.
    is_paired = len(places) == len(values) and all(place.isdecimal() for place in places)
    body = ",".join(map(" ".join, zip(places, values, strict=True))) if is_paired else line[1:-1].strip()
    cells, done = list(zeros), 0
    while done < len(body):
        match = _SPARSE_CELL.match(body, done)
        if not match or int(match[1]) >= len(cells):
            return BROKEN_SPARSE
        cells[int(match[1])], done = _unquoted(match[2]), match.end()
    return cells
