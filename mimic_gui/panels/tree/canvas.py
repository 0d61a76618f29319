"""What the tree's two drawings share."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QToolTip

from mimic_gui import theme
from mimic_gui.panels.tree.card import draw_card
from mimic_gui.panels.tree.layout import LEVEL_WIDTH, Box, Layout, Role
from mimic_gui.panels.tree.presenter import Card, TreeCards
from mimic_gui.widgets import paint
from mimic_gui.widgets.focus import FocusableCanvas

MARGIN = 3
READABLE_SCALE = 0.45


def rect_of(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)


class TreeCanvas(FocusableCanvas):
    """Cards that can be hovered, clicked, and reached with Up, Down and Enter."""

    node_picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cards: TreeCards | None = None
        self.plan = Layout()
        self.origin, self.scale = QPointF(MARGIN, MARGIN), 1.0
        self.focused: Box | None = None
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def card(self, node: int, role: Role) -> Card:
        assert self.cards
        return self.cards.of(node, role)

    @property
    def transform(self) -> QTransform:
        """From the layout to the screen."""
        return QTransform(self.scale_across, 0, 0, self.scale, self.origin.x(), self.origin.y())

    @property
    def scale_across(self) -> float:
        return self.scale

    def centre_of(self, box: Box) -> QPointF:
        return self.transform.map(rect_of(box).center())

    def box_at(self, position: QPointF) -> Box | None:
        point = self.transform.inverted()[0].map(position)
        return next((box for box in self.plan.boxes if rect_of(box).contains(point)), None)

    def pick(self, box: Box) -> None:
        self.node_picked.emit(box.node)

    def tip(self, box: Box) -> str:
        assert self.cards
        return self.cards.tip(box.node)

    def focus_on(self, box: Box) -> None:
        self.focused = box
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            box = self.box_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), paint.tooltip(self.tip(box) if box else ""), self)
            return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if self.box_at(event.position()) else Qt.CursorShape.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (box := self.box_at(event.position())):
            self.pick(box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        boxes, key = self.plan.boxes, event.key()
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and boxes:
            place = boxes.index(self.focused) + (1 if key == Qt.Key.Key_Down else -1) if self.focused in boxes else 0
            self.focus_on(boxes[place % len(boxes)])
            at = self.mapToGlobal(self.centre_of(boxes[place % len(boxes)]) + QPointF(0, 14)).toPoint()
            QToolTip.showText(at, paint.tooltip(self.tip(boxes[place % len(boxes)])), self)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.focused in boxes and self.focused:
            self.pick(self.focused)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.cards is None:
            return
        view = self.transform.inverted()[0].mapRect(QRectF(self.rect()))
        left, top, right, bottom = view.left() - LEVEL_WIDTH, view.top() - 80, view.right(), view.bottom()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform)
            for start, end in self.plan.links:
                across = left <= max(start.x, end.x) and min(start.x, end.x) <= right
                if across and top <= max(start.y, end.y) and min(start.y, end.y) <= bottom:
                    self.draw_link(painter, start, end)
            for box in self.plan.boxes:
                if left <= box.x <= right and top <= box.y <= bottom:
                    self.draw_box(painter, box)

    def on_path(self, box: Box) -> bool:
        assert self.cards
        return box.role != "side" and box.node in self.cards.evidence.path

    def draw_box(self, painter: QPainter, box: Box) -> None:
        assert self.cards
        edge = "text" if box == self.focused and self.hasFocus() else "accent" if self.on_path(box) else "line"
        draw_card(painter, box, self.card(box.node, box.role), edge, self.cards.workspace.doc.styles)

    def stroke(self, painter: QPainter, route: QPainterPath, end: Box, widest: float) -> None:
        """Draw a link, as thick as the share of play that flows through it."""
        assert self.cards
        counts = self.cards.tree.counts
        width = 1.5 + widest * math.sqrt(counts[end.node].sum() / max(counts[0].sum(), 1))
        pen = QPen(theme.colour("accent" if self.on_path(end) else "line"), width)
        if self.scale < READABLE_SCALE:
            pen.setCosmetic(True)
            pen.setWidthF(1 + self.on_path(end))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(route, pen)

    def draw_link(self, painter: QPainter, start: Box, end: Box) -> None:
        raise NotImplementedError
