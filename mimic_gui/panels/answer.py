"""The companion's action, why, and the buttons that judge it."""

from PySide6.QtWidgets import QSizePolicy

from mimic_gui.model.workspace import Workspace
from mimic_gui.widgets.controls import STRETCH, CommandButton, Line, Sentence, column, command_link, row
from mimic_gui.widgets.panel import Commands, Panel
from mimica.core.cases import Mark
from mimica.core.wording import count, moment
from mimica.learners import LEARNERS

TIMES = "A time, or a moment, is one unbroken stretch of an action, however many pairs it spans."


class AnswerPanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Answer", "What the companion would do at the selected moment, and why.")
        self.title.bold = False
        self.action, self.sentence = Line(size=20, bold=True), Sentence()
        self.actor, self.recorded, self.model = Line(tone="muted"), Line(size=13), Line(tone="muted", size=11)
        self.back = command_link(commands["clear"], "Back to the recording")
        self.approve = CommandButton(commands["approve"], "Approve", "approve", with_key=True)
        self.reject = CommandButton(commands["reject"], "Reject", "reject", with_key=True)
        self.instead = CommandButton(commands["instead"], "Instead…", with_key=True)
        beside = row(self.actor, self.recorded)
        beside.setContentsMargins(12, 0, 0, 0)
        top = row(self.action, beside, STRETCH, self.approve, self.reject, self.instead)
        self.arrange([self.back, STRETCH, self.model], column(top, self.sentence, spacing=2))
        self.widget().setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        workspace = self.workspace
        decision, pairs, at = workspace.decision(), workspace.pairs, workspace.row
        when = "this reinforcement pair" if pairs.has_mark(at, Mark.REINFORCEMENT) else moment(pairs, at)
        if workspace.edits:
            self.title.say(f"What if: {count(len(workspace.edits), 'value')} changed from {when}", "warn")
        else:
            self.title.say(f"At {when}, the companion would choose", "muted")
        self.back.setVisible(bool(workspace.edits))
        preset = ", paper preset" if workspace.companion.settings.paper else ""
        since = "after your last verdict" if workspace.companion.verdicts else "as it is now"
        self.model.say(f"{LEARNERS[decision.learner].title}{preset}, {since}")
        look = None if decision.action is None else workspace.looks[decision.action]
        self.action.say(look.label if look else "No answer", "text" if look else "warn", look)
        done = workspace.looks[pairs.action_at(at)]
        differs = look != done and not workspace.edits
        actor = workspace.actor(at).replace("The", "the", 1)
        actor = f"As recorded, {actor}" if workspace.edits else workspace.actor(at)
        self.actor.say(f"≠  {actor}" if differs else actor, "warn" if differs else "muted")
        self.actor.setMinimumWidth(min(self.actor.sizeHint().width(), 110))
        self.recorded.say("the same" if look == done and not workspace.edits else done.label, look=done, tip=done.label)
        self.sentence.say(decision.sentence, TIMES if "player" in decision.sentence else "")
