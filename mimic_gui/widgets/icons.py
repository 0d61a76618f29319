"""A few icons, drawn as shapes so that they need no font and follow the theme."""

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolButton

from mimic_gui import theme
from mimic_gui.widgets.controls import bind_to_action

Stroke = list[tuple[float, float]]

SHAPES: dict[str, list[Stroke]] = {
    "back": [[(2, -4), (-2, 0), (2, 4)]],
    "forward": [[(-2, -4), (2, 0), (-2, 4)]],
    "far back": [[(4, -4), (0, 0), (4, 4)], [(-3, -4), (-3, 4)]],
    "far forward": [[(-4, -4), (0, 0), (-4, 4)], [(3, -4), (3, 4)]],
    "play": [[(-3, -4.5), (4.5, 0), (-3, 4.5), (-3, -4.5)]],
    "pause": [[(-2.5, -4), (-2.5, 4)], [(2.5, -4), (2.5, 4)]],
    "enlarge": [[(0, -4.5), (4.5, -4.5), (4.5, 0)], [(0, 4.5), (-4.5, 4.5), (-4.5, 0)]],
    "shrink": [[(1.5, -5), (1.5, -1.5), (5, -1.5)], [(-1.5, 5), (-1.5, 1.5), (-5, 1.5)]],
}


class IconButton(QToolButton):
    """Runs a menu command. `when_on` is its shape while a command that toggles is on."""

    def __init__(self, action: QAction, shape: str, when_on: str = "") -> None:
        super().__init__()
        self.command, self.shapes = action, (shape, when_on or shape)
        self.setFixedSize(QSize(22, 21))
        bind_to_action(self, action)
        action.toggled.connect(self._repaint)

    def _repaint(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(QPen(theme.colour("muted" if self.isEnabled() else "line"), 1.6))
            painter.setBrush(painter.pen().color())
            for stroke in SHAPES[self.shapes[self.command.isChecked()]]:
                draw = painter.drawPolygon if stroke[0] == stroke[-1] else painter.drawPolyline
                draw([QPointF(*point) for point in stroke])


def enlarge_button(action: QAction) -> IconButton:
    return IconButton(action, "enlarge", "shrink")
