"""The bookmarks, in the order that they are shown."""

from msgspec.structs import replace

from mimic_gui.state.workspace import Workspace
from mimica.data.bookmarks import Bookmark, CompanionVersion
from mimica.presentation.tour import locate_bookmark


def tour_of(workspace: Workspace) -> list[Bookmark]:
    """The bookmarks of the character on show, without any whose moment the recording no longer has."""
    snapshot = workspace.doc.snapshot
    return [each for each in snapshot.tour if locate_bookmark(each, snapshot.timeline)] if snapshot else []


def bookmarked_rows(workspace: Workspace) -> list[int]:
    return [place[0] for each in tour_of(workspace) if (place := locate_bookmark(each, workspace.doc.timeline))]


def place_in_tour(workspace: Workspace, key: str | None) -> int | None:
    return next((place for place, each in enumerate(tour_of(workspace)) if each.key == key), None)


def go_to(workspace: Workspace, bookmark: Bookmark) -> None:
    if place := locate_bookmark(bookmark, workspace.doc.timeline):
        workspace.selection.show_bookmark(bookmark, *place)


def version_on_show(workspace: Workspace) -> CompanionVersion | None:
    """The version of the companion on show, or None for a decision as it acted."""
    assert workspace.doc.snapshot
    if workspace.shown.is_past:
        return workspace.selection.version
    point = replace(workspace.doc.snapshot.point, learner=workspace.shown.learner)
    if not workspace.shown.is_held_out:
        return point
    pairs = workspace.shown.companion.config.trained.pairs
    return replace(point, pairs=pairs, held_out=workspace.doc.timeline.session_row(workspace.selection.row))
