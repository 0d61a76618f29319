"""Joins the commands, the panels and the worker to one workspace."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QInputDialog, QMainWindow, QMenu, QStackedWidget

from mimic_gui import theme
from mimic_gui.actions import ALWAYS, build_menus
from mimic_gui.model.document import Request
from mimic_gui.model.preferences import Appearance, Preferences, Recent
from mimic_gui.model.workspace import Workspace
from mimic_gui.widgets.banner import Banner
from mimic_gui.widgets.controls import column, holding
from mimic_gui.widgets.dialogs import SettingsDialog
from mimic_gui.widgets.paint import chip_icon, literal
from mimic_gui.widgets.start_page import StartPage
from mimic_gui.widgets.top_bar import TopBar
from mimic_gui.window.docks import Docks
from mimic_gui.window.editing import Editor
from mimic_gui.window.files import Files
from mimica.learners import LEARNERS
from mimica.samples import sample_log

SIZE, SMALLEST = (1440, 900), (1024, 620)
APPEARANCES: tuple[Appearance, ...] = ("system", "light", "dark")


class MainWindow(QMainWindow):
    def __init__(self, remember: bool = True) -> None:
        """Unless it is to `remember`, the window starts from the default layout and stores nothing of its own."""
        super().__init__()
        self.remember, self.preferences = remember, Preferences.load()
        theme.apply(self.preferences.appearance)
        self.workspace, self.banner = Workspace(), Banner()
        self.commands, menus = build_menus(self)
        self.editor = Editor(self, self.workspace)
        self.files = Files(self, self.editor, self.banner)
        self.top_bar, self.start = TopBar(self.workspace, self.commands), StartPage(self.workspace, self.commands)
        self.docks, self.pages = Docks(self.workspace, self.commands, menus["View"]), QStackedWidget()
        self._laid_out = False
        self.pages.addWidget(self.start)
        self.pages.addWidget(self.docks)
        layout = column(self.top_bar, self.banner, self.pages)
        layout.setContentsMargins(7, 2, 7, 7)
        layout.setStretch(2, 1)
        self.setCentralWidget(holding(layout, "backdrop"))
        self.setAcceptDrops(True)
        self.setMinimumSize(*SMALLEST)
        self.resize(*SIZE)
        if remember and not self.restoreGeometry(self.preferences.geometry):
            self.resize(self.size().boundedTo(self.screen().availableSize()))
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
            "open": files.open,
            "sample": lambda: editor.open(Request(sample_log())),
            "columns": files.choose_columns_again,
            "notes": files.show_notes,
            "save_copy": files.save_copy,
            "export_reinforcement": partial(files.export, "reinforcement"),
            "export_all": partial(files.export, "all"),
            "close": editor.close,
            "quit": self.close,
            "approve": partial(self._judge, approve=True),
            "reject": partial(self._judge, approve=False),
            "instead": self._offer_instead,
            "undo": lambda: editor.change(lambda session, progress: session.undo(progress)),
            "redo": lambda: editor.change(lambda session, progress: session.redo(progress)),
            "remove": self._remove_verdict,
            "next": partial(workspace.step, 1),
            "previous": partial(workspace.step, -1),
            "next_stretch": partial(workspace.step_stretch, 1),
            "previous_stretch": partial(workspace.step_stretch, -1),
            "next_difference": partial(self._step_difference, 1),
            "previous_difference": partial(self._step_difference, -1),
            "first": partial(workspace.select, 0),
            "last": lambda: workspace.select(workspace.companion.pair_count - 1),
            "go_to": self._ask_for_row,
            "clear": self._clear,
            "settings": self._ask_for_settings,
            "retrain": lambda: editor.change(lambda session, progress: session.train(progress)),
            "cancel": editor.worker.cancel,
            **{f"use_{name}": partial(workspace.set_learner, name) for name in LEARNERS},
            **{f"look_{name}": partial(self._set_appearance, name) for name in APPEARANCES},
        }
        for name, handler in handlers.items():
            self.commands[name].triggered.connect(lambda _=False, handler=handler: handler())
        self.start.recent_picked.connect(self._open_recent)
        editor.opened.connect(self._opened)
        editor.needs_columns.connect(files.ask_columns)
        editor.changed.connect(self.banner.hide)
        editor.worker.progressed.connect(self.top_bar.report)
        editor.worker.busy_changed.connect(self.top_bar.set_busy)
        editor.worker.busy_changed.connect(self._enable_commands)
        for worker in (editor.worker, editor.answerer):
            worker.failed.connect(files.report)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    @property
    def settled(self) -> bool:
        """Nothing is loading or saving, and the panels are up to date."""
        return not (self.editor.worker.busy or self._refresher.isActive())

    def refresh(self) -> None:
        self._refresher.stop()
        snapshot = self.workspace.snapshot
        self.setWindowTitle(f"{snapshot.source.name} – Mimic" if snapshot else "Mimic")
        self.pages.setCurrentWidget(self.docks if snapshot else self.start)
        self.top_bar.refresh()
        if snapshot:
            if not self._laid_out:
                self._laid_out = True
                self.docks.restore(self.preferences.docks if self.remember else b"")
            self.docks.refresh()
            self.editor.keep_answering()
        else:
            self.commands["play"].setChecked(False)
        self._enable_commands()

    def _enable_commands(self) -> None:
        workspace, snapshot, worker = self.workspace, self.workspace.snapshot, self.editor.worker
        able = dict.fromkeys(ALWAYS, True) | {"cancel": worker.busy}
        usable = snapshot is not None and not worker.loading
        if snapshot and usable:
            has_answer, spotlight = workspace.decision().action is not None, workspace.spotlight
            able |= {
                "approve": has_answer,
                "reject": has_answer,
                "instead": len(workspace.looks) > has_answer,
                # A verdict may be on its way to the disk, and Undo pressed straight after it is meant for it.
                "undo": bool(snapshot.undo) or worker.busy,
                "redo": bool(snapshot.redo),
                "remove": bool(spotlight and spotlight.verdict),
                "export_reinforcement": bool(snapshot.companion.reinforcing),
                "columns": bool(snapshot.action),
            }
            for name, change in (("undo", snapshot.undo), ("redo", snapshot.redo)):
                self.commands[name].setText(literal(f"{name.title()}: {change}") if change else name.title())
        for name, action in self.commands.items():
            action.setEnabled(able.get(name, usable))
        for name in LEARNERS:
            self.commands[f"use_{name}"].setChecked(name == workspace.learner)
        for name in APPEARANCES:
            self.commands[f"look_{name}"].setChecked(name == self.preferences.appearance)

    def _opened(self, request: Request) -> None:
        self.commands["play"].setChecked(False)
        self.files.warn_of_reading()
        self.preferences.remember(Recent(str(request.path.resolve()), request.action, request.ignore))
        self.start.show_recent(self.preferences.recent)
        self._save_preferences()
        self.refresh()
        self.docks.setFocus()

    def _open_recent(self, entry: Recent) -> None:
        self.editor.open(Request(Path(entry.path), entry.action, entry.ignore))

    def _judge(self, approve: bool) -> None:
        self.commands["play"].setChecked(False)
        if (action := self.workspace.decision().action) is not None:
            self.editor.judge(approve, action)

    def _offer_instead(self) -> None:
        self.commands["play"].setChecked(False)
        workspace, decision, menu = self.workspace, self.workspace.decision(), QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        recorded = workspace.pairs.action_at(workspace.row)
        others = [
            a for a in dict.fromkeys([recorded, *dict(decision.ranked), *workspace.looks]) if a != decision.action
        ]
        for key, action in enumerate(others, 1):
            look, note = workspace.looks[action], f"  ({workspace.actor(workspace.row).lower()})" * (action == recorded)
            entry = menu.addAction(chip_icon(look), f"{f'&{key}' if key < 10 else key}   {literal(look.label + note)}")
            entry.setIconVisibleInMenu(True)
            # With no answer there is nothing to bar, so the pick is simply approved.
            verdict = (True, action) if decision.action is None else (False, decision.action, action)
            entry.triggered.connect(lambda _=False, verdict=verdict: self.editor.judge(*verdict))
        button = self.docks.panels["answer"].instead  # type: ignore[attr-defined]
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))
        menu.setActiveAction(menu.actions()[0])

    def _remove_verdict(self) -> None:
        if (spotlight := self.workspace.spotlight) and (verdict := spotlight.verdict):
            self.editor.change(lambda session, progress: session.remove_verdict(verdict, progress))

    def _step_difference(self, direction: int) -> None:
        if not self.workspace.step_difference(direction):
            side, answered = "after" if direction > 0 else "before", self.workspace.answered
            extent = (
                "" if answered == self.workspace.companion.pair_count else f" in the {answered:,} pairs asked so far"
            )
            self.banner.say(f"The companion matches the recording at every pair {side} this one{extent}.", "accent")

    def _clear(self) -> None:
        if self.workspace.edits:
            self.workspace.select(self.workspace.row)
        elif self.workspace.spotlight:
            self.workspace.shine(None)
        else:
            self.banner.hide()
        self.docks.setFocus()

    def _ask_for_row(self) -> None:
        last, dialog = self.workspace.companion.pair_count - 1, QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Go to pair")
        dialog.setLabelText(f"Pair, from 0 to {last:,}:")
        dialog.setIntRange(0, last)
        dialog.setIntValue(self.workspace.recorded_row or 0)
        dialog.intValueSelected.connect(self.workspace.select)
        dialog.open()

    def _ask_for_settings(self) -> None:
        companion = self.workspace.companion
        dialog = SettingsDialog(self, companion.settings, list(companion.recorded.by_name))

        def apply() -> None:
            chosen = dialog.chosen()
            self.editor.change(lambda session, progress: session.configure(progress, **chosen))

        dialog.accepted.connect(apply)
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
        if len(paths) == 1:
            self.editor.open(Request(paths[0]))
        else:
            self.banner.say("Drop one file at a time. To join several logs in a session, use `mimica import`.")

    def closeEvent(self, event: QCloseEvent) -> None:
        self.commands["play"].setChecked(False)
        self._save_preferences()
        self.editor.stop()
        super().closeEvent(event)
