"""From a learner's ranking to an answer: verdicts and rules, then the draw, then habits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mimica.data.action_layout import Output
from mimica.data.decision import ActiveDirective, Draw, Override, Ranked, Resolution
from mimica.data.play_events import HabitState
from mimica.data.settings import Settings
from mimica.data.values import Label, State
from mimica.learners.habits import Habits
from mimica.learners.random_draw import draw
from mimica.teaching.directives import apply_directives


class FinalAction(NamedTuple):
    """An answer after directives, the draw and habits, with the habit state that follows it."""

    resolution: Resolution
    draw: Draw | None
    override: Override | None
    habit_state: HabitState | None

    @property
    def action(self) -> str | None:
        return self.override.action if self.override else self.resolution.action


class DecisionContext(NamedTuple):
    """Everything that bears on an answer, except the ranking and the directives."""

    state: State
    allowed: tuple[str, ...] | None
    habit_state: HabitState | None
    turn: int
    settings: Settings
    habits: Callable[[], Habits]
    label: Label
    output: Output

    def finalise(self, ranked: Sequence[Ranked], active: Sequence[ActiveDirective] = ()) -> FinalAction:
        """Turn a ranking into an answer. The draw and the habits give way to an action that the designer named."""
        allowed = None if self.output.part else self.allowed
        resolution, settings = apply_directives(active, self.state, ranked, allowed, self.output), self.settings
        options, named_by = resolution.options, resolution.named_by
        drawn = None if named_by else draw(options, settings.variety or 0, settings.seed, self.turn)
        if self.habit_state is None:
            override = drawn.override if drawn and drawn.action != resolution.action else None
            return FinalAction(resolution, drawn, override, None)
        if named_by and not named_by.stands_in:
            return FinalAction(resolution, None, None, self.habits().after(resolution.action, self.habit_state))
        override, after = self.habits().apply(options, self.state, self.habit_state, self.label, drawn)
        return FinalAction(resolution, drawn, override, after)
