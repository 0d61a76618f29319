"""From a learner's ranking to an answer: verdicts and rules, then the draw, then habits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mimica.data.decision import ActiveDirective, Draw, Override, Ranked, Resolution
from mimica.data.play_events import HabitState
from mimica.data.settings import Settings
from mimica.data.values import Label, State
from mimica.learners.habits import Habits
from mimica.learners.random_draw import draw
from mimica.teaching.directives import apply


class Settled(NamedTuple):
    resolution: Resolution
    draw: Draw | None
    nudge: Override | None
    memory: HabitState | None

    @property
    def action(self) -> str | None:
        return self.nudge.action if self.nudge else self.resolution.action


class Occasion(NamedTuple):
    """All that bears on an answer but the ranking, and what the designer has said."""

    state: State
    allowed: tuple[str, ...] | None
    memory: HabitState | None
    turn: int
    settings: Settings
    habits: Callable[[], Habits]
    label: Label

    def settle(self, ranked: Sequence[Ranked], active: Sequence[ActiveDirective] = ()) -> Settled:
        """The draw and the habits give way to an action that the designer named."""
        resolution, settings = apply(active, self.state, ranked, self.allowed), self.settings
        drawn = (
            None if resolution.named_by else draw(resolution.options, settings.variety or 0, settings.seed, self.turn)
        )
        if self.memory is None:
            return Settled(
                resolution, drawn, drawn.nudge if drawn and drawn.action != resolution.action else None, None
            )
        if resolution.named_by and not resolution.named_by.stands_in:
            return Settled(resolution, None, None, self.habits().after(resolution.action, self.memory))
        return Settled(
            resolution, drawn, *self.habits().apply(resolution.options, self.state, self.memory, self.label, drawn)
        )
