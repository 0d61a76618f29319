"""Running a game's window off the screen, for Mimic's window to show."""

import contextlib
import os
import queue
import sys
import threading

import msgspec
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer, Signal, qInstallMessageHandler
from PySide6.QtGui import QFocusEvent, QImage, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from mimic_gui.game_link import PICTURE_MARK, Input, Key, Mouse, Picture, Room
from mimic_gui.games.frame import GameFrame
from mimic_gui.process import listen_to_parent

PICTURE_MS = 30
PLAIN = Qt.KeyboardModifier.NoModifier


def _warn(kind: object, context: object, message: str) -> None:
    """Off the screen, Qt always says that it cannot tell a window manager the window's least size."""
    if "propagateSizeHints" not in message:
        print(message, file=sys.stderr)


class InsideMimic(QObject):
    """Sends a game's pictures as fast as Mimic's window takes them, and gives the game its keys and clicks."""

    _heard = Signal(object)
    _dismissed = Signal()

    def __init__(self) -> None:
        """Make it before the game, whose own printing then goes to standard error and cannot spoil a picture."""
        super().__init__()
        self._pipe = open(os.dup(sys.stdout.fileno()), "wb")  # noqa: SIM115
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        qInstallMessageHandler(_warn)
        self._outbox: queue.SimpleQueue[tuple[bytes, QImage]] = queue.SimpleQueue()
        self._sent: tuple[Picture, QImage] | None = None
        self._is_awaited = False
        self._pressed: QWidget | None = None

    def show(self, game: GameFrame) -> None:
        self._game = game
        game.move_inside(self.say)
        game.show()
        self._heard.connect(self._take)
        self._dismissed.connect(game.close)
        self._timer = QTimer(self, interval=PICTURE_MS)
        self._timer.timeout.connect(self._send_picture)
        self._timer.start()
        decoder = msgspec.json.Decoder(Input)
        listen_to_parent(lambda line: self._heard.emit(decoder.decode(line)), self._dismissed.emit)
        threading.Thread(target=self._write, daemon=True).start()

    def say(self, line: str) -> None:
        self._outbox.put((f"{line}\n".encode(), QImage()))

    def _write(self) -> None:
        """On a thread, so that a busy window never holds up the game."""
        with contextlib.suppress(OSError):
            while True:
                line, image = self._outbox.get()
                self._pipe.write(line)
                self._pipe.write(b"" if image.isNull() else image.constBits())
                self._pipe.flush()

    def _send_picture(self) -> None:
        if not self._is_awaited:
            return
        game = self._game
        image = game.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        ratio, board = image.devicePixelRatio(), game.board()
        corner = board.topLeft() * ratio
        place = corner.x(), corner.y(), int(board.width() * ratio), int(board.height() * ratio)
        picture = Picture(image.width(), image.height(), ratio, place, game.windowTitle(), game.keys(), game.wants_keys)
        if (picture, image) != self._sent:
            self._sent, self._is_awaited = (picture, image), False
            self._outbox.put((PICTURE_MARK + msgspec.json.encode(picture) + b"\n", image))

    def _take(self, message: Input) -> None:
        if isinstance(message, Room):
            self._fit(message)
        elif isinstance(message, Key):
            self._press(message)
        else:
            self._point(message)

    def _fit(self, room: Room) -> None:
        game = self._game
        if game.has_keyboard and not room.has_keyboard and (focused := game.focusWidget()):
            QApplication.sendEvent(focused, QFocusEvent(QEvent.Type.FocusOut))
        game.room, self._is_awaited = room, not room.is_held
        game.resize(room.width, room.height)

    def _press(self, key: Key) -> None:
        kind = QEvent.Type.KeyPress if key.is_down else QEvent.Type.KeyRelease
        event = QKeyEvent(kind, key.key, Qt.KeyboardModifier(key.modifiers), "", key.is_repeat)
        pressed = QKeySequence(event.keyCombination())
        if action := next((each for each in self._game.actions() if each.shortcut() == pressed), None):
            if key.is_down and (action.autoRepeat() or not key.is_repeat):
                action.trigger()
        elif focused := self._game.focusWidget():
            QApplication.sendEvent(focused, event)

    def _point(self, mouse: Mouse) -> None:
        """A drag stays with the widget that it began on."""
        at, buttons = QPointF(mouse.x, mouse.y), Qt.MouseButton(mouse.buttons)
        target = self._pressed or self._game.childAt(at.toPoint())
        self._pressed = target if mouse.buttons else None
        if target:
            within, button = target.mapFrom(self._game, at), Qt.MouseButton(mouse.button)
            QApplication.sendEvent(target, QMouseEvent(QEvent.Type(mouse.kind), within, at, button, buttons, PLAIN))
