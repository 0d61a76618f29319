"""The Before and after view: two companions asked at the same moments. It takes the whole window."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from mimic_gui.components.comparison_views import SideBySide, show_lanes
from mimic_gui.components.panel import Actions
from mimic_gui.components.part_picker import PartPicker
from mimic_gui.panels.compare.presenter import spells_sheet, switches_sheet, version_choices
from mimic_gui.state.comparison import ComparisonState, Side
from mimic_gui.state.highlight import Highlight
from mimic_gui.state.signal import Signal
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, command_link, link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import GAP, STRETCH, card, column, framed, row, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimic_gui.widgets.strip import Strip
from mimica.analysis.results import InPlay
from mimica.analysis.results.findings import before_and_after
from mimica.learners import TITLES

UNLIKE_PREVIEW = " A preview tests on play that was left out of training, so its count can differ a little."
ROWS_MEASURED, WIDEST_WHO = 50, 110


class ComparePage(QWidget):
    """Picks two companions, and lists where they differ."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self.workspace, self.side_chosen, self.wants_session = workspace, Signal[int, Side](), Signal[int]()
        self.compared: ComparisonState | None = None
        self.points = [DropDown(f"{side}: which companion", 230, 28) for side in ("Before", "After")]
        self.learners = [DropDown(f"{side}: which learner", 160, 28) for side in ("Before", "After")]
        for side in range(2):
            self.learners[side].add_titled(TITLES)
            for picker in (self.points[side], self.learners[side]):
                picker.activated.connect(lambda _, side=side: self._ask(side))
        self.part = PartPicker(workspace)
        self.in_play = Paragraph(size=17)
        self.headline, self.remark = Paragraph(size=22, bold=True), Paragraph(tone="muted")
        self.strip, self.answers = Strip("Both companions' answers. Click to explain a moment"), SideBySide()
        self.switches = SheetView("Kinds of change. Enter lists one's moments", workspace.doc.style_of)
        self.spells = SheetView("Moments that changed. Enter explains one", workspace.doc.style_of)
        self.when, self.go = Line(tone="muted", size=11), link("Show it in the panels")
        self.again = command_link(commands["compare_again"], "Compare again, with the new play")
        links = (
            self.again,
            command_link(commands["bookmark"], "Bookmark (K)"),
            command_link(commands["compare"], "Back to the moments (Shift+C)"),
        )
        pickers = row(
            Line("Before", "muted"),
            self.points[0],
            self.learners[0],
            Line("  →  After", "muted"),
            self.points[1],
            self.learners[1],
            STRETCH,
            self.part,
        )
        self.strip.setFixedHeight(112)
        top = column(
            row(Line("Before and after", size=15, bold=True), STRETCH, *links),
            pickers,
            self.in_play,
            self.headline,
            self.remark,
            self.strip,
            STRETCH,
            spacing=8,
        )
        top.setContentsMargins(11, 8, 9, 7)
        self.cards = [
            card("From what to what", "Click a kind of change to list only its moments.", self.switches),
            card("The moments", "Click one to read both reasons.", self.spells),
            card("Their reasons", self.when, self.answers, row(STRETCH, self.go)),
        ]
        self._lower = framed(stretched(row(*self.cards, spacing=GAP), 31, 37, 32))
        self.setLayout(stretched(column(framed(top, "card"), self._lower, spacing=GAP), 0, 1))
        self.switches.picked.connect(self._pick_switch)
        self.spells.picked.connect(self._pick_spell)
        self.strip.picked.connect(self._pick_place)
        self.go.clicked.connect(self._go)
        self._listed, self._firsts = np.array([], int), np.array([], int)
        self._shown: tuple[object, ...] = (None, None, None)

    def reset(self) -> None:
        self.compared, self._shown = None, (None, None, None)
        for view in (self.switches, self.spells):
            view.clear()
        self.strip.reset()

    def _ask(self, side: int) -> None:
        if (when := self.points[side].currentData()) is None:
            self.wants_session.emit(side)
        else:
            self.side_chosen.emit(side, Side(when, self.learners[side].currentData()))

    def _pick_switch(self, place: int) -> None:
        assert self.compared
        self.compared.switch = place - 1 if place else None
        self._listed = self.compared.spells()
        self._pick_spell(0)

    def _pick_spell(self, place: int) -> None:
        assert self.compared and self.compared.result
        self.compared.row = self.compared.result.run(int(self._listed[place])).row
        self.workspace.view.changed.emit()

    def _pick_place(self, place: int) -> None:
        assert self.compared and self.compared.result
        self.compared.row = int(self.compared.result.rows[place])
        self.workspace.view.changed.emit()

    def _go(self) -> None:
        assert self.compared and self.compared.result
        result = self.compared.result
        self.workspace.highlight.set(Highlight(f"Where {' and '.join(result.titles)} differ", result.changed))
        self.workspace.shown.prefer_held_out(False)
        self.workspace.selection.select(self.compared.row)
        self.workspace.view.show(View.PANELS)

    def show_compared(self, compared: ComparisonState, in_play: InPlay | None) -> None:
        self.compared, result = compared, compared.result
        lead = before_and_after(in_play.results, *result.sides) if in_play and result else None
        self.in_play.set_text(*lead or ("", "text"))
        self.in_play.setVisible(bool(lead))
        self._show_question(compared)
        self.part.refresh()
        # The choices and buttons are compared together, so there is something to pick only among outputs.
        self.part.setVisible(len(self.workspace.doc.current.timelines) > 1)
        self.again.setVisible(self.again.isEnabled())
        self.headline.setText(
            result.headline_with_part if result else "They cannot be compared" if compared.problem else compared.stage
        )
        method = result.method + (UNLIKE_PREVIEW if not result.timeline.decisions else "") if result else ""
        self.remark.set_text(compared.problem or method, "warn" if compared.problem else "muted")
        for part in (self.strip, self._lower):
            part.setVisible(result is not None)
        if result is None:
            self.reset()
            self.compared = compared
            return
        shown, self._shown = self._shown, (result, compared.switch, compared.row)
        if shown[0] is not result:
            show_lanes(self.strip, compared)
            self.switches.show_sheet(switches_sheet(compared), (0.44, 0.44, 70, 0.12))
            for each in self.cards[:2]:
                each.setVisible(bool(result.switches))
            if self.hasFocus() and result.switches:
                self.spells.setFocus()
        if shown[:2] != self._shown[:2]:
            self._listed = compared.spells()
            self._firsts = result.first_rows(self._listed)
            self.switches.mark(0 if compared.switch is None else compared.switch + 1)
            sheet = spells_sheet(compared, self._listed)
            who = self.spells.widest(replace(sheet, length=min(sheet.length, ROWS_MEASURED)), 1, WIDEST_WHO)
            self.spells.show_sheet(sheet, (56, who, 0.5, 0.5, 58))
        if shown != self._shown:
            self._show_moment(compared)

    def _show_question(self, compared: ComparisonState) -> None:
        for side, (when, learner) in enumerate(compared.question):
            offered = version_choices(self.workspace)
            other = f"Before change {when}" if isinstance(when, int) else "As bookmarked"
            offered.setdefault(when, when.name if isinstance(when, Path) else other)
            entries = [(QIcon(), words, each) for each, words in (*offered.items(), (None, "Another session…"))]
            self.points[side].offer(entries, list(offered).index(when))
            self.learners[side].setCurrentIndex(self.learners[side].findData(learner))

    def _show_moment(self, compared: ComparisonState) -> None:
        result = compared.result
        assert result
        self.spells.mark(int(places[0]) if len(places := np.flatnonzero(self._firsts == compared.row)) else -1)
        self.strip.show_cursor(compared.place())
        self.when.set_text(f"At {result.timeline.when(compared.row)}")
        each = zip(result.titles, result.decisions(compared.row), strict=True)
        self.answers.set_content(
            [(title, decision.answer, decision.sentence) for title, decision in each], compared.styles
        )
