"""Exported verdicts. A row's record is the verdict, and the rest of the row is for people.

In CSV and ARFF, the column `mimic:verdict` holds a `VerdictRecord` as JSON. In JSON Lines, a row has that as its
`type`, and has `verdict`, `action`, `instead`, `reach`, `state` and `record`. A record's verdict has no row or
decision, and its `id` gives the order. If any row is damaged or was typed in, nothing is imported.
"""

import math
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from mimica.data.column_mapping import Names
from mimica.data.column_names import folded
from mimica.data.events import Verdict
from mimica.data.lenient_json import parse_json
from mimica.data.values import State, action_text, as_number
from mimica.data.wording import count, listing
from mimica.readers import arff, delimited, jsonl
from mimica.readers.headings import OWN
from mimica.readers.table import Table
from mimica.readers.text import Text
from mimica.util.errors import MimicError, silent

VERSION = 1
MARK = f"{OWN}verdict"
"""The name of a table's column of records, and the type of a JSON line."""
WORDS = ("verdict", "action", "instead", "reach")
STATE = "state: "
LOOKED_AT = 2**20
"""Bytes, which is room for the widest header."""
SHOWN_DIGITS = 1e-4
"""A spreadsheet saves a number as it shows it, so a change under this share is no edit."""


class VerdictRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    version: int
    given: Verdict
    words: int
    """The `checksum` of the row's words, by which an edit is noticed."""
    trained: bool = False
    """Its reinforcement pair had been trained on."""
    names: Names = ()
    action_names: Names = ()
    """As in the session's `ColumnMapping`, since another session may call the same things otherwise."""
    parts: tuple[str, ...] = ()
    """The order of a whole action's cells, if it has several."""


class _Row(NamedTuple):
    line: int
    record: Any
    words: list[str | None]
    state: Mapping[str, Any]


def checksum(words: Iterable[str | None]) -> int:
    """Of their letters and digits alone, which saving from a spreadsheet leaves as they were."""
    return zlib.crc32("|".join(re.sub(r"\W", "", text or "").casefold() for text in words).encode())


def is_marked(head: bytes, mark: str) -> bool:
    return mark.encode() in head[:LOOKED_AT].replace(b"\0", b"").lower()  # UTF-16 has zeros between the letters.


def read_records(text: Text, name: str) -> tuple[list[VerdictRecord], list[str]]:
    """Every record, the oldest first, and any warning."""
    whole = text.whole()
    if jsonl.recognises("", whole):
        rows = list(_json_rows(whole, name))
    else:
        rows = list(_table_rows((arff if arff.recognises("", whole) else delimited).read(text, name, silent), name))
    if not rows:
        raise MimicError(f"{name} has no verdicts left in it. Export them again.")
    records = [_record(row, name) for row in rows]
    edited = [str(row.line) for row, record in zip(rows, records, strict=True) if _was_edited(row, record)]
    warning = (
        f"{name} was edited on {count(len(edited), 'line')} ({listing(edited, most=5)}). Edits are not read, so "
        "those verdicts are as they were exported. To change one, remove it from the session and give it again."
    )
    return sorted(records, key=lambda each: each.given.id), [warning] if edited else []


def _unusable(name: str, line: int, reason: object) -> MimicError:
    return MimicError(f"{name}, line {line}: {reason}. No verdict was added. Delete that line, or export them again.")


def _json_rows(text: str, name: str) -> Iterator[_Row]:
    for line, written in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not written.strip():
            continue
        try:
            row = parse_json(written)
        except MimicError as error:
            raise _unusable(name, line, error) from None
        if not isinstance(row, dict) or row.get("type") != MARK:
            raise _unusable(name, line, "it is not an exported verdict")
        state = row["state"] if isinstance(row.get("state"), dict) else {}
        yield _Row(line, row.get("record"), [action_text(row.get(key)) for key in WORDS], state)


def _table_rows(table: Table, name: str) -> Iterator[_Row]:
    if table.skipped:
        raise _unusable(name, table.skipped[0].line, table.skipped[0].reason)
    columns = {folded(column.name): column for column in table.pairs.columns}
    if MARK not in columns:
        raise MimicError(f"{name} has no column called “{MARK}”, which holds the verdicts. Export them again.")
    records, *words = (
        table.written(columns[key]).texts() if key in columns else [None] * len(table.lines) for key in (MARK, *WORDS)
    )
    for row, line in enumerate(table.lines.tolist()):
        try:
            record = parse_json(records[row] or "null")
        except MimicError as error:
            raise _unusable(name, line, f"its record was changed or cut short, and {error}") from None
        state = {key.removeprefix(STATE): its for key, its in table.pairs.state(row).items() if key.startswith(STATE)}
        yield _Row(line, record, [column[row] for column in words], state)


def _record(row: _Row, name: str) -> VerdictRecord:
    if not isinstance(row.record, dict):
        raise _unusable(name, row.line, "it has no record of a verdict, and one cannot be typed in")
    if isinstance(version := row.record.get("version"), int) and version > VERSION:
        raise MimicError(
            f"{name} was written by a newer version of Mimic (format {version}; this one reads up to {VERSION}). "
            "Upgrade Mimic to import it."
        )
    try:
        record = msgspec.convert(row.record, VerdictRecord)
    except msgspec.ValidationError as error:
        raise _unusable(name, row.line, f"its record was changed ({error})") from None
    if not is_sound(record.given):
        raise _unusable(name, row.line, "its record was changed into a verdict that cannot be given")
    return record


def is_sound(verdict: Verdict) -> bool:
    if verdict.instead is not None and verdict.barred in (None, verdict.instead):
        return False
    return all(map(str.strip, verdict.actions_named)) and all(value == value for value in verdict.state.values())


def _was_edited(row: _Row, record: VerdictRecord) -> bool:
    state: State = record.given.state
    return checksum(row.words) != record.words or not all(
        _looks_the_same(action_text(shown), action_text(state[name]))
        for name, shown in row.state.items()
        if name in state
    )


def _looks_the_same(shown: str | None, exact: str | None) -> bool:
    return folded(shown or "") == folded(exact or "") or math.isclose(
        as_number(shown), as_number(exact), rel_tol=SHOWN_DIGITS
    )
