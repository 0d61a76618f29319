"""The rows that are singled out, and those that a search finds."""

from dataclasses import dataclass, replace

import numpy as np

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.draft import DraftState
from mimic_gui.state.selection import Selection
from mimic_gui.state.signal import Signal
from mimica.analysis.preview import pauses
from mimica.analysis.timeline import NO_ROW
from mimica.companion import Companion
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.schema import Ints
from mimica.data.wording import change_words, condition_words, listing
from mimica.learners.tree import Tree
from mimica.teaching.muting import muted_rows

NO_ROWS: Ints = np.array([], int)


@dataclass(frozen=True, eq=False)
class Highlight:
    """Rows singled out by a tree node, a verdict or the like. The table lists them and the timeline marks them."""

    title: str
    rows: Ints
    taught: Verdict | Rule | Mute | None = None


class HighlightState:
    """The current highlight, and the results of the search in the Pairs panel."""

    def __init__(self, doc: DocumentState, selection: Selection, draft: DraftState) -> None:
        self._doc, self._selection, self._draft = doc, selection, draft
        self.changed = Signal[()]()
        self.current: Highlight | None = None
        self.found = NO_ROWS
        selection.jumped.connect(self.clear)

    @property
    def chosen(self) -> Verdict | Rule | Mute | None:
        """The verdict, rule or mute whose reach is highlighted."""
        return self.current.taught if self.current else None

    @property
    def marked(self) -> Ints:
        """The rows that the timeline marks: those that a draft changes, or the highlight's, or the search's."""
        if draft := self._draft.current:
            return draft.effect.rows if draft.effect else NO_ROWS
        return self.current.rows if self.current and (self.chosen or not len(self.found)) else self.found

    def set(self, highlight: Highlight | None) -> None:
        self.current = highlight
        self.changed.emit()

    def clear(self) -> None:
        self.set(None)

    def set_found(self, rows: Ints) -> None:
        if not np.array_equal(rows, self.found):
            self.found = rows
            self.changed.emit()

    def carry_over(self, known: int) -> None:
        """Renew the highlight for a new snapshot, or drop it if it no longer holds. The last had `known` rows."""
        if self.chosen and (taught := self._doc.companion.config.in_force(self.chosen.id)):
            self.show_reach(taught)
        elif (current := self.current) and current.taught is None and self._doc.is_live:
            self.set(replace(current, rows=current.rows[current.rows < min(known, len(self._doc.timeline))]))
        else:
            self.clear()

    def show_node(self, tree: Tree, node: int, companion: Companion) -> None:
        """Highlight the pairs that reach a node of the companion's tree."""
        self._selection.stop_following()
        rule = listing([condition_words(each, switches=tree.switches) for each in tree.shown_rule(node)])
        title = f"Where {rule}" if rule else "Everything the tree learned from"
        rows = self._doc.timeline.rows_of(tree.training.row[tree.rows_at(node)], companion)
        self.set(Highlight(title, np.sort(rows[rows != NO_ROW])))

    def show_reach(self, taught: Verdict | Rule | Mute) -> None:
        """Highlight the rows where a verdict, a rule or a mute applies."""
        doc, timeline = self._doc, self._doc.timeline
        if doc.companion.config.in_force(taught.id) is None:
            # It was clicked in a list that had not yet caught up with its removal.
            self.clear()
            return
        if isinstance(taught, Mute):
            rows = timeline.pair_rows[muted_rows(taught, doc.latest.recorded, timeline.own)]
            title = f"Muted: {taught.title}"
        else:
            output, own = doc.output_for(taught), timeline.reinforcement_row(taught.id)
            companion, shown = doc.current.companion.for_part(output), doc.current.timelines[output]
            if isinstance(taught, Rule) and taught.kind == "pause":
                rows = pauses(taught, companion, shown, shown.played)
            else:
                rows = companion.reach(taught, shown.played)
            rows = rows if own == NO_ROW else np.append(rows, own)
            title = (
                "Where the rule holds"
                if isinstance(taught, Rule)
                else f"Where “{change_words(taught, doc.companion.label)}” applies"
            )
        self.set(Highlight(title, rows, taught))

    def go_to_verdict(self, verdict: Verdict) -> None:
        """Select the state that was judged, and highlight the verdict's reach."""
        self._doc.pick_subject_of(verdict)
        self._selection.show_verdict(verdict)
        self.show_reach(verdict)
