"""Keeping the review queue, the verdicts' checks and "why not" up to date, in the background."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from mimic_gui.jobs.worker import Worker
from mimic_gui.state.findings import WhyNot
from mimic_gui.state.workspace import Workspace
from mimica.analysis.checks import Checked, check
from mimica.analysis.review import Item, review
from mimica.analysis.why_not import ways_to
from mimica.data.values import State
from mimica.util.errors import Progress

DELAY_MS = 60
"""The panels are painted first."""
LIVE_REST, REST_FACTOR = 5.0, 20


class Finder:
    def __init__(self, parent: QObject, workspace: Workspace, is_needed_elsewhere: Callable[[], bool]) -> None:
        self._is_needed_elsewhere = is_needed_elsewhere
        self.workspace, self.worker, self.asking = workspace, Worker(parent), Worker(parent)
        self._taught: object = None
        self._seen: object = None
        self._checked: object = None
        self._next_look = 0.0
        self._question: WhyNot | None = None
        self._timer = QTimer(parent, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._look)
        self._recheck = QTimer(parent, singleShot=True, interval=round(1000 * LIVE_REST))
        self._recheck.timeout.connect(partial(self._look, only_checks=True))

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self.worker.busy or self.asking.busy

    def stop(self) -> None:
        self._timer.stop()
        self._recheck.stop()
        self.worker.stop()
        self.asking.stop()

    def keep_up(self) -> None:
        """New play renews the queue now and then, and never while the designer is working through it."""
        workspace, findings = self.workspace, self.workspace.findings
        self._answer(findings.question)
        if not workspace.has_rows:
            self._taught = None
            self.worker.drop()
            return
        config = workspace.companion.config
        taught = id(findings), workspace.learner, config.teaching
        seen = config, len(workspace.timeline), workspace.is_live
        may_move = not workspace.is_live or (
            (workspace.following or not findings.review) and time.monotonic() > self._next_look and not self.busy
        )
        if taught != self._taught or (seen != self._seen and may_move):
            self._taught, self._seen = taught, seen
            self.worker.drop()
            self._recheck.stop()
            self._timer.start()
        elif seen not in (self._seen, self._checked) and not self._recheck.isActive():
            # The queue holds still, but new play can break a verdict or a rule.
            self._checked = seen
            self._recheck.start()

    def _look(self, only_checks: bool = False) -> None:
        workspace, findings, began = self.workspace, self.workspace.findings, time.monotonic()
        if not workspace.has_rows:
            return
        held_out, timeline, learner = workspace.held_out, workspace.timeline, workspace.learner
        companion = held_out.companion

        def work(report: Progress) -> list[Item]:
            def progress(stage: str, share: float) -> None:
                report(stage, share)
                while self._is_needed_elsewhere():
                    time.sleep(DELAY_MS / 1000)
                    report(stage, share)

            progress("Checking the verdicts", 0)
            self.worker.post(partial(show_checks, check(companion, timeline, learner, progress)))
            return review(companion, timeline, learner, progress, held_out)

        def show_checks(checks: list[Checked]) -> None:
            findings.checks = {each.verdict.id: each for each in checks}
            workspace.announce()

        def done(items: list[Item]) -> None:
            self._next_look = time.monotonic() + max(LIVE_REST, REST_FACTOR * (time.monotonic() - began))
            findings.review = items
            workspace.announce()

        if only_checks and self.worker.busy:
            self._recheck.start()
        elif only_checks:
            self.worker.submit(partial(check, companion, timeline, learner), show_checks, droppable=True)
        else:
            self.worker.submit(work, done, droppable=True)

    def _answer(self, question: WhyNot | None) -> None:
        if question is self._question:
            return
        self._question = question
        self.asking.drop()
        if question:

            def done(ways: list[State]) -> None:
                question.ways = ways
                self.workspace.announce()

            asked = question.action, question.decision, question.companion, question.memory
            self.asking.submit(partial(ways_to, *asked), done, droppable=True)
