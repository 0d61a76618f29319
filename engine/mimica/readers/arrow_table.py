"""An Arrow table as pairs: flat rows, or a `state` beside an `action` as in JSON Lines."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mimica.data.action_columns import action_from_values, no_action
from mimica.data.column_names import distinct_names
from mimica.data.episode_flags import is_flag_name
from mimica.data.inference import boolean_if_spelled
from mimica.data.pair_table import FLAGS, Mark, PairTable
from mimica.data.schema import Column, Feature, Ints, Kind
from mimica.data.values import action_text
from mimica.data.wording import quoted_listing
from mimica.readers.arrow_columns import Flattener
from mimica.readers.jsonl import FIELDS
from mimica.readers.limits import limit_columns
from mimica.readers.states import quoted_numbers_warning
from mimica.readers.table import Table
from mimica.readers.vectors import vector_parts
from mimica.util.errors import MimicError, Progress

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def table_of_arrow(arrow: Any, lines: Ints, name: str, progress: Progress) -> Table:
    flattener = Flattener()
    table = Table(PairTable.empty(), lines, warnings=flattener.warnings)
    features, fields = _features_and_fields(_named_columns(arrow, table.warnings), table.warnings)
    columns: list[Column] = []
    for place, (key, cells) in enumerate(features):
        progress("Working out the features", place / len(features))
        parts = list(flattener.columns(key, cells))
        limit_columns(name, len(columns) + len(parts))
        if key.casefold() == "action" and not fields:
            table.action_columns = tuple(part.name for part in parts if part.name != key)
            if not parts:
                raise MimicError(f"{name} has no action that can be read. {' '.join(flattener.warnings[-1:])}")
            columns += parts
        else:
            columns += [vector for part in parts for vector in vector_parts(part, table) or [part]]
    names = distinct_names([column.name for column in columns], table.warnings)
    as_written = dict(zip(names, columns, strict=True))
    table.written = lambda c: flattener.written(as_written.get(c.name, c)).renamed(c.name)
    typed = [boolean_if_spelled(column).renamed(key) for key, column in as_written.items()]
    table.column_warnings = {c.name: warning for c in typed if (warning := quoted_numbers_warning(c))}
    table.pairs = PairTable.of(typed, no_action(len(lines)))
    if fields:
        table.pairs, table.has_own_action = _with_fields(table.pairs, fields, flattener), True
        table.names_features = True
        if pa.types.is_nested(fields["action"].type):
            action, shape = action_from_values("action", fields["action"].to_pylist())
            table.pairs = replace(table.pairs, action=action, shape=shape)
    return table


def _named_columns(arrow: Any, warnings: list[str]) -> list[tuple[str, Any]]:
    """The columns by name. A pandas index is moved to the front, since last it would be taken for the action."""
    try:
        index = [entry for entry in arrow.schema.pandas_metadata["index_columns"] if isinstance(entry, str)]
    except (TypeError, KeyError, ValueError):
        index = []
    columns = []
    for key, cells in sorted(zip(arrow.column_names, arrow.columns, strict=True), key=lambda c: c[0] not in index):
        if not _UNNAMED_INDEX.fullmatch(key):
            columns.append((" ".join(key.split()), cells))
        elif pa.types.is_integer(cells.type):
            warnings.append("The row numbers that pandas saved as its index were left out.")
        else:
            columns.append(("index", cells))
    return columns


def _features_and_fields(
    columns: list[tuple[str, Any]], warnings: list[str]
) -> tuple[list[tuple[str, Any]], dict[str, Any]]:
    by_name = dict(columns)
    state = by_name.get("state")
    if state is None or not pa.types.is_nested(state.type) or "action" not in by_name:
        return columns, {}
    flags = [(key, cells) for key, cells in columns if is_flag_name(key)]
    if others := [key for key in by_name if key not in ("state", "type", "seq", *FIELDS, *dict(flags))]:
        warnings.append(f"Left out, since the features are those in “state”: {quoted_listing(others, most=5)}.")
    fields = {key: cells for key, cells in columns if key in FIELDS}
    if pa.types.is_struct(state.type):
        return [(field.name, cells) for field, cells in zip(state.type, state.flatten(), strict=True)] + flags, fields
    return [("state", state), *flags], fields


def _with_fields(pairs: PairTable, fields: dict[str, Any], flattener: Flattener) -> PairTable:
    def texts(key: str) -> Column:
        parts = [flattener.written(part) for part in flattener.columns(key, fields[key])] if key in fields else []
        feature = Feature(key, Kind.CATEGORY)
        if len(parts) == 1:
            return parts[0].recoded(feature, list(map(action_text, parts[0].feature.values)))
        cells = zip(*(part.map_codes(part.feature.values, None, object) for part in parts), strict=True)
        return Column.of_texts(key, list(map(action_text, cells))) if parts else Column.empty(feature, len(pairs))

    pairs = replace(pairs, action=texts("action"), agent=texts("agent"), context=texts("context"))
    pairs = pairs.with_character(texts("character"))
    if "t" in fields and len(times := list(flattener.columns("t", fields["t"]))) == 1:
        pairs.t[:] = times[0].coerced(Feature("t", Kind.NUMBER)).data
    flags = [(key, "true", mark) for key, mark in FLAGS.items()] + [("role", "companion", Mark.COMPANION)]
    for key, wanted, mark in flags:
        column = texts(key)
        pairs.marks[np.flatnonzero(column.data == column.feature.code(wanted))] |= mark.value
    return pairs
