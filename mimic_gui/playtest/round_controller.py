"""Gets a participant's rounds ready, starts them and ends them, without holding up the window."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from mimic_gui.jobs.scheduler import Queue
from mimic_gui.playtest.rounds import Round
from mimica.playtest.file import PlaytestFile
from mimica.playtest.record import Joined, Played
from mimica.util.errors import MimicError, Progress

LOOK_EVERY_MS = 100


class RoundController(QObject):
    """Runs one participant's rounds on a background queue."""

    started = Signal(object)
    ended = Signal(object, str)
    failed = Signal(str)

    def __init__(self, parent: QObject, file: PlaytestFile, who: Joined, queue: Queue) -> None:
        super().__init__(parent)
        self._file, self._who, self._queue = file, who, queue
        self.round: Round | None = None
        """Only the worker sets it, so that a round is cleared away even if nobody waits for it any more."""
        self._prepared: int | None = None
        self._turn = 0
        """Changes when what was asked for is no longer wanted."""
        self._watch = QTimer(self, interval=LOOK_EVERY_MS)
        self._watch.timeout.connect(self._poll)

    def prepare(self, index: int) -> None:
        """Get a round ready ahead of time. A failure is reported by `start`, which tries again."""
        if self._prepared != index:
            self._prepared = index
            self._queue.submit(partial(self._make, index))

    def _make(self, index: int, progress: Progress) -> str | None:
        if self.round and self.round.index != index:
            self._clear()
        try:
            self.round = self.round or Round(self._file, self._who, index)
        except MimicError as error:
            return str(error)
        return None

    def start(self, index: int) -> None:
        self._queue.submit(partial(self._make, index), partial(self._begin, self._turn))

    def _begin(self, turn: int, problem: str | None) -> None:
        if turn != self._turn:
            return
        try:
            if problem or not self.round:
                raise MimicError(problem)
            self.round.start()
        except MimicError as error:
            self.release()
            self.failed.emit(str(error))
        else:
            self._watch.start()
            self.started.emit(self.round)

    def _poll(self) -> None:
        if self.round and self.round.has_ended:
            self.end()

    def end(self) -> None:
        if self._watch.isActive():
            self._watch.stop()
            self._prepared = None
            self._queue.submit(lambda _: self._clear(), partial(self._report_end, self._turn))

    def _report_end(self, turn: int, outcome: tuple[Played, str] | None) -> None:
        if outcome and turn == self._turn:
            self.ended.emit(*outcome)

    def release(self) -> None:
        self._watch.stop()
        self._prepared, self._turn = None, self._turn + 1
        self._queue.submit(lambda _: self._clear())

    def _clear(self) -> tuple[Played, str] | None:
        """On the worker."""
        finished, self.round = self.round, None
        return finished.finish() if finished else None
