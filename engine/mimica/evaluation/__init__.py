"""How much like the player a companion is, on play that it has not seen."""

from mimica.evaluation.exam import HOLDOUT, Exam, Result
from mimica.evaluation.insight import Insight, insight, shuffled_score

__all__ = ["HOLDOUT", "Exam", "Insight", "Result", "insight", "shuffled_score"]
