"""Training the held-out companions in the background, that of the selected pair first."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from mimic_gui.jobs.worker import Worker
from mimic_gui.state.workspace import Workspace
from mimica.analysis.held_out import LARGE, NOT_A_PAIR, HeldOutCompanions
from mimica.analysis.timeline import Timeline
from mimica.util.errors import Progress

PAUSE = 0.02


class HeldOutTrainer:
    def __init__(self, parent: QObject, workspace: Workspace, is_painting: Callable[[], bool]) -> None:
        self.workspace, self.worker, self._is_painting = workspace, Worker(parent), is_painting
        self._training: object = None
        """What the latest job was for."""
        self._has_finished = True
        """False after a fault too, so that it is not met again and again."""
        self._selected: tuple[Timeline, int] | None = None

    @property
    def is_awaited(self) -> bool:
        """The panels are showing the whole companion until this is done."""
        return self.worker.busy and self.workspace.awaits_unseen

    def keep_up(self) -> None:
        """Call once the panels are filled."""
        workspace = self.workspace
        if not workspace.has_rows:
            self._training = self._selected = None
            self.worker.drop()
            return
        held_out, self._selected = workspace.held_out, (workspace.timeline, workspace.row)
        if workspace.following and not (self.worker.busy or workspace.lacks_unseen):
            held_out.release(but=held_out.block_at(*self._selected) if workspace.is_at_pair else NOT_A_PAIR)
        training = held_out.cut_from, workspace.learner
        if training != self._training or (self._has_finished and workspace.lacks_unseen):
            self._training, self._has_finished = training, False
            every_block = held_out.size <= LARGE and not workspace.is_live
            self.worker.drop()
            if every_block or workspace.lacks_unseen:
                work = partial(self._train, held_out, workspace.learner, every_block)
                self.worker.submit(work, self._finish, droppable=True)
            else:
                self._has_finished = True

    def _train(self, held_out: HeldOutCompanions, learner: str, every_block: bool, report: Progress) -> None:
        def progress(stage: str, share: float) -> None:
            report(stage, share)
            while self._is_painting():
                time.sleep(PAUSE)
                report(stage, share)

        progress("Cutting the recording into blocks", 0)
        while selected := self._selected:
            wanted = [held_out.block_at(*selected), *(held_out.every_block if every_block else ())]
            if not (
                left := [block for block in wanted if block != NOT_A_PAIR and not held_out.is_ready(block, learner)]
            ):
                return
            held_out.train(left[0], learner, progress)
            self.worker.post(self.workspace.take_unseen)

    def _finish(self, _: None) -> None:
        self._has_finished = True
        self.workspace.take_unseen()
        self.keep_up()
