"""A JSON list of records, bare or inside an object. The records are then read as JSON Lines are.

Records are numbered by their line, or in order where several share a line. Two lists of pairs, a layout by columns,
rows without names and pairs nested in episodes are refused.
"""

import re
from typing import Any

import numpy as np

from mimica.data.events import SkippedLine
from mimica.data.schema import Ints
from mimica.data.wording import listing
from mimica.readers import jsonl, limits
from mimica.readers.json_records import (
    BRACKETED,
    COMMAS,
    COMMAS_AND_LISTS,
    SPACE,
    Records,
    after,
    lists_inside,
    mentions_action,
    object_in,
    split_records,
)
from mimica.readers.reader import DocumentReader
from mimica.readers.table import CUT_OFF, Table
from mimica.readers.text import SNIFF_LENGTH, Text
from mimica.util.errors import MimicError, Progress, silent

EXAMPLE = '[{"health": 82, "action": "Repair"}]'

_LIST_START = re.compile(r"\[[\s\[]*+\{|\[\s*+(?:\]\s*+)?\Z")
_OBJECT_START = re.compile(r'\{\s*+["}]')
_LINE_AFTER_LINE = re.compile(r'\}[ \t]*+[\r\n]++\{ ?"')


def recognises(suffix: str, text: str) -> bool:
    start = after(SPACE, text, 0)
    if text.startswith("[", start):
        is_json = suffix == ".json" or text[-64:].rstrip().replace(" ", "").endswith(("]]", "]\n]"))
        return bool(_LIST_START.match(text, start)) or (is_json and not jsonl.recognises("", text))
    return bool(_OBJECT_START.match(text, start)) and not _is_json_lines(text, start)


def _is_json_lines(text: str, start: int) -> bool:
    head = text[start : start + jsonl.LONGEST_LINE]
    if (first := BRACKETED.match(head)) is None:
        is_one_line = not re.search(r"[\r\n]", head.rstrip())
        if re.match(r"\{\s*\n", head) or (is_one_line and "}{" in head):
            return False
        return bool(_LINE_AFTER_LINE.search(head)) or not _wraps_records(head)
    if "\n" in first[0]:
        return bool(_LINE_AFTER_LINE.search(first[0]))
    if after(COMMAS, head, first.end()) < len(head):
        return bool(re.search(r"[\r\n]", head.rstrip()))
    return not _is_by_column(object_in(head)) and not _wraps_records(head)


def _wraps_records(head: str) -> bool:
    """Whether an object that begins so holds the log's records, and is not itself one."""
    found = re.search(r'"\s*+:\s*+\[[\s\[]*+\{', head)
    if found is None or jsonl.has_states(head[: found.end()]):
        return False
    return not mentions_action(head) or any(r.has_pairs or _hides_pairs(r) for r in lists_inside(head))


def _hides_pairs(records: Records) -> bool:
    """Whether the records are not pairs, but episodes or the like that hold lists of them."""
    inner = (found for record in records.texts[:3] for found in lists_inside(record[:SNIFF_LENGTH]))
    return not records.has_pairs and any(found.has_pairs for found in inner)


def row_marker(head: str) -> tuple[bytes, float] | None:
    """How each record begins, if the first ones begin alike and nothing inside them does."""
    start, head = after(SPACE, head, 0), head[:SNIFF_LENGTH]
    lists = (
        [split_records(head, start, COMMAS_AND_LISTS, silent)] if head.startswith("[", start) else lists_inside(head)
    )
    records = max((each.texts[:-1] for each in lists), key=len, default=[])
    opening = re.match(r'\{\s*(?:"[^"]*"|\})', records[0]) if records else None
    return (opening[0].encode(), 1) if opening and all(text.count(opening[0]) == 1 for text in records) else None


def read(log: Text, name: str, progress: Progress) -> Table:
    text = log.whole()
    records, warnings = _find_records(text, name, progress)
    if _hides_pairs(records):
        raise MimicError(f"{name} has its pairs in lists inside other records. Save them as one list: {EXAMPLE}.")
    limits.limit_rows(name, len(records.texts), can_sample=False)
    numbers = _lines_of(records.starts, text)
    if len(longest := max(records.texts, key=len, default="")) > limits.MAX_LINE:
        raise limits.too_long(name, int(numbers[records.texts.index(longest)]), "record")
    if share_lines := bool((np.diff(numbers) == 0).any()):
        numbers = np.arange(1, len(numbers) + 1)
    is_cut = records.is_cut_off and not _is_closed(text, records)
    table = jsonl.read_list(records.texts, text, name, progress, numbers)
    # A column counted from the record's start would mislead.
    table.skipped = [
        SkippedLine(s.line, CUT_OFF if is_cut and s.line == numbers[-1] else re.sub(r" at column \d+", "", s.reason))
        for s in table.skipped
    ]
    if not is_cut and not _is_closed(text, records):
        warnings.append("The list of records is never closed, so the file may have been cut off.")
    if share_lines and table.skipped:
        warnings.append("The records do not each begin a line, so a skipped “line” is a record, counted from 1.")
    table.warnings += warnings
    return table


READER = DocumentReader((".json",), recognises, read, row_marker)


def _find_records(text: str, name: str, progress: Progress) -> tuple[Records, list[str]]:
    start = after(SPACE, text, 0)
    if text[start] == "[":
        if not _LIST_START.match(text, start) and "{" not in text:
            raise MimicError(f"{name} is a JSON list, but not of records with names. Save it as {EXAMPLE}.")
        return split_records(text, start, COMMAS_AND_LISTS, progress), []
    first = BRACKETED.match(text, start)
    is_alone = first is None or not text.startswith("{", after(COMMAS, text, first.end()))
    if is_alone and _wraps_records(text[: jsonl.LONGEST_LINE]):
        return _only_list(list(lists_inside(text, start, progress)), name)
    if first and is_alone and _is_by_column(object_in(first[0])):
        raise MimicError(
            f"{name} holds its table column by column. Save it as a list of records, such as {EXAMPLE}; "
            'in pandas, that is orient="records".'
        )
    if is_alone and first and not mentions_action(text) and not jsonl.has_states(text):
        raise MimicError(f"{name} is one JSON object, with no action and no list of records. Save it as {EXAMPLE}.")
    return split_records(text, start, COMMAS, progress), []


def _only_list(lists: list[Records], name: str) -> tuple[Records, list[str]]:
    likely = [records for records in lists if records.has_pairs] or lists
    if not likely or any(records.is_nested for records in likely):
        raise MimicError(f"{name} is one JSON document with no plain list of records in it. Save it as {EXAMPLE}.")
    if len(likely) > 1:
        keys = listing([f"“{records.key}”" for records in likely], most=5)
        raise MimicError(f"{name} has several lists of records: {keys}. Save the one with the play as its own file.")
    others = listing([f"“{records.key}”" for records in lists if records is not likely[0]], most=5)
    return likely[0], [f"The pairs were read from “{likely[0].key}”, and {others} left out."] if others else []


def _is_closed(text: str, records: Records) -> bool:
    ending = "".join(text[-256:].split()).rstrip("`")
    if records.key:
        return records.end < len(text) or (records.is_cut_off and ending.endswith("}]}"))
    if text[after(SPACE, text, 0)] == "[":
        return ending.endswith("}]" if records.is_cut_off else "]")
    return not records.is_cut_off or ending.endswith("}")


def _lines_of(starts: list[int], text: str) -> Ints:
    ending = "\n" if "\n" in text else "\r"
    gaps = (text.count(ending, before, start) for before, start in zip([0, *starts], starts, strict=False))
    lines: Ints = 1 + np.cumsum(np.fromiter(gaps, int, len(starts)))
    return lines


def _is_by_column(record: dict[str, Any] | None) -> bool:
    """Whether an object holds a table column by column, as pandas saves one unless told otherwise."""
    if not record or len(record) < 2 or "state" in record:
        return False
    if record.keys() >= {"columns", "data"}:
        return True
    shapes = {tuple(c) if isinstance(c, dict) else len(c) if isinstance(c, list) else None for c in record.values()}
    return len(shapes) == 1 and None not in shapes
