"""The most similar moments."""

from PySide6.QtWidgets import QSizePolicy

from mimic_gui.components.panel import Actions, Enlarge, LearnerPanel, PanelSpec, Place
from mimic_gui.components.thumbnails import Thumbnail, ThumbnailStrip
from mimic_gui.panels.neighbours.presenter import neighbour_rows, neighbour_sheet, resemblance_sheet, without_bars
from mimic_gui.presenters.cells import Sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.layouts import STRETCH, column, divider, stretched
from mimic_gui.widgets.sheet_view import ROW_HEIGHT, SheetView, cell_width
from mimica.analysis.timeline import NO_ROW
from mimica.learners.knn import AxisNeighbourEvidence, NeighbourEvidence

HELP = "The moments most like this one, and what was done in each. Click one to go there."
ROOM_FOR_DIFFERENCE = 160
"""With less than this for the last two columns, a feature's name would be cut too short to read."""
MARGINS = 14
"""The height that the body's margins and the divider take."""
ROOM_FOR_BARS = 225
MOST_PICTURES, LEAST_FOR_PICTURES = 5, 36
TOO_LOW_FOR_PICTURES = 16
BESIDE_WORDS = 116
"""The width that the margins and the two short columns take from a difference's words."""


class NeighboursPanel(LearnerPanel):
    """Lists the nearest neighbours, what they share with this state, and where they differ."""

    spec = PanelSpec(
        "knn",
        "Nearest neighbours",
        HELP,
        Place("below", "tree", 10),
        Enlarge("Enlarge the neighbours", "Shift+K", ("tree", "bayes")),
    )
    short_title = "Neighbours", 340

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands, "knn")
        self.table = SheetView("Nearest neighbours", self.doc.style_of)
        self.resemblance = SheetView("What they share with this moment, and where they differ", header=False)
        self.resemblance.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.resemblance.setMinimumHeight(self.resemblance.height_for(2))
        self.table.setMinimumHeight(self.table.height_for(1))
        self.pictures = ThumbnailStrip("The closest moments' pictures", workspace)
        self.table.picked.connect(self._go_to)
        self.pictures.picked.connect(self._go_to)
        body = stretched(column(self.table, self.pictures, divider(), self.resemblance, spacing=2), 0, 100, 0, 1)
        enlarge = enlarge_button(commands["enlarge_knn"])
        self.arrange([self.choice, STRETCH, self.stance, enlarge], body)
        self.widget().setMinimumHeight(self.table.height_for(1) + MARGINS)

    @property
    def evidence(self) -> NeighbourEvidence:
        evidence = self.shown.decision("knn").evidence
        assert isinstance(evidence, NeighbourEvidence)
        return evidence

    def _go_to(self, place: int) -> None:
        assert self.drawn and isinstance(self.drawn[0], NeighbourEvidence)
        if (row := neighbour_rows(self.workspace, self.drawn[0], self.drawn[1])[place]) != NO_ROW:
            self.selection.select(row)

    def refresh(self) -> None:
        """A video may come or be lined up while the evidence stays the same."""
        if self.pictures.isHidden() == bool(self.workspace.pictures.index):
            self._filled_from = None
        super().refresh()
        self.pictures.update()

    def _thumbnails(self, sheet: Sheet) -> list[Thumbnail]:
        if not self.workspace.pictures.index:
            return []
        rows = neighbour_rows(self.workspace, self.evidence, self.shown.companion)[:MOST_PICTURES]
        cells = ((row, sheet.cell(place, 0), sheet.cell(place, 1)) for place, row in enumerate(rows))
        return [Thumbnail(row, done.action or "", f"{when.text}: {done.text}") for row, when, done in cells]

    def show_evidence(self) -> None:
        evidence = self.evidence
        sheet = neighbour_sheet(self.workspace, evidence)
        when, action = self.table.widest(sheet, 0), self.table.widest(sheet, 1, 130)
        is_axis = isinstance(evidence, AxisNeighbourEvidence)
        action, weight = (min(action, 84), 54) if is_axis else (action, 0)
        if self.table.width() - when - action - weight < ROOM_FOR_DIFFERENCE:
            self.table.show_sheet(sheet if is_axis else without_bars(sheet), (when, 1, weight, 60, 0))
        elif is_axis:
            self.table.show_sheet(sheet, (when, action, weight, 60, 1))
        elif self.table.width() - when - action >= ROOM_FOR_BARS:
            self.table.show_sheet(sheet, (when, action, 60, max(self.table.widest(sheet, 3), 38), 1))
        else:
            self.table.show_sheet(without_bars(sheet), (when, action, 0, 60, 1))
        room = self.height() - self.titleBarWidget().sizeHint().height() - MARGINS
        self.resemblance.setVisible(room >= self.table.height_for(2) + self.resemblance.minimumHeight())
        spare = room - self.table.height_for(sheet.length) - self.resemblance.minimumHeight()
        thumbnails = self._thumbnails(sheet) if spare > TOO_LOW_FOR_PICTURES else []
        room -= self.pictures.show_thumbnails(thumbnails, self.width(), max(spare, LEAST_FOR_PICTURES))
        lines = max((room - self.table.height_for(sheet.length)) // ROW_HEIGHT, 2)
        self.table.want_rows(sheet.length)
        compared = resemblance_sheet(
            evidence,
            lines,
            self.workspace.shown.sum_names,
            lambda cell: cell_width(cell) <= self.width() - BESIDE_WORDS,
        )
        self.resemblance.show_sheet(
            compared, (self.resemblance.widest(compared, 0), 1, self.resemblance.widest(compared, 2))
        )
