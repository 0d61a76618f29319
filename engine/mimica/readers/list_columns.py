"""The columns that were made from one list or vector, for when that is the action."""

from collections.abc import Iterable, Sequence

import numpy as np

from mimica.data.action_columns import action_from_values
from mimica.data.action_shape import ActionShape
from mimica.data.lists import is_length
from mimica.data.rows import combined
from mimica.data.schema import Column, Kind

_COMPONENTS = ("x", "y", "z", "w", "pitch", "yaw", "roll", "length")


def stem_of(name: str) -> str:
    """`stick` for `stick.y` and `stick.3`. A column that is no item of a list has its own name."""
    stem, _, last = name.rpartition(".")
    return stem if stem and (last.isdecimal() or last in _COMPONENTS) else name


def with_its_list(name: str, names: Iterable[str]) -> tuple[str, ...]:
    """A column, with the other items of its list if it is in one."""
    stem = stem_of(name)
    return (name,) if stem == name else tuple(each for each in names if stem_of(each) == stem != each)


def is_whole_list(columns: Sequence[Column], names: Iterable[str]) -> bool:
    """Whether they are all the items of a list of names, or of one whose length varies, such as the keys held."""
    items = [column for column in columns if not is_length(column.name)]
    if not items or [c.name for c in items] != [f"{stem_of(items[0].name)}.{place}" for place in range(len(items))]:
        return False
    is_all = {column.name for column in columns} == {*with_its_list(items[0].name, names)}
    return is_all and (len(items) < len(columns) or all(item.feature.kind is Kind.CATEGORY for item in items))


def as_one_action(columns: Sequence[Column]) -> tuple[Column, ActionShape]:
    """The lists that some columns were made from, read as a game's actions are."""
    items = [column for column in columns if not is_length(column.name)]
    _, firsts, codes = np.unique(combined([c.coded().data for c in items]), return_index=True, return_inverse=True)
    lists = [[item.value(row) for item in items] for row in firsts.tolist()]
    for cells in lists:
        while cells and cells[-1] is None:
            cells.pop()
    different, shape = action_from_values(stem_of(items[0].name), lists)
    return different.take(codes), shape
