"""The commands that ask the companion what it would do."""

import functools
from dataclasses import replace
from json import dumps
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import timeline_of
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    PartName,
    Source,
    choose_character,
    open_source,
    parse_part,
    parse_state,
    warn,
    warn_of_skipped,
    with_learning_flags,
)
from mimica.companion import Companion
from mimica.companion.answer import Answer, decide_each
from mimica.companion.play import play_whole, whole_actions
from mimica.data.action_layout import Output
from mimica.data.apply_mapping import apply_mapping
from mimica.data.characters import SHARED, rows_by_character, with_character_column
from mimica.data.decision import Decision
from mimica.data.episode_flags import with_episodes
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
    state: Annotated[
        str | None,
        typer.Option(
            metavar="JSON", help="""Any state, such as `'{"gold": 200}'`. A feature that is left out is missing."""
        ),
    ] = None,
    decision: Annotated[
        int | None,
        typer.Option(metavar="N", help="The number of a live decision, to explain by the model that made it."),
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="With --decision: use the companion as it is now.")] = False,
    part: PartName = None,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Show what the companion would do in one state, and why.

    Give one of --at, --state and --decision. It shows the tree, the nearest neighbours, naive Bayes and any other
    --learner. Unlike in the window, a recorded pair is answered by a companion that has learned from that pair too.

    With --json it prints an entry for each learner. An entry has these keys:

    - "action" is the answer after rules and verdicts, as text. "value" is the same in the shape that the game sent.
    - "sentence" says why. "verdicts" and "rules" are the ids behind the answer, and "unaided" is the answer without
      them.
    - "ranked" is the learner's own list of each "action" and "score", best first. The scores sum to 1.
    - Any "sums" each have a "name", "title", "formula", "value" and "terms". A term has its "feature", "weight",
      "value" and the "part" that it adds.
    - Any random "draw" has the "chances", the "roll" and the "action".

    Each learner adds its evidence:

    - "tree" has the "path" from the root, with each step's "feature", "test", "entropy", "gain" and "pairs". "leaf"
      counts the actions where it ends, and "equalised" says how many times a rare action's pairs count.
    - "knn" has the "neighbours", each with its "row", "action", "distance", "vote", "reinforcement", and the features'
      "shares" of the distance. Reinforcement pairs are numbered after the recorded rows. "shared" and "differences"
      compare the neighbours with the state.
    - "bayes" adds "log_probability", "log_prior" and "terms" to each ranked action, and lists the "impossible" ones
      apart. "reasons" splits the gap between the first two into "words", "amount" and "features".
    - "mlp" and "mlp-recurrent" add "usual_drive", the features' "pushes", and "output", which is the sigmoid of their
      sum. "curve" lists "examples" and "error".
    - "auto" has its learner's evidence, or its voters' "votes". "choice" has its "learners" and "settings", what it
      "says" and all that it "tried".

    If the action has axes, "parts" has an entry for each part. An axis's "action" is a range, and its "value" is the
    number. Its tree's steps add "mean", "spread" and "averaged", and its neighbours add "value" and "weight".

    With --decision there is also "recorded", the stored decision with up to eight ranked actions, and "same", which
    says whether the model on show gives just that.

    Example: `mimica explain play.mimic --at 100`
    """
    if [at, state, decision].count(None) != 2:
        raise MimicError("Say which state to explain, with one of --at ROW, --state JSON or --decision N.")
    session, companion = open_source(
        source, choices, settings, character, "list" if state is None else "ask", state=state
    )
    whose = None if decision is None else session.decided(decision).character
    if at is not None and session.character is None:
        whose = companion.character_at(companion.require_row(at))
    if whose not in (None, session.character):
        if character:
            raise MimicError(f"Decision {decision} was not made for “{character}”. Leave out --character.")
        session.character = whose
        companion = session.view(choices if session.path else None, **settings)
    at, row = at if at is None else companion.require_row(at), at
    part = parse_part(part, companion)
    if decision is not None:
        record = session.decided(decision)
        shown = companion if now else session.companion_at(record.model)
        timelines = {name: session.timeline(part=name) for name in shown.layout.output_names}

        def again(name: str) -> Answer:
            def decide(output: Output, _: object) -> Decision:
                timeline = timelines[output.name]
                return timeline.decide(shown.for_part(output.name), name, timeline.row_of(None, decision) or 0)

            return decide_each(shown.layout, None, decide)

        names = dict.fromkeys([*ALWAYS_TRAINED, learner, *[record.learner] * (record.learner in LEARNERS)])
        printing.print_recorded_decision(record, list(map(again, names)), shown, now, json, part)
        return
    typed = parse_state(state or "", companion) if at is None else {}

    def answer(name: str) -> Answer:
        def decide(output: Output, _: object) -> Decision:
            own = companion.for_part(output.name)
            flat = typed if at is None else own.prepare_table(own.recorded, learner).state(at)
            return own.decide(flat, name, turn=at or 0)

        return decide_each(companion.layout, None, decide)

    decisions = list(map(answer, dict.fromkeys([*ALWAYS_TRAINED, learner])))
    if json:
        printing.print_json(printing.decisions_as_json(decisions, companion, part))
        return
    if at is not None:
        print(f"Recorded at row {row}: {companion.label(companion.whole.action_at(at))}")
    printing.print_decisions(decisions, companion, part)


@app.command()
@with_column_flags
@with_learning_flags
def predict(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    on: Annotated[
        Path | None,
        typer.Option(
            metavar="LOG", help="The states to answer. The log needs no actions, and any that it has are not read."
        ),
    ] = None,
    unseen: Annotated[
        bool,
        typer.Option(
            "--unseen",
            help="Answer SOURCE's own pairs as the window does: each by itself, by a companion that did not learn from "
            "that part of the recording.",
        ),
    ] = False,
    values: Annotated[
        bool,
        typer.Option("--values", help="Give each action in the shape that the log had it, with numbers as numbers."),
    ] = False,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Give the companion's action for each state of a log, with verdicts and rules applied.

    Give one of --on and --unseen. With --on it meets each agent's states in order, as in a game, so its own last answer
    is its previous action. A line that cannot be read gets no answer, and is reported on standard error.

    With --json it prints a list of actions, with null where there is no answer.

    Example: `mimica predict play.mimic --on later.csv`
    """
    if unseen == (on is not None):
        raise MimicError("Say which states to answer, with one of --on LOG or --unseen, for SOURCE's own.")
    session, companion = open_source(source, choices, settings, character, "list")
    states = companion.whole if on is None and session.character is None else None
    if on is not None:
        states = (
            Session.open(on).history.recording.pairs()
            if is_session_file(on)
            else _read_states(on, companion, choices.table)
        )
        states = apply_mapping(
            states,
            msgspec.structs.replace(companion.config.mapping, action=(), names=(), kinds=(), parts=(), merged=()),
        )

    def answer(own: Companion, pairs: PairTable | None) -> list[Any]:
        actions = _unseen(session, own, learner) if pairs is None else play_whole(own, pairs, learner)
        return list(map(functools.cache(own.layout.value), actions)) if values else list(actions)

    if session.character is None:
        assert states is not None
        shown: list[Any] = [None] * len(states)
        for name, rows in rows_by_character(states).items():
            session.character = name
            if on and name not in session.history.characters(companion.config.mapping) | {SHARED: 0}:
                warn([f"There is no character called “{name}”, so its rows are answered from the shared pairs."])
            elif on and not name:
                choose_character(session, None, "ask", companion.config.mapping)
            own = session.view(choices if session.path else None, **settings)
            answers = answer(own, states.only(rows) if on else None)
            for place, row in enumerate(rows.tolist()):
                shown[row] = answers[place if on else own.rows.before(row)]
    else:
        shown = answer(companion, states)
    if json:
        printing.print_json(shown)
    else:
        lines = (
            "(no answer)" if each is None else dumps(each, ensure_ascii=False) if values else each for each in shown
        )
        print("\n".join(f"{row}\t{line}" for row, line in enumerate(lines)))


def _unseen(session: Session, companion: Companion, learner: str) -> list[str | None]:
    timelines = ((own, timeline_of(own, session.history, learner)) for own in companion.outputs)
    answers = [HeldOutCompanions(own).answers(timeline, learner, timeline.pair_rows) for own, timeline in timelines]
    return whole_actions(companion.layout, answers)


def _read_states(log: Path, companion: Companion, title: str | None) -> PairTable:
    """Read a log's states. It may have a feature under its recorded name, or under the one that it was given."""
    try:
        table, mapping = read_table(log, table=title), companion.config.mapping
    except TooLarge as refusal:
        # Every row must have its answer, so a sample is no way out.
        raise MimicError(f"{refusal.cause} Split it, and give each part to --on in turn.") from None
    table.pairs = table_with_lists(table.pairs, companion.lists)
    if companion.config.character is None:
        table.pairs = with_character_column(table.pairs, table.character_column(companion.feature_names))
    sent = ((f, [f.name, *mapping.columns_of(f.name)]) for f in companion.features)
    features = (replace(f, name=next((n for n in names if n in table.names), names[1])) for f, names in sent)
    states, warnings = table.to_states(list(features))
    states = with_episodes(states, table.pairs.by_name, mapping.ends, mapping.starts)
    warn(warnings)
    warn_of_skipped(table.skipped, lambda entry: f"{log.name}, line {entry.line} has no answer: {entry.reason}.")
    return states
