"""The base of the background jobs that keep one result up to date."""

import time
from functools import partial
from typing import Generic

from PySide6.QtCore import QTimer

from mimic_gui.jobs.scheduler import Queue, Result, Task, Work
from mimic_gui.state.signal import Signal
from mimica.util.errors import MimicError


class Job(Generic[Result]):
    """Keeps one result up to date. A subclass gives its `inputs`, its work in `prepare`, and `finish`.

    When the inputs change, the run under way is cancelled, its result is never delivered, and another starts. A run
    that fails is not repeated for the same inputs.
    """

    def __init__(self, queue: Queue, *depends_on: Signal[()]) -> None:
        """The inputs are compared again whenever one of these signals is emitted."""
        self.queue, self.invalidate = queue, partial(queue.scheduler.invalidate, self.update)
        self._inputs: object = None
        self._task: Task | None = None
        self._has_finished = False
        self._rest = QTimer(queue.scheduler, singleShot=True)
        self._rest.timeout.connect(self.invalidate)
        for signal in depends_on:
            signal.connect(self.invalidate)

    def inputs(self) -> object:
        """All that the result depends on, to be compared with `==`. None if no result is needed."""
        raise NotImplementedError

    def prepare(self) -> Work[Result]:
        """Read the state on the GUI thread, and return the work."""
        raise NotImplementedError

    def finish(self, result: Result) -> None:
        """Use the result, on the GUI thread."""

    def is_outdated(self) -> bool:
        """Whether to run again once finished and rested. For live play, which would cancel every run as an input."""
        return False

    def rest_after(self, seconds: float) -> float:
        """How long an outdated result stands, after a run that took this long."""
        return 0

    @property
    def busy(self) -> bool:
        return self._task in self.queue.tasks

    def update(self) -> None:
        """Start the work again if the inputs have changed, or the result is outdated."""
        inputs, is_rested = self.inputs(), self._has_finished and not self._rest.isActive()
        if inputs == self._inputs and not (is_rested and self.is_outdated()):
            return
        if self._task:
            self._task.cancelled = True
        self._inputs, self._task, self._has_finished = inputs, None, False
        if inputs is not None:
            self._task = self.queue.submit(self.prepare(), partial(self._done, time.monotonic()), disposable=True)

    def _done(self, began: float, result: Result) -> None:
        self._has_finished = True
        self._rest.stop()
        if rest := self.rest_after(time.monotonic() - began):
            self._rest.start(round(1000 * rest))
        self.invalidate()
        self.finish(result)


def stage_words(stage: str, done: float) -> str:
    """Progress as text, in steps of 5%, since each new text has the window filled again."""
    return f"{stage}… {done // 0.05 / 20:.0%}"


def result_or_error(work: Work[Result], task: Task) -> Result | MimicError:
    """Run work whose refusal is to be shown in place of its result."""
    try:
        return work(task)
    except MimicError as error:
        return error
