"""The keys that a JSON log has beside `state` and Mimic's own fields, such as `input` or `done`."""

import contextlib
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence

from mimica.data.action_columns import action_from_values
from mimica.data.action_shape import NO_SHAPE, ActionShape
from mimica.data.kinds import sent_column, with_kind
from mimica.data.lenient_json import parse_json_line
from mimica.data.schema import Column, Ints

MOST_KEYS = 64
"""Any more are disregarded: they are ids, not names."""


def read_keys(
    records: Callable[[], Iterable[str]], numbers: Sequence[int], keys: Sequence[str], lines: Ints
) -> Iterator[tuple[Column, ActionShape]]:
    """A column for each key, from the records on these lines. Lists and objects are read as actions are."""
    wanted = set(lines.tolist())
    texts = (text for line, text in zip(numbers, records(), strict=False) if line in wanted)
    rows = [tuple(map(parse_json_line(text).get, keys)) for text in texts]
    for place, key in enumerate(keys):
        cells = [row[place] for row in rows]
        if (types := set(map(type, cells))) & {list, dict}:
            yield action_from_values(key, cells)
            continue
        with contextlib.suppress(OverflowError, struct.error):  # An integer that is too large for a float.
            yield with_kind(sent_column(key, cells, types)), NO_SHAPE
