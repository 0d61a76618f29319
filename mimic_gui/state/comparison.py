"""Which two companions are compared, and what came of it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mimic_gui.state.workspace import Workspace
from mimica import Session
from mimica.analysis.versions import ComparedCompanion, VersionSpec, compared_at, compared_from_session
from mimica.data.schema import Ints
from mimica.games.rematch import Rematch
from mimica.learners import ALWAYS_TRAINED
from mimica.presentation.action_styles import ActionStyle
from mimica.presentation.comparison import Comparison


class Side(NamedTuple):
    """Names one of the two companions."""

    when: VersionSpec | Path
    """A path is that of another session."""
    learner: str

    def build(self, session: Session) -> ComparedCompanion:
        if isinstance(self.when, Path):
            return compared_from_session(Session.open(self.when), self.when.name, self.learner, session.acting())
        return compared_at(session, self.when, self.learner)


Question = tuple[Side, Side]
"""Before, and after."""


@dataclass(eq=False)
class ComparisonState:
    """A comparison's question, its result once there is one, and what is picked in it."""

    question: Question
    result: Comparison | None = None
    rematch: Rematch | None = None
    """On a slide about the tower defence game's bad habit: how both play."""
    problem: str = ""
    stage: str = "Comparing…"
    styles: dict[str, ActionStyle] = field(default_factory=dict)
    row: int = 0
    """The moment at which both are explained."""
    switch: int | None = None
    """The kind of change whose moments are listed, if not all."""

    def spells(self) -> Ints:
        assert self.result
        return self.result.runs_of(None if self.switch is None else self.result.switches[self.switch][0])

    def place(self) -> int:
        """Of `row` among those that were asked."""
        assert self.result
        return min(int(np.searchsorted(self.result.rows, self.row)), len(self.result.rows) - 1)


def first_question(workspace: Workspace) -> Question:
    """Before teaching against now, or with nothing taught yet, two learners."""
    learner = workspace.learner.active
    if workspace.doc.companion.config.interventions:
        return Side("untaught", learner), Side("now", learner)
    return Side("now", learner), Side("now", next(other for other in ALWAYS_TRAINED if other != learner))
