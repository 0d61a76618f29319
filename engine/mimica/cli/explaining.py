"""The commands that ask the companion what it would do."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import TimelineBuilder
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    LearnerName,
    Source,
    open_source,
    parse_state,
    warn,
    warn_of_skipped,
    with_learning_flags,
)
from mimica.companion import Companion
from mimica.companion.play import play_recorded
from mimica.data.apply_mapping import apply_mapping
from mimica.data.lists import table_with_lists
from mimica.data.pair_table import PairTable
from mimica.flags import with_column_flags
from mimica.learners import ALWAYS_TRAINED, DEFAULT_LEARNER, LEARNERS
from mimica.readers import TooLarge, read_table
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.storage import is_session_file
from mimica.util.errors import MimicError

app = typer.Typer()


@app.command()
@with_column_flags
@with_learning_flags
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
    if decision is not None:
        record = session.decided(decision)
        shown, timeline = companion if now else session.companion_at(record.model), session.timeline()
        row = timeline.row_of(None, decision) or 0
        names = dict.fromkeys([*ALWAYS_TRAINED, learner, *[record.learner] * (record.learner in LEARNERS)])
        printing.print_recorded_decision(
            record, [timeline.decide(shown, name, row) for name in names], shown, now, json
        )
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
@with_column_flags
@with_learning_flags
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
    session, companion = open_source(source, choices, settings)
    if on is None:
        timeline = TimelineBuilder().build(companion, session.history, companion.derived(learner))
        actions = HeldOutCompanions(companion).answers(timeline, learner, timeline.pair_rows).texts()
    else:
        states = Session.open(on).history.recording.pairs() if is_session_file(on) else _read_states(on, companion)
        states = apply_mapping(states, msgspec.structs.replace(companion.config.mapping, action=(), names=(), kinds=()))
        actions = play_recorded(companion, states, learner)
    if json:
        printing.print_json(actions)
    else:
        print("\n".join(f"{row}\t{'(no answer)' if a is None else a}" for row, a in enumerate(actions)))


def _read_states(log: Path, companion: Companion) -> PairTable:
    """Read a log's states. It may have a feature under its recorded name, or under the one that it was given."""
    try:
        table, mapping = read_table(log), companion.config.mapping
    except TooLarge as refusal:
        # Every row must have its answer, so a sample is no way out.
        raise MimicError(f"{refusal.cause} Split it, and give each part to --on in turn.") from None
    table.pairs = table_with_lists(table.pairs, companion.lists)
    features = (f if f.name in table.names else replace(f, name=mapping.column_of(f.name)) for f in companion.features)
    states, warnings = table.to_states(list(features))
    warn(warnings)
    warn_of_skipped(table.skipped, lambda entry: f"{log.name}, line {entry.line} has no answer: {entry.reason}.")
    return states
