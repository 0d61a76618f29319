"""Where things were at the selected moment."""

from mimic_gui.components.map_view import MapView
from mimic_gui.components.panel import Actions, Enlarge, Panel, PanelSpec, Place
from mimic_gui.presenters.map import selected_picture
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, command_link
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.labels import Line, set_tone, show_if_any
from mimic_gui.widgets.layouts import STRETCH, column
from mimic_gui.widgets.paint import chip_icon
from mimica.data.wording import clock
from mimica.pictures.index import VideoPicture
from mimica.pictures.reading import LostVideo

HELP = "The game at the selected moment: its picture, or a map on which you can click a companion or a dot."


class MapPanel(Panel):
    """Shows the game's picture or scene, or the positions in the state."""

    spec = PanelSpec(
        "map",
        "Map",
        HELP,
        Place("right of", "answer", 4),
        Enlarge("Enlarge the map", "Shift+M", ("review", "state", "knn", "bayes", "verdicts", "pairs", "auto")),
        lambda workspace: workspace.plots.has_map,
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands)
        self.watch(workspace.plots.changed)
        self.view = MapView(workspace)
        self.scene, self.trail = self.view.scene, self.view.trail
        self.when, self.action = Line(tone="muted", size=11), DropDown("Which action to show", 112, 21)
        self.switch = command_link(commands["map_picture"], "")
        self.action.activated.connect(self.refresh)
        enlarge, flip = enlarge_button(commands["enlarge_map"]), command_link(commands["map_flip"], "Flip")
        self.flip, self.picture = flip, self.view.picture
        self.line_up, self.find_video = (
            command_link(commands["line_up_video"], ""),
            command_link(commands["add_video"], ""),
        )
        self.picture.changed.connect(self._offer_video_commands)
        links = self.find_video, self.line_up, self.switch, flip, enlarge
        self.arrange([self.when, STRETCH, self.action, *links], column(self.view))

    def reset(self) -> None:
        super().reset()
        self.view.reset()
        self.action.clear()

    def refresh(self) -> None:
        if not self.doc.timeline.scenes:
            listed = [self.action.itemData(place) for place in range(1, self.action.count())]
            if listed != list(self.doc.styles)[: len(listed)]:
                self.action.clear()
            if not self.action.count():
                self.action.addItem("Every action", None)
            for action, style in list(self.doc.styles.items())[self.action.count() - 1 :]:
                self.action.addItem(chip_icon(style), style.label, action)
        self.view.refresh(self.action.currentData())
        scene, is_picture = self.scene.scene, self.view.currentWidget() is self.picture
        drawn = self.workspace.plots.state_map if self.view.currentWidget() is self.trail else None
        self.action.setVisible(bool(drawn and drawn.actor))
        self.flip.setVisible(not is_picture)
        self.title.set_text("Picture" if is_picture else self.spec.title, tip=self.spec.help)
        self.title.setMinimumWidth(self.title.sizeHint().width())
        when = "now" if self.selection.following else f"at {clock(scene.t)}" if scene and abs(scene.t) < 1e9 else ""
        self.when.set_text(when if scene else "")
        self.switch.setText("Map" if is_picture else "Picture")
        self.switch.setVisible(self.view.has_both)
        self._offer_video_commands()

    def _offer_video_commands(self) -> None:
        """Say which file the picture is from. A video that has not been lined up may show the wrong moment."""
        is_picture, track = self.view.currentWidget() is self.picture, self.workspace.pictures.track
        picture = selected_picture(self.workspace) if is_picture else None
        if isinstance(picture, VideoPicture):
            self.when.set_text(f"{clock(picture.seconds)} in {picture.video.name}", tip=picture.video.path)
        is_lost, is_lined_up = (
            isinstance(self.picture.shown, LostVideo),
            bool(track and track.link and track.link.marks),
        )
        show_if_any(self.find_video, "Find the video…" * (is_picture and is_lost))
        show_if_any(
            self.line_up,
            ("Line up…" if is_lined_up else "Not lined up yet…") * bool(is_picture and track and not is_lost),
        )
        set_tone(self.line_up, "accent" if is_lined_up else "warn")
