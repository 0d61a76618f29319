"""The Auto panel's table."""

from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.workspace import Workspace
from mimica.data.wording import percent
from mimica.learners.vote import VoteEvidence


def vote_sheet(workspace: Workspace, evidence: VoteEvidence) -> Sheet:
    """A row for each voter and a column for each action, the winner first."""
    actions = [action for action, share in evidence.ranked if share]

    def cells(shares: dict[str, float], first: str | None, bold: bool = False) -> list[Cell]:
        tips = {action: f"{workspace.doc.label(action)}: {shares.get(action, 0):.4f}" for action in actions}
        return [
            Cell(percent(shares.get(a, 0)), "text" if a == first else "muted", tips[a], right=True, bold=bold)
            for a in actions
        ]

    rows = [[Cell(voter.short_title), *cells(dict(own.ranked), own.action)] for voter, own in evidence.votes.items()]
    rows.append(
        [
            Cell("Together", tip="The average of the learners' scores for this action.", bold=True),
            *cells(dict(evidence.ranked), evidence.action, True),
        ]
    )
    return Sheet.of([Cell("Share"), *(Cell(action=a, tip=workspace.doc.label(a), right=True) for a in actions)], rows)
