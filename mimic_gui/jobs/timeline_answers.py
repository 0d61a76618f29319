"""Filling the timeline's companion lane, in the time that the window does not need."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from mimic_gui.jobs.worker import Worker
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import Timeline
from mimica.data.schema import Ints
from mimica.util.errors import Progress

BUDGET = 30.0
"""Seconds of work on one lane. The neighbours could take hours over a huge log."""
SLICE, MOST_AT_ONCE = 0.03, 2**16
SHOW_EVERY = 0.4
COURTESY = 0.08
"""How long it stands back after the panels are filled. Sharing Python's lock would make their painting crawl."""

Asked = tuple[HeldOutCompanions, bool, str, int]
"""The companions, whether the held-out ones answer, with which learner, and how many rows."""


class Answerer:
    def __init__(self, parent: QObject, workspace: Workspace, is_needed_elsewhere: Callable[[], bool]) -> None:
        self.workspace, self.worker, self._is_needed_elsewhere = workspace, Worker(parent), is_needed_elsewhere
        self._asked: Asked | None = None
        self._quiet_from = 0.0

    def stand_back(self) -> None:
        self._quiet_from = time.monotonic() + COURTESY

    def is_standing_back(self) -> bool:
        return time.monotonic() < self._quiet_from

    def keep_up(self) -> None:
        """Call once the panels are filled."""
        self.stand_back()
        if (asked := self._on_show()) != self._asked:
            self._asked = asked
            self.worker.drop()
            if asked:
                self.worker.submit(
                    partial(self._answer, asked, self.workspace.timeline), lambda _: None, droppable=True
                )

    def _on_show(self) -> Asked | None:
        """A live game has no such lane: it would start again at every retraining."""
        workspace = self.workspace
        if workspace.is_live or not workspace.has_rows:
            return None
        return workspace.held_out, workspace.prefers_unseen, workspace.learner, len(workspace.timeline)

    def _answer(self, asked: Asked, timeline: Timeline, report: Progress) -> None:
        def progress(stage: str, share: float) -> None:
            report(stage, share)
            while self.is_standing_back() or self._is_needed_elsewhere():
                time.sleep(SLICE)
                report(stage, share)

        (held_out, unseen, learner, _), recorded, feature = asked, timeline.played, timeline.pairs.action.feature
        codes, done, size, spent, shown = np.full(len(recorded), -1, np.int16), 0, 4, 0.0, 0.0
        rate = 0.0
        while done < len(recorded) and spent < BUDGET:
            progress("Asking the companion", done / len(recorded))
            rows = np.arange(done, min(done + size, len(recorded)))
            for block, _ in held_out.split(timeline, rows) if unseen else ():
                companion = held_out.of_block(block)
                # Training takes nothing from the budget, and what is done so far is shown meanwhile.
                if not companion.is_trained(learner):
                    self.worker.post(partial(self._show, asked, codes.copy(), done))
                companion.model(learner, progress)
                companion.habits(learner)
            began = time.monotonic()
            actions = (
                held_out.answers(timeline, learner, rows)
                if unseen
                else timeline.answers(held_out.companion, learner, rows)
            )
            # A rule may name an action that no pair has, which the lane has no code for.
            known = (feature.code(name) if name in feature.values else -1 for name in actions.feature.values)
            codes[done : done + size] = actions.looked_up(known, -1, int)
            took = time.monotonic() - began
            done, spent = done + len(actions), spent + took
            # The neighbours cost the same for each row. The tree gets cheaper by the row as slices grow.
            rate, earlier = took / size, rate
            size = min(size * (8 if rate < earlier / 3 else 2 if took < SLICE / 2 else 1), MOST_AT_ONCE)
            if spent - shown > SHOW_EVERY or done == len(recorded) or spent >= BUDGET:
                shown = spent
                self.worker.post(partial(self._show, asked, codes.copy(), done))

    def _show(self, asked: Asked, codes: Ints, done: int) -> None:
        if asked == self._on_show():
            self.workspace.show_answers(codes, done)
