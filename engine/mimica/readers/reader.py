"""How a format describes itself. Its module has one of these as `READER`, which `registry` lists."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mimica.data.schema import Ints
from mimica.readers.source import Source
from mimica.readers.table import Table
from mimica.readers.text import Text
from mimica.util.errors import Progress


class BinaryReader(NamedTuple):
    extensions: tuple[str, ...]
    recognises: Callable[[bytes], bool]
    """Takes the file's first bytes."""
    read: Callable[[Source, Progress, int | None, int], Table]
    """Also takes the rows wanted in a sample, which it may disregard, and the most columns allowed."""


class LineStructure(NamedTuple):
    """What limits and samples need to know of a log that has a row on each line."""

    header_lines: int
    row_share: float
    """The share of the later lines that are rows."""
    width: int
    """The values in a row, or at least so many."""
    control_keyword: bytes = b""
    """In lower case, something that every control line has in it."""
    is_control_line: Callable[[bytes], bool] = bool
    """Whether a line, in lower case, changes how others are read, as a second header does."""
    breaks_at_returns: bool = True
    """Whether a carriage return alone ends a line, in a log that also has line feeds."""


class LineReader(NamedTuple):
    """A text format with a row on each line, which can be sampled without being held."""

    extensions: tuple[str, ...]
    recognises: Callable[[str, str], bool]
    """Takes the file's extension and the start of its text."""
    read: Callable[[Text, str, Progress, Ints | None], Table]
    """Also takes the file's name and, for a sample, each line's number in the whole file."""
    structure: Callable[[str, str], LineStructure]
    """Takes the start of the text and the file's name."""


class DocumentReader(NamedTuple):
    """A text format that is read whole."""

    extensions: tuple[str, ...]
    recognises: Callable[[str, str], bool]
    read: Callable[[Text, str, Progress], Table]
    row_marker: Callable[[str], tuple[bytes, float] | None]
    """From the start of the text, some bytes that each row has and how often at most, by which rows are counted."""


TextReader = LineReader | DocumentReader


def row_share(lines: Sequence[str], is_row: Callable[[str], object] = str.strip) -> float:
    rows = sum(bool(is_row(line)) for line in lines)
    return max(0.1, rows / len(lines)) if rows else 1.0
