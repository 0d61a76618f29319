"""A JSON list of records, bare or inside an object. The records are then read as JSON Lines are."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from mimica.core.errors import MimicError, Progress
from mimica.core.events import Skipped
from mimica.core.lenient_json import parse_json
from mimica.core.schema import Ints
from mimica.core.wording import listing
from mimica.readers import jsonl
from mimica.readers.brackets import BRACKETED, STRING
from mimica.readers.limits import limit_rows
from mimica.readers.table import BLOCK, CUT_OFF, Table

EXAMPLE = '[{"health": 82, "action": "Repair"}]'

_SPACE = re.compile(r"\s*+")
_COMMAS = re.compile(r"[\s,]*+")
_COMMAS_AND_LISTS = re.compile(r"[\s,\[\]]*+")
_LIST_START = re.compile(r"\[[\s\[]*+\{|\[\s*+(?:\]\s*+)?\Z")
_OBJECT_START = re.compile(r'\{\s*+["}]')
_OPENING = re.compile(rf"\{{\s*+({STRING})")
_MEMBER = re.compile(rf"({STRING})(?:\s*+:\s*+(\[[\s\[]*?(?=\[\s*\{{)|(?=\[\s*\{{)))?")
_LINE_AFTER_LINE = re.compile(r'\}[ \t]*+[\r\n]++\{ ?"')
_STATELESS = ("hello", "episode", "scene")
_VALIDATE = msgspec.json.Decoder(msgspec.Raw).decode


@dataclass
class _Records:
    """One list. A broken record is kept too, for the reader of records to say what is wrong with it."""

    key: str = ""
    starts: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    end: int = 0
    is_torn: bool = False
    """Whether the last runs on to the end of the file."""

    @property
    def has_pairs(self) -> bool:
        return any(map(_is_pair, map(_object, self.texts[:20])))


def recognises(suffix: str, text: str) -> bool:
    start = _after(_SPACE, text, 0)
    if text.startswith("[", start):
        is_json = suffix == ".json" or text[-64:].rstrip().replace(" ", "").endswith(("]]", "]\n]"))
        return bool(_LIST_START.match(text, start)) or (is_json and not jsonl.recognises("", text))
    return bool(_OBJECT_START.match(text, start)) and not _is_json_lines(text, start)


def _is_json_lines(text: str, start: int) -> bool:
    first = BRACKETED.match(text, start, start + jsonl.LONGEST_LINE)
    if first is None:
        head = text[start : start + jsonl.LONGEST_LINE]
        is_spread = bool(re.match(r"\{\s*\n", head))
        return not is_spread and (bool(_LINE_AFTER_LINE.search(head)) or not _has_list_of_records(head))
    if "\n" in first[0]:
        return bool(_LINE_AFTER_LINE.search(first[0]))
    if (following := _after(_COMMAS, text, first.end())) < len(text):
        return bool(re.search(r"[\r\n]", text[following - 2 : following + jsonl.LONGEST_LINE].rstrip()))
    only = _object(first[0])
    return not _is_by_column(only) and (_is_pair(only) or not _has_list_of_records(first[0]))


def _has_list_of_records(head: str) -> bool:
    """Whether an object has one, other than in a pair's state."""
    found = re.search(r'"\s*+:\s*+\[[\s\[]*+\{', head)
    return found is not None and not jsonl.has_states(head[: found.end()])


def read(text: str, name: str, progress: Progress) -> Table:
    records, warnings = _find_records(text, name, progress)
    limit_rows(name, len(records.texts), can_sample=False)
    numbers = _lines_of(records.starts, text)
    if share_lines := bool((np.diff(numbers) == 0).any()):
        numbers = np.arange(1, len(numbers) + 1)
    is_cut = records.is_torn and not _is_closed(text, records)
    table = jsonl.read_records(records.texts, text, name, progress, numbers, can_sample=False)
    # A column counted from the record's start would mislead.
    table.skipped = [
        Skipped(s.line, CUT_OFF if is_cut and s.line == numbers[-1] else re.sub(r" at column \d+", "", s.reason))
        for s in table.skipped
    ]
    if not is_cut and not _is_closed(text, records):
        warnings.append("The list of records is never closed, so the file may have been cut off.")
    if share_lines and table.skipped:
        warnings.append("The records do not each begin a line, so a skipped “line” is a record, counted from 1.")
    table.warnings += warnings
    return table


def _find_records(text: str, name: str, progress: Progress) -> tuple[_Records, list[str]]:
    start = _after(_SPACE, text, 0)
    if text[start] == "[":
        if not _LIST_START.match(text, start) and "{" not in text:
            raise MimicError(f"{name} is a JSON list, but not of records with names. Save it as {EXAMPLE}.")
        return _split(text, start, _COMMAS_AND_LISTS, progress), []
    first = BRACKETED.match(text, start)
    is_alone = first is None or not text.startswith("{", _after(_COMMAS, text, first.end()))
    only = _object(first[0]) if first and is_alone and not _has_list_of_records(text) else None
    if _is_by_column(only):
        raise MimicError(
            f"{name} holds its table column by column. Save it as a list of records, such as {EXAMPLE}; "
            'in pandas, that is orient="records".'
        )
    if not is_alone or _is_pair(only) or (jsonl.has_states(text) and not _has_list_of_records(text)):
        return _split(text, start, _COMMAS, progress), []
    return _only_list(_lists_inside(text, start, progress), name)


def _lists_inside(text: str, at: int, progress: Progress) -> list[_Records]:
    lists = []
    while member := _MEMBER.search(text, at):
        at = member.end()
        if member[2] is not None:
            lists.append(records := _split(text, at + 1, _COMMAS, progress))
            records.key, at = member[1][1:-1], records.end
            if member[2]:
                records.key = ""
    return lists


def _only_list(lists: list[_Records], name: str) -> tuple[_Records, list[str]]:
    likely = [records for records in lists if records.has_pairs] or lists
    if not likely or not all(records.key for records in likely):
        raise MimicError(f"{name} is one JSON document with no plain list of records in it. Save it as {EXAMPLE}.")
    if len(likely) > 1:
        keys = listing([f"“{records.key}”" for records in likely], most=5)
        raise MimicError(f"{name} has several lists of records: {keys}. Save the one with the play as its own file.")
    others = listing([f"“{records.key}”" for records in lists if records is not likely[0]], most=5)
    return likely[0], [f"The pairs were read from “{likely[0].key}”, and {others} left out."] if others else []


def _split(text: str, at: int, between: re.Pattern[str], progress: Progress) -> _Records:
    records, last_whole = _Records(), ""
    while (at := _after(between, text, at)) < len(text) and text[at] != "]":
        if not len(records.starts) % BLOCK:
            progress("Finding the records", at / len(text))
        if record := _whole_record(text, at):
            last_whole, end = record, at + len(record)
        else:
            end = _next_record(text, at, last_whole)
            record, records.is_torn = text[at:end].rstrip(", \t\r\n"), end == len(text)
        records.starts.append(at)
        records.texts.append(record)
        at = end
    records.end = at
    return records


def _whole_record(text: str, at: int) -> str:
    """The valid object that begins there, if one does."""
    if text[at] != "{" or not (match := BRACKETED.match(text, at)):
        return ""
    record = match[0]
    try:
        _VALIDATE(record)
    except (msgspec.DecodeError, ValueError):
        return "" if _object(record) is None else record
    return record


def _next_record(text: str, broken: int, last_whole: str) -> int:
    """Where reading can go on. An object inside the broken record must not be taken for a record."""
    keys = (_object(last_whole) or {}).keys()
    model = _OPENING.match(last_whole) or _OPENING.match(text, broken)
    for candidate in _OPENING.finditer(text, broken + 1):
        at = candidate.start()
        if text[max(0, at - 64) : at].rstrip().endswith(":"):
            continue
        opens_alike = model is not None and candidate[1] == model[1]
        found = _object(_whole_record(text, at))
        if opens_alike if found is None else _is_pair(found) or found.keys() == keys or (opens_alike and not keys):
            return at
    return len(text)


def _is_closed(text: str, records: _Records) -> bool:
    ending = "".join(text[-256:].split())
    if records.key:
        return records.end < len(text) or (records.is_torn and ending.endswith("}]}"))
    if text[_after(_SPACE, text, 0)] == "[":
        return ending.endswith("}]" if records.is_torn else "]")
    return not records.is_torn or ending.endswith("}")


def _lines_of(starts: list[int], text: str) -> Ints:
    ending = "\n" if "\n" in text else "\r"
    gaps = (text.count(ending, before, start) for before, start in zip([0, *starts], starts, strict=False))
    lines: Ints = 1 + np.cumsum(np.fromiter(gaps, int, len(starts)))
    return lines


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = parse_json(text)
    except MimicError:
        return None
    return value if isinstance(value, dict) else None


def _is_pair(record: dict[str, Any] | None) -> bool:
    """Or another message of the wire protocol."""
    if record is None:
        return False
    has_action = any(key.strip().casefold() == "action" for key in record)
    return has_action or isinstance(record.get("state"), dict | list) or record.get("type") in _STATELESS


def _is_by_column(record: dict[str, Any] | None) -> bool:
    """As pandas saves a table unless told otherwise: an entry for each row, under each column's name."""
    if not record or len(record) < 2 or "state" in record:
        return False
    if record.keys() >= {"columns", "data"}:
        return True
    shapes = {tuple(c) if isinstance(c, dict) else len(c) if isinstance(c, list) else None for c in record.values()}
    return len(shapes) == 1 and None not in shapes
