"""Nearest neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from mimica.data.decision import FOR_DESIGNER, Audience, Evidence, TextTable
from mimica.data.pair_table import PairTable
from mimica.data.schema import Floats, Ints, Mask
from mimica.data.settings import Settings
from mimica.data.values import Label, State
from mimica.data.wording import count, listing, moment, percent, rounded
from mimica.learners.averaging import Average, amount_of, average
from mimica.learners.base import NO_ANSWER, NOTHING_LEARNED, Learner, Model, TrainingSet, scan_row_budget
from mimica.learners.distance import Distance, PaperDistance, WeightedDistance, sum_terms
from mimica.learners.equalising import boost_words, class_weights, pad_weights
from mimica.learners.prefilter import Prefilter
from mimica.learners.resemblance import Resemblance, resemblance
from mimica.util.errors import Progress, silent

QUERY_BATCH, PAIR_BATCH = 256, 2**12
MIN_TO_PREFILTER = 10_000
"""With fewer values than this in all, prefiltering takes longer than measuring every distance."""
MAX_SHORTLISTED = 2**22
"""The most candidates held at once. Where many rows tie, fewer states are searched together."""


def fit(training: TrainingSet, settings: Settings, progress: Progress = silent) -> "Neighbours":
    progress("Storing the pairs", 0)
    boost = class_weights(training, 0 if training.pairs.axis else settings.equalise or 0)
    if settings.paper:
        return Neighbours(training, PaperDistance(training.pairs), settings.k, boost, by_stretch=False, votes=False)
    distance = WeightedDistance.fit(training.pairs, progress)
    prefilter = Prefilter(distance, training) if len(training) else None
    return Neighbours(training, distance, settings.k, boost, settings.by_stretch, True, prefilter)


LEARNER = Learner(
    name="knn",
    title="Nearest neighbours",
    fit=fit,
    settings=("k", "by_stretch", "equalise"),
    method="by looking up the examples that are most like the situation",
    always_trained=True,
    # Each pair is its own nearest neighbour, so on its training set it would seem to make no mistakes.
    habits_from="tree",
    short_title="Neighbours",
    in_a_sentence="the neighbours",
)


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    """A k-nearest-neighbours model. Closer neighbours' votes count for more; without `votes`, the closest decides.

    A vote is in proportion to 1 / distance, and if any neighbour is at distance 0, only those vote. Without `votes`,
    the other neighbours' actions are ranked next, with a score of 0.
    """

    training: TrainingSet
    distance: Distance
    k: int
    boost: Floats
    by_stretch: bool
    votes: bool
    prefilter: Prefilter | None = None
    """Covers the rows that it was fitted on. Without one, every distance is measured."""

    def _candidates(self, state: State) -> tuple[Ints, Floats]:
        """Training rows with their squared distances. They include the neighbours, and each action's closest."""
        if self.prefilter is None or len(self.training) * len(self.training.pairs.columns) < MIN_TO_PREFILTER:
            return np.arange(len(self.training)), self.distance.squared(state)
        assert isinstance(self.distance, WeightedDistance)
        query = self.distance.of_state(state)
        rows = self.prefilter.for_one(query, max(self.k, 2), self.by_stretch)
        return self._measured(query, np.zeros(len(rows), int), rows)[1:]

    def _measured(self, queries: Floats, query: Ints, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Add the reinforcement pairs that came after the prefilter to a shortlist, and measure them all."""
        distance = self.distance
        assert self.prefilter and isinstance(distance, WeightedDistance)
        if len(later := np.arange(len(self.prefilter), len(self.training))):
            query = np.append(query, np.arange(queries.shape[1]).repeat(len(later)))
            rows = np.append(rows, np.tile(later, queries.shape[1]))
        parts = (slice(start, start + PAIR_BATCH) for start in range(0, len(query), PAIR_BATCH))
        terms = (distance.between(queries.take(query[part], axis=1), distance.of_rows(rows[part])) for part in parts)
        return query, rows, np.concatenate(list(map(sum_terms, terms)))

    def _closest_first(self, rows: Ints, squared: Floats, query: Ints) -> Ints:
        """Sort by query, the closest first. A tie goes to the newest reinforcement pair, then the first played."""
        order = np.lexsort((np.where(self.training.reinforcement[rows], -1 - rows, rows), squared, query))
        if not self.by_stretch:
            return order
        stretches = self.training.stretch[rows[order]] + query[order] * (self.training.row[-1] + 1)
        return order[np.sort(np.unique(stretches, return_index=True)[1])]

    def decide(self, state: State) -> "NeighbourEvidence":
        if not len(self.training):
            return NeighbourEvidence((), self, state, np.array([], int), np.array([]), np.array([]))
        rows, squared = self._candidates(state)
        action, n_actions = self.training.pairs.action.data[rows], len(self.training.pairs.actions)
        close = np.arange(len(rows))
        if not self.by_stretch and len(close) > self.k:
            close = np.flatnonzero(squared <= np.partition(squared, self.k - 1)[self.k - 1])
        near = close[self._closest_first(rows[close], squared[close], np.zeros_like(close))[: self.k]]
        distances = np.sqrt(squared[near])
        votes = self._votes(distances, action[near])
        if self.training.pairs.axis:
            found = average(self.training, rows[near], votes)
            return AxisNeighbourEvidence(found.ranked, self, state, rows[near], distances, found.weights, found)
        scores = np.bincount(action[near], votes, minlength=n_actions).astype(float)
        # Equal scores go to the nearer neighbour, and actions with none to their own closest pair.
        first_place, closest = np.full(n_actions, len(near)), np.full(n_actions, np.inf)
        np.minimum.at(first_place, action[near], np.arange(len(near)))
        np.minimum.at(closest, action, squared)
        order = np.lexsort((closest, first_place, -scores))
        if not self.votes:
            order = order[first_place[order] < len(near)]
        return NeighbourEvidence(self.training.ranking(order, scores), self, state, rows[near], distances, votes)

    def _votes(self, distances: Floats, actions: Ints) -> Floats:
        if not self.votes:
            votes = (np.arange(len(distances)) == 0).astype(float)
        else:
            votes = (distances == 0 if distances[0] == 0 else distances[0] / distances) * self.boost[actions]
        # Added in order, as a shipped runtime does, so that both see the same ties.
        shares: Floats = votes / votes.cumsum()[-1]
        return shares

    def _neighbour_votes(self, pairs: PairTable) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each row: its neighbours' training rows, their actions and their votes."""
        assert self.prefilter and isinstance(self.distance, WeightedDistance)
        action, pairs = self.training.pairs.action.data, pairs.with_features(self.training.pairs.features)
        start, size = 0, min(max(MAX_SHORTLISTED // len(self.training), 2), QUERY_BATCH)
        while start < len(pairs):
            queries = self.distance.of_rows(slice(start, start + size), pairs)
            query, rows, squared = self._measured(queries, *self.prefilter.for_many(queries, self.k, self.by_stretch))
            start, size = start + size, min(max(size * MAX_SHORTLISTED // 16 // len(query), 2), QUERY_BATCH)
            order = self._closest_first(rows, squared, query)
            actions, distances = action[rows[order]], np.sqrt(squared[order])
            for first, end in pairwise(np.searchsorted(query[order], np.arange(queries.shape[1] + 1)).tolist()):
                near = slice(first, min(first + self.k, end))
                yield rows[order[near]], actions[near], self._votes(distances[near], actions[near])

    def shares(self, pairs: PairTable) -> Floats:
        if self.prefilter is None or self.training.pairs.axis or not len(pairs):
            return super().shares(pairs)
        return np.array([np.bincount(own, votes, len(self.boost)) for _, own, votes in self._neighbour_votes(pairs)])

    def choose_amounts(self, pairs: PairTable) -> tuple[Ints, Floats]:
        axis = self.training.pairs.axis
        assert axis
        if self.prefilter is None or not len(pairs):
            amounts = np.array([self.decide(pairs.state(row)).amount for row in range(len(pairs))], float)
        else:
            amounts = np.array(
                [amount_of(self.training, rows, votes)[0] for rows, _, votes in self._neighbour_votes(pairs)]
            )
        return np.where(np.isnan(amounts), NO_ANSWER, axis.ranges_of(amounts)), amounts

    def choose(self, pairs: PairTable) -> Ints:
        if self.training.pairs.axis:
            return self.choose_amounts(pairs)[0]
        if self.prefilter is None or not len(pairs):
            return super().choose(pairs)
        return np.array(
            [
                actions[np.bincount(actions, votes)[actions].argmax()]
                for _, actions, votes in self._neighbour_votes(pairs)
            ]
        )

    def warm_up(self) -> None:
        self.decide(self.training.pairs.state(0) if len(self.training) else {})

    @property
    def row_budget(self) -> int:
        return scan_row_budget(self.training)

    def reinforced(self, training: TrainingSet) -> "Neighbours":
        distance, boost = self.distance.over(training.pairs), pad_weights(self.boost, training)
        return replace(self, training=training, distance=distance, boost=boost)


@dataclass(frozen=True, eq=False)
class NeighbourEvidence(Evidence):
    """The neighbours behind one ranking, with their distances and votes."""

    model: Neighbours
    state: State
    indices: Ints
    """The neighbours' rows in the model's training set, closest first."""
    distances: Floats
    votes: Floats

    @property
    def rows(self) -> list[int]:
        rows: list[int] = self.model.training.row[self.indices].tolist()
        return rows

    @property
    def actions(self) -> list[str]:
        return [self.model.training.pairs.action_at(row) for row in self.indices.tolist()]

    @cached_property
    def shares(self) -> Floats:
        """Each feature's part of each neighbour's distance."""
        return self.model.distance.shares(self.state, self.indices)

    @cached_property
    def resemblance(self) -> Resemblance:
        return resemblance(self.model.distance, self.state, self.indices)

    def top_facts(self) -> list[str]:
        return [each.words for each in self.resemblance.shared[:5]]

    def _shared_words(self) -> str:
        """A sentence on what makes the neighbours close, with a space before it. Blank if nothing stands out."""
        if not (shared := self.resemblance.shared[:2]):
            return ""
        which = "them" if all(each.neighbours == len(self.indices) for each in shared) else "most of them"
        return f" In {which}, as here, {listing([each.words for each in shared])}."

    def top_features(self) -> list[str]:
        """The features that make the neighbours close, or if none stands out, those that weigh most in a distance."""
        if shared := self.resemblance.shared:
            return [each.feature for each in shared[:5]]
        distance = self.model.distance
        weights = distance.weights if isinstance(distance, WeightedDistance) else self.shares.sum(axis=0)
        columns = self.model.training.pairs.columns
        return [columns[place].name for place in np.argsort(-weights, kind="stable")[:5] if weights[place]]

    def context(self, action: str) -> str | None:
        return self.model.training.context(action, self.indices)

    def supporting_rows(self, action: str) -> Ints:
        """Every row of the neighbours' stretches, since if a neighbour were gone the next would take its place."""
        training = self.model.training
        return training.rows_with(action, np.flatnonzero(np.isin(training.stretch, training.stretch[self.indices])))

    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        if self.action is None:
            return NOTHING_LEARNED
        boosted = boost_words(self.model.boost, self.model.training, self.action, label, audience)
        return self._reason(label(str(self.action)), audience) + boosted * self.model.votes

    def _reason(self, action: str, audience: Audience) -> str:
        agrees = np.array([chosen == self.action for chosen in self.actions])
        taught = self.model.training.reinforcement[self.indices]
        if not self.model.votes:
            teacher = "a correction says" if audience.plain else "one of your verdicts says"
            source = f"{teacher} so" if taught[0] else f"the player chose {action}"
            closest = f"Because {source} in the closest {audience.state} it knows."
            return closest if audience.plain else f"{closest} The others do not vote."
        same = self.distances == 0
        if same.any():
            where = "this very {}" if self._are_this_state(same) else "a {} it cannot tell from this one"
            sources = self._who_says_so(action, agrees & same, taught, audience)
            found, others = f"{sources} in {where.format(audience.state)}", ~same
            if (same & ~agrees).any():
                found += f", {(same & agrees).sum()} of {count(int(same.sum()), 'time')}"
            if not others.any():
                return f"Because {found}."
            n, of = int((agrees & others).sum()), int(others.sum())
            if of == 1:
                return f"Because {found}. The next closest moment {'agrees' if n else 'differs'}."
            return f"Because {found}. Of the {of} next closest moments, {n or 'none'} agree{'s' * (n < 2)}."
        sources = self._who_says_so(action, agrees, taught, audience)
        found = f"{sources} in {agrees.sum()} of the {len(agrees)} most similar moments"
        if 2 * agrees.sum() <= len(agrees):
            found += ", and closer moments count for more"
        return f"Because {found}.{self._shared_words()}"

    def _are_this_state(self, which: Mask) -> bool:
        """Whether these neighbours equal the state. Distance 0 is not enough: a constant feature has no weight."""
        pairs = self.model.training.pairs
        state = pairs.coerce_state({name: self.state.get(name) for name in pairs.by_name})
        return all(pairs.state(row) == state for row in self.indices[which].tolist())

    @staticmethod
    def _who_says_so(action: str, agreeing: Mask, taught: Mask, audience: Audience) -> str:
        if not (agreeing & taught).any():
            return f"the player chose {action}"
        if audience.plain:
            return "the player and the designer say so" if (agreeing & ~taught).any() else "the designer said so"
        return "the player and your verdicts say so" if (agreeing & ~taught).any() else "your verdicts say so"

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        found = zip(self.rows, self.actions, self.distances.tolist(), strict=True)
        rows = [
            (str(pairs.number(row)), moment(pairs, row), label(action), rounded(distance))
            for row, action, distance in found
        ]
        return TextTable(("Row", "When", "Action", "Distance"), rows, self._notes())

    def _notes(self) -> list[str]:
        (shared, differences), total = self.resemblance, len(self.indices)
        return [
            *(
                f"Shared by {each.neighbours} of {total}: {each.words} (true of {percent(each.common)} of all pairs)"
                for each in shared[:3]
            ),
            *(f"Differs: {each.words} ({percent(each.share)} of the distance)" for each in differences[:3]),
        ]

    def as_json(self) -> dict[str, Any]:
        names = [column.name for column in self.model.training.pairs.columns]
        neighbours = [
            {
                "row": row,
                "action": action,
                "distance": float(self.distances[place]),
                "vote": float(self.votes[place]),
                "reinforcement": bool(self.model.training.reinforcement[self.indices[place]]),
                "shares": {n: s for n, s in zip(names, self.shares[place].tolist(), strict=True) if s},
            }
            for place, (row, action) in enumerate(zip(self.rows, self.actions, strict=True))
        ]
        compared = {key: [each._asdict() for each in found] for key, found in self.resemblance._asdict().items()}
        return super().as_json() | {"neighbours": neighbours} | compared


@dataclass(frozen=True, eq=False)
class AxisNeighbourEvidence(NeighbourEvidence):
    """The neighbours behind one number, which is the sum of each one's value times its vote."""

    average: Average

    @property
    def amount(self) -> float:
        return self.average.amount

    @property
    def tied(self) -> list[str]:
        return []

    def supporting_rows(self, action: str) -> Ints:
        training = self.model.training
        if action != self.action:
            return super().supporting_rows(action)
        return training.row[np.isin(training.stretch, training.stretch[self.indices[self.votes > 0]])]

    def _reason(self, action: str, audience: Audience) -> str:
        found, counted = self.average, self.votes > 0
        taught = self.model.training.reinforcement[self.indices[counted]]
        who = audience.you if taught.all() else f"the player and {audience.you}" if taught.any() else "the player"
        among = f"{counted.sum()} of the {len(counted)} most similar moments"
        if not self.model.votes:
            return f"Because {who} gave {found.amount_words} in the closest {audience.state} it knows."
        if self.distances[0] == 0 and found.is_one_value:
            same = int((self.distances == 0).sum())
            where = f"a {audience.state} it cannot tell from this one"
            times = f", {counted.sum()} of {count(same, 'time')}" * bool(counted.sum() < same)
            return f"Because {who} gave {found.amount_words} in {where}{times}."
        shared = self._shared_words()
        if found.is_one_value:
            closeness = 1 / self.distances
            rest = " once those far from it are left out" * bool(2 * closeness[counted].sum() <= closeness.sum())
            return f"Because {who} gave {found.amount_words} in {among}, which have most of the weight{rest}.{shared}"
        left_out = "" if counted.all() or not self.distances[0] else " The others were far off, and are left out."
        average = f"{found.amount_words} is their average, with closer moments counting for more."
        return f"Because {who} gave {found.span_words} in {among}.{shared} {average}{left_out}"

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        found = zip(self.rows, self.average.values.tolist(), self.votes.tolist(), self.distances.tolist(), strict=True)
        rows = [
            (str(pairs.number(row)), moment(pairs, row), rounded(own), percent(vote), rounded(gap))
            for row, own, vote, gap in found
        ]
        return TextTable(("Row", "When", "Value", "Weight", "Distance"), rows, self._notes())

    def as_json(self) -> dict[str, Any]:
        shown = super().as_json()
        for entry, value in zip(shown["neighbours"], self.average.values.tolist(), strict=True):
            entry |= {"value": value, "weight": entry["vote"]}
        return shown
