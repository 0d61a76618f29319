"""The board on screen, and the pointer over it."""

import functools
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimic_gui.widgets.tower_defence import sprites
from mimica.games.tower_defence.board import (
    BASE,
    CELLS,
    COLUMNS,
    GATE,
    ROWS,
    SECTOR_COLUMNS,
    SECTOR_ROWS,
    SECTORS,
    Cell,
)
from mimica.games.tower_defence.match import Match
from mimica.games.tower_defence.pieces import (
    BUILDS,
    DURATIONS,
    FULL_HEALTH,
    TOWER_RANGE,
    Action,
    Avatar,
    Body,
    Building,
    Order,
)
from mimica.games.tower_defence.world import STEP


class Field(QWidget):
    """Draws the board, and reports clicks on its cells."""

    clicked = Signal(object, bool)
    """With the cell, and whether it was the right button."""

    def __init__(self, match: Callable[[], Match]) -> None:
        super().__init__()
        self._match = match
        self.between = 1.0
        """How far the picture is from the last step to this one."""
        self.pointer: Cell | None = None
        self.tool: Action | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("The board. The arrow keys move the pointer, and Space uses the tool there")
        self.setMinimumSize(COLUMNS * 22, ROWS * 22)

    @property
    def transform(self) -> QTransform:
        """From cells to pixels."""
        size = min(self.width() // COLUMNS, self.height() // ROWS)
        left, top = (self.width() - size * COLUMNS) // 2, (self.height() - size * ROWS) // 2
        return QTransform(size, 0, 0, size, left + size / 2, top + size / 2)

    def _cell_at(self, position: QPointF) -> Cell | None:
        point = self.transform.inverted()[0].map(position)
        return cell if (cell := (round(point.x()), round(point.y()))) in CELLS else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        earlier, self.pointer = self.pointer, self._cell_at(event.position())
        # Dragging lays a line of walls or trenches.
        lays = event.buttons() & Qt.MouseButton.LeftButton and self.tool in (Action.WALL, Action.TRENCH)
        if lays and self.pointer and self.pointer != earlier:
            self.clicked.emit(self.pointer, False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self.pointer = cell
            self.clicked.emit(cell, event.button() == Qt.MouseButton.RightButton)

    def paintEvent(self, event: QPaintEvent) -> None:
        match, transform = self._match(), self.transform
        world, board = match.world, transform.mapRect(QRectF(-0.5, -0.5, COLUMNS, ROWS))
        with QPainter(self) as painter:
            painter.drawPixmap(board.topLeft(), _ground(int(transform.m11()), self.devicePixelRatioF()))
            painter.setClipRect(board)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(transform)
            painter.setPen(
                QPen(QColor(214, 190, 140, 46), 0.56, j=Qt.PenJoinStyle.RoundJoin, c=Qt.PenCapStyle.RoundCap)
            )
            painter.drawPolyline([QPointF(*cell) for cell in world.paths.route])
            for building in world.buildings.values():
                with _at(painter, *building.cell):
                    sprites.building(painter, building)
            self._draw_plans(painter, match)
            for enemy in world.enemies:
                with _at(painter, *self._place(enemy)):
                    sprites.enemy(painter, enemy, world.time + self.between * STEP)
            with _at(painter, *BASE):
                sprites.keep(painter, world.base_health / FULL_HEALTH)
            with _at(painter, *GATE):
                sprites.gate(painter)
            self._draw_shots(painter, match)
            living = [avatar for avatar in world.avatars if avatar.alive]
            for avatar in living:
                self._draw_avatar(painter, avatar, match)
            self._draw_pointer(painter, match)
            painter.resetTransform()
            for avatar in living:
                self._draw_tag(painter, avatar, match, board)
            if world.is_over:
                painter.fillRect(board, QColor(12, 14, 18, 150))
                painter.setFont(theme.font(34, True))
                painter.setPen(QColor("white"))
                painter.drawText(board, paint.CENTRE, "The base has fallen")

    def _place(self, body: Body) -> tuple[float, float]:
        x, y = body.before
        return x + (body.x - x) * self.between, y + (body.y - y) * self.between

    def _draw_plans(self, painter: QPainter, match: Match) -> None:
        orders = [*(avatar.order for avatar in match.world.avatars), *match.queue]
        for order in filter(None, orders):
            _draw_ghost(painter, order, QColor(255, 255, 255, 110))
        if (asking := match.question) and asking.proposal:
            _draw_ghost(painter, asking.proposal, sprites.GOLD)

    def _draw_shots(self, painter: QPainter, match: Match) -> None:
        for shot in match.world.shots:
            start, end = QPointF(*shot.tower), QPointF(*shot.at)
            painter.setPen(QPen(QColor(255, 236, 170, 220), 0.07, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(start + (end - start) * (0.15 + 0.6 * self.between), end)
            with _at(painter, *shot.at):
                sprites.ring(painter, sprites.GOLD, (0.5 if shot.killed else 0.18) * (0.4 + 0.6 * self.between), 0.07)

    def _draw_avatar(self, painter: QPainter, avatar: Avatar, match: Match) -> None:
        order = avatar.order
        if order and avatar.worked and order.action not in (Action.WAIT, Action.MOVE):
            with _at(painter, *order.cell):
                sprites.ring(painter, QColor("white"), 0.55, 0.08, min(avatar.worked / DURATIONS[order.action], 1))
        with _at(painter, *self._place(avatar)):
            if avatar is match.controlled and avatar is not match.player:
                sprites.ring(painter, sprites.GOLD, 0.52, 0.09)
            sprites.figure(painter, sprites.PLAYER if avatar is match.player else sprites.COMPANION)
            sprites.health_bar(painter, avatar.health / FULL_HEALTH, 0.45)

    def _draw_tag(self, painter: QPainter, avatar: Avatar, match: Match, board: QRectF) -> None:
        name = "Script" if match.script else "You"
        name = name if avatar is match.player else avatar.name.replace("ompanion ", "")
        doing = avatar.order.action.value if avatar.order and avatar.order.action is not Action.WAIT else ""
        if (asking := match.question) and asking.avatar is avatar:
            doing = "May I?"
        text, (x, y) = f"{name}: {doing}" if doing else name, self._place(avatar)
        tag = QRectF(0, 0, paint.text_width(text, 10, True) + 10, 15)
        tag.moveCenter(self.transform.map(QPointF(x, y - 0.45)) - QPointF(0, 8))
        tag.moveTo(min(max(tag.left(), board.left()), board.right() - tag.width()), max(tag.top(), board.top()))
        paint.fill(painter, tag, QColor(16, 20, 26, 200), 5)
        painter.setFont(theme.font(10, True))
        painter.setPen(sprites.PLAYER if avatar is match.player else sprites.COMPANION)
        painter.drawText(tag, paint.CENTRE, text)

    def _draw_pointer(self, painter: QPainter, match: Match) -> None:
        if self.pointer is None or self.tool is None or match.world.is_over:
            return
        order = match.intended_order(self.tool, self.pointer)
        _draw_ghost(painter, order, sprites.HURT if match.objection(order) else sprites.HEALTHY)
        if order.action is Action.TOWER:
            with _at(painter, *self.pointer):
                sprites.disc(painter, QColor(255, 255, 255, 16), TOWER_RANGE)


def _draw_ghost(painter: QPainter, order: Order, edge: QColor) -> None:
    if order.action in (Action.WAIT, Action.HEAL):
        return
    with _at(painter, *order.cell):
        painter.setPen(QPen(edge, 0.06))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(-0.48, -0.48, 0.96, 0.96), 0.12, 0.12)
        if order.action in BUILDS:
            painter.setOpacity(0.4)
            sprites.building(painter, Building(BUILDS[order.action], order.cell, FULL_HEALTH))


@contextmanager
def _at(painter: QPainter, x: float, y: float) -> Iterator[None]:
    painter.save()
    painter.translate(x, y)
    yield
    painter.restore()


@functools.lru_cache(maxsize=1)
def _ground(size: int, ratio: float) -> QPixmap:
    picture, dice = QPixmap(round(COLUMNS * size * ratio), round(ROWS * size * ratio)), random.Random(0)
    picture.setDevicePixelRatio(ratio)
    with QPainter(picture) as painter:
        for x, y in CELLS:
            grass = QColor("#22382b").lighter(100 + 7 * ((x + y) % 2) + dice.randrange(5))
            painter.fillRect(QRectF(x * size, y * size, size, size), grass)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("#35573f"), 1.2))
        for _ in range(110):
            root = QPointF(dice.uniform(0, COLUMNS), dice.uniform(0, ROWS)) * size
            for lean in (-0.08, 0, 0.08):
                painter.drawLine(root, root + QPointF(lean, -0.13) * size)
        painter.setFont(theme.font(10))
        for place, name in enumerate(SECTORS):
            sector = QRectF(
                place % 3 * SECTOR_COLUMNS * size,
                place // 3 * SECTOR_ROWS * size,
                SECTOR_COLUMNS * size,
                SECTOR_ROWS * size,
            )
            painter.setPen(QPen(QColor(255, 255, 255, 26), 1))
            painter.drawRect(sector)
            painter.setPen(QColor(255, 255, 255, 90))
            edge = Qt.AlignmentFlag.AlignBottom if place // 3 else Qt.AlignmentFlag.AlignTop
            painter.drawText(sector.adjusted(6, 4, 0, -4), edge, name)
    return picture
