"""Opening documents and changing them, on the worker thread."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from mimic_gui.bridge import Worker
from mimic_gui.model.document import Document, Request, Snapshot, open_document
from mimic_gui.model.workspace import Workspace
from mimica.core.errors import MimicError, Progress, silent
from mimica.core.events import Change, Verdict
from mimica.core.wording import moment
from mimica.readers import Table
from mimica.session import Session


class Editor(QObject):
    opened = Signal(object, object)
    """With the `Request`, and the document's notes."""
    leaving = Signal()
    """The document on show is about to be closed or replaced."""
    not_saved = Signal(str)
    needs_columns = Signal(object, object)
    """With the `Request` and its `Table`."""
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace, self.worker = workspace, Worker(self)
        self.document: Document | None = None
        self._last_judged: object = None

    def open(self, request: Request, table: Table | None = None) -> None:
        earlier = self.document

        def work(progress: Progress) -> Table | tuple[Document, Snapshot]:
            if earlier:
                # It may be the very session that is about to be opened. Its next change takes the lock again.
                earlier.session.close()
            found = open_document(request, progress, table)
            if isinstance(found, Table):
                return found
            found.session.close()
            snapshot = found.snapshot(progress)
            if not snapshot.summary.pairs:
                raise MimicError(f"{request.path.name} holds no pairs yet. Add a log to it with `mimica import`.")
            snapshot.companion.require_row(request.row or 0)
            return found, snapshot

        def done(result: Table | tuple[Document, Snapshot]) -> None:
            if isinstance(result, Table):
                self.needs_columns.emit(request, result)
                return
            self.document, snapshot = result
            self.leaving.emit()
            self.workspace.open(snapshot, request.row or 0)
            self.opened.emit(replace(request, action=snapshot.action), self.document.notes)

        self.worker.submit(work, done, droppable=True)

    def close(self) -> None:
        if document := self.document:
            self.worker.submit(lambda _: document.session.close(), lambda _: None)
        self.document = None
        self.leaving.emit()
        self.workspace.open(None)
        self.changed.emit()

    def stop(self) -> None:
        self.worker.stop()
        if self.document:
            self.document.session.close()

    def change(self, what: str, make: Callable[[Session, Progress], Change | None]) -> None:
        self._store(what, lambda document, progress: document.change(lambda session: make(session, progress)))

    def step(self, back: bool) -> None:
        """Undo or redo. Pressed while a change is being stored, it is meant for that change."""
        was_queued = self.worker.busy
        self._store("Undo" if back else "Redo", lambda document, progress: document.step(back, was_queued, progress))

    def judge(self, approve: bool, action: str, instead: str | None = None) -> None:
        workspace = self.workspace
        state, where = workspace.state, {"row": workspace.recorded_row, "learner": workspace.learner}
        # A second press before the first is shown would only store the same verdict twice.
        if self.worker.busy and self._last_judged == (state, approve, action, instead):
            return

        def make(session: Session, progress: Progress) -> Verdict:
            options: dict[str, Any] = {**where, "progress": progress}
            if approve:
                return session.approve(state, action, **options)
            return session.reject(state, action, instead=instead, **options)

        self.change(f"Your verdict at {moment(workspace.pairs, workspace.row)}", make)
        self._last_judged = (state, approve, action, instead)

    def _store(self, what: str, make: Callable[[Document, Progress], Change | None]) -> None:
        """The window shows a change only once it is stored."""
        document, self._last_judged = self.document, None
        assert document

        def work(progress: Progress) -> tuple[Change | MimicError | None, Snapshot]:
            outcome: Change | MimicError | None
            try:
                outcome = make(document, progress)
            except MimicError as error:
                outcome = error
            # Even a refusal may have caught up with another writer's changes.
            return outcome, document.snapshot(silent)

        def done(result: tuple[Change | MimicError | None, Snapshot]) -> None:
            outcome, snapshot = result
            if document is self.document:
                self.workspace.update(snapshot)
                if isinstance(outcome, Verdict) and outcome in snapshot.companion.verdicts:
                    self.workspace.show_reach(outcome)
                self.changed.emit()
            if isinstance(outcome, MimicError):
                self.not_saved.emit(f"{what} was not saved: {str(outcome).removeprefix('Not saved: ')}")

        self.worker.submit(work, done)

    def with_document(self, work: Callable[[Document, Progress], Any], done: Callable[[Any], object]) -> None:
        document = self.document
        assert document
        self.worker.submit(lambda progress: work(document, progress), done)

    @property
    def sources(self) -> list[Path]:
        """The files that nothing may be written over."""
        snapshot = self.workspace.snapshot
        return [path for path in (snapshot.source, snapshot.saved_at) if path] if snapshot else []
