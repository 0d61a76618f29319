"""Joining columns into one action column, and splitting that into its parts again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mimica.data.action_ranges import is_continuous
from mimica.data.action_shape import NO_SHAPE, ActionShape
from mimica.data.actions import NO_ACTION, NO_KEY, Action, ActionSchema, cell_columns, part_counts
from mimica.data.inference import settle
from mimica.data.rows import combined
from mimica.data.schema import Column, Feature, Kind


def join_action(parts: Sequence[Column]) -> Column:
    feature = Feature(ActionSchema(tuple(part.name for part in parts)).column_name, Kind.CATEGORY)
    if len(parts) == 1:
        return Column(replace(feature, values=parts[0].feature.values), parts[0].data)
    _, firsts, codes = np.unique(combined([part.data for part in parts]), return_index=True, return_inverse=True)
    cells = (part.take(firsts).map_codes(part.feature.values, "", object).tolist() for part in parts)
    texts = [Action(row).text_if_any for row in zip(*cells, strict=True)]
    return Column(feature, codes.astype(np.int32)).recoded(feature, texts)


def split_action(action: Column) -> list[Column]:
    """The columns that an action was joined from, as written. A game's list of values has its parts numbered."""
    names, (width, *others) = ActionSchema.parse(action.name).names, part_counts(action.feature.values) or {1}
    if width == 1 or others or len(names) not in (1, width):
        return [action]
    names = names if len(names) == width else tuple(f"{action.name}.{place}" for place in range(width))
    places = zip(names, cell_columns(action.feature.values, width), strict=True)
    return [action.recoded(Feature(name, Kind.CATEGORY), [cell or None for cell in cells]) for name, cells in places]


def action_from_values(name: str, values: Sequence[Any], shape: ActionShape = NO_SHAPE) -> tuple[Column, ActionShape]:
    """Build an action column from JSON values, and give the shape that they came in, which extends `shape`."""
    texts = list[str | None]()
    for value in values:
        shape, text = shape.read(value, filter(None, texts))
        texts.append(text)
    return padded(Column.of_texts(name, texts), shape), shape


def padded(action: Column, shape: ActionShape) -> Column:
    """The actions with a cell for each field of an object, so that they can be split into columns."""
    if shape.is_flat_list or not shape.is_nested or part_counts(action.feature.values) == {len(shape.fields)}:
        return action
    whole = {*shape.words, NO_KEY, NO_ACTION}
    texts = [t if t in whole else Action.parse(t).padded(len(shape.fields)).text for t in action.feature.values]
    return action.recoded(replace(action.feature, values=()), texts)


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
