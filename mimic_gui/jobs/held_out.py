"""The jobs that train the held-out companions."""

from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import LARGE, NOT_A_PAIR, HeldOutCompanions
from mimica.analysis.timeline import Timeline


class HeldOutJob(Job[None]):
    """Trains the picked output's: the selected pair's first, then the others unless the recording is large or live."""

    PRIORITY = Priority.TRAINING

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        super().__init__(Queue(scheduler, self.PRIORITY), workspace.doc.changed, workspace.shown.changed)
        self.workspace = workspace
        self._selected: tuple[Timeline, int] | None = None
        """The work reads this before each block, so that it turns to a new selection without starting again."""

    def outputs(self) -> list[str]:
        return [self.workspace.doc.output.name]

    def update(self) -> None:
        doc, selection = self.workspace.doc, self.workspace.selection
        self._selected = (doc.timeline, selection.row) if doc.has_rows else None
        if self._selected and selection.following and not (self.busy or self.is_outdated()):
            held_out = doc.current.held_out
            held_out.release(but=held_out.block_at(*self._selected) if selection.is_at_pair else NOT_A_PAIR)
        super().update()

    @property
    def _trains_every_block(self) -> bool:
        return self.workspace.doc.current.held_out.size <= LARGE and not self.workspace.doc.is_live

    def inputs(self) -> object:
        doc = self.workspace.doc
        is_needed = doc.has_rows and self.outputs() and (self.busy or self._trains_every_block or self.is_outdated())
        return (doc.current.held_out.cut_from, self.workspace.learner.active, self.outputs()) if is_needed else None

    def is_outdated(self) -> bool:
        return any(map(self.workspace.shown.lacks_held_out, self.outputs()))

    def prepare(self) -> Work[None]:
        held_out, learner = self.workspace.doc.current.held_out, self.workspace.learner.active
        return partial(self._train, held_out, learner, self.outputs(), self._trains_every_block)

    def _train(
        self, held_out: HeldOutCompanions, learner: str, outputs: list[str], every_block: bool, task: Task
    ) -> None:
        while selected := self._selected:
            blocks = [held_out.block_at(*selected), *(held_out.every_block if every_block else ())]
            wanted = ((block, output) for block in blocks for output in outputs if block != NOT_A_PAIR)
            left = next((each for each in wanted if not held_out.is_ready(each[0], learner, each[1])), None)
            if left is None:
                return
            held_out.train(left[0], learner, task, left[1])
            task.post(self.workspace.shown.adopt_held_out)

    def finish(self, result: None) -> None:
        self.workspace.shown.adopt_held_out()


class OtherOutputsJob(HeldOutJob):
    """Trains the other outputs', which fill in the rest of the action. With many axes, nothing should wait for that."""

    PRIORITY = Priority.IDLE

    def outputs(self) -> list[str]:
        doc = self.workspace.doc
        return [name for name in doc.layout.output_names if name != doc.output.name]
