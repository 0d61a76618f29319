"""The tests of all of an action's parts, taken together."""

import math
from collections.abc import Sequence

import numpy as np

from mimica.analysis.evaluation.findings import headline_of
from mimica.analysis.evaluation.holdout import HoldoutResult
from mimica.analysis.evaluation.measures import AnyScores, Finding
from mimica.data.wording import listing, percent
from mimica.learners.scoring import Scores


def mean_scores(scores: Sequence[AnyScores]) -> Scores:
    """Each measure of matching, averaged over the outputs that had something to count."""
    columns = (np.array([getattr(each, name) for each in scores]) for name in Scores._fields)
    return Scores(*(math.nan if np.isnan(each).all() else float(np.nanmean(each)) for each in columns))


def single_parts(results: Sequence[HoldoutResult]) -> list[HoldoutResult]:
    """Each part by itself, from the results of the outputs."""
    return [each for result in results for each in result.parts.values() or [result]]


def does_better(result: HoldoutResult) -> bool:
    """Whether it clearly beats the best single answer."""
    return headline_of(result).tone == "good"


def overview(results: Sequence[HoldoutResult]) -> Finding:
    """A sentence on which parts one learner does better than a single answer would."""
    parts = single_parts(results)
    weak = [each.holdout.title for each in parts if not does_better(each)]
    if not weak:
        return Finding("In every part of the action, it does better than always giving the same answer.", "good")
    if len(weak) == len(parts):
        return Finding("In no part of the action does it do clearly better than always giving the same answer.", "warn")
    better = f"{len(parts) - len(weak):,} of the {len(parts):,} parts"
    return Finding(
        f"It clearly beats always giving the same answer in {better}, but not in {listing(weak, most=4)}.", "warn"
    )


def saved_words(result: HoldoutResult) -> str:
    """Its error, or its misses, beside the best single answer's, as in "40% less"."""
    if math.isnan(saved := result.saved):
        return "–"
    return "the same" if abs(saved) < 0.005 else f"{percent(abs(saved))} {'less' if saved > 0 else 'more'}"
