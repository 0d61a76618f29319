"""Who is playing: each game's agents, their names in the session, and their episodes."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import Episode, Outcome, Participant
from mimica.data.values import as_number
from mimica.protocol.messages import EpisodeMessage

Actor = tuple[str | None, bool]
"""An agent's name, and whether it is a companion."""
LARGEST_OUTCOME = 1e100
"""Anything larger stands for infinity, and would overflow an interval."""


@dataclass(eq=False)
class Game:
    """One run of a game. With a client id, it outlasts its connections."""

    resumed: bool = False
    """Whether it was playing before this host started."""
    names: dict[Actor, str | None] = field(default_factory=dict)
    connections: int = 1
    has_played: bool = False
    spellings: dict[str, str] = field(default_factory=dict)
    """What it calls each recorded action."""
    logged_asks: dict[str | None, None] = field(default_factory=dict)
    """The agents that have an ask in their open episode, in a log. Nothing answers it, but a companion played."""


class AgentRegistry:
    """Gives each game's agents names that are unique in the session, and tracks their open episodes."""

    def __init__(self, recorded: PairTable, episodes: Iterable[Episode]) -> None:
        self._games: dict[Actor, Game] = {}
        self._began: dict[Actor, int] = {}
        """The row where each open episode began."""
        self._asks: Counter[str | None] = Counter()
        """How many asks each companion has made in its open episode."""
        ended = {episode.agent: episode.at for episode in episodes}
        for row in np.flatnonzero(recorded.marked(Mark.STARTS_EPISODE)).tolist():
            code = int(recorded.agent.data[row])
            name = recorded.agent.feature.values[code] if code >= 0 else None
            if row >= ended.get(name, 0):
                self._began[name, recorded.has_mark(row, Mark.COMPANION)] = row

    def note_action(
        self, game: Game, agent: str | None, is_companion: bool, row: int, anew: bool = False
    ) -> tuple[str | None, bool]:
        """Note that an agent acted. Returns its name in the session, and whether this starts an episode."""
        if (agent, is_companion) not in game.names:
            self._assign_name(game, agent, is_companion)
        name = game.names[agent, is_companion]
        if starts := anew or (name, is_companion) not in self._began:
            self._began[name, is_companion] = row
            if is_companion:
                self._asks[name] = 0
        return name, starts

    def note_ask(self, game: Game, agent: str | None, row: int) -> tuple[str | None, bool]:
        """As `note_action`, for an ask that will be answered."""
        name, starts = self.note_action(game, agent, True, row)
        self._asks[name] += 1
        return name, starts

    def _assign_name(self, game: Game, agent: str | None, is_companion: bool) -> None:
        """Give an agent a free name. Two games may use one name, and mixing their pairs would break every stretch."""
        stem = agent or ("Companion" if is_companion else "Player")
        names = itertools.chain([agent], (f"{stem} #{number}" for number in itertools.count(2)))
        name = next(name for name in names if not self._is_taken((name, is_companion)))
        if earlier := self._games.get((name, is_companion)):
            earlier.names = {
                actor: its for actor, its in earlier.names.items() if (its, actor[1]) != (name, is_companion)
            }
        if earlier or not game.resumed:
            self._began.pop((name, is_companion), None)
        game.names[agent, is_companion], self._games[name, is_companion] = name, game

    def _is_taken(self, actor: Actor) -> bool:
        return actor in self._games and self._games[actor].connections > 0

    def end(self, game: Game, message: EpisodeMessage, row: int) -> tuple[list[Episode], Outcome | None]:
        """End an agent's episode, or with no `agent` those of all this game's agents, and return the events.

        However many agents it ends, one message is one result in play, if it has a number and is not discarded.
        """
        agent, outcome, discard = message.agent, message.outcome, message.discard
        actors = [(name, role) for (own, role), name in game.names.items() if agent in (None, own)]
        if game.resumed or (agent is not None and not actors):
            actors += [actor for actor in self._began if agent in (None, actor[0]) and not self._is_taken(actor)]
        began: dict[str | None, int] = {}
        played = [Participant(own, True, row) for own in game.logged_asks if agent in (None, own)]
        for each in played:
            del game.logged_asks[each.agent]
        for name, is_companion in actors:
            if (start := self._began.pop((name, is_companion), None)) is not None:
                began[name] = min(start, began.get(name, start))
                played.append(Participant(name, is_companion, start, self._asks.pop(name, 0) if is_companion else 0))
        episodes = [
            Episode(name, row, outcome, start if discard and start < row else None) for name, start in began.items()
        ]
        is_result = played and not discard and abs(value := as_number(outcome)) < LARGEST_OUTCOME
        return episodes, Outcome(value, row, tuple(played)) if is_result else None
