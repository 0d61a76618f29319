"""A picture of any widget, as pixels or as shapes."""

import contextlib
import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QFontInfo, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QLabel, QWidget

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.export.ignored import IgnoredColumns
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write

NOT_IN_XML = rb"[\x00-\x08\x0b\x0c\x0e-\x1f]"
SHARPNESS = 2
"""So that it stays sharp on a slide."""
LEFT_OUT = "controls"
"""The name of a widget that is no part of a picture."""


@runtime_checkable
class HasLaneLabels(Protocol):
    """A plot that keeps its labels' text, and must be told to mask it."""

    def label_lanes(self) -> None: ...


@contextlib.contextmanager
def without_values_of(ignored: IgnoredColumns, widget: QWidget) -> Iterator[None]:
    """While this lasts, a picture of the widget shows no value of these columns."""
    texts = {label: label.text() for label in widget.findChildren(QLabel)}
    plots = [each for each in widget.findChildren(QGraphicsView) if isinstance(each, HasLaneLabels)]

    def relabel() -> None:
        for label, text in texts.items():
            if label.text() != (wanted := paint.shown(text)):
                label.setText(wanted)
        for plot in plots:
            plot.label_lanes()

    try:
        with paint.hiding(ignored):
            relabel()
            yield
    finally:
        relabel()


def _draw(widget: QWidget, painter: QPainter) -> None:
    painter.fillRect(widget.rect(), theme.colour("window"))
    left_out = [each for each in widget.findChildren(QWidget, LEFT_OUT) if each.isVisible()]
    for each in left_out:
        each.hide()
    widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
    for each in left_out:
        each.show()


def pixels_of(widget: QWidget) -> QImage:
    image = QImage(widget.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    with QPainter(image) as painter:
        _draw(widget, painter)
    return image


def files_of(widget: QWidget, title: str) -> dict[str, bytes]:
    """By extension. Both are taken at once, since a live game moves on while a name is chosen."""
    png, svg, shapes = QBuffer(), QBuffer(), QSvgGenerator()
    pixels_of(widget).save(png, "PNG")  # type: ignore[call-overload]
    shapes.setOutputDevice(svg)
    shapes.setTitle(title)
    shapes.setDescription("")
    shapes.setResolution(widget.logicalDpiX())
    shapes.setSize(widget.size())
    shapes.setViewBox(widget.rect())
    with QPainter(shapes) as painter:
        _draw(widget, painter)
    # Qt writes its own name for the font, which a browser does not know.
    family = f"font-family=\"'{html.escape(QFontInfo(theme.font()).family())}', sans-serif\"".encode()
    drawing = re.sub(rb'(?m)font-family="[^"<>]*"(?= font-size=)', lambda _: family, bytes(svg.data().data()))
    return {".png": bytes(png.data().data()), ".svg": re.sub(NOT_IN_XML, b" ", drawing)}


def save_picture(files: dict[str, bytes], target: Path, sources: Iterable[Path]) -> None:
    if target.suffix.lower() not in files:
        raise MimicError(f"A picture's name must end in .png or .svg, unlike {target.name}.")
    with atomic_write(target, sources) as partial:
        partial.write_bytes(files[target.suffix.lower()])
