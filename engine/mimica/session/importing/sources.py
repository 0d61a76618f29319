"""Several logs, or a folder of them, read in turn as logs of one game."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mimica.data.column_names import folded
from mimica.readers import EXTENSIONS, Table, TooLarge, WhichTable, is_log_name, read_table, sampled
from mimica.readers.array_names import in_natural_order
from mimica.readers.column_choices import ColumnChoices
from mimica.session.importing.split_logs import joined, lone_halves, splits_among
from mimica.util.errors import MimicError, Progress, silent

LEFT_OUT = "was left out, as no log like the others"
_AS_IT_IS = ColumnChoices()


def logs_among(paths: Iterable[Path]) -> list[Path]:
    """Expand each folder to the logs in and under it, in the order of their names, with run 2 before run 10."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        inside = (each for each in path.rglob("*") if each.is_file() and is_log_name(each) and not _is_side_file(each))
        shown = [each for each in inside if not any(part.startswith(".") for part in each.relative_to(path).parts)]
        if not shown:
            raise MimicError(f"There is no log in the folder {path}. A log's name ends in {', '.join(EXTENSIONS)}.")
        found += sorted(shown, key=lambda each: list(map(in_natural_order, each.parts)))
    return found


def _is_side_file(path: Path) -> bool:
    """Whether Excel, Windows or Minari keeps it beside the real files."""
    is_minaris = path.name == "metadata.json" and path.with_name("main_data.hdf5").exists()
    return is_minaris or path.name.startswith("~$") or path.name == "Thumbs.db"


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
    paths: Sequence[Path], choices: ColumnChoices = _AS_IT_IS, progress: Progress = silent, besides: Sequence[Path] = ()
) -> Tables:
    """Read logs and folders of logs. States in one file and their actions in another are one log.

    A folder may also hold the files that are `besides`, which are put to another use.
    """
    found, others = dict.fromkeys(logs_among(paths)), {path.resolve() for path in besides}
    logs = {path: place for place, path in enumerate([each for each in found if each.resolve() not in others] or found)}
    tables, faults = dict[Path, Table](), dict[Path, MimicError]()

    def read(path: Path, sample: int | None) -> Table:
        def report(stage: str, done: float) -> None:
            progress(stage, (logs[path] + done) / len(logs))

        if len(logs) > 1:
            # Among several files, the choice of a table is only for those that need one.
            with contextlib.suppress(WhichTable):
                return read_table(path, report, sample, bool(choices.ignore))
        return read_table(path, report, sample, bool(choices.ignore), choices.table)

    for path in logs:
        try:
            tables[path] = read(path, choices.sample)
        except MimicError as error:
            must_ask = isinstance(error, WhichTable) and path in paths
            if len(logs) == 1 or not path.exists() or isinstance(error, TooLarge) or must_ask:
                raise
            faults[path] = error
    for half, other in dict(lone_halves(tables, faults)).items():
        del tables[half]
        faults[half] = MimicError(f"It is half of a log, and the other half, {other.name}, could not be read.")
    for split in list(splits_among(tables)):
        halves = {path: tables.pop(path) for path in (split.states, split.actions, *split.flags) if path in tables}
        whole = {path: read(path, None) if half.sampled_runs else half for path, half in halves.items()}
        try:
            tables[split.states] = sampled(joined(split, whole), choices.sample)
        except MimicError as error:
            if len(logs) == len(halves):
                raise
            faults[split.states] = error
    notes = [left_out(path.name, error) for path, error in faults.items()]
    # A workbook that lies in a folder of logs holds nothing up, but a folder of workbooks needs an answer.
    question = next((error for error in faults.values() if isinstance(error, WhichTable)), None)
    if question and not any(table.action_is_named for table in tables.values()) and len(faults) >= len(tables):
        raise question
    if not tables:
        raise MimicError(f"None of the {len(logs):,} files could be used. {notes[0]}")
    return Tables([tables[path] for path in logs if path in tables], notes)


def left_out(name: str, why: object) -> str:
    return f"{name} {LEFT_OUT}. {str(why).replace(name, 'It', 1) if str(why).startswith(f'{name} ') else why}"
