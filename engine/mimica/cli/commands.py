"""The commands. docs/command-line.md gives the shape of each one's JSON."""

from pathlib import Path
from typing import Annotated

import typer

from mimica.cli import games, live, printing, teaching
from mimica.cli.inputs import (
    ActionColumns,
    AsJson,
    IgnoredColumns,
    LearnerName,
    PresetName,
    SessionFile,
    Source,
    open_session,
    open_source,
    parse_state,
    warn,
    warn_of_skipped,
)
from mimica.core.errors import MimicError
from mimica.core.values import split_names
from mimica.core.wording import count
from mimica.export import Which, export_pairs
from mimica.journal import is_session_file, salvage
from mimica.learners import DEFAULT_LEARNER, LEARNERS, learner_named
from mimica.readers import read_table
from mimica.session import Companion, Session
from mimica.session.summary import Summary

app = typer.Typer(
    help="Learn from gameplay logs, explain the companion's actions, and correct them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(teaching.app)
app.add_typer(live.app)
app.add_typer(games.app)


def _report(summary: Summary, of_session: bool, as_json: bool, notes: list[str] | None = None) -> None:
    if as_json:
        own = {"reinforcement_pairs": summary.reinforcement_pairs, "decisions": summary.decisions}
        result = summary.as_json() | (own if of_session else {})
        printing.print_json(result | {"warnings": [*(notes or []), *summary.warnings]})
        return
    for note in notes or []:
        print(f"{note}\n")
    printing.print_summary(summary)


def _warn_of_reading(session: Session, companion: Companion, source: Path) -> None:
    """A session's warnings were given when its logs came in."""
    if not session.path:
        summary = Summary.of(companion, session.history)
        skipped = f"{count(len(summary.skipped), 'line')} of {source.name} skipped; `mimica inspect` lists them."
        warn([*summary.warnings, *([skipped] if summary.skipped else [])])


@app.command()
def inspect(source: Source, action: ActionColumns = None, ignore: IgnoredColumns = None, json: AsJson = False) -> None:
    """Count the pairs, actions and features, and list the lines that were skipped."""
    session, companion = open_source(source, action, ignore)
    _report(Summary.of(companion, session.history), bool(session.path), json)


@app.command("import")
def import_(
    log: Annotated[Path, typer.Argument(metavar="LOG")],
    session: SessionFile,
    action: ActionColumns = None,
    ignore: IgnoredColumns = None,
    json: AsJson = False,
) -> None:
    """Make a session from a log, or add a log to one. What is already there is not added again."""
    if is_session_file(log):
        raise MimicError(f"{log.name} is a session, not a log. The order is: mimica import LOG SESSION")
    with open_session(session, create=True) as opened:
        notes = opened.import_log(log, action=split_names(action), ignore=split_names(ignore))
        _report(opened.summary(), True, json, notes)


@app.command()
def explain(
    source: Source,
    at: Annotated[int | None, typer.Option(metavar="ROW", help="A recorded pair, counted from 0.")] = None,
    state: Annotated[str | None, typer.Option(metavar="JSON", help="Any state.")] = None,
    decision: Annotated[int | None, typer.Option(metavar="N", help="A live decision, as it acted.")] = None,
    now: Annotated[bool, typer.Option("--now", help="With --decision: as it would act now.")] = False,
    action: ActionColumns = None,
    ignore: IgnoredColumns = None,
    preset: PresetName = None,
    json: AsJson = False,
) -> None:
    """Show what each learner does in one state, and why."""
    if [at, state, decision].count(None) != 2:
        raise MimicError("Say which state to explain, with one of --at ROW, --state JSON or --decision N.")
    session, companion = open_source(source, action, ignore, preset)
    _warn_of_reading(session, companion, source)
    if decision is not None:
        decided = session.decided(decision)
        printing.print_decided(decided, companion if now else session.as_it_was(decided.model), now, json)
        return
    flat = parse_state(state or "", companion) if at is None else companion.recorded.state(companion.require_row(at))
    decisions = [companion.decide(flat, learner) for learner in LEARNERS]
    if json:
        printing.print_json({each.learner: each.as_json() for each in decisions})
        return
    if at is not None:
        print(f"Recorded at row {at}: {companion.label(companion.recorded.action_at(at))}")
    for each in decisions:
        print()
        printing.print_decision(each, companion)


@app.command()
def predict(
    source: Source,
    on: Annotated[Path, typer.Option(metavar="LOG", help="The states to answer. Its actions are never read.")],
    learner: LearnerName = DEFAULT_LEARNER,
    action: ActionColumns = None,
    ignore: IgnoredColumns = None,
    preset: PresetName = None,
    json: AsJson = False,
) -> None:
    """Give the companion's action for each state of a log, with verdicts and rules applied."""
    learner_named(learner)
    session, companion = open_source(source, action, ignore, preset)
    _warn_of_reading(session, companion, source)
    if is_session_file(on):
        states = Session.open(on).companion.recorded
    else:
        table = read_table(on)
        states, warnings = table.to_states(companion.features)
        warn(warnings)
        warn_of_skipped(table.skipped, lambda entry: f"{on.name}, line {entry.line} has no answer: {entry.reason}.")
    actions = companion.play(states, learner)
    if json:
        printing.print_json(actions)
    else:
        print("\n".join(f"{row}\t{'(no answer)' if a is None else a}" for row, a in enumerate(actions)))


@app.command()
def export(
    source: Source,
    to: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The log to write.")],
    pairs: Annotated[Which, typer.Option(help="Which pairs to write.")] = "all",
    learner: LearnerName = DEFAULT_LEARNER,
    action: ActionColumns = None,
    ignore: IgnoredColumns = None,
    preset: PresetName = None,
    json: AsJson = False,
) -> None:
    """Write the pairs as a JSON Lines log, without the ignored columns."""
    learner_named(learner)
    session, companion = open_source(source, action, ignore, preset)
    _warn_of_reading(session, companion, source)
    written = export_pairs(companion, to, pairs, sources=[source])
    if json:
        printing.print_json({"pairs": written, "to": str(to)})
    else:
        print(f"Wrote {count(written, 'pair')} to {to}.")


@app.command("salvage")
def salvage_(
    session: SessionFile,
    rescued: Annotated[Path, typer.Argument(metavar="NEW_SESSION")],
    json: AsJson = False,
) -> None:
    """Copy what can still be read of a damaged session into a new one."""
    salvage(session, rescued)
    opened = Session.open(rescued)
    note = f"Rescued {count(opened.history.pair_count, 'pair')} and {count(len(opened.verdicts), 'verdict')}."
    _report(opened.summary(), True, json, [note])
