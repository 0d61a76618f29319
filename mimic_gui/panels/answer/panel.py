"""The companion's action, why, and the buttons that judge it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.components.whole_action import WholeAction
from mimic_gui.panels.answer.presenter import (
    Beside,
    beside,
    context_words,
    difference_words,
    model_words,
    played_words,
    reason_words,
    tab_words,
    title_words,
)
from mimic_gui.state.sum_names import shortened
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.action_view import HEIGHT
from mimic_gui.widgets.controls import CommandButton, Tabs, command_link, link
from mimic_gui.widgets.labels import Line, Sentence
from mimic_gui.widgets.layouts import STRETCH, column, row, stretched
from mimic_gui.widgets.paint import tooltip
from mimica.data.wording import note_words

TIMES = "Keeping up one action, such as holding a key, counts as one occasion or moment, however long it lasts."
MODELS = "Explain this decision by the model that made it, or by the model as it is now (M)"
PAIR_MODELS = (
    "A companion that learned from this very pair will mostly repeat it, which hides its mistakes. So this is "
    "answered by one that was trained on the rest of the recording. A game gets the companion as it is now (M)."
)
WIDEST_RECORDED = 170
"""In pixels. A longer name is shortened, so that the answer keeps its room."""
HEADER_GAPS, SHORTEST_TITLE, ACTION_CHIP = 44, 110, 26
UNNAMED = r"Action -?\d+"


class AnswerPanel(Panel):
    """Shows the action and its reason, with the buttons for a verdict."""

    spec = PanelSpec(
        "answer",
        "Answer",
        "What the companion would do at the selected moment, and why.",
        Place("right of", "review", 2),
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.answers.changed, workspace.draft.changed)
        self.title.bold = False
        self.whole, self.to_whole = WholeAction(workspace), link("Whole action", "Explain and judge all of the action")
        self.whole.setFixedHeight(HEIGHT)
        self.to_whole.clicked.connect(lambda: self.doc.pick(""))
        self.action, self.sentence = Line(size=20, bold=True), Sentence()
        self.action.smallest = 13
        self.action.setMinimumWidth(ACTION_CHIP)
        self.actor, self.recorded, self.model = Line(tone="muted", size=11), Line(), Line(tone="muted", size=11)
        self.back = command_link(commands["clear"], "Back to the recording")
        self.approve = CommandButton(commands["approve"], "Approve", "approve", with_key=True)
        self.reject = CommandButton(commands["reject"], "Reject", "reject", with_key=True)
        self.instead = CommandButton(commands["instead"], "Instead…", with_key=True)
        self.times = Tabs("As it acted", "Now")
        self.times.chosen.connect(self._choose_model)
        self.context = Line(tone="muted", size=15)
        self.context.smallest = self.recorded.smallest = 10
        self.name_them = command_link(commands["columns"], "Name…")
        done = column(self.actor, self.recorded, spacing=0)
        for line in (self.actor, self.recorded):
            line.setFixedHeight(line.pixels + 4)
        self.recorded.setMaximumWidth(WIDEST_RECORDED)
        done.setContentsMargins(8, 0, 0, 0)
        top = row(self.action, self.name_them, self.context, done, STRETCH, self.approve, self.reject, self.instead)
        self.origin = command_link(commands["origin"], "Where did it learn this?")
        self.why_not = command_link(commands["why_not"], "Why not…")
        reason = stretched(row(self.sentence, column(self.origin, self.why_not, spacing=0)), 1)
        for asking in (self.origin, self.why_not):
            reason.itemAt(1).layout().setAlignment(asking, Qt.AlignmentFlag.AlignRight)  # type: ignore[union-attr]
        self.arrange(
            [self.back, STRETCH, self.model, self.times],
            column(top, reason, stretched(row(self.whole, self.to_whole), 1), spacing=2),
        )
        self.widget().setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def _is_choosing_held_out(self) -> bool:
        bookmark = self.selection.bookmark
        return self.selection.is_at_pair and not (bookmark and bookmark.point)

    def _choose_model(self, place: int) -> None:
        if self._is_choosing_held_out:
            self.shown.prefer_held_out(not place)
        else:
            self.selection.show_now(bool(place))
        self.refresh()

    def _show_model(self) -> None:
        workspace, is_at_pair = self.workspace, self._is_choosing_held_out
        model, difference = model_words(workspace), difference_words(workspace) if is_at_pair else ""
        difference = " · ".join(filter(None, (played_words(workspace), difference)))
        self.model.set_text(difference or model, "accent" if difference else "muted", tip=f"On show: {model}")
        self.times.setVisible((titles := tab_words(workspace)) is not None)
        self.times.setToolTip(tooltip(f"{PAIR_MODELS if is_at_pair else MODELS}\n\nOn show: {model}"))
        for button, title in zip(self.times.buttons, titles or (), strict=False):
            button.setText(title)
        self.times.buttons[not (self.shown.is_held_out if is_at_pair else self.shown.is_past)].setChecked(True)
        self._fit_header()

    def _fit_header(self) -> None:
        """The tabs say which model is on show, so its details are left out before the title is cut short.

        What the other companion would do is kept, since it says why two views differ.
        """
        parts = (self.title, self.model, self.times, *[self.back] * (not self.back.isHidden()))
        fits = sum(each.sizeHint().width() for each in parts) + HEADER_GAPS <= self.width()
        self.model.setVisible(fits or self.times.isHidden() or self.model.tone != "muted")
        room = max(self.width() - self.times.sizeHint().width() - HEADER_GAPS - SHORTEST_TITLE, 0)
        self.model.setMinimumWidth(min(self.model.sizeHint().width(), room) * (self.model.tone != "muted"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_header()

    def refresh(self) -> None:
        workspace = self.workspace
        self.title.set_text(*title_words(workspace))
        self.back.setVisible(bool(self.selection.edits))
        self._show_model()
        self.whole.refresh()
        self.to_whole.setVisible("" in self.doc.pickable and not self.doc.layout.is_plain)
        self.to_whole.setEnabled(self.doc.part is not None)
        self.to_whole.setText(self.doc.pickable.get("", ""))
        style = None if self.shown.answer is None else self.doc.styles[self.shown.answer]
        self.name_them.setVisible(bool(style and re.fullmatch(UNNAMED, style.label)) and not self.selection.edits)
        self.action.set_text(style.label if style else "No answer", "text" if style else "warn", style)
        context, tip = context_words(workspace)
        self.context.set_text(context, tip=tip)
        self.context.setVisible(bool(context))
        done = beside(workspace) or Beside("", None, "", False)
        self.actor.set_text(f"≠  {done.actor}" if done.differs else done.actor, "warn" if done.differs else "muted")
        self.actor.setMinimumWidth(min(self.actor.sizeHint().width(), 130))
        self.recorded.set_text(
            done.words,
            style=self.doc.styles[done.action] if done.has_chip and done.action else None,
            tip=done.action or "",
        )
        sentence = reason_words(workspace)
        notes = "".join(map(note_words, workspace.shown.decision().directives))
        short = shortened(sentence, sums := self.shown.sum_names)
        footnotes = [
            f"“{name}” is {self.shown.sums[full].formula}. State shows what each term adds."
            for full, name in sums.items()
            if name != full and name in short
        ]
        footnotes += [TIMES] * ("player" in sentence and not self.doc.output.part)
        self.sentence.set_text(short + notes, "\n".join(footnotes))
