"""Showing a bundled game beside its reasons."""

from PySide6.QtGui import QImage

from mimic_gui.components.game_pane import GameAndPages
from mimic_gui.controllers.docks import Docks
from mimic_gui.controllers.game_launcher import GameLauncher
from mimic_gui.controllers.judging_pause import JudgingPause
from mimic_gui.game_link import Key, Mouse, Picture, Room
from mimic_gui.state.view import View

PAUSED = "Paused while you judge", "It carries on when you apply or cancel."
WITH_PREVIEW = 940
"""The width that the panels need beside a preview. The paused game makes do with the rest."""
HAS_KEYS = "The keys go to the game. R and I still judge, and Esc gives all the keys to Mimic."
LACKS_KEYS = "The keys go to Mimic. Click the game to use its own."


class GameView:
    """Passes pictures and input between the game's process and its pane. Out of view, the game stands still."""

    def __init__(self, area: GameAndPages, games: GameLauncher, docks: Docks, judging: JudgingPause) -> None:
        self.area, self.games, self.docks, self.judging = area, games, docks, judging
        self.pane, self.screen, self.workspace = area.game, area.game.screen_, docks.workspace
        self._is_wanted = True
        games.changed.connect(self._start_afresh)
        games.pictured.connect(self._show_picture)
        judging.changed.connect(self.refresh)
        judging.resumed.connect(self._carry_on)
        area.resized.connect(self.refresh)
        self.screen.used.connect(self._send)
        self.screen.changed.connect(self._send_room)
        self.screen.left.connect(self._give_up_keyboard)

    @property
    def is_on_show(self) -> bool:
        return self._is_wanted and self.games.process is not None and self.workspace.view.current is View.PANELS

    def toggle(self) -> None:
        self._is_wanted = not self.is_on_show
        self.workspace.view.show(View.PANELS)
        self.refresh()
        self._take_keyboard()

    def _start_afresh(self) -> None:
        self._is_wanted = True
        self.screen.show_picture(None, QImage())
        self.pane.title.set_text("Game")
        self.refresh()

    def refresh(self) -> None:
        is_judging = self.judging.is_holding or (self.workspace.draft.current and self.workspace.live.is_paused)
        # Enter and Esc are then for the verdict.
        if self.screen.hasFocus() and (is_judging or self.workspace.draft.current or not self.is_on_show):
            self._give_up_keyboard()
        if self.judging.is_holding:
            self.screen.show_notice(*PAUSED)
        else:
            self.screen.show_notice(*("Paused", "Press G, and the game carries on.") if is_judging else ("", ""))
        self.pane.setVisible(self.is_on_show)
        self.docks.leave_for_game(self.area.width() - self.area.usual_width if self.is_on_show else None)
        self.area.kept_for_pages = WITH_PREVIEW * bool(is_judging and self.workspace.draft.current)
        self.area.share_out()
        self._send_room()

    def _show_picture(self, picture: Picture, image: QImage) -> None:
        is_first = self.screen.picture is None
        self.screen.show_picture(picture, image)
        self.pane.title.set_text(picture.title)
        if is_first:
            self._take_keyboard()
        self._send_room()

    def _send(self, message: Room | Key | Mouse) -> None:
        if self.games.process:
            self.games.process.send(message)

    def _send_room(self) -> None:
        screen = self.screen
        self.pane.hint.set_text(*(HAS_KEYS, "accent") if screen.hasFocus() else (LACKS_KEYS, "muted"))
        self.pane.hint.setVisible(not screen.notice[0])
        # The slides show a live game by its scenes.
        is_held = not (self.is_on_show or self.workspace.view.current is View.SLIDES)
        self._send(Room(screen.width(), screen.height(), screen.hasFocus(), is_held))

    def _take_keyboard(self) -> None:
        if self.is_on_show and self.screen.picture and self.screen.picture.wants_keys and not self.screen.notice[0]:
            self.screen.setFocus()

    def _give_up_keyboard(self) -> None:
        (self.area.pages.currentWidget() or self.docks).setFocus()

    def _carry_on(self, was_following: bool) -> None:
        """The reasons beside a game that runs should be that game's latest."""
        if self.is_on_show and was_following:
            self.workspace.selection.follow()
        self._take_keyboard()
