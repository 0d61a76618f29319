"""The job that works out a draft's reach and effect as it is edited."""

from dataclasses import replace
from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.analysis.preview import Previewer, PreviewResult

REST_FACTOR = 3
"""Before new play renews a preview, it rests this many times as long as the last one took."""


class PreviewJob(Job[Draft]):
    """Previews the draft on a thread of its own, so that it never holds up a change that is being stored."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        signals = workspace.doc.changed, workspace.draft.changed, workspace.learner.activated
        super().__init__(Queue(scheduler, Priority.URGENT), *signals, workspace.shown.preference_changed)
        self.workspace = workspace
        self._previewer: Previewer | None = None

    def _basis(self) -> tuple[str, bool, object]:
        workspace = self.workspace
        return workspace.learner.active, workspace.shown.prefers_held_out, workspace.doc.companion.config.teaching

    def update(self) -> None:
        if self.workspace.draft.current is None:
            self._previewer = None
        super().update()

    def inputs(self) -> object:
        return (self.workspace.draft.revision, self._basis()) if self.workspace.draft.current else None

    def is_outdated(self) -> bool:
        return self._previewer is not None and self._previewer.companion is not self.workspace.doc.companion

    def rest_after(self, seconds: float) -> float:
        return REST_FACTOR * seconds

    def prepare(self) -> Work[Draft]:
        doc, draft, earlier = self.workspace.doc, self.workspace.draft.current, self._previewer
        assert draft
        learner, use_held_out, _ = basis = self._basis()
        is_new = not earlier or (earlier.learner, bool(earlier.held_out), earlier.companion.config.teaching) != basis
        if is_new or (draft.is_current and self.is_outdated()):
            self._previewer = Previewer(doc.companion, doc.timeline, learner, doc.held_out if use_held_out else None)
        if is_new:
            if earlier and earlier.companion.verdicts != doc.companion.verdicts and draft.shape is None:
                draft = replace(draft, proposal=None)
            self.finish(draft := draft.rebased(doc.companion).edited())
        assert self._previewer
        return partial(self._preview, self._previewer, draft)

    def _preview(self, previewer: Previewer, draft: Draft, task: Task) -> Draft:
        resolved = draft.resolved(previewer.companion, task)
        if draft.change is None:
            task.post(partial(self.finish, resolved))
        assert resolved.change

        def show_early(effect: PreviewResult) -> None:
            task.post(partial(self.finish, replace(resolved, effect=effect, is_current=True)))

        return replace(resolved, effect=previewer.effect(resolved.change, task, show_early), is_current=True)

    def finish(self, result: Draft) -> None:
        self.workspace.draft.set_preview(result)
