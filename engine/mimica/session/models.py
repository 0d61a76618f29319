"""A companion's learners, each fitted when it is first needed and kept for as long as its inputs stay the same."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from mimica.core.cases import Cases, Mark, Pair
from mimica.core.decision import Label
from mimica.core.errors import Progress, silent
from mimica.core.events import Verdict
from mimica.core.settings import Settings
from mimica.learners import learner_named
from mimica.learners.base import Lessons, Model
from mimica.learners.habits import Habits, learn_habits
from mimica.session.standing import Standing

Fitted = dict[tuple[str, str], tuple[Hashable, Any]]
"""The latest model of each learner and preset, and its habits, each with what it was fitted from."""


def reinforcement_pairs(verdicts: Sequence[Verdict]) -> Cases:
    return Cases.from_pairs([Pair(v.state, v.wanted, marks=Mark.REINFORCEMENT.value) for v in verdicts if v.wanted])


class Models:
    def __init__(self, standing: Standing, trained: Cases, first_row: int, fitted: Fitted) -> None:
        """`first_row` is that of the first reinforcement pair."""
        self._standing, self._trained, self._first_row, self._fitted = standing, trained, first_row, fitted
        self._settled = len(standing.settled)
        self._reinforced: dict[str, Model] = {}
        self._habits: dict[str, Habits] = {}

    def under(self, standing: Standing) -> "Models":
        """For a standing with the same basis."""
        other = Models(standing, self._trained, self._first_row, self._fitted)
        other._trained_lessons, other._habits = self._trained_lessons, self._habits
        its, own = ([(v.state, v.wanted) for v in each.reinforcing] for each in (standing, self._standing))
        if its == own:
            other._reinforced = self._reinforced
        return other

    @cached_property
    def _trained_lessons(self) -> Lessons:
        settled = reinforcement_pairs(self._standing.reinforcing[: self._settled])
        return Lessons.of(self._trained, self._standing.settings.ignore).plus(settled, self._first_row)

    @cached_property
    def _lessons(self) -> Lessons:
        newer = reinforcement_pairs(self._standing.reinforcing[self._settled :])
        return self._trained_lessons.plus(newer, self._first_row + self._settled)

    def reinforced(self, learner: str, progress: Progress = silent) -> Model:
        if learner not in self._reinforced:
            model = self.as_trained(learner, progress)
            self._reinforced[learner] = model.reinforced(self._lessons) if self._standing.reinforcing else model
        return self._reinforced[learner]

    def as_trained(self, learner: str, progress: Progress = silent, settings: Settings | None = None) -> Model:
        """Without the reinforcement pairs that came after the last training."""
        spec, standing = learner_named(learner), self._standing
        chosen = settings or standing.settings
        taught = standing.trained, standing.settled, standing.lessons
        inputs = (*taught, chosen.ignore, *(getattr(chosen, name) for name in spec.reads))
        model: Model = self._kept(
            (learner, chosen.preset), inputs, lambda: spec.fit(self._trained_lessons, chosen, progress)
        )
        return model

    def habits(self, learner: str, label: Label) -> Habits:
        """The neighbours get the tree's, since each pair is its own nearest and they would seem to miss nothing."""
        judge, standing = "tree" if learner == "knn" else learner, self._standing
        if judge not in self._habits:
            self._habits[judge] = self._kept(
                (judge, "habits"),
                standing.basis,
                lambda: learn_habits(self.as_trained(judge), standing.settings, label),
            )
        return self._habits[judge]

    def _kept(self, name: tuple[str, str], inputs: Hashable, fit: Callable[[], Any]) -> Any:
        if (kept := self._fitted.get(name)) is None or kept[0] != inputs:
            kept = self._fitted[name] = inputs, fit()
        return kept[1]
