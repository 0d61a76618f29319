"""How a draft is described, in the Preview panel and on a slide."""

from collections.abc import Container

from mimic_gui.presenters.verdicts import verdict_title
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.analysis.preview import PreviewResult
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.wording import conditions_words


def draft_title(draft: Draft, workspace: Workspace) -> str:
    change, label = draft.base, workspace.doc.label
    if isinstance(change, Verdict):
        if change.replaces is not None:
            return f"Change “{verdict_title(workspace, change)}”"
        if change.instead is not None:
            return f"{label(change.instead)}, not {workspace.doc.brief(change.action)}"
        return f"{change.verdict.capitalize()} {label(change.action)}"
    if isinstance(change, Rule):
        return "New rule" if change.replaces is None else "Change the rule"
    if isinstance(change, Mute):
        return f"Mute {change.title}"
    return f"Stop using {draft.feature}" if draft.ignores else f"Use {draft.feature} again"


def habit_offer(draft: Draft, switches: Container[str] = ()) -> tuple[int, str] | None:
    """The slider's stop for the whole habit, if the draft falls short of that."""
    stops = draft.proposal.options if draft.proposal and draft.proposal.verdict.barred else []
    place = next((place for place, stop in enumerate(stops) if stop.basis == "habit"), -1)
    return (place, conditions_words(stops[place].scope, switches)) if draft.at_stop and place > draft.stop else None


def left_unanswered(effect: PreviewResult) -> int:
    return sum(times for (_, after), times in effect.switches if after is None)
