"""The panels and their places. A new panel is one line in `PANELS` and one in `_place`."""

import itertools
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QTabBar, QTabWidget, QWidget

from mimic_gui.panels.answer.panel import AnswerPanel
from mimic_gui.panels.auto.panel import AutoPanel
from mimic_gui.panels.bayes.panel import BayesPanel
from mimic_gui.panels.map.panel import MapPanel
from mimic_gui.panels.neighbours.panel import NeighboursPanel
from mimic_gui.panels.network.panel import NetworkPanel
from mimic_gui.panels.origin.panel import OriginPanel
from mimic_gui.panels.pairs.panel import PairsPanel
from mimic_gui.panels.preview.panel import PreviewPanel
from mimic_gui.panels.review.panel import ReviewPanel
from mimic_gui.panels.rules.panel import RulesPanel
from mimic_gui.panels.state.panel import StatePanel
from mimic_gui.panels.timeline.panel import TimelinePanel
from mimic_gui.panels.tour.panel import TourPanel
from mimic_gui.panels.tree.panel import TreePanel
from mimic_gui.panels.verdicts.panel import VerdictsPanel
from mimic_gui.panels.why_not.panel import WhyNotPanel
from mimic_gui.state.tour import tour_of
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.conditions import ConditionDialog
from mimic_gui.widgets.focus import RINGED, step_focus, stops
from mimic_gui.widgets.panel import Commands, Panel
from mimica.data.events import Verdict
from mimica.learners import AUTO

PANELS = {
    "state": StatePanel,
    "answer": AnswerPanel,
    "tree": TreePanel,
    "knn": NeighboursPanel,
    "bayes": BayesPanel,
    "verdicts": VerdictsPanel,
    "pairs": PairsPanel,
    "timeline": TimelinePanel,
    "map": MapPanel,
    "review": ReviewPanel,
    "rules": RulesPanel,
    "origin": OriginPanel,
    "why_not": WhyNotPanel,
    "network": NetworkPanel,
    "auto": AutoPanel,
    "tour": TourPanel,
    "preview": PreviewPanel,
}
TABBED = ("verdicts", "rules", "origin", "why_not")
MAKES_WAY = {
    "tree": ("knn", "bayes"),
    "network": ("knn", "bayes"),
    "knn": ("tree", "network", "bayes"),
    "bayes": ("tree", "network", "knn"),
    "pairs": ("review", "tour", "state", "answer", "tree", "network", "knn", "bayes", *TABBED, "map", "auto"),
    "map": ("review", "tour", "state", "knn", "bayes", *TABBED, "pairs", "auto"),
}
"""The panels that are hidden while one is enlarged."""
LAYOUT_VERSION = 5
PREVIEW_HEIGHT, AUTO_HEIGHT, TAB_HEIGHT = 480, 170, 24
TALL = 760
"""Pixels of height. With less, a preview takes the map's room too, and the pairs always share the tabs."""
SPLITTING = (Qt.CursorShape.SplitHCursor, Qt.CursorShape.SplitVCursor)
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QMainWindow):
    def __init__(self, parent: QWidget, workspace: Workspace, commands: Commands, view_menu: QMenu) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self.workspace, self.commands = workspace, commands
        self.panels: dict[str, Panel] = {name: make(workspace, commands) for name, make in PANELS.items()}
        self.instead_button = cast(AnswerPanel, self.panels["answer"]).instead
        self.features = cast(StatePanel, self.panels["state"]).list
        self.feature_search = cast(StatePanel, self.panels["state"]).search
        self._plotting = False
        self._put_away: list[Panel] = []
        self._offered = {"map": False, "network": False, "auto": False, "tour": False}
        """The panels that are there only while they have something to show."""
        self._lit: object = None
        self._kept: object = None
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self._customised = False
        """Until the designer moves something, the room is shared out afresh whenever the window is resized."""
        self._usual: QByteArray | None = None
        """The layout to go back to, while a panel is enlarged or a change is previewed."""
        self._enlarged: str | None = None
        self._previewing: object = None
        """The lineage of the draft that room was made for."""
        self.panels["preview"].setFeatures(Panel.DockWidgetFeature.NoDockWidgetFeatures)
        for key, panel in enumerate(panel for name, panel in self.panels.items() if name != "preview"):
            panel.toggleViewAction().setShortcut(QKeySequence(f"{('Ctrl', 'Alt')[key // 9]}+{key % 9 + 1}"))
            # A floating panel is a window of its own, where the keys should still work.
            panel.addActions(list(commands.values()))
            view_menu.addAction(panel.toggleViewAction())
            panel.toggleViewAction().triggered.connect(self._customise)
            panel.toggleViewAction().triggered.connect(panel.bring_up_or_hide)
            panel.toggleViewAction().setStatusTip(panel.help_line)
            panel.topLevelChanged.connect(self._customise)
        for name in MAKES_WAY:
            commands[f"enlarge_{name}"].triggered.connect(lambda on, name=name: self.enlarge(name if on else None))
        commands["reset_layout"].triggered.connect(self.reset)
        self._place()

    @property
    def help_lines(self) -> dict[str, str]:
        return {panel.windowTitle(): panel.help_line for panel in self.panels.values()}

    def _customise(self) -> None:
        self._customised = True

    def event(self, event: QEvent) -> bool:
        # Only the separators between panels belong to this widget itself, and they set its cursor.
        if event.type() == QEvent.Type.MouseButtonPress and self.cursor().shape() in SPLITTING:
            self._customise()
        on_tabs = event.type() == QEvent.Type.ShortcutOverride and isinstance(self.focusWidget(), QTabBar)
        if on_tabs and cast(QKeyEvent, event).key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.accept()
            return True
        return super().event(event)

    def step_panel(self, direction: int) -> None:
        """To its list or drawing, if it has one."""
        within: dict[QWidget, list[QWidget]] = {}
        floating = (panel for panel in self.panels.values() if panel.isFloating() and panel.isVisible())
        for stop in itertools.chain(stops(self), *map(stops, floating)):
            for panel in self.panels.values():
                if panel.isAncestorOf(stop):
                    within.setdefault(panel, []).append(stop)
        if chosen := step_focus(list(within), direction):
            main = min(within[chosen], key=lambda stop: not isinstance(stop, RINGED))
            main.activateWindow()
            main.setFocus(Qt.FocusReason.TabFocusReason)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._customised and self._usual is None and self.workspace.has_rows:
            self._share_room()

    def forget(self) -> None:
        # What is picked from a menu or a dialog that was opened on one document must not reach the next.
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.window().findChildren(ConditionDialog):
            dialog.reject()
        for panel in self.panels.values():
            panel.forget()

    def dock_floating(self) -> None:
        """With nothing open, a floating panel would stay up with nothing to show."""
        for panel in self.panels.values():
            if panel.isFloating():
                panel.setFloating(False)

    def put_away_floating(self, wanted: bool) -> None:
        """They would stay on top of another view."""
        if wanted:
            self._put_away += [panel for panel in self.panels.values() if panel.isFloating() and panel.isVisible()]
        for panel in self._put_away:
            panel.setVisible(not wanted)
        self._put_away = self._put_away if wanted else []

    def refresh(self) -> None:
        if self._wanted() != self._offered:
            self._rearrange(None, None)
            self._offer()
            if not self._customised:
                self._share_room()
        if (lineage := self.workspace.draft and self.workspace.draft.lineage) is not self._previewing:
            self._rearrange(self._enlarged, lineage)
        spotlight, chosen = self.workspace.spotlight, self.workspace.chosen
        if spotlight and (spotlight.title, chosen and chosen.id) != self._lit:
            self.panels["verdicts" if isinstance(chosen, Verdict) else "rules" if chosen else "pairs"].raise_()
        self._lit = spotlight and (spotlight.title, chosen and chosen.id)
        if (kept := self.workspace.bookmark and self.workspace.bookmark.key) and kept != self._kept:
            self.panels["tour"].raise_()
        self._kept = kept
        for panel in self.panels.values():
            panel.refresh() if panel.is_on_show else panel.let_go()
        if self._plotting and not self.workspace.plotted:
            # The timeline grew to hold the plot, and gives the room back once its layout has caught up.
            QTimer.singleShot(50, self, lambda: self._resize({"timeline": self._timeline_height()}, DOWN))
        self._plotting = bool(self.workspace.plotted)

    @property
    def _has_map(self) -> bool:
        return self._offered["map"]

    def _wanted(self) -> dict[str, bool]:
        workspace, filled = self.workspace, self.workspace.has_rows
        network, auto = filled and workspace.network is not None, filled and workspace.acting == AUTO
        return {"map": workspace.has_map, "network": network, "auto": auto, "tour": bool(tour_of(workspace))}

    def _offer(self) -> None:
        self._offered = self._wanted()
        for name, offered in self._offered.items():
            self.panels[name].setVisible(offered)
            self.panels[name].toggleViewAction().setEnabled(offered)
        self.panels["review"].raise_()
        if self._offered["network"]:
            self.panels["tree" if "tree" in self.workspace.parts else "network"].raise_()

    def _right_width(self) -> float:
        return min(max(self.width() * (0.235 if self._has_map else 0.2), 270), 460)

    def _timeline_height(self) -> float:
        return max(self.height() * 0.16, 112)

    def reset(self) -> None:
        self._rearrange(None, None)
        self.dock_floating()
        self._place()
        self._share_room()
        self._customised = False
        self.workspace.announce()

    def _place(self) -> None:
        panel = self.panels
        for each in panel.values():
            self.removeDockWidget(each)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, panel["review"])
        for first, second, way in (
            ("review", "timeline", DOWN),
            ("review", "answer", ACROSS),
            ("review", "state", DOWN),
            ("answer", "map", ACROSS),
            ("map", "auto", DOWN),
            ("auto", "preview", DOWN),
            ("preview", "verdicts", DOWN),
            ("verdicts", "pairs", DOWN),
            ("answer", "tree", DOWN),
            ("tree", "knn", DOWN),
            ("knn", "bayes", ACROSS),
        ):
            panel[first].show()
            self.splitDockWidget(panel[first], panel[second], way)
            panel[second].show()
        self._tab_lists()
        self.tabifyDockWidget(panel["tree"], panel["network"])
        self.tabifyDockWidget(panel["review"], panel["tour"])
        panel["review"].raise_()
        panel["preview"].hide()
        self._offer()

    def _tab_lists(self) -> None:
        for name in TABBED[1:]:
            self.tabifyDockWidget(self.panels["verdicts"], self.panels[name])
            self.panels[name].show()
        self.panels["verdicts"].raise_()

    def _share_room(self) -> None:
        width, height = self.width(), self.height()
        tabbed = self._stack_lists(self._has_map or self._offered["auto"] or height < TALL)
        side, timeline = min(max(width * 0.175, 225), 320), self._timeline_height()
        right = self._right_width()
        middle, evidence = width - side - right - 14, height - timeline - 130
        self._resize({"state": side, "answer": middle, "verdicts": right}, ACROSS)
        self._resize({"knn": middle / 2, "bayes": middle / 2}, ACROSS)
        self._resize({"timeline": timeline}, DOWN)
        queue = 38 * (4 if height < TALL else 5) + 46 + TAB_HEIGHT * self._offered["tour"]
        self._resize({"review": queue, "tour": queue, "state": height - timeline - queue - 14}, DOWN)
        lower = max(evidence * 0.54, 238)
        self._resize({"tree": evidence - lower, "network": evidence - lower, "knn": lower}, DOWN)
        drawn = min(right * 0.6 + 48, (height - timeline) * (0.44 if tabbed else 0.38)) * self._has_map
        chosen = max((height - timeline - drawn) * 0.45, AUTO_HEIGHT) * self._offered["auto"]
        rest = height - timeline - drawn - chosen
        lists = {"verdicts": rest} if tabbed else {"verdicts": rest * 0.45, "pairs": rest * 0.55}
        self._resize({name: size for name, size in (("map", drawn), ("auto", chosen)) if size} | lists, DOWN)

    def _stack_lists(self, wanted: bool) -> bool:
        verdicts, pairs = self.panels["verdicts"], self.panels["pairs"]
        if wanted and not self.tabifiedDockWidgets(pairs):
            self.tabifyDockWidget(verdicts, pairs)
            verdicts.raise_()
        elif not wanted and self.tabifiedDockWidgets(pairs):
            # Splitting a panel that has had tabs would only add another, so all are placed afresh.
            self._place()
        return wanted

    def _resize(self, sizes: dict[str, float], way: Qt.Orientation) -> None:
        self.resizeDocks([self.panels[name] for name in sizes], [max(int(size), 1) for size in sizes.values()], way)

    def enlarge(self, name: str | None) -> None:
        self._rearrange(name, self._previewing)

    def _rearrange(self, enlarged: str | None, previewing: object) -> None:
        if self._usual is not None:
            customised = self._customised
            # Qt makes new tab bars, and would leave the old ones lying on top of them.
            for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
                bar.hide()
            self.restoreState(self._usual, LAYOUT_VERSION)
            if not customised:
                self._share_room()
            self._customised = customised
        self._enlarged, self._previewing, timeline = enlarged, previewing, self.panels["timeline"].height()
        self._usual = self.saveState(LAYOUT_VERSION) if enlarged or previewing else None
        hidden = set(MAKES_WAY.get(enlarged or "", ()))
        if previewing:
            hidden |= {*TABBED, "pairs", "auto", *["map"] * (self.height() < TALL)} - {enlarged}
        for name, panel in self.panels.items():
            if name in MAKES_WAY:
                self.commands[f"enlarge_{name}"].setChecked(name == enlarged)
            if name == enlarged or (name == "preview" and previewing):
                panel.reveal()
        for name in hidden:
            self.panels[name].hide()
        if previewing:
            self._resize({"preview": self._right_width()}, ACROSS)
            drawn = max(self.height() - timeline - PREVIEW_HEIGHT, 1)
            self._resize({"map": drawn, "preview": self.height() - timeline - drawn, "timeline": timeline}, DOWN)
        if enlarged == "map":
            self._resize({"map": self.width() * 0.42}, ACROSS)

    def saved(self) -> bytes:
        state = self._usual or self.saveState(LAYOUT_VERSION)
        return bytes(state.data()) if self._customised else b""

    def restore(self, saved: bytes) -> None:
        """Once, when it is first shown."""
        self._offer()
        self._share_room()
        self._customised = self.restoreState(saved, LAYOUT_VERSION)
        self._offer()
