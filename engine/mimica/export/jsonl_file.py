"""JSON Lines. A line of pairs is a message of the wire protocol."""

from collections.abc import Collection
from typing import Any, BinaryIO

import msgspec
import numpy as np

from mimica.data.inference import declaration_of
from mimica.data.pair_table import FLAGS
from mimica.data.schema import BOOLEAN_VALUES, MISSING, Column, Feature, Kind
from mimica.data.values import parse_boolean, parse_nested, parse_number, stems_of
from mimica.export.actions import ExportedActions
from mimica.export.json_text import INFINITIES, json_text
from mimica.export.lines import CellFormat, write_lines
from mimica.export.pairs import PairExport
from mimica.export.rows import TableFormat
from mimica.export.verdicts import VerdictExport
from mimica.readers.jsonl import DECLARATION
from mimica.readers.verdict_file import MARK, WORDS
from mimica.util.errors import Progress


def write_pairs(pairs: PairExport, file: BinaryIO, progress: Progress) -> list[str]:
    parts: list[str | CellFormat] = ['{"state": {']
    for place, column in enumerate(pairs.features):
        parts += [f"{', ' * bool(place)}{json_text(column.name)}: ", CellFormat(column, _texts(column), "null")]
    action = pairs.actions.column
    values = [json_text(pairs.actions.value(text)) for text in action.feature.values]
    if pairs.unnamed:
        action = Column(action.feature, action.data.copy())
        action.data[list(pairs.unnamed)] = len(values) + np.arange(len(pairs.unnamed))
        values += map(json_text, pairs.unnamed.values())
    parts += ['}, "action": ', CellFormat(action, values, "null"), *map(_optional, pairs.fields)]
    if declaration := _declaration(pairs):
        first = Column(Feature(DECLARATION, Kind.CATEGORY), np.where(np.arange(len(pairs)), MISSING, 0))
        parts.append(CellFormat(first, [json_text(declaration)], "", f', "{DECLARATION}": '))
    write_lines(file, [*parts, "}\n"], progress)
    return []


def write_verdicts(verdicts: VerdictExport, file: BinaryIO, progress: Progress) -> list[str]:
    for place, row in enumerate(verdicts.rows):
        progress("Exporting", place / len(verdicts))
        line = json_text({**dict(zip(WORDS, row.words, strict=True)), "state": row.state, "record": row.record})
        file.write(f'{{"type": "{MARK}", {line[1:]}\n'.encode())
    return []


def _texts(column: Column) -> list[str]:
    if column.is_number:
        return list(INFINITIES)
    return [json_text(column.feature.value(code)) for code in range(len(column.feature.values))]


def _optional(field: Column) -> CellFormat:
    """Cells that are left out of a line where the field is missing, or is the default, which has code 0."""
    if field.name in ("role", *FLAGS):
        field = Column(field.feature, np.where(field.data, field.data, MISSING))
    return CellFormat(field, _texts(field), "", f', "{field.name}": ')


def _declaration(pairs: PairExport) -> dict[str, Any]:
    """What the first line must declare for the file to be read back the same."""
    stems = stems_of(column.name for column in pairs.features)
    features = [declaration_of(column.feature) for column in pairs.features if _needs_declaring(column, stems)]
    return {key: value for key, value in ({"features": features} | _about(pairs.actions)).items() if value}


def _about(actions: ExportedActions) -> dict[str, Any]:
    """What must be declared of the actions: their parts, or the name that their texts go by."""
    is_nested = actions.are_values and actions.layout.shape.is_nested
    if actions.layout.is_key_set or not (actions.by_part or actions.needs_name):
        return {}
    if not (actions.by_part or is_nested):
        return {"action": actions.named.name}
    parts = msgspec.to_builtins(list(actions.declared.values()))
    return {"action": None if is_nested else actions.column.name, "parts": parts}


def _needs_declaring(column: Column, stems: Collection[str]) -> bool:
    if column.is_number:
        return column.name in stems
    seen = column.seen
    if column.feature.kind is Kind.BOOLEAN:
        return not seen or not set(seen) <= set(BOOLEAN_VALUES)
    return (
        column.feature.enumerated
        or None not in map(parse_boolean, seen)
        or None not in map(parse_number, seen)
        or any(map(parse_nested, seen))
    )


FORMAT = TableFormat(write_pairs, write_verdicts)
