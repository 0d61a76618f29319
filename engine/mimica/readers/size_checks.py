"""Refusing a text log that is past a limit, a piece at a time and before any of it is held."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from mimica.data.values import MAX_FEATURES
from mimica.readers import limits
from mimica.readers.reader import DocumentReader, LineReader, LineStructure, TextReader
from mimica.readers.registry import text_reader
from mimica.readers.source import Source
from mimica.readers.text import SNIFF_LENGTH, Text, empty_log_error
from mimica.util.errors import Progress

_BLANK = b" \t\r\n\0"
_SHORT_RECORD = 10
"""Bytes. A JSON file too small to hold too many such records is left for its reader to count."""


class LogHead:
    """The format and structure that a text log's start shows. They are slow to work out, so that waits for need."""

    def __init__(self, source: Source) -> None:
        self.source = source
        returns, feeds = (source.head.count(end, 0, SNIFF_LENGTH) for end in (b"\r", b"\n"))
        self.line_end = b"\r" if returns > 2 * feeds else b"\n"

    @cached_property
    def text(self) -> Text:
        return Text(self.source.head, self.source.name)

    @cached_property
    def reader(self) -> TextReader:
        return text_reader(self.text, self.source.path)

    @cached_property
    def structure(self) -> LineStructure | None:
        """None unless the log has a row on each line."""
        reader = self.reader
        return reader.structure(self.text.whole(), self.source.name) if isinstance(reader, LineReader) else None

    @cached_property
    def rows_that_fit(self) -> int:
        head, width = self.source.head, self.structure.width if self.structure else 1
        return limits.rows_that_fit(width, len(head) / max(1, head.count(self.line_end)))


def limit_width(log: LogHead, most_columns: int) -> None:
    head = log.source.head
    has_long_line = any(len(line) > MAX_FEATURES for line in head.split(log.line_end, 20)[:20])
    if (has_long_line or head.count(b"@") > MAX_FEATURES) and _has_text([head]) and log.structure:
        limits.limit_columns(log.source.name, log.structure.width, most_columns)


def limit_size(log: LogHead, progress: Progress) -> None:
    """Refuses a log with too many bytes, rows or values, or too long a line. It reads only as far as that limit."""
    source, name = log.source, log.source.name
    if not _has_text(source.pieces()):
        raise empty_log_error(name)
    if (source.size or 0) > limits.MAX_BYTES:
        raise _too_many_bytes(log)
    size = lines = open_line = 0
    for piece in source.pieces(progress, "Counting the rows"):
        first, last = piece.find(log.line_end), piece.rfind(log.line_end)
        open_line += _length(piece if first < 0 else piece[:first])
        if open_line > limits.MAX_LINE and isinstance(log.reader, LineReader):
            raise limits.too_long(name, lines + 1)
        if first >= 0:
            lines += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == log.line_end[0]))  # Faster than `count`.
            open_line = _length(piece[last + 1 :])
        size += len(piece)
        # Until then no limit can have been passed, since a value takes at least two bytes.
        if lines <= limits.MAX_ROWS and size <= min(2 * limits.MAX_VALUES, limits.MAX_BYTES):
            continue
        if not log.structure:
            break
        rows = lines - log.structure.header_lines
        limits.limit_rows(name, rows, True, log.rows_that_fit, is_all=False)
        limits.limit_values(name, rows, log.structure.width, True, log.rows_that_fit, is_all=False)
        if size > limits.MAX_BYTES:
            raise _too_many_bytes(log)
    may_be_long_json = size > _SHORT_RECORD * limits.MAX_ROWS and source.head.lstrip()[:1] in b"[{"
    if may_be_long_json and isinstance(log.reader, DocumentReader):
        _limit_document(log, log.reader.row_marker(log.text.whole()), progress)


def _limit_document(log: LogHead, row_marker: tuple[bytes, float] | None, progress: Progress) -> None:
    """Counts the rows and values of a JSON list or a Godot recording, whose lines say nothing of them."""
    name, size, values, rows = log.source.name, 0, 0, 0.0
    for piece in log.source.pieces(progress, "Counting the rows"):
        size, values = size + len(piece), values + piece.count(b",")
        rows += piece.count(row_marker[0]) / row_marker[1] if row_marker else 0
        limits.limit_rows(name, int(rows), can_sample=False, is_all=False)
        limits.limit_values(name, values, 1, can_sample=False, is_all=False)
        if size > limits.MAX_BYTES:
            raise _too_many_bytes(log)


def _too_many_bytes(log: LogHead) -> limits.TooLarge:
    can_sample = log.line_end in log.source.head and isinstance(log.reader, LineReader)
    return limits.too_many_bytes(log.source.name, log.source.size, can_sample, log.rows_that_fit if can_sample else 0)


def _has_text(pieces: Iterable[bytes]) -> bool:
    """Whether there is more than white space and zero bytes. Past the limit on bytes, there is taken to be."""
    size = 0
    for piece in pieces:
        size += len(piece)
        if piece.translate(None, _BLANK) or size > limits.MAX_BYTES:
            return True
    return False


def _length(line: bytes) -> int:
    """A line's length without the zero bytes that a crash leaves."""
    return len(line) - line.count(0) if 0 in line else len(line)
