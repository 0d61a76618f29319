"""Buttons, drop-downs, search boxes and tabs."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QHelpEvent, QIcon, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QComboBox,
    QLineEdit,
    QPushButton,
    QToolButton,
    QToolTip,
    QWidget,
)

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimic_gui.widgets.labels import set_tone
from mimic_gui.widgets.layouts import row

_PRESSING = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def shortcut_words(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


class _PressKeyFilter(QObject):
    """A button that was reached with Tab takes Space and Enter, which are otherwise the keys of commands."""

    def eventFilter(self, button: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and isinstance(button, QAbstractButton) and event.key() in _PRESSING):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            button.click()
        return True


def accept_press_keys(button: QAbstractButton) -> None:
    if not button.findChild(_PressKeyFilter):
        button.installEventFilter(_PressKeyFilter(button))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)


def bind_to_action(button: QAbstractButton, action: QAction) -> None:
    """Make a button another way to give a menu command."""
    accept_press_keys(button)
    button.setAccessibleName(action.iconText())
    button.setToolTip(action.toolTip())
    button.setEnabled(action.isEnabled())
    action.enabledChanged.connect(button.setEnabled)
    button.clicked.connect(action.trigger)


class CommandButton(QPushButton):
    """Runs a menu command, and can show its key."""

    def __init__(self, action: QAction, text: str, name: str = "", with_key: bool = False) -> None:
        super().__init__(text)
        self.key = shortcut_words(action) if with_key else ""
        self.setObjectName(name)
        bind_to_action(self, action)
        if action.isCheckable():
            self.setCheckable(True)
            action.toggled.connect(self.setChecked)
        if with_key:
            self.setFont(theme.font(13, bold=True))
            self.setStyleSheet("text-align: left; padding: 7px 28px 7px 12px;")

    def nextCheckState(self) -> None:
        """It is down when its command is on, and a click alone does not make it so."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            faint = QColor(self.palette().buttonText().color())
            faint.setAlpha(170)
            painter.setPen(faint)
            painter.setFont(theme.font(11))
            painter.drawText(self.rect().adjusted(0, 0, -11, 0), paint.RIGHT, self.key)


def link(text: str, tip: str = "", tone: str = "accent") -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(paint.tooltip(tip))
    button.setAccessibleName(tip or text)
    accept_press_keys(button)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    set_tone(button, tone)
    return button


def command_link(action: QAction, text: str, tone: str = "accent") -> QToolButton:
    button = link(text, tone=tone)
    bind_to_action(button, action)
    return button


class DropDown(QComboBox):
    """A flat combo box. Its longest entry sets the width of its list, and not its own."""

    def __init__(self, name: str, width: int = 90, height: int = 23) -> None:
        super().__init__()
        self._size = QSize(width, height)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMaxVisibleItems(24)

    def sizeHint(self) -> QSize:
        return self._size

    def minimumSizeHint(self) -> QSize:
        return self._size

    def add_titled(self, titles: Mapping[Any, str]) -> None:
        """Each key becomes its entry's data."""
        for data, title in titles.items():
            self.addItem(title, data)

    def offer(self, entries: Sequence[tuple[QIcon, str, object]], current: int) -> None:
        """Replace the entries, unless the list is open and would change under the designer's hand."""
        if not self.view().isVisible():
            self.clear()
            for entry in entries:
                self.addItem(*entry)
            self.setCurrentIndex(current)

    def event(self, event: QEvent) -> bool:
        """Space opens it, and is otherwise the key of a command. Pointing at it gives its entry in full."""
        if isinstance(event, QHelpEvent) and not self.toolTip():
            QToolTip.showText(event.globalPos(), paint.tooltip(self.currentText()), self)
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.text() == " ":
            event.accept()
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 420))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            rect = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() else "line" if self.underMouse() else "raised"))
            painter.setBrush(theme.colour("raised"))
            painter.drawRoundedRect(rect, 5, 5)
            rect.adjust(8, 0, -20, 0)
            if not (icon := self.itemIcon(self.currentIndex())).isNull():
                icon.paint(painter, int(rect.left()) - 3, (self.height() - paint.CHIP) // 2, paint.CHIP, paint.CHIP)
                rect.adjust(paint.CHIP + 2, 0, 0, 0)
            paint.draw_text(painter, rect, self.currentText(), keep_end=True)
            painter.setBrush(theme.colour("muted"))
            painter.setPen(Qt.PenStyle.NoPen)
            tip = QPointF(self.width() - 11, self.height() / 2 + 2.5)
            painter.drawPolygon([tip, tip + QPointF(-3.5, -4.5), tip + QPointF(3.5, -4.5)])


class SearchBox(QLineEdit):
    """A text box whose Enter or Down moves to the results. With none it keeps the keyboard, or typing would run
    commands.
    """

    def __init__(self, name: str, results: QWidget) -> None:
        super().__init__()
        self.results, self.has_found = results, True
        self.setAccessibleName(name)
        self.setClearButtonEnabled(True)

    def start(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.results.setFocus() if self.has_found else self.selectAll()
        else:
            super().keyPressEvent(event)


class Tabs(QWidget):
    """A row of links, of which one is chosen."""

    chosen = Signal(int)

    def __init__(self, *titles: str) -> None:
        super().__init__()
        self.buttons = [link(title, tone="muted") for title in titles]
        self._group = QButtonGroup(self)
        for place, button in enumerate(self.buttons):
            button.setCheckable(True)
            self._group.addButton(button, place)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, spacing=0))

    @property
    def current(self) -> int:
        return self._group.checkedId()

    def choose(self, place: int) -> None:
        self.buttons[place % len(self.buttons)].click()

    def choose_next(self) -> None:
        self.choose(self.current + 1)
