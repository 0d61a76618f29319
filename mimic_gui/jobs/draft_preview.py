"""Working out a draft's reach and effect as it is edited, and applying it."""

import time
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from mimic_gui.jobs.document_editor import Editor
from mimic_gui.jobs.worker import Worker
from mimic_gui.presenters.draft import title_words
from mimic_gui.state.draft import Draft
from mimica.analysis.preview import Effect, Previewer
from mimica.data.events import Change, Verdict
from mimica.session import Session
from mimica.util.errors import Progress

REST_FACTOR = 3
"""Before new play renews a preview, it rests this many times as long as the last one took."""


class Drafter:
    """It has a thread of its own, so that a long preview never holds up a change that is being stored."""

    def __init__(self, parent: QObject, editor: Editor) -> None:
        self.editor, self.workspace, self.worker = editor, editor.workspace, Worker(parent)
        self._previewer: Previewer | None = None
        self._working_on: Draft | None = None
        self._rest = QTimer(parent, singleShot=True)
        self._rest.timeout.connect(self._keep_up)
        self.workspace.listeners.append(self._keep_up)

    def _keep_up(self) -> None:
        workspace, draft = self.workspace, self.workspace.draft
        if draft is None:
            self._previewer = self._working_on = None
            self.worker.drop()
            return
        earlier, companion = self._previewer, workspace.companion
        teaching = companion.config.teaching
        asks = workspace.learner, workspace.prefers_unseen, teaching
        if not earlier or (earlier.learner, bool(earlier.held_out), earlier.companion.config.teaching) != asks:
            self._renew()
            if earlier and earlier.companion.verdicts != companion.verdicts and draft.shape is None:
                draft = replace(draft, proposal=None)
            workspace.draft = draft = draft.rebased(companion).edited()
            self._start(draft)
        elif (
            earlier.companion is not companion and draft.is_current and not (self.worker.busy or self._rest.isActive())
        ):
            # A live game retrains every second or so. Starting afresh each time, a slow preview would never end.
            self._renew()
            self._start(draft, again=True)
        else:
            self._start(draft)

    def _renew(self) -> None:
        workspace = self.workspace
        held_out = workspace.held_out if workspace.prefers_unseen else None
        self._previewer = Previewer(workspace.companion, workspace.timeline, workspace.learner, held_out)
        self._working_on = None

    def _start(self, draft: Draft, again: bool = False) -> None:
        if draft is self._working_on or (draft.is_current and not again):
            return
        previewer, self._working_on, began = self._previewer, draft, time.monotonic()
        assert previewer

        def work(progress: Progress) -> Draft:
            shaped = draft.worked_out(previewer.companion, progress)
            if draft.change is None:
                self.worker.post(partial(self._show, draft, shaped))
            assert shaped.change

            def show_early(effect: Effect) -> None:
                on_show = shaped if draft.change is None else draft
                self.worker.post(partial(self._show, on_show, replace(shaped, effect=effect, is_current=True)))

            return replace(shaped, effect=previewer.effect(shaped.change, progress, show_early), is_current=True)

        def done(result: Draft) -> None:
            self._rest.start(int(1000 * REST_FACTOR * (time.monotonic() - began)))
            self._show(self._working_on, result)

        self.worker.submit(work, done, droppable=True)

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
            acting = session.acting()
            # Another feature may have been ignored by a change that was waiting ahead of this one.
            change = (draft if draft.feature is None else draft.rebased(acting)).worked_out(acting, progress).change
            assert change
            return session.apply(change, progress)

        workspace.show_draft(None)
        self.editor.change(what, make, if_refused=lambda: workspace.show_draft(workspace.draft or draft.edited()))
