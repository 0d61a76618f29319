"""The job that compares two companions, for the Before and after view or for a slide."""

from functools import partial
from pathlib import Path

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.jobs.job import Job, result_or_error, stage_words
from mimic_gui.jobs.scheduler import Priority, Queue, Work
from mimic_gui.state.comparison import ComparisonState, Question, Side, first_question
from mimic_gui.state.document import Document
from mimic_gui.state.view import View
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion
from mimica.data.action_layout import Output
from mimica.games.rematch import Rematch, Rematches, has_the_habit, is_correction
from mimica.presentation.action_styles import action_styles_of
from mimica.presentation.comparison import Comparison, compare
from mimica.util.errors import MimicError, Progress

_Compared = tuple[Comparison, Rematch | None]


class ComparisonJob(Job[_Compared | MimicError]):
    """Has the document's thread build both companions, and then compares them on its own."""

    def __init__(self, editor: DocumentEditor) -> None:
        self.editor, self.workspace = editor, editor.workspace
        signals = self.workspace.doc.changed, self.workspace.selection.changed, self.workspace.view.changed
        super().__init__(Queue(editor.queue.scheduler, Priority.NORMAL), *signals)
        self.compared: ComparisonState | None = None
        self._question: Question | None = None
        """What the view asks, while it is open."""
        self._last_chosen: Question | None = None
        self._sides: list[ComparedCompanion] | None = None
        self._games = Rematches()
        self._basis: object = None
        self._play_used: object = None
        self.queue.progressed.connect(self._report)
        self.workspace.view.switched.connect(self._open_or_close)

    def _open_or_close(self, left: View, view: View) -> None:
        self._question = (self._last_chosen or first_question(self.workspace)) if view is View.COMPARE else None

    @property
    def is_behind(self) -> bool:
        """There is new play. A live game's is taken in only on request, or the comparison would never end."""
        return self._question is not None and self._play_used != self._play()

    def _play(self) -> object:
        return len(self.workspace.doc.timeline), self.workspace.doc.companion.config.trained

    @property
    def bookmarked(self) -> Question | None:
        """The comparison that the bookmark on show holds, if it holds one."""
        bookmark, after = self.workspace.selection.bookmark, self.workspace.selection.version
        if not (bookmark and bookmark.before and after):
            return None
        return Side(bookmark.before, bookmark.before.learner), Side(after, after.learner)

    def choose(self, index: int, side: Side) -> None:
        """Change the companion before (0) or after (1)."""
        if self._question:
            self._question = self._last_chosen = (self._question[0], side) if index else (side, self._question[1])
            self.workspace.view.changed.emit()

    def choose_session(self, index: int, path: Path) -> None:
        if self._question:
            self.choose(index, Side(path, self._question[index].learner))

    def explain(self, row: int) -> None:
        """Pick the moment at which both companions give their reasons."""
        if self.compared:
            self.compared.row = row
            self.workspace.view.changed.emit()

    def restart(self) -> None:
        self.compared = None
        self.workspace.view.changed.emit()

    def reset(self) -> None:
        """Close the view, and drop all that belongs to the document."""
        if self._question:
            self.workspace.view.show(View.PANELS)
        self._last_chosen = self.compared = None
        self._games = Rematches()

    def update(self) -> None:
        doc, selection = self.workspace.doc, self.workspace.selection
        question = self._question or (self.bookmarked if self.workspace.view.current is View.SLIDES else None)
        if question is None:
            self.compared = self._sides = self._basis = None
        else:
            config = doc.companion.config
            taught = (config.teaching, config.training_key, config.trained_through) if doc.is_live else doc.companion
            basis = question, doc.output.name, taught, self._question or selection.bookmark
            if self.compared is None or basis != self._basis:
                self._basis, self._play_used, self._sides = basis, self._play(), None
                self.compared = ComparisonState(question, row=selection.recorded_row or 0)
                self.editor.with_document(partial(_build_sides, question), partial(self._take_sides, self.compared))
        super().update()

    def _take_sides(self, compared: ComparisonState, sides: list[ComparedCompanion] | MimicError) -> None:
        if compared is self.compared and isinstance(sides, MimicError):
            self.finish(sides)
        elif compared is self.compared and isinstance(sides, list):
            self._sides = sides
            self.invalidate()

    def inputs(self) -> object:
        return self.compared if self._sides else None

    def prepare(self) -> Work[_Compared | MimicError]:
        assert self._sides
        doc = self.workspace.doc
        plays = not self._question and has_the_habit(doc.current.game, doc.timeline) and is_correction(*self._sides)
        return partial(result_or_error, partial(_compare, self._sides, doc.timeline, self._games if plays else None))

    def finish(self, result: _Compared | MimicError) -> None:
        doc, compared = self.workspace.doc, self.compared
        assert compared
        if isinstance(result, MimicError):
            compared.problem = str(result)
        else:
            comparison, compared.rematch = result
            compared.result = comparison
            compared.styles = action_styles_of(doc.companion, doc.timeline, doc.styles, comparison.actions)
            if len(comparison.changed) and self._question and compared.row not in comparison.changed:
                compared.row = int(comparison.changed[0])
        self.workspace.view.changed.emit()

    def _report(self, stage: str, done: float) -> None:
        if self.compared and (words := stage_words(stage, done)) != self.compared.stage:
            self.compared.stage = words
            self.workspace.view.changed.emit()


def _build_sides(question: Question, document: Document, progress: Progress) -> list[ComparedCompanion] | MimicError:
    try:
        return [side.build(document.session) for side in question]
    except MimicError as error:
        return error


def _for_output(side: ComparedCompanion, output: Output) -> ComparedCompanion:
    if output.name not in side.companion.layout.output_names:
        what = f"axis called “{output.title}”" if output.part else "choices or buttons"
        raise MimicError(f"{side.title} has no {what}. Pick another part, or another companion.")
    return side._replace(companion=side.companion.for_part(output.name))


def _compare(
    sides: list[ComparedCompanion], timeline: Timeline, games: Rematches | None, progress: Progress
) -> _Compared:
    before, after = (_for_output(side, timeline.output) for side in sides)
    result = compare(before, after, timeline, progress)
    # These are cached, and too slow to work out first on the GUI thread.
    _ = result.switches, result.runs_of(), result.decisions(int(result.rows[0]))
    return result, games.between(before, after, progress) if games else None
