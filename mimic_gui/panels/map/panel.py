"""Where things were at the selected moment."""

from mimic_gui.components.map_view import MapView
from mimic_gui.components.panel import Actions, Enlarge, Panel, PanelSpec, Place
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import DropDown, command_link
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.labels import Line
from mimic_gui.widgets.layouts import STRETCH, column
from mimic_gui.widgets.paint import chip_icon
from mimica.data.wording import clock

HELP = "Where things were at the selected moment. Click a companion, or a dot, to select it."


class MapPanel(Panel):
    """Shows the game's scene, or the positions in the state."""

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
        self.arrange([self.when, STRETCH, self.action, self.switch, flip, enlarge], column(self.view))

    def reset(self) -> None:
        super().reset()
        self.view.reset()
        self.action.clear()

    def refresh(self) -> None:
        workspace = self.workspace
        self.action.setVisible(
            not self.doc.timeline.scenes and bool((drawn := workspace.plots.state_map) and drawn.actor)
        )
        if not self.doc.timeline.scenes:
            listed = [self.action.itemData(place) for place in range(1, self.action.count())]
            if listed != list(self.doc.styles)[: len(listed)]:
                self.action.clear()
            if not self.action.count():
                self.action.addItem("Every action", None)
            for action, style in list(self.doc.styles.items())[self.action.count() - 1 :]:
                self.action.addItem(chip_icon(style), style.label, action)
        self.view.refresh(self.action.currentData())
        scene = self.scene.scene
        when = "now" if self.selection.following else f"at {clock(scene.t)}" if scene and abs(scene.t) < 1e9 else ""
        self.when.set_text(when if scene else "")
        self.switch.setText("Entities" if workspace.plots.prefers_picture else "Picture")
        self.switch.setVisible(bool(scene and scene.image and scene.entities))
