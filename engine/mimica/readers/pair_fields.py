"""The columns of a table that hold a pair's time, agent, context and marks."""

from dataclasses import replace

import numpy as np

from mimica.data.pair_table import FLAGS, Mark
from mimica.data.schema import Column
from mimica.readers.headings import OWN
from mimica.readers.table import Table

_ROLES = {"player": False, "companion": True}
_TRUTHS = {"false": False, "true": True, "0": False, "1": True}


def set_field(table: Table, column: Column) -> None:
    """Sets the field that `column` is named after. The time is numbers, and the rest are text."""
    if column.name == "t":
        table.pairs = replace(table.pairs, t=np.array(column.data))
    elif column.name == "agent":
        table.pairs = replace(table.pairs, agent=column)
        table.pairs = table.pairs.with_character(table.pairs.character) if table.pairs.character else table.pairs
    elif column.name == "context":
        table.pairs = replace(table.pairs, context=column)
    elif column.name == "character":
        table.pairs = table.pairs.with_character(column)
    else:
        mark, words = (Mark.COMPANION, _ROLES) if column.name == "role" else (FLAGS[column.name], _TRUTHS)
        said = [words.get(value.lower()) for value in column.feature.values]
        table.pairs.marks[column.map_codes(map(bool, said), False, bool)] |= mark.value
        if len(odd := np.flatnonzero(column.map_codes((each is None for each in said), False, bool))):
            no, yes, *_ = words
            table.warnings.append(
                f"Line {table.lines[odd[0]]} has “{column.value(odd[0])}” under “{OWN}{column.name}”, which "
                f"counted as {no}. Write {no} or {yes} there."
            )
