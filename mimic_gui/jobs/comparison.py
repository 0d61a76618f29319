"""Comparing two companions in the background, for the Before and after view or for a slide."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from mimic_gui.jobs.document_editor import Editor
from mimic_gui.jobs.worker import Worker, stage_words
from mimic_gui.presenters.comparison import Ask, Compared, Question, first_question
from mimic_gui.state.document import Document
from mimica.analysis.versions import ComparedCompanion
from mimica.presentation.action_styles import action_styles_of
from mimica.presentation.comparison import Comparison, compare
from mimica.util.errors import MimicError, Progress


class Comparer:
    def __init__(self, parent: QObject, editor: Editor) -> None:
        self.editor, self.workspace, self.worker = editor, editor.workspace, Worker(parent)
        self.question: Question | None = None
        """While the view is open."""
        self.compared: Compared | None = None
        self._last: Question | None = None
        self._of: object = None
        self._extent: object = None
        self.worker.progressed.connect(self._report)

    @property
    def is_open(self) -> bool:
        return self.question is not None

    @property
    def is_behind(self) -> bool:
        """A live game's new play is taken in only on request, or the comparison would never end."""
        return self.is_open and self._extent != self._extent_now

    @property
    def _extent_now(self) -> object:
        return len(self.workspace.timeline), self.workspace.companion.config.trained

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {"compare": lambda: self.open(not self.is_open), "compare_again": self._start_again}

    def open(self, wanted: bool) -> None:
        self.question = (self._last or first_question(self.workspace)) if wanted else None
        self.workspace.announce()

    def ask(self, side: int, ask: Ask) -> None:
        if self.question:
            self.question = self._last = (self.question[0], ask) if side else (ask, self.question[1])
            self.workspace.announce()

    def explain(self, row: int) -> None:
        if self.compared:
            self.compared.row = row
            self.workspace.announce()

    def ask_of_session(self, side: int, path: Path) -> None:
        if self.question:
            self.ask(side, Ask(path, self.question[side].learner))

    @property
    def bookmarked(self) -> Question | None:
        bookmark, after = self.workspace.bookmark, self.workspace.pinned
        if not (bookmark and bookmark.before and after):
            return None
        return Ask(bookmark.before, bookmark.before.learner), Ask(after, after.learner)

    def _start_again(self) -> None:
        self.compared = None
        self.workspace.announce()

    def forget(self) -> None:
        self.question = self._last = self.compared = None
        self.worker.drop()

    def keep_up(self, is_presenting: bool) -> None:
        workspace = self.workspace
        if not workspace.has_rows or workspace.draft:
            self.question = None
        if (question := self.question or (self.bookmarked if is_presenting else None)) is None:
            self.compared = None
            self.worker.drop()
            return
        config = workspace.companion.config
        taught = config.teaching, config.training_key, config.trained_through
        of = question, taught if workspace.is_live else workspace.companion, self.question or workspace.bookmark
        if self.compared is None or of != self._of:
            self._of, self.compared = of, Compared(question, row=workspace.recorded_row or 0)
            self._extent = self._extent_now
            self.worker.drop()
            self.editor.with_document(partial(_sides, question), partial(self._start, self.compared))

    def _start(self, compared: Compared, sides: list[ComparedCompanion] | MimicError) -> None:
        if compared is not self.compared:
            return
        if isinstance(sides, MimicError):
            self._show(compared, sides)
            return
        timeline = self.workspace.timeline

        def work(progress: Progress) -> Comparison | MimicError:
            try:
                result = compare(sides[0], sides[1], timeline, progress)
            except MimicError as error:
                return error
            _ = result.switches, result.spells_of(), result.decisions(int(result.rows[0]))
            return result

        self.worker.submit(work, partial(self._show, compared), droppable=True)

    def _show(self, compared: Compared, outcome: Comparison | MimicError) -> None:
        workspace = self.workspace
        if compared is not self.compared:
            return
        if isinstance(outcome, MimicError):
            compared.problem = str(outcome)
        else:
            compared.result = outcome
            compared.styles = action_styles_of(
                workspace.companion, workspace.timeline, workspace.styles, outcome.actions
            )
            if len(outcome.changed) and self.is_open and compared.row not in outcome.changed:
                compared.row = int(outcome.changed[0])
        workspace.announce()

    def _report(self, stage: str, done: float) -> None:
        if self.compared and (words := stage_words(stage, done)) != self.compared.stage:
            self.compared.stage = words
            self.workspace.announce()


def _sides(question: Question, document: Document, progress: Progress) -> list[ComparedCompanion] | MimicError:
    try:
        return [ask.side_in(document.session) for ask in question]
    except MimicError as error:
        return error
