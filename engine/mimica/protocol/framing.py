"""A stream of bytes as numbered lines, the same however it was split."""

from typing import Literal, NamedTuple

MAX_LINE = 1024 * 1024
KEPT_OF_EACH_END = 256

_METHODS = ("GET", "POST", "PUT", "HEAD", "OPTIONS", "DELETE", "PATCH", "CONNECT", "TRACE", "PRI")
_WEB_REQUEST = (*(f"{method} ".encode() for method in _METHODS), b"\x16\x03\x01")
"""The last is how TLS begins."""
_OPENING = max(map(len, _WEB_REQUEST))


class Line(NamedTuple):
    number: int
    data: bytes
    """Of a line that is too long, only the two ends."""
    flaw: Literal["too_long", "unfinished"] | None = None


class Framer:
    def __init__(self, lines_before: int = 0) -> None:
        self.lines = lines_before
        self._opening = b""
        self._partial = bytearray()
        self._too_long = False

    @property
    def is_web_request(self) -> bool:
        """If so, it gives no lines: a web page must not be able to teach."""
        return self._opening.startswith(_WEB_REQUEST)

    def feed(self, data: bytes) -> list[Line]:
        self._opening += data[: _OPENING - len(self._opening)]
        if self.is_web_request:
            return []
        *finished, rest = data.split(b"\n")
        lines = []
        for piece in finished:
            self._hold(piece)
            lines.append(self._take(None))
        self._hold(rest)
        return lines

    def end(self) -> list[Line]:
        return [self._take("unfinished")] if self._partial and not self.is_web_request else []

    def _hold(self, piece: bytes) -> None:
        self._partial += piece
        # A carriage return belongs to the line's ending, and not to its length.
        self._too_long |= len(self._partial) - self._partial.endswith(b"\r") > MAX_LINE
        if self._too_long:
            del self._partial[KEPT_OF_EACH_END:-KEPT_OF_EACH_END]

    def _take(self, flaw: Literal["unfinished"] | None) -> Line:
        self.lines += 1
        line = Line(self.lines, bytes(self._partial), "too_long" if self._too_long else flaw)
        self._partial, self._too_long = bytearray(), False
        return line
