"""The commands. docs/command-line.md gives the shape of each one's JSON."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import TimelineBuilder
from mimica.cli import evaluating, exporting, games, live, playtest, printing, showing, teaching
from mimica.cli.inputs import (
    AsJson,
    LearnerName,
    SessionFile,
    Source,
    learns,
    open_session,
    open_source,
    parse_state,
    warn,
    warn_of_reading,
    warn_of_skipped,
)
from mimica.companion import Companion
from mimica.companion.play import play_recorded
from mimica.data.apply_mapping import apply_mapping
from mimica.data.pair_table import PairTable
from mimica.data.wording import count
from mimica.flags import reads
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER, LEARNERS, require_learner
from mimica.readers import TooLarge, read_table
from mimica.readers.column_choices import ColumnChoices
from mimica.readers.verdict_file import holds_verdicts, read_verdicts
from mimica.session import Session
from mimica.session.importing.sources import read_tables
from mimica.session.importing.verdicts import import_verdicts
from mimica.session.summary import Summary
from mimica.storage import is_session_file, salvage
from mimica.util.errors import MimicError
from mimica.util.shell import quoted

app = typer.Typer(
    help="Learn from gameplay logs, explain the companion's actions, and correct them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(teaching.app)
app.add_typer(evaluating.app)
app.add_typer(showing.app)
app.add_typer(exporting.app)
app.add_typer(live.app)
app.add_typer(games.app)
app.add_typer(playtest.app)


def _report(summary: Summary, of_session: bool, as_json: bool, notes: list[str] | None = None) -> None:
    if as_json:
        own = {"reinforcement_pairs": summary.reinforcement_pairs, "decisions": summary.decisions}
        result = summary.as_json() | (own if of_session else {})
        printing.print_json(result | {"warnings": [*(notes or []), *summary.warnings]})
        return
    for note in notes or []:
        print(f"{note}\n")
    printing.print_summary(summary)


@app.command()
@reads
def inspect(source: Source, choices: ColumnChoices, json: AsJson = False) -> None:
    """Count the pairs, actions and features, and list the lines that were skipped."""
    session, companion = open_source(source, choices, {})
    _report(Summary.of(companion, session.history), bool(session.path), json, session.notices if json else None)


@app.command("import")
@reads
def import_(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Logs, folders of them, or exported verdicts.")],
    session: SessionFile,
    choices: ColumnChoices,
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
        notes = (
            opened.add_tables(read_tables(logs, choices.sample, may_ignore=bool(choices.ignore)), choices)
            if logs
            else []
        )
        for file in taught:
            added = import_verdicts(opened, file)
            notes += [added.sentence, *added.warnings]
        _report(opened.summary(), True, json, notes)


@app.command()
@reads
def columns(session: SessionFile, choices: ColumnChoices, json: AsJson = False) -> None:
    """Change how a session's columns are understood. No verdict is lost, and `mimica undo` takes it back."""
    if choices.sample is not None:
        raise MimicError("A session's pairs are all stored, so --sample has no use here. Give it to `mimica import`.")
    with open_session(session) as opened:
        opened.choose_columns(**msgspec.structs.asdict(choices))
        _report(opened.summary(), True, json)


@app.command()
@learns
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


@app.command()
@reads
@learns
def explain(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    at: Annotated[int | None, typer.Option(metavar="ROW", help="A recorded pair, counted from 0.")] = None,
    state: Annotated[str | None, typer.Option(metavar="JSON", help="Any state.")] = None,
    decision: Annotated[int | None, typer.Option(metavar="N", help="A live decision, as it acted.")] = None,
    now: Annotated[bool, typer.Option("--now", help="With --decision: as it would act now.")] = False,
    learner: LearnerName = DEFAULT_LEARNER,
    json: AsJson = False,
) -> None:
    """Show what the tree, the neighbours, Bayes and any --learner do in one state, and why."""
    if [at, state, decision].count(None) != 2:
        raise MimicError("Say which state to explain, with one of --at ROW, --state JSON or --decision N.")
    session, companion = open_source(source, choices, settings)
    warn_of_reading(session, companion, source)
    if decision is not None:
        decided = session.decided(decision)
        shown, timeline = companion if now else session.as_it_was(decided.model), session.timeline()
        row = timeline.row_of(None, decision) or 0
        names = dict.fromkeys([*ALWAYS_TRAINED, learner, *[decided.learner] * (decided.learner in LEARNERS)])
        printing.print_decided(decided, [timeline.decide(shown, name, row) for name in names], shown, now, json)
        return
    if at is None:
        flat = parse_state(state or "", companion)
    else:
        flat = companion.prepare_table(companion.recorded, learner).state(companion.require_row(at))
    decisions = [companion.decide(flat, name, turn=at or 0) for name in dict.fromkeys([*ALWAYS_TRAINED, learner])]
    if json:
        printing.print_json(printing.decisions_as_json(decisions, companion))
        return
    if at is not None:
        print(f"Recorded at row {at}: {companion.label(companion.recorded.action_at(at))}")
    for each in decisions:
        print()
        printing.print_decision(each, companion)


@app.command()
@reads
@learns
def predict(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    on: Annotated[
        Path | None, typer.Option(metavar="LOG", help="The states to answer. Its actions are never read.")
    ] = None,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Answer SOURCE's own pairs, each without learning from its part.")
    ] = False,
    learner: LearnerName = DEFAULT_LEARNER,
    json: AsJson = False,
) -> None:
    """Give the companion's action for each state of a log, with verdicts and rules applied."""
    if unseen == (on is not None):
        raise MimicError("Say which states to answer, with one of --on LOG or --unseen, for SOURCE's own.")
    require_learner(learner)
    session, companion = open_source(source, choices, settings)
    warn_of_reading(session, companion, source)
    if on is None:
        timeline = TimelineBuilder().build(companion, session.history, companion.derived(learner))
        actions = HeldOutCompanions(companion).answers(timeline, learner, timeline.pair_rows).texts()
    else:
        states = Session.open(on).history.recording.pairs() if is_session_file(on) else _states(on, companion)
        states = apply_mapping(states, msgspec.structs.replace(companion.config.mapping, action=(), names=(), kinds=()))
        actions = play_recorded(companion, states, learner)
    if json:
        printing.print_json(actions)
    else:
        print("\n".join(f"{row}\t{'(no answer)' if a is None else a}" for row, a in enumerate(actions)))


def _states(log: Path, companion: Companion) -> PairTable:
    """The log may have a feature under its recorded name, or under the one that it was given."""
    try:
        table, mapping = read_table(log), companion.config.mapping
    except TooLarge as refusal:
        # Every row must have its answer, so a sample is no way out.
        raise MimicError(f"{refusal.cause} Split it, and give each part to --on in turn.") from None
    features = (f if f.name in table.names else replace(f, name=mapping.column_of(f.name)) for f in companion.features)
    states, warnings = table.to_states(list(features))
    warn(warnings)
    warn_of_skipped(table.skipped, lambda entry: f"{log.name}, line {entry.line} has no answer: {entry.reason}.")
    return states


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
