"""The window's line to a host: its status, pausing the game, and which learner acts."""

import contextlib
from typing import Any

import msgspec
from PySide6.QtCore import QObject, QTimer, Signal

from mimic_gui.jobs.worker import Worker
from mimic_gui.state.workspace import Workspace
from mimica.protocol.status import Status
from mimica.session.host_client import HostClient
from mimica.util.errors import MimicError, Progress

POLL_MS = 200


class Remote(QObject):
    """It has a thread of its own, so that Pause never waits behind training."""

    heard = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace, self.worker = workspace, Worker(self)
        self.waiting = False
        """For the first word from a host."""
        self._owner: HostClient | None = None
        self._learner: str | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        workspace.listeners.append(self._keep_in_step)

    def _keep_in_step(self) -> None:
        workspace = self.workspace
        card = workspace.snapshot.host if workspace.snapshot else None
        if card != (self._owner.card if self._owner else None):
            if earlier := self._owner:
                self.worker.submit(lambda _: earlier.close(), lambda _: None)
            self._owner, self._learner, workspace.status = HostClient(card) if card else None, None, None
            self.waiting = card is not None
            self._timer.start() if card else self._timer.stop()
            self.call("status")
        elif self._learner not in (None, workspace.picked_learner):
            self._learner = workspace.picked_learner
            self.call("learner", learner=workspace.picked_learner)

    def _poll(self) -> None:
        if not self.worker.busy:
            self.call("status")

    def call(self, name: str, **fields: Any) -> None:
        if (owner := self._owner) is None:
            return

        def work(progress: Progress) -> Status | None:
            with contextlib.suppress(MimicError, msgspec.ValidationError):
                return msgspec.convert(owner.call(name, is_window=True, **fields), Status)
            return None

        def done(status: Status | None) -> None:
            if owner is not self._owner:
                return
            earlier, self.workspace.status, self.waiting = self.workspace.status, status, False
            # Another window may have changed it. Our own change, still on its way, must not be overturned.
            if status and (earlier is None or earlier.learner != status.learner):
                self._learner = status.learner
                self.workspace.set_learner(status.learner)
            self.heard.emit()

        self.worker.submit(work, done)

    def stop(self) -> None:
        self._timer.stop()
        self.worker.stop()
        if self._owner:
            self._owner.close()
