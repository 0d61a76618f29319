"""Joins the commands, the panels and the worker to one workspace."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMainWindow, QStackedWidget, QWidget

from mimic_gui import theme
from mimic_gui.commands.demo import Demo
from mimic_gui.commands.export import Exports
from mimic_gui.commands.file import Files
from mimic_gui.commands.game import LiveCommands
from mimic_gui.commands.go import Going
from mimic_gui.commands.pictures import Pictures
from mimic_gui.commands.registry import ALWAYS, build_menus
from mimic_gui.commands.teach import Teaching
from mimic_gui.commands.view import Views
from mimic_gui.dialogs.help import CommandFinder, KeysDialog
from mimic_gui.dialogs.position import PositionDialog
from mimic_gui.jobs.document_editor import Editor
from mimic_gui.jobs.findings import Finder
from mimic_gui.jobs.held_out import HeldOutTrainer
from mimic_gui.jobs.host_status import Remote
from mimic_gui.jobs.timeline_answers import Answerer
from mimic_gui.panels.compare.panel import ComparePage
from mimic_gui.panels.present.panel import PresentPage
from mimic_gui.playtest.window import Opener
from mimic_gui.presenters.map import numbers_of
from mimic_gui.state.opening import Request
from mimic_gui.state.preferences import Appearance, Preferences, Recent
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.focus import ring_focus, step_focus, stops
from mimic_gui.widgets.layouts import column, holding
from mimic_gui.widgets.live_views import WaitingPage
from mimic_gui.widgets.start_page import StartPage
from mimic_gui.widgets.top_bar import TopBar
from mimic_gui.widgets.windows import WINDOW_FRAME
from mimic_gui.window.carry_over_offer import CarryOver
from mimic_gui.window.column_notices import ColumnNotices
from mimic_gui.window.docks import Docks
from mimic_gui.window.host_process import Hosting
from mimica.learners import AUTO, LEARNERS
from mimica.samples import is_sample_session, sample_session
from mimica.util.memory import give_back_large_arrays

SIZE, SMALLEST = (1440, 900), (1024, 620)
FILL_TO_PAINT_MS = 5
MARGINS = (7, 2, 7, 7)
APPEARANCES: tuple[Appearance, ...] = ("system", "light", "dark")


class MainWindow(QMainWindow):
    def __init__(self, remember: bool = True) -> None:
        """Unless it is to `remember`, the window starts from the default layout and stores nothing of its own."""
        super().__init__()
        self.remember, self.preferences = remember, Preferences.load()
        theme.apply(self.preferences.appearance)
        self.workspace, self.banner, self.alarm = Workspace(), Banner(), Banner()
        self.commands, self._menus = build_menus(self)
        self.editor = Editor(self, self.workspace, self.preferences.columns if remember else {})
        self.answerer = Answerer(self, self.workspace, self._has_priority_work)
        self.trainer = HeldOutTrainer(self, self.workspace, self.answerer.is_standing_back)
        self.files = Files(self, self.editor, self.banner, self._save_preferences)
        self.carry_over = CarryOver(self.editor)
        self.ignored = ColumnNotices(self.editor, self.banner, self.commands["columns"].trigger)
        self.finder = Finder(self, self.workspace, self._has_priority_work)
        self.top_bar, self.start = TopBar(self.workspace, self.commands), StartPage(self.workspace, self.commands)
        # Each change of parent restyles every widget below, so the panels are made where they will stay.
        self._frame = layout = column()
        backdrop = holding(layout, "backdrop")
        self.setCentralWidget(backdrop)
        self.pages = QStackedWidget(backdrop)
        self.docks = Docks(self.pages, self.workspace, self.commands, self._menus["View"])
        self.teaching = Teaching(self, self.editor, self.commands, self._instead_button)
        self.docks.features.ignore_toggled.connect(self.teaching.toggle_ignored)
        self.hosting, self.remote = Hosting(self, self.editor, self.preferences), Remote(self, self.workspace)
        self.live = LiveCommands(self, self.hosting, self.remote, self.commands)
        self.demo = Demo(self, self.hosting, self.banner)
        self.workspace.positions = self.preferences.positions
        self.waiting, self.trouble = WaitingPage(self.workspace, self.commands), Banner()
        self.views = Views(self, self.files, self.commands)
        self.exports = Exports(self.pages, self.editor, self.files, self.banner)
        self.playtests = Opener(lambda: self.workspace.snapshot.saved_at if self.workspace.snapshot else None)
        self.first_view: str | None = None
        """A command to give as soon as there is something to show."""
        self._troubles: tuple[str, ...] = ()
        self._laid_out = self._closing = self._paused = False
        for page in (self.start, self.waiting, self.docks, *self.views.pages):
            self.pages.addWidget(page)
        self.pictures, self.going = Pictures(self.pages, self.files), Going(self, self.workspace, self.banner)
        banners = self.hosting.banner, self.trouble, self.alarm, self.carry_over.banner, self.banner
        for part in (self.top_bar, *banners, self.ignored.banner, self.pages):
            layout.addWidget(part)
        layout.setContentsMargins(*MARGINS)
        layout.setStretchFactor(self.pages, 1)
        self.setAcceptDrops(True)
        self.setMinimumSize(*SMALLEST)
        self.resize(*SIZE)
        # On a screen with no room for its frame, the window starts maximised.
        is_new = remember and not self.restoreGeometry(self.preferences.geometry)
        if is_new and (room := self.screen().availableSize() - WINDOW_FRAME).boundedTo(self.size()) != self.size():
            self.resize(self.size().boundedTo(room))
            self.setWindowState(Qt.WindowState.WindowMaximized)
        # A worker holds Python's lock this long while the GUI thread waits, and a frame asks for it hundreds of times.
        sys.setswitchinterval(0.0005)
        give_back_large_arrays()
        # However many changes come in one turn of the event loop, the panels are filled once.
        self._refresher = QTimer(self, singleShot=True, interval=0)
        self._refresher.timeout.connect(self.refresh)
        self.workspace.listeners.append(self._refresher.start)
        self._connect()
        self.start.show_recent(self.preferences.recent)
        self.refresh()

    def _connect(self) -> None:
        workspace, editor, files = self.workspace, self.editor, self.files
        handlers: dict[str, Callable[[], object]] = {
            "map": self._ask_for_position,
            "take_tour": self._take_tour,
            "playtest": self.playtests.open,
            "quit": self.close,
            "next_panel": partial(self.docks.step_panel, 1),
            "previous_panel": partial(self.docks.step_panel, -1),
            "find_command": lambda: CommandFinder(self, workspace, self._listed()).open(),
            "keys": lambda: KeysDialog(self, workspace, self._listed(), self.docks.help_lines).open(),
            "clear": self._clear,
            "cancel": editor.worker.cancel,
            **files.handlers(),
            **self.going.handlers(),
            **self.teaching.handlers(),
            **self.live.handlers(),
            **self.demo.handlers(),
            **self.views.handlers(),
            **self.exports.handlers(),
            **self.pictures.handlers(),
            **{f"use_{name}": partial(workspace.set_learner, name) for name in LEARNERS},
            **{f"look_{name}": partial(self._set_appearance, name) for name in APPEARANCES},
        }
        for name, handler in handlers.items():
            self.commands[name].triggered.connect(lambda _=False, handler=handler: handler())
        self.start.recent_picked.connect(self._open_recent)
        editor.opened.connect(self._opened)
        editor.needs_columns.connect(files.ask_columns)
        editor.too_large.connect(files.offer_sample)
        editor.leaving.connect(self.docks.forget)
        editor.changed.connect(self.banner.hide)
        self.hosting.listening.connect(self.banner.hide)
        editor.changed.connect(self.refresh)
        editor.stepped.connect(lambda words: self.banner.say(words, "accent"))
        self.remote.heard.connect(self._show_status)
        self.hosting.discarded.connect(self._forget_recent)
        editor.not_saved.connect(self._raise_alarm)
        editor.worker.progressed.connect(self.top_bar.report)
        editor.worker.busy_changed.connect(self.top_bar.set_busy)
        editor.worker.busy_changed.connect(self._work_changed)
        background = self.answerer.worker, self.teaching.drafter.worker, self.finder.worker, self.finder.asking
        self.trainer.worker.failed.connect(files.report)
        for worker in (editor.worker, self.remote.worker, self.exports.worker, *self.views.workers, *background):
            worker.failed.connect(files.report)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._focus_moved)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _focus_moved(self, _: QWidget | None, focused: QWidget | None) -> None:
        self._enable_commands()
        ring_focus(focused)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        if stop := step_focus(list(stops(self)), 1 if forwards else -1):
            stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        return True

    def _listed(self) -> dict[str, list[QAction]]:
        return {title: [a for a in menu.actions() if not a.isSeparator()] for title, menu in self._menus.items()}

    def _take_tour(self) -> None:
        self.editor.open(Request(sample_session("panic")))
        self.editor.opened.connect(self._start_tour, Qt.ConnectionType.SingleShotConnection)

    def _start_tour(self, request: Request) -> None:
        if request.path == sample_session("panic"):
            self.commands["present"].trigger()

    def _instead_button(self) -> QWidget:
        return self.views.slides.buttons["instead"] if self.views.presenter.is_open else self.docks.instead_button

    def _is_working(self) -> bool:
        """On something that the designer is waiting for, which other work should not slow down."""
        return self.editor.worker.busy or self.teaching.drafter.worker.busy

    def _has_priority_work(self) -> bool:
        """The lane and the review queue wait for the held-out companions, or they would train the same ones."""
        return self._is_working() or self.trainer.worker.busy

    @property
    def settled(self) -> bool:
        """Nothing is loading or saving, and the panels are up to date."""
        is_behind = self._refresher.isActive() or not self.pages.updatesEnabled() or self.trainer.is_awaited
        return not (
            self._is_working() or is_behind or self.exports.worker.busy or self.workspace.wanted or self.remote.waiting
        )

    def refresh(self) -> None:
        self._refresher.stop()
        self.answerer.stand_back()
        snapshot = self.workspace.snapshot
        self.setWindowTitle(f"{snapshot.source.name} – Mimic" if snapshot else "Mimic")
        filled = self.workspace.has_rows
        if filled and self.first_view and not self.editor.worker.loading:
            self._enable_commands()
            command, self.first_view = self.first_view, None
            self.commands[command].trigger()
        self.views.keep_up()
        self._turn_to(self.views.page or (self.docks if filled else self.waiting if snapshot else self.start))
        if self.views.page:
            self._enable_commands()
            self.views.fill()
        elif filled:
            if not self._laid_out:
                self._laid_out = True
                self.docks.restore(self.preferences.docks if self.remember else b"")
            with self._focus_kept_from_boxes():
                self.docks.refresh()
        else:
            self.docks.dock_floating()
        self.trainer.keep_up()
        self.answerer.keep_up()
        self.finder.keep_up()
        self._show_status()

    def _turn_to(self, page: QWidget) -> None:
        if (left := self.pages.currentWidget()) is not page:
            if page is self.docks:
                # Filling every panel and painting them all is too much for one turn of the event loop.
                self.pages.setUpdatesEnabled(False)
                QTimer.singleShot(FILL_TO_PAINT_MS, self, lambda: self.pages.setUpdatesEnabled(True))
            self.pages.setCurrentWidget(page)
            self.top_bar.setVisible(page is not self.views.slides)
            self._frame.setContentsMargins(*(0, 0, 0, 0) if page is self.views.slides else MARGINS)
            self.docks.put_away_floating(page is not self.docks)
            if isinstance(left, ComparePage | PresentPage):
                left.forget()
            if {left, page} & {*self.views.pages}:
                self.commands["play"].setChecked(False)
                page.setFocus()

    @contextlib.contextmanager
    def _focus_kept_from_boxes(self) -> Iterator[None]:
        """Qt passes the focus on from whatever is hidden or disabled. In a text box, the next key would be typed."""
        before = QApplication.focusWidget()
        yield
        after = QApplication.focusWidget()
        if before and after is not before and isinstance(after, QLineEdit | QAbstractButton) and self.docks.isVisible():
            self.docks.setFocus()

    def _show_status(self) -> None:
        self._enable_commands()
        if self.remote.waiting:
            return
        self.top_bar.refresh()
        self.live.refresh_views()
        if (paused := bool(self.workspace.status and self.workspace.status.paused)) != self._paused:
            self._paused = paused
            self.workspace.announce()
        if self.waiting.isVisible():
            self.waiting.view.refresh()
        if (troubles := self.workspace.status.problems if self.workspace.status else ()) != self._troubles:
            self._troubles = troubles
            self.trouble.say("\n".join(troubles[:3]))
            self.trouble.setVisible(bool(troubles))

    def _work_changed(self, busy: bool) -> None:
        self._enable_commands()
        if self._closing and not busy:
            self.close()

    def _raise_alarm(self, message: str) -> None:
        """Unlike the banner, this stays until it is dismissed, and it calls off a close that is waiting."""
        self._closing = False
        earlier = self.alarm.message.text().splitlines() if self.alarm.isVisible() else []
        self.alarm.say("\n".join(dict.fromkeys([*earlier[-2:], message])))

    def _enable_commands(self) -> None:
        workspace, snapshot, worker = self.workspace, self.workspace.snapshot, self.editor.worker
        able = dict.fromkeys(ALWAYS, True) | {"cancel": worker.busy} | self.live.able() | self.demo.able()
        usable = snapshot is not None and not worker.loading
        if snapshot and usable:
            able |= self.teaching.able() | {
                "export_reinforcement": bool(snapshot.companion.reinforcing),
                "export_verdicts": bool(snapshot.companion.verdicts),
                "columns": bool(snapshot.summary.pairs),
                "add_logs": not workspace.is_live,
                "close": True,
                "sample_afresh": is_sample_session(snapshot.source) and not workspace.is_live,
                "map": not snapshot.timeline.scenes and len(numbers_of(snapshot.timeline.played)) > 1,
                **dict.fromkeys(("map_flip", "map_picture", "enlarge_map"), workspace.has_map),
                "go_to": bool(len(snapshot.timeline.pair_rows)),
                **dict.fromkeys((f"use_{name}" for name in LEARNERS), True),
            }
            able |= {"auto_view": workspace.has_rows and workspace.acting == AUTO}
            able |= {"enlarge_network": workspace.has_rows and workspace.network is not None}
            able |= self.views.able()
            if workspace.is_live:
                able |= {"next_difference": False, "previous_difference": False}
        with self._focus_kept_from_boxes():
            for name, action in self.commands.items():
                action.setEnabled(able.get(name, usable and workspace.has_rows))
        for name in LEARNERS:
            self.commands[f"use_{name}"].setChecked(name == workspace.picked_learner)
        for name in APPEARANCES:
            self.commands[f"look_{name}"].setChecked(name == self.preferences.appearance)

    def _opened(self, request: Request, notes: list[str]) -> None:
        self.files.warn_of_reading(notes)
        self.preferences.remember(Recent.of(request))
        self.start.show_recent(self.preferences.recent)
        self._save_preferences()
        self.refresh()
        self.docks.setFocus()

    def _forget_recent(self, path: Path | None) -> None:
        if path:
            self.preferences.forget(path)
            self.start.show_recent(self.preferences.recent)

    def _open_recent(self, entry: Recent) -> None:
        self.editor.open(entry.request())

    def _clear(self) -> None:
        if self.workspace.draft:
            self.workspace.show_draft(None)
        elif self.views.page:
            self.views.leave()
        elif self.workspace.edits:
            self.workspace.select(self.workspace.row)
        elif self.workspace.spotlight:
            self.workspace.shine(None)
        elif self.docks.feature_search.text():
            self.docks.feature_search.clear()
            self.workspace.announce()
        else:
            banners = self.banner, self.ignored.banner, self.carry_over.banner, self.alarm
            next(filter(Banner.isVisible, banners), self.hosting.banner).hide()
        (self.views.page or self.docks).setFocus()

    def _ask_for_position(self) -> None:
        dialog = PositionDialog(self, self.workspace.timeline.played, self.workspace.position)
        dialog.accepted.connect(lambda: self.workspace.set_position(dialog.chosen()))
        dialog.open()

    def _set_appearance(self, appearance: Appearance) -> None:
        self.preferences.appearance = appearance
        self._follow_system()

    def _follow_system(self) -> None:
        theme.apply(self.preferences.appearance)
        self.workspace.announce()

    def _save_preferences(self) -> None:
        if self.remember:
            self.preferences.geometry = bytes(self.saveGeometry().data())
            self.preferences.docks = self.docks.saved() if self._laid_out else self.preferences.docks
            self.preferences.save()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            self.files.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.commands["play"].setChecked(False)
        self.editor.worker.drop()
        self.workspace.picked_learner = self.workspace.learner
        if self.editor.worker.busy:
            # Wait for what is being stored, so that a failure can still be shown.
            self._closing = True
            event.ignore()
            return
        self.trainer.worker.stop()
        self.answerer.worker.stop()
        self.views.stop()
        self.exports.worker.stop()
        self.teaching.drafter.worker.stop()
        self.finder.stop()
        self.demo.stop()
        self.remote.stop()
        self.editor.stop()
        self._forget_recent(self.hosting.stop_now())
        self._save_preferences()
        super().closeEvent(event)
