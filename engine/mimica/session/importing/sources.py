"""Several logs, or a folder of them, read in turn as logs of one game."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mimica.data.column_names import folded
from mimica.readers import EXTENSIONS, Table, TooLarge, is_log_name, read_table
from mimica.util.errors import MimicError, Progress, silent

LEFT_OUT = "was left out, as no log like the others"


def logs_among(paths: Iterable[Path]) -> list[Path]:
    """Expand each folder to the logs in and under it, in the order of their names, with run 2 before run 10."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        inside = (each for each in path.rglob("*") if each.is_file() and is_log_name(each))
        shown = [each for each in inside if not any(part.startswith(".") for part in each.relative_to(path).parts)]
        if not shown:
            raise MimicError(f"There is no log in the folder {path}. A log's name ends in {', '.join(EXTENSIONS)}.")
        found += sorted(shown, key=_in_natural_order)
    return found


def _in_natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.casefold()) for part in path.parts]


class Tables(NamedTuple):
    """The logs that were read, and why each of the others was not. A folder often holds a stray note or list."""

    read: list[Table]
    left_out: list[str]

    @property
    def largest(self) -> Table:
        """The log that the others must be like: the longest, of those with a named action and the usual columns."""
        layouts = Counter(frozenset(map(folded, table.names)) for table in self.read)
        return max(self.read, key=lambda t: (t.action_is_named, layouts[frozenset(map(folded, t.names))], len(t.lines)))


def read_tables(
    paths: Sequence[Path], sample: int | None = None, progress: Progress = silent, may_ignore: bool = True
) -> Tables:
    """Read logs and folders of logs. `sample` and `may_ignore` are as for `read_table`."""
    logs, tables = logs_among(paths), Tables([], [])

    def progress_of(place: int) -> Progress:
        return lambda stage, done: progress(stage, (place + done) / len(logs))

    for place, path in enumerate(logs):
        try:
            tables.read.append(read_table(path, progress_of(place), sample, may_ignore))
        except MimicError as error:
            if len(logs) == 1 or not path.exists() or isinstance(error, TooLarge):
                raise
            tables.left_out.append(left_out(path.name, error))
    if not tables.read:
        raise MimicError(f"None of the {len(logs):,} files could be read. {tables.left_out[0]}")
    return tables


def left_out(name: str, why: object) -> str:
    return f"{name} {LEFT_OUT}. {str(why).replace(name, 'It', 1) if str(why).startswith(f'{name} ') else why}"
