"""What can be seen of the game, and what can be pressed. Lengths are Doom's units, and angles are degrees."""

import math
from typing import NamedTuple

TICS_PER_SECOND, UNITS_PER_METRE = 35, 32


class Point(NamedTuple):
    x: float
    y: float

    def bearing_to(self, other: "Point") -> float:
        return math.degrees(math.atan2(other.y - self.y, other.x - self.x))


class GameObject(NamedTuple):
    id: int
    name: str
    at: Point


class Observation(NamedTuple):
    """The game's state at one tic. `in_view` has the ids of what is on the screen."""

    tic: int
    at: Point
    facing: float
    health: float
    armour: float
    weapon: str
    ammunition: float | None
    """None for a weapon that takes none."""
    frags: int
    deaths: int
    enemies: list[GameObject]
    in_view: frozenset[int]
    things: list[GameObject]
    """Items and missiles, anywhere on the map."""


class Controls(NamedTuple):
    forward: float = 0
    rightward: float = 0
    """Both are shares of full speed."""
    turn: float = 0
    """Leftward, in each tic."""
    fire: bool = False
    next_weapon: bool = False

    def heading(self, facing: float) -> float:
        return facing - math.degrees(math.atan2(self.rightward, self.forward))


class Sector(NamedTuple):
    """One of Doom's sectors."""

    floor: float
    edges: list[tuple[float, float, float, float, bool]]
    """Each has two ends, and is a wall or not."""


def turn_between(start: float, end: float) -> float:
    """The shortest signed turn from one bearing to another."""
    return (end - start + 180) % 360 - 180
