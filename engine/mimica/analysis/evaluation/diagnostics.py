"""The slower measures: the learning curve, permutation importance, and Soni's ten-fold figure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mimica.analysis.evaluation.confusion import compared
from mimica.analysis.evaluation.holdout import HoldoutResult, at_rows
from mimica.analysis.evaluation.measures import AnyScores
from mimica.data.derived import with_derived
from mimica.data.pair_table import PairTable
from mimica.data.rows import subsample
from mimica.data.schema import Column, join_columns
from mimica.learners import AUTO
from mimica.learners.reaction import with_reaction
from mimica.learners.scoring import rows_before
from mimica.util.errors import Progress, silent

CURVE_SHARES = (0.125, 0.25, 0.5, 0.75)
MOST_ASKED, FEWEST_ROWS, MOST_ROWS = 30_000, 100, 2000
FOLDS, MOST_SHUFFLED = 10, 20_000


class CurvePoint(NamedTuple):
    pairs: int
    scores: AnyScores


class FeatureImportance(NamedTuple):
    """The permutation importance of one feature."""

    feature: str
    changed: float
    """The share of the learner's answers that change when this feature is shuffled, or how far an axis's move."""
    lost: float
    """The accuracy that is lost by that, or the error that is added."""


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
    """Permutation importances, highest first, on the later play with the history that the companion made there.

    A number counts through the sums that it is in. Those that this test found for itself are not listed.
    """
    holdout, trained = result.holdout, result.holdout.trained
    model = trained.model(result.learner)
    derived = trained.derived(result.learner)
    states = with_derived(replace(holdout.later, action=result.played.answers), derived, trained.label)
    features, actions = model.training.pairs.features, model.training.pairs.action.feature
    most = min(MOST_ASKED, 10 * model.row_budget) // max(len(features), 1)
    rows = subsample(holdout.rows - holdout.first, min(max(most, FEWEST_ROWS), MOST_ROWS))
    states, order = states.take(rows).with_features(features), np.random.default_rng(0).permutation(len(rows))

    def answers(asked: PairTable) -> Column:
        codes, amounts = model.choose_amounts(asked) if holdout.axis else (model.choose(asked), None)
        return holdout.as_scored(Column(actions, codes, amounts=amounts))

    def distance(first: Column, second: Column) -> float:
        return float((np.abs(first.numbers - second.numbers) if holdout.axis else first.differs_from(second)).mean())

    done, unshuffled, importances = holdout.recorded.take(holdout.first + rows), answers(states), []
    sums = [each for each in derived if each.kind == "sum" and each.name in states.by_name]
    found = {each.name for each in sums if not (each.title or each.is_difference)} - set(trained.settings.derive)
    for place, column in enumerate(states.columns):
        if column.name in found:
            continue
        progress("Weighing the features", place / len(features))
        shuffled = replace(states, columns=(*states.columns[:place], column.take(order), *states.columns[place + 1 :]))
        chosen = answers(with_derived(shuffled, [each for each in sums if column.name in each.of], trained.label))
        lost = distance(done, chosen) - distance(done, unshuffled)
        importances.append(FeatureImportance(column.name, distance(unshuffled, chosen), lost))
    return sorted(importances, key=lambda each: -each.changed)


def cross_validate(result: HoldoutResult, progress: Progress = silent) -> AnyScores:
    """Ten-fold cross-validation. It flatters: it trains on each row's neighbours, and is told the player's history."""
    holdout, learner = result.holdout, result.learner
    rows = subsample(np.flatnonzero(holdout.teaches), MOST_SHUFFLED)
    pairs = with_derived(holdout.pairs, holdout.trained.derived(learner), holdout.trained.label)
    # Steps cannot be counted once pairs are taken out.
    pairs = with_reaction(pairs, holdout.trained.reaction(learner)).take(rows)
    fold, answers = np.random.default_rng(0).permutation(len(rows)) % FOLDS, []
    for step in range(min(FOLDS, len(rows))):
        trained = holdout.trained.trained_on(pairs.take(fold != step), keep_choice=learner == AUTO, reaction=0)
        trained.model(learner, _step_progress(progress, "Cross-validating", step, FOLDS))
        answers.append(trained.answers(pairs.take(fold == step), learner, rows[fold == step]))
    in_order = join_columns(answers).take(np.argsort(np.argsort(fold, kind="stable")))
    done, chosen, _ = compared(holdout.recorded.take(rows), in_order, holdout.overruling_at(rows), holdout.as_scored)
    before = at_rows(holdout.recorded, rows_before(holdout.pairs)[rows])
    return holdout.score_after(chosen, done, before, holdout.pairs.only(rows).previous)
