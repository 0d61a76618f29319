"""The game's own picture of the selected moment."""

from PySide6.QtCore import Signal

from mimic_gui.presenters.map import selected_picture
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.frame_view import FrameView
from mimica.util.errors import MimicError

NO_PICTURE = MimicError("This moment has no picture. Drop a video of it on the window to see one.")


class PictureCanvas(FrameView):
    """Asks for the picture, and repaints by itself when that has been read."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("The game's picture of the selected moment")
        self._workspace, self._cache = workspace, workspace.pictures.large
        self._cache.loaded.connect(self._catch_up)
        workspace.pictures.changed.connect(self._catch_up)

    def reset(self) -> None:
        self.show_loaded(None)

    def _catch_up(self) -> None:
        if self.isVisible() and self._workspace.doc.has_rows:
            self.refresh()

    def refresh(self) -> None:
        selection, picture = self._workspace.selection, selected_picture(self._workspace)
        loaded = NO_PICTURE if picture is None else self._cache.get(picture)
        if loaded is None and (selection.is_playing or selection.following) and self._cache.latest is not self.shown:
            loaded = self._cache.latest
        self.show_waiting() if loaded is None else self.show_loaded(loaded)
        self.changed.emit()
