"""What `auto` chose and why, and how its learners voted here."""

from PySide6.QtWidgets import QStackedWidget

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.panels.auto.presenter import vote_sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import Tabs
from mimic_gui.widgets.layouts import STRETCH, column
from mimic_gui.widgets.notes import Notes
from mimic_gui.widgets.sheet_view import SheetView
from mimica.learners import AUTO
from mimica.learners.vote import VoteEvidence

HELP = "The learner, settings and derived features that did best on later play. The other panels show those."


class AutoPanel(Panel):
    """Shows Auto's choice of learners, or their vote."""

    spec = PanelSpec(
        "auto", "Auto", HELP, Place("below", "map", 5), available=lambda workspace: workspace.shown.learner == AUTO
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.tabs, self.pages = Tabs("What it chose", "Vote"), QStackedWidget()
        self.notes, self.vote = Notes("What it chose, and why"), SheetView("The vote", self.doc.style_of)
        self.pages.addWidget(self.notes)
        self.pages.addWidget(self.vote)
        self.pages.setMinimumHeight(self.vote.height_for(5) + 10)
        self.tabs.chosen.connect(self.refresh)
        self.arrange([STRETCH, self.tabs], column(self.pages))

    def refresh(self) -> None:
        workspace = self.workspace
        if self.shown.learner != AUTO:
            return
        choice, evidence = self.shown.companion.choice(), self.shown.decision().evidence
        self.notes.set_content([(choice.what, "text"), *((words, "muted") for words in choice.why)])
        self.tabs.setVisible(votes := isinstance(evidence, VoteEvidence))
        self.pages.setCurrentIndex(self.tabs.current if votes else 0)
        if isinstance(evidence, VoteEvidence) and self.tabs.current:
            sheet = vote_sheet(workspace, evidence)
            self.vote.show_sheet(sheet, (self.vote.widest(sheet, 0), *[52] * (len(sheet.header) - 1)))
