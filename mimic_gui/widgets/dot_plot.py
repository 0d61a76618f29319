"""Rows of dots on one scale, each row with its mean and interval."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.presenters.cells import DotRow
from mimic_gui.widgets import paint
from mimica.data.wording import exact, rounded, score_words

LEAST_PITCH, MOST_PITCH, SCALE, FIGURES = 46, 96, 20, 170
NAMES_SHARE, WIDEST_NAMES = 0.3, 400
RADIUS, REACH, TICKS, MOST_DOTS = 4.0, 9, 8, 500
GOLDEN = (math.sqrt(5) - 1) / 2


def _mean_words(row: DotRow) -> str:
    return score_words(row.values.mean(), row.values)


class DotPlot(QWidget):
    """A click on a dot picks it."""

    picked = Signal(int, int)
    """With the row, and the value's place in it."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[DotRow] = ()
        self._low, self._high = 0.0, 1.0
        self.setMouseTracking(True)

    def show_rows(self, rows: Sequence[DotRow]) -> None:
        self.rows = rows
        if rows:
            low, high = min(row.values.min() for row in rows), max(row.values.max() for row in rows)
            # The interval of two or three values can be so wide that the dots would be lost beside it.
            span, ends = (high - low) or abs(high) or 1, [end for row in rows for end in row.interval or ()]
            self._low = max(min([low, *ends]), low - span / 2) - span / 25
            self._high = min(max([high, *ends]), high + span / 2) + span / 25
        self.setMinimumHeight(LEAST_PITCH * len(rows) + SCALE)
        self.setAccessibleName("\n".join(f"{r.name}: {_mean_words(r)}, {r.figures}" for r in rows))
        self.update()

    def _band(self, row: int) -> QRectF:
        pitch = min((self.height() - SCALE) / len(self.rows), MOST_PITCH)
        left = min(NAMES_SHARE * self.width(), WIDEST_NAMES)
        return QRectF(left, SCALE + row * pitch, self.width() - left - FIGURES, pitch)

    def _x(self, value: float, band: QRectF) -> float:
        return band.left() + min(max((value - self._low) / (self._high - self._low), 0), 1) * band.width()

    def dots(self, row: int) -> dict[int, QPointF]:
        """Where each value is drawn. Of very many, that is the latest, the least and the greatest."""
        band, values = self._band(row), self.rows[row].values
        places = {*range(len(values))[-MOST_DOTS:], int(values.argmin()), int(values.argmax())}
        heights = ((np.arange(len(values)) * GOLDEN + 0.5) % 1 - 0.5) * (band.height() - 26) + band.center().y() - 5
        return {place: QPointF(self._x(values[place], band), heights[place]) for place in sorted(places)}

    def _dot_at(self, point: QPointF) -> tuple[int, int] | None:
        for row in (row for row in range(len(self.rows)) if self._band(row).contains(point)):
            gap, place = min(((dot - point).manhattanLength(), place) for place, dot in self.dots(row).items())
            return (row, place) if gap <= REACH else None
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        dot, y = self._dot_at(event.position()), event.position().y()
        self.setCursor(Qt.CursorShape.PointingHandCursor if dot else Qt.CursorShape.ArrowCursor)
        names = (f"{r.name}\n{r.detail}" for n, r in enumerate(self.rows) if SCALE < y < self._band(n).bottom())
        self.setToolTip(paint.tooltip(rounded(self.rows[dot[0]].values[dot[1]]) if dot else next(names, "")))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (dot := self._dot_at(event.position())):
            self.picked.emit(*dot)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.rows:
            return
        with QPainter(self) as painter:
            self._draw_scale(painter, self._band(0).united(self._band(len(self.rows) - 1)))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, row in enumerate(self.rows):
                if (band := self._band(place)).intersects(
                    QRectF(band.left(), event.rect().top(), 1, event.rect().height())
                ):
                    self._draw_words(painter, row, band)
                    self._draw_marks(painter, row, band, list(self.dots(place).values()))

    def _draw_scale(self, painter: QPainter, plot: QRectF) -> None:
        power = 10.0 ** math.floor(math.log10(rough := (self._high - self._low) / TICKS))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
        for tick in range(math.ceil(self._low / step), math.floor(self._high / step) + 1):
            x, words = round(self._x(tick * step, plot)), exact(float(f"{tick * step:.12g}"))
            painter.fillRect(QRectF(x, plot.top(), 1, plot.height()), theme.colour("raised"))
            paint.draw_text(painter, QRectF(x - 45, 0, 90, SCALE), words, "muted", 11, align=paint.CENTRE)

    def _draw_words(self, painter: QPainter, row: DotRow, band: QRectF) -> None:
        painter.fillRect(QRectF(0, round(band.top()), self.width(), 1), theme.colour("line"))
        name = QRectF(0, band.center().y() - 19, band.left() - 12, 20)
        mean = QRectF(band.right() + 8, name.top(), FIGURES - 12, 20)
        paint.draw_text(painter, name, row.name, row.tone, 13, bold=True)
        paint.draw_text(painter, name.translated(0, 18), row.detail, "muted", 11)
        paint.draw_text(painter, mean, _mean_words(row), row.tone, 15, bold=True, align=paint.RIGHT)
        paint.draw_text(painter, mean.translated(0, 18), row.figures, "muted", 11, align=paint.RIGHT)

    def _draw_marks(self, painter: QPainter, row: DotRow, band: QRectF, dots: list[QPointF]) -> None:
        colour, y = theme.colour(row.tone), band.bottom() - 8
        faint = QColor(colour)
        faint.setAlphaF(0.65 if len(dots) < 100 else 0.35)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faint)
        for dot in dots:
            painter.drawEllipse(dot, RADIUS, RADIUS)
        painter.setPen(QPen(colour, 3, c=Qt.PenCapStyle.FlatCap))
        if row.interval:
            low, high = (self._x(end, band) for end in row.interval)
            painter.drawLine(QPointF(low, y), QPointF(high, y))
        x = self._x(row.values.mean(), band)
        painter.drawLine(QPointF(x, y - 6), QPointF(x, y + 6))
