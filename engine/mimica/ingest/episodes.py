"""Marking the episodes of a log that is read whole, by the rules that a host applies to each line as it comes."""

from collections.abc import Sequence

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Ints, Mask
from mimica.ingest.agent_registry import AgentRegistry
from mimica.ingest.stream import Stream
from mimica.protocol.messages import EpisodeMessage, HelloMessage

Boundary = tuple[int, HelloMessage | EpisodeMessage]
"""A message that may end episodes, and how many pairs came before it."""


def mark_episodes(pairs: PairTable, boundaries: Sequence[Boundary]) -> None:
    """Mark in place the pairs that start a later episode, and mute those of a discarded one."""
    if not any(row for row, _ in boundaries):
        return
    stream, agents, has_played, done = Stream(), AgentRegistry(PairTable.empty(), ()), set[int](), 0
    actors = pairs.agent.data * 2 + pairs.marked(Mark.COMPANION)
    flagged = pairs.marked(Mark.STARTS_EPISODE)
    for end, message in [*boundaries, (len(pairs), None)]:
        for row in _rows_that_may_start(actors, flagged, done, end):
            agent, is_companion = pairs.agent.value(row), pairs.has_mark(row, Mark.COMPANION)
            assert isinstance(agent, str | None)
            if agents.note_action(stream.game, agent, is_companion, row, flagged[row])[1] and actors[row] in has_played:
                pairs.marks[row] |= Mark.STARTS_EPISODE.value
            has_played.add(actors[row])
        done = end
        if isinstance(message, HelloMessage):
            stream.greet(message)
        elif message:
            for episode in agents.end(stream.game, message.agent, end, message.outcome, message.discard):
                if episode.muted_from is not None:
                    rows = slice(episode.muted_from, end)
                    is_own = pairs.agent.data[rows] == pairs.agent.feature.code(episode.agent)
                    pairs.marks[rows][is_own] |= Mark.MUTED.value


def _rows_that_may_start(actors: Ints, flagged: Mask, start: int, end: int) -> list[int]:
    """Between two boundaries: each agent's first row, and any that says it starts an episode."""
    firsts = np.unique(actors[start:end], return_index=True)[1]
    rows: list[int] = (start + np.union1d(firsts, np.flatnonzero(flagged[start:end]))).tolist()
    return rows
