"""Following a log that is still being written. It is only ever read, and only by finished lines."""

import asyncio
import codecs
import contextlib
import os
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from mimica.core.errors import MimicError
from mimica.core.play import Followed
from mimica.host.hub import Hub
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.host.retelling import pair_messages
from mimica.protocol.framing import MAX_LINE, Line
from mimica.protocol.messages import Refusal
from mimica.protocol.parsing import understand
from mimica.readers import jsonl, table_of_text
from mimica.readers.text import encoding_of

POLL = 0.05
PIECE = 32 * 1024
SAMPLED = 4096
"""Bytes at each end of what was read, by which the same log is known again."""
ROWS_OF_CONTEXT = 32


def fingerprint(file: BinaryIO, offset: int) -> int:
    ends = []
    for start in (0, max(offset - SAMPLED, 0)):
        file.seek(start)
        ends.append(file.read(min(SAMPLED, offset)))
    return zlib.crc32(b"".join(ends))


@dataclass
class _Run:
    """One file, from its start or from where an earlier host left it."""

    peer: Peer
    place: Followed
    identity: os.stat_result
    encoding: str = ""
    is_table: bool = False
    head: list[str] = field(default_factory=list)
    """A table's header and first rows, without which later rows could not be read."""


class Follower:
    def __init__(
        self,
        place: Followed,
        columns: tuple[Sequence[str], Sequence[str]],
        hub: Hub,
        recorder: Recorder,
        say: Callable[[str], None],
    ) -> None:
        """`columns` are a table's action columns, and those to leave out."""
        self.waiting_for: str | None = None
        self._path, self._place, self._columns = Path(place.path), place, columns
        self._hub, self._recorder, self._say = hub, recorder, say
        self._run: _Run | None = None
        self._file: BinaryIO | None = None

    async def run(self) -> None:
        try:
            while True:
                busy = False
                try:
                    busy = not (self._recorder.crowded or self._recorder.problem) and await self._advance()
                except FileNotFoundError:
                    self._wait_for("it does not exist yet")
                except OSError as error:
                    self._wait_for(f"it cannot be read ({error.strerror})")
                except MimicError as error:
                    self._wait_for(str(error).rstrip("."))
                    await asyncio.sleep(1)
                await asyncio.sleep(0 if busy else POLL)
        finally:
            self._let_go()

    def _wait_for(self, why: str) -> None:
        if why != self.waiting_for:
            self._say(f"waiting for {self._path.name}: {why}")
        self.waiting_for = why

    def _let_go(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    async def _advance(self) -> bool:
        """True if there may be more at once."""
        file = self._file = self._file or self._path.open("rb", buffering=0)
        run = self._run = self._run or self._begin(file)
        same_file = os.path.samestat(os.fstat(file.fileno()), run.identity)
        if not same_file or fingerprint(file, run.place.offset) != run.place.fingerprint:
            return self._start_again(run)
        took = await self._take_lines(run, file)
        self.waiting_for = None
        # Held open, a log that is moved aside can be read to its end. On Windows, it could then not be moved.
        if not took or os.name != "posix":
            with contextlib.suppress(FileNotFoundError):
                if os.name != "posix" or not os.path.samestat(self._path.stat(), run.identity):
                    self._let_go()
        return took

    def _begin(self, file: BinaryIO) -> _Run:
        place, self._place = self._place, Followed(self._place.path, 0, 0, 0)
        if fingerprint(file, place.offset) != place.fingerprint:
            place = self._place
        peer = Peer(self._path.name, None, place.lines)
        peer.game.resumed = bool(place.offset)
        self._hub.join(peer)
        return _Run(peer, place, os.fstat(file.fileno()))

    def _start_again(self, run: _Run) -> bool:
        self._say(f"{self._path.name} was cut short or replaced, and is followed from its start as a new run")
        self._hub.leave(run.peer)
        self._run = None
        return True

    async def _take_lines(self, run: _Run, file: BinaryIO) -> bool:
        if not run.encoding and not self._recognise(run, file):
            return False
        if not (data := _finished_lines(file, run.place.offset, "\n".encode(run.encoding))):
            return False
        end = run.place.offset + len(data)
        mark, text = fingerprint(file, end), data.decode(run.encoding, "replace").replace("\ufeff", "")
        if run.is_table:
            await self._take_rows(run, file, text)
        else:
            self._hub.receive(run.peer, text.encode())
        # In the same commit as those lines, so that a restart neither repeats nor misses one.
        run.place = Followed(run.place.path, end, run.peer.framer.lines, mark)
        self._recorder.add(run.place)
        return True

    def _recognise(self, run: _Run, file: BinaryIO) -> bool:
        file.seek(0)
        if b"\n" not in (start := file.read(2 * MAX_LINE)):
            return False
        encoding = encoding_of(start[: start.rindex(b"\n")], self._path.name).lower()
        # Later lines are decoded apart from the byte-order mark, and may have letters that the first ones lack.
        sixteen = "utf-16-be" if start.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
        encoding = {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": sixteen}.get(encoding, encoding)
        text = start.decode(encoding, "replace").replace("\ufeff", "")
        if not text.strip():
            return False
        run.encoding, run.is_table = encoding, not jsonl.holds_messages(self._path.suffix.lower(), text)
        return True

    async def _take_rows(self, run: _Run, file: BinaryIO, text: str) -> None:
        """The rows are read as a short log of their own, under the table's head."""
        if len(run.head) < run.place.lines and not _is_whole_head(run.head):
            file.seek(0)
            earlier = file.read(min(run.place.offset, 2 * MAX_LINE)).decode(run.encoding, "replace")
            run.head = []
            for row in earlier.replace("\ufeff", "").split("\n")[:-1]:
                run.head.append(row)
                if _is_whole_head(run.head):
                    break
        pairs, skipped = await asyncio.to_thread(self._read_rows, "\n".join([*run.head, text]))
        shift = run.place.lines - len(run.head)
        for line, reason in skipped:
            if line > len(run.head):
                self._hub.refuse(run.peer, Line(line + shift, b""), Refusal("bad_row", reason))
        for line, message in pairs:
            if line > len(run.head):
                self._hub.hear(run.peer, Line(line + shift, b" " * (len(text) // len(pairs))), understand(message))
        run.peer.framer.lines += text.count("\n")

    def _read_rows(self, text: str) -> tuple[list[tuple[int, dict[str, Any]]], list[tuple[int, str]]]:
        log = table_of_text(text, self._path).to_log(*self._columns)
        return list(pair_messages(log)), [(entry.line, entry.reason) for entry in log.skipped]


def _is_whole_head(lines: Sequence[str]) -> bool:
    last = lines[-ROWS_OF_CONTEXT:]
    return len(last) == ROWS_OF_CONTEXT and not any(line.lstrip().startswith(("@", "%")) for line in last)


def _finished_lines(file: BinaryIO, offset: int, newline: bytes) -> bytes:
    """Up to a line's end, or a long stretch of a line that is past the limit."""
    for size in (PIECE, 4 * MAX_LINE):
        file.seek(offset)
        end = len(data := file.read(size))
        while (end := data.rfind(newline, 0, end)) >= 0:
            if end % len(newline) == 0:
                return data[: end + len(newline)]
        if len(data) < size:
            return b""
    return data
