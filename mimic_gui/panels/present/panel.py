"""One moment for a room. It is laid out for 1280 by 720, and scaled to the screen."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from mimic_gui import theme
from mimic_gui.components.comparison_views import show_lanes
from mimic_gui.components.map_view import MapView
from mimic_gui.components.panel import Actions
from mimic_gui.components.part_lanes import PartLanes
from mimic_gui.components.whole_action import WholeAction
from mimic_gui.panels.present.presenter import Slide
from mimic_gui.presenters.lanes import TAIL_PER_LANE, ActorList
from mimic_gui.presenters.verdicts import verdict_marks
from mimic_gui.state.comparison import ComparisonState
from mimic_gui.state.tour import bookmarked_rows
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets import action_view, paint, slide_painting
from mimic_gui.widgets.controls import CommandButton, shortcut_words
from mimic_gui.widgets.lanes_item import LaneScene
from mimic_gui.widgets.layouts import STRETCH, framed, row
from mimic_gui.widgets.pictures import LEFT_OUT
from mimic_gui.widgets.scaled import ScaledWidget
from mimic_gui.widgets.strip import Strip
from mimic_gui.widgets.tower_defence.replay import RematchReplay

WIDTH, HEIGHT, SIDE, TOP, GAP = 1280, 720, 44, 22, 12
CAPTION, FOOT, PREVIEW, LANE, MAP_SHARE = 84, 34, 78, 21, 0.42
MAP_ZOOM, ACTION_ZOOM = 1.18, 1.4
TURNS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageDown: 1} | dict.fromkeys(
    (Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_PageUp), -1
)
"""A presenter's remote sends one of these."""
ALL_THE_WAY = 1_000_000
TURNS |= {Qt.Key.Key_Home: -ALL_THE_WAY, Qt.Key.Key_End: ALL_THE_WAY}
JUDGING = {
    "follow": "Back to live",
    "approve": "Approve",
    "reject": "Reject",
    "instead": "Instead…",
    "undo": "Undo",
    "clear": "Leave",
}
PREVIEWING = {"narrower": "Narrower", "wider": "Wider", "apply": "Apply"}


class PresentPage(ScaledWidget):
    """Paints a slide, and turns keys and clicks into moves through the tour."""

    turned = Signal(int)
    explained = Signal(int)
    """A comparison's moment was picked."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self.workspace = workspace
        self.slide: Slide | None = None
        self.map, self.strip = MapView(workspace), Strip("Timeline. Click to select")
        self.whole, self._part_lanes = WholeAction(workspace), PartLanes(workspace)
        self.replay = RematchReplay()
        self.buttons = {
            name: CommandButton(commands[name], f"{text}  {shortcut_words(commands[name])}", name)
            for name, text in (PREVIEWING | JUDGING).items()
        }
        self.buttons["apply"].setObjectName("primary")
        self.buttons["apply"].setText("Apply  Enter")
        self.back, self.on = self._turner("←", "Previous slide", -1), self._turner("→", "Next slide", 1)
        self._bar = framed(row(self.back, self.on, STRETCH, *self.buttons.values()), LEFT_OUT)
        for child in (self.map, self.strip, self.whole, self.replay, self._bar):
            child.setParent(self)
        for canvas in self.map.canvases:
            canvas.shows_answer = True
        self.strip.picked.connect(self._pick)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._lanes_of: object = None
        self._boxes: dict[str, QRectF] = {}

    def _turner(self, arrow: str, name: str, direction: int) -> QPushButton:
        button = QPushButton(arrow)
        button.setAccessibleName(name)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: self.turned.emit(direction))
        return button

    def reset(self) -> None:
        self.slide = self._lanes_of = None
        self._part_lanes.reset()
        self.map.reset()
        self.strip.reset()
        self.replay.play(None)

    def event(self, event: QEvent) -> bool:
        plain = (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
        if isinstance(event, QKeyEvent) and event.key() in TURNS and event.modifiers() in plain:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.turned.emit(TURNS[Qt.Key(event.key())])
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A stray click must not drop a correction that is being previewed, nor leave a live game."""
        if (
            event.button() == Qt.MouseButton.LeftButton
            and self.workspace.selection.bookmark
            and not self.workspace.draft.current
        ):
            self.turned.emit(1)

    def _pick(self, place: int) -> None:
        if self.slide and (compared := self.slide.compared) and compared.result:
            self.explained.emit(int(compared.result.rows[place]))
        else:
            self.workspace.selection.select(place)

    def show_slide(self, slide: Slide) -> None:
        self.slide, workspace, compared = slide, self.workspace, slide.compared
        self.map.setVisible(workspace.plots.has_map and not compared)
        rematch = compared.rematch if compared else None
        self.strip.setVisible(not compared or (compared.result is not None and not rematch))
        self.replay.setVisible(rematch is not None)
        if rematch is not self.replay.rematch:
            self.replay.play(rematch)
        if compared:
            self._show_compared(compared)
            self.whole.hide()
        else:
            self.whole.refresh()
            self._show_recording()
            self.map.refresh()
        for name, button in self.buttons.items():
            is_offered = (name in PREVIEWING) == bool(slide.preview) and (
                button.isEnabled() or name not in ("undo", "follow")
            )
            is_offered &= not (name == "follow" and workspace.selection.following)
            button.setVisible(name == "clear" or (is_offered and not compared))
        self.back.setEnabled(slide.place != 0)
        self.on.setEnabled(slide.place != slide.length - 1)
        self.buttons["clear"].setText("Cancel  Esc" if slide.preview else "Leave  Esc")
        self.setAccessibleName(
            " ".join([slide.caption, slide.content.heading, slide.content.action or "", slide.content.sentence])
        )
        self._arrange()
        self.update()

    def _show_compared(self, compared: ComparisonState) -> None:
        if compared.result:
            if self._lanes_of is not compared.result:
                self._lanes_of = compared.result
                show_lanes(self.strip, compared)
            self.strip.show_cursor(compared.place())

    def _show_recording(self) -> None:
        workspace, played, at = (
            self.workspace,
            self.workspace.doc.timeline.played,
            self.workspace.selection.recorded_row,
        )
        roster, marks, bookmarks = ActorList(played), verdict_marks(workspace), bookmarked_rows(workspace)
        selected, axis = None if at is None else int(played.actor[at]), workspace.doc.output.part
        on_show = roster.on_show(roster.keys, selected)
        curves = axis and (selected, workspace.answers.revision, workspace.answers.count)
        first = max(len(played) - TAIL_PER_LANE * len(roster.keys), 0) if workspace.selection.following else 0
        if (
            lanes_of := (played, on_show, curves, marks, bookmarks, workspace.highlight.marked.tobytes(), first)
        ) != self._lanes_of:
            self._lanes_of, styles = lanes_of, [workspace.doc.styles[action] for action in workspace.doc.pairs.actions]
            lanes = [] if axis else roster.lanes(roster.keys, on_show)
            parts = self._part_lanes.of([axis] if axis else [], roster, roster.keys, selected)
            scene = LaneScene(len(played), lanes, styles, marks, workspace.highlight.marked, bookmarks, parts=parts)
            name = ("Would change" if workspace.draft.current else "It applies to") * bool(
                len(workspace.highlight.marked)
            )
            self.strip.show_scene(
                scene,
                [] if axis else list(workspace.doc.styles.values()),
                name or ("Bookmarks" if bookmarks else "Corrections" * bool(marks)),
                first,
            )
        self.strip.show_cursor(at)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoom = self.strip.zoom = min(self.width() / WIDTH, self.height() / HEIGHT)
        self.whole.zoom = ACTION_ZOOM * self.zoom
        for canvas in (*self.map.canvases, self.map.picture):
            canvas.zoom = MAP_ZOOM * self.zoom
        self._bar.setStyleSheet(f"QPushButton {{ font-size: {round(14 * self.zoom)}px; }}")
        self._arrange()

    def _arrange(self) -> None:
        if not (slide := self.slide):
            return
        rest, boxes = self.area.adjusted(SIDE, TOP, -SIDE, -GAP), self._boxes

        def from_foot(height: float) -> QRectF:
            box = QRectF(rest.left(), rest.bottom() - height, rest.width(), height)
            rest.setBottom(box.top() - GAP * bool(height))
            return box

        boxes["caption"] = QRectF(rest.left(), rest.top(), rest.width(), CAPTION * bool(slide.caption))
        rest.setTop(boxes["caption"].bottom() + GAP)
        boxes["foot"] = from_foot(FOOT)
        self._place(self.replay, rest)
        is_full = self.map.isVisibleTo(self) or self.whole.isVisibleTo(self)
        lanes = self.strip.scene.edges[-1] if self.strip.scene else 0
        self._place(
            self.strip,
            from_foot(min(lanes * (LANE if is_full else 48), 104 if is_full else 144) + 22),
        )
        paths = PREVIEW if slide.preview else slide_painting.PATH_HEIGHT * len(slide.content.paths)
        boxes["paths"] = from_foot(0 if slide.compared else paths)
        if self.whole.isVisibleTo(self):
            self._place(self.whole, from_foot(ACTION_ZOOM * action_view.HEIGHT))
        if self.map.isVisibleTo(self):
            drawn = rest.adjusted(rest.width() * (1 - MAP_SHARE), 0, 0, 0)
            self._place(self.map, drawn)
            rest.setRight(drawn.left() - 2 * GAP)
        boxes["words"] = rest
        self._place(self._bar, boxes["foot"])

    def _place(self, child: QWidget, box: QRectF) -> None:
        child.setGeometry(QRectF(box.topLeft() * self.zoom, box.size() * self.zoom).toRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painting() as painter:
            painter.fillRect(self.area, theme.colour("panel"))
            if not (slide := self.slide):
                return
            boxes, styles = self._boxes, self.workspace.doc.styles
            paint.draw_wrapped(painter, boxes["caption"], slide.caption, 31, "accent", True)
            self._draw_foot(painter, slide)
            if slide.compared:
                self._draw_comparison(painter, slide, slide.compared)
                return
            slide_painting.draw_moment(painter, boxes["words"], slide.content, styles)
            if slide.preview:
                self._draw_preview(painter, *slide.preview)
                return
            for place, path in enumerate(slide.content.paths):
                slide_painting.draw_path(
                    painter, boxes["paths"].translated(0, place * slide_painting.PATH_HEIGHT), path, styles
                )

    def _draw_preview(self, painter: QPainter, change: str, effect: str) -> None:
        paint.fill(painter, box := self._boxes["paths"], theme.colour("selected"), 8)
        paint.draw_wrapped(painter, box.adjusted(14, 7, -14, -34), change, 21, bold=True)
        paint.draw_text(painter, box.adjusted(14, PREVIEW - 36, -14, -6), effect, size=21)

    def _draw_comparison(self, painter: QPainter, slide: Slide, compared: ComparisonState) -> None:
        box, result = self._boxes["words"], compared.result
        if compared.rematch:
            return
        if result is None:
            paint.draw_wrapped(painter, box, compared.problem or compared.stage, 25, "muted")
            return
        paint.draw_text(
            painter, QRectF(box.left(), box.top(), box.width(), 56), result.headline_with_part, size=42, bold=True
        )
        paint.draw_wrapped(painter, QRectF(box.left(), box.top() + 56, box.width(), 28), result.method, 19, "muted")
        lower = box.adjusted(0, 104, 0, 0)
        left, right = lower.adjusted(0, 0, -lower.width() * 0.54, 0), lower.adjusted(lower.width() * 0.5, 0, 0, 0)
        paint.draw_text(painter, QRectF(left.left(), left.top(), left.width(), 26), "From what to what", "muted", 19)
        slide_painting.draw_switches(painter, left.adjusted(0, 30, 0, 0), result, compared.styles)
        half = right.height() / 2
        for place, (title, side) in enumerate(zip(result.titles, slide.sides, strict=True)):
            own = QRectF(right.left(), right.top() + place * half, right.width(), half - 6)
            slide_painting.draw_side(
                painter, own, f"{title}, {side.when}", side.action, side.sentence, compared.styles, 19
            )

    def _draw_foot(self, painter: QPainter, slide: Slide) -> None:
        box = QRectF(self._boxes["foot"])
        box.setRight(min(each.x() for each in self.buttons.values() if not each.isHidden()) / self.zoom + SIDE - GAP)
        box.setLeft(self.on.geometry().right() / self.zoom + SIDE + GAP)
        place = "Bookmarks" if slide.length else "Step"
        if slide.place is not None:
            place = f"{slide.place + 1} of {slide.length}"
        box.adjust(paint.draw_text(painter, box, place, "text", 16, True) + 2 * GAP, 0, 0, 0)
        which = "" if slide.compared else slide.which
        paint.draw_text(painter, box, which, "muted", paint.size_to_fit(which, box.width(), 16, 12, False))
