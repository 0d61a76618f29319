"""Episodes in which the player and the companion take turns at the controls. All of it goes through the client."""

from collections.abc import Callable

from mimica.client import Answer, Client
from mimica.games.gym.actions import Numbers
from mimica.games.gym.game import Game

PLAYER, COMPANION = "Player", "Companion"


class Drive:
    """Each step that the player makes is a pair. Mimic counts an episode that both played for neither."""

    def __init__(self, mimic: Client, game: Game, seed: int, companion: str = COMPANION) -> None:
        """`companion` is its name as an agent. Each episode has the next seed."""
        self.mimic, self.game, self._seed, self._companion = mimic, game, seed, companion
        self.on_step: Callable[[], object] = lambda: None
        """Called before each pair or ask, which is when a picture is worth sending."""
        self.asked: Answer | None = None
        self.silence: str | None = None
        """Why the last ask got no action."""
        self.pilots: list[str] = []
        """Who has played in this episode, in turn."""
        self.next_episode()

    def next_episode(self) -> None:
        self.game.reset(self._seed)
        self._seed, self.pilots, self.action = self._seed + 1, [], self.game.actions.at_rest

    def play(self, action: Numbers) -> None:
        """Make a step as the player."""
        self._begin_step(PLAYER)
        self.asked, game = None, self.game
        self.mimic.pair(game.state, game.actions.for_mimic(action), t=game.t, agent=PLAYER, character=game.character)
        self._step(action)

    def ask(self) -> Answer:
        """Ask for the companion's next step, unless that has been done. It does not wait."""
        if self.asked is None:
            self._begin_step(self._companion)
            game = self.game
            self.asked = self.mimic.ask(game.state, t=game.t, agent=self._companion, character=game.character)
        return self.asked

    def follow(self) -> bool:
        """Make the companion's step, if Mimic has decided it."""
        if not (answer := self.ask()).done:
            return False
        self.asked, self.silence = None, None if answer.action else answer.reason
        if answer.decision is not None:
            self._step(self.game.action_for(answer.value))
        return answer.decision is not None

    def _begin_step(self, pilot: str) -> None:
        if self.pilots[-1:] != [pilot]:
            if pilot in self.pilots:
                # Its last turn must not be remembered as the step before. The other's stays open, to share the outcome.
                self.mimic.episode(pilot)
            self.pilots.append(pilot)
        self.on_step()

    def _step(self, action: Numbers) -> None:
        self.action = action
        self.game.step(action)
        if self.game.ending:
            self.mimic.episode(outcome=self.game.score)

    def leave(self) -> None:
        """End an unfinished episode, with no outcome."""
        if self.pilots and not self.game.ending:
            self.mimic.episode()
