"""Rows, columns and the frames that hold them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from mimic_gui.widgets.labels import Line, Paragraph

GAP = 7
"""Between cards."""
STRETCH = None
"""Stands for springy space in `row` and `column`."""


def row(*items: QWidget | QBoxLayout | None, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: QWidget | QBoxLayout | None, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def _filled(layout: QBoxLayout, items: Sequence[QWidget | QBoxLayout | None], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    return layout


def framed(layout: QLayout, name: str = "clear") -> QFrame:
    """Put a layout in a frame, which `name` selects in the style sheet."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def stretched(layout: QBoxLayout, *shares: int) -> QBoxLayout:
    """Set the stretch factor of each of a layout's items."""
    for place, share in enumerate(shares):
        layout.setStretch(place, share)
    return layout


def card(title: str, hint: str | QWidget, *body: QWidget | QBoxLayout) -> QFrame:
    layout = column(
        Line(title, "muted", bold=True),
        Paragraph(hint, "muted", 11) if isinstance(hint, str) else hint,
        *body,
        spacing=3,
    )
    layout.setContentsMargins(11, 8, 9, 7)
    layout.setStretch(2, 1)
    frame = framed(layout, "card")
    frame.setWindowTitle(title)
    return frame


def divider() -> QFrame:
    line = framed(row(), "divider")
    line.setFixedHeight(1)
    return line


def centred(widget: QWidget) -> QBoxLayout:
    """A layout with the widget a little above its middle."""
    return stretched(column(STRETCH, row(STRETCH, widget, STRETCH), STRETCH), 2, 0, 3)


def scrolling(widget: QWidget | None = None) -> QScrollArea:
    """A vertical scroll area that Tab skips."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.viewport().setObjectName("clear")
    if widget:
        area.setWidget(widget)
    return area
