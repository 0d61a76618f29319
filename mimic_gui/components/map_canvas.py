"""The Map panel's two drawings."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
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

MARGIN, REACH, KEY_HEIGHT = 10, 12, 16
MOST_SPREAD, ROOM_FOR_NAMES = 12, 420
Bounds = tuple[float, float, float, float]


def _mark(painter: QPainter, kind: str, kinds: Sequence[str], at: QPointF, radius: float) -> None:
    """Draw an entity in its kind's shape and colour."""
    shape, shade = entity_marker(kind, kinds)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(shade) if isinstance(shade, str) else theme.action_colour(shade))
    painter.drawPolygon([at + QPointF(x, y) * radius for x, y in SHAPES[shape]])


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
    """Draws a game's scene, as entities or as its own picture."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "The game's scene. Click a companion to select its decision")
        self.scene: Scene | None = None
        self.picture = QImage()
        self._rows: dict[Entity, int] = {}

    def show_scene(self, scene: Scene | None, as_picture: bool = False) -> None:
        self.scene, self.picture = scene, QImage.fromData(scene.image) if scene and as_picture else QImage()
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
        if not (self.scene and self.scene.entities and self.picture.isNull()):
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
            elif not self.picture.isNull():
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                paint.draw_picture(painter, self.area, self.picture)
            elif self.scene.entities:
                self._draw_entities(painter, self.scene)
            else:
                words = "Its picture cannot be read." if self.scene.image else "This scene is empty."
                paint.draw_text(painter, self.area, words, "muted", align=paint.CENTRE)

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
    """Draws where each action happens across two features, and the trail to the selection."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Where each action happens. Click a dot to select that moment")
        self.places: Places | None = None

    def _pixels(self, rows: Sequence[int]) -> list[QPointF]:
        assert self.places
        transform, places = self.fitted(self.places.bounds, True, KEY_HEIGHT - 4, keep_shape=False), self.places
        return [transform.map(QPointF(places.x[row], places.y[row])) for row in rows]

    def under(self, point: QPointF) -> tuple[int | None, str]:
        if not (self.places and len(dots := self.places.dots)):
            return None, ""
        to = self.fitted(self.places.bounds, True, KEY_HEIGHT - 4, keep_shape=False)
        gaps = np.hypot(
            self.places.x[dots] * to.m11() + to.dx() - point.x(), self.places.y[dots] * to.m22() + to.dy() - point.y()
        )
        row = int(dots[gaps.argmin()])
        return (row, self.words_for(row)) if gaps.min() <= REACH else (None, "")

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, places = self.workspace, self.places
        if not (places and workspace.plots.position):
            return
        with self.painting() as painter:
            self.draw_cached(
                painter, (places, self.workspace.plots.is_flipped), lambda own: self._draw_dots(own, places)
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            row = workspace.selection.recorded_row
            if row is not None and (trail := places.trail(workspace.doc.timeline.played, row)):
                points = self._pixels(trail)
                for colour, width in (("window", 4.0), ("text", 1.6)):
                    painter.setPen(QPen(theme.colour(colour), width, j=Qt.PenJoinStyle.RoundJoin))
                    painter.drawPolyline(points)
                if trail[-1] == row:
                    self.draw_agent(painter, points[-1], row, "")
            foot = QRectF(6, self.area.height() - KEY_HEIGHT, self.area.width() - 12, KEY_HEIGHT)
            across, up = workspace.plots.position
            paint.draw_text(
                painter,
                foot,
                f"→ {across}    {'↓' if self.workspace.plots.is_flipped else '↑'} {up}",
                "muted",
                10,
                keep_end=True,
            )

    def _draw_dots(self, painter: QPainter, places: Places) -> None:
        rows, styles, timeline = places.dots.tolist(), self.workspace.doc.styles, self.workspace.doc.timeline
        radius = 1.6 if len(rows) > self.area.width() * 2 else 2.6
        paint.fill(painter, self.area, theme.colour("window"), 5)
        painter.setOpacity(0.7)
        for row, at in zip(rows, self._pixels(rows), strict=True):
            style = styles.get(timeline.action(row) or "")
            painter.setBrush(theme.action_colour(style.place) if style else QColor())
            painter.drawEllipse(at, radius, radius)
        painter.setOpacity(1)
