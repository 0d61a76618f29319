"""One answer for an axis from several recorded numbers, as a tree's leaf and the neighbours both need."""

from typing import NamedTuple

import numpy as np

from mimica.data.axes import pooled, weighted_mean
from mimica.data.decision import Ranked
from mimica.data.schema import Floats, Ints
from mimica.data.wording import exact, rounded
from mimica.learners.base import TrainingSet


class Average(NamedTuple):
    """Some training rows' numbers, and the answer that they give."""

    amount: float
    values: Floats
    weights: Floats
    """Each value's share of the answer. One that is left out, as another way of playing, has none."""
    ranked: tuple[Ranked, ...]
    """The answer's range, with the share of all that was averaged. Then the ranges of what was left out, and the rest
    by how near they are."""

    @property
    def is_one_value(self) -> bool:
        return len(np.unique(self.values[self.weights > 0])) == 1

    @property
    def span_words(self) -> str:
        """As in "from 0.2 to 0.5", of the values that count."""
        counted = self.values[self.weights > 0]
        return f"from {rounded(float(counted.min()))} to {rounded(float(counted.max()))}"

    @property
    def amount_words(self) -> str:
        return exact(self.amount)


def amount_of(training: TrainingSet, rows: Ints, weights: Floats) -> tuple[float, Floats]:
    """The answer from some training rows, and the weights of those that count towards it."""
    axis, values = training.pairs.axis, training.pairs.action.numbers[rows]
    assert axis
    kept = np.where(pooled(values, weights, axis.span), weights, 0.0)
    return axis.rounded(weighted_mean(values, kept)), kept


def average(training: TrainingSet, rows: Ints, weights: Floats) -> Average:
    pairs, (amount, kept) = training.pairs, amount_of(training, rows, weights)
    assert pairs.axis
    own, codes = pairs.axis.range_of(amount), pairs.action.data[rows]
    scores = np.bincount(np.where(kept > 0, own, codes), weights, len(pairs.actions)) / weights.sum()
    places = np.arange(len(scores))
    order = np.lexsort((np.abs(places - own), -np.bincount(codes, weights, len(scores)), -scores, places != own))
    totals = pairs.action_totals
    ranked = tuple([Ranked(pairs.actions[a], float(scores[a])) for a in order.tolist() if a == own or totals[a]])
    return Average(amount, pairs.action.numbers[rows], kept / kept.sum(), ranked)
