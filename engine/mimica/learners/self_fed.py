"""Meeting recorded states in turn, as in a game: what is remembered is the companion's own choices."""

import math
from collections.abc import Callable, Sequence

from mimica.data.derived import AgentHistory, DerivedFeature
from mimica.data.labels import Labels
from mimica.data.pair_table import PairTable
from mimica.data.play_events import HabitState
from mimica.data.values import State
from mimica.util.errors import Progress, silent

Act = Callable[[int, Callable[[], State], HabitState], tuple[str | None, HabitState]]
"""Given a row, a way to its state and the companion's memory: the action, and the memory after it."""


def play(
    pairs: PairTable, derived: Sequence[DerivedFeature], label: Labels, act: Act, progress: Progress = silent
) -> list[str | None]:
    """The cases' own actions are never read."""
    own = [each for each in derived if each.follows_actions]
    pasts: dict[int, tuple[HabitState, AgentHistory]] = {}
    actions = []
    for row, (previous, t) in enumerate(zip(pairs.previous.tolist(), pairs.t.tolist(), strict=True)):
        progress("Playing it through", row / len(pairs))
        (memory, trail), when = pasts.pop(previous, (HabitState(), AgentHistory())), None if math.isnan(t) else t
        action, memory = act(row, lambda: pairs.state(row) | label.recalled(trail.recall(own, {}, when)), memory)  # noqa: B023
        pasts[row] = memory, trail.after(action, {}, when)
        actions.append(action)
    return actions
