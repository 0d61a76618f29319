"""What stands and walks on the board, and what each thing costs. Lengths are in cells, and times in seconds."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from mimica.games.tower_defence.board import Cell


class Action(StrEnum):
    TOWER = "Build tower"
    WALL = "Build wall"
    TRENCH = "Dig trench"
    DAMAGE = "Upgrade damage"
    SPEED = "Upgrade speed"
    REPAIR = "Repair"
    HEAL = "Go heal"
    MOVE = "Move"
    WAIT = "Wait"


BUILDS = {Action.WALL: "wall", Action.TRENCH: "trench", Action.TOWER: "tower"}
UPGRADES = (Action.DAMAGE, Action.SPEED)
PRICES = {Action.WALL: 10, Action.TRENCH: 15, Action.TOWER: 50, Action.DAMAGE: 40, Action.SPEED: 40}
DURATIONS = dict.fromkeys(BUILDS, 0.8) | dict.fromkeys(UPGRADES, 1.5) | {Action.REPAIR: 1.0, Action.HEAL: 2.0}
"""How long each action takes, once the avatar is there."""
DURATIONS |= {Action.MOVE: 0.0, Action.WAIT: 1.0}

FULL_HEALTH, NEW_BUILDING_HEALTH, NEEDS_REPAIR = 100.0, 30.0, 90.0
TOP_LEVEL = 3
TOWER_RANGE = 2.8


@dataclass(eq=False)
class Body:
    """Anything that walks."""

    x: float
    y: float
    before: tuple[float, float] = field(init=False)
    """Where it was a step ago, so that a screen can draw it in between."""

    def __post_init__(self) -> None:
        self.before = self.x, self.y

    @property
    def cell(self) -> Cell:
        return round(self.x), round(self.y)

    def distance_to(self, x: float, y: float) -> float:
        return math.hypot(x - self.x, y - self.y)

    def walk(self, goal: Cell, stride: float) -> float:
        """Move up to `stride` toward a cell, and return what is left of the stride."""
        if (distance := self.distance_to(*goal)) <= stride:
            self.x, self.y = goal
            return stride - distance
        self.x += (goal[0] - self.x) * stride / distance
        self.y += (goal[1] - self.y) * stride / distance
        return 0.0


@dataclass(eq=False)
class Enemy(Body):
    number: int
    kind: str
    health: float
    full_health: float
    speed: float
    heading: Cell


@dataclass(eq=False)
class Building:
    kind: str
    cell: Cell
    health: float = NEW_BUILDING_HEALTH
    levels: dict[Action, int] = field(default_factory=lambda: dict.fromkeys(UPGRADES, 0))
    reload: float = 0.0
    aim: tuple[float, float] = (1.0, 0.0)

    @property
    def blocks(self) -> bool:
        return self.kind != "trench"


@dataclass(frozen=True)
class Order:
    action: Action
    cell: Cell
    protects_maze: bool = False
    """Whether it is called off if it would spoil the maze, even by what others build meanwhile."""


@dataclass(eq=False)
class Avatar(Body):
    name: str
    health: float = FULL_HEALTH
    order: Order | None = None
    worked: float = 0.0
    last_action: Action | None = None
    """The last action that it finished, waits aside."""
    last_cell: Cell | None = None
    last_finished: float = 0.0

    @property
    def alive(self) -> bool:
        return self.health > 0
