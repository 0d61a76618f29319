"""The selected moment, which drives every panel."""

from typing import NamedTuple

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.following import Follower
from mimic_gui.state.learner_choice import LearnerChoice
from mimic_gui.state.signal import Signal
from mimica.analysis.timeline import NO_ROW, Timeline, learner_of
from mimica.companion import Companion
from mimica.data.bookmarks import Bookmark, CompanionVersion
from mimica.data.derived import resolve_edits, sum_values
from mimica.data.events import Verdict
from mimica.data.play_events import DecisionRecord
from mimica.data.values import State, Value

PAST_MODELS_KEPT, VALUES_KEPT = 6, 50_000_000
"""The most models that are cached, and about how many values their pairs may have between them."""


class PendingSelection(NamedTuple):
    """A selection that waits for its model. Until then the last one stays, since no other model may stand in."""

    row: int
    edits: State
    model: int | CompanionVersion
    learner: str
    bookmark: Bookmark | None


class Selection:
    """A row of the timeline, any what-if edits, and the past companion that acted or was bookmarked there."""

    def __init__(self, doc: DocumentState, learner: LearnerChoice) -> None:
        self._doc = doc
        self.changed, self.moved, self.edited = Signal[()](), Signal[()](), Signal[()]()
        self.jumped = Signal[()]()
        """It is going to a bookmark, or back to live play."""
        self.typing = False
        """A value is half typed, so what is on show is not yet a state that can be judged."""
        self.is_playing, self.playing_changed = False, Signal[bool]()
        """Playback is stepping through the recording."""
        self.reset()
        learner.activated.connect(self._leave_past)

    def reset(self) -> None:
        """Start afresh, for another document."""
        self.rewind()
        self.follower: Follower | None = None
        self.past_models: dict[int | CompanionVersion, Companion] = {}
        self.bookmark: Bookmark | None = None
        """The one that led to the selection."""
        self.prefers_now = False

    def rewind(self) -> None:
        """Go back to the first row, with no signal."""
        self.row = 0
        self.edits: State = {}
        """The what-if: values that stand in for the selected pair's."""
        self.pending: PendingSelection | None = None
        self.past: Companion | None = None
        """The companion that acted or was bookmarked, while that is the one on show."""
        self.version: CompanionVersion | None = None
        """Which companion `past` is, if it is a bookmark's."""

    def _leave_past(self) -> None:
        if not self.following:
            self.past = self.version = None

    @property
    def following(self) -> Follower | None:
        """What keeps the selection up with a live game, if anything. It outlasts a host that dies and comes back."""
        return self.follower if self._doc.is_live else None

    @property
    def is_at_pair(self) -> bool:
        """A recorded pair is selected, and no bookmark's companion is on show."""
        return self._doc.has_rows and self.past is None and self._doc.timeline.pair_number(self.row) is not None

    @property
    def decided(self) -> DecisionRecord | None:
        """The live decision that is selected, if one is."""
        return self._doc.timeline.decided(self.row)

    @property
    def recorded_state(self) -> State:
        return self._doc.timeline.state(self.row)

    @property
    def state(self) -> State:
        """The recorded state, with the what-if edits."""
        state = self.recorded_state | self.edits
        return state | sum_values(self._doc.timeline.derived, state) if self.edits else state

    @property
    def recorded_row(self) -> int | None:
        """The selection's place on the timeline. A reinforcement pair sits where its verdict was given."""
        verdict = self._doc.timeline.verdict_of(self.row)
        return self.row if verdict is None else self._doc.timeline.judged_row(verdict)

    @property
    def target_row(self) -> int:
        """The selection's place on the timeline, once its model is ready."""
        return self.pending.row if self.pending else self.recorded_row or 0

    def select(self, row: int, edits: State | None = None, now: bool = False) -> None:
        """Stop following, and go to a row. With `now`, a decision is shown by today's companion."""
        self.follower = None
        self._move(min(max(int(row), 0), len(self._doc.pairs) - 1), edits or {}, now or self.prefers_now)

    def show_bookmark(self, bookmark: Bookmark, row: int, edits: State) -> None:
        self.follower = None
        self._doc.pick(bookmark.part)
        self.jumped.emit()
        self._move(row, edits, False, bookmark)

    def show_verdict(self, verdict: Verdict) -> None:
        """Go to the state that was judged, as a what-if where it was never recorded."""
        timeline = self._doc.timeline
        row = self.row if (judged_row := timeline.judged_row(verdict)) is None else judged_row
        judged, recorded = timeline.pairs.coerce_state(verdict.state), timeline.state(row)
        derived = {each.name for each in timeline.derived if not each.is_recalled or judged[each.name] is None}
        edits = {name: judged[name] for name in recorded if judged[name] != recorded[name] and name not in derived}
        self.select(row, edits, now=True)

    def show_now(self, now: bool, from_now_on: bool = True) -> None:
        """Show the selected decision as it would be made now, or as it was made."""
        self.prefers_now = now if from_now_on else self.prefers_now
        self._move(self.row, self.edits, now, self.bookmark)

    def _move(self, row: int, edits: State, now: bool, bookmark: Bookmark | None = None) -> None:
        version = bookmark.point if bookmark and not now else None
        decided, past = None if now else self._doc.timeline.decided(row), None
        if needed := (version, version.learner) if version else decided and (decided.model, learner_of(decided)):
            model, learner = needed
            if not ((past := self.past_models.get(model)) and past.is_trained(learner)):
                self.pending = PendingSelection(row, edits, model, learner, bookmark)
                self.changed.emit()
                return
        self.row, self.edits, self.pending, self.bookmark = row, edits, None, bookmark
        self.past, self.version = past, version
        self.moved.emit()
        self.changed.emit()

    def cache_model(self, model: int | CompanionVersion, companion: Companion) -> None:
        """Keep a past companion at hand, dropping the oldest if there is no room."""
        others = [(number, kept) for number, kept in self.past_models.items() if number != model]
        room = VALUES_KEPT // max(companion.pair_count * len(companion.features), 1)
        self.past_models = dict([*others, (model, companion)][-min(max(room, 1), PAST_MODELS_KEPT) :])

    def add_model(self, model: int | CompanionVersion, companion: Companion) -> None:
        """Take a companion that has been rebuilt, and try the pending selection again."""
        self.cache_model(model, companion)
        self._doc.add_styles(companion)
        if pending := self.pending:
            self._move(pending.row, pending.edits, False, pending.bookmark)

    def carry_over(self, before: Timeline | None) -> None:
        """Stay on the same moment in a new snapshot, with no signal."""
        snapshot, timeline = self._doc.current, self._doc.timeline
        if snapshot.model is not None:
            self.cache_model(snapshot.model, snapshot.companion)
        if before is not None and len(before) and (verdict := before.verdict_of(self.row)):
            row = timeline.reinforcement_row(verdict.id)
            self.row = row if row != NO_ROW else timeline.judged_row(verdict) or 0
        self.bookmark = next((each for each in snapshot.tour if self.bookmark and each.key == self.bookmark.key), None)
        if not self.version:
            self.edits = {name: value for name, value in self.edits.items() if name in timeline.pairs.by_name}

    def stop_following(self) -> None:
        """Keep what is on show: neither live play nor a pending selection may replace it."""
        self.follower = self.pending = None
        self.changed.emit()

    def follow(self) -> None:
        """Follow the selected agent, or if the player is selected, whoever decides."""
        self.follower = Follower()
        self.jumped.emit()
        if self._doc.has_rows:
            self.advance(self.recorded_row, 0)
        self.changed.emit()

    def advance(self, row: int | None, known: int, paused: bool = False) -> None:
        """While following, go on from `row` to the latest moment that has come since the first `known` rows."""
        if self.following and (latest := self.following.next_row(self._doc.timeline, row, known, paused)) is not None:
            self._move(latest, {}, self.prefers_now)

    def follow_lane(self, row: int) -> None:
        """Move to another agent, without ceasing to follow."""
        self.follower = self.following and Follower(picked=True)
        self._move(row, {}, self.prefers_now)

    def edit(self, feature: str, value: Value) -> None:
        """Change one value of the what-if."""
        edits = self.edits | resolve_edits({feature: value}, self._doc.companion.derived_among([feature]), self.state)
        recorded = self.recorded_state
        self.set_edits({name: edited for name, edited in edits.items() if edited != recorded.get(name, edited)})

    def set_edits(self, edits: State) -> None:
        """Replace the what-if, and keep the companion that is on show."""
        self.edits = edits
        self.edited.emit()
        self.stop_following()

    def set_typing(self, typing: bool) -> None:
        self.typing = typing
        self.changed.emit()

    def set_playing(self, playing: bool) -> None:
        if playing != self.is_playing:
            self.is_playing = playing
            self.playing_changed.emit(playing)
            self.changed.emit()
