"""The command that rescues a damaged session."""

from pathlib import Path
from typing import Annotated

import typer

from mimica.cli import printing
from mimica.cli.inputs import AsJson, SessionFile
from mimica.data.wording import count
from mimica.session import Session
from mimica.storage import salvage

app = typer.Typer()


@app.command("salvage")
def salvage_(
    session: SessionFile,
    rescued: Annotated[
        Path, typer.Argument(metavar="NEW_SESSION", help="The .mimic file to make. It must not exist yet.")
    ],
    json: AsJson = False,
) -> None:
    """Copy what can still be read of a damaged session into a new one.

    With --json it prints what `mimica inspect` does for the new session.

    Example: `mimica salvage play.mimic rescued.mimic`
    """
    salvage(session, rescued)
    opened = Session.open(rescued)
    note = f"Rescued {count(opened.history.pair_count, 'pair')} and {count(len(opened.verdicts), 'verdict')}."
    printing.print_summary(opened.summary(), opened.sources(), True, json, [note])
