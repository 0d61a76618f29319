"""The Map panel's two drawings."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QToolTip

from mimic_gui import theme
from mimic_gui.presenters.map import Places
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets import paint
from mimic_gui.widgets.scaled import ScaledWidget
from mimica.data.play_events import Entity, Scene
from mimica.data.wording import rounded
from mimica.presentation.action_styles import SHAPES, ActionStyle, entity_marker
from mimica.presentation.parts import recorded_answer
from mimica.presentation.scene_agents import rows_in_scene
from mimica.presentation.state_map import Bounds, Moment, StateMap

MARGIN, REACH, KEY_HEIGHT, TAG_HEIGHT = 10, 12, 16, 12
MOST_SPREAD, ROOM_FOR_NAMES = 12, 420


def _mark(painter: QPainter, kind: str, kinds: Sequence[str], at: QPointF, radius: float) -> None:
    """Draw an entity in its kind's shape and colour."""
    shape, shade = entity_marker(kind, kinds)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(shade) if isinstance(shade, str) else theme.action_colour(shade))
    painter.drawPolygon([at + QPointF(x, y) * radius for x, y in SHAPES[shape]])


def _place_tag(at: QPointF, radius: float, width: float, area: QRectF, taken: Sequence[QRectF]) -> QRectF:
    """On the side of a marker where it covers least. Side by side, the tags 2 and 1 would read as 21."""
    across, down = radius + 2 + width / 2, radius + 1 + TAG_HEIGHT / 2
    box = QRectF(at.x() - width / 2, at.y() - TAG_HEIGHT / 2, width, TAG_HEIGHT)
    sides = [box.translated(x, y) for x, y in ((across, 0), (-across, 0), (0, -down), (0, down))]
    return min(sides, key=lambda side: (not area.contains(side), sum(map(side.intersects, taken))))


def _span(low: float, high: float) -> float:
    return min(high - low, 1e300) if high - low > 1e-12 else 1.0


class _Canvas(ScaledWidget):
    picked = Signal(int)

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.shows_answer = False
        """The selected agent wears the answer on show, and not what was recorded."""
        self.setAccessibleName(name)
        self.setMouseTracking(True)

    def fitted(self, bounds: Bounds, y_is_up: bool, foot: float, keep_shape: bool) -> QTransform:
        left, top, right, bottom = bounds
        margin = max(MARGIN, self.area.width() / 32)
        room = self.area.adjusted(margin, margin, -margin, -margin - foot)
        across, down = room.width() / _span(left, right), room.height() / _span(top, bottom)
        if keep_shape:
            across = down = min(across, down)
        down *= -1 if y_is_up != self.workspace.plots.is_flipped else 1
        middle = room.center()
        return QTransform(
            across, 0, 0, down, middle.x() - across * (left / 2 + right / 2), middle.y() - down * (top / 2 + bottom / 2)
        )

    def under(self, point: QPointF) -> tuple[int | None, str]:
        """The row to select there, if any, and what to say of it."""
        raise NotImplementedError

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), paint.tooltip(self.under(QPointF(event.pos()) / self.zoom)[1]), self)
            return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        can_pick = self.under(event.position() / self.zoom)[0] is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if can_pick else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (row := self.under(event.position() / self.zoom)[0]) is not None
        ):
            self.picked.emit(row)

    @property
    def agent_size(self) -> int:
        return round(min(max(self.area.width() / 34, 12), 22))

    def style_at(self, row: int) -> ActionStyle | None:
        """The style of the action that was done at a row."""
        action = recorded_answer(self.workspace.doc.timeline, row)
        return None if action is None else self.workspace.doc.styles[action]

    def words_for(self, row: int) -> str:
        style = self.style_at(row)
        return f"{style.label if style else 'No answer'}, at {self.workspace.doc.timeline.when(row)}"

    def draw_agent(self, painter: QPainter, at: QPointF, row: int, kind: str) -> None:
        """Draw an agent as a ring round the chip of its action."""
        is_selected = row == self.workspace.selection.recorded_row
        painter.setBrush(theme.colour("panel"))
        painter.setPen(QPen(theme.colour("accent" if kind == "companion" else "text"), 3 if is_selected else 1))
        size = self.agent_size
        painter.drawEllipse(at, 0.75 * size + is_selected, 0.75 * size + is_selected)
        answers = is_selected and self.shows_answer and self.workspace.doc.timeline.is_decision[row]
        answer = self.workspace.shown.answer if answers else recorded_answer(self.workspace.doc.timeline, row)
        if answer is not None:
            style = self.workspace.doc.styles[answer]
            paint.draw_chip(painter, QRectF(at.x() - size / 2, at.y() - size / 2, size, size), style, size)

    def minimumSizeHint(self) -> QSize:
        return QSize(140, 90)


class SceneCanvas(_Canvas):
    """Draws a scene's entities."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The game's scene. Click a companion to select its decision")
        self.scene: Scene | None = None
        self._rows: dict[Entity, int] = {}

    def show_scene(self, scene: Scene | None) -> None:
        self.scene = scene
        self._rows = (
            rows_in_scene(self.workspace.doc.timeline.played, self.workspace.selection.recorded_row or 0, scene)
            if scene
            else {}
        )
        self.update()

    @property
    def _key_height(self) -> int:
        return KEY_HEIGHT if self.area.height() > 130 else 0

    def place_of(self, entity: Entity) -> QPointF:
        """Where an entity is drawn. Agents on one spot are set side by side, so that each can be clicked."""
        transform, taken = self._transform(), list[QPointF]()
        for agent in self._rows if entity in self._rows and len(self._rows) <= MOST_SPREAD else ():
            at = transform.map(QPointF(agent.x, agent.y))
            step = QPointF(math.copysign(1.5 * self.agent_size, self.area.width() / 2 - at.x()), 0)
            while any((at - other).manhattanLength() < self.agent_size for other in taken):
                at += step
            if agent == entity:
                return at
            taken.append(at)
        return transform.map(QPointF(entity.x, entity.y))

    def _transform(self) -> QTransform:
        return self.fitted(self.workspace.doc.timeline.scenes.bounds, False, self._key_height, keep_shape=True)

    def under(self, point: QPointF) -> tuple[int | None, str]:
        if not (self.scene and self.scene.entities):
            return None, ""
        gaps = ((self.place_of(each) - point, each) for each in self.scene.entities)
        near = [
            (each not in self._rows, gap.manhattanLength(), each)
            for gap, each in gaps
            if gap.manhattanLength() <= 1.4 * REACH
        ]
        if not near:
            return None, ""
        entity = min(near, key=lambda entry: entry[:2])[2]
        if (row := self._rows.get(entity)) is not None:
            return row, f"{entity.id}: {self.words_for(row)}. Click to see why."
        return None, f"{entity.kind} {entity.id}, at {rounded(entity.x)}, {rounded(entity.y)}"

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            paint.fill(painter, self.area, theme.colour("window"), 5)
            if self.scene is None:
                paint.draw_text(painter, self.area, "This log has no scenes.", "muted", align=paint.CENTRE)
            elif self.scene.entities:
                self._draw_entities(painter, self.scene)
            else:
                paint.draw_text(painter, self.area, "This scene is empty.", "muted", align=paint.CENTRE)

    def _draw_entities(self, painter: QPainter, scene: Scene) -> None:
        transform, kinds = self._transform(), list(self.workspace.doc.timeline.scenes.kinds)
        radius = min(max(0.42 * transform.m11(), 3.0), max(self.area.width() / 50, 3.0))
        placed = [(each, self.place_of(each)) for each in scene.entities if math.isfinite(each.x + each.y)]
        for entity, at in sorted(
            placed,
            key=lambda entry: (
                entry[0] in self._rows,
                self._rows.get(entry[0]) == self.workspace.selection.recorded_row,
            ),
        ):
            if entity in self._rows:
                self.draw_agent(painter, at, self._rows[entity], entity.kind.lower())
                if self.area.width() >= ROOM_FOR_NAMES and len(self._rows) <= MOST_SPREAD:
                    side = (-1, 1, -1.65, 1.65)[list(self._rows).index(entity) % 4]
                    width = min(paint.text_width(entity.id, 10) + 6, 100)
                    left = min(max(at.x() - width / 2, 0), self.area.width() - width)
                    name = QRectF(left, at.y() - 7 + side * (self.agent_size + 5), width, 14)
                    painter.setOpacity(0.65)
                    paint.fill(painter, name, theme.colour("window"), 3)
                    painter.setOpacity(1)
                    paint.draw_text(painter, name, entity.id, "text", 10, align=paint.CENTRE)
            elif entity.kind.lower() == "label":
                paint.draw_text(
                    painter, QRectF(at.x() - 60, at.y() - 7, 120, 14), entity.id, "muted", 9, align=paint.CENTRE
                )
            else:
                _mark(painter, entity.kind, kinds, at, radius)
        key, agents = (
            QRectF(6, self.area.height() - KEY_HEIGHT - 1, self.area.width() - 8, KEY_HEIGHT),
            {e.kind for e in self._rows},
        )
        present = {entity.kind for entity, _ in placed if entity.kind.lower() not in ("label", "")} - agents
        for kind in (kind for kind in reversed(kinds) if kind in present and self._key_height):
            if paint.text_width(kind, 10) + 12 <= key.width():
                _mark(painter, kind, kinds, QPointF(key.left() + 4, key.center().y()), 3.5)
                key.adjust(paint.draw_text(painter, key.adjusted(11, 0, 0, 0), kind, "muted", 10) + 18, 0, 0, 0)


class TrailCanvas(_Canvas):
    """Draws everything that has a position in the state, the actor's trail, and where each action happens."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Where things were, and where each action happens. Click a dot to select it")
        self.places: Places | None = None
        self.drawn: StateMap | None = None
        self.moment: Moment | None = None

    def show_moment(self, drawn: StateMap, moment: Moment) -> None:
        self.drawn, self.moment = drawn, moment
        self.update()

    def reset(self) -> None:
        super().reset()
        self.drawn = self.moment = None

    def _key(self) -> list[tuple[QRectF, str | None, str]]:
        """The legend's entries, each with its kind, or None for the actor. They run on to further lines."""
        assert self.drawn
        actor, kinds = self.drawn.actor, self.drawn.kinds
        entries: list[tuple[str | None, str]] = [(kind, self.drawn.title(kind)) for kind in kinds]
        if kinds and (actor or any(thing.is_relative for thing in self.drawn.others)):
            entries.insert(0, (None, actor.name if actor and actor.name else "who acts"))
        boxes, left, line = [], 6.0, 0
        for kind, words in entries:
            width = min(paint.text_width(words, 10) + 22, self.area.width() - 12)
            if left + width > self.area.width():
                left, line = 6, line + 1
            if line and line >= self.area.height() // (5 * KEY_HEIGHT):
                break
            boxes.append((QRectF(left, line * KEY_HEIGHT, width, KEY_HEIGHT), kind, words))
            left += width
        down = self.area.height() - 1 - (boxes[-1][0].bottom() if boxes else 0)
        return [(box.translated(0, down), kind, words) for box, kind, words in boxes]

    def _transform(self) -> QTransform:
        assert self.drawn and self.moment
        foot = self.area.height() - key[0][0].top() if (key := self._key()) else KEY_HEIGHT - 4
        return self.fitted(self.moment.bounds, self.drawn.y_is_up, foot, self.drawn.keeps_shape)

    def _pixels(self, rows: Sequence[int]) -> list[QPointF]:
        assert self.places
        transform, places = self._transform(), self.places
        return [transform.map(QPointF(places.x[row], places.y[row])) for row in rows]

    def under(self, point: QPointF) -> tuple[int | None, str]:
        if not self.moment:
            return None, ""
        to = self._transform()
        near = [each for each in self.moment.others if (to.map(QPointF(*each[1:])) - point).manhattanLength() <= REACH]
        if near:
            return None, "\n".join(f"{each.thing.name}, at {rounded(each.x)}, {rounded(each.y)}" for each in near)
        if not (self.places and len(dots := self.places.dots)):
            return None, ""
        gaps = np.hypot(
            self.places.x[dots] * to.m11() + to.dx() - point.x(), self.places.y[dots] * to.m22() + to.dy() - point.y()
        )
        row = int(dots[gaps.argmin()])
        return (row, self.words_for(row)) if gaps.min() <= REACH else (None, "")

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, places, drawn, moment = self.workspace, self.places, self.drawn, self.moment
        if not (drawn and moment):
            return
        with self.painting() as painter:
            if any(map(paint.hides, drawn.features)):
                paint.draw_text(painter, self.area, "Not shown: it draws ignored columns.", "muted", align=paint.CENTRE)
                return
            self.draw_cached(painter, (places, workspace.plots.is_flipped, moment.bounds), self._draw_dots)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            row, transform = workspace.selection.recorded_row, self._transform()
            if places and row is not None and (trail := places.trail(workspace.doc.timeline.played, row)):
                for colour, width in (("window", 4.0), ("text", 1.6)):
                    painter.setPen(QPen(theme.colour(colour), width, j=Qt.PenJoinStyle.RoundJoin))
                    painter.drawPolyline(self._pixels(trail))
            if moment.actor and row is not None:
                self.draw_agent(painter, transform.map(QPointF(*moment.actor)), row, "")
            self._draw_others(painter, drawn, moment)
            self._draw_key(painter, drawn)

    def _draw_others(self, painter: QPainter, drawn: StateMap, moment: Moment) -> None:
        """Things on one spot share a tag, as in "1, 2"."""
        transform, kinds, radius = self._transform(), drawn.kinds, 0.42 * self.agent_size
        tags: dict[tuple[float, float], list[str]] = {}
        for marker in moment.others:
            _mark(painter, marker.thing.kind, kinds, transform.map(QPointF(marker.x, marker.y)), radius)
            tags.setdefault((marker.x, marker.y), []).append(moment.tag(marker))
        spots = [(transform.map(QPointF(*spot)), ", ".join(filter(None, own))) for spot, own in tags.items()]
        taken = [QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius) for at, _ in spots]
        for at, words in (spot for spot in spots if spot[1]):
            box = _place_tag(at, radius, min(paint.text_width(words, 10, True) + 2, 110), self.area, taken)
            taken.append(box.adjusted(-3, 0, 3, 0))
            paint.draw_text(painter, box, words, "text", 10, True)

    def _draw_key(self, painter: QPainter, drawn: StateMap) -> None:
        for box, kind, words in self._key():
            at = QPointF(box.left() + 4, box.center().y())
            if kind is None:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.setPen(QPen(theme.colour("text"), 1.5))
                painter.drawEllipse(at, 4, 4)
            else:
                _mark(painter, kind, drawn.kinds, at, 3.5)
            paint.draw_text(painter, box.adjusted(12, 0, 0, 0), words, "muted", 10)
        if drawn.actor and not drawn.others:
            foot = QRectF(6, self.area.height() - KEY_HEIGHT, self.area.width() - 12, KEY_HEIGHT)
            arrow = "↑" if drawn.y_is_up != self.workspace.plots.is_flipped else "↓"
            paint.draw_text(painter, foot, f"→ {drawn.actor.x}    {arrow} {drawn.actor.y}", "muted", 10, keep_end=True)

    def _draw_dots(self, painter: QPainter) -> None:
        paint.fill(painter, self.area, theme.colour("window"), 5)
        if not (self.places and self.drawn):
            return
        rows, styles, timeline = self.places.dots.tolist(), self.workspace.doc.styles, self.workspace.doc.timeline
        points = self._pixels(rows)
        if self.drawn.others:
            # Faint and small, and one to a spot, so that the things of this moment stand out.
            latest = {(round(at.x()), round(at.y())): (row, at) for row, at in zip(rows, points, strict=True)}
            rows, points = [row for row, _ in latest.values()], [at for _, at in latest.values()]
        radius = 1.6 if self.drawn.others or len(rows) > self.area.width() * 2 else 2.6
        painter.setOpacity(0.45 if self.drawn.others else 0.7)
        for row, at in zip(rows, points, strict=True):
            style = styles.get(timeline.action(row) or "")
            painter.setBrush(theme.action_colour(style.place) if style else QColor())
            painter.drawEllipse(at, radius, radius)
        painter.setOpacity(1)
