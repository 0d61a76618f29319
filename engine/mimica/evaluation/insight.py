"""The slower measures: the learning curve, the features that matter, and Soni's ten-fold figure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.core.derived import with_derived
from mimica.core.errors import Progress, silent
from mimica.core.rows import at_most
from mimica.core.schema import Column, Feature, Kind
from mimica.evaluation.exam import Result
from mimica.learners import AUTO
from mimica.learners.scoring import Scores, actions_before, scored
from mimica.session.overruled import overruled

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
    exam, points = result.exam, {}
    for step, share in enumerate(SHARES):
        if pairs := int(exam.teaches[: (end := int(share * exam.first))].sum()):
            pupil = exam.pupil.trained_on(exam.cases.take(slice(end)), keep_choice=result.learner == AUTO)
            points[pairs] = exam.sit(result.learner, _within(progress, "Trying less play", step, len(SHARES)), pupil)
    points[exam.learned] = result
    return [CurvePoint(pairs, each.scores) for pairs, each in points.items()]


def feature_weights(result: Result, progress: Progress = silent) -> list[Weight]:
    """On the later play, with the history that the companion itself made there. The weightiest first."""
    exam, pupil = result.exam, result.exam.pupil
    model, own = pupil.model(result.learner), Column(Feature("action", Kind.CATEGORY, exam.actions), result.played)
    states = with_derived(replace(exam.later, action=own), pupil.derived(result.learner), pupil.label)
    features = model.lessons.cases.features
    most = min(MOST_ASKED, 10 * model.affordable) // max(len(features), 1)
    rows = at_most(exam.rows - exam.first, min(max(most, FEWEST_ROWS), MOST_ROWS))
    states, order = states.take(rows).conformed(features), np.random.default_rng(0).permutation(len(rows))
    done = exam.later.action.take(rows).conformed(model.lessons.cases.action.feature).data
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
    exam, learner = result.exam, result.learner
    rows = at_most(np.flatnonzero(exam.teaches), MOST_SHUFFLED)
    cases = with_derived(exam.cases, exam.pupil.derived(learner), exam.pupil.label).take(rows)
    fold, codes = np.random.default_rng(0).permutation(len(rows)) % FOLDS, np.full(len(rows), -1)
    for step in range(min(FOLDS, len(rows))):
        pupil = exam.pupil.trained_on(cases.take(fold != step), keep_choice=learner == AUTO)
        pupil.model(learner, _within(progress, "Cross-validating", step, FOLDS))
        answers = pupil.predict(cases.take(fold == step), learner, rows[fold == step])
        codes[fold == step] = exam.codes(answers)
    excused = overruled(exam.companion, exam.companion.conformed(exam.companion.described.picked(rows))) & (codes >= 0)
    return scored(
        np.where(excused, codes, cases.action.data),
        codes,
        actions_before(exam.cases)[rows],
        exam.cases.only(rows).previous,
    )
