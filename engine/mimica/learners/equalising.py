"""Soni's equalising: rare actions count for more, so that a learner does not drown them.

A network is shown their pairs again. The other learners weigh them more: in a leaf, in a neighbour's vote and in
Bayes's prior. Tests, bins and feature weights are still chosen on the pairs as played, since copies would pass for
evidence. The paper preset's neighbours do not vote, so nothing changes for them.
"""

import numpy as np

from mimica.data.decision import Audience
from mimica.data.schema import Floats, Ints
from mimica.data.values import Label
from mimica.data.wording import rounded
from mimica.learners.base import TrainingSet

TARGET_SHARE = 0.75
"""A rare action is weighted up to this share of the commonest action's pairs."""


def class_weights(training: TrainingSet, strength: float) -> Floats:
    """How many times each action's pairs count. Half strength is the square root of the thesis's."""
    totals = training.pairs.action_totals
    target = TARGET_SHARE * totals.max(initial=0)
    times: Floats = np.where(totals > 0, np.maximum(target / np.maximum(totals, 1), 1), 1.0)
    return times**strength


def pad_weights(boost: Floats, training: TrainingSet) -> Floats:
    """Pad the weights with 1 for each action that only reinforcement pairs have."""
    return np.pad(boost, (0, len(training.pairs.actions) - len(boost)), constant_values=1.0)


def oversample(action: Ints, boost: Floats) -> Ints:
    """Every row, and then each rare action's rows again, in turn, until there are enough."""
    rows = [np.arange(len(action))]
    for code in np.flatnonzero(boost > 1).tolist():
        of_action = np.flatnonzero(action == code)
        rows.append(np.resize(of_action, round(len(of_action) * boost[code]) - len(of_action)))
    return np.concatenate(rows)


def boost_words(boost: Floats, training: TrainingSet, action: str, label: Label, audience: Audience) -> str:
    """A sentence that says how many times a rare action counts, or nothing if it counts once."""
    times = round(float(boost[training.pairs.action.feature.code(action)]), 1)
    return (
        f" {label(action)} is rare, so each {'example' if audience.plain else 'pair'} of it counts as {rounded(times)}."
        if times > 1
        else ""
    )
