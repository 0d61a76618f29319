"""What the Answer panel says: whose choice is on show, by which model, and what was really done."""

from typing import NamedTuple

from mimic_gui.model.cells import Tone
from mimic_gui.model.workspace import Workspace
from mimica.core.wording import count
from mimica.learners import LEARNERS
from mimica.session.points import taught_words


class Beside(NamedTuple):
    """What was done at this moment, to set beside the answer."""

    actor: str
    action: str | None
    words: str
    differs: bool


def title_words(workspace: Workspace) -> tuple[str, Tone]:
    moments, decided = workspace.moments, workspace.decided
    when = "this reinforcement pair" if moments.verdict_of(workspace.row) else moments.when(workspace.row)
    pair = moments.pair_number(workspace.row)
    if pair is not None and len({span.name for span in moments.logs}) > 1 and (log := moments.log_of(pair)):
        when += f", from {log}"
    if workspace.edits:
        return f"What if: {count(len(workspace.edits), 'value')} changed from {when}", "warn"
    if decided is None:
        return f"At {when}, the companion would choose", "muted"
    verb = "chose" if workspace.shows_as_acted else "would choose" if workspace.pinned else "would now choose"
    return f"At {when}, {decided.agent or 'the companion'} {verb}", "muted"


def context_words(workspace: Workspace) -> str:
    """The kind of place that it acts in."""
    decided = workspace.decided
    context = decided.context if decided and workspace.rebuilt_differs else workspace.decision().context
    return f"· {context}" if context else ""


def tab_words(workspace: Workspace) -> tuple[str, str] | None:
    """The two companions that can be shown here."""
    if workspace.bookmark and workspace.bookmark.point:
        return "As bookmarked", "Now"
    if workspace.decided:
        return "As it acted", "Now"
    return ("Not trained on this part", "As it is now") if workspace.is_at_pair else None


def difference_words(workspace: Workspace) -> str:
    """Empty unless the held-out companion and the whole one answer differently."""
    if (other := workspace.other_decision()) is None or other.action == workspace.answer:
        return ""
    choice = "no answer" if other.action is None else workspace.label(other.action)
    return f"{'As it is now' if workspace.shows_unseen else 'Without this part'}: {choice}"


def _left_out_words(workspace: Workspace) -> str:
    shown, moments = workspace.explaining, workspace.moments
    if shown.held_out_block is None:
        return f"From the first {count(shown.standing.trained.pairs, 'pair')}"
    is_left_out = shown.blocks == shown.held_out_block
    ends = int(is_left_out.argmax()), len(is_left_out) - 1 - int(is_left_out[::-1].argmax())
    first, last = (int(moments.pair_rows[pair]) for pair in ends)
    if first == last:
        return f"Without {moments.when(first)}"
    return f"Without {moments.when(first).replace('pair', 'pairs')} to {moments.when_briefly(last)}"


def model_words(workspace: Workspace) -> str:
    shown, now = workspace.explaining, workspace.companion
    learner = LEARNERS[workspace.decision().learner] + (", paper preset" if shown.settings.paper else "")
    if workspace.pinned:
        which = taught_words(shown.standing, now.standing, workspace.acting, workspace.acting, workspace.shows_unseen)
        return f"{learner}, {which.lower()}"
    if workspace.shows_unseen:
        return _left_out_words(workspace) + ", paper preset" * shown.settings.paper
    if workspace.awaits_unseen:
        return "Training one without this part…"
    learned = count(int(shown.model("tree").lessons.played_totals.sum()), "pair")
    if workspace.shows_as_acted and now.verdicts and now.verdicts[-1].id not in [v.id for v in shown.verdicts]:
        return f"{learner}, from {learned}, before your last verdict"
    if workspace.decided or shown.standing.trained.pairs < len(workspace.moments.pair_rows) or workspace.is_live:
        return f"{learner}, {'frozen at' if shown.settings.frozen else 'from'} {learned}"
    return f"{learner}, {'after your last verdict' if shown.verdicts else f'from all {learned}'}"


def beside(workspace: Workspace) -> Beside | None:
    answer, done, decided = workspace.answer, workspace.moments.action(workspace.row), workspace.decided
    actor = workspace.actor(workspace.row)
    if decided and workspace.shows_as_acted and not workspace.edits:
        if (done := workspace.moments.deeds.get(decided.number)) is None:
            return None
        actor = "It then did"
    words = "nothing" if done is None else workspace.label(done) if done in workspace.looks else done
    if workspace.edits:
        return Beside(f"As recorded, {actor.replace('The', 'the', 1)}", done, words, False)
    return Beside(actor, done, "the same" if done == answer else words, done != answer)
