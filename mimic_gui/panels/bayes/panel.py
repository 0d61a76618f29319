"""Naive Bayes: each action's total, why one beats another, and every term."""

import math

from PySide6.QtWidgets import QComboBox, QStackedWidget

from mimic_gui.components.panel import Actions, Enlarge, LearnerPanel, PanelSpec, Place
from mimic_gui.panels.bayes.presenter import Key, contrast_sheet, ordered_actions, ranking_sheet, terms_sheet
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, Tabs
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, divider, framed, row, stretched
from mimic_gui.widgets.paint import chip_icon
from mimic_gui.widgets.sheet_view import HEADER_HEIGHT, SheetView, cell_width
from mimica.data.wording import signed
from mimica.learners.bayes import BayesEvidence

HELP = "Each action's score is a sum: how often it is done, plus one term for each feature's value."
GAP = "The difference of their log-probabilities. The reasons below add up to it."
FEWEST_RANKS, MOST_RANKS, FEWEST_REASONS, WANTED_REASONS = 3, 5, 2, 5
ROW_HEIGHT, PICKER_HEIGHT = 18, 31
"""The rows are closer than in other tables, so that a small screen has room for both the totals and the reasons."""
NARROWEST_PICK = 64
BESIDE_NAMES = 104
"""The least width of a reason's bar and its figure."""


class BayesPanel(LearnerPanel):
    """Shows Bayes' ranking and the terms behind it."""

    spec = PanelSpec(
        "bayes", "Naive Bayes", HELP, Place("right of", "knn", 11), Enlarge("Enlarge Bayes", "Shift+B", ("tree", "knn"))
    )
    short_title = "Bayes", 440

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands, "bayes")
        self.tabs, self.pages = Tabs("Why", "Terms"), QStackedWidget()
        self.ranking = SheetView("Totals", self.doc.style_of, row_height=ROW_HEIGHT)
        self.terms = SheetView("Every term", self.doc.style_of)
        self.contrast = SheetView("Why this and not that", self.doc.style_of, header=False, row_height=ROW_HEIGHT)
        self.ranking.setMinimumHeight(self.ranking.height_for(1))
        self.contrast.setMinimumHeight(self.contrast.height_for(FEWEST_REASONS))
        self.pages.setMinimumHeight(self.ranking.height_for(1))
        self.this, self.that = DropDown("Why this action"), DropDown("And not that action")
        self.note = Paragraph(tone="muted")
        self._actions: list[str] = []
        self._picked: tuple[int, str, str] | None = None
        """The designer's two actions, and the moment they were picked for."""
        self._keys: list[Key | None] = []
        self._opened: set[Key] = set()
        self._opened_at = -1
        self.gap = Line(bold=True)
        words = Line("Why", bold=True), Line("not", bold=True)
        for word, box in zip(words, (self.this, self.that), strict=True):
            word.setMinimumWidth(word.sizeHint().width())
            box.setMinimumWidth(NARROWEST_PICK)
        picker = row(words[0], self.this, words[1], self.that, self.gap, spacing=4)
        picker.setContentsMargins(0, 0, 2, 0)
        stretched(picker, 0, 1, 0, 1, 0)
        self.comparison = framed(column(divider(), picker, self.contrast, spacing=2))
        why = stretched(column(self.ranking, self.comparison, self.note, spacing=2), 0, 1, 1)
        self.pages.addWidget(framed(why))
        self.pages.addWidget(self.terms)
        self.tabs.chosen.connect(self.show_evidence)
        self.ranking.picked.connect(lambda place: self._compare(self.this.currentData(), self._actions[place]))
        self.contrast.picked.connect(self._toggle)
        for box in (self.this, self.that):
            box.activated.connect(lambda: self._compare(self.this.currentData(), self.that.currentData()))
        enlarge = enlarge_button(commands["enlarge_bayes"])
        self.arrange([self.choice, STRETCH, self.stance, self.tabs, enlarge], column(self.pages))
        self.choice.smallest = 10

    def _compare(self, action: str, other: str) -> None:
        self._picked = (self.selection.row, action, other)
        self.show_evidence()

    def _toggle(self, place: int) -> None:
        """Open a group to its members, or close it. It closes by itself at the next moment."""
        if key := self._keys[place]:
            self._opened ^= {key}
            top = self.contrast.verticalScrollBar().value()
            self.show_evidence()
            self.contrast.updateGeometries()
            self.contrast.setCurrentIndex(self.contrast.model().index(place, 0))
            self.contrast.verticalScrollBar().setValue(place if key in self._opened else top)

    def reset(self) -> None:
        super().reset()
        self._picked, self._opened = None, set()

    def show_evidence(self) -> None:
        workspace, decision = self.workspace, self.shown.decision("bayes")
        evidence = decision.evidence
        assert isinstance(evidence, BayesEvidence)
        self.pages.setCurrentIndex(self.tabs.current)
        self._actions = actions = ordered_actions(evidence)
        if self.tabs.current:
            sheet = terms_sheet(workspace, evidence)
            widths = [max(cell_width(sheet.cell(0, place)), 46) for place in range(1, len(sheet.header))]
            self.terms.show_sheet(sheet, (min(max(self.pages.width() - 10 - sum(widths), 130), 320), *widths))
            return
        lines = (self.pages.height() - HEADER_HEIGHT - PICKER_HEIGHT) // ROW_HEIGHT
        ranks = min(len(actions), max(min(lines - WANTED_REASONS, max(lines // 3, MOST_RANKS)), FEWEST_RANKS))
        # In a low panel the totals give way to the reasons, and in a very low one there are only the totals.
        has_room = lines > FEWEST_REASONS
        ranks = min(ranks, lines - FEWEST_REASONS) if has_room else len(actions)
        sheet = ranking_sheet(workspace, evidence)
        self.ranking.show_sheet(
            sheet, (self.ranking.widest(sheet, 0, 150), 1, max(self.ranking.widest(sheet, 2), 50), 50)
        )
        self.ranking.want_rows(ranks)
        comparable = bool(evidence.ranked) and len(actions) > 1
        self.comparison.setVisible(comparable and has_room)
        self.note.setVisible(not comparable)
        if not comparable:
            self.note.setText(evidence.reason(decision.label))
            return
        done = self.doc.timeline.action(self.selection.row)
        action, other = actions[0], done if done and done in actions else actions[1]
        if self._picked and self._picked[0] == self.selection.row and {*self._picked[1:]} <= {*actions}:
            action, other = self._picked[1:]
        if other == action:
            other = next(candidate for candidate in actions if candidate != action)
        self._offer(self.this, actions, action)
        self._offer(self.that, actions, other)
        if self._opened_at != self.selection.row:
            self._opened_at, self._opened = self.selection.row, set()
        gap = evidence.gap(action, other)
        self.gap.set_text("" if math.isnan(gap) else signed(gap), tip=GAP)
        self.gap.setMinimumWidth(self.gap.sizeHint().width())
        most = max(lines - ranks, FEWEST_REASONS)
        contrast, self._keys = contrast_sheet(workspace, evidence, action, other, most, self._opened)
        width = self.pages.width()
        names = min(max(self.contrast.widest(contrast, 0), width * 0.52), width - BESIDE_NAMES)
        self.contrast.show_sheet(contrast, (names, 1, self.contrast.widest(contrast, 2)))

    def _offer(self, box: QComboBox, actions: list[str], chosen: str) -> None:
        entries = [
            (each, self.doc.styles[each]) for each in dict.fromkeys([*self.doc.styles, *actions]) if each in actions
        ]
        if box.property("entries") != repr(entries):
            box.setProperty("entries", repr(entries))
            box.clear()
            for action, style in entries:
                box.addItem(chip_icon(style), self.doc.brief(action), action)
        box.setCurrentIndex(box.findData(chosen))
