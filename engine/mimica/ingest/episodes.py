"""Marking the episodes of a log that is read whole, by the rules that a host applies to each line as it comes."""

from collections.abc import Sequence

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import Outcome
from mimica.data.schema import Ints, Mask
from mimica.ingest.agent_registry import AgentRegistry
from mimica.ingest.stream import Stream
from mimica.protocol.messages import AskMessage, EpisodeMessage, HelloMessage

Boundary = tuple[int, HelloMessage | EpisodeMessage | AskMessage]
"""A message that may end episodes or that shows a companion to be playing, and its line."""


def mark_episodes(pairs: PairTable, lines: Ints, boundaries: Sequence[Boundary]) -> list[tuple[int, Outcome]]:
    """Mark in place the pairs that start a later episode, and mute those of a discarded one.

    Returns each result in play, with its line.
    """
    ends, outcomes = np.searchsorted(lines, [line for line, _ in boundaries]).tolist(), list[tuple[int, Outcome]]()
    if not any(ends) and not any(isinstance(message, EpisodeMessage) for _, message in boundaries):
        return outcomes
    stream, agents, has_played, done = Stream(), AgentRegistry(PairTable.empty(), ()), set[int](), 0
    actors = pairs.agent.data * 2 + pairs.marked(Mark.COMPANION)
    flagged = pairs.marked(Mark.STARTS_EPISODE)
    for end, (line, message) in [*zip(ends, boundaries, strict=True), (len(pairs), (0, None))]:
        for row in _rows_that_may_start(actors, flagged, done, end):
            agent, is_companion = pairs.agent.value(row), pairs.has_mark(row, Mark.COMPANION)
            assert isinstance(agent, str | None)
            if agents.note_action(stream.game, agent, is_companion, row, flagged[row])[1] and actors[row] in has_played:
                pairs.marks[row] |= Mark.STARTS_EPISODE.value
            has_played.add(actors[row])
        done = end
        if isinstance(message, HelloMessage):
            stream.greet(message)
        elif isinstance(message, AskMessage):
            stream.game.logged_asks[message.agent] = None
        elif message:
            episodes, outcome = agents.end(stream.game, message, end)
            outcomes += [(line, outcome)] if outcome else []
            for episode in episodes:
                if episode.muted_from is not None:
                    rows = slice(episode.muted_from, end)
                    is_own = pairs.agent.data[rows] == pairs.agent.feature.code(episode.agent)
                    pairs.marks[rows][is_own] |= Mark.MUTED.value
    return outcomes


def _rows_that_may_start(actors: Ints, flagged: Mask, start: int, end: int) -> list[int]:
    """Between two boundaries: each agent's first row, and any that says it starts an episode."""
    firsts = np.unique(actors[start:end], return_index=True)[1]
    rows: list[int] = (start + np.union1d(firsts, np.flatnonzero(flagged[start:end]))).tolist()
    return rows
