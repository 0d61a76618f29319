"""Reading the game's pictures, off the GUI thread."""

from functools import partial

from mimic_gui.jobs.job import result_or_error
from mimic_gui.jobs.scheduler import Priority, Queue, Scheduler, Task
from mimic_gui.state.pictures import Loaded, PictureCache
from mimica.pictures.index import Picture
from mimica.pictures.reading import PictureReader


class PictureLoader:
    """Fills one cache, the latest request first.

    Unlike a `Job`, it finishes a read that a newer request has overtaken. Otherwise fast playback would show nothing.
    """

    def __init__(self, scheduler: Scheduler, cache: PictureCache) -> None:
        self.queue, self._cache, self.reader = Queue(scheduler, Priority.NORMAL), cache, PictureReader()
        self._task: Task | None = None
        cache.wanted.connect(self._read_next)
        cache.cleared.connect(self._start_afresh)

    def _read_next(self) -> None:
        if self._task is None and self._cache.waiting:
            picture = self._cache.waiting.pop()
            work = partial(result_or_error, partial(self.reader.read, picture, self._cache.side))
            self._task = self.queue.submit(work, partial(self._done, picture), self._failed, disposable=True)

    def _done(self, picture: Picture, loaded: Loaded) -> None:
        self._task = None
        self._cache.put(picture, loaded)
        self._read_next()

    def _failed(self) -> None:
        self._task = None

    def _start_afresh(self) -> None:
        """Let go of the files too, which Windows would not let anyone move."""
        if self.queue.tasks or self.reader.has_open_files:
            self.queue.drop_disposable()
            self.queue.submit(lambda _: self.reader.close(), quiet=True)
        self._task = None
