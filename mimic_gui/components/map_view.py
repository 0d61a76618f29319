"""The game's picture or scene at the selected moment, or else the positions in its state."""

from PySide6.QtWidgets import QStackedWidget

from mimic_gui.components.map_canvas import SceneCanvas, TrailCanvas
from mimic_gui.components.picture_canvas import PictureCanvas
from mimic_gui.presenters.map import Places, scene_place, selected_picture
from mimic_gui.state.workspace import Workspace


class MapView(QStackedWidget):
    """Shows whichever of the canvases suits the recording."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.canvases = self.scene, self.trail = SceneCanvas(workspace), TrailCanvas(workspace)
        self._placed: object = None
        for canvas in self.canvases:
            self.addWidget(canvas)
            canvas.picked.connect(workspace.selection.select)
        self.picture = PictureCanvas(workspace)
        self.addWidget(self.picture)
        self.has_both = False
        """The selected moment has both a picture and a map."""

    def reset(self) -> None:
        self.picture.reset()
        self.scene.show_scene(None)
        self.trail.places = self._placed = None
        self.trail.reset()

    def refresh(self, action: str | None = None) -> None:
        """Draw the selected moment. A trail has dots for one `action`, or for all."""
        canvas, has_picture = self._draw_map(action), selected_picture(self.workspace) is not None
        is_drawn = canvas is self.trail or bool(canvas and self.scene.scene and self.scene.scene.entities)
        self.has_both = has_picture and is_drawn
        if canvas is None or (has_picture and (self.workspace.plots.prefers_picture or not is_drawn)):
            self.setCurrentWidget(self.picture)
            self.picture.refresh()
        else:
            self.setCurrentWidget(canvas)

    def _draw_map(self, action: str | None) -> SceneCanvas | TrailCanvas | None:
        workspace, timeline = self.workspace, self.workspace.doc.timeline
        if timeline.scenes and (place := scene_place(workspace)) is not None:
            self.scene.show_scene(timeline.scenes.without_image(place))
        elif timeline.scenes:
            self.scene.show_scene(None)
        elif drawn := workspace.plots.state_map:
            if (placed := (timeline.played, drawn, action)) != self._placed:
                self._placed, self.trail.places = placed, Places.of(*placed)
            self.trail.show_moment(drawn, drawn.at(workspace.selection.state))
        return self.scene if timeline.scenes else self.trail if workspace.plots.state_map else None
