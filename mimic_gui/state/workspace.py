"""The window's state, in parts that each have their own signals."""

from mimic_gui.state.answers import Answers
from mimic_gui.state.document import Snapshot
from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.draft import DraftState
from mimic_gui.state.findings import Findings
from mimic_gui.state.following import Follower
from mimic_gui.state.highlight import NO_ROWS, HighlightState
from mimic_gui.state.learner_choice import LearnerChoice
from mimic_gui.state.live_status import LiveStatus
from mimic_gui.state.pictures import Pictures
from mimic_gui.state.plots import Plots
from mimic_gui.state.selection import Selection
from mimic_gui.state.shown_companion import ShownCompanion
from mimic_gui.state.view import ViewState
from mimica.analysis.timeline import Timeline


class Workspace:
    """Holds the parts, and takes them all from one snapshot to the next."""

    def __init__(self) -> None:
        self.doc, self.live, self.findings = DocumentState(), LiveStatus(), Findings()
        self.learner, self.plots = LearnerChoice(self.doc), Plots(self.doc)
        self.selection = Selection(self.doc, self.learner)
        self.pictures = Pictures(self.doc, self.selection)
        self.draft = DraftState(self.selection)
        self.shown = ShownCompanion(self.doc, self.learner, self.selection, self.draft)
        self.answers = Answers(self.doc, self.learner, self.shown)
        self.highlight = HighlightState(self.doc, self.selection, self.draft)
        self.view = ViewState(self.doc, self.draft)
        self.doc.part_picked.connect(self._follow_part)

    def open(self, snapshot: Snapshot | None, pair: int | None = None) -> None:
        """Start afresh on another document, or on none."""
        self.doc.take(None)
        self.highlight.current = None
        self.plots.reset()
        self.selection.reset()
        self._drop_derived()
        if not snapshot:
            self.shown.recompute()
            self.doc.changed.emit()
            return
        self.shown.prefers_held_out = _suits_held_out(snapshot)
        self.selection.follower = Follower() if snapshot.host and pair is None else None
        self.update(snapshot)
        if self.doc.has_rows and not self.selection.following:
            row = snapshot.timeline.row_of(pair, None)
            self.selection.select(_opening_row(snapshot.timeline) if row is None else row)

    def reopen(self, snapshot: Snapshot) -> None:
        """Start afresh on the same document. Unless it is for another character, the same companion stays on show."""
        before, selection = self.doc.current, self.selection
        held_out, now, was_following = self.shown.prefers_held_out, selection.prefers_now, selection.following
        self.open(snapshot)
        if snapshot.character == before.character:
            selection.prefers_now = now
            if not was_following:
                selection.stop_following()
            if _suits_held_out(snapshot) == _suits_held_out(before):
                self.shown.prefer_held_out(held_out)

    def update(self, snapshot: Snapshot) -> None:
        """Take the result of a change, or more of a live game, and stay on the same moment unless following."""
        before, selection, length = self.doc.snapshot, self.selection, len(snapshot.timeline)
        explained, timeline = (self.shown.companion, self.doc.timeline) if before else (None, None)
        known = len(before.timeline) if before else 0
        if not self.doc.take(snapshot) and before:
            self.findings.drop_those_of_part()
        if length < known:
            selection.rewind()
            self._drop_derived()
        selection.carry_over(timeline)
        self.highlight.carry_over(known)
        self.learner.activate_trained()
        self.shown.recompute(explained)
        if not before or before.held_out is not snapshot.held_out or known != length:
            self.answers.reset()
        if selection.following and length > known:
            row = (selection.pending.row if selection.pending else selection.recorded_row) if known else None
            selection.advance(row, known, self.live.is_paused)
        self.doc.changed.emit()

    def _follow_part(self, before: Timeline) -> None:
        """Stay on the same moment, and drop what was worked out for another output."""
        if before is not self.doc.timeline:
            self.selection.carry_over(before)
            self.highlight.found = NO_ROWS
            self.highlight.carry_over(len(before))
            self.findings.drop_those_of_part()
        self.shown.recompute()

    def _drop_derived(self) -> None:
        """Drop what refers to rows that no longer exist."""
        self.draft.current, self.highlight.found = None, NO_ROWS
        self.pictures.clear()
        self.findings.reset()


def _suits_held_out(snapshot: Snapshot) -> bool:
    """A log of one action has no mistakes to show, and may be a single stretch, which leaves nothing to learn from."""
    return bool(snapshot.host) or len(snapshot.summary.actions) != 1


def _opening_row(timeline: Timeline) -> int:
    """The first row, or a decision from the middle of a live game's recording, which begins with nothing learned."""
    if not timeline.decisions:
        return 0
    begun = timeline.decision_rows[(timeline.played.starts_stretch() & ~timeline.is_idle)[timeline.decision_rows]]
    return int(begun[len(begun) // 2]) if len(begun) else 0
