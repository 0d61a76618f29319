"""The shape that a game sends its actions in: turning such a value into an action's text, and the text back again.

An object's parts are matched by name, and a list's are `action.0`, `action.1` and so on. An absent part is blank: after
`{"left": true}`, `{"right": true}` is `|true`. A `|` within a value is written `¦` in the text, and comes back as `|`.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from mimica.data.actions import NO_KEY, NUMBER, Action, as_cell, from_cell, join_keys, split_keys
from mimica.data.values import (
    MAX_ACTIONS,
    MAX_NESTING,
    action_text,
    as_text,
    parse_boolean,
    parse_number,
    parse_written_vector,
)
from mimica.util.errors import MimicError

Path = tuple[str | int, ...]
"""The keys and indices that lead to a value within an action. The action's own path is empty."""

_STARTS_AS_DATA = re.compile(r"[-+−.\d(\[{]|[XP]=|(?:array|tensor)\(|(?:true|false)$", re.IGNORECASE)
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_SINGLE = {str, int, float, bool, type(None)}


class PartKind(StrEnum):
    CHOICE = "choice"
    BUTTON = "button"
    AXIS = "axis"


PartKinds = tuple[tuple[str, PartKind], ...]


class TooManyParts(MimicError):
    """The actions have too many differently named parts. The message is to follow a colon or a comma."""


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    """One value within an action."""

    name: str
    """Blank for an action that is a single value, which goes by the name of its column."""
    path: Path = ()
    is_list: bool = False
    """It is a list of names within a larger action, such as the keys that are held."""
    quoted: bool = False
    """Its numbers or booleans came as text."""
    texts: tuple[str, ...] = ()
    """In a layout: the cells that stay text, such as 2.0 beside 2, since their number would name the other."""


class ActionShape(msgspec.Struct, frozen=True, omit_defaults=True, tag="shape", dict=True):
    """An action's fields, in the order in which they first came, which is the order of their values in its text.

    A session whose actions are all words has no fields. Nor has one of format 4 or earlier, which so keeps its actions.
    """

    fields: tuple[Field, ...] = ()
    from_columns: bool = False
    """The fields are a table's columns, and no game has sent an action yet."""
    words: tuple[str, ...] = ()
    """Actions that came as one word, from a game whose others are lists or objects."""
    kinds: PartKinds = ()
    """The kinds that a game declared, by the parts' names."""
    listed: tuple[Field, ...] = ()
    """The fields of the actions that came as flat lists, where `fields` has other parts in their places."""

    @staticmethod
    def of_columns(names: Sequence[str]) -> "ActionShape":
        if len(names) == 1:
            return ActionShape((Field(""),), from_columns=True)
        keys = (name.removeprefix("action.") for name in names)
        fields = (Field(f"action.{key}", (int(key),)) if key.isdecimal() else Field(key, (key,)) for key in keys)
        return ActionShape(tuple(fields), from_columns=True)

    @cached_property
    def is_nested(self) -> bool:
        return any(field.path for field in self.fields)

    @cached_property
    def is_flat_list(self) -> bool:
        return bool(self.fields) and all(field.path == (place,) for place, field in enumerate(self.fields))

    @property
    def items(self) -> tuple[Field, ...]:
        """The fields of the actions that came as flat lists."""
        return self.fields if self.is_flat_list else self.listed

    @cached_property
    def _places(self) -> dict[str, int]:
        return {_key(field.path): place for place, field in enumerate(self.fields)}

    @cached_property
    def _paths(self) -> list[Path] | None:
        """The fields' paths, once a game has sent them."""
        return [field.path for field in self.fields] if self.is_nested and not self.from_columns else None

    def read(self, action: object, earlier: Iterable[str] = ()) -> tuple["ActionShape", str | None]:
        """The shape with whatever is new in an action, or itself if nothing is, and the action's text.

        `earlier` are the texts of the actions before it. An action with no text leaves the shape as it was.
        """
        action = action.tolist() if isinstance(action, np.ndarray | np.generic) else action
        if not isinstance(action, dict | list | tuple | Mapping):
            return self._read_single(action)
        if not action and isinstance(action, Mapping):
            return self, NO_KEY
        leaves: list[tuple[Path, object]] = []
        self._add_leaves(leaves, action, ())
        cells = [_cell(value) for _, value in leaves]
        if action and not any(cells):
            return self, NO_KEY if _has_empty_list(action) else None
        # Most actions have just the fields of the one before, in the same order.
        if [path for path, _ in leaves] == self._paths and not any(is_quoted(value) for _, value in leaves):
            return self, Action(tuple(cells)).text
        new = [Field(name_at(path), path, type(value) is list, is_quoted(value)) for path, value in leaves]
        shape, places = self.merged(ActionShape(tuple(new) if action or self.is_nested else (Field("action.0", (0,)),)))
        if not self.is_nested and (words := tuple(sorted(filter(is_word, earlier)))):
            shape = replace(shape, words=words)
        return shape, placed(cells, places) or NO_KEY

    def _read_single(self, action: object) -> tuple["ActionShape", str | None]:
        if (text := action_text(action)) is None:
            return self, None
        if isinstance(action, str) and is_word(text):
            is_new = self.is_nested and not self.from_columns and text not in self.words
            return replace(self, words=(*self.words, text)) if is_new else self, text
        if self.is_nested or (self.fields and self.fields[0].quoted >= is_quoted(action)):
            return self, text
        return replace(self, fields=(Field("", quoted=is_quoted(action)),)), text

    def _add_leaves(self, leaves: list[tuple[Path, object]], holder: Any, path: Path) -> None:
        """Add each single value and each inner list of names in a list or an object, with its path."""
        is_list = isinstance(holder, list | tuple)
        for key, value in enumerate(holder) if is_list else holder.items():
            own = (*path, key if is_list else str(key))
            if type(value) not in _SINGLE and isinstance(value, np.ndarray | np.generic):
                value = value.tolist()
            if type(value) in _SINGLE or not isinstance(value, dict | list | tuple | Mapping):
                leaves.append((own, value))
            elif len(own) >= MAX_NESTING:
                leaves.append((own, None))
            elif isinstance(value, list | tuple) and self._is_list_of_names(value, own):
                leaves.append((own, list(value)))
            else:
                self._add_leaves(leaves, value, own)

    def _is_list_of_names(self, items: Sequence[object], path: Path) -> bool:
        if items and type(items[0]) is float and not items[0].is_integer():
            return False
        if (place := self._places.get(_key(path))) is not None and self.fields[place].is_list:
            return _SINGLE.issuperset(map(type, items))
        return _key((*path, 0)) not in self._places and all(isinstance(item, str) for item in items)

    def merged(self, other: "ActionShape") -> tuple["ActionShape", list[int]]:
        """The shape with another's new fields, or itself if it has none, and the place of each of the other's.

        Fields are matched by name. A list's go by position, and so do the first that share no name with a list or with
        a table's columns.
        """
        shape, places = self._with_fields_of(other)
        is_by_name = other.is_flat_list and places != list(range(len(places)))
        if shape.is_flat_list or is_by_name or not (self.items or other.items):
            return shape, places
        listed = ActionShape(self.items)._with_fields_of(ActionShape(other.items))[0].fields
        return shape if listed == shape.listed else replace(shape, listed=listed), places

    def _with_fields_of(self, other: "ActionShape") -> tuple["ActionShape", list[int]]:
        places = [self._places.get(_key(field.path), -1) for field in other.fields]
        is_game = not other.from_columns and other.is_nested
        words = tuple(word for word in other.words if word not in self.words)
        if not (-1 in places or words or (is_game and self.from_columns)) and not any(
            new.quoted > self.fields[place].quoted for place, new in zip(places, other.fields, strict=True)
        ):
            return self, places
        fields = list(self.fields)
        is_open = self.from_columns or self.is_flat_list or not self.is_nested
        shares_none = max(places, default=0) < 0
        if (shares_none and (is_open or not other.is_nested)) or (other.is_flat_list and places[0] < 0):
            places = [place if place < len(fields) else -1 for place in range(len(places))]
        for index, (place, new) in enumerate(zip(places, other.fields, strict=True)):
            if place < 0:
                places[index] = len(fields)
                fields.append(new)
                continue
            old = fields[place]
            is_same = _key(old.path) == _key(new.path)
            if new.path and (not old.path or (is_game and is_open)):
                fields[place] = replace(new, name=old.name or new.name, quoted=new.quoted or (old.quoted and is_same))
            elif new.quoted and is_same:
                fields[place] = replace(old, quoted=True)
        if len(fields) > MAX_ACTIONS:
            raise TooManyParts(
                f"the actions would have more than {MAX_ACTIONS:,} differently named parts, which is the limit; "
                'give an id as a value, such as {"target": 17}, and not as a name'
            )
        from_columns = (self.from_columns or not self.fields) and other.from_columns
        shape = ActionShape(tuple(fields), from_columns, self.words + words, self.kinds, self.listed)
        return self if shape == self else shape, places

    def without_numbers(self, text: str, kinds: PartKinds = ()) -> str:
        """An action as it counts towards the limit: its numbers can be an axis's, unless they are a choice."""
        cells, declared = list(Action.parse(text).values), dict(self.kinds + kinds)
        for place, (cell, field) in enumerate(zip(cells, self.fields, strict=False)):
            is_number = (cell[-1:].isdigit() and parse_number(cell) is not None) or parse_written_vector(cell)
            if is_number and declared.get(field.name or "action") is not PartKind.CHOICE:
                cells[place] = NUMBER
        return Action(tuple(cells)).text

    def declaring(self, kinds: PartKinds) -> "ActionShape":
        merged = tuple((dict(self.kinds) | dict(kinds)).items())
        return self if merged == self.kinds else replace(self, kinds=merged)

    def value(self, text: str, as_written: bool = False) -> Any:
        """An action's text as a value of this shape, with numbers as numbers. An absent field is left out.

        With `as_written`, a number stays text unless it would be written just so, as 1.50 would not.
        """

        def typed(cell: str, field: Field) -> Any:
            cell = from_cell(cell)
            value = cell if field.quoted or cell in field.texts else _typed(cell)
            return cell if as_written and as_text(value) != cell else value

        if not self.fields or text in self.words:
            return text
        if not self.is_nested:
            return typed(text, self.fields[0])
        cells = Action.parse(text).values if text != NO_KEY else ()
        if len(cells) > len(self.fields) or (self.from_columns and is_word(text)):
            return text
        root: dict[str | int, Any] = {}
        for field, cell in zip(self.fields, cells, strict=False):
            holder = root
            for step in field.path[:-1] if cell else ():
                holder = inner if isinstance(inner := holder.setdefault(step, {}), dict) else {}
            if cell and field.path:
                own = [typed(key, field) for key in split_keys(cell)] if field.is_list else typed(cell, field)
                holder[field.path[-1]] = own
        return _with_lists(root) if root or not self.is_flat_list else []


NO_SHAPE = ActionShape()


def is_action(value: object) -> bool:
    """Whether a value can be an action. An empty list or object is "no key"."""
    return action_text(value) is not None or value == {} or _has_empty_list(value)


def _has_empty_list(value: object, depth: int = 0) -> bool:
    """Whether a value is an empty list, or an object with one in it."""
    if isinstance(value, dict):
        return depth < MAX_NESTING and any(_has_empty_list(each, depth + 1) for each in value.values())
    return isinstance(value, list) and not value


def is_word(text: str) -> bool:
    """Whether an action's text is a plain name, and no number, boolean, vector or list."""
    return not _STARTS_AS_DATA.match(text) and len(Action.parse(text).values) == 1 and text not in (NO_KEY, NUMBER)


def placed(cells: Sequence[str], places: Sequence[int]) -> str | None:
    """The text that has each cell at its place, or None if all are blank."""
    values = [""] * (max(places, default=0) + 1)
    for place, cell in zip(places, cells, strict=False):
        values[place] = cell
    return Action(tuple(values)).text_if_any


def _key(path: Path) -> str:
    return ".".join(map(str, path))


def name_at(path: Path) -> str:
    return f"action.{_key(path)}" if type(path[0]) is int else _key(path)


def _cell(value: object) -> str:
    if type(value) is float and not value.is_integer():
        return repr(value) if value == value else ""
    if type(value) is list:
        return as_cell(join_keys(filter(None, map(action_text, value))))
    return as_cell(action_text(value) or "")


def is_quoted(value: object) -> bool:
    """Whether a value is a number or a boolean in text, or a list with one in it."""
    if type(value) is list:
        return any(map(is_quoted, value))
    return isinstance(value, str) and _typed(value) is not value


def as_sent_back(cell: str) -> str:
    """The cell that a game makes by sending this one's value back: 2 for 2.0, and true for True."""
    return as_text(_typed(cell))


def _typed(cell: str) -> Any:
    """The number or boolean that a cell spells. A code such as 01 stays as it is written."""
    if _JSON_NUMBER.fullmatch(cell) and math.isfinite(number := float(cell)):
        return int(cell) if cell.lstrip("-").isdecimal() else int(number) if number.is_integer() else number
    return cell if (truth := parse_boolean(cell)) is None else truth


def _with_lists(value: Any) -> Any:
    """Turn each dict whose keys are indices into a list."""
    if not isinstance(value, dict):
        return value
    if value and all(type(key) is int for key in value):
        return [_with_lists(value.get(index)) for index in range(max(value) + 1)]
    return {str(key): _with_lists(inner) for key, inner in value.items()}
