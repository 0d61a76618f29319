"""The commands that write a session's contents to a file, and Mimic's own files into a game."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    PartName,
    Source,
    open_source,
    parse_part,
    warn,
    with_learning_flags,
)
from mimica.export import MODEL_SUFFIXES, ExportContent, PairSelection, export, protected_files, writer_for
from mimica.export.kit import Engine, write_kit
from mimica.flags import with_column_flags
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices
from mimica.util.errors import MimicError

app = typer.Typer()


@app.command("export")
@with_column_flags
@with_learning_flags
def export_(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    to: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="The file to write. It ends in .csv, .arff or .jsonl for pairs or verdicts, in .json for the "
            "companion that a game ships with, or in .dot or .gv for the tree.",
        ),
    ],
    pairs: Annotated[
        PairSelection | None,
        typer.Option(
            help="Which pairs to write: those recorded, those that verdicts added (reinforcement), or by default all."
        ),
    ] = None,
    verdicts: Annotated[bool, typer.Option("--verdicts", help="Write the verdicts, and not the pairs.")] = False,
    teaching: Annotated[
        bool, typer.Option("--teaching", help="Write the verdicts, rules, mutes, names and settings, as .jsonl.")
    ] = False,
    part: PartName = None,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Write the pairs, the verdicts, the teaching, the companion for a game, or a picture of the tree.

    Ignored columns are left out. A warning says what the format could not hold.

    With --json it prints the file as "to", and the "warnings". It also counts any "pairs", "verdicts", "rules" and
    "mutes" that it wrote.

    Example: `mimica export play.mimic --to companion.json`
    """
    writer_for(to)  # Before the source is read, which may take a while.
    if verdicts + teaching + bool(pairs) > 1:
        raise MimicError(
            "A file holds either pairs, verdicts or teaching. Give one of --pairs, --verdicts and --teaching."
        )
    what: ExportContent = "teaching" if teaching else "verdicts" if verdicts else pairs or "all"
    is_model = to.suffix.lower() in MODEL_SUFFIXES and not teaching
    session, companion = open_source(source, choices, settings, character, "ask" if is_model else "list")
    protected, part = protected_files(session, [source], to), parse_part(part, companion)
    done = export(companion, to, what, learner, protected, history=session.history, part=part)
    if json:
        printing.print_json({**done.counts, "to": str(to), "warnings": list(done.warnings)})
    else:
        print(done.sentence)
        if to.suffix.lower() == ".json":
            print("To add what plays it to your game, run: mimica kit (godot | unity | dotnet) --to FOLDER")
        warn(done.warnings)


@app.command()
def kit(
    engine: Annotated[Engine, typer.Argument(help="The game's engine. A Godot 3 project is recognised by itself.")],
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="The game's project folder. It is made if need be.")],
    json: AsJson = False,
) -> None:
    """Put the Godot add-on, the Unity package or plain source files into a game's project, or update them there.

    A file that it replaces is kept beside it, with ~ after its name.

    With --json it prints the folder as "to", the "files" and any "warnings".
    """
    done = write_kit(engine, to)
    if json:
        printing.print_json({"to": str(done.folder), "files": list(map(str, done.files)), "warnings": done.warnings})
    else:
        print(done.sentence)
        warn(done.warnings)
