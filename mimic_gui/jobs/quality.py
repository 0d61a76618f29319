"""The job that tests the companion while the Quality view is open."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from mimic_gui.jobs.job import Job, result_or_error, stage_words
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Work
from mimic_gui.state.quality import Key, Quality
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimica.analysis.evaluation import Holdout, HoldoutResult, cross_validate, diagnose, with_parts
from mimica.analysis.evaluation.confusion import held_out_confusion
from mimica.companion import Companion
from mimica.learners import LEARNERS
from mimica.util.errors import MimicError, Progress


class _Test(NamedTuple):
    """One test of one learner."""

    stage: str
    output: str
    key: Key
    results: dict[Key, Any]
    """Where the result goes."""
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
        self._test: _Test | None = None
        self._revision = 0
        self.queue.progressed.connect(self._report)

    @property
    def is_behind(self) -> bool:
        """There is new play. A live game's is tested only on request, or the test would never end."""
        return self._tested is not None and self._tested.pair_count != self.workspace.doc.current.latest.pair_count

    def reset(self) -> None:
        """Drop every result, so that all are worked out again."""
        self._tested, self._cut_from, self.quality, self._revision = None, None, Quality(), self._revision + 1
        self.workspace.view.changed.emit()

    def add_ten_fold(self) -> None:
        self.quality.wants_shuffled = True
        self.workspace.view.changed.emit()

    def update(self) -> None:
        doc, self._test = self.workspace.doc, None
        if self.workspace.view.current is View.QUALITY:
            if self._tested and (
                _basis(self._tested) != _basis(doc.current.latest) or (self.is_behind and not doc.is_live)
            ):
                self.reset()
            self._tested = self._tested or doc.current.latest
            if self._cut_from is not doc.current.held_out.cut_from:
                self._cut_from, self.quality.confusions, self._revision = (
                    doc.current.held_out.cut_from,
                    {},
                    self._revision + 1,
                )
            self._test = self._next_test(self._tested)
        if self._test is None:
            self.quality.stage = ""
        super().update()

    def _next_test(self, companion: Companion) -> _Test | None:
        """The picked part with the active learner, then the other parts, then its details, then the other learners."""
        doc, quality, active = self.workspace.doc, self.quality, self.workspace.learner.active
        output, key = doc.output.name, (doc.picked, active)

        def untested(keys: Iterable[Key]) -> _Test | None:
            wanted = (each for each in keys if each not in quality.results and each[0] not in quality.problems)
            return next((self._scoring(companion, *each) for each in wanted), None)

        if test := untested((name, active) for name in (output, *companion.layout.output_names)):
            return test
        if output in quality.problems:
            return None
        result = quality.results[output, active].for_part(doc.picked)
        if key not in quality.confusions:
            work = partial(held_out_confusion, doc.held_out, doc.timeline, active, part=result.holdout.part)
            return _Test("Finding where it differs", output, key, quality.confusions, work)
        if quality.wants_shuffled and key not in quality.shuffled:
            return _Test("Cross-validating", output, key, quality.shuffled, partial(cross_validate, result))
        if key not in quality.insights:
            stage = "Trying less play, and weighing the features"
            return _Test(stage, output, key, quality.insights, partial(diagnose, result))
        return untested((output, learner) for learner in LEARNERS)

    def _scoring(self, companion: Companion, output: str, learner: str) -> _Test:
        results, own = self.quality.results, companion.for_part(output)
        holdout = next((each.holdout for (name, _), each in results.items() if name == output), None)

        def work(progress: Progress) -> HoldoutResult:
            result = (holdout or Holdout(own)).evaluate(learner, progress)
            # These are cached, and too slow to work out first on the GUI thread.
            _ = [(each.scores, each.baselines, each.could_be_luck) for each in with_parts([result])]
            return result

        stage = f"Testing {LEARNERS[learner].title}" + f" on {own.output.title}" * bool(own.layout.axes)
        return _Test(stage, output, (output, learner), results, work)

    def inputs(self) -> object:
        if self._test is None:
            return None
        # A live game's retraining makes only the confusion matrices stale, and must not restart the other tests.
        is_confusion = self._test.results is self.quality.confusions
        return self._test.stage, self._test.key, self._revision if is_confusion else self.quality

    def prepare(self) -> Work[object]:
        assert self._test
        self.quality.stage = f"{self._test.stage}…"
        return partial(result_or_error, self._test.work)

    def finish(self, result: object) -> None:
        assert self._test
        if isinstance(result, MimicError):
            self.quality.problems[self._test.output] = str(result)
        else:
            self._test.results[self._test.key] = result
        self.workspace.view.changed.emit()

    def _report(self, stage: str, done: float) -> None:
        if self._test and (words := stage_words(self._test.stage, done)) != self.quality.stage:
            self.quality.stage = words
            self.workspace.view.changed.emit()


def _basis(companion: Companion) -> object:
    """All that a test depends on, apart from new play."""
    config = companion.config
    kinds = [(part.name, part.kind) for part in companion.layout.parts]
    return kinds, config.teaching, config.training_key, config.trained_verdicts
