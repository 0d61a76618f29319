"""The jobs behind the verdicts' checks, the review queue and "why not"."""

from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Result, Scheduler, Work
from mimic_gui.state.findings import Findings
from mimic_gui.state.workspace import Workspace
from mimica.analysis.checks import CheckResult, check
from mimica.analysis.review import ReviewItem, review
from mimica.analysis.why_not import find_counterfactuals
from mimica.data.values import State

LIVE_REST, REST_FACTOR = 5.0, 20
"""New play renews a result after this many seconds, or this many times as long as it took."""


class _FindingsJob(Job[Result]):
    """Starts again at each change to the teaching, and now and then for a live game's new play."""

    def __init__(self, queue: Queue, workspace: Workspace) -> None:
        super().__init__(queue, workspace.doc.changed, workspace.learner.changed, workspace.selection.changed)
        self.workspace = workspace
        self._play_used: object = None

    def _play(self) -> object:
        return self.workspace.doc.companion.config, len(self.workspace.doc.timeline)

    def inputs(self) -> object:
        doc, findings, learner = self.workspace.doc, self.workspace.findings, self.workspace.learner.active
        if not doc.has_rows:
            return None
        return findings.revision, learner, doc.companion.config.teaching, doc.is_live or self._play()

    def is_outdated(self) -> bool:
        return self._play() != self._play_used

    def rest_after(self, seconds: float) -> float:
        return max(LIVE_REST, REST_FACTOR * seconds)


class ChecksJob(_FindingsJob[list[CheckResult]]):
    """Tests whether each verdict and rule still holds."""

    def prepare(self) -> Work[list[CheckResult]]:
        self._play_used, snapshot = self._play(), self.workspace.doc.current
        return partial(check, snapshot.held_out.companion, snapshot.timeline, self.workspace.learner.active)

    def finish(self, result: list[CheckResult]) -> None:
        self.workspace.findings.checks = {each.verdict.id: each for each in result}
        self.workspace.findings.changed.emit()

    def rest_after(self, seconds: float) -> float:
        return super().rest_after(seconds) if self.workspace.selection.following else LIVE_REST


class ReviewJob(_FindingsJob[list[ReviewItem]]):
    """Fills the review queue. While the designer works through it, it stands until the recording has doubled."""

    _rows_used = 0

    def inputs(self) -> object:
        return (common := super().inputs()) and (common, self.workspace.findings.part_revision)

    def prepare(self) -> Work[list[ReviewItem]]:
        self._play_used, doc = self._play(), self.workspace.doc
        held_out, timeline, learner = doc.held_out, doc.timeline, self.workspace.learner.active
        self._rows_used = len(timeline)
        return lambda task: review(held_out.companion, timeline, learner, task, held_out)

    def finish(self, result: list[ReviewItem]) -> None:
        self.workspace.findings.review = result
        self.workspace.findings.changed.emit()

    def is_outdated(self) -> bool:
        is_in_use = self.workspace.findings.review and not self.workspace.selection.following
        return len(self.workspace.doc.timeline) > 2 * self._rows_used if is_in_use else super().is_outdated()


class WhyNotJob(Job[list[State]]):
    """Finds the changes of state that would give the action that was asked about."""

    def __init__(self, scheduler: Scheduler, findings: Findings) -> None:
        super().__init__(Queue(scheduler, Priority.NORMAL), findings.changed)
        self.findings = findings

    def inputs(self) -> object:
        return self.findings.question

    def prepare(self) -> Work[list[State]]:
        question = self.findings.question
        assert question
        return partial(
            find_counterfactuals, question.action, question.decision, question.companion, question.habit_state
        )

    def finish(self, result: list[State]) -> None:
        assert self.findings.question
        self.findings.question.ways = result
        self.findings.changed.emit()
