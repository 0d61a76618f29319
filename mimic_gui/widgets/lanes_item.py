"""The timeline's lanes, as one picture that is rebuilt for the rows in view."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPen

from mimic_gui import theme
from mimic_gui.presenters.lanes import Lane, lane_picture, pixel_columns, pixel_edges, runs_in_view
from mimic_gui.presenters.part_lanes import PartLane, Role
from mimic_gui.widgets import paint
from mimic_gui.widgets.tracks import draw_curves, draw_presses
from mimica.data.action_shape import PartKind
from mimica.data.schema import Ints
from mimica.presentation.action_styles import ActionStyle

PIXELS_PER_RUN = 4
"""With less room than this, runs are no longer drawn one by one."""


@dataclass(frozen=True, eq=False)
class LaneScene:
    """The lanes and marks to draw."""

    length: int
    lanes: Sequence[Lane]
    styles: Sequence[ActionStyle]
    """By action code."""
    verdicts: Sequence[tuple[int, str, str]]
    """Row, sign and tone. They take one more lane, under the others."""
    highlight: Ints
    bookmarks: Sequence[int] = ()
    highlight_fills_lane: bool = False
    parts: Sequence[PartLane] = ()
    """They go between the lanes and the verdicts."""

    @property
    def names(self) -> list[str]:
        return [*(lane.name for lane in self.lanes), *(lane.part.title for lane in self.parts)]

    @property
    def edges(self) -> list[float]:
        """Where each lane begins, and where the verdicts' ends, in the heights of an ordinary lane."""
        return list(itertools.accumulate([*[1.0] * len(self.lanes), *(p.height for p in self.parts), 1.0], initial=0.0))

    @property
    def key(self) -> list[tuple[Role, str]]:
        """What the parts' tracks are."""
        return list(dict.fromkeys((track.role, track.name) for lane in self.parts for track in lane.tracks))


class LanesItem(pg.GraphicsObject):  # type: ignore[misc]
    """Paints a `LaneScene` in a pyqtgraph view, from a cached image."""

    def __init__(self) -> None:
        super().__init__()
        self.scene_shown: LaneScene | None = None
        self._key: Any = None
        self._picture = QImage()

    def show_scene(self, scene: LaneScene) -> None:
        self.prepareGeometryChange()
        self.scene_shown = scene
        self.update()

    def boundingRect(self) -> QRectF:
        scene = self.scene_shown
        return QRectF(0, 0, scene.length, scene.edges[-1]) if scene else QRectF()

    def paint(self, painter: QPainter, *unused: object) -> None:
        box, scene = self.getViewBox(), self.scene_shown
        if scene is None:
            return
        target = painter.transform().mapRect(box.viewRect()).toRect()
        first, last = box.viewRange()[0]
        if paint.is_vector(painter):
            painter.resetTransform()
            painter.translate(target.topLeft())
            draw_lanes(painter, scene, first, last, target.width(), target.height())
            return
        ratio = painter.device().devicePixelRatioF()
        key = (scene, tuple(box.viewRange()[0]), target.size(), ratio, theme.colour("panel"))
        if key != self._key and not target.isEmpty():
            self._key, self._picture = key, QImage(target.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as own:
                draw_lanes(own, scene, first, last, target.width(), target.height())
        painter.resetTransform()
        painter.drawImage(target.topLeft(), self._picture)


def draw_lanes(painter: QPainter, scene: LaneScene, first: float, last: float, width: int, height: int) -> None:
    pitch, scale = height / scene.edges[-1], width / (last - first)
    in_view = _runs_of(scene.lanes, first, last, width)
    for place, (lane, runs) in enumerate(zip(scene.lanes, in_view, strict=True)):
        band = QRectF(0, round(place * pitch) + 2, width, round(pitch) - 4)
        paint.fill(painter, band, theme.colour("window"), 3)
        _draw_actions(painter, band, lane, runs, scene.styles, first, last)
        hatching = QBrush(theme.colour("window"), Qt.BrushStyle.Dense3Pattern)
        for start, end, muted in (
            () if lane.muted is None else runs_in_view(lane.muted.view(np.int8), first, last, width) or ()
        ):
            if muted:
                painter.fillRect(
                    QRectF((start - first) * scale, band.top(), (end - start) * scale, band.height()), hatching
                )
        if len(episodes := [row for row in lane.episodes if first < row < last]) < width / 20:
            for row in episodes:
                painter.fillRect(QRectF((row - first) * scale - 2, band.top(), 4, band.height()), theme.colour("panel"))
                painter.fillRect(QRectF((row - first) * scale - 0.5, band.top() - 2, 1, pitch), theme.colour("muted"))
    for part, edge in zip(scene.parts, scene.edges[len(scene.lanes) :], strict=False):
        _draw_part(
            painter, QRectF(0, round(edge * pitch) + 1, width, round(part.height * pitch) - 2), part, first, last
        )
    band = QRectF(0, round(scene.edges[-2] * pitch) + 1, width, round(pitch) - 2)
    paint.fill(painter, band, theme.colour("window"), 3)
    depth = band.height() if scene.highlight_fills_lane else 4
    for x in pixel_columns(scene.highlight, first, last, width).tolist():
        painter.fillRect(QRectF(x, band.top(), max(scale + 1, 2), depth), theme.colour("accent"))
    for x in ((row + 0.5 - first) * scale for row in scene.bookmarks if first - 1 < row < last):
        top, foot = QPointF(min(max(x, 4), width - 4), band.top() + 1), min(band.height() - 2, 12)
        corners = ((-4, 0), (4, 0), (4, foot), (0, foot - 4), (-4, foot))
        painter.setBrush(theme.colour("warn"))
        painter.drawPolygon([top + QPointF(*corner) for corner in corners])
    for row, sign, tone in scene.verdicts:
        x = min(max((row + 0.5 - first) * scale, 6), width - 6)
        if first - 1 < row < last:
            paint.draw_text(
                painter, QRectF(x - 8, band.top() + 1, 16, band.height()), sign, tone, 12, True, paint.CENTRE
            )


def _runs_of(lanes: Sequence[Lane], first: float, last: float, width: int) -> list[list[tuple[int, int, int]] | None]:
    in_view = [runs_in_view(lane.codes, first, last, width // PIXELS_PER_RUN) for lane in lanes]
    # Lanes that were drawn in two ways would look unlike where they are the same.
    return [None] * len(in_view) if any(runs is None for runs in in_view) else in_view


def _draw_actions(
    painter: QPainter,
    band: QRectF,
    lane: Lane,
    runs: list[tuple[int, int, int]] | None,
    styles: Sequence[ActionStyle],
    first: float,
    last: float,
) -> None:
    if runs is None:
        _draw_crowded(painter, band, lane, styles, first, last)
    scale = band.width() / (last - first)
    for start, end, code in runs or ():
        if code >= 0:
            left, right = max((start - first) * scale, -4), min((end - first) * scale, band.width() + 4)
            paint.draw_run(painter, QRectF(left, band.top(), right - left, band.height()), styles[code])


def _draw_part(painter: QPainter, band: QRectF, lane: PartLane, first: float, last: float) -> None:
    paint.fill(painter, band, theme.colour("window"), 3)
    if lane.part.axis:
        draw_curves(painter, band, lane.part.axis, lane.tracks, first, last)
    choices = [track.as_lane for track in lane.tracks if lane.part.kind is PartKind.CHOICE]
    in_view = _runs_of(choices, first, last, int(band.width()))
    pitch = (band.height() - 1) // max(len(lane.tracks), 2)
    for place, track in enumerate(() if lane.part.axis else lane.tracks):
        own = QRectF(0, band.top() + 1 + place * pitch, band.width(), pitch - 1)
        if lane.part.kind is PartKind.BUTTON:
            draw_presses(painter, own, track, first, last)
        else:
            _draw_actions(painter, own, track.as_lane, in_view[place], lane.styles, first, last)
    if lane.is_picked:
        painter.setPen(QPen(theme.colour("muted"), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(band.adjusted(0.5, -0.5, -0.5, 0.5), 3, 3)


def _draw_crowded(
    painter: QPainter, band: QRectF, lane: Lane, styles: Sequence[ActionStyle], first: float, last: float
) -> None:
    width, height = int(band.width()), max(int(band.height()), 1)
    codes = lane_picture(lane, pixel_edges(first, last, width, len(lane.codes)), height)
    pixels = np.array([*(theme.action_colour(style.place).rgba() for style in styles), 0], np.uint32).take(codes)
    painter.drawImage(band, QImage(pixels.data, width, height, QImage.Format.Format_ARGB32))
