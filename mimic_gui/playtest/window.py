"""The playtest's window. It shares nothing with the debugger, and stays open when that closes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler
from mimic_gui.playtest import catalogue
from mimic_gui.playtest.home import HomePage
from mimic_gui.playtest.overview import Overview
from mimic_gui.playtest.participant_view import ParticipantView
from mimic_gui.playtest.rounds import require_program
from mimic_gui.playtest.setup import SetupPage
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.layouts import column, framed, stretched
from mimic_gui.widgets.windows import WINDOW_FRAME, bring_forward
from mimica.playtest import home
from mimica.playtest.analysis import analyse
from mimica.playtest.file import PlaytestFile
from mimica.playtest.plan import Plan
from mimica.playtest.results import Results
from mimica.util.errors import MimicError, Progress

SIZE, SMALLEST = QSize(1280, 800), QSize(1000, 600)


class PlaytestWindow(QWidget):
    """Holds the playtest's pages, and turns between them."""

    def __init__(self, open_session: Callable[[], Path | None]) -> None:
        """`open_session` gives the debugger's, to offer as a variant."""
        super().__init__()
        self.queue, self.banner, self.pages = Queue(Scheduler(self), Priority.NORMAL), Banner(), QStackedWidget()
        self.home, self.setup = HomePage(), SetupPage(open_session)
        for page in (self.home, self.setup):
            self.pages.addWidget(page)
        layout = stretched(column(self.banner, self.pages), 0, 1)
        layout.setContentsMargins(14, 10, 14, 12)
        self.setLayout(column(framed(layout, "backdrop")))
        self.home.wants_new.connect(self.set_up)
        self.home.chosen.connect(self.open)
        self.setup.cancelled.connect(self.show_home)
        self.setup.planned.connect(self._create)
        self.queue.failed.connect(self._report)
        self.queue.busy_changed.connect(lambda busy: self.setup.confirm.setDisabled(busy))
        self.setWindowTitle("Playtest")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumSize(SMALLEST)
        self.resize(SIZE.boundedTo(self.screen().availableSize() - WINDOW_FRAME))
        self.show_home()

    @property
    def page(self) -> QWidget | None:
        return self.pages.currentWidget()

    def _turn_to(self, page: QWidget) -> None:
        left = self.page
        self.banner.hide()
        self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        if isinstance(left, ParticipantView):
            left.controller.release()
        if isinstance(left, ParticipantView | Overview):
            self.pages.removeWidget(left)
            left.deleteLater()

    def _report(self, error: Exception) -> None:
        unexpected = f"Mimic failed unexpectedly ({error!r}). The answers so far are saved. Please report it."
        self.banner.show_message(str(error) if isinstance(error, MimicError) else unexpected)

    def show_home(self) -> None:
        self._turn_to(self.home)
        self.home.refresh()

    def set_up(self, like: Plan | None = None) -> None:
        self._turn_to(self.setup)
        self.setup.begin(like)

    def _create(self, plan: Plan) -> None:
        def create(progress: Progress) -> PlaytestFile:
            if lacking := catalogue.missing(plan.game):
                raise MimicError(lacking)
            require_program(plan.start.words())
            return home.create(plan, catalogue.actions(plan.game))

        self.queue.submit(create, lambda file: self.open(file.path))

    def open(self, path: Path) -> None:
        try:
            overview = Overview(PlaytestFile(path), self.banner)
        except MimicError as error:
            # A participant's page has no other way out.
            if isinstance(self.page, ParticipantView):
                self.show_home()
            self._report(error)
            return
        overview.changed.connect(self._refresh)
        overview.wants_list.connect(self.show_home)
        overview.wants_one_like.connect(self.set_up)
        overview.wants_participant.connect(self._open_participant)
        self._turn_to(overview)
        overview.results.show_results(None)
        self._refresh()
        overview.next.setFocus()

    def _refresh(self) -> None:
        if isinstance(page := self.page, Overview):
            page.refresh()
            playtest = page.file.playtest
            self.queue.submit(lambda _: analyse(playtest), partial(self._show_results, page))

    def _show_results(self, page: Overview, results: Results) -> None:
        if self.page is page:
            page.results.show_results(results)

    def _open_participant(self, number: int | None = None) -> None:
        assert isinstance(self.page, Overview | ParticipantView)
        file = self.page.file
        try:
            file.read()
            participant_view = ParticipantView(file, number or file.join().number, self.queue, self.banner)
        except MimicError as error:
            self._report(error)
            return
        participant_view.left.connect(lambda: self.open(file.path))
        participant_view.wants_another.connect(self._open_participant)
        self._turn_to(participant_view)
        participant_view.carry_on()

    def closeEvent(self, event: QCloseEvent) -> None:
        if isinstance(self.page, ParticipantView):
            self.page.controller.release()
        self.hide()
        self.queue.scheduler.shutdown()
        super().closeEvent(event)


class PlaytestLauncher:
    """Opens the playtest's window, or brings the open one forward."""

    def __init__(self, open_session: Callable[[], Path | None]) -> None:
        self._open_session = open_session
        self.window: PlaytestWindow | None = None

    def open(self) -> None:
        if self.window is None:
            self.window = PlaytestWindow(self._open_session)
            self.window.destroyed.connect(self._forget)
        bring_forward(self.window)

    def _forget(self) -> None:
        self.window = None
