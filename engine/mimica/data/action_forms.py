"""Whether each pair's action came as an object, a list or a single value, and the shape that this gives a character.

A session has one shape, in which a list's items and a single value take the first places of an action's text. Each pair
is marked with its form as it comes, because whose it is may be said only later.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from mimica.data.action_shape import NO_SHAPE, ActionShape, Field, is_quoted, is_word, name_at
from mimica.data.actions import Action, ActionSchema, max_part_count
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Mask

_NAMED, _LISTED, _QUOTED = Mark.NAMED.value, Mark.LISTED.value, Mark.QUOTED.value
_HOLDERS = (dict, list, tuple, np.ndarray, Mapping)


def form_of(action: object) -> int:
    """The marks of a pair with this action."""
    action = action.tolist() if isinstance(action, np.ndarray | np.generic) else action
    if isinstance(action, str | int | float):
        return _QUOTED * is_quoted(action)
    if isinstance(action, list | tuple):
        return _LISTED if all(map(_is_one_cell, action)) else _NAMED
    return _NAMED * isinstance(action, _HOLDERS)


def _is_one_cell(item: object) -> bool:
    if isinstance(item, str | int | float) or not isinstance(item, _HOLDERS):
        return True
    return isinstance(item, list | tuple) and all(isinstance(each, str) for each in item)


def with_forms(pairs: PairTable, actions: Sequence[object]) -> PairTable:
    """Some pairs, marked with the forms of the values that their actions were read from."""
    if not (pairs.shape.is_nested or any(field.quoted for field in pairs.shape.fields)):
        return pairs
    return replace(pairs, marks=pairs.marks | np.fromiter(map(form_of, actions), np.uint8, len(actions)))


def with_columns_shape(pairs: PairTable, shape: ActionShape) -> PairTable:
    """Some pairs whose actions are now made of columns, and so all have the form of this shape."""
    return with_assumed_forms(replace(pairs, shape=shape, marks=pairs.marks & ~np.uint8(_NAMED | _LISTED | _QUOTED)))


def with_assumed_forms(pairs: PairTable) -> PairTable:
    """Some pairs that are marked with their forms. If none is, as in a table, all but the words have their shape's."""
    shape = pairs.shape
    if not shape.is_nested or pairs.marked(Mark.NAMED | Mark.LISTED).any():
        return pairs
    form = _LISTED if shape.is_flat_list else _NAMED
    forms = pairs.action.map_codes([form * (text not in shape.words) for text in pairs.actions], 0, np.uint8)
    return replace(pairs, marks=pairs.marks | forms)


def by_position(pairs: PairTable) -> Mask:
    """The rows with a list or a single value, where the pairs' shape is another."""
    if not (shape := pairs.shape).is_nested:
        return np.zeros(len(pairs), bool)
    return (pairs.marked(Mark.LISTED) & bool(shape.listed)) | _singles(pairs)


def _singles(pairs: PairTable) -> Mask:
    """The rows with a single value. A text with several cells stands for an action with parts."""
    if not (unmarked := ~pairs.marked(Mark.NAMED | Mark.LISTED)).any():
        return unmarked
    is_one_cell = [len(Action.parse(text).trimmed().values) == 1 for text in pairs.actions]
    singles: Mask = unmarked & pairs.action.map_codes(is_one_cell, False, bool)
    return singles


def values_by_position(pairs: PairTable) -> dict[int, object]:
    """By row: each list and single value as it came, where the pairs' shape would give it in another."""
    listed = ActionShape(pairs.shape.items)

    @functools.cache
    def value(text: str, marks: int) -> object:
        shape = listed if marks & _LISTED else ActionShape((Field("", quoted=bool(marks & _QUOTED)),))
        return shape.value(_trimmed(text), as_written=True)

    rows = np.flatnonzero(by_position(pairs)).tolist()
    return {row: value(pairs.action_at(row), int(pairs.marks[row])) for row in rows}


def in_own_shape(pairs: PairTable) -> PairTable:
    """One character's pairs, in the shape that they came in. With several forms among them, that is the session's."""
    shape, played = pairs.shape, replace(pairs, columns=()).take(~pairs.marked(Mark.REINFORCEMENT))
    if not (shape.fields and len(played)):
        return replace(pairs, shape=structs.replace(shape, words=()))
    singles, listed = _singles(played), played.marked(Mark.LISTED)
    is_text = bool(played.marked(Mark.QUOTED).any())
    if not shape.is_nested:
        own = structs.replace(shape.fields[0], quoted=shape.fields[0].quoted and is_text)
        return replace(pairs, shape=structs.replace(shape, fields=(own,)))
    texts = set(map(_trimmed, played.action.take(singles).seen))
    words = tuple(word for word in shape.words if word in texts)
    if singles.all():
        single = ActionShape((Field("", quoted=is_text),), kinds=shape.kinds)
        return _unnamed(pairs, NO_SHAPE if all(map(is_word, texts)) else single)
    if (singles | listed).all() and shape.items:
        items = shape.items[: max_part_count(map(_trimmed, pairs.actions))]
        if not shape.is_flat_list or len(items) < len(shape.fields):
            return _unnamed(pairs, ActionShape(_numbered(items), words=words, kinds=shape.kinds))
    fields = shape.fields if listed.any() else tuple(map(_named, shape.fields))
    return replace(pairs, shape=structs.replace(shape, fields=fields, words=words))


def _unnamed(pairs: PairTable, shape: ActionShape) -> PairTable:
    """The pairs in a shape that has no names, without the blank cells and the names of the others' parts."""
    feature = pairs.action.feature
    name = feature.name if len(ActionSchema.parse(feature.name).names) == 1 else "action"
    texts = list(map(_trimmed, feature.values))
    return replace(pairs, action=pairs.action.recoded(replace(feature, name=name, values=()), texts), shape=shape)


def _trimmed(text: str) -> str:
    return Action.parse(text).trimmed().text


def _numbered(items: Sequence[Field]) -> tuple[Field, ...]:
    return tuple(structs.replace(item, name=name_at(item.path)) for item in items)


def _named(field: Field) -> Field:
    """A field without what it has from a list that shares its place: a number as its name, or as its path."""
    if field.path and field.name.startswith("action.") and field.name.removeprefix("action.").isdecimal():
        return structs.replace(field, name=name_at(field.path))
    is_from_a_list = len(field.path) == 1 and type(field.path[0]) is int
    return Field(field.name, (field.name,)) if is_from_a_list else field
