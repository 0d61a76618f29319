"""Which numbered lines each client has sent, so that a resent one is stored once."""

import zlib
from typing import Any

import msgspec

from mimica.data.play_events import DIGEST, Receipt
from mimica.protocol.messages import Message, PairMessage, Refusal, VerdictMessage

REFUSED = bytes(DIGEST)
_MAX_DEPTH = 40
_ENCODE = msgspec.msgpack.Encoder(order="deterministic").encode
_PLAIN_TYPES = {float, bool, str, type(None)}
_FIELDS_BEFORE_CHARACTER: dict[type, int] = {
    kind: kind.__struct_fields__.index("character") for kind in (PairMessage, VerdictMessage)
}
"""Sessions store digests, so a message with no character must keep the one that it had without that field."""


def digest_of(message: Message) -> bytes:
    """A message's checksum, never all zeros. It is the same whatever the order of keys, and for `3` and `3.0`."""
    fields = msgspec.structs.astuple(message)
    if (earlier := _FIELDS_BEFORE_CHARACTER.get(type(message))) and not fields[earlier]:
        fields = fields[:earlier]
    content = _ENCODE([each if type(each) in _PLAIN_TYPES else _plain(each, 1) for each in fields])
    return (zlib.crc32(content) or 1).to_bytes(DIGEST)


def _plain(value: Any, depth: int) -> Any:
    if type(value) in _PLAIN_TYPES:
        return value
    if type(value) is int:
        return float(value) if value.bit_length() < 1000 else None
    if isinstance(value, dict):
        if depth < _MAX_DEPTH and _PLAIN_TYPES.issuperset(map(type, value.values())):
            return value
        return {key: _plain(inner, depth + 1) for key, inner in value.items()} if depth < _MAX_DEPTH else None
    if isinstance(value, list | tuple):
        return [_plain(inner, depth + 1) for inner in value] if depth < _MAX_DEPTH else None
    return value


class Receipts:
    """The digests of one client's numbered lines."""

    def __init__(self, client: str, allows_gaps: bool = False) -> None:
        """`allows_gaps` is for a log, since nobody could be asked to send its missing lines again."""
        self.client, self._allows_gaps = client, allows_gaps
        self.acked = 0
        """The last `seq` that is durable."""
        self._digests = bytearray()
        self._after_gaps: dict[int, bytes] = {}
        self._sealed = 0

    @property
    def received(self) -> int:
        """The last `seq` that has no gap before it."""
        return len(self._digests) // DIGEST

    def restore(self, receipt: Receipt) -> None:
        """Take up a receipt that an earlier host stored."""
        # A salvaged session may have lost the receipts before this one.
        self._digests += REFUSED * (receipt.first_seq - 1 - self.received) + receipt.digests
        self.acked = self._sealed = self.received

    def is_new(self, seq: int, digest: bytes) -> bool:
        """Whether a line was not taken before. Refuses a gap, and other content under a used `seq`."""
        if (seq - 1) * DIGEST == len(self._digests) and not self._after_gaps:
            return True
        if seq > self.received + 1 and not self._allows_gaps:
            raise Refusal("gap", f"seq {self.received + 1} was expected, so lines are missing; resend from there")
        earlier = self._digests[(seq - 1) * DIGEST : seq * DIGEST] or self._after_gaps.get(seq)
        if earlier in (None, digest):
            return earlier is None
        used = "by a line that was refused" if earlier == REFUSED else "for other content"
        go_on = "" if self._allows_gaps else f"go on from seq {self.received + 1}, and "
        raise Refusal(
            "seq_conflict", f"its “seq” was already used {used}; {go_on}take a new client id for each run of the game"
        )

    def use(self, seq: int, digest: bytes = REFUSED) -> None:
        """Note that a `seq` is taken, unless it was before."""
        if (seq - 1) * DIGEST == len(self._digests) and seq not in self._after_gaps:
            self._digests += digest
        elif seq > self.received and self._allows_gaps:
            self._after_gaps.setdefault(seq, digest)

    def seal(self) -> Receipt | None:
        """A receipt for the lines since the last call, to be stored with them."""
        first, self._sealed = self._sealed, self.received
        digests = bytes(self._digests[first * DIGEST :])
        return Receipt(self.client, first + 1, digests) if digests else None
