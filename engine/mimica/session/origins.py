"""Where a decision was learned: the pairs behind it, by stretch of play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.core.cases import Cases
from mimica.core.decision import Decision
from mimica.core.rows import grouped
from mimica.core.schema import Ints
from mimica.session.companion import Companion


@dataclass(frozen=True, eq=False)
class Origin:
    action: str | None
    """The answer, or where no pair here speaks for that, the learner's own choice."""
    rows: Ints
    """Among the companion's recorded pairs."""
    reinforcement: int
    """How many reinforcement pairs speak for it too."""
    recorded: Cases

    @cached_property
    def stretches(self) -> list[Ints]:
        """The rows, by the stretch that they are in. The stretch with the most comes first."""
        return sorted(grouped(self.rows, self.recorded.stretch_start), key=len, reverse=True)


def origin(decision: Decision, companion: Companion) -> Origin:
    evidence, named = decision.evidence, decision.directives
    action, rows = None, np.array([], int)
    for action in filter(None, (decision.undirected if named else decision.action, evidence.action)):
        if len(rows := evidence.taught_by(action)):
            break
    played = rows[rows < companion.pair_count]
    return Origin(action, played, len(rows) - len(played), companion.recorded)
