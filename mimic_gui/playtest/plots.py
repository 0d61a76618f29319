"""A statement's answers and a vote's shares, a row for each variant."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.playtest.figures import estimate_words
from mimica.playtest.plan import SCALE
from mimica.playtest.results import Estimate, QuestionResult, VoteResult

ROW, AXIS, GUTTER, FIGURES, WIDEST_NAME = 22, 16, 22, 140, 220
_SHADES = tuple(map(QColor, ("#e69f00", "#f3d38c", "#b8bdc8", "#aad9f4", "#4aa6e0")))
"""From strongly disagree to strongly agree. Dark text can be read on each, in either theme."""


class _Plot(QWidget):
    """Names, then bars, then each estimate with its interval."""

    def __init__(
        self, rows: Sequence[tuple[str, Estimate]], ticks: dict[float, str], even: float, is_share: bool
    ) -> None:
        super().__init__()
        self._rows, self._ticks, self._even = rows, ticks, even
        self._words = [estimate_words(estimate, is_share) for _, estimate in rows]
        self.setFixedHeight(ROW * len(rows) + AXIS)
        self.setAccessibleName(
            "\n".join(f"{name}: {words}" for (name, _), words in zip(rows, self._words, strict=True))
        )
        self.setToolTip(paint.tooltip(self.accessibleName()))

    def _draw_bar(self, painter: QPainter, rect: QRectF, place: int) -> None:
        raise NotImplementedError

    def _draw_key(self, painter: QPainter, rect: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        names = min(max(paint.text_width(name) for name, _ in self._rows), WIDEST_NAME) + 10
        half, foot = (self.width() - names - FIGURES - 2 * GUTTER) / 2, ROW * len(self._rows)
        low, high, left = min(self._ticks), max(self._ticks), names + half + GUTTER

        def x(value: float) -> float:
            return left + (value - low) / (high - low) * half

        with QPainter(self) as painter:
            self._draw_key(painter, QRectF(names, foot, half, AXIS))
            for value, words in self._ticks.items():
                painter.fillRect(QRectF(x(value), 0, 1, foot), theme.colour("muted" if value == self._even else "line"))
                paint.draw_text(painter, QRectF(x(value) - 40, foot, 80, AXIS), words, "muted", 10, align=paint.CENTRE)
            for place, (name, estimate) in enumerate(self._rows):
                top, middle = place * ROW, (place + 0.5) * ROW
                paint.draw_text(painter, QRectF(0, top, names - 8, ROW), name, keep_end=True)
                self._draw_bar(painter, QRectF(names, top + 3, half, ROW - 6), place)
                paint.draw_text(painter, QRectF(x(high) + GUTTER, top, FIGURES, ROW), self._words[place], "muted")
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.colour("text"), 2, c=Qt.PenCapStyle.RoundCap))
                painter.setBrush(theme.colour("text"))
                if estimate.low is not None and estimate.high is not None:
                    painter.drawLine(QPointF(x(estimate.low), middle), QPointF(x(estimate.high), middle))
                if estimate.value is not None:
                    painter.drawEllipse(QPointF(x(estimate.value), middle), 3.5, 3.5)


class AnswerPlot(_Plot):
    """Plots the answers to one statement."""

    def __init__(self, result: QuestionResult) -> None:
        ticks = {-2.0: "−2", -1.0: "Disagree", 0.0: "0", 1.0: "Agree", 2.0: "+2"}
        super().__init__([(each.variant, each.mean) for each in result.ratings], ticks, 0, False)
        self._counts = [each.counts for each in result.ratings]

    def _draw_bar(self, painter: QPainter, rect: QRectF, place: int) -> None:
        counts, left = self._counts[place], rect.left()
        if not any(counts):
            paint.draw_text(painter, rect, "No answers", "muted", 11)
        for shade, people in enumerate(counts):
            if people:
                part = QRectF(left, rect.top(), people / sum(counts) * rect.width() - 1, rect.height())
                paint.fill(painter, part, _SHADES[shade])
                if part.width() >= paint.text_width(str(people), 11):
                    painter.setFont(theme.font(11))
                    painter.setPen(QColor(theme.ON_ACTION))
                    painter.drawText(part, paint.CENTRE, str(people))
                left = part.right() + 1

    def _draw_key(self, painter: QPainter, rect: QRectF) -> None:
        left = rect.left() + paint.draw_text(painter, rect, SCALE[-2], "muted", 10) + 4
        for shade in range(len(SCALE)):
            paint.fill(painter, QRectF(left + 11 * shade, rect.top() + 4, 10, 9), _SHADES[shade])
        paint.draw_text(painter, rect.adjusted(left + 59 - rect.left(), 0, 0, 0), SCALE[2], "muted", 10)


class VotePlot(_Plot):
    """Plots the shares of one vote."""

    def __init__(self, result: VoteResult) -> None:
        even = 1 / len(result.tallies)
        ticks = {0.0: "0", even: "Even", 1.0: "100%"}
        super().__init__([(each.variant, each.share) for each in result.tallies], ticks, even, True)
        self._tallies = result.tallies

    def _draw_bar(self, painter: QPainter, rect: QRectF, place: int) -> None:
        tally = self._tallies[place]
        bar = QRectF(rect.left(), rect.top(), (tally.share.value or 0) * (rect.width() - 30), rect.height())
        paint.fill(painter, bar, _SHADES[-1])
        paint.draw_text(painter, rect.adjusted(bar.width() + 5, 0, 0, 0), str(tally.votes), size=11)

    def _draw_key(self, painter: QPainter, rect: QRectF) -> None:
        paint.draw_text(painter, rect, "Votes", "muted", 10)
