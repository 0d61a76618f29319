"""Choosing the learner for an axis: the one whose numbers are nearest to the player's on later play."""

import numpy as np

from mimica.data.derived import derived_among, with_derived
from mimica.data.pair_table import PairTable
from mimica.data.settings import Settings
from mimica.data.wording import rounded
from mimica.learners.auto.choice import CANDIDATES, Choice, Recipe
from mimica.learners.base import TrainingSet
from mimica.learners.tuning import Tuning, tune
from mimica.util.errors import Progress

TRAINED_SHARES, TESTED_SHARE = (0.55, 0.7, 0.85), 0.15
MANY_NEIGHBOURS = 15
MARGIN = 0.03
"""The share of the error that a later recipe must save, since the earlier ones are easier to read."""


def choose_for_axis(pairs: PairTable, settings: Settings, progress: Progress) -> Choice:
    """Try the learners that give a number of their own. None sees its own last answer, which it would only repeat."""
    recipes = [Recipe(("tree",), settings), Recipe(("knn",), settings)]
    recipes.append(recipes[-1].but(k=MANY_NEIGHBOURS))
    tuning = tune(pairs, progress) if settings.sums and not settings.paper else Tuning()
    errors = np.hstack([_errors(recipes, pairs, tuning, share, progress) for share in TRAINED_SHARES])
    best, least, steps = recipes[0], float(errors[0].mean()), list[str]()
    for recipe, own in zip(recipes, errors, strict=True):
        name = f"{recipe.settings.k} neighbours" if "knn" in recipe.learners else "The tree"
        steps.append(f"{name}: {rounded(float(own.mean()))}.")
        if own.mean() < (1 - MARGIN) * least:
            best, least = recipe, float(own.mean())
    lead = f"It tried each on {len(errors[0]):,} pairs that it had not been trained on. On average, each was off by:"
    return Choice(best, len(pairs), len(errors[0]), derived_among(settings.derive, pairs.by_name), (lead, *steps))


def _errors(recipes: list[Recipe], pairs: PairTable, tuning: Tuning, share: float, progress: Progress) -> np.ndarray:
    """By recipe: its error at each pair that comes soon after a share of the play, when it is trained on that."""
    progress("Choosing a learner", share)
    first, end = (round(each * len(pairs)) for each in (share, share + TESTED_SHARE))
    pairs = with_derived(pairs.take(slice(end)), tuning.refitted(pairs.take(slice(first))).sums, str)
    training, later, errors = TrainingSet.of(pairs.take(slice(first))), pairs.take(slice(first, None)), []
    for recipe in recipes:
        fit = CANDIDATES[recipe.learners[0]].fit
        assert fit
        errors.append(np.abs(fit(training, recipe.settings, progress).choose_amounts(later)[1] - later.action.numbers))
    return np.array(errors)
