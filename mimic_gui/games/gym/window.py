"""Who plays a Gymnasium game, what it says, and the clock that drives it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from mimic_gui.games.frame import GameFrame
from mimic_gui.games.gym.scenes import send_pictures
from mimic_gui.games.gym.view import View
from mimic_gui.games.pictures import image_of
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row
from mimica.client import Client, Sync
from mimica.data.wording import percent, rounded
from mimica.games.gym import TRY_IT
from mimica.games.gym.drive import PLAYER, Drive
from mimica.games.gym.game import Game
from mimica.util.errors import MimicError

FRAME_MS, PICTURES_A_SECOND = 4, 10
SPEEDS = (0.1, 0.25, 0.5, 0.75, 1, 2)
SHOW_ENDING, WAIT_TO_LEARN = 1.2, 2.0
"""In seconds. After a longer wait, the companion plays on with what it knew."""
ARROWS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}


class GymWindow(GameFrame):
    """A Gymnasium game's window. The game stands still until whoever is playing has an action for it."""

    def __init__(self, mimic: Client, game: Game, seed: int) -> None:
        super().__init__(mimic)
        self.game, self.drive, self.speed = game, Drive(mimic, game, seed), game.known.speed
        self.is_player, self.failure = True, ""
        self._awaits_key = True
        """Otherwise the time that it takes to get ready would be taught as doing nothing."""
        self._learning: Sync | None = None
        self._waited, self._last_episode = 0.0, ""
        self._drawn: tuple[object, ...] = ()
        keys = game.actions.key_words()
        key_words = " · ".join(f"{ARROWS.get(key, key)} {words}" for key, words in keys)
        self.view = View([key for key, _ in keys])
        self.view.pressed.connect(self._key_pressed)
        self.score, self.doing = Line(size=14, bold=True), Line(tone="accent", size=14, bold=True)
        self.message, self.key_help = Paragraph(), Paragraph(key_words, "muted")
        send_pictures(self.drive, PICTURES_A_SECOND)
        self._lay_out()
        self.setWindowTitle(game.id)
        self.resize(620, 560)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.view.setFocus()
        self._start(FRAME_MS)

    def _lay_out(self) -> None:
        self.message.setFixedHeight(2 * self.message.fontMetrics().lineSpacing() + 2)
        said = column(self.message, self.key_help, spacing=2)
        said.setContentsMargins(10, 5, 10, 5)
        buttons = row(
            self._button("swap", "Space", "", self._swap),
            self._button("pause", "P", "Pause", self._toggle_pause),
            self._button("slower", "-", "", partial(self._change_speed, -1)),
            self._button("faster", "+", "", partial(self._change_speed, 1)),
        )
        self._buttons = buttons
        for name in ("slower", "faster"):
            self.buttons[name].setToolTip(name.title())
            self.buttons[name].setAccessibleName(name.title())
            self.buttons[name].setFixedWidth(48)
        self._bind("=", partial(self._change_speed, 1))
        self._bind("Return", self._go)
        self._fill(column(row(self.score, STRETCH, self.doing), self.view, framed(said, "card"), buttons), self.view)

    def _button(self, name: str, key: str, text: str, handler: Callable[[], object]) -> QPushButton:
        return self._key_button(name, key, text, self._bind(key, handler))

    def keys(self) -> list[str]:
        return [*super().keys(), *self.view.keys]

    def move_inside(self, say: Callable[[str], object]) -> None:
        self._buttons.insertWidget(1, self._button("try", "Ctrl+D", "Try it", partial(say, TRY_IT)))
        super().move_inside(say)

    def _swap(self) -> None:
        self.is_player = self._awaits_key = not self.is_player
        self._learning, self._waited = None if self.is_player else self.mimic.sync(), 0.0

    def _go(self) -> None:
        self._awaits_key = False

    def _key_pressed(self) -> None:
        """The first key takes over. One that comes just after the end was meant for the episode that has ended."""
        if not self.game.ending:
            self.is_player, self._awaits_key, self._learning = True, False, None

    def _change_speed(self, by: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + by, 0), len(SPEEDS) - 1)]

    @property
    def _hold(self) -> str:
        """Why the game stands still, if that is not for a key or an answer."""
        if self.is_player and not (self.has_keyboard or self.mimic.paused or self.failure):
            return "Paused, since the keys are going elsewhere. Click the game to carry on."
        return self.failure or self._pause_words

    def _frame(self, elapsed: float) -> None:
        try:
            if not self._hold:
                self._advance(elapsed)
            self.refresh()
        except MimicError as error:
            self.failure = str(error)
            self.timer.stop()
            self.close()

    def _advance(self, elapsed: float) -> None:
        self._waited += elapsed
        interval = 1 / (self.game.steps_a_second * self.speed)
        if self.game.ending:
            if self._waited >= SHOW_ENDING:
                self.drive.next_episode()
                self.view.take_keys()
                self._awaits_key, self._waited = self.is_player, 0.0
        elif self._learning and not self._learning.done and self._waited < WAIT_TO_LEARN:
            pass
        elif self._waited >= interval and self._step():
            self._learning, self._waited = None, 0.0 if self.game.ending else self._waited % interval

    def _step(self) -> bool:
        game, drive = self.game, self.drive
        if self._awaits_key:
            return False
        if self.is_player:
            drive.play(game.actions.pressed(self.view.take_keys(), drive.action))
            # A game with no measurements, such as cards or a maze, goes by turns.
            self._awaits_key = not game.observations.is_continuous
        elif not drive.follow():
            return False
        if game.ending:
            who = "You" if drive.pilots == [PLAYER] else "The companion"
            counts = f"{who} scored" if len(drive.pilots) == 1 else "You both played, so neither is credited with"
            self._last_episode = f"{game.ending}. {counts} {rounded(game.score)}."
        return True

    def refresh(self) -> None:
        game, drive = self.game, self.drive
        shown = game.t, game.steps, self.is_player, self._advice(), self.speed, self.paused
        if shown[:2] != self._drawn[:2]:
            if (pixels := game.picture()) is not None:
                self.view.image = image_of(pixels)
            else:
                self.view.text = "\n".join(f"{name}: {rounded(float(value))}" for name, value in game.state.items())
            self.view.update()
        if shown == self._drawn:
            return
        self._drawn = shown
        self.score.set_text(f"Score {rounded(round(game.score))} · {percent(self.speed)} speed")
        who = "● You" if self.is_player else "Companion"
        self.doing.set_text(f"{who}: {game.actions.words(drive.action)}" if game.steps else who)
        is_urgent = self._hold or (drive.silence and not self.is_player)
        self.message.set_text(self._advice(), "warn" if is_urgent else "text")
        self.buttons["swap"].setText(f"[Space] {'Hand over' if self.is_player else 'Take over'}")
        for name, button in self.buttons.items():
            button.setChecked(name == "pause" and self.paused)

    def _advice(self) -> str:
        if self._hold or self.game.ending:
            return self._hold or self._last_episode
        if not self.is_player:
            is_learning = self._learning and not self._learning.done
            usual = "The companion is playing. When it goes wrong, press Space or any key below to take over."
            return "Learning what you showed it…" if is_learning else self.drive.silence or usual
        if self._awaits_key:
            last = self._last_episode * (not self.game.steps)
            return f"{last} Press a key below to play, or Enter to go on with no key held.".strip()
        return "The companion is learning from you. Press Space to hand over to it."

    def closeEvent(self, event: object) -> None:
        self.drive.leave()
