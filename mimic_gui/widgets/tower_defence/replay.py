"""One game played twice side by side: by the companions before they were corrected, and after."""

from functools import partial

from PySide6.QtCore import QElapsedTimer, QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QMouseEvent, QPaintEvent, QResizeEvent

from mimic_gui.widgets import paint
from mimic_gui.widgets.scaled import ScaledWidget
from mimic_gui.widgets.tower_defence.field import Field
from mimica.data.wording import clock, count
from mimica.games.rematch import METHOD, Game, Rematch
from mimica.games.tower_defence.board import COLUMNS, ROWS
from mimica.games.tower_defence.match import Match

WIDTH, HEIGHT = 1190, 530
HEADING, TITLE, FOOT, GAP = 104, 34, 62, 24
SPEED, FRAME_MS, LONGEST_FRAME = 20, 50, 0.25


class RematchReplay(ScaledWidget):
    """Plays a typical game again, fast, and stops when the first base falls. A click starts it over."""

    def __init__(self) -> None:
        super().__init__()
        self.rematch: Rematch | None = None
        self.games: tuple[Game, ...] = ()
        self._time, self._clock, self._timer = 0.0, QElapsedTimer(), QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(lambda: self.advance(SPEED * min(self._clock.restart() / 1000, LONGEST_FRAME)))
        self.fields = [Field(partial(self._match, side)) for side in range(2)]
        for field in self.fields:
            field.setParent(self)
            field.setMinimumSize(COLUMNS, ROWS)
            field.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            field.hide()
        self.setToolTip("Click to play it again")

    def _match(self, side: int) -> Match:
        return self.games[side].match

    def play(self, rematch: Rematch | None) -> None:
        for game in self.games:
            game.close()
        self.rematch, self.games, self._time = rematch, rematch.typical_games() if rematch else (), 0.0
        self.setAccessibleName(f"{rematch.headline}: {rematch.figures}" if rematch else "")
        for field in self.fields:
            field.setVisible(rematch is not None)
        self._clock.start()
        self._timer.start() if rematch else self._timer.stop()
        self.update()

    def advance(self, seconds: float) -> None:
        assert self.rematch
        self._time = min(self._time + seconds, self.rematch.first_fall)
        for game in self.games:
            game.play_until(self._time)
        if self._time == self.rematch.first_fall:
            self._timer.stop()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.play(self.rematch)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.play(None)

    def _board(self, side: int) -> QRectF:
        cell = min((self.area.width() - GAP) / 2 / COLUMNS, (self.area.height() - HEADING - TITLE - FOOT) / ROWS)
        cell = max(int(cell * self.zoom), 1) / self.zoom
        return QRectF(side * (self.area.width() + GAP) / 2, HEADING + TITLE, cell * COLUMNS, cell * ROWS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoom = max(min(self.width() / WIDTH, self.height() / HEIGHT), 0.1)
        for side, field in enumerate(self.fields):
            board = self._board(side)
            field.setGeometry(QRectF(board.topLeft() * self.zoom, board.size() * self.zoom).toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (rematch := self.rematch):
            return
        with self.painting() as painter:
            width, tone = self.area.width(), "good" if rematch.is_won else "text"
            paint.draw_text(painter, QRectF(0, 0, width, 52), rematch.headline, tone, 42, True)
            paint.draw_text(painter, QRectF(0, 52, width, 26), f"{rematch.figures}.", size=19)
            paint.draw_text(painter, QRectF(0, 78, width, 22), METHOD, "muted", 16)
            for side, (played, game) in enumerate(zip((rematch.before, rematch.after), self.games, strict=True)):
                board, world = self._board(side), game.match.world
                line = QRectF(board.left(), board.top() - TITLE, board.width(), TITLE)
                paint.draw_text(painter, line, played.side.title, size=21, bold=True)
                line.moveTop(board.bottom())
                if world.is_over:
                    paint.draw_text(painter, line, f"It fell at {clock(world.time)}", "bad", 21, True)
                else:
                    words = f"At {clock(world.time)} the base has {world.base_health:.0f} health"
                    if not self._timer.isActive():
                        words = f"Still standing, and it holds until {clock(played.seconds[rematch.typical])}"
                    paint.draw_text(painter, line, words, "text" if self._timer.isActive() else "good", 21, True)
                heals = f"Went to heal unhurt {count(game.answerer.needless_heals, 'time')}"
                paint.draw_text(painter, line.translated(0, 28), heals, "muted", 17)
                if side:
                    note = f"A typical game, at {SPEED} times the speed"
                    right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    paint.draw_text(painter, line.translated(0, 28), note, "muted", 14, align=right)
