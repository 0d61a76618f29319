"""The slower measures: the learning curve, the features that matter, and Soni's ten-fold figure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.analysis.evaluation.holdout import Result
from mimica.analysis.overruled import overruled
from mimica.data.derived import with_derived
from mimica.data.rows import at_most
from mimica.data.schema import Column, Feature, Kind
from mimica.learners import AUTO
from mimica.learners.scoring import Scores, actions_before, scored
from mimica.util.errors import Progress, silent

SHARES = (0.125, 0.25, 0.5, 0.75)
MOST_ASKED, FEWEST_ROWS, MOST_ROWS = 30_000, 100, 2000
FOLDS, MOST_SHUFFLED = 10, 20_000


class CurvePoint(NamedTuple):
    pairs: int
    scores: Scores


class Weight(NamedTuple):
    feature: str
    changed: float
    """The share of the learner's answers that change when this feature's values are shuffled."""
    lost: float
    """The accuracy that is lost by that."""


class Insight(NamedTuple):
    curve: list[CurvePoint]
    features: list[Weight]


def insight(result: Result, progress: Progress = silent) -> Insight:
    return Insight(learning_curve(result, progress), feature_weights(result, progress))


def _within(progress: Progress, stage: str, step: int, steps: int) -> Progress:
    return lambda _, done: progress(stage, step / steps)


def learning_curve(result: Result, progress: Progress = silent) -> list[CurvePoint]:
    """The same test after less play. `auto` keeps what it chose on all of the earlier play."""
    holdout, points = result.holdout, {}
    for step, share in enumerate(SHARES):
        if pairs := int(holdout.teaches[: (end := int(share * holdout.first))].sum()):
            pupil = holdout.pupil.trained_on(holdout.pairs.take(slice(end)), keep_choice=result.learner == AUTO)
            points[pairs] = holdout.evaluate(
                result.learner, _within(progress, "Trying less play", step, len(SHARES)), pupil
            )
    points[holdout.learned] = result
    return [CurvePoint(pairs, each.scores) for pairs, each in points.items()]


def feature_weights(result: Result, progress: Progress = silent) -> list[Weight]:
    """On the later play, with the history that the companion itself made there. The weightiest first."""
    holdout, pupil = result.holdout, result.holdout.pupil
    model, own = pupil.model(result.learner), Column(Feature("action", Kind.CATEGORY, holdout.actions), result.played)
    states = with_derived(replace(holdout.later, action=own), pupil.derived(result.learner), pupil.label)
    features = model.training.pairs.features
    most = min(MOST_ASKED, 10 * model.row_budget) // max(len(features), 1)
    rows = at_most(holdout.rows - holdout.first, min(max(most, FEWEST_ROWS), MOST_ROWS))
    states, order = states.take(rows).with_features(features), np.random.default_rng(0).permutation(len(rows))
    done = holdout.later.action.take(rows).coerced(model.training.pairs.action.feature).data
    plain, weights = model.choose(states), []
    for place, column in enumerate(states.columns):
        progress("Weighing the features", place / len(features))
        columns = (*states.columns[:place], column.take(order), *states.columns[place + 1 :])
        chosen = model.choose(replace(states, columns=columns))
        lost = float((plain == done).mean() - (chosen == done).mean())
        weights.append(Weight(column.name, float((chosen != plain).mean()), lost))
    return sorted(weights, key=lambda weight: -weight.changed)


def shuffled_score(result: Result, progress: Progress = silent) -> Scores:
    """Ten-fold cross-validation. It flatters: it trains on each row's neighbours, and is told the player's history."""
    holdout, learner = result.holdout, result.learner
    rows = at_most(np.flatnonzero(holdout.teaches), MOST_SHUFFLED)
    pairs = with_derived(holdout.pairs, holdout.pupil.derived(learner), holdout.pupil.label).take(rows)
    fold, codes = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.full(len(rows), -1)
    for step in range(min(FOLDS, len(rows))):
        pupil = holdout.pupil.trained_on(pairs.take(fold != step), keep_choice=learner == AUTO)
        pupil.model(learner, _within(progress, "Cross-validating", step, FOLDS))
        answers = pupil.predict(pairs.take(fold == step), learner, rows[fold == step])
        codes[fold == step] = holdout.codes(answers)
    excused = overruled(
        holdout.companion, holdout.companion.prepare_table(holdout.companion.described.picked(rows))
    ) & (codes >= 0)
    return scored(
        np.where(excused, codes, pairs.action.data),
        codes,
        actions_before(holdout.pairs)[rows],
        holdout.pairs.only(rows).previous,
    )
