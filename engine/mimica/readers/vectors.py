"""Vectors written into the cells of a table."""

import re
from collections.abc import Sequence

import numpy as np

from mimica.data.inference import BLANKS
from mimica.data.lists import columns_with_lists
from mimica.data.schema import Column
from mimica.data.values import (
    changed_length,
    component_names,
    in_full_from_compact,
    parse_rotator,
    parse_written_vector,
)
from mimica.readers.table import Table

_BARE_VECTOR = re.compile(r"(^|, ?)([\w.]*+[(\[](?:[-+\w.=, ]++|[(\[][-+\w., ]*+[)\]])++[)\]])(?=,|$)")


def quote_vectors(line: str) -> str:
    """Puts quotation marks round each bare vector, such as the `(1, 2)` that engines print, to keep it one cell."""
    if '"' in line or ("(" not in line and "[" not in line):
        return line

    def quoted(match: re.Match[str]) -> str:
        is_split = "," in match[2] and parse_written_vector(in_full_from_compact(match[2]))
        return f'{match[1]}"{match[2]}"' if is_split else match[0]

    return _BARE_VECTOR.sub(quoted, line)


def _may_have_decimal_commas(texts: Sequence[str]) -> bool:
    """Whether a comma stands between two digits somewhere, and a decimal point nowhere."""
    return any(re.search(r"\d,\d", text) for text in texts) and not any(re.search(r"\d\.", text) for text in texts)


def vector_parts(column: Column, table: Table) -> list[Column]:
    """A column of vectors as one column for each component. Empty for any other column."""
    vectors, first = [], ""
    for value in map(in_full_from_compact, column.feature.values):
        vectors.append(parse_written_vector(value))
        if vectors[-1] is None and value.lower() not in BLANKS:
            return []
        first = first or (value if vectors[-1] else "")
    lengths = [len(vector) for vector in vectors if vector]
    is_list = len(set(lengths)) > 1 and "[" in first and not _may_have_decimal_commas(column.feature.values)
    length = max(lengths) if is_list else next(iter(lengths), 0)
    for code, vector in enumerate(vectors):
        if vector and len(vector) != length and not is_list:
            line = table.lines[np.argmax(column.data == code)]
            table.ambiguous[column.name] = f"line {line}: {changed_length(column.name, len(vector), length)}."
            return []
    components = zip(*([*(vector or ()), *[np.nan] * (length - len(vector or ()))] for vector in vectors), strict=True)
    parts = [
        Column.of_numbers(f"{column.name}.{part}", column.map_codes(numbers, np.nan, np.float64))
        for part, numbers in zip(parse_rotator(first) or component_names(length), components, strict=True)
    ]
    return list(columns_with_lists(parts, [column.name], len(column))) if is_list else parts
