"""What the Before and after view says."""

from pathlib import Path

from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.presenters.lanes import ActorList
from mimic_gui.state.comparison import ComparisonState
from mimic_gui.state.workspace import Workspace
from mimica.analysis.versions import VersionSpec
from mimica.data.schema import Ints
from mimica.data.wording import percent


def version_choices(workspace: Workspace) -> dict[VersionSpec | Path, str]:
    earlier = {change: f"Before “{words}” (change {change})" for change, words in workspace.doc.current.changes.items()}
    return {"now": "Now", "untaught": "Before teaching", **earlier}  # type: ignore[dict-item]


def _named(action: str | None, compared: ComparisonState) -> Cell:
    return Cell("no answer", "warn") if action is None else Cell(compared.styles[action].label, action=action)


def switches_sheet(compared: ComparisonState) -> Sheet:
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


def spells_sheet(compared: ComparisonState, spells: Ints) -> Sheet:
    result = compared.result
    assert result
    roster = ActorList(result.timeline.played)

    def cell(place: int, column: int) -> Cell:
        row, length, switch = result.run(int(spells[place]))
        if column == 0:
            return Cell(result.timeline.when_briefly(row), "accent", result.timeline.name(row))
        if column == 1:
            return Cell(roster.name(int(result.timeline.played.actor[row])), "muted", keep_end=True)
        return _named(switch[column - 2], compared) if column < 4 else Cell(f"{length:,}", "muted", right=True)

    header = Cell("When"), Cell("Who"), Cell("Before"), Cell("After"), Cell("In a row", right=True)
    return Sheet(header, len(spells), cell)
