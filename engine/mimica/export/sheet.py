"""Pairs and verdicts as a table, with a header that says more than a name only where a reader would guess wrong."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mimica.data.column_names import folded
from mimica.data.inference import columns_of, typed_column
from mimica.data.schema import BOOLEAN_VALUES, Column, Kind
from mimica.export.json_text import json_text
from mimica.export.pairs import PairExport
from mimica.export.verdicts import VerdictExport
from mimica.readers.headings import ACTION, OWN, TAGGED, meant
from mimica.readers.verdict_file import MARK, STATE, WORDS

_ALTERED = re.compile(rf"\A\s|\s\Z|\A\Z|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]|{OWN}", re.IGNORECASE)
"""Matches text that no table format gives back as it was written."""


class Dialect(NamedTuple):
    """Tests for what one format's reader would get wrong, beyond what all would."""

    alters_name: Callable[[str], bool]
    alters_cell: Callable[[str], bool]
    mistakes_kind: Callable[[Column], bool]
    misleads: Callable[[str], bool]
    """Whether a cell that is not known to be text could change how other columns are read."""


class SheetColumn(NamedTuple):
    """A column as it is written: its header, and the text of each of its values."""

    header: str
    column: Column
    texts: list[str]


def pairs_sheet(pairs: PairExport, dialect: Dialect) -> list[SheetColumn]:
    """Lay pairs out as columns. The action comes last, where other programs look for it."""
    fields = (SheetColumn(OWN + column.name, column, _escaped(column, dialect)) for column in pairs.fields)
    if pairs.actions.by_part:
        # A plain column of that name would be taken for the action.
        features = (
            _tagged(column, column.feature.kind, dialect)
            if folded(column.name) == ACTION
            else _feature(column, dialect)
            for column in pairs.features
        )
        return [*fields, *features, *(_tagged(column, tag, dialect) for tag, column in pairs.actions.columns())]
    action, values = pairs.actions.named, pairs.actions.named.feature.values
    is_alone_or_doubled = not pairs.features or any(folded(column.name) == ACTION for column in pairs.features)
    if pairs.actions.needs_name or is_alone_or_doubled or _any_misread(values, dialect):
        last = _tagged(action, ACTION, dialect)
    else:
        last = SheetColumn(ACTION, action, list(values))
    return [*fields, *(_feature(column, dialect) for column in pairs.features), last]


def verdicts_sheet(verdicts: VerdictExport, dialect: Dialect) -> list[SheetColumn]:
    words = zip(WORDS, zip(*(row.words for row in verdicts.rows), strict=True), strict=True)
    states = ((STATE + name, cells) for name, cells in columns_of([row.state for row in verdicts.rows]).items())
    # In ASCII, a record outlives a spreadsheet that saves in another code page.
    records = Column.of_texts(MARK, [json_text(row.record, only_ascii=True) for row in verdicts.rows])
    columns = [
        *(Column.of_texts(name, cells) if any(cells) else typed_column(name, cells) for name, cells in words),
        *(typed_column(name, cells) for name, cells in states),
    ]
    return [
        *(_feature(column, dialect) for column in columns),
        SheetColumn(MARK, records, list(records.feature.values)),
    ]


def labels_of(column: Column) -> Sequence[str]:
    """The values to write: those that some row has, and those that its kind or its source declares."""
    feature = column.feature
    if feature.kind is Kind.CATEGORY:
        return feature.values if feature.enumerated else column.seen
    return () if column.is_number else tuple(dict.fromkeys([*BOOLEAN_VALUES, *column.seen]))


def _feature(column: Column, dialect: Dialect) -> SheetColumn:
    has_odd_name = (
        _alters_name(column.name, dialect) or TAGGED.fullmatch(column.name) or folded(column.name) == "character"
    )
    has_strays = column.feature.kind is Kind.BOOLEAN and len(labels_of(column)) > len(BOOLEAN_VALUES)
    if has_odd_name or has_strays or dialect.mistakes_kind(column) or _any_misread(labels_of(column), dialect):
        return _tagged(column, column.feature.kind, dialect)
    return SheetColumn(column.name, column, list(column.feature.values))


def _any_misread(values: Sequence[str], dialect: Dialect) -> bool:
    return any(_alters_cell(value, dialect) or dialect.misleads(value) for value in values)


def _alters_name(name: str, dialect: Dialect) -> bool:
    return bool(_ALTERED.search(name)) or dialect.alters_name(name)


def _alters_cell(text: str, dialect: Dialect) -> bool:
    return bool(_ALTERED.search(text)) or dialect.alters_cell(text)


def _tagged(column: Column, tag: str, dialect: Dialect) -> SheetColumn:
    """A column whose header declares its kind or role, as in "zone [category]"."""
    name = column.name
    name = json_text(name) if _alters_name(name, dialect) or meant(name) != name else name
    return SheetColumn(f"{name} [{tag}]", column, _escaped(column, dialect))


def _escaped(column: Column, dialect: Dialect) -> list[str]:
    values = column.feature.values
    return [json_text(text) if _alters_cell(text, dialect) or meant(text) != text else text for text in values]
