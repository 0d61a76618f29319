"""A recorded log, as the messages that a game would have sent."""

import heapq
import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from mimica.data.action_forms import values_by_position
from mimica.data.inference import declaration_of
from mimica.data.lenient_json import parse_json_line
from mimica.data.pair_table import FLAGS, Mark, PairTable
from mimica.data.schema import Kind
from mimica.ingest.resends import find_resends
from mimica.readers import Log
from mimica.readers.text import DAMAGE_MARK, Text
from mimica.util.errors import MimicError

Numbered = tuple[int, dict[str, Any]]
"""A line of the log, and its message."""

_TYPED = re.compile(r'"type"\s*:\s*"(ask|verdict|episode|scene)"')


def pair_message(pairs: PairTable, row: int) -> dict[str, Any]:
    t = float(pairs.t[row])
    message = {
        "state": {column.name: column.value_as_sent(row) for column in pairs.columns},
        "action": pairs.action_at(row),
        "t": t if math.isfinite(t) else None,
        "agent": pairs.agent.value(row),
        "context": pairs.context.value(row),
        "character": pairs.character.value(row) if pairs.character else None,
        "role": "companion" if pairs.has_mark(row, Mark.COMPANION) else None,
    } | {name: pairs.has_mark(row, mark) or None for name, mark in FLAGS.items()}
    return {name: value for name, value in message.items() if value is not None}


def features_of(log: Log) -> list[dict[str, Any]]:
    """A hello's declarations of the features whose values alone might give them another kind."""
    columns = log.pairs.without([*log.ignore, log.character_column or ""]).columns
    return [declaration_of(each.feature) for each in columns if each.feature.kind is Kind.CATEGORY or each.other_kinds]


def parts_of(log: Log) -> list[dict[str, Any]]:
    """A hello's declarations of the parts whose kinds the log declares. A game's lone part is called "action"."""
    shape = log.pairs.shape
    return [{"name": name if shape.is_nested else "action", "kind": kind.value} for name, kind in shape.kinds]


def pair_messages(log: Log) -> Iterator[Numbered]:
    """A pair message for each of a log's pairs, with its line number."""
    pairs = log.pairs.without(log.ignore)
    named = {"character_column": log.character_column} if log.character_column else {}
    unnamed = values_by_position(pairs)
    for row, line in enumerate(log.lines.tolist()):
        # With the names of its parts, which the session may join in another order.
        action = unnamed[row] if row in unnamed else pairs.shape.value(pairs.action_at(row), as_written=True)
        yield line, pair_message(pairs, row) | {"action": action} | named


def with_action_from(keys: Sequence[str], text: str) -> str:
    """JSON lines, with some keys beside `state` as each one's action. Any other line stays as it is."""

    def changed(line: str) -> str:
        try:
            fields = None if DAMAGE_MARK in line else parse_json_line(line)
        except MimicError:
            return line
        if not isinstance(fields, dict) or "state" not in fields:
            return line
        found = {name: value for key in keys for name, value in fields.items() if name.casefold() == key.casefold()}
        action = found if len(keys) > 1 else next(iter(found.values()), None)
        return json.dumps(fields | {"action": action}) if found else line

    return "\n".join(map(changed, text.split("\n"))) if keys else text


def other_messages(log: Log) -> Iterator[Numbered]:
    """The log's ask, verdict, episode and scene lines, without `seq` and `decision`, which were another session's."""
    try:
        whole = Text(log.data, log.name).whole()
    except MimicError:
        return  # A binary format, which holds only pairs.
    lines = whole.split("\n")
    again = find_resends(lines)
    for line, text in enumerate(lines, 1):
        if line not in again and (found := _TYPED.search(text)):
            try:
                message = parse_json_line(text)
            except MimicError:
                continue
            if isinstance(message, dict) and message.get("type") == found[1]:
                yield line, {name: value for name, value in message.items() if name not in ("seq", "decision")}


def all_messages(log: Log) -> Iterator[Numbered]:
    return heapq.merge(pair_messages(log), other_messages(log), key=lambda numbered: numbered[0])
