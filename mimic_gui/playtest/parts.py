"""Pieces that several of the playtest's pages use."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QWidget

from mimic_gui.widgets.controls import accept_press_keys
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import column, framed


def button(text: str, pressed: Callable[[], object], is_primary: bool = False) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    if is_primary:
        made.setObjectName("primary")
    accept_press_keys(made)
    made.clicked.connect(lambda: pressed())
    return made


def box(title: str, *items: QWidget | QBoxLayout | None) -> QFrame:
    layout = column(*([Line(title, "muted", bold=True)] if title else []), *items)
    layout.setContentsMargins(14, 10, 14, 12)
    return framed(layout, "card")
