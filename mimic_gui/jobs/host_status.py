"""The window's connection to a host: its status, pausing the game, and which learner acts."""

import contextlib
from typing import Any

import msgspec
from PySide6.QtCore import QTimer

from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler
from mimic_gui.state.workspace import Workspace
from mimica.protocol.status import Status
from mimica.session.host_client import HostClient
from mimica.util.errors import MimicError, Progress

POLL_MS = 200


class HostConnection:
    """Calls the host on a thread of its own, so that Pause never waits behind training."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        self.workspace, self.queue = workspace, Queue(scheduler, Priority.NORMAL)
        self._client: HostClient | None = None
        self._host_learner: str | None = None
        self._timer = QTimer(scheduler, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        for signal in (workspace.doc.changed, workspace.learner.changed):
            signal.connect(self._synchronise)

    def _synchronise(self) -> None:
        """Connect to the snapshot's host, or tell it which learner was picked."""
        snapshot, live, picked = self.workspace.doc.snapshot, self.workspace.live, self.workspace.learner.picked
        address = snapshot.host if snapshot else None
        if address != (self._client.address if self._client else None):
            if earlier := self._client:
                self.queue.submit(lambda _: earlier.close())
            self._client, self._host_learner = HostClient(address) if address else None, None
            live.status, live.is_connecting = None, address is not None
            self._timer.start() if address else self._timer.stop()
            self.call("status")
        elif self._host_learner not in (None, picked):
            self._host_learner = picked
            self.call("learner", learner=picked)

    def _poll(self) -> None:
        if not self.queue.tasks:
            self.call("status", quiet=True)

    def call(self, name: str, quiet: bool = False, **fields: Any) -> None:
        """Send the host a request, which it answers with its status."""
        if (client := self._client) is None:
            return

        def work(progress: Progress) -> Status | None:
            with contextlib.suppress(MimicError, msgspec.ValidationError):
                return msgspec.convert(client.call(name, is_window=True, **fields), Status)
            return None

        def done(status: Status | None) -> None:
            if client is not self._client:
                return
            earlier = self.workspace.live.status
            # Another window may have changed it. Our own change, still on its way, must not be overturned.
            if status and (earlier is None or earlier.learner != status.learner):
                self._host_learner = status.learner
                self.workspace.learner.pick(status.learner)
            self.workspace.live.set(status)

        self.queue.submit(work, done, quiet=quiet)

    def close(self) -> None:
        self._timer.stop()
        if self._client:
            self._client.close()
