"""The job that fills the timeline's companion lane."""

import time
from functools import partial

import numpy as np

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.timeline import Timeline

BUDGET = 30.0
"""Seconds of work on one lane. The neighbours could take hours over a huge log."""
SLICE, MOST_AT_ONCE = 0.03, 2**16
SHOW_EVERY = 0.4


class AnswersJob(Job[None]):
    """Asks the companion about every row, a slice at a time. Not for a live game, where each retraining restarts it."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(Queue(scheduler, Priority.IDLE), workspace.doc.changed, workspace.answers.changed)
        self.workspace = workspace

    def inputs(self) -> object:
        doc = self.workspace.doc
        return self.workspace.answers.revision if doc.has_rows and not doc.is_live else None

    def prepare(self) -> Work[None]:
        doc, use_held_out = self.workspace.doc, self.workspace.shown.prefers_held_out
        return partial(self._answer, doc.held_out, use_held_out, self.workspace.learner.active, doc.timeline)

    def _answer(
        self, held_out: HeldOutCompanions, use_held_out: bool, learner: str, timeline: Timeline, task: Task
    ) -> None:
        length, feature, show = len(timeline.played), timeline.pairs.action.feature, self.workspace.answers.set
        codes, done, size, spent, shown, rate = np.full(length, -1, np.int16), 0, 4, 0.0, 0.0, 0.0
        while done < length and spent < BUDGET:
            task.wait_for_turn()
            rows = np.arange(done, min(done + size, length))
            for block, _ in held_out.split(timeline, rows) if use_held_out else ():
                companion = held_out.of_block(block)
                # Training takes nothing from the budget, and what is done so far is shown meanwhile.
                if not companion.is_trained(learner):
                    task.post(partial(show, codes.copy(), done))
                companion.model(learner, task)
                companion.habits(learner)
            began = time.monotonic()
            if use_held_out:
                actions = held_out.answers(timeline, learner, rows)
            else:
                actions = timeline.answers(held_out.companion, learner, rows)
            # A rule may name an action that no pair has, which the lane has no code for.
            known = (feature.code(name) if name in feature.values else -1 for name in actions.feature.values)
            codes[done : done + size] = actions.map_codes(known, -1, int)
            took = time.monotonic() - began
            done, spent = done + len(actions), spent + took
            # The neighbours cost the same for each row. The tree gets cheaper by the row as slices grow.
            rate, earlier = took / size, rate
            size = min(size * (8 if rate < earlier / 3 else 2 if took < SLICE / 2 else 1), MOST_AT_ONCE)
            if spent - shown > SHOW_EVERY or done == length or spent >= BUDGET:
                shown = spent
                task.post(partial(show, codes.copy(), done))
