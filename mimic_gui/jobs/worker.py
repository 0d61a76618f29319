"""Long work, done off the GUI thread in the order it was asked for."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from mimica.util.errors import Cancelled, MimicError, Progress
from mimica.util.memory import give_back_the_rest

REPORT_EVERY, LONG_WORK = 0.05, 2.0


def stage_words(stage: str, done: float) -> str:
    """In steps of 5%, since each new text has the window filled again."""
    return f"{stage}… {done // 0.05 / 20:.0%}"


@dataclass(eq=False)
class _Job:
    droppable: bool
    quiet: bool
    cancelled: bool = False
    reported: float = 0.0


class Worker(QObject):
    busy_changed = Signal(bool)
    progressed = Signal(str, float)
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._jobs: list[_Job] = []
        self._stopped = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return any(not job.quiet for job in self._jobs)

    @property
    def loading(self) -> bool:
        return any(job.droppable for job in self._jobs)

    def submit(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        droppable: bool = False,
        quiet: bool = False,
    ) -> None:
        """`done` runs on the GUI thread. A droppable job saves nothing, and gives way to the next of its kind.

        Nobody waits for a quiet job, so it shows no progress and does not make the worker busy.
        """
        if self._stopped:
            return
        if droppable:
            self.drop()
        job = _Job(droppable, quiet)
        self._jobs.append(job)
        if not quiet:
            self.busy_changed.emit(True)
        self._thread.submit(self._run, job, work, done)

    def post(self, call: Callable[[], object]) -> None:
        """From the worker: run this on the GUI thread."""
        self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        if not self._stopped:
            call()

    def _run(self, job: _Job, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        def progress(stage: str, share: float) -> None:
            if job.cancelled or (job.quiet and self._stopped):
                raise Cancelled
            if time.monotonic() - job.reported > REPORT_EVERY:
                job.reported = time.monotonic()
                self.post(lambda: self.progressed.emit(stage, share))

        began = time.monotonic()
        # An error that was kept in a variable here would be in a cycle, with every array that the work had in hand.
        try:
            self.post(partial(self._finish, job, partial(done, work(progress))))
        except Exception as error:
            self.post(partial(self._finish, job, partial(self.fail, error)))
        if time.monotonic() - began > LONG_WORK:
            give_back_the_rest()

    def _finish(self, job: _Job, outcome: Callable[[], object]) -> None:
        self._jobs.remove(job)
        try:
            # A change that was stored is shown even if Cancel came too late for it.
            if not (job.cancelled and job.droppable):
                outcome()
        finally:
            if not job.quiet:
                self.busy_changed.emit(self.busy)

    def fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return
        self.failed.emit(error)
        if not isinstance(error, MimicError):
            raise error

    def drop(self) -> None:
        for job in self._jobs:
            job.cancelled |= job.droppable

    def cancel(self) -> None:
        """Stop the job that is running. Verdicts that wait behind it are still stored."""
        self.drop()
        for job in [job for job in self._jobs if not job.quiet][:1]:
            job.cancelled = True

    def stop(self) -> None:
        """Wait for everything that still has to be stored."""
        self._stopped = True
        self.drop()
        self._thread.shutdown()
