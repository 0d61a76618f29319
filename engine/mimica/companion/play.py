"""A companion in play. The host, `mimica predict`, evaluation and the Python API all move an agent on with `step`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mimica.companion.answer import Answer, decide_each
from mimica.companion.companion import Companion
from mimica.data.action_layout import ActionLayout, Output
from mimica.data.agent_state import AgentState
from mimica.data.decision import Decision
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Ints, Mask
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
    """The features that look back, with any earlier action as it is recorded."""


def step(
    companion: Companion,
    learner: str,
    agent: AgentState,
    state: State,
    t: float | None = None,
    allowed: tuple[str, ...] | None = None,
    turn: int = 0,
) -> StepResult:
    """Make one output's decision for one agent, with its history and habits. `turn` picks the roll of a draw."""
    state, history = companion.config.mapping.named(state), agent.history
    in_use = companion.derived(learner)
    derived = history.recall(in_use, state, t) if in_use else {}
    seen = state | companion.label.recalled(derived) if derived else state
    decision = companion.decide(seen, learner, allowed, agent.habits, turn)
    assert decision.habit_state
    habits = companion.habits(learner).count_rest(
        agent.habits,
        decision.habit_state,
        lambda patience: patience.is_still(companion.prepare_state(agent.state or {}), decision.state),
    )
    return StepResult(decision, AgentState(habits, history, state, t), derived)


AgentStates = Mapping[str, AgentState]
"""One agent's state for each output, by the output's name. It is empty at the start of an episode."""

_AT_START = AgentState()


class Move(NamedTuple):
    """A whole action, with the agent's states for its next move."""

    answer: Answer
    agents: AgentStates
    derived: dict[str, State]
    """By output, as in `StepResult`."""


def move(
    companion: Companion,
    learner: str,
    agents: AgentStates,
    state: State,
    t: float | None = None,
    allowed: tuple[str, ...] | None = None,
    turn: int = 0,
) -> Move:
    """Take a `step` for each output."""
    after, derived = dict[str, AgentState](), dict[str, State]()

    def decide(output: Output, own: tuple[str, ...] | None) -> Decision:
        name, agent = output.name, agents.get(output.name, _AT_START)
        decision, after[name], derived[name] = step(companion.for_part(name), learner, agent, state, t, own, turn)
        return decision

    return Move(decide_each(companion.layout, allowed, decide), after, derived)


def with_action_taken(agents: AgentStates, layout: ActionLayout, action: str) -> AgentStates:
    """An agent's states, with its latest action replaced by the whole one that it really took."""
    taken = ((name, layout.output(name).action_of(action)) for name in layout.output_names)
    return {**agents, **{name: agents.get(name, _AT_START).with_action_taken(own) for name, own in taken if own}}


def whole_actions(layout: ActionLayout, columns: Sequence[Column]) -> list[str | None]:
    """The whole action of each row, from the answers of each output in order."""
    by_name = dict(zip(layout.output_names, columns, strict=True))
    joined = by_name[""].texts() if "" in by_name else [None] * len(columns[0])
    axes = [by_name[part.name] for part in layout.axes]
    return [layout.compose(action, [axis.amount(row) for axis in axes]) for row, action in enumerate(joined)]


def play_whole(
    companion: Companion, pairs: PairTable, learner: str = DEFAULT_LEARNER, progress: Progress = silent
) -> list[str | None]:
    """The whole actions that `move` gives when each agent meets its recorded states in turn."""
    played = (play_recording(each, pairs, learner, progress) for each in companion.outputs)
    return whole_actions(companion.layout, [each.answers for each in played])


class Played(NamedTuple):
    """One output's answers at some states, and where a habit gave them in place of the learner."""

    answers: Column
    by_habit: Mask


def play_recording(
    companion: Companion, pairs: PairTable, learner: str, progress: Progress = silent, turns: Ints | None = None
) -> Played:
    """What `step` gives when each agent meets its recorded states in turn. A row's turn is its place, unless given.

    Rows where history, habits and the designer's teaching cannot interact are answered together, which is faster.
    """
    model = companion.model(learner, progress)
    habits, derived = companion.habits(learner), companion.derived(learner)
    pairs = companion.prepare_table(pairs.without([each.name for each in derived]), learner)
    one_by_one = companion.variety(learner) or any(each.follows_actions for each in derived)
    answers = companion.column_of([]) if one_by_one else answers_in_bulk(pairs, model, companion.directives)
    by_habit = np.zeros(len(pairs), bool)
    if not (habits or one_by_one):
        return Played(answers, by_habit)
    in_bulk, amounts = answers.texts(), dict[int, float | None]()
    needs_step = np.ones(len(pairs)) if one_by_one else companion.directives.groups(pairs)
    recalled = {name for each in derived if each.is_recalled for name in each.of}
    remembered = pairs.without(
        pairs.by_name.keys() - recalled - set(habits.patience.watched if habits.patience else ())
    )

    def advance(agent: AgentState, row: int, t: float | None) -> AgentState:
        if needs_step[row] or habits.may_change(in_bulk[row], agent.habits):
            turn = row if turns is None else int(turns[row])
            decision, after, _ = step(companion, learner, agent, pairs.state(row), t, turn=turn)
            by_habit[row] = decision.override is not None and not (
                decision.draw and decision.draw.action == decision.action
            )
            amounts[row] = decision.amount
            return after
        state, then = remembered.state(row), habits.after(in_bulk[row], agent.habits)
        then = habits.count_rest(agent.habits, then, lambda patience: patience.is_still(agent.state or {}, state))
        amounts[row] = answers.amount(row)
        return agent.after(then, state, t)

    actions = play_through(pairs, advance, progress)
    return Played(companion.column_of([(action, amounts.get(row)) for row, action in enumerate(actions)]), by_habit)
