"""Routing every peer's lines to their handlers, with no knowledge of sockets."""

import asyncio
import hmac
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from msgspec.structs import replace

from mimica.data.play_events import RefusalCount, RefusedLine
from mimica.data.wording import punctuated
from mimica.host.answerer import Answerer, Asker
from mimica.host.message_handler import MessageHandler
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.host.training_scheduler import TrainingScheduler
from mimica.ingest.action_names import as_recorded, as_spelled
from mimica.ingest.receipts import Receipts
from mimica.ingest.stream import Clients
from mimica.protocol import VERSION
from mimica.protocol.framing import Line
from mimica.protocol.messages import (
    AskMessage,
    ControlMessage,
    DidMessage,
    EpisodeMessage,
    HelloMessage,
    PairMessage,
    ParsedLine,
    Refusal,
    SceneMessage,
    SyncMessage,
    VerdictMessage,
)
from mimica.protocol.parsing import parse
from mimica.protocol.status import BreakpointHit
from mimica.util.errors import MimicError

LISTED_PER_CODE, LISTED_IN_ALL = 100, 2000
"""How many refused lines are listed: of one code from one connection, and in one run of the host. All are counted."""
MAX_PENDING = 256
EXCERPT = 200
NO_ROOM = "the session cannot be written, and no more lines fit in memory; free some disk space"

ControlHandler = Callable[[Peer, ControlMessage], Awaitable[Any]]


class MessageRouter:
    """Parses each line, checks its token and `seq`, dispatches it, and sends replies, refusals and pauses."""

    def __init__(
        self,
        handler: MessageHandler,
        answerer: Answerer,
        scheduler: TrainingScheduler,
        recorder: Recorder,
        receipts: dict[str, Receipts],
        tokens: tuple[str | None, str],
        report: Callable[[str], None],
    ) -> None:
        """`tokens` are the one that games need, if any, and the one that windows and commands need."""
        self.peers: list[Peer] = []
        self.lost: str | None = None
        self.asks = self.refused = self.bytes_received = 0
        self.paused = self.stepping = False
        self.on_control: ControlHandler | None = None
        self.window: Peer | None = None
        """The window that last asked for the status. With nobody to see it, a pause rule would only hang the game."""
        self.caught: BreakpointHit | None = None
        self._handler, self._scheduler, self._recorder, self._report = handler, scheduler, recorder, report
        self.character = ""
        """Whose the lines are that name none."""
        self._answerer = answerer
        self._game_token, self._own_token = tokens
        self.clients = Clients(receipts)
        self._to_acknowledge: set[Receipts] = set()
        self._warned: set[str] = set()
        self._stored_refusals = 0
        self._unlisted: Counter[str] = Counter()
        """By source, the lines refused since the last commit that are only counted."""
        self._paused_by: Peer | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        recorder.before_commit = self._add_bookkeeping

    def join(self, peer: Peer) -> None:
        self.peers.append(peer)

    def receive(self, peer: Peer, data: bytes) -> None:
        self.bytes_received += 0 if peer.is_control else len(data)
        self._dispatch_lines(peer, peer.framer.feed(data))
        if peer.framer.is_web_request and not peer.refusals["http"]:
            peer.is_control = True
            reason = "it began like a web request, and a web page must not teach; send plain JSON lines over TCP"
            self.refuse(peer, Line(1, b""), Refusal("http", reason))
            peer.close()

    def finish(self, peer: Peer) -> None:
        """Handle the end of a peer's input. It may still be reading replies."""
        if not peer.finished:
            self._dispatch_lines(peer, peer.framer.end())
            peer.finished = True
            peer.game.connections -= 1
            self._spawn(peer, self._recorder.flush())

    def leave(self, peer: Peer) -> None:
        self.finish(peer)
        self.peers.remove(peer)
        if peer.framer.lines and not (peer.is_control or peer.is_log):
            self.lost = peer.name
            self._report(f"{peer.name} disconnected")
        if peer is self._paused_by:
            self.pause(None)

    def _dispatch_lines(self, peer: Peer, lines: list[Line]) -> None:
        for line in lines:
            if (parsed := parse(line)) is not None:
                self.dispatch(peer, line, parsed)

    def dispatch(self, peer: Peer, line: Line, parsed: ParsedLine) -> None:
        peer.listens |= parsed.type in ("hello", "ask", "sync")
        try:
            if isinstance(parsed.message, ControlMessage):
                self._serve_control(peer, line, parsed.message)
            elif not self._is_admitted(peer, parsed):
                if not peer.refusals["token"]:
                    self.refuse(peer, line, Refusal("token", "this host needs its token, in the “token” of a hello"))
                peer.close()
            else:
                if parsed.seq is not None and not peer.is_log and (receipts := peer.stream.receipts):
                    self._owe_acknowledgement(peer, receipts)
                peer.stream.take(parsed, partial(self._handle, peer, line, parsed))
        except Exception as error:
            self._fail(peer, line, parsed, error)

    def _fail(self, peer: Peer, line: Line, parsed: ParsedLine, error: Exception) -> None:
        """Refuse a line for what it raised. A fault of ours must not cost every game its connection."""
        if not isinstance(error, Refusal):
            self._report("".join(traceback.format_exception(error)))
            error = Refusal("internal", f"Mimic failed on it ({error!r}); please report this")
        self.refuse(peer, line, error, parsed)

    def _is_admitted(self, peer: Peer, parsed: ParsedLine) -> bool:
        if self._game_token is None or peer.greeted or peer.is_log:
            return True
        hello = parsed.message
        return (
            isinstance(hello, HelloMessage)
            and not peer.refusals["token"]
            and _token_matches(hello.token, self._game_token)
        )

    def _owe_acknowledgement(self, peer: Peer, receipts: Receipts) -> None:
        """Have the next commit acknowledge a client's lines. Refuses the line if there is no room to keep it."""
        if peer.must_resend or self._recorder.full:
            peer.must_resend = True
            raise Refusal("not_saved", NO_ROOM)
        if receipts not in self._to_acknowledge:
            self._to_acknowledge.add(receipts)
            self._recorder.hurry()

    def _handle(self, peer: Peer, line: Line, parsed: ParsedLine) -> None:
        handler, message, size, warn = self._handler, parsed.message, len(line.data), partial(self.warn, peer, line)
        if self._recorder.full and not isinstance(message, AskMessage | HelloMessage | SyncMessage):
            raise Refusal("not_saved", NO_ROOM)
        if self.character and isinstance(message, PairMessage | AskMessage | VerdictMessage) and not message.character:
            message = replace(message, character=self.character)
        if meant := self._scheduler.companions.actions_by_given_name:
            message = as_recorded(message, meant, peer.game.spellings)
        match message:
            case PairMessage():
                handler.record_pair(peer.game, message, size, warn)
                self._pause_if_tripped(peer)
            case AskMessage() if not peer.is_log:
                refuse = partial(self._fail, peer, line, parsed)
                asker = Asker(peer, size, warn, partial(self._answer, peer), refuse, partial(self._spawn, peer))
                self._answerer.ask(message, asker)
            case AskMessage():
                peer.game.logged_asks[message.agent] = None
            case HelloMessage():
                self._greet(peer, message)
            case DidMessage() if not peer.is_log:
                self._answerer.note_action_taken(message)
            case VerdictMessage():
                if peer.is_log and (message.state is None or message.action is None):
                    raise Refusal("no_decision", "in a log, a verdict needs its “state” and “action”")
                handler.record_verdict(message, warn)
            case EpisodeMessage():
                handler.end_episode(peer.game, message)
            case SceneMessage():
                handler.record_scene(message, size)
            case SyncMessage() if not peer.is_log:
                self._spawn_limited(peer, self._sync(peer, line, message))

    def _answer(self, peer: Peer, reply: dict[str, Any]) -> None:
        self.asks += 1
        # Before the answer, so that the game is paused by the time that it acts.
        self._pause_if_tripped(peer)
        if self.stepping and peer.greeted:
            self.pause(self._paused_by)
        peer.send(as_spelled(reply, peer.game.spellings) if peer.game.spellings else reply)

    def _pause_if_tripped(self, peer: Peer) -> None:
        caught = self._handler.breakpoints.take()
        if caught and peer.greeted and self.window in self.peers and not self.paused:
            self.pause(self.window)
            self.caught = caught

    def _greet(self, peer: Peer, hello: HelloMessage) -> None:
        self._handler.declare(hello)
        peer.stream.greet(hello)
        if peer.is_log:
            return
        peer.name = hello.game or peer.name
        if not peer.greeted:
            self._report(f"{peer.name} connected")
        peer.greeted = True
        acked = peer.stream.receipts.acked if peer.stream.receipts else 0
        peer.send({"type": "welcome", "protocol": VERSION, "acked": acked}, rare=True)
        if self.paused and not self.stepping:
            peer.send({"type": "pause"}, rare=True)

    def _add_bookkeeping(self) -> None:
        for source, lines in self._unlisted.items():
            self._recorder.add(RefusalCount(source, lines))
        self._unlisted.clear()
        for receipts in self._to_acknowledge:
            if receipt := receipts.seal():
                self._recorder.add(receipt, len(receipt.digests))
            self._recorder.once_stored(partial(self._acknowledge, receipts, receipts.received))
        self._to_acknowledge.clear()

    def _acknowledge(self, receipts: Receipts, seq: int) -> None:
        receipts.acked = seq
        for peer in self.peers:
            if peer.stream.receipts is receipts and seq:
                peer.acknowledge()

    async def _sync(self, peer: Peer, line: Line, sync: SyncMessage) -> None:
        scheduler = self._scheduler
        try:
            await self._answerer.finish_queued(peer)
            await scheduler.catch_up()
            pairs, model = scheduler.as_shown(scheduler.pairs), str(scheduler.change_log.version)
            await self._recorder.flush()
        except MimicError as error:
            code = "not_saved" if self._recorder.problem else "not_learned"
            peer.send({"type": "error", "line": line.number, "code": code, "message": str(error), "id": sync.id}, True)
            return
        frozen = {"frozen": True} if scheduler.companion.settings.frozen else {}
        peer.send({"type": "synced", "id": sync.id, "pairs": pairs, "model": model} | frozen, rare=True)

    def _serve_control(self, peer: Peer, line: Line, message: ControlMessage) -> None:
        if peer.is_log or not _token_matches(message.token, self._own_token):
            raise Refusal("unknown_type", "types that begin with “x-” are for Mimic's own window and commands")
        peer.is_control = peer.listens = True

        async def serve() -> None:
            assert self.on_control
            try:
                peer.send({"type": "x-done", "result": await self.on_control(peer, message)})
            except MimicError as error:
                peer.send({"type": "error", "line": line.number, "code": "refused", "message": str(error)})

        self._spawn_limited(peer, serve())

    def _spawn_limited(self, peer: Peer, work: Coroutine[Any, Any, None]) -> None:
        if peer.waits >= MAX_PENDING:
            work.close()
            raise Refusal("limit", f"{MAX_PENDING} syncs are already waiting, which is the limit; wait for a reply")
        self._spawn(peer, work)

    def _spawn(self, peer: Peer, work: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            peer.waits -= 1
            if not task.cancelled() and (error := task.exception()) and not isinstance(error, MimicError):
                self._report("".join(traceback.format_exception(error)))
                peer.close()
            if peer.finished and not peer.waits:
                peer.close()

        peer.waits += 1
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(done)

    def pause(self, by: Peer | None, for_one_decision: bool = False) -> None:
        """Pause the games until `by` leaves, or resume them if it is None. `for_one_decision` runs to the next ask."""
        self._paused_by, self.paused, self.stepping = by, by is not None, for_one_decision
        self.caught = None
        for peer in self.peers:
            if peer.greeted:
                peer.send({"type": "pause" if self.paused and not self.stepping else "resume"}, rare=True)

    def refuse(self, peer: Peer, line: Line, refusal: Refusal, parsed: ParsedLine | None = None) -> None:
        seq, id_ = (parsed.seq, parsed.id if parsed.type in ("ask", "sync") else None) if parsed else (None, None)
        reason = refusal.reason if seq is None else f"{refusal.reason} (seq {seq})"
        sentence = f"Line {line.number} was refused: {punctuated(reason)}"
        reply = {"type": "error", "line": line.number, "code": refusal.code, "message": sentence, "seq": seq, "id": id_}
        peer.send({name: value for name, value in reply.items() if value is not None})
        self.refused += 1
        peer.refusals[refusal.code] += 1
        if peer.refusals[refusal.code] <= LISTED_PER_CODE and self._stored_refusals < LISTED_IN_ALL:
            self._stored_refusals += 1
            # A hello may hold a token, which does not belong in a session that is passed around.
            excerpt = "" if b'"token"' in line.data else line.data[:EXCERPT].decode(errors="replace").strip()
            self._store_refusal(RefusedLine(peer.name, line.number, refusal.code, reason[:1000], excerpt))
        else:
            self._unlisted[peer.name] += 1
            self._recorder.hurry()

    def warn(self, peer: Peer, line: Line, topic: str, message: str) -> None:
        """Store and report a warning about a line, once for each topic."""
        if topic not in self._warned and len(self._warned) < LISTED_IN_ALL:
            self._warned.add(topic)
            self._store_refusal(RefusedLine(peer.name, line.number, "kind", message, kept=True))

    def _store_refusal(self, refused: RefusedLine) -> None:
        self._recorder.add(refused)
        self._report(f"{refused.source}, line {refused.line}: {refused.message}")


def _token_matches(given: str | None, token: str) -> bool:
    return hmac.compare_digest((given or "").encode(), token.encode())
