"""The tree's two drawings: the path taken, and the whole tree."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from mimic_gui import theme
from mimic_gui.model.tree_cards import Card, TreeCards
from mimic_gui.model.tree_layout import LEVEL_WIDTH, NODE_WIDTH, Box, Layout, Role, path_layout, whole_layout
from mimic_gui.widgets import paint
from mimic_gui.widgets.tree_card import draw_card, needed_width

MARGIN = 3
TURN = 6
"""Room at the right for the path to turn back."""
KNOB = 9
READABLE_SCALE = 0.35
SCALES = (0.02, 2.0)


def _rect(box: Box) -> QRectF:
    return QRectF(box.x, box.y, box.width, box.height)


class _Canvas(QWidget):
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

    def centre_of(self, box: Box) -> QPointF:
        return self.origin + _rect(box).center() * self.scale

    def box_at(self, position: QPointF) -> Box | None:
        point = (position - self.origin) / self.scale
        return next((box for box in self.plan.boxes if _rect(box).contains(point)), None)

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
        view = QRectF((QPointF(0, 0) - self.origin) / self.scale, self.size().toSizeF() / self.scale)
        left, top, right, bottom = view.left() - LEVEL_WIDTH, view.top() - 80, view.right(), view.bottom()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.origin)
            painter.scale(self.scale, self.scale)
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
        draw_card(painter, box, self.card(box.node, box.role), edge, self.cards.workspace.looks)

    def stroke(self, painter: QPainter, route: QPainterPath, end: Box, widest: float) -> None:
        """A link is as thick as the share of play that flows through it."""
        assert self.cards
        counts = self.cards.tree.counts
        width = 1.5 + widest * math.sqrt(counts[end.node].sum() / max(counts[0].sum(), 1))
        pen = QPen(theme.colour("accent" if self.on_path(end) else "line"), max(width, 1 / self.scale))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(route, pen)

    def draw_link(self, painter: QPainter, start: Box, end: Box) -> None:
        raise NotImplementedError


class PathCanvas(_Canvas):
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
        first, second = _rect(start), _rect(end)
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


class WholeCanvas(_Canvas):
    def __init__(self) -> None:
        super().__init__("The whole tree. Drag to pan, scroll to zoom, Up and Down to move, F to fold")
        self.folds: dict[int, bool] = {}
        """The designer's own choices: True is unfolded. Other nodes are unfolded only on the path."""
        self._grabbed: QPointF | None = None
        self._dragged = False

    def show_cards(self, cards: TreeCards) -> None:
        earlier, self.cards = self.cards, cards
        regrown = earlier is None or earlier.tree.splits is not cards.tree.splits
        if regrown:
            self.folds, self.scale = {}, 1.0
        if regrown or (earlier and earlier.evidence.path != cards.evidence.path):
            self._arrange()
            self.reveal_path()
        self.update()

    def is_unfolded(self, node: int) -> bool:
        assert self.cards
        return self.folds.get(node, node in self.cards.evidence.path)

    def _arrange(self) -> None:
        assert self.cards
        unfolded = {node for node in [*self.cards.evidence.path, *self.folds] if self.is_unfolded(node)}
        self.plan = whole_layout(self.cards.tree, unfolded)
        self.update()

    def box_of(self, node: int) -> Box | None:
        return next((box for box in self.plan.boxes if box.node == node), None)

    def _bring(self, box: Box, to: QPointF) -> None:
        self.origin += to - self.centre_of(box)
        self.update()

    def reveal_path(self) -> None:
        """Show everything if it can be read at that size, else the end of the path."""
        assert self.cards
        if self._fitting_scale() >= 0.8 * self.scale:
            self.fit()
        elif last := next(filter(None, map(self.box_of, reversed(self.cards.evidence.path))), None):
            self._bring(last, QPointF(self.width() - (last.width / 2 + 24) * self.scale, self.height() / 2))

    def reveal(self, node: int) -> None:
        assert self.cards
        self.folds |= dict.fromkeys(self.cards.tree.path_to(node), True)
        self._arrange()
        if box := self.box_of(node):
            self.focus_on(box)

    def focus_on(self, box: Box) -> None:
        super().focus_on(box)
        self._bring(box, QRectF(self.rect()).center())

    def fold_all(self, unfolded: bool) -> None:
        assert self.cards
        self.folds = dict.fromkeys(range(len(self.cards.tree)), True) if unfolded else {}
        self._arrange()
        if unfolded:
            self.fit()
        else:
            self.scale = 1.0
            self.reveal_path()

    def toggle(self, box: Box) -> None:
        """Fold or unfold a node, and keep it where it is on the screen."""
        place = self.centre_of(box)
        self.folds[box.node] = not self.is_unfolded(box.node)
        self._arrange()
        if moved := self.box_of(box.node):
            self.focused = moved
            self._bring(moved, place)

    def _fitting_scale(self) -> float:
        return min((self.width() - 30) / self.plan.width, (self.height() - 8) / self.plan.height, 1.0)

    def fit(self) -> None:
        self.scale = max(self._fitting_scale(), 1e-4)
        self.origin = QRectF(self.rect()).center() - QPointF(self.plan.width, self.plan.height) * self.scale / 2
        self.update()

    def zoom(self, factor: float, about: QPointF) -> None:
        scale = min(max(self.scale * factor, min(SCALES[0], self.scale)), SCALES[1])
        self.origin, self.scale = about - (about - self.origin) * (scale / self.scale), scale
        self.update()

    def knob_of(self, box: Box) -> QPointF:
        return self.origin + QPointF(box.x + box.width, box.y + box.height / 2) * self.scale

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.cards:
            self.reveal_path()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is None:
            super().mouseMoveEvent(event)
        elif self._dragged or (event.position() - self._grabbed).manhattanLength() > 4:
            self.origin += event.position() - self._grabbed
            self._grabbed, self._dragged = event.position(), True
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        assert self.cards
        self._grabbed = None
        if self._dragged:
            return
        for box in self.plan.boxes:
            near = (self.knob_of(box) - event.position()).manhattanLength() <= 1.6 * KNOB * self.scale
            if near and self.cards.tree.splits[box.node]:
                self.toggle(box)
                return
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(0.8 if event.key() == Qt.Key.Key_Minus else 1.25, QRectF(self.rect()).center())
        elif event.key() == Qt.Key.Key_F and self.focused and self.focused in self.plan.boxes:
            self.toggle(self.focused)
        else:
            super().keyPressEvent(event)

    def draw_link(self, painter: QPainter, start: Box, end: Box) -> None:
        assert self.cards
        first, second = (
            QPointF(start.x + start.width, _rect(start).center().y()),
            QPointF(end.x, _rect(end).center().y()),
        )
        route, bend = QPainterPath(first), first.x() + 16
        route.cubicTo(bend + 6, first.y(), bend - 6, second.y(), bend + 16, second.y())
        route.lineTo(second)
        self.stroke(painter, route, end, 5)
        if self.scale >= READABLE_SCALE:
            room = LEVEL_WIDTH - NODE_WIDTH - 28
            label = QRectF(second.x() - room - 4, second.y() + (4 if second.y() > first.y() else -20), room, 16)
            tone = "accent" if self.on_path(end) else "muted"
            paint.draw_text(painter, label, self.cards.signs(end.node), tone, 11, align=paint.RIGHT)

    def draw_box(self, painter: QPainter, box: Box) -> None:
        assert self.cards
        tree = self.cards.tree
        if self.scale < READABLE_SCALE:
            look = self.cards.workspace.looks[tree.lessons.cases.actions[tree.counts[box.node].argmax()]]
            tone = theme.colour("accent" if self.on_path(box) else "line")
            painter.fillRect(_rect(box), tone if tree.splits[box.node] else theme.action_colour(look.place))
            return
        super().draw_box(painter, box)
        if tree.splits[box.node]:
            knob = QRectF(box.x + box.width - KNOB, box.y + box.height / 2 - KNOB, 2 * KNOB, 2 * KNOB)
            paint.fill(painter, knob, theme.colour("line"), KNOB)
            paint.draw_text(painter, knob, "−" if self.is_unfolded(box.node) else "+", align=paint.CENTRE)
            if not self.is_unfolded(box.node):
                beside = knob.translated(2 * KNOB + 4, 0).adjusted(0, 0, 70, 0)
                paint.draw_text(painter, beside, f"{tree.leaves_under(box.node):,} rules", "muted", 11)
