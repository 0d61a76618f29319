"""The states of a JSON log, gathered into typed columns.

Nested values are taken apart a whole column at a time, which is many times faster than `flatten`
on each state. Only a column of uneven values is left to `flatten`, which defines the result.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from types import NoneType
from typing import Any

import numpy as np

from mimica.data.inference import columns_of, settle
from mimica.data.kinds import sent_column, with_kind
from mimica.data.lists import columns_with_lists, length_of, varying_length_warning
from mimica.data.schema import Column, Feature, Ints, Kind, join_tables
from mimica.data.values import (
    MAX_FEATURES,
    MAX_NESTING,
    VARIES,
    component_names,
    flatten,
    name_clash,
    note_length,
    parse_nested,
    parse_number,
    varying_lists,
)
from mimica.ingest.feature_order import in_feature_order
from mimica.readers.table import non_number_warning
from mimica.util.errors import MimicError

MANY_IDS = 20

Cells = Sequence[Any]


class TooManyFeatures(Exception):
    """A log has too many features. It is raised early: names that hold an id would otherwise fill the memory."""


class _Uneven(Exception):
    """A column's values differ in shape, or break a rule."""


def limit_features(total: int) -> None:
    if total > MAX_FEATURES:
        raise TooManyFeatures


class States:
    def __init__(self) -> None:
        self._blocks: list[tuple[int, list[Column]]] = []
        self._vectors: dict[str, int] = {}
        self._names: set[str] = set()
        self.flat: set[str] = set()
        """The features that an export says are never nested, though their text may look like a vector."""

    @property
    def width(self) -> int:
        return len(self._names)

    def add(self, names: Sequence[str], rows: Sequence[Cells]) -> dict[int, str]:
        """Each row holds values in the order of `names`. Returns why rows were left out, by their place."""
        faults: dict[int, str] = {}
        flat = self._flat(names, rows, faults)
        if faults:
            rows = [row for place, row in enumerate(rows) if place not in faults]
            flat = self._flat(names, rows, {})
        self._blocks.append((len(rows), list(flat.values())))
        self._names.update(flat)
        limit_features(self.width)
        return faults

    def _flat(self, names: Sequence[str], rows: Sequence[Cells], faults: dict[int, str]) -> dict[str, Column]:
        flat: dict[str, Column] = {}
        for name, cells in zip(names, zip_longest(*rows), strict=False):
            try:
                parts = list(self._taken_apart(name, cells, 1))
            except (_Uneven, OverflowError, struct.error):  # The last two: an integer too large for a float.
                parts = list(self._flattened(name, cells, faults))
            for part in parts:
                flat[part.name] = _merged(flat[part.name], part, faults) if part.name in flat else part
            limit_features(len(flat))
        return flat

    def _taken_apart(self, name: str, cells: Cells, depth: int, is_text: bool = False) -> Iterator[Column]:
        """The columns of one key's values. With `is_text`, they are vectors that were written as text."""
        every_type = set(map(type, cells))
        types = every_type - {NoneType}
        if depth > MAX_NESTING or (len(types) > 1 and types & {dict, list}):
            raise _Uneven
        if name in self.flat and types <= {str}:
            yield sent_column(name, cells, every_type)
            return
        if types == {dict}:
            parts: Mapping[Any, Cells] = _columns([cell or {} for cell in cells])
        elif types == {list}:
            parts = self._components(name, cells, is_text)
        elif types == {str} and parse_nested(next(filter(None, cells), "")):
            yield from self._taken_apart(name, [cell and (parse_nested(cell) or cell) for cell in cells], depth, True)
            return
        else:
            column = sent_column(name, cells, every_type)
            if any(parse_nested(text) for each in (column, *column.other_kinds) for text in each.feature.values):
                raise _Uneven
            yield column
            return
        for key, inner in parts.items():
            yield from self._taken_apart(f"{name}.{key}", inner, depth + 1)

    def _components(self, name: str, cells: Cells, is_text: bool) -> Mapping[Any, Cells]:
        lists = [cell or () for cell in cells]
        lengths, types = set(map(len, lists)) - {0}, set(map(type, chain.from_iterable(lists)))
        limit_features(length := max(lengths, default=0))
        if not types & {int, float, NoneType}:
            return dict(enumerate(zip_longest(*lists)))
        if not types <= {int, float} or (is_text and (len(lengths) > 1 or self._vectors.get(name, length) != length)):
            raise _Uneven
        for each in lengths:
            note_length(self._vectors, name, each)
        keys = range(length) if self._vectors[name] == VARIES else component_names(length)
        return dict(zip(keys, zip_longest(*lists), strict=True))

    def _flattened(self, name: str, cells: Cells, faults: dict[int, str]) -> Iterator[Column]:
        states = []
        for place, cell in enumerate(cells):
            try:
                states.append(flatten({name: cell}, self._vectors))
            except MimicError as error:
                states.append({})
                faults.setdefault(place, str(error))
        return (sent_column(leaf, inner) for leaf, inner in _columns(states).items())

    def columns(self, declared: Mapping[str, Feature], lines: Ints) -> tuple[list[Column], dict[str, str]]:
        """Every block joined, with a warning for each feature whose values disagree in kind."""
        columns, warnings = [], {}
        for sent in in_feature_order(join_tables(self._blocks), keep=self.flat):
            name, wanted = sent.name, declared.get(sent.name)
            columns.append(column := with_kind(sent, wanted))
            if warning := _kind_warning(sent, column, wanted is not None, lines):
                warnings[name] = warning
        lists = varying_lists(self._vectors)
        warnings |= {length_of(name): f"{varying_length_warning(name)}." for name in lists}
        return list(columns_with_lists(columns, lists, len(lines))), warnings


def _kind_warning(sent: Column, column: Column, is_declared: bool, lines: Ints) -> str | None:
    if column.other_kinds:
        written = replace(column, data=np.full(len(column), np.nan)).spelled()
        codes = settle(written, declared_number=True)[1] if sent.feature.kind is not Kind.BOOLEAN else []
        return non_number_warning(written, codes, lines) if codes else None
    if is_declared or column.feature.kind is not Kind.CATEGORY:
        return None
    if sent.is_number and not sent.missing().all():
        return (
            f"“{column.name}” holds both numbers and other values, so it was read as a category. "
            "If it is a measurement, send null where it is unknown."
        )
    return quoted_numbers_warning(column)


def _columns(states: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    limit_features(len(set(chain.from_iterable(states))))
    return columns_of(states)


def _merged(first: Column, second: Column, faults: dict[int, str]) -> Column:
    """One feature that came both ways: as `{"a.b": 1}` and as `{"a": {"b": 1}}`."""
    cells = []
    for place in range(len(first)):
        one, other = first.value_as_sent(place), second.value_as_sent(place)
        if one is not None and other is not None:
            faults.setdefault(place, name_clash(first.name))
        cells.append(other if one is None else one)
    return sent_column(first.name, cells)


def quoted_numbers_warning(column: Column) -> str | None:
    """A warning for a category of quoted numbers with fractions or many values, which are unlikely to be ids."""
    values = column.feature.values
    is_numeric = all(parse_number(value) is not None for value in values)
    if not is_numeric or not (len(values) > MANY_IDS or any("." in value for value in values)):
        return None
    return (
        f"“{column.name}” holds numbers in quotation marks, so it was read as a category. "
        "If it is a measurement, send it without them."
    )
