"""Storing events in groups, while answers go on."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mimica.data.events import Event
from mimica.host.session_writer import CHECK_EVERY, SessionWriter
from mimica.storage import codec
from mimica.storage.pictures import Picture, extract_pictures
from mimica.util.errors import MimicError

LINGER = 0.05
"""Seconds that events which nobody waits for may gather."""
FLOOD, FLOOD_PAUSE = 2**14, 0.025
"""If so many bytes of lines arrive during a commit, the next waits this long, to leave time for reading them."""
RETRY = 0.5
CROWDED, FULL = 4 * 2**20, 16 * 2**20
"""Bytes of lines that wait to be stored."""


class Recorder:
    """Queues events, and commits them in groups on a thread."""

    def __init__(self, writer: SessionWriter) -> None:
        self.problem: str | None = None
        """Why nothing can be stored. What is waiting is kept, and tried again."""
        self.before_commit: Callable[[], object] = lambda: None
        self.after_attempt: Callable[[], object] = lambda: None
        self.writer, self._thread = writer, ThreadPoolExecutor(1)
        self._events: list[Event] = []
        self._backlog = 0
        self._once_stored: list[Callable[[], object]] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._work, self._urgent, self._flushing = asyncio.Event(), asyncio.Event(), asyncio.Event()

    @property
    def crowded(self) -> bool:
        """Whether so much waits to be stored that reading should pause."""
        return self._backlog > CROWDED and not self.problem

    @property
    def full(self) -> bool:
        """Whether nothing can be stored, and no more fits in memory."""
        return self._backlog > FULL and bool(self.problem)

    def add(self, event: Event, size: int = 100) -> None:
        self._events.append(event)
        self._backlog += size
        self._work.set()

    def hurry(self) -> None:
        self._work.set()
        self._urgent.set()

    def once_stored(self, call: Callable[[], object]) -> None:
        self._once_stored.append(call)

    async def flush(self) -> None:
        """Wait until all that was added so far is durable. Raises `MimicError` if it could not be stored."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        self._flushing.set()
        self.hurry()
        await waiter

    async def run(self) -> None:
        while True:
            # With nothing to store, the writer still looks at whether the file is there.
            if await _wait(self._work, CHECK_EVERY):
                await _wait(self._urgent, LINGER)
            await self._commit()
            if self.problem:
                await asyncio.sleep(RETRY)
                self._work.set()
            elif self._backlog > FLOOD:
                await _wait(self._flushing, FLOOD_PAUSE)

    async def _commit(self) -> None:
        self.before_commit()
        self._work.clear()
        self._urgent.clear()
        self._flushing.clear()
        group = _encoded(self._events)
        size, calls, waiters = self._backlog, len(self._once_stored), self._waiters
        self._events, self._waiters = [], []
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self.writer.store, group)
        except MimicError as error:
            self.problem = str(error)
        else:
            self.problem, self._backlog = None, self._backlog - size
            due, self._once_stored = self._once_stored[:calls], self._once_stored[calls:]
            for call in due:
                call()
        for waiter in (waiter for waiter in waiters if not waiter.done()):
            if self.problem:
                waiter.set_exception(MimicError(self.problem))
            else:
                waiter.set_result(None)
        self.after_attempt()

    def close(self) -> None:
        self._thread.shutdown()


def _encoded(events: list[Event]) -> list[codec.StoredRow | Picture]:
    """The pictures, and one row for all the events."""
    items = list(extract_pictures(events))
    pictures = [item for item in items if isinstance(item, Picture)]
    return [*pictures, codec.encode_batch([item for item in items if not isinstance(item, Picture)])] if items else []


async def _wait(event: asyncio.Event, seconds: float | None) -> bool:
    if not event.is_set():
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
    return event.is_set()
