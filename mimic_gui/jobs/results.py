"""The job that gathers the results in play, while a view that shows them is open."""

from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Work
from mimic_gui.state.view import View
from mimic_gui.state.workspace import Workspace
from mimica.analysis.results import InPlay

LIVE_REST, REST_FACTOR = 1.0, 5
"""New play renews the results after this many seconds, or this many times as long as they took."""


class ResultsJob(Job[InPlay]):
    """Starts again at each change to the teaching, and now and then for a live game's new play."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        signals = workspace.doc.changed, workspace.learner.changed, workspace.view.changed
        super().__init__(Queue(scheduler, Priority.NORMAL), *signals)
        self.workspace = workspace
        self.in_play: InPlay | None = None
        """The latest that were worked out since the view was opened."""
        self._play_used: object = None
        self._revision = 0
        workspace.view.switched.connect(self._forget_if_closed)

    def _forget_if_closed(self, left: View, view: View) -> None:
        if view not in View.REPORTS:
            self.reset()

    def reset(self) -> None:
        self.in_play, self._revision = None, self._revision + 1
        self.invalidate()

    def _play(self) -> object:
        snapshot = self.workspace.doc.current
        return snapshot.latest.config, len(snapshot.timeline), len(snapshot.history.outcomes)

    def inputs(self) -> object:
        doc = self.workspace.doc
        if self.workspace.view.current not in View.REPORTS or not doc.has_rows:
            return None
        return self._revision, self.workspace.learner.active, doc.companion.config.teaching, doc.is_live or self._play()

    def is_outdated(self) -> bool:
        return self._play() != self._play_used

    def rest_after(self, seconds: float) -> float:
        return max(LIVE_REST, REST_FACTOR * seconds) * self.workspace.doc.is_live

    def prepare(self) -> Work[InPlay]:
        self._play_used, snapshot = self._play(), self.workspace.doc.current
        return partial(InPlay.of, snapshot.history, snapshot.latest, snapshot.timeline, self.workspace.learner.active)

    def finish(self, result: InPlay) -> None:
        if self.workspace.view.current in View.REPORTS:
            self.in_play = result
            self.workspace.view.changed.emit()
