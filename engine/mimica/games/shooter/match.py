"""One match: a player teaches or a bot asks, only during encounters. All of it goes through the client."""

from collections.abc import Callable
from typing import Any

from mimica.client import Answer, Client
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.encounter import FEATURES, Encounter, State, update_encounter
from mimica.games.shooter.pathfinding import NavGrid
from mimica.games.shooter.policies import BOT, PLAYER, Policy, ScriptedPlayer
from mimica.games.shooter.recorder import DECISION_INTERVAL, Action, MovementSample
from mimica.games.shooter.steering import Steering
from mimica.games.shooter.world import TICS_PER_SECOND, Controls

HELLO: dict[str, Any] = {"game": "Shooter", "features": FEATURES, "actions": [action.value for action in Action]}
ANSWER_TIMEOUT = 2 * TICS_PER_SECOND

Pilot = Policy | ScriptedPlayer | None
"""Who controls the player. None is a person."""


class Match:
    def __init__(self, mimic: Client, arena: Arena, seed: int, pilot: Pilot) -> None:
        self.mimic, self.arena, self._pilot = mimic, arena, pilot
        barrels = (each.at for each in arena.sight.things if each.name == "ExplosiveBarrel")
        self._steering, self._began = Steering(NavGrid(arena.rooms, barrels), seed), arena.sight.tic
        self.encounter: Encounter | None = None
        self.action: Action | None = None
        """The bot's state, or what was last recorded of the player."""
        self.silence: str | None = None
        """Why the last ask got no action."""
        self.encounters: list[list[tuple[State, Action]]] = []
        """The states and actions that were recorded, or chosen, in each encounter."""
        self.on_moment: Callable[[], object] = lambda: None
        """Called just before each pair begins and each ask, which is when a picture is worth sending."""
        self._sample: MovementSample | None = None
        self._asked: tuple[State, Answer] | None = None
        self._t, self._since, self._was_in_sight = 0.0, 0, False
        self._score_before = 0

    @property
    def t(self) -> float:
        return round((self.arena.sight.tic - self._began) / TICS_PER_SECOND, 3)

    @property
    def _score(self) -> int:
        return self.arena.sight.frags - self.arena.sight.deaths

    @property
    def pilot(self) -> Pilot:
        return self._pilot

    def hand_to(self, pilot: Pilot) -> None:
        self._end_encounter()
        self._pilot = pilot

    def step(self, tics: int, pressed: Controls = Controls()) -> None:  # noqa: B008
        sight, encounter, pilot = self.arena.sight, self.encounter, self._pilot
        if encounter and (
            sight.tic - self._since >= DECISION_INTERVAL or encounter.is_in_sight(sight) != self._was_in_sight
        ):
            self._next_moment(encounter)
        self._poll_answer()
        if pilot is None:
            controls = pressed
        elif encounter and isinstance(pilot, ScriptedPlayer):
            controls = pilot.controls(self._steering, sight, tics, encounter)
        elif encounter and self.action:
            controls = self._steering.perform(self.action, sight, tics, encounter)
        else:
            controls = self._steering.roam(sight, tics)
        if encounter and self._sample:
            self._sample.add(controls, tics, sight, encounter)
        self.arena.act(controls, tics)
        if not (found := update_encounter(encounter, sight, self.arena.sight)):
            self._end_encounter(self._score - self._score_before)
        elif not encounter:
            self.encounter, self._since, self._score_before = found, -DECISION_INTERVAL, self._score
            self.encounters.append([])

    def _next_moment(self, encounter: Encounter) -> None:
        sight, pilot = self.arena.sight, self._pilot
        if self._asked and sight.tic - self._since < ANSWER_TIMEOUT:
            return
        self._finish_sample()
        self.silence = "Mimic is not answering." if self._asked else self.silence
        self._t, self._since, self._was_in_sight = self.t, sight.tic, encounter.is_in_sight(sight)
        self.on_moment()
        state = encounter.state(sight)
        if pilot is None or isinstance(pilot, ScriptedPlayer):
            self._sample = MovementSample(state)
        elif isinstance(choice := pilot(state, self.t), Answer):
            self._asked = state, choice
        else:
            self._record(state, choice)

    def _poll_answer(self) -> None:
        """Take up the pending answer if it has come. Until then, the bot carries on as it was."""
        if self._asked and (answer := self._asked[1]).done:
            self.action, self.silence = None, None if answer.action else answer.reason
            if answer.action in HELLO["actions"]:
                self._record(self._asked[0], Action(str(answer.action)))
            self._asked = None

    def _record(self, state: State, action: Action) -> None:
        self.action = action
        self.encounters[-1].append((state, action))

    def _finish_sample(self) -> None:
        if self._sample and (action := self._sample.action):
            self.mimic.pair(self._sample.state, action.value, t=self._t, agent=PLAYER)
            self._record(self._sample.state, action)
        self._sample = None

    def _end_encounter(self, outcome: int | None = None) -> None:
        """Its `outcome` is its frags less its deaths. One that is cut short has none."""
        if self.encounter:
            self._finish_sample()
            if self.encounters[-1]:
                self.mimic.episode(BOT if callable(self._pilot) else PLAYER, outcome)
        self.encounter = self.action = self._asked = None
