"""Bookmarks, and showing them to a room."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from mimic_gui.dialogs.base import CaptionDialog
from mimic_gui.jobs.comparison import Comparer
from mimic_gui.jobs.document_editor import Editor
from mimic_gui.state import stepping
from mimic_gui.state import tour as touring
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.panel import Commands
from mimica.data.bookmarks import Bookmark
from mimica.presentation.tour import bookmark_of, tidy_caption


class Presenter:
    def __init__(
        self, window: QMainWindow, editor: Editor, comparer: Comparer, banner: Banner, commands: Commands
    ) -> None:
        self.window, self.editor, self.comparer, self.banner, self.commands = window, editor, comparer, banner, commands
        self.workspace, self.is_open = editor.workspace, False
        self.fills_screen, self._usual = True, Qt.WindowState.WindowNoState
        self._last: str | None = None
        """The key of the last bookmark on show, from which the tour goes on."""
        self.workspace.listeners.append(self._keep_place)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "present": lambda: self.open(not self.is_open),
            "present_here": partial(self.open, True, from_start=False),
            "bookmark": self._add,
            "next_bookmark": partial(self.step, 1),
            "previous_bookmark": partial(self.step, -1),
            "edit_bookmark": self._edit,
            "bookmark_up": partial(self._move, -1),
            "bookmark_down": partial(self._move, 1),
            "remove_bookmark": lambda: self._remove(list(filter(None, [self.workspace.bookmark]))),
            "remove_tour": lambda: self._remove(touring.tour_of(self.workspace)),
        }

    def able(self) -> dict[str, bool]:
        workspace, tour, shown = self.workspace, touring.tour_of(self.workspace), self.workspace.bookmark
        is_chosen = shown in tour and not self.editor.worker.busy
        return {
            "bookmark": workspace.has_rows and self._maker() is not None,
            **dict.fromkeys(("next_bookmark", "previous_bookmark"), bool(tour)),
            **dict.fromkeys(("edit_bookmark", "remove_bookmark"), is_chosen),
            "remove_tour": bool(tour) and not self.editor.worker.busy,
            "bookmark_up": is_chosen and shown != tour[0],
            "bookmark_down": is_chosen and shown != tour[-1],
        }

    def _keep_place(self) -> None:
        if bookmark := self.workspace.wanted.bookmark if self.workspace.wanted else self.workspace.bookmark:
            self._last = bookmark.key

    def open(self, wanted: bool, from_start: bool = True) -> None:
        """It opens on the first bookmark, unless it is following a game."""
        if wanted == self.is_open:
            return
        self.is_open, workspace = wanted, self.workspace
        if wanted:
            self._usual = self.window.windowState()
            self.banner.hide()
            workspace.show_draft(None)
            workspace.shine(None)
            if from_start and not workspace.following and (tour := touring.tour_of(workspace)):
                touring.go_to(workspace, tour[0])
        self.window.menuBar().setVisible(not wanted)
        if self.fills_screen:
            self.window.setWindowState(self._usual | Qt.WindowState.WindowFullScreen if wanted else self._usual)
        workspace.announce()

    def turn(self, direction: int) -> None:
        """With no bookmarks, each change of action is a slide."""
        self.commands["play"].setChecked(False)
        self.banner.hide()
        self.workspace.show_draft(None)
        if touring.tour_of(self.workspace):
            self.step(direction)
        else:
            stepping.step_stretch(self.workspace, 1 if direction > 0 else -1)

    def step(self, direction: int) -> None:
        tour, place = touring.tour_of(self.workspace), touring.place_in_tour(self.workspace, self._last)
        if tour:
            self.commands["play"].setChecked(False)
            place = -1 if place is None else place
            touring.go_to(self.workspace, tour[min(max(place + direction, 0), len(tour) - 1)])

    def _maker(self) -> Callable[[str], Bookmark] | None:
        """What makes a bookmark of what is on show. Another session's companion cannot be kept in this one."""
        workspace, compared = self.workspace, self.comparer.compared
        if compared:
            before, after = (side.point for side in compared.result.sides) if compared.result else (None, None)
            make = partial(bookmark_of, timeline=workspace.timeline, row=compared.row, point=after, before=before)
            return make if before and after else None
        if workspace.row >= len(workspace.timeline):
            return None
        point = touring.point_on_show(workspace)
        return partial(bookmark_of, timeline=workspace.timeline, row=workspace.row, point=point, edits=workspace.edits)

    def _add(self) -> None:
        self.commands["play"].setChecked(False)
        if make := self._maker():
            self._ask("Bookmark this", "", make)

    def _edit(self) -> None:
        if shown := self.workspace.bookmark:
            self._ask("Change the caption", shown.caption, lambda text: replace(shown, caption=tidy_caption(text)))

    def _ask(self, title: str, caption: str, make: Callable[[str], Bookmark]) -> None:
        dialog, document = CaptionDialog(self.window, title, caption), self.editor.document

        def keep() -> None:
            if document is self.editor.document:
                bookmark = make(dialog.caption.text())
                self.editor.keep(bookmark, partial(self._show_kept, bookmark))

        dialog.accepted.connect(keep)
        dialog.open()

    def _show_kept(self, bookmark: Bookmark) -> None:
        if not self.is_open and (self.workspace.following or self.comparer.is_open):
            self.banner.say(f"Bookmarked “{bookmark.caption}”. F presents the tour.", "accent")
        if not self.workspace.following:
            touring.go_to(self.workspace, bookmark)

    def _place(self, bookmark: Bookmark) -> int:
        assert self.workspace.snapshot
        return self.workspace.snapshot.tour.index(bookmark)

    def _move(self, places: int) -> None:
        if shown := self.workspace.bookmark:
            self.editor.keep(replace(shown, place=self._place(shown) + places))

    def _remove(self, bookmarks: list[Bookmark]) -> None:
        if bookmarks:
            what = f"the bookmark “{bookmarks[0].caption}”" if len(bookmarks) == 1 else "the whole tour"
            said = partial(self.banner.say, f"Removed {what}.", "accent", "Put it back", self.editor.put_back)
            self.editor.remove_bookmarks([replace(each, place=self._place(each)) for each in bookmarks], said)
