"""Play and Watch: a host, and one of the bundled games as a process of its own that connects to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from mimic_gui.controllers.host_process import OWN_GAME, HostProcess
from mimic_gui.game_link import Picture
from mimic_gui.jobs.game_process import GameProcess
from mimic_gui.process import SHOOTER
from mimic_gui.state.opening import Request
from mimic_gui.state.signal import Signal
from mimic_gui.widgets.banner import Banner
from mimica.games import shooter
from mimica.host.endpoints import parse_address


class GameLauncher:
    """Starts a host and then the game's process, and ends the game with its host."""

    def __init__(self, window: QWidget, hosting: HostProcess, banner: Banner) -> None:
        self.window, self.hosting, self.banner = window, hosting, banner
        self.process: GameProcess | None = None
        self._command: list[str] | None = None
        """The game's module and its arguments, while its host is wanted."""
        self._failed: Callable[[str], object] = banner.show_message
        self.printed = Signal[str]()
        """With each line of the game's output."""
        self.pictured, self.changed = Signal[Picture, QImage](), Signal[()]()
        """The second is for when a process starts or ends."""
        self._awaits_port: Callable[[int], object] | None = None
        hosting.listening.connect(self._listening)
        hosting.released.connect(self.stop)
        hosting.editor.queue.failed.connect(self._give_up)

    @property
    def has_game(self) -> bool:
        """A game was started for the present host, though it may have stopped."""
        return self._command is not None

    def start(
        self,
        module: str,
        *arguments: str,
        taught_by: Path | None = None,
        carry_on: bool = False,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """It plays into a new session, that of `taught_by`, or with `carry_on` the one that is open."""
        if module == SHOOTER and (problem := shooter.install_hint()):
            self.banner.show_message(problem, "warn")
            return

        def begin(port: int) -> None:
            self._command, self._failed = [module, "--port", str(port), *arguments], failed or self.banner.show_message
            self.run()

        self.stop()
        if carry_on:
            self.once_served(begin, follow=True)
            return
        self.hosting.release()
        self._awaits_port = begin
        if taught_by:
            self.hosting.attach_once_open(taught_by, OWN_GAME)
            self.hosting.editor.open(Request(taught_by))
        else:
            self.hosting.attach(OWN_GAME)

    def once_served(self, then: Callable[[int], object], follow: bool) -> None:
        """Call `then` with the port of the open session's host, which is started if there is none."""
        workspace = self.hosting.workspace
        if (snapshot := workspace.doc.snapshot) and snapshot.host:
            workspace.selection.follow() if follow else workspace.selection.stop_following()
            then(snapshot.host.port)
        else:
            self._awaits_port = then
            self.hosting.attach(OWN_GAME, carry_on=True, follow=follow)

    def _give_up(self, error: Exception) -> None:
        self._awaits_port = None

    def _listening(self, address: str) -> None:
        then, self._awaits_port = self._awaits_port, None
        if then:
            then(parse_address(address)[1])

    def run(self) -> None:
        """Start the game's process, or after one has stopped, another with the same companion."""
        if self._command is not None and not self.process:
            module, *arguments = self._command
            scheduler, ratio = self.hosting.editor.queue.scheduler, self.window.devicePixelRatioF()
            command = [module, "--inside", *arguments]
            self.process = GameProcess(scheduler, command, self._ended, self.printed.emit, self.pictured.emit, ratio)
            self.changed.emit()

    def _ended(self, problem: str) -> None:
        self._end_process()
        if problem:
            self._failed(problem)

    def stop(self) -> None:
        self._command = None
        self._end_process()

    def _end_process(self) -> None:
        if self.process:
            self.process.dismiss()
            self.process = None
            self.changed.emit()
