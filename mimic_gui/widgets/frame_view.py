"""One of the game's pictures, or why there is none."""

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimic_gui.widgets.scaled import ScaledWidget
from mimica.pictures.decoding import Frame
from mimica.util.errors import MimicError

PATIENCE_MS = 200
"""How long the last picture stays as it is while the next is read. After that it fades, so as not to be mistaken."""


def image_of(frame: Frame) -> QImage:
    height, width, _ = frame.pixels.shape
    return QImage(frame.pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


class FrameView(ScaledWidget):
    """Draws a picture as large as fits."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.image, self.words, self._name = QImage(), "", name
        self.shown: Frame | MimicError | None = None
        self._is_late = False
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._fade)

    def show_loaded(self, loaded: Frame | MimicError | None) -> None:
        if loaded is not self.shown:
            self.image = image_of(loaded) if isinstance(loaded, Frame) else QImage()
        self.shown, self.words, self._is_late = loaded, str(loaded) if isinstance(loaded, MimicError) else "", False
        self._patience.stop()
        self.setAccessibleName(self.words or self._name)
        self.update()

    def show_waiting(self) -> None:
        if not (self._patience.isActive() or self._is_late):
            self._patience.start()

    def _fade(self) -> None:
        self._is_late = True
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(140, 90)

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            paint.fill(painter, self.area, theme.colour("window"), 5)
            if not self.image.isNull():
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.setOpacity(0.25 if self._is_late else 1)
                paint.draw_picture(painter, self.area, self.image)
                painter.setOpacity(1)
            painter.setFont(theme.font())
            painter.setPen(theme.colour("text" if self._is_late else "muted"))
            words = "Reading the picture…" if self._is_late else paint.shown(self.words)
            painter.drawText(QRectF(self.area).adjusted(12, 4, -12, -4), paint.CENTRE | Qt.TextFlag.TextWordWrap, words)
