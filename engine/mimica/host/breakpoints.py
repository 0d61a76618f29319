"""Noticing when a pause rule comes true."""

from collections.abc import Hashable, Sequence

from mimica.data.action_layout import ActionLayout
from mimica.data.conditions import all_hold
from mimica.data.events import Rule
from mimica.data.values import State
from mimica.protocol.status import BreakpointHit


class Breakpoints:
    """Detects a pause rule coming true for an agent. It does not trip again while true, or play could not resume."""

    def __init__(self) -> None:
        self._true: dict[Hashable, set[int]] = {}
        self._caught: BreakpointHit | None = None

    def note(
        self,
        rules: Sequence[Rule],
        agent: Hashable,
        layout: ActionLayout,
        state: State,
        action: str | None,
        row: int | None,
        decision: int | None,
    ) -> None:
        watched = (rule for rule in rules if rule.on and rule.kind == "pause")
        watched = (rule for rule in watched if rule.action is None or layout.matches(rule.action, action))
        true = [rule.id for rule in watched if all_hold(rule.when, state)]
        if fresh := [rule for rule in true if rule not in self._true.get(agent, ())]:
            self._caught = BreakpointHit(fresh[0], row, decision)
        self._true[agent] = set(true)

    def forget(self, agent: Hashable) -> None:
        self._true.pop(agent, None)

    def take(self) -> BreakpointHit | None:
        caught, self._caught = self._caught, None
        return caught
