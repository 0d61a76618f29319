"""A verdict, rule or mute before it is applied: where it holds, and what it would change."""

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QSlider

from mimic_gui.components.action_menu import list_rule_actions
from mimic_gui.components.conditions import ConditionList
from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.panels.preview.presenter import (
    about_words,
    cause_words,
    conflict_words,
    likeness_words,
    replacement_words,
    rule_offer,
    switch_sheet,
)
from mimic_gui.presenters.draft import draft_title, habit_offer
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.amount_editor import AmountEditor
from mimic_gui.widgets.controls import CommandButton, DropDown, command_link, link
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column, divider, framed, row, scrolling, stretched
from mimic_gui.widgets.paint import tooltip
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.action_layout import Setting
from mimica.data.conditions import Conditions
from mimica.data.events import Rule, Verdict

HELP = "Nothing has changed yet. Enter applies it, and Esc drops it."
KINDS = {"always": "Always", "never": "Never", "pause": "Pause at"}


class PreviewPanel(Panel):
    """Edits the draft's reach, and shows its effect."""

    spec = PanelSpec("preview", "Preview", HELP, Place("below", "auto", 6))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.draft.changed)
        self.title.tone, self.title.keeps_end = "text", True
        self.kind, self.action = DropDown("Kind of rule", 84), DropDown("Action")
        self.rule = framed(stretched(row(self.kind, self.action), 0, 1))
        self.amount = AmountEditor()
        self.heading, self.conditions = Line(tone="muted", size=11), ConditionList(workspace, "Conditions")
        self.add = command_link(commands["add_condition"], "+ add a condition")
        self.slider, self.about = QSlider(Qt.Orientation.Horizontal), Paragraph(tone="muted", size=11)
        self.slider.setAccessibleName("Reach, from just this state to everywhere")
        self.slider.setToolTip("How widely it applies (− and +)")
        self.slider.setPageStep(1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        ends = row(Line("Just this state", "muted", 11), STRETCH, Line("Everywhere", "muted", 11))
        self.reach, self.whole = framed(column(ends, self.slider, spacing=0)), link("Whole habit (H)")
        self.replacement = DropDown("What it does instead")
        self.instead = framed(stretched(row(Line("Instead", "muted", 11), self.replacement), 0, 1))
        self.cause, self.likeness, self.offer = Paragraph(), Paragraph(size=11), Paragraph(tone="muted", size=11)
        self.as_rule = command_link(commands["offered_rule"], "Make it a rule")
        self.number, self.among = Line(size=20, bold=True), Paragraph()
        self.switches, self.conflicts = (SheetView("What changes", self.doc.style_of, header=False), Paragraph(size=11))
        self.switches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.marked = framed(
            row(Line("Marked on the timeline", "muted", 11), STRETCH, command_link(commands["next_marked"], "See next"))
        )
        self.apply = CommandButton(commands["apply"], "Apply", "primary", with_key=True)
        self.cancel = CommandButton(commands["clear"], "Cancel", with_key=True)
        self.apply.key = "Enter"
        self._lay_out()
        self.conditions.changed.connect(self._set_conditions)
        self.slider.valueChanged.connect(lambda place: self._edit(self._draft.slid_to(place)))
        self.whole.clicked.connect(commands["whole_habit"].trigger)
        self.replacement.activated.connect(lambda: self._edit(self._draft.replaced_by(self.replacement.currentData())))
        self.amount.changed.connect(self._set_amount)
        self.amount.entered.connect(commands["apply"].trigger)
        self.kind.activated.connect(self._choose_rule)
        self.action.activated.connect(self._choose_rule)

    def _lay_out(self) -> None:
        shaping = column(row(self.heading, STRETCH, self.add), self.conditions, STRETCH, spacing=3)
        self.scroller = scrolling(framed(shaping))
        self.scroller.setMinimumHeight(84)
        about = stretched(row(self.about, self.whole, spacing=2), 1)
        offer = stretched(row(self.offer, self.as_rule, spacing=2), 1)
        tally = stretched(row(self.number, self.among), 0, 1)
        self.number.setMinimumWidth(14)
        # The slider comes first, so that nothing moves it while it is being dragged.
        shape = (self.rule, self.amount, self.cause, self.reach, about, self.scroller, self.instead, offer)
        outcome = (divider(), tally, self.likeness, self.switches, self.marked, self.conflicts)
        body = column(*shape, *outcome, STRETCH, row(self.apply, self.cancel), spacing=5)
        body.setStretch(shape.index(self.scroller), 100)
        self.arrange([STRETCH], body)

    @property
    def _draft(self) -> Draft:
        assert self.workspace.draft.current
        return self.workspace.draft.current

    def _edit(self, draft: Draft) -> None:
        self.workspace.draft.set(draft)

    def _set_conditions(self, scope: Conditions, unless: tuple[Conditions, ...]) -> None:
        # The draft can go while a condition's dialog is open, as when a file finishes loading.
        if draft := self.workspace.draft.current:
            self._edit(draft.with_conditions(scope, unless))

    def _choose_rule(self) -> None:
        kind, action = self.kind.currentData(), self.action.currentData()
        if action is None and kind != "pause":
            action = self.action.itemData(1)
            kind = "pause" if action is None else kind
        if kind == "always" and (setting := self.doc.layout.setting(action)):
            action = setting._replace(sign="=").text
        self._edit(self._draft.edited(base=replace(self._draft.base, kind=kind, action=action)))

    @property
    def _number(self) -> Setting | None:
        """The number that the draft gives an axis: a verdict's Instead, or a rule's."""
        change = self.workspace.draft.current and self.workspace.draft.current.base
        named = change.instead if isinstance(change, Verdict) else change.action if isinstance(change, Rule) else None
        setting = self.doc.layout.setting(named) if named else None
        return setting if setting and setting.part.axis else None

    def _set_amount(self, number: float) -> None:
        if setting := self._number:
            draft, text = self._draft, setting.part.setting(number, setting.sign)
            is_rule = isinstance(draft.base, Rule)
            self._edit(draft.edited(base=replace(draft.base, action=text)) if is_rule else draft.with_instead(text))

    def _show_amount(self, change: object) -> None:
        self.amount.setVisible((setting := self._number) is not None)
        if setting and isinstance(change, Verdict):
            output, row = self.doc.layout.output(setting.part.name), self.doc.timeline.judged_row(change)
            done = None if row is None else output.amount_of(self.doc.whole_action(row))
            self.amount.show_number(setting.part, setting.number, output.amount_of(change.action), done)
        elif setting:
            self.amount.show_number(setting.part, setting.number)

    def refresh(self) -> None:
        workspace, draft = self.workspace, self.workspace.draft.current
        if draft is None or draft is self._filled_from:
            return
        is_new = not isinstance(self._filled_from, Draft) or self._filled_from.lineage is not draft.lineage
        self._filled_from, change = draft, draft.base
        title = draft_title(draft, workspace)
        self.title.set_text(f"Preview: {title}", tip=f"{title}{f', at {draft.when}' * bool(draft.when)}. {HELP}")
        self.about.setText(about_words(draft, workspace))
        show_if_any(self.cause, cause_words(draft, workspace))
        show_if_any(self.offer, offer := rule_offer(draft, workspace))
        self.as_rule.setVisible(bool(offer))
        self.rule.setVisible(isinstance(change, Rule))
        if isinstance(change, Rule):
            self._show_rule(change)
            if is_new:
                self.kind.setFocus()
        self._show_amount(change)
        had_conditions = not is_new and (self.conditions.isVisible() or self.amount.box.hasFocus())
        self._show_shape(draft)
        if (
            isinstance(change, Verdict)
            and self.conditions.isVisible()
            and not (had_conditions or self.selection.typing)
        ):
            self.conditions.start()
        self._show_effect(draft)

    def _show_rule(self, change: Rule) -> None:
        self.kind.offer([(QIcon(), name, kind) for kind, name in KINDS.items()], list(KINDS).index(change.kind))
        list_rule_actions(self.workspace, self.action, change.action, change.kind)

    def _show_shape(self, draft: Draft) -> None:
        change, shape, stop = draft.base, draft.shown, draft.at_stop
        offer = habit_offer(draft, self.doc.switches)
        self.scroller.setVisible(shape is not None)
        is_exact = bool(stop and stop.basis == "state")
        if shape:
            state = change.state if isinstance(change, Verdict) else self.selection.state
            self.conditions.show_conditions(() if is_exact else shape.scope, shape.unless, state)
            self.heading.set_text(
                "In exactly this state" if is_exact else "Applies when" if shape.scope else "In every state"
            )
        self.reach.setVisible(draft.proposal is not None)
        self.whole.setVisible(offer is not None)
        self.whole.setText(
            "Wider (H)" if draft.proposal and draft.proposal.cause == "never shown" else "Whole habit (H)"
        )
        self.whole.setToolTip(tooltip(f"Where {offer[1]} (H)" if offer else ""))
        self.instead.setVisible(bool(isinstance(change, Verdict) and change.barred and shape and not is_exact))
        if draft.proposal and shape and isinstance(change, Verdict):
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(draft.proposal.options) - 1)
                self.slider.setValue(draft.stop)
            choices = replacement_words(change, self.workspace)
            current = list(choices).index(shape.replacement) if shape.replacement in choices else 0
            self.replacement.offer([(QIcon(), text, choice) for choice, text in choices.items()], current)

    def _show_effect(self, draft: Draft) -> None:
        effect = draft.effect
        self.number.set_text(f"{len(effect.rows):,}" if effect else "", "text" if draft.is_current else "muted")
        self.number.setMinimumWidth(self.number.sizeHint().width())
        self.among.setText(effect.among if effect and draft.is_current else "working out what would change…")
        self.marked.setVisible(bool(effect and len(effect.rows)))
        self.switches.setVisible(bool(effect and effect.switches))
        conflicts, tone = conflict_words(effect, self.workspace) if effect else ("", "muted")
        self.conflicts.set_text(conflicts, tone)
        self.conflicts.setVisible(bool(conflicts))
        self.likeness.setVisible(bool(effect and (effect.likeness_words or effect.shift_words)))
        if effect:
            words, tone = likeness_words(draft, effect)
            self.likeness.set_text(f"{effect.shift_words} {words}".strip(), tone if words else "muted")
            sheet = switch_sheet(effect, self.workspace, 3 if draft.shown else 12)
            self.switches.show_sheet(sheet, (0.5, 20, 0.5, self.switches.widest(sheet, 3)))
            self.switches.setFixedHeight(self.switches.height_for(sheet.length))
