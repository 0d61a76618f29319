"""The job that works out a draft's reach and effect as it is edited."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mimic_gui.jobs.job import Job
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task, Work
from mimic_gui.state.document import Snapshot
from mimic_gui.state.draft import Draft
from mimic_gui.state.workspace import Workspace
from mimica.analysis.preview import Previewer, PreviewResult
from mimica.data.events import Rule, Teaching, Verdict
from mimica.teaching.parts import outputs_concerned

REST_FACTOR = 3
"""Before new play renews a preview, it rests this many times as long as the last one took."""


class _Previewers:
    """Previews a change in each output that it bears on."""

    def __init__(self, snapshot: Snapshot, learner: str, use_held_out: bool) -> None:
        self.companion, self.basis = snapshot.companion, (learner, use_held_out, snapshot.companion.config.teaching)
        self._by_output = {
            name: Previewer(
                self.companion.for_part(name), own, learner, snapshot.held_out.for_part(name) if use_held_out else None
            )
            for name, own in snapshot.timelines.items()
        }

    def effect(self, change: Teaching, task: Task, on_partial: Callable[[PreviewResult], object]) -> PreviewResult:
        names = list(self._by_output)
        if isinstance(change, Verdict | Rule):
            names = outputs_concerned(change, self.companion.layout)[: None if change.action else 1] or names[:1]
        if len(names) == 1:
            return self._by_output[names[0]].effect(change, task, on_partial)
        return PreviewResult.joined([self._by_output[name].effect(change, task) for name in names])


class PreviewJob(Job[Draft]):
    """Previews the draft on a thread of its own, so that it never holds up a change that is being stored."""

    def __init__(self, scheduler: Scheduler, workspace: Workspace) -> None:
        signals = workspace.doc.changed, workspace.draft.changed, workspace.learner.activated
        super().__init__(Queue(scheduler, Priority.URGENT), *signals, workspace.shown.preference_changed)
        self.workspace = workspace
        self._previewer: _Previewers | None = None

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
        return self._previewer is not None and self._previewer.companion is not self.workspace.doc.current.companion

    def rest_after(self, seconds: float) -> float:
        return REST_FACTOR * seconds

    def prepare(self) -> Work[Draft]:
        doc, draft, earlier = self.workspace.doc, self.workspace.draft.current, self._previewer
        assert draft
        learner, use_held_out, _ = basis = self._basis()
        is_new = not earlier or earlier.basis != basis
        if is_new or (draft.is_current and self.is_outdated()):
            self._previewer = _Previewers(doc.current, learner, use_held_out)
        if is_new:
            if earlier and earlier.companion.config.verdicts_in_effect != doc.verdicts and draft.shape is None:
                draft = replace(draft, proposal=None)
            self.finish(draft := draft.rebased(doc.companion).edited())
        assert self._previewer
        return partial(self._preview, self._previewer, draft)

    def _preview(self, previewer: _Previewers, draft: Draft, task: Task) -> Draft:
        resolved = draft.resolved(previewer.companion, task)
        if draft.change is None:
            task.post(partial(self.finish, resolved))
        assert resolved.change

        def show_early(effect: PreviewResult) -> None:
            task.post(partial(self.finish, replace(resolved, effect=effect, is_current=True)))

        return replace(resolved, effect=previewer.effect(resolved.change, task, show_early), is_current=True)

    def finish(self, result: Draft) -> None:
        self.workspace.draft.set_preview(result)
