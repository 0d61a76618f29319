"""Moving the selection through the recording."""

import numpy as np

from mimic_gui.state.workspace import Workspace
from mimica.data.schema import Ints, Mask
from mimica.pictures.index import VideoPicture

MOST_AT_ONCE = 10_000
LONGEST_WAIT = 5.0
"""Seconds. Playback skips a longer piece of a video in which nothing was logged."""


def own_rows(workspace: Workspace) -> Ints:
    """The rows that stepping goes through. Among live decisions, those of the selected agent."""
    lanes = workspace.doc.timeline.played.actor
    return (
        np.flatnonzero(lanes == lanes[workspace.selection.target_row])
        if workspace.doc.timeline.decisions
        else np.arange(len(lanes))
    )


def step(workspace: Workspace, pairs: int) -> None:
    rows = own_rows(workspace)
    workspace.selection.select(
        rows[min(max(int(np.searchsorted(rows, workspace.selection.target_row)) + pairs, 0), len(rows) - 1)]
    )


def play_video(workspace: Workspace, seconds: float) -> bool:
    """Play the selected moment's video on, and select the latest moment that it has reached. False if there is none."""
    selection, row = workspace.selection, workspace.selection.target_row
    track, picture = workspace.pictures.track, workspace.pictures.playing_at(row)
    if not (track and isinstance(picture, VideoPicture)):
        return False
    rows, now = own_rows(workspace), picture.seconds + seconds
    ahead = rows[np.searchsorted(rows, row, "right") :][:MOST_AT_ONCE]
    places = track.rows.searchsorted(ahead).clip(max=len(track.rows) - 1)
    times = np.where(track.rows[places] == ahead, track.times[places], np.inf)
    # An episode that was lined up by itself may begin earlier in the video than this one ends.
    times[times < track.times[track.place_of(row)] - LONGEST_WAIT] = np.inf
    if reached := int(np.logical_and.accumulate(times <= now).sum()):
        row = int(ahead[reached - 1])
    elif len(ahead) and times[0] - now > LONGEST_WAIT:
        selection.select(ahead[0])
        return True
    workspace.pictures.playhead = row, now
    selection.select(row) if reached else workspace.pictures.changed.emit()
    return True


def step_stretch(workspace: Workspace, direction: int) -> None:
    """To the start of the same agent's next stretch, or back to the start of this or the last one."""
    pairs = workspace.doc.timeline.played
    _step_among(
        workspace, pairs.starts_stretch() & (pairs.actor == pairs.actor[workspace.selection.target_row]), direction
    )


def step_difference(workspace: Workspace, direction: int) -> bool:
    differs = workspace.answers.differs()
    return _step_among(workspace, differs & ~np.concatenate([[False], differs[:-1]]), direction)


def step_marked(workspace: Workspace, direction: int) -> None:
    """To where the next run of marked rows begins, and round again from the other end."""
    pairs, marked = workspace.doc.timeline.played, np.zeros(len(workspace.doc.pairs), bool)
    marked[workspace.highlight.marked] = True
    starts = pairs.rising_edges(marked[: len(pairs)])
    if not _step_among(workspace, starts, direction) and starts.any():
        workspace.selection.select(np.flatnonzero(starts)[0 if direction > 0 else -1])


def _step_among(workspace: Workspace, stops: Mask, direction: int) -> bool:
    rows, row = np.flatnonzero(stops), workspace.selection.target_row
    ahead = rows[rows > row] if direction > 0 else rows[rows < row][::-1]
    if len(ahead):
        workspace.selection.select(ahead[0])
    return bool(len(ahead))
