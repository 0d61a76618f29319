"""A widget that draws itself at any scale, so that a room sees what the window shows."""

import contextlib
from collections.abc import Callable, Iterator

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint


class ScaledWidget(QWidget):
    """A widget that paints in its own units, multiplied by `zoom`."""

    def __init__(self) -> None:
        super().__init__()
        self.zoom = 1.0
        self._kept: tuple[object, QPixmap] = None, QPixmap()

    @property
    def area(self) -> QRectF:
        """In the units that it draws in."""
        return QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)

    @contextlib.contextmanager
    def painting(self) -> Iterator[QPainter]:
        with QPainter(self) as painter:
            painter.scale(self.zoom, self.zoom)
            yield painter

    def draw_cached(self, painter: QPainter, of: object, draw: Callable[[QPainter], None]) -> None:
        """Draw through a cached pixmap, which is made again only when `of` changes."""
        if paint.is_vector(painter):
            draw(painter)
            return
        if (key := (of, self.size(), self.zoom, self.devicePixelRatioF(), theme.colour("window"))) != self._kept[0]:
            picture = QPixmap(self.size() * self.devicePixelRatioF())
            picture.setDevicePixelRatio(self.devicePixelRatioF() * self.zoom)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as own:
                draw(own)
            self._kept = key, picture
        painter.drawPixmap(0, 0, self._kept[1])

    def reset(self) -> None:
        self._kept = None, QPixmap()
