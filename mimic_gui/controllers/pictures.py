"""Copying or saving a picture of a panel, a card or the whole view."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget

from mimic_gui.components.panel import Panel
from mimic_gui.controllers.files import FileController
from mimic_gui.widgets import pictures
from mimic_gui.widgets.menus import new_menu, pop_up
from mimica.export.ignored import IgnoredColumns
from mimica.util.errors import MimicError
from mimica.util.files import file_stem

WHOLE_VIEW = "The whole view"

_Picture = TypeVar("_Picture")


class PictureController:
    """Takes pictures, without the values of ignored columns."""

    def __init__(self, pages: QWidget, files: FileController) -> None:
        """Each panel and card that is in `pages` by now offers its picture at a right click."""
        self.pages, self.files, self.banner, self.workspace = pages, files, files.banner, files.workspace
        for part in (pages, *self._parts()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(partial(self._offer_uses, part))

    def _parts(self) -> list[QWidget]:
        cards = (each for each in self.pages.findChildren(QFrame, "card") if each.windowTitle())
        return [*self.pages.findChildren(Panel), *cards]

    def _offer_uses(self, part: QWidget, point: QPoint) -> None:
        if self.workspace.doc.has_rows:
            title = WHOLE_VIEW if part is self.pages else part.windowTitle()
            uses = {"Copy as a picture": self.copy, "Save as PNG or SVG…": self.save}
            menu = new_menu(self.pages.window(), {words: partial(use, part, title) for words, use in uses.items()})
            pop_up(menu, part.mapToGlobal(point))

    def offer_parts(self, use: Callable[[QWidget, str], None]) -> None:
        """Ask which of the parts on show to take, unless there is only the whole view."""
        on_show = (p for p in self._parts() if (p.is_on_show if isinstance(p, Panel) else p.isVisible()))
        parts = {WHOLE_VIEW: self.pages} | {part.windowTitle(): part for part in on_show}
        if len(parts) == 1:
            use(self.pages, WHOLE_VIEW)
            return
        menu = new_menu(self.pages.window(), {title: partial(use, part, title) for title, part in parts.items()})
        pop_up(menu, self.pages.mapToGlobal(QPoint(self.pages.width() // 3, 20)))

    def _take(self, part: QWidget, take: Callable[[], _Picture]) -> _Picture | None:
        """Without the values of ignored columns. None, with a message, if they cannot be left out."""
        workspace = self.workspace
        ignored = IgnoredColumns(workspace.doc.companion)
        if workspace.plots.feature and ignored.covers(workspace.plots.feature):
            problem = f"the timeline plots “{workspace.plots.feature}”, which is ignored. Choose “No plot” first"
        elif used := ignored.used_by(workspace.shown.companion):
            problem = f"the companion on show uses “{used[0]}”, which is ignored now. Press M for the present one"
        else:
            with pictures.without_values_of(ignored, part):
                return take()
        self.banner.show_message(f"No picture was taken: {problem}.", "warn")
        return None

    def copy(self, part: QWidget, title: str) -> None:
        if (image := self._take(part, partial(pictures.pixels_of, part))) is not None:
            QGuiApplication.clipboard().setImage(image)
            self.banner.show_message(f"Copied a picture of “{title}”.", "accent")

    def save(self, part: QWidget, title: str) -> None:
        if (taken := self._take(part, partial(pictures.files_of, part, title))) is None:
            return
        sources = self.files.editor.sources

        def write(path: Path) -> None:
            try:
                pictures.save_picture(taken, path, sources)
            except MimicError as error:
                self.files.report(error)
            else:
                self.banner.show_message(f"Saved “{title}” as {path}.", "accent")

        name = self.files.named(f"{file_stem(title.lower().replace(' ', '-'))}.png")
        self.files.ask_to_save("Save a picture", "PNG picture (*.png);;SVG drawing (*.svg)", write, name)
