"""Playing a session's companion from Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from mimica.companion import Companion
from mimica.companion.answer import Answer
from mimica.companion.play import AgentStates, move, with_action_taken
from mimica.data.values import seconds
from mimica.learners import require_learner


class Agent:
    """One character that the companion plays. It has its own history and habits, as it would with a host.

    Make one with `Session.agent`. It follows the session, so a verdict or a training holds for its next decision.
    """

    def __init__(
        self,
        companion: Callable[[], Companion],
        recorded_action: Callable[[object], str],
        learner: str,
        turns: Iterator[int],
    ) -> None:
        """`recorded_action` gives the text under which the session has an action."""
        self._recorded_action = recorded_action
        self.learner = require_learner(learner).name
        self._companion, self._turns = companion, turns
        self._state: AgentStates = {}

    def act(
        self, state: Mapping[str, Any], *, t: float | None = None, allowed: Iterable[object] | None = None
    ) -> Answer:
        """Decide what to do in `state`, at `t` seconds, among the `allowed` actions if those are given.

        The decision is not stored, but the agent remembers its action for the next step.
        """
        companion = self._companion()
        listed = [allowed] if isinstance(allowed, str) else allowed
        actions = None if listed is None else tuple(map(self._action, listed))
        flat = companion.parse_state(state, strict=False)
        result = move(companion, self.learner, self._state, flat, seconds(t), actions, next(self._turns))
        self._state = result.agents
        return result.answer

    def did(self, action: object) -> None:
        """Say what it really did after its latest decision, if that was another action."""
        self._state = with_action_taken(self._state, self._companion().layout, self._action(action))

    def _action(self, action: object) -> str:
        return self._companion().action_meant(self._recorded_action(action))

    def end_episode(self) -> None:
        """Forget its history, as at the end of a life or a round."""
        self._state = {}
