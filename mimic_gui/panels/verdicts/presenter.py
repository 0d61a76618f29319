"""The list of verdicts, and what one of them reaches."""

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet, Tone
from mimic_gui.presenters.verdicts import sign_of, verdict_title, why_broken
from mimic_gui.state.workspace import Workspace
from mimica.data.events import Verdict
from mimica.data.pair_table import Mark
from mimica.data.schema import Ints
from mimica.data.wording import condition_words, conditions_words, count, listing, note_words
from mimica.teaching.small_scopes import is_exact


def _when(workspace: Workspace, verdict: Verdict) -> str:
    timeline = workspace.doc.timeline
    if (row := timeline.judged_row(verdict)) is None:
        return ""
    when = timeline.when_briefly(row)
    companion = workspace.doc.current.companion.for_part(output := workspace.doc.output_for(verdict))
    given = companion.directives.given_in(companion.prepare_state(workspace.doc.current.timelines[output].state(row)))
    is_as_recorded = any(each.id == verdict.id for each in given)
    return when if is_as_recorded else "what-if"


def verdict_sheet(workspace: Workspace, verdicts: list[Verdict]) -> Sheet:
    def cell(row: int, column: int) -> Cell:
        verdict = verdicts[row]
        if column == 0:
            return Cell(*sign_of(verdict), bold=True)
        if column == 1:
            words = verdict_title(workspace, verdict)
            if (shown := workspace.doc.current).character:
                words += " · shared" * (not shown.companion.config.with_its_character(verdict).character)
            return Cell(
                f"{words} · {verdict.note}" if verdict.note else words,
                tip=f"{words}. Click to go there.{note_words(verdict)}",
            )
        if column == 2 and (reason := why_broken(workspace, verdict)):
            return Cell("broken", "bad", reason, right=True)
        if column == 2:
            return (
                Cell("★", "warn", "It added a reinforcement pair: one more example to learn from.", right=True)
                if verdict.wanted
                else Cell()
            )
        return Cell(_when(workspace, verdict), "accent", right=True)

    return Sheet((Cell(),) * 4, len(verdicts), cell)


def reached_words(workspace: Workspace, verdict: Verdict, rows: Ints) -> str:
    timeline = workspace.doc.current.timelines[workspace.doc.output_for(verdict)]
    recorded, output = timeline.played, timeline.output
    rows = rows[rows < len(recorded)]
    if not len(rows):
        return "It applies to no past decision."
    where = f"{len(rows):,} of {count(len(recorded), 'past decision')}, marked on the timeline."
    if verdict.barred is None:
        return f"It applies to {where}"
    own = rows[~recorded.marked(Mark.COMPANION)[rows]]
    is_barred = (output.matches(verdict.barred, action) for action in recorded.actions)
    against = np.count_nonzero(recorded.action.take(own).map_codes(is_barred, False, np.bool_))
    barred = workspace.doc.label(output.action_of(verdict.barred) or verdict.barred)
    words, times = f"It bars {barred} in {where}", f"{against:,}" if against else "none"
    if len(own) < len(rows):
        return f"{words} The player made {len(own):,} of them, and did {barred} in {times}." if len(own) else words
    return f"{words} {barred} was recorded in {times} of them."


def checks_summary(workspace: Workspace) -> tuple[str, Tone]:
    """How the verdicts fare as tests."""
    checks = [workspace.findings.checks.get(verdict.id) for verdict in workspace.doc.verdicts]
    if broken := sum(bool(checked and checked.reason) for checked in checks):
        return f"{broken:,} broken", "bad"
    if broken := sum(bool(why_broken(workspace, rule)) for rule in workspace.doc.companion.config.rules):
        return f"{count(broken, 'rule')} broken", "bad"
    return ("all hold" if len(checks) > 1 else "it holds") if checks and all(checks) else "", "good"


def check_words(workspace: Workspace, verdict: Verdict) -> tuple[str, Tone]:
    if (checked := workspace.findings.checks.get(verdict.id)) is None:
        return "", "muted"
    if checked.reason:
        return f"Broken. {checked.reason}", "bad"
    if checked.is_learned:
        return "It holds, and the companion as it is now has learned it.", "muted"
    return "It holds, by overruling what the companion learned.", "muted"


def scope_words(workspace: Workspace, verdict: Verdict) -> tuple[str, list[str]]:
    """A heading, and the conditions."""
    if is_exact(verdict, workspace.doc.companion.features):
        return "In exactly this state.", []
    lines = [condition_words(condition, True, switches=workspace.doc.switches) for condition in verdict.scope]
    lines += [f"except where {conditions_words(part, workspace.doc.switches)}" for part in verdict.unless]
    if verdict.has_next_choice:
        lines.append(
            f"Instead: {workspace.doc.label(str(verdict.instead))} close to this state, and its next choice further "
            "away"
        )
    elif verdict.stand_in:
        actions = dict.fromkeys(workspace.doc.label(branch.action) for branch in reversed(verdict.stand_in))
        lines.append(f"Instead, as the player does elsewhere: {listing(list(actions), 'or', most=4)}")
    return "Applies when" if verdict.scope else "In every state.", lines
