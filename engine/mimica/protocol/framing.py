"""A stream of bytes as numbered lines, the same however it was split."""

import re
from typing import Literal, NamedTuple

MAX_LINE = 1024 * 1024
KEPT_OF_EACH_END = 256

_METHODS = ("GET", "POST", "PUT", "HEAD", "OPTIONS", "DELETE", "PATCH", "CONNECT", "TRACE", "PRI")
_WEB_REQUEST = (*(f"{method} ".encode() for method in _METHODS), b"\x16\x03\x01")
"""The last is how TLS begins."""
_OPENING = max(map(len, _WEB_REQUEST))
_LENGTH_PREFIXED = re.compile(rb"(?!\0\0)..\0\0\{", re.DOTALL)
"""A four-byte length before the text, as Godot's `put_utf8_string` writes."""


class Line(NamedTuple):
    number: int
    data: bytes
    """Its bytes, or only the two ends if it is too long."""
    flaw: Literal["too_long", "unfinished"] | None = None


class Framer:
    """Splits the bytes that it is fed into lines, holding back one that is not finished."""

    def __init__(self, lines_before: int = 0, from_network: bool = True) -> None:
        self.lines, self._from_network = lines_before, from_network
        self._opening = b""
        self._partial = bytearray()
        self._too_long = self._was_prefixed = False

    @property
    def is_web_request(self) -> bool:
        """Whether the stream began like HTTP or TLS. It then gives no lines: a web page must not be able to teach."""
        return self._from_network and self._opening.startswith(_WEB_REQUEST)

    def feed(self, data: bytes) -> list[Line]:
        self._opening += data[: _OPENING - len(self._opening)]
        if self.is_web_request:
            return []
        *finished, rest = data.split(b"\n")
        lines = []
        for piece in finished:
            if (
                not (self._partial or self._was_prefixed)
                and len(piece) <= MAX_LINE
                and not _LENGTH_PREFIXED.match(piece)
            ):
                self.lines += 1
                lines.append(Line(self.lines, piece))
                continue
            lines += self._buffer(piece)
            if self._partial or not self._was_prefixed:
                lines.append(self._take(None))
            self._was_prefixed = False
        return lines + self._buffer(rest) if rest else lines

    def end(self) -> list[Line]:
        return [self._take("unfinished")] if self._partial and not self.is_web_request else []

    def _buffer(self, piece: bytes) -> list[Line]:
        """Buffer bytes, and return any length-prefixed lines that they finish. Those may never get a newline."""
        self._partial += piece
        prefixed = []
        while self._from_network and not self._too_long and _LENGTH_PREFIXED.match(self._partial):
            if len(self._partial) < (end := 4 + int.from_bytes(self._partial[:4], "little")):
                break
            self.lines, self._was_prefixed = self.lines + 1, True
            prefixed.append(Line(self.lines, bytes(self._partial[:end])))
            del self._partial[:end]
        # A carriage return belongs to the line's ending, and not to its length.
        self._too_long |= len(self._partial) - self._partial.endswith(b"\r") > MAX_LINE
        if self._too_long:
            del self._partial[KEPT_OF_EACH_END:-KEPT_OF_EACH_END]
        return prefixed

    def _take(self, flaw: Literal["unfinished"] | None) -> Line:
        self.lines += 1
        line = Line(self.lines, bytes(self._partial), "too_long" if self._too_long else flaw)
        self._partial, self._too_long = bytearray(), False
        return line
