"""The key to the actions' colours and glyphs."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mimic_gui.presenters.part_lanes import Role
from mimic_gui.widgets import paint
from mimic_gui.widgets.tracks import draw_key
from mimica.presentation.action_styles import ActionStyle

GAP = 12


class Legend(QWidget):
    """The actions' chips and names, as many as fit. The tooltip has them all."""

    def __init__(self) -> None:
        super().__init__()
        self.styles: list[ActionStyle] = []
        self.key: Sequence[tuple[Role, str]] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_styles(self, styles: list[ActionStyle], key: Sequence[tuple[Role, str]] = ()) -> None:
        """`key` names the tracks of the parts' lanes, and comes first."""
        self.styles, self.key = styles, key
        self.setToolTip(paint.tooltip("\n".join(f"{style.glyph}  {style.label}" for style in styles[:50])))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_legend(painter, draw_key(painter, QRectF(self.rect()), self.key, 11), self.styles, 11)


def draw_legend(painter: QPainter, rect: QRectF, styles: Sequence[ActionStyle], size: int) -> None:
    for place, style in enumerate(styles):
        width = paint.CHIP + paint.CHIP_GAP + min(paint.text_width(style.label, size), 13 * size)
        rest = len(styles) - place
        if width + (70 if rest > 1 else 0) > rect.width():
            paint.draw_text(painter, rect, f"+{rest} more", "muted", size)
            return
        beside = paint.draw_chip(painter, QRectF(rect.left(), rect.top(), width, rect.height()), style)
        paint.draw_text(painter, beside, style.label, "muted", size, keep_end=True)
        rect = rect.adjusted(width + GAP, 0, 0, 0)
