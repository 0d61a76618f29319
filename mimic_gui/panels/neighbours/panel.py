"""The most similar moments."""

from mimic_gui.components.panel import Actions, Enlarge, LearnerPanel, PanelSpec, Place
from mimic_gui.panels.neighbours.plot import NeighbourPlot
from mimic_gui.panels.neighbours.presenter import neighbour_axes, neighbour_rows, neighbour_sheet, without_bars
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.layouts import STRETCH, column, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.timeline import NO_ROW
from mimica.learners.knn import AxisNeighbourEvidence, NeighbourEvidence

HELP = "The moments most like this one, and what was done in each. Click one to go there."
AXIS_WIDTH = 100
ROOM_FOR_BARS = 225


class NeighboursPanel(LearnerPanel):
    """Lists and plots the nearest neighbours."""

    spec = PanelSpec(
        "knn",
        "Nearest neighbours",
        HELP,
        Place("below", "tree", 10),
        Enlarge("Enlarge the neighbours", "Shift+K", ("tree", "bayes")),
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands, "knn")
        self.table, self.plot = SheetView("Nearest neighbours", self.doc.style_of), NeighbourPlot()
        self.table.picked.connect(self._go_to)
        body = stretched(column(self.table, self.plot, spacing=3), 0, 1)
        enlarge = enlarge_button(commands["enlarge_knn"])
        self.arrange([self.choice, STRETCH, self.stance, enlarge], body)

    @property
    def evidence(self) -> NeighbourEvidence:
        evidence = self.shown.decision("knn").evidence
        assert isinstance(evidence, NeighbourEvidence)
        return evidence

    def _go_to(self, place: int) -> None:
        assert self.drawn and isinstance(self.drawn[0], NeighbourEvidence)
        if (row := neighbour_rows(self.workspace, self.drawn[0], self.drawn[1])[place]) != NO_ROW:
            self.selection.select(row)

    def show_evidence(self) -> None:
        evidence = self.evidence
        sheet = neighbour_sheet(self.workspace, evidence)
        when, action = self.table.widest(sheet, 0), self.table.widest(sheet, 1, 130)
        if isinstance(evidence, AxisNeighbourEvidence):
            self.table.show_sheet(sheet, (when, min(action, 84), 54, 60, 1))
        elif self.table.width() - when - action >= ROOM_FOR_BARS:
            self.table.show_sheet(sheet, (when, action, 60, max(self.table.widest(sheet, 3), 38), 1))
        else:
            self.table.show_sheet(without_bars(sheet), (when, action, 0, 60, 1))
        self.table.want_rows(sheet.length)
        styles = [self.doc.styles[action] for action in evidence.actions]
        axes = neighbour_axes(evidence, max(2, self.width() // AXIS_WIDTH), self.workspace.shown.sums)
        self.plot.show_axes(axes, styles)
