"""How much like the player a companion is, on play that it has not seen."""

from mimica.analysis.evaluation.diagnostics import Diagnostics, cross_validate, diagnose
from mimica.analysis.evaluation.holdout import DEFAULT_TEST_SHARE, Holdout, HoldoutResult, holdouts_of, with_parts

__all__ = [
    "DEFAULT_TEST_SHARE",
    "Diagnostics",
    "Holdout",
    "HoldoutResult",
    "cross_validate",
    "diagnose",
    "holdouts_of",
    "with_parts",
]
