"""The job that tests the companion while the Quality view is open."""

from functools import partial
from typing import Any, NamedTuple

from mimic_gui.jobs.job import Job, result_or_error, stage_words
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Work
from mimic_gui.state.quality import Quality
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimica.analysis.evaluation import Holdout, cross_validate, diagnose
from mimica.analysis.evaluation.confusion import held_out_confusion
from mimica.companion import Companion
from mimica.learners import LEARNERS
from mimica.util.errors import MimicError


class _Part(NamedTuple):
    """One test of one learner."""

    stage: str
    learner: str
    results: dict[str, Any]
    """Where the result goes, under the learner's name."""
    work: Work[object]


class QualityJob(Job[object]):
    """Runs one test at a time, the active learner's first. What is done is kept until the companion changes."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        signals = workspace.doc.changed, workspace.learner.changed, workspace.view.changed
        super().__init__(Queue(scheduler, Priority.NORMAL), *signals)
        self.workspace, self.quality = workspace, Quality()
        self._tested: Companion | None = None
        self._cut_from: Companion | None = None
        """What the held-out companions were made from, when the confusion matrices were worked out."""
        self._part: _Part | None = None
        self._revision = 0
        self.queue.progressed.connect(self._report)

    @property
    def is_behind(self) -> bool:
        """There is new play. A live game's is tested only on request, or the test would never end."""
        return self._tested is not None and self._tested.pair_count != self.workspace.doc.latest.pair_count

    def reset(self) -> None:
        """Drop every result, so that all are worked out again."""
        self._tested, self._cut_from, self.quality, self._revision = None, None, Quality(), self._revision + 1
        self.workspace.view.changed.emit()

    def add_ten_fold(self) -> None:
        self.quality.wants_shuffled = True
        self.workspace.view.changed.emit()

    def update(self) -> None:
        doc, self._part = self.workspace.doc, None
        if self.workspace.view.current is View.QUALITY:
            if self._tested and (_basis(self._tested) != _basis(doc.latest) or (self.is_behind and not doc.is_live)):
                self.reset()
            self._tested = self._tested or doc.latest
            if self._cut_from is not doc.held_out.cut_from:
                self._cut_from, self.quality.confusions, self._revision = doc.held_out.cut_from, {}, self._revision + 1
            self._part = self._next_part(self._tested)
        if self._part is None:
            self.quality.stage = ""
        super().update()

    def _next_part(self, companion: Companion) -> _Part | None:
        doc, quality, active = self.workspace.doc, self.quality, self.workspace.learner.active
        if quality.problem:
            return None
        if result := quality.results.get(active):
            if active not in quality.confusions:
                work = partial(held_out_confusion, doc.held_out, doc.timeline, active)
                return _Part("Finding where it differs", active, quality.confusions, work)
            if quality.wants_shuffled and active not in quality.shuffled:
                return _Part("Cross-validating", active, quality.shuffled, partial(cross_validate, result))
            if active not in quality.insights:
                stage = "Trying less play, and weighing the features"
                return _Part(stage, active, quality.insights, partial(diagnose, result))
        if (learner := next((name for name in (active, *LEARNERS) if name not in quality.results), None)) is None:
            return None
        holdout, stage = (
            next((each.holdout for each in quality.results.values()), None),
            f"Testing {LEARNERS[learner].title}",
        )
        return _Part(
            stage, learner, quality.results, lambda task: (holdout or Holdout(companion)).evaluate(learner, task)
        )

    def inputs(self) -> object:
        if self._part is None:
            return None
        # A live game's retraining makes only the confusion matrices stale, and must not restart the other tests.
        is_confusion = self._part.results is self.quality.confusions
        return self._part.stage, self._part.learner, self._revision if is_confusion else self.quality

    def prepare(self) -> Work[object]:
        assert self._part
        self.quality.stage = f"{self._part.stage}…"
        return partial(result_or_error, self._part.work)

    def finish(self, result: object) -> None:
        assert self._part
        if isinstance(result, MimicError):
            self.quality.problem = str(result)
        else:
            self._part.results[self._part.learner] = result
        self.workspace.view.changed.emit()

    def _report(self, stage: str, done: float) -> None:
        if self._part and (words := stage_words(self._part.stage, done)) != self.quality.stage:
            self.quality.stage = words
            self.workspace.view.changed.emit()


def _basis(companion: Companion) -> object:
    """All that a test depends on, apart from new play."""
    config = companion.config
    return companion.output.name, config.teaching, config.training_key, config.trained_verdicts
