"""Naive Bayes.

An action's score is its share of the exponentiated totals, among the actions that are returned. Smoothing is added to
each value's count, and not to the prior. A missing value adds no term, and by default nor does a category that was
never seen. A number with no more than `BINS` different values gets a bin for each.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mimica.data.bins import bin_bounds, bin_indices, count_table, quantile_cuts
from mimica.data.conditions import Range, exactly
from mimica.data.decision import FOR_DESIGNER, Audience, Evidence, TextTable
from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Feature, Floats, Ints, Mask
from mimica.data.settings import Settings
from mimica.data.switches import Switches
from mimica.data.values import Label, State, Value
from mimica.data.wording import condition_words, listing, percent, signed
from mimica.learners.base import NO_ANSWER, NOTHING_LEARNED, Learner, Model, TrainingSet, scan_row_budget
from mimica.learners.bayes_reasons import PRIOR, Reason, figures, fold
from mimica.learners.equalising import boost_words, class_weights, pad_weights
from mimica.learners.feature_groups import FeatureGroups, Group
from mimica.util.errors import Progress, silent

BINS = 10
PAPER_RANKS = 5
REASONS_PRINTED = 8


def fit(training: TrainingSet, settings: Settings, progress: Progress = silent) -> "Bayes":
    pairs, cuts, tables = training.pairs, [], []
    for place, column in enumerate(pairs.columns):
        progress("Counting for naive Bayes", place / len(pairs.columns))
        cuts.append(quantile_cuts(column.data, BINS) if column.is_number and not settings.paper else None)
        unbinned = column.is_number and settings.paper
        tables.append(None if unbinned else count_table(column, cuts[-1], pairs.action))
    smoothing = 0.0 if settings.paper else settings.smoothing
    return Bayes(training, tuple(cuts), tuple(tables), smoothing, class_weights(training, settings.equalise or 0))


LEARNER = Learner(
    name="bayes",
    title="Naive Bayes",
    fit=fit,
    settings=("smoothing", "equalise"),
    method="by weighing how typical each fact is of each action",
    always_trained=True,
    short_title="Bayes",
    in_a_sentence="Bayes",
)


def _log_ratio(part: Any, whole: Any) -> Floats:
    ratio = np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
    logs: Floats = np.log(ratio, out=np.full(ratio.shape, -np.inf), where=ratio > 0)
    return logs


class _Lookup(NamedTuple):
    terms: Floats
    """The prior, and then each feature's terms by slot, from `MISSING` on. A slot with no term has zeros."""
    counted: Mask
    features: list[tuple[Feature, list[float] | None, int]]
    """Each feature with its cuts, and the row of `terms` for its slot 0."""


@dataclass(frozen=True, eq=False)
class Bayes(Model):
    """A naive Bayes model over binned features."""

    training: TrainingSet
    cuts: tuple[Floats | None, ...]
    tables: tuple[Ints | None, ...]
    """Counts by slot and action. The paper's unbinned numbers have none, and are counted when asked."""
    smoothing: float
    boost: Floats

    @property
    def paper(self) -> bool:
        return not self.smoothing

    @cached_property
    def prior(self) -> Floats:
        totals = self.training.pairs.action_totals * self.boost
        return _log_ratio(totals, totals.sum())

    @cached_property
    def feature_groups(self) -> FeatureGroups:
        return FeatureGroups(self.training.pairs)

    @cached_property
    def _known_counts(self) -> list[Ints]:
        """For each feature, the pairs of each action in which it has a value."""
        pairs = self.training.pairs
        return [
            np.bincount(pairs.action.data[~c.missing()], minlength=len(pairs.actions))
            if table is None
            else table[:MISSING].sum(axis=0)
            for c, table in zip(pairs.columns, self.tables, strict=True)
        ]

    @cached_property
    def _terms(self) -> list[Floats]:
        """For each table, ln P(slot | action). A slot with no term is a row of NaN."""
        terms = []
        for table, known in zip(self.tables, self._known_counts, strict=True):
            if table is None:
                terms.append(np.empty(0))
                continue
            seen = table.sum(axis=1) > 0
            seen[MISSING] = False
            logs = _log_ratio(table + self.smoothing, known + self.smoothing * seen.sum())
            logs[~seen] = -np.inf if self.paper and seen.any() else np.nan
            # Two rows close the table: one for values never seen, and one for `MISSING`.
            terms.append(np.vstack([logs, np.full(len(known), np.nan)]))
        return terms

    @cached_property
    def _lookup(self) -> "_Lookup":
        """One table for all features, so that a state's terms are taken in one step."""
        blocks = [
            np.full((1, len(self.prior)), np.nan) if array.ndim < 2 else np.roll(array, 1, axis=0)
            for array in self._terms
        ]
        firsts = np.cumsum([2, *map(len, blocks)]).tolist()
        cuts = (None if array is None else array.tolist() for array in self.cuts)
        terms = np.vstack([self.prior, *blocks])
        counted = np.logical_not(np.isnan(terms).any(axis=1))
        terms[~counted] = 0.0
        return _Lookup(terms, counted, list(zip(self.training.pairs.features, cuts, firsts, strict=False)))

    def slot(self, place: int, value: Value) -> int:
        if (cuts := self.cuts[place]) is not None and isinstance(value, float):
            return int(np.searchsorted(cuts, value, side="right"))
        return self.training.pairs.columns[place].feature.code(value)

    def _unbinned_term(self, place: int, value: float) -> Floats:
        pairs = self.training.pairs
        equal = pairs.action.data[pairs.columns[place].data == value]
        return _log_ratio(np.bincount(equal, minlength=len(pairs.actions)), self._known_counts[place])

    def slot_terms(self, place: int) -> Floats:
        """What `decide` adds, by slot and action. The last slot is for a value never seen."""
        terms: Floats = self._terms[place][:-1]
        return np.where(np.isnan(terms), 0.0, terms)

    def unbinned_terms(self, place: int) -> tuple[Floats, Ints, Floats]:
        """Each value and action that occur together, in order of value, and their term."""
        column, action = self.training.pairs.columns[place], self.training.pairs.action.data
        known = ~column.missing()
        values, codes = np.unique(column.data[known], return_inverse=True)
        cells, counts = np.unique(codes * len(self.prior) + action[known], return_counts=True)
        codes, actions = np.divmod(cells, len(self.prior))
        return values[codes], actions, _log_ratio(counts, self._known_counts[place][actions])

    def decide(self, state: State) -> "BayesEvidence":
        lookup, values, term_rows = self._lookup, [], [0]
        for feature, cuts, first in lookup.features:
            value = state.get(feature.name)
            # As `coerce` and `slot` would do, without two calls for every number.
            if cuts is None or type(value) is not float or value != value:
                value = feature.coerce(value)
            values.append(value)
            if type(value) is not float:
                term_rows.append(first + feature.code(value))
            else:
                term_rows.append(first + (MISSING if cuts is None else bisect_right(cuts, value)))
        at = np.array(term_rows)
        terms, counted = lookup.terms.take(at, axis=0), lookup.counted.take(at[1:])
        for place, value in enumerate(values) if self.paper else ():
            if isinstance(value, float) and self._known_counts[place].any():
                terms[place + 1], counted[place] = self._unbinned_term(place, value), True
        # A running sum adds in the same order as `choose`, so the two agree to the last bit.
        totals = terms.cumsum(axis=0)[-1]
        order = (-totals).argsort(kind="stable")
        order = order[: np.count_nonzero(totals > -np.inf)][: PAPER_RANKS if self.paper else None]
        shares = np.zeros(len(totals))
        if len(order):
            shares[order] = np.exp(totals[order] - totals[order[0]])
            shares /= shares.sum()
        return BayesEvidence(self.training.ranking(order, shares), self, tuple(values), terms[1:], counted, totals)

    def choose(self, pairs: PairTable) -> Ints:
        if not len(self.training):
            return np.full(len(pairs), NO_ANSWER)
        if self.paper:
            return super().choose(pairs)
        chosen: Ints = self._totals(pairs).argmax(axis=1)
        return chosen

    def shares(self, pairs: PairTable) -> Floats:
        if self.paper or not len(self.training):
            return super().shares(pairs)
        totals = self._totals(pairs)
        shares: Floats = np.exp(totals - totals.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def _totals(self, pairs: PairTable) -> Floats:
        totals = np.tile(self.prior, (len(pairs), 1))
        for place, column in enumerate(pairs.with_features(self.training.pairs.features).columns):
            terms = np.nan_to_num(self._terms[place])
            totals += terms[np.minimum(bin_indices(column, self.cuts[place]), len(terms) - 1)]
        return totals

    @property
    def row_budget(self) -> int:
        return scan_row_budget(self.training) if self.paper else super().row_budget

    def reinforced(self, training: TrainingSet) -> "Bayes":
        extra, tables = training.pairs.take(slice(len(self.training), None)), []
        for column, cuts, old in zip(extra.columns, self.cuts, self.tables, strict=True):
            table = None
            if old is not None:
                table = count_table(column, cuts, extra.action)
                table[: len(old) - 1, : old.shape[1]] += old[:-1]
                table[MISSING, : old.shape[1]] += old[MISSING]
            tables.append(table)
        return replace(self, training=training, tables=tuple(tables), boost=pad_weights(self.boost, training))


@dataclass(frozen=True, eq=False)
class BayesEvidence(Evidence):
    """The log-probability terms behind one ranking."""

    model: Bayes
    values: tuple[Value, ...]
    terms: Floats
    """ln P(value | action) by feature and action; 0 where the feature is not `counted`."""
    counted: Mask
    totals: Floats
    """ln prior plus the terms, by action."""

    def code(self, action: str) -> int:
        return self.model.training.pairs.action.feature.code(action)

    def clause(self, place: int) -> str:
        """What a feature's term is about, as in "gold is 120 to 159"."""
        name, value, cuts = self._name(place), self.values[place], self.model.cuts[place]
        switches = Switches(self.model.training.pairs)
        if value is None or cuts is None or not len(cuts) or (value in (0, 1) and name in switches):
            return condition_words(exactly(name, value), switches=switches)
        low, high = bin_bounds(cuts)[self.model.slot(place, value)]
        return condition_words(Range(name, low, high, closed=high == math.inf), value=value, switches=switches)

    def contrast(self, action: str, other: str) -> tuple[float, Floats]:
        """How far the prior, and each feature, favours one action over another.

        They sum to the difference of the totals. A feature that rules out both is 0.
        """
        code, other_code = self.code(action), self.code(other)
        first, second = self.terms[:, code], self.terms[:, other_code]
        contributions = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
        return float(self.model.prior[code] - self.model.prior[other_code]), contributions

    def gap(self, action: str, other: str) -> float:
        return float(self.totals[self.code(action)]) - float(self.totals[self.code(other)])

    def reasons(self, action: str, other: str) -> list[Reason]:
        """The `contrast`, with like features taken together and the largest first. They add up to the `gap`."""
        prior, terms = self.contrast(action, other)
        groups = self.model.feature_groups.split(np.where(np.isfinite(terms), terms, 0))
        barring = (tuple(np.flatnonzero(terms == side).tolist()) for side in (np.inf, -np.inf))
        reasons = [self._reason_for(group, terms) for group in (*map(Group, filter(None, barring)), *groups)]
        return sorted([*reasons, Reason(PRIOR, PRIOR, prior)], key=lambda each: -abs(each.amount))

    def _reason_for(self, group: Group, terms: Floats) -> Reason:
        (lead, *others), amount = group.places, float(terms[list(group.places)].sum())
        clause, name, more = self.clause(lead), self._name(lead), len(others)
        if not others:
            return Reason(clause, clause, amount, group.places)
        if math.isinf(amount):
            title, beside = f"{name} and {more:,} more", f"{more:,} more"
            how = "Each has a value that was never seen with one of the two actions."
        elif group.pattern:
            among = "named" if "*" in group.pattern else "among"
            title, beside = f"{group.pattern} ({more + 1:,} features)", f"{more:,} more {among} {group.pattern}"
            how = "Their names are alike."
        else:
            title, beside = f"{name} and {more:,} like it", f"{more:,} like it"
            how = f"In the recording they rise and fall with {name}, or against it, so they repeat its evidence."
        return Reason(title, f"{clause} (with {beside})", amount, group.places, how)

    def _name(self, place: int) -> str:
        return self.model.training.pairs.columns[place].name

    def _runner_up(self) -> str | None:
        """The runner-up, or the commonest of the actions that were ruled out."""
        others = [entry.action for entry in self.ranked] + list(self.model.training.pairs.action_counts())
        return next((action for action in others if action != self.action), None)

    @cached_property
    def _over_runner_up(self) -> list[Reason]:
        return [] if self.action is None or (rival := self._runner_up()) is None else self.reasons(self.action, rival)

    def _supporting(self) -> list[Reason]:
        """The strongest reasons for the first action, but for the prior."""
        return [each for each in self._over_runner_up if each.places and each.amount > 0][:5]

    def top_features(self) -> list[str]:
        return [self._name(each.places[0]) for each in self._supporting()]

    def top_facts(self) -> list[str]:
        supporting = [each for each in self._over_runner_up if each.amount > 0][:5]
        return [each.words if each.places else "it is the commoner action" for each in supporting]

    def context(self, action: str) -> str | None:
        return self.model.training.context(action)

    def supporting_rows(self, action: str) -> Ints:
        """Every pair of the action is counted. These share with the state the most of the terms that favour it."""
        training = self.model.training
        among = np.flatnonzero(training.pairs.action.data == self.code(action))
        for place in [each.places[0] for each in self._supporting()[:3]] if action == self.action else ():
            column, cuts, value = training.pairs.columns[place].take(among), self.model.cuts[place], self.values[place]
            unbinned = column.is_number and cuts is None
            same = column.data == value if unbinned else bin_indices(column, cuts) == self.model.slot(place, value)
            among = among[same] if same.any() else among
        return training.rows_with(action, among)

    def reason(self, label: Label, audience: Audience = FOR_DESIGNER) -> str:
        if not len(self.model.training):
            return NOTHING_LEARNED
        if self.action is None:
            worst = np.argsort(-np.isinf(self.terms).sum(axis=1), kind="stable")[0]
            return (
                "Every action has probability zero, so it cannot choose. The paper preset needs each exact "
                f"value to have been seen with an action, and that fails most where {self.clause(worst)}."
            )
        if (rival := self._runner_up()) is None:
            return "Because it is the only action it has seen."
        prior, supporting = self.contrast(self.action, rival)[0], self._supporting()[:3]
        # A group takes more words than a feature does.
        supporting = supporting[:2] if any(each.how for each in supporting) else supporting
        clauses = listing([each.words for each in supporting])
        verb = "goes" if len(supporting) == 1 else "go"
        if supporting and supporting[0].amount >= prior:
            reason = f"Because {clauses}, which {verb} with it more than with {label(rival)}."
        elif prior > 0:
            times, rival_times = self.model.training.played_totals[[self.code(self.action), self.code(rival)]]
            often = "the player does it" if times > rival_times else "it was taught"
            reason = f"Because {often} more often than {label(rival)}"
            reason += f", and because {clauses}." if supporting else "."
        else:
            reason = f"Nothing here tells it from {label(rival)}."
        left_out = [self._name(place) for place in np.flatnonzero(~self.counted).tolist()]
        if left_out:
            reason += f" Left out, as missing or never seen: {listing(left_out, most=3)}."
        return reason + boost_words(self.model.boost, self.model.training, self.action, label, audience)

    def table(self, label: Label, pairs: PairTable) -> TextTable:
        rows = [
            (label(action), signed(self.totals[self.code(action)]), percent(share)) for action, share in self.ranked
        ]
        return TextTable(("Action", "ln p", "Share"), rows, self._notes(label))

    def _notes(self, label: Label) -> list[str]:
        if self.action is None or (rival := self._runner_up()) is None:
            return []
        (shown, rest), gap = fold(self._over_runner_up, REASONS_PRINTED), self.gap(self.action, rival)
        lines = [(each.words, each.amount) for each in shown] + [(rest.title, rest.amount)] * bool(rest.reasons)
        written = figures([amount for _, amount in lines], gap)
        return [
            f"Why {label(self.action)} and not {label(rival)}: {signed(gap)}",
            *(f"{figure:>8}  {words}" for figure, (words, _) in zip(written, lines, strict=True)),
        ]

    def as_json(self) -> dict[str, Any]:
        counted = np.flatnonzero(self.counted).tolist()
        ranked = [
            entry._asdict()
            | {
                "log_probability": float(self.totals[code]),
                "log_prior": float(self.model.prior[code]),
                "terms": {self._name(place): float(self.terms[place, code]) for place in counted},
            }
            for entry, code in ((entry, self.code(entry.action)) for entry in self.ranked)
        ]
        taught = self.model.training.pairs.action_counts()
        reasons = [
            {"words": each.words, "amount": each.amount, "features": list(map(self._name, each.places))}
            for each in self._over_runner_up
        ]
        impossible = [action for action in taught if self.totals[self.code(action)] == -np.inf]
        return {"ranked": ranked, "impossible": impossible, "reasons": reasons}
