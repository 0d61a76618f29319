"""Noticing an enemy and keeping track of it, and the thesis's inputs as far as this game has them.

An encounter begins when an enemy is seen or the player is hit. It ends when either dies, or after three seconds with no
sign of the enemy, and is one episode. Armour stands in for the thesis's shield. Bullets that miss go unnoticed.
"""

import enum
import math
from dataclasses import dataclass

from mimica.games.shooter.world import TICS_PER_SECOND, UNITS_PER_METRE, GameObject, Observation, Point

CLOSE, FAR = 5, 14
"""The limits of close and medium range, in metres."""
FORGETS_AFTER, BLINK, STILL_FIRING = 3 * TICS_PER_SECOND, 6, TICS_PER_SECOND
"""Tics. An enemy that is hidden for just a blink still counts as in sight."""
MISSILES, MUZZLE_DISTANCE = {"Rocket": "rockets", "PlasmaBall": "plasma", "BFGBall": "BFG"}, 128
FEATURES = [
    {"name": name, "kind": kind}
    for name, kind in {
        "enemy distance": "number",
        "enemy in sight": "boolean",
        "health": "number",
        "armour": "number",
        "weapon": "category",
        "enemy weapon": "category",
        "ammunition": "number",
        "enemy firing": "boolean",
    }.items()
]
State = dict[str, float | str | bool | None]


class Range(enum.StrEnum):
    CLOSE = "close"
    MEDIUM = "medium"
    FAR = "far"
    HIDDEN = "out of sight"


def range_of(state: State) -> Range:
    metres = state["enemy distance"]
    assert isinstance(metres, float)
    if not state["enemy in sight"]:
        return Range.HIDDEN
    return Range.CLOSE if metres < CLOSE else Range.MEDIUM if metres < FAR else Range.FAR


@dataclass
class Encounter:
    """What is known of the enemy being fought, with the tics when it was last noticed, seen and firing."""

    enemy: int
    at: Point
    """Where it was last seen, or shot from."""
    noticed: int
    seen: float = -math.inf
    fired: float = -math.inf
    weapon: str = "unknown"

    def is_in_sight(self, sight: Observation) -> bool:
        return sight.tic - self.seen <= BLINK

    def state(self, sight: Observation) -> State:
        return {
            "enemy distance": round(math.dist(sight.at, self.at) / UNITS_PER_METRE, 1),
            "enemy in sight": self.is_in_sight(sight),
            "health": sight.health,
            "armour": sight.armour,
            "weapon": sight.weapon,
            "enemy weapon": self.weapon,
            "ammunition": sight.ammunition,
            "enemy firing": sight.tic - self.fired <= STILL_FIRING,
        }


def update_encounter(encounter: Encounter | None, before: Observation, sight: Observation) -> Encounter | None:
    """Update an encounter, begin one, or end it with None. To be hit gives away where the nearest enemy is."""

    def nearest(things: list[GameObject]) -> GameObject | None:
        return min(things, key=lambda each: math.dist(each.at, sight.at), default=None)

    if sight.deaths != before.deaths:
        return None
    enemies, is_hit = {each.id: each for each in sight.enemies}, sight.health < before.health
    if encounter and (encounter.enemy not in enemies or sight.tic - encounter.noticed > FORGETS_AFTER):
        return None
    if encounter and encounter.enemy in sight.in_view:
        enemy: GameObject | None = enemies[encounter.enemy]
    elif not (encounter and encounter.is_in_sight(sight)):
        in_view = [each for each in sight.enemies if each.id in sight.in_view]
        enemy = nearest(in_view or sight.enemies * is_hit)
    else:
        enemy = None
    if enemy is None:
        return encounter
    encounter = encounter or Encounter(enemy.id, enemy.at, sight.tic)
    if enemy.id != encounter.enemy:
        encounter.enemy, encounter.weapon, encounter.fired = enemy.id, "unknown", -math.inf
    encounter.at, encounter.noticed = enemy.at, sight.tic
    encounter.seen = sight.tic if enemy.id in sight.in_view else encounter.seen
    _infer_weapon(encounter, before, sight, is_hit)
    return encounter


def _infer_weapon(encounter: Encounter, before: Observation, sight: Observation, is_hit: bool) -> None:
    """Infer the enemy's weapon and its firing from missiles and hits, since the game reports neither."""
    missiles = [each for each in sight.things if each.name in MISSILES]
    known = {each.id for each in before.things if each.name in MISSILES}
    for missile in (each for each in missiles if each.id not in known):
        if math.dist(missile.at, encounter.at) < min(MUZZLE_DISTANCE, math.dist(missile.at, sight.at)):
            encounter.fired, encounter.weapon = sight.tic, MISSILES[missile.name]
    if is_hit:
        encounter.fired = sight.tic
        if not any(math.dist(each.at, sight.at) < 2 * MUZZLE_DISTANCE for each in missiles):
            encounter.weapon = "bullets"
