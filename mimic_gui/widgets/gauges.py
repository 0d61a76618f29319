"""Drawing an axis as a bar. A dot is the companion's value, a ring the player's, and a diamond a new one."""

import math
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.data.axes import Axis

Marker = Literal["dot", "ring", "diamond"]
STEPS = 40
"""About how many steps a drag or the keys take from one end of an axis to the other."""


def ends(axis: Axis) -> tuple[float, float]:
    """What a bar covers. An axis that goes both ways has zero in its middle."""
    if axis.low < 0 < axis.high:
        return -(most := max(-axis.low, axis.high)), most
    return (axis.low, axis.high) if axis.low < axis.high else (axis.low - 1, axis.high + 1)


def share_of(axis: Axis, number: float) -> float:
    low, high = ends(axis)
    return min(max((number / 2 - low / 2) / (high / 2 - low / 2), 0.0), 1.0)


def step_of(axis: Axis) -> float:
    """A round step, of 1, 2 or 5 times a power of ten."""
    low, high = ends(axis)
    rough = high / STEPS - low / STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(each * power for each in (5, 2, 1) if each * power <= rough * 1.001)
    return max(step, 1.0) if axis.is_whole else step


def stepped(axis: Axis, number: float, steps: int = 0) -> float:
    """The nearest round number within the bar, moved on by some steps."""
    (low, high), step = ends(axis), step_of(axis)
    return axis.rounded(min(max((round(number / step) + steps) * step, low), high))


def number_at(axis: Axis, share: float) -> float:
    low, high = ends(axis)
    return stepped(axis, low * (1 - share) + high * share)


def draw_marker(painter: QPainter, at: QPointF, marker: Marker, size: float = 1.0) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.colour("text"), 1.3) if marker == "ring" else Qt.PenStyle.NoPen)
    painter.setBrush(
        Qt.BrushStyle.NoBrush if marker == "ring" else theme.colour("accent" if marker == "dot" else "warn")
    )
    if marker == "diamond":
        painter.drawPolygon([at + QPointF(x, y) * size for x, y in ((0, -6), (6, 0), (0, 6), (-6, 0))])
    else:
        painter.drawEllipse(at, *[size * (5.5 if marker == "ring" else 3.6)] * 2)


def point_on(track: QRectF, share: float) -> QPointF:
    """A track that is taller than it is wide runs upwards."""
    if track.height() > track.width():
        return QPointF(track.center().x(), track.bottom() - share * track.height())
    return QPointF(track.left() + share * track.width(), track.center().y())


def share_at(track: QRectF, point: QPointF) -> float:
    if track.height() > track.width():
        return min(max((track.bottom() - point.y()) / track.height(), 0.0), 1.0)
    return min(max((point.x() - track.left()) / track.width(), 0.0), 1.0)


def draw_bar(painter: QPainter, track: QRectF, axis: Axis, numbers: dict[Marker, float | None]) -> None:
    """A track with a notch at zero, filled from there to the dot."""
    paint.fill(painter, track, theme.colour("line"), 1.5)
    zero = point_on(track, share_of(axis, 0))
    across = QPointF(4, 0.5) if track.height() > track.width() else QPointF(0.5, 4)
    if ends(axis)[0] <= 0 <= ends(axis)[1]:
        painter.fillRect(QRectF(zero - across, zero + across), theme.colour("neutral"))
    if (own := numbers.get("dot")) is not None:
        filled = QRectF(zero, point_on(track, share_of(axis, own))).normalized().adjusted(-1.5, -1.5, 1.5, 1.5)
        paint.fill(painter, filled, theme.colour("accent"), 1.5)
    for marker, number in numbers.items():
        if number is not None:
            draw_marker(
                painter, point_on(track, share_of(axis, number)), marker, 0.75 if track.height() > track.width() else 1
            )
