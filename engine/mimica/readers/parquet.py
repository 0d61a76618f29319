"""Parquet, read a batch at a time so that a sample never holds the whole file.

A damaged row group is skipped and listed, but only a file that was written with page checksums can reveal a flipped
value. An unnamed pandas index is left out.
"""

import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from mimica.data.events import SkippedLine
from mimica.data.schema import Ints
from mimica.readers import limits
from mimica.readers.partitions import partition_folders, with_partitions
from mimica.readers.reader import BinaryReader
from mimica.readers.sampling import mark_as_sample, plan_runs
from mimica.readers.source import PIECE, Source
from mimica.readers.table import Table
from mimica.util.errors import MimicError, Progress

MAGIC = b"PAR1"
VALUES_AT_ONCE = 1 << 20


def recognises(head: bytes) -> bool:
    """Whether it starts with PAR1 and then a control code, which a text table with a column PAR1 would not."""
    return head.startswith(MAGIC) and min(head[4:8], default=0) < 0x20 and head[4:5] not in (b"\t", b",", b";")


def read(source: Source, progress: Progress, sample: int | None, most_columns: int) -> Table:
    # Slow to import, and not needed for JSON or sessions.
    import pyarrow
    import pyarrow.parquet

    from mimica.readers.arrow_table import table_of_arrow

    file = source.unpacked_file(progress)
    partitions = partition_folders(source.path)
    name, size = "/".join([*partitions, source.name]), file.seek(0, io.SEEK_END)
    try:
        parquet = pyarrow.parquet.ParquetFile(
            file, buffer_size=PIECE, pre_buffer=False, page_checksum_verification=True
        )
        limits.limit_columns(name, parquet.metadata.num_columns, most_columns)
        schema, footer = parquet.schema_arrow, parquet.metadata
        groups = [footer.row_group(group) for group in range(footer.num_row_groups)]
        sizes = [max(0, group.num_rows) for group in groups]
        total, unpacked = sum(sizes), max(size, sum(group.total_byte_size for group in groups))
        runs = plan_runs(total, sample or total)
        width, text_bytes = _row_size(parquet)
        _limit(name, sum(map(len, runs)), total, width, max(unpacked, text_bytes * total))
        rows = _BatchCollector(parquet, name, total, text_bytes, progress)
        rows.gather(sizes, runs)
        arrow = with_partitions(pyarrow.Table.from_batches(rows.batches, schema), partitions)
        table = table_of_arrow(arrow, np.concatenate(rows.numbers), name, progress)
    except (pyarrow.ArrowException, OSError, ValueError):
        raise MimicError(
            f"{name} is a Parquet file that is cut off, damaged or encrypted: the list of its contents, at its end, "
            "cannot be read. Export or copy it again."
        ) from None
    table.name = name
    table.skipped += rows.skipped
    if len(runs[0]) < total:
        mark_as_sample(table, [run.start + 1 for run in runs], f"{total:,}", _digest(file, size, table))
    else:
        file.seek(0)
        table.data = file.read()
    # The same bytes in another partition are other pairs.
    table.data += os.fsencode("/".join(partitions))
    return table


READER = BinaryReader((".parquet", ".pq"), recognises, read)


def _row_size(parquet: Any) -> tuple[int, int]:
    """The values in a row, counting each one in a list, and the bytes of its text, which is stored once if repeated.

    From the first rows: the footer has the count too, but pyarrow ends the process if that part of it is damaged.
    """
    import pyarrow

    from mimica.readers.arrow_columns import count_text_bytes, count_values

    least: int = parquet.metadata.num_columns
    try:
        first = next(parquet.iter_batches(64, use_threads=False))
        first.validate(full=True)
        values, text = (
            sum(map(count, first.columns)) // max(1, len(first)) for count in (count_values, count_text_bytes)
        )
        return max(least, values), text
    except (pyarrow.ArrowException, OSError, ValueError, StopIteration):
        return least, 0


def _limit(name: str, wanted: int, total: int, width: int, unpacked: int) -> None:
    subject = name if wanted == total else f"The sample of {name}"
    fitting = limits.rows_that_fit(width, unpacked / max(1, total))
    limits.limit_rows(subject, wanted, True, fitting)
    limits.limit_values(subject, wanted, width, True, fitting)
    if total and (size := unpacked * wanted // total) > limits.MAX_BYTES:
        raise limits.too_many_bytes(subject, size, True, fitting)


class _BatchCollector:
    def __init__(self, parquet: Any, name: str, total: int, text_bytes: int, progress: Progress) -> None:
        self.text_bytes = text_bytes
        self.parquet, self.name, self.total, self.progress = parquet, name, total, progress
        self.batches: list[Any] = []
        self.numbers: list[Ints] = [np.zeros(0, int)]
        self.skipped: list[SkippedLine] = []

    def gather(self, sizes: Sequence[int], runs: Sequence[range]) -> None:
        import pyarrow

        first = 0
        for group, size in enumerate(sizes):
            here = [range(max(run.start, first), min(run.stop, first + size)) for run in runs]
            if here := [run for run in here if run]:
                try:
                    found = list(self._taken(group, first, here))
                except (pyarrow.ArrowException, OSError, ValueError):
                    reason = f"rows {first + 1:,} to {first + size:,} are stored together, and are damaged"
                    self.skipped.append(SkippedLine(first + 1, reason, size))
                else:
                    self.batches += [batch for batch, _ in found]
                    self.numbers += [rows + 1 for _, rows in found]
            first += size

    def _taken(self, group: int, first: int, runs: Sequence[range]) -> Iterator[tuple[Any, Ints]]:
        """The parts of a row group that lie in the runs, each with its rows."""
        stored = self.parquet.metadata.row_group(group)
        row_bytes = max(8 * stored.num_columns, stored.total_byte_size // stored.num_rows, self.text_bytes, 1)
        batch_size = max(64, 8 * VALUES_AT_ONCE // row_bytes)
        for batch in self.parquet.iter_batches(batch_size, [group], use_threads=False):
            self.progress("Reading the log", min(1, first / self.total))
            batch.validate(full=True)
            stop = first + len(batch)
            rows = np.concatenate([np.arange(max(run.start, first), min(run.stop, stop)) for run in runs])
            if len(rows):
                # Unlike a slice, `take` lets go of the rest of the batch.
                yield batch if len(rows) == len(batch) else batch.take(rows - first), rows
            if (first := stop) >= runs[-1].stop:
                return
        raise ValueError("the row group has fewer rows than the footer says")


def _digest(file: BinaryIO, size: int, sample: Table) -> str:
    """A hash of the footer and the sample, since the rest was never read."""
    file.seek(max(0, size - PIECE))
    digest = hashlib.sha256(file.read())
    for column in (*sample.pairs.columns, sample.pairs.action):
        digest.update(column.data.tobytes())
    return digest.hexdigest()
