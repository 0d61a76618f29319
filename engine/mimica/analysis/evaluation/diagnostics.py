"""The slower measures: the learning curve, permutation importance, and Soni's ten-fold figure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.analysis.evaluation.holdout import HoldoutResult
from mimica.analysis.overruled import overruled
from mimica.data.derived import with_derived
from mimica.data.rows import subsample
from mimica.data.schema import Column, Feature, Kind
from mimica.learners import AUTO
from mimica.learners.scoring import Scores, actions_before, score_choices
from mimica.util.errors import Progress, silent

CURVE_SHARES = (0.125, 0.25, 0.5, 0.75)
MOST_ASKED, FEWEST_ROWS, MOST_ROWS = 30_000, 100, 2000
FOLDS, MOST_SHUFFLED = 10, 20_000


class CurvePoint(NamedTuple):
    pairs: int
    scores: Scores


class FeatureImportance(NamedTuple):
    """The permutation importance of one feature."""

    feature: str
    changed: float
    """The share of the learner's answers that change when this feature's values are shuffled."""
    lost: float
    """The accuracy that is lost by that."""


class Diagnostics(NamedTuple):
    """A result's learning curve and feature importances."""

    curve: list[CurvePoint]
    features: list[FeatureImportance]


def diagnose(result: HoldoutResult, progress: Progress = silent) -> Diagnostics:
    return Diagnostics(learning_curve(result, progress), feature_importances(result, progress))


def _step_progress(progress: Progress, stage: str, step: int, steps: int) -> Progress:
    return lambda _, done: progress(stage, step / steps)


def learning_curve(result: HoldoutResult, progress: Progress = silent) -> list[CurvePoint]:
    """Repeat the test after training on less play. `auto` keeps what it chose on all of the earlier play."""
    holdout, points = result.holdout, {}
    for step, share in enumerate(CURVE_SHARES):
        if pairs := int(holdout.teaches[: (end := int(share * holdout.first))].sum()):
            trained = holdout.trained.trained_on(holdout.pairs.take(slice(end)), keep_choice=result.learner == AUTO)
            points[pairs] = holdout.evaluate(
                result.learner, _step_progress(progress, "Trying less play", step, len(CURVE_SHARES)), trained
            )
    points[holdout.learned] = result
    return [CurvePoint(pairs, each.scores) for pairs, each in points.items()]


def feature_importances(result: HoldoutResult, progress: Progress = silent) -> list[FeatureImportance]:
    """Permutation importances, highest first, on the later play with the history that the companion made there."""
    holdout, trained = result.holdout, result.holdout.trained
    model, own = trained.model(result.learner), Column(Feature("action", Kind.CATEGORY, holdout.actions), result.played)
    states = with_derived(replace(holdout.later, action=own), trained.derived(result.learner), trained.label)
    features = model.training.pairs.features
    most = min(MOST_ASKED, 10 * model.row_budget) // max(len(features), 1)
    rows = subsample(holdout.rows - holdout.first, min(max(most, FEWEST_ROWS), MOST_ROWS))
    states, order = states.take(rows).with_features(features), np.random.default_rng(0).permutation(len(rows))
    done = holdout.later.action.take(rows).coerced(model.training.pairs.action.feature).data
    unshuffled, importances = model.choose(states), []
    for place, column in enumerate(states.columns):
        progress("Weighing the features", place / len(features))
        columns = (*states.columns[:place], column.take(order), *states.columns[place + 1 :])
        chosen = model.choose(replace(states, columns=columns))
        lost = float((unshuffled == done).mean() - (chosen == done).mean())
        importances.append(FeatureImportance(column.name, float((chosen != unshuffled).mean()), lost))
    return sorted(importances, key=lambda each: -each.changed)


def cross_validate(result: HoldoutResult, progress: Progress = silent) -> Scores:
    """Ten-fold cross-validation. It flatters: it trains on each row's neighbours, and is told the player's history."""
    holdout, learner = result.holdout, result.learner
    rows = subsample(np.flatnonzero(holdout.teaches), MOST_SHUFFLED)
    pairs = with_derived(holdout.pairs, holdout.trained.derived(learner), holdout.trained.label).take(rows)
    fold, codes = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.full(len(rows), -1)
    for step in range(min(FOLDS, len(rows))):
        trained = holdout.trained.trained_on(pairs.take(fold != step), keep_choice=learner == AUTO)
        trained.model(learner, _step_progress(progress, "Cross-validating", step, FOLDS))
        answers = trained.predict(pairs.take(fold == step), learner, rows[fold == step])
        codes[fold == step] = holdout.codes(answers)
    whole = holdout.companion
    excused = overruled(whole, whole.prepare_table(whole.described.take_view(rows))) & (codes >= 0)
    done = np.where(excused, codes, pairs.action.data)
    return score_choices(done, codes, actions_before(holdout.pairs)[rows], holdout.pairs.only(rows).previous)
