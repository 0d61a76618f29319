"""What the games' windows share: keys with buttons, pausing, and being shown inside Mimic's window."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from mimic_gui import theme
from mimic_gui.game_link import Room
from mimic_gui.widgets.layouts import column, framed, stretched
from mimica.client import Client


class GameFrame(QWidget):
    """The base of the games' windows, which runs their frame timer."""

    def __init__(self, mimic: Client) -> None:
        super().__init__()
        theme.apply("dark")
        self.mimic, self.paused = mimic, False
        self.buttons: dict[str, QPushButton] = {}
        self.timer, self._clock = QTimer(self), QElapsedTimer()
        self.room: Room | None = None
        """Its place in Mimic's window, unless it has a window of its own."""

    def refresh(self) -> None:
        raise NotImplementedError

    def _frame(self, elapsed: float) -> None:
        """With the seconds since the last one."""
        raise NotImplementedError

    def _start(self, frame_ms: int) -> None:
        self.timer.timeout.connect(self._tick)
        self._clock.start()
        self.timer.start(frame_ms)
        self.refresh()

    def _tick(self) -> None:
        elapsed = self._clock.restart() / 1000
        if not (self.room and self.room.is_held):
            self._frame(elapsed)

    def _fill(self, page: QBoxLayout, board: QWidget) -> None:
        """The game's picture is the page's second item."""
        self._board = board
        page.setContentsMargins(8, 6, 8, 8)
        self.setLayout(column(framed(stretched(page, 0, 1), "backdrop")))

    def _bind(self, key: str, handler: Callable[[], object]) -> QAction:
        action = QAction(self, autoRepeat=False)
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: handler())
        action.triggered.connect(self.refresh)
        self.addAction(action)
        return action

    def _key_button(self, name: str, key: str, text: str, action: QAction) -> QPushButton:
        self.buttons[name] = button = QPushButton(f"[{key}] {text}")
        button.setCheckable(True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(action.trigger)
        return button

    def _toggle_pause(self) -> None:
        self.paused = not (self.paused or self.mimic.paused)

    @property
    def _pause_words(self) -> str:
        if self.mimic.paused:
            return "Paused from Mimic. Press Pause game there to carry on."
        return "Paused." * self.paused

    @property
    def has_keyboard(self) -> bool:
        return self.room.has_keyboard if self.room else self.isActiveWindow()

    @property
    def wants_keys(self) -> bool:
        """Whether a person is playing, or may take over at any moment."""
        return True

    def keys(self) -> list[str]:
        """Every key that the game uses."""
        return [action.shortcut().toString() for action in self.actions() if action.isEnabled()]

    def board(self) -> QRect:
        """Where the game itself is drawn."""
        return QRect(self._board.mapTo(self, QPoint()), self._board.size())

    def move_inside(self, say: Callable[[str], object]) -> None:
        """Get ready to be shown inside Mimic's window, to which `say` sends a line."""
        self.room = Room(self.width(), self.height(), has_keyboard=False, is_held=True)
