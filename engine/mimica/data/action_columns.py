"""Joining columns into one action column, and splitting that into its parts again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mimica.data.action_parts import PartOrder, has_named_parts
from mimica.data.action_ranges import DEFAULT_RANGES, is_continuous
from mimica.data.actions import Action, ActionSchema
from mimica.data.inference import settle
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import MAX_ACTIONS
from mimica.data.wording import is_range, listing
from mimica.util.errors import MimicError
from mimica.util.shell import quoted_column


def join_action(parts: Sequence[Column]) -> Column:
    feature = Feature(ActionSchema(tuple(part.name for part in parts)).column_name, Kind.CATEGORY)
    if len(parts) == 1:
        return Column(replace(feature, values=parts[0].feature.values), parts[0].data)
    combinations, codes = np.unique(np.stack([part.data for part in parts], axis=1), axis=0, return_inverse=True)
    texts = [
        Action.of(part.feature.values[code] if code >= 0 else None for part, code in zip(parts, row, strict=True)).text
        if max(row) >= 0
        else None
        for row in combinations.tolist()
    ]
    return Column(feature, codes.ravel().astype(np.int32)).recoded(feature, texts)


def split_action(action: Column) -> list[Column]:
    """The columns that an action was joined from, as written. A game's list of values has its parts numbered."""
    names, cells = ActionSchema.parse(action.name).names, [Action.parse(text).values for text in action.feature.values]
    width = len(cells[0]) if cells else 1
    if width == 1 or any(len(row) != width for row in cells) or len(names) not in (1, width):
        return [action]
    names = names if len(names) == width else tuple(f"{action.name}.{place}" for place in range(width))
    return [
        action.recoded(Feature(name, Kind.CATEGORY), [row[place] or None for row in cells])
        for place, name in enumerate(names)
    ]


def action_from_values(name: str, values: Sequence[Any]) -> tuple[Column, dict[str, Any]]:
    """Build an action column from JSON values. Also returns, for each text made of named parts, a value that gave it.
    Key order is ignored, since Lua and Godot write an object's keys in any order."""
    order, objects, texts = PartOrder(), {}, []
    for value in values:
        order = order.including(value)
    for value in values:
        texts.append(text := order.text(value, padded=True))
        if text and text not in objects and has_named_parts(value):
            objects[text] = value
    return Column.of_texts(name, texts), objects


def action_objects(action: Column) -> dict[str, Any]:
    """Map each text of an action that was joined from columns to an object of its parts."""
    names = ActionSchema.parse(action.name).keys
    cells = ((text, Action.parse(text).values) for text in action.feature.values)
    return {
        text: dict(zip(names, values, strict=True))
        for text, values in cells
        if len(values) == len(names) == len(set(names))
    }


def infer_kind(column: Column) -> Column:
    """Convert a text column to numbers or booleans, if that is what its cells spell."""
    converted, misfits = settle(column)
    return column if misfits and not is_continuous(converted) else converted


def fill_missing(action: Column, otherwise: Column) -> Column:
    """Fill an action column's missing values from another column."""
    if not action.has_missing:
        return action
    other = otherwise.recoded(action.feature, otherwise.feature.values)
    return Column(other.feature, np.where(action.missing(), other.data, action.data).astype(np.int32)).trimmed()


def no_action(length: int) -> Column:
    return Column.empty(Feature("action", Kind.CATEGORY), length)


def require_few_actions(action: Column, source: str, has_columns: bool = True) -> None:
    """Raise if there are too many actions. `has_columns` is whether the action's parts can be chosen one by one."""
    if len(action.feature.values) > MAX_ACTIONS:
        names = listing([f"“{name}”" for name in ActionSchema.parse(action.name).names], most=3)
        raise MimicError(
            f"The action in {source} ({names}) has {len(action.feature.values):,} different values, and the limit "
            f"is {MAX_ACTIONS:,} actions. {_way_to_fewer(split_action(action), has_columns)}"
        )


def _way_to_fewer(parts: Sequence[Column], has_columns: bool) -> str:
    """Advice on bringing the action within the limit. It offers only what would work."""
    fewest = [
        2 if any(map(is_range, p.feature.values)) or infer_kind(p).is_number else len(p.feature.values) for p in parts
    ]
    if math.prod(fewest) <= MAX_ACTIONS:
        return f"Put its numbers into ranges with --ranges {DEFAULT_RANGES if len(parts) == 1 else 2}."
    few = [part.name for part, values in zip(parts, fewest, strict=True) if values <= MAX_ACTIONS]
    if few and has_columns:
        return f"Learn from fewer of its columns, for example with --action {quoted_column(few[0])}"
    return "Name another column as the action with --action, or log fewer different actions."
