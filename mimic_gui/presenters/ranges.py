"""What is said where a learner ranks an axis's ranges."""

from mimic_gui.presenters.cells import Cell
from mimic_gui.state.workspace import Workspace

RANKS_RANGES = "It picks a range of the axis, and answers with the middle value that the player gave in that range."


def first_heading(workspace: Workspace) -> Cell:
    """The heading over a ranking's actions."""
    return Cell("Range", tip=RANKS_RANGES) if workspace.shown.companion.output.part else Cell("Action")
