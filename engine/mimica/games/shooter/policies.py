"""Who chooses: Mimic, a static script or chance. And the scripted player, who only presses keys."""

import random
from collections.abc import Callable

from mimica.client import Answer, Client
from mimica.games.shooter.encounter import Encounter, Range, State, range_of
from mimica.games.shooter.recorder import Action, Move
from mimica.games.shooter.steering import Steering
from mimica.games.shooter.world import Controls, Observation

BOT, PLAYER = "Bot", "Player"
HURT, SHORTEST_PLAN, LONGEST_PLAN, WHIM_CHANCE = 30, 20, 50, 0.15

Policy = Callable[[State, float], Action | Answer]
"""Chooses an action, given the state and the time. An `Answer` may still be on its way."""


def mimic_policy(mimic: Client) -> Policy:
    return lambda state, t: mimic.ask(state, agent=BOT, t=t, allowed=[action.value for action in Action])


def static_script(state: State, t: float) -> Action:
    """A policy such as a programmer would write in a minute."""
    if (distance := range_of(state)) is Range.HIDDEN:
        return Action.HUNTING
    if distance is Range.FAR:
        return Action.SHIELD if float(state["health"] or 0) < HURT else Action.RANGED
    return Action.CHARGING if distance is Range.CLOSE else Action.TACTICAL


def random_policy(seed: int) -> Policy:
    rng = random.Random(f"bot {seed}")
    return lambda state, t: rng.choice(list(Action))


class ScriptedPlayer:
    """Stands in for a person: it keeps to a plan for about a second, and sometimes acts on a whim."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(f"player {seed}")
        self._plan, self._until, self._range = Move.TOWARD, 0, Range.HIDDEN

    def controls(self, steering: Steering, sight: Observation, tics: int, encounter: Encounter) -> Controls:
        distance = range_of(state := encounter.state(sight))
        if sight.tic >= self._until or distance is not self._range:
            self._plan = (
                self._rng.choice(list(Move)) if self._rng.random() < WHIM_CHANCE else _plan(distance, state, sight)
            )
            self._until, self._range = sight.tic + self._rng.randint(SHORTEST_PLAN, LONGEST_PLAN), distance
        return steering.fight(Move.TOWARD if distance is Range.HIDDEN else self._plan, sight, tics, encounter)


def _plan(distance: Range, state: State, sight: Observation) -> Move:
    if distance is Range.FAR:
        return Move.BACK if sight.health < HURT else Move.SIDEWAYS if state["enemy firing"] else Move.TOWARD
    if sight.weapon == "rocket launcher":
        return Move.BACK
    if sight.weapon == "pistol" or (state["enemy firing"] and sight.weapon != "shotgun"):
        return Move.SIDEWAYS
    return Move.TOWARD
