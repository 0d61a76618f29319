"""The page that the window opens on."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QMenu, QWidget

from mimic_gui import theme
from mimic_gui.components.panel import Actions
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.preferences import Recent
from mimic_gui.state.signal import Signal
from mimic_gui.widgets import paint
from mimic_gui.widgets.controls import bind_to_action, command_link, link
from mimic_gui.widgets.focus import step_down
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import STRETCH, centred, column, framed, row
from mimic_gui.widgets.menus import pop_up
from mimic_gui.widgets.sheet_view import SheetView
from mimica.presentation.action_styles import ActionStyle

WIDTH = 880
_DOWN = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_STRIP = ((0, 3), (-1, 2), (1, 4), (2, 2), (-1, 3), (0, 2), (3, 3), (4, 2), (-1, 2), (1, 3))


class _Choice(QAbstractButton):
    def __init__(self, action: QAction, title: str, detail: str, foot: str = "", is_drop_target: bool = False) -> None:
        super().__init__()
        self.detail, self.foot, self.is_drop_target = detail, foot, is_drop_target
        self.setText(title)
        self.setFixedHeight(92)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        bind_to_action(self, action)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            style = Qt.PenStyle.DashLine if self.is_drop_target else Qt.PenStyle.SolidLine
            painter.setPen(QPen(theme.colour("accent" if self.underMouse() or self.hasFocus() else "line"), 1.5, style))
            painter.setBrush(theme.colour("panel"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 9, 9)
            inner = QRectF(self.rect()).adjusted(18, 12, -18, -13)
            paint.draw_text(
                painter, QRectF(inner.left(), inner.top(), inner.width(), 26), self.text(), "accent", 17, True
            )
            painter.setFont(theme.font(13))
            painter.setPen(theme.colour("muted"))
            painter.drawText(inner.adjusted(0, 29, 0, 0), Qt.TextFlag.TextWordWrap, self.detail)
            foot = QRectF(inner.left(), inner.bottom() - 16, inner.width(), 16)
            if self.foot:
                paint.draw_text(painter, foot, self.foot)
                return
            unit = foot.width() / sum(length for _, length in _STRIP)
            for place, length in _STRIP:
                run = QRectF(foot.left(), foot.top(), length * unit - 2, foot.height())
                paint.draw_run(painter, run, ActionStyle("", "", place))
                foot.translate(length * unit, 0)


class StartPage(QWidget):
    """Offers opening a log, attaching to a game, the demos and the recent files."""

    def __init__(self, commands: Actions, demos: QMenu) -> None:
        super().__init__()
        self.recent_picked = Signal[Recent]()
        self._entries: Sequence[Recent] = ()
        self.play = _Choice(
            commands["play_game"],
            "Play",
            "Defend a base. A companion joins, and plays as you do.",
            "Tower defence · mouse and keys",
        )
        self.watch = _Choice(
            commands["watch_maze"],
            "Watch",
            "A scripted player teaches it, and you see why it acts.",
            "The same game · no hands",
        )
        self.sample = _Choice(
            commands["sample_panic"], "Find the bad habit", "A recording of scripted play, in which something is off."
        )
        self.lander = _Choice(
            commands["play_lander"],
            "Fly the lander",
            "Teach it, take over when it slips, and see its score rise.",
            "Lunar lander · arrow keys",
        )
        self.tour = command_link(commands["take_tour"], "Take the tour")
        self.more = link("More demos…")
        self.more.clicked.connect(lambda: pop_up(demos, self.more))
        self.opener = _Choice(
            commands["open"],
            "Open a log…",
            "Or drop one on this window. It is never written to.",
            "CSV · JSON · Excel · Unity · and more",
            True,
        )
        self.attach = _Choice(
            commands["attach"],
            "Attach to a game…",
            "Watch it learn as you play, and correct its next answer.",
            "Unity and C# · Godot · Python · TCP",
        )
        self.recent = SheetView("Recent files", header=False)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.picked.connect(lambda place: self.recent_picked.emit(self._entries[place]))
        recents = column(Line("Recent", "muted", bold=True), self.recent)
        recents.setContentsMargins(16, 12, 16, 12)
        self.recents = framed(recents, "card")
        heading = column(
            Line("Mimic", size=36, bold=True),
            Line("See why a companion that learns from the player acts as it does, and correct it.", "muted", 15),
            spacing=2,
        )
        own = column(Line("Your game", "muted", 13, bold=True), row(self.opener, self.attach, spacing=12), spacing=8)
        shown = column(
            row(Line("Demos", "muted", 13, bold=True), STRETCH, self.tour, self.more),
            column(row(self.sample, self.lander, spacing=12), row(self.play, self.watch, spacing=12), spacing=12),
            spacing=8,
        )
        page = framed(column(heading, own, shown, self.recents, spacing=16))
        page.setFixedWidth(WIDTH)
        self.setLayout(centred(page))
        for button in self.findChildren(QAbstractButton):
            button.installEventFilter(self)

    def eventFilter(self, button: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _DOWN):
            return False
        step_down(self, cast(QWidget, button), _DOWN[Qt.Key(event.key())])
        return True

    def show_recent(self, entries: Sequence[Recent]) -> None:
        self._entries = list(entries)
        paths = [Path(entry.path) for entry in entries]
        rows = [(Cell(path.name, "accent", str(path)), Cell(str(path.parent), "muted")) for path in paths]
        self.recent.show_sheet(Sheet.of((Cell(), Cell()), rows), (0.4, 0.6))
        self.recent.want_rows(min(len(rows), 4))
        self.recents.setVisible(bool(rows))
