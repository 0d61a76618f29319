"""Scripted players. Like people, they hesitate, and they do not always do the same thing."""

import random
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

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
TIMES_ASKED, AGREES_FROM = 60, 3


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


def seen_by(world: World, avatar: Avatar) -> tuple[dict[str, Any], list[Action]]:
    """What a scripted player goes by: the state, with its health not rounded, and the possible actions."""
    return state_of(world, avatar) | {"own health": avatar.health}, possible_actions(world, avatar)


class PlayerScript:
    """A scripted player of one style."""

    def __init__(self, style: PlayStyle, seed: int) -> None:
        self.style, self._rng = style, random.Random(f"script {seed}")
        self._saving_for: Action | None = None

    def order(self, world: World, avatar: Avatar) -> Order | None:
        """The scripted player's next order. None to wait."""
        action = self.choose(*seen_by(world, avatar))
        return None if action is None else place(world, avatar, action, self._rng.choice(self.style.sectors))

    def choose(self, state: Mapping[str, Any], possible: Collection[str], hesitates: bool = True) -> Action | None:
        """What it does in a state. None to wait."""
        style, rng = self.style, self._rng
        just_built = state["last action"] in BUILDS and not state["seconds since last action"]
        if just_built and Action.REPAIR in possible and rng.random() < REPAIR_CHANCE:
            return Action.REPAIR
        if state["own health"] < HURT or (style.panics and state["enemy distance to base"] <= PANIC_DISTANCE):
            return Action.HEAL
        if hesitates and rng.random() > ACT_CHANCE:
            return None
        if state["damaged buildings"] > style.puts_up_with and Action.REPAIR in possible:
            return Action.REPAIR
        if state["towers"] < FIRST_TOWERS:
            self._saving_for = Action.WALL if state["walls"] < style.first_walls else Action.TOWER
        wanted = self._saving_for or rng.choices(list(style.purchases), list(style.purchases.values()))[0]
        self._saving_for = wanted if state["gold"] < PRICES[wanted] else None
        return wanted if wanted in possible else Action.MOVE if rng.random() < WANDER_CHANCE else None


def correction(style: PlayStyle, state: Mapping[str, Any], possible: Collection[str], done: str) -> Action | None:
    """What a scripted player, given time to think, mostly does in a state. None if it too might do what was `done`."""
    scripts = (PlayerScript(style, seed) for seed in range(TIMES_ASKED))
    choices = Counter(script.choose(state, possible, hesitates=False) or Action.WAIT for script in scripts)
    return None if choices[Action(done)] >= AGREES_FROM else choices.most_common(1)[0][0]
