"""The list of verdicts, and what one of them reaches."""

import numpy as np

from mimic_gui.model.cells import Cell, Sheet, Tone
from mimic_gui.model.workspace import Workspace
from mimica.core.events import Verdict
from mimica.core.schema import Ints
from mimica.core.wording import condition_words, count, moment

SIGNS: dict[str, tuple[str, Tone]] = {"approve": ("✓", "good"), "reject": ("✕", "bad"), "instead": ("→", "accent")}


def sign_of(verdict: Verdict) -> tuple[str, Tone]:
    return SIGNS[verdict.verdict if verdict.instead is None else "instead"]


def verdict_words(workspace: Workspace, verdict: Verdict) -> str:
    action = workspace.label(verdict.action)
    if verdict.instead is not None:
        return f"{workspace.label(verdict.instead)}, not {action}"
    return f"Approved {action}" if verdict.verdict == "approve" else f"Rejected {action}"


def verdict_sheet(workspace: Workspace, verdicts: list[Verdict]) -> Sheet:
    rows = []
    for verdict in verdicts:
        words, recorded = verdict_words(workspace, verdict), workspace.companion.recorded
        when = "no pair" if verdict.row is None or verdict.row >= len(recorded) else moment(recorded, verdict.row)
        if when != "no pair" and not verdict.was_given_in(recorded.state(verdict.row or 0)):
            when = "what-if"
        star = Cell("★", "warn", "It added a reinforcement pair.") if verdict.wanted else Cell()
        tip = f"Verdict {verdict.id}: {words}. Click to go there."
        rows.append((Cell(*sign_of(verdict), bold=True), Cell(words, tip=tip), star, Cell(when, "accent", right=True)))
    return Sheet.of((Cell(),) * 4, rows)


def reach_words(workspace: Workspace, verdict: Verdict, rows: Ints) -> str:
    if not len(rows):
        return "It reaches no recorded pair."
    recorded = workspace.companion.recorded
    words = f"It reaches {count(len(rows), 'pair')}, marked on the timeline."
    if verdict.barred is None:
        return words
    against = np.count_nonzero(recorded.action.data[rows] == recorded.action.feature.code(verdict.barred))
    return f"{words} {workspace.label(verdict.barred)} was recorded in {f'{against:,}' if against else 'none'} of them."


def scope_lines(workspace: Workspace, verdict: Verdict) -> list[str]:
    """The conditions of a box, those that the tree tests there first."""
    first = workspace.companion.decide(verdict.state, "tree").evidence.mattered()
    ordered = sorted(verdict.scope, key=lambda c: first.index(c.feature) if c.feature in first else len(first))
    return [condition_words(condition, with_missing=True) for condition in ordered]
