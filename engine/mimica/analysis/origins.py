"""Where a decision was learned: the pairs behind it, by stretch of play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mimica.companion.companion import Companion
from mimica.data.decision import Decision
from mimica.data.pair_table import PairTable
from mimica.data.schema import Ints
from mimica.learners.reaction import later_rows


@dataclass(frozen=True, eq=False)
class Origin:
    """The training pairs that speak for a decision's action."""

    action: str | None
    """The answer, or where no pair here speaks for that, the learner's own choice."""
    rows: Ints
    """The pairs' rows, among the companion's recorded pairs. With a reaction time, those where the player acted."""
    reinforcement: int
    """How many reinforcement pairs speak for it too."""
    recorded: PairTable
    removed: int = 0
    """How many more pairs spoke for it, from a log or a live run that was removed since."""

    def renumbered(self, rows: Ints, recorded: PairTable) -> "Origin":
        """The same among today's pairs, given where each of its rows is now. A removed one's is negative."""
        return Origin(self.action, rows[rows >= 0], self.reinforcement, recorded, int((rows < 0).sum()))

    @cached_property
    def _by_stretch(self) -> tuple[Ints, Ints, Ints]:
        """The rows by stretch, and where each stretch's begin and end. The stretch with the most comes first."""
        rows = self.rows[np.argsort(self.recorded.stretch_start[self.rows], kind="stable")]
        edges = np.flatnonzero(np.diff(self.recorded.stretch_start[rows], prepend=-1, append=-1))
        order = np.argsort(-np.diff(edges), kind="stable")
        return rows, edges[:-1][order], edges[1:][order]

    @property
    def first_rows(self) -> Ints:
        """The first of `rows` in each stretch."""
        rows, starts, _ = self._by_stretch
        return rows[starts]

    def stretch(self, place: int) -> Ints:
        """Those of `rows` that are in one stretch, by its rank."""
        rows, starts, ends = self._by_stretch
        return rows[starts[place] : ends[place]]


def origin(decision: Decision, companion: Companion) -> Origin:
    evidence, named = decision.evidence, decision.directives
    action, rows = None, np.array([], int)
    for action in filter(None, (decision.without_directives if named else decision.action, evidence.action)):
        if len(rows := evidence.supporting_rows(action)):
            break
    played = rows[rows < companion.pair_count]
    if reaction := companion.reaction(decision.learner):
        played = later_rows(companion.trained, reaction)[played]
    return Origin(action, played, len(rows) - len(played), companion.recorded)
