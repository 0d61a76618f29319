"""Closed-loop replay of recorded states: as in a game, each agent remembers its own choices, and not the player's."""

import math
from collections.abc import Callable

from mimica.data.agent_state import AgentState
from mimica.data.pair_table import PairTable
from mimica.util.errors import Progress, silent

Advance = Callable[[AgentState, int, float | None], AgentState]
"""Given an agent, a row and that row's time: the agent after it has decided there."""


def play_through(pairs: PairTable, advance: Advance, progress: Progress = silent) -> list[str | None]:
    """The action chosen at each row. The pairs' own actions are never read."""
    agents: dict[int, AgentState] = {}
    actions, at_start = [], AgentState()
    for row, (previous, t) in enumerate(zip(pairs.previous.tolist(), pairs.t.tolist(), strict=True)):
        progress("Playing it through", row / len(pairs))
        agents[row] = agent = advance(agents.pop(previous, at_start), row, None if math.isnan(t) else t)
        actions.append(agent.action)
    return actions
