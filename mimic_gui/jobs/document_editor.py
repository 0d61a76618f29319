"""Opening documents and changing them, on the worker thread."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from mimic_gui.jobs.worker import Worker
from mimic_gui.state.document import Document, Snapshot
from mimic_gui.state.opening import Request, open_document
from mimic_gui.state.workspace import Workspace
from mimica.companion import Companion
from mimica.data.bookmarks import Bookmark
from mimica.data.events import Change
from mimica.learners import ALWAYS_TRAINED
from mimica.readers import TooLarge
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.session.importing.sources import Tables
from mimica.util.errors import Cancelled, MimicError, Progress, silent

LIVE_EVERY_MS, IDLE_EVERY_MS = 150, 1000
REST_FACTOR = 5
"""Catching up rests this many times as long as it took, so that a large session leaves time for painting."""


def _cause(error: MimicError) -> str:
    return str(error).removeprefix("Not saved: ")


class Editor(QObject):
    opened = Signal(object, object)
    """With the `Request`, and the document's notes."""
    leaving = Signal()
    """The document on show is about to be closed or replaced."""
    not_saved = Signal(str)
    needs_columns = Signal(object, object)
    """With the `Request` and its `Tables`."""
    too_large = Signal(object, object)
    """With the `Request` and the refusal, if a sample would fit."""
    changed = Signal()
    stepped = Signal(str)
    """With what Undo or Redo did, in words."""
    refreshed = Signal()
    """It has taken in what a host or a command stored."""

    def __init__(self, parent: QObject, workspace: Workspace, remembered: dict[str, ColumnChoices]) -> None:
        """`remembered` holds the choices made for other logs, by their columns."""
        super().__init__(parent)
        self.remembered = remembered
        self.workspace, self.worker = workspace, Worker(self)
        self.document: Document | None = None
        self.removed: list[Bookmark] = []
        """The bookmarks that Undo would put back, if their removal is the last thing that was done."""
        self.leaving.connect(lambda: self.removed.clear())
        self._rebuilding = self._preparing = False
        self._watch = QTimer(self, singleShot=True)
        self._watch.timeout.connect(self._look_for_news)
        self._watch.start(IDLE_EVERY_MS)
        self._looking = False
        workspace.listeners += [self._rebuild_wanted, self._prepare_learner]

    def open(self, request: Request, tables: Tables | None = None) -> None:
        remembered = dict(self.remembered)

        def work(progress: Progress) -> Tables | TooLarge | tuple[Document, Snapshot]:
            try:
                found = open_document(request, remembered, progress, tables)
            except TooLarge as refusal:
                if refusal.can_sample and request.ask != "never":
                    return refusal
                raise
            if isinstance(found, Tables):
                return found
            found.session.close()
            snapshot = found.snapshot(progress)
            if not (len(snapshot.timeline) or snapshot.host or request.to_serve):
                raise MimicError(f"{request.path.name} holds no pairs yet. Add a log to it with `mimica import`.")
            if request.row is not None:
                snapshot.companion.require_row(request.row)
            return found, snapshot

        def done(result: Tables | TooLarge | tuple[Document, Snapshot]) -> None:
            if isinstance(result, Tables | TooLarge):
                (self.needs_columns if isinstance(result, Tables) else self.too_large).emit(request, result)
                return
            self.document, snapshot = result
            self.leaving.emit()
            self.workspace.open(snapshot, request.row)
            self._watch_again(0)
            self.opened.emit(request, self.document.notes)

        self.worker.submit(work, done, droppable=True)

    def close(self) -> None:
        self.document = None
        self.leaving.emit()
        self.workspace.open(None)
        self.changed.emit()

    def stop(self) -> None:
        self._watch.stop()
        self.worker.stop()

    def _watch_again(self, took: float) -> None:
        if not self._looking:
            rest = min(max(int(REST_FACTOR * 1000 * took), LIVE_EVERY_MS), IDLE_EVERY_MS)
            self._watch.start(rest if self.workspace.is_live else IDLE_EVERY_MS)

    def _look_for_news(self) -> None:
        if (document := self.document) is None or self.worker.busy:
            self._watch_again(0)
            return

        def work(report: Progress) -> tuple[Snapshot | None, float]:
            def progress(stage: str, share: float) -> None:
                report(stage, share)
                # A verdict must not wait behind a slow learner's training.
                if self.worker.busy and document.learner not in ALWAYS_TRAINED:
                    raise Cancelled

            began = time.monotonic()
            try:
                return document.news(progress), time.monotonic() - began
            except Cancelled:
                return None, 0
            except MimicError:
                # The file was moved or cannot be read. Its host says so, and so will the next change.
                return None, 0

        def done(result: tuple[Snapshot | None, float]) -> None:
            self._looking = False
            try:
                self._show_news(document, result[0])
            finally:
                self._watch_again(result[1])

        self._looking = True
        self.worker.submit(work, done, quiet=True)

    def catch_up(self, then: Callable[[], object]) -> None:
        document = self.document
        assert document

        def done(snapshot: Snapshot | None) -> None:
            if document is self.document:
                self._show_news(document, snapshot)
                self._watch_again(0)
                then()

        self.worker.submit(document.news, done)

    def _show_news(self, document: Document, snapshot: Snapshot | None) -> None:
        if snapshot and document is self.document:
            self._update(snapshot)
            self.refreshed.emit()

    def _update(self, snapshot: Snapshot) -> None:
        """With other columns or names, nothing that the panels have worked out still holds."""
        workspace, row = self.workspace, self.workspace.recorded_row if self.workspace.has_rows else None
        if snapshot.companion.config.mapping == workspace.companion.config.mapping:
            workspace.update(snapshot)
            return
        self.leaving.emit()
        status = workspace.status
        workspace.open(snapshot)
        workspace.status = status
        if row is not None and not workspace.following:
            workspace.select(row)

    def _prepare_learner(self) -> None:
        """Train the one that was picked. Picking another meanwhile calls that off."""
        document, workspace, learner = self.document, self.workspace, self.workspace.picked_learner
        shown = workspace.snapshot.learner if workspace.snapshot else learner
        if not document or self._preparing or learner == shown or {learner, shown} <= {*ALWAYS_TRAINED}:
            return

        def work(report: Progress) -> Snapshot | None:
            def progress(stage: str, share: float) -> None:
                if learner != workspace.picked_learner or document is not self.document:
                    raise Cancelled
                report(stage, share)

            try:
                return document.snapshot(silent if learner in ALWAYS_TRAINED else progress, learner)
            except Exception as error:
                self.worker.post(partial(self.worker.fail, error))
                return None

        def done(snapshot: Snapshot | None) -> None:
            self._preparing = False
            if snapshot is None and document is self.document and learner == workspace.picked_learner:
                workspace.picked_learner = workspace.learner if learner != workspace.learner else shown
            self._show_news(document, snapshot)
            workspace.announce()

        self._preparing = True
        self.worker.submit(work, done)

    def _rebuild_wanted(self) -> None:
        """One at a time: a selection that has moved on by then asks again."""
        document, workspace, wanted = self.document, self.workspace, self.workspace.wanted
        if not (document and wanted) or self._rebuilding:
            return
        known = [
            *filter(None, [workspace.past_models.get(wanted.model)]),
            workspace.companion,
            workspace.explaining,
            *workspace.past_models.values(),
        ]

        def work(progress: Progress) -> Companion | None:
            try:
                return document.rebuild(wanted.model, wanted.learner, known, progress)
            except Exception as error:
                self.worker.post(partial(self.worker.fail, error))
                return None

        def done(companion: Companion | None) -> None:
            self._rebuilding = False
            if document is not self.document:
                self._rebuild_wanted()
            elif companion:
                workspace.take_model(wanted.model, companion)
            else:
                workspace.hold_still()

        self._rebuilding = True
        self.worker.submit(work, done, quiet=workspace.following is not None)

    def change(
        self,
        what: str,
        make: Callable[[Session, Progress], Change | None],
        if_refused: Callable[[], object] | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        self._store(
            what, lambda document, progress: document.change(lambda session: make(session, progress)), if_refused, then
        )

    def keep(self, bookmark: Bookmark, then: Callable[[], object] = lambda: None) -> None:
        """A bookmark changes no behaviour, so what is on show stays as it is."""
        document = self.document
        assert document

        def work(progress: Progress) -> Snapshot | MimicError:
            try:
                document.change(lambda session: session.keep(bookmark))
            except MimicError as error:
                return error
            return document.snapshot_after_change(progress)

        def done(outcome: Snapshot | MimicError) -> None:
            if isinstance(outcome, MimicError):
                self.not_saved.emit(f"The bookmark “{bookmark.caption}” was not saved: {_cause(outcome)}")
            elif document is self.document:
                self._update(outcome)
                then()

        self.worker.submit(work, done)

    def remove_bookmarks(self, bookmarks: list[Bookmark], then: Callable[[], object]) -> None:
        """Each knows its place in the tour."""
        self.removed = bookmarks
        for each in bookmarks:
            self.keep(replace(each, place=None, removed=True), then)

    def put_back(self) -> None:
        removed, self.removed = self.removed, []
        for each in removed:
            self.keep(each, partial(self.stepped.emit, "Put back in the tour."))

    def step(self, back: bool) -> None:
        """Undo or redo. Pressed while a change is being stored, it is meant for that change."""
        if back and self.removed:
            self.put_back()
            return
        was_queued = self.worker.busy

        def say() -> None:
            now = self.workspace.snapshot
            assert now
            self.stepped.emit(f"Undone: {now.redo}." if back else f"Redone: {now.undo}.")

        what = "Undo" if back else "Redo"
        self._store(what, lambda document, progress: document.step(back, was_queued, progress), then=say)

    def _store(
        self,
        what: str,
        make: Callable[[Document, Progress], Change | None],
        if_refused: Callable[[], object] | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """The window shows a change only once it is stored."""
        document, self.removed = self.document, []
        assert document

        def work(progress: Progress) -> tuple[Change | MimicError | None, Snapshot]:
            outcome: Change | MimicError | None
            try:
                outcome = make(document, progress)
            except MimicError as error:
                outcome = error
            # Even a refusal may have caught up with another writer's changes.
            return outcome, document.snapshot_after_change(progress)

        def done(result: tuple[Change | MimicError | None, Snapshot]) -> None:
            outcome, snapshot = result
            if document is self.document:
                self.workspace.shine(None)
                if self.workspace.snapshot and snapshot.learner != self.workspace.snapshot.learner:
                    self.workspace.picked_learner = snapshot.learner
                self._update(snapshot)
                # The designer should see what the change did, which the model that acted cannot show.
                if self.workspace.shows_past and not (self.workspace.following or isinstance(outcome, MimicError)):
                    self.workspace.show_now(True, from_now_on=False)
                if isinstance(outcome, MimicError):
                    if if_refused:
                        if_refused()
                elif outcome and (taught := snapshot.companion.config.in_force(outcome.id)):
                    self.workspace.show_reach(taught)
                self.changed.emit()
                if then and not isinstance(outcome, MimicError):
                    then()
            if isinstance(outcome, MimicError):
                self.not_saved.emit(f"{what} was not saved: {_cause(outcome)}")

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
