"""What a learner that judges each state alone misses: what comes after what, and when to stop waiting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mimica.data.decision import Draw, Override, Ranked
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.rows import at_most
from mimica.data.schema import Mask
from mimica.data.settings import Settings
from mimica.data.values import Label, State
from mimica.data.wording import IDLE_NAMES, count
from mimica.learners.base import Model, TrainingSet
from mimica.learners.pace import Pace, learn_pace

USUALLY, FEWEST_TIMES, MISSED = 0.75, 3, 0.2
"""A follow-up is one that the player makes this often, and that the learner misses this often."""
HELD = 1.5
"""An action whose stretches are this long on average is one that the player holds."""
MOST_CHECKED = 4000


class FollowUp(NamedTuple):
    action: str
    times: int
    of: int
    outranks: frozenset[str]
    """The learner's choices that the player passed over for it. Any other, such as fleeing, goes ahead."""


@dataclass(frozen=True)
class Habits:
    follow_ups: dict[str, FollowUp] = field(default_factory=dict)
    pace: Pace | None = None

    def __bool__(self) -> bool:
        return bool(self.follow_ups or self.pace)

    def may_change(self, action: str | None, memory: HabitState) -> bool:
        return memory.previous in self.follow_ups or (self.pace is not None and action == self.pace.idle)

    def after(self, action: str | None, memory: HabitState) -> HabitState:
        """The memory after an action that no habit had a say in."""
        if self.pace and action not in (None, self.pace.idle):
            return HabitState(action, self.pace.paid(memory.owed))
        return HabitState(action, memory.owed)

    def apply(
        self, options: Sequence[Ranked], state: State, memory: HabitState, label: Label, drawn: Draw | None = None
    ) -> tuple[Override | None, HabitState]:
        """What to do in place of the first option, if anything, and the memory after that."""
        first = options[0].action if options else None
        if drawn and drawn.action != first:
            return drawn.nudge, self.after(drawn.action, memory)
        due = self.follow_ups.get(memory.previous or "")
        if due and first in due.outranks and due.action in dict(options[1:]):
            record = f"the player followed that with this {due.times:,} of {count(due.of, 'time')}"
            reason = f"Because its last action was {label(str(memory.previous))}, and {record}."
            return Override(due.action, reason), self.after(due.action, memory)
        if self.pace and first == self.pace.idle:
            return self.pace.keep(options, state, memory)
        return None, self.after(first, memory)


def learn_habits(model: Model, settings: Settings, label: Label) -> Habits:
    training = model.training
    if settings.paper or not training.played_totals.any():
        return Habits()
    pairs, begins = training.pairs, (training.stretch == training.row) & ~training.reinforcement
    lengths = training.played_totals / np.maximum(
        np.bincount(pairs.action.data[begins], minlength=len(pairs.actions)), 1
    )
    named = (action for action in pairs.action_counts() if label(action).lower() in IDLE_NAMES)
    idle = settings.idle or next(named, None)
    return Habits(
        _follow_ups(model, lengths >= HELD, idle) if settings.follow_through else {},
        learn_pace(_played(training), idle, lengths) if settings.keep_pace and idle else None,
    )


def _played(training: TrainingSet) -> PairTable:
    return training.pairs.take(~training.reinforcement) if training.reinforcement.any() else training.pairs


def _follow_ups(model: Model, held: Mask, idle: str | None) -> dict[str, FollowUp]:
    training: TrainingSet = model.training
    pairs, found = training.pairs, {}
    rows = np.flatnonzero(pairs.previous >= 0)
    before, after = pairs.action.data[pairs.previous[rows]], pairs.action.data[rows]
    counted = ~held[before] | (before != after)
    rows, before, after = rows[counted], before[counted], after[counted]
    for code in np.flatnonzero(np.bincount(before) >= FEWEST_TIMES).tolist():
        nexts = np.bincount(after[before == code])
        best, times, of = int(nexts.argmax()), int(nexts.max()), int(nexts.sum())
        # Going back to what the player mostly does anyway is no follow-up.
        waits = idle in (pairs.actions[code], pairs.actions[best])
        is_ordinary = waits or 2 * training.played_totals[best] > len(training)
        if best == code or times < USUALLY * of or is_ordinary:
            continue
        checked = at_most(rows[before == code], MOST_CHECKED)
        chosen, done = model.choose(pairs.take(checked)), pairs.action.data[checked]
        passed_over = [
            own
            for own in np.unique(chosen).tolist()
            if own != best and not (held[code] and own == code) and (done[chosen == own] == best).mean() > 0.5
        ]
        changed = np.isin(chosen, passed_over)
        mended, spoiled = int((changed & (done == best)).sum()), int((changed & (done == chosen)).sum())
        helps = mended >= max(FEWEST_TIMES, MISSED * len(checked), 3 * spoiled)
        if helps and _is_no_fluke(times, of, training, code, best):
            found[pairs.actions[code]] = FollowUp(
                pairs.actions[best], times, of, frozenset(pairs.actions[own] for own in passed_over)
            )
    return found


def _is_no_fluke(times: int, of: int, training: TrainingSet, before: int, after: int) -> bool:
    """Among many actions in no order, some one will have followed another a few times running."""
    totals = training.played_totals
    chance = totals[after] / (totals.sum() - totals[before])
    return bool(times - of * chance > 2.5 * np.sqrt(of * chance * (1 - chance)) and chance < 1)
