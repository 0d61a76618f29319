"""What Orange's headers say of each column: in rows of types and flags, or before a name, as in `cD#move`.

The class is the action. Meta, ignored, weight and string columns start out ignored. `?` and `~` are missing values.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mimica.data.schema import Feature, Kind
from mimica.data.values import parse_number

MISSING_WORDS = ("?", "~")
FLAGGED_NAME = re.compile(r"([cimw]?[CDST]|[CDST]?[cimw])#(.+)")

_TYPES = ("continuous", "discrete", "string", "time")
_FLAGS = ("class", "ignore", "meta", "weight")
_TYPE_OF = {word: name for name in _TYPES for word in (name, name[0])} | {"numeric": "continuous", "n": "continuous"}
_TYPE_OF |= {"categorical": "discrete", "text": "string"}
_FLAG_OF = {word: name for name in _FLAGS for word in (name, name[0])}


class OrangeColumn(NamedTuple):
    name: str
    type: str = ""
    """One of Orange's words for a type, or the labels with spaces between them."""
    flags: tuple[str, ...] = ()

    @property
    def feature(self) -> Feature | None:
        """The feature that its type declares, if any."""
        if len(labels := _words(self.type)) > 1:
            return Feature(self.name, Kind.CATEGORY, tuple(dict.fromkeys(labels)), enumerated=True)
        kind = {"continuous": Kind.NUMBER, "discrete": Kind.CATEGORY}.get(_TYPE_OF.get(self.type, ""))
        return Feature(self.name, kind) if kind else None

    @property
    def is_class(self) -> bool:
        return "class" in map(_FLAG_OF.get, self.flags)

    @property
    def is_unused(self) -> bool:
        """Whether Orange would not learn from it."""
        return not self.is_class and (_TYPE_OF.get(self.type) == "string" or any(f in _FLAG_OF for f in self.flags))


def from_rows(names: Sequence[str], below: Sequence[Sequence[str]]) -> list[OrangeColumn]:
    """The columns, if the first two rows `below` the names are their types and flags. Otherwise none."""
    if len(below) < 2 or any(len(row) > len(names) for row in below[:2]):
        return []
    types, flags, *rows = ([*row, *[""] * (len(names) - len(row))] for row in below)
    columns = [OrangeColumn(n, kind, tuple(_words(flag))) for n, kind, flag in zip(names, types, flags, strict=True)]
    said = [flag for column in columns for flag in column.flags if "=" not in flag]
    if not all(kind in _TYPE_OF or len(_words(kind)) != 1 for kind in types) or not set(said) <= _FLAG_OF.keys():
        return []
    # Two rows of play could be all c and d, or all phrases, so something must tell these from such rows.
    is_over_numbers = (t == "c" and parse_number(c) is not None for r in rows for t, c in zip(types, r, strict=False))
    is_sure = {"continuous", "discrete", *_FLAGS}.intersection([*types, *said]) or any(is_over_numbers)
    return columns if is_sure or ("" in flags and set(types) <= _TYPE_OF.keys()) else []


def from_names(names: Sequence[str]) -> list[OrangeColumn]:
    """The columns, if any name has a type or a flag before it. Otherwise none."""
    matches = list(map(FLAGGED_NAME.fullmatch, names))
    return [
        OrangeColumn(match[2], match[1].strip("cimw").lower(), (match[1].strip("CDST"),)) if match else OrangeColumn(n)
        for n, match in zip(names, matches, strict=True)
        if any(matches)
    ]


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]
