"""What `auto` chose and why, and how its learners voted here."""

from PySide6.QtWidgets import QStackedWidget

from mimic_gui.presenters.network import vote_sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import Tabs
from mimic_gui.widgets.layouts import STRETCH, column
from mimic_gui.widgets.notes import Notes
from mimic_gui.widgets.panel import Commands, Panel
from mimic_gui.widgets.sheet_view import SheetView
from mimica.learners import AUTO
from mimica.learners.vote import VoteEvidence

HELP = "The learner, settings and derived features that did best on later play. The other panels show those."


class AutoPanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Auto", HELP)
        self.tabs, self.pages = Tabs("What it chose", "Vote"), QStackedWidget()
        self.notes, self.vote = Notes("What it chose, and why"), SheetView(workspace, "The vote")
        self.pages.addWidget(self.notes)
        self.pages.addWidget(self.vote)
        self.pages.setMinimumHeight(self.vote.height_for(5) + 10)
        self.tabs.chosen.connect(self.refresh)
        commands["auto_view"].triggered.connect(lambda: self.tabs.choose(self.tabs.current + 1))
        self.arrange([STRETCH, self.tabs], column(self.pages))

    def refresh(self) -> None:
        workspace = self.workspace
        if workspace.acting != AUTO:
            return
        choice, evidence = workspace.explaining.choice(), workspace.decision().evidence
        self.notes.say([(choice.what, "text"), *((words, "muted") for words in choice.why)])
        self.tabs.setVisible(votes := isinstance(evidence, VoteEvidence))
        self.pages.setCurrentIndex(self.tabs.current if votes else 0)
        if isinstance(evidence, VoteEvidence) and self.tabs.current:
            sheet = vote_sheet(workspace, evidence)
            self.vote.show_sheet(sheet, (self.vote.widest(sheet, 0), *[52] * (len(sheet.header) - 1)))
