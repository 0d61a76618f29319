"""The game's picture, and the keys that are held."""

from collections.abc import Collection

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimic_gui.widgets.game_screen import physical_key


class View(QWidget):
    pressed = Signal()
    """One of the game's own keys has gone down."""

    def __init__(self, keys: Collection[str]) -> None:
        super().__init__()
        self.image, self.text = QImage(), ""
        """The text is for a game that cannot draw itself."""
        self.keys, self._held = keys, dict[int, str]()
        self._tapped: list[str] = []
        """A key that goes down and up between two steps still counts."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 200)
        self.setAccessibleName("The game")

    def take_keys(self) -> list[str]:
        """For the next step, with the latest last."""
        keys, self._tapped = [*self._held.values(), *self._tapped], []
        return keys

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and (key := QKeySequence(event.key()).toString()) in self.keys:
            self._held[physical_key(event)] = key
            self._tapped.append(key)
            self.pressed.emit()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._held.pop(physical_key(event), None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held, self._tapped = {}, []

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("window"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            paint.draw_picture(painter, QRectF(self.rect()), self.image)
            painter.setPen(theme.colour("text"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text)
