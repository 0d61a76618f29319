"""The Panicker's companions play the same games before and after they were corrected, to see what that was worth."""

import itertools
import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mimica.analysis.results.statistics import difference
from mimica.analysis.timeline import Timeline
from mimica.analysis.versions import ComparedCompanion
from mimica.client import Answer, Client
from mimica.data.schema import Mask
from mimica.data.wording import clock, count
from mimica.games.tower_defence.match import HELLO, Match
from mimica.games.tower_defence.pieces import Action
from mimica.games.tower_defence.styles import STYLES, PlayerScript
from mimica.games.trials import LONGEST_GAME, PLAYER_DIES_AT
from mimica.session.agent import Agent
from mimica.util.errors import Progress

SEEDS = range(1, 9)
HEALTH, UNHURT = "own health", 90
FEWEST_PANICS = 20
"""A player who has gone to heal unhurt this often has the habit."""
MENDED = 0.25
"""The habit is gone once no more than this share of it is left."""


def needless_heals(timeline: Timeline) -> Mask:
    """The rows of a tower defence recording at which someone unhurt went to heal."""
    health = timeline.played.by_name.get(timeline.mapping.name_of(HEALTH))
    if not (health and health.is_number):
        return np.zeros(len(timeline), bool)
    return timeline.played.has_action(Action.HEAL.value) & (health.data >= UNHURT)


def has_the_habit(game: str | None, timeline: Timeline) -> bool:
    """Whether this is a recording of a player who panics, as the sample is."""
    return game == HELLO["game"] and needless_heals(timeline)[timeline.pair_rows].sum() >= FEWEST_PANICS


class _Answerer(Client):
    """Stands in for the game's client. It answers from a companion by the same step as a host does."""

    def __init__(self, side: ComparedCompanion) -> None:
        super().__init__(record_to=os.devnull)
        self._side, self._turns = side, itertools.count(1)
        self._agents: dict[str, Agent] = {}
        self._asked: dict[str, Answer] = {}
        self.heals = self.needless_heals = 0

    def ask(self, state: Any, **options: Any) -> Answer:
        if (name := options["agent"]) not in self._agents:
            self._agents[name] = Agent(lambda: self._side.companion, str, self._side.learner, self._turns)
        decided = self._agents[name].act(state, t=options["t"], allowed=options["allowed"])
        self._asked[name] = answer = super().ask(state, **options)
        answer.action, answer.context = decided.action, decided.context
        self.heals += decided.action == Action.HEAL
        self.needless_heals += decided.action == Action.HEAL and state[HEALTH] >= UNHURT
        return answer

    def did(self, decision: Any, action: Any) -> None:
        self._agents[next(name for name, answer in self._asked.items() if answer is decision)].did(action)


class Game:
    """One game, in which the scripted player leaves the base to two companions. A seed always plays out alike."""

    def __init__(self, side: ComparedCompanion, seed: int) -> None:
        self.answerer = _Answerer(side)
        self.match = Match(self.answerer, seed, PlayerScript(STYLES["panic"], seed))
        self.match.most_companions, self.match.scene_every, self.match.teaches = 2, 0, False

    def play_until(self, seconds: float) -> None:
        world = self.match.world
        while not world.is_over and world.time < seconds:
            if world.time == PLAYER_DIES_AT:
                world.kill(self.match.player)
            self.match.step()

    def close(self) -> None:
        self.answerer.close()


class Played(NamedTuple):
    """How one companion's games went, in the order of `SEEDS`."""

    side: ComparedCompanion
    seconds: list[float]
    heals: int
    needless_heals: int

    @property
    def mean(self) -> float:
        return statistics.fmean(self.seconds)

    @property
    def needless_a_game(self) -> int:
        return round(self.needless_heals / len(self.seconds))


def play(side: ComparedCompanion, progress: Callable[[float], object]) -> Played:
    seconds, heals, needless = list[float](), 0, 0
    for seed in SEEDS:
        game = Game(side, seed)
        with game.answerer:
            while not game.match.world.is_over and game.match.world.time < LONGEST_GAME:
                progress(len(seconds) / len(SEEDS))
                game.play_until(game.match.world.time + 20)
        seconds.append(game.match.world.time)
        heals, needless = heals + game.answerer.heals, needless + game.answerer.needless_heals
    return Played(side, seconds, heals, needless)


@dataclass(frozen=True, eq=False)
class Rematch:
    """Both companions' games, and what they come to in words."""

    before: Played
    after: Played

    @cached_property
    def is_clear(self) -> bool:
        """Whether the difference is more than luck."""
        return bool(difference(np.array(self.after.seconds), np.array(self.before.seconds)).is_clear)

    @property
    def gain(self) -> int:
        return int(self.after.mean) - int(self.before.mean)

    @property
    def is_won(self) -> bool:
        return self.is_clear and self.gain > 0

    @property
    def is_mended(self) -> bool:
        return self.after.needless_heals <= MENDED * self.before.needless_heals

    @property
    def typical(self) -> int:
        """The index of the game to show: the one whose gain is nearest the average, and not the best."""
        gains = np.subtract(self.after.seconds, self.before.seconds)
        return int(np.abs(gains - gains.mean()).argmin())

    def typical_games(self) -> tuple[Game, Game]:
        """That game for each companion, ready to be played again."""
        return Game(self.before.side, SEEDS[self.typical]), Game(self.after.side, SEEDS[self.typical])

    @property
    def first_fall(self) -> float:
        """When the first of the two bases falls in that game."""
        return min(self.before.seconds[self.typical], self.after.seconds[self.typical])

    @property
    def headline(self) -> str:
        if not (self.is_clear and self.gain):
            return "The base stands about as long as before"
        size = count(abs(self.gain), "second")
        return f"The base stands {size} longer" if self.gain > 0 else f"The base falls {size} sooner"

    @property
    def figures(self) -> str:
        better = sum(after > before for before, after in zip(self.before.seconds, self.after.seconds, strict=True))
        times = f"{clock(self.after.mean)} on average, against {clock(self.before.mean)} before"
        return f"{times}, and longer in {better} of {len(SEEDS)} games"

    @property
    def habit_words(self) -> str:
        now, then = self.after.needless_a_game, count(self.before.needless_a_game, "time")
        if not self.after.needless_heals:
            return f"The companions no longer go to heal unhurt, which they did {then} a game."
        return f"The companions go to heal unhurt {count(now, 'time')} a game, against {then} before."


METHOD = (
    f"Both played the same {len(SEEDS)} games. In each, a scripted player leaves the base to two companions at "
    f"{clock(PLAYER_DIES_AT)}."
)


class Rematches:
    """Plays rematches, and no companion's games twice."""

    def __init__(self) -> None:
        self._played: list[tuple[object, Played]] = []

    def between(self, before: ComparedCompanion, after: ComparedCompanion, progress: Progress) -> Rematch:
        rematch = Rematch(self._games_of(before, 0, progress), self._games_of(after, 1, progress))
        # It is cached, and too slow to work out first on a window's thread.
        _ = rematch.is_clear
        return rematch

    def _games_of(self, side: ComparedCompanion, half: int, progress: Progress) -> Played:
        key = side.companion.config.teaching, side.companion.config.model_key, side.learner
        if (played := next((each for known, each in self._played if known == key), None)) is None:
            side.companion.train(progress, [side.learner])
            played = play(side, lambda done: progress("Playing games with both", (half + done) / 2))
        self._played = [*(each for each in self._played[-3:] if each[0] != key), (key, played)]
        return played._replace(side=side)


def is_correction(before: ComparedCompanion, after: ComparedCompanion) -> bool:
    """Whether two companions are one learner before any teaching, and after some."""
    is_taught = after.companion.config.interventions and not before.companion.config.interventions
    return bool(is_taught) and before.learner == after.learner
