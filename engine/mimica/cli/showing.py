"""The commands for showing a companion to others."""

from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import asdict, replace

from mimica.analysis.results import results_in_play
from mimica.analysis.results.findings import before_and_after
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion, compared_at, compared_from_session, current_version
from mimica.cli import printing
from mimica.cli.inputs import (
    AsJson,
    CharacterName,
    LearnerName,
    PartName,
    SessionFile,
    Source,
    choose_character,
    open_session,
    open_source,
    parse_part,
    warn,
    with_learning_flags,
)
from mimica.data.bookmarks import Bookmark
from mimica.data.wording import count
from mimica.export import protected_files
from mimica.export.whole_comparison import WholeComparison, compare_whole
from mimica.flags import with_column_flags
from mimica.learners import DEFAULT_LEARNER, require_learner
from mimica.presentation.comparison import SwitchRun
from mimica.presentation.tour import bookmark_of, locate_bookmark
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.storage import is_session_file
from mimica.util.errors import MimicError

app = typer.Typer()

MOST_LISTED = 20
VERSION_CHOICES = "now, untaught, a change's id (for the companion just before it), or another .mimic session"


@app.command()
@with_column_flags
@with_learning_flags
def report(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    to: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Write one web page about the companion, for people who have never seen Mimic.

    It says what the companion learned, how like the player it is and what was corrected, and shows the bookmarks.

    With --json it prints the file as "to".

    Example: `mimica report play.mimic --to report.html`
    """
    from mimica.export.report import write_report

    session, companion = open_source(source, choices, settings, character, "look")
    write_report(session, companion, learner, source.resolve().name, to, protected_files(session, [source], to))
    printing.print_result(json, {"to": str(to)}, f"Wrote the report to {to}.")


@app.command("compare")
@with_column_flags
@with_learning_flags
def compare_(
    source: Source,
    choices: ColumnChoices,
    settings: dict[str, Any],
    before: Annotated[
        str | None, typer.Option(metavar="POINT", help=f"The first companion: {VERSION_CHOICES}.")
    ] = None,
    after: Annotated[str, typer.Option(metavar="POINT", help="The second companion, given in the same way.")] = "now",
    learner: LearnerName = DEFAULT_LEARNER,
    before_learner: Annotated[
        str | None, typer.Option(metavar="NAME", help="The first companion's learner. By default both use --learner.")
    ] = None,
    part: PartName = None,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Ask two companions at every moment of SOURCE, and list where they differ.

    By default it compares the companion before any teaching with the companion now. With --before-learner it compares
    two learners as they are now.

    With --json it prints how many moments were "asked", how many "changed", their "share", any "warnings", and a
    sentence on the results "in_play". Each of the "switches" has the actions "before" and "after", and its number of
    "decisions". "moments" has the same for each unbroken run, with the "row" or "decision" where it begins.

    Each of the action's "parts" has its "name", and how many moments it "changed" at.

    Example: `mimica compare play.mimic --before last-week.mimic`
    """
    learners = before_learner or learner, learner
    for name in learners:
        require_learner(name)
    session, companion = open_source(source, choices, {}, character, "look")
    if settings or companion.config != session.acting().config:
        # The flags become changes, in a copy that is never stored.
        session = session.detached()
        session.choose_columns(**asdict(choices))
        session.configure(**settings)
    versions = before or (after if before_learner else "untaught"), after
    first, second = (
        _compared_companion(session, version, name) for version, name in zip(versions, learners, strict=True)
    )
    part, layout = parse_part(part, companion), companion.layout
    names = layout.output_names if part is None else [layout.output(part).name]
    result = compare_whole(first, second, {name: session.timeline(learner, name) for name in names})
    results = results_in_play(session.history, session.acting(), result.outputs[0].timeline, learner)
    lead = before_and_after(results, first, second)
    warn(result.caveats)
    if json:
        printing.print_json(_as_json(result) | {"in_play": lead and lead.words})
    else:
        if lead:
            print(lead.words)
        _print_comparison(result)


def _compared_companion(session: Session, version: str, learner: str) -> ComparedCompanion:
    if version == "now" or version == "untaught":
        return compared_at(session, "now" if version == "now" else "untaught", learner)
    if version.isascii() and version.isdigit():
        return compared_at(session, int(version), learner)
    if not is_session_file(path := Path(version)):
        raise MimicError(f"“{version}” is no point to compare. Give {VERSION_CHOICES}.")
    return compared_from_session(Session.open(path), path.name, learner, session.acting())


def _runs(result: WholeComparison) -> list[tuple[SwitchRun, Timeline]]:
    """Those of every output, in the order that they happened."""
    runs = ((each.run(number), each.timeline) for each in result.outputs for number in each.runs_of().tolist())
    return sorted(runs, key=lambda each: each[0].row)


def _as_json(result: WholeComparison) -> dict[str, Any]:
    return {
        "asked": len(result.rows),
        "changed": len(result.changed),
        "share": result.share,
        "parts": [{"name": each.timeline.output.title, "changed": len(each.changed)} for each in result.outputs],
        "switches": [{"before": old, "after": new, "decisions": n} for (old, new), n in result.switches],
        "moments": [
            timeline.numbers_of(row) | {"decisions": length, "before": old, "after": new}
            for (row, length, (old, new)), timeline in _runs(result)
        ],
        "warnings": result.caveats,
    }


def _print_comparison(result: WholeComparison) -> None:
    def named(action: str | None) -> str:
        return "no answer" if action is None else result.outputs[0].timeline.label(action)

    print(f"{' → '.join(result.titles)}: {result.headline}.")
    if not result.switches:
        return
    print()
    has_axes = any(each.timeline.output.part for each in result.outputs)
    switches = result.switches[: MOST_LISTED if has_axes else None]
    printing.print_table((*result.titles, "Decisions"), [(*map(named, switch), f"{n:,}") for switch, n in switches])
    if has_axes:
        print("An axis's changes are grouped by range, and each row gives the middle numbers of its group.")
    if len(switches) < len(result.switches):
        print(f"And {count(len(result.switches) - len(switches), 'rarer change')}, which --json lists.")
    runs = _runs(result)
    print()
    rows = [
        (timeline.name(run.row), *map(named, run.switch), f"{run.length:,}") for run, timeline in runs[:MOST_LISTED]
    ]
    printing.print_table(("From", *result.titles, "In a row"), rows)
    if len(runs) > MOST_LISTED:
        print(f"And {count(len(runs) - MOST_LISTED, 'more run')}, which --json lists.")


@app.command()
def bookmark(
    session: SessionFile,
    caption: Annotated[str | None, typer.Argument(metavar="[CAPTION]", help="What the moment shows.")] = None,
    at: Annotated[int | None, typer.Option(metavar="ROW", help="A recorded pair, counted from 0.")] = None,
    decision: Annotated[
        int | None, typer.Option(metavar="N", help="The number of a live decision, to show as it acted.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="With --decision: use the companion as it is now.")] = False,
    remove: Annotated[int | None, typer.Option(metavar="N", help="Take out this bookmark, counted from 1.")] = None,
    part: PartName = None,
    learner: LearnerName = DEFAULT_LEARNER,
    character: CharacterName = None,
    json: AsJson = False,
) -> None:
    """Add a moment to the tour, or take one out, and list the tour.

    To add one, give a caption, and --at or --decision.

    With --json it prints a list. Each item has its "caption", and its "row" or "decision".

    Example: `mimica bookmark play.mimic 'Nothing to repair' --at 100`
    """
    if [at, decision, remove].count(None) < 2 or (caption is None) != (at is None and decision is None):
        raise MimicError("To add a bookmark, give a caption and one of --at ROW and --decision N. Or give --remove N.")
    with open_session(session) as opened:
        if decision is not None:
            opened.character = opened.decided(decision).character
        else:
            choose_character(opened, character, "list")
            opened.character = opened.character or (opened.companion.character_at(at) if at is not None else None)
        tour, timeline = opened.history.tour, opened.timeline(learner)
        if caption is not None:
            pair = None if at is None else timeline.own.in_session(opened.companion.require_row(at))
            row = timeline.row_of(pair, None if decision is None else opened.decided(decision).number)
            assert row is not None
            version = current_version(opened, learner) if now or decision is None else None
            opened.save_bookmark(
                bookmark_of(caption, timeline, row, version, part=parse_part(part, opened.companion) or "")
            )
        elif remove is not None:
            if not 1 <= remove <= len(tour):
                raise MimicError(f"There is no bookmark {remove}: the tour has {count(len(tour), 'bookmark')}.")
            opened.save_bookmark(replace(tour[remove - 1], removed=True))
        tour = opened.history.tour
    if json:
        printing.print_json([{"caption": each.caption, "row": each.row, "decision": each.decision} for each in tour])
    elif tour:
        rows = [(str(n), _moment_of(each, timeline), each.caption) for n, each in enumerate(tour, 1)]
        printing.print_table(("", "At", "Caption"), rows)
    else:
        print("There are no bookmarks.")


def _moment_of(mark: Bookmark, timeline: Timeline) -> str:
    if place := locate_bookmark(mark, timeline):
        return timeline.name(place[0])
    return f"{mark.character}'s" if mark.character not in ("", timeline.character) else "lost"
