"""One round of a blind playtest: it has a time limit, and nothing in it says which companion this is."""

import math

from PySide6.QtCore import Qt

from mimic_gui.games.tower_defence.window import GameWindow
from mimic_gui.games.tower_defence.words import first_step, health_warning
from mimica.client import Client
from mimica.data.wording import clock
from mimica.games.tower_defence.match import JOINS_AT, Match


class BlindWindow(GameWindow):
    """The game's window for a timed round, with the companion under a code name."""

    # Each of these would give one round more companions, teaching or speed than another.
    WITHHELD = frozenset({"add", "take", "drop", "fast"})

    def __init__(self, mimic: Client, seed: int, code_name: str, seconds: float, has_companion: bool) -> None:
        self.seconds, self.has_companion, self.code_name = seconds, has_companion, code_name
        super().__init__(mimic, seed, None)
        self.setWindowTitle(f"Tower defence: {code_name}")
        # Or a stray click would bring another window in front of it.
        self.setWindowState(Qt.WindowState.WindowMaximized)

    @property
    def time_is_up(self) -> bool:
        """By the game's clock, so that a pause or a slow machine takes nothing from the round."""
        return self.match.t >= self.seconds

    def _new_match(self, clock: float) -> Match:
        match = super()._new_match(clock)
        match.most_companions, match.scene_every = int(self.has_companion), 0
        match.code_name = self.code_name
        # It joins whatever the participant has done, and in time to be seen in a short round.
        match.joins_at, match.joins_after_actions = min(JOINS_AT, self.seconds / 4), 0
        return match

    def _advice(self) -> str:
        match = self.match
        if match.world.is_over:
            return "The base fell. Press Enter to play on for the time that is left."
        if not match.player.alive:
            return "You have fallen. Watch how the round goes on."
        return first_step(match) or health_warning(match) or "Keep the base standing. Right-click to run."

    def refresh(self) -> None:
        super().refresh()
        self.time_left.set_text(f"{clock(math.ceil(max(self.seconds - self.match.t, 0)))} left")
        if self.time_is_up:
            self.close()
