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
    mix_words,
    parts_sheet,
    parts_words,
    scores_sheet,
    summary_of,
)
from mimic_gui.state.quality import Key, Quality
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.charts import LineChart, Series
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import GAP, STRETCH, card, column, framed, row, stretched
from mimic_gui.widgets.notes import Notes
from mimic_gui.widgets.sheet_view import SheetView
from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.findings import method_words
from mimica.analysis.evaluation.measures import measures_of
from mimica.analysis.results import InPlay
from mimica.data.wording import percent
from mimica.learners import LEARNERS

MATCH_BARS = "The bar is the average match per action, so always doing the commonest one does not win."
ERROR_BARS = "How far each is from the player, in the axis's own units. Less is better."
WIDEST_PART, BESIDE_TABLE, SCORES_SHARE = 150, 50, 0.44
WAITING = "Working it out…"
BESIDE_FEATURE = 100
"""Pixels of its card that a feature's name leaves for the margins, the shortest bar and the figure."""


class QualityPage(QWidget):
    """Shows the scores by part, and the picked part's learners, confusion matrix, mix and learning curve."""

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
        self.parts, self.parts_hint = SheetView("Scores by part. Enter picks a part"), Paragraph("", "muted", 11)
        self.scores_hint, self.features_hint = Paragraph("", "muted", 11), Paragraph("", "muted", 11)
        self.curve, self.no_features = LineChart("pairs", percent), Paragraph(tone="muted")
        self.again = command_link(commands["test_again"], "Test again, with the new play")
        self.ten_fold = command_link(commands["ten_fold"], "Add the ten-fold figure")
        back = command_link(commands["quality"], "Back to the moments (Q)")
        words = column(row(self.title, STRETCH, self.again, back), self.method, self.headline, self.notes, self.stage)
        words.setContentsMargins(11, 8, 9, 7)
        words.setStretch(3, 1)
        self.parts_card = card("By part", self.parts_hint, self.parts)
        self.cards = [
            card("Which learner", self.scores_hint, self.scores, row(STRETCH, self.ten_fold)),
            card("Where it differs", self.confusion_hint, self.confusion),
            card("Mix of actions", self.mix_hint, self.mix),
            card("Learning curve", "The score as it learns from more play.", self.curve),
            card(
                "Features that matter",
                self.features_hint,
                stretched(column(self.no_features, self.features, STRETCH), 0, 100),
            ),
        ]
        scores, confusion, mix, curve, features = self.cards
        self._top = stretched(row(self.parts_card, framed(words, "card"), scores, spacing=GAP), 1, 1, 1)
        self._lower = stretched(row(confusion, mix, curve, features, spacing=GAP), 30, 27, 20, 23)
        self.in_play, self.results = (
            [Paragraph(size=14) for _ in range(3)],
            command_link(commands["results"], "Results in play (Shift+R)"),
        )
        lead = stretched(row(column(*self.in_play, spacing=2), self.results), 1, 0)
        lead.setContentsMargins(11, 4, 9, 4)
        self.setLayout(stretched(column(framed(lead, "card"), self._top, self._lower, spacing=GAP), 0, 1, 1))
        for table in (self.scores, self.confusion, self.mix):
            table.spread()
        self.parts.picked.connect(self._pick)
        self._part_names: list[str] = []
        self.scores.picked.connect(self._use)
        self.confusion.cell_picked.connect(self._go_to)
        self._shown: object = None

    @property
    def _key(self) -> Key:
        return self.workspace.doc.picked, self.workspace.learner.active

    def _pick(self, place: int) -> None:
        self.workspace.doc.pick(self._part_names[place])

    def _use(self, place: int) -> None:
        if place < len(LEARNERS):
            self.workspace.learner.pick(list(LEARNERS)[place])

    def _go_to(self, row: int, column: int) -> None:
        confusion = self.quality.confusions.get(self._key)
        if confusion and len((highlight := cell_highlight(self.workspace, confusion, row, column)).rows):
            self.workspace.shown.prefer_held_out(True)
            self.workspace.highlight.set(highlight)
            self.workspace.selection.select(highlight.rows[0])
            self.workspace.view.show(View.PANELS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._shown = None
        self.workspace.view.changed.emit()

    def show_quality(self, quality: Quality, in_play: InPlay | None) -> None:
        summary = summary_of(in_play) if in_play else []
        for place, line in enumerate(self.in_play):
            line.set_text(*summary[place] if place < len(summary) else ("", "text"))
            line.setVisible(place < len(summary))
        self.quality, learner = quality, self.workspace.learner.active
        has_parts = len(self.workspace.doc.pickable) > 1
        self.title.set_text(LEARNERS[learner].title + ": how like the player is it?" * (not has_parts))
        self.stage.set_text(quality.stage)
        self.stage.setVisible(bool(quality.stage))
        self.again.setVisible(self.again.isEnabled())
        self.ten_fold.setVisible(not quality.wants_shuffled)
        doc, key = self.workspace.doc, self._key
        results, problem = quality.of_part(doc.output.name, doc.picked), quality.problems.get(doc.output.name, "")
        result, more, confusion = results.get(learner), quality.insights.get(key), quality.confusions.get(key)
        counts = len(quality.results), len(quality.shuffled), len(quality.problems)
        if (shown := (key, result, confusion, more is None, counts, quality.wants_shuffled, problem)) == self._shown:
            return
        self._shown = shown
        self._show_parts()
        for each in self.cards:
            each.setVisible(result is not None)
        if result is None:
            self.method.setText("It is trained on the earlier play, and then tested on the last fifth.")
            self.headline.set_text(problem, "warn")
            self.notes.set_content([])
            return
        first, *rest = findings_of(results, learner, more, confusion)
        self.method.setText(method_words(result))
        # Only play shows a success.
        self.headline.set_text(first.words, "text" if first.tone == "good" else first.tone)
        self.notes.set_content(rest)
        self._show_tables(results, result)
        self._show_confusion(confusion)
        self._show_insight(more, result)

    def _show_parts(self) -> None:
        doc = self.workspace.doc
        self.parts_card.setVisible(len(doc.pickable) > 1)
        if len(doc.pickable) > 1:
            sheet, self._part_names = parts_sheet(self.workspace, self.quality)
            self.parts_hint.setText(parts_words(self.workspace, self.quality))
            figures = [self.parts.widest(sheet, place) for place in range(1, len(sheet.header))]
            self.parts.show_sheet(sheet, (1, *figures))
            self._top.setStretch(0, int(self.parts.widest(sheet, 0, WIDEST_PART) + sum(figures)) + BESIDE_TABLE)
            self.parts.mark(self._part_names.index(doc.picked) if doc.picked in self._part_names else -1)

    def _show_tables(self, results: dict[str, HoldoutResult], result: HoldoutResult) -> None:
        sheet = scores_sheet(results, result.learner, self.quality, self.workspace.doc.picked)
        names, *measures = (self.scores.widest(sheet, place) + 4 for place in (0, 2, 3, 4))
        self.scores_hint.setText(ERROR_BARS if result.holdout.axis else MATCH_BARS)
        self.scores.show_sheet(sheet, (names, 1, *measures))
        # The stretches are in pixels, so that each table gets what it needs and the words get the rest.
        beside = self._top.stretch(0) * (not self.parts_card.isHidden())
        own = int(names + sum(measures) + BESIDE_TABLE if beside else SCORES_SHARE * self.width())
        self._top.setStretch(2, own)
        self._top.setStretch(1, max(self.width() - beside - own, self.width() // 5))
        self.scores.setMinimumHeight(self.scores.height_for(sheet.length))
        self.scores.mark(list(LEARNERS).index(result.learner))
        self.mix_hint.setText(mix_words(result))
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

    def _show_insight(self, more: Diagnostics | None, result: HoldoutResult) -> None:
        measures, is_axis = measures_of(result.scores), bool(result.holdout.axis)
        lines = [
            Series(measure.title, tone, [(n, measure.of(scores)) for n, scores in more.curve] if more else [])
            for measure, tone in zip(measures, ("accent", "muted") if is_axis else ("muted", "accent"), strict=False)
        ]
        highest = max((height for line in lines for _, height in line.points), default=0)
        top = float(f"{1.1 * highest:.2g}") if is_axis and highest else 1
        self.curve.show_series(lines, top, WAITING, measures[0].format)
        self.features_hint.setText(
            f"{'How far its answers move' if is_axis else 'The answers that change'} if one is shuffled."
        )
        if more:
            sheet = features_sheet(more, result)
            shares = [self._lower.stretch(place) for place in range(self._lower.count())]
            room = self.width() * shares[-1] / sum(shares) - BESIDE_FEATURE
            figures = max(self.features.widest(sheet, 2), 42)
            self.features.show_sheet(sheet, (self.features.widest(sheet, 0, max(room, 60)), 1, figures))
        self.features.setVisible(has_any := bool(more and self.features.sheet.length))
        self.no_features.setText("No one feature changes its answers." if more else WAITING)
        self.no_features.setVisible(not has_any)
