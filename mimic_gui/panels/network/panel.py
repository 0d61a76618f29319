"""A network: its outputs and the draw, the inputs that pushed hardest, and how its training went."""

from mimic_gui.components.panel import Actions, Enlarge, LearnerPanel, PanelSpec, Place
from mimic_gui.panels.network.presenter import draw_words, outputs_sheet, pushes_sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.charts import DrawStrip, LineChart, Series
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import STRETCH, column, row, stretched
from mimic_gui.widgets.sheet_view import ROW_HEIGHT, SheetView
from mimica.data.decision import Decision
from mimica.learners.network import NetworkEvidence

HELP = "One output for each action. Click an action to see which inputs pushed for the answer and which for that."
PUSHES = "Each input's push is measured from an average state. Together they are the whole gap between the two."
CURVE = "How wrong it was as training went on (mean squared error). Lower is better."


class NetworkPanel(LearnerPanel):
    """Shows a network's outputs, its strongest inputs and its training curve."""

    spec = PanelSpec(
        "network",
        "Network",
        HELP,
        Place("behind", "tree"),
        Enlarge("Enlarge the network", "Shift+W", ("knn", "bayes")),
        lambda workspace: workspace.shown.network,
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands, "mlp")
        self.outputs, self.pushes = (
            SheetView("Outputs", self.doc.style_of),
            SheetView("Pushes", self.doc.style_of, header=False),
        )
        self.strip, self.drawn_words = DrawStrip(), Line(tone="muted", size=11)
        self.versus, trained = Line(tone="muted", size=11), Line(tone="muted", size=11)
        trained.set_text("Error in training", tip=CURVE)
        self.curve = LineChart("lessons", "{:.2g}".format)
        self._picked: tuple[int, str] | None = None
        """The action to compare with, and the moment that it was picked for."""
        self.outputs.picked.connect(self._compare)
        body = row(
            column(self.outputs, self.strip, spacing=1),
            column(self.versus, self.pushes, spacing=0),
            column(trained, self.curve, spacing=0),
            spacing=14,
        )
        stretched(body, 39, 43, 18)
        enlarge = enlarge_button(commands["enlarge_network"])
        self.arrange([self.choice, self.stance, STRETCH, self.drawn_words, enlarge], body)

    def refresh(self) -> None:
        if network := self.shown.network:
            self.learner = network
            super().refresh()

    def reset(self) -> None:
        super().reset()
        self._picked = None

    def _compare(self, place: int) -> None:
        if self.shown.network:
            self._picked = self.selection.row, self.outputs.sheet.cell(place, 0).action or ""
            self.show_evidence()

    def show_evidence(self) -> None:
        workspace, decision = self.workspace, self.shown.decision(self.learner)
        evidence, acts = decision.evidence, decision is self.shown.decision()
        assert isinstance(evidence, NetworkEvidence)
        draw = decision.draw if acts else None
        sheet = outputs_sheet(workspace, evidence, draw)
        self.outputs.show_sheet(sheet, (self.outputs.widest(sheet, 0, self.width() * 0.18), 1, 48, 52))
        self.strip.setVisible(draw is not None)
        if draw:
            self.strip.show_draw([(self.doc.styles[a], chance) for a, chance in draw.chances.items()], draw.roll)
        self.drawn_words.setVisible(acts)
        self.drawn_words.set_text(draw_words(workspace, decision))
        self._show_pushes(decision, evidence)
        curve = evidence.model.curve
        top = max((error for _, error in curve), default=0) or 1
        self.curve.show_series([Series("Error", "accent", curve)], top, "Not trained yet")

    def _show_pushes(self, decision: Decision, evidence: NetworkEvidence) -> None:
        workspace, action = self.workspace, evidence.action
        picked = self._picked[1] if self._picked and self._picked[0] == self.selection.row else None
        wishes = (picked, decision.action, evidence.rival)
        other = next((each for each in wishes if each != action and each in evidence.outputs), None)
        if action is None or other is None:
            self.versus.set_text(evidence.reason(decision.label))
            self.pushes.clear()
            return
        self.versus.set_text(f"What pushed for {self.doc.label(action)}, not {self.doc.brief(other)}", tip=PUSHES)
        sheet = pushes_sheet(workspace, evidence, action, other, max((self.height() - 56) // ROW_HEIGHT, 2))
        self.pushes.show_sheet(sheet, (0.7, 0.3, 44))
