"""A page of questions, each with a row of answers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from mimic_gui import theme
from mimic_gui.playtest.parts import button
from mimic_gui.widgets import paint
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, scrolling, stretched

Options = Mapping[int | None, str]
"""The last is None, for no answer."""


class Question(QWidget):
    """One statement or vote, and its row of answers."""

    picked = Signal(object)
    focused = Signal()

    def __init__(self, text: str, options: Options) -> None:
        super().__init__()
        self.buttons = {value: QPushButton(paint.literal(words)) for value, words in options.items()}
        self.is_answered, self._text = False, text
        for value, each in self.buttons.items():
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            each.clicked.connect(partial(self._pick, value))
        self.setStyleSheet("QPushButton:checked { background: #35589a; color: white; }")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(text)
        self.setAccessibleDescription(", ".join(f"{key}: {words}" for key, words in enumerate(options.values(), 1)))
        layout = stretched(row(Paragraph(text, size=14), *self.buttons.values(), spacing=4), 1)
        layout.insertSpacing(len(options), 14)
        layout.setContentsMargins(14, 7, 8, 7)
        self.setLayout(layout)

    def _pick(self, value: int | None, *unused: object) -> None:
        """An answer is shown only once it is stored, so the click's own effect is taken back."""
        self.buttons[value].toggle()
        self.picked.emit(value)

    def show_answer(self, chosen: int | None) -> None:
        self.is_answered = True
        self.setAccessibleName(f"{self._text} {self.buttons[chosen].text()}")
        for value, each in self.buttons.items():
            each.setChecked(value == chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        buttons, key = list(self.buttons.values()), event.key()
        if 0 <= (place := key - Qt.Key.Key_1) < len(buttons):
            if not event.isAutoRepeat():
                buttons[place].click()
                self.focusNextChild()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            step = 1 if key == Qt.Key.Key_Right else -1
            now = next((at for at, each in enumerate(buttons) if each.isChecked()), None)
            buttons[0 if now is None else min(max(now + step, 0), len(buttons) - 1)].click()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(key == Qt.Key.Key_Down)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.focused.emit()
        super().focusInEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() else "panel"))
            painter.setBrush(theme.colour("panel"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)


class Form(QWidget):
    """A list of questions."""

    def __init__(
        self,
        heading: str,
        texts: Sequence[str],
        options: Options,
        given: Mapping[int, int | None],
        store: Callable[[int, int | None], bool],
        done: Callable[[], object],
    ) -> None:
        super().__init__()
        self.questions, self._store = [Question(text, options) for text in texts], store
        self._area, self._left = scrolling(), Line(tone="muted")
        self.onward = button("Continue", done, True)
        for place, question in enumerate(self.questions):
            if place in given:
                question.show_answer(given[place])
            question.picked.connect(partial(self._answer, place))
            question.focused.connect(partial(self._area.ensureWidgetVisible, question, 0, 40))
        self._area.setWidget(framed(column(*self.questions, STRETCH, spacing=4)))
        keys = Line(f"Click an answer, or press Tab and then 1 to {len(options)}. Each is saved at once.", "muted")
        foot = row(STRETCH, self._left, self.onward, spacing=12)
        self.setLayout(column(Line(heading, size=22, bold=True), keys, self._area, foot, spacing=8))
        self._count()

    def _answer(self, place: int, value: int | None) -> None:
        if self._store(place, value):
            self.questions[place].show_answer(value)
            self._count()

    def _count(self) -> None:
        left = sum(not each.is_answered for each in self.questions)
        self._left.set_text(f"{left} still to answer" if left else "")
        self.onward.setEnabled(not left)
