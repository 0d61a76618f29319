"""The commands that say what needs correcting."""

from typing import Any

import typer

from mimica.analysis.review import merged
from mimica.analysis.review import review as find_review_items
from mimica.analysis.timeline import timeline_of
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    PartName,
    PresetName,
    SessionFile,
    Source,
    choose_character,
    open_session,
    open_source,
    parse_part,
    with_learning_flags,
)
from mimica.data.events import Rule
from mimica.data.wording import change_words, count, note_words, noun_of, rule_words
from mimica.flags import with_column_flags
from mimica.learners import DEFAULT_LEARNER
from mimica.readers.column_choices import ColumnChoices

app = typer.Typer()


@app.command()
def check(
    session: SessionFile,
    learner: LearnerName = DEFAULT_LEARNER,
    preset: PresetName = None,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Test that every verdict still holds. The exit status is 1 if a verdict or rule is broken.

    Each verdict is tried in the state where it was given, under the tree, the nearest neighbours and naive Bayes. A
    verdict or rule is also broken if it tests a feature that the latest play no longer has. It also says how many
    verdicts --learner would follow by itself.

    With --json it prints how many verdicts "held", the ids of those that are "learned", and a list of the "broken".
    Each of those has its id as "verdict", its "kind" (verdict or rule), the "reason" and its "note".
    """
    opened = open_session(session)
    choose_character(opened, character, "list")
    companion, results = opened.companion, opened.check(learner, preset=preset)
    broken = [each for each in results if each.reason]
    held = len(results) - len(broken)
    learned = [each.verdict.id for each in results if each.is_learned and not each.reason]
    if json:
        reasons = [
            {"verdict": each.id, "kind": noun_of(each), "reason": reason, "note": each.note}
            for each, reason, _ in broken
        ]
        printing.print_json({"held": held, "broken": reasons, "learned": learned})
    else:
        verdicts = len(companion.config.verdicts)
        print(f"{held:,} of {count(verdicts, 'verdict')} held." if verdicts else "There are no verdicts to check.")
        if held:
            print(f"The learner by itself agrees with {len(learned):,} of them.")
        for each, reason, _ in broken:
            words = rule_words(each, companion.label) if isinstance(each, Rule) else change_words(each, companion.label)
            print(f"{noun_of(each).capitalize()} {each.id}, “{words}”, is broken. {reason}{note_words(each)}")
    if broken:
        raise typer.Exit(1)


@app.command()
@with_column_flags
@with_learning_flags
def review(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    part: PartName = None,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """List the ten or fewer decisions that are most worth a look, with the reason for each.

    Likely mistakes come first, and similar moments are listed once. Last is what the companion does only if it is
    not trained on that pair.

    With --json it prints a list. Each item has a "row" or a "decision", the "action", the "state", what it "says", and
    how many other stretches are "alike". Its "reason" is hurt, mistake, ended, no answer, too long, flicker, unlike,
    tie or disagree. If the action has axes, it names its "part".
    """
    session, companion = open_source(source, choices, settings, character, "look", quiet=True)
    outputs = companion.outputs if part is None else [companion.for_part(parse_part(part, companion))]
    timelines = [timeline_of(own, session.history, learner) for own in outputs]
    queues = (find_review_items(own, timeline, learner) for own, timeline in zip(outputs, timelines, strict=True))
    items = [(timelines[place], item) for place, item in merged(queues)]
    if json:
        printing.print_json(
            [
                timeline.numbers_of(item.row)
                | {"action": item.action}
                | {"reason": item.reason, "says": item.says, "alike": item.alike, "state": timeline.state(item.row)}
                | ({"part": timeline.output.title} if companion.layout.axes else {})
                for timeline, item in items
            ]
        )
    elif items:
        rows = [
            (t.name(i.row), companion.label(i.action) if i.action else "none", i.says, f"{i.alike:,}") for t, i in items
        ]
        printing.print_table(("Where", "Action", "Why", "More like it"), rows)
    else:
        print("Nothing stands out.")
