"""How much like the player a companion is, on play that it has not seen."""

from mimica.analysis.evaluation.diagnostics import Insight, insight, shuffled_score
from mimica.analysis.evaluation.holdout import DEFAULT_TEST_SHARE, Holdout, Result

__all__ = ["DEFAULT_TEST_SHARE", "Holdout", "Insight", "Result", "insight", "shuffled_score"]
