"""What the Preview panel says."""

import math

from mimic_gui.presenters.cells import Cell, Sheet, Tone
from mimic_gui.presenters.draft import left_unanswered
from mimic_gui.presenters.verdicts import verdict_title
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.analysis.lost_actions import lost_words
from mimica.analysis.preview import PreviewResult
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.wording import count, listing, percent
from mimica.teaching.proposal import CAUSES, LEARNS, Replacement

_WHY = {
    "state": "only this very state",
    "small": "a small area around this state",
    "near": "states close to this one",
    "edge": "nearby states, up to where it already does something else",
    "mending": "where it makes this mistake most",
    "never": "where the player never did this",
    "reason": "wherever it does this for the same reason",
    "habit": "the whole habit, where the player mostly does this",
    "wider": "more than the habit",
    "everywhere": "every state",
}


def cause_words(draft: Draft, workspace: Workspace) -> str:
    """Which kind of mistake a rejection is about."""
    if not (draft.proposal and (cause := draft.proposal.cause)):
        return ""
    return f"Why {workspace.doc.label(draft.proposal.verdict.action)}? {CAUSES[cause]}"


def rule_offer(draft: Draft, workspace: Workspace) -> str:
    """The rule that the player's own play suggests in place of a rejection, if there is one."""
    return never.words(workspace.doc.companion.label) if (never := draft.proposal and draft.proposal.never_done) else ""


def likeness_words(draft: Draft, effect: PreviewResult) -> tuple[str, Tone]:
    """How the draft changes likeness to the player. Less is a warning only if the verdict agrees with them."""
    words, proposal = effect.likeness_words, draft.proposal
    if effect.more_like >= effect.less_like:
        is_clear = effect.more_like - effect.less_like >= math.sqrt(effect.more_like + effect.less_like)
        return words, "good" if is_clear else "muted"
    if proposal and proposal.cause == "player":
        return f"{words} You are overruling the player.", "muted"
    return words, "warn" if proposal and proposal.agrees_with_player else "muted"


def about_words(draft: Draft, workspace: Workspace) -> str:
    change, stop = draft.base, draft.at_stop
    if isinstance(change, Verdict):
        if draft.proposal is None:
            return "Working out where it should apply…"
        if isinstance(draft.change, Verdict) and draft.change.reach == draft.earlier:
            return "This is where it applies now. Move the slider, or change a condition."
        if stop is None:
            return "Your own conditions."
        words = f"{'Proposed' if stop == draft.proposal.proposed else 'Applies to'}: {_WHY[stop.basis]}."
        if isinstance(draft.change, Verdict) and draft.change.learns:
            words += f" {LEARNS}"
        if stop.basis == "habit" and (left := draft.proposal.left_out(stop.scope, stop.unless)):
            words += f" It misses {percent(left)} of the moments with this same reason."
        return words
    if isinstance(change, Rule):
        if change.kind == "pause":
            return "A live game pauses when this becomes true, as long as this window is attached."
        return f"{_axis_rule_words(change, workspace)}It overrides your verdicts and anything learned."
    if isinstance(change, Mute):
        words = "The pairs stay in the recording, and the learners are trained again without them."
        if len(workspace.doc.current.summary.characters) > 1 and not change.character:
            words += " It applies to every character, but only this one's changes are counted here."
        return words
    return "The learners are trained again. Verdicts and rules keep their conditions."


def _axis_rule_words(rule: Rule, workspace: Workspace) -> str:
    layout = workspace.doc.layout
    if not (rule.kind == "never" and (setting := layout.setting(rule.action or "")) and setting.part.axis):
        return ""
    if setting.sign != "=":
        return "Any answer beyond the limit is held at the limit. "
    return (
        f"It bars the whole range, {workspace.doc.label(layout.output(setting.part.name).range_of(setting.number))}. "
    )


def replacement_words(verdict: Verdict, workspace: Workspace) -> dict[Replacement, str]:
    if verdict.instead is None:
        return {"next": "Its next choice", "played": "What the player does elsewhere"}
    named, may_be_refused = (
        workspace.doc.label(verdict.instead),
        ", if the game allows it" * bool(workspace.doc.timeline.decisions),
    )
    return {
        "named": named + may_be_refused,
        "next": f"Next choice ({named} here)",
        "played": "What the player does elsewhere",
    }


def switch_sheet(effect: PreviewResult, workspace: Workspace, most: int) -> Sheet:
    doc, draft = workspace.doc, workspace.draft.current
    label = doc.brief if draft and isinstance(draft.base, Verdict | Rule) else doc.label

    def named(action: str | None) -> Cell:
        return (
            Cell("no answer", "warn")
            if action is None
            else Cell(label(action), action=action, keep_end=bool(doc.layout.axes))
        )

    rows = [
        [named(before), Cell("→", "muted"), named(after), Cell(f"{times:,}", "muted", right=True)]
        for (before, after), times in effect.switches
    ]
    if len(rows) > most:
        rest = sum(times for _, times in effect.switches[most - 1 :])
        rows[most - 1 :] = [[Cell("others", "muted"), Cell(), Cell(), Cell(f"{rest:,}", "muted", right=True)]]
    return Sheet.of([Cell()] * 4, rows)


def _at(workspace: Workspace, verdict: Verdict) -> str:
    row = workspace.doc.timeline.judged_row(verdict)
    return "" if row is None else f" at {workspace.doc.timeline.when(row)}"


def conflict_words(effect: PreviewResult, workspace: Workspace) -> tuple[str, Tone]:
    def named(verdicts: list[Verdict]) -> str:
        return listing([f"“{verdict_title(workspace, each)}”{_at(workspace, each)}" for each in verdicts], most=2)

    sentences = [f"It overturns {named(effect.overturned)}."] if effect.overturned else []
    sentences += [f"It partly overrides {named(effect.narrowed)}."] if effect.narrowed else []
    if unanswered := left_unanswered(effect):
        sentences.append(f"In {count(unanswered, 'decision')} it is left with no answer.")
    if (
        isinstance(workspace.draft.current and workspace.draft.current.base, Verdict)
        and len(effect.rows) > effect.asked / 2
    ):
        sentences.append("That changes most of its decisions.")
    sentences += filter(None, [lost_words(effect.lost, workspace.doc.label), effect.in_play_words])
    if sentences:
        return " ".join(sentences), "warn"
    draft = workspace.draft.current
    verdicts = len(workspace.doc.verdicts) - bool(draft and draft.earlier)
    if not verdicts:
        return "", "muted"
    return (
        "Your other verdict still holds." if verdicts == 1 else f"None of your {verdicts} verdicts is overturned.",
        "muted",
    )
