"""Who plays the shooter, what it says, and the clock that drives it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from mimic_gui.games.frame import GameFrame
from mimic_gui.games.pictures import image_of, jpeg_of
from mimic_gui.games.shooter.view import PLAYING_KEYS, View
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import STRETCH, column, framed, row
from mimica.client import Client
from mimica.data.wording import clock, count
from mimica.games.shooter.arena import Arena
from mimica.games.shooter.match import Match, Pilot
from mimica.games.shooter.policies import ScriptedPlayer, mimic_policy, random_policy, static_script
from mimica.games.shooter.world import TICS_PER_SECOND
from mimica.util.errors import MimicError

FRAME_MS, MOST_TICS_A_FRAME, PICTURE = 10, 4, (320, 60)
PICTURE_EVERY = 1.0
"""Seconds, between fights. In one, each moment has its picture."""
OFFERED = {"person": "You play", "scripted": "Scripted player", "taught": "The bot"}
KEYS = "W A S D move · ← → or a drag turns · Space or a click fires · Q changes weapon"


class ShooterWindow(GameFrame):
    """The shooter's window."""

    def __init__(self, mimic: Client, arena: Arena, seed: int, who: str, blind: str = "", seconds: float = 0) -> None:
        """With a `blind` name, nothing says who is playing. With `seconds`, it closes when they are up."""
        super().__init__(mimic)
        self.who, self.blind, self.seconds, self._pairs_due = who, blind, seconds, 0.0
        self.failure: MimicError | None = None
        self._pilots: dict[str, Pilot] = {
            "person": None,
            "scripted": ScriptedPlayer(seed),
            "taught": mimic_policy(mimic),
        }
        self._pilots |= {"script": static_script, "random": random_policy(seed)}
        self.match, self.view = Match(mimic, arena, seed, self._pilots[who]), View()
        self.match.on_moment, self._pictured = self._send_picture, 0.0
        self.score, self.doing, self.message = Line(size=14, bold=True), Line(tone="accent", size=14, bold=True), Line()
        self.message.smallest = 10
        self._lay_out()
        self.setWindowTitle(blind or "Shooter")
        self.resize(660, 590)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.view.setFocus()
        self._start(FRAME_MS)

    def _lay_out(self) -> None:
        offered = () if self.blind else enumerate(OFFERED.items(), 1)
        choices = [self._button(who, str(key), text, partial(self._hand_to, who)) for key, (who, text) in offered]
        said = row(self.message)
        said.setContentsMargins(10, 5, 10, 5)
        pause = self._button("pause", "P", "Pause", self._toggle_pause)
        top = row(self.score, STRETCH, self.doing)
        self._fill(column(top, self.view, framed(said, "card"), row(*choices, pause)), self.view)

    @property
    def wants_keys(self) -> bool:
        return self.who == "person"

    def keys(self) -> list[str]:
        return [*super().keys(), *(PLAYING_KEYS if self.wants_keys else ())]

    def _button(self, name: str, key: str, text: str, handler: Callable[[], object]) -> QPushButton:
        return self._key_button(name, key, text, self._bind(key, handler))

    def _hand_to(self, who: str) -> None:
        self.who = who
        self.match.hand_to(self._pilots[who])
        # The bot should know all that was just played.
        self.mimic.sync()

    def _send_picture(self) -> None:
        self._pictured = self.match.t
        if not self.blind:
            self.mimic.scene(self.match.t, image=jpeg_of(image_of(self.match.arena.picture), *PICTURE))

    @property
    def _hold(self) -> str:
        """Why the game stands still, if it does."""
        if self.failure:
            return str(self.failure)
        if self.who == "person" and not (self.has_keyboard or self.mimic.paused):
            return "Paused, since the keys are going elsewhere. Click the game to carry on."
        return self._pause_words

    def _frame(self, elapsed: float) -> None:
        self._pairs_due = min(self._pairs_due + elapsed * TICS_PER_SECOND, MOST_TICS_A_FRAME)
        if tics := int(self._pairs_due):
            self._pairs_due -= tics
            self.advance(tics)

    def advance(self, tics: int) -> None:
        pressed = self.view.controls()
        try:
            if not self._hold:
                self.match.step(tics, pressed._replace(turn=pressed.turn / tics))
                if not self.match.encounter and self.match.t - self._pictured >= PICTURE_EVERY:
                    self._send_picture()
        except MimicError as error:
            self.failure = error
            self.mimic.close()
        if self.seconds and (self.failure or self.match.t >= self.seconds):
            self.timer.stop()
            self.close()
        self.refresh()

    def refresh(self) -> None:
        match, sight = self.match, self.match.arena.sight
        self.view.image = image_of(match.arena.picture)
        self.view.update()
        self.score.set_text(f"{count(sight.frags, 'frag')} · {count(sight.deaths, 'death')}")
        self.doing.set_text(
            f"{clock(max(self.seconds - match.t, 0))} left" * bool(self.seconds) if self.blind else self._doing()
        )
        urgent = self._hold or (match.silence if self.who == "taught" and not self.blind else "")
        self.message.set_text(urgent or self._advice(), "warn" if urgent else "text")
        for name, button in self.buttons.items():
            button.setChecked(self.paused if name == "pause" else name == self.who)

    def _doing(self) -> str:
        match, teaches = self.match, self.who in ("person", "scripted")
        if not match.encounter:
            return "Waiting for an enemy" if teaches else "Roaming"
        return f"● Recording{f': {match.action}' * bool(match.action)}" if teaches else str(match.action or "Roaming")

    def _advice(self) -> str:
        if self.blind:
            return f"You are watching {self.blind} play."
        if self.who == "person":
            return KEYS
        if self.who == "scripted":
            return "A script is playing, and teaching. Press 3 to let the bot take over."
        return "In a fight it asks Mimic, which shows why." if self.who == "taught" else "This bot does not learn."
