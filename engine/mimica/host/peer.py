"""What a host knows of each connection or followed log, and sending replies to it."""

import asyncio
import time
from collections import Counter
from collections.abc import Hashable
from typing import Any

import msgspec

from mimica.ingest.agent_registry import Game
from mimica.ingest.stream import Stream
from mimica.protocol.framing import Framer

MAX_UNREAD_BYTES = 2**20
"""Bytes of replies that are kept for a game that does not read them."""

_ENCODE = msgspec.json.Encoder().encode


class Peer:
    """One source of lines. With no `transport` it is a followed log, whose asks were answered long ago."""

    def __init__(self, name: str, transport: asyncio.Transport | None, stream: Stream, lines_before: int = 0) -> None:
        self.name, self.transport, self.stream = name, transport, stream
        self.framer = Framer(lines_before, from_network=transport is not None)
        self.since = time.monotonic()
        self.greeted = self.is_control = False
        self.listens = False
        """Whether it has shown that it reads. Until then it gets no reply: closing on an unread one loses pairs."""
        self.owed_ack = self.must_resend = False
        self.unsent = 0
        """Replies that were dropped since it last read."""
        self.waits = 0
        """How many of its requests are still being worked on."""
        self.finished = False
        self.refusals: Counter[str] = Counter()
        self._holds: set[Hashable] = set()

    @property
    def game(self) -> Game:
        return self.stream.game

    @property
    def is_log(self) -> bool:
        return self.transport is None

    @property
    def is_open(self) -> bool:
        return self.transport is None or not self.transport.is_closing()

    def send(self, reply: dict[str, Any], rare: bool = False) -> bool:
        """Send a reply, and return whether it fitted. A `rare` one has extra room, so decisions cannot crowd it out."""
        if not (self.transport and self.listens and self.is_open):
            return False
        if self.transport.get_write_buffer_size() > MAX_UNREAD_BYTES * (2 if rare else 1):
            self.unsent += 1
            return False
        self.transport.write(_ENCODE(reply) + b"\n")
        return True

    def acknowledge(self) -> None:
        """Send an ack, or owe one if there is no room. Acks are cumulative, so only the latest matters."""
        if receipts := self.stream.receipts:
            self.owed_ack = not self.send({"type": "ack", "seq": receipts.acked})

    def hold_reading(self, reason: Hashable) -> None:
        """Read no more from the game until every reason has been released."""
        self._holds.add(reason)
        if self.transport:
            self.transport.pause_reading()

    def release_reading(self, reason: Hashable) -> None:
        if reason in self._holds:
            self._holds.remove(reason)
            if self.transport and not self._holds:
                self.transport.resume_reading()

    def close(self) -> None:
        if self.transport:
            self.transport.close()
