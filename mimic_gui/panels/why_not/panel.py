"""The smallest change to the state that would give another action."""

from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.state import in_full
from mimic_gui.state.findings import WhyNot
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.action_menu import list_actions, offer_actions
from mimic_gui.widgets.controls import DropDown
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column
from mimic_gui.widgets.panel import Commands, Panel
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.why_not import obstacle
from mimica.data.values import State
from mimica.data.wording import listing, value_words

HELP = "Each change listed here has been tried on the companion, with your verdicts and rules."
PROMPT = "Pick an action, to see the smallest change to this state that would make it choose that."


class WhyNotPanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Why not", HELP)
        self.action, self.summary = DropDown("Why not this action", 150), Paragraph()
        self.list = SheetView(workspace, "Ways. Enter tries one", header=False, wrapped=0)
        self.list.banded = True
        self.action.activated.connect(lambda: self.ask(self.action.currentData()))
        self.list.picked.connect(self._try)
        commands["why_not"].triggered.connect(self._offer)
        body = column(self.summary, self.list, STRETCH, spacing=4)
        body.setStretch(1, 100)
        self.arrange([self.action, STRETCH], body)

    def forget(self) -> None:
        super().forget()
        self.action.clear()

    def _offer(self) -> None:
        self.workspace.hold_still()
        self.reveal()
        offer_actions(self.workspace, self.action, self.ask)

    def ask(self, action: str | None) -> None:
        workspace, decided = self.workspace, self.workspace.decided
        memory = decided.memory if decided else None
        asked = workspace.row, workspace.edits, workspace.decision(), workspace.explaining
        workspace.findings.question = None if action is None else WhyNot(action, *asked, memory)
        workspace.hold_still()

    def _try(self, place: int) -> None:
        if (question := self.workspace.findings.question) and question.ways:
            self.workspace.try_out(question.edits | question.ways[place])

    def refresh(self) -> None:
        workspace, question = self.workspace, self.workspace.findings.question
        tried = self._tried(question)
        if question and tried < 0 and not self._is_on_show(question):
            self.ask(None if workspace.following else question.action)
            return
        if self._shown == (shown := (question, question and question.ways, tried, len(workspace.styles))):
            return
        self._shown = shown
        list_actions(workspace, self.action, question.action if question else None, "Pick an action…")
        self.summary.setText(self._summary(question, tried) if question else PROMPT)
        ways = (
            [[Cell(self._way(question, way)), Cell("Try", "accent")] for way in question.ways or ()] if question else []
        )
        had_none = not self.list.sheet.length
        self.list.show_sheet(Sheet.of([Cell()] * 2, ways), (1, 30))
        self.list.setVisible(bool(ways))
        self.list.mark(tried)
        if ways and had_none and question and question.decision is workspace.decision() and self.isActiveWindow():
            self.list.start()

    def _is_on_show(self, question: WhyNot) -> bool:
        return self._is_here(question) and question.edits == self.workspace.edits

    def _is_here(self, question: WhyNot) -> bool:
        workspace = self.workspace
        same_model = (
            question.companion is workspace.explaining and question.decision.learner == workspace.decision().learner
        )
        return same_model and question.row == workspace.row

    def _tried(self, question: WhyNot | None) -> int:
        """The way that is on show as a what-if, or -1."""
        ways = question.ways or () if question and self._is_here(question) else ()
        return next((n for n, way in enumerate(ways) if question and question.edits | way == self.workspace.edits), -1)

    def _summary(self, question: WhyNot, tried: int) -> str:
        name, blocked = self.workspace.label(question.action), obstacle(question.action, question.decision)
        if question.action == question.decision.action:
            return f"{name} is what it chooses here."
        if tried >= 0:
            return f"Now it chooses {name}. Esc goes back to the recording."
        found = f"It would choose {name} if:" if question.ways else f"No change of state was found that gives {name}."
        return " ".join(filter(None, [blocked, "Looking…" if question.ways is None else found]))

    def _way(self, question: WhyNot, way: State) -> str:
        own = question.decision.state
        return listing(
            [f"{name} were {in_full(value)} (not {value_words(own.get(name))})" for name, value in way.items()]
        )
