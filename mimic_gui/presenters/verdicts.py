"""How a verdict is named and marked, wherever it is shown."""

from mimic_gui.presenters.cells import Tone
from mimic_gui.state.workspace import Workspace
from mimica.data.events import Directive, Verdict

SIGNS: dict[str, tuple[str, Tone]] = {"approve": ("✓", "good"), "reject": ("✕", "bad"), "instead": ("→", "accent")}


def sign_of(verdict: Verdict) -> tuple[str, Tone]:
    return SIGNS[verdict.verdict if verdict.instead is None else "instead"]


def verdict_marks(workspace: Workspace) -> list[tuple[int, str, Tone]]:
    """For a timeline: each one's row, sign and tone."""
    judged = ((workspace.doc.timeline.judged_row(verdict), verdict) for verdict in workspace.doc.verdicts)
    return [(row, *sign_of(verdict)) for row, verdict in judged if row is not None]


def verdict_title(workspace: Workspace, verdict: Verdict) -> str:
    action = workspace.doc.label(verdict.action)
    if verdict.instead is not None:
        return f"{workspace.doc.label(verdict.instead)}, not {workspace.doc.brief(verdict.action)}"
    return f"Approved {action}" if verdict.verdict == "approve" else f"Rejected {action}"


def why_broken(workspace: Workspace, directive: Directive) -> str | None:
    checked = workspace.findings.checks.get(directive.id)
    return checked.reason if checked else None
