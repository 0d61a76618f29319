"""Drawing a moment, or a comparison, in large type."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from mimic_gui import theme
from mimic_gui.widgets import paint
from mimica.data.wording import count
from mimica.presentation.action_styles import ActionStyle
from mimica.presentation.comparison import Comparison
from mimica.presentation.slide_content import ReasonPath, ReasonStep, SlideContent

Styles = Mapping[str, ActionStyle]
PATH_HEIGHT, PATH_TITLE, ARROW, PADDING = 74, 22, 26, 10
SWITCH = 42
STEP_SIZES = range(18, 12, -1)


def _line(rect: QRectF, height: float) -> QRectF:
    """Takes a line off the top of `rect`."""
    line = QRectF(rect.left(), rect.top(), rect.width(), height)
    rect.setTop(rect.top() + height)
    return line


def draw_action(painter: QPainter, rect: QRectF, action: str | None, styles: Styles, size: int) -> None:
    if action is None:
        paint.draw_text(painter, rect, "No answer", "warn", size, True)
        return
    rest, label = paint.draw_chip(painter, rect, styles[action], size + 4), styles[action].label
    paint.draw_text(
        painter, rest, label, "text", paint.size_to_fit(label, rest.width(), size, max(size // 2, 11), True), True
    )


def draw_moment(painter: QPainter, rect: QRectF, content: SlideContent, styles: Styles) -> None:
    rect = QRectF(rect)
    _line(
        rect,
        paint.draw_wrapped(painter, QRectF(rect.left(), rect.top(), rect.width(), 54), content.heading, 21, "muted"),
    )
    draw_action(painter, _line(rect, 84), content.action, styles, 54)
    foot = 32 * bool(content.beside)
    _line(rect, paint.draw_wrapped(painter, rect.adjusted(0, 0, 0, -foot), content.sentence, 29) + 8)
    paint.draw_text(painter, _line(rect, 24), content.beside, "muted", 19)


def draw_side(
    painter: QPainter, rect: QRectF, title: str, action: str | None, why: str, styles: Styles, size: int
) -> None:
    """One companion's answer in a comparison."""
    rect = QRectF(rect)
    paint.draw_text(painter, _line(rect, 1.5 * size), title, "muted", size)
    draw_action(painter, _line(rect, 2.4 * size), action, styles, round(1.5 * size))
    paint.draw_wrapped(painter, rect, why, size)


def draw_switches(painter: QPainter, rect: QRectF, result: Comparison, styles: Styles) -> None:
    rect, fit = QRectF(rect), max(int(rect.height() // SWITCH), 1)
    shown = result.switches if len(result.switches) <= fit else result.switches[: fit - 1]
    names = min(rect.width() * 0.34, max((_action_width(a, styles, 23) for pair, _ in shown for a in pair), default=0))
    for (before, after), times in shown:
        line = _line(rect, SWITCH)
        draw_action(painter, QRectF(line.left(), line.top(), names, SWITCH), before, styles, 23)
        paint.draw_text(
            painter, QRectF(line.left() + names, line.top(), 44, SWITCH), "→", "muted", 23, align=paint.CENTRE
        )
        draw_action(painter, QRectF(line.left() + names + 44, line.top(), names, SWITCH), after, styles, 23)
        line.adjust(2 * names + 60, 0, 0, 0)
        length = (line.width() - paint.text_width(f"{shown[0][1]:,}", 23) - 10) * times / shown[0][1]
        paint.fill(painter, QRectF(line.left(), line.top() + 13, max(length, 2), 16), theme.colour("accent"), 3)
        paint.draw_text(painter, line.adjusted(length + 10, 0, 0, 0), f"{times:,}", "muted", 23)
    if rest := sum(times for _, times in result.switches[len(shown) :]):
        paint.draw_text(painter, _line(rect, SWITCH), f"and {count(rest, 'other')}", "muted", 23)


def _action_width(action: str | None, styles: Styles, size: int) -> float:
    return paint.text_width("No answer" if action is None else styles[action].label, size, True) + 1.3 * size + 8


def _step_width(step: ReasonStep, size: int) -> float:
    return max(paint.text_width(step.words, size), paint.text_width(step.here, size - 3)) + 2 * PADDING


def _fitting(path: ReasonPath, styles: Styles, width: float) -> tuple[Sequence[ReasonStep], int]:
    """In the largest type that leaves room for every step. Failing that, the last ones are counted."""
    for kept in range(len(path.steps), 0, -1):
        rest = len(path.steps) - kept
        steps = [*path.steps[:kept], *[ReasonStep(f"and {rest:,} more")] * bool(rest)]
        for size in STEP_SIZES:
            end = min(_action_width(path.action, styles, size) + 2 * PADDING, width / 3)
            if sum(_step_width(step, size) + ARROW for step in steps) + end <= width:
                return steps, size
    return steps, STEP_SIZES[-1]


def draw_path(painter: QPainter, rect: QRectF, path: ReasonPath, styles: Styles) -> None:
    rect, (steps, size) = QRectF(rect), _fitting(path, styles, rect.width())
    title = path.title if path.is_followed else f"{path.title}, which is overruled here"
    paint.draw_text(painter, _line(rect, PATH_TITLE), title, "muted", 15)
    line, tone = _line(rect, PATH_HEIGHT - PATH_TITLE - 6), "text" if path.is_followed else "muted"

    def card(width: float) -> QRectF:
        box = QRectF(line.left() + 1, line.top(), width, line.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        style = Qt.PenStyle.SolidLine if path.is_followed else Qt.PenStyle.DashLine
        painter.setPen(QPen(theme.colour("accent" if path.is_followed else "neutral"), 1.5, style))
        painter.setBrush(theme.colour("raised"))
        painter.drawRoundedRect(box, 7, 7)
        line.setLeft(box.right())
        return box.adjusted(PADDING, 2, 1 - PADDING, -2)

    for step in steps:
        inside = card(min(_step_width(step, size), max(line.width() * 0.75, 0)))
        paint.draw_text(painter, _line(inside, inside.height() * (0.56 if step.here else 1)), step.words, tone, size)
        paint.draw_text(painter, inside, step.here, "muted", size - 3)
        arrow = QRectF(line.left(), line.top(), ARROW - 1, line.height())
        paint.draw_text(painter, arrow, "→", "muted", size, align=paint.CENTRE)
        line.setLeft(arrow.right())
    end = min(_action_width(path.action, styles, size) + 2 * PADDING, line.width() - 2)
    draw_action(painter, card(end), path.action, styles, size)
