"""Where it learned this: the stretches of play behind the answer, and ways to mute them."""

from functools import partial

import numpy as np

from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.panels.origin.presenter import mute_offers, origin_words, stretch_cells
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.draft import Draft
from mimic_gui.state.highlight import Highlight
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import command_link, link
from mimic_gui.widgets.labels import Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, row
from mimic_gui.widgets.menus import new_menu, pop_up
from mimic_gui.widgets.paint import literal
from mimic_gui.widgets.sheet_view import SheetView, cell_width
from mimica.analysis.origins import Origin, origin
from mimica.session import drafts

HELP = "The parts of the recording that taught it this answer. Mute one to keep it but stop learning from it."


class OriginPanel(Panel):
    """Lists the stretches of play behind the answer."""

    spec = PanelSpec("origin", "Origin", HELP, Place("behind", "verdicts"))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.title.set_text("Where it learned this", tip=HELP)
        self.summary, self.list = Paragraph(), SheetView("Stretches")
        self.show_them = link("Show them", "Mark these pairs on the timeline, and list them")
        self.mute = command_link(commands["mute"], "Mute or ignore…")
        self.origin: Origin | None = None
        self.list.cell_picked.connect(self._pick)
        self.show_them.clicked.connect(self._highlight_pairs)
        body = column(self.summary, self.list, STRETCH, row(self.show_them, STRETCH, self.mute), spacing=3)
        body.setStretch(1, 100)
        self.arrange([STRETCH], body)

    def reset(self) -> None:
        super().reset()
        self.origin = None

    def refresh(self) -> None:
        workspace = self.workspace
        if self._filled_from is self.shown.decision():
            return
        self._filled_from, found = (self.shown.decision(), origin(self.shown.decision(), self.shown.companion))
        if not self.doc.timeline.numbers_pairs_like(self.shown.companion):
            found = found.renumbered(
                self.doc.timeline.pairs_of(found.rows, self.shown.companion), self.doc.latest.recorded
            )
        self.origin = found
        self.summary.setText(origin_words(workspace, found))
        header = [Cell("When"), Cell("Pairs", right=True), Cell("From"), Cell()]
        sheet = Sheet(
            header, len(found.first_rows), lambda at, column: stretch_cells(workspace, found.stretch(at))[column]
        )
        last = self.doc.timeline.when_briefly(len(self.doc.timeline) - 1)
        self.list.show_sheet(sheet, (cell_width(Cell(f"{last}–{last}")), 38, 1, 42))
        for widget in (self.list, self.show_them):
            widget.setVisible(bool(sheet.length))

    def _pick(self, place: int, column: int) -> None:
        assert self.origin
        first, workspace = int(self.origin.stretch(place)[0]), self.workspace
        if column == 3:
            workspace.draft.begin(Draft(drafts.mute_stretches(self.doc.latest, [first])))
        else:
            self.selection.select(int(self.doc.timeline.pair_rows[first]))

    def _highlight_pairs(self) -> None:
        assert self.origin
        self.selection.stop_following()
        self.workspace.highlight.set(
            Highlight("Where it learned this", np.sort(self.doc.timeline.pair_rows[self.origin.rows]))
        )

    def offer_mutes(self) -> None:
        workspace = self.workspace
        self.selection.stop_following()
        self.reveal()
        menu = new_menu(self)
        # A mute bears on the model as it is now, which may have learned the same from later play too.
        past = self.shown.is_past
        now, by = (
            (self.shown.decision_now(), self.doc.companion) if past else (self.shown.decision(), self.shown.companion)
        )
        for text, draft in mute_offers(workspace, origin(now, by), now):
            menu.addAction(literal(text), partial(workspace.draft.begin, draft))
        if menu.isEmpty():
            menu.addAction("No recorded play or feature led to this answer").setEnabled(False)
        pop_up(menu, self.mute)
