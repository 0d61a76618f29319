"""The recording from end to end: what was done, what the companion would do, and the verdicts."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QTimer

from mimic_gui import theme
from mimic_gui.model.lanes import Lane, pairs_per_second, recorded_lanes
from mimic_gui.model.verdict_rows import sign_of
from mimic_gui.model.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, Line, column, command_link, holding, row
from mimic_gui.widgets.icons import IconButton
from mimic_gui.widgets.lanes_item import Scene
from mimic_gui.widgets.legend import Legend
from mimic_gui.widgets.panel import Commands, Panel
from mimic_gui.widgets.timeline_plot import TimelinePlot
from mimica.core.cases import Cases

HELP = "What was done, over what the companion would do now. Click to select, drag to pan, scroll to zoom."
SPEEDS = (1, 4, 16)
FRAME_MS = 33


class TimelinePanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Timeline", HELP)
        self.plot, self.legend, self.place = TimelinePlot(), Legend(), Line(tone="muted", size=11)
        self.feature, self.speed = DropDown("Feature to plot", 140, 21), DropDown("Playback speed", 54, 21)
        self.speed.addItems([f"{speed}×" for speed in SPEEDS])
        self.speed.setToolTip("Playback speed")
        self._recording: Cases | None = None
        self._lanes: list[Lane] = []
        self._row: int | None = None
        self._play, self._owed, self._pace = commands["play"], 0.0, 1.0
        self._timer, self._clock = QTimer(self, interval=FRAME_MS), QElapsedTimer()
        self._timer.timeout.connect(self._advance)
        self._play.toggled.connect(self._set_playing)
        self.plot.picked.connect(workspace.select)
        self.feature.activated.connect(lambda: workspace.plot(self.feature.currentData()))
        commands["zoom_in"].triggered.connect(lambda: self.plot.zoom(2))
        commands["zoom_out"].triggered.connect(lambda: self.plot.zoom(0.5))
        commands["zoom_all"].triggered.connect(self.plot.show_all)
        commands["plot"].triggered.connect(self.feature.showPopup)
        shapes = {"previous_stretch": "far back", "previous": "back", "play": "play", "next": "forward"}
        shapes |= {"next_stretch": "far forward", "zoom_out": "minus", "zoom_in": "plus"}
        self.buttons = {name: IconButton(commands[name], s, "pause") for name, s in shapes.items()}
        difference = command_link(commands["next_difference"], "Next difference")
        buttons = list(self.buttons.values())
        transport, zoom = holding(row(*buttons[:5], spacing=0)), holding(row(*buttons[5:], spacing=0))
        self.arrange(
            [self.legend, difference, self.place, transport, self.speed, zoom, self.feature], column(self.plot)
        )

    def _set_playing(self, playing: bool) -> None:
        if not playing:
            self._timer.stop()
            return
        if self._at_end():
            self.workspace.select(0)
        self._owed, self._pace = 0.0, pairs_per_second(self.workspace.companion.recorded)
        self._clock.start()
        self._timer.start()

    def _at_end(self) -> bool:
        return self.workspace.recorded_row == self.workspace.companion.pair_count - 1

    def _advance(self) -> None:
        if self.workspace.edits or self._at_end():
            self._play.setChecked(False)
            return
        self._owed += self._clock.restart() / 1000 * self._pace * SPEEDS[self.speed.currentIndex()]
        if pairs := int(self._owed):
            self._owed -= pairs
            self.workspace.step(pairs)

    def forget(self) -> None:
        super().forget()
        self._play.setChecked(False)

    def refresh(self) -> None:
        workspace, companion = self.workspace, self.workspace.companion
        recorded, at = companion.recorded, workspace.recorded_row
        if recorded is not self._recording:
            self._recording, self._lanes = recorded, recorded_lanes(recorded)
            self.plot.show_recording(recorded)
            self.feature.clear()
            self.feature.addItem("Plot a feature…", None)
            for name in recorded.by_name:
                self.feature.addItem(name, name)
        answers = (companion, workspace.learner, workspace.answered)
        if (shown := (*answers, workspace.spotlight, workspace.plotted, theme.colour("text"))) != self._shown:
            self._shown = shown
            self._show_scene()
        self.plot.show_cursor(at, follow=at != self._row)
        self._row = at
        self.place.say("" if at is None else f"pair {at:,}", tip=f"Pairs are numbered from 0 to {len(recorded) - 1:,}.")

    def _show_scene(self) -> None:
        workspace, companion = self.workspace, self.workspace.companion
        looks = [workspace.looks[action] for action in workspace.pairs.actions]
        marks = [(v.row, *sign_of(v)) for v in companion.verdicts if v.row is not None]
        lit = workspace.spotlight.rows if workspace.spotlight else np.array([], int)
        name = "It would do" if any(lane.name.startswith("Companion") for lane in self._lanes) else "Companion"
        scene = Scene([*self._lanes, Lane(name, workspace.answers)], looks, marks, lit)
        self.plot.show_scene(scene, companion.recorded.by_name.get(workspace.plotted or ""))
        self.legend.show_looks(list(workspace.looks.values()))
        self.feature.setItemText(0, "No plot" if workspace.plotted else "Plot a feature…")
        self.feature.setCurrentIndex(max(self.feature.findData(workspace.plotted), 0))
