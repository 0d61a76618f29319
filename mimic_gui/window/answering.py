"""Filling the timeline's companion lane, in the time that the window does not need."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from mimic_gui.bridge import Worker
from mimic_gui.model.workspace import Workspace
from mimica.core.errors import Progress
from mimica.core.schema import Ints
from mimica.session import Companion

BUDGET = 30.0
"""Seconds of work on one lane. The neighbours could take hours over a huge log."""
SLICE = 0.03
SHOW_EVERY = 0.4
COURTESY = 0.08
"""How long it stands back after the panels are filled. Sharing Python's lock would make their painting crawl."""


class Answerer:
    def __init__(self, parent: QObject, workspace: Workspace, busy_elsewhere: Worker) -> None:
        self.workspace, self.worker, self._elsewhere = workspace, Worker(parent), busy_elsewhere
        self._asked: tuple[Companion, str] | None = None
        self._quiet_from = 0.0

    def stand_back(self) -> None:
        self._quiet_from = time.monotonic() + COURTESY

    def keep_up(self) -> None:
        """Call once the panels are filled."""
        self.stand_back()
        if (asked := self._on_show()) != self._asked:
            self._asked = asked
            self.worker.drop()
            if asked:
                self.worker.submit(partial(self._answer, *asked), lambda _: None, droppable=True)

    def _on_show(self) -> tuple[Companion, str] | None:
        return (self.workspace.companion, self.workspace.learner) if self.workspace.snapshot else None

    def _answer(self, companion: Companion, learner: str, progress: Progress) -> None:
        recorded, feature = companion.recorded, companion.pairs.action.feature
        codes, done, size, spent, shown = np.full(len(recorded), -1), 0, 4, 0.0, 0.0
        rate = 0.0
        while done < len(recorded) and spent < BUDGET:
            progress("Asking the companion", done / len(recorded))
            if (began := time.monotonic()) < self._quiet_from or self._elsewhere.busy:
                time.sleep(SLICE)
                continue
            actions = companion.predict(recorded.take(slice(done, done + size)), learner)
            code_of = {action: feature.code(action) for action in set(actions)}
            codes[done : done + size] = list(map(code_of.__getitem__, actions))
            took = time.monotonic() - began
            done, spent = done + len(actions), spent + took
            # The neighbours cost the same for each row. The tree gets cheaper by the row as slices grow.
            rate, earlier = took / size, rate
            size *= 8 if rate < earlier / 3 else 2 if took < SLICE / 2 else 1
            if spent - shown > SHOW_EVERY or done == len(recorded) or spent >= BUDGET:
                shown = spent
                self.worker.post(partial(self._show, (companion, learner), codes.copy(), done))

    def _show(self, asked: tuple[Companion, str], codes: Ints, done: int) -> None:
        if asked == self._on_show():
            self.workspace.show_answers(codes, done)
