"""The commands that read logs, and that make and configure a session."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    SessionFile,
    Source,
    open_session,
    open_source,
    with_learning_flags,
)
from mimica.flags import with_column_flags
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.verdict_file import holds_verdicts, read_verdicts
from mimica.session import Session
from mimica.session.importing.sources import read_tables
from mimica.session.importing.verdicts import import_verdicts
from mimica.session.summary import Summary
from mimica.storage import is_session_file
from mimica.util.errors import MimicError
from mimica.util.shell import quoted

app = typer.Typer()


@app.command()
@with_column_flags
def inspect(source: Source, choices: ColumnChoices, character: CharacterName = None, json: AsJson = False) -> None:
    """Count the pairs, actions and features, and list the lines that were skipped."""
    session, companion = open_source(source, choices, {}, character, "list", quiet=True)
    printing.print_summary(
        Summary.of(companion, session.history), bool(session.path), json, session.notices if json else None
    )


@app.command("import")
@with_column_flags
def import_(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs, folders of them, or exported verdicts.")],
    session: SessionFile,
    choices: ColumnChoices,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Make a session from logs, or add logs or verdicts to one. What is already there is not added again."""
    if misplaced := next(filter(is_session_file, logs), None):
        if misplaced.is_file():
            Session.open(misplaced).close()  # If it is some other database, this says so.
        raise MimicError(f"{misplaced.name} is a session, not a log. The order is: mimica import LOG SESSION")
    # Verdicts are read first, so that a damaged file stops the logs too, and added last, as they need the play.
    verdict_files = list(filter(holds_verdicts, logs))
    taught, logs = list(map(read_verdicts, verdict_files)), [path for path in logs if path not in verdict_files]
    if not logs and choices != ColumnChoices():
        raise MimicError("Verdicts have no columns to choose. Leave out the flags, or give them to `mimica columns`.")
    if not logs and not session.exists():
        raise MimicError(
            f"There is no session at {session}, and verdicts need the play that they were given on. Name it too: "
            f"mimica import LOG {' '.join(map(quoted, [*verdict_files, session]))}"
        )
    with open_session(session, create=True) as opened:
        notes = opened.add_tables(read_tables(logs, choices), choices, (character or "").strip()) if logs else []
        for file in taught:
            added = import_verdicts(opened, file)
            notes += [added.sentence, *added.warnings]
        printing.print_summary(opened.summary(), True, json, notes)


@app.command()
@with_column_flags
def columns(session: SessionFile, choices: ColumnChoices, json: AsJson = False) -> None:
    """Change how a session's columns are understood. No verdict is lost, and `mimica undo` takes it back."""
    if choices.rows_only != ColumnChoices():
        flag = "--sample" if choices.table is None else "--table"
        raise MimicError(f"A session's pairs are all stored, so {flag} has no use here. Give it to `mimica import`.")
    with open_session(session) as opened:
        opened.choose_columns(**msgspec.structs.asdict(choices))
        printing.print_summary(opened.summary(), True, json)


@app.command()
@with_learning_flags
def configure(session: SessionFile, settings: dict[str, Any], json: AsJson = False) -> None:
    """Store settings in a session, or with no flags list them. `mimica undo` takes a change back."""
    with open_session(session) as opened:
        opened.configure(**settings)
        stored = msgspec.to_builtins(opened.settings)
    if json:
        printing.print_json(stored)
    else:
        words = {name: ", ".join(its) if isinstance(its, list | tuple) else its for name, its in stored.items()}
        printing.print_table(("Setting", "Value"), [(n, "–" if v in (None, "") else str(v)) for n, v in words.items()])
