"""The job that fills the timeline's companion lane."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.answers import OutputAnswers, PlayedAnswers
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import NOT_A_PAIR, HeldOutCompanions
from mimica.analysis.played_through import MOST_PLAYED, played_through, played_title
from mimica.analysis.timeline import Timeline
from mimica.data.schema import Column, Ints

BUDGET = 30.0
"""Seconds of work on one lane. The neighbours could take hours over a huge log."""
SLICE, MOST_AT_ONCE = 0.03, 2**16
SHOW_EVERY = 0.4


class AnswersJob(Job[None]):
    """Asks the companion about every row, a slice at a time. Not for a live game, where each retraining restarts it."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(Queue(scheduler, Priority.IDLE), workspace.doc.changed, workspace.answers.changed)
        self.workspace = workspace
        self._picked = ""
        """The work reads this before each slice, so that it turns to a newly picked output without starting again."""

    def update(self) -> None:
        self._picked = self.workspace.doc.output.name if self.workspace.doc.snapshot else ""
        super().update()

    def inputs(self) -> object:
        doc = self.workspace.doc
        return self.workspace.answers.revision if doc.has_rows and not doc.is_live else None

    def prepare(self) -> Work[None]:
        snapshot, use_held_out = self.workspace.doc.current, self.workspace.shown.prefers_held_out
        return partial(self._answer, snapshot.held_out, use_held_out, self.workspace.learner.active, snapshot.timelines)

    def _answer(
        self, held_out: HeldOutCompanions, use_held_out: bool, learner: str, timelines: dict[str, Timeline], task: Task
    ) -> None:
        left = {
            name: self._slices(held_out.for_part(name), use_held_out, learner, timeline, task)
            for name, timeline in timelines.items()
        }
        while left:
            name = picked if (picked := self._picked) in left else next(iter(left))
            if next(left[name], None) is None:
                del left[name]

    def _slices(
        self, held_out: HeldOutCompanions, use_held_out: bool, learner: str, timeline: Timeline, task: Task
    ) -> Iterator[int]:
        """Answer one output, and after each slice yield how many rows are done."""
        length = len(timeline.played)
        codes, done, size, spent, shown, rate = np.full(length, -1, np.int16), 0, 4, 0.0, 0.0, 0.0
        amounts = np.full(length, np.nan) if timeline.output.part else None

        def show() -> None:
            answers = OutputAnswers(codes.copy(), None if amounts is None else amounts.copy(), done)
            task.post(partial(self.workspace.answers.set, timeline.output.name, answers))

        while done < length and spent < BUDGET:
            task.wait_for_turn()
            rows = np.arange(done, min(done + size, length))
            for block, _ in held_out.split(timeline, rows) if use_held_out else ():
                companion = held_out.of_block(block)
                # Training takes nothing from the budget, and what is done so far is shown meanwhile.
                if not companion.models.has(learner):
                    show()
                companion.model(learner, task)
                companion.habits(learner)
            began = time.monotonic()
            if use_held_out:
                actions = held_out.answers(timeline, learner, rows)
            else:
                actions = timeline.answers(held_out.companion, learner, rows)
            codes[done : done + size] = _lane_codes(actions, timeline)
            if amounts is not None:
                amounts[done : done + size] = actions.numbers
            took = time.monotonic() - began
            done, spent = done + len(actions), spent + took
            # The neighbours cost the same for each row. The tree gets cheaper by the row as slices grow.
            rate, earlier = took / size, rate
            size = min(size * (8 if rate < earlier / 3 else 2 if took < SLICE / 2 else 1), MOST_AT_ONCE)
            if spent - shown > SHOW_EVERY or done == length or spent >= BUDGET:
                shown = spent
                show()
            yield done
        has_lane = done == length and not held_out.companion.layout.axes
        played = self._play_through(held_out, use_held_out, learner, timeline, codes, task) if has_lane else None
        task.post(partial(self.workspace.answers.set_played, played))

    def _play_through(
        self, held_out: HeldOutCompanions, use_held_out: bool, learner: str, timeline: Timeline, alone: Ints, task: Task
    ) -> PlayedAnswers | None:
        """Answer the pairs in turn, as Quality's test does: of very many, the latest."""
        most = min(held_out.companion.row_budget(learner, task), MOST_PLAYED)
        rows, codes, title = timeline.pair_rows[-most:], np.full_like(alone, -1), ""
        for block, places in held_out.split(timeline, rows) if use_held_out else [(NOT_A_PAIR, np.arange(len(rows)))]:
            companion, own = held_out.of_block(block), rows[places]
            codes[own] = alone[own]
            if its_title := played_title(companion, learner):
                title = its_title
                codes[own] = _lane_codes(played_through(companion, timeline, learner, own, task), timeline)
        return PlayedAnswers(title, codes) if (codes[rows] != alone[rows]).any() else None


def _lane_codes(actions: Column, timeline: Timeline) -> Ints:
    """A rule may name an action that no pair has, which the lane has no code for."""
    feature = timeline.pairs.action.feature
    known = (feature.code(name) if name in feature.values else -1 for name in actions.feature.values)
    return actions.map_codes(known, -1, int)
