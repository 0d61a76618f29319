"""The results: the reading first, then each question's plot, and its tests on request."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from mimic_gui.playtest.parts import box
from mimic_gui.playtest.plots import AnswerPlot, VotePlot
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import GAP, STRETCH, column, framed, row, scrolling, stretched
from mimica.playtest import figures
from mimica.playtest.results import QuestionResult, Results, VoteResult

KEY = "Bars count people. A dot is their mean or share, and its line is the 95% interval: how far off it may well be."
FIRST_STEP = (
    "Seat somebody here and press Next participant. From then on, the screen shows only code names.\n"
    "To rehearse, take part yourself, and then press Leave out."
)
BADGES = {"clear": ("Clear difference", "good"), "hint": ("Only a hint", "warn")}


class ResultsView(QWidget):
    """Shows a playtest's results."""

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.reading, self.cautions = Paragraph(size=16, bold=True), Paragraph(tone="muted")
        self.key, self.with_tests, self.area = Paragraph(KEY, "muted", 11), QCheckBox("Show the tests"), scrolling()
        self.area.setAccessibleName("Plots")
        self.area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.with_tests.toggled.connect(self._fill)
        head = box("", self.reading, self.cautions)
        self.setLayout(column(head, stretched(row(self.key, self.with_tests), 1), self.area, spacing=GAP))

    def show_results(self, results: Results | None) -> None:
        self.results = results
        self.reading.setText(results.reading if results else "Working out the results…")
        is_new = results and not (results.finished or results.unfinished or results.left_out)
        show_if_any(self.cautions, "\n".join([FIRST_STEP] * bool(is_new) + results.cautions) if results else "")
        self._fill()

    def _fill(self) -> None:
        results = self.results
        parts: list[VoteResult | QuestionResult] = (
            [*results.votes, *results.questions] if results and results.finished else []
        )
        self.key.setText(f"{KEY} {figures.METHODS}" if self.with_tests.isChecked() else KEY)
        for each in (self.key, self.with_tests):
            each.setVisible(bool(parts))
        self.area.setWidget(framed(column(*map(self._card, parts), STRETCH, spacing=GAP)))

    def _card(self, part: QuestionResult | VoteResult) -> QWidget:
        title = stretched(
            row(Paragraph(part.text, size=13, bold=True), Line(*BADGES.get(part.strength, ("", "text")))), 1
        )
        plot = AnswerPlot(part) if isinstance(part, QuestionResult) else VotePlot(part)
        reading = Paragraph(part.reading, "text" if part.strength in BADGES else "muted")
        return box("", title, reading, plot, *([_tests(part)] if self.with_tests.isChecked() else []))


def _tests(part: QuestionResult | VoteResult) -> QWidget:
    table, grid = QWidget(), QGridLayout()
    grid.setContentsMargins(0, 4, 0, 0)
    grid.setVerticalSpacing(0)
    for down, cells in enumerate([figures.HEADER, *figures.comparisons(part)]):
        for across, cell in enumerate(cells):
            grid.addWidget(Line(cell, "text" if down else "muted", 11), down, across)
    for across, share in enumerate((32, 6, 18, 12, 8, 9, 7)):
        grid.setColumnStretch(across, share)
    table.setLayout(grid)
    return table
