"""Keeping the review queue, the verdicts' checks and "why not" up to date, in the background."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from mimic_gui.bridge import Worker
from mimic_gui.model.findings import WhyNot
from mimic_gui.model.workspace import Workspace
from mimica.core.errors import Progress
from mimica.core.values import State
from mimica.session.checking import Checked, check
from mimica.session.review import Item, review
from mimica.session.why_not import ways_to

DELAY_MS = 60
"""The panels are painted first."""
LIVE_REST, REST_FACTOR = 5.0, 20


class Finder:
    def __init__(self, parent: QObject, workspace: Workspace, is_needed_elsewhere: Callable[[], bool]) -> None:
        self._is_needed_elsewhere = is_needed_elsewhere
        self.workspace, self.worker, self.asking = workspace, Worker(parent), Worker(parent)
        self._taught: object = None
        self._seen: object = None
        self._next_look = 0.0
        self._question: WhyNot | None = None
        self._timer = QTimer(parent, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._look)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self.worker.busy or self.asking.busy

    def stop(self) -> None:
        self._timer.stop()
        self.worker.stop()
        self.asking.stop()

    def keep_up(self) -> None:
        """New play renews the queue now and then, and never while the designer is working through it."""
        workspace, findings = self.workspace, self.workspace.findings
        self._answer(findings.question)
        if not workspace.has_moments:
            self._taught = None
            self.worker.drop()
            return
        standing = workspace.companion.standing
        taught = id(findings), workspace.learner, standing.teaching
        seen = standing, len(workspace.moments), workspace.is_live
        may_move = not workspace.is_live or (
            (workspace.following or not findings.review) and time.monotonic() > self._next_look and not self.busy
        )
        if taught != self._taught or (seen != self._seen and may_move):
            self._taught, self._seen = taught, seen
            self.worker.drop()
            self._timer.start()

    def _look(self) -> None:
        workspace, findings, began = self.workspace, self.workspace.findings, time.monotonic()
        if not workspace.has_moments:
            return
        held_out, moments, learner = workspace.held_out, workspace.moments, workspace.learner
        companion = held_out.companion

        def work(report: Progress) -> list[Item]:
            def progress(stage: str, share: float) -> None:
                report(stage, share)
                while self._is_needed_elsewhere():
                    time.sleep(DELAY_MS / 1000)
                    report(stage, share)

            progress("Checking the verdicts", 0)
            self.worker.post(partial(show_checks, check(companion, learner, progress)))
            return review(companion, moments, learner, progress, held_out)

        def show_checks(checks: list[Checked]) -> None:
            findings.checks = {each.verdict.id: each for each in checks}
            workspace.announce()

        def done(items: list[Item]) -> None:
            self._next_look = time.monotonic() + max(LIVE_REST, REST_FACTOR * (time.monotonic() - began))
            findings.review = items
            workspace.announce()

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
