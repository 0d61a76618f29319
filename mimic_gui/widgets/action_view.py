"""A whole action at a glance: sticks, bars, lit buttons and choices, each beside what was really done."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from mimic_gui import theme
from mimic_gui.widgets import gauges, paint
from mimic_gui.widgets.scaled import ScaledWidget
from mimica.data.action_layout import ON, Part, Setting
from mimica.data.action_shape import PartKind
from mimica.data.wording import rounded
from mimica.presentation.parts import PartAnswer

HEIGHT, LINE, GAP = 46, 22, 6
WIDEST, NARROWEST_BAR, NARROWEST_UPRIGHT, KEY_WIDTH = 150, 74, 22, 84
PILL_HEIGHTS = {2: LINE, 3: 15}
"""By how many pills there are to a column."""
DRAG_FROM = 4


class Spot(NamedTuple):
    """Where one part is drawn."""

    answer: PartAnswer
    box: QRectF
    """A click in it picks the part."""
    track: QRectF | None = None
    """For an axis: where its values lie."""
    pad: QRectF | None = None
    """The stick that it is one way of."""


def _number(setting: Setting | None) -> float | None:
    return setting.number if setting else None


def _words(part: Part, setting: Setting | None) -> str:
    if setting is None:
        return "–"
    if part.kind is PartKind.BUTTON:
        return "pressed" if setting.value == ON else "not pressed"
    return rounded(setting.number) if part.axis else setting.value or "absent"


def _axis_width(part: Part) -> float:
    """With room for its name and its number."""
    return min(paint.text_width(part.title) + 82, WIDEST)


class ActionView(ScaledWidget):
    """A click picks a part, and a drag along an axis asks for another number."""

    picked, drag_began, dragged = Signal(str), Signal(), Signal(str, float)

    def __init__(self) -> None:
        super().__init__()
        self.answers: Sequence[PartAnswer] = ()
        self.spots: list[Spot] = []
        self._sticks: Sequence[tuple[Part, Part]] = ()
        self._picked, self._done_by = "", ""
        self._wanted: Setting | None = None
        self._pressed: tuple[Spot, QPointF] | None = None
        self._dragged_to: float | None = None
        self.setMouseTracking(True)

    def show_action(
        self,
        answers: Sequence[PartAnswer],
        sticks: Sequence[tuple[Part, Part]],
        picked: str,
        done_by: str,
        wanted: Setting | None,
    ) -> None:
        """`done_by` names whose the rings are, and `wanted` is what a draft asks for."""
        self.answers, self._sticks, self._picked, self._done_by, self._wanted = answers, sticks, picked, done_by, wanted
        self.setAccessibleName(", ".join(f"{each.part.title} {_words(each.part, each.own)}" for each in answers))
        self._arrange()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Sticks and bars side by side, then the rest in columns.

        To keep their names, the rest go three high, and then the bars stand upright.
        """
        by_part, paired = {each.part.name: each for each in self.answers}, {p.name for s in self._sticks for p in s}
        axes = [each for each in self.answers if each.part.axis]
        rest = [each for each in self.answers if not each.part.axis]
        labels = [max(map(_axis_width, stick)) for stick in self._sticks]
        bars = [each for each in axes if each.part.name not in paired]
        room, x, self.spots = self.area.width() - KEY_WIDTH, 0.0, []
        for_sticks, upright = sum(labels) + len(labels) * (HEIGHT + 2 * GAP), len(axes) * NARROWEST_UPRIGHT
        lying = for_sticks + len(bars) * (NARROWEST_BAR + GAP)
        named = for_sticks + len(bars) * (max((_axis_width(each.part) for each in bars), default=0) + GAP)
        for needed, high in itertools.product((named, lying, upright), PILL_HEIGHTS if len(rest) > 2 else [2]):
            columns = [rest[first : first + high] for first in range(0, len(rest), high)]
            widths = [min(max(map(self._pill_width, each)), WIDEST) + GAP for each in columns]
            if needed + sum(widths) <= room:
                break
        spare = max(room - sum(widths), min(upright, room / 2))
        if spare >= lying:
            for stick, width in zip(self._sticks, labels, strict=True):
                pad = QRectF(x, 0, HEIGHT, HEIGHT)
                inner = pad.adjusted(7, 7, -7, -7)
                tracks = (
                    QRectF(inner.left(), pad.center().y(), inner.width(), 0),
                    QRectF(pad.center().x(), 7, 0, inner.height()),
                )
                for place, (part, track) in enumerate(zip(stick, tracks, strict=True)):
                    box = QRectF(pad.right() + GAP, place * (HEIGHT - LINE), width, LINE)
                    self.spots.append(Spot(by_part[part.name], box, track, pad))
                x += HEIGHT + width + 2 * GAP
            widest = WIDEST * (1 if len(bars) > 1 else 2)
            for each in bars:
                box = QRectF(x, 0, min((spare - for_sticks) / len(bars) - GAP, widest), HEIGHT)
                self.spots.append(Spot(each, box, QRectF(x + 10, 32, box.width() - 20, 3)))
                x = box.right() + GAP
        else:
            for each in axes:
                box = QRectF(x, 0, min(spare / len(axes), NARROWEST_BAR), HEIGHT)
                self.spots.append(Spot(each, box, QRectF(box.center().x() - 1.5, 6, 3, HEIGHT - 22)))
                x = box.right()
        scale, line = min((room - x) / max(sum(widths), 1), 1), PILL_HEIGHTS[high]
        for own, width in zip(columns, widths, strict=True):
            for place, each in enumerate(own):
                top = place * (HEIGHT - line) / (high - 1)
                self.spots.append(Spot(each, QRectF(x, top, max(width * scale - GAP, 8), line)))
            x += width * scale

    @staticmethod
    def _pill_width(answer: PartAnswer) -> float:
        """It holds still from moment to moment, so a choice has room for its longest value."""
        part = answer.part
        value = 0 if part.kind is PartKind.BUTTON else max(map(paint.text_width, part.values[:20]), default=0) + 8
        return paint.text_width(part.title) + value + 32

    def spot_at(self, point: QPointF) -> Spot | None:
        """On a stick's pad, that is the picked one of its axes, or else the first."""
        on_pad = (each for each in self.spots if each.pad and each.pad.contains(point))
        picked_first = sorted(on_pad, key=lambda each: each.answer.part.name != self._picked)
        return next(iter(picked_first or [each for each in self.spots if each.box.contains(point)]), None)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        lines = []
        if spot := self.spot_at(QPointF(event.pos()) / self.zoom):
            part, own, done = spot.answer
            lines = [part.title, f"Companion: {_words(part, own)}"]
            lines += [f"{self._done_by.capitalize()}: {_words(part, done)}"] * bool(self._done_by)
            lines += ["", "Click for its reasons." + " Drag to say what it should be." * bool(part.axis)]
        QToolTip.showText(event.globalPos(), paint.tooltip("\n".join(lines)), self)
        return True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position() / self.zoom
        if event.button() == Qt.MouseButton.LeftButton and (spot := self.spot_at(point)):
            can_drag = spot.track is not None and (spot.pad is None or spot.pad.contains(point))
            self._pressed = (spot, point) if can_drag else None
            self.picked.emit(spot.answer.part.name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position() / self.zoom
        if self._pressed is None:
            self.setCursor(Qt.CursorShape.PointingHandCursor if self.spot_at(point) else Qt.CursorShape.ArrowCursor)
            return
        spot, start = self._pressed
        if self._dragged_to is None:
            if (moved := point - start).manhattanLength() < DRAG_FROM:
                return
            # On a stick, the way that the drag sets off says which axis is meant.
            if both := [each for each in self.spots if spot.pad and each.pad == spot.pad]:
                spot = both[abs(moved.y()) > abs(moved.x())]
                self._pressed = spot, start
                self.picked.emit(spot.answer.part.name)
            self.drag_began.emit()
        assert spot.answer.part.axis and spot.track is not None
        self._dragged_to = gauges.number_at(spot.answer.part.axis, gauges.share_at(spot.track, point))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, number, self._pressed, self._dragged_to = self._pressed, self._dragged_to, None, None
        if pressed and number is not None:
            self.dragged.emit(pressed[0].answer.part.name, number)
        self.update()

    def _numbers(self, answer: PartAnswer) -> dict[gauges.Marker, float | None]:
        name = answer.part.name
        wanted = _number(self._wanted) if self._wanted and self._wanted.part.name == name else None
        if self._pressed and self._dragged_to is not None and self._pressed[0].answer.part.name == name:
            wanted = self._dragged_to
        return {"dot": _number(answer.own), "ring": _number(answer.done), "diamond": wanted}

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            for place, spot in enumerate(self.spots):
                is_picked = spot.answer.part.name == self._picked
                is_lit = spot.answer.part.kind is PartKind.BUTTON and spot.answer.own and spot.answer.own.value == ON
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.colour("accent"), 1.2) if is_picked else Qt.PenStyle.NoPen)
                painter.setBrush(
                    theme.colour("selected" if is_lit else "panel" if spot.track is not None else "raised")
                )
                painter.drawRoundedRect(spot.box.adjusted(0.6, 0.6, -0.6, -0.6), 5, 5)
                if spot.track is None:
                    self._draw_pill(painter, spot, bool(is_lit))
                else:
                    self._draw_axis(painter, spot, is_picked)
                if spot.pad and place and self.spots[place - 1].pad == spot.pad:
                    self._draw_stick(painter, self.spots[place - 1], spot)
            self._draw_key(painter)

    def _draw_axis(self, painter: QPainter, spot: Spot, is_picked: bool) -> None:
        part, numbers, tone = spot.answer.part, self._numbers(spot.answer), "text" if is_picked else "muted"
        assert part.axis and spot.track is not None
        if spot.pad is None:
            gauges.draw_bar(painter, spot.track, part.axis, numbers)
        if spot.pad is None and spot.track.height() > spot.track.width():
            foot = QRectF(spot.box.left(), HEIGHT - 14, spot.box.width(), 13)
            fits = paint.text_width(part.title, 10) <= foot.width()
            name = part.title if fits else re.split(r"[\W_]+", part.title)[-1] or part.title
            paint.draw_text(painter, foot, name, tone, 10, is_picked, paint.CENTRE)
            return
        line, wanted = QRectF(spot.box.left() + 6, spot.box.top(), spot.box.width() - 12, LINE), numbers["diamond"]
        value = _words(part, spot.answer.own) if wanted is None else f"→ {rounded(wanted)}"
        taken = paint.draw_text(painter, line, value, "text" if wanted is None else "warn", 12, True, paint.RIGHT)
        paint.draw_text(painter, line.adjusted(0, 0, -taken - 3, 0), part.title, tone, keep_end=True)

    def _draw_stick(self, painter: QPainter, across: Spot, up: Spot) -> None:
        assert across.pad and across.track is not None and up.track is not None
        paint.fill(painter, across.pad, theme.colour("window"), 10)

        def point(x: float, y: float) -> QPointF:
            assert across.track is not None and up.track is not None and across.answer.part.axis and up.answer.part.axis
            return QPointF(
                gauges.point_on(across.track, gauges.share_of(across.answer.part.axis, x)).x(),
                gauges.point_on(up.track, gauges.share_of(up.answer.part.axis, y)).y(),
            )

        rest, xs, ys = point(0, 0), self._numbers(across.answer), self._numbers(up.answer)
        painter.fillRect(QRectF(across.pad.left() + 3, rest.y() - 0.5, HEIGHT - 6, 1), theme.colour("line"))
        painter.fillRect(QRectF(rest.x() - 0.5, 3, 1, HEIGHT - 6), theme.colour("line"))
        if xs["diamond"] is not None or ys["diamond"] is not None:
            for each in (xs, ys):
                each["diamond"] = each["dot"] if each["diamond"] is None else each["diamond"]
        for marker, x in xs.items():
            if x is not None and (y := ys[marker]) is not None:
                if marker == "dot":
                    painter.setPen(QPen(theme.colour("accent"), 1.5))
                    painter.drawLine(rest, point(x, y))
                gauges.draw_marker(painter, point(x, y), marker)

    def _draw_pill(self, painter: QPainter, spot: Spot, is_lit: bool) -> None:
        (part, own, done), box = spot.answer, spot.box
        lamp, text = QPointF(box.left() + 12, box.center().y()), box.adjusted(23, 0, -4, 0)
        if part.kind is PartKind.BUTTON:
            has_dot, has_ring = is_lit, bool(done and done.value == ON)
            paint.fill(painter, QRectF(lamp.x() - 1.5, lamp.y() - 1.5, 3, 3), theme.colour("neutral"), 1.5)
            paint.draw_text(painter, text, part.title, "text" if is_lit else "muted", keep_end=True)
        else:
            has_dot, has_ring = own is not None, own is not None and own == done
            taken = paint.draw_text(painter, text, _words(part, own), align=paint.RIGHT)
            paint.draw_text(painter, text.adjusted(0, 0, -taken - 3, 0), part.title, "muted", keep_end=True)
        if has_dot:
            gauges.draw_marker(painter, lamp, "dot")
        if has_ring:
            gauges.draw_marker(painter, lamp, "ring")

    def _draw_key(self, painter: QPainter) -> None:
        left = self.area.width() - KEY_WIDTH
        entries: list[tuple[gauges.Marker, str]] = [("dot", "companion"), ("ring", self._done_by)]
        for place, (marker, name) in enumerate(entries):
            if name:
                gauges.draw_marker(painter, QPointF(left + 11, 14 + 18 * place), marker)
                paint.draw_text(painter, QRectF(left + 21, 5 + 18 * place, KEY_WIDTH - 21, 18), name, "muted", 11)
