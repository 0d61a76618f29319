"""This state against its neighbours: one line each, across a few features."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from mimic_gui import theme
from mimic_gui.panels.neighbours.presenter import Axis
from mimic_gui.widgets import paint
from mimica.presentation.action_styles import ActionStyle

TEXT_HEIGHT = 15


class NeighbourPlot(QWidget):
    """A parallel-coordinates plot."""

    def __init__(self) -> None:
        super().__init__()
        self.axes: list[Axis] = []
        self.styles: list[ActionStyle] = []
        self.setAccessibleName("This state against its neighbours")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(58)

    def show_axes(self, axes: list[Axis], styles: list[ActionStyle]) -> None:
        self.axes, self.styles = axes, styles
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (axes := self.axes):
            axis = axes[min(event.pos().x() * len(axes) // self.width(), len(axes) - 1)]
            QToolTip.showText(event.globalPos(), paint.tooltip(axis.tip), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (axes := self.axes):
            with QPainter(self) as painter:
                words = "They are all in the same state as this one." if self.styles else "It has no pairs to look in."
                paint.draw_text(painter, QRectF(self.rect()), words, "muted", align=paint.CENTRE)
            return
        pitch, top, bottom = self.width() / len(axes), TEXT_HEIGHT + 5, self.height() - TEXT_HEIGHT - 4
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            caption = "This state (thick line) against each, by feature"
            paint.draw_text(painter, QRectF(4, 0, self.width() - 4, TEXT_HEIGHT), caption, "muted", 11)
            for place, axis in enumerate(axes):
                painter.fillRect(
                    QRectF((place + 0.5) * pitch - 0.5, top - 2, 1, bottom - top + 4), theme.colour("line")
                )
                name = QRectF(place * pitch + 2, self.height() - TEXT_HEIGHT, pitch - 4, TEXT_HEIGHT)
                paint.draw_text(painter, name, axis.name, "muted", 10, align=paint.CENTRE, keep_end=not axis.is_sum)
            colours = [theme.colour("text"), *(theme.action_colour(style.place) for style in self.styles)]
            # This state goes first, so that a neighbour that matches it shows as a thread along it.
            for line, colour in enumerate(colours):
                heights = (axis.heights[line] for axis in axes)
                points = [
                    None if height is None else QPointF((place + 0.5) * pitch, bottom - height * (bottom - top))
                    for place, height in enumerate(heights)
                ]
                _draw_line(painter, points, colour, 1.2 if line else 3.5)


def _draw_line(painter: QPainter, points: list[QPointF | None], colour: QColor, width: float) -> None:
    painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.setBrush(colour)
    for start, end in zip(points, [*points[1:], None], strict=True):
        if start is not None:
            painter.drawEllipse(start, 1.5, 1.5)
            if end is not None:
                painter.drawLine(start, end)
