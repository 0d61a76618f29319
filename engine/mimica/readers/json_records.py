"""Cutting a JSON text into its records without parsing it whole, so that a broken one costs only itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from mimica.data.lenient_json import parse_json
from mimica.data.values import MAX_NESTING
from mimica.readers.table import BLOCK
from mimica.readers.text import SNIFF_LENGTH
from mimica.util.errors import MimicError, Progress, silent

STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'


def _bracketed(depth: int) -> str:
    """A pattern for an object or list. The bound on depth keeps unclosed brackets from each searching the rest."""
    plain, inner = r'[^"\[\]{}]*+', f"|{_bracketed(depth - 1)}" if depth else ""
    return rf"[\[{{]{plain}(?:(?:{STRING}{inner}){plain})*+[\]}}]"


BRACKETED = re.compile(_bracketed(MAX_NESTING + 2))
_COMMENT = r"(?://|#|```)[^\r\n]*+"
SPACE = re.compile(rf"(?:\s++|{_COMMENT})*+")
COMMAS = re.compile(rf"(?:[\s,]++|{_COMMENT})*+")
COMMAS_AND_LISTS = re.compile(rf"(?:[\s,\[\]]++|{_COMMENT})*+")

_OPENING = re.compile(rf"\{{\s*+({STRING})")
# A string that is never closed is passed over, or each quotation mark in it would search the rest.
_MEMBER = re.compile(rf"({STRING})(?:\s*+:\s*+((?:\[\s*+)++)(?=\{{))?|\"[^\n]*+")
_ACTION = re.compile(r'"action"\s*+:', re.IGNORECASE)
_STATELESS = ("hello", "episode", "scene")
_VALIDATE = msgspec.json.Decoder(msgspec.Raw).decode


@dataclass
class Records:
    """The records of one list, as text. A broken record is kept too, so that it can be listed with its fault."""

    key: str = ""
    starts: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    end: int = 0
    is_nested: bool = False
    """Whether it is the first of a list of lists."""
    is_cut_off: bool = False
    """Whether the last runs on to the end of the file."""

    @property
    def has_pairs(self) -> bool:
        return any(map(_is_pair, map(object_in, self.texts[:20])))


def lists_inside(text: str, at: int = 0, progress: Progress = silent) -> Iterator[Records]:
    """The lists of objects that an object holds, at any depth but not inside one another."""
    while member := _MEMBER.search(text, at):
        at = member.end()
        if member[2]:
            records = split_records(text, at, COMMAS, progress)
            records.key, records.is_nested, at = member[1][1:-1], member[2].count("[") > 1, records.end
            yield records


def mentions_action(text: str, at: int = 0) -> bool:
    return bool(_ACTION.search(text, at, at + SNIFF_LENGTH))


def split_records(text: str, at: int, between: re.Pattern[str], progress: Progress) -> Records:
    records, last_whole = Records(), ""
    while (at := after(between, text, at)) < len(text) and text[at] != "]":
        if not len(records.starts) % BLOCK:
            progress("Finding the records", at / len(text))
        if record := _whole_record(text, at):
            last_whole, end = record, at + len(record)
        else:
            end = _next_record(text, at, last_whole)
            record, records.is_cut_off = text[at:end].rstrip(", \t\r\n"), end == len(text)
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
        return "" if object_in(record) is None else record
    return record


def _next_record(text: str, broken: int, last_whole: str) -> int:
    """Where reading can go on. An object inside the broken record must not be taken for a record."""
    keys = (object_in(last_whole) or {}).keys()
    model = _OPENING.match(last_whole) or _OPENING.match(text, broken)
    is_unsure = not keys and not mentions_action(text, broken)
    for candidate in _OPENING.finditer(text, broken + 1):
        at = candidate.start()
        if text[max(0, at - 64) : at].rstrip().endswith(":"):
            continue
        opens_alike = model is not None and candidate[1] == model[1]
        found = object_in(_whole_record(text, at))
        if opens_alike if found is None else _is_pair(found) or found.keys() == keys or (opens_alike and is_unsure):
            return at
    return len(text)


def after(pattern: re.Pattern[str], text: str, at: int) -> int:
    """The position after whatever `pattern` matches at `at`."""
    match = pattern.match(text, at)
    return match.end() if match else at


def object_in(text: str) -> dict[str, Any] | None:
    try:
        value = parse_json(text)
    except MimicError:
        return None
    return value if isinstance(value, dict) else None


def _is_pair(record: dict[str, Any] | None) -> bool:
    """Whether a record is a pair, or another message of the wire protocol."""
    if record is None:
        return False
    has_action = any(key.strip().casefold() == "action" for key in record)
    return has_action or isinstance(record.get("state"), dict | list) or record.get("type") in _STATELESS
