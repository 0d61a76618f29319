"""Testing the companion in the background, while the Quality view is on show."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from mimic_gui.jobs.worker import Worker, stage_words
from mimic_gui.panels.quality.presenter import Quality
from mimic_gui.state.workspace import Workspace
from mimica.analysis.evaluation import Holdout, insight, shuffled_score
from mimica.analysis.evaluation.confusion import held_out_confusion
from mimica.companion import Companion
from mimica.learners import LEARNERS
from mimica.util.errors import MimicError, Progress


class Assessor:
    """One part at a time, the acting learner's first. What is done is kept until the companion changes."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        self.workspace, self.worker, self.quality = workspace, Worker(parent), Quality()
        self.is_open = False
        self._of: Companion | None = None
        self._cut_from: Companion | None = None
        """What the held-out companions were made from, when the confusion matrices were worked out."""
        self._working_on: object = None
        self._doing = ""
        self.worker.progressed.connect(self._report)

    @property
    def is_behind(self) -> bool:
        """A live game's new play is tested only on request, or the test would never end."""
        return self.is_open and self._of is not None and self._of.pair_count != self.workspace.latest.pair_count

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "quality": lambda: self.open(not self.is_open),
            "test_again": self.forget,
            "ten_fold": self._add_ten_fold,
        }

    def open(self, wanted: bool) -> None:
        self.is_open = wanted
        self.workspace.announce()

    def forget(self) -> None:
        self._of, self._cut_from, self._working_on, self.quality = None, None, None, Quality()
        self.worker.drop()
        self.workspace.announce()

    def _add_ten_fold(self) -> None:
        self.quality.wants_shuffled = True
        self.workspace.announce()

    def keep_up(self) -> None:
        workspace = self.workspace
        self.is_open = self.is_open and workspace.has_rows and not workspace.draft
        if not self.is_open:
            self._working_on = None
            self.worker.drop()
            return
        if self._of and (_taught(self._of) != _taught(workspace.latest) or (self.is_behind and not workspace.is_live)):
            self.forget()
        self._of = self._of or workspace.latest
        if self._cut_from is not workspace.held_out.cut_from:
            self._cut_from, self.quality.confusions = workspace.held_out.cut_from, {}
        if (part := self._next_part(self._of)) is None:
            self.quality.stage = ""
        elif (part[0], id(part[2]), part[1]) != self._working_on:
            self._start(*part)

    def _next_part(self, companion: Companion) -> tuple[str, str, dict[str, Any], Callable[[Progress], object]] | None:
        """What it is called, for which learner, where it goes, and the work."""
        quality, acting = self.quality, self.workspace.learner
        if quality.problem:
            return None
        if result := quality.results.get(acting):
            if acting not in quality.confusions:
                work = partial(held_out_confusion, self.workspace.held_out, self.workspace.timeline, acting)
                return "Finding where it differs", acting, quality.confusions, work
            if quality.wants_shuffled and acting not in quality.shuffled:
                return "Cross-validating", acting, quality.shuffled, partial(shuffled_score, result)
            if acting not in quality.insights:
                return "Trying less play, and weighing the features", acting, quality.insights, partial(insight, result)
        if (learner := next((name for name in (acting, *LEARNERS) if name not in quality.results), None)) is None:
            return None
        holdout = next((each.holdout for each in quality.results.values()), None)
        doing = f"Testing {LEARNERS[learner].title}"
        return (
            doing,
            learner,
            quality.results,
            lambda progress: (holdout or Holdout(companion)).evaluate(learner, progress),
        )

    def _start(self, doing: str, learner: str, kept: dict[str, Any], work: Callable[[Progress], object]) -> None:
        quality, self._working_on, self._doing = self.quality, (doing, id(kept), learner), doing
        quality.stage = f"{doing}…"

        def attempt(progress: Progress) -> object:
            try:
                return work(progress)
            except MimicError as error:
                return error

        def done(outcome: object) -> None:
            if isinstance(outcome, MimicError):
                quality.problem = str(outcome)
            else:
                kept[learner] = outcome
            self.workspace.announce()

        self.worker.submit(attempt, done, droppable=True)

    def _report(self, stage: str, done: float) -> None:
        if self.quality.stage and (words := stage_words(self._doing, done)) != self.quality.stage:
            self.quality.stage = words
            self.workspace.announce()


def _taught(companion: Companion) -> object:
    """All that a test turns on, but for new play."""
    config = companion.config
    return config.teaching, config.training_key, config.settled
