"""The bookmarks, in the order that they are presented."""

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state import tour as touring
from mimic_gui.state.tour import tour_of
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.layouts import STRETCH, column, framed, row
from mimic_gui.widgets.sheet_view import SheetView

HELP = "Moments that you have bookmarked, to step through like slides. K adds the one on show."


class TourPanel(Panel):
    """Lists the bookmarks."""

    spec = PanelSpec("tour", "Tour", HELP, Place("behind", "review"), available=tour_of)

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.list = SheetView("Bookmarks", header=False, wrapped=1)
        names = {"edit_bookmark": "Edit", "bookmark_up": "Up", "bookmark_down": "Down"}
        links = [command_link(commands[name], text) for name, text in names.items()]
        self.tools = framed(row(*links, STRETCH, command_link(commands["remove_bookmark"], "Remove"), spacing=2))
        self.list.picked.connect(lambda place: touring.go_to(workspace, touring.tour_of(workspace)[place]))
        header = [STRETCH, command_link(commands["bookmark"], "+ Add"), command_link(commands["present"], "Present")]
        self.arrange(header, column(self.list, self.tools, spacing=3))

    def refresh(self) -> None:
        tour, shown = touring.tour_of(self.workspace), self.selection.bookmark
        if self._filled_from == (tour, shown):
            return
        self._filled_from = tour, shown
        rows = [[Cell(str(number), "muted"), Cell(each.caption)] for number, each in enumerate(tour, 1)]
        self.list.show_sheet(Sheet.of([Cell()] * 2, rows), (16 + 8 * len(str(len(tour))) - 6, 1))
        self.list.mark(tour.index(shown) if shown in tour else -1)
        self.tools.setVisible(shown is not None)
