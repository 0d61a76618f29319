"""Numbers as spreadsheets write them: with either decimal mark, and grouped in thousands."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.values import parse_number
from mimica.util.errors import MimicError

_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}(?:[{group} '’\u00a0\u202f]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, group in ((".", ","), (",", "."))
}


def read_number(text: str, mark: str) -> float | None:
    """The number that `text` spells where `mark` is the decimal mark."""
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-+−\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return None
    return parse_number(text.replace(mark, "."))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the telling cells use. `1,234` tells nothing, but `1,25` does."""
    lean = 0
    for text in texts:
        if "," in text or "." in text:
            lean += (read_number(text, ".") is not None) - (read_number(text, ",") is not None)
    return None if not lean else "." if lean > 0 else ","


def could_be_decimal_commas(cells: Sequence[str], width: int) -> bool:
    """Whether a row is too long by no more than the numbers in it that a comma could have cut in two."""
    halves = re.findall(r"(?:^|,)\s*[-−]?\d+,\d+(?:[eE][-+]?\d+)?(?=,|$)", ",".join(cells))
    return 0 < len(cells) - width <= len(halves)


def reads_two_ways(text: str) -> bool:
    """Whether its comma could be a decimal mark or a thousands separator, as in `1,234`."""
    return "," in text and None not in (read_number(text, "."), read_number(text, ","))


def widened(numbers: NDArray[Any]) -> NDArray[Any]:
    """Single-precision numbers as doubles, as the game would print it: 0.1, and not 0.10000000149."""
    if numbers.dtype != np.float32:
        return numbers
    import pyarrow  # Slow to import, and not needed for JSON or sessions.

    return np.array(pyarrow.array(numbers).cast(pyarrow.string()).cast(pyarrow.float64()))


def typed_number(text: str) -> float:
    """A number as a person types it, with either decimal mark."""
    text = text.strip()
    if reads_two_ways(text):
        raise MimicError(f"“{text}” could be read in two ways. Use a decimal point and no thousands separator.")
    for mark in ".,":
        if (number := read_number(text, mark)) is not None:
            return number
    raise MimicError(f"“{text}” is not a number. Type one such as 12.5.")
