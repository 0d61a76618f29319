"""Commands that give, shape and take back verdicts."""

from functools import partial

from msgspec.structs import replace

from mimic_gui.commands.command import Command, Needs, Section
from mimic_gui.components.action_menu import offer_instead
from mimic_gui.controllers.app import App
from mimic_gui.dialogs.base import LineDialog
from mimic_gui.panels.answer.panel import AnswerPanel
from mimic_gui.panels.origin.panel import OriginPanel
from mimic_gui.panels.preview.panel import PreviewPanel
from mimic_gui.panels.review.panel import ReviewPanel
from mimic_gui.panels.rules.panel import RulesPanel
from mimic_gui.panels.verdicts.panel import VerdictsPanel
from mimic_gui.panels.why_not.panel import WhyNotPanel
from mimic_gui.presenters.draft import draft_title, habit_offer
from mimic_gui.state.draft import Draft
from mimic_gui.state.judging import choose_instead, judge
from mimic_gui.state.view import View
from mimica import Session
from mimica.data.action_shape import PartKind
from mimica.data.events import DRAFT, Change, Directive, Rule, Verdict
from mimica.data.pair_table import Mark
from mimica.data.wording import count
from mimica.session import drafts
from mimica.teaching.proposal import Proposal
from mimica.util.errors import Progress

JUDGE, SHAPE, ASK, UNDO = (
    Section(topic, View.PANELS) for topic in ("Judging", "In a preview", "Asking why", "Changing what you taught")
)
ELSEWHERE = View.REPORTS | View.SLIDES


def _judge_answer(approve: bool, app: App) -> None:
    if (action := app.workspace.shown.answer) is not None:
        judge(app.workspace, approve, action)


def _offer_instead(app: App) -> None:
    app.judging.begin(was_following=app.workspace.selection.following is not None)
    app.workspace.selection.set_playing(False)
    app.workspace.selection.stop_following()
    under = app.views.slides.buttons["instead"] if app.presentation.is_open else app.docks[AnswerPanel].instead
    offer_instead(app.workspace, under, partial(choose_instead, app.workspace))


def _is_drafting_rule(app: App) -> bool:
    """While a rule is made, A and N are for picking Always and Never."""
    return (draft := app.workspace.draft.current) is not None and isinstance(draft.base, Rule)


def _can_judge(app: App) -> bool:
    shows_comparison = app.presentation.is_open and app.views.comparison_job.bookmarked
    return not (app.workspace.selection.typing or _is_drafting_rule(app) or shows_comparison)


def _can_judge_answer(app: App) -> bool:
    return _can_judge(app) and app.workspace.shown.answer is not None


def _has_other_action(app: App) -> bool:
    workspace = app.workspace
    return not workspace.selection.typing and len(workspace.doc.styles) > (workspace.shown.answer is not None)


def _can_offer_instead(app: App) -> bool:
    part = app.workspace.doc.part
    return _can_judge(app) and (bool(part and part.kind is not PartKind.CHOICE) or _has_other_action(app))


def _apply(app: App) -> None:
    """Store the draft. Enter need not wait for the proposal, which is then worked out as the verdict is stored."""
    state = app.workspace.draft
    if (draft := state.current) is None:
        return

    def make(session: Session, progress: Progress) -> Change:
        acting = session.acting()
        # Another feature may have been ignored by a change that was waiting ahead of this one.
        change = (draft if draft.feature is None else draft.rebased(acting)).resolved(acting, progress).change
        assert change
        return session.apply(change, progress)

    what = f"Your verdict at {draft.when}" if draft.when else f"“{draft_title(draft, app.workspace)}”"
    state.set(None)
    app.editor.change(what, make, if_refused=lambda: state.set(state.current or draft.edited()))


def _proposal(app: App) -> Proposal | None:
    return draft.proposal if (draft := app.workspace.draft.current) else None


def _slide(stops: int, app: App) -> None:
    if (draft := app.workspace.draft.current) and draft.proposal:
        app.workspace.draft.set(draft.slid_to(draft.stop + stops))


def _take_whole_habit(app: App) -> None:
    if (draft := app.workspace.draft.current) and (offer := habit_offer(draft)):
        app.workspace.draft.set(draft.slid_to(offer[0]))


def _take_offered_rule(app: App) -> None:
    if (proposal := _proposal(app)) and proposal.never_done:
        app.workspace.draft.begin(Draft(proposal.never_done.rule))


def _teaching_pair(app: App) -> int | None:
    """The selected pair's number, if it is one that teaches."""
    doc, row = app.workspace.doc, app.workspace.selection.row
    return None if doc.pairs.has_mark(row, Mark.COMPANION | Mark.MUTED) else doc.timeline.pair_number(row)


def _mute_stretch(app: App) -> None:
    if (pair := _teaching_pair(app)) is not None:
        app.workspace.draft.begin(Draft(drafts.mute_stretches(app.workspace.doc.latest, [pair])))


def _go_to_broken(app: App) -> None:
    app.docks[VerdictsPanel].go_to_broken()
    if isinstance(app.workspace.highlight.chosen, Rule):
        app.docks[RulesPanel].reveal()


def _remove(app: App) -> None:
    if chosen := app.workspace.highlight.chosen:
        app.editor.change("The removal", lambda session, progress: session.remove(chosen.id, progress))


def _can_edit(app: App) -> bool:
    return isinstance(app.workspace.highlight.chosen, Directive) and not (
        app.editor.queue.busy or app.workspace.draft.current
    )


def _edit(app: App) -> None:
    chosen, doc = app.workspace.highlight.chosen, app.workspace.doc
    if isinstance(chosen, Verdict):
        app.workspace.draft.begin(Draft.editing(chosen, doc.current.companion.for_part(doc.output_for(chosen))))
    elif isinstance(chosen, Rule):
        app.workspace.draft.begin(Draft(replace(chosen, id=DRAFT, replaces=chosen.id, place=None)))


def _write_note(app: App) -> None:
    chosen = app.workspace.highlight.chosen
    assert isinstance(chosen, Directive)

    def save() -> None:
        if (note := dialog.line.text()) != chosen.note:
            app.editor.change("The note", lambda session, _: session.edit(chosen.id, note=note))

    ask = "Say why, for whoever reads this later. The report and a failed check show it too."
    dialog = LineDialog(app.window, "Note", "Note", ask, chosen.note, drafts.tidy_note)
    dialog.accepted.connect(save)
    dialog.open()


def _naming(verb: str, change: str | None) -> str:
    return f"{verb}: {change}" if change else verb


def _undo_title(app: App) -> str:
    removed = app.editor.removed
    return _naming("Undo", f"remove {count(len(removed), 'bookmark')}" if removed else app.workspace.doc.current.undo)


COMMANDS = (
    Command(JUDGE, "next_review", "Next to review", "N", lambda app: app.docks[ReviewPanel].step(1),
        tip="Go to the next decision that is worth a look", also_in=View.SLIDES,
        enabled=lambda app: app.workspace.findings.review and not _is_drafting_rule(app)),
    Command(JUDGE, "previous_review", "Previous to review", "Shift+N", lambda app: app.docks[ReviewPanel].step(-1),
        also_in=View.SLIDES, enabled=lambda app: app.workspace.findings.review),
    Command(JUDGE, "approve", "Approve", "A", partial(_judge_answer, True),
        tip="Keep this action in states like this", also_in=View.SLIDES, enabled=_can_judge_answer,
        words="accept right good"),
    Command(JUDGE, "reject", "Reject", "R", partial(_judge_answer, False),
        tip="Bar this action in states like this", also_in=View.SLIDES, enabled=_can_judge_answer,
        words="wrong bad mistake"),
    Command(JUDGE, "instead", "Instead…", "I", _offer_instead, tip="Say what to do in states like this",
        also_in=View.SLIDES, enabled=_can_offer_instead, words="correct fix override"),
    Command(SHAPE, "apply", "Apply what is previewed", "Return; Enter", _apply,
        also_in=View.SLIDES, enabled=lambda app: app.workspace.draft.current, yields_to_typing=True, words="confirm"),
    Command(SHAPE, "narrower", "Cover fewer states", "-", partial(_slide, -1),
        tip="Keep the verdict closer to this moment", also_in=View.SLIDES, enabled=_proposal, words="narrower reach"),
    Command(SHAPE, "wider", "Cover more states", "+; =", partial(_slide, 1),
        tip="Let the verdict hold further from this moment", also_in=View.SLIDES, enabled=_proposal,
        words="wider reach"),
    Command(SHAPE, "whole_habit", "Take the whole habit", "H", _take_whole_habit,
        tip="Cover every state in which it does this for the same reason",
        also_in=View.SLIDES, enabled=lambda app: (draft := app.workspace.draft.current) and habit_offer(draft)),
    Command(SHAPE, "offered_rule", "Make it a rule", "Ctrl+Shift+N", _take_offered_rule,
        tip="Forbid what the player never did", enabled=lambda app: (found := _proposal(app)) and found.never_done),
    Command(SHAPE, "add_condition", "Add a condition…", "C", lambda app: app.docks[PreviewPanel].conditions.add(),
        enabled=lambda app: (draft := app.workspace.draft.current) and draft.shown),
    Command(ASK, "why_not", "Why not…", "Y", lambda app: app.docks[WhyNotPanel].offer_actions(),
        tip="The smallest change to the state that would give another action", enabled=_has_other_action,
        words="explain"),
    Command(ASK, "origin", "Where it learned this", "W", lambda app: app.docks[OriginPanel].reveal(),
        tip="The parts of the recording that taught it this answer", words="why explain source"),
    Command(ASK, "mute", "Mute or ignore what taught it…", "X", lambda app: app.docks[OriginPanel].offer_mutes(),
        words="forget unlearn"),
    Command(ASK, "mute_stretch", "Mute this run of the action", "Shift+X", _mute_stretch,
        tip="Stop learning from it, from where the player began it to where they stopped", words="selected stretch",
        enabled=lambda app: not app.workspace.selection.typing and _teaching_pair(app) is not None),
    Command(ASK, "check", "Next broken verdict", "V", _go_to_broken,
        enabled=lambda app: app.workspace.doc.verdicts or app.workspace.doc.companion.config.rules),
    Command(UNDO, "undo", "Undo", "Ctrl+Z", lambda app: app.editor.step(back=True),
        needs=Needs.DOCUMENT, also_in=ELSEWHERE,
        enabled=lambda app: app.workspace.doc.current.undo or app.editor.removed or app.editor.queue.busy,
        current_title=_undo_title, words="revert take back"),
    Command(UNDO, "redo", "Redo", "Ctrl+Shift+Z; Ctrl+Y", lambda app: app.editor.step(back=False),
        needs=Needs.DOCUMENT, also_in=ELSEWHERE, enabled=lambda app: app.workspace.doc.current.redo,
        current_title=lambda app: _naming("Redo", app.workspace.doc.current.redo)),
    Command(UNDO, "edit", "Edit the chosen verdict or rule", "E", _edit,
        tip="Change where it holds", enabled=_can_edit),
    Command(UNDO, "note", "Write a note on it…", "Ctrl+Alt+X", _write_note,
        tip="Say why you gave the chosen verdict or rule", enabled=_can_edit, words="comment"),
    Command(UNDO, "remove", "Remove the chosen verdict, rule or mute", "Ctrl+Delete", _remove,
        enabled=lambda app: app.workspace.highlight.chosen),
)  # fmt: skip
