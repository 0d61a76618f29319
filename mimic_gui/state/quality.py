"""The results that the Quality view shows."""

from dataclasses import dataclass, field

from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.learners.scoring import Scores


@dataclass(eq=False)
class Quality:
    """One companion's test results, for whichever learners have been tested."""

    results: dict[str, HoldoutResult] = field(default_factory=dict)
    confusions: dict[str, Confusion] = field(default_factory=dict)
    """Of the answers that the panels show, so that a cell leads to those very mistakes."""
    insights: dict[str, Diagnostics] = field(default_factory=dict)
    shuffled: dict[str, Scores] = field(default_factory=dict)
    wants_shuffled: bool = False
    problem: str = ""
    stage: str = ""
