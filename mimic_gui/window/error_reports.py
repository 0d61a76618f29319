"""Errors that nothing expected: each goes to a log file, and gets one dialog."""

import faulthandler
import sys
import threading
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from mimic_gui.dialogs.help import ErrorDialog
from mimica.session.error_log import log_exception, log_path


class ErrorReporter(QObject):
    """Logs uncaught errors from any thread, and shows a dialog."""

    _happened = Signal(str, object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._places: set[object] = set()
        # Queued, since it may come from another thread, or from the middle of painting.
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.note
        threading.excepthook = lambda failed: self.note(failed.exc_type, failed.exc_value, failed.exc_traceback)
        try:
            log_path().parent.mkdir(parents=True, exist_ok=True)
            faulthandler.enable(log_path().open("a", encoding="utf-8"))
        except OSError:
            return

    def note(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        """Report an error, once for each place, since one in painting comes again at every frame."""
        if (place := (kind, *((f.filename, f.lineno) for f in traceback.extract_tb(trace)[-1:]))) in self._places:
            return
        self._places.add(place)
        self._happened.emit(*log_exception(error or kind()))

    def _show(self, details: str, log: Path | None) -> None:
        if not any(each.isVisible() for each in self._window.findChildren(ErrorDialog)):
            ErrorDialog(self._window, details, log).show()
