"""One match: a player teaches or a bot asks, only during encounters. All of it goes through the client."""

from collections.abc import Callable
from typing import Any

from mimica.client import Answer, Client
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.body import Body
from mimica.games.shooter.encounter import FEATURES, Encounter, State, carried_on
from mimica.games.shooter.pathfinding import Ways
from mimica.games.shooter.policies import BOT, PLAYER, Mind, ScriptedPlayer
from mimica.games.shooter.recorder import EVERY, Action, Take
from mimica.games.shooter.world import TICS_A_SECOND, Controls

HELLO: dict[str, Any] = {"game": "Shooter", "features": FEATURES, "actions": [action.value for action in Action]}
ANSWER_PATIENCE = 2 * TICS_A_SECOND

Pilot = Mind | ScriptedPlayer | None
"""None is a person."""


class Match:
    def __init__(self, mimic: Client, arena: Arena, seed: int, pilot: Pilot) -> None:
        self.mimic, self.arena, self._pilot = mimic, arena, pilot
        barrels = (each.at for each in arena.sight.things if each.name == "ExplosiveBarrel")
        self._body, self._began = Body(Ways(arena.rooms, barrels), seed), arena.sight.tic
        self.encounter: Encounter | None = None
        self.action: Action | None = None
        """The bot's state, or what was last recorded of the player."""
        self.silence: str | None = None
        """Why the last ask got no action."""
        self.encounters: list[list[tuple[State, Action]]] = []
        """What was recorded, or chosen, in each."""
        self.on_moment: Callable[[], object] = lambda: None
        """Called just before each pair's take and each ask, which is when a picture is worth sending."""
        self._take: Take | None = None
        self._asked: tuple[State, Answer] | None = None
        self._t, self._since, self._was_in_sight = 0.0, 0, False

    @property
    def t(self) -> float:
        return round((self.arena.sight.tic - self._began) / TICS_A_SECOND, 3)

    @property
    def pilot(self) -> Pilot:
        return self._pilot

    def hand_to(self, pilot: Pilot) -> None:
        self._end_encounter()
        self._pilot = pilot

    def step(self, tics: int, pressed: Controls = Controls()) -> None:  # noqa: B008
        sight, encounter, pilot = self.arena.sight, self.encounter, self._pilot
        if encounter and (sight.tic - self._since >= EVERY or encounter.is_in_sight(sight) != self._was_in_sight):
            self._next_moment(encounter)
        self._hear_answer()
        if pilot is None:
            controls = pressed
        elif encounter and isinstance(pilot, ScriptedPlayer):
            controls = pilot.controls(self._body, sight, tics, encounter)
        elif encounter and self.action:
            controls = self._body.perform(self.action, sight, tics, encounter)
        else:
            controls = self._body.roam(sight, tics)
        if encounter and self._take:
            self._take.add(controls, tics, sight, encounter)
        self.arena.act(controls, tics)
        if not (found := carried_on(encounter, sight, self.arena.sight)):
            self._end_encounter()
        elif not encounter:
            self.encounter, self._since = found, -EVERY
            self.encounters.append([])

    def _next_moment(self, encounter: Encounter) -> None:
        sight, pilot = self.arena.sight, self._pilot
        if self._asked and sight.tic - self._since < ANSWER_PATIENCE:
            return
        self._finish_take()
        self.silence = "Mimic is not answering." if self._asked else self.silence
        self._t, self._since, self._was_in_sight = self.t, sight.tic, encounter.is_in_sight(sight)
        self.on_moment()
        state = encounter.state(sight)
        if pilot is None or isinstance(pilot, ScriptedPlayer):
            self._take = Take(state)
        elif isinstance(choice := pilot(state, self.t), Answer):
            self._asked = state, choice
        else:
            self._note(state, choice)

    def _hear_answer(self) -> None:
        """Until it comes, the bot carries on as it was."""
        if self._asked and (answer := self._asked[1]).done:
            self.action, self.silence = None, None if answer.action else answer.reason
            if answer.action in HELLO["actions"]:
                self._note(self._asked[0], Action(str(answer.action)))
            self._asked = None

    def _note(self, state: State, action: Action) -> None:
        self.action = action
        self.encounters[-1].append((state, action))

    def _finish_take(self) -> None:
        if self._take and (action := self._take.action):
            self.mimic.pair(self._take.state, action.value, t=self._t, agent=PLAYER)
            self._note(self._take.state, action)
        self._take = None

    def _end_encounter(self) -> None:
        if self.encounter:
            self._finish_take()
            if self.encounters[-1]:
                self.mimic.episode(BOT if callable(self._pilot) else PLAYER)
        self.encounter = self.action = self._asked = None
