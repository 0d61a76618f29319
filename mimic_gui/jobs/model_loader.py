"""Training the picked learner, and rebuilding past companions, on the document's thread."""

from functools import partial

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state.document import Snapshot
from mimica.companion import Companion
from mimica.learners import ALWAYS_TRAINED
from mimica.util.errors import Cancelled, Progress, silent


class ModelLoader:
    """Loads one model of each kind at a time. A choice that has moved on by then is asked for again."""

    def __init__(self, editor: DocumentEditor) -> None:
        self.editor, self.workspace = editor, editor.workspace
        self._is_rebuilding = self._is_training = False
        self.workspace.selection.changed.connect(self._rebuild_pending)
        for signal in (self.workspace.doc.changed, self.workspace.learner.changed):
            signal.connect(self._train_picked)

    def _train_picked(self) -> None:
        """Train the learner that was picked. Picking another meanwhile cancels that."""
        editor, choice, before = self.editor, self.workspace.learner, self.workspace.doc.snapshot
        document, learner, shown = editor.document, choice.picked, before.learner if before else choice.picked
        if not document or self._is_training or learner == shown or {learner, shown} <= {*ALWAYS_TRAINED}:
            return

        def work(report: Progress) -> Snapshot:
            def progress(stage: str, share: float) -> None:
                if learner != choice.picked or document is not editor.document:
                    raise Cancelled
                report(stage, share)

            return document.snapshot(silent if learner in ALWAYS_TRAINED else progress, learner)

        def done(snapshot: Snapshot | None = None) -> None:
            self._is_training = False
            if snapshot is None and document is editor.document and learner == choice.picked:
                choice.picked = choice.active if learner != choice.active else shown
            editor.show_news(document, snapshot)
            choice.changed.emit()

        self._is_training = True
        editor.queue.submit(work, done, failed=done)

    def _rebuild_pending(self) -> None:
        workspace, selection = self.workspace, self.workspace.selection
        document, pending, cached = self.editor.document, selection.pending, selection.past_models
        if not (document and pending) or self._is_rebuilding:
            return
        known = [cached.get(pending.model), workspace.doc.current.companion, *cached.values()]

        def done(companion: Companion | None = None) -> None:
            self._is_rebuilding = False
            if document is not self.editor.document:
                self._rebuild_pending()
            elif companion:
                selection.add_model(pending.model, companion)
            else:
                selection.stop_following()

        self._is_rebuilding = True
        work = partial(document.rebuild, pending.model, pending.learner, list(filter(None, known)))
        self.editor.queue.submit(work, done, failed=done, quiet=selection.following is not None)
