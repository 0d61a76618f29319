"""The picture of a game that runs in another process, and the keys and clicks for it."""

from PySide6.QtCore import QEvent, QKeyCombination, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.game_link import Key, Mouse, Picture
from mimic_gui.widgets import paint

NOTICE_HEIGHT = 64


def physical_key(event: QKeyEvent) -> int:
    """The same for a press and its release, though Shift makes 1 into !. Where there are no scan codes, it is not."""
    return -event.nativeScanCode() if event.nativeScanCode() > 1 else event.key()


class GameScreen(QWidget):
    """While it has the keyboard, the game's own keys go to the game, and the others still run Mimic's commands."""

    used = Signal(object)
    """With a `Key` or a `Mouse`."""
    changed = Signal()
    """Its size, or whether it has the keyboard."""
    left = Signal()
    """Esc was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.image, self.notice = QImage(), ("", "")
        """With a notice, which has a headline and a line below it, it shows just the board and takes no input."""
        self._down: dict[int, Key] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleName("The game")

    def show_picture(self, picture: Picture | None, image: QImage) -> None:
        self.picture, self.image = picture, image
        self.update()

    def show_notice(self, headline: str, detail: str) -> None:
        if (headline, detail) != self.notice:
            self.notice = headline, detail
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus if headline else Qt.FocusPolicy.StrongFocus)
            self.update()

    def _target(self, picture: Picture) -> QRectF:
        """Where the picture is drawn: at its own size, unless the game cannot be made small enough."""
        size = self.image.size().toSizeF() / picture.ratio
        if size.width() > self.width() + 1 or size.height() > self.height() + 1:
            size.scale(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(max(self.width() - size.width(), 0) // 2, 0), size)

    def _key_of(self, event: QKeyEvent) -> Key | None:
        """The key, if the game uses it. It makes no difference whether it needs Shift or is on the keypad."""
        key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else Qt.Key(event.key())
        modifiers = event.modifiers() & ~(Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier)
        if self.picture and QKeySequence(QKeyCombination(modifiers, key)).toString() in self.picture.keys:
            return Key(key.value, modifiers.value, True, event.isAutoRepeat())
        return None

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QKeyEvent) and not self.notice[0] and self._take_key(event):
            event.accept()
            return True
        if isinstance(event, QMouseEvent) and self.picture and not self.notice[0]:
            target = self._target(self.picture)
            at = (event.position() - target.topLeft()) * (self.picture.width / self.picture.ratio / target.width())
            self.used.emit(Mouse(kind.value, at.x(), at.y(), event.button().value, event.buttons().value))
            return True
        if kind in (QEvent.Type.FocusIn, QEvent.Type.FocusOut, QEvent.Type.Resize):
            self.changed.emit()
        # The right button is the game's.
        return kind == QEvent.Type.ContextMenu or super().event(event)

    def _take_key(self, event: QKeyEvent) -> bool:
        if event.type() == QEvent.Type.KeyRelease:
            # Ctrl or Alt may have gone down since the key did.
            if not event.isAutoRepeat() and (held := self._down.pop(physical_key(event), None)):
                self.used.emit(Key(held.key, held.modifiers, False, False))
            return True
        key, is_escape = self._key_of(event), event.key() == Qt.Key.Key_Escape
        if event.type() == QEvent.Type.KeyPress and key:
            self._down[physical_key(event)] = key
            self.used.emit(key)
        elif event.type() == QEvent.Type.KeyPress and is_escape:
            self.left.emit()
        return bool(key) or is_escape

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self.picture is None:
                paint.draw_text(painter, area, "Starting the game…", "muted", 14, align=paint.CENTRE)
            elif self.notice[0]:
                paint.fill(painter, box := QRectF(0, 0, area.width(), NOTICE_HEIGHT), theme.colour("selected"), 6)
                paint.draw_text(painter, box.adjusted(8, 6, -8, -30), self.notice[0], "text", 18, True, paint.CENTRE)
                paint.draw_text(painter, box.adjusted(8, 34, -8, -6), self.notice[1], align=paint.CENTRE)
                below = area.adjusted(0, NOTICE_HEIGHT + 6, 0, 0)
                paint.fill(painter, below, self.image.pixelColor(0, 0), 6)
                paint.draw_picture(painter, below, self.image.copy(*self.picture.board))
            else:
                painter.drawImage(self._target(self.picture), self.image)
