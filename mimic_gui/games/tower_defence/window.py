"""The game's controls, and the clock that drives it."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton

from mimic_gui import theme
from mimic_gui.games.frame import GameFrame
from mimic_gui.games.tower_defence.words import advice, question_words, score_words
from mimic_gui.widgets.labels import Line, Sentence
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimic_gui.widgets.tower_defence.field import Field
from mimica.client import Client
from mimica.games.tower_defence.board import CELLS, Cell
from mimica.games.tower_defence.match import MOST_COMPANIONS, Match
from mimica.games.tower_defence.pieces import PRICES, Action
from mimica.games.tower_defence.styles import PlayerScript, PlayStyle
from mimica.games.tower_defence.world import STEP

FRAME_MS, FAST, MOST_STEPS_A_FRAME = 25, 4, 8
NOTICE_SECONDS, RESTART_AFTER = 3.5, 6.0
TOOLS = {
    Action.TOWER: "Tower",
    Action.WALL: "Wall",
    Action.TRENCH: "Trench",
    Action.DAMAGE: "Damage",
    Action.SPEED: "Speed",
    Action.REPAIR: "Repair",
    Action.MOVE: "Move",
}
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class GameWindow(GameFrame):
    """The tower defence game's window."""

    WITHHELD: frozenset[str] = frozenset()
    """The buttons that are neither shown nor bound to a key."""

    def __init__(self, mimic: Client, seed: int, style: PlayStyle | None) -> None:
        """With a `style`, a script plays."""
        super().__init__(mimic)
        self.seed, self.scripted = seed, style
        self.match = self._new_match(0.0)
        self.tool, self.fast, self._was_paused = Action.TOWER, False, False
        self._notice, self._notice_until, self._pairs_due, self._ended = "", 0.0, 0.0, 0.0
        self.field, self.message = Field(lambda: self.match), Sentence()
        self.score = [Line(size=14, bold=True) for _ in range(3)] + [Line(tone="muted")]
        self.score[0].setFixedWidth(84)
        self.time_left = Line(size=14, bold=True)
        self._lay_out()
        self.field.clicked.connect(lambda cell, runs: self._command(Action.MOVE if runs else self.tool, cell))
        self.setWindowTitle(f"Tower defence: the {style.title}, a scripted player" if style else "Tower defence")
        self.resize(780, 590)
        self._start(FRAME_MS)

    def _lay_out(self) -> None:
        tools = [
            self._button(action, str(key), f"{name}  {PRICES.get(action, '')}".strip(), partial(self._pick, action))
            for key, (action, name) in enumerate(TOOLS.items(), 1)
        ]
        tools.append(self._button("heal", "H", "Heal", lambda: self._command(Action.HEAL, self.match.controlled.cell)))
        helpers = [
            self._button("add", "C", "Add companion", lambda: self.match.add_companion()),
            self._button("asks", "A", "Ask to spend", self._toggle_asking),
            self._button("take", "T", "Take over", self._toggle_take),
            self._button("drop", "X", "Discard my turn", self._drop_take),
        ]
        yes = self._button("yes", "Y", "Yes", lambda: self.match.reply(True), "approve")
        no = self._button("no", "N", "No", lambda: self.match.reply(False), "reject")
        again = self._button("again", "Return", "Play again", self._restart, "primary")
        pace = [
            self._button("fast", "F", "Fast", self._toggle_fast),
            self._button("pause", "P", "Pause", self._toggle_pause),
        ]
        for key, offset in ARROWS.items():
            self._bind(key, partial(self._move_pointer, *offset)).setAutoRepeat(True)
        self._bind("Space", lambda: self._command(self.tool, self.field.pointer or self.match.controlled.cell))
        said = stretched(row(self.message, yes, no, again), 1)
        said.setContentsMargins(10, 3, 4, 3)
        self.tools = framed(column(row(*tools[:4], spacing=4), row(*tools[4:], spacing=4), spacing=4))
        top = row(*self.score, STRETCH, self.time_left, row(*pace, spacing=4), spacing=10)
        page = column(top, self.field, framed(said, "card"), self.tools, row(*helpers, spacing=4), spacing=5)
        self._fill(page, self.field)

    def _button(self, name: str, key: str, text: str, handler: Callable[[], object], style: str = "") -> QPushButton:
        action = self._bind(key, handler)
        action.setEnabled(name not in self.WITHHELD)
        button = self._key_button(name, "Enter" if key == "Return" else key, text, action)
        button.setCheckable(not style)
        button.setObjectName(style)
        button.setStyleSheet(f"padding: 5px {12 if style else 4}px;")
        button.setFont(theme.font(11))
        return button

    def _new_match(self, clock: float) -> Match:
        return Match(self.mimic, self.seed, PlayerScript(self.scripted, self.seed) if self.scripted else None, clock)

    def _restart(self) -> None:
        """The companion keeps what it has learned."""
        if (ended := self.match).world.is_over:
            self.seed += 1
            self.match = self._new_match(ended.t)
            self.match.asks_first, self.match.shown = ended.asks_first, ended.shown

    def _show_message(self, notice: str | None) -> None:
        self._notice, self._notice_until = notice or "", time.monotonic() + NOTICE_SECONDS

    @property
    def wants_keys(self) -> bool:
        return self._is_in_control

    @property
    def _is_in_control(self) -> bool:
        return not self.scripted or self.match.controlled is not self.match.player

    def _pick(self, tool: Action) -> None:
        self.tool = tool

    def _command(self, action: Action, cell: Cell) -> None:
        if self._is_in_control:
            self._show_message(self.match.command(action, cell))
        else:
            self._show_message("A script is playing. Press T to take over a companion.")

    def _move_pointer(self, across: int, down: int) -> None:
        x, y = self.field.pointer or self.match.controlled.cell
        self.field.pointer = (x + across, y + down) if (x + across, y + down) in CELLS else (x, y)

    def _toggle_asking(self) -> None:
        self.match.asks_first = not self.match.asks_first

    def _toggle_fast(self) -> None:
        self.fast = not self.fast

    def _toggle_take(self) -> None:
        match = self.match
        if match.controlled is not match.player:
            match.hand_back()
            self._show_message(
                "Handed back. It learns from what you did, unless you press X." if match.has_takeover else None
            )
            return
        x, y = self.field.pointer or match.player.cell
        living = (each.avatar for each in match.companions if each.avatar.alive)
        nearest = min(living, key=lambda avatar: avatar.distance_to(x, y), default=None)
        self._show_message(
            None if match.take_over(nearest) else "There is no companion to take over. Press C to add one."
        )

    def _drop_take(self) -> None:
        self._show_message(
            "Your turn is discarded, and teaches nothing."
            if self.match.drop_takeover()
            else "There is no turn to discard."
        )

    def _frame(self, elapsed: float) -> None:
        match = self.match
        if self._was_paused and not self.mimic.paused:
            match.withdraw_questions()
        self._was_paused, match.is_watched = self.mimic.paused, self.has_keyboard
        if not (self.paused or self.mimic.paused or match.world.is_over):
            self._pairs_due = min(self._pairs_due + elapsed * (FAST if self.fast else 1) / STEP, MOST_STEPS_A_FRAME)
            while self._pairs_due >= 1:
                self._pairs_due -= 1
                match.step()
            self.field.between, self._ended = self._pairs_due, time.monotonic()
        if self.scripted and match.world.is_over and time.monotonic() - self._ended > RESTART_AFTER:
            self._restart()
        while match.notices:
            self._show_message(match.notices.pop())
        self.refresh()

    def _advice(self) -> str:
        return advice(self.match, self.scripted)

    def refresh(self) -> None:
        match, buttons, world = self.match, self.buttons, self.match.world
        for line, words in zip(self.score, score_words(match), strict=True):
            line.set_text(*words)
        notice = self._notice if time.monotonic() < self._notice_until else ""
        asking = None if world.is_over else question_words(match)
        urgent = asking or notice or self._pause_words
        self.message.set_text(urgent or self._advice(), "", "warn" if urgent else "text")
        in_take = match.controlled is not match.player
        on = {self.tool: True, "asks": match.asks_first, "take": in_take, "fast": self.fast, "pause": self.paused}
        able: dict[str, bool] = {
            action: world.gold >= price for action, price in PRICES.items() if action is not self.tool
        }
        usable = {
            **able,
            "add": len(match.companions) < MOST_COMPANIONS,
            "drop": match.has_takeover,
            "take": bool(match.companions),
        }
        shown = {"yes": bool(asking), "no": bool(asking), "again": world.is_over}
        for name, button in buttons.items():
            button.setChecked(on.get(name, False))
            button.setEnabled(usable.get(name, True))
            button.setVisible(shown.get(name, name not in self.WITHHELD))
        buttons["take"].setText("[T] Hand back" if in_take else "[T] Take over")
        self.tools.setVisible(self._is_in_control)
        self.field.tool = self.tool if self._is_in_control else None
        self.field.update()
