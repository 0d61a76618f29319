"""Nearest neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mimica.core.cases import Cases
from mimica.core.decision import Evidence, Label
from mimica.core.errors import Progress, silent
from mimica.core.rows import grouped
from mimica.core.schema import Floats, Ints
from mimica.core.settings import Settings
from mimica.core.values import State
from mimica.core.wording import count, listing
from mimica.learners.base import NOTHING_LEARNED, Lessons, Model, measurable
from mimica.learners.distance import Distance, PaperDistance, WeightedDistance
from mimica.learners.equalising import boost_words, boosts, extended

BLOCK_CELLS, FEWEST_ROWS = 4_000_000, 16
"""Many states are searched at once, this many distances at a time, if that is at least so many states."""


def fit(lessons: Lessons, settings: Settings, progress: Progress = silent) -> "Neighbours":
    progress("Storing the pairs", 0)
    boost = boosts(lessons, settings.equalise or 0)
    if settings.paper:
        return Neighbours(lessons, PaperDistance(lessons.cases), settings.k, boost, by_stretch=False, votes=False)
    distance = WeightedDistance.fit(lessons.cases, progress)
    return Neighbours(lessons, distance, settings.k, boost, settings.by_stretch, votes=True)


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    lessons: Lessons
    distance: Distance
    k: int
    boost: Floats
    by_stretch: bool
    votes: bool

    @cached_property
    def _precedence(self) -> Ints:
        """Who wins a tie: reinforcement pairs, the newest first, then play in recorded order."""
        place = np.arange(len(self.lessons))
        return np.where(self.lessons.reinforcement, -1 - place, place)

    def nearest(self, squared: Floats) -> Ints:
        """The closest lessons in order. Looks at ever more rows until they span `k` stretches."""
        looked_at = self.k * (32 if self.by_stretch else 1)
        while True:
            last = min(looked_at, len(squared)) - 1
            near = np.flatnonzero(squared <= np.partition(squared, last)[last])
            near = near[np.lexsort((self._precedence[near], squared[near]))]
            if self.by_stretch:
                near = near[np.sort(np.unique(self.lessons.stretch[near], return_index=True)[1])]
            if len(near) >= self.k or looked_at >= len(squared):
                return near[: self.k]
            looked_at *= 8

    def decide(self, state: State) -> "NeighbourEvidence":
        if not len(self.lessons):
            return NeighbourEvidence((), self, state, np.array([], int), np.array([]), np.array([]))
        squared = self.distance.squared(state)
        near = self.nearest(squared)
        distances, action = np.sqrt(squared[near]), self.lessons.cases.action.data
        votes = self._votes(distances, action[near])
        n_actions = len(self.lessons.cases.actions)
        scores = np.bincount(action[near], votes, minlength=n_actions).astype(float)
        # Equal scores go to the nearer neighbour, and actions with none to their own closest pair.
        first_place, closest = np.full(n_actions, len(near)), np.full(n_actions, np.inf)
        np.minimum.at(first_place, action[near], np.arange(len(near)))
        np.minimum.at(closest, action, squared)
        order = np.lexsort((closest, first_place, -scores))
        if not self.votes:
            order = order[first_place[order] < len(near)]
        return NeighbourEvidence(self.lessons.ranking(order, scores), self, state, near, distances, votes)

    def _votes(self, distances: Floats, actions: Ints) -> Floats:
        if not self.votes:
            votes = (np.arange(len(distances)) == 0).astype(float)
        else:
            votes = (distances == 0 if distances[0] == 0 else distances[0] / distances) * self.boost[actions]
        shares: Floats = votes / votes.sum()
        return shares

    def _found(self, cases: Cases) -> Iterator[tuple[Ints, Floats]]:
        """Each row's neighbours' actions and votes. A matrix product shortlists, and the exact distance decides."""
        assert isinstance(self.distance, WeightedDistance)
        action, size = self.lessons.cases.action.data, BLOCK_CELLS // len(self.lessons)
        group = self.lessons.stretch if self.by_stretch else np.arange(len(self.lessons))
        for start in range(0, len(cases), size):
            block = cases.take(slice(start, start + size)).conformed(self.lessons.cases.features)
            rows, lessons = shortlist(*self.distance.roughly(block), group, self.k)
            squared = self.distance.between(block, rows, lessons)
            order = np.lexsort((self._precedence[lessons], squared, rows))
            order = order[np.sort(np.unique((rows * (group.max() + 1) + group[lessons])[order], return_index=True)[1])]
            for near in grouped(order, rows):
                actions = action[lessons[near[: self.k]]]
                yield actions, self._votes(np.sqrt(squared[near[: self.k]]), actions)

    def _is_worth_a_product(self, cases: Cases) -> bool:
        return self.votes and len(cases) >= FEWEST_ROWS and 0 < len(self.lessons) <= BLOCK_CELLS // FEWEST_ROWS

    def shares(self, cases: Cases) -> Floats:
        if not self._is_worth_a_product(cases):
            return super().shares(cases)
        return np.array([np.bincount(*found, minlength=len(self.boost)) for found in self._found(cases)])

    def choose(self, cases: Cases) -> Ints:
        if not self._is_worth_a_product(cases):
            return super().choose(cases)
        return np.array(
            [actions[np.bincount(actions, votes)[actions].argmax()] for actions, votes in self._found(cases)]
        )

    @property
    def affordable(self) -> int:
        return measurable(self.lessons)

    def reinforced(self, lessons: Lessons) -> "Neighbours":
        distance, boost = self.distance.over(lessons.cases), extended(self.boost, lessons)
        return replace(self, lessons=lessons, distance=distance, boost=boost)


def shortlist(rough: Floats, slack: float, group: Ints, k: int) -> tuple[Ints, Ints]:
    """The rows and lessons that could be the closest of one of the `k` closest groups, given that much error."""
    order = np.argsort(group, kind="stable")
    starts = np.flatnonzero(np.diff(group[order], prepend=-1))
    rough = rough if (np.diff(group) >= 0).all() else rough[:, order]
    best, last = np.minimum.reduceat(rough, starts, axis=1), min(k, len(starts)) - 1
    rows, places = np.nonzero(rough <= np.partition(best, last, axis=1)[:, [last]] + slack)
    leads = rough[rows, places] <= best[rows, np.searchsorted(starts, places, side="right") - 1] + slack
    return rows[leads], order[places[leads]]


@dataclass(frozen=True, eq=False)
class NeighbourEvidence(Evidence):
    model: Neighbours
    state: State
    lessons: Ints
    """The neighbours' places among the model's lessons, closest first."""
    distances: Floats
    votes: Floats

    @property
    def rows(self) -> list[int]:
        rows: list[int] = self.model.lessons.row[self.lessons].tolist()
        return rows

    @property
    def actions(self) -> list[str]:
        return [self.model.lessons.cases.action_at(lesson) for lesson in self.lessons.tolist()]

    @cached_property
    def shares(self) -> Floats:
        """Each feature's part of each neighbour's distance."""
        return self.model.distance.shares(self.state, self.lessons)

    def mattered(self) -> list[str]:
        """The features that count for most in a distance."""
        distance = self.model.distance
        weights = distance.weights if isinstance(distance, WeightedDistance) else self.shares.sum(axis=0)
        columns = self.model.lessons.cases.columns
        return [columns[place].name for place in np.argsort(-weights, kind="stable")[:5] if weights[place]]

    def context(self, action: str) -> str | None:
        return self.model.lessons.context(action, self.lessons)

    def taught_by(self, action: str) -> Ints:
        """A neighbour stands for its whole stretch, and if it were gone the next pair there would take its place."""
        lessons = self.model.lessons
        return lessons.rows_with(action, np.flatnonzero(np.isin(lessons.stretch, lessons.stretch[self.lessons])))

    def reason(self, label: Label) -> str:
        if self.action is None:
            return NOTHING_LEARNED
        return self._reason() + boost_words(self.model.boost, self.model.lessons, self.action, label) * self.model.votes

    def _reason(self) -> str:
        agrees = np.array([action == self.action for action in self.actions])
        taught = self.model.lessons.reinforcement[self.lessons]
        if not self.model.votes:
            source = "a reinforcement pair says" if taught[0] else "the player did"
            return f"Because {source} so in the closest state it knows. The others do not vote."
        same = self.distances == 0
        if same.any():
            where = "this very state" if self._are_this_state(same) else "a state it cannot tell from this one"
            found, others = f"{self._witnesses(agrees & same, taught)} in {where}", ~same
            if (same & ~agrees).any():
                found += f", {(same & agrees).sum()} of {count(int(same.sum()), 'time')}"
            if not others.any():
                return f"Because {found}."
            also = f"also done in {n}" if (n := (agrees & others).sum()) else "done in none"
            return f"Because {found}. It was {also} of the next {count(int(others.sum()), 'closest moment')}."
        found = f"{self._witnesses(agrees, taught)} in {agrees.sum()} of the {len(agrees)} most similar moments"
        if 2 * agrees.sum() <= len(agrees):
            found += ", and closer moments count for more"
        judged = listing(self.mattered()[:3])
        return f"Because {found}." + (f" Likeness is judged mostly by {judged}." if judged else "")

    def _are_this_state(self, which: Any) -> bool:
        """A distance of 0 is not enough: a feature that never varied has no weight."""
        cases = self.model.lessons.cases
        own = cases.conform({name: self.state.get(name) for name in cases.by_name})
        return all(cases.state(lesson) == own for lesson in self.lessons[which].tolist())

    @staticmethod
    def _witnesses(agreeing: Any, taught: Any) -> str:
        if not (agreeing & taught).any():
            return "the player did so"
        return "the player and your reinforcement say so" if (agreeing & ~taught).any() else "you reinforced it"

    def as_json(self) -> dict[str, Any]:
        names = [column.name for column in self.model.lessons.cases.columns]
        neighbours = [
            {
                "row": row,
                "action": action,
                "distance": float(self.distances[place]),
                "vote": float(self.votes[place]),
                "reinforcement": bool(self.model.lessons.reinforcement[self.lessons[place]]),
                "shares": {n: s for n, s in zip(names, self.shares[place].tolist(), strict=True) if s},
            }
            for place, (row, action) in enumerate(zip(self.rows, self.actions, strict=True))
        ]
        return super().as_json() | {"neighbours": neighbours}
