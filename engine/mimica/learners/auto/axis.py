"""Choosing the learner for an axis: the one whose numbers are nearest to the player's on later play."""

import numpy as np

from mimica.data.derived import derived_among
from mimica.data.pair_table import PairTable
from mimica.data.settings import Settings
from mimica.data.wording import rounded
from mimica.learners.auto.choice import CANDIDATES, Choice, Recipe
from mimica.learners.base import TrainingSet
from mimica.util.errors import Progress

TRAINED_SHARES, TESTED_SHARE = (0.55, 0.7, 0.85), 0.15
MANY_NEIGHBOURS = 15
MARGIN = 0.03
"""The share of the error that a later recipe must save, since the earlier ones are easier to read."""


def choose_for_axis(pairs: PairTable, settings: Settings, progress: Progress) -> Choice:
    """Try the learners that give a number of their own. None sees its own last answer, which it would only repeat."""
    recipes = [Recipe(("tree",), settings), Recipe(("knn",), settings)]
    recipes.append(recipes[-1].but(k=MANY_NEIGHBOURS))
    errors = [_errors(recipe, pairs, progress) for recipe in recipes]
    best, least, steps = recipes[0], float(errors[0].mean()), list[str]()
    for recipe, own in zip(recipes, errors, strict=True):
        name = f"{recipe.settings.k} neighbours" if "knn" in recipe.learners else "The tree"
        steps.append(f"{name}: {rounded(float(own.mean()))}.")
        if own.mean() < (1 - MARGIN) * least:
            best, least = recipe, float(own.mean())
    lead = f"It tried each on {len(errors[0]):,} pairs that it had not been trained on. Its mean error there was:"
    return Choice(best, len(pairs), len(errors[0]), derived_among(settings.derive, pairs.by_name), (lead, *steps))


def _errors(recipe: Recipe, pairs: PairTable, progress: Progress) -> np.ndarray:
    fit, errors = CANDIDATES[recipe.learners[0]].fit, []
    assert fit
    for share in TRAINED_SHARES:
        progress("Choosing a learner", share)
        first, end = (round(each * len(pairs)) for each in (share, share + TESTED_SHARE))
        later, model = (
            pairs.take(slice(first, end)),
            fit(TrainingSet.of(pairs.take(slice(first))), recipe.settings, progress),
        )
        errors.append(np.abs(model.choose_amounts(later)[1] - later.action.numbers))
    return np.concatenate(errors)
