"""Choosing a number for an axis: by dragging, typing or the arrow keys."""

import math

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from mimic_gui.widgets import gauges, paint
from mimic_gui.widgets.labels import Line, Paragraph, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column, row, stretched
from mimica.data.action_layout import Part, number_text
from mimica.data.axes import Axis
from mimica.data.number_formats import typed_number
from mimica.data.wording import rounded
from mimica.util.errors import MimicError

NUDGES = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_PageUp: 5, Qt.Key.Key_PageDown: -5}
ITS_OWN = "That is its own answer. Pick another number, or approve it."


class AxisSlider(QWidget):
    """A bar with a diamond to drag."""

    moved, released = Signal(float), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.axis: Axis | None = None
        self.numbers: dict[gauges.Marker, float | None] = {}
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def track(self) -> QRectF:
        return QRectF(7, 7, self.width() - 14, 3)

    def sizeHint(self) -> QSize:
        return QSize(150, 28)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.axis:
            self.moved.emit(gauges.number_at(self.axis, gauges.share_at(self.track, event.position())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.axis:
            with QPainter(self) as painter:
                gauges.draw_bar(painter, self.track, self.axis, self.numbers)
                for end, align in zip(gauges.ends(self.axis), (paint.LEFT, paint.RIGHT), strict=True):
                    paint.draw_text(
                        painter, QRectF(2, 15, self.width() - 4, 13), rounded(end), "muted", 10, align=align
                    )


class AmountEditor(QWidget):
    """A slider and a text box for one number."""

    changed = Signal(float)
    """A drag has ended, or a number that can be used was typed or stepped to."""
    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.slider, self.box, self.note = AxisSlider(), QLineEdit(), Paragraph(tone="warn", size=11)
        self.number, self._is_dragging = 0.0, False
        self.box.setFixedWidth(64)
        self.box.setAlignment(paint.RIGHT)
        self.box.setToolTip("Type a number, or step with ↑ and ↓")
        self.box.installEventFilter(self)
        self.note.hide()
        self.setLayout(column(stretched(row(self.slider, self.box), 1), self.note, spacing=0))
        self.slider.moved.connect(self._drag)
        self.slider.released.connect(self._commit)
        self.box.textEdited.connect(lambda: self._commit(quietly=True))

    def show_number(self, part: Part, number: float, own: float | None = None, done: float | None = None) -> None:
        """`own` is the companion's answer, which cannot be chosen, and `done` what the player did."""
        self.slider.axis, self.slider.numbers = part.axis, self.slider.numbers | {"dot": own, "ring": done}
        self.box.setAccessibleName(part.title)
        if not self._is_dragging and (number != self.number or not self.box.text()):
            self.note.hide()
            self._set(number)
            self.number = number

    def hideEvent(self, event: QHideEvent) -> None:
        """Forget what was typed and refused."""
        self.note.hide()
        self._set(self.number)

    def _set(self, number: float) -> None:
        self.box.setText(number_text(number))
        self.box.selectAll()
        self._mark(number)

    def _mark(self, number: float) -> None:
        self.slider.numbers["diamond"] = number
        self.slider.update()

    def _drag(self, number: float) -> None:
        self._is_dragging = True
        self._set(number)

    def _commit(self, quietly: bool = False) -> bool:
        """Take what is in the box, or say why not. Half a number is no fault while it is being typed."""
        self._is_dragging = False
        try:
            number = typed_number(self.box.text().replace("−", "-")) + 0.0
            if not math.isfinite(number):
                raise MimicError("Type an ordinary number, such as 0.5.")
            self._mark(number)
            if number == self.slider.numbers.get("dot"):
                raise MimicError(ITS_OWN)
        except MimicError as error:
            show_if_any(self.note, "" if quietly else str(error))
            return False
        self.note.hide()
        if number != self.number:
            self.number = number
            self.changed.emit(number)
        return True

    def enter(self) -> None:
        if self._commit():
            self.entered.emit()

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.slider.axis):
            return False
        if (key := Qt.Key(event.key())) in NUDGES:
            self._set(gauges.stepped(self.slider.axis, self.slider.numbers["diamond"] or 0.0, NUDGES[key]))
            self._commit(quietly=True)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.enter()
        return key in (*NUDGES, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class AmountPopup(QMenu):
    """Asks for the number that an axis should have instead. It starts at the player's."""

    chosen = Signal(float)

    def __init__(self, under: QWidget, part: Part, own: float | None, done: float | None) -> None:
        super().__init__(under.window())
        assert part.axis
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._under, self.editor, preview = under, AmountEditor(), QPushButton("Preview  Enter")
        self.editor.show_number(part, part.axis.rounded(done) if done is not None else own or 0.0, own, done)
        preview.setObjectName("primary")
        preview.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        key = [f"{sign} {rounded(n)}" for sign, n in (("● its answer", own), ("○ recorded", done)) if n is not None]
        foot = row(Line("    ".join(key), "muted", 11), STRETCH, preview)
        layout = column(Line(f"{part.title} instead: drag, type, or use ↑ ↓", bold=True), self.editor, foot)
        layout.setContentsMargins(8, 6, 8, 6)
        self.setLayout(layout)
        self.setFixedWidth(380)
        preview.clicked.connect(self.editor.enter)
        self.editor.entered.connect(self._choose)

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def pop_up(self) -> None:
        self.popup(self._under.mapToGlobal(self._under.rect().bottomRight()) - QPoint(self.width(), 0))
        self.editor.box.setFocus()

    def _choose(self) -> None:
        self.close()
        self.chosen.emit(self.editor.number)
