"""Scripted players. Like people, they hesitate, and they do not always do the same thing."""

import random
from dataclasses import dataclass

from mimica.games.tower_defence.observations import state_of
from mimica.games.tower_defence.pieces import BUILDS, PRICES, Action, Avatar, Order
from mimica.games.tower_defence.placement import place, possible_actions
from mimica.games.tower_defence.world import World

ACT_CHANCE = 0.45
REPAIR_CHANCE = 0.9
WANDER_CHANCE = 0.04
HURT, FIRST_TOWERS = 55, 2
PANIC_DISTANCE = 13
"""How near to the base an enemy must be for a player who panics."""


@dataclass(frozen=True)
class PlayStyle:
    """What a scripted player buys, and where."""

    title: str
    description: str
    purchases: dict[Action, float]
    """How often it buys each, once it has its first walls and two towers."""
    first_walls: int
    sectors: tuple[str, ...]
    puts_up_with: int
    """How many damaged buildings it leaves alone."""
    panics: bool = False
    """A bad habit: it runs to heal whenever enemies near the base, even when it is unhurt."""


_TOWERS = {Action.TOWER: 8, Action.DAMAGE: 1.5, Action.TRENCH: 0.5}
_MAZE = {Action.WALL: 5.0, Action.TRENCH: 2, Action.TOWER: 3}
_UPGRADES = {Action.DAMAGE: 4, Action.SPEED: 4, Action.TOWER: 1.5, Action.TRENCH: 1}
STYLES = {
    "towers": PlayStyle("Gunner", "lines the way with towers", _TOWERS, 0, ("sector 2", "sector 2", "sector 1"), 2),
    "maze": PlayStyle("Architect", "builds a maze of walls and trenches", _MAZE, 6, ("sector 2", "sector 5"), 3),
    "upgrades": PlayStyle("Engineer", "keeps a few towers, upgraded and in repair", _UPGRADES, 0, ("sector 3",), 0),
    "panic": PlayStyle(
        "Panicker", "runs to heal when enemies near the base", _TOWERS, 0, ("sector 2",), 2, panics=True
    ),
}


class PlayerScript:
    """A scripted player of one style."""

    def __init__(self, style: PlayStyle, seed: int) -> None:
        self.style, self._rng = style, random.Random(f"script {seed}")
        self._saving_for: Action | None = None

    def order(self, world: World, avatar: Avatar) -> Order | None:
        """The scripted player's next order. None to wait."""
        action = self._choose(world, avatar)
        return None if action is None else place(world, avatar, action, self._rng.choice(self.style.sectors))

    def _choose(self, world: World, avatar: Avatar) -> Action | None:
        style, rng, state = self.style, self._rng, state_of(world, avatar)
        possible = possible_actions(world, avatar)
        just_built = avatar.last_action in BUILDS and not state["seconds since last action"]
        if just_built and Action.REPAIR in possible and rng.random() < REPAIR_CHANCE:
            return Action.REPAIR
        if avatar.health < HURT or (style.panics and state["enemy distance to base"] <= PANIC_DISTANCE):
            return Action.HEAL
        if rng.random() > ACT_CHANCE:
            return None
        if state["damaged buildings"] > style.puts_up_with and Action.REPAIR in possible:
            return Action.REPAIR
        if state["towers"] < FIRST_TOWERS:
            self._saving_for = Action.WALL if state["walls"] < style.first_walls else Action.TOWER
        wanted = self._saving_for or rng.choices(list(style.purchases), list(style.purchases.values()))[0]
        self._saving_for = wanted if world.gold < PRICES[wanted] else None
        return wanted if wanted in possible else Action.MOVE if rng.random() < WANDER_CHANCE else None
