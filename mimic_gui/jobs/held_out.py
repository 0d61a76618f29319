"""The job that trains the held-out companions."""

from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import LARGE, NOT_A_PAIR, HeldOutCompanions
from mimica.analysis.timeline import Timeline


class HeldOutJob(Job[None]):
    """Trains the selected pair's first, and then the others unless the recording is large or live."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(Queue(scheduler, Priority.TRAINING), workspace.doc.changed, workspace.shown.changed)
        self.workspace = workspace
        self._selected: tuple[Timeline, int] | None = None
        """The work reads this before each block, so that it turns to a new selection without starting again."""

    def update(self) -> None:
        doc, selection = self.workspace.doc, self.workspace.selection
        self._selected = (doc.timeline, selection.row) if doc.has_rows else None
        if self._selected and selection.following and not (self.busy or self.is_outdated()):
            doc.current.held_out.release(
                but=doc.current.held_out.block_at(*self._selected) if selection.is_at_pair else NOT_A_PAIR
            )
        super().update()

    @property
    def _trains_every_block(self) -> bool:
        return self.workspace.doc.current.held_out.size <= LARGE and not self.workspace.doc.is_live

    def inputs(self) -> object:
        doc = self.workspace.doc
        is_needed = doc.has_rows and (self.busy or self._trains_every_block or self.is_outdated())
        return (doc.current.held_out.cut_from, self.workspace.learner.active) if is_needed else None

    def is_outdated(self) -> bool:
        return self.workspace.shown.lacks_held_out

    def prepare(self) -> Work[None]:
        return partial(
            self._train, self.workspace.doc.current.held_out, self.workspace.learner.active, self._trains_every_block
        )

    def _train(self, held_out: HeldOutCompanions, learner: str, every_block: bool, task: Task) -> None:
        while selected := self._selected:
            blocks = [held_out.block_at(*selected), *(held_out.every_block if every_block else ())]
            left = [block for block in blocks if block != NOT_A_PAIR and not held_out.is_ready(block, learner)]
            if not left:
                return
            held_out.train(left[0], learner, task)
            task.post(self.workspace.shown.adopt_held_out)

    def finish(self, result: None) -> None:
        self.workspace.shown.adopt_held_out()
