"""Where things were at the selected moment."""

from PySide6.QtWidgets import QStackedWidget

from mimic_gui.model.mapping import Places, scene_place
from mimic_gui.model.workspace import Workspace
from mimic_gui.widgets.controls import STRETCH, DropDown, Line, column, command_link
from mimic_gui.widgets.icons import IconButton
from mimic_gui.widgets.map_canvas import SceneCanvas, TrailCanvas
from mimic_gui.widgets.paint import chip_icon
from mimic_gui.widgets.panel import Commands, Panel
from mimica.core.wording import clock

HELP = "Where things were at the selected moment. Click a companion, or a dot, to select it."


class MapPanel(Panel):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__(workspace, "Map", HELP)
        self.scene, self.trail, self.pages = SceneCanvas(workspace), TrailCanvas(workspace), QStackedWidget()
        self.when, self.action = Line(tone="muted", size=11), DropDown("Which action to show", 112, 21)
        self._picture = commands["map_picture"]
        self.switch = command_link(self._picture, "")
        for canvas in (self.scene, self.trail):
            self.pages.addWidget(canvas)
            canvas.picked.connect(workspace.select)
        self.action.activated.connect(self.refresh)
        self._picture.setChecked(True)
        self._picture.triggered.connect(self.refresh)
        commands["map_flip"].triggered.connect(self._flip)
        enlarge, flip = (
            IconButton(commands["enlarge_map"], "enlarge", "shrink"),
            command_link(commands["map_flip"], "Flip"),
        )
        self.arrange([self.when, STRETCH, self.action, self.switch, flip, enlarge], column(self.pages))

    def _flip(self) -> None:
        for canvas in (self.scene, self.trail):
            canvas.flipped = not canvas.flipped
            canvas.update()

    def forget(self) -> None:
        super().forget()
        self.scene.show_scene(None)
        self.trail.places = None
        self.action.clear()

    def refresh(self) -> None:
        workspace, moments = self.workspace, self.workspace.moments
        self.pages.setCurrentWidget(self.scene if moments.scenes else self.trail)
        self.action.setVisible(not moments.scenes)
        if moments.scenes and (place := scene_place(workspace)) is not None:
            scene, wants_picture = moments.scenes[place], self._picture.isChecked()
            self.scene.show_scene(scene, as_picture=wants_picture or not scene.entities)
            self.when.say("now" if workspace.following else f"at {clock(scene.t)}" if abs(scene.t) < 1e9 else "")
            self.switch.setText("Entities" if wants_picture else "Picture")
            self.switch.setVisible(bool(scene.image and scene.entities))
        elif moments.scenes:
            self.scene.show_scene(None)
            self.when.say("")
        elif workspace.position:
            self._refresh_trail(workspace.position)

    def _refresh_trail(self, position: tuple[str, str]) -> None:
        self.when.say("")
        self.switch.hide()
        if not self.action.count():
            self.action.addItem("Every action", None)
        for action, look in list(self.workspace.looks.items())[self.action.count() - 1 :]:
            self.action.addItem(chip_icon(look), look.label, action)
        if (shown := (self.workspace.moments.played, position, self.action.currentData())) != self._shown:
            self._shown, self.trail.places = shown, Places.of(*shown)
        self.trail.update()
