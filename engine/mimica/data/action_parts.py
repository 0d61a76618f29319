"""Actions that are objects, such as {"left": true, "right": false}. Their parts are matched by name."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from mimica.data.actions import Action
from mimica.data.values import MAX_ACTIONS, MAX_NESTING, action_text
from mimica.util.errors import MimicError

_SINGLE = {str, int, float, bool, type(None)}


class TooManyParts(MimicError):
    """The actions have too many differently named parts. The message is to follow a colon or a comma."""


class PartOrder(msgspec.Struct, frozen=True, tag="parts"):
    """The order in which parts are joined into an action's text: the order in which they first came."""

    names: dict[str, tuple[str, ...]] = {}
    """For each object, by its path within the action. The action's own path is empty."""

    def including(self, action: object, columns: Sequence[str] = ()) -> "PartOrder":
        """This order with the action's new parts appended, or itself if there are none.

        `columns` are those that the session's action was made of. If the first object names any, they set the order.
        """
        names = self.names
        for path, parts in _objects_in(action, "", 0):
            known = names.get(path, ())
            if any(name not in known for name in parts):
                if not (path or known or parts.keys().isdisjoint(columns)):
                    known = tuple(columns)
                names = names | {path: tuple(dict.fromkeys([*known, *parts]))}
        if names is self.names:
            return self
        if sum(map(len, names.values())) > MAX_ACTIONS:
            raise TooManyParts(
                f"the actions would have more than {MAX_ACTIONS:,} differently named parts, which is the limit; "
                'give an id as a value, such as {"target": 17}, and not as a name'
            )
        return PartOrder(names)

    def text(self, action: object, known: Container[str] = (), padded: bool = False) -> str | None:
        """The text of an action whose parts are all included. An absent part is blank.

        Absent parts at the end are left off, unless `padded`. Either way, it is spelled as it is among the `known`.
        """
        if (text := self._joined(action, "", padded, 0)) is None or text in known or not known:
            return text
        short, most = Action.parse(text).trimmed(), sum(map(len, self.names.values()))
        spellings = (short.padded(len(short.values) + blanks).text for blanks in range(most))
        return next((spelling for spelling in spellings if spelling in known), text)

    def _joined(self, action: object, path: str, padded: bool, depth: int) -> str | None:
        if not (parts := _parts_of(action, depth)):
            return action_text(action, depth)
        names = self.names[path] if isinstance(action, Mapping) else tuple(parts)
        names = names if padded else names[: max(map(names.index, parts)) + 1]
        return Action.of(
            self._joined(parts.get(name), f"{path}.{name}", padded or name != names[-1], depth + 1) for name in names
        ).text_if_any


def has_named_parts(action: object) -> bool:
    return type(action) is not str and any(True for _ in _objects_in(action, "", 0))


def _parts_of(action: object, depth: int) -> dict[str, Any]:
    """An action's parts by name. Empty for a single value or a list of them, which has nothing to put in order."""
    if _SINGLE.issuperset(map(type, action if type(action) is list else [action])) or depth >= MAX_NESTING:
        return {}
    if isinstance(action, Mapping):
        return {str(name): part for name, part in action.items()}
    return {str(place): part for place, part in enumerate(action)} if isinstance(action, list | tuple) else {}


def _objects_in(action: object, path: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    if (parts := _parts_of(action, depth)) and isinstance(action, Mapping):
        yield path, parts
    for name, part in parts.items():
        if type(part) not in _SINGLE:
            yield from _objects_in(part, f"{path}.{name}", depth + 1)
