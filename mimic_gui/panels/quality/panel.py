"""The Quality view: how like the player the companion is on play that it has not seen. It takes the whole window."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from mimic_gui.components.panel import Actions
from mimic_gui.panels.quality.presenter import (
    cell_highlight,
    confusion_sheet,
    confusion_words,
    features_sheet,
    findings_of,
    mix_sheet,
    scores_sheet,
)
from mimic_gui.state.quality import Quality
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.charts import LineChart, Series
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import GAP, STRETCH, card, column, framed, row, stretched
from mimic_gui.widgets.notes import Notes
from mimic_gui.widgets.sheet_view import SheetView, cell_width
from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.findings import MEASURES, method_words
from mimica.data.wording import percent
from mimica.learners import LEARNERS

MIX = "How much of the time each is chosen"
WAITING = "Working it out…"
BESIDE_FEATURE = 100
"""Pixels of its card that a feature's name leaves for the margins, the shortest bar and the figure."""


class QualityPage(QWidget):
    """Shows the scores, the confusion matrix, the mix of actions and the learning curve."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self.workspace, self.quality = workspace, Quality()
        self.title, self.stage = Line(size=15, bold=True), Line(tone="accent")
        self.method, self.headline = Paragraph(tone="muted"), Paragraph(size=17)
        self.notes, self.scores = Notes("What stands out", 14), SheetView("Scores. Enter picks a learner")
        self.confusion = SheetView("Confusion matrix. Enter goes to a cell's moments", workspace.doc.style_of)
        self.confusion.by_cell, self.confusion_hint = True, Paragraph(WAITING, "muted", 11)
        self.mix, self.features = SheetView("Mix", workspace.doc.style_of), SheetView("Features", header=False)
        self.mix_hint = Paragraph("", "muted", 11)
        self.curve, self.no_features = LineChart("pairs", percent), Paragraph(tone="muted")
        self.again = command_link(commands["test_again"], "Test again, with the new play")
        self.ten_fold = command_link(commands["ten_fold"], "Add the ten-fold figure")
        back = command_link(commands["quality"], "Back to the moments (Q)")
        words = column(row(self.title, STRETCH, self.again, back), self.method, self.headline, self.notes, self.stage)
        words.setContentsMargins(11, 8, 9, 7)
        words.setStretch(3, 1)
        hint = "The bar counts every action alike, so that always doing the commonest one does not win."
        self.cards = [
            card("Which learner", hint, self.scores, row(STRETCH, self.ten_fold)),
            card("Where it differs", self.confusion_hint, self.confusion),
            card("Mix of actions", self.mix_hint, self.mix),
            card("Learning curve", "The same test, after less play.", self.curve),
            card(
                "Features that matter",
                "The answers that change if one is shuffled.",
                stretched(column(self.no_features, self.features, STRETCH), 0, 100),
            ),
        ]
        scores, confusion, mix, curve, features = self.cards
        top = stretched(row(framed(words, "card"), scores, spacing=GAP), 56, 44)
        self._lower = stretched(row(confusion, mix, curve, features, spacing=GAP), 30, 27, 20, 23)
        self.setLayout(stretched(column(top, self._lower, spacing=GAP), 1, 1))
        for table in (self.scores, self.confusion, self.mix):
            table.spread()
        self.scores.picked.connect(self._use)
        self.confusion.cell_picked.connect(self._go_to)
        self._shown: object = None

    @property
    def result(self) -> HoldoutResult | None:
        return self.quality.results.get(self.workspace.learner.active)

    def _use(self, place: int) -> None:
        if place < len(LEARNERS):
            self.workspace.learner.pick(list(LEARNERS)[place])

    def _go_to(self, row: int, column: int) -> None:
        confusion = self.quality.confusions.get(self.workspace.learner.active)
        if confusion and len((highlight := cell_highlight(self.workspace, confusion, row, column)).rows):
            self.workspace.shown.prefer_held_out(True)
            self.workspace.highlight.set(highlight)
            self.workspace.selection.select(highlight.rows[0])
            self.workspace.view.show(View.PANELS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._shown = None
        self.workspace.view.changed.emit()

    def show_quality(self, quality: Quality) -> None:
        self.quality, learner = quality, self.workspace.learner.active
        self.title.set_text(f"{LEARNERS[learner].title}: how like the player is it?")
        self.stage.set_text(quality.stage)
        self.stage.setVisible(bool(quality.stage))
        self.again.setVisible(self.again.isEnabled())
        self.ten_fold.setVisible(not quality.wants_shuffled)
        result, more = self.result, quality.insights.get(learner)
        shown = (
            result,
            confusion := quality.confusions.get(learner),
            more is None,
            len(quality.results),
            len(quality.shuffled),
            quality.wants_shuffled,
            quality.problem,
        )
        if shown == self._shown:
            return
        self._shown = shown
        for each in self.cards:
            each.setVisible(result is not None)
        if result is None:
            self.method.setText("It is trained on the earlier play, and then tested on the last fifth.")
            self.headline.set_text(quality.problem, "warn")
            self.notes.set_content([])
            return
        first, *rest = findings_of(quality, learner)
        self.method.setText(method_words(result))
        self.headline.set_text(first.words, first.tone)
        self.notes.set_content(rest)
        self._show_tables(result)
        self._show_confusion(confusion)
        self._show_insight(more)

    def _show_tables(self, result: HoldoutResult) -> None:
        sheet = scores_sheet(self.quality, result.learner)
        measures = (cell_width(cell, 11) + 4 for cell in sheet.header[2:])
        self.scores.show_sheet(sheet, (self.scores.widest(sheet, 0), 1, *measures))
        self.scores.setMinimumHeight(self.scores.height_for(sheet.length))
        self.scores.mark(list(LEARNERS).index(result.learner))
        self.mix_hint.setText(f"{MIX}, with the player as you corrected them." if result.overruled else f"{MIX}.")
        sheet = mix_sheet(self.workspace, result)
        self.mix.show_sheet(sheet, (self.mix.widest(sheet, 0, self.width() * 0.1), 46, 0.5, 42, 0.5))

    def _show_confusion(self, confusion: Confusion | None) -> None:
        self.confusion.clear()
        self.confusion_hint.setText(confusion_words(self.workspace, confusion) if confusion else WAITING)
        if not (confusion and len(confusion.rows)):
            return
        sheet, across = confusion_sheet(self.workspace, confusion), len(confusion.order) + 1
        names, cell = self.confusion.widest(sheet, 0, 150), max(self.confusion.widest(sheet, 1), 34)
        widths = [max(self.confusion.widest(sheet, place), 26) for place in range(1, len(sheet.header))]
        self._lower.setStretch(0, min(max(int(100 * (names + sum(widths) + 50) / self.width()), 30), 60))
        roomy = min((self.width() * 0.29 - names - 30) / (across - 1), 2 * cell)
        self.confusion.show_sheet(sheet, (names, *(max(width, roomy) for width in widths)))

    def _show_insight(self, more: Diagnostics | None) -> None:
        lines = [
            Series(
                MEASURES[measure][0], tone, [(n, getattr(scores, measure)) for n, scores in more.curve] if more else []
            )
            for measure, tone in (("accuracy", "muted"), ("balanced_accuracy", "accent"))
        ]
        self.curve.show_series(lines, 1, WAITING)
        if more:
            sheet, shares = features_sheet(more), [self._lower.stretch(place) for place in range(self._lower.count())]
            room = self.width() * shares[-1] / sum(shares) - BESIDE_FEATURE
            self.features.show_sheet(sheet, (self.features.widest(sheet, 0, max(room, 60)), 1, 42))
        self.features.setVisible(has_any := bool(more and self.features.sheet.length))
        self.no_features.setText("No one feature changes its answers." if more else WAITING)
        self.no_features.setVisible(not has_any)
