"""The three views that take the whole window: Quality, Before and after, and the one for a room."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMainWindow, QWidget

from mimic_gui.commands.file import Files
from mimic_gui.commands.present import Presenter
from mimic_gui.commands.registry import FOR_A_ROOM, ON_THE_PANELS
from mimic_gui.jobs.comparison import Comparer
from mimic_gui.jobs.quality import Assessor
from mimic_gui.panels.compare.panel import ComparePage
from mimic_gui.panels.present.panel import PresentPage
from mimic_gui.panels.present.presenter import slide_of
from mimic_gui.panels.quality.panel import QualityPage
from mimic_gui.widgets.panel import Commands

View = Assessor | Comparer | Presenter


class Views:
    def __init__(self, window: QMainWindow, files: Files, commands: Commands) -> None:
        editor, self.workspace, self.commands = files.editor, files.workspace, commands
        self.assessor, self.quality = Assessor(window, self.workspace), QualityPage(self.workspace, commands)
        self.comparer, self.comparison = Comparer(window, editor), ComparePage(self.workspace, commands)
        self.presenter = Presenter(window, editor, self.comparer, files.banner, commands)
        self.slides = PresentPage(self.workspace, commands)
        self._views: dict[str, View] = {"quality": self.assessor, "compare": self.comparer, "present": self.presenter}
        self.pages: list[QWidget] = [self.quality, self.comparison, self.slides]
        self.workers = self.assessor.worker, self.comparer.worker
        for name, view in (self._views | {"present_here": self.presenter}).items():
            commands[name].triggered.connect(lambda _=False, view=view: self.leave(but=view))
        for page in (self.quality, self.comparison):
            page.led_away.connect(self.leave)
        for part in (self.assessor, self.comparer, self.comparison, self.slides):
            editor.leaving.connect(part.forget)
        self.slides.turned.connect(self.presenter.turn)
        self.slides.explained.connect(self.comparer.explain)
        self.comparison.asked.connect(self.comparer.ask)
        self.comparison.wants_session.connect(
            lambda side: files.ask_for_session(partial(self.comparer.ask_of_session, side))
        )

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {**self.assessor.handlers(), **self.comparer.handlers(), **self.presenter.handlers()}

    @property
    def page(self) -> QWidget | None:
        """Of the one that is open."""
        return next((page for view, page in zip(self._views.values(), self.pages, strict=True) if view.is_open), None)

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers)

    def leave(self, but: View | None = None) -> None:
        for view in self._views.values():
            if view is not but:
                view.open(False)

    def keep_up(self) -> None:
        self.presenter.open(self.presenter.is_open and self.workspace.has_rows)
        self.assessor.keep_up()
        self.comparer.keep_up(self.presenter.is_open)

    def fill(self) -> None:
        if self.page is self.quality:
            self.quality.show_quality(self.assessor.quality)
        elif self.page is self.comparison and self.comparer.compared:
            self.comparison.show_compared(self.comparer.compared)
        elif self.page is self.slides:
            self.slides.show_slide(slide_of(self.workspace, self.comparer.compared))

    def able(self) -> dict[str, bool]:
        """This has the last word, since a view hides what other commands work on. Also ticks the one that is open."""
        for name, view in self._views.items():
            self.commands[name].setChecked(view.is_open)
        able = self.presenter.able() | {"test_again": self.assessor.is_behind, "ten_fold": self.assessor.is_open}
        able |= {"compare_again": self.comparer.is_behind}
        able |= dict.fromkeys(("quality", "compare"), self.workspace.has_rows and not self.workspace.draft)
        barred: set[str] = set()
        if self.presenter.is_open:
            barred = self.commands.keys() - FOR_A_ROOM
            barred |= {"approve", "reject", "instead"} if self.comparer.bookmarked else set()
        elif self.page:
            barred = ON_THE_PANELS | ({"bookmark"} if self.assessor.is_open else set())
        return able | dict.fromkeys(barred, False)

    def stop(self) -> None:
        self.presenter.open(False)
        for worker in self.workers:
            worker.stop()
