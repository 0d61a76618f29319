"""Pausing a live game while the designer gives a verdict, or shapes any other change."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from mimic_gui.jobs.document_editor import DocumentEditor
from mimic_gui.jobs.host_status import HostConnection
from mimic_gui.state.signal import Signal

LOOK_EVERY_MS = 40


class JudgingPause:
    """Lets the game carry on once the change is cancelled or in force. A game that was already paused stays so."""

    def __init__(self, editor: DocumentEditor, host: HostConnection) -> None:
        self.editor, self.host, self.workspace = editor, host, editor.workspace
        self.changed = Signal[()]()
        self.resumed = Signal[bool]()
        """With whether the window was following the game when it was paused."""
        self.is_holding = False
        self._is_resuming = self._was_following = self._has_draft = False
        self._timer = QTimer(editor.queue.scheduler, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._resume_if_done)
        for signal in (self.workspace.draft.changed, self.workspace.doc.changed):
            signal.connect(self._draft_changed)
        self.workspace.live.pause_changed.connect(self._pause_changed)
        editor.leaving.connect(self._resume)

    def _draft_changed(self) -> None:
        draft = self.workspace.draft
        had_draft, self._has_draft = self._has_draft, draft.current is not None
        if self._has_draft and not had_draft:
            self.begin(draft.was_following)

    def begin(self, was_following: bool) -> None:
        """Pause now. It lasts for as long as there is a draft, or a menu is open."""
        live = self.workspace.live
        if live.can_pause and not self.is_holding and (self._is_resuming or not live.is_paused):
            self._was_following = was_following
            self.host.call("pause")
            self._hold(True)

    def _hold(self, wanted: bool) -> None:
        self.is_holding = wanted
        self._timer.start() if wanted else self._timer.stop()
        self.changed.emit()

    def _pause_changed(self) -> None:
        if not self.workspace.live.is_paused:
            if self.is_holding and not self._is_resuming:
                # The designer has let the game carry on.
                self._hold(False)
            self._is_resuming = False

    def _resume_if_done(self) -> None:
        if not (self.workspace.draft.current or QApplication.activePopupWidget() or self.editor.queue.busy):
            self._resume()
            self.resumed.emit(self._was_following)

    def _resume(self) -> None:
        if self.is_holding:
            self._is_resuming = self.workspace.doc.is_live
            self.host.call("resume")
            self._hold(False)
