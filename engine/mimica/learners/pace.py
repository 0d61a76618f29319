"""Keeping a companion from waiting far more than the player."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mimica.data.decision import Override, Ranked
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.schema import Floats, Mask
from mimica.data.values import State, total_in_order
from mimica.data.wording import percent, rounded
from mimica.learners.statistics import centre_and_spread

LEANS_BY = 0.25
"""Standard deviations by which a number must differ between acting and waiting, to be a reason to act."""
ONE_WAY = 0.9
"""A number that moves the same way this often is a clock or a score, which always outgrows what was seen."""
FEWEST_RETURNS = 3
LONG_WAIT, TIMES_A_LONG_WAIT = 0.9, 2


class Spur(NamedTuple):
    """A number that the player acts more as it rises, or falls, and the furthest that the player waited with it."""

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
    """A wait owes the share in which the player would have acted. Past what the player ever owed, it acts."""

    idle: str
    acting: float
    """The share of the player's pairs that are not waits."""
    most_owed: float
    lengths: dict[str, int]
    """How many pairs the player usually keeps at each action for."""
    spurs: tuple[Spur, ...]

    def paid(self, owed: float) -> float:
        """After an action that the learner chose by itself."""
        return max(owed - (1 - self.acting), 0.0)

    def keep(self, options: Sequence[Ranked], state: State, memory: HabitState) -> tuple[Override | None, HabitState]:
        """For when waiting is the first of the options."""
        scores, share = dict(options[1:]), total_in_order(entry.score for entry in options[1:])
        # Where the player never waited, the learner's confidence in waiting means little.
        spur = max((spur for spur in self.spurs if spur.excess(state) > 0), key=lambda s: s.excess(state), default=None)
        owed = min(memory.owed + (max(share, self.acting) if spur else share), self.most_owed + 1)
        if memory.holding and (held := memory.previous) in scores and held:
            reason = "Because it began this so as not to wait too much, and the player usually keeps at it for longer."
            return Override(held, reason), HabitState(held, owed - 1, memory.holding - 1)
        action = next((action for action in spur.actions if action in scores), None) if spur else None
        if spur and action:
            beyond = f"{spur.feature} {'over' if spur.direction > 0 else 'under'} {rounded(spur.bound)}"
            why = f"the player never waited with {beyond}, and tended to do this instead"
        elif share:
            action, why = options[1].action, f"here it gives {percent(share)} to not waiting, and most of that to this"
        if action is None or owed <= self.most_owed:
            return None, HabitState(self.idle, owed)
        nudge = Override(action, f"Because it has lately acted less often than the player: {why}.")
        return nudge, HabitState(action, owed - 1, self.lengths.get(action, 1) - 1)


def learn_pace(played: PairTable, idle: str, lengths: Floats) -> Pace | None:
    played = played.take(np.argsort(played.lane, kind="stable")) if played.agent.feature.values else played
    waits = played.action.data == played.action.feature.code(idle)
    if waits.all() or not waits.any():
        return None
    usual = _without_absences(waits)
    acting = float(1 - usual.mean())
    owed = np.append(0, np.cumsum(acting - ~usual))
    most_owed = float((owed - np.minimum.accumulate(owed)).max())
    kept_for = {action: max(int(length), 1) for action, length in zip(played.actions, lengths.tolist(), strict=True)}
    return Pace(idle, acting, most_owed, kept_for, tuple(_spurs(played, waits)))


def _without_absences(waits: Mask) -> Mask:
    """A player who left the game running for ten minutes is no measure of how long to wait."""
    rows = np.arange(len(waits))
    waited = rows - np.maximum.accumulate(np.where(waits, -1, rows))
    runs = waited[waits & ~np.append(waits[1:], False)]
    usual: Mask = waits[waited <= TIMES_A_LONG_WAIT * np.quantile(runs, LONG_WAIT, method="lower")]
    return usual


def _spurs(played: PairTable, waits: Mask) -> Iterator[Spur]:
    for column in (column for column in played.columns if column.is_number):
        known = np.isfinite(column.data)
        values, waited, actions = column.data[known], waits[known], played.action.data[known]
        rises, falls = int((values[1:] > values[:-1]).sum()), int((values[1:] < values[:-1]).sum())
        if waited.all() or not waited.any() or _is_one_way(rises, falls):
            continue
        lean = centre_and_spread(values[~waited])[0] - centre_and_spread(values[waited])[0]
        if abs(lean) > LEANS_BY * (spread := centre_and_spread(values)[1]):
            direction = 1 if lean > 0 else -1
            along = direction * values
            counts = np.bincount(actions[~waited & (along >= np.quantile(along[~waited], 0.7, method="lower"))])
            done = tuple(played.actions[code] for code in np.argsort(-counts, kind="stable").tolist() if counts[code])
            yield Spur(column.name, direction, direction * float(along[waited].max()), spread, done)


def _is_one_way(rises: int, falls: int) -> bool:
    """Gold also mostly rises, but it keeps coming back down."""
    return max(rises, falls) >= ONE_WAY * (rises + falls) and min(rises, falls) < FEWEST_RETURNS
