"""What a learner that judges each state alone misses: what comes after what, and when to stop waiting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mimica.core.decision import Label, Nudge, Ranked
from mimica.core.play import Memory
from mimica.core.schema import Floats, Ints, Mask
from mimica.core.settings import Settings
from mimica.core.values import State
from mimica.core.wording import IDLE_NAMES, count, percent, rounded
from mimica.learners.base import Lessons, Model

USUALLY, FEWEST_TIMES, MISSED = 0.75, 3, 0.2
"""A follow-up is one that the player makes this often, and that the learner misses this often."""
HELD = 1.5
"""An action whose stretches are this long on average is one that the player holds."""
MOST_CHECKED = 4000


class FollowUp(NamedTuple):
    action: str
    times: int
    of: int
    after_holding: bool
    """It is due only once the learner lets go of the action before."""


@dataclass(frozen=True)
class Pace:
    """A wait owes the share in which the player would have acted. Past what the player ever owed, it acts."""

    idle: str
    acting: float
    """The share of the player's pairs that are not waits."""
    most_owed: float
    lengths: dict[str, int]
    """How many pairs the player usually keeps at each action for."""
    ranges: dict[str, tuple[float, float]]
    """Of each number, in the states where the player waited."""

    def keep(
        self, options: Sequence[Ranked], state: State, memory: Memory, label: Label
    ) -> tuple[Nudge | None, Memory]:
        """For when waiting is the first of the options."""
        acts, unlike = [entry.action for entry in options[1:]], self._never_waited(state)
        share = sum(entry.score for entry in options[1:])
        owed = min(memory.owed + (max(share, self.acting) if unlike else share), self.most_owed + 1)
        if memory.holding and memory.previous in acts:
            action, holding = str(memory.previous), memory.holding - 1
        elif acts and owed > self.most_owed and (share or unlike):
            action, holding = acts[0], self.lengths.get(acts[0], 1) - 1
        else:
            return None, Memory(self.idle, owed)
        why = unlike or f"it should act {percent(share)} of the time in states like this"
        reason = f"Because it has waited more than the player ever did, and {why}. This is its best choice after"
        return Nudge(action, f"{reason} {label(self.idle)}."), Memory(action, owed - 1, holding)

    def _never_waited(self, state: State) -> str | None:
        """The learner's confidence means little out here. Names the number that is furthest out."""
        outside = [
            (max(low - value, value - high) / (high - low or 1), name, value > high)
            for name, (low, high) in self.ranges.items()
            if isinstance(value := state.get(name), float) and not low <= value <= high
        ]
        if not outside:
            return None
        _, name, is_over = max(outside)
        bound = rounded(self.ranges[name][is_over])
        return f"the player never waited with {name} {'over' if is_over else 'under'} {bound}"


@dataclass(frozen=True)
class Habits:
    follow_ups: dict[str, FollowUp] = field(default_factory=dict)
    pace: Pace | None = None

    def may_change(self, action: str | None, memory: Memory) -> bool:
        return memory.previous in self.follow_ups or (self.pace is not None and action == self.pace.idle)

    def after(self, action: str | None, memory: Memory) -> Memory:
        """The memory after an action that no habit had a say in."""
        if self.pace and action not in (None, self.pace.idle):
            return Memory(action, max(memory.owed - (1 - self.pace.acting), 0.0))
        return Memory(action, memory.owed)

    def apply(
        self, options: Sequence[Ranked], state: State, memory: Memory, label: Label
    ) -> tuple[Nudge | None, Memory]:
        """What to do in place of the first option, if anything, and the memory after that."""
        first = options[0].action if options else None
        due = self.follow_ups.get(memory.previous or "")
        if due and due.action in dict(options[1:]) and not (due.after_holding and first == memory.previous):
            record = f"the player followed that with this {due.times:,} of {count(due.of, 'time')}"
            reason = f"Because its last action was {label(str(memory.previous))}, and {record}."
            return Nudge(due.action, reason), self.after(due.action, memory)
        if self.pace and first == self.pace.idle:
            return self.pace.keep(options, state, memory, label)
        return None, self.after(first, memory)


def learn_habits(model: Model, settings: Settings, label: Label) -> Habits:
    lessons = model.lessons
    if settings.paper or not lessons.played_totals.any():
        return Habits()
    cases, begins = lessons.cases, (lessons.stretch == lessons.row) & ~lessons.reinforcement
    lengths = lessons.played_totals / np.maximum(
        np.bincount(cases.action.data[begins], minlength=len(cases.actions)), 1
    )
    named = (action for action in cases.action_counts() if label(action).lower() in IDLE_NAMES)
    idle = settings.idle or next(named, None)
    return Habits(
        _follow_ups(model, lengths >= HELD, idle) if settings.follow_through else {},
        _pace(lessons, idle, lengths) if settings.keep_pace and idle else None,
    )


def _pace(lessons: Lessons, idle: str, lengths: Floats) -> Pace | None:
    cases, played = lessons.cases, ~lessons.reinforcement
    waits = (cases.action.data == cases.action.feature.code(idle)) & played
    if not 0 < (acting := 1 - waits.sum() / played.sum()) < 1:
        return None
    in_turn = np.argsort(cases.lane[played], kind="stable")
    owed = np.append(0, np.cumsum(acting - ~waits[played][in_turn]))
    numbers = ((c.name, c.data[waits & np.isfinite(c.data)]) for c in cases.columns if c.is_number)
    return Pace(
        idle,
        float(acting),
        float((owed - np.minimum.accumulate(owed)).max()),
        {action: max(int(length), 1) for action, length in zip(cases.actions, lengths.tolist(), strict=True)},
        {name: (float(seen.min()), float(seen.max())) for name, seen in numbers if len(seen)},
    )


def _spread(rows: Ints) -> Ints:
    """Not at even steps, which a player who acts every tenth frame could slip between."""
    return (
        rows
        if len(rows) <= MOST_CHECKED
        else np.sort(np.random.default_rng(0).choice(rows, MOST_CHECKED, replace=False))
    )


def _follow_ups(model: Model, held: Mask, idle: str | None) -> dict[str, FollowUp]:
    lessons: Lessons = model.lessons
    cases, found = lessons.cases, {}
    rows = np.flatnonzero(cases.previous >= 0)
    before, after = cases.action.data[cases.previous[rows]], cases.action.data[rows]
    counted = ~held[before] | (before != after)
    rows, before, after = rows[counted], before[counted], after[counted]
    for code in np.flatnonzero(np.bincount(before) >= FEWEST_TIMES).tolist():
        nexts = np.bincount(after[before == code])
        best, times, of = int(nexts.argmax()), int(nexts.max()), int(nexts.sum())
        # Going back to what the player mostly does anyway is no follow-up.
        is_ordinary = 2 * lessons.played_totals[best] > len(lessons) or idle in (
            cases.actions[code],
            cases.actions[best],
        )
        if best == code or times < USUALLY * of or is_ordinary:
            continue
        checked = _spread(rows[before == code])
        chosen, done = model.choose(cases.take(checked)), cases.action.data[checked]
        changed = (chosen != best) & ~(held[code] & (chosen == code))
        mended, spoiled = int((changed & (done == best)).sum()), int((changed & (done == chosen)).sum())
        if mended >= max(FEWEST_TIMES, MISSED * len(checked), 3 * spoiled) and _is_no_fluke(
            times, of, lessons, code, best
        ):
            found[cases.actions[code]] = FollowUp(cases.actions[best], times, of, bool(held[code]))
    return found


def _is_no_fluke(times: int, of: int, lessons: Lessons, before: int, after: int) -> bool:
    """Among many actions in no order, some one will have followed another a few times running."""
    totals = lessons.played_totals
    chance = totals[after] / (totals.sum() - totals[before])
    return bool(times - of * chance > 2.5 * np.sqrt(of * chance * (1 - chance)) and chance < 1)
