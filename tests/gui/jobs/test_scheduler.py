"""The scheduler's rules, with no window."""

import threading

import pytest
from PySide6.QtCore import QObject

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler
from mimic_gui.state.signal import Signal
from mimica.util.errors import MimicError


@pytest.fixture
def scheduler(qtbot):
    parent = QObject()
    yield (made := Scheduler(parent))
    made.shutdown()


class Doubling(Job):
    def __init__(self, scheduler, priority=Priority.NORMAL):
        self.changed, self.number, self.results, self.gate = Signal(), None, [], threading.Event()
        super().__init__(Queue(scheduler, priority), self.changed)

    def set(self, number):
        self.number = number
        self.changed.emit()

    def inputs(self):
        return self.number

    def prepare(self):
        number = self.number

        def work(task):
            assert self.gate.wait(60)
            if number < 0:
                raise MimicError("negative")
            return 2 * number

        return work

    def finish(self, result):
        self.results.append(result)


def test_only_the_result_of_the_latest_inputs_is_delivered(scheduler, qtbot):
    job = Doubling(scheduler)
    for number in (1, 2, 3):
        job.set(number)
        scheduler.update_jobs()
    job.gate.set()
    qtbot.waitUntil(lambda: scheduler.is_idle)
    job.set(3)
    qtbot.waitUntil(lambda: scheduler.is_idle)
    assert job.results == [6]


def test_a_failure_is_reported_once_and_new_inputs_are_tried(scheduler, qtbot):
    job, errors = Doubling(scheduler), []
    scheduler.failed.connect(lambda error: errors.append(str(error)))
    job.gate.set()
    for number in (-1, -1, 4):
        job.set(number)
        qtbot.waitUntil(lambda: scheduler.is_idle)
    assert (errors, job.results) == (["negative"], [8])


def test_idle_work_waits_for_urgent_work(scheduler, qtbot):
    order, gate = [], threading.Event()
    Queue(scheduler, Priority.URGENT).submit(lambda _: gate.wait(60) and order.append("urgent"))
    Queue(scheduler, Priority.IDLE).submit(lambda _: order.append("idle"), disposable=True)
    Queue(scheduler, Priority.NORMAL).submit(lambda _: order.append("normal"), lambda _: gate.set())
    qtbot.waitUntil(lambda: scheduler.is_idle)
    assert order == ["normal", "urgent", "idle"]


def test_training_waits_for_the_panels_to_be_filled(scheduler, qtbot):
    order = []
    with scheduler.painting():
        Queue(scheduler, Priority.TRAINING).submit(lambda _: order.append("training"), disposable=True)
        Queue(scheduler, Priority.NORMAL).submit(lambda _: None, lambda _: order.append("normal"))
        qtbot.waitUntil(lambda: bool(order))
    qtbot.waitUntil(lambda: scheduler.is_idle)
    assert order == ["normal", "training"]


def test_writes_outlast_cancel_and_shutdown_in_their_order(scheduler):
    queue, written, gate = Queue(scheduler, Priority.URGENT), [], threading.Event()
    queue.submit(lambda _: gate.wait(60))
    for number in range(6):
        queue.submit(lambda _, number=number: written.append(number), disposable=number == 3)
    queue.cancel()
    gate.set()
    scheduler.shutdown()
    assert written == [0, 1, 2, 4, 5]
