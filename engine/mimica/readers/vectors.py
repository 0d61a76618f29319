"""Vectors written into the cells of a table."""

import re

import numpy as np

from mimica.data.inference import BLANKS
from mimica.data.schema import Column
from mimica.data.values import changed_length, component_names, parse_written_vector
from mimica.readers.table import Table

_BARE_VECTOR = re.compile(r"(^|, ?)([(\[][-+\w. ]+(?:,[-+\w. ]+)+[)\]])(?=,|$)")


def quote_vectors(line: str) -> str:
    """Puts quotation marks round each bare vector, such as the `(1, 2)` that engines print, to keep it one cell."""
    if '"' in line or ("(" not in line and "[" not in line):
        return line
    return _BARE_VECTOR.sub(
        lambda match: f'{match[1]}"{match[2]}"' if parse_written_vector(match[2]) else match[0], line
    )


def vector_parts(column: Column, table: Table) -> list[Column]:
    """A column of vectors as one column for each component. Empty for any other column."""
    values = column.feature.values
    vectors = []
    for value in values:
        vectors.append(parse_written_vector(value))
        if not vectors[-1] and value.lower() not in BLANKS:
            return []
    length = len(next(filter(None, vectors), []))
    for code, vector in enumerate(vectors):
        if vector and len(vector) != length:
            line = table.lines[np.argmax(column.data == code)]
            table.ambiguous[column.name] = f"line {line}: {changed_length(column.name, len(vector), length)}."
            return []
    components = zip(*(vector or [np.nan] * length for vector in vectors), strict=True)
    return [
        Column.of_numbers(f"{column.name}.{part}", column.map_codes(numbers, np.nan, np.float64))
        for part, numbers in zip(component_names(length), components, strict=True)
    ]
