"""Working out a draft's reach and effect as it is edited, and applying it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from mimic_gui.bridge import Worker
from mimic_gui.model.draft import Draft
from mimic_gui.model.draft_words import title_words
from mimic_gui.window.editing import Editor
from mimica.core.errors import Progress
from mimica.core.events import Change, Verdict
from mimica.session import Session
from mimica.session.preview import Previewer


class Drafter:
    """It has a thread of its own, so that a long preview never holds up a change that is being stored."""

    def __init__(self, parent: QObject, editor: Editor) -> None:
        self.editor, self.workspace, self.worker = editor, editor.workspace, Worker(parent)
        self._previewer: Previewer | None = None
        self._working_on: Draft | None = None
        self.workspace.listeners.append(self._keep_up)

    def _keep_up(self) -> None:
        workspace, draft = self.workspace, self.workspace.draft
        if draft is None:
            self._previewer = self._working_on = None
            self.worker.drop()
            return
        assert workspace.snapshot
        earlier = self._previewer
        if not earlier or (earlier.companion, earlier.learner) != (workspace.companion, workspace.learner):
            taught = earlier and earlier.companion.verdicts != workspace.companion.verdicts
            # A live game retrains every second or so, and a slow preview would never be finished.
            if earlier and not taught and earlier.learner == workspace.learner and not draft.is_current:
                self._start(draft)
                return
            self._previewer = Previewer(workspace.companion, workspace.moments, workspace.learner)
            anew = draft.edited(proposal=None)
            draft = (
                anew if taught and draft.shape is None else replace(draft, is_current=draft.is_current and not taught)
            )
            workspace.draft, self._working_on = draft, None
            self._start(draft, again=True)
        else:
            self._start(draft)

    def _start(self, draft: Draft, again: bool = False) -> None:
        if draft is self._working_on or (draft.is_current and not again):
            return
        previewer, self._working_on = self._previewer, draft
        assert previewer

        def work(progress: Progress) -> Draft:
            shaped = draft.worked_out(previewer.companion, progress)
            if draft.change is None:
                self.worker.post(partial(self._show, draft, shaped))
            assert shaped.change
            return replace(shaped, effect=previewer.effect(shaped.change, progress), is_current=True)

        self.worker.submit(work, lambda result: self._show(self._working_on, result), droppable=True)

    def _show(self, earlier: Draft | None, draft: Draft) -> None:
        if self.workspace.draft is earlier is not None:
            self._working_on = draft
            self.workspace.show_draft(draft)

    def apply(self) -> None:
        """Enter need not wait for the proposal: it is then worked out as the verdict is stored."""
        workspace, draft = self.workspace, self.workspace.draft
        if draft is None:
            return
        what = (
            f"Your verdict at {draft.when}" if isinstance(draft.base, Verdict) else f"“{title_words(draft, workspace)}”"
        )

        def make(session: Session, progress: Progress) -> Change:
            change = draft.worked_out(session.acting(), progress).change
            assert change
            return session.apply(change, progress)

        workspace.show_draft(None)
        self.editor.change(what, make, if_refused=lambda: workspace.show_draft(workspace.draft or draft.edited()))
