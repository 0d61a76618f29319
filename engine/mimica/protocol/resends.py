"""Knowing a line that was sent again."""

import zlib
from typing import Any

import msgspec

from mimica.protocol.messages import HelloMessage, InvalidMessage, Message, ParsedLine, Refusal

DIGEST = 4
CONFLICT_IN_LOG = "its “seq” was already used for other content; have each run of the game take a new client id"
_DEEPEST = 40
_ENCODE = msgspec.msgpack.Encoder(order="deterministic").encode
_AS_THEY_ARE = {float, bool, str, type(None)}


def digest_of(message: Message) -> bytes:
    """The same however the line was spelled: its keys in any order, and `3` or `3.0`. Never all zeros."""
    fields = msgspec.structs.astuple(message)
    content = _ENCODE([each if type(each) in _AS_THEY_ARE else _plain(each, 1) for each in fields])
    return (zlib.crc32(content) or 1).to_bytes(DIGEST)


def _plain(value: Any, depth: int) -> Any:
    if type(value) in _AS_THEY_ARE:
        return value
    if type(value) is int:
        return float(value) if value.bit_length() < 1000 else None
    if isinstance(value, dict):
        if depth < _DEEPEST and _AS_THEY_ARE.issuperset(map(type, value.values())):
            return value
        return {key: _plain(inner, depth + 1) for key, inner in value.items()} if depth < _DEEPEST else None
    if isinstance(value, list | tuple):
        return [_plain(inner, depth + 1) for inner in value] if depth < _DEEPEST else None
    return value


class SeenInLog:
    """A log's numbered lines. A gap is no fault here, since nobody could be asked to resend."""

    def __init__(self) -> None:
        self._clients: dict[str, dict[int, bytes]] = {}
        self._current: dict[int, bytes] | None = None

    def is_new(self, parsed: ParsedLine) -> bool:
        """Give it every line in turn. Refuses other content under a used `seq`."""
        if isinstance(message := parsed.message, HelloMessage):
            self._current = None if message.client is None else self._clients.setdefault(message.client, {})
        if parsed.seq is None or self._current is None or isinstance(message, InvalidMessage):
            return True
        if parsed.seq not in self._current:
            self._current[parsed.seq] = digest_of(message)
            return True
        if self._current[parsed.seq] != digest_of(message):
            raise Refusal("seq_conflict", CONFLICT_IN_LOG)
        return False
