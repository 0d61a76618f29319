"""What a learner that judges each state alone misses: what comes after what, and when to stop waiting.

One action is a follow-up to another if it usually comes next, more often than chance would explain, and insisting on it
mends three times as many of the learner's answers as it spoils. Where the player holds the first action, "next" is when
that ends. Neither action may be waiting, and the follow-up may not be over half of all play.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mimica.data.decision import Draw, Override, Ranked
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.rows import subsample
from mimica.data.schema import Mask
from mimica.data.settings import Settings
from mimica.data.values import Label, State
from mimica.data.wording import IDLE_NAMES, count
from mimica.learners.base import Model, TrainingSet
from mimica.learners.pace import Pace, learn_pace
from mimica.learners.patience import Patience

MIN_FOLLOW_SHARE, MIN_TIMES, MIN_MISS_RATE = 0.75, 3, 0.2
"""A follow-up's least share of the player's next actions, its least count, and the learner's least miss rate."""
MIN_HELD_LENGTH = 1.5
"""An action whose stretches are this long on average is one that the player holds."""
MAX_ROWS_CHECKED = 4000


class FollowUp(NamedTuple):
    """The action that the player usually takes straight after some other, and how many times out of how many."""

    action: str
    times: int
    of: int
    outranks: frozenset[str]
    """The learner's choices that the player passed over for it. Any other, such as fleeing, goes ahead."""


@dataclass(frozen=True)
class Habits:
    """The learned follow-ups, by the action before, the pace and the patience."""

    follow_ups: dict[str, FollowUp] = field(default_factory=dict)
    pace: Pace | None = None
    patience: Patience | None = None

    def __bool__(self) -> bool:
        return bool(self.follow_ups or self.pace or self.patience)

    def may_change(self, action: str | None, habit_state: HabitState) -> bool:
        if self.patience and self.patience.has_run_out(action, habit_state.rested):
            return True
        return habit_state.previous in self.follow_ups or (self.pace is not None and action == self.pace.idle)

    def after(self, action: str | None, habit_state: HabitState) -> HabitState:
        """The habit state after an action that no habit chose."""
        if self.pace and action not in (None, self.pace.idle):
            return HabitState(action, self.pace.paid(habit_state.owed))
        return HabitState(action, habit_state.owed)

    def count_rest(self, before: HabitState, after: HabitState, is_still: Callable[[Patience], bool]) -> HabitState:
        """The habit state `after` a decision, with one more rest counted if it rested again and nothing moved."""
        if self.patience and before.previous == after.previous == self.patience.rest and is_still(self.patience):
            return replace(after, rested=min(before.rested + 1, self.patience.steps))
        return after

    def apply(
        self, options: Sequence[Ranked], state: State, habit_state: HabitState, label: Label, drawn: Draw | None = None
    ) -> tuple[Override | None, HabitState]:
        """The override of the first option, if any, and the habit state after that."""
        first = options[0].action if options else None
        if drawn and drawn.action != first:
            return drawn.override, self.after(drawn.action, habit_state)
        due = self.follow_ups.get(habit_state.previous or "")
        if due and first in due.outranks and due.action in dict(options[1:]):
            record = f"the player did this next {due.times:,} of {count(due.of, 'time')}"
            reason = f"Because its last action was {label(str(habit_state.previous))}, and {record}."
            return Override(due.action, reason), self.after(due.action, habit_state)
        patience = self.patience
        if patience and patience.has_run_out(first, habit_state.rested) and (moved := patience.override(options)):
            after = self.after(moved.action, habit_state)
            return moved, replace(after, rested=patience.after_moving(habit_state.rested))
        if self.pace and first == self.pace.idle:
            return self.pace.keep(options, state, habit_state)
        return None, self.after(first, habit_state)


def idle_action(pairs: PairTable, settings: Settings, label: Label) -> str | None:
    """The action that means waiting, by the designer's word or by its name."""
    return settings.idle or next((each for each in pairs.action_counts() if label(each).lower() in IDLE_NAMES), None)


def learn_habits(model: Model, settings: Settings, label: Label) -> Habits:
    training = model.training
    if settings.paper or training.pairs.axis or not training.played_totals.any():
        return Habits()
    pairs, begins = training.pairs, (training.stretch == training.row) & ~training.reinforcement
    stretches = np.bincount(pairs.action.data[begins], minlength=len(pairs.actions))
    lengths = training.played_totals / np.maximum(stretches, 1)
    idle = idle_action(pairs, settings, label)
    follow_ups = _follow_ups(model, lengths >= MIN_HELD_LENGTH, idle) if settings.follow_through else {}
    if not (settings.keep_pace and idle):
        return Habits(follow_ups)
    played = pairs.take(~training.reinforcement) if training.reinforcement.any() else pairs
    return Habits(follow_ups, learn_pace(played, idle, lengths))


def _follow_ups(model: Model, held: Mask, idle: str | None) -> dict[str, FollowUp]:
    training: TrainingSet = model.training
    pairs, found = training.pairs, {}
    rows = np.flatnonzero(pairs.previous >= 0)
    before, after = pairs.action.data[pairs.previous[rows]], pairs.action.data[rows]
    counted = ~held[before] | (before != after)
    rows, before, after = rows[counted], before[counted], after[counted]
    for code in np.flatnonzero(np.bincount(before) >= MIN_TIMES).tolist():
        nexts = np.bincount(after[before == code])
        best, times, of = int(nexts.argmax()), int(nexts.max()), int(nexts.sum())
        # Going back to what the player mostly does anyway is no follow-up.
        waits = idle in (pairs.actions[code], pairs.actions[best])
        is_ordinary = waits or 2 * training.played_totals[best] > len(training)
        if best == code or times < MIN_FOLLOW_SHARE * of or is_ordinary:
            continue
        checked = subsample(rows[before == code], MAX_ROWS_CHECKED)
        chosen, done = model.choose(pairs.take(checked)), pairs.action.data[checked]
        passed_over = [
            choice
            for choice in np.unique(chosen).tolist()
            if choice != best and not (held[code] and choice == code) and (done[chosen == choice] == best).mean() > 0.5
        ]
        changed = np.isin(chosen, passed_over)
        fixed, broken = int((changed & (done == best)).sum()), int((changed & (done == chosen)).sum())
        helps = fixed >= max(MIN_TIMES, MIN_MISS_RATE * len(checked), 3 * broken)
        if helps and _is_significant(times, of, training, code, best):
            outranked = frozenset(pairs.actions[choice] for choice in passed_over)
            found[pairs.actions[code]] = FollowUp(pairs.actions[best], times, of, outranked)
    return found


def _is_significant(times: int, of: int, training: TrainingSet, before: int, after: int) -> bool:
    """Whether a follow-up beats chance. Among many actions in no order, one will follow another a few times."""
    totals = training.played_totals
    chance = totals[after] / (totals.sum() - totals[before])
    return bool(times - of * chance > 2.5 * np.sqrt(of * chance * (1 - chance)) and chance < 1)
