"""The episodes that ended with a number: who played each, and at which rows.

An episode with only the player's pairs is the player's, unless they are all muted. One with only asks belongs to the
version that answered in the middle of it. A companion's pairs, and asks in a log, are the game's own companion's. An
episode that a player and a companion both played counts for neither, and a discarded one counts for nothing.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from mimica.analysis.timeline import Timeline
from mimica.companion import Companion
from mimica.data.pair_table import Mark
from mimica.data.play_events import Outcome, Participant
from mimica.data.schema import Ints

Whose = Literal["player", "companion", "mixed"]


class PlayedEpisode(NamedTuple):
    """One result in play."""

    number: int
    """Counted from 1, among all the results."""
    outcome: float
    whose: Whose
    rows: Ints
    """Its rows in the timeline. There are none if all that it has is asks in a log."""
    at: int
    """How many pairs had been recorded when it ended."""
    began: int
    """The same, when it began."""


def played_episodes(outcomes: Sequence[Outcome], companion: Companion, timeline: Timeline) -> list[PlayedEpisode]:
    """Each result with its rows. A player's episode is left out if all of it is muted."""
    if not outcomes:
        return []
    sent, teaches = companion.as_sent, companion.whole.teaches()
    is_companion, every = sent.marked(Mark.COMPANION), timeline.every_decision
    has_all_asks = len(timeline.decisions) == len(every)
    has_others = timeline.own.is_subset or bool(companion.config.character) or not has_all_asks
    # An agent may play as several characters, so its asks are counted among all of the session's.
    codes, agents = np.array(every.askers, int), {agent: code for (agent, _), code in every.asker_codes.items()}
    askers = np.array([agents[agent] for agent, _ in every.asker_codes], int)[codes]
    is_own_ask = np.array([has_all_asks or whose == timeline.character for _, whose in every.asker_codes], bool)[codes]
    own_before = np.cumsum(is_own_ask) - is_own_ask

    @cache
    def decisions_of(agent: str | None) -> Ints:
        return np.flatnonzero(askers == agents.get(agent, -1))

    def pairs_in(own: Participant, outcome: Outcome) -> Ints:
        span = slice(own.began, outcome.at)
        is_own = (sent.agent.at(span) == sent.agent.feature.code(own.agent)) & (is_companion[span] == own.is_companion)
        return own.began + np.flatnonzero(is_own)

    def decisions_in(own: Participant, outcome: Outcome) -> Ints:
        places = decisions_of(own.agent)
        end = int(places.searchsorted(outcome.asked)) + own.waiting
        places = places[max(end - own.asks, 0) : end]
        in_timeline: Ints = own_before[places[is_own_ask[places]]]
        return in_timeline

    episodes = []
    for number, outcome in enumerate(outcomes, 1):
        played = outcome.participants
        roles = {each.is_companion for each in played}
        whose: Whose = "mixed" if len(roles) > 1 else "companion" if True in roles else "player"
        pairs = np.concatenate([pairs_in(each, outcome) for each in played])
        decisions = np.concatenate([decisions_in(each, outcome) for each in played])
        if has_others and not (len(pairs) or len(decisions)):
            continue
        if whose != "player" or not len(pairs) or teaches[pairs].any():
            rows = np.union1d(timeline.pair_rows[pairs], timeline.decision_rows[decisions])
            began = min(each.began for each in played)
            episodes.append(PlayedEpisode(number, outcome.value, whose, rows, outcome.at, began))
    return episodes
