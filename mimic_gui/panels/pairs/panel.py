"""Every pair, in a table that can be filtered."""

import re

import numpy as np
from PySide6.QtGui import QResizeEvent

from mimic_gui.components.action_menu import actions_width
from mimic_gui.components.conditions import ConditionList
from mimic_gui.components.panel import Actions, Enlarge, Panel, PanelSpec, Place
from mimic_gui.panels.pairs.heading_search import Clause, actions_named, rows_for, split_headings
from mimic_gui.panels.pairs.part_search import rows_with, split_settings
from mimic_gui.panels.pairs.presenter import WOULD, pairs_sheet
from mimic_gui.presenters.cells import Cell
from mimic_gui.state.draft import Draft
from mimic_gui.state.judging import rule_action
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, SearchBox, command_link, link
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimic_gui.widgets.sheet_view import SheetView, cell_width
from mimica.data.action_layout import Setting
from mimica.data.conditions import Conditions, rows_where
from mimica.data.events import DRAFT, Rule, RuleKind
from mimica.data.pair_table import Mark
from mimica.data.schema import Ints, Mask
from mimica.teaching.condition_parser import EXAMPLE, PairFilter, parse_search
from mimica.util.errors import MimicError

HELP = "The recorded pairs and live decisions (◆), then the reinforcement pairs (★) from your verdicts."
MAKE_WAY = ("review", "state", "answer", "tree", "knn", "bayes", "verdicts", "map", "auto")
KINDS = (
    "All pairs",
    "Where the companion differs",
    "Where the action changes",
    "Reinforcement pairs",
    "Live decisions",
)
ALL, DIFFERING, STRETCHES, REINFORCEMENT, DECISIONS = range(len(KINDS))
NUMBER_WIDTH = 78
WIDE = 600
"""In a panel this wide, Would has the actions' names beside their chips."""
BY_COMPANION = re.compile(r"^\s*(?:the )?companion (?=\w)", re.IGNORECASE)
MAY_NEED_ANSWERS = re.compile("companion|would", re.IGNORECASE)


def _feature_width(heading: Cell, would: int) -> int:
    if heading is WOULD:
        return would
    return 96 if heading.text == "Who" else min(max(cell_width(heading, 11), 62), 130)


class PairsPanel(Panel):
    """Lists the pairs that fit the search and the highlight."""

    spec = PanelSpec(
        "pairs", "Pairs", HELP, Place("below", "verdicts", 8), Enlarge("Enlarge the pairs", "Shift+P", MAKE_WAY)
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.highlight.changed, workspace.answers.changed, workspace.plots.changed)
        self.count, self.note = Line(tone="muted", size=11), Paragraph(tone="warn", size=11)
        self.highlight_title = Paragraph(size=11)
        self.highlight_title.setMinimumWidth(1)  # Or one long word would widen the panel.
        self.kind, self.table = DropDown("Which pairs"), SheetView("Pairs", self.doc.style_of)
        self.filter = SearchBox("Filter the pairs", self.table)
        self.rows: Ints = np.array([], int)
        self._answered: object = None
        self._settings: list[Setting] = []
        """The clauses of the search that are about parts of the action."""
        self._by_heading: list[Clause] = []
        self.kind.addItems(KINDS)
        self.filter.setPlaceholderText("Find, as in gold > 50")
        self.filter.setToolTip(f"{EXAMPLE} A column's heading works too, as in “would heal”.")
        self.clear_highlight = link("✕", "Show all pairs again", "muted")
        self.highlight = framed(stretched(row(self.highlight_title, self.clear_highlight), 1, 0))
        self.clear_highlight.clicked.connect(lambda: workspace.highlight.clear())
        self.kind.activated.connect(self.refresh)
        self.filter.textEdited.connect(self._search_anew)
        self.table.picked.connect(lambda place: self.selection.select(int(self.rows[place])))
        enlarge = enlarge_button(commands["enlarge_pairs"])
        self.conditions, self.search = ConditionList(workspace, "Conditions to find"), PairFilter(None, ())
        self.conditions.hide()
        self.conditions.changed.connect(self._set_conditions)
        self.add = link("+ condition", "Find by a condition picked from menus")
        self.add.clicked.connect(self._add_condition)
        rule = command_link(commands["rule_from_find"], "Make a rule")
        pause = command_link(commands["pause_on_find"], "Pause on this")
        self.finding = framed(row(command_link(commands["next_marked"], "Next"), STRETCH, rule, pause, spacing=0))
        asking = row(self.filter, self.add, spacing=2), self.conditions, self.finding
        body = column(self.kind, *asking, self.highlight, self.note, self.table, spacing=4)
        self.arrange([STRETCH, self.count, enlarge], body)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.doc.has_rows and self.is_on_show and (event.oldSize().width() >= WIDE) != (self.width() >= WIDE):
            self.refresh()

    @property
    def is_needed(self) -> bool:
        """What a search finds is marked on the timeline, even while another tab is in front."""
        return self.is_on_show or bool(self.filter.text() or self.conditions.conditions)

    def start_search(self) -> None:
        self.reveal()
        self.filter.start()

    def _search_anew(self) -> None:
        # A verdict's reach is listed unasked once it is applied, and would narrow the search unnoticed.
        if self.workspace.highlight.chosen:
            self.workspace.highlight.clear()
        self.refresh()

    def _add_condition(self) -> None:
        self.conditions.example = self.selection.state
        self.conditions.add()

    def _set_conditions(self, conditions: Conditions, exceptions: tuple[Conditions, ...]) -> None:
        self.conditions.show_conditions(conditions, (), self.selection.state)
        self.refresh()

    def draft_rule(self, kind: RuleKind) -> None:
        actions, conditions = self.search
        named = [*(self.doc.output.named(each) or each for each in actions or ()), *(s.text for s in self._settings)]
        problem = ""
        if not all(each.names_action for each in self._by_heading):
            problem = "A rule can test only features. Leave one action and some conditions in the search."
        else:
            named += [name for each in self._by_heading for name in actions_named(each, self.workspace)]
        if problem or len(set(named)) > 1 or actions == ():
            self.reveal()
            show_if_any(self.note, problem or "A rule is about one action. Type the whole of its name.")
            return
        on_show = None if kind == "pause" else rule_action(self.workspace)
        self.workspace.draft.begin(Draft(Rule(DRAFT, kind, named[0] if named else on_show, conditions)))

    def reset(self) -> None:
        super().reset()
        self.filter.clear()
        self.conditions.show_conditions((), (), {})
        self.search, self._settings, self._by_heading = PairFilter(None, ()), [], []
        self.kind.setCurrentIndex(ALL)

    def refresh(self) -> None:
        workspace = self.workspace
        kind = self.kind.currentIndex()
        by_answer = kind == DIFFERING or MAY_NEED_ANSWERS.search(self.filter.text())
        progress = (
            workspace.learner.active,
            self.shown.prefers_held_out,
            workspace.answers.revision,
            workspace.answers.total,
        )
        answered = progress if by_answer else None
        shown = (
            self.doc.timeline,
            self.doc.picked,
            workspace.highlight.current,
            workspace.plots.feature,
            kind,
            answered,
            self.width() >= WIDE,
            self.filter.text(),
            self.conditions.conditions,
        )
        if shown != self._filled_from:
            self._filled_from = shown
            self._filter()
        if self._answered != progress:
            self._answered = progress
            self.table.viewport().update()
        place = int(np.searchsorted(self.rows, self.selection.row))
        self.table.mark(place if place < len(self.rows) and self.rows[place] == self.selection.row else -1)

    def _of_kind(self) -> Mask:
        pairs, kind = self.doc.pairs, self.kind.currentIndex()
        if kind == DIFFERING:
            return np.pad(self.workspace.answers.differs(), (0, len(self.doc.companion.reinforcing)))
        if kind == DECISIONS:
            return self.doc.timeline.is_decision.copy()
        if kind == STRETCHES:
            return pairs.starts_stretch()
        return pairs.marked(Mark.REINFORCEMENT) if kind == REINFORCEMENT else np.ones(len(pairs), bool)

    def _parsed(self, text: str) -> tuple[PairFilter, bool]:
        """Parse a search, and say whether it goes by the companion. A feature or an action of that name comes first."""
        names = self.doc.companion.config.mapping.names
        try:
            return parse_search(text, self.doc.pairs, self.doc.label, names), False
        except MimicError:
            return parse_search(BY_COMPANION.sub("", text), self.doc.pairs, self.doc.label, names), True

    def _found_by_companion(self) -> Mask:
        workspace, pairs, (actions, conditions) = self.workspace, self.doc.pairs, self.search
        if self.doc.is_live:
            return self.search.mask(pairs) & self.doc.timeline.is_decision
        codes = [code for code, action in enumerate(pairs.actions) if actions is None or action in actions]
        would = np.isin(workspace.answers.codes[: workspace.answers.count], codes)
        return rows_where(conditions, pairs) & np.pad(would, (0, len(pairs) - len(would)))

    def _filter(self) -> None:
        workspace, highlight, mask, note = self.workspace, self.workspace.highlight.current, self._of_kind(), ""
        self._by_heading, rest = split_headings(self.filter.text(), workspace)
        self._settings, text = split_settings(rest, self.doc)
        try:
            (actions, typed), by_companion = self._parsed(text)
            mask = np.logical_and.reduce([mask, *(rows_for(each, workspace) for each in self._by_heading)])
        except MimicError as error:
            actions, typed, by_companion, note, self._by_heading = None, (), False, str(error), []
        self.search = PairFilter(actions, typed + self.conditions.conditions)
        if self._settings:
            by_companion = bool(BY_COMPANION.match(rest))
            mask &= rows_with(self._settings, workspace, by_companion and not self.doc.is_live)
        if is_searching := bool(self._settings or self._by_heading) or self.search != PairFilter(None, ()):
            mask &= self.search.mask(self.doc.pairs) if not by_companion else self._found_by_companion()
        earlier, recorded = self.rows, len(self.doc.timeline)
        self.rows = np.flatnonzero(mask) if highlight is None else highlight.rows[mask[highlight.rows]]
        self.finding.setVisible(is_searching)
        self.filter.has_found = bool(len(self.rows)) and not note
        shown = int(np.searchsorted(self.rows, recorded))
        workspace.highlight.set_found(self.rows[: shown if is_searching else 0])
        by_companion = by_companion or any(each.heading == "would" for each in self._by_heading)
        by_answer = self.kind.currentIndex() == DIFFERING or by_companion
        if by_companion and self.doc.is_live:
            note = "Among the decisions that it has made in play."
        elif by_answer and self.doc.is_live:
            note = note or "This is worked out once the game is detached."
        elif by_answer and workspace.answers.count < recorded:
            note = note or f"The companion has answered the first {workspace.answers.count:,} pairs so far."
        note = note or ("" if len(self.rows) else "No pair fits the choices above.")
        show_if_any(self.note, note)
        self.highlight.setVisible(highlight is not None)
        self.highlight_title.set_text(highlight.title if highlight else "", "accent")
        total = len(self.doc.pairs)
        words = f"{recorded:,}" if shown == recorded else f"{shown:,} of {recorded:,}"
        if shown == recorded and (decisions := len(self.doc.timeline.decisions)):
            words = f"{recorded - decisions:,} + {decisions:,} ◆"
        self.count.set_text(f"{words} + {taught:,} ★" if (taught := len(self.rows) - shown) else words)
        is_axis, is_wide = self.doc.output.part is not None, self.width() >= WIDE
        sheet = pairs_sheet(workspace, self.rows, self.filter.text(), is_wide)
        action = NUMBER_WIDTH if is_axis else actions_width(workspace)
        would = action if is_axis or is_wide else cell_width(WOULD, 11)
        features = (_feature_width(heading, would) for heading in sheet.header[2:])
        when = max(cell_width(Cell(f"{total:,}")), 58 if taught else 48) + 12 * bool(self.doc.timeline.decisions)
        grows = self.doc.is_live and np.array_equal(earlier[:1], self.rows[:1])
        self.table.show_sheet(sheet, (when, action, *features), grows)
