"""Where it learned this: the stretches of play behind the answer, and ways to mute them."""

from functools import partial

import numpy as np

from mimic_gui.panels.origin.presenter import mute_offers, origin_words, stretch_cells
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Spotlight, Workspace
from mimic_gui.widgets.controls import command_link, link
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, row
from mimic_gui.widgets.menus import new_menu, pop_up
from mimic_gui.widgets.paint import literal
from mimic_gui.widgets.panel import Commands, Panel
from mimic_gui.widgets.sheet_view import SheetView, cell_width
from mimica.analysis.origins import Origin, origin
from mimica.session import drafts

HELP = "The stretches of play that taught the acting learner this answer. Muted ones stay recorded, and teach nothing."


class OriginPanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Origin", HELP)
        self.title.say("Where it learned this", tip=HELP)
        self.summary, self.list = Paragraph(), SheetView(workspace, "Stretches")
        self.show_them = link("Show them", "Mark these pairs on the timeline, and list them")
        self.mute = command_link(commands["mute"], "Mute or ignore…")
        self.origin: Origin | None = None
        self.list.cell_picked.connect(self._pick)
        self.show_them.clicked.connect(self._spotlight)
        commands["origin"].triggered.connect(self.reveal)
        commands["mute"].triggered.connect(self._offer)
        body = column(self.summary, self.list, STRETCH, row(self.show_them, STRETCH, self.mute), spacing=3)
        body.setStretch(1, 100)
        self.arrange([STRETCH], body)

    def forget(self) -> None:
        super().forget()
        self.origin = None

    def refresh(self) -> None:
        workspace = self.workspace
        if self._shown is workspace.decision():
            return
        self._shown, found = workspace.decision(), origin(workspace.decision(), workspace.explaining)
        self.origin = found
        self.summary.setText(origin_words(workspace, found))
        header = [Cell("When"), Cell("Pairs", right=True), Cell("From"), Cell()]
        sheet = Sheet(header, len(found.firsts), lambda at, column: stretch_cells(workspace, found.stretch(at))[column])
        last = workspace.timeline.when_briefly(len(workspace.timeline) - 1)
        self.list.show_sheet(sheet, (cell_width(Cell(f"{last}–{last}")), 38, 1, 42))
        for widget in (self.list, self.show_them):
            widget.setVisible(bool(sheet.length))

    def _pick(self, place: int, column: int) -> None:
        assert self.origin
        first, workspace = int(self.origin.stretch(place)[0]), self.workspace
        if column == 3:
            workspace.begin(Draft(drafts.mute_stretches(workspace.latest, [first])))
        else:
            workspace.select(int(workspace.timeline.pair_rows[first]))

    def _spotlight(self) -> None:
        assert self.origin
        self.workspace.hold_still()
        self.workspace.shine(
            Spotlight("Where it learned this", np.sort(self.workspace.timeline.pair_rows[self.origin.rows]))
        )

    def _offer(self) -> None:
        workspace = self.workspace
        workspace.hold_still()
        self.reveal()
        menu = new_menu(self)
        # A mute bears on the model as it is now, which may have learned the same from later play too.
        past = workspace.shows_past
        now, by = (
            (workspace.decision_now(), workspace.companion) if past else (workspace.decision(), workspace.explaining)
        )
        for text, draft in mute_offers(workspace, origin(now, by), now):
            menu.addAction(literal(text), partial(workspace.begin, draft))
        if menu.isEmpty():
            menu.addAction("No pair or feature is behind this answer").setEnabled(False)
        pop_up(menu, self.mute)
