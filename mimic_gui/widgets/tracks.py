"""Drawing an axis's curves and a button's presses along a lane, and the key to them."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from mimic_gui import theme
from mimic_gui.presenters.lanes import pixel_edges
from mimic_gui.presenters.part_lanes import Profile, Role, Track
from mimic_gui.widgets import gauges, paint
from mimica.data.axes import Axis
from mimica.data.schema import Floats

TONES: dict[Role, str] = {"player": "neutral", "companion": "accent", "in play": "warn"}
SMOOTHED_FROM = 3
"""With this many rows to a pixel, a line is their mean, and a faint band runs from their least to their greatest."""


def _by_pixel(track: Track, first: float, last: float, width: int) -> Profile:
    starts, ends = pixel_edges(first, last, width, len(track.values))
    if not (inside := ends > starts).any():
        return Profile(*[np.full(width, np.nan)] * 3)
    edges, places = np.unique(starts[inside], return_inverse=True)
    columns = np.full((3, width), np.nan)
    columns[:, inside] = np.array(track.profile(np.append(edges, ends[inside][-1])))[:, places]
    return Profile(*columns)


def _fill_columns(painter: QPainter, band: QRectF, tops: Floats, bottoms: Floats, tone: str, alpha: int = 255) -> None:
    """Fill each column of pixels between two heights, which are measured down from the band's top."""
    colour, ys = QColor(theme.colour(tone)), np.arange(max(math.ceil(band.height()), 1))[:, None] + 0.5
    colour.setAlpha(alpha)
    pixels = np.where((ys >= tops) & (ys <= bottoms), np.uint32(colour.rgba()), np.uint32(0))
    image = QImage(pixels.data, len(tops), len(ys), QImage.Format.Format_ARGB32)
    painter.drawImage(QRectF(band.left(), band.top(), len(tops), len(ys)), image)


def draw_curves(
    painter: QPainter, band: QRectF, axis: Axis, tracks: Sequence[Track], first: float, last: float
) -> None:
    """The player's values as an area from zero, and the companion's as a line over it."""
    width, (low, high) = int(band.width()), gauges.ends(axis)
    is_smoothed = last - first >= SMOOTHED_FROM * width

    def heights(numbers: Floats) -> Floats:
        ys: Floats = 1 + (band.height() - 2) * np.clip((high / 2 - numbers / 2) / (high / 2 - low / 2), 0, 1)
        return ys

    zero = float(heights(np.zeros(1))[0])
    painter.fillRect(QRectF(band.left(), band.top() + zero - 0.5, width, 1), theme.colour("line"))
    for track in tracks:
        mean, least, most = map(heights, _by_pixel(track, first, last, width))
        tone = TONES[track.role]
        if is_smoothed:
            _fill_columns(painter, band, most, least, tone, 50 if track.role == "player" else 34)
        if track.role == "player":
            _fill_columns(painter, band, np.minimum(mean, zero - 0.5), np.maximum(mean, zero + 0.5), tone)
        elif np.isfinite(mean).any():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            path = pg.arrayToQPath(band.left() + np.arange(width) + 0.5, band.top() + mean, connect="finite")
            painter.strokePath(path, _pen(track.role))


def _pen(role: Role) -> QPen:
    """One pixel wide, since Qt takes many times as long over a wider line."""
    dashes = Qt.PenStyle.DashLine if role == "in play" else Qt.PenStyle.SolidLine
    return QPen(theme.colour(TONES[role]), 1, dashes, j=Qt.PenJoinStyle.BevelJoin)


def draw_presses(painter: QPainter, band: QRectF, track: Track, first: float, last: float) -> None:
    """Lit while a button is pressed. Where many rows share a pixel, it is lit as high as their share."""
    share = _by_pixel(track, first, last, int(band.width())).mean
    tops = np.where(share > 0, np.minimum(band.height() * (1 - share), band.height() - 1), np.nan)
    tone = "muted" if track.role == "player" else TONES[track.role]
    _fill_columns(painter, band, tops, np.full(len(tops), band.height()), tone)


def draw_key(painter: QPainter, rect: QRectF, tracks: Sequence[tuple[Role, str]], size: int) -> QRectF:
    """Each track's mark and name. Returns the room that is left."""
    for role, name in tracks:
        if (width := min(paint.text_width(name, size), 13 * size) + 20) > rect.width():
            break
        left = QPointF(rect.left(), rect.center().y())
        if role == "player":
            paint.fill(painter, QRectF(left.x(), left.y() - 4, 14, 9), theme.colour(TONES[role]))
        else:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(_pen(role))
            painter.drawPolyline([left + QPointF(x, y) for x, y in ((0, 3), (5, -3), (9, 3), (14, -3))])
        paint.draw_text(painter, QRectF(left.x() + 19, rect.top(), width - 19, rect.height()), name, "muted", size)
        rect = rect.adjusted(width + 10, 0, 0, 0)
    return rect
