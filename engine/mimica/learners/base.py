"""The interfaces of a learner: `TrainingSet` in, `Model` out, and the `Learner` that declares it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mimica.data.conditions import Conditions
from mimica.data.decision import Evidence, Ranked
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import MISSING, Floats, Ints, Mask
from mimica.data.settings import Settings
from mimica.data.values import State
from mimica.util.errors import Progress

NOTHING_LEARNED = "It has not learned anything yet: it has been trained on no pairs."

CORRECTION_WEIGHT = 8
"""How many pairs a correction counts as in growing a tree or training a network. As one, it would pass for a slip."""
NO_ANSWER = MISSING
"""The action code of a row for which a model has no answer."""
MAX_COPIED_VALUES = 1_000_000
"""With this many values or more, a training set that leaves some pairs out is a view of the recording."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The pairs that teach, each with its row in the session and its stretch."""

    pairs: PairTable
    row: Ints
    stretch: Ints
    _usual_contexts: dict[str, str | None] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(pairs: PairTable, ignore: Collection[str] = (), among: Mask | bool = True) -> "TrainingSet":
        rows, seen = np.flatnonzero(pairs.teaches() & among), pairs.without(ignore)
        if len(rows) == len(pairs):
            return TrainingSet(seen, rows, pairs.stretch_start)
        is_small = len(rows) * len(seen.columns) < MAX_COPIED_VALUES
        return TrainingSet(seen.take(rows) if is_small else seen.take_view(rows), rows, pairs.stretch_start[rows])

    def plus(self, extra: PairTable, first_row: int) -> "TrainingSet":
        """Append those of some reinforcement pairs that teach. Every existing code keeps its meaning."""
        if not len(places := np.flatnonzero(extra.teaches())):
            return self
        rows = first_row + places
        pairs = self.pairs.concat_view(extra.take(places).with_features(self.pairs.features))
        return TrainingSet(pairs, np.concatenate([self.row, rows]), np.concatenate([self.stretch, rows]))

    def with_rows_moved(self, first: int, to: int) -> "TrainingSet":
        """The same pairs, with the rows from `first` on numbered from `to` on."""
        if first == to:
            return self
        shift = (self.row >= first) * (to - first)
        return TrainingSet(self.pairs, self.row + shift, self.stretch + shift)

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def reinforcement(self) -> Mask:
        return self.pairs.marked(Mark.REINFORCEMENT)

    @cached_property
    def played_totals(self) -> Ints:
        """The number of pairs of each action, without the reinforcement pairs."""
        return np.bincount(self.pairs.action.data[~self.reinforcement], minlength=len(self.pairs.actions))

    @cached_property
    def typical(self) -> list[float]:
        """For an axis: the median number of each range, which a learner that only ranks ranges answers with."""
        axis, action = self.pairs.axis, self.pairs.action
        assert axis
        typical = []
        for code in range(len(axis.range_words)):
            own = action.numbers[action.data == code]
            median = axis.rounded(float(np.quantile(own, 0.5, method="lower"))) if len(own) else None
            typical.append(median if median is not None and axis.range_of(median) == code else axis.middle(code))
        return typical

    def amount_for(self, action: str, evidence: Evidence) -> float:
        """For an axis: the learner's number for one of its ranges."""
        is_own = action == evidence.action and evidence.amount is not None
        return evidence.amount or 0.0 if is_own else self.typical[self.pairs.action.feature.code(action)]

    def rows_with(self, action: str, among: Ints) -> Ints:
        """The session's rows for those of these training rows that have an action."""
        rows: Ints = self.row[among[self.pairs.action.data[among] == self.pairs.action.feature.code(action)]]
        return rows

    def context(self, action: str, among: Ints | None = None) -> str | None:
        """The commonest context of an action in these training rows, or where they give none, in all."""
        if not self.pairs.context.feature.values:
            return None
        if among is not None and (found := self._commonest_context(action, among)):
            return found
        if action not in self._usual_contexts:
            self._usual_contexts[action] = self._commonest_context(action, slice(None))
        return self._usual_contexts[action]

    def _commonest_context(self, action: str, among: Ints | slice) -> str | None:
        actions, contexts = self.pairs.action.take(among), self.pairs.context.take(among)
        codes = contexts.data[(actions.data == actions.feature.code(action)) & ~contexts.missing()]
        return contexts.feature.values[np.bincount(codes).argmax()] if len(codes) else None

    def ranking(self, order: Ints, scores: Floats) -> tuple[Ranked, ...]:
        """Name the actions in `order`, leaving out any that nobody taught."""
        actions, totals, shares = self.pairs.actions, self.pairs.action_totals.tolist(), scores.astype(float).tolist()
        return tuple([Ranked(actions[a], shares[a]) for a in order.tolist() if totals[a]])

    def by_code(self, ranked: Sequence[Ranked]) -> Floats:
        shares = np.zeros(len(self.pairs.actions))
        shares[[self.pairs.action.feature.code(action) for action, _ in ranked]] = [score for _, score in ranked]
        return shares


def repeats_of_corrections(pairs: PairTable) -> Ints:
    """The rows to add, so that each correction is there `CORRECTION_WEIGHT` times."""
    return np.flatnonzero(pairs.marked(Mark.CORRECTION)).repeat(CORRECTION_WEIGHT - 1)


def cache_key(pairs: PairTable) -> Hashable:
    """A cache key that is equal for the same few pairs in the same codes."""
    codes = tuple((len(column.feature.values), column.data.tobytes()) for column in (pairs.action, *pairs.columns))
    return codes, None if pairs.action.amounts is None else pairs.action.amounts.tobytes()


def first_choices(shares: Floats) -> Ints:
    if not shares.size:
        return np.full(len(shares), NO_ANSWER)
    return np.where(shares.any(axis=1), shares.argmax(axis=1), NO_ANSWER)


def scan_row_budget(training: TrainingSet) -> int:
    """`Model.row_budget` for a model that scans its whole training set for each state."""
    microseconds = 300 + len(training.pairs.columns) * (10 + len(training) / 750)
    return max(int(1.5e6 / microseconds), 100)


class Model(ABC):
    """A trained learner. It never changes: teaching it more gives another model."""

    training: TrainingSet

    @abstractmethod
    def decide(self, state: State) -> Evidence:
        """Rank the actions for a flat state."""

    @abstractmethod
    def reinforced(self, training: TrainingSet) -> "Model":
        """A model that also counts the pairs added to its training set. Only a correction moves a split or weight."""

    def choose(self, pairs: PairTable) -> Ints:
        """The code of the first action that `decide` ranks, for every row."""
        feature = self.training.pairs.action.feature
        chosen = (self.decide(pairs.state(row)).action for row in range(len(pairs)))
        return np.fromiter(map(feature.code, chosen), np.int32, len(pairs))

    def choose_amounts(self, pairs: PairTable) -> tuple[Ints, Floats]:
        """For an axis: `choose`, and the number for every row."""
        codes = self.choose(pairs)
        return codes, np.array([*self.training.typical, np.nan])[codes]

    def shares(self, pairs: PairTable) -> Floats:
        """The scores that `decide` gives, by row and action code."""
        rows = [self.training.by_code(self.decide(pairs.state(row)).ranked) for row in range(len(pairs))]
        return np.reshape(rows, (len(pairs), len(self.training.pairs.actions)))

    def groups(self, pairs: PairTable) -> Ints:
        """A number for every row. Rows with the same number are sure to get the same ranking."""
        return np.arange(len(pairs))

    def warm_up(self) -> None:
        """Fill the caches that would otherwise be filled while a game is waiting."""
        self.decide({})

    def affected_rows(self, reinforced: "Model") -> Mask:
        """The training rows in whose states the reinforced model may order the actions differently."""
        return np.ones(len(self.training), bool)

    def affected_regions(self, reinforced: "Model") -> list[Conditions]:
        """As `affected_rows`, for any states: the order of the actions is kept wherever none of these holds."""
        return [()]

    @property
    def row_budget(self) -> int:
        """About how many states it can be asked for while a designer waits."""
        return 20_000


@dataclass(frozen=True)
class Learner:
    """Everything that the rest of Mimic needs to know about one learner. List its module in `learners.MODULES`."""

    name: str
    """What `--learner` and a game's `ask` call it."""
    title: str
    fit: Callable[[TrainingSet, Settings, Progress], Model] | None
    """A module-level function, since models cross between processes. Only `auto` has none: it uses the others'."""
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that `fit` reads, besides the preset. A change to any other keeps the fitted model."""
    method: str = "by a method of its own"
    """Completes "It chooses …" in the report."""
    always_trained: bool = False
    """Whether it is quick enough to fit at every training. Any other is fitted when it is first used."""
    adjust_settings: Callable[[Settings], Settings] | None = None
    """Gives the settings that it acts with, from the designer's."""
    habits_from: str | None = None
    """The learner whose mistakes its habits are learned from, if not its own."""
    stand_in: str | None = None
    """The learner that answers games until this one is trained, where that would hold up a host's start."""
    short_title: str = ""
    in_a_sentence: str = ""
    """These two name it in a table of votes and in a sentence. Only a learner that `auto` may choose needs them."""
