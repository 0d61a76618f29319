"""Which numbered lines each client has sent, so that a resent one is stored once."""

import zlib
from typing import Any

import msgspec

from mimica.core.play import Receipt
from mimica.protocol.messages import Message, Refusal

DIGEST = 4
REFUSED = bytes(DIGEST)


def digest_of(message: Message) -> bytes:
    """The same however the line was spelled: its keys in any order, and `3` or `3.0`."""
    content = msgspec.msgpack.encode(_plain(msgspec.structs.astuple(message), 0), order="deterministic")
    return (zlib.crc32(content) or 1).to_bytes(DIGEST)


def _plain(value: Any, depth: int) -> Any:
    if type(value) is int:
        return float(value) if value.bit_length() < 1000 else None
    if isinstance(value, dict):
        return {key: _plain(inner, depth + 1) for key, inner in value.items()} if depth < 40 else None
    if isinstance(value, list | tuple):
        return [_plain(inner, depth + 1) for inner in value] if depth < 40 else None
    return value


class Receipts:
    """One client's."""

    def __init__(self, client: str) -> None:
        self.client = client
        self.acked = 0
        """The last `seq` that is durable."""
        self._digests = bytearray()
        self._sealed = 0

    @property
    def received(self) -> int:
        return len(self._digests) // DIGEST

    def restore(self, receipt: Receipt) -> None:
        # A salvaged session may have lost the receipts before this one.
        self._digests += REFUSED * (receipt.first_seq - 1 - self.received) + receipt.digests
        self.acked = self._sealed = self.received

    def is_new(self, seq: int, digest: bytes) -> bool:
        """False for a line that was taken before. Refuses a gap, and other content under a used `seq`."""
        if seq > self.received + 1:
            raise Refusal("gap", f"seq {self.received + 1} was expected, so lines are missing; resend from there")
        if seq == self.received + 1:
            return True
        earlier = self._digests[(seq - 1) * DIGEST : seq * DIGEST]
        if earlier == digest:
            return False
        used = "by a line that was refused" if earlier == REFUSED else "for other content"
        raise Refusal(
            "seq_conflict",
            f"that seq was already used {used}; go on from seq {self.received + 1}, "
            "and take a new client id for each run of the game",
        )

    def use(self, seq: int, digest: bytes = REFUSED) -> None:
        if seq == self.received + 1:
            self._digests += digest

    def seal(self) -> Receipt | None:
        """For the lines since the last call, to be stored with them."""
        first, self._sealed = self._sealed, self.received
        return (
            Receipt(self.client, first + 1, bytes(self._digests[first * DIGEST :])) if self.received > first else None
        )
