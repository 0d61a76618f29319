"""An even sample of a log: unbroken runs of rows, spaced from its start to its end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mimica.data.schema import Column, Ints
from mimica.data.wording import count
from mimica.readers.table import Table

RUNS = 50
SHORTEST_RUN = 20
"""A small sample has fewer runs, since a run must hold whole stretches of play."""


def plan_runs(total: int, wanted: int) -> list[range]:
    """The rows to take, counted from 0."""
    if wanted >= total:
        return [range(total)]
    runs = max(1, min(RUNS, wanted // SHORTEST_RUN, total - wanted + 1))
    planned = []
    for run in range(runs):
        left_out = (total - wanted) * run // max(1, runs - 1)
        planned.append(range(left_out + wanted * run // runs, left_out + wanted * (run + 1) // runs))
    return planned


def mark_as_sample(table: Table, first_lines: Sequence[int] | Ints, whole: str, digest: str) -> None:
    """Notes that a table is a sample of `whole`, in runs from `first_lines`, of the file with this `digest`."""
    rows = np.unique(np.searchsorted(table.lines, first_lines))
    table.sampled_runs = rows[rows < len(table.lines)].tolist()
    table.data = f"A sample of {len(table.lines)} rows of {digest}.\n".encode()
    table.warnings.append(
        f"This is a sample: about {count(len(table.lines), 'row')} of {whole}, in "
        f"{count(len(table.sampled_runs), 'evenly spaced run')}."
    )


def sample_of(table: Table, wanted: int, digest: str) -> Table:
    """An even sample of a table that was read whole."""
    runs = plan_runs(len(table.lines), wanted)
    rows = np.concatenate([np.arange(run.start, run.stop) for run in runs])
    is_taken = np.isin(np.arange(len(table.lines) + 1), rows)

    def written(column: Column) -> Column:
        whole = table.pairs.by_name.get(column.name)
        return column.coded() if whole is None else table.written(whole).take(rows)

    scenes = [(line, scene) for line, scene in table.scenes if is_taken[np.searchsorted(table.lines, line)]]
    sample = replace(table, pairs=table.pairs.take(rows), lines=table.lines[rows], written=written, scenes=scenes)
    mark_as_sample(sample, table.lines[[run.start for run in runs]], f"{len(table.lines):,}", digest)
    return sample
