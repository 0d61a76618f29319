"""How much like the player a companion is, on play that it has not seen."""

from mimica.analysis.evaluation.holdout import HOLDOUT, Holdout, Result
from mimica.analysis.evaluation.insight import Insight, insight, shuffled_score

__all__ = ["HOLDOUT", "Holdout", "Insight", "Result", "insight", "shuffled_score"]
