"""The lines of a JSON Lines log that repeat a `seq`, as a game's do after it reconnects."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from mimica.data.lenient_json import parse_json_line
from mimica.data.schema import Ints
from mimica.protocol.messages import HelloMessage, InvalidMessage, ParsedLine
from mimica.protocol.parsing import NUMBERED, understand
from mimica.protocol.resends import digest_of
from mimica.util.errors import MimicError


class _Numbered(msgspec.Struct, gc=False):
    seq: int | None = None
    type: str = "pair"


_DECODE = msgspec.json.Decoder(_Numbered).decode
_SEQ = re.compile(r'"seq"\s*:\s*"?(\d+)')


class Seqs:
    """A quick look at a log's text, since most never repeat a `seq`."""

    def __init__(self) -> None:
        self._found: list[Ints] = []

    def note(self, text: str) -> None:
        if '"seq"' in text:
            self._found.append(np.array(list(map(hash, _SEQ.findall(text))), np.int64))

    def repeat(self) -> bool:
        return bool(self._found) and not np.diff(np.sort(np.concatenate(self._found))).all()


def resent_lines(lines: Iterable[str]) -> dict[int, bool]:
    """Their numbers from 1, and whether each says the same as before. Only lines that repeat are read in full."""
    clients: dict[str, dict[int, str]] = {}
    seen: dict[int, str] | None = None
    resent = {}
    for number, line in enumerate(lines, 1):
        head: _Numbered | ParsedLine
        try:
            head = _DECODE(line)
        except (ValueError, RecursionError, msgspec.DecodeError):
            head = _heard(line)
        if head.type == "hello":
            if isinstance(hello := _heard(line).message, HelloMessage):
                seen = None if hello.client is None else clients.setdefault(hello.client, {})
        elif seen is not None and (seq := head.seq) is not None and head.type in NUMBERED:
            if seq not in seen or isinstance(first := _heard(seen[seq]).message, InvalidMessage):
                seen[seq] = line
            elif not isinstance(again := _heard(line).message, InvalidMessage):
                resent[number] = digest_of(first) == digest_of(again)
    return resent


def _heard(line: str) -> ParsedLine:
    fields: Any
    try:
        fields = parse_json_line(line)
    except MimicError:
        fields = None
    return understand(fields if isinstance(fields, dict) else {})
