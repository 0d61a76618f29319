"""Keeping a companion from waiting far more than the player.

Each wait owes the share that the learner gave to other actions, and acting pays the debt off. A learner can also be
sure of waiting in a state that it never saw, such as one with ten times the gold. So beyond a `PaceTrigger`'s bound, a
wait owes at least the player's overall share of acting.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.data.decision import Override, Ranked
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.schema import Floats, Mask
from mimica.data.values import State, as_number, total_in_order
from mimica.data.wording import rounded
from mimica.learners.statistics import is_one_way, mean_and_std

MIN_SHIFT = 0.25
"""Standard deviations by which a number must differ between acting and waiting, to be a reason to act."""
WAIT_QUANTILE, MAX_WAIT_MULTIPLE = 0.9, 2
"""A wait counts for no longer than this multiple of this quantile of the player's waits."""


class PaceTrigger(NamedTuple):
    """A number whose rise, or fall, makes the player act, and the furthest value at which the player still waited."""

    feature: str
    direction: int
    bound: float
    spread: float
    actions: tuple[str, ...]
    """What the player did at that end, the commonest first."""

    def excess(self, state: State) -> float:
        value = state.get(self.feature)
        return self.direction * (value - self.bound) / self.spread if isinstance(value, float) else 0.0


@dataclass(frozen=True)
class Pace:
    """Tracks a debt of actions: each wait adds the chance of acting, and past the player's greatest debt it acts."""

    idle: str
    acting: float
    """The share of the player's pairs that are not waits."""
    most_owed: float
    lengths: dict[str, int]
    """How many pairs the player usually keeps at each action for."""
    triggers: tuple[PaceTrigger, ...]

    def paid(self, owed: float) -> float:
        """The debt after an action that the learner chose by itself."""
        return max(owed - (1 - self.acting), 0.0)

    def keep(
        self, options: Sequence[Ranked], state: State, habit_state: HabitState
    ) -> tuple[Override | None, HabitState]:
        """The override, if it is time to act, and the next habit state. Call it when waiting is the first option."""
        scores, share = dict(options[1:]), total_in_order(entry.score for entry in options[1:])
        # Where the player never waited, the learner's confidence in waiting means little.
        trigger = max((t for t in self.triggers if t.excess(state) > 0), key=lambda t: t.excess(state), default=None)
        owed = min(habit_state.owed + (max(share, self.acting) if trigger else share), self.most_owed + 1)
        if habit_state.holding and (held := habit_state.previous) in scores and held:
            reason = "Because it started this to avoid waiting too much, and the player usually keeps it up for longer."
            return Override(held, reason), HabitState(held, owed - 1, habit_state.holding - 1)
        action = next((action for action in trigger.actions if action in scores), None) if trigger else None
        if trigger and action:
            bound = rounded(trigger.bound, [as_number(state.get(trigger.feature))])
            beyond = f"{trigger.feature} {'over' if trigger.direction > 0 else 'under'} {bound}"
            why = f"the player never waited with {beyond} but tended to do this"
        elif share:
            action, why = options[1].action, "this is its best choice other than waiting"
        if action is None or owed <= self.most_owed:
            return None, HabitState(self.idle, owed)
        override = Override(action, f"Because it has been waiting more than the player does, and {why}.")
        return override, HabitState(action, owed - 1, self.lengths.get(action, 1) - 1)


def learn_pace(played: PairTable, idle: str, lengths: Floats) -> Pace | None:
    played = played.take(np.argsort(played.actor, kind="stable")) if played.agent.feature.values else played
    waits = played.has_action(idle)
    if waits.all() or not waits.any():
        return None
    usual = _without_absences(waits)
    acting = float(1 - usual.mean())
    owed = np.append(0, np.cumsum(acting - ~usual))
    most_owed = float((owed - np.minimum.accumulate(owed)).max())
    kept_for = {action: max(int(length), 1) for action, length in zip(played.actions, lengths.tolist(), strict=True)}
    return Pace(idle, acting, most_owed, kept_for, tuple(_find_triggers(played, waits)))


def _without_absences(waits: Mask) -> Mask:
    """Cut very long waits short. A game left running for ten minutes is no measure of how long to wait."""
    rows = np.arange(len(waits))
    waited = rows - np.maximum.accumulate(np.where(waits, -1, rows))
    runs = waited[waits & ~np.append(waits[1:], False)]
    usual: Mask = waits[waited <= MAX_WAIT_MULTIPLE * np.quantile(runs, WAIT_QUANTILE, method="lower")]
    return usual


def _find_triggers(played: PairTable, waits: Mask) -> Iterator[PaceTrigger]:
    for column in (column for column in played.columns if column.is_number):
        known = np.isfinite(column.data)
        values, waited, actions = column.data[known], waits[known], played.action.data[known]
        if waited.all() or not waited.any() or is_one_way(values):
            continue
        shift = mean_and_std(values[~waited])[0] - mean_and_std(values[waited])[0]
        if abs(shift) > MIN_SHIFT * (spread := mean_and_std(values)[1]):
            direction = 1 if shift > 0 else -1
            along = direction * values
            counts = np.bincount(actions[~waited & (along >= np.quantile(along[~waited], 0.7, method="lower"))])
            done = tuple(played.actions[code] for code in np.argsort(-counts, kind="stable").tolist() if counts[code])
            yield PaceTrigger(column.name, direction, direction * float(along[waited].max()), spread, done)
