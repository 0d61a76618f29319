"""How each piece looks. Everything is drawn as shapes, in a square one unit wide with its centre at the origin."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from mimica.games.tower_defence.pieces import FULL_HEALTH, Action, Building, Enemy

INK, GOLD, HEALTHY, HURT = QColor("#10141a"), QColor("#ffd166"), QColor("#5fdc9a"), QColor("#ff7b6e")
PLAYER, COMPANION, BASE = QColor("#f4f6fa"), QColor("#7fb0ff"), QColor("#c9d6ea")
SHADOW = QColor(0, 0, 0, 70)
ENEMIES = {"grunt": (QColor("#ee6352"), 0.27), "runner": (QColor("#ffa552"), 0.21), "brute": (QColor("#c04a8e"), 0.37)}


def box(
    painter: QPainter, colour: QColor | str, x: float, y: float, width: float, height: float, round_: float = 0.06
) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(QRectF(x, y, width, height), round_, round_)


def disc(painter: QPainter, colour: QColor | str, radius: float, x: float = 0, y: float = 0) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(QPointF(x, y), radius, radius)


def ring(painter: QPainter, colour: QColor, radius: float, width: float, share: float = 1) -> None:
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    painter.drawArc(QRectF(-radius, -radius, 2 * radius, 2 * radius), 90 * 16, -round(share * 360 * 16))


def health_bar(painter: QPainter, share: float, y: float, width: float = 0.7) -> None:
    if share < 0.995:
        box(painter, INK, -width / 2 - 0.02, y - 0.02, width + 0.04, 0.13, 0.04)
        box(painter, HEALTHY if share > 0.5 else HURT, -width / 2, y, width * max(share, 0.04), 0.09, 0.03)


def building(painter: QPainter, piece: Building) -> None:
    if piece.kind == "wall":
        box(painter, SHADOW, -0.42, -0.36, 0.94, 0.92)
        box(painter, "#6f7787", -0.47, -0.47, 0.94, 0.94)
        for x, y, width in (
            (-0.43, -0.43, 0.5),
            (0.11, -0.43, 0.32),
            (-0.43, -0.13, 0.26),
            (-0.13, -0.13, 0.56),
            (-0.43, 0.17, 0.5),
            (0.11, 0.17, 0.32),
        ):
            box(painter, "#a3abba", x, y, width, 0.26, 0.03)
    elif piece.kind == "trench":
        box(painter, "#5b4630", -0.46, -0.46, 0.92, 0.92, 0.16)
        box(painter, "#27506b", -0.37, -0.35, 0.74, 0.72, 0.14)
        for x, y in ((-0.25, -0.16), (-0.05, 0.02), (-0.22, 0.18)):
            box(painter, "#4b8bb0", x, y, 0.32, 0.05, 0.025)
    else:
        _tower(painter, piece)
    health_bar(painter, piece.health / FULL_HEALTH, 0.36)


def _tower(painter: QPainter, tower: Building) -> None:
    disc(painter, SHADOW, 0.43, 0.04, 0.07)
    disc(painter, "#2f4257", 0.43)
    disc(painter, "#4f86b3", 0.34)
    painter.save()
    painter.rotate(math.degrees(math.atan2(tower.aim[1], tower.aim[0])))
    bore = 0.14 + 0.04 * tower.levels[Action.DAMAGE]
    box(painter, "#e6eef8", 0, -bore / 2, 0.47, bore, 0.04)
    painter.restore()
    disc(painter, "#9fd0f7", 0.19)
    for side, action, colour in ((-1, Action.DAMAGE, HURT), (1, Action.SPEED, GOLD)):
        for level in range(tower.levels[action]):
            disc(painter, colour, 0.07, side * 0.4, -0.36 + 0.17 * level)


def enemy(painter: QPainter, piece: Enemy, time: float) -> None:
    colour, radius = ENEMIES[piece.kind]
    disc(painter, SHADOW, radius, 0.03, 0.08)
    painter.save()
    facing = math.degrees(math.atan2(piece.heading[1] - piece.y, piece.heading[0] - piece.x))
    painter.rotate(facing + 9 * math.sin(9 * piece.speed * time + piece.number))
    painter.setBrush(colour.darker(150))
    for side in (-1, 1):
        painter.drawPolygon([QPointF(x * radius, side * y * radius) for x, y in ((0.2, 0.9), (1.5, 0.75), (0.9, 0.2))])
    disc(painter, colour, radius)
    for side in (-1, 1):
        disc(painter, "white", radius * 0.28, radius * 0.4, side * radius * 0.38)
        disc(painter, INK, radius * 0.14, radius * 0.52, side * radius * 0.38)
    painter.restore()
    health_bar(painter, piece.health / piece.full_health, -radius - 0.19, 0.5)


def figure(painter: QPainter, colour: QColor) -> None:
    disc(painter, SHADOW, 0.3, 0.03, 0.16)
    box(painter, INK, -0.29, -0.09, 0.58, 0.48, 0.2)
    box(painter, colour, -0.25, -0.05, 0.5, 0.4, 0.17)
    disc(painter, INK, 0.22, 0, -0.18)
    disc(painter, colour.lighter(115), 0.18, 0, -0.18)


def keep(painter: QPainter, share: float) -> None:
    box(painter, SHADOW, -0.78, -0.62, 1.7, 1.6, 0.15)
    box(painter, "#56647c", -0.75, -0.7, 1.5, 1.5, 0.1)
    box(painter, BASE, -0.5, -0.45, 1.0, 1.0, 0.08)
    for x, y in ((-0.68, -0.63), (0.68, -0.63), (-0.68, 0.73), (0.68, 0.73)):
        disc(painter, "#8797b3", 0.24, x, y)
        disc(painter, "#56647c", 0.12, x, y)
    box(painter, "#2bbf91", -0.09, -0.27, 0.18, 0.64, 0.03)
    box(painter, "#2bbf91", -0.32, -0.04, 0.64, 0.18, 0.03)
    health_bar(painter, share, -1.12, 1.5)


def gate(painter: QPainter) -> None:
    box(painter, "#3a2430", 0.02, -0.85, 0.8, 1.7, 0.3)
    box(painter, "#0c0a10", 0.18, -0.58, 0.8, 1.16, 0.3)
    for y in (-0.78, 0.78):
        disc(painter, "#ee6352", 0.09, 0.22, y)
