"""Training, in a low-priority process of its own. A thread would hold Python's lock while a game waits."""

import asyncio
import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

from mimica.companion.characters import Companions
from mimica.companion.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache, SharedModels
from mimica.companion.verdicts import propose_reach
from mimica.data.column_mapping import Names
from mimica.data.events import Event, Verdict
from mimica.data.reach import Reach
from mimica.host.session_writer import SessionWriter
from mimica.ingest.recording import Recording
from mimica.session import default_ignores
from mimica.session.error_log import log_exception
from mimica.storage import Journal, recovery
from mimica.util.errors import MimicError
from mimica.util.memory import limit_malloc_caching
from mimica.util.pipes import detach_stdin, receive_object, send_object

NICENESS = 10
TRIES = 2
"""How often a job is tried. A process that was killed from outside is no reason to fail a sync."""


class Trainer:
    """Sends jobs to the training process. That reads the pairs from the session file, so they must be stored first."""

    def __init__(self, writer: SessionWriter) -> None:
        self._writer, self._thread = writer, ThreadPoolExecutor(1)
        self._process = self._start()

    def shared_models(self) -> SharedModels:
        return SharedModels(recovery.models_folder(self._writer.path), writes=True)

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
        low_priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        try:
            return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=low_priority)
        except OSError as error:
            raise MimicError(
                f"The training process cannot be started ({error.strerror}). Close other programs or games."
            ) from None

    async def fit(self, config: CompanionConfig, learners: Sequence[str]) -> Companions:
        companions: Companions = await self._run(config, None, learners)
        return companions

    async def propose(self, config: CompanionConfig, verdict: Verdict) -> Reach:
        reach: Reach = await self._run(config, verdict, ())
        return reach

    async def screen(self, config: CompanionConfig) -> Names:
        found: Names = await self._run(config, "screen", ())
        return found

    async def _run(self, *parts: object) -> Any:
        for _ in range(TRIES):
            # Here and not on the thread, since answering a game fills the caches of what is being pickled.
            job = pickle.dumps((source := self._writer.source, self.shared_models(), *parts))
            if self._process.poll() is not None:
                self._end()
                self._process = self._start()
            result = await asyncio.get_running_loop().run_in_executor(self._thread, self._exchange, job)
            if result is not None and not isinstance(result, MimicError):
                return result
            if result is not None and source == self._writer.source and source.exists():
                break
        raise result or MimicError("The training process ended unexpectedly, perhaps for lack of memory.")

    def _exchange(self, job: bytes) -> Any:
        """Send a job and return its result, or None if the process has ended."""
        jobs, results = self._process.stdin, self._process.stdout
        assert jobs and results
        try:
            jobs.write(job)
            jobs.flush()
            return receive_object(results)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            self._process.wait()
            return None

    def _end(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
        self._process.wait()

    def close(self) -> None:
        self._process.kill()
        self._thread.shutdown()
        self._end()


class _TrainingProcess:
    def __init__(self) -> None:
        self._journal: Journal | None = None
        self._recording = Recording()
        self._fitted = FitCache()

    def _catch_up(self, source: Path) -> None:
        if self._journal is None or self._journal.path != source.resolve():
            self._journal, self._recording = Journal(source), Recording()
        while new := self._journal.read_new():
            _apply_all(new, self._recording)
        if new is None:
            self._recording = self._journal.read_into(lambda events: _apply_all(events, Recording()))

    def work(
        self,
        source: Path,
        shared: SharedModels,
        config: CompanionConfig,
        job: Verdict | Literal["screen"] | None,
        learners: Sequence[str],
    ) -> Companions | Reach | Names:
        self._catch_up(source)
        self._fitted.shared, self._recording = shared, self._recording.without(config.trained.removed)
        if self._recording.count < config.trained.pairs:
            raise MimicError(f"{source.name} lacks some pairs that were stored in it.")
        pairs = self._recording.pairs(config.trained)
        if job == "screen":
            return default_ignores.find(self._recording, config, config.trained)
        if job is not None:
            return propose_reach(Companion(config, pairs, self._fitted), job).reach
        companions = Companions.of(config, pairs, self._fitted)
        companions.train(learners)
        return companions


def _apply_all(events: Iterable[Event], recording: Recording) -> Recording:
    for event in events:
        recording.apply(event)
    return recording


def _take_jobs(descriptor: int, jobs: "queue.SimpleQueue[Any]") -> None:
    """Queue the jobs from the host's pipe, and exit when that closes, as it does even if the host is killed."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), open(descriptor, "rb") as pipe:
        while True:
            jobs.put(pickle.load(pipe))
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    limit_malloc_caching()
    process, jobs = _TrainingProcess(), queue.SimpleQueue[Any]()
    threading.Thread(target=_take_jobs, args=(detach_stdin(), jobs), daemon=True).start()
    while True:
        result: object
        try:
            result = process.work(*jobs.get())
        except MimicError as error:
            result = MimicError(str(error))
        except Exception as error:
            if isinstance(error, MemoryError):
                raise
            log_exception(error)
            result = MimicError(f"Training failed ({error!r}). Please report this.")
        try:
            send_object(result, sys.stdout.buffer)
        except OSError:
            os._exit(0)
