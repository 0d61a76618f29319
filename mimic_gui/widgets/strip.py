"""A timeline with nothing to operate: lanes, their names, a cursor and the key to the colours."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimic_gui.widgets.lanes_item import LaneScene, draw_lanes
from mimic_gui.widgets.legend import draw_legend
from mimic_gui.widgets.scaled import ScaledWidget
from mimic_gui.widgets.tracks import draw_key
from mimica.presentation.action_styles import ActionStyle

SIZE, LEGEND, WIDEST_NAMES = 13, 22, 220


class Strip(ScaledWidget):
    """A fixed picture of some lanes, on which a click picks a row."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.scene: LaneScene | None = None
        self.place: int | None = None
        self._first, self._last_name = 0, ""
        self._legend: Sequence[ActionStyle] = ()
        self.setAccessibleName(name)

    def show_scene(self, scene: LaneScene, legend: Sequence[ActionStyle], last_name: str, first: int = 0) -> None:
        """`last_name` is that of the band of marks, and `first` is the first row in view."""
        self.scene, self._legend, self._last_name, self._first = scene, legend, last_name, first
        self.update()

    def show_cursor(self, place: int | None) -> None:
        self.place = place
        self.update()

    def reset(self) -> None:
        super().reset()
        self.scene = None

    def sizeHint(self) -> QSize:
        return QSize(400, 110)

    def _names(self, scene: LaneScene) -> list[str]:
        return [*scene.names, self._last_name]

    def _band(self, scene: LaneScene) -> QRectF:
        names = min(max(paint.text_width(name, SIZE) for name in self._names(scene)), WIDEST_NAMES)
        return self.area.adjusted(names + 10, 0, 0, -LEGEND)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (scene := self.scene) and event.button() == Qt.MouseButton.LeftButton:
            band = self._band(scene)
            if (share := (event.position().x() / self.zoom - band.left()) / band.width()) >= 0:
                self.picked.emit(min(self._first + int(share * (scene.length - self._first)), scene.length - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (scene := self.scene):
            return
        with self.painting() as painter:
            self.draw_cached(painter, (scene, self._first), lambda own: self._draw(own, scene))
            if self.place is not None and self.place >= self._first:
                band = self._band(scene)
                x = band.left() + (self.place + 0.5 - self._first) / (scene.length - self._first) * band.width()
                height = band.height() * scene.edges[-2] / scene.edges[-1]
                painter.fillRect(QRectF(min(x, band.right() - 1) - 1, 0, 2, height), theme.colour("text"))

    def _draw(self, painter: QPainter, scene: LaneScene) -> None:
        band, names = self._band(scene), self._names(scene)
        pitch = band.height() / scene.edges[-1]
        for name, top, bottom in zip(names, scene.edges, scene.edges[1:], strict=False):
            rect = QRectF(0, top * pitch, band.left() - 8, (bottom - top) * pitch)
            paint.draw_text(painter, rect, name, "muted", max(min(SIZE, int(pitch) - 2), 6), keep_end=True)
        foot = draw_key(painter, QRectF(band.left(), band.bottom() + 2, band.width(), LEGEND - 2), scene.key, SIZE)
        draw_legend(painter, foot, self._legend, SIZE)
        painter.save()
        painter.setClipRect(band)
        painter.translate(band.topLeft())
        draw_lanes(painter, scene, self._first, scene.length, int(band.width()), int(band.height()))
        painter.restore()
