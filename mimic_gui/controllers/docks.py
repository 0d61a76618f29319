"""The area that holds the dock panels."""

import itertools
from collections.abc import Sequence
from typing import TypeVar, cast

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QTabBar, QTabWidget, QWidget

from mimic_gui.components.panel import Actions, Panel
from mimic_gui.dialogs.condition import ConditionDialog
from mimic_gui.panels.registry import PANELS
from mimic_gui.panels.timeline.panel import TimelinePanel
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.action_view import HEIGHT as ACTION_HEIGHT
from mimic_gui.widgets.focus import RINGED, step_focus, stops
from mimica.data.events import Verdict

SomePanel = TypeVar("SomePanel", bound=Panel)
LAYOUT_VERSION = 5
PREVIEW_HEIGHT, AUTO_HEIGHT, TAB_HEIGHT = 510, 170, 24
ROOM_ABOVE_TIMELINE, ROOM_FOR_BAYES = 530, 350
ROOM_FOR_PATH, LEAST_FOR_BAYES, ENOUGH_FOR_BAYES = 160, 238, 256
"""Heights. With the last, Bayes shows four actions' totals and five reasons."""
PICTURE_SHARE = 0.305
"""Of the width, for a video or a column of images."""
TALL = 760
"""Pixels of height. With less, a preview takes the map's room too, and the pairs always share the tabs."""
ROOM_FOR_SIDES = 1150
"""Pixels of width. If a game leaves less, it takes the place of the panels at either side."""
PREVIEW_BESIDE_GAME = 320
SIDES = ("review", "state", "map", "verdicts", "pairs", "auto")
SPLITTING = (Qt.CursorShape.SplitHCursor, Qt.CursorShape.SplitVCursor)
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QMainWindow):
    """Places, sizes and refreshes the panels. `docks[TreePanel]` gives one of them."""

    def __init__(self, parent: QWidget, workspace: Workspace, commands: Actions, saved: bytes) -> None:
        """`saved` is the layout to start from, if the designer has made one."""
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.workspace, self.panels = workspace, {kind.spec.name: kind(workspace, commands) for kind in PANELS}
        self._to_restore: bytes | None = saved
        self._plotting, self._wanted_for_parts = False, 0.0
        self._hidden_floating: list[Panel] = []
        self._offered: dict[str, bool] = {}
        """Whether each of the panels that are not always there has something to show."""
        self._has_files = False
        """Whether there is a video or a column of images to make room for."""
        self._highlight_key: object = None
        self._customised = False
        """Until the designer moves something, the room is shared out afresh whenever the window is resized."""
        self._usual: QByteArray | None = None
        """The layout to go back to, while a panel is enlarged or a change is previewed."""
        self.enlarged: str | None = None
        self._gives_way = self._has_given_way = False
        """Whether the side panels should make room for a game, and whether they have."""
        self._previewing: object = None
        """The lineage of the draft that room was made for."""
        self.panels["preview"].setFeatures(Panel.DockWidgetFeature.NoDockWidgetFeatures)
        for panel in (panel for name, panel in self.panels.items() if name != "preview"):
            panel.toggleViewAction().triggered.connect(self._customise)
            panel.topLevelChanged.connect(self._customise)
            # A floating panel is a window of its own, where the keys should still work.
            panel.addActions(list(commands.values()))
        self._place()

    def __getitem__(self, kind: type[SomePanel]) -> SomePanel:
        return cast(SomePanel, self.panels[kind.spec.name])

    def _customise(self) -> None:
        self._customised = True

    def toggle(self, name: str) -> None:
        """Hide a panel that is on show. Bring up one that is hidden, or behind another tab."""
        panel = self.panels[name]
        if panel.isHidden() or panel.is_on_show:
            self._customise()
        panel.hide() if panel.is_on_show else panel.reveal()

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
        """Move the keyboard to the next or previous panel: to its list or drawing, if it has one."""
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
        if not self._customised and self._usual is None and self.workspace.doc.has_rows:
            self._resize_docks()
        elif self._previewing and self._has_given_way:
            self._size_preview()

    def reset(self) -> None:
        # What is picked from a menu or a dialog that was opened on one document must not reach the next.
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.window().findChildren(ConditionDialog):
            dialog.reject()
        for panel in self.panels.values():
            panel.reset()

    def dock_floating(self) -> None:
        """Dock every floating panel. With nothing open, it would stay up with nothing to show."""
        for panel in self.panels.values():
            if panel.isFloating():
                panel.setFloating(False)

    def hide_floating(self, wanted: bool) -> None:
        """Hide the floating panels while another view is open, or show them again."""
        if wanted:
            self._hidden_floating += [
                panel for panel in self.panels.values() if panel.isFloating() and panel.isVisible()
            ]
        for panel in self._hidden_floating:
            panel.setVisible(not wanted)
        self._hidden_floating = self._hidden_floating if wanted else []

    def refresh(self) -> None:
        if (saved := self._to_restore) is not None:
            self._to_restore = None
            self._restore(saved)
        had_files, self._has_files = self._has_files, self.workspace.pictures.index.has_files
        if self._available() != self._offered or self._has_files != had_files:
            self._rearrange(None, None, gives_way=False)
            self._offer()
            if not self._customised:
                self._resize_docks()
        lineage = self.workspace.draft.current and self.workspace.draft.current.lineage
        if lineage is not self._previewing or self._gives_way != self._has_given_way:
            self._rearrange(self.enlarged, lineage)
        highlight, chosen = self.workspace.highlight.current, self.workspace.highlight.chosen
        if highlight and (highlight.title, chosen and chosen.id) != self._highlight_key:
            self.panels["verdicts" if isinstance(chosen, Verdict) else "rules" if chosen else "pairs"].raise_()
        self._highlight_key = highlight and (highlight.title, chosen and chosen.id)
        for panel in self.panels.values():
            panel.refresh_if_stale()
        if (wanted := self[TimelinePanel].wanted_height) != self._wanted_for_parts:
            self._wanted_for_parts = wanted
            QTimer.singleShot(0, self, self._share_out_room)
        if self._plotting and not self.workspace.plots.feature:
            # The timeline grew to hold the plot, and gives the room back once its layout has caught up.
            QTimer.singleShot(50, self, lambda: self._resize({"timeline": self._timeline_height()}, DOWN))
        self._plotting = bool(self.workspace.plots.feature)

    def leave_for_game(self, width: int | None) -> None:
        """Say how wide the panels may be beside a game, or that none is on show."""
        gives_way, self._gives_way = self._gives_way, width is not None and width < ROOM_FOR_SIDES
        if gives_way != self._gives_way and self.workspace.doc.has_rows and self._to_restore is None:
            self._rearrange(self.enlarged, self._previewing)

    def _share_out_room(self) -> None:
        if self.workspace.doc.has_rows and not (self._customised or self._usual):
            self._resize_docks()

    @property
    def _has_map(self) -> bool:
        return self._offered["map"]

    def _available(self) -> dict[str, bool]:
        return {kind.spec.name: kind.spec.is_available(self.workspace) for kind in PANELS if kind.spec.available}

    def _offer(self) -> None:
        self._offered = self._available()
        for name, offered in self._offered.items():
            self.panels[name].setVisible(offered)
            self.panels[name].toggleViewAction().setEnabled(offered)
        self.panels["review"].raise_()
        if self._offered["network"]:
            self.panels["tree" if "tree" in self.workspace.shown.parts else "network"].raise_()

    def _right_width(self) -> float:
        if self._has_files:
            return min(max(self.width() * PICTURE_SHARE, 270), 720)
        return min(max(self.width() * (0.235 if self._has_map else 0.2), 270), 460)

    def _timeline_height(self) -> float:
        return max(
            self.height() * 0.16, 112, min(self[TimelinePanel].wanted_height, self.height() - ROOM_ABOVE_TIMELINE)
        )

    def reset_layout(self) -> None:
        self._rearrange(None, None, gives_way=False)
        self.dock_floating()
        self._place()
        self._resize_docks()
        self._customised = False

    def _place(self) -> None:
        """Put every panel where its spec says."""
        for panel in self.panels.values():
            self.removeDockWidget(panel)
        for panel in sorted(self.panels.values(), key=lambda each: each.spec.place.order):
            side, anchor, _ = panel.spec.place
            if side == "first":
                self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, panel)
            elif side == "behind":
                self.tabifyDockWidget(self.panels[anchor], panel)
            else:
                self.splitDockWidget(self.panels[anchor], panel, DOWN if side == "below" else ACROSS)
            if side != "behind" or panel.spec.available is None:
                panel.show()
        self.panels["verdicts"].raise_()
        self.panels["preview"].hide()
        self._offer()

    def _with_tabs(self, names: Sequence[str]) -> set[str]:
        """These panels, and those whose place is a tab behind one of them."""
        return {
            *names,
            *(each.spec.name for each in PANELS if each.spec.place[:2] in [("behind", name) for name in names]),
        }

    def _resize_docks(self) -> None:
        width, height = self.width(), self.height()
        tabbed = self._stack_lists(self._has_map or self._offered["auto"] or height < TALL)
        side, timeline = min(max(width * 0.175, 225), 320), self._timeline_height()
        right = self._right_width()
        middle, evidence = (
            width - side - right - 14,
            height - timeline - 130 - ACTION_HEIGHT * bool(self._wanted_for_parts),
        )
        self._resize({"state": side, "answer": middle, "verdicts": right}, ACROSS)
        bayes = max(middle / 2, min(ROOM_FOR_BAYES, middle * 0.54))
        self._resize({"knn": middle - bayes, "bayes": bayes}, ACROSS)
        self._resize({"timeline": timeline}, DOWN)
        queue = 38 * (4 if height < TALL else 5) + 46 + TAB_HEIGHT * self._offered["tour"]
        self._resize({"review": queue, "tour": queue, "state": height - timeline - queue - 14}, DOWN)
        lower = max(evidence * 0.54, min(max(evidence - ROOM_FOR_PATH, LEAST_FOR_BAYES), ENOUGH_FOR_BAYES))
        self._resize({"tree": evidence - lower, "network": evidence - lower, "knn": lower}, DOWN)
        drawn = (
            min(right * 0.6 + 48, (height - timeline) * (0.56 if self._has_files else 0.44 if tabbed else 0.38))
            * self._has_map
        )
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

    def toggle_enlarged(self, name: str) -> None:
        self._rearrange(None if name == self.enlarged else name, self._previewing)

    def _rearrange(self, enlarged: str | None, previewing: object, gives_way: bool | None = None) -> None:
        if self._usual is not None:
            customised = self._customised
            # Qt makes new tab bars, and would leave the old ones lying on top of them.
            for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
                bar.hide()
            self.restoreState(self._usual, LAYOUT_VERSION)
            if not customised:
                self._resize_docks()
            self._customised = customised
        self.enlarged, self._previewing, timeline = enlarged, previewing, self.panels["timeline"].height()
        self._has_given_way = self._gives_way if gives_way is None else gives_way
        self._usual = self.saveState(LAYOUT_VERSION) if enlarged or previewing or self._has_given_way else None
        enlarge = self.panels[enlarged].spec.enlarge if enlarged else None
        hidden = self._with_tabs(enlarge.hides if enlarge else ())
        if self._has_given_way:
            hidden |= self._with_tabs(SIDES) - {enlarged}
        if previewing:
            hidden |= self._with_tabs(["verdicts", "pairs", "auto", *["map"] * (self.height() < TALL)]) - {enlarged}
        lacks_room = previewing and not enlarged and "map" in hidden and "review" not in hidden
        are_docked = not any(
            self.panels[name].isFloating() or self.panels[name].isHidden() for name in ("map", "review")
        )
        if moves_picture := self._has_files and lacks_room and are_docked:
            # A correction is judged by the pictures of what it changes, so the picture borrows the review's place.
            self.tabifyDockWidget(self.panels["review"], self.panels["map"])
            hidden = (hidden | self._with_tabs(["review"])) - {"map"}
        for name, panel in self.panels.items():
            if name == enlarged or (name == "preview" and previewing):
                panel.reveal()
        for name in hidden:
            self.panels[name].hide()
        if moves_picture:
            side = self.width() * PICTURE_SHARE * 0.8
            self._resize({"map": side, "answer": self.width() - 2 * side - 14, "preview": side}, ACROSS)
            drawn = side * 0.6 + 36
            self._resize({"map": drawn, "state": self.height() - timeline - drawn - 14, "timeline": timeline}, DOWN)
        elif previewing:
            self._size_preview()
            drawn = max(self.height() - timeline - PREVIEW_HEIGHT, 1)
            self._resize({"map": drawn, "preview": self.height() - timeline - drawn, "timeline": timeline}, DOWN)
        if enlarged == "map":
            self._resize({"map": self.width() * 0.42}, ACROSS)

    def _size_preview(self) -> None:
        sizes = {"preview": self._right_width()}
        if self._has_given_way:
            # The room of the side panels, and what the game gives up, is for the reasons.
            side = max(self._right_width(), PREVIEW_BESIDE_GAME)
            sizes = {"answer": self.width() - side - 7, "preview": side}
        self._resize(sizes, ACROSS)

    def saved_layout(self) -> bytes:
        """The layout to store, which is empty unless the designer has changed it."""
        if self._to_restore is not None:
            return self._to_restore
        return bytes((self._usual or self.saveState(LAYOUT_VERSION)).data()) if self._customised else b""

    def _restore(self, saved: bytes) -> None:
        """Apply the stored layout, when the panels are first shown."""
        self._offer()
        self._resize_docks()
        self._customised = self.restoreState(saved, LAYOUT_VERSION)
        self._offer()
