"""Writing what a session holds to a file, in the format that the file's extension names.

To add a format, write a function from an `ExportJob` to an `ExportResult`, and list it in `WRITERS`. For a table of
pairs or verdicts, give `write_rows` a `TableFormat`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from mimica.companion import Companion
from mimica.data.wording import listing
from mimica.export import arff_file, csv_file, jsonl_file
from mimica.export.broken_teaching import broken_teaching
from mimica.export.companion_file import write_companion
from mimica.export.graphviz import write_tree
from mimica.export.job import ExportContent, ExportJob, ExportResult, PairSelection
from mimica.export.rows import write_rows
from mimica.export.sources import protected_files
from mimica.learners import DEFAULT_LEARNER
from mimica.session.history import History
from mimica.session.sharing.saving import amounts_words, save_teaching
from mimica.util.errors import MimicError, Progress, silent

__all__ = [
    "MODEL_SUFFIXES",
    "WRITERS",
    "ExportContent",
    "ExportResult",
    "PairSelection",
    "export",
    "protected_files",
    "writer_for",
]

Writer = Callable[[ExportJob], ExportResult]


def _export_model(write: Callable[..., list[str] | None], noun: str, job: ExportJob) -> ExportResult:
    if job.what != "all":
        raise MimicError(f"{job.target.name} would hold {noun}. For pairs or verdicts, use .csv, .jsonl or .arff.")
    warnings = write(job.companion, job.learner, job.target, job.sources, job.progress)
    noun += f" of “{job.companion.config.character}”" if job.companion.config.character else ""
    return ExportResult(f"Wrote {noun} to {job.target}.", tuple(warnings or ()))


def _export_companion(job: ExportJob) -> ExportResult:
    broken = broken_teaching(job.companion, job.history, job.learner, job.progress) if job.history else []
    done = _export_model(write_companion, "the companion", job)
    return replace(done, warnings=(*broken, *done.warnings))


def _export_tree(job: ExportJob) -> ExportResult:
    several = job.part is None and len(job.companion.layout.output_names) > 1
    return _export_model(partial(write_tree, part=job.part), "the trees" if several else "the tree", job)


def _export_teaching(job: ExportJob) -> ExportResult:
    assert job.history
    file = save_teaching(job.history, job.companion, job.target, job.sources)
    counts = {"verdicts": len(file.verdicts), "rules": len(file.rules), "mutes": len(file.mutes)}
    held = amounts_words(len(file.verdicts), len(file.rules), len(file.mutes), len(file.choices))
    return ExportResult(
        f"Wrote {held or 'no teaching, since there is none yet,'} to {job.target}.", tuple(file.warnings), counts
    )


WRITERS: dict[str, Writer] = {
    ".csv": partial(write_rows, csv_file.FORMAT),
    ".jsonl": partial(write_rows, jsonl_file.FORMAT),
    ".arff": partial(write_rows, arff_file.FORMAT),
    ".json": _export_companion,
    **dict.fromkeys((".dot", ".gv"), _export_tree),
}
"""The writer for each file extension."""
MODEL_SUFFIXES = (".json", ".dot", ".gv")
"""Such a file holds one character's companion, where a table may hold every character's pairs."""


def writer_for(target: Path) -> Writer:
    if (writer := WRITERS.get(target.suffix.lower())) is None:
        endings = listing(list(WRITERS), "or")
        raise MimicError(f"Mimic cannot export to {target.name or target}. Give a name that ends in {endings}.")
    return writer


def export(
    companion: Companion,
    target: Path,
    what: ExportContent = "all",
    learner: str = DEFAULT_LEARNER,
    sources: Iterable[Path] = (),
    progress: Progress = silent,
    history: History | None = None,
    part: str | None = None,
) -> ExportResult:
    """Write `target` whole or not at all, and never over one of `sources`, which `protected_files` gives.

    With the session's `history`, a companion for a game comes with warnings of its broken verdicts and rules.
    """
    write = _export_teaching if what == "teaching" else writer_for(target)
    if write is not _export_tree and part is not None:
        raise MimicError(
            f"{target.name} would hold every part of the action. Leave out --part, or use .dot for a tree."
        )
    return write(ExportJob(companion, learner, target, tuple(sources), progress, what, history, part))
