"""The columns that a partitioned Parquet data set keeps in its folders' names, as in `level=2/part-0.parquet`."""

import itertools
import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mimica.data.values import as_text, parse_number

MISSING = "__HIVE_DEFAULT_PARTITION__"


def partition_folders(path: Path) -> list[str]:
    """The `key=value` folders that a file is directly in, outermost first."""
    folders = (folder.name for folder in Path(os.path.abspath(path)).parents)
    return list(itertools.takewhile(lambda name: name.find("=") > 0, folders))[::-1]


def with_partitions(arrow: Any, folders: list[str]) -> Any:
    """An Arrow table with a column for each folder. They come first, since the last may be taken for the action."""
    import pyarrow

    for folder in reversed(folders):
        key, text = map(unquote, folder.split("=", 1))
        if key not in arrow.column_names:
            arrow = arrow.add_column(0, key, pyarrow.repeat(_value(text), len(arrow)))
    return arrow


def _value(text: str) -> float | str | None:
    """A folder's value as a number if it is one. A code such as 007 stays text."""
    number = parse_number(text)
    if number is not None and (as_text(number) == text or "." in text):
        return number
    return None if text in ("", MISSING) else text
