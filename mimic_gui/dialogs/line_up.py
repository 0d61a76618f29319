"""Lining a video up with its log, by marking one moment in both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QPushButton, QSlider, QWidget

from mimic_gui.dialogs.base import Dialog
from mimic_gui.presenters.cells import Cell, Sheet
from mimic_gui.state.stepping import step, step_stretch
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.frame_view import FrameView
from mimic_gui.widgets.labels import Line, Paragraph
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, stretched
from mimic_gui.widgets.sheet_view import SheetView
from mimica.data.events import VideoChange
from mimica.data.wording import exact_clock, value_words
from mimica.pictures.decoding import SAME_TIME, Frame

ASK = "On the left, pick a moment that is easy to spot, such as the first jump. On the right, find it in the video."
NO_TIMES = (
    " This log has no times, so each pair is taken to be one frame. If the video then drifts out of step, mark a "
    "second moment near the end."
)
RESTARTS = " This log's time starts again in each episode. Mark a moment in any episode that is out of step."
STRETCHING = "Keep the earlier mark too, and fit the video's speed to both"
BIG_STEP = 1.0


def _button(text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.setAutoRepeat(True)
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: act())
    return button


class LineUpDialog(Dialog):
    """Shows a moment of the log beside a frame of its video, each of which can be moved."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Line up the video", "These are the same moment")
        self._workspace, self._cache = workspace, workspace.pictures.lining_up
        track, picture = workspace.pictures.track, workspace.pictures.index.video_at(workspace.selection.target_row)
        assert track and picture
        self._track, self._picture, self._row = track, picture, workspace.selection.target_row
        self._is_scrubbed = False
        """Until the designer moves the video, it follows the log as it is lined up now."""
        self._steps_due = 0
        self.when, self.action, self.at = Line(bold=True), Line(size=16, bold=True), Line(bold=True)
        self.values, self.frame = SheetView("The state at this moment"), FrameView("The video's frame")
        self.slider, self.stretch = QSlider(Qt.Orientation.Horizontal), QCheckBox(STRETCHING)
        self.stretch.setChecked(True)
        self.slider.setAccessibleName("The place in the video. The arrow keys move it by a frame")
        self.slider.setRange(0, max(round(picture.video.seconds * picture.video.rate) - 1, 0))
        self.slider.setPageStep(max(round(picture.video.rate), 1))
        self.slider.valueChanged.connect(lambda place: self._scrub_to(place / picture.video.rate))
        self.log_buttons = [
            _button("‹ Action", "To where the action last changed", partial(self._move, step_stretch, -1)),
            _button("‹", "Previous pair", partial(self._move, step, -1)),
            _button("›", "Next pair", partial(self._move, step, 1)),
            _button("Action ›", "To where the action next changes", partial(self._move, step_stretch, 1)),
        ]
        self.video_buttons = [
            _button("‹ 1 s", "A second back", lambda: self._scrub_to(self._picture.seconds - BIG_STEP)),
            _button("‹ Frame", "Previous frame", partial(self._step_frames, -1)),
            _button("Frame ›", "Next frame", partial(self._step_frames, 1)),
            _button("1 s ›", "A second on", lambda: self._scrub_to(self._picture.seconds + BIG_STEP)),
        ]
        log = framed(stretched(column(self.when, self.action, self.values, row(*self.log_buttons, spacing=4)), 0, 0, 1))
        log.setFixedWidth(320)
        video = stretched(column(self.at, self.frame, self.slider, row(STRETCH, *self.video_buttons, STRETCH)), 0, 1)
        advice = NO_TIMES if track.clock.unit == "pairs" else RESTARTS * bool(track.clock.laps[-1])
        self.fill(Paragraph(ASK + advice), row(log, video, spacing=18), self.stretch, width=1000, height=580)
        stretched(self.layout(), 0, 1)  # type: ignore[arg-type]
        self._cache.loaded.connect(self._show_frame)
        self.finished.connect(self._let_go)
        self._show_moment()
        self.slider.setFocus()

    def _let_go(self) -> None:
        self._cache.loaded.disconnect(self._show_frame)
        self._cache.clear()

    def _move(self, go: Callable[[Workspace, int], object], direction: int) -> None:
        selection = self._workspace.selection
        go(self._workspace, direction)
        if self._track.place_of(selection.target_row) is None:
            selection.select(self._row)
        self._row = selection.target_row
        self._show_moment()

    def _show_moment(self) -> None:
        doc, at = self._workspace.doc, self._row
        timeline, done = doc.timeline, doc.whole_action(at)
        before, place = int(timeline.played.previous[at]), self._track.place_of(at) or 0
        self.when.set_text(f"{timeline.name(at).capitalize()} in {self._track.source.name}")
        self.action.set_text(doc.label(done) if done else "No answer", style=doc.style_of(done) if done else None)
        now, then = timeline.state(at), timeline.state(before) if before >= 0 else {}
        cells = [
            (Cell(name), Cell(value_words(then[name]) if name in then else "", "muted", right=True),
                Cell(value_words(value), right=True, bold=name in then and then[name] != value))
            for name, value in now.items()
        ]  # fmt: skip
        header = Cell("State"), Cell("Just before", right=True), Cell("Now", right=True)
        self.values.show_sheet(Sheet.of(header, cells), (1, 76, 76))
        self._go_to(self._picture.seconds if self._is_scrubbed else float(self._track.times[place]))

    def _scrub_to(self, seconds: float) -> None:
        self._is_scrubbed, self._steps_due = True, 0
        self._go_to(seconds)

    def _step_frames(self, frames: int) -> None:
        """Frames may differ in length, so each step waits to be told where the one before it ends."""
        self._is_scrubbed, self._steps_due = True, self._steps_due + frames
        self._show_frame()

    def _go_to(self, seconds: float) -> None:
        video = self._picture.video
        self._picture = replace(self._picture, seconds=min(max(seconds, 0), max(video.seconds - 2 * SAME_TIME, 0)))
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(self._picture.seconds * video.rate))
        self._show_frame()

    def _show_frame(self) -> None:
        loaded = self._cache.get(self._picture)
        if isinstance(loaded, Frame) and (due := self._steps_due):
            self._steps_due -= 1 if due > 0 else -1
            self._go_to(loaded.end if due > 0 else loaded.start - 2 * SAME_TIME)
            return
        self.frame.show_waiting() if loaded is None else self.frame.show_loaded(loaded)
        if loaded is None and self._cache.latest not in (None, self.frame.shown):
            self.frame.show_loaded(self._cache.latest)
        self.at.set_text(f"{exact_clock(self.seconds)} in {self._picture.video.name}")
        self.confirm.setEnabled(isinstance(loaded, Frame))
        self.stretch.setVisible(bool(self._track.marks_to_stretch_from(self._row, self.seconds)))

    @property
    def seconds(self) -> float:
        """When the frame on show begins."""
        loaded = self._cache.get(self._picture, ask=False)
        return loaded.start if isinstance(loaded, Frame) else self._picture.seconds

    def accept(self) -> None:
        self.change: VideoChange = self._track.lined_up(self._row, self.seconds, self.stretch.isChecked())
        super().accept()
