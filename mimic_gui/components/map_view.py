"""The game's scene at the selected moment, or else the positions in its state."""

from PySide6.QtWidgets import QStackedWidget

from mimic_gui.components.map_canvas import SceneCanvas, TrailCanvas
from mimic_gui.presenters.map import Places, scene_place
from mimic_gui.state.workspace import Workspace


class MapView(QStackedWidget):
    """Shows whichever of the two map canvases suits the recording."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.canvases = self.scene, self.trail = SceneCanvas(workspace), TrailCanvas(workspace)
        self._placed: object = None
        for canvas in self.canvases:
            self.addWidget(canvas)
            canvas.picked.connect(workspace.selection.select)

    def reset(self) -> None:
        self.scene.show_scene(None)
        self.trail.places = self._placed = None
        self.trail.reset()

    def refresh(self, action: str | None = None) -> None:
        """Draw the selected moment. A trail has dots for one `action`, or for all."""
        workspace, timeline = self.workspace, self.workspace.doc.timeline
        self.setCurrentWidget(self.scene if timeline.scenes else self.trail)
        if timeline.scenes and (place := scene_place(workspace)) is not None:
            scene = timeline.scenes[place]
            self.scene.show_scene(scene, as_picture=workspace.plots.prefers_picture or not scene.entities)
        elif timeline.scenes:
            self.scene.show_scene(None)
        elif drawn := workspace.plots.state_map:
            if (placed := (timeline.played, drawn, action)) != self._placed:
                self._placed, self.trail.places = placed, Places.of(*placed)
            self.trail.show_moment(drawn, drawn.at(workspace.selection.state))
