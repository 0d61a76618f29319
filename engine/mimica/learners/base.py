"""What every learner takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.conditions import Conditions
from mimica.core.decision import Evidence, Ranked
from mimica.core.schema import MISSING, Floats, Ints, Mask
from mimica.core.values import State

NOTHING_LEARNED = "It has not learned anything yet: it has been trained on no pairs."

CORRECTION_WEIGHT = 8
"""How many pairs a correction counts as in growing a tree or training a network. As one, it would pass for a slip."""
NO_ANSWER = MISSING
"""In place of an action's code."""
TOO_MANY_TO_COPY = 1_000_000
"""In values. With more, lessons that leave some pairs out are a view of the recording."""


@dataclass(frozen=True, eq=False)
class Lessons:
    """The pairs that teach, each with its row in the session and its stretch."""

    cases: Cases
    row: Ints
    stretch: Ints

    @staticmethod
    def of(cases: Cases, ignore: Collection[str] = (), among: Mask | bool = True) -> "Lessons":
        rows, seen = np.flatnonzero(cases.teaches() & among), cases.without(ignore)
        if len(rows) == len(cases):
            return Lessons(seen, rows, cases.stretch_start)
        is_small = len(rows) * len(seen.columns) < TOO_MANY_TO_COPY
        return Lessons(seen.take(rows) if is_small else seen.picked(rows), rows, cases.stretch_start[rows])

    def plus(self, extra: Cases, first_row: int) -> "Lessons":
        """With those of the reinforcement pairs that teach appended. Every existing code keeps its meaning."""
        if not len(places := np.flatnonzero(extra.teaches())):
            return self
        rows = first_row + places
        cases = self.cases.spliced(extra.take(places).conformed(self.cases.features))
        return Lessons(cases, np.concatenate([self.row, rows]), np.concatenate([self.stretch, rows]))

    def __len__(self) -> int:
        return len(self.cases)

    @cached_property
    def reinforcement(self) -> Mask:
        return self.cases.marked(Mark.REINFORCEMENT)

    @cached_property
    def played_totals(self) -> Ints:
        """Pairs by action, without the reinforcement pairs."""
        return np.bincount(self.cases.action.data[~self.reinforcement], minlength=len(self.cases.actions))

    def rows_with(self, action: str, among: Ints) -> Ints:
        """The session's rows for those of these lessons that teach an action."""
        rows: Ints = self.row[among[self.cases.action.data[among] == self.cases.action.feature.code(action)]]
        return rows

    def context(self, action: str, among: Ints | None = None) -> str | None:
        """The commonest context of an action in these lessons, or where they give none, in all."""
        if not self.cases.context.feature.values:
            return None
        if among is not None and (found := self._commonest_context(action, among)):
            return found
        if action not in self._usual_contexts:
            self._usual_contexts[action] = self._commonest_context(action, slice(None))
        return self._usual_contexts[action]

    def _commonest_context(self, action: str, among: Ints | slice) -> str | None:
        actions, contexts = self.cases.action.take(among), self.cases.context.take(among)
        codes = contexts.data[(actions.data == actions.feature.code(action)) & ~contexts.missing()]
        return contexts.feature.values[np.bincount(codes).argmax()] if len(codes) else None

    @cached_property
    def _usual_contexts(self) -> dict[str, str | None]:
        return {}

    def ranking(self, order: Ints, scores: Floats) -> tuple[Ranked, ...]:
        """Name the actions in `order`, leaving out any that nobody taught."""
        actions, totals, own = self.cases.actions, self.cases.action_totals.tolist(), scores.astype(float).tolist()
        return tuple([Ranked(actions[a], own[a]) for a in order.tolist() if totals[a]])

    def by_code(self, ranked: Sequence[Ranked]) -> Floats:
        shares = np.zeros(len(self.cases.actions))
        shares[[self.cases.action.feature.code(action) for action, _ in ranked]] = [score for _, score in ranked]
        return shares


def repeats_of_corrections(cases: Cases) -> Ints:
    """The rows to add, so that each correction is there `CORRECTION_WEIGHT` times."""
    return np.flatnonzero(cases.marked(Mark.CORRECTION)).repeat(CORRECTION_WEIGHT - 1)


def key_of(pairs: Cases) -> Hashable:
    """Equal for the same few pairs in the same codes, so that what was learned from them can be kept."""
    return tuple((len(column.feature.values), column.data.tobytes()) for column in (pairs.action, *pairs.columns))


def first_choices(shares: Floats) -> Ints:
    if not shares.size:
        return np.full(len(shares), NO_ANSWER)
    return np.where(shares.any(axis=1), shares.argmax(axis=1), NO_ANSWER)


def affordable_by_scanning(lessons: Lessons) -> int:
    """`Model.affordable`, for one that goes through all its lessons for each state."""
    microseconds = 300 + len(lessons.cases.columns) * (10 + len(lessons) / 750)
    return max(int(1.5e6 / microseconds), 100)


class Model(ABC):
    """A trained learner. It never changes: teaching it more gives another model."""

    lessons: Lessons

    @abstractmethod
    def decide(self, state: State) -> Evidence:
        """Rank the actions for a flat state."""

    @abstractmethod
    def reinforced(self, lessons: Lessons) -> "Model":
        """Count the pairs appended to this model's lessons. Only a correction moves a split or a weight."""

    def choose(self, cases: Cases) -> Ints:
        """The code of the first action that `decide` ranks, for every row."""
        feature = self.lessons.cases.action.feature
        chosen = (self.decide(cases.state(row)).action for row in range(len(cases)))
        return np.fromiter(map(feature.code, chosen), np.int32, len(cases))

    def shares(self, cases: Cases) -> Floats:
        """The scores that `decide` gives, by row and action code."""
        rows = [self.lessons.by_code(self.decide(cases.state(row)).ranked) for row in range(len(cases))]
        return np.reshape(rows, (len(cases), len(self.lessons.cases.actions)))

    def groups(self, cases: Cases) -> Ints:
        """A number for every row. Rows with the same number are sure to get the same ranking."""
        return np.arange(len(cases))

    def warm_up(self) -> None:
        """Work out now what it would otherwise put off until a game is waiting."""
        self.decide({})

    def swayed_in(self, reinforced: "Model") -> Mask:
        """The lessons in whose states it may put the actions in another order, once reinforced."""
        return np.ones(len(self.lessons), bool)

    def swayed_where(self, reinforced: "Model") -> list[Conditions]:
        """As `swayed_in`, for any states: it keeps its order of the actions wherever none of these holds."""
        return [()]

    @property
    def affordable(self) -> int:
        """About how many states it can be asked for while a designer waits."""
        return 20_000
