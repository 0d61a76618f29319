"""Reading an action whose parts a file declares: in a table's header, or in an export's first JSON line."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from msgspec import structs

from mimica.data.action_columns import action_from_values, fill_missing, join_action
from mimica.data.action_shape import ActionShape, Field, PartKind, is_word
from mimica.data.actions import split_keys
from mimica.data.schema import Column
from mimica.data.values import MAX_ACTIONS, MAX_NESTING
from mimica.readers.headings import KEYS, PARTS, WORD
from mimica.util.errors import MimicError


class DeclaredPart(msgspec.Struct, frozen=True, omit_defaults=True):
    """One value within an action."""

    name: str
    kind: str
    """A `PartKind`, or `KEYS`."""
    path: tuple[str | int, ...] = ()
    """The keys and indices that lead to it."""


def declared_shape(entries: object) -> ActionShape:
    """The shape that a JSON line's list of parts declares."""
    try:
        parts = msgspec.convert(entries, list[DeclaredPart])
    except msgspec.ValidationError as error:
        raise MimicError(f"its declared parts cannot be read ({error})") from None
    paths = [part.path for part in parts]
    is_too_far = any(type(step) is int and not 0 <= step < MAX_ACTIONS for path in paths for step in path)
    if is_too_far or len(set(paths)) < len(paths) or max(map(len, paths), default=0) > MAX_NESTING:
        raise MimicError("its declared parts need a path each, of keys and small indices")
    if odd := [part for part in parts if part.kind not in PARTS]:
        raise MimicError(f"its declared part “{odd[0].name}” must be a choice, a button, an axis or keys")
    fields = tuple(Field(part.name, part.path, part.kind == KEYS) for part in parts if part.path)
    return ActionShape(fields, kinds=tuple((part.name, PartKind(part.kind)) for part in parts if part.kind != KEYS))


def action_of_parts(tagged: Sequence[tuple[str, Column]]) -> tuple[Column, ActionShape]:
    """The actions of a table that has a column for each part, given with its tag, and their shape."""
    parts = [(tag, column) for tag, column in tagged if tag != WORD]
    words = next((column for tag, column in tagged if tag == WORD), None)
    if [tag for tag, _ in parts] == [KEYS]:
        held = parts[0][1]
        lists, shape = action_from_values("action", list(map(split_keys, held.feature.values)))
        action = held.recoded(replace(lists.feature, values=()), lists.texts())
    else:
        action, shape = join_action([column for _, column in parts]), ActionShape.of_columns([c.name for _, c in parts])
        fields = (
            structs.replace(field, name=field.name and column.name, is_list=tag == KEYS)
            for field, (tag, column) in zip(shape.fields, parts, strict=True)
        )
        kinds = tuple((column.name, PartKind(tag)) for tag, column in parts if tag != KEYS)
        shape = structs.replace(shape, fields=tuple(fields), kinds=kinds)
    if words is None:
        return action, shape
    named = tuple(filter(is_word, words.feature.values)) if shape.is_nested else ()
    return fill_missing(action, words), structs.replace(shape, words=named)
