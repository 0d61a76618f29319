"""Lists of numbers whose length varies, such as the distances to enemies.

Flattening names a list of two to four numbers as a vector: `d.x`, `d.y`. Once its length is known to vary, its items
are `d.0`, `d.1` and so on, in earlier pairs too, and `d.length` counts them up to the last that is not missing.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column
from mimica.data.values import State

_LENGTH = ".length"
_PLACE_OF_AXIS = {"x": 0, "y": 1, "z": 2, "w": 3}


def list_names(features: Collection[str]) -> list[str]:
    """The lists that these features were made from."""
    names = (feature.removesuffix(_LENGTH) for feature in features if feature.endswith(_LENGTH))
    return [name for name in names if f"{name}.0" in features]


def length_of(name: str) -> str:
    """The feature that holds a list's length."""
    return name + _LENGTH


def is_length(feature: str) -> bool:
    return feature.endswith(_LENGTH)


def numbered_names(name: str) -> tuple[tuple[str, str], ...]:
    """Each name that a list's items had while it passed for a vector, with the name that replaces it."""
    return tuple((f"{name}.{axis}", f"{name}.{place}") for axis, place in _PLACE_OF_AXIS.items())


def varying_length_warning(name: str) -> str:
    return (
        f"“{name}” varies in length, so it is read as a list: {name}.0, {name}.1 and so on, with {length_of(name)}. "
        "If it is a vector, the game may be writing decimal commas; have it write decimal points"
    )


def state_with_lists(state: State, lists: Collection[str]) -> State:
    """The state with the items of these lists numbered, and their lengths added unless it has them."""
    if not lists:
        return state
    result: State = {}
    lengths = dict.fromkeys(lists, 0)
    for feature, value in state.items():
        if item := _item(feature, lists):
            name, place = item
            feature = f"{name}.{place}"
            lengths[name] = lengths[name] if value is None else max(lengths[name], place + 1)
        if result.get(feature) is None:
            result[feature] = value
    return result | {length_of(name): float(n) for name, n in lengths.items() if result.get(length_of(name)) is None}


def table_with_lists(pairs: PairTable, lists: Collection[str]) -> PairTable:
    return replace(pairs, columns=columns_with_lists(pairs.columns, lists, len(pairs))) if lists else pairs


def columns_with_lists(columns: Sequence[Column], lists: Iterable[str], rows: int) -> tuple[Column, ...]:
    """As `state_with_lists`, for every row. A list's columns come together, where the first of them was.

    Its length leads, so that of two equal splits a tree tests "d.length is 3 or more" and not "d.2 is known".
    """
    for name in lists:
        columns = _with_list(columns, name, rows)
    return tuple(columns)


def _with_list(columns: Sequence[Column], name: str, rows: int) -> Sequence[Column]:
    given = next((column for column in columns if column.name == length_of(name)), None)
    own = [column for column in columns if column is given or _item(column.name, [name])]
    if given is not None and not given.has_missing:
        return columns
    items: dict[int, Column] = {}
    lengths = np.zeros(rows)
    for column in own:
        if item := _item(column.name, [name]):
            place = item[1]
            lengths = np.where(column.missing(), lengths, np.maximum(lengths, place + 1))
            items[place] = _filled(items[place], column) if place in items else column.renamed(f"{name}.{place}")
    length = Column.of_numbers(length_of(name), lengths)
    together = [length if given is None else _filled(given, length), *(items[place] for place in sorted(items))]
    first = columns.index(own[0]) if own else len(columns)
    return *columns[:first], *together, *(column for column in columns[first:] if column not in own)


def _filled(column: Column, other: Column) -> Column:
    """The column with the other's values where it has none."""
    other = other.coerced(column.feature)
    return replace(column, feature=other.feature, data=np.where(column.missing(), other.data, column.data))


def _item(feature: str, lists: Collection[str]) -> tuple[str, int] | None:
    """The list that a feature is an item of, and its place there."""
    name, _, key = feature.rpartition(".")
    if name not in lists:
        return None
    place = int(key) if key.isascii() and key.isdecimal() and len(key) < 5 else _PLACE_OF_AXIS.get(key)
    return None if place is None else (name, place)
