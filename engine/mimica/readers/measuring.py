"""Refusing a text log that is past a limit, a piece at a time and before any of it is held."""

from collections.abc import Callable, Iterable
from functools import cached_property
from types import ModuleType

from mimica.data.values import MAX_FEATURES
from mimica.readers import limits
from mimica.readers.source import Source
from mimica.readers.text import GLANCE, Outline, empty
from mimica.util.errors import Progress

_BLANK = b" \t\r\n\0"
_SHORT_RECORD = 10
"""Bytes. A JSON file too small to hold too many such records is left for its reader to count."""


class Glance:
    """What a log's start shows of it. That takes a while to work out, so it is done only on demand."""

    def __init__(self, source: Source, look: Callable[[Source], tuple[ModuleType, str]]) -> None:
        self.source, self._look = source, look
        self.line_end = (
            b"\r" if source.head.count(b"\r", 0, GLANCE) > 2 * source.head.count(b"\n", 0, GLANCE) else b"\n"
        )

    @cached_property
    def _seen(self) -> tuple[ModuleType, str]:
        return self._look(self.source)

    @property
    def reader(self) -> ModuleType:
        return self._seen[0]

    @property
    def is_line_based(self) -> bool:
        """Such a reader has an `outline` and can read a sample. Any other has a `row_marker`."""
        return hasattr(self.reader, "outline")

    @cached_property
    def outline(self) -> Outline:
        outline: Outline = self.reader.outline(self._seen[1], self.source.name)
        return outline

    @cached_property
    def row_marker(self) -> tuple[bytes, float] | None:
        """Some bytes that each row has, and how many times at most."""
        marker: tuple[bytes, float] | None = self.reader.row_marker(self._seen[1])
        return marker

    @cached_property
    def rows_that_fit(self) -> int:
        head = self.source.head
        return limits.rows_that_fit(self.outline.width, len(head) / max(1, head.count(self.line_end)))


def limit_width(log: Glance, most_columns: int) -> None:
    head = log.source.head
    has_long_line = any(len(line) > MAX_FEATURES for line in head.split(log.line_end, 20)[:20])
    if (has_long_line or head.count(b"@") > MAX_FEATURES) and _has_text([head]) and log.is_line_based:
        limits.limit_columns(log.source.name, log.outline.width, most_columns)


def limit_size(log: Glance, progress: Progress) -> None:
    """Goes through the log only as far as the first limit that it passes."""
    source, name = log.source, log.source.name
    if not _has_text(source.pieces()):
        raise empty(name)
    if (source.size or 0) > limits.MAX_BYTES:
        raise _too_many_bytes(log)
    size = lines = open_line = 0
    for piece in source.pieces(progress, "Counting the rows"):
        first, line_end, rest = piece.partition(log.line_end)
        if (open_line := open_line + _length(first)) > limits.MAX_LINE and log.is_line_based:
            raise limits.too_long(name, lines + 1)
        if line_end:
            lines, open_line = lines + 1 + rest.count(line_end), _length(rest.rpartition(line_end)[2])
        size += len(piece)
        # Until then no limit can have been passed, since a value takes at least two bytes.
        if lines <= limits.MAX_ROWS and size <= min(2 * limits.MAX_VALUES, limits.MAX_BYTES):
            continue
        if not log.is_line_based:
            break
        rows = lines - log.outline.preamble
        limits.limit_rows(name, rows, True, log.rows_that_fit, is_all=False)
        limits.limit_values(name, rows, log.outline.width, True, log.rows_that_fit, is_all=False)
        if size > limits.MAX_BYTES:
            raise _too_many_bytes(log)
    if size > _SHORT_RECORD * limits.MAX_ROWS and source.head.lstrip()[:1] in b"[{" and not log.is_line_based:
        _limit_json(log, progress)


def _limit_json(log: Glance, progress: Progress) -> None:
    """For a JSON list or a Godot recording, whose lines say nothing of its rows."""
    name, size, values, rows = log.source.name, 0, 0, 0.0
    for piece in log.source.pieces(progress, "Counting the rows"):
        size, values = size + len(piece), values + piece.count(b",")
        rows += piece.count(log.row_marker[0]) / log.row_marker[1] if log.row_marker else 0
        limits.limit_rows(name, int(rows), can_sample=False, is_all=False)
        limits.limit_values(name, values, 1, can_sample=False, is_all=False)
        if size > limits.MAX_BYTES:
            raise _too_many_bytes(log)


def _too_many_bytes(log: Glance) -> limits.TooLarge:
    source = log.source
    if log.is_line_based and log.line_end in source.head:
        return limits.too_many_bytes(source.name, source.size, True, log.rows_that_fit)
    return limits.too_many_bytes(source.name, source.size, can_sample=False)


def _has_text(pieces: Iterable[bytes]) -> bool:
    """Past the limit on bytes, it is taken to have."""
    size = 0
    for piece in pieces:
        size += len(piece)
        if piece.translate(None, _BLANK) or size > limits.MAX_BYTES:
            return True
    return False


def _length(line: bytes) -> int:
    """Without the zero bytes that a crash leaves, which cost nothing."""
    return len(line) - line.count(0) if 0 in line else len(line)
