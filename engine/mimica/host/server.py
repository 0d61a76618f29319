"""A host from start to stop, and what windows and commands can ask of it."""

import asyncio
import contextlib
import gc
import logging
import os
import secrets
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from mimica.companion.characters import Companions
from mimica.companion.fit_cache import FitCache
from mimica.data.bookmarks import Bookmark
from mimica.data.events import ChangeRequest, SettingsChange
from mimica.data.play_events import HostRun
from mimica.host.answerer import Answerer
from mimica.host.connections import Connection, Connector, listen
from mimica.host.endpoints import LOOPBACK, Endpoint
from mimica.host.follow import Follower
from mimica.host.message_handler import MessageHandler
from mimica.host.message_router import MessageRouter
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.host.resume import ResumeState, resume
from mimica.host.session_writer import SessionWriter
from mimica.host.trainer import Trainer
from mimica.host.training_scheduler import TrainingScheduler
from mimica.ingest.agent_registry import AgentRegistry
from mimica.ingest.validator import Validator
from mimica.learners import require_learner
from mimica.protocol.messages import ControlMessage
from mimica.protocol.status import GameStatus, Status
from mimica.readers.suspects import ignored_note
from mimica.session import Session, default_ignores
from mimica.session.error_log import log_exception
from mimica.session.host_client import HostAddress, decode_event, host_of
from mimica.storage import Journal, recovery
from mimica.util.errors import MimicError
from mimica.util.memory import limit_malloc_caching
from mimica.util.shell import quoted

RATE_SAMPLES, RATE_EVERY = 9, 0.25
SILENT_FOR = 0.5
"""Seconds after which a silent connection is shown as a game. A window or a command would have spoken."""
LULL, LONGEST_DRAIN = 0.05, 2.0
"""On stopping, lines are still read until none has come for a moment."""
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]

Report = Callable[[str], None]


def serve(
    session: Path, endpoint: Endpoint, learner: str, ready: Report, report: Report, preset: str | None = None
) -> list[str]:
    """Run until interrupted or told to stop. `ready` is given the address. Returns any last notices about the file."""
    require_learner(learner)
    _refuse_if_served(session)
    # The threads that store events and fetch models each need Python's lock for an instant, many times over.
    sys.setswitchinterval(0.0005)
    limit_malloc_caching()
    # The loop's own complaints would go straight to standard error, and block it if nobody reads that.
    logging.getLogger("asyncio").addHandler(_ReportHandler(report))
    with listen(endpoint.bind, endpoint.own_port) as listener, contextlib.closing(Journal(session)) as journal:
        try:
            journal.recover()
            if preset or endpoint.use:
                with Session.open(session, create=True) as opened:
                    if preset:
                        opened.configure(preset=preset)
                    if endpoint.use:
                        opened.keep_in_use(endpoint.use)
            resumed = resume(journal)
        except MimicError:
            # A host that began at the same moment had the lock before it had a port to tell of.
            _refuse_if_served(session)
            raise
        rescues = (recovery.rescue_notice(journal.path, rescued) for rescued in recovery.rescued_from(journal.path))
        for notice in dict.fromkeys([*journal.notices, *rescues]):
            report(notice)
        writer, last_notices = SessionWriter(journal, report), list[str]()
        with contextlib.ExitStack() as stack:
            stack.callback(lambda: last_notices.extend(writer.close()))
            trainer = stack.enter_context(contextlib.closing(Trainer(writer)))
            recorder = stack.enter_context(contextlib.closing(Recorder(writer)))
            host = Host(resumed, endpoint, learner, listener, recorder, trainer, report)
            del resumed
            # A collection that went through all that was loaded would hold up an answer.
            gc.freeze()
            # Windows's default loop stops listening for good if a game hangs up while it is being accepted.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                try:
                    runner.run(host.run(ready))
                except ExceptionGroup as fault:
                    _crash(fault)
    return last_notices


def _crash(fault: Exception) -> NoReturn:
    """Log a fault and exit as if killed. A clean stop would tell a window not to restart the host."""
    with contextlib.suppress(OSError):
        print(log_exception(fault)[0], file=sys.stderr, flush=True)
    os._exit(1)


def _refuse_if_served(session: Path) -> None:
    if other := host_of(session):
        raise MimicError(
            f"{session.name} is already being served, on {other.host}:{other.port}. Connect the game there, "
            f"or stop that host first: mimica stop {quoted(session)}"
        )


class _ReportHandler(logging.Handler):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        self._report(f"a connection failed: {error.strerror}" if isinstance(error, OSError) else self.format(record))


class Host:
    """Wires a host's parts together, runs them until it is stopped, and serves control requests."""

    def __init__(
        self,
        resumed: ResumeState,
        endpoint: Endpoint,
        learner: str,
        listener: socket.socket,
        recorder: Recorder,
        trainer: Trainer,
        report: Report,
    ) -> None:
        self._endpoint, self._listener, self._recorder, self._report = endpoint, listener, recorder, report
        self._address, self._port = listener.getsockname()[:2]
        history, self._token = resumed.history, secrets.token_hex(16)
        config, recorded = history.change_log.config(), history.recording.whole.pairs()
        fitted = FitCache(trainer.shared_models())
        companions = Companions.of(config, history.recording.pairs(config.trained), fitted)
        acting = require_learner(learner).stand_in or learner
        companions.train([acting])
        self._scheduler = scheduler = TrainingScheduler(
            history.change_log, companions, history.recording.whole.extent, recorder, trainer, acting
        )
        scheduler.switch_to(learner)
        agents, first = AgentRegistry(recorded, resumed.episodes), resumed.last_host.next_decision
        validator = Validator(history.recording, config.mapping, recorder.add, endpoint.ignore)
        scheduler.on_removal = validator.replace_pairs
        self._answerer = Answerer(recorder, scheduler, validator, agents, history.stored.decisions, first)
        handler = MessageHandler(recorder, scheduler, validator, agents, self._answerer)
        self._router = MessageRouter(
            handler,
            self._answerer,
            scheduler,
            recorder,
            resumed.receipts,
            (endpoint.token or None, self._token),
            report,
        )
        self._router.on_control, recorder.after_attempt = self._serve_control, self._after_attempt
        self._router.character = endpoint.character
        self._source: Follower | Connector | None = None
        if endpoint.follow:
            place = resumed.place_in(endpoint.follow.absolute())
            self._source = Follower(place, (endpoint.action, endpoint.ignore), self._router, recorder, report)
        elif endpoint.connect:
            self._source = Connector(endpoint.connect, self._connection, report)
        self._held: set[Peer] = set()
        self._counts = deque([(time.monotonic(), scheduler.pairs, 0)], RATE_SAMPLES)
        self._problem: str | None = None
        self._stop = asyncio.Event()

    def _connection(self) -> Connection:
        return Connection(self._router, self._recorder, self._held)

    async def run(self, ready: Report) -> None:
        loop = asyncio.get_running_loop()
        for stopping in STOP_SIGNALS:
            # `nohup` asks for a closed terminal to be ignored. A second Ctrl+C may come while the file is packed.
            if stopping.name != "SIGHUP" or signal.getsignal(stopping) != signal.SIG_IGN:
                signal.signal(stopping, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._stop.set))
        server = await loop.create_server(self._connection, sock=self._listener, backlog=512)
        near = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self._address, self._address)
        self._recorder.writer.announce(HostAddress(near, self._port, self._token, os.getpid()))
        ready(f"{self._address}:{self._port}")
        self._scheduler.on_ignored = self._report_ignored
        self._report_ignored()
        async with asyncio.TaskGroup() as group:
            storing = group.create_task(self._recorder.run())
            jobs = [self._scheduler.run(), self._sample_rates(), *([self._source.run()] if self._source else [])]
            tasks = [group.create_task(job) for job in jobs]
            await self._stop.wait()
            await self._drain()
            server.close()
            for task in tasks:
                task.cancel()
            failure = await self._final_flush()
            storing.cancel()
        if failure:
            raise failure

    def _report_ignored(self) -> None:
        if ignored := default_ignores.ignored_by_default(self._scheduler.change_log, self._scheduler.companion.config):
            self._report(ignored_note(ignored, f"mimica columns {quoted(self._recorder.writer.path)}"))

    async def _drain(self) -> None:
        """Read until games fall silent. One without acknowledgements cannot know that lines were still on their way."""
        deadline, received = time.monotonic() + LONGEST_DRAIN, None
        while (received != self._router.bytes_received or self._held) and time.monotonic() < deadline:
            received = self._router.bytes_received
            await asyncio.sleep(LULL)

    async def _final_flush(self) -> MimicError | None:
        peers = list(self._router.peers)
        for peer in peers:
            peer.hold_reading(self)
        self._recorder.after_attempt = lambda: None
        self._answerer.stop()
        self._recorder.add(HostRun(False, self._answerer.next_decision))
        try:
            await self._recorder.flush()
        except MimicError as error:
            return MimicError(f"{error} The host has stopped, and what it had not acknowledged was not stored.")
        finally:
            for peer in peers:
                peer.close()
        return None

    def _after_attempt(self) -> None:
        problem = self._recorder.problem
        if problem and not self._problem:
            self._report(problem)
            for peer in self._router.peers:
                if not peer.is_control:
                    reply = {"type": "error", "line": peer.framer.lines, "code": "not_saved", "message": problem}
                    peer.send(reply, rare=True)
        elif self._problem and not problem:
            self._report("the session can be written again, and all that was waiting is stored")
            for peer in self._router.peers:
                if peer.must_resend:
                    peer.close()
        self._problem = problem
        while self._held and not self._recorder.crowded:
            self._held.pop().release_reading(self._recorder)

    async def _sample_rates(self) -> None:
        while True:
            await asyncio.sleep(RATE_EVERY)
            self._counts.append((time.monotonic(), self._scheduler.pairs, self._router.asks))

    def status(self) -> Status:
        router, scheduler, endpoint, now = self._router, self._scheduler, self._endpoint, time.monotonic()
        peers = (p for p in router.peers if not (p.is_control or p.finished))
        games = [p for p in peers if p.framer.lines or now - p.since > SILENT_FOR]
        then, pairs, asks = self._counts[0]
        unread = [
            f"{p.name} is not reading its replies, so they are dropped. Its pairs are kept." for p in games if p.unsent
        ]
        warnings = [*self._recorder.writer.warnings, *unread]
        return Status(
            way=endpoint.way,
            port=self._port,
            target=str(endpoint.follow or endpoint.connect or f"{self._address}:{self._port}"),
            waiting_for=self._source.waiting_for if self._source else None,
            games=tuple(GameStatus(p.name, sum(role for _, role in p.game.names), p.greeted) for p in games),
            lost=router.lost,
            pairs_per_second=(scheduler.pairs - pairs) / max(now - then, RATE_EVERY),
            asks_per_second=(router.asks - asks) / max(now - then, RATE_EVERY),
            paused=router.paused,
            stepping=router.stepping,
            learner=scheduler.learner,
            training=scheduler.training,
            refused=router.refused,
            caught=router.caught,
            problems=tuple(dict.fromkeys(filter(None, (self._recorder.problem, scheduler.problem, *warnings)))),
        )

    async def _serve_control(self, peer: Peer, message: ControlMessage) -> Any:
        if message.fields.get("is_window"):
            self._router.window = peer
        match message.name:
            case "change":
                request = decode_event(message.fields["event"], ChangeRequest)
                if isinstance(request, SettingsChange):
                    self._scheduler.companion.settings.changed(request.changes)
                return await self._scheduler.change(request)
            case "bookmark":
                self._recorder.add(decode_event(message.fields["event"], Bookmark))
                await self._recorder.flush()
            case "pause" | "step":
                self._router.pause(peer, for_one_decision=message.name == "step")
            case "resume":
                self._router.pause(None)
            case "learner":
                require_learner(message.fields["learner"])
                self._scheduler.switch_to(message.fields["learner"])
            case "train":
                await self._scheduler.train_named()
            case "stop":
                self._stop.set()
            case name if name != "status":
                raise MimicError("The host is from another version of Mimic. Stop it, and start it again.")
        return self.status()
