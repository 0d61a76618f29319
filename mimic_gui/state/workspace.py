"""The one selection that drives every panel."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mimic_gui.state.document import Snapshot
from mimic_gui.state.draft import Draft
from mimic_gui.state.findings import Findings
from mimic_gui.state.following import Following
from mimica.analysis.audit import agrees
from mimica.analysis.held_out import HeldOutCompanions
from mimica.analysis.preview import pauses
from mimica.analysis.timeline import NO_ROW, Timeline, learner_of
from mimica.companion import Companion
from mimica.data.bookmarks import Bookmark, CompanionVersion
from mimica.data.decision import Decision
from mimica.data.derived import differences, edited_through
from mimica.data.events import Mute, Rule, Verdict
from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import DecisionRecord
from mimica.data.schema import Ints, Mask
from mimica.data.values import State, Value
from mimica.data.wording import change_words, condition_words, listing
from mimica.learners import ALWAYS_TRAINED, AUTO, DEFAULT_LEARNER, RECURRENT
from mimica.learners.tree import Tree
from mimica.presentation.action_styles import ActionStyle, action_styles_of
from mimica.protocol.status import Status
from mimica.teaching.muting import silenced

PAST_MODELS_KEPT, VALUES_KEPT = 6, 50_000_000
"""The most models that are kept at hand, and about how many values their pairs may have between them."""

Position = tuple[str, str]
"""The features to draw across and up."""


@dataclass(frozen=True, eq=False)
class Spotlight:
    """Rows singled out by a tree node, a verdict or the like. The table lists them and the timeline marks them."""

    title: str
    rows: Ints
    taught: Verdict | Rule | Mute | None = None


class Wanted(NamedTuple):
    """A selection that waits for its model. Until then the last one stays, since no other model may stand in."""

    row: int
    edits: State
    model: int | CompanionVersion
    learner: str
    bookmark: Bookmark | None


class Workspace:
    def __init__(self) -> None:
        self.snapshot: Snapshot | None = None
        self.status: Status | None = None
        """The host's, while one serves the session and answers."""
        self.styles: dict[str, ActionStyle] = {}
        self.learner = self.picked_learner = DEFAULT_LEARNER
        """The one that acts, and the one that will once it is trained."""
        self.row = 0
        self.edits: State = {}
        """The what-if: values that stand in for the selected pair's."""
        self._following: Following | None = None
        self.wanted: Wanted | None = None
        self.past_models: dict[int | CompanionVersion, Companion] = {}
        self.bookmark: Bookmark | None = None
        """The one that led to the selection."""
        self.spotlight: Spotlight | None = None
        self.found: Ints = np.array([], int)
        """The rows that a search finds."""
        self.draft: Draft | None = None
        self._drafted_at = NO_ROW
        self.findings = Findings()
        self.plotted: str | None = None
        self.positions: list[Position] = []
        """Those that the designer has picked, in this log or any other, the latest first."""
        self.typing = False
        """A value is half typed, so what is on show is not yet a state that can be judged."""
        self.answers: Ints = np.array([], int)
        """The acting learner's action code for each of the first `answered` rows, else -1."""
        self.answered = 0
        self.listeners: list[Callable[[], None]] = []
        self._past: Companion | None = None
        """The companion that acted or was bookmarked, while that is the one on show."""
        self._point: CompanionVersion | None = None
        self._prefers_now = False
        self.prefers_unseen = True
        """A recorded pair is answered by a companion that was not trained on its block, and not by the whole one."""
        self._unseen: Companion | None = None
        """That companion, for the selected pair, once it is trained."""
        self._decisions: dict[tuple[str, bool], Decision] = {}

    def _changed(self) -> None:
        self._decisions = {}
        self.announce()

    def announce(self) -> None:
        for listener in self.listeners:
            listener()

    @property
    def companion(self) -> Companion:
        """As it is now."""
        assert self.snapshot, "nothing is open"
        return self.snapshot.companion

    @property
    def latest(self) -> Companion:
        assert self.snapshot, "nothing is open"
        return self.snapshot.latest

    @property
    def explaining(self) -> Companion:
        """The one whose evidence the panels show."""
        return self._past or (self._unseen if self.prefers_unseen else None) or self.companion

    @property
    def held_out(self) -> HeldOutCompanions:
        assert self.snapshot, "nothing is open"
        return self.snapshot.held_out

    @property
    def is_at_pair(self) -> bool:
        """A recorded pair is selected, and no bookmark's companion is on show."""
        return self.has_rows and not self.shows_past and self.timeline.pair_number(self.row) is not None

    @property
    def shows_unseen(self) -> bool:
        """The companion on show was not trained on the selected pair's part of the recording."""
        if point := self.pinned:
            return point.held_out is not None
        return self.prefers_unseen and self._unseen is not None

    @property
    def lacks_unseen(self) -> bool:
        """The selected pair's held-out companion has still to be trained."""
        return self.is_at_pair and not self.held_out.ready_at(self.timeline, self.row, self.learner)

    @property
    def awaits_unseen(self) -> bool:
        """The whole companion is on show only until the held-out one is ready."""
        return self.prefers_unseen and self.is_at_pair and self._unseen is None

    def _find_unseen(self) -> bool:
        """Returns whether it is another than before."""
        before = self._unseen
        self._unseen = self.held_out.ready_at(self.timeline, self.row, self.learner) if self.is_at_pair else None
        return self._unseen is not before

    def take_unseen(self) -> None:
        """A held-out companion has been trained. It does not replace an answer that is being judged."""
        is_being_judged = self.draft is not None and self.row == self._drafted_at
        if self._unseen is None and not is_being_judged and self._find_unseen():
            self._changed()

    def show_unseen(self, unseen: bool) -> None:
        """At recorded pairs, and in the timeline's lane: the held-out companions, or the whole one."""
        if unseen != self.prefers_unseen:
            self.prefers_unseen = unseen
            self._forget_answers()
            self.announce()

    def toggle_model(self) -> None:
        """Between the companion as it is now, and the one that acted, was bookmarked or has not seen this pair."""
        if self.decided or (self.bookmark and self.bookmark.point):
            self.show_now(self.shows_past)
        else:
            self.show_unseen(not self.prefers_unseen)

    def other_decision(self) -> Decision | None:
        """At a recorded pair, that of whichever of the held-out and the whole companion is not on show."""
        if self._unseen is None:
            return None
        return self.timeline.decide(
            self.companion if self.prefers_unseen else self._unseen, self.learner, self.row, self.edits
        )

    @property
    def shows_as_acted(self) -> bool:
        return self.shows_past and self._point is None

    @property
    def shows_past(self) -> bool:
        return self._past is not None

    @property
    def pinned(self) -> CompanionVersion | None:
        """The point of a bookmark's companion, while that is the one on show."""
        return self._point if self.shows_past else None

    @property
    def timeline(self) -> Timeline:
        assert self.snapshot, "nothing is open"
        return self.snapshot.timeline

    @property
    def pairs(self) -> PairTable:
        return self.timeline.pairs

    @property
    def has_rows(self) -> bool:
        return bool(self.snapshot and len(self.snapshot.timeline))

    @property
    def is_live(self) -> bool:
        return bool(self.snapshot and self.snapshot.host)

    @property
    def following(self) -> Following | None:
        """It outlasts a host that dies and comes back."""
        return self._following if self.is_live else None

    @following.setter
    def following(self, following: Following | None) -> None:
        self._following = following

    @property
    def position(self) -> Position | None:
        columns = self.timeline.played.by_name
        return next((p for p in self.positions if all(name in columns and columns[name].is_number for name in p)), None)

    def set_position(self, position: Position | None) -> None:
        while self.position:
            self.positions.remove(self.position)
        self.positions[:0] = [position] if position else []
        self.announce()

    @property
    def has_map(self) -> bool:
        return self.has_rows and bool(self.timeline.scenes or self.position)

    @property
    def source(self) -> Path | None:
        return self.snapshot.source if self.snapshot else None

    @property
    def decided(self) -> DecisionRecord | None:
        return self.timeline.decided(self.row)

    @property
    def recorded_state(self) -> State:
        return self.timeline.state(self.row)

    @property
    def state(self) -> State:
        state = self.recorded_state | self.edits
        return state | differences(self.timeline.derived, state) if self.edits else state

    @property
    def recorded_row(self) -> int | None:
        """The selection's place on the timeline. A reinforcement pair sits where its verdict was given."""
        verdict = self.timeline.verdict_of(self.row)
        return self.row if verdict is None else self.timeline.judged_row(verdict)

    def actor(self, row: int) -> str:
        """Whose act the pair at `row` is."""
        pairs = self.pairs
        if pairs.has_mark(row, Mark.REINFORCEMENT):
            return "You reinforced"
        if self.timeline.is_decision[row]:
            return "It chose"
        if agent := pairs.agent.value(row):
            return f"{agent} did"
        return "A companion did" if pairs.has_mark(row, Mark.COMPANION) else "The player did"

    @property
    def acting(self) -> str:
        """The learner whose answer is on show."""
        if point := self.pinned:
            return point.learner
        decided = self.decided
        return learner_of(decided) if decided and (self._past or decided.named_learner) else self.learner

    @property
    def parts(self) -> tuple[str, ...]:
        """The learners that the answer comes from."""
        return self.explaining.choice().recipe.learners if self.acting == AUTO else (self.acting,)

    @property
    def network(self) -> str | None:
        return next((learner for learner in self.parts if learner in ("mlp", RECURRENT)), None)

    def decision(self, learner: str | None = None) -> Decision:
        """With no `learner`, that of the one that acts, or acted. Under `auto`, the others are as it set them."""
        learner = learner or self.acting
        if (key := (learner, self.acting == AUTO)) not in self._decisions:
            shown = self.explaining if learner == AUTO else self.explaining.components(self.acting)
            self._decisions[key] = self.timeline.decide(shown, learner, self.row, self.edits)
        return self._decisions[key]

    def decision_now(self) -> Decision:
        """By today's model, even while another is on show."""
        learner = self.acting if self.decided and self.decided.named_learner else self.learner
        return self.timeline.decide(self.companion, learner, self.row, self.edits)

    @property
    def rebuilt_differs(self) -> bool:
        decided = self.decided
        return bool(decided and self.shows_as_acted and not self.edits and not agrees(decided, self.decision()))

    @property
    def answer(self) -> str | None:
        """The action on show, which a verdict judges."""
        return self.timeline.action(self.row) if self.rebuilt_differs else self.decision().action

    def label(self, action: str) -> str:
        return self.styles[action].label

    def open(self, snapshot: Snapshot | None, pair: int | None = None) -> None:
        self.snapshot, self.row, self.edits, self.spotlight, self.plotted = None, 0, {}, None, None
        self.status, self.following, self.wanted, self._past = None, None, None, None
        self.styles, self.past_models, self.draft, self.findings = {}, {}, None, Findings()
        self.found, self.bookmark, self._prefers_now = self.found[:0], None, False
        self.prefers_unseen, self._unseen = True, None
        if not snapshot:
            self._changed()
            return
        # A log of one action has no mistakes to show, and may be a single stretch, which leaves nothing to learn from.
        self.prefers_unseen = bool(snapshot.host) or len(snapshot.summary.actions) != 1
        self.following = Following() if snapshot.host and pair is None else None
        self.update(snapshot)
        if self.has_rows and not self.following:
            self.select(_opening_row(snapshot.timeline) if pair is None else snapshot.timeline.pair_rows[pair])

    def update(self, snapshot: Snapshot) -> None:
        """Take the result of a change, or more of a live game, and stay on the same moment unless following."""
        before, explained = self.snapshot, self.explaining if self.snapshot else None
        self.snapshot = snapshot
        timeline, known = snapshot.timeline, len(before.timeline) if before else 0
        self.styles = action_styles_of(snapshot.companion, timeline, self.styles)
        if snapshot.model is not None:
            self.keep_model(snapshot.model, snapshot.companion)
        if before and known and (shown := before.timeline.verdict_of(self.row)):
            row = timeline.reinforcement_row(shown.id)
            self.row = row if row != NO_ROW else timeline.judged_row(shown) or 0
        elif len(timeline) < known:
            self.row, self.edits, self.wanted, self._past = 0, {}, None, None
            self.draft, self.findings, self.found = None, Findings(), self.found[:0]
        self._carry_spotlight(known)
        self.bookmark = next((each for each in snapshot.tour if self.bookmark and each.key == self.bookmark.key), None)
        if not self.pinned:
            self.edits = {name: value for name, value in self.edits.items() if name in timeline.pairs.by_name}
        ready = next(n for n in (self.picked_learner, self.learner, DEFAULT_LEARNER) if self._is_ready(n))
        self._let_act(ready)
        self._find_unseen()
        if not before or before.held_out is not snapshot.held_out or known != len(timeline):
            self._forget_answers(keep_evidence=self.explaining is explained)
        elif self.explaining is not explained:
            self._decisions = {}
        if self.following and len(timeline) > known:
            at = (self.wanted.row if self.wanted else self.recorded_row) if known else None
            paused = bool(self.status and self.status.paused)
            if (latest := self.following.next_row(timeline, at, known, paused)) is not None:
                self._move(latest, {}, self._prefers_now)
        self.announce()

    def _carry_spotlight(self, known: int) -> None:
        if not (spotlight := self.spotlight):
            return
        if spotlight.taught and (taught := self.companion.config.in_force(spotlight.taught.id)):
            self.show_reach(taught)
        elif spotlight.taught is None and self.is_live:
            self.spotlight = replace(spotlight, rows=spotlight.rows[spotlight.rows < min(known, len(self.timeline))])
        else:
            self.spotlight = None

    def keep_model(self, model: int | CompanionVersion, companion: Companion) -> None:
        others = [(number, kept) for number, kept in self.past_models.items() if number != model]
        room = VALUES_KEPT // max(companion.pair_count * len(companion.features), 1)
        self.past_models = dict([*others, (model, companion)][-min(max(room, 1), PAST_MODELS_KEPT) :])

    def take_model(self, model: int | CompanionVersion, companion: Companion) -> None:
        self.keep_model(model, companion)
        self.styles = action_styles_of(companion, self.timeline, self.styles)
        if wanted := self.wanted:
            self._move(wanted.row, wanted.edits, False, wanted.bookmark)

    def set_learner(self, learner: str) -> None:
        self.picked_learner = learner
        if learner in ALWAYS_TRAINED or not self.snapshot:
            self._let_act(learner)
        self.announce()

    def _is_ready(self, learner: str) -> bool:
        return learner in ALWAYS_TRAINED or bool(self.snapshot and self.snapshot.learner == learner)

    def _let_act(self, learner: str) -> None:
        if learner != self.learner:
            self.learner = learner
            self._past = self._past if self.following else None
            self._find_unseen()
            self._forget_answers()

    def _forget_answers(self, keep_evidence: bool = False) -> None:
        self.answers, self.answered = np.full(len(self.timeline) if self.snapshot else 0, -1, np.int16), 0
        self._decisions = self._decisions if keep_evidence else {}

    def show_answers(self, answers: Ints, answered: int) -> None:
        self.answers, self.answered = answers, answered
        self.announce()

    def differs(self) -> Mask:
        """The rows where the companion is known to do something else."""
        mask: Mask = self.answers != self.timeline.played.action.data
        mask[self.answered :] = False
        return mask

    def select(self, row: int, edits: State | None = None, now: bool = False) -> None:
        self.following = None
        self._move(min(max(int(row), 0), len(self.pairs) - 1), edits or {}, now or self._prefers_now)

    def show_bookmark(self, bookmark: Bookmark, row: int, edits: State) -> None:
        self.following = self.spotlight = None
        self._move(row, edits, False, bookmark)

    def _move(self, row: int, edits: State, now: bool, bookmark: Bookmark | None = None) -> None:
        point = bookmark.point if bookmark and not now else None
        decided, past = None if now else self.timeline.decided(row), None
        if needed := (point, point.learner) if point else decided and (decided.model, learner_of(decided)):
            model, learner = needed
            if not ((past := self.past_models.get(model)) and past.is_trained(learner)):
                self.wanted = Wanted(row, edits, model, learner, bookmark)
                self.announce()
                return
        self.row, self.edits, self.wanted, self.bookmark = row, edits, None, bookmark
        self._past, self._point = past, point
        self._find_unseen()
        self._changed()

    def hold_still(self) -> None:
        """The designer is acting on what is on show, so nothing may replace it."""
        self.following = self.wanted = None
        self.announce()

    def follow(self) -> None:
        """Keep up with the selected agent, or if the player is selected, with whoever decides."""
        row = self.recorded_row if self.has_rows else None
        self.following, self.spotlight = Following(), None
        if self.has_rows and (latest := self.following.next_row(self.timeline, row, 0)) is not None:
            self._move(latest, {}, self._prefers_now)
        self.announce()

    def follow_lane(self, row: int) -> None:
        """Move to another agent, without ceasing to follow."""
        self.following = self.following and Following(picked=True)
        self._move(row, {}, self._prefers_now)

    def show_now(self, now: bool, from_now_on: bool = True) -> None:
        """For a decision: as it would be made now, or as it was made."""
        self._prefers_now = now if from_now_on else self._prefers_now
        self._move(self.row, self.edits, now, self.bookmark)

    @property
    def heading_for(self) -> int:
        """The selection's place on the timeline, once its model is ready."""
        return self.wanted.row if self.wanted else self.recorded_row or 0

    def edit(self, feature: str, value: Value) -> None:
        self.hold_still()
        edits, recorded = edited_through({feature: value}, self.timeline.derived, self.state), self.recorded_state
        self.edits = {
            name: edited for name, edited in (self.edits | edits).items() if edited != recorded.get(name, edited)
        }
        self._changed()

    def try_out(self, edits: State) -> None:
        """A what-if on the model that is on show."""
        self.hold_still()
        self.edits = edits
        self._changed()

    def begin(self, draft: Draft) -> None:
        self._drafted_at = self.row
        self.hold_still()
        self.show_draft(draft)

    def show_draft(self, draft: Draft | None) -> None:
        self.draft = draft
        self.take_unseen()
        self.announce()

    @property
    def chosen(self) -> Verdict | Rule | Mute | None:
        return self.spotlight.taught if self.spotlight else None

    @property
    def marked(self) -> Ints:
        """The rows that the timeline marks."""
        if self.draft:
            return self.draft.effect.rows if self.draft.effect else self.found[:0]
        return self.spotlight.rows if self.spotlight and (self.chosen or not len(self.found)) else self.found

    def set_typing(self, typing: bool) -> None:
        self.typing = typing
        self.announce()

    def plot(self, feature: str | None) -> None:
        self.plotted = feature
        self.announce()

    def shine(self, spotlight: Spotlight | None) -> None:
        self.spotlight = spotlight
        self.announce()

    def show_node(self, tree: Tree, node: int, companion: Companion) -> None:
        self.hold_still()
        rule = listing([condition_words(tree.plainly(condition)) for condition in tree.rule(node)])
        title = f"Where {rule}" if rule else "Everything the tree learned from"
        rows = self.timeline.rows_of(tree.training.row[tree.lessons_at(node)], companion)
        self.shine(Spotlight(title, np.sort(rows[rows != NO_ROW])))

    def show_reach(self, taught: Verdict | Rule | Mute) -> None:
        timeline = self.timeline
        if self.companion.config.in_force(taught.id) is None:
            # It was clicked in a list that had not yet caught up with its removal.
            self.shine(None)
            return
        if isinstance(taught, Mute):
            rows, title = timeline.pair_rows[silenced(taught, self.latest.recorded)], f"Muted: {taught.title}"
        else:
            rows, own = self.companion.reach(taught, timeline.played), timeline.reinforcement_row(taught.id)
            if isinstance(taught, Rule) and taught.kind == "pause":
                rows = pauses(taught, timeline.played)
            rows = rows if own == NO_ROW else np.append(rows, own)
            title = (
                "Where the rule holds" if isinstance(taught, Rule) else f"Reach of “{change_words(taught, self.label)}”"
            )
        self.shine(Spotlight(title, rows, taught))

    def go_to_verdict(self, verdict: Verdict) -> None:
        """Show the state that was judged, as a what-if where it was never recorded."""
        row = self.row if (judged_row := self.timeline.judged_row(verdict)) is None else judged_row
        judged, recorded = self.pairs.coerce_state(verdict.state), self.timeline.state(row)
        self.following = None
        unsaid = {each.name for each in self.timeline.derived if not each.is_recalled or judged[each.name] is None}
        edits = {name: judged[name] for name, value in recorded.items() if judged[name] != value and name not in unsaid}
        self._move(row, edits, now=True)
        self.show_reach(verdict)


def _opening_row(timeline: Timeline) -> int:
    """A live game begins with nothing learned, so its recording opens on a decision from the middle."""
    if not timeline.decisions:
        return 0
    begun = timeline.decision_rows[(timeline.played.starts_stretch() & ~timeline.is_idle)[timeline.decision_rows]]
    return int(begun[len(begun) // 2]) if len(begun) else 0
