"""Which companion is on show, and its decision at the selected moment."""

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.draft import DraftState
from mimic_gui.state.learner_choice import LearnerChoice
from mimic_gui.state.selection import Selection
from mimic_gui.state.signal import Signal
from mimic_gui.state.sum_names import short_names
from mimica.analysis.audit import matches_record
from mimica.analysis.timeline import learner_of
from mimica.companion import Companion
from mimica.companion.answer import WholeDecision
from mimica.data.decision import Decision
from mimica.data.derived import DerivedFeature
from mimica.learners import AUTO, RECURRENT


class ShownCompanion:
    """Chooses between a past companion, a held-out one and today's, and caches its decisions."""

    def __init__(self, doc: DocumentState, learner: LearnerChoice, selection: Selection, draft: DraftState) -> None:
        self._doc, self._learner, self._selection, self._draft = doc, learner, selection, draft
        self.changed, self.preference_changed = Signal[()](), Signal[()]()
        self.prefers_held_out = True
        """A recorded pair is answered by a companion that was not trained on its block, and not by the whole one."""
        self._held_out: Companion | None = None
        """That companion, for the selected pair, once it is trained."""
        self._decisions: dict[tuple[str, bool, str], Decision] = {}
        """By learner, whether `auto` acts, and output."""
        self._repeats_record: bool | None = None
        for signal in (selection.moved, learner.activated):
            signal.connect(self.recompute)
        selection.edited.connect(self._invalidate)
        draft.changed.connect(self.adopt_held_out)

    def recompute(self, earlier: Companion | None = None) -> None:
        """Find the companion for the selection again. If it is still the `earlier` one, its decisions are kept."""
        self._held_out = self._trained_held_out()
        if earlier is None or self.companion is not earlier:
            self._invalidate()

    def _invalidate(self) -> None:
        self._decisions, self._repeats_record = {}, None
        self.changed.emit()

    def _trained_held_out(self, output: str | None = None) -> Companion | None:
        """The selected pair's held-out companion, if it is trained for an output: by default the picked one."""
        doc, selection = self._doc, self._selection
        if not selection.is_at_pair:
            return None
        output = doc.output.name if output is None else output
        return doc.current.held_out.ready_at(doc.timeline, selection.row, self._learner.active, output)

    def adopt_held_out(self) -> None:
        """Show a held-out companion that has just been trained, unless it would replace an answer being judged."""
        if self._held_out is None and not self._draft.is_at_selection and self._trained_held_out():
            self.recompute()
        elif self._held_out and self._doc.layout.axes:
            self.changed.emit()

    def prefer_held_out(self, wanted: bool) -> None:
        """Choose who answers recorded pairs and the timeline's lane: the held-out companions, or the whole one."""
        if wanted != self.prefers_held_out:
            self.prefers_held_out = wanted
            self.preference_changed.emit()
            self._invalidate()

    def toggle(self) -> None:
        """Switch between today's companion and the one that acted, was bookmarked or is held out."""
        selection = self._selection
        if selection.decided or (selection.bookmark and selection.bookmark.point):
            selection.show_now(self.is_past)
        else:
            self.prefer_held_out(not self.prefers_held_out)

    @property
    def _first(self) -> Companion:
        """The companion on show, for the action's first output."""
        held_out = self._held_out if self.prefers_held_out else None
        return self._selection.past or held_out or self._doc.current.companion

    @property
    def companion(self) -> Companion:
        """The one whose evidence the panels show."""
        return self._first.for_part(self._doc.picked)

    @property
    def is_past(self) -> bool:
        """It is the companion that acted, or was bookmarked."""
        return self._selection.past is not None

    @property
    def is_as_acted(self) -> bool:
        return self.is_past and self._selection.version is None

    @property
    def is_held_out(self) -> bool:
        """It was not trained on the selected pair's part of the recording."""
        if version := self._selection.version:
            return version.held_out is not None
        return self.prefers_held_out and self._held_out is not None

    def lacks_held_out(self, output: str) -> bool:
        """The selected pair's held-out companion has still to be trained."""
        return self._selection.is_at_pair and not self._trained_held_out(output)

    @property
    def awaits_held_out(self) -> bool:
        """The whole companion is on show only until the held-out one is ready."""
        return self.prefers_held_out and self._selection.is_at_pair and self._held_out is None

    @property
    def awaits_other_parts(self) -> bool:
        """The held-out companion on show has yet to be trained for the rest of the action."""
        return self.is_held_out and any(map(self.lacks_held_out, self._doc.layout.output_names))

    @property
    def learner(self) -> str:
        """The learner whose answer is on show."""
        if version := self._selection.version:
            return version.learner
        decided = self._selection.decided
        return learner_of(decided) if decided and (self.is_past or decided.named_learner) else self._learner.active

    @property
    def sums(self) -> dict[str, DerivedFeature]:
        """The sums of the companion on show, by name. A held-out or past companion has its own."""
        return {each.name: each for each in self.decision().sums}

    @property
    def sum_names(self) -> dict[str, str]:
        """What the panels call each of those sums."""
        return short_names(self.decision().sums, self._doc.companion.settings.ignore)

    @property
    def parts(self) -> tuple[str, ...]:
        """The learners that the answer comes from."""
        return self.companion.choice().recipe.learners if self.learner == AUTO else (self.learner,)

    @property
    def network(self) -> str | None:
        """The neural network among them, if any."""
        return next((learner for learner in self.parts if learner in ("mlp", RECURRENT)), None)

    def _decide(self, companion: Companion, learner: str) -> Decision:
        selection, picked = self._selection, self._doc.timeline
        timeline = self._doc.current.timelines.get(companion.output.name, picked)
        if timeline is not picked and selection.row >= len(picked):
            return companion.decide(selection.state, learner)
        return timeline.decide(companion, learner, selection.row, selection.edits)

    def decision(self, learner: str | None = None) -> Decision:
        """One learner's decision, by default that of the one on show. Under `auto`, the others are as it set them."""
        return self._cached(self.companion, learner or self.learner)

    def _cached(self, companion: Companion, learner: str) -> Decision:
        if (key := (learner, self.learner == AUTO, companion.output.name)) not in self._decisions:
            self._decisions[key] = self._decide(
                companion if learner == AUTO else companion.components(self.learner), learner
            )
        return self._decisions[key]

    def decision_now(self) -> Decision:
        """The decision of today's companion, even while another is on show."""
        decided = self._selection.decided
        return self._decide(
            self._doc.companion, self.learner if decided and decided.named_learner else self._learner.active
        )

    def other_decision(self) -> Decision | None:
        """At a recorded pair, the decision of whichever of the held-out and the whole companion is not on show."""
        if self._held_out is None:
            return None
        other = self._doc.companion if self.prefers_held_out else self._held_out.for_part(self._doc.picked)
        return self._decide(other, self._learner.active)

    @property
    def rebuilt_differs(self) -> bool:
        """The rebuilt companion does not repeat the decision that was recorded."""
        decided = self._selection.decided
        if not (decided and self.is_as_acted) or self._selection.edits:
            return False
        if self._repeats_record is None:
            first = self._first
            rebuilt = first.decide_whole_again(decided, self.learner) if first.layout.axes else self.decision()
            self._repeats_record = matches_record(decided, rebuilt)
        return not self._repeats_record

    @property
    def whole(self) -> str | None:
        """The whole action on show, once every part of it is known."""
        if self.rebuilt_differs and (decided := self._selection.decided):
            return decided.action if self._doc.layout.axes else self._doc.timeline.action(self._selection.row)
        if self.awaits_other_parts:
            return None
        first = self._first
        decisions = {each.output.name: self._cached(each, self.learner) for each in first.outputs}
        return WholeDecision(first.layout, decisions).action if first.layout.axes else decisions[""].action

    @property
    def known_parts(self) -> list[str | None]:
        """The whole action, or until that is known, the answers of the outputs that are ready."""
        if not self.awaits_other_parts:
            return [self.whole]
        ready = (each for each in self._first.outputs if not self.lacks_held_out(each.output.name))
        return [self._cached(each, self.learner).answer for each in ready]

    @property
    def lacks_part(self) -> bool:
        """The companion on show is from before the picked part was known, or was of its present kind."""
        part, layout = self._doc.part, self._first.layout
        return part is not None and (part.name not in layout.by_name or layout.by_name[part.name].kind != part.kind)

    @property
    def answer(self) -> str | None:
        """What a verdict judges: the picked part of the action on show, or all of it."""
        if not (self.rebuilt_differs or self.lacks_part):
            return self._doc.narrowed(self.decision().answer) if self._doc.part else self.decision().answer
        return self._doc.narrowed(self.whole)
