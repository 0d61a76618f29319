"""The game's picture, and the keys and the mouse that play it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.games.shooter.world import Controls

Key = Qt.Key
PLAYING_KEYS = ("W", "A", "S", "D", "Q", "Space", "Left", "Right", "Up", "Down")
TURN, SLOW_TURN, SLOW_TICS, DEGREES_A_PIXEL = 6.0, 2.0, 5, 0.35
"""A key turns slowly at first, so that a tap can aim."""


class View(QWidget):
    """Shows the shooter's picture, and turns keys and the mouse into its controls."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._held: set[int] = set()
        self._tapped: set[int] = set()
        """A key that goes down and up between two tics still counts."""
        self._dragged, self._last_x, self._turning, self._is_clicked = 0.0, 0.0, 0, False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 240)
        self.setAccessibleName("The game")

    def controls(self) -> Controls:
        """For the next tic."""
        keys, dragged = self._held | self._tapped, self._dragged

        def way(more: tuple[Key, ...], less: tuple[Key, ...]) -> int:
            return any(key in keys for key in more) - any(key in keys for key in less)

        turn = way((Key.Key_Left,), (Key.Key_Right,))
        self._turning = self._turning + 1 if turn else 0
        wants_weapon, self._tapped, self._dragged = Key.Key_Q in self._tapped, set(), 0.0
        return Controls(
            way((Key.Key_W, Key.Key_Up), (Key.Key_S, Key.Key_Down)),
            way((Key.Key_D,), (Key.Key_A,)),
            turn * (TURN if self._turning > SLOW_TICS else SLOW_TURN) - DEGREES_A_PIXEL * dragged,
            Key.Key_Space in keys or self._is_clicked,
            wants_weapon,
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._held.add(event.key())
            self._tapped.add(event.key())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._held.discard(event.key())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held, self._is_clicked = set(), False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_x, self._is_clicked = event.position().x(), bool(event.buttons() & Qt.MouseButton.LeftButton)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragged, self._last_x = self._dragged + event.position().x() - self._last_x, event.position().x()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("window"))
            paint.draw_picture(painter, QRectF(self.rect()), self.image)
