"""A bundled game's place in the window, beside the panels."""

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from mimic_gui.components.panel import Actions
from mimic_gui.widgets.controls import command_link
from mimic_gui.widgets.game_screen import GameScreen
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import GAP, STRETCH, column, row, stretched

SHARE, NARROWEST, USUAL, WIDEST = 0.4, 240, 500, 900


class GamePane(QFrame):
    """The game's screen, under a line that says where the keys go."""

    def __init__(self, parent: QWidget, commands: Actions) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        self.title, self.hint, self.screen_ = Line(tone="muted", bold=True), Line(size=11), GameScreen()
        top = row(self.title, STRETCH, command_link(commands["show_game"], "Hide"))
        top.setContentsMargins(7, 0, 4, 0)
        top.addStrut(21)
        foot = row(self.hint)
        foot.setContentsMargins(7, 0, 4, 0)
        self.setLayout(layout := stretched(column(top, self.screen_, foot, spacing=3), 0, 1))
        layout.setContentsMargins(4, 6, 4, 5)
        self.hide()


class GameAndPages(QWidget):
    """Holds the game at the left and the pages at the right. The game gives way where a page needs the room."""

    resized = Signal()

    def __init__(self, parent: QWidget, commands: Actions) -> None:
        super().__init__(parent)
        self.game, self.pages = GamePane(self, commands), QStackedWidget(self)
        self.kept_for_pages = 0

    @property
    def usual_width(self) -> int:
        """The game's, unless it has had to give way."""
        return int(min(max(self.width() * SHARE, USUAL), WIDEST))

    def minimumSizeHint(self) -> QSize:
        return self.pages.minimumSizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self.share_out()
        if event.type() == QEvent.Type.Resize:
            self.resized.emit()
        return super().event(event)

    def share_out(self) -> None:
        left = 0
        if not self.game.isHidden() and (page := self.pages.currentWidget()):
            spare = self.width() - GAP - max(page.minimumSizeHint().width(), self.kept_for_pages)
            self.game.setGeometry(0, 0, max(min(self.usual_width, spare), NARROWEST), self.height())
            left = self.game.width() + GAP
        self.pages.setGeometry(left, 0, self.width() - left, self.height())
