"""Bookmarks, and showing them to a room."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from mimic_gui.controllers.views import Views
from mimic_gui.dialogs.base import CaptionDialog
from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.state import stepping
from mimic_gui.state import tour as touring
from mimic_gui.state.view import View
from mimic_gui.widgets.banner import Banner
from mimica.data.bookmarks import Bookmark
from mimica.presentation.tour import bookmark_of, tidy_caption


class PresentationController:
    """Opens and turns the slides, and edits the tour of bookmarks."""

    def __init__(self, window: QMainWindow, editor: DocumentEditor, views: Views, banner: Banner) -> None:
        self.window, self.editor, self.views, self.banner, self.workspace = (
            window,
            editor,
            views,
            banner,
            editor.workspace,
        )
        self.fills_screen, self._usual = True, Qt.WindowState.WindowNoState
        self._last: str | None = None
        """The key of the last bookmark on show, from which the tour goes on."""
        self.workspace.selection.changed.connect(self._keep_place)
        self.workspace.view.switched.connect(self._adjust_window)
        views.slides.turned.connect(self.turn)

    @property
    def is_open(self) -> bool:
        return self.workspace.view.current is View.SLIDES

    def _keep_place(self) -> None:
        if (
            bookmark := self.workspace.selection.pending.bookmark
            if self.workspace.selection.pending
            else self.workspace.selection.bookmark
        ):
            self._last = bookmark.key

    def open(self, from_start: bool = True) -> None:
        """Show the slides. With `from_start` they begin at the first bookmark, unless a game is being followed."""
        workspace = self.workspace
        self.banner.hide()
        workspace.draft.set(None)
        workspace.highlight.clear()
        if from_start and not workspace.selection.following and (tour := touring.tour_of(workspace)):
            touring.go_to(workspace, tour[0])
        workspace.view.show(View.SLIDES)

    def _adjust_window(self, left: View, view: View) -> None:
        """Go full screen for the slides, and back again after them."""
        if View.SLIDES in left | view:
            self._usual = self.window.windowState() if self.is_open else self._usual
            self.window.menuBar().setVisible(not self.is_open)
            if self.fills_screen:
                self.window.setWindowState(
                    self._usual | Qt.WindowState.WindowFullScreen if self.is_open else self._usual
                )

    def turn(self, direction: int) -> None:
        """Go to the next or previous slide. With no bookmarks, each change of action is one."""
        self.workspace.selection.set_playing(False)
        self.banner.hide()
        self.workspace.draft.set(None)
        if touring.tour_of(self.workspace):
            self.step(direction)
        else:
            stepping.step_stretch(self.workspace, 1 if direction > 0 else -1)

    def step(self, direction: int) -> None:
        tour, place = touring.tour_of(self.workspace), touring.place_in_tour(self.workspace, self._last)
        if tour:
            self.workspace.selection.set_playing(False)
            place = -1 if place is None else place
            touring.go_to(self.workspace, tour[min(max(place + direction, 0), len(tour) - 1)])

    def bookmark_maker(self) -> Callable[[str], Bookmark] | None:
        """What makes a bookmark of what is on show. Another session's companion cannot be kept in this one."""
        workspace, compared = self.workspace, self.views.comparison_job.compared
        if compared:
            before, after = (side.point for side in compared.result.sides) if compared.result else (None, None)
            make = partial(
                bookmark_of,
                part=workspace.doc.picked,
                timeline=workspace.doc.timeline,
                row=compared.row,
                point=after,
                before=before,
            )
            return make if before and after else None
        if workspace.selection.row >= len(workspace.doc.timeline):
            return None
        point = touring.version_on_show(workspace)
        return partial(
            bookmark_of,
            timeline=workspace.doc.timeline,
            row=workspace.selection.row,
            point=point,
            edits=workspace.selection.edits,
            part=workspace.doc.picked,
        )

    def add_bookmark(self) -> None:
        self.workspace.selection.set_playing(False)
        if make := self.bookmark_maker():
            self._ask("Bookmark this", "", make)

    def edit_caption(self) -> None:
        if shown := self.workspace.selection.bookmark:
            self._ask("Change the caption", shown.caption, lambda text: replace(shown, caption=tidy_caption(text)))

    def _ask(self, title: str, caption: str, make: Callable[[str], Bookmark]) -> None:
        dialog, document = CaptionDialog(self.window, title, caption), self.editor.document

        def keep() -> None:
            if document is self.editor.document:
                bookmark = make(dialog.line.text())
                self.editor.keep(bookmark, partial(self._show_kept, bookmark))

        dialog.accepted.connect(keep)
        dialog.open()

    def _show_kept(self, bookmark: Bookmark) -> None:
        if not self.is_open:
            self.banner.show_message(
                f"Bookmarked “{bookmark.caption}”. J steps through the tour, and F presents it.", "accent"
            )
        if not self.workspace.selection.following:
            touring.go_to(self.workspace, bookmark)

    def _place(self, bookmark: Bookmark) -> int:
        return self.workspace.doc.current.tour.index(bookmark)

    def move_bookmark(self, places: int) -> None:
        """Move it past its neighbours on show, and any of other characters that lie between."""
        tour, shown = touring.tour_of(self.workspace), self.workspace.selection.bookmark
        if shown in tour and 0 <= (place := tour.index(shown) + places) < len(tour):
            self.editor.keep(replace(shown, place=self._place(tour[place])))

    def remove(self, bookmarks: list[Bookmark]) -> None:
        if bookmarks:
            what = f"the bookmark “{bookmarks[0].caption}”" if len(bookmarks) == 1 else "the whole tour"
            report = partial(
                self.banner.show_message, f"Removed {what}.", "accent", "Put it back", self.editor.put_back
            )
            self.editor.remove_bookmarks([replace(each, place=self._place(each)) for each in bookmarks], report)
