"""A few lines on a grid, and a draw as a strip."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.presentation.action_styles import ActionStyle

TEXT = 15
MOST_DOTS = 12
STROKES = (("—", Qt.PenStyle.SolidLine), ("···", Qt.PenStyle.DotLine))
"""Each line's mark in the key, and its stroke, so that colour is not all that tells two apart."""


class Series(NamedTuple):
    """One line of a chart."""

    name: str
    tone: str
    points: Sequence[tuple[float, float]]


class LineChart(QWidget):
    """A small line chart whose axes start at 0."""

    def __init__(self, unit: str, height_words: Callable[[float], str]) -> None:
        super().__init__()
        self.series: list[Series] = []
        self._unit, self._height_words, self._top, self._empty = unit, height_words, 1.0, ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(110, 64)

    def show_series(
        self, series: list[Series], top: float, empty: str, height_words: Callable[[float], str] | None = None
    ) -> None:
        """`empty` is said where there are no points. `height_words` is for lines in other units than the last."""
        self._height_words = height_words or self._height_words
        self.series, self._top, self._empty = [each for each in series if each.points], top, empty
        ends = (
            f"{s.name}: {self._height_words(s.points[-1][1])} after {s.points[-1][0]:,} {self._unit}"
            for s in self.series
        )
        self.setAccessibleName("\n".join(ends) or empty)
        self.setToolTip(paint.tooltip(self.accessibleName()))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.series:
                paint.draw_text(painter, QRectF(self.rect()), self._empty, "muted", align=paint.CENTRE)
                return
            margin = max(paint.text_width(self._height_words(self._top / part), 10) for part in (1, 2)) + 6
            legend = TEXT * len(self.series) * (len(self.series) > 1)
            plot = QRectF(self.rect()).adjusted(margin, legend + 8, -5, -TEXT - 2)
            end = max(x for each in self.series for x, _ in each.points)
            self._draw_axes(painter, plot, end)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            key = QRectF(margin, 0, self.width() - margin, TEXT)
            for (name, tone, points), (mark, dashes) in zip(self.series, itertools.cycle(STROKES)):
                if legend:
                    paint.draw_text(painter, key, f"{mark} {name}", tone, 11)
                    key.translate(0, TEXT)
                places = [
                    QPointF(plot.left() + x / end * plot.width(), plot.bottom() - y / self._top * plot.height())
                    for x, y in points
                    if math.isfinite(y)
                ]
                painter.setPen(QPen(theme.colour(tone), 1.8, dashes))
                painter.setBrush(theme.colour(tone))
                painter.drawPolyline(places)
                painter.setPen(QPen(theme.colour(tone), 1.8))
                for place in places if len(places) <= MOST_DOTS else ():
                    painter.drawEllipse(place, 2, 2)

    def _draw_axes(self, painter: QPainter, plot: QRectF, end: float) -> None:
        for level in (0, 0.5, 1) if plot.height() > 4 * TEXT else (0, 1):
            y = plot.bottom() - level * plot.height()
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), theme.colour("line"))
            label = QRectF(0, y - TEXT / 2, plot.left() - 5, TEXT)
            paint.draw_text(painter, label, self._height_words(level * self._top), "muted", 10, align=paint.RIGHT)
        below = QRectF(plot.left(), plot.bottom() + 2, plot.width() + 4, TEXT)
        paint.draw_text(painter, below, "0", "muted", 10)
        paint.draw_text(painter, below, f"{end:,} {self._unit}", "muted", 10, align=paint.RIGHT)


class DrawStrip(QWidget):
    """The chances end to end, and a pointer where the roll fell."""

    def __init__(self) -> None:
        super().__init__()
        self.chances: list[tuple[ActionStyle, float]] = []
        self.roll = 0.0
        self.setFixedHeight(20)

    def show_draw(self, chances: list[tuple[ActionStyle, float]], roll: float) -> None:
        self.chances, self.roll = chances, roll
        self.setAccessibleName(
            f"Each action has a slice of the line from 0 to 1, as wide as its chance. It rolled {roll:.3f}."
        )
        self.setToolTip(self.accessibleName())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            strip = QRectF(self.rect()).adjusted(4, 7, -4, 0)
            paint.draw_mix(painter, strip, self.chances)
            left = strip.left()
            for style, chance in self.chances:
                if (width := chance * strip.width()) > strip.height():
                    paint.draw_glyph(painter, QRectF(left, strip.top(), width, strip.height()), style)
                left += width
            tip = QPointF(strip.left() + self.roll * strip.width(), strip.top() + 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("text"))
            painter.drawPolygon([tip, tip + QPointF(-4, -8), tip + QPointF(4, -8)])
