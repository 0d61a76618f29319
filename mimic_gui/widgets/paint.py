"""Drawing that every panel shares: text, action chips and bars."""

import contextlib
import functools
import html
import math
import re
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QIcon,
    QImage,
    QPaintEngine,
    QPainter,
    QPixmap,
    QTextLayout,
    QTextOption,
)

from mimic_gui import theme
from mimica.export.ignored import IgnoredColumns
from mimica.presentation.action_styles import IDLE, ActionStyle

CHIP = 16
CHIP_GAP = 6
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_NUMBER_AND_REMARK = re.compile(r"−?\d[\d.,]* \(.*\)")
_LAST_NUMBER = re.compile(r"(?<=[^\W\d]) −?\d[\d.,]*$")


_hiding: list[IgnoredColumns] = []


@contextlib.contextmanager
def hiding(ignored: IgnoredColumns) -> Iterator[None]:
    """Leave these columns' values out of whatever is painted meanwhile, for a picture."""
    _hiding.append(ignored)
    try:
        yield
    finally:
        _hiding.pop()


def shown(text: str) -> str:
    """The text as it may be painted now."""
    return _hiding[-1].masked_text(text) if _hiding else text


def hides(feature: str) -> bool:
    return bool(_hiding) and _hiding[-1].covers(feature)


def tooltip(text: str) -> str:
    """Escape plain text for a tooltip, which Qt might otherwise take for markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def tooltip_of(text: str, tip: str, is_cut: bool) -> str:
    """The tooltip for some text. Text that is cut short can always be read there in full."""
    return tooltip(f"{text}\n{tip}" if tip and is_cut and text.strip(" ▸▾") not in tip else tip or text)


def literal(text: str) -> str:
    """Escape plain text for a button or a menu, where & marks a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


@functools.lru_cache(maxsize=8192)
def text_width(text: str, size: int = 12, bold: bool = False) -> float:
    return QFontMetricsF(theme.font(size, bold)).horizontalAdvance(text) + 1


def size_to_fit(text: str, width: float, size: int, smallest: int, bold: bool) -> int:
    return next((each for each in range(size, smallest, -1) if text_width(text, each, bold) <= width + 1), smallest)


def draw_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    tone: str = "text",
    size: int = 12,
    bold: bool = False,
    align: Qt.AlignmentFlag = LEFT,
    keep_end: bool | str = False,
) -> float:
    """One line, shortened to fit. Returns the width it took. `keep_end` is as in a `Cell`."""
    font, text = theme.font(size, bold), " ".join(shown(text).splitlines())
    if text_width(text, size, bold) > rect.width() + 1:
        text = _shortened(text, rect.width(), size, bold, keep_end)
    painter.setFont(font)
    painter.setPen(theme.colour(tone))
    painter.drawText(rect, align, text)
    return text_width(text, size, bold)


def _shortened(text: str, width: float, size: int, bold: bool, keep_end: bool | str) -> str:
    metrics = QFontMetricsF(theme.font(size, bold))
    end = keep_end if isinstance(keep_end, str) and text.endswith(keep_end) else ""
    if keep_end is True and not _NUMBER_AND_REMARK.fullmatch(text):
        short, number = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width), _LAST_NUMBER.search(text)
        # Cut in the middle, a number could lose its sign or its first digits.
        if not number or short.endswith(number[0].lstrip()):
            return short
        end = number[0]
    if (room := width - text_width(end, size, bold)) < width / 5:
        end, room = "", width
    text = metrics.elidedText(text.removesuffix(end), Qt.TextElideMode.ElideRight, room)
    # A weight that has lost its last digits would read as another.
    return re.sub(r" [^ ]*…$", " …", text) + end if end else text


def draw_wrapped(
    painter: QPainter, rect: QRectF, text: str, size: int, tone: str = "text", bold: bool = False
) -> float:
    """From the top, in smaller type if it takes that to fit. Returns the height it took."""
    text, size, height = fitted(shown(text), rect.width(), rect.height(), size, bold)
    painter.setFont(theme.font(size, bold))
    painter.setPen(theme.colour(tone))
    painter.drawText(QRectF(rect.left(), rect.top(), rect.width(), height), text, wrapping())
    return height


def wrapping(align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> QTextOption:
    """Wraps between words, and inside one that is too long for a line, as a feature's name may be."""
    option = QTextOption(align)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    return option


def wrapped_height(text: str, width: float, size: int = 12, bold: bool = False) -> int:
    layout = QTextLayout(text.replace("\n", "\N{LINE SEPARATOR}"), theme.font(size, bold))
    layout.setTextOption(wrapping())
    layout.beginLayout()
    needed = 0
    while text and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        needed += math.ceil(line.height() + max(line.leading(), 0))
    layout.endLayout()
    return needed


def cut_short(text: str) -> str:
    """Without its last tenth or so. It ends after a whole word if it can, since half a number reads as another."""
    return re.sub(r" \S{0,20}$", "", text[: len(text) * 9 // 10]) + "…"


@functools.lru_cache(maxsize=256)
def fitted(text: str, width: float, height: float, size: int, bold: bool) -> tuple[str, int, float]:
    """The text, cut short if even half the size is too large, with the size and the height that it takes."""
    text, smallest = " ".join(text.split()), max(size // 2, 11)
    while (needed := wrapped_height(text, width, size, bold)) > height and len(text) > 10:
        text, size = (text, size - 1) if size > smallest else (cut_short(text), size)
    return text, size, needed


def fill(painter: QPainter, rect: QRectF, colour: QColor, radius: float = 2) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, radius, radius)


def draw_picture(painter: QPainter, rect: QRectF, picture: QImage) -> None:
    """As large as fits, in the middle."""
    target = QRectF(rect.topLeft(), picture.size().toSizeF().scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(rect.center())
    painter.drawImage(target, picture)


def draw_glyph(painter: QPainter, rect: QRectF, style: ActionStyle) -> None:
    size = max(round(rect.height() * (0.68 if len(style.glyph) < 2 else 0.54)), 1)
    painter.setFont(theme.font(size_to_fit(style.glyph, rect.width() * 0.88, size, max(size * 3 // 4, 1), True), True))
    painter.setPen(QColor(theme.ON_ACTION))
    painter.drawText(rect, CENTRE, style.glyph)


def draw_chip(painter: QPainter, rect: QRectF, style: ActionStyle, size: int = CHIP) -> QRectF:
    """At the left of `rect`. Returns what is left for text."""
    square = QRectF(round(rect.left()), round(rect.center().y() - size / 2), size, size)
    if is_vector(painter):
        _draw_square(painter, square, style)
    else:
        painter.drawImage(square, _chip(style, max(round(size * painter.deviceTransform().m11()), 1)))
    return rect.adjusted(size + max(CHIP_GAP, size // 4), 0, 0, 0)


def is_vector(painter: QPainter) -> bool:
    """Whether the painter writes SVG, which should get shapes and not cached images."""
    return painter.paintEngine().type() == QPaintEngine.Type.SVG


def _draw_square(painter: QPainter, square: QRectF, style: ActionStyle) -> None:
    fill(painter, square, theme.action_colour(style.place), square.width() / 4.5)
    draw_glyph(painter, square, style)


@functools.lru_cache(maxsize=512)
def _chip(style: ActionStyle, pixels: int) -> QImage:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        _draw_square(painter, QRectF(image.rect()), style)
    return image


def chip_icon(style: ActionStyle) -> QIcon:
    return QIcon(QPixmap.fromImage(_chip(style, 2 * CHIP)))


def draw_mix(painter: QPainter, rect: QRectF, mix: Sequence[tuple[ActionStyle, float]]) -> None:
    x = rect.left()
    for style, share in mix:
        painter.fillRect(QRectF(x, rect.top(), share * rect.width(), rect.height()), theme.action_colour(style.place))
        x += share * rect.width()


def draw_run(painter: QPainter, rect: QRectF, style: ActionStyle) -> None:
    if rect.width() > 3:
        rect.adjust(0.5, 0, -0.5, 0)
    rect.setWidth(max(rect.width(), 1))
    if style.place == IDLE:
        rect.adjust(0, rect.height() * 0.3, 0, -rect.height() * 0.3)
    fill(painter, rect, theme.action_colour(style.place), min(3, rect.width() / 4))
    if style.place != IDLE and rect.width() >= rect.height() - 2:
        draw_glyph(painter, rect, style)
