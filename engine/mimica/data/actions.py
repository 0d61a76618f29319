"""Actions and their named parts.

Sessions and the wire protocol hold an action as text, with its parts joined by `|`, and the keys of a set within it
by ` + `. This module is the only one that knows those spellings.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_SEPARATOR, _KEY_SEPARATOR = "|", " + "
_BAR_IN_A_CELL = "¦"
NO_KEY = "no key"
"""An empty set of held keys."""
NUMBER = "#"
"""Stands for an axis's number in an action of the choices and buttons."""
NO_ACTION = "(no action)"
"""The action of a pair that has none in the chosen columns."""


class Action(NamedTuple):
    """One action, as the values of its parts in order. A plain action such as "Heal" has one part."""

    values: tuple[str, ...]
    """An absent part is blank."""

    @staticmethod
    def of(values: Iterable[str | None]) -> "Action":
        return Action(tuple([value or "" for value in values]))

    @staticmethod
    def parse(text: str) -> "Action":
        return Action(tuple(text.split(_SEPARATOR)))

    @property
    def text(self) -> str:
        return _SEPARATOR.join(self.values)

    @property
    def text_if_any(self) -> str | None:
        """The text, or None if every part is absent."""
        return self.text if any(self.values) else None

    def padded(self, width: int) -> "Action":
        """With absent parts added at the end, up to `width` parts."""
        return Action(self.values + ("",) * (width - len(self.values)))

    def trimmed(self) -> "Action":
        """Without the absent parts at its end."""
        return Action.parse(self.text.rstrip(_SEPARATOR))


class ActionSchema(NamedTuple):
    """The names of an action's parts: the columns that it was made from, or one name for an action that came whole."""

    names: tuple[str, ...]

    @staticmethod
    def parse(column_name: str) -> "ActionSchema":
        """Read the names from that of a pair table's action column."""
        return ActionSchema(tuple(column_name.split(_SEPARATOR)))

    @property
    def column_name(self) -> str:
        return _SEPARATOR.join(self.names)

    def parts(self, action: Action) -> list[tuple[str, str]] | None:
        """Each part's name and value. None unless the action has several parts, and as many as there are names."""
        return list(zip(self.names, action.values, strict=True)) if len(self.names) == len(action.values) > 1 else None


def max_part_count(actions: Iterable[str]) -> int:
    return max(part_counts(actions), default=1)


def part_counts(actions: Iterable[str]) -> set[int]:
    """The different numbers of cells that some actions have."""
    return {bars + 1 for bars in {text.count(_SEPARATOR) for text in actions}}


def cell_columns(texts: Sequence[str], width: int) -> list[list[str]]:
    """For each place, the cell of every action there. There are at least `width` places, and absent cells are blank."""
    bars = [text.count(_SEPARATOR) for text in texts]
    width = max(width, max(bars, default=0) + 1)
    if min(bars, default=width) < width - 1:
        texts = [text + _SEPARATOR * (width - 1 - n) for text, n in zip(texts, bars, strict=True)]
    cells = _SEPARATOR.join(texts).split(_SEPARATOR) if texts else []
    return [cells[place::width] for place in range(width)]


def as_cell(text: str) -> str:
    """One part's text, spelled so that it cannot be taken for several parts."""
    return text.replace(_SEPARATOR, _BAR_IN_A_CELL)


def from_cell(cell: str) -> str:
    return cell.replace(_BAR_IN_A_CELL, _SEPARATOR)


def join_keys(keys: Iterable[str]) -> str:
    return _KEY_SEPARATOR.join(keys) or NO_KEY


def split_keys(cell: str) -> list[str]:
    return [] if cell in ("", NO_KEY) else cell.split(_KEY_SEPARATOR)
