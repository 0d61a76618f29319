"""The list of verdicts, and what one of them reaches."""

import numpy as np

from mimic_gui.model.cells import Cell, Sheet, Tone
from mimic_gui.model.workspace import Workspace
from mimica.core.cases import Mark
from mimica.core.events import Verdict
from mimica.core.schema import Ints
from mimica.core.wording import condition_words, count, listing

SIGNS: dict[str, tuple[str, Tone]] = {"approve": ("✓", "good"), "reject": ("✕", "bad"), "instead": ("→", "accent")}


def sign_of(verdict: Verdict) -> tuple[str, Tone]:
    return SIGNS[verdict.verdict if verdict.instead is None else "instead"]


def verdict_words(workspace: Workspace, verdict: Verdict) -> str:
    action = workspace.label(verdict.action)
    if verdict.instead is not None:
        return f"{workspace.label(verdict.instead)}, not {action}"
    return f"Approved {action}" if verdict.verdict == "approve" else f"Rejected {action}"


def _when(workspace: Workspace, verdict: Verdict) -> str:
    moments = workspace.moments
    if (row := moments.judged_row(verdict)) is None:
        return ""
    when = moments.when(row).removeprefix("pair ").replace("decision", "◆")
    return when if verdict.was_given_in(moments.state(row)) else "what-if"


def verdict_sheet(workspace: Workspace, verdicts: list[Verdict]) -> Sheet:
    def cell(row: int, column: int) -> Cell:
        verdict = verdicts[row]
        if column == 0:
            return Cell(*sign_of(verdict), bold=True)
        if column == 1:
            words = verdict_words(workspace, verdict)
            return Cell(words, tip=f"{words}. Click to go there.")
        if column == 2:
            return Cell("★", "warn", "It added a reinforcement pair.") if verdict.wanted else Cell()
        return Cell(_when(workspace, verdict), "accent", right=True)

    return Sheet((Cell(),) * 4, len(verdicts), cell)


def reach_words(workspace: Workspace, verdict: Verdict, rows: Ints) -> str:
    recorded = workspace.moments.played
    rows = rows[rows < len(recorded)]
    if not len(rows):
        return "It reaches no recorded pair."
    decisions = int(workspace.moments.is_decision[rows].sum())
    reached = [count(n, noun) for n, noun in ((len(rows) - decisions, "pair"), (decisions, "decision")) if n]
    words = f"It reaches {listing(reached)}, marked on the timeline."
    if verdict.barred is None:
        return words
    own = rows[~recorded.marked(Mark.COMPANION)[rows]]
    against = np.count_nonzero(recorded.action.data[own] == recorded.action.feature.code(verdict.barred))
    times, barred = f"{against:,}" if against else "none", workspace.label(verdict.barred)
    if len(own) < len(rows):
        return f"{words} The player did {barred} in {times} of those pairs." if len(own) else words
    return f"{words} {barred} was recorded in {times} of them."


def scope_words(workspace: Workspace, verdict: Verdict) -> tuple[str, list[str]]:
    """A heading, and the conditions with those that the tree tests there first."""
    if not verdict.scope:
        return "In every state.", []
    if verdict.verdict == "approve" and {f.name for f in workspace.companion.features} <= {
        c.feature for c in verdict.scope
    }:
        return "In exactly this state.", []
    first = workspace.companion.decide(verdict.state, "tree").evidence.mattered()
    ordered = sorted(verdict.scope, key=lambda c: first.index(c.feature) if c.feature in first else len(first))
    return "Where all these hold:", [condition_words(condition, with_missing=True) for condition in ordered]
