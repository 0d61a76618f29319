"""The smallest change to the state that would give another action."""

from mimic_gui.components.action_menu import list_actions, offer_actions
from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.presenters.cells import Cell, Sheet, in_full
from mimic_gui.state.findings import WhyNot
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.why_not import obstacle
from mimica.companion.answer import record_for
from mimica.data.values import State, Value
from mimica.data.wording import feature_value_words, listing

HELP = "Each change listed here has been tried on the companion, with your verdicts and rules."
PROMPT = "Pick an action, to see the smallest change to this state that would make it choose that."


class WhyNotPanel(Panel):
    """Lists the changes of state that would give a chosen action."""

    spec = PanelSpec("why_not", "Why not", HELP, Place("behind", "verdicts"))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.findings.changed)
        self.action, self.summary = DropDown("Why not this action", 150), Paragraph()
        self.list = SheetView("Ways. Enter tries one", header=False, wrapped=0)
        self.list.banded = True
        self.action.activated.connect(lambda: self.ask(self.action.currentData()))
        self.list.picked.connect(self._try)
        body = stretched(column(self.summary, self.list, STRETCH, spacing=4), 0, 100)
        self.arrange([self.action, STRETCH], body)

    def reset(self) -> None:
        super().reset()
        self.action.clear()

    def offer_actions(self) -> None:
        self.selection.stop_following()
        self.reveal()
        offer_actions(self.workspace, self.action, self.ask)

    def ask(self, action: str | None) -> None:
        workspace, decided = self.workspace, self.selection.decided
        habit_state = record_for(decided, self.shown.companion.output).memory if decided else None
        asked = (self.selection.row, self.selection.edits, self.shown.decision(), self.shown.companion)
        workspace.findings.ask(None if action is None else WhyNot(action, *asked, habit_state))
        self.selection.stop_following()

    def _try(self, place: int) -> None:
        if (question := self.workspace.findings.question) and question.ways:
            self.selection.set_edits(question.edits | question.ways[place])

    def refresh(self) -> None:
        workspace, question = self.workspace, self.workspace.findings.question
        tried = self._tried(question)
        if question and tried < 0 and not self._is_on_show(question):
            self.ask(None if self.selection.following else question.action)
            return
        if self._filled_from == (shown := (question, question and question.ways, tried, list(self.doc.styles))):
            return
        self._filled_from = shown
        list_actions(workspace, self.action, question.action if question else None, "Pick an action…")
        self.summary.setText(self._summary(question, tried) if question else PROMPT)
        ways = (
            [[Cell(self._way(question, way)), Cell("Try", "accent")] for way in question.ways or ()] if question else []
        )
        had_none = not self.list.sheet.length
        self.list.show_sheet(Sheet.of([Cell()] * 2, ways), (1, 30))
        self.list.setVisible(bool(ways))
        self.list.mark(tried)
        if ways and had_none and question and question.decision is self.shown.decision() and self.isActiveWindow():
            self.list.start()

    def _is_on_show(self, question: WhyNot) -> bool:
        return self._is_here(question) and question.edits == self.selection.edits

    def _is_here(self, question: WhyNot) -> bool:
        same_model = (
            question.companion is self.shown.companion and question.decision.learner == self.shown.decision().learner
        )
        return same_model and question.row == self.selection.row

    def _tried(self, question: WhyNot | None) -> int:
        """The way that is on show as a what-if, or -1."""
        ways = question.ways or () if question and self._is_here(question) else ()
        return next((n for n, way in enumerate(ways) if question and question.edits | way == self.selection.edits), -1)

    def _summary(self, question: WhyNot, tried: int) -> str:
        name = self.doc.label(question.action)
        blocked = obstacle(question.action, question.decision, question.companion)
        if question.action == question.decision.action:
            return f"{name} is what it chooses here."
        if tried >= 0:
            return f"Now it chooses {name}. Esc goes back to the recording."
        found = f"It would choose {name} if:" if question.ways else f"No change of state was found that gives {name}."
        return " ".join(filter(None, [blocked, "Looking…" if question.ways is None else found]))

    def _way(self, question: WhyNot, way: State) -> str:
        own, switches = question.decision.state, self.doc.switches

        def change(name: str, value: Value) -> str:
            wanted = feature_value_words(name, value, switches) if name in switches else in_full(value)
            return f"{name} were {wanted} (not {feature_value_words(name, own.get(name), switches)})"

        return listing([change(name, value) for name, value in way.items()])
