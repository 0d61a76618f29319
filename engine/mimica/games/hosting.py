"""Playing many games at once, each against a real host of its own."""

import contextlib
import functools
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from mimica.client import Answer, Client
from mimica.host.endpoints import Endpoint, parse_address
from mimica.host.launch import launch
from mimica.learners import DEFAULT_LEARNER
from mimica.util.errors import MimicError, Progress

TIMEOUT, MOST_WORKERS = 120.0, 8

_Started = TypeVar("_Started")
_Result = TypeVar("_Result")
_starting = threading.Lock()
_cleanups: list[Callable[[], object]] = []
"""What stops each running process, so that a worker whose parent is killed can end its own."""


class LockstepClient(Client):
    """A client that lets the host learn before each ask and waits for the answer, so that a seed gives one game."""

    _has_taught = False

    def pair(self, *arguments: Any, **options: Any) -> None:
        self._has_taught = True
        super().pair(*arguments, **options)

    def ask(self, *arguments: Any, **options: Any) -> Answer:
        if self._has_taught:
            self._has_taught = False
            self.sync().wait(TIMEOUT)
        answer = super().ask(*arguments, **options)
        if not answer.wait(TIMEOUT) or answer.decision is None:
            raise MimicError(f"The host gave the game no answer. {answer.reason or ''} Run it again.")
        return answer


@contextlib.contextmanager
def managed_process(start: Callable[[], _Started], end: Callable[[_Started], object]) -> Iterator[_Started]:
    """Start a process, and end it on leaving or if this worker's parent is killed."""
    with _starting:
        started = start()
        _cleanups.append(cleanup := functools.partial(end, started))
    try:
        yield started
    finally:
        cleanup()
        _cleanups.remove(cleanup)


@contextlib.contextmanager
def hosted_client(session: Path, hello: Mapping[str, Any], learner: str = DEFAULT_LEARNER) -> Iterator[Client]:
    """Start a host on a session, and give a lockstep client of it."""
    with (
        managed_process(lambda: launch(session, Endpoint(port=0), learner), lambda host: host.stop()) as host,
        LockstepClient(*parse_address(host.address), **hello) as client,
    ):
        host.wait_until_trained()
        yield client
        client.sync().wait(TIMEOUT)


def _end_with_parent() -> None:
    def watch(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        _starting.acquire()
        try:
            for cleanup in _cleanups[::-1]:
                cleanup()
        finally:
            os._exit(1)

    threading.Thread(target=watch, args=(multiprocessing.parent_process(),), daemon=True).start()


def in_parallel(work: Callable[..., _Result], jobs: Sequence[tuple[Any, ...]], progress: Progress) -> list[_Result]:
    """Call `work` with each job's arguments, in worker processes, and return the results in order."""
    results, workers = list[_Result](), min(os.cpu_count() or 1, MOST_WORKERS, len(jobs))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent) as pool:
        for result in pool.map(work, *zip(*jobs, strict=True)):
            results.append(result)
            progress("Playing", len(results) / len(jobs))
    return results
