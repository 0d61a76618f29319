"""Lanes of actions over a plot of one feature, on one axis that pans and zooms."""

import bisect
import itertools
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from mimic_gui import theme
from mimic_gui.presenters.lanes import envelope, ticks
from mimic_gui.widgets.lanes_item import LaneScene, LanesItem
from mimic_gui.widgets.paint import shown, text_width, tooltip
from mimica.analysis.timeline import Timeline
from mimica.data.schema import Column
from mimica.data.wording import rounded, value_words

NAMES_WIDTH, WIDEST_NAMES = 84, 150
LANE_HEIGHT, AXIS_HEIGHT, CURVE_HEIGHT = 19, 17, 48
TALLEST_LANE = 60
FEWEST_ROWS = 8
TICK_PITCH = 110


class _TimeAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("bottom")
        self.timeline: Timeline | None = None
        self._words: dict[float, str] = {}

    def tickValues(self, first: float, last: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._words = ticks(self.timeline, first, last, max(int(pixels // TICK_PITCH), 1)) if self.timeline else {}
        return [(1, list(self._words))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._words[value] for value in values]


class TimelinePlot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """The lanes, the plotted feature and the cursor."""

    picked = Signal(int)
    """A row was clicked, or the cursor was dragged onto it."""
    part_picked = Signal(str)
    """A part's lane was clicked, or with a blank, one of whole actions."""
    scrolled = Signal(int)
    """The wheel was turned over the lanes' names, by this many lanes."""

    def __init__(self) -> None:
        super().__init__()
        self.setBackground(None)
        self.setAccessibleName("Timeline. Click to select, drag to pan, scroll to zoom")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.ci.setContentsMargins(0, 0, 4, 0)
        self.ci.setSpacing(0)
        self.length, self.names_width = 0, NAMES_WIDTH
        self.column: Column | None = None
        self._lane_names: list[str] = []
        self._values = np.array([])
        self.lanes, self.axis = LanesItem(), _TimeAxis()
        self.view, self.curve_view = (pg.ViewBox(enableMenu=False, defaultPadding=0) for _ in range(2))
        self.names, self.levels = pg.AxisItem("left"), pg.AxisItem("left")
        self.curve = pg.PlotCurveItem(connect="finite")
        self.cursors = [pg.InfiniteLine(movable=True) for _ in range(2)]
        for place, (axis, view, item) in enumerate(
            ((self.names, self.view, self.lanes), (self.levels, self.curve_view, self.curve))
        ):
            axis.linkToView(view)
            axis.setWidth(NAMES_WIDTH)
            view.setMouseEnabled(y=False)
            view.disableAutoRange()
            view.addItem(item)
            view.addItem(self.cursors[place])
            self.cursors[place].sigDragged.connect(self._dragged)
            self.addItem(axis, place, 0)
            self.addItem(view, place, 1)
        self.view.invertY()
        self.curve_view.setXLink(self.view)
        self.axis.linkToView(self.view)
        self.axis.setHeight(AXIS_HEIGHT)
        self.axis.setStyle(maxTickLevel=0)
        self.addItem(self.axis, 2, 1)
        for axis in (self.names, self.levels, self.axis):
            axis.setStyle(tickLength=0, tickAlpha=0, tickFont=theme.font(11), hideOverlappingLabels=False)
            axis.setPen(None)
        self.axis.setStyle(hideOverlappingLabels=12)
        self.view.sigXRangeChanged.connect(self._redraw_curve)
        self._zoomed = False
        self.view.sigRangeChangedManually.connect(self._note_zoom)
        self.view.sigResized.connect(self._redraw_curve)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_recording(self, timeline: Timeline, anew: bool, tail: int | None) -> None:
        """With a `tail`, the view keeps to that many of the last rows. Otherwise one that showed the end stretches.

        A width that the designer chose is kept.
        """
        (first, last), self._zoomed = self.view.viewRange()[0], self._zoomed and not anew
        showed_end = last >= self.length
        self.length, self.axis.timeline, self.axis.picture = len(timeline), timeline, None
        for view in (self.view, self.curve_view):
            view.setLimits(xMin=0, xMax=self.length, minXRange=min(FEWEST_ROWS, self.length))
        if tail:
            self.view.setXRange(max(self.length - (last - first if self._zoomed else tail), 0), self.length)
        elif anew or (showed_end and not self._zoomed):
            self.view.setXRange(0 if anew else first, self.length)

    def reset(self) -> None:
        self.axis.timeline = self.column = None
        self._scale_curve(None)

    def _note_zoom(self, *unused: object) -> None:
        self._zoomed = True

    def lanes_that_fit(self, has_curve: bool) -> float:
        """How many ordinary lanes there is room for, above the verdicts'."""
        return float(self.height() - AXIS_HEIGHT - CURVE_HEIGHT * has_curve) / LANE_HEIGHT - 1

    def show_scene(self, scene: LaneScene, column: Column | None, least: float) -> None:
        """It keeps room for at `least` this many ordinary lanes."""
        self.lanes.show_scene(scene)
        parts, total = (f"{'▸ ' * lane.is_picked}{lane.part.title}" for lane in scene.parts), scene.edges[-1]
        self._lane_names = [*(lane.name for lane in scene.lanes), *parts, "Verdicts"]
        names = [*scene.names, *(f"▸ {lane.part.title}" for lane in scene.parts)]
        self.view.setYRange(0, total)
        self.names_width = min(max([NAMES_WIDTH, *(int(text_width(name, 11)) + 10 for name in names)]), WIDEST_NAMES)
        for axis in (self.names, self.levels):
            axis.setWidth(self.names_width)
        # It stops short of the verdicts, or it would hide the one just given.
        self.cursors[0].setSpan(0, 1 - 1 / total)
        self.label_lanes()
        for axis in (self.names, self.levels, self.axis):
            axis.setTextPen(theme.colour("muted"))
        for cursor in self.cursors:
            cursor.setPen(theme.colour("text"), width=2)
            cursor.setHoverPen(theme.colour("accent"), width=3)
        self.curve.setPen(theme.colour("accent"))
        for item in (self.levels, self.curve_view):
            item.setVisible(column is not None)
        self.ci.layout.setRowMaximumHeight(0, total * (LANE_HEIGHT if column else TALLEST_LANE))
        self.ci.layout.setRowMinimumHeight(0, min(total, least + 1) * LANE_HEIGHT)
        self.ci.layout.setRowMaximumHeight(1, 10_000 if column else 0)
        self.setMinimumHeight(round((least + 1) * LANE_HEIGHT) + AXIS_HEIGHT + (CURVE_HEIGHT if column else 0))
        if column is not self.column:
            self.column = column
            self._scale_curve(column)

    def label_lanes(self) -> None:
        names = (_short(shown(name), self.names_width) for name in self._lane_names)
        edges = self.lanes.scene_shown.edges if self.lanes.scene_shown else []
        middles = ((top + bottom) / 2 for top, bottom in itertools.pairwise(edges))
        self.names.setTicks([list(zip(middles, names, strict=False))])

    def _scale_curve(self, column: Column | None) -> None:
        if column is None:
            self._values = np.array([])
            return
        self._values = np.where(column.missing() | np.isinf(column.data), np.nan, column.data)
        known = self._values[~np.isnan(self._values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
        values = column.feature.values
        if column.is_number:
            levels = [(level, rounded(level)) for level in {low, high}]
        else:
            codes = range(len(values)) if len(values) <= 3 else {int(low), int(high)}
            levels = [(code, _short(values[code], self.names_width)) for code in codes]
        self.levels.setTicks([levels])
        margin = (high / 2 - low / 2) * 0.36 or 1
        self.curve_view.setYRange(max(low - margin, -1e300), min(high + margin, 1e300))
        self._redraw_curve()

    def _redraw_curve(self, *unused: object) -> None:
        first, last = self.view.viewRange()[0]
        self.curve.setData(*envelope(self._values, first, last, max(int(self.view.width()), 1)))

    def show_cursor(self, row: int | None, follow: bool) -> None:
        for cursor in self.cursors:
            cursor.setVisible(row is not None)
            if row is not None and not cursor.moving:
                cursor.setValue(row + 0.5)
        first, last = self.view.viewRange()[0]
        if follow and row is not None and not first <= row + 0.5 <= last:
            self.view.translateBy(x=row + 0.5 - (first + last) / 2)

    def zoom(self, factor: float) -> None:
        self._zoomed = True
        self.view.scaleBy(x=1 / factor, center=QPointF(self.cursors[0].value(), 0))

    def show_all(self) -> None:
        self._zoomed = False
        self.view.setXRange(0, self.length)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        scene, words = self.lanes.scene_shown, []
        if scene and self.axis.timeline and event.pos().x() >= self.names_width:
            row = self._row_at(self.view.mapSceneToView(self.mapToScene(event.pos())).x())
            words = [self.axis.timeline.when(row)]
            words += [
                f"{each.name}: {scene.styles[each.codes[row]].label}" for each in scene.lanes if each.codes[row] >= 0
            ]
            words += [lane.words_at(row) for lane in scene.parts]
            words += [f"{self.column.name}: {value_words(self.column.value(row))}"] if self.column else []
        elif scene:
            place = bisect.bisect_right(scene.edges, self.view.mapSceneToView(self.mapToScene(event.pos())).y()) - 1
            words = [scene.lanes[place].tip] if 0 <= place < len(scene.lanes) else []
        QToolTip.showText(event.globalPos(), tooltip("\n".join(words)), self)
        return True

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.position().x() < self.names_width and self.lanes.scene_shown and self.lanes.scene_shown.parts:
            self.scrolled.emit(-int(np.sign(event.angleDelta().y())))
        else:
            super().wheelEvent(event)

    def _row_at(self, x: float) -> int:
        return min(max(int(x), 0), self.length - 1)

    def _dragged(self, cursor: Any) -> None:
        self.picked.emit(self._row_at(cursor.value()))

    def _clicked(self, event: Any) -> None:
        scene, point = self.lanes.scene_shown, self.view.mapSceneToView(event.scenePos())
        if scene is None or event.button() != Qt.MouseButton.LeftButton:
            return
        row, lane = self._row_at(point.x()), bisect.bisect_right(scene.edges, point.y()) - 1
        part = scene.parts[lane - len(scene.lanes)] if len(scene.lanes) <= lane < len(scene.names) else None
        if 0 <= lane < len(scene.names):
            self.part_picked.emit(part.part.name if part else "")
        if event.scenePos().x() < self.names_width:
            return
        reach = 8 * self.view.viewPixelSize()[0]
        if 0 <= lane < len(scene.lanes) and (own := scene.lanes[lane].rows) is not None:
            row = int(own[max(int(np.searchsorted(own, row, side="right")) - 1, 0)])
        elif part:
            row = part.row_at(row, is_lower=point.y() - scene.edges[lane] > part.height / 2)
        elif lane == len(scene.names):
            marked = [*(at for at, _, _ in scene.verdicts), *scene.bookmarks]
            near = [at for at in marked if abs(at + 0.5 - point.x()) <= reach]
            row = min(near, key=lambda at: abs(at - row), default=row)
        self.picked.emit(row)


def _short(text: str, width: int) -> str:
    return QFontMetrics(theme.font(11)).elidedText(text, Qt.TextElideMode.ElideMiddle, width - 8)
