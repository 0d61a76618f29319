"""Labels that keep users' text as text."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy, QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.presentation.action_styles import ActionStyle


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().polish(widget)
        widget.update()


def show_if_any(widget: QLabel | QAbstractButton, text: str) -> None:
    """Set a widget's text, and hide it while that is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


class Paragraph(QLabel):
    """A word-wrapped label of plain text."""

    def __init__(self, text: str = "", tone: str = "text", size: int = 12, bold: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(True)
        self.setFont(theme.font(size, bold))
        set_tone(self, tone)

    def set_text(self, text: str, tone: str) -> None:
        self.setText(text)
        set_tone(self, tone)


class Line(QWidget):
    """One line of text, perhaps after an action's chip. It shortens itself and never widens a panel."""

    def __init__(self, text: str = "", tone: str = "text", size: int = 12, bold: bool = False) -> None:
        super().__init__()
        self.text, self.tone, self.pixels, self.bold = "", tone, size, bold
        self.chip: ActionStyle | None = None
        self.smallest = size
        """It uses type down to this size before it shortens itself."""
        self.keeps_end = False
        """It is shortened in the middle, as an action's name always is, since names often differ only at the end."""
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.set_text(text)

    def set_text(self, text: str, tone: str | None = None, style: ActionStyle | None = None, tip: str = "") -> None:
        self._tip = tip
        if (text, tone or self.tone, style) != (self.text, self.tone, self.chip):
            self.text, self.tone, self.chip = text, tone or self.tone, style
            self.setAccessibleName(text)
            self.updateGeometry()
            self.update()
        self._update_tooltip()

    def _update_tooltip(self) -> None:
        self.setToolTip(paint.tooltip_of(self.text, self._tip, self._full_width() > self.width() + 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_tooltip()

    def _full_width(self) -> int:
        chip = self.pixels + 4 + paint.CHIP_GAP if self.chip else 0
        return int(paint.text_width(self.text, self.pixels, self.bold)) + chip + 1

    def sizeHint(self) -> QSize:
        return QSize(min(self._full_width(), self.maximumWidth()), self.pixels + 7)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.pixels + 7)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            rect = QRectF(self.rect())
            rect = paint.draw_chip(painter, rect, self.chip, self.pixels + 4) if self.chip else rect
            # A letter and an ellipsis would say less than the chip does.
            if not self.chip or rect.width() + 1 >= min(paint.text_width(self.text, self.pixels, self.bold), 48):
                size = paint.size_to_fit(self.text, rect.width(), self.pixels, self.smallest, self.bold)
                keep_end = self.keeps_end or bool(self.chip)
                paint.draw_text(painter, rect, self.text, self.tone, size, self.bold, keep_end=keep_end)


class Sentence(QWidget):
    """Text in a box of fixed height, so that nothing jumps during playback. Long text gets smaller type."""

    SIZES = (14, 13, 12, 11)
    FLAGS = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter

    def __init__(self) -> None:
        super().__init__()
        self.text, self.tone = "", "text"
        self.setFixedHeight(42)

    def set_text(self, text: str, footnote: str, tone: str = "text") -> None:
        self.text, self.tone = text, tone
        self.setToolTip(paint.tooltip(f"{text}\n\n{footnote}".strip()))
        self.setAccessibleName(text)
        self.update()

    def _fits(self, text: str, size: int) -> bool:
        needed = QFontMetrics(theme.font(size)).boundingRect(QRect(0, 0, self.width(), 0), self.FLAGS, text)
        return needed.height() <= self.height()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = paint.shown(self.text)
        size = next((size for size in self.SIZES if self._fits(text, size)), self.SIZES[-1])
        while len(text) > 10 and not self._fits(text, size):
            text = paint.cut_short(text)
        with QPainter(self) as painter:
            painter.setFont(theme.font(size))
            painter.setPen(theme.colour(self.tone))
            painter.drawText(self.rect(), self.FLAGS, text)
