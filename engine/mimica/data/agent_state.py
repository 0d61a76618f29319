"""What one companion remembers from one decision to the next."""

from typing import NamedTuple

from mimica.data.derived import AgentHistory
from mimica.data.play_events import HabitState
from mimica.data.values import State


class AgentState(NamedTuple):
    """One agent after its latest decision. `AgentState()` is the start of an episode."""

    habits: HabitState = HabitState()
    earlier: AgentHistory = AgentHistory()
    """Its history before the latest decision. It is kept apart since `with_action_taken` may yet change the action."""
    state: State | None = None
    t: float | None = None

    @property
    def action(self) -> str | None:
        return self.habits.previous

    @property
    def history(self) -> AgentHistory:
        return self.earlier if self.state is None else self.earlier.after(self.action, self.state, self.t)

    def after(self, habits: HabitState, state: State, t: float | None) -> "AgentState":
        """The agent after one more decision, made in `state` at time `t`. Its action is `habits.previous`."""
        return AgentState(habits, self.history, state, t)

    def with_action_taken(self, action: str) -> "AgentState":
        """The agent with its latest action replaced by the one that it really took."""
        return self if action == self.action else self._replace(habits=HabitState(action, self.habits.owed))
