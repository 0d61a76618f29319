"""From bytes to text and lines."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import chardet

from mimica.core.errors import MimicError
from mimica.core.schema import Ints

FORMATS = "Mimic reads JSON, CSV, ARFF and Parquet logs, Unity and Godot recordings, and .mimic sessions."
# Each further code page makes some short Western European logs read wrongly. ASCII is here for speed.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")

GLANCE = 65_536
"""The letters at the start of a log that tell its format."""

HOLE = "\0"
"""Stands where text was lost inside a line, so that the two ends are not read as one row."""
DAMAGED = "part of it was lost, as happens when a game crashes"

# A crash leaves runs of zero bytes where the file system had not caught up.
_PADDING = re.compile(b"\0\0\0\0+")
_ZEROS = re.compile("\0+(?:\ufffd\\Z)?")


class Outline(NamedTuple):
    """What taking a sample needs to know about a log of lines."""

    preamble: int
    """The lines before the first row."""
    density: float
    """The share of the later lines that are rows."""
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
    lines = text.split("\n")
    last = lines.pop()
    for place, line in enumerate(lines):
        lines[place] = line + "\n"
    return [*lines, last] if last else lines


def encoding_of(data: bytes, name: str) -> str:
    written = _PADDING.sub(b"", data).rstrip(b"\0")
    encoding = chardet.detect(written, include_encodings=ENCODINGS, max_bytes=len(written) or 1)["encoding"]
    if encoding is None:
        raise MimicError(f"{name} is a binary file, not a text log. {FORMATS} Save it as one of those.")
    return encoding


def text_of(data: bytes, encoding: str) -> str:
    # Each run that was appended may have brought its own byte-order mark.
    text = data.decode(encoding, "replace").replace("\ufeff", "")
    return _ZEROS.sub(_hole_or_nothing, text) if "\0" in text else text


def decode(data: bytes, name: str) -> tuple[str, list[str]]:
    """The text, and warnings about letters that may be wrong."""
    encoding = encoding_of(data, name)
    text = text_of(data, encoding)
    if not text or text.isspace():
        raise MimicError(f"{name} is empty. Record some play into it, or open another log.")
    if text.isascii() or encoding.lower().startswith("utf"):
        return text, []
    return text, [
        f"{name} is not UTF-8, so it was read as Western European text. If letters look wrong, save it as UTF-8."
    ]


def _hole_or_nothing(zeros: re.Match[str]) -> str:
    """A zero or two only ends a C string, and a run at either end of a line has joined nothing."""
    before, after = zeros.string[zeros.start() - 1 : zeros.start()], zeros.string[zeros.end() : zeros.end() + 1]
    return HOLE if len(zeros[0]) >= 4 and before not in "\r\n" and after not in "\r\n" else ""
