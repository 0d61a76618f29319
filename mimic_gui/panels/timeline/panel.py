"""The recording from end to end: what was done, what the companion would do, and the verdicts."""

from PySide6.QtCore import QElapsedTimer, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar

from mimic_gui import theme
from mimic_gui.components.panel import Actions, Panel, PanelSpec, Place
from mimic_gui.components.part_lanes import PartLanes
from mimic_gui.panels.timeline.plot import LANE_HEIGHT, TimelinePlot
from mimic_gui.presenters.lanes import MOST_AGENT_LANES, TAIL_PER_LANE, ActorList, Lane, pairs_per_second
from mimic_gui.presenters.part_lanes import HEIGHTS, PartLane
from mimic_gui.presenters.verdicts import verdict_marks
from mimic_gui.state.stepping import own_rows, play_video, step
from mimic_gui.state.tour import bookmarked_rows
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, SearchBox, command_link
from mimic_gui.widgets.icons import IconButton
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.lanes_item import LaneScene
from mimic_gui.widgets.layouts import framed, row
from mimic_gui.widgets.legend import Legend
from mimica.analysis.played_through import MOST_PLAYED
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.data.pair_table import PairTable
from mimica.presentation.parts import briefly_titled

HELP = "What was done, over what the companion would do now. Click to select, drag to pan, scroll to zoom."
SPEEDS = (1, 4, 16)
FRAME_MS = 33
MARGINS, ROOMY = 78, 1.25
"""The pixels of height that are no lane's, and how much taller than they must be the parts' lanes are, given room."""
LEAST_FOR_PARTS, MOST_FOR_PARTS = 3.5, 8.6
"""In ordinary lanes: the room that the parts' lanes always get, and what they ask for before they would scroll."""
ALONE = "What the companion would do at each moment taken alone. The panels explain this answer, and you judge it."
IN_TURN = (
    "What it does when it meets these moments one after another, as in a game and in Quality's test. It then goes by "
    "its own earlier actions, and its habits make it follow through and keep to the player's pace. "
    f"Of a long recording, it meets only the latest pairs: {MOST_PLAYED:,} at most."
)


class TimelinePanel(Panel):
    """Shows the lanes, and plays the recording back."""

    spec = PanelSpec("timeline", "Timeline", HELP, Place("below", "review", 1))

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(
            workspace.highlight.changed, workspace.draft.changed, workspace.answers.changed, workspace.plots.changed
        )
        self.plot, self.legend, self.place = TimelinePlot(), Legend(), Line(tone="muted", size=11)
        self.feature, self.speed = DropDown("Feature to plot", 140, 21), DropDown("Playback speed", 54, 21)
        self.speed.addItems([f"{speed}×" for speed in SPEEDS])
        self.speed.setToolTip("Playback speed")
        self.speed.hide()
        self._recording: PairTable | None = None
        self._roster: ActorList | None = None
        self._lanes: list[Lane] = []
        self._lanes_of: object = None
        self._features: list[str] | None = None
        self._following = False
        self.filter = SearchBox("Filter the lanes", self.plot)
        self.filter.setToolTip("Type part of a name, or several with commas between")
        self.filter.setFixedSize(140, 23)
        self.filter.textEdited.connect(self._filter_lanes)
        self._part_lanes, self.scroller = PartLanes(workspace), QScrollBar(Qt.Orientation.Vertical)
        self.scroller.setAccessibleName("The parts' lanes")
        self.scroller.hide()
        self.scroller.valueChanged.connect(self.refresh)
        self.plot.scrolled.connect(lambda lanes: self.scroller.setValue(self.scroller.value() + lanes))
        self.plot.part_picked.connect(self._pick_part)
        self.wanted_height = 0.0
        """For the parts' lanes, if there are any."""
        self._revealed: str | None = None
        """The picked part that was last scrolled into view."""
        self._row: int | None = None
        self._pairs_due, self._pace = 0.0, 1.0
        self._timer, self._clock = QTimer(self, interval=FRAME_MS), QElapsedTimer()
        self._timer.timeout.connect(self._advance)
        self.selection.playing_changed.connect(self._set_playing)
        self.plot.picked.connect(self.selection.select)
        self.feature.activated.connect(lambda: workspace.plots.set_feature(self.feature.currentData()))
        shapes = {"previous_stretch": "far back", "previous": "back", "play": "play", "next": "forward"}
        shapes |= {"next_stretch": "far forward"}
        self.buttons = {name: IconButton(commands[name], s, "pause") for name, s in shapes.items()}
        self.difference = command_link(commands["next_difference"], "Next difference")
        transport = framed(row(*self.buttons.values(), spacing=0))
        self.arrange(
            [
                self.filter,
                self.legend,
                self.difference,
                self.place,
                self.speed,
                transport,
                self.feature,
            ],
            row(self.plot, self.scroller, spacing=0),
        )

    def _pick_part(self, name: str) -> None:
        """Beside axes, the agents' own lanes are of the picked output, so a click on one picks nothing."""
        if name or not self.doc.layout.axes:
            self.doc.pick(name)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self._refit)

    def _refit(self) -> None:
        if self.doc.has_rows and self.is_on_show and self._recording is not None and not self.doc.layout.is_plain:
            self.refresh()

    def _set_playing(self, playing: bool) -> None:
        if not playing:
            self._timer.stop()
            return
        self.speed.show()
        if self._at_end():
            self.selection.select(own_rows(self.workspace)[0])
        self._pairs_due, self._pace = 0.0, pairs_per_second(self.doc.timeline.played.t[own_rows(self.workspace)])
        self._clock.start()
        self._timer.start()

    def _at_end(self) -> bool:
        return bool(self.selection.recorded_row == own_rows(self.workspace)[-1])

    def _advance(self) -> None:
        if self.selection.edits or self._at_end():
            self.selection.set_playing(False)
            return
        seconds = self._clock.restart() / 1000 * SPEEDS[self.speed.currentIndex()]
        if play_video(self.workspace, seconds):
            return
        self._pairs_due += seconds * self._pace
        if pairs := int(self._pairs_due):
            self._pairs_due -= pairs
            step(self.workspace, pairs)

    def start_search(self) -> None:
        self.show()
        self.filter.show()
        self.filter.start()

    def change_lane(self, direction: int) -> None:
        roster = ActorList(self.doc.timeline.played)
        wanted = roster.matching(self.filter.text())
        if (row := roster.neighbour(self.selection.recorded_row or 0, wanted, direction)) is not None:
            self.selection.follow_lane(row)

    def _filter_lanes(self) -> None:
        """While following, keep to an agent that is on show."""
        played = self.doc.timeline.played
        if self.selection.following and played.actor[self.selection.recorded_row or 0] not in ActorList(
            played
        ).matching(self.filter.text()):
            self.change_lane(0)
        self.refresh()

    def reset(self) -> None:
        super().reset()
        self.selection.set_playing(False)
        self._recording = self._roster = self._lanes_of = None
        self._revealed = None
        self._part_lanes.reset()
        self.plot.reset()
        self.filter.clear()

    def refresh(self) -> None:
        workspace, timeline = self.workspace, self.doc.timeline
        at, following = self.selection.recorded_row, self.selection.following is not None
        if (timeline.played, following) != (self._recording, self._following):
            self._take_recording()
        roster = self._roster
        assert roster
        wanted = roster.matching(self.filter.text())
        self.filter.has_found = bool(len(wanted))
        selected = None if at is None else int(timeline.played.actor[at])
        on_show = roster.on_show(wanted, selected)
        if (lanes_of := (roster, wanted, on_show)) != self._lanes_of:
            # The parts' lanes show one player and one companion, so only more than that need lanes of their own.
            fit_in_parts = self.doc.layout.axes and len({key % 2 for key in roster.keys}) == len(roster.keys)
            self._lanes_of, self._lanes = lanes_of, [] if fit_in_parts else roster.lanes(wanted, on_show)
        lanes = [*self._lanes, *self._answers_lane()]
        parts, least = self._parts_in_view(len(lanes))
        answers = (
            self.doc.companion,
            workspace.learner.active,
            self.shown.prefers_held_out,
            workspace.answers.revision,
            workspace.answers.total,
            workspace.answers.played,
            parts and (parts, self.doc.picked, selected),
            self.doc.is_live,
            bookmarked_rows(workspace),
        )
        if (
            shown := (
                *answers,
                lanes_of,
                workspace.highlight.marked.tobytes(),
                workspace.plots.feature,
                theme.colour("text"),
            )
        ) != self._filled_from:
            self._filled_from = shown
            self._show_scene(lanes, self._part_lanes.of(parts, roster, wanted, selected), least)
        self.plot.show_cursor(at, follow=at != self._row and not following)
        self._row = at
        tip = f"Pairs are numbered from 0 to {self.doc.current.history.pair_count - 1:,}."
        self.place.set_text("no lane has that name" if not wanted else "" if at is None else timeline.name(at), tip=tip)
        self.difference.setVisible(not self.doc.is_live)

    def _take_recording(self) -> None:
        timeline, self._following = self.doc.timeline, self.selection.following is not None
        anew, self._recording, self._roster = self._recording is None, timeline.played, ActorList(timeline.played)
        lanes = len(self._roster.keys)
        self.plot.show_recording(timeline, anew, TAIL_PER_LANE * lanes if self._following else None)
        self.filter.setPlaceholderText(f"Filter {lanes:,} lanes")
        self.filter.setVisible(lanes > MOST_AGENT_LANES or bool(self.filter.text()) or self.filter.hasFocus())
        if (names := list(timeline.played.by_name)) != self._features:
            self._features = names
            self.feature.clear()
            self.feature.addItem("Plot a feature…", None)
            for name in names:
                self.feature.addItem(name, name)

    def _answers_lane(self) -> list[Lane]:
        if self.doc.is_live or self.doc.layout.axes:
            return []
        name = "It would do" if any(key % 2 for key in self.doc.timeline.played.actors) else "Companion"
        answers = self.workspace.answers
        alone = Lane(name if self.shown.prefers_held_out else "As it is now", answers.codes, tip=ALONE)
        return [alone, Lane(answers.played.title, answers.played.codes, tip=IN_TURN)] if answers.played else [alone]

    def _parts_in_view(self, lanes: int) -> tuple[list[Part], float]:
        """The parts that fit under some other lanes, and the least room to keep for them all."""
        parts = [] if self.doc.layout.is_plain else briefly_titled(self.doc.layout)
        heights = [HEIGHTS[part.kind] for part in parts]
        least = lanes + min(sum(heights), max([LEAST_FOR_PARTS - lanes, *heights]))
        self.wanted_height = MARGINS + min(lanes + sum(heights) * ROOMY, MOST_FOR_PARTS) * LANE_HEIGHT if parts else 0
        room = max(self.plot.lanes_that_fit(bool(self.workspace.plots.feature)), least) - lanes + 0.01

        def first_to_show(last: int) -> int:
            return next((first for first in range(last) if sum(heights[first : last + 1]) <= room), max(last, 0))

        names, picked = [part.name for part in parts], self.doc.picked
        with QSignalBlocker(self.scroller):
            self.scroller.setRange(0, first_to_show(len(parts) - 1))
            if picked != self._revealed and picked in names:
                place = names.index(picked)
                self.scroller.setValue(min(max(self.scroller.value(), first_to_show(place)), place))
        self._revealed, first = picked, self.scroller.value()
        in_view = [part for place, part in enumerate(parts[first:], first) if sum(heights[first : place + 1]) <= room]
        self.scroller.setPageStep(len(in_view))
        self.scroller.setVisible(len(in_view) < len(parts))
        return in_view, least

    def _show_scene(self, lanes: list[Lane], parts: list[PartLane], least: float) -> None:
        workspace, timeline = self.workspace, self.doc.timeline
        styles = [self.doc.styles[action] for action in self.doc.pairs.actions]
        scene = LaneScene(
            len(timeline),
            lanes,
            styles,
            verdict_marks(workspace),
            workspace.highlight.marked,
            bookmarked_rows(workspace),
            parts=parts,
        )
        self.plot.show_scene(scene, timeline.played.by_name.get(workspace.plots.feature or ""), least)
        # A live legend holds still. Otherwise the commonest actions come first, since not all may fit.
        order = (
            self.doc.styles
            if self.doc.is_live
            else dict.fromkeys([*(() if self.doc.layout.axes else self.doc.current.summary.actions), *self.doc.styles])
        )
        choices = [style for lane in parts if lane.part.kind is PartKind.CHOICE for style in lane.styles]
        whole = [self.doc.styles[action] for action in order if lanes]
        self.legend.show_styles([*choices, *whole] if self.doc.part else [*whole, *choices], scene.key)
        self.feature.setItemText(0, "No plot" if workspace.plots.feature else "Plot a feature…")
        self.feature.setCurrentIndex(max(self.feature.findData(workspace.plots.feature), 0))
