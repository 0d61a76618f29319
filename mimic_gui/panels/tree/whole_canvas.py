"""The whole tree, to pan, zoom and fold."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QResizeEvent, QWheelEvent

from mimic_gui import theme
from mimic_gui.panels.tree.canvas import READABLE_SCALE, TreeCanvas, rect_of
from mimic_gui.panels.tree.layout import LEVEL_WIDTH, NODE_WIDTH, Box, twin_of, whole_layout
from mimic_gui.panels.tree.presenter import TreeCards
from mimic_gui.widgets import paint
from mimica.learners.tree.axis import AxisTree

KNOB = 9
SCALES = (0.02, 2.0)


class WholeCanvas(TreeCanvas):
    """Draws every unfolded node, from left to right."""

    def __init__(self) -> None:
        super().__init__("The whole tree. Drag to pan, scroll to zoom, Up and Down to move, Z to fold")
        self.folds: dict[int, bool] = {}
        """The designer's own choices: True is unfolded. Other nodes are unfolded only on the path."""
        self._grabbed: QPointF | None = None
        self._dragged = False

    def show_cards(self, cards: TreeCards) -> None:
        earlier, self.cards = self.cards, cards
        regrown = earlier is None or earlier.tree.splits is not cards.tree.splits
        if regrown and earlier and cards.workspace.doc.is_live:
            self._carry_over(earlier)
            return
        if regrown:
            self.folds, self.scale = {}, 1.0
        if regrown or (earlier and earlier.evidence.path != cards.evidence.path):
            self._arrange()
            self.reveal_path()
        self.update()

    def _carry_over(self, earlier: TreeCards) -> None:
        """Keep the designer's folds and view when a live game retrains the tree."""
        assert self.cards
        twins = ((twin_of(node, earlier.tree, self.cards.tree), unfolded) for node, unfolded in self.folds.items())
        self.folds, self.focused = {twin: unfolded for twin, unfolded in twins if twin is not None}, None
        self._arrange()
        if self.cards.workspace.selection.following:
            self.reveal_path()

    @property
    def scale_across(self) -> float:
        """The horizontal scale. A tree too small to read keeps the view's width while it shrinks."""
        return max(self.scale, min((self.width() - 30) / max(self.plan.width, 1), READABLE_SCALE))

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
            self._bring(last, QPointF(self.width() - (last.width / 2 + 76) * self.scale, self.height() / 2))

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
        return min((self.width() - 30) / self.plan.width, (self.height() - 36) / self.plan.height, 1.0)

    def fit(self) -> None:
        self.scale = max(self._fitting_scale(), 1e-4)
        self.origin = (
            QRectF(self.rect()).center()
            - QPointF(self.plan.width * self.scale_across, self.plan.height * self.scale) / 2
        )
        self.update()

    def zoom(self, factor: float, about: QPointF) -> None:
        held = self.transform.inverted()[0].map(about)
        self.scale = min(max(self.scale * factor, min(SCALES[0], self.scale)), SCALES[1])
        self.origin += about - self.transform.map(held)
        self.update()

    def knob_of(self, box: Box) -> QPointF:
        return self.transform.map(QPointF(box.x + box.width, box.y + box.height / 2))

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
        elif event.key() == Qt.Key.Key_Z and self.focused and self.focused in self.plan.boxes:
            self.toggle(self.focused)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.scale < READABLE_SCALE:
            with QPainter(self) as painter:
                hint = "Leaves have their action's colour. Hover for a test, or scroll to zoom in and read."
                paint.draw_text(painter, QRectF(0, self.height() - 16, self.width(), 16), hint, "muted", 11)

    def draw_link(self, painter: QPainter, start: Box, end: Box) -> None:
        assert self.cards
        first, second = (
            QPointF(start.x + start.width, rect_of(start).center().y()),
            QPointF(end.x, rect_of(end).center().y()),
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
            best = tree.first[box.node] if isinstance(tree, AxisTree) else (tree.counts[box.node] * tree.boost).argmax()
            style = self.cards.workspace.doc.styles[tree.training.pairs.actions[best]]
            tone = theme.colour("accent" if self.on_path(box) else "line")
            painter.fillRect(rect_of(box), tone if tree.splits[box.node] else theme.action_colour(style.place))
            return
        super().draw_box(painter, box)
        if tree.splits[box.node]:
            knob = QRectF(box.x + box.width - KNOB, box.y + box.height / 2 - KNOB, 2 * KNOB, 2 * KNOB)
            paint.fill(painter, knob, theme.colour("line"), KNOB)
            paint.draw_text(painter, knob, "−" if self.is_unfolded(box.node) else "+", align=paint.CENTRE)
            if not self.is_unfolded(box.node):
                beside = knob.translated(2 * KNOB + 4, 0).adjusted(0, 0, 70, 0)
                paint.draw_text(painter, beside, f"{tree.leaves_under(box.node):,} rules", "muted", 11)
