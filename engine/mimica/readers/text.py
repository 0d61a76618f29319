"""From bytes to text and lines."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mimica.data.schema import Ints
from mimica.util.errors import MimicError

FORMATS = "Mimic reads JSON, CSV, ARFF and Parquet logs, Unity and Godot recordings, and .mimic sessions."
# Each further code page makes some short Western European logs read wrongly. ASCII is here for speed.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")

GLANCE = 65_536
"""The letters at the start of a log that tell its format."""
PIECE, MOST_TELLING = 2**18, 2**22
"""Bytes that are decoded at once, and that the encoding is told from."""

LOST = "\ufffd"
HOLE = "\0"
"""Stands where text was lost inside a line, so that the two ends are not read as one row."""
DAMAGED = "part of it was lost, as happens when a game crashes"

# A crash leaves runs of zero bytes where the file system had not caught up.
_PADDING = re.compile(b"\0\0\0\0+")
_LINE_FEED, _ASCII = re.compile(b"\n"), re.compile(b"[\0-\x7f]")
_ALL_ZEROS = bytes(PIECE)
_ZEROS = re.compile("\0+(?:\ufffd\\Z)?")


class Outline(NamedTuple):
    """What taking a sample needs to know about a log of lines."""

    preamble: int
    """The lines before the first row."""
    density: float
    """The share of the later lines that are rows."""
    width: int
    """The values in a row, or at least so many."""
    cue: bytes = b""
    """In lower case, something that every line which `steers` has in it."""
    steers: Callable[[bytes], bool] = bool
    """Whether a line, in lower case, changes how others are read, as a second header does."""
    breaks_at_returns: bool = True
    """Whether a carriage return alone ends a line, in a log that also has line feeds."""


def density_of(lines: Sequence[str], is_row: Callable[[str], object] = str.strip) -> float:
    rows = sum(bool(is_row(line)) for line in lines)
    return max(0.1, rows / len(lines)) if rows else 1.0


def line_numbers(lines: int, true_numbers: Ints | None) -> Sequence[int]:
    """Each line's number: its place, unless the lines are a sample."""
    if true_numbers is None:
        return range(1, lines + 1)
    numbers: list[int] = true_numbers[:lines].tolist()
    # Damaged text may decode to more lines than its bytes had.
    return numbers if len(numbers) == lines else [*numbers, *range(numbers[-1] + 1, numbers[-1] + 1 + lines)][:lines]


def lines_of(text: str) -> list[str]:
    """Each with a plain line break, if it had any. `splitlines` would also break at what may be in a name."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isspace() and text.endswith("\n"):
        return ["\n"] * text.count("\n")
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + [last] * bool(last)


def encoding_of(data: bytes, name: str) -> str:
    import chardet  # Slow to import, and not needed for sessions.

    written = _PADDING.sub(b"", data).rstrip(b"\0")
    encoding = chardet.detect(written, include_encodings=ENCODINGS, max_bytes=len(written) or 1)["encoding"]
    if encoding is None:
        raise MimicError(f"{name} is a binary file, not a text log. {FORMATS} Save it as one of those.")
    return encoding


def empty(name: str) -> MimicError:
    return MimicError(f"{name} is empty. Record some play into it, or open another log.")


def text_of(data: bytes, encoding: str) -> str:
    return _cleaned(data.decode(encoding, "replace"))


def _cleaned(text: str) -> str:
    # Each run that was appended may have brought its own byte-order mark.
    text = text.replace("\ufeff", "")
    return _ZEROS.sub(_hole_or_nothing, text) if "\0" in text else text


class Text:
    """A log's letters, a piece at a time. All at once, they would double its memory and hold up the window."""

    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        self._data, self._name, self._encoding = data, name, encoding or encoding_of(_telling(data), name)
        self.warnings: dict[str, None] = {}
        """About letters that may be wrong, in the pieces that have been gone through."""
        self.ending = ""
        """To put after a last line that has no line break."""
        if all(piece.isspace() or not piece for piece in self.pieces()):
            raise empty(name)

    def pieces(self) -> Iterator[str]:
        """All but the last end in a line feed."""
        decoder, held = codecs.getincrementaldecoder(self._encoding)("replace"), list[str]()
        for start in range(0, len(self._data), PIECE):
            piece = self._data[start : start + PIECE]
            # A run of zero bytes means the same however long it is.
            letters = decoder.decode(bytes(8) if piece == _ALL_ZEROS else piece)
            self._look_for_lost(letters, start)
            lines, feed, rest = letters.rpartition("\n")
            if feed:
                yield self._noted(_cleaned("".join([*held, lines, feed])))
                held = []
            held.append(rest)
        if last := _cleaned("".join([*held, decoder.decode(b"", final=True)])):
            yield self._noted(last) + self.ending * (not last.endswith("\r"))

    def _noted(self, piece: str) -> str:
        if not (piece.isascii() or self._encoding.lower().startswith("utf")):
            read = "so it was read as Western European text. If letters look wrong, save it as UTF-8."
            self.warnings[f"{self._name} is not UTF-8, {read}"] = None
        return piece

    def _look_for_lost(self, letters: str, start: int) -> None:
        """Past what the encoding was told from. The mark for a lost letter may also be in the log itself."""
        is_unchecked = start + PIECE > MOST_TELLING and self._encoding.lower().startswith("utf-8")
        if (
            is_unchecked
            and LOST in letters
            and letters.count(LOST) > self._data.count(LOST.encode(), max(start - 2, 0), start + PIECE)
        ):
            self.warnings[f"Some letters far into {self._name} could not be read. Save all of it as UTF-8."] = None

    def start(self, letters: int) -> str:
        """At least so many, if it has them."""
        gathered = ""
        for piece in self.pieces():
            if len(gathered := gathered + piece) >= letters:
                break
        return gathered

    def whole(self) -> str:
        return "".join(self.pieces())

    def lines(self) -> list[str]:
        return [line for piece in self.pieces() for line in lines_of(piece)]


def _telling(data: bytes) -> bytes:
    """Its start, and the lines further on that are not plain ASCII, which reads the same in every encoding."""
    parts, start = list[bytes](), 0
    while start < len(data) and sum(map(len, parts)) < MOST_TELLING:
        # Where a line goes on and on, at any letter that is plain ASCII.
        far = start + MOST_TELLING
        found = _LINE_FEED.search(data, start + PIECE, far) or _ASCII.search(data, far)
        end = found.start() if found else len(data)
        part, start = data[start:end], end
        parts += [] if parts and part.isascii() else [part]
    return b"".join(parts)


def _hole_or_nothing(zeros: re.Match[str]) -> str:
    """A zero or two only ends a C string, and a run at either end of a line has joined nothing."""
    before, after = zeros.string[zeros.start() - 1 : zeros.start()], zeros.string[zeros.end() : zeros.end() + 1]
    return HOLE if len(zeros[0]) >= 4 and before not in "\r\n" and after not in "\r\n" else ""
