"""One source of lines: a connection, or a log that is followed."""

import time
from collections import Counter
from collections.abc import Hashable
from typing import Any, Protocol

import msgspec

from mimica.ingest.agent_registry import Game
from mimica.ingest.stream import Stream
from mimica.protocol.framing import Framer

MOST_UNREAD = 2**20
"""Bytes of replies that are kept for a game that does not read them."""

_ENCODE = msgspec.json.Encoder().encode


class Outlet(Protocol):
    def write(self, data: bytes) -> None: ...
    def get_write_buffer_size(self) -> int: ...
    def is_closing(self) -> bool: ...
    def close(self) -> None: ...
    def pause_reading(self) -> None: ...
    def resume_reading(self) -> None: ...


class Peer:
    def __init__(self, name: str, outlet: Outlet | None, stream: Stream, lines_before: int = 0) -> None:
        """With no `outlet` it is a log, whose asks were answered long ago."""
        self.name, self.outlet, self.stream = name, outlet, stream
        self.framer = Framer(lines_before, from_network=outlet is not None)
        self.since = time.monotonic()
        self.greeted = self.is_tool = False
        self.listens = False
        """Until it shows that it reads, nothing is written: closing on an unread reply would lose its last pairs."""
        self.owed_ack = self.must_resend = False
        self.unsent = 0
        """Replies that were dropped since it last read."""
        self.waits = 0
        """Its requests that are still being worked on."""
        self.finished = False
        self.refusals: Counter[str] = Counter()
        self._holds: set[Hashable] = set()

    @property
    def game(self) -> Game:
        return self.stream.game

    @property
    def is_log(self) -> bool:
        return self.outlet is None

    @property
    def is_open(self) -> bool:
        return self.outlet is None or not self.outlet.is_closing()

    def send(self, reply: dict[str, Any], rare: bool = False) -> bool:
        """A `rare` reply has room of its own, so that a flood of decisions cannot crowd it out."""
        if not (self.outlet and self.listens and self.is_open):
            return False
        if self.outlet.get_write_buffer_size() > MOST_UNREAD * (2 if rare else 1):
            self.unsent += 1
            return False
        self.outlet.write(_ENCODE(reply) + b"\n")
        return True

    def acknowledge(self) -> None:
        """Acknowledgements are cumulative, so one that finds no room is simply owed."""
        if receipts := self.stream.receipts:
            self.owed_ack = not self.send({"type": "ack", "seq": receipts.acked})

    def hold_reading(self, reason: Hashable) -> None:
        """Read no more from the game until every reason has been released."""
        self._holds.add(reason)
        if self.outlet:
            self.outlet.pause_reading()

    def release_reading(self, reason: Hashable) -> None:
        if reason in self._holds:
            self._holds.remove(reason)
            if self.outlet and not self._holds:
                self.outlet.resume_reading()

    def close(self) -> None:
        if self.outlet:
            self.outlet.close()
