"""What the scores are called and how they are written, for actions and for an axis."""

import math
from typing import Literal, NamedTuple

from mimica.analysis.evaluation.axis_scores import AxisScores
from mimica.data.wording import percent, rounded
from mimica.learners.scoring import Scores

AnyScores = Scores | AxisScores


class Finding(NamedTuple):
    """One sentence about a result, with the tone to show it in."""

    words: str
    tone: Literal["good", "warn", "text", "muted"] = "text"


class Measure(NamedTuple):
    """One field of the scores."""

    name: str
    title: str
    tip: str

    def of(self, scores: AnyScores) -> float:
        return float(getattr(scores, self.name))

    def format(self, value: float) -> str:
        return "–" if math.isnan(value) else rounded(value) if self in ERRORS else percent(value)

    def words(self, scores: AnyScores) -> str:
        return self.format(self.of(scores))


MATCHES = (
    Measure(
        "accuracy", "Matches", "How often it did what the player did, in play that it had not learned from (accuracy)."
    ),
    Measure(
        "balanced_accuracy",
        "Average per action",
        "How often it matched each action, averaged so that rare actions count as much as common ones (balanced "
        "accuracy).",
    ),
    Measure("change_accuracy", "At a change", "How often it matched at the moments when the player changed action."),
)
ERRORS = (
    Measure("error", "Off by", "Mean absolute error: how far it is from the player, in the axis's own units."),
    Measure(
        "balanced_error",
        "Average per range",
        "The error in each of the axis's ranges, averaged so that the rare ones count as much.",
    ),
    Measure("change_error", "At a change", "How far off it is at the moments when the player made a sudden move."),
)


def measures_of(scores: AnyScores) -> tuple[Measure, ...]:
    """The three measures to show: overall, with the rare counting as much, and at a change."""
    return ERRORS if isinstance(scores, AxisScores) else MATCHES


def loss(scores: AnyScores) -> float:
    """An axis's mean error, or else the share of misses."""
    return scores.error if isinstance(scores, AxisScores) else 1 - scores.accuracy


def brief_words(scores: AnyScores) -> str:
    """The first measure, worded so that an axis's and a button's can share a column."""
    figure = measures_of(scores)[0].words(scores)
    return f"off by {figure}" if isinstance(scores, AxisScores) else f"{figure} right"
