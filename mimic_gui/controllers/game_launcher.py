"""Play and Watch: a host, and one of the bundled games as a process of its own that connects to it."""

import contextlib
import subprocess
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from mimic_gui.controllers.host_process import HostProcess
from mimic_gui.process import SHOOTER, game_command
from mimic_gui.state.opening import Request
from mimic_gui.widgets.banner import Banner
from mimica.games import shooter
from mimica.host.endpoints import Endpoint, parse_address

WIDEST, SHAPE = 800, 0.76
BELOW_THE_ANSWER = 205


class GameLauncher:
    """Starts a host and then the game's process, and ends the game with its host."""

    def __init__(self, window: QWidget, hosting: HostProcess, banner: Banner) -> None:
        self.window, self.hosting, self.banner = window, hosting, banner
        self.process: subprocess.Popen[bytes] | None = None
        self._flags: list[str] | None = None
        """The game's module and its flags, while its host is wanted."""
        self._is_starting = False
        hosting.listening.connect(self._listening)
        hosting.released.connect(self.stop)
        hosting.editor.queue.failed.connect(self._give_up)

    @property
    def has_game(self) -> bool:
        """A game was started for the present host, though its window may have been closed."""
        return self._flags is not None and not self._is_starting

    def start(self, module: str, *flags: str, taught_by: Path | None = None) -> None:
        if module == SHOOTER and (problem := shooter.install_hint()):
            self.banner.show_message(problem, "warn")
            return
        self.hosting.release()
        self._flags, self._is_starting = [module, *flags], True
        if taught_by:
            self.hosting.attach_once_open(taught_by, Endpoint(port=0))
            self.hosting.editor.open(Request(taught_by))
        else:
            self.hosting.attach(Endpoint(port=0))

    def _give_up(self, error: Exception) -> None:
        if self._is_starting:
            self._flags, self._is_starting = None, False

    def _listening(self, address: str) -> None:
        if self._is_starting and self._flags is not None:
            self._is_starting = False
            self._flags += ["--port", str(parse_address(address)[1])]
            self.show()

    def show(self) -> None:
        """Bring the game to the front, or if it was closed, start another with the same companion."""
        if self.process and self.process.poll() is None:
            with contextlib.suppress(OSError):
                assert self.process.stdin
                self.process.stdin.write(b"\n")
        elif self._flags is not None:
            self._end_process()
            place = ["--beside", *map(str, self._place().getRect())]  # type: ignore[call-overload]
            self.process = subprocess.Popen(game_command(*self._flags, *place), stdin=subprocess.PIPE, bufsize=0)

    def _place(self) -> QRect:
        """Where the game goes: beside the debugger if there is room, or else over its left side."""
        own, screen = self.window.geometry(), self.window.screen().availableGeometry()
        for left in (own.right() + 12, own.left() - WIDEST - 12):
            if screen.contains(beside := QRect(left, own.top(), WIDEST, int(WIDEST * SHAPE))):
                return beside
        height = int(min(WIDEST * SHAPE, max(own.height() - BELOW_THE_ANSWER - 8, 470)))
        return QRect(
            own.left() + 8, min(own.top() + BELOW_THE_ANSWER, own.bottom() - height), int(height / SHAPE), height
        )

    def stop(self) -> None:
        self._flags = None
        self._end_process()

    def _end_process(self) -> None:
        """Close the game's pipe, at which it closes itself."""
        if self.process and self.process.stdin:
            self.process.stdin.close()
        self.process = None
