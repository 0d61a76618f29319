"""The main window, which lays out the pages and refreshes them when the state changes."""

import contextlib
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMainWindow, QWidget

from mimic_gui import theme
from mimic_gui.commands.menus import DEMOS
from mimic_gui.commands.registry import CommandRegistry
from mimic_gui.components.connection import WaitingPage
from mimic_gui.components.game_pane import GameAndPages
from mimic_gui.controllers.app import App
from mimic_gui.jobs.scheduler import Priority
from mimic_gui.panels.compare.panel import ComparePage
from mimic_gui.panels.present.panel import PresentPage
from mimic_gui.panels.results.panel import ResultsPage
from mimic_gui.state.opening import Request
from mimic_gui.state.preferences import Preferences, Recent
from mimic_gui.widgets.focus import ring_focus, step_focus, stops
from mimic_gui.widgets.layouts import column, framed
from mimic_gui.widgets.windows import WINDOW_FRAME
from mimic_gui.window.start_page import StartPage
from mimic_gui.window.top_bar import TopBar
from mimica.util.memory import limit_malloc_caching

SIZE, SMALLEST = (1440, 900), (1024, 620)
FILL_TO_PAINT_MS = 5
MARGINS = (7, 2, 7, 7)


class MainWindow(QMainWindow):
    """Wires the commands, the pages and the top bar to one `App`."""

    def __init__(self, remember: bool = True) -> None:
        """Unless it is to `remember`, the window starts from the default layout and stores nothing of its own."""
        theme.set_up()
        super().__init__()
        preferences = Preferences.load()
        self.registry = CommandRegistry(self)
        self.commands = commands = self.registry.actions
        # Each change of parent restyles every widget below, so the panels are made where they will stay.
        self._frame = column()
        self.setCentralWidget(backdrop := framed(self._frame, "backdrop"))
        area = GameAndPages(backdrop, commands)
        self.pages = area.pages
        self.app = app = App(self, area, commands, self.registry.listed, preferences if remember else None)
        self.workspace = app.workspace
        # Under a style sheet, the panels' hundreds of widgets take twice as long to put together.
        theme.apply(preferences.appearance)
        self.top_bar, self.start, self.waiting = (
            TopBar(app.workspace, commands, app.editor.show_character),
            StartPage(commands, self.registry.menus[DEMOS.title]),
            WaitingPage(app.workspace, commands),
        )
        self.pages.addWidget(self.start)
        self.pages.addWidget(self.waiting)
        self.pages.setCurrentWidget(self.start)
        banners = (
            app.hosting.banner,
            app.live.problems,
            app.alarm,
            app.carry_over.banner,
            app.banner,
            app.habit.banner,
            app.merges.banner,
            app.default_character.banner,
            app.ignored.banner,
        )
        for part in (self.top_bar, *banners, area):
            self._frame.addWidget(part)
        self._frame.setContentsMargins(*MARGINS)
        self._frame.setStretchFactor(area, 1)
        self.first_command: str | None = None
        """A command to run as soon as there is something to show."""
        self._is_closing = False
        self.setAcceptDrops(True)
        self.setMinimumSize(*SMALLEST)
        self.resize(*SIZE)
        # On a screen with no room for its frame, the window starts maximised.
        is_new = remember and not self.restoreGeometry(preferences.geometry)
        if is_new and (room := self.screen().availableSize() - WINDOW_FRAME).boundedTo(self.size()) != self.size():
            self.resize(self.size().boundedTo(room))
            self.setWindowState(Qt.WindowState.WindowMaximized)
        # A worker holds Python's lock this long while the GUI thread waits, and a frame asks for it hundreds of times.
        sys.setswitchinterval(0.0005)
        limit_malloc_caching()
        # However many changes come in one turn of the event loop, the panels are filled once.
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        self._connect()
        self.refresh()

    def _connect(self) -> None:
        app, state, editor = self.app, self.workspace, self.app.editor
        self.registry.bind(app)
        parts = state.doc, state.learner, state.selection, state.shown, state.draft, state.highlight, state.answers
        for signal in (
            *(part.changed for part in parts),
            state.findings.changed,
            state.plots.changed,
            state.view.changed,
            state.live.pause_changed,
            app.refresh_needed,
        ):
            signal.connect(self._refresh_timer.start)
        state.live.changed.connect(self._refresh_status)
        # Enter may come right behind the key that began the draft, before the panels are next filled.
        state.draft.changed.connect(partial(self.registry.update, app, "apply"))
        self.start.recent_picked.connect(lambda entry: editor.open(entry.request()))
        editor.opened.connect(self._opened)
        editor.changed.connect(self.refresh)
        editor.not_saved.connect(self._cancel_closing)
        editor.queue.progressed.connect(self.top_bar.report)
        editor.queue.busy_changed.connect(self._busy_changed)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._focus_moved)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    @property
    def settled(self) -> bool:
        """Nothing is loading or saving, and the panels are up to date. Low-priority jobs may still be running."""
        app, state = self.app, self.workspace
        is_unpainted = self._refresh_timer.isActive() or not self.pages.updatesEnabled()
        lacks_model = state.selection.pending or (app.held_out_job.busy and state.shown.awaits_held_out)
        lacks_model = lacks_model or (app.other_outputs_job.busy and state.shown.awaits_other_parts)
        is_working = app.scheduler.is_busy(Priority.URGENT) or app.exports.queue.busy or state.live.is_connecting
        is_running = state.selection.is_playing or state.selection.following
        lacks_picture = not is_running and any(loader.queue.busy for loader in app.picture_loaders)
        return not (is_unpainted or lacks_model or is_working or lacks_picture)

    def refresh(self) -> None:
        """Bring the jobs, the page on show and the commands up to date with the state."""
        app, doc = self.app, self.workspace.doc
        with app.scheduler.painting():
            self.setWindowTitle(f"{doc.snapshot.title} – Mimic" if doc.snapshot else "Mimic")
            if doc.has_rows and self.first_command and not app.editor.is_loading:
                self._update_commands()
                command, self.first_command = self.first_command, None
                self.commands[command].trigger()
            app.scheduler.update_jobs()
            self._refresh_timer.stop()
            self._turn_to(
                app.views.page or (app.docks if doc.has_rows else self.waiting if doc.snapshot else self.start)
            )
            if app.views.page:
                self._update_commands()
                app.views.refresh()
            elif doc.has_rows:
                with self._focus_kept_from_boxes():
                    app.docks.refresh()
            else:
                app.docks.dock_floating()
                self.start.show_recent(app.preferences.recent)
            app.game_view.refresh()
            self._refresh_status()

    def _turn_to(self, page: QWidget) -> None:
        docks, views = self.app.docks, self.app.views
        if (left := self.pages.currentWidget()) is page:
            return
        if page is docks:
            # Filling every panel and painting them all is too much for one turn of the event loop.
            self.pages.setUpdatesEnabled(False)
            QTimer.singleShot(FILL_TO_PAINT_MS, self, lambda: self.pages.setUpdatesEnabled(True))
        self.pages.setCurrentWidget(page)
        self.top_bar.setVisible(page is not views.slides)
        self._frame.setContentsMargins(*(0, 0, 0, 0) if page is views.slides else MARGINS)
        docks.hide_floating(page is not docks)
        if isinstance(left, ComparePage | PresentPage | ResultsPage):
            left.reset()
        if {left, page} & {*views.pages.values()}:
            self.workspace.selection.set_playing(False)
            page.setFocus()

    def _refresh_status(self) -> None:
        self._update_commands()
        if not self.workspace.live.is_connecting:
            self.top_bar.refresh()
            self.app.live.refresh()
            if self.waiting.isVisible():
                self.waiting.view.refresh()

    def _update_commands(self) -> None:
        with self._focus_kept_from_boxes():
            self.registry.update(self.app)

    @contextlib.contextmanager
    def _focus_kept_from_boxes(self) -> Iterator[None]:
        """Qt passes the focus on from whatever is hidden or disabled. In a text box, the next key would be typed."""
        before = QApplication.focusWidget()
        yield
        after, docks = QApplication.focusWidget(), self.app.docks
        if before and after is not before and isinstance(after, QLineEdit | QAbstractButton) and docks.isVisible():
            docks.setFocus()

    def _focus_moved(self, _: QWidget | None, focused: QWidget | None) -> None:
        self._update_commands()
        ring_focus(focused)

    def _follow_system_theme(self) -> None:
        self.app.set_appearance(self.app.preferences.appearance)

    def _opened(self, request: Request) -> None:
        self.app.preferences.remember(Recent.of(request))
        self.app.save_preferences()
        self.refresh()
        if not self.app.game_view.screen.hasFocus():
            self.app.docks.setFocus()

    def _busy_changed(self, busy: bool) -> None:
        self.top_bar.set_busy(busy)
        self._update_commands()
        if self._is_closing and not busy:
            self.close()

    def _cancel_closing(self, _: str) -> None:
        self._is_closing = False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        if stop := step_focus(list(stops(self)), 1 if forwards else -1):
            stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            self.app.files.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.selection.set_playing(False)
        self.app.editor.queue.drop_disposable()
        self.workspace.learner.picked = self.workspace.learner.active
        if self.app.editor.queue.busy:
            # Wait for what is being stored, so that a failure can still be shown.
            self._is_closing = True
            event.ignore()
            return
        self.app.shutdown()
        super().closeEvent(event)
