"""The one rule for a feature's kind, for JSON logs and live games alike: it follows from all of its values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from types import NoneType
from typing import Any

import numpy as np

from mimica.data.inference import MOSTLY, boolean_if_spelled, is_blank, text_column, typed_column
from mimica.data.schema import Column, Feature, Kind, combine_kinds
from mimica.data.values import parse_boolean, parse_number

KINDS: dict[type, Kind] = {int: Kind.NUMBER, float: Kind.NUMBER, bool: Kind.BOOLEAN, str: Kind.CATEGORY}


def sent_column(name: str, cells: Sequence[Any], types: set[type] | None = None) -> Column:
    """A column that holds flat values just as they came, whatever their kinds. `with_kind` makes a feature of it."""
    types = types or set(map(type, cells))
    kinds = {KINDS[each] for each in types - {NoneType}}
    if len(kinds) > 1:
        apart = ([cell if KINDS.get(type(cell)) is kind else None for cell in cells] for kind in kinds)
        column = combine_kinds([sent_column(name, own) for own in apart])
    else:
        column = (text_column if str in types else typed_column)(name, cells, types)
    return replace(column, as_sent=True)


def with_kind(sent: Column, declared: Feature | None = None) -> Column:
    """The column in its declared kind, or else in the kind that its values give it.

    A number column keeps the values that are not numbers as its `other_kinds`, and the learners take those as missing.
    """
    column = replace(sent, as_sent=False)
    if not (declared or column.other_kinds):
        return boolean_if_spelled(column) if column.feature.kind is Kind.CATEGORY else column
    kind = declared.kind if declared else _kind_of_mixed(column)
    if kind is Kind.NUMBER:
        return _as_numbers(column)
    if kind is Kind.BOOLEAN:
        written = column.spelled()
        texts_given = [None if is_blank(text) else text for text in written.feature.values]
        return written.recoded(Feature(column.name, Kind.CATEGORY), texts_given).coerced(Feature.boolean(column.name))
    if not declared:
        return column.spelled()
    # A number takes the spelling that the category has for it, as it does in an ask.
    texts = None if declared.enumerated else column.by_kind().get(Kind.CATEGORY)
    return column.coerced(texts.feature if texts else declared)


def _kind_of_mixed(column: Column) -> Kind:
    counts: Counter[str] = Counter()
    for other in column.other_kinds:
        counts.update(dict(zip(other.feature.values, other.value_counts().tolist(), strict=True)))
    words = {text: n for text, n in counts.items() if n and not is_blank(text)}
    numbers = column.data[~column.missing()]
    if words and None not in map(parse_boolean, words) and np.isin(numbers, (0, 1)).all():
        return Kind.BOOLEAN
    quoted = sum(n for text, n in words.items() if parse_number(text) is not None)
    return Kind.NUMBER if len(numbers) + quoted >= MOSTLY * (len(numbers) + sum(words.values())) else Kind.CATEGORY


def _as_numbers(column: Column) -> Column:
    feature = Feature(column.name, Kind.NUMBER)
    if not column.is_number:
        return Column(feature, column.coerced(feature).data, (column,))
    if texts := column.by_kind().get(Kind.CATEGORY):
        return replace(column, data=np.where(texts.missing(), column.data, texts.coerced(feature).data))
    return column
