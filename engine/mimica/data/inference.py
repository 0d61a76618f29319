"""Working out each feature's kind from the values it takes."""

import itertools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from mimica.data.schema import BOOLEAN_VALUES, Column, Feature, Kind
from mimica.data.values import action_text, as_text, parse_boolean, parse_number
from mimica.util.errors import MimicError

BLANKS = frozenset(
    ["", "?", "-", "na", "n/a", "nan", "-nan", "nan(ind)", "-nan(ind)", "null", "none", "nil", "undefined"]
    + [f"#{error}" for error in ("n/a", "div/0!", "num!", "ref!", "value!")]
)
"""Ways to write "no value" among numbers or booleans. In a category they are ordinary values."""

MOSTLY = 0.9
"""The share of a column that must be numbers for stray text to be a slip, not a category."""


def is_blank(text: str) -> bool:
    return text.strip().lower() in BLANKS


def columns_of(states: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """Turn rows into columns, with None where a state lacks a feature."""
    shapes = dict.fromkeys(map(tuple, states))
    names = list(dict.fromkeys(itertools.chain.from_iterable(shapes)))
    if len(shapes) == 1:
        cells = list(itertools.chain.from_iterable(map(dict.values, states)))
        return {name: cells[place :: len(names)] for place, name in enumerate(names)}
    return {name: [state.get(name) for state in states] for name in names}


def typed_column(name: str, cells: Sequence[Any], types: set[type] | None = None) -> Column:
    """A column of flat values. If they are of several kinds, it is a category of their spellings."""
    types = types or set(map(type, cells))
    # Packing is several times faster than NumPy's own conversion, but has no place for a missing value.
    if types == {bool}:
        return Column(Feature.boolean(name), np.frombuffer(bytes(cells), np.uint8).astype("i4"))
    if types <= {int, float}:
        return Column.of_numbers(name, np.frombuffer(bytearray(struct.pack(f"{len(cells)}d", *cells))))
    types = types - {type(None)}
    if types <= {int, float}:
        return Column.of_numbers(name, cells)
    return boolean_if_spelled(text_column(name, cells, types))


def text_column(name: str, cells: Sequence[Any], types: set[type]) -> Column:
    """A category of the values' spellings. Empty text is missing."""
    if len(types - {type(None)}) > 1:
        cells = [None if cell is None or cell != cell else as_text(cell) for cell in cells]
    column = Column.of_texts(name, cells)
    return column.recoded(Feature(name, Kind.CATEGORY), [as_text(value) or None for value in column.feature.values])


def boolean_if_spelled(column: Column) -> Column:
    values = column.feature.values
    return as_boolean(column, values) if values and None not in map(parse_boolean, values) else column


def as_boolean(column: Column, texts: Sequence[str | None]) -> Column:
    truths = [None if text is None else parse_boolean(text) for text in texts]
    feature = Feature.boolean(column.name)
    return column.recoded(feature, [None if truth is None else as_text(truth) for truth in truths])


def settle(
    column: Column, numbers: Sequence[float | None] | None = None, declared_number: bool = False
) -> tuple[Column, list[int]]:
    """Make a category of text into booleans or numbers, if that is what the text spells.

    `numbers` is what each value spells, where the caller knows better than plain parsing.
    Also returns the codes of the stray values, which count as missing. The column keeps them as its `other_kinds`.
    """
    values = column.feature.values
    blank = np.array(list(map(is_blank, values)), bool)
    said = [value for value in values if not is_blank(value)]
    if said and not declared_number and all(parse_boolean(value) is not None for value in said):
        return as_boolean(column, values), []
    if numbers is None:
        numbers = [parse_number(value) for value in values]
    is_number = np.array([number is not None for number in numbers], bool) & ~blank
    stray = ~is_number & ~blank
    counts = column.value_counts()
    if not declared_number and counts[is_number].sum() < MOSTLY * counts[~blank].sum():
        return column, []
    data = column.map_codes(numbers, np.nan, np.float64)
    words = [None if number is not None and number == number else v for v, number in zip(values, numbers, strict=True)]
    kept = column.recoded(Feature(column.name, Kind.CATEGORY), words)
    numeric = Column(Feature(column.name, Kind.NUMBER), data, (kept,) if kept.feature.values else ())
    return numeric, np.flatnonzero(stray & (counts > 0)).tolist()


def declared_features(entries: Any) -> list[Feature]:
    """The features that the `features` field of a hello declares."""
    try:
        features = []
        for entry in entries:
            kind = Kind(entry["kind"])
            values = tuple(dict.fromkeys(filter(None, map(action_text, entry.get("values") or []))))
            if kind is Kind.CATEGORY:
                features.append(Feature(str(entry["name"]), kind, values, enumerated=bool(values)))
            else:
                features.append(Feature(str(entry["name"]), kind, BOOLEAN_VALUES if kind is Kind.BOOLEAN else ()))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise MimicError("each of its features needs a name and a kind: number, boolean or category") from None
    return features


def declaration_of(feature: Feature) -> dict[str, Any]:
    """A feature as an entry of a hello's `features`."""
    return {"name": feature.name, "kind": feature.kind.value} | (
        {"values": feature.values} if feature.enumerated else {}
    )
