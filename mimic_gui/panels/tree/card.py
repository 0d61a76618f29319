"""One card of the tree."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPen

from mimic_gui import theme
from mimic_gui.panels.tree.layout import Box, Role
from mimic_gui.panels.tree.presenter import Card
from mimic_gui.widgets import paint
from mimica.presentation.action_styles import ActionStyle

INSET, SPACE = 8, 6


def needed_width(card: Card, role: Role, as_chip: bool) -> float:
    """What a card needs for none of its words to be cut."""
    chip = 0 if card.action is None else paint.CHIP + paint.CHIP_GAP
    if role == "side":
        return paint.text_width(card.outcome, 11) + SPACE + chip + paint.text_width(card.title, 11) + 2 * INSET
    title = chip + paint.text_width(card.title, bold=bool(chip) or not as_chip)
    outcome, detail = paint.text_width(card.outcome, bold=True), paint.text_width(card.detail, 11)
    if as_chip:
        return title + SPACE + (detail if chip else outcome) + 2 * INSET
    return max(title, outcome + SPACE + detail) + 2 * INSET


def draw_card(painter: QPainter, box: Box, card: Card, edge: str, styles: Mapping[str, ActionStyle]) -> None:
    rect = QRectF(box.x, box.y, box.width, box.height)
    painter.setPen(QPen(theme.colour(edge), 1 if edge == "line" or box.is_chip else 1.5))
    painter.setBrush(theme.colour("raised"))
    painter.drawRoundedRect(rect, 6, 6)
    inner, mix = rect.adjusted(INSET, 3, -INSET, -3), [(styles[action], share) for action, share in card.mix]
    style = None if card.action is None else styles[card.action]
    top = QRectF(inner.left(), inner.top(), inner.width(), 18)

    def write(line: QRectF, text: str, tone: str, size: int = 12, bold: bool = False) -> QRectF:
        """Returns the rest of the line."""
        taken = paint.draw_text(painter, line, text, tone, size, bold, keep_end=text == card.title)
        return line.adjusted(taken + SPACE, 0, 0, 0) if text else line

    if box.is_chip and style:
        write(write(paint.draw_chip(painter, inner, style), card.title, "text", bold=True), card.detail, "muted", 11)
        return
    if box.is_chip:
        room = top.width() - min(paint.text_width(card.title), top.width() * 0.2)
        outcome = min(paint.text_width(card.outcome, bold=True) + SPACE, room)
        write(top.adjusted(0, 0, -outcome, 0), card.title, "text")
        write(top.adjusted(top.width() - outcome + SPACE, 0, 0, 0), card.outcome, "accent", bold=True)
        paint.draw_mix(painter, QRectF(inner.left(), inner.bottom() - 2, inner.width(), 2), mix)
        return
    if box.role == "side":
        beyond = paint.text_width(card.title, 11) + (paint.CHIP + paint.CHIP_GAP if style else 0)
        rest = write(top.adjusted(0, 0, -min(beyond, top.width() * 0.6), 0), card.outcome, "muted", 11)
        rest.setRight(top.right())
        write(paint.draw_chip(painter, rest, style, 14) if style else rest, card.title, "text", 11)
    else:
        write(paint.draw_chip(painter, top, style) if style else top, card.title, "text", bold=True)
        rest = write(top.translated(0, 17), card.outcome, "accent", bold=True)
        if not card.outcome or paint.text_width(card.detail, 11) <= rest.width():
            write(rest, card.detail, "muted", 11)
    foot = QRectF(inner.left(), inner.bottom() - 15, inner.width(), 15)
    taken = paint.draw_text(
        painter, foot, card.pairs, "accent" if card.detail and style else "muted", 10, align=paint.RIGHT
    )
    paint.draw_mix(painter, QRectF(foot.left(), foot.center().y() - 2, foot.width() - taken - 7, 4), mix)
