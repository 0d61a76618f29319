"""The results that the Quality view shows."""

from dataclasses import dataclass, field

from mimica.analysis.evaluation import Diagnostics, HoldoutResult
from mimica.analysis.evaluation.confusion import Confusion
from mimica.analysis.evaluation.measures import AnyScores

Key = tuple[str, str]
"""The name of an output or of a part, and a learner."""


@dataclass(eq=False)
class Quality:
    """One companion's test results, for whichever parts and learners have been tested."""

    results: dict[Key, HoldoutResult] = field(default_factory=dict)
    """By output. The rest are by part."""
    confusions: dict[Key, Confusion] = field(default_factory=dict)
    """Of the answers that the panels show, so that a cell leads to those very mistakes."""
    insights: dict[Key, Diagnostics] = field(default_factory=dict)
    shuffled: dict[Key, AnyScores] = field(default_factory=dict)
    wants_shuffled: bool = False
    problems: dict[str, str] = field(default_factory=dict)
    """Why an output cannot be tested."""
    stage: str = ""

    def of_part(self, output: str, part: str) -> dict[str, HoldoutResult]:
        """The results for one part of an output, by learner."""
        return {learner: own.for_part(part) for (name, learner), own in self.results.items() if name == output}
