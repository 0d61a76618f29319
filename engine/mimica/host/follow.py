"""Following a log that is still being written. It is only ever read, and only by finished lines.

It gives the pairs that opening it would. It is read from its start, or from where the session last stopped. One that is
cut short or replaced counts as a new run.
"""

import asyncio
import codecs
import itertools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mimica.data.play_events import FollowPosition
from mimica.host.log_messages import with_action_from
from mimica.host.message_router import MessageRouter
from mimica.host.peer import Peer
from mimica.host.pieces import LARGEST_PIECE, PIECE, encoding_of_pieces, piece_at
from mimica.host.recorder import Recorder
from mimica.host.rows import Columns, Rows
from mimica.ingest.resends import find_resends
from mimica.ingest.stream import Stream
from mimica.protocol.framing import Line
from mimica.protocol.messages import Refusal
from mimica.protocol.parsing import parse_fields
from mimica.readers import jsonl
from mimica.readers.text import ASCII_COMPATIBLE, DAMAGE_MARK, DAMAGED, code_page_warning, decode_lines, detect_encoding
from mimica.util.errors import MimicError
from mimica.util.files import fingerprint

POLL, POLL_WHILE_UNREADABLE = 0.05, 0.25


@dataclass
class _Run:
    """One file, from its start or from where an earlier host left it."""

    peer: Peer
    place: FollowPosition
    identity: os.stat_result
    encoding: str = ""
    rows: Rows | None = None
    """The table's reader, or None if its lines are the protocol's messages."""
    scanned: int = 0
    """How many of the bytes before `place` this host has looked through."""
    piece: int = PIECE
    code_page_warning: str | None = None

    def text(self, data: bytes) -> str:
        """Decodes the next lines. The first that are not plain ASCII settle the encoding."""
        if self.encoding == "ascii" and not data.isascii():
            self.encoding = detect_encoding(data, ASCII_COMPATIBLE) or self.encoding
        return decode_lines(data, self.encoding)


class Follower:
    """Polls a growing log, and feeds its new lines to the router."""

    def __init__(
        self,
        place: FollowPosition,
        columns: Columns,
        router: MessageRouter,
        recorder: Recorder,
        report: Callable[[str], None],
    ) -> None:
        self.waiting_for: str | None = None
        self._path, self._place, self._columns = Path(place.path), place, columns
        self._router, self._recorder, self._report = router, recorder, report
        self._run: _Run | None = None
        self._file: BinaryIO | None = None
        self._runs = itertools.count()
        self._action_keys = () if [name.casefold() for name in columns[0]] == ["action"] else columns[0]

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
                    await asyncio.sleep(POLL_WHILE_UNREADABLE)
                await asyncio.sleep(0 if busy else POLL)
        finally:
            self._close_file()

    def _wait_for(self, why: str) -> None:
        if why != self.waiting_for:
            self._report(f"waiting for {self._path.name}: {why}")
        self.waiting_for = why

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    async def _advance(self) -> bool:
        """Takes what was added to the log, and says whether there may be more at once."""
        file = self._file = self._file or self._path.open("rb", buffering=0)
        run = self._run = self._run or self._begin(file)
        if not os.path.samestat(os.fstat(file.fileno()), run.identity) or _has_changed(file, run.place):
            return self._start_again(run)
        # Looked at before reading, so that lines written just before the file was moved aside are not missed.
        is_replaced = False
        if exists := self._path.exists():
            is_replaced = not os.path.samestat(self._path.stat(), run.identity)
        took = False
        try:
            took = await self._take_lines(run, file)
        finally:
            # Held open, a log that is moved aside can be read to its end. On Windows, it could then not be moved.
            if (is_replaced and not took) or os.name != "posix":
                self._close_file()
        if exists:
            self.waiting_for = None
        else:
            self._wait_for("it was moved or deleted")
        return took

    def _begin(self, file: BinaryIO) -> _Run:
        place, self._place = self._place, FollowPosition(self._place.path, 0, 0, 0)
        if _has_changed(file, place):
            place = self._place
        peer = Peer(self._path.name, None, Stream(), place.lines)
        self._router.join(peer)
        return _Run(peer, place, os.fstat(file.fileno()))

    def _start_again(self, run: _Run) -> bool:
        notice = "the log was cut short or replaced, and is followed from its start as a new run"
        self._router.warn(run.peer, Line(run.place.lines, b""), f"new run {next(self._runs)}", notice)
        self._router.leave(run.peer)
        self._run = None
        return True

    async def _take_lines(self, run: _Run, file: BinaryIO) -> bool:
        if not run.scanned and not await asyncio.to_thread(self._detect_format, run, file):
            return False
        if run.scanned < run.place.offset:
            return await asyncio.to_thread(self._rescan, run, file)
        if not (data := piece_at(file, run.place.offset, run.encoding, run.piece)):
            return False
        end = run.place.offset + len(data)
        mark = fingerprint(file, end)
        if _has_changed(file, run.place):
            return True
        text = run.text(data)
        if run.rows:
            await self._take_rows(run, run.rows, text)
        else:
            self._take_messages(run, with_action_from(self._action_keys, text))
        if not run.code_page_warning and (warning := code_page_warning(text, run.encoding, self._path.name)):
            run.code_page_warning = warning
            self._report(warning)
        # In the same commit as those lines, so that a restart neither repeats nor misses one.
        run.place, run.scanned = FollowPosition(run.place.path, end, run.peer.framer.lines, mark), end
        self._recorder.add(run.place)
        return True

    def _take_messages(self, run: _Run, text: str) -> None:
        for part in re.split(r"(?<=\n)", text) if DAMAGE_MARK in text else [text]:
            if DAMAGE_MARK in part and part.endswith("\n"):
                self._router.receive(run.peer, b"\n")
                self._router.refuse(run.peer, Line(run.peer.framer.lines, b""), Refusal("bad_json", DAMAGED))
            else:
                self._router.receive(run.peer, part.encode())

    def _detect_format(self, run: _Run, file: BinaryIO) -> bool:
        """Works out the log's encoding and format, and says whether it could.

        It is done again until a line has been taken, since the first ones may be a title or an engine's own output.
        """
        file.seek(0)
        if b"\n" not in (start := file.read(LARGEST_PIECE // 2)):
            if len(start) > len(codecs.BOM_UTF8):
                raise MimicError("none of its lines is finished yet; have the game end each with a line feed")
            return False
        run.encoding = encoding_of_pieces(start, self._path.name)
        if not (text := decode_lines(start, run.encoding)).strip():
            return False
        run.rows = None if jsonl.holds_messages(self._path.suffix.lower(), text) else Rows(self._path, self._columns)
        if not run.rows and self._action_keys and with_action_from(self._action_keys, text) == text:
            raise MimicError("none of its lines has what --action names, so start the host again with another or none")
        return True

    def _rescan(self, run: _Run, file: BinaryIO) -> bool:
        """Look through a piece that is already in the session, for what later lines depend on."""
        data = piece_at(file, run.scanned, run.encoding)[: run.place.offset - run.scanned]
        text = run.text(data)
        if run.rows:
            run.rows.advance(text)
        else:
            find_resends(with_action_from(self._action_keys, text).split("\n"), run.peer.stream)
        run.scanned += len(data)
        run.peer.game.resumed = True
        return bool(data)

    async def _take_rows(self, run: _Run, rows: Rows, text: str) -> None:
        try:
            piece = await asyncio.to_thread(rows.read, text)
        except MimicError:
            # A header may be longer than a piece.
            run.piece = min(run.piece * 4, LARGEST_PIECE)
            raise
        await asyncio.to_thread(rows.advance, text)
        run.piece, run.peer.framer.lines = PIECE, rows.lines
        for warning in piece.warnings:
            self._report(warning)
        if (piece.enumerations or piece.parts) and not run.place.offset:
            hello = {"type": "hello", "features": piece.enumerations, "parts": piece.parts}
            self._router.dispatch(run.peer, Line(1, b""), parse_fields(hello))
        for entry in piece.skipped:
            self._router.refuse(run.peer, Line(entry.line, b""), Refusal("bad_row", entry.reason))
        for line, message in piece.pairs:
            self._router.dispatch(run.peer, Line(line, b" " * (len(text) // len(piece.pairs))), parse_fields(message))


def _has_changed(file: BinaryIO, place: FollowPosition) -> bool:
    return fingerprint(file, place.offset) != place.fingerprint
