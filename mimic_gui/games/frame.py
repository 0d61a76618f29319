"""What the games' windows share: keys with buttons, pausing, and coming when Mimic's window calls."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from mimic_gui import theme
from mimic_gui.process import listen_to_parent
from mimic_gui.widgets.layouts import column, framed, stretched
from mimic_gui.widgets.windows import bring_forward
from mimica.client import Client


class GameFrame(QWidget):
    """The base of the games' windows, which runs their frame timer."""

    _summoned = Signal()
    _dismissed = Signal()

    def __init__(self, mimic: Client) -> None:
        super().__init__()
        theme.apply("dark")
        self.mimic, self.paused = mimic, False
        self.buttons: dict[str, QPushButton] = {}
        self.timer, self._clock = QTimer(self), QElapsedTimer()
        self._summoned.connect(self._come_forward)
        self._dismissed.connect(self.close)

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
        self._frame(self._clock.restart() / 1000)

    def _fill(self, page: QBoxLayout) -> None:
        """The game's picture is the page's second item."""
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
            return "Paused from Mimic's window. Press Pause game there to carry on."
        return "Paused." * self.paused

    def stand_beside(self, place: tuple[int, int, int, int]) -> None:
        """For a game that Mimic's window opened."""
        self.setGeometry(*place)
        listen_to_parent(self._summoned.emit, self._dismissed.emit)

    def _come_forward(self) -> None:
        bring_forward(self)
