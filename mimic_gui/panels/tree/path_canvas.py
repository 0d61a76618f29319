"""The path that a state takes through the tree."""

from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPainter, QPainterPath, QResizeEvent

from mimic_gui.panels.tree.canvas import MARGIN, TreeCanvas, rect_of
from mimic_gui.panels.tree.card import needed_width
from mimic_gui.panels.tree.layout import Box, Role, path_layout
from mimic_gui.panels.tree.presenter import TreeCards

TURN = 6
"""Room at the right for the path to turn back."""


class PathCanvas(TreeCanvas):
    """Draws the tests that the state passed, wrapped like text."""

    branch_picked = Signal(int)
    """A folded side branch was clicked."""

    def __init__(self) -> None:
        super().__init__("The path this state takes through the tree")

    def show_cards(self, cards: TreeCards) -> None:
        self.cards = cards
        self._arrange()

    def _arrange(self) -> None:
        room = self.parentWidget()
        if self.cards is None or room is None:
            return
        width, height = room.width() - MARGIN - TURN - 2, room.height() - 2 * MARGIN
        self.plan = path_layout(self.cards.tree, self.cards.evidence.path, width, height, self._needs)
        self.origin = QPointF(MARGIN, MARGIN + max(height - self.plan.height, 0) // 2)
        self.setMinimumHeight(int(self.plan.height) + 2 * MARGIN)
        self.update()

    def _needs(self, node: int, role: Role, as_chip: bool) -> float:
        return needed_width(self.card(node, role), role, as_chip)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def pick(self, box: Box) -> None:
        assert self.cards
        if box.role == "side":
            self.branch_picked.emit(self.cards.others(box.node)[0])
        else:
            super().pick(box)

    def tip(self, box: Box) -> str:
        card = self.card(box.node, box.role)
        if box.role == "side":
            way = f"{self.card(box.node, 'step').title} {card.outcome}"
            return f"The way not taken: {way}. {card.title}, from {card.pairs}.\nClick to see it in the whole tree."
        return (f"{card.title} {card.outcome} {card.detail}\n" if box.role == "step" else "") + super().tip(box)

    def draw_link(self, painter: QPainter, start: Box, end: Box) -> None:
        first, second = rect_of(start), rect_of(end)
        if end.role == "side":
            route = QPainterPath(QPointF(first.left() + 6, first.bottom()))
            route.quadTo(first.left() + 6, second.center().y(), second.left(), second.center().y())
        elif end.y == start.y:
            route = QPainterPath(QPointF(first.right(), first.center().y()))
            route.lineTo(second.left(), second.center().y())
        else:
            between, out = second.top() - (5 if end.is_chip else 7), first.right() + TURN
            route = QPainterPath(QPointF(first.right(), first.center().y()))
            for x, y in ((out, first.center().y()), (out, between), (second.left() + 16, between)):
                route.lineTo(x, y)
            route.lineTo(second.left() + 16, second.top())
        self.stroke(painter, route, end, 4.5 if end.y == start.y and not end.is_chip else 0)
