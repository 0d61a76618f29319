"""The panels and their places. A new panel is one line in `PANELS` and one in `_place`."""

from typing import cast

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QTabWidget

from mimic_gui.model.workspace import Workspace
from mimic_gui.panels.answer import AnswerPanel
from mimic_gui.panels.bayes import BayesPanel
from mimic_gui.panels.map import MapPanel
from mimic_gui.panels.neighbours import NeighboursPanel
from mimic_gui.panels.pairs import PairsPanel
from mimic_gui.panels.state import StatePanel
from mimic_gui.panels.timeline import TimelinePanel
from mimic_gui.panels.tree import TreePanel
from mimic_gui.panels.verdicts import VerdictsPanel
from mimic_gui.widgets.panel import Commands, Panel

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
}
MAKES_WAY = {
    "tree": ("knn", "bayes"),
    "knn": ("tree", "bayes"),
    "bayes": ("tree", "knn"),
    "pairs": ("state", "answer", "tree", "knn", "bayes", "verdicts", "map"),
    "map": ("state", "knn", "bayes", "verdicts", "pairs"),
}
"""The panels that are hidden while one is enlarged."""
LAYOUT_VERSION = 2
ROOM_FOR_THREE = 760
"""Pixels of height. With less, the verdicts and the pairs share tabs under the map."""
SPLITTING = (Qt.CursorShape.SplitHCursor, Qt.CursorShape.SplitVCursor)
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QMainWindow):
    def __init__(self, workspace: Workspace, commands: Commands, view_menu: QMenu) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self.workspace, self.commands = workspace, commands
        self.panels: dict[str, Panel] = {name: make(workspace, commands) for name, make in PANELS.items()}
        self.instead_button = cast(AnswerPanel, self.panels["answer"]).instead
        self.features = cast(StatePanel, self.panels["state"]).list
        self._plotting = self._has_map = False
        self._lit: object = None
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self._customised = False
        """Until the designer moves something, the room is shared out afresh whenever the window is resized."""
        self._before_enlarging: QByteArray | None = None
        for key, panel in enumerate(self.panels.values(), 1):
            panel.toggleViewAction().setShortcut(QKeySequence(f"Ctrl+{key}"))
            # A floating panel is a window of its own, where the keys should still work.
            panel.addActions(list(commands.values()))
            view_menu.addAction(panel.toggleViewAction())
            panel.toggleViewAction().triggered.connect(self._customise)
            panel.topLevelChanged.connect(self._customise)
        for name in MAKES_WAY:
            commands[f"enlarge_{name}"].triggered.connect(lambda on, name=name: self.enlarge(name if on else None))
        commands["reset_layout"].triggered.connect(self.reset)
        self._place()

    def _customise(self) -> None:
        self._customised = True

    def event(self, event: QEvent) -> bool:
        # Only the separators between panels belong to this widget itself, and they set its cursor.
        if event.type() == QEvent.Type.MouseButtonPress and self.cursor().shape() in SPLITTING:
            self._customise()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._customised and self._before_enlarging is None:
            self._share_room()

    def forget(self) -> None:
        for panel in self.panels.values():
            panel.forget()

    def dock_floating(self) -> None:
        """With nothing open, a floating panel would stay up with nothing to show."""
        for panel in self.panels.values():
            panel.setFloating(False)

    def refresh(self) -> None:
        if self.workspace.has_map != self._has_map:
            self.enlarge(None)
            self._offer_map()
            if not self._customised:
                self._share_room()
        if (spotlight := self.workspace.spotlight) and spotlight.title != self._lit:
            self.panels["pairs" if spotlight.verdict is None else "verdicts"].raise_()
        self._lit = spotlight and spotlight.title
        for panel in self.panels.values():
            if panel.isVisible():
                panel.refresh()
        if self._plotting and not self.workspace.plotted:
            # The timeline grew to hold the plot, and gives the room back once its layout has caught up.
            QTimer.singleShot(50, self, lambda: self._resize({"timeline": self._timeline_height()}, DOWN))
        self._plotting = bool(self.workspace.plotted)

    def _offer_map(self) -> None:
        """With nothing to draw, the panel is not there."""
        self._has_map = self.workspace.has_map
        self.panels["map"].setVisible(self._has_map)
        self.panels["map"].toggleViewAction().setEnabled(self._has_map)

    def _timeline_height(self) -> float:
        return max(self.height() * 0.16, 112)

    def reset(self) -> None:
        self.enlarge(None)
        self.dock_floating()
        for panel in self.panels.values():
            self.removeDockWidget(panel)
        self._place()
        self._share_room()
        self._customised = False

    def _place(self) -> None:
        panel = self.panels
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, panel["state"])
        for first, second, way in (
            ("state", "timeline", DOWN),
            ("state", "answer", ACROSS),
            ("answer", "map", ACROSS),
            ("map", "verdicts", DOWN),
            ("verdicts", "pairs", DOWN),
            ("answer", "tree", DOWN),
            ("tree", "knn", DOWN),
            ("knn", "bayes", ACROSS),
        ):
            panel[first].show()
            self.splitDockWidget(panel[first], panel[second], way)
            panel[second].show()
        self._offer_map()

    def _share_room(self) -> None:
        width, height = self.width(), self.height()
        tabbed = self._stack_lists(self._has_map and height < ROOM_FOR_THREE)
        side, timeline = min(max(width * 0.175, 225), 320), self._timeline_height()
        right = max(side + 16, min(width * 0.235, 460) * self._has_map)
        middle, evidence = width - side - right - 14, height - timeline - 130
        self._resize({"state": side, "answer": middle, "verdicts": right}, ACROSS)
        self._resize({"knn": middle / 2, "bayes": middle / 2}, ACROSS)
        self._resize({"state": height - timeline, "timeline": timeline}, DOWN)
        lower = max(evidence * 0.54, 238)
        self._resize({"tree": evidence - lower, "knn": lower}, DOWN)
        drawn = min(right * 0.6 + 48, (height - timeline) * (0.44 if tabbed else 0.38)) * self._has_map
        rest = height - timeline - drawn
        lists = {"verdicts": rest} if tabbed else {"verdicts": rest * 0.45, "pairs": rest * 0.55}
        self._resize(({"map": drawn} if drawn else {}) | lists, DOWN)

    def _stack_lists(self, wanted: bool) -> bool:
        verdicts, pairs = self.panels["verdicts"], self.panels["pairs"]
        if wanted and not self.tabifiedDockWidgets(verdicts):
            self.tabifyDockWidget(verdicts, pairs)
            verdicts.raise_()
        elif not wanted and self.tabifiedDockWidgets(verdicts):
            self.removeDockWidget(pairs)
            self.splitDockWidget(verdicts, pairs, DOWN)
            pairs.show()
        return wanted

    def _resize(self, sizes: dict[str, float], way: Qt.Orientation) -> None:
        self.resizeDocks([self.panels[name] for name in sizes], [max(int(size), 1) for size in sizes.values()], way)

    def enlarge(self, name: str | None) -> None:
        if self._before_enlarging is not None:
            customised = self._customised
            self.restoreState(self._before_enlarging, LAYOUT_VERSION)
            if not customised:
                self._share_room()
            self._customised = customised
        self._before_enlarging = self.saveState(LAYOUT_VERSION) if name else None
        for other in MAKES_WAY:
            self.commands[f"enlarge_{other}"].setChecked(other == name)
        if name:
            self.panels[name].show()
            for other in MAKES_WAY[name]:
                self.panels[other].hide()
            if name == "map":
                self._resize({"map": self.width() * 0.42}, ACROSS)

    def saved(self) -> bytes:
        state = self._before_enlarging or self.saveState(LAYOUT_VERSION)
        return bytes(state.data()) if self._customised else b""

    def restore(self, saved: bytes) -> None:
        self.reset()
        self._customised = self.restoreState(saved, LAYOUT_VERSION)
        self._offer_map()
