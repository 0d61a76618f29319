"""A session's rows: pairs and live decisions in the order they happened, then the reinforcement pairs."""

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec
import numpy as np

from mimica.companion.answer import record_for
from mimica.companion.companion import Companion
from mimica.data.action_kinds import output_table
from mimica.data.action_layout import Output
from mimica.data.append_buffer import AppendBuffers
from mimica.data.apply_mapping import apply_names, with_merged_actions
from mimica.data.characters import ALL_ROWS, SHARED, OwnRows
from mimica.data.column_mapping import ColumnMapping
from mimica.data.decision import Decision
from mimica.data.derived import DerivedFeature, with_derived
from mimica.data.entity_ids import KeyedById
from mimica.data.events import Verdict
from mimica.data.kinds import with_kind
from mimica.data.labels import Labels
from mimica.data.lists import table_with_lists
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.play_events import DecisionRecord, Outcome
from mimica.data.removed import NOTHING_REMOVED
from mimica.data.schema import Column, Ints, Mask, join_columns
from mimica.data.spans import Spans, as_stored, row_as_shown
from mimica.data.values import State
from mimica.data.views import PermutedView
from mimica.data.wording import clock, is_waiting
from mimica.learners import DEFAULT_LEARNER, LEARNERS
from mimica.session.decisions import Decisions
from mimica.session.history import History, LogSpan
from mimica.session.scenes import Scenes
from mimica.util.errors import Progress

BLOCK = 16384
SLICES = 20
NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Timeline:
    """The table of moments that the window shows. Rows are only added to `played`, so each keeps its meaning."""

    played: PairTable
    """The pairs and live decisions, in order. A decision with no answer has a missing action."""
    pairs: PairTable
    """`played`, and after it the reinforcement pairs."""
    reinforcing: Sequence[Verdict]
    pair_rows: Ints
    decision_rows: Ints
    decisions: Decisions
    every_decision: Decisions
    """Those of all the characters, which an outcome's `asked` counts."""
    actions_taken: Mapping[int, str]
    """What companions went on to do, by the decision's number."""
    outcomes: Sequence[Outcome]
    scenes: Scenes
    logs: Sequence[LogSpan]
    mapping: ColumnMapping
    label: Labels
    derived: tuple[DerivedFeature, ...]
    done: dict[int, str]
    """By row: what a companion went on to do, if a derived feature may need that."""
    idle: str | None
    output: Output
    """The output whose actions its pairs have. A decision's record has the whole action."""
    character: str
    """Whose pairs and decisions it has. Blank if it is no one character's."""
    own: OwnRows
    """Which of the session's pairs it has."""
    removed: Spans = ()
    """The stored rows that it leaves out."""
    unmerged: tuple[Column, ...] = ()
    """The columns that merged features are made of, as they were sent at each row of `played`."""
    moments: Ints | None = None
    """Where each row of `played` is on the timeline of all characters. None if this is that timeline."""
    _described: dict[Hashable, PairTable] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.played)

    @cached_property
    def is_decision(self) -> Mask:
        mask = np.zeros(len(self.pairs), bool)
        mask[self.decision_rows] = True
        return mask

    @cached_property
    def pair_totals(self) -> Ints:
        """The number of recorded pairs with each action."""
        return np.bincount(self.played.action.at(self.pair_rows), minlength=len(self.played.actions))

    def warm_up(self) -> None:
        """Work out what a window will want at once, which takes a while on a large log."""
        _ = self.pairs.previous, self.played.actors, self.is_idle, self.pair_totals
        for column in self.played.columns:
            _ = column.limits if column.is_number else None

    @cached_property
    def is_idle(self) -> Mask:
        """The rows of `played` with waiting for an action, or no answer."""
        action = self.played.action
        waits = (is_waiting(name, self.label, self.idle) for name in action.feature.values)
        return action.map_codes(waits, True, np.bool_)

    def decided(self, row: int) -> DecisionRecord | None:
        return self.decisions[int(np.searchsorted(self.decision_rows, row))] if self.is_decision[row] else None

    def answers(self, companion: Companion, learner: str, rows: Ints) -> Column:
        """What a companion does at these rows. A live decision keeps its `allowed`, and what its habits remembered."""
        habits, draws, changes = companion.habits(learner), companion.variety(learner), []
        amounts: list[float | None] = []
        turns = np.searchsorted(self.pair_rows, rows) if draws else None
        actions = companion.answers(self.described(companion, learner).take_view(rows), learner, turns)
        for place in np.flatnonzero(self.is_decision[rows]).tolist():
            decided, plain = self.decided(int(rows[place])), actions.feature.value(actions.cell(place))
            assert decided and isinstance(plain, str | None)
            decided = record_for(decided, self.output)
            withheld = decided.allowed is not None and plain not in decided.allowed
            if withheld or draws or decided.derived or (decided.memory and habits.may_change(plain, decided.memory)):
                decision = self.decide(companion, learner, int(rows[place]))
                changes.append((place, decision.action))
                amounts.append(decision.amount)
        return actions.overwritten(changes, amounts)

    def described(self, companion: Companion, learner: str) -> PairTable:
        """`played`, with any derived feature that only this companion and learner use, such as after a draft.

        A companion from before a merge is given each value under the name that the game sent it by.
        """
        derived, then = companion.derived(learner), companion.config.mapping
        if self._merges_otherwise(companion):
            if (key := (then, derived)) not in self._described:
                sent = apply_names(replace(self.played, columns=self.unmerged), then).columns
                merged = (self.mapping.name_of(column.name) for column in self.unmerged)
                rest = self.played.without({*merged, *(each.name for each in self.derived)})
                played = replace(rest, columns=(*rest.columns, *sent))
                self._described[key] = _with_history(played, derived, self.label, self.done)
            return self._described[key]
        lacking = tuple(each for each in derived if each.name not in self.played.by_name)
        if lacking and lacking not in self._described:
            self._described[lacking] = _with_history(self.played, lacking, self.label, self.done)
        return self._described[lacking] if lacking else self.played

    def _merges_otherwise(self, companion: Companion) -> bool:
        return bool(self.unmerged) and companion.config.mapping.merged != self.mapping.merged

    def answers_with_progress(self, companion: Companion, learner: str, rows: Ints, progress: Progress) -> Column:
        """Compute `answers` in slices, reporting progress between them so that it can be cancelled."""
        parts, answers = np.array_split(rows, SLICES * len(rows) // companion.row_budget(learner, progress) + 1), []
        for place, part in enumerate(parts):
            progress("Asking the companion", place / len(parts))
            answers.append(self.answers(companion, learner, part))
        return join_columns(answers)

    def decide(self, companion: Companion, learner: str, row: int, edits: State | None = None) -> Decision:
        state, decided = self._state_as_sent(row) | (edits or {}), self.decided(row)
        if row < len(self) and self._merges_otherwise(companion):
            state = self.described(companion, learner).state(row)
            state |= companion.config.mapping.named(self._asked_with(decided)) if decided else {}
            sent_as = {self.mapping.name_of(name): name for name, value in state.items() if value is not None}
            state |= {sent_as.get(name, name): value for name, value in (edits or {}).items()}
        elif row < len(self) and (pairs := self.described(companion, learner)) is not self.played:
            state = pairs.state(row) | state
        if decided:
            merged = companion.config.mapping.merged_action
            if decided.allowed and companion.config.mapping.merged_actions:
                decided = msgspec.structs.replace(decided, allowed=tuple(map(merged, decided.allowed)))
            return companion.decide_again(decided, learner, state)
        return companion.decide(state, learner, turn=self.pair_number(row) or 0)

    def pair_number(self, row: int) -> int | None:
        """The row by its companion's count, which leaves decisions out."""
        return None if row >= len(self) or self.is_decision[row] else int(np.searchsorted(self.pair_rows, row))

    def session_row(self, row: int) -> int | None:
        """The row by the session's count, which is what is stored and what the command line uses."""
        return None if (pair := self.pair_number(row)) is None else self.own.in_session(pair)

    @cached_property
    def own_logs(self) -> list[LogSpan]:
        """As `logs`, by its companion's count."""
        return [span._replace(first=self.own.before(span.first), end=self.own.before(span.end)) for span in self.logs]

    def numbers_of(self, row: int) -> dict[str, int | None]:
        """A row as the command line's JSON names it."""
        decided = self.decided(row)
        return {"row": self.session_row(row), "decision": decided.number if decided else None}

    def log_of(self, pair: int) -> str | None:
        return next((span.name for span in self.own_logs if span.first <= pair < span.end), None)

    def verdict_of(self, row: int) -> Verdict | None:
        """The verdict that made the pair at `row`."""
        return self.reinforcing[row - len(self)] if row >= len(self) else None

    def state(self, row: int) -> State:
        """A row's state in the features' kinds. A value of an ask that does not fit its feature stays as sent."""
        sent = self._state_as_sent(row)
        if not self.is_decision[row]:
            return sent
        return sent | {name: value for name, value in self.pairs.coerce_state(sent).items() if value is not None}

    def _state_as_sent(self, row: int) -> State:
        if (decided := self.decided(row)) is None:
            return self.pairs.state(row)
        from_history = {each.name: self.pairs.by_name[each.name].value(row) for each in self.derived}
        return dict.fromkeys(self.pairs.by_name) | from_history | self.mapping.named(self._asked_with(decided))

    def _asked_with(self, decided: DecisionRecord) -> State:
        return decided.state | self.label.recalled(record_for(decided, self.output).derived)

    def action(self, row: int) -> str | None:
        return None if self.pairs.action.data[row] < 0 else self.pairs.action_at(row)

    def name(self, row: int) -> str:
        if row >= len(self):
            return "reinforcement"
        decided = self.decided(row)
        return f"decision {decided.number:,}" if decided else f"pair {self.session_row(row):,}"

    def when(self, row: int) -> str:
        return clock(self.pairs.t[row]) if math.isfinite(self.pairs.t[row]) else self.name(row)

    def when_briefly(self, row: int) -> str:
        return self.when(row).removeprefix("pair ").replace("decision", "◆")

    def judged_row(self, verdict: Verdict) -> int | None:
        """The row at which a verdict was given."""
        return self.row_of(verdict.row, verdict.decision)

    def row_of(self, pair: int | None, decision: int | None) -> int | None:
        if decision is not None and (place := self.decisions.place_of(decision)) is not None:
            return int(self.decision_rows[place])
        pair = None if pair is None else self.own.own(pair)
        return int(self.pair_rows[pair]) if pair is not None and pair < len(self.pair_rows) else None

    def reinforcement_row(self, verdict: int) -> int:
        return next((len(self) + place for place, made in enumerate(self.reinforcing) if made.id == verdict), NO_ROW)

    def rows_of(self, training: Ints, companion: Companion) -> Ints:
        """Convert a companion's rows to timeline rows. The pair of a verdict that was undone since has `NO_ROW`."""
        taught = np.array([self.reinforcement_row(verdict.id) for verdict in companion.reinforcing], int)
        rows, is_taught = np.empty(len(training), int), training >= companion.pair_count
        rows[is_taught] = taught[training[is_taught] - companion.pair_count]
        pairs = self.pairs_of(training[~is_taught], companion)
        pairs[pairs != NO_ROW] = self.pair_rows.take(pairs[pairs != NO_ROW], mode="clip")
        rows[~is_taught] = pairs
        return rows

    def numbers_pairs_like(self, companion: Companion) -> bool:
        """False where pairs were removed, or given to other characters, since a past companion was trained."""
        whose = {(each.character, each.default_character) for each in (companion.config.mapping, self.mapping)}
        return companion.config.trained.removed == self.removed and len(whose) == 1

    def pairs_of(self, rows: Ints, companion: Companion) -> Ints:
        """A past companion's recorded rows, as numbered now. One that is removed, or now another's, is `NO_ROW`."""
        if self.numbers_pairs_like(companion):
            return rows
        then = companion.config.trained.removed
        shown = (
            row_as_shown(as_stored(row, then), self.removed) for row in companion.rows.all_in_session(rows).tolist()
        )
        own = (None if row is None else self.own.own(row) for row in shown)
        return np.array([NO_ROW if row is None else row for row in own], int)


class TimelineBuilder:
    """Builds a session's timeline as it grows, turning each decision into columns only once."""

    def __init__(self) -> None:
        self._decision_table, self._pairs_before = PairTable.empty(), np.array([], int)
        self._last_number, self._buffers = 0, AppendBuffers()
        self._keyed: list[tuple[int, KeyedById]] = []
        self._removed = NOTHING_REMOVED
        self._derived: dict[str, None] = {}
        self._learners: dict[str, None] = {}
        self._whose: object = None
        self._own, self._places, self._seen = Decisions(), np.array([], int), (0, 0)
        """One character's decisions, their places, and how many of the session's were seen, up to which number."""

    def learners(self, history: History, character: str | None) -> list[str]:
        """The learners that games have asked for by name."""
        self._add_new_decisions(self._decisions_of(history, character)[0], history)
        return [learner for learner in self._learners if learner in LEARNERS]

    def build(self, companion: Companion, history: History, used: Iterable[DerivedFeature]) -> Timeline:
        """Make the timeline, with the `used` derived features and any that a decision was made with."""
        recorded, own, scenes = companion.recorded, companion.rows, history.scenes
        decisions, among = self._decisions_of(history, companion.config.character)
        self._add_new_decisions(decisions, history)
        before = self._pairs_before if own.rows is None else own.rows.searchsorted(self._pairs_before)
        decision_rows = before + np.arange(len(before))
        is_pair = np.ones(len(recorded) + len(decision_rows), bool)
        # A rescued session may have lost pairs that came before a decision.
        decision_rows = np.minimum(decision_rows, len(recorded) + np.arange(len(decision_rows)))
        is_pair[decision_rows] = False
        pair_rows, played = np.flatnonzero(is_pair), recorded
        mapping = companion.config.mapping
        derived = companion.derived_among([*(each.name for each in used), *map(mapping.name_of, self._derived)])
        places = {number: decisions.place_of(number) for number in history.actions_taken} if derived else {}
        taken = (
            (at, companion.output.action_of(mapping.merged_action(history.actions_taken[n])))
            for n, at in places.items()
        )
        done = {int(decision_rows[at]): action for at, action in taken if at is not None and action}
        unmerged = _merged_columns(companion.session_pairs, mapping, own) if mapping.merged else None
        if len(decision_rows):
            order = np.empty(len(is_pair), int)
            order[np.concatenate([pair_rows, decision_rows])] = np.arange(len(is_pair))
            asked = replace(self._decision_table, columns=tuple(map(with_kind, self._decision_table.columns)))
            asked = table_with_lists(asked, companion.lists)
            if unmerged is not None:
                unmerged = unmerged.concat_view(_merged_columns(asked, mapping)).take_view(order, PermutedView)
            asked = output_table(with_merged_actions(asked, mapping), companion.output)
            played = recorded.concat_view(apply_names(asked, mapping)).take_view(order, PermutedView)
        if len(decision_rows) or derived:
            played = pairs = _with_history(played, derived, companion.label, done)
            if companion.reinforcing:
                taught = with_derived(companion.reinforcement_pairs, derived, companion.label)
                pairs = played.concat_view(taught.with_features(played.features))
        else:
            pairs = companion.pairs
        outcomes, moments = tuple(history.outcomes), None
        if own.is_subset or decisions is not history.decisions:
            outcomes = tuple(each.with_rows(own.before) for each in outcomes)
            rows_in_session = own.all_in_session(np.arange(len(recorded)))
            asked_before = np.searchsorted(np.array(history.decisions.pairs_before), rows_in_session, "right")
            moments = np.sort(np.concatenate([rows_in_session + asked_before, self._pairs_before + among]))
            scenes = scenes.among(moments)
        live = history.decisions, history.actions_taken, outcomes, scenes, history.imported_spans()
        named = mapping, companion.label, derived, done
        rows = played, pairs, companion.reinforcing, pair_rows, decision_rows, decisions
        left_out = history.removed.rows, () if unmerged is None else unmerged.columns
        whose = companion.config.character or SHARED, own
        return Timeline(*rows, *live, *named, companion.settings.idle, companion.output, *whose, *left_out, moments)

    def _decisions_of(self, history: History, character: str | None) -> tuple[Decisions, Ints]:
        """One character's decisions, and their places among the session's."""
        every, (seen, last) = history.decisions, self._seen
        if character is None or every.latest_by_character.keys() <= {character}:
            return every, np.arange(len(every))
        if (
            (whose := (character, history.removed)) != self._whose
            or seen > len(every)
            or (seen and every[seen - 1].number != last)
        ):
            self._whose, self._own, self._places, seen = whose, Decisions(), np.array([], int), 0
        own, places = self._own.copy(), []
        for place, decided in enumerate(every.since(seen), seen):
            if decided.character == character:
                own.add(decided)
                places.append(place)
        self._own, self._seen = own, (len(every), every.last_number)
        self._places = np.concatenate([self._places, np.array(places, int)])
        return own, self._places

    def _add_new_decisions(self, decisions: Decisions, history: History) -> None:
        known, keyed = len(self._pairs_before), history.recording.keyed
        is_another = known and (known > len(decisions) or decisions[known - 1].number != self._last_number)
        if is_another or keyed != self._keyed or history.removed != self._removed:
            self._removed, self._derived = history.removed, {}
            self._decision_table, self._pairs_before, self._keyed = PairTable.empty(), np.array([], int), list(keyed)
        parts, places, new = [self._decision_table], [self._pairs_before], decisions.since(len(self._pairs_before))
        while block := list(itertools.islice(new, BLOCK)):
            parts.append(_as_table(block, keyed))
            places.append(np.array([decided.at for decided in block]))
            self._last_number = block[-1].number
            recalled = (own for decided in block for own in (decided.derived, *decided.derived_by_axis.values()))
            self._derived |= dict.fromkeys(name for own in recalled for name in own)
            self._learners |= dict.fromkeys(decided.learner for decided in block if decided.named_learner)
        self._decision_table, self._pairs_before = PairTable.join(parts, self._buffers), np.concatenate(places)


def timeline_of(companion: Companion, history: History, learner: str | None = None) -> Timeline:
    """A companion's timeline, built once. With a `learner`, it has the derived features which that uses."""
    return TimelineBuilder().build(companion, history, companion.derived(learner) if learner else ())


def learner_of(decided: DecisionRecord) -> str:
    """A decision's learner, or the default one if it came from a later Mimic with other learners."""
    return decided.learner if decided.learner in LEARNERS else DEFAULT_LEARNER


def _merged_columns(sent: PairTable, mapping: ColumnMapping, own: OwnRows = ALL_ROWS) -> PairTable:
    """Just the columns that are merged with another, at one character's rows."""
    sent = sent.without(set(sent.by_name).difference(*mapping.merged))
    return sent if own.rows is None else sent.take_view(own.rows)


def _with_history(
    played: PairTable, derived: Sequence[DerivedFeature], label: Labels, done: dict[int, str]
) -> PairTable:
    """Add derived features. A companion's history holds what it did, which may not be what it was told."""
    if not done:
        return with_derived(played, derived, label)
    as_done = replace(played, action=played.action.overwritten(list(done.items())))
    return replace(with_derived(as_done, derived, label), action=played.action)


def _as_table(block: Sequence[DecisionRecord], keyed: Sequence[tuple[int, KeyedById]]) -> PairTable:
    def features(decided: DecisionRecord) -> State:
        """Less those that ids had made by the time that they were found."""
        later = [ids for row, ids in keyed if decided.at <= row]
        state = decided.state
        return {name: state[name] for name in state if not any(ids.covers(name) for ids in later)} if later else state

    marks = (Mark.COMPANION.value, (Mark.COMPANION | Mark.STARTS_EPISODE).value)
    pairs = [Pair(features(d), "", d.t, d.agent, d.context, marks[d.starts_episode], as_sent=True) for d in block]
    table = PairTable.from_pairs(pairs)
    return replace(table, action=Column.of_texts("action", [decided.action for decided in block]))
