"""The commands for a log's video."""

from mimic_gui.commands.command import Command, Section
from mimic_gui.state.view import View

VIDEO = Section("Video", View.PANELS)

COMMANDS = (
    Command(VIDEO, "add_video", "Add a video…", "Ctrl+Shift+V", lambda app: app.videos.ask_to_add(),
        tip="See each moment of this log in a recording of the game", words="movie footage mp4 find replace locate"),
    Command(VIDEO, "line_up_video", "Line up the video…", "Shift+V", lambda app: app.videos.line_up(),
        tip="Mark one moment in both the log and its video", words="sync align offset delay",
        enabled=lambda app: app.workspace.pictures.track),
    Command(VIDEO, "remove_video", "Remove the video", "Ctrl+Alt+V", lambda app: app.videos.remove(),
        tip="From the selected moment's log. The file is untouched", words="detach unlink",
        enabled=lambda app: app.workspace.pictures.track),
)  # fmt: skip
