"""What the Answer panel says: whose choice is on show, by which model, and what was really done."""

from typing import NamedTuple

from mimic_gui.presenters.cells import Tone
from mimic_gui.state.workspace import Workspace
from mimica.analysis.audit import REBUILT_DIFFERS
from mimica.analysis.versions import version_words
from mimica.data.wording import count
from mimica.games.gym import TRY_IT
from mimica.learners import LEARNERS
from mimica.presentation.parts import answers_differ


class Beside(NamedTuple):
    """What was done at this moment, to set beside the answer."""

    actor: str
    action: str | None
    words: str
    differs: bool
    has_chip: bool = False


def title_words(workspace: Workspace) -> tuple[str, Tone]:
    timeline, decided = workspace.doc.timeline, workspace.selection.decided
    when = (
        "this reinforcement pair"
        if timeline.verdict_of(workspace.selection.row)
        else timeline.when(workspace.selection.row)
    )
    pair = timeline.pair_number(workspace.selection.row)
    if pair is not None and len({span.name for span in timeline.logs}) > 1 and (log := timeline.log_of(pair)):
        when += f", from {log}"
    if workspace.selection.edits:
        return f"What if: {count(len(workspace.selection.edits), 'value')} changed from {when}", "warn"
    if decided is None:
        return f"At {when}, the companion would choose", "muted"
    verb = (
        "chose"
        if workspace.shown.is_as_acted
        else "would choose"
        if workspace.selection.version
        else "would now choose"
    )
    who = f"the companion in {TRY_IT}" if decided.agent == TRY_IT else decided.agent or "the companion"
    return f"At {when}, {who} {verb}", "muted"


def context_words(workspace: Workspace) -> tuple[str, str]:
    """The kind of place that it acts in, and a tip."""
    decided = workspace.selection.decided
    context = decided.context if decided and workspace.shown.rebuilt_differs else workspace.shown.decision().context
    return f"· {context}" if context else "", "Where the player mostly did this, in the play that it learned this from"


def reason_words(workspace: Workspace) -> str:
    """The decision's sentence, after a word on what it is about where that is more than the picked part."""
    shown, part = workspace.shown, workspace.doc.part
    if shown.rebuilt_differs:
        return REBUILT_DIFFERS
    decision = shown.decision()
    if not (part and decision.answer and (shown.lacks_part or len(decision.output.parts) > 1)):
        return decision.sentence
    chosen = decision.label(decision.answer)
    if shown.lacks_part:
        kind = "an axis" if part.axis else f"a {part.kind}"
        return f"Back then {part.title} was not yet {kind}, and it chose “{chosen}”. {decision.sentence}"
    return f"Part of “{chosen}”, which is chosen as one. {decision.sentence}"


def tab_words(workspace: Workspace) -> tuple[str, str] | None:
    """The two companions that can be shown here."""
    if workspace.selection.bookmark and workspace.selection.bookmark.point:
        return "As bookmarked", "Now"
    if workspace.selection.decided:
        return "As it acted", "Now"
    return ("Not trained on this pair", "As it is now") if workspace.selection.is_at_pair else None


def difference_words(workspace: Workspace) -> str:
    """Empty unless the held-out companion and the whole one answer differently."""
    if (other := workspace.shown.other_decision()) is None:
        return ""
    answer = workspace.doc.narrowed(other.answer) if workspace.doc.part else other.answer
    if not answers_differ(answer, workspace.shown.answer, workspace.doc.layout):
        return ""
    choice = "no answer" if answer is None else workspace.doc.label(answer)
    return f"{'As it is now' if workspace.shown.is_held_out else 'If not trained on this pair'}: {choice}"


def played_words(workspace: Workspace) -> str:
    """Empty unless it does something else here when it meets the pairs in turn."""
    answers, row, selection = workspace.answers, workspace.selection.row, workspace.selection
    if not answers.played or selection.edits or selection.past or row >= len(answers.played.codes):
        return ""
    if (code := int(answers.played.codes[row])) in (-1, answers.codes[row]):
        return ""
    return f"{answers.played.title}: {workspace.doc.label(workspace.doc.pairs.actions[code])}"


def _left_out_words(workspace: Workspace) -> str:
    shown, timeline = workspace.shown.companion, workspace.doc.timeline
    if shown.held_out_block is None:
        return f"From the first {count(shown.trained_count, 'pair')}"
    is_left_out = shown.blocks == shown.held_out_block
    ends = int(is_left_out.argmax()), len(is_left_out) - 1 - int(is_left_out[::-1].argmax())
    first, last = (int(timeline.pair_rows[pair]) for pair in ends)
    if first == last:
        return f"Trained without {timeline.when(first)}"
    return f"Trained without {timeline.when(first).replace('pair', 'pairs')} to {timeline.when_briefly(last)}"


def model_words(workspace: Workspace) -> str:
    shown, now = workspace.shown.companion, workspace.doc.companion
    learner = LEARNERS[workspace.shown.decision().learner].title + (", paper preset" if shown.settings.paper else "")
    if workspace.selection.version:
        which = version_words(
            shown.config, now.config, workspace.shown.learner, workspace.shown.learner, workspace.shown.is_held_out
        )
        return f"{learner}, {which.lower()}"
    if workspace.shown.is_held_out:
        return _left_out_words(workspace) + ", paper preset" * shown.settings.paper
    if workspace.shown.awaits_held_out:
        return "Training without this pair…"
    learned = count(int(shown.model("tree").training.played_totals.sum()), "pair")
    if workspace.shown.is_as_acted and now.verdicts and now.verdicts[-1].id not in [v.id for v in shown.verdicts]:
        return f"{learner}, from {learned}, before your last verdict"
    if (
        workspace.selection.decided
        or shown.trained_count < len(workspace.doc.timeline.pair_rows)
        or workspace.doc.is_live
    ):
        return f"{learner}, {'frozen at' if shown.settings.frozen else 'from'} {learned}"
    return f"{learner}, {'after your last verdict' if shown.verdicts else f'from all {learned}'}"


def beside(workspace: Workspace) -> Beside | None:
    answer, done, decided = (
        workspace.shown.answer,
        workspace.doc.done(workspace.selection.row),
        workspace.selection.decided,
    )
    actor = workspace.doc.actor(workspace.selection.row)
    if decided and workspace.shown.is_as_acted and not workspace.selection.edits:
        if (done := workspace.doc.timeline.actions_taken.get(decided.number)) is None:
            return None
        actor, done = "It then did", done if workspace.doc.layout.is_plain else workspace.doc.narrowed(done)
    is_known = done in workspace.doc.styles or not workspace.doc.layout.is_plain
    words = "nothing" if done is None else workspace.doc.brief(done) if is_known else done
    if workspace.selection.edits:
        return Beside(f"As recorded, {actor.replace('The', 'the', 1)}", done, words, False, is_known)
    differs = answers_differ(done, answer, workspace.doc.layout)
    return Beside(actor, done, "the same" if done == answer else words, differs, is_known)
