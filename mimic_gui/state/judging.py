"""Beginning a verdict or a rule on what is on show."""

from typing import Any

from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.companion.verdicts import draft_verdict


def judge(workspace: Workspace, approve: bool, action: str, instead: str | None = None) -> None:
    """Begin a draft of a verdict on the selected moment."""
    doc, selection = workspace.doc, workspace.selection
    selection.set_playing(False)
    # The companion on show may be from before two actions were merged.
    merged = doc.companion.config.mapping.merged_action
    action, instead = merged(action), instead and merged(instead)
    where: dict[str, Any] = {"learner": workspace.shown.decision().learner}
    if (row := selection.recorded_row) is not None:
        decided = doc.timeline.decided(row)
        where |= {"row": doc.timeline.session_row(row), "decision": decided.number if decided else None}
    if (setting := doc.layout.setting(action)) and not setting.part.axis:
        whole = workspace.shown.whole or doc.current.companion.decide_whole(selection.state).action
        where["within"] = doc.layout.with_settings(whole and merged(whole), [setting])
    state = doc.companion.prepare_state(selection.state)
    verdict = draft_verdict(doc.companion, "approve" if approve else "reject", state, action, instead, **where)
    workspace.draft.begin(Draft(verdict, doc.timeline.when(selection.row)))


def choose_instead(workspace: Workspace, wanted: str) -> None:
    """Begin a verdict that puts an action in the answer's place. With no other answer to bar, it is just approved."""
    merged = workspace.doc.companion.config.mapping.merged_action
    if (answer := workspace.shown.answer) is None or merged(answer) == merged(wanted):
        judge(workspace, True, wanted)
    else:
        judge(workspace, False, answer, wanted)


def rule_action(workspace: Workspace) -> str:
    """What a new rule is about until the designer says otherwise. For an axis, that is to go beyond its answer."""
    doc, answer = workspace.doc, workspace.shown.answer
    if not (doc.part and doc.part.axis):
        return answer or next(iter(doc.styles))
    number = doc.output.amount_of(answer) or 0.0
    return doc.part.setting(number, "<" if number < 0 else ">")
