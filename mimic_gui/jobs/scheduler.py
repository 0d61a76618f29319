"""The scheduler that owns every background thread, and the queues through which it is given work."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from typing import TypeVar

from PySide6 import QtCore
from PySide6.QtCore import QObject, Qt, QTimer

from mimic_gui.state.signal import Signal
from mimica.util.errors import Cancelled, MimicError
from mimica.util.memory import trim_heap

REPORT_EVERY, LONG_WORK, WAIT_STEP = 0.05, 2.0, 0.01
TIME_TO_PAINT = 0.08
"""Seconds that background work waits after the panels are filled. Sharing Python's lock makes painting crawl."""
Result = TypeVar("Result")
Work = Callable[["Task"], Result]
"""It runs off the GUI thread."""


class Priority(IntEnum):
    """What a queue waits for, each time that its work reports progress."""

    IDLE = auto()
    """It waits for painting, and for `TRAINING` and `URGENT` work."""
    TRAINING = auto()
    """It waits for painting. `IDLE` work would otherwise train the same models."""
    NORMAL = auto()
    """It neither waits nor is waited for."""
    URGENT = auto()
    """The designer is waiting for it."""


@dataclass(eq=False)
class Task:
    """One run of some work. It is also the work's `Progress`, which raises `Cancelled` once it should stop."""

    queue: "Queue"
    disposable: bool
    quiet: bool
    cancelled: bool = False
    _reported: float = 0.0

    def __call__(self, stage: str, share: float) -> None:
        self.wait_for_turn()
        if self.queue.priority >= Priority.NORMAL and time.monotonic() - self._reported > REPORT_EVERY:
            self._reported = time.monotonic()
            self.post(partial(self.queue.progressed.emit, stage, share))

    def wait_for_turn(self) -> None:
        while not self.cancelled and self.queue.scheduler.must_wait(self.queue.priority):
            time.sleep(WAIT_STEP)
        if self.cancelled:
            raise Cancelled

    def post(self, call: Callable[[], object]) -> None:
        """Run `call` on the GUI thread, unless the task has been cancelled by then."""
        self.queue.scheduler.post(lambda: self.cancelled or call())


class Queue:
    """A thread that runs tasks in the order that they were submitted."""

    def __init__(self, scheduler: "Scheduler", priority: Priority) -> None:
        self.scheduler, self.priority = scheduler, priority
        self.busy_changed, self.progressed, self.failed = Signal[bool](), Signal[str, float](), Signal[Exception]()
        self.tasks: list[Task] = []
        self.thread = ThreadPoolExecutor(max_workers=1)
        scheduler.queues.append(self)

    @property
    def busy(self) -> bool:
        return any(not task.quiet for task in self.tasks)

    def submit(
        self,
        work: Work[Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[], object] | None = None,
        disposable: bool = False,
        quiet: bool = False,
    ) -> Task:
        """Run `work`, and then on the GUI thread `done`, or `failed` if it raised or was cancelled.

        A `disposable` task stores nothing, so it may be dropped. Any other always runs, even at shutdown. Nobody
        waits for a `quiet` one, so it does not make the queue busy.
        """
        task = Task(self, disposable, quiet)
        if not self.scheduler.is_stopped:
            self.tasks.append(task)
            if not quiet:
                self.busy_changed.emit(True)
            self.thread.submit(self._run, task, work, done or (lambda _: None), failed)
        return task

    def _run(
        self, task: Task, work: Work[Result], done: Callable[[Result], object], failed: Callable[[], object] | None
    ) -> None:
        began = time.monotonic()
        # An error that was kept in a variable here would be in a cycle, with every array that the work had in hand.
        try:
            if task.disposable:
                task.wait_for_turn()
            self.scheduler.post(partial(self._finish, task, partial(done, work(task))))
        except Exception as error:
            self.scheduler.post(partial(self._finish, task, partial(self._fail, error, failed)))
        if time.monotonic() - began > LONG_WORK:
            trim_heap()

    def _finish(self, task: Task, outcome: Callable[[], object]) -> None:
        self.tasks.remove(task)
        try:
            # A change that was stored is shown even if Cancel came too late for it.
            if not (task.cancelled and task.disposable):
                outcome()
        finally:
            if not task.quiet:
                self.busy_changed.emit(self.busy)

    def _fail(self, error: Exception, failed: Callable[[], object] | None) -> None:
        if not isinstance(error, Cancelled):
            self.failed.emit(error)
            self.scheduler.failed.emit(error)
        if failed:
            failed()
        if not isinstance(error, Cancelled | MimicError):
            raise error

    def drop_disposable(self) -> None:
        for task in self.tasks:
            task.cancelled |= task.disposable

    def cancel(self) -> None:
        """Stop the task that is running, and any that is disposable. Writes that wait behind it are still stored."""
        self.drop_disposable()
        for task in [task for task in self.tasks if not task.quiet][:1]:
            task.cancelled = True


class Scheduler(QObject):
    """Owns the queues, updates the jobs, brings results to the GUI thread, and shuts down."""

    _posted = QtCore.Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.failed = Signal[Exception]()
        self.queues: list[Queue] = []
        self.is_stopped, self._painting_until = False, 0.0
        self._stale: dict[Callable[[], None], None] = {}
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.update_jobs)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        """No work is running or about to start, apart from polling."""
        return not (self._stale or any(queue.busy for queue in self.queues))

    def is_busy(self, *priorities: Priority) -> bool:
        return any(queue.busy for queue in self.queues if queue.priority in priorities)

    def must_wait(self, priority: Priority) -> bool:
        if priority < Priority.NORMAL and time.monotonic() < self._painting_until:
            return True
        return priority is Priority.IDLE and self.is_busy(Priority.TRAINING, Priority.URGENT)

    @contextlib.contextmanager
    def painting(self) -> Iterator[None]:
        """Hold back low-priority work while the panels are filled, and until they have been painted."""
        self._painting_until = math.inf
        try:
            yield
        finally:
            self._painting_until = time.monotonic() + TIME_TO_PAINT

    def invalidate(self, update: Callable[[], None]) -> None:
        """Have a job's `update` called, once this turn of the event loop is over."""
        self._stale[update] = None
        self._timer.start()

    def update_jobs(self) -> None:
        """Cancel the jobs whose inputs have changed, and start them again."""
        while self._stale and not self.is_stopped:
            del self._stale[update := next(iter(self._stale))]
            update()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, run `call` on the GUI thread."""
        self._posted.emit(call)

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self.is_stopped:
            # So that a result whose inputs have just changed is known to be stale.
            self.update_jobs()
            call()

    def shutdown(self) -> None:
        """Cancel all that can be lost, and wait for everything that still has to be stored."""
        self.is_stopped = True
        for task in (task for queue in self.queues for task in queue.tasks):
            task.cancelled |= task.disposable or task.quiet
        for queue in self.queues:
            queue.thread.shutdown()
