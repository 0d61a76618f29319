"""Aiming, running and roaming, which are the same for every bot and for the scripted player."""

import math
import random

from mimica.games.shooter.encounter import FAR, Encounter
from mimica.games.shooter.pathfinding import NavGrid
from mimica.games.shooter.recorder import Action, Move
from mimica.games.shooter.world import (
    TICS_PER_SECOND,
    UNITS_PER_METRE,
    Controls,
    GameObject,
    Observation,
    Point,
    turn_between,
)

FASTEST_TURN, ON_TARGET, AIM_JITTER = 9, 7, 1.5
"""In degrees: the most turn in a tic, how near the aim must be to fire, and the aim's jitter."""
ARRIVED, STUCK, STANDOFF_DISTANCE = 24, 12, 0.7 * FAR * UNITS_PER_METRE
CHECKS_EVERY, GIVES_UP_AFTER, RETURNS_AFTER = 10, 15 * TICS_PER_SECOND, 30 * TICS_PER_SECOND
GUNS = ("SuperShotgun", "Shotgun", "Chaingun", "PlasmaRifle", "RocketLauncher")
HEALING, ARMOUR = ("Medikit", "Stimpack"), ("GreenArmor", "BlueArmor")


class Steering:
    """Turns an intention into controls."""

    def __init__(self, grid: NavGrid, seed: int) -> None:
        self._grid, self._rng = grid, random.Random(f"body {seed}")
        self._goal: GameObject | None = None
        self._visited: dict[Point, int] = {}
        self._set_out = self._checked = self._swerves_until = 0
        self._was_at, self._side = Point(0, 0), 1

    def roam(self, sight: Observation, tics: int) -> Controls:
        """Head for the item that it most needs, for the length of the way."""
        goal = self._goal
        if goal and (math.dist(sight.at, goal.at) < ARRIVED or sight.tic - self._set_out > GIVES_UP_AFTER):
            self._visited[goal.at], goal = sight.tic, None
        if goal not in sight.things:
            goal, self._set_out = self._best_item(sight), sight.tic
        self._goal = goal
        if goal is None:
            return Controls(turn=FASTEST_TURN)
        heading = sight.at.bearing_to(self._grid.waypoint(sight.at, goal.at))
        return self._steer(sight, tics, heading, heading)

    def _best_item(self, sight: Observation) -> GameObject | None:
        is_armed = sight.weapon not in ("pistol", "fist") and (sight.ammunition or 0) > 2
        needs = dict.fromkeys(GUNS, 1 if is_armed else 8) | dict.fromkeys(HEALING, (100 - sight.health) / 12)
        needs |= dict.fromkeys(ARMOUR, (100 - sight.armour) / 60)
        fresh = (
            each for each in sight.things if sight.tic - self._visited.get(each.at, -RETURNS_AFTER) >= RETURNS_AFTER
        )
        items = [each for each in fresh if needs.get(each.name, 0) > 0]
        lengths = self._grid.lengths(sight.at, [each.at for each in items])
        costs = {item: length / needs[item.name] for item, length in zip(items, lengths, strict=True)}
        return min(filter(lambda item: costs[item] < math.inf, items), key=costs.__getitem__, default=None)

    def perform(self, action: Action, sight: Observation, tics: int, encounter: Encounter) -> Controls:
        """Carry out one of the five actions."""
        is_near = math.dist(sight.at, encounter.at) < STANDOFF_DISTANCE
        match action:
            case Action.RANGED:
                return self.fight(None if is_near else Move.TOWARD, sight, tics, encounter)
            case Action.SHIELD:
                return self.fight(Move.BACK, sight, tics, encounter)._replace(fire=False)
            case Action.TACTICAL:
                return self.fight(Move.SIDEWAYS, sight, tics, encounter)
            case Action.CHARGING:
                return self.fight(Move.TOWARD, sight, tics, encounter)
            case Action.HUNTING:
                return self.hunt(sight, tics, encounter)

    def hunt(self, sight: Observation, tics: int, encounter: Encounter) -> Controls:
        """Run round any corners to where the enemy was, looking where it goes."""
        self._goal = None
        heading = sight.at.bearing_to(self._grid.waypoint(sight.at, encounter.at))
        if math.dist(sight.at, encounter.at) < 2 * ARRIVED:
            return Controls(turn=self._side * FASTEST_TURN)
        return self._steer(sight, tics, heading, heading)._replace(fire=_is_on_target(sight, encounter))

    def fight(self, move: Move | None, sight: Observation, tics: int, encounter: Encounter) -> Controls:
        """Face the enemy, move as told, and fire when on target."""
        self._goal, bearing = None, sight.at.bearing_to(encounter.at)
        heading = (
            None if move is None else bearing + {Move.TOWARD: 0, Move.SIDEWAYS: 90 * self._side, Move.BACK: 180}[move]
        )
        controls = self._steer(
            sight, tics, heading, bearing + self._rng.gauss(0, AIM_JITTER), swerves=move is not Move.SIDEWAYS
        )
        return controls._replace(fire=_is_on_target(sight, encounter))

    def _steer(
        self, sight: Observation, tics: int, heading: float | None, aim: float, swerves: bool = True
    ) -> Controls:
        turn = min(max(turn_between(sight.facing, aim) / tics, -FASTEST_TURN), FASTEST_TURN)
        if sight.tic - self._checked >= CHECKS_EVERY:
            if heading is not None and math.dist(sight.at, self._was_at) < STUCK:
                self._side, self._swerves_until = -self._side, sight.tic + CHECKS_EVERY
            self._checked, self._was_at = sight.tic, sight.at
        if heading is None:
            return Controls(turn=turn)
        off = math.radians(heading - sight.facing + 70 * self._side * (swerves and sight.tic < self._swerves_until))
        return Controls(math.cos(off), -math.sin(off), turn)


def _is_on_target(sight: Observation, encounter: Encounter) -> bool:
    return (
        encounter.is_in_sight(sight) and abs(turn_between(sight.facing, sight.at.bearing_to(encounter.at))) < ON_TARGET
    )
