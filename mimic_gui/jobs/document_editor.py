"""Opening, changing and polling the document, off the GUI thread."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from mimic_gui.jobs.scheduler import Priority, Queue, Result, Scheduler
from mimic_gui.state.document import Document, Snapshot
from mimic_gui.state.opening import Request, add_videos, open_document
from mimic_gui.state.preferences import LastSelection
from mimic_gui.state.signal import Signal
from mimic_gui.state.workspace import Workspace
from mimica.data.bookmarks import Bookmark
from mimica.data.events import Change
from mimica.data.spans import as_stored, row_as_shown
from mimica.learners import ALWAYS_TRAINED
from mimica.readers import TooLarge, WhichTable
from mimica.readers.column_choices import ColumnChoices
from mimica.session import Session
from mimica.session.history import History
from mimica.session.importing.sources import Tables
from mimica.util.errors import Cancelled, MimicError, Progress, suggest

LIVE_EVERY_MS, LONGEST_LIVE_REST_MS, IDLE_EVERY_MS = 150, 400, 1000
REST_FACTOR = 5
"""Catching up rests this many times as long as it took, so that a large session leaves time for painting."""


def _cause(error: MimicError) -> str:
    return str(error).removeprefix("Not saved: ")


def _character_asked_for(request: Request, session: Session) -> str | None:
    if request.character and request.character not in (known := session.characters):
        raise MimicError(f"There is no character called “{request.character}”. {suggest(request.character, known)}")
    if request.character or request.row is None or not session.characters:
        return request.character
    return session.companion.character_at(request.row) or None


def _recording_key(source: Path, history: History) -> str:
    """A log is known by its contents, so that one which a game has written over starts from the beginning."""
    return history.imports[0].sha256 if history.imports else str(source.resolve())


def _row_of(selection: LastSelection, snapshot: Snapshot) -> int | None:
    return snapshot.timeline.row_of(row_as_shown(selection.pair, snapshot.timeline.removed), selection.decision)


class DocumentEditor:
    """Owns the document, and the one queue on which it is opened, changed and polled, so that writes stay in order."""

    def __init__(
        self,
        scheduler: Scheduler,
        workspace: Workspace,
        remembered: dict[str, ColumnChoices],
        selections: dict[str, LastSelection],
    ) -> None:
        """`remembered` holds the choices made for other logs, by their columns. `selections` is kept up to date."""
        self._selections = selections
        self.workspace, self.remembered, self.queue = workspace, remembered, Queue(scheduler, Priority.URGENT)
        self.opened, self.needs_columns = Signal[Request](), Signal[Request, Tables]()
        self.needs_table = Signal[Request, WhichTable]()
        self.too_large = Signal[Request, TooLarge]()
        """A log was refused, but a sample of it would fit."""
        self.leaving = Signal[()]()
        """The document on show is about to be closed or replaced."""
        self.changed, self.not_saved = Signal[()](), Signal[str]()
        self.stepped = Signal[str]()
        """With what Undo or Redo did, in words."""
        self.refreshed = Signal[()]()
        """It has taken in what a host or a command stored."""
        self.document: Document | None = None
        self.removed: list[Bookmark] = []
        """The bookmarks that Undo would put back, if their removal is the last thing that was done."""
        self.leaving.connect(lambda: self.removed.clear())
        self._timer, self._is_polling = QTimer(scheduler, singleShot=True), False
        self._timer.timeout.connect(self._poll)
        self._timer.start(IDLE_EVERY_MS)

    @property
    def is_loading(self) -> bool:
        return any(task.disposable for task in self.queue.tasks)

    def open(self, request: Request, tables: Tables | None = None, then: Callable[[], object] | None = None) -> None:
        """Open a log or a session in place of any that is still loading, and call `then` once it is on show."""
        self.note_selection()
        remembered = dict(self.remembered)
        is_directed = request.afresh or request.only_looking or request.row is not None
        selections = {} if is_directed else dict(self._selections)

        def work(progress: Progress) -> Tables | TooLarge | WhichTable | tuple[Document, Snapshot]:
            try:
                found = open_document(request, remembered, progress, tables)
            except WhichTable as question:
                if request.ask != "never":
                    return question
                raise
            except TooLarge as refusal:
                if refusal.can_sample and request.ask != "never":
                    return refusal
                raise
            if isinstance(found, Tables):
                return found
            if request.videos:
                add_videos(request, found)
            found.session.close()
            found.character = _character_asked_for(request, found.session)
            last = selections.get(_recording_key(request.path, found.session.history))
            if last and found.character is None and last.character in found.session.characters:
                found.character = last.character
            snapshot = found.snapshot(progress)
            if not (len(snapshot.timeline) or snapshot.host or request.to_serve):
                raise MimicError(f"{request.path.name} holds no pairs yet. Add a log to it with `mimica import`.")
            if request.row is not None:
                snapshot.companion.require_row(request.row)
            return found, snapshot

        def done(result: Tables | TooLarge | WhichTable | tuple[Document, Snapshot]) -> None:
            if isinstance(result, Tables):
                self.needs_columns.emit(request, result)
                return
            if isinstance(result, WhichTable):
                self.needs_table.emit(request, result)
                return
            if isinstance(result, TooLarge):
                self.too_large.emit(request, result)
                return
            self.note_selection()
            self.document, snapshot = result
            self.leaving.emit()
            self.workspace.open(snapshot, request.row)
            if last := selections.get(_recording_key(snapshot.source, snapshot.history)):
                self._return_to(last)
            self._schedule_poll(0)
            self.opened.emit(request)
            if then:
                then()

        self.queue.drop_disposable()
        self.queue.submit(work, done, disposable=True)

    def _selected(self) -> LastSelection:
        doc = self.workspace.doc
        row = self.workspace.selection.recorded_row if doc.has_rows else None
        pair, decision = (None, None) if row is None else doc.timeline.numbers_of(row).values()
        stored = None if pair is None else as_stored(pair, doc.timeline.removed)
        return LastSelection(stored, decision, doc.current.character, doc.picked)

    def _return_to(self, last: LastSelection) -> None:
        doc, selection = self.workspace.doc, self.workspace.selection
        doc.pick(last.part)
        if (row := _row_of(last, doc.current)) is not None and not selection.following:
            selection.select(row)

    def note_selection(self) -> None:
        """Remember the selection, for when this recording is next opened."""
        if (doc := self.workspace.doc).has_rows:
            key = _recording_key(doc.current.source, doc.current.history)
            self._selections.pop(key, None)
            self._selections[key] = self._selected()

    def close(self) -> None:
        self.note_selection()
        self.document = None
        self.leaving.emit()
        self.workspace.open(None)
        self.changed.emit()

    def _schedule_poll(self, took: float) -> None:
        if not self._is_polling:
            rest = min(max(int(REST_FACTOR * 1000 * took), LIVE_EVERY_MS), LONGEST_LIVE_REST_MS)
            self._timer.start(rest if self.workspace.doc.is_live else IDLE_EVERY_MS)

    def _poll(self) -> None:
        if (document := self.document) is None or self.queue.busy:
            self._schedule_poll(0)
            return

        def work(report: Progress) -> tuple[Snapshot | None, float]:
            def progress(stage: str, share: float) -> None:
                report(stage, share)
                # A verdict must not wait behind a slow learner's training.
                if self.queue.busy and document.learner not in ALWAYS_TRAINED:
                    raise Cancelled

            began = time.monotonic()
            try:
                return document.poll(progress), time.monotonic() - began
            except (Cancelled, MimicError):
                # If the file was moved or cannot be read, its host says so, and so will the next change.
                return None, 0

        def done(result: tuple[Snapshot | None, float]) -> None:
            self._is_polling = False
            try:
                self.show_news(document, result[0])
            finally:
                self._schedule_poll(result[1])

        self._is_polling = True
        self.queue.submit(work, done, quiet=True)

    def catch_up(self, then: Callable[[], object]) -> None:
        """Take in what a host or a command has stored, without waiting for the next poll."""
        document = self.document
        assert document

        def done(snapshot: Snapshot | None) -> None:
            if document is self.document:
                self.show_news(document, snapshot)
                self._schedule_poll(0)
                then()

        self.queue.submit(document.poll, done)

    def show_news(self, document: Document, snapshot: Snapshot | None) -> None:
        if snapshot and document is self.document:
            self._update(snapshot)
            self.refreshed.emit()

    def _update(self, snapshot: Snapshot) -> None:
        """Show a snapshot. If its character, columns, names or rows differ, start afresh: no cached result holds."""
        workspace, shown = self.workspace, self.workspace.doc.current
        then, now = (
            (each.character, each.companion.config.mapping, each.history.removed) for each in (shown, snapshot)
        )
        if then == now:
            workspace.update(snapshot)
            return
        last = self._selected()
        self.leaving.emit()
        workspace.reopen(snapshot)
        self._return_to(last)

    def show_character(self, name: str) -> None:
        document = self.document
        assert document

        def work(progress: Progress) -> Snapshot:
            document.character = name
            return document.snapshot_after_change(progress)

        self.queue.submit(work, partial(self.show_news, document))

    def change(
        self,
        what: str,
        make: Callable[[Session, Progress], Change | None],
        if_refused: Callable[[], object] | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Store the change that `make` applies. `what` names it if it cannot be saved."""
        self._store(
            what, lambda document, progress: document.change(lambda session: make(session, progress)), if_refused, then
        )

    def keep(self, bookmark: Bookmark, then: Callable[[], object] = lambda: None) -> None:
        """Store a bookmark. It changes no behaviour, so what is on show stays as it is."""
        document = self.document
        assert document

        def work(progress: Progress) -> Snapshot | MimicError:
            try:
                document.change(lambda session: session.save_bookmark(bookmark))
            except MimicError as error:
                return error
            return document.snapshot_after_change(progress)

        def done(outcome: Snapshot | MimicError) -> None:
            if isinstance(outcome, MimicError):
                self.not_saved.emit(f"The bookmark “{bookmark.caption}” was not saved: {_cause(outcome)}")
            elif document is self.document:
                self._update(outcome)
                then()

        self.queue.submit(work, done)

    def remove_bookmarks(self, bookmarks: list[Bookmark], then: Callable[[], object]) -> None:
        """Remove bookmarks, each of which has its place in the tour set, so that it can be put back."""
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
        was_queued = self.queue.busy

        def report() -> None:
            now = self.workspace.doc.snapshot
            assert now
            self.stepped.emit(f"Undone: {now.redo}." if back else f"Redone: {now.undo}.")

        what = "Undo" if back else "Redo"
        self._store(what, lambda document, progress: document.step(back, was_queued, progress), then=report)

    def undo_of_latest(self) -> Callable[[], None]:
        """For an offer to undo what was just done. It never undoes a game's or a command's later change instead."""
        meant = self.workspace.doc.current.history.change_log.undoable[-1:]

        def undo() -> None:
            if self.workspace.doc.current.history.change_log.undoable[-1:] == meant and not self.removed:
                self.step(back=True)
            else:
                self.stepped.emit("Nothing was undone, because a later change has come. Undo takes that back first.")

        return undo

    def _store(
        self,
        what: str,
        make: Callable[[Document, Progress], Change | None],
        if_refused: Callable[[], object] | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Make a change on the queue, and show it only once it is stored."""
        document, self.removed = self.document, []
        assert document
        character = self.workspace.doc.current.character

        def work(progress: Progress) -> tuple[Change | MimicError | None, Snapshot]:
            outcome: Change | MimicError | None
            # It is for the character that was on show, even if a switch to another is ahead of it in the queue.
            document.session.character = character
            try:
                outcome = make(document, progress)
            except MimicError as error:
                outcome = error
            # Even a refusal may have caught up with another writer's changes.
            return outcome, document.snapshot_after_change(progress)

        def done(result: tuple[Change | MimicError | None, Snapshot]) -> None:
            outcome, snapshot = result
            if document is self.document:
                self.workspace.highlight.clear()
                if self.workspace.doc.snapshot and snapshot.learner != self.workspace.doc.snapshot.learner:
                    self.workspace.learner.picked = snapshot.learner
                self._update(snapshot)
                # The designer should see what the change did, which the model that acted cannot show.
                if self.workspace.shown.is_past and not (
                    self.workspace.selection.following or isinstance(outcome, MimicError)
                ):
                    self.workspace.selection.show_now(True, from_now_on=False)
                if isinstance(outcome, MimicError):
                    if if_refused:
                        if_refused()
                elif outcome and (taught := snapshot.companion.config.in_force(outcome.id)):
                    self.workspace.highlight.show_reach(taught)
                self.changed.emit()
                if then and not isinstance(outcome, MimicError):
                    then()
            if isinstance(outcome, MimicError):
                self.not_saved.emit(f"{what} was not saved: {_cause(outcome)}")

        self.queue.submit(work, done)

    def with_document(self, work: Callable[[Document, Progress], Result], done: Callable[[Result], object]) -> None:
        """Run `work` on the document's thread, after every write that is waiting."""
        document = self.document
        assert document
        self.queue.submit(lambda progress: work(document, progress), done)

    @property
    def sources(self) -> list[Path]:
        """The files that nothing may be written over."""
        snapshot = self.workspace.doc.snapshot
        return [path for path in (snapshot.source, snapshot.saved_at) if path] if snapshot else []
