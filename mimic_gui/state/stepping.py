"""Moving the selection through the recording."""

import numpy as np

from mimic_gui.state.workspace import Workspace
from mimica.data.schema import Ints, Mask


def own_rows(workspace: Workspace) -> Ints:
    """The rows that stepping goes through. Among live decisions, those of the selected agent."""
    lanes = workspace.timeline.played.lane
    return (
        np.flatnonzero(lanes == lanes[workspace.heading_for]) if workspace.timeline.decisions else np.arange(len(lanes))
    )


def step(workspace: Workspace, pairs: int) -> None:
    rows = own_rows(workspace)
    workspace.select(rows[min(max(int(np.searchsorted(rows, workspace.heading_for)) + pairs, 0), len(rows) - 1)])


def step_stretch(workspace: Workspace, direction: int) -> None:
    """To the start of the same agent's next stretch, or back to the start of this or the last one."""
    pairs = workspace.timeline.played
    _step_among(workspace, pairs.starts_stretch() & (pairs.lane == pairs.lane[workspace.heading_for]), direction)


def step_difference(workspace: Workspace, direction: int) -> bool:
    differs = workspace.differs()
    return _step_among(workspace, differs & ~np.concatenate([[False], differs[:-1]]), direction)


def step_marked(workspace: Workspace, direction: int) -> None:
    """To where the next run of marked rows begins, and round again from the other end."""
    pairs, marked = workspace.timeline.played, np.zeros(len(workspace.pairs), bool)
    marked[workspace.marked] = True
    starts = pairs.comes_true(marked[: len(pairs)])
    if not _step_among(workspace, starts, direction) and starts.any():
        workspace.select(np.flatnonzero(starts)[0 if direction > 0 else -1])


def _step_among(workspace: Workspace, stops: Mask, direction: int) -> bool:
    rows, row = np.flatnonzero(stops), workspace.heading_for
    ahead = rows[rows > row] if direction > 0 else rows[rows < row][::-1]
    if len(ahead):
        workspace.select(ahead[0])
    return bool(len(ahead))
