"""The commands that read logs, and that make and configure a session."""

from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
import typer

from mimica.analysis.merges import likely_merges
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    OnlyPreview,
    SessionFile,
    Source,
    open_session,
    open_source,
    with_learning_flags,
)
from mimica.flags import with_column_flags
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.teaching_file import TeachingFile, Topic, holds_teaching, read_teaching
from mimica.session import Session
from mimica.session.importing.sources import Tables, read_tables
from mimica.session.sharing.clashes import Clash, Keep, Side, Unsettled
from mimica.session.sources import sources_of
from mimica.session.summary import Summary
from mimica.storage import is_session_file
from mimica.util.errors import MimicError
from mimica.util.shell import quoted

app = typer.Typer()


@app.command()
@with_column_flags
def inspect(source: Source, choices: ColumnChoices, character: CharacterName = None, json: AsJson = False) -> None:
    """Count the pairs, actions and features, and list the lines that were skipped.

    It also lists each log and live run in a session, and any warnings. Nothing is stored.

    With --json it prints an object with these keys:

    - "pairs" counts the recorded pairs, and "actions" those of each action, with an axis in ranges.
    - "features" and "parts" list each "name" and "kind". A feature is a number, boolean or category, and a part of the
      action is a choice, button or axis.
    - "ignored" lists columns, and "ignored_by_default" gives the reason for each that Mimic chose.
    - "logs" and any "characters" give the pairs of each. "sources" has each log's or live run's "name", "kind", "date",
      "pairs", "decisions", "actions", "skipped" and "muted".
    - "skipped" lists each "line" and "reason", and its "log" if there are several. Of many lines that a host refused
      for one fault, only the first are listed, and "skipped_count" counts them all.
    - "warnings" is a list of sentences.
    - For a session, "reinforcement_pairs" counts the pairs that verdicts added, and "decisions" the answers that games
      were given.

    Example: `mimica inspect play.csv --action jump,move`
    """
    session, companion = open_source(source, choices, {}, character, "list", quiet=True)
    sources, notices = sources_of(session.history, companion), session.notices if json else None
    summary = Summary.of(companion, session.history, merges=likely_merges(companion, session.history))
    printing.print_summary(summary, sources, bool(session.path), json, notices)


@app.command("import")
@with_column_flags
def import_(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Logs, folders of logs, saved teaching or exported verdicts.")
    ],
    session: SessionFile,
    choices: ColumnChoices,
    character: CharacterName = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[N=]SIDE",
            help="What to keep where teaching clashes: mine, theirs or both. To settle one clash, give its number, as "
            "in 2=theirs, and repeat it for others.",
        ),
    ] = None,
    json: AsJson = False,
) -> None:
    """Make a session from logs, or add logs or saved teaching to one.

    A log that is already in the session is not added again. If it has grown, only its new lines are. The flags for
    reading are stored in the session. While a host is running, send a log to it with `mimica replay` instead.

    Saved teaching and exported verdicts are merged after any logs, and one `mimica undo` takes that back. If they clash
    with your teaching and --keep does not settle every clash, none of it is merged and the exit status is 1.

    With --json it prints what `mimica inspect` does. Any "clashes" each have a "number", what it is "about", "mine",
    "theirs", and what keeping "both" comes to, which is blank if that cannot be done.

    Example: `mimica import monday.csv tuesday.csv play.mimic`
    """
    if misplaced := next(filter(is_session_file, logs), None):
        if misplaced.is_file():
            Session.open(misplaced).close()  # If it is some other database, this says so.
        raise MimicError(f"{misplaced.name} is a session, not a log. The order is: mimica import LOG SESSION")
    # Teaching is read first, so that a damaged file stops the logs too, and added last, as it needs the play.
    files, sides = list(filter(holds_teaching, logs)), _sides_kept(keep or [])
    taught, logs = list(map(read_teaching, files)), [path for path in logs if path not in files]
    if sides and not files:
        raise MimicError("--keep settles clashes with a file of teaching, and none was given. Leave it out.")
    if len(files) > 1 and any(sides):
        raise MimicError("Each file's clashes are numbered from 1. To choose by number, import one file at a time.")
    if not logs and choices != ColumnChoices():
        raise MimicError("Teaching has no columns to choose. Leave out the flags, or give them to `mimica columns`.")
    if not logs and not session.exists():
        raise MimicError(
            f"There is no session at {session}, and teaching needs the play that it was given on. Name it too: "
            f"mimica import LOG {' '.join(map(quoted, [*files, session]))}"
        )
    with open_session(session, create=True) as opened:
        is_new, notes = not (opened.history.pair_count or opened.history.change_log.changes), list[str]()
        if logs:
            tables = read_tables(logs, choices, besides=files)
            as_taught = _with_action_of(taught, tables, choices) if is_new else choices
            notes = opened.add_tables(tables, as_taught, (character or "").strip())
        for file in taught:
            # All that a new session has chosen, beyond any flags, is Mimic's own guess.
            has_no_say = is_new and file is taught[0] and not sides and choices == choices.rows_only
            try:
                merged = opened.merge(file, {None: "theirs"} if has_no_say else sides)
            except Unsettled as unsettled:
                _print_clashes(unsettled, opened, notes, json)
                raise typer.Exit(1) from None
            notes += [merged.sentence, *merged.warnings]
        printing.print_summary(opened.summary(), opened.sources(), True, json, notes)


def _with_action_of(taught: list[TeachingFile], tables: Tables, choices: ColumnChoices) -> ColumnChoices:
    """Read logs as the teaching's own session did, since the action decides which rows are pairs."""
    action = next((file.choices[Topic("action")] for file in taught if Topic("action") in file.choices), None)
    if choices.action or action is None or action.after_import or not tables.largest.has_columns(action.columns):
        return choices
    return msgspec.structs.replace(choices, action=action.columns)


def _sides_kept(given: list[str]) -> Keep:
    keep: dict[Clash | int | None, Side] = {}
    sides: dict[str, Side] = {side: side for side in get_args(Side)}
    for each in given:
        number, _, side = each.rpartition("=")
        if side not in sides or not (number.isdecimal() or not number):
            raise MimicError(
                f"--keep takes mine, theirs or both, or a clash's number too, as in 2=theirs. Not “{each}”."
            )
        if keep.setdefault(int(number) if number else None, sides[side]) != side:
            raise MimicError(f"--keep {each} goes against an earlier --keep. Give one side for each clash.")
    return keep


def _print_clashes(unsettled: Unsettled, session: Session, notes: list[str], as_json: bool) -> None:
    advice = "Run it again with --keep mine or --keep theirs for them all, or such as --keep 1=theirs for each."
    if as_json:
        summary, clashes = session.summary().as_json(), [clash._asdict() for clash in unsettled.clashes]
        warnings = [*notes, f"{unsettled}\n\n{advice}", *summary["warnings"]]
        printing.print_json(summary | {"warnings": warnings, "clashes": clashes})
    else:
        print(*notes, unsettled, advice, sep="\n\n")


@app.command()
@with_column_flags
def columns(session: SessionFile, choices: ColumnChoices, preview: OnlyPreview = False, json: AsJson = False) -> None:
    """Change how a session's columns are read: the action, what is ignored, and the names.

    No verdict is lost, and `mimica undo` takes the change back. The action cannot be changed once a game has been
    answered from the session.

    With --json it prints what `mimica inspect` does. With --preview too, it gives how many moments were "asked" and how
    many "changed", the ids of the verdicts and rules "following" a merge, how many pairs have "conflicting" values, and
    what it "says".

    Example: `mimica columns play.mimic --rename hp=health --ignore walls`
    """
    if choices.rows_only != ColumnChoices():
        flag = "--sample" if choices.table is None else "--table"
        raise MimicError(f"A session's pairs are all stored, so {flag} has no use here. Give it to `mimica import`.")
    with open_session(session) as opened:
        if preview:
            effect = opened.preview_columns(**msgspec.structs.asdict(choices))
            printing.print_result(json, effect.as_json(), "Not saved, only previewed.", *effect.sentences)
            return
        opened.choose_columns(**msgspec.structs.asdict(choices))
        printing.print_summary(opened.summary(), opened.sources(), True, json)


@app.command()
@with_learning_flags
def configure(session: SessionFile, settings: dict[str, Any], json: AsJson = False) -> None:
    """Store learner settings in a session, and list them all.

    With no flags it only lists them. It works while a host is running, and `mimica undo` takes a change back.

    With --json it prints each setting by its name.

    Example: `mimica configure play.mimic --equalise 0.5`
    """
    with open_session(session) as opened:
        opened.configure(**settings)
        stored = msgspec.to_builtins(opened.settings)
    if json:
        printing.print_json(stored)
    else:
        words = {name: ", ".join(its) if isinstance(its, list | tuple) else its for name, its in stored.items()}
        printing.print_table(("Setting", "Value"), [(n, "–" if v in (None, "") else str(v)) for n, v in words.items()])
