"""Turning raw movement into the five actions, by the thesis's table."""

import cmath
import enum
import math

from mimica.games.shooter.encounter import Encounter, Range, State, range_of
from mimica.games.shooter.world import Controls, Observation

DECISION_INTERVAL = 14
"""Tics between two pairs, and between two of a bot's choices."""
LEAST_MOVEMENT = 0.3
"""The share of that time for which a player must have kept to one way."""


class Action(enum.StrEnum):
    RANGED = "Ranged attack"
    SHIELD = "Shield self"
    TACTICAL = "Tactical"
    CHARGING = "Charging"
    HUNTING = "Hunting"


class Move(enum.Enum):
    TOWARD = enum.auto()
    SIDEWAYS = enum.auto()
    BACK = enum.auto()


ACTION_TABLE = {
    (Range.FAR, Move.TOWARD): Action.RANGED,
    (Range.FAR, Move.BACK): Action.SHIELD,
    (Range.HIDDEN, Move.TOWARD): Action.HUNTING,
    **{(near, Move.TOWARD): Action.CHARGING for near in (Range.CLOSE, Range.MEDIUM)},
    **{(near, Move.BACK): Action.TACTICAL for near in (Range.CLOSE, Range.MEDIUM)},
    **{(seen, Move.SIDEWAYS): Action.TACTICAL for seen in (Range.CLOSE, Range.MEDIUM, Range.FAR)},
}


class MovementSample:
    """Sums a player's movement for a short while from one state, to label it with an action."""

    def __init__(self, state: State) -> None:
        self.state, self._tics = state, 0
        self._toward = self._sideways = 0.0

    def add(self, controls: Controls, tics: int, sight: Observation, encounter: Encounter) -> None:
        off = math.radians(controls.heading(sight.facing) - sight.at.bearing_to(encounter.at))
        way = cmath.rect(tics * min(math.hypot(controls.forward, controls.rightward), 1), off)
        # To dodge left and then right is still to move sideways.
        self._sideways += abs(way.imag)
        self._toward += way.real
        self._tics += tics

    @property
    def action(self) -> Action | None:
        """The action that the movement amounts to. None where the table has no row, as for standing still."""
        if max(abs(self._toward), self._sideways) <= LEAST_MOVEMENT * self._tics:
            return None
        move = Move.SIDEWAYS if self._sideways > abs(self._toward) else Move.TOWARD if self._toward > 0 else Move.BACK
        return ACTION_TABLE.get((range_of(self.state), move))
