"""Adding a video to a log, finding it again, lining it up and taking it away."""

from collections.abc import Sequence
from pathlib import Path

from mimic_gui.controllers.docks import Docks
from mimic_gui.controllers.files import FileController
from mimic_gui.dialogs.files import ask_to_open
from mimic_gui.dialogs.line_up import LineUpDialog
from mimica.data.events import DRAFT, VideoChange
from mimica.data.wording import listing
from mimica.pictures.linking import EXTENSIONS, video_changes
from mimica.session import Session
from mimica.util.errors import MimicError, Progress

VIDEOS = f"Videos (*{' *'.join(EXTENSIONS)});;All files (*)"
LINE_UP = "Line it up…"


class VideoController:
    """Makes the changes to a session's videos. Each can be undone, as a verdict can."""

    def __init__(self, files: FileController, docks: Docks) -> None:
        self._files, self._docks = files, docks
        self._editor, self._workspace, self._banner = files.editor, files.workspace, files.banner
        files.videos_dropped.connect(self.add)
        self._editor.leaving.connect(self._close_dialogs)

    def _close_dialogs(self) -> None:
        for dialog in self._files.window.findChildren(LineUpDialog):
            dialog.reject()

    def ask_to_add(self) -> None:
        pictures, source = self._workspace.pictures, self._workspace.doc.current.source
        track = pictures.index.track_at(self._workspace.selection.target_row)
        title = f"Choose the video of {track.source.name}" if track else "Choose a video"
        document = self._editor.document

        def chosen(path: Path) -> None:
            if document is self._editor.document:
                self.add([path], by_name=False)

        ask_to_open(self._files.window, title, VIDEOS, source if source.is_dir() else source.parent, chosen)

    def add(self, paths: Sequence[Path], by_name: bool = True) -> None:
        """Give each video to the log that it is named after, or else to the selected moment's."""
        workspace = self._workspace
        track = workspace.pictures.index.track_at(workspace.selection.target_row) if workspace.doc.has_rows else None
        changes, refusals = list[VideoChange](), list[MimicError]()

        def make(session: Session, progress: Progress) -> None:
            try:
                changes.extend(video_changes(paths, session.history, track.source.key if track else None, by_name))
            except MimicError as refusal:
                refusals.append(refusal)
            if changes:
                session.apply_all(changes)

        self._editor.change(
            "The video", make, then=lambda: self._files.report(refusals[0]) if refusals else self._show(changes)
        )

    def _show(self, changes: Sequence[VideoChange]) -> None:
        workspace, keys = self._workspace, [each.key for each in changes]
        workspace.pictures.clear()
        workspace.plots.show_picture(True)
        self._docks.panels["map"].reveal()
        added = [each for each in workspace.pictures.index.filmed if each.source.key in keys]
        if added and workspace.pictures.track not in added:
            workspace.selection.select(int(added[0].rows[0]))
        if videos := [(each.video, each.name) for each in changes if each.video]:
            words = f"Showing {listing([f'{video.name} with {log}' for video, log in videos], most=3)}."
            cut = "".join(f" {video.name} seems to be cut off." for video, _ in videos if video.is_cut_off)
            is_new = not all(each.marks for each in changes)
            advice = " If they did not start together, line them up." * is_new
            self._banner.show_message(words + cut + advice, "warn" if cut else "accent", LINE_UP * is_new, self.line_up)

    def line_up(self) -> None:
        workspace = self._workspace
        if not (workspace.doc.has_rows and workspace.pictures.track):
            return
        workspace.selection.set_playing(False)
        workspace.selection.select(workspace.selection.target_row)
        dialog = LineUpDialog(self._files.window, workspace)
        dialog.accepted.connect(lambda: self._store(dialog.change, "The video is lined up."))
        dialog.open()

    def remove(self) -> None:
        if track := self._workspace.pictures.track:
            name = track.source.name
            self._store(VideoChange(DRAFT, name, track.source.key), f"{name} has no video now. The file is untouched.")

    def _store(self, change: VideoChange, words: str) -> None:
        def report() -> None:
            self._banner.show_message(words, "accent", "Undo", self._editor.undo_of_latest())

        self._editor.change("The change to the video", lambda session, _: session.apply_all([change]), then=report)
