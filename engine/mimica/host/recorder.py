"""Storing events in groups, while answers go on."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mimica.core.errors import MimicError
from mimica.core.events import Event
from mimica.journal import Journal, codec

LINGER = 0.05
"""Seconds that events which nobody waits for may gather."""
IDLE = 0.1
RETRY = 0.5
CROWDED, FULL = 4 * 2**20, 16 * 2**20
"""Bytes of lines that wait to be stored."""


class Recorder:
    def __init__(self, journal: Journal) -> None:
        self.problem: str | None = None
        """Why nothing can be stored. What is waiting is kept, and tried again."""
        self.before_commit: Callable[[], object] = lambda: None
        self.after_attempt: Callable[[], object] = lambda: None
        self._journal, self._thread = journal, ThreadPoolExecutor(1)
        self._events: list[Event] = []
        self._rows: list[codec.StoredRow] = []
        self._backlog = 0
        self._once_stored: list[Callable[[], object]] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._work, self._urgent = asyncio.Event(), asyncio.Event()

    @property
    def crowded(self) -> bool:
        return self._backlog > CROWDED and not self.problem

    @property
    def full(self) -> bool:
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
        self.hurry()
        await waiter

    async def checkpoint(self) -> bool:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._journal.checkpoint)

    async def run(self) -> None:
        whole = False
        while True:
            if not await _wait(self._work, None if whole else IDLE):
                whole = await self.checkpoint()
                continue
            await _wait(self._urgent, LINGER)
            await self._commit()
            whole = False
            if self.problem:
                # Emptying the write-ahead log may itself make room.
                await self.checkpoint()
                await asyncio.sleep(RETRY)
                self._work.set()

    async def _commit(self) -> None:
        self.before_commit()
        self._work.clear()
        self._urgent.clear()
        if self._events:
            self._rows.append(codec.encode_batch(self._events))
        size, calls, waiters = self._backlog, len(self._once_stored), self._waiters
        self._events, self._waiters = [], []
        try:
            if self._rows:
                await asyncio.get_running_loop().run_in_executor(self._thread, self._write)
        except MimicError as error:
            self.problem = str(error)
        else:
            self.problem, self._rows, self._backlog = None, [], self._backlog - size
            due, self._once_stored = self._once_stored[:calls], self._once_stored[calls:]
            for call in due:
                call()
        for waiter in (waiter for waiter in waiters if not waiter.done()):
            if self.problem:
                waiter.set_exception(MimicError(self.problem))
            else:
                waiter.set_result(None)
        self.after_attempt()

    def _write(self) -> None:
        self._journal.claim()
        self._journal.append_rows(self._rows)

    def close(self) -> None:
        self._thread.shutdown()


async def _wait(event: asyncio.Event, seconds: float | None) -> bool:
    if not event.is_set():
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
    return event.is_set()
