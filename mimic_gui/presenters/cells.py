"""What a table shows, apart from how it is drawn."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mimica.data.schema import Floats
from mimica.data.values import Value
from mimica.data.wording import exact, value_words

Tone = Literal["text", "muted", "accent", "warn", "good", "bad"]


@dataclass(frozen=True)
class Cell:
    """The content of one table cell."""

    text: str = ""
    tone: Tone = "text"
    tip: str = ""
    action: str | None = None
    """Drawn as its chip before the text, or as the colour of the bar."""
    bar: float | None = None
    """From 0 to 1, or from -1 to 1 about a centre line if `centred`."""
    centred: bool = False
    right: bool = False
    bold: bool = False
    keep_end: bool | str = False
    """If the text is too long, shorten its middle, or else what comes before this ending."""
    detail: str = ""
    """Wrapped under the text, in a table's wrapped column."""
    aside: str = ""
    """At the right of the first line, if the text leaves room."""
    wash: tuple[Tone, float] | None = None
    """A colour behind it, and how strong, from 0 to 1."""


def about_feature(words: str, sums: Mapping[str, str], tone: Tone, tip: str = "") -> Cell:
    """Words that begin with a feature, as "gold is 5" does. A sum goes by its short name in `sums`."""
    if name := max((name for name in sums if words.startswith(f"{name} is ")), key=len, default=""):
        rest = words.removeprefix(name)
        number = re.search(r"( #\d+)?$", sums[name])
        return Cell(sums[name] + rest, tone, tip or words, keep_end=(number[0] if number else "") + rest)
    return Cell(words, tone, tip or words, keep_end=True)


@dataclass(frozen=True)
class Sheet:
    """Cells are made on demand, so a sheet of a million rows costs nothing until it is drawn."""

    header: Sequence[Cell]
    length: int
    cell: Callable[[int, int], Cell]

    @staticmethod
    def of(header: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> "Sheet":
        return Sheet(header, len(rows), lambda row, column: rows[row][column])


class DotRow(NamedTuple):
    """One row of a dot plot: a group of values."""

    name: str
    detail: str
    tone: Tone
    values: Floats
    interval: tuple[float, float] | None
    figures: str
    """What to say under the mean."""


def in_full(value: Value) -> str:
    """A value as text, with every digit."""
    return exact(value) if isinstance(value, float) else value_words(value)
