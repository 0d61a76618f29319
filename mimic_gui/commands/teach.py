"""The commands that change the companion."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from mimic_gui.dialogs.settings import SettingsDialog
from mimic_gui.jobs.document_editor import Editor
from mimic_gui.jobs.draft_preview import Drafter
from mimic_gui.presenters.draft import habit_offer
from mimic_gui.state.draft import Draft
from mimic_gui.widgets.action_menu import offer_actions
from mimic_gui.widgets.paint import literal
from mimic_gui.widgets.panel import Commands
from mimica.companion.verdicts import draft_verdict
from mimica.data.events import DRAFT, Rule
from mimica.data.pair_table import Mark
from mimica.session import drafts


class Teaching:
    def __init__(
        self, window: QWidget, editor: Editor, commands: Commands, instead_button: Callable[[], QWidget]
    ) -> None:
        self.window, self.editor, self.commands, self.workspace = window, editor, commands, editor.workspace
        self.instead_button, self.drafter = instead_button, Drafter(window, editor)
        self._apply_keys = commands["apply"].shortcuts()
        # Enter may come right behind the key that began the draft, before the panels are next filled.
        self.workspace.listeners.append(lambda: commands["apply"].setEnabled(self._can_apply))

    @property
    def _can_apply(self) -> bool:
        return self.workspace.draft is not None and not self.editor.worker.loading

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "approve": partial(self._judge_answer, approve=True),
            "reject": partial(self._judge_answer, approve=False),
            "instead": self._offer_instead,
            "apply": self.drafter.apply,
            "narrower": partial(self._slide, -1),
            "wider": partial(self._slide, 1),
            "whole_habit": self._take_whole_habit,
            "offered_rule": self._take_offered_rule,
            "mute_stretch": self._mute_stretch,
            "new_rule": self._draft_rule,
            "edit_rule": self._edit_rule,
            "switch_rule": lambda: self._change_rule(on=not self._rule.on),
            "rule_up": partial(self._move_rule, -1),
            "rule_down": partial(self._move_rule, 1),
            "undo": partial(self.editor.step, back=True),
            "redo": partial(self.editor.step, back=False),
            "remove": self._remove,
            "settings": self._ask_for_settings,
            "retrain": lambda: self.editor.change("Retraining", lambda session, progress: session.train(progress)),
            "freeze": lambda: self._configure(frozen=not self.workspace.companion.settings.frozen),
        }

    def able(self) -> dict[str, bool]:
        """Which commands can be given now. Also names what Undo and Redo would do."""
        workspace, snapshot, draft = self.workspace, self.workspace.snapshot, self.workspace.draft
        assert snapshot
        for name, change in (("undo", snapshot.undo), ("redo", snapshot.redo)):
            self.commands[name].setText(literal(f"{name.title()}: {change}") if change else name.title())
        self.commands["freeze"].setChecked(snapshot.companion.settings.frozen)
        # In a box that is being typed in, Enter is for that box.
        self.commands["apply"].setShortcuts(
            [] if isinstance(QApplication.focusWidget(), QLineEdit) else self._apply_keys
        )
        ready = workspace.has_rows and not workspace.typing
        has_answer = ready and workspace.answer is not None
        # While a rule is made, A and N are for picking Always and Never.
        is_free = not (draft and isinstance(draft.base, Rule))
        rules, chosen = snapshot.companion.config.rules, workspace.chosen
        is_editing_rule = bool(draft and isinstance(draft.base, Rule) and draft.base.replaces is not None)
        # An edit gives a rule a new id, so a second one must wait for that.
        has_rule = isinstance(chosen, Rule) and not (self.editor.worker.busy or is_editing_rule)
        return {
            "approve": has_answer and is_free,
            "reject": has_answer and is_free,
            "instead": ready and is_free and len(workspace.styles) > has_answer,
            "why_not": ready and len(workspace.styles) > has_answer,
            "apply": self._can_apply,
            "narrower": bool(draft and draft.proposal),
            "wider": bool(draft and draft.proposal),
            "whole_habit": bool(draft and habit_offer(draft)),
            "offered_rule": bool(draft and draft.proposal and draft.proposal.never_done),
            "add_condition": bool(draft and draft.shown),
            "next_review": bool(workspace.findings.review) and is_free,
            "previous_review": bool(workspace.findings.review),
            "next_marked": bool(len(workspace.marked)),
            "previous_marked": bool(len(workspace.marked)),
            "mute_stretch": ready and self._selected_pair() is not None,
            "new_rule": workspace.has_rows and bool(workspace.styles),
            "edit_rule": has_rule,
            "switch_rule": has_rule,
            "rule_up": has_rule and chosen != rules[0],
            "rule_down": has_rule and chosen != rules[-1],
            "check": bool(snapshot.companion.verdicts or rules),
            "undo": bool(snapshot.undo or self.editor.removed) or self.editor.worker.busy,
            "redo": bool(snapshot.redo),
            "settings": True,
            "freeze": True,
            "remove": chosen is not None,
        }

    def _judge_answer(self, approve: bool) -> None:
        if (action := self.workspace.answer) is not None:
            self.judge(approve, action)

    def judge(self, approve: bool, action: str, instead: str | None = None) -> None:
        self.commands["play"].setChecked(False)
        workspace, row, timeline = self.workspace, self.workspace.recorded_row, self.workspace.timeline
        where: dict[str, Any] = {"learner": workspace.decision().learner}
        if row is not None:
            decided = timeline.decided(row)
            where |= {"row": timeline.pair_number(row), "decision": decided.number if decided else None}
        state = workspace.companion.prepare_state(workspace.state)
        verdict = draft_verdict(
            workspace.companion, "approve" if approve else "reject", state, action, instead, **where
        )
        workspace.begin(Draft(verdict, timeline.when(workspace.row)))

    def _offer_instead(self) -> None:
        self.commands["play"].setChecked(False)
        self.workspace.hold_still()
        answer = self.workspace.answer
        # With no answer there is nothing to bar, so the pick is simply approved.
        pick = partial(self.judge, True) if answer is None else partial(self.judge, False, answer)
        offer_actions(self.workspace, self.instead_button(), pick)

    def _slide(self, stops: int) -> None:
        if (draft := self.workspace.draft) and draft.proposal:
            self.workspace.show_draft(draft.slid_to(draft.stop + stops))

    def _take_whole_habit(self) -> None:
        if (draft := self.workspace.draft) and (offer := habit_offer(draft)):
            self.workspace.show_draft(draft.slid_to(offer[0]))

    def _take_offered_rule(self) -> None:
        if (draft := self.workspace.draft) and draft.proposal and (never := draft.proposal.never_done):
            self.workspace.begin(Draft(never.rule))

    def _selected_pair(self) -> int | None:
        """If it is one that teaches."""
        workspace = self.workspace
        teaches = not workspace.pairs.has_mark(workspace.row, Mark.COMPANION | Mark.MUTED)
        return workspace.timeline.pair_number(workspace.row) if teaches else None

    def _mute_stretch(self) -> None:
        if (pair := self._selected_pair()) is not None:
            self.workspace.begin(Draft(drafts.mute_stretches(self.workspace.latest, [pair])))

    def _draft_rule(self) -> None:
        self.workspace.begin(Draft(Rule(DRAFT, "never", self.workspace.answer or next(iter(self.workspace.styles)))))

    @property
    def _rule(self) -> Rule:
        assert isinstance(self.workspace.chosen, Rule)
        return self.workspace.chosen

    def _edit_rule(self) -> None:
        self.workspace.begin(Draft(replace(self._rule, id=DRAFT, replaces=self._rule.id, place=None)))

    def _move_rule(self, places: int) -> None:
        self._change_rule(place=self.workspace.companion.config.rules.index(self._rule) + places)

    def _change_rule(self, **edit: Any) -> None:
        rule = self._rule.id
        self.editor.change("The change to the rule", lambda session, _: session.edit_rule(rule, **edit))

    def _remove(self) -> None:
        if chosen := self.workspace.chosen:
            self.editor.change("The removal", lambda session, progress: session.remove(chosen.id, progress))

    def _configure(self, **settings: Any) -> None:
        self.editor.change("The change of settings", lambda session, progress: session.configure(progress, **settings))

    def toggle_ignored(self, feature: str) -> None:
        companion = self.workspace.companion
        self.workspace.begin(Draft.ignoring(feature, feature not in companion.settings.ignore, companion))

    def _ask_for_settings(self) -> None:
        snapshot = self.workspace.snapshot
        assert snapshot
        labels = {action: self.workspace.label(action) for action in snapshot.summary.actions}
        dialog = SettingsDialog(self.window, snapshot.companion.settings, snapshot.latest.recorded, labels)
        dialog.accepted.connect(lambda: self._configure(**dialog.chosen()))
        dialog.open()
