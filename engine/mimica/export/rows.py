"""Exporting pairs or verdicts, a row for each."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from mimica.data.wording import count
from mimica.export.job import ExportJob, ExportResult
from mimica.export.pairs import PairExport, pairs_of
from mimica.export.verdicts import VerdictExport, verdicts_of
from mimica.util.errors import MimicError, Progress
from mimica.util.files import atomic_write


class TableFormat(NamedTuple):
    """A format's two writers. Each writes a whole file, and returns warnings of what it could not carry."""

    pairs: Callable[[PairExport, BinaryIO, Progress], list[str]]
    verdicts: Callable[[VerdictExport, BinaryIO, Progress], list[str]]


def write_rows(format_: TableFormat, job: ExportJob) -> ExportResult:
    assert job.what != "teaching"
    rows = verdicts_of(job.companion) if job.what == "verdicts" else pairs_of(job.companion, job.what)
    with atomic_write(job.target, job.sources) as partial, partial.open("wb") as file:
        try:
            if isinstance(rows, PairExport):
                noun, lost = "pair", format_.pairs(rows, file, job.progress)
            else:
                noun, lost = "verdict", format_.verdicts(rows, file, job.progress)
        except UnicodeEncodeError as error:
            near = ascii(error.object[max(0, error.start - 20) : error.end + 20])
            raise MimicError(f"{job.target} was not written: {near} holds a broken character. Rename it.") from None
    sentence = f"Wrote {count(len(rows), noun)} to {job.target}."
    return ExportResult(sentence, (*rows.warnings, *lost), {f"{noun}s": len(rows)})
