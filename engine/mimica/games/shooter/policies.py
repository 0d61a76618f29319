"""Who chooses: Mimic, a static script or chance. And the scripted player, who only presses keys."""

import random
from collections.abc import Callable

from mimica.client import Answer, Client
from mimica.games.shooter.body import Body
from mimica.games.shooter.encounter import Encounter, Range, State, range_of
from mimica.games.shooter.recorder import Action, Move
from mimica.games.shooter.world import Controls, Sight

BOT, PLAYER = "Bot", "Player"
HURT, SHORTEST_PLAN, LONGEST_PLAN, WHIMS = 30, 20, 50, 0.15

Mind = Callable[[State, float], Action | Answer]
"""Given the state and the time. An answer may still be on its way."""


def taught(mimic: Client) -> Mind:
    return lambda state, t: mimic.ask(state, agent=BOT, t=t, allowed=[action.value for action in Action])


def static_script(state: State, t: float) -> Action:
    """As a programmer would write it in a minute."""
    if (distance := range_of(state)) is Range.HIDDEN:
        return Action.HUNTING
    if distance is Range.FAR:
        return Action.SHIELD if float(state["health"] or 0) < HURT else Action.RANGED
    return Action.CHARGING if distance is Range.CLOSE else Action.TACTICAL


def chance(seed: int) -> Mind:
    dice = random.Random(f"bot {seed}")
    return lambda state, t: dice.choice(list(Action))


class ScriptedPlayer:
    """It keeps to a plan for about a second, as people do, and sometimes acts on a whim."""

    def __init__(self, seed: int) -> None:
        self._dice = random.Random(f"player {seed}")
        self._plan, self._until, self._range = Move.TOWARD, 0, Range.HIDDEN

    def controls(self, body: Body, sight: Sight, tics: int, encounter: Encounter) -> Controls:
        distance = range_of(state := encounter.state(sight))
        if sight.tic >= self._until or distance is not self._range:
            self._plan = self._dice.choice(list(Move)) if self._dice.random() < WHIMS else _plan(distance, state, sight)
            self._until, self._range = sight.tic + self._dice.randint(SHORTEST_PLAN, LONGEST_PLAN), distance
        return body.fight(Move.TOWARD if distance is Range.HIDDEN else self._plan, sight, tics, encounter)


def _plan(distance: Range, state: State, sight: Sight) -> Move:
    if distance is Range.FAR:
        return Move.BACK if sight.health < HURT else Move.SIDEWAYS if state["enemy firing"] else Move.TOWARD
    if sight.weapon == "rocket launcher":
        return Move.BACK
    if sight.weapon == "pistol" or (state["enemy firing"] and sight.weapon != "shotgun"):
        return Move.SIDEWAYS
    return Move.TOWARD
