"""A companion in play. The host, `mimica predict`, evaluation and the Python API all move an agent on with `step`."""

from typing import NamedTuple

import numpy as np

from mimica.companion.companion import Companion
from mimica.data.agent_state import AgentState
from mimica.data.decision import Decision
from mimica.data.derived import differences
from mimica.data.pair_table import PairTable
from mimica.data.values import State
from mimica.learners import DEFAULT_LEARNER
from mimica.learners.self_fed import play_through
from mimica.teaching.bulk_answers import answers_in_bulk
from mimica.util.errors import Progress, silent


class StepResult(NamedTuple):
    """A decision, with the agent's state for its next step."""

    decision: Decision
    agent: AgentState
    derived: State
    """The features that were added to the state, with any earlier action as it is recorded."""


def step(
    companion: Companion,
    learner: str,
    agent: AgentState,
    state: State,
    t: float | None = None,
    allowed: tuple[str, ...] | None = None,
    turn: int = 0,
) -> StepResult:
    """Make one decision for one agent, with its history and its habits. `turn` picks the roll of a random draw."""
    state, history = companion.config.mapping.named(state), agent.history
    in_use = companion.derived(learner)
    derived = history.recall(in_use, state, t) | differences(in_use, state) if in_use else {}
    seen = state | companion.label.recalled(derived) if derived else state
    decision = companion.decide(seen, learner, allowed, agent.habits, turn)
    assert decision.habit_state
    return StepResult(decision, AgentState(decision.habit_state, history, state, t), derived)


def play_recorded(
    companion: Companion, pairs: PairTable, learner: str = DEFAULT_LEARNER, progress: Progress = silent
) -> list[str | None]:
    """The actions that `step` gives when each agent meets its recorded states in turn.

    Rows where history, habits and the designer's teaching cannot interact are answered together, which is faster.
    """
    model = companion.model(learner, progress)
    habits, derived = companion.habits(learner), companion.derived(learner)
    pairs = companion.prepare_table(pairs.without([each.name for each in derived]), learner)
    one_by_one = companion.variety(learner) or any(each.follows_actions for each in derived)
    in_bulk = [] if one_by_one else answers_in_bulk(pairs, model, companion.directives).texts()
    if not (habits or one_by_one):
        return in_bulk
    needs_step = np.ones(len(pairs)) if one_by_one else companion.directives.groups(pairs)
    recalled = {name for each in derived if each.is_recalled for name in each.of}
    remembered = pairs.without(pairs.by_name.keys() - recalled)

    def advance(agent: AgentState, row: int, t: float | None) -> AgentState:
        if needs_step[row] or habits.may_change(in_bulk[row], agent.habits):
            return step(companion, learner, agent, pairs.state(row), t, turn=row).agent
        return agent.after(habits.after(in_bulk[row], agent.habits), remembered.state(row), t)

    return play_through(pairs, advance, progress)
