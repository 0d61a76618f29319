"""Soni's equalising: rare actions count for more, so that a learner does not drown them."""

import numpy as np

from mimica.data.decision import Audience
from mimica.data.schema import Floats, Ints
from mimica.data.values import Label
from mimica.data.wording import rounded
from mimica.learners.base import TrainingSet

UP_TO = 0.75
"""Of the commonest action's pairs."""


def boosts(training: TrainingSet, strength: float) -> Floats:
    """How many times each action's pairs count. Half strength is the square root of the thesis's."""
    totals = training.pairs.action_totals
    times: Floats = np.where(totals > 0, np.maximum(UP_TO * totals.max(initial=0) / np.maximum(totals, 1), 1), 1.0)
    return times**strength


def extended(boost: Floats, training: TrainingSet) -> Floats:
    """An action that only reinforcement pairs have counts once."""
    return np.pad(boost, (0, len(training.pairs.actions) - len(boost)), constant_values=1.0)


def repeated(action: Ints, boost: Floats) -> Ints:
    """Every row, and then each rare action's rows again, in turn, until there are enough."""
    rows = [np.arange(len(action))]
    for code in np.flatnonzero(boost > 1).tolist():
        own = np.flatnonzero(action == code)
        rows.append(np.resize(own, round(len(own) * boost[code]) - len(own)))
    return np.concatenate(rows)


def boost_words(boost: Floats, training: TrainingSet, action: str, label: Label, voice: Audience) -> str:
    """A sentence to add, or nothing."""
    times = round(float(boost[training.pairs.action.feature.code(action)]), 1)
    counts = "it is counted" if voice.plain else "equalising counts it"
    return f" {label(action)} is rare, so {counts} {rounded(times)} times." if times > 1 else ""
