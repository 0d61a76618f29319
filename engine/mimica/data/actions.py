"""Actions and their named parts.

Sessions and the wire protocol hold an action as text, with its parts joined by `|`. This module is the only one that
knows that spelling: everything else asks an `ActionSchema` or an `Action` for the parts.
"""

from collections.abc import Iterable
from typing import NamedTuple

_SEPARATOR = "|"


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

    @property
    def keys(self) -> tuple[str, ...]:
        """What a game calls the parts when it sends the action as an object. An action of one part has none."""
        return tuple(name.removeprefix("action.") for name in self.names) if len(self.names) > 1 else ()

    def parts(self, action: Action) -> list[tuple[str, str]] | None:
        """Each part's name and value. None unless the action has several parts, and as many as there are names."""
        return list(zip(self.names, action.values, strict=True)) if len(self.names) == len(action.values) > 1 else None


def max_part_count(actions: Iterable[str]) -> int:
    return max((len(Action.parse(text).values) for text in actions), default=1)
