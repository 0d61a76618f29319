"""Which two companions are compared, and what the Before and after view says of them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.lanes import Roster
from mimic_gui.state.workspace import Workspace
from mimica.analysis.versions import ComparedCompanion, When, side_at, side_elsewhere
from mimica.data.schema import Ints
from mimica.data.wording import percent
from mimica.learners import ALWAYS_TRAINED
from mimica.presentation.action_styles import ActionStyle
from mimica.presentation.comparison import Comparison
from mimica.session import Session


class Ask(NamedTuple):
    when: When | Path
    """A path is that of another session."""
    learner: str

    def side_in(self, session: Session) -> ComparedCompanion:
        if isinstance(self.when, Path):
            return side_elsewhere(Session.open(self.when), self.when.name, self.learner, session.acting())
        return side_at(session, self.when, self.learner)


Question = tuple[Ask, Ask]
"""Before, and after."""


@dataclass(eq=False)
class Compared:
    question: Question
    result: Comparison | None = None
    problem: str = ""
    stage: str = "Comparing…"
    styles: dict[str, ActionStyle] = field(default_factory=dict)
    row: int = 0
    """The moment at which both are explained."""
    switch: int | None = None
    """The kind of change whose moments are listed, if not all."""

    def spells(self) -> Ints:
        assert self.result
        return self.result.spells_of(None if self.switch is None else self.result.switches[self.switch][0])

    def place(self) -> int:
        """Of `row` among those that were asked."""
        assert self.result
        return min(int(np.searchsorted(self.result.rows, self.row)), len(self.result.rows) - 1)


def first_question(workspace: Workspace) -> Question:
    """With nothing taught yet, there are still two learners to compare."""
    learner = workspace.learner
    if workspace.companion.config.corrections:
        return Ask("untaught", learner), Ask("now", learner)
    return Ask("now", learner), Ask("now", next(other for other in ALWAYS_TRAINED if other != learner))


def points_on_offer(workspace: Workspace) -> dict[When | Path, str]:
    assert workspace.snapshot
    earlier = {change: f"Before “{words}” (change {change})" for change, words in workspace.snapshot.changes.items()}
    return {"now": "Now", "untaught": "Before teaching", **earlier}  # type: ignore[dict-item]


def _named(action: str | None, compared: Compared) -> Cell:
    return Cell("no answer", "warn") if action is None else Cell(compared.styles[action].label, action=action)


def switches_sheet(compared: Compared) -> Sheet:
    """Its first row stands for them all."""
    result = compared.result
    assert result

    def cell(row: int, column: int) -> Cell:
        switch, times = result.switches[row - 1] if row else (None, len(result.changed))
        if column < 2:
            return _named(switch[column], compared) if switch else Cell("Every change" * (not column), bold=True)
        if column == 2:
            return Cell(f"{times:,}", right=True)
        share = times / len(result.changed)
        return Cell(bar=share, tip=f"{percent(share)} of the changes")

    header = Cell("Before"), Cell("After"), Cell("Decisions", right=True), Cell()
    return Sheet(header, len(result.switches) + 1, cell)


def spells_sheet(compared: Compared, spells: Ints) -> Sheet:
    result = compared.result
    assert result
    roster = Roster(result.timeline.played)

    def cell(place: int, column: int) -> Cell:
        row, length, switch = result.spell(int(spells[place]))
        if column == 0:
            return Cell(result.timeline.when_briefly(row), "accent", result.timeline.name(row))
        if column == 1:
            return Cell(roster.name(int(result.timeline.played.lane[row])), "muted", keep_end=True)
        return _named(switch[column - 2], compared) if column < 4 else Cell(f"{length:,}", "muted", right=True)

    header = Cell("When"), Cell("Who"), Cell("Before"), Cell("After"), Cell("In a row", right=True)
    return Sheet(header, len(spells), cell)
