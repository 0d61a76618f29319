"""Where the keyboard is, and where Tab takes it."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QCheckBox,
    QDockWidget,
    QLayout,
    QMainWindow,
    QRadioButton,
    QTabBar,
    QWidget,
)

from mimic_gui import theme
from mimic_gui.widgets.pictures import LEFT_OUT


class FocusableCanvas(QWidget):
    """A custom-drawn widget that takes the keyboard, and so needs a focus ring."""


RINGED = (QAbstractScrollArea, QTabBar, QCheckBox, QRadioButton, FocusableCanvas)
"""The others draw their own focus."""
CHILDREN = Qt.FindChildOption.FindDirectChildrenOnly


class Ring(QWidget):
    """A focus ring, which lies over a widget for as long as that has the keyboard."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setObjectName(LEFT_OUT)
        self.setGeometry(owner.rect())
        owner.installEventFilter(self)

    def eventFilter(self, owner: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(owner, QWidget):
            self.setGeometry(owner.rect())
        elif event.type() == QEvent.Type.FocusOut:
            owner.removeEventFilter(self)
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent"), 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)


def ring_focus(widget: QWidget | None) -> None:
    """Ring a widget that got the focus from the keyboard, and not from a click."""
    if isinstance(widget, RINGED) and not (QApplication.mouseButtons() or QApplication.activePopupWidget()):
        Ring(widget).show()


def stops(widget: QWidget) -> Iterator[QWidget]:
    """What Tab can reach, in reading order. Qt goes by the order of making, and stops on tabs that are behind."""
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
    for child in _in_reading_order(widget):
        yield from stops(child)


def _in_reading_order(widget: QWidget) -> list[QWidget]:
    children = widget.findChildren(QWidget, options=CHILDREN)
    children = [each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()]
    if isinstance(widget, QMainWindow | QDockWidget):
        # A tab that is behind another is parked outside. One that runs along the foot is read last.
        return sorted(
            (each for each in children if widget.rect().intersects(each.geometry())),
            key=lambda each: (each.y() > 0 and each.width() == widget.width(), each.x(), each.y()),
        )
    laid_out = list(_laid_out(widget.layout()))
    return sorted(children, key=lambda each: laid_out.index(each) if each in laid_out else len(laid_out))


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count())) if layout else ()):
        yield from [widget] if (widget := item.widget()) else _laid_out(item.layout())


def step_focus(among: list[QWidget], direction: int) -> QWidget | None:
    """The one after that which holds the keyboard, or before it."""
    focused = QApplication.focusWidget()
    framed = [place for place, each in enumerate(among) if focused and (each is focused or each.isAncestorOf(focused))]
    place = framed[-1] + direction if framed else min(direction, 0)
    return among[place % len(among)] if among else None


def step_down(page: QWidget, start: QWidget, direction: int) -> None:
    """To what is nearest in the next row down, or up."""

    def distance(other: QWidget) -> tuple[int, int]:
        across, down = (other.mapTo(page, QPoint()) - start.mapTo(page, QPoint())).toTuple()
        return down * direction, abs(across)

    if beyond := [each for each in stops(page) if distance(each)[0] > 0]:
        min(beyond, key=distance).setFocus(Qt.FocusReason.TabFocusReason)
