"""The game's side of Mimic. It needs only the standard library, so this one file can be copied into a game.

Calls put a line in a buffer and return. A background thread connects, sends, and resends what Mimic has not
acknowledged.
"""

from __future__ import annotations

import atexit
import base64
import contextlib
import dataclasses
import enum
import functools
import itertools
import json
import logging
import math
import numbers
import operator
import os
import selectors
import socket
import sys
import threading
import time
import uuid
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any

DEFAULT_PORT = 7457
PROTOCOL = 1

_MAX_LINE_BYTES = 1 << 20
_ROOM_FOR_SEQ = 32
_MAX_DEPTH = 32
_MAX_VALUES = 100_000
_BATCH_BYTES = 1 << 16
_CONNECT_SECONDS = 1.0
_WELCOME_SECONDS = 10.0
_RETRY_SECONDS = 0.5
_RETRY_REFUSED_SECONDS = 5.0
_QUIET_SECONDS = 5.0
_WARNINGS_AT_ONCE = 5

_NUMBERED = ("pair", "verdict", "episode")
_QUESTIONS = ("ask", "sync")
_DECLARATIONS = ("game", "features", "actions", "parts")
_ACTION_FIELDS = ("action", "instead", "allowed", "actions")
_NO_KEY = "no key"
# Losing one of these would change what the other lines mean.
_NEVER_DROPPED = ("verdict", "episode")
_EMPTY_STATE = (
    "A state has no values. An object gives its attributes, except properties and those that start with _. "
    'Give the values in a dict, such as {"health": health}.'
)


class _Reply:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._arrived = threading.Event()

    @property
    def done(self) -> bool:
        return self._arrived.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        """Blocks until `done`, and returns `done`. For scripts and turn-based games."""
        return self._arrived.wait(timeout)

    def _fail(self, reason: str) -> None:
        self.reason = reason
        self._arrived.set()

    def _fill(self, reply: dict[str, Any]) -> None:
        raise NotImplementedError


class Answer(_Reply):
    """What the companion should do. Once `done`, it has an `action`, or else a `reason` for having none."""

    def __init__(self) -> None:
        super().__init__()
        self.action: str | None = None
        self.value: Any = None
        """The action in the shape that the game sent, made of text, numbers, booleans, lists and dicts."""
        self.ranked: list[dict[str, Any]] = []
        self.context: Any = None
        self.explanation: str | None = None
        """Why it chose the action, if the ask had `explain`."""
        self.decision: int | None = None
        self._state: Any = None
        self._character: Any = None
        self._done_instead: Any = None
        self._connection = 0

    def value_like(self, example: Any) -> Any:
        """The value in the types of an example action, such as its NumPy arrays, vectors, enums and dataclasses."""
        return _like(example, self.value)

    def _fill(self, reply: dict[str, Any]) -> None:
        self.action = reply.get("action")
        self.value = reply.get("value", self.action)
        self.ranked = reply.get("ranked") or []
        self.context = reply.get("context")
        self.explanation = reply.get("explanation")
        self.decision = reply.get("decision")
        self.reason = reply.get("reason")
        self._arrived.set()


class Sync(_Reply):
    """Once `done`, it has the session's total of `pairs`, all stored and learned, or else a `reason`."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs: int | None = None

    def _fill(self, reply: dict[str, Any]) -> None:
        self.pairs = reply.get("pairs")
        self._arrived.set()


@dataclasses.dataclass
class _Line:
    kind: str
    text: bytes
    question: int = 0
    seq: int = 0
    refused: bool = False

    def on_the_wire(self) -> bytes:
        return b'{"seq":%d,%s' % (self.seq, self.text[1:]) if self.seq else self.text


class _Outbox:
    """Lines in the order they were made. A line is numbered only once it cannot be dropped, so seq has no gaps."""

    def __init__(self, max_lines: int, max_bytes: int) -> None:
        self.max_lines = max_lines
        self.max_bytes = max_bytes
        self.sent: deque[_Line] = deque()
        self.numbered: deque[_Line] = deque()
        self.waiting: deque[_Line] = deque()
        self.size = 0
        self.refused = 0
        self.acked = 0
        self.last_seq = 0

    def __len__(self) -> int:
        return len(self.sent) + len(self.numbered) + len(self.waiting)

    def add(self, line: _Line) -> list[_Line]:
        """Returns the lines that had to go: the oldest that may, else the new one."""
        self.waiting.append(line)
        self.size += len(line.text)
        dropped = []
        while self.waiting and (len(self) > self.max_lines or self.size > self.max_bytes):
            oldest = self.waiting.popleft()
            if oldest.kind in _NEVER_DROPPED and oldest is not line:
                self._number(oldest, self.numbered)
            else:
                self.size -= len(oldest.text)
                dropped.append(oldest)
        return dropped

    def take(self) -> _Line | None:
        if self.numbered:
            self.sent.append(self.numbered.popleft())
            return self.sent[-1]
        if not self.waiting:
            return None
        line = self.waiting.popleft()
        if line.kind in _NUMBERED:
            self._number(line, self.sent)
        else:
            self.size -= len(line.text)
        return line

    def acknowledge(self, seq: int) -> None:
        for lines in (self.sent, self.numbered):
            while lines and lines[0].seq <= seq:
                line = lines.popleft()
                self.size -= len(line.text)
                self.refused -= line.refused
                self.acked = line.seq

    def refuse(self, seq: int) -> None:
        """The line stays until an ack covers it, since resending without it would leave a gap."""
        index = seq - self.acked - 1
        if 0 <= index < len(self.sent) and not self.sent[index].refused:
            self.sent[index].refused = True
            self.refused += 1

    def rewind(self) -> None:
        """Readies the lines for another connection, leaving out those that made sense only on the last."""
        self.sent.extend(self.numbered)
        self.sent, self.numbered = deque(), self.sent
        self.waiting = deque(line for line in self.waiting if line.kind not in (*_QUESTIONS, "did"))
        self.size = sum(len(line.text) for line in itertools.chain(self.numbered, self.waiting))

    def renumber(self) -> None:
        self.acked = self.last_seq = 0
        for line in itertools.chain(self.sent, self.numbered):
            self.last_seq += 1
            line.seq = self.last_seq

    def _number(self, line: _Line, into: deque[_Line]) -> None:
        self.last_seq += 1
        line.seq = self.last_seq
        into.append(line)


class _HangUp(Exception):
    def __init__(self, reason: str, retry_seconds: float = _RETRY_SECONDS) -> None:
        super().__init__(reason)
        self.retry_seconds = retry_seconds


class Client:
    """A game's link to Mimic. No call waits for the network, or raises because of it or of an odd value.

    `on_problem` is called with a sentence for each drop, refusal or unusable state, on any thread.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        game: str | None = None,
        features: Iterable[Mapping[str, Any]] | None = None,
        actions: Iterable[Any] | None = None,
        parts: Iterable[Mapping[str, Any]] | None = None,
        token: str | None = None,
        record_to: str | os.PathLike[str] | None = None,
        listen: bool = False,
        capacity: int = 100_000,
        capacity_bytes: int = 32 << 20,
        on_problem: Callable[[str], object] | None = None,
    ) -> None:
        self.host = host
        self.port = port
        self.connected = False
        self.paused = False
        self.dropped = 0
        self._token = token
        self._record_to = record_to
        self._on_problem = on_problem or _RateLimitedWarning()
        self._id = uuid.uuid4().hex
        self._lock = threading.Lock()
        self._outbox = _Outbox(capacity, capacity_bytes)
        self._questions: dict[int, _Reply] = {}
        self._last_question = 0
        self._connection = 0
        self._closing = threading.Event()
        self._close_by = math.inf
        self._last_trouble = ""
        self._about: dict[str, Any] = {}
        self._declare({"game": game, "features": features, "actions": actions, "parts": parts})

        # Why nobody can answer an ask. It starts as None so that an early ask waits for the first attempt.
        self._absent: str | None = None
        self._listen = listen and record_to is None
        self._listener: socket.socket | None = None
        if record_to is not None:
            self._absent = "The game is recording to a file, so there is nobody to ask."
        elif listen:
            self._absent = "Mimic has not connected to the game."
            # Binding now makes `port` known at once. The thread tries again, and reports, if this fails.
            with contextlib.suppress(OSError, OverflowError, ValueError):
                self._bind()

        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)
        self._rung = False
        self._thread = threading.Thread(target=self._run, name="mimic-client", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def pending(self) -> int:
        """The lines that Mimic has yet to acknowledge or refuse."""
        with self._lock:
            return len(self._outbox) - self._outbox.refused

    def pair(
        self,
        state: object,
        action: object,
        *,
        t: float | None = None,
        agent: object = None,
        role: str = "player",
        context: object = None,
        character: object = None,
    ) -> None:
        """In this state, the player did this. With a `character`, it teaches that kind of companion alone."""
        unusual_role = None if role == "player" else role
        self.send(
            _message(
                "pair",
                state=state,
                action=action,
                t=t,
                agent=agent,
                role=unusual_role,
                context=context,
                character=character,
            )
        )

    def ask(
        self,
        state: object,
        *,
        agent: object = None,
        t: float | None = None,
        allowed: Iterable[Any] | None = None,
        learner: str | None = None,
        character: object = None,
        explain: bool = False,
    ) -> Answer:
        """Returns at once. Look at the answer's `done` on later frames."""
        answer = Answer()
        message = _message("ask", state=state, agent=agent, t=t, allowed=allowed, learner=learner, character=character)
        self._post({**message, "explain": True} if explain else message, answer)
        return answer

    def did(self, answer: Answer, action: object) -> None:
        """What the companion went on to do. If the answer had no action, a verdict on it judges this one."""
        answer._done_instead = action
        # After a reconnection the number might name a decision of another session.
        if answer.decision is not None and answer._connection == self._connection and self.connected:
            self.send(_message("did", decision=answer.decision, action=action))

    def approve(self, answer: Answer) -> None:
        self._judge("approve", answer, None)

    def reject(self, answer: Answer, instead: object = None) -> None:
        self._judge("reject", answer, instead)

    def episode(self, agent: object = None, outcome: object = None, discard: bool = False) -> None:
        """An episode has ended. With `discard`, its pairs teach nothing."""
        self.send(_message("episode", agent=agent, outcome=outcome, discard=discard or None))

    def scene(self, t: float, entities: Iterable[object] | None = None, image: bytes | None = None) -> None:
        """Each entity has `id`, `kind`, `x` and `y`. `image` is the bytes of a PNG or JPEG."""
        self.send(_message("scene", t=t, entities=entities, image=image))

    def sync(self) -> Sync:
        """Done when Mimic has stored and learned everything before it."""
        sync = Sync()
        self._post({"type": "sync"}, sync)
        return sync

    def send(self, message: Mapping[str, Any]) -> None:
        """Sends any message of the protocol. The client supplies `seq`, a question's `id` and its own identity."""
        kind = message.get("type")
        if kind == "hello":
            self._declare(message)
            self._post({"type": "hello"})
        else:
            self._post(message, Answer() if kind == "ask" else Sync() if kind == "sync" else None)

    def close(self, timeout: float = 2.0) -> None:
        """Gives a connected Mimic up to `timeout` seconds to take what is left. Otherwise it returns at once."""
        with self._lock:
            if self._closing.is_set():
                return
            self._close_by = time.monotonic() + timeout
            self._closing.set()
            self._ring()
            reachable = self._absent is None and len(self._outbox) > 0
        atexit.unregister(self.close)
        worth_waiting = reachable or self.connected or self._record_to is not None or self._listener is not None
        if worth_waiting and threading.current_thread() is not self._thread:
            self._thread.join(timeout)
        self._disconnect("The client is closed.")
        if lost := self.pending:
            self._report(f"Closed with {lost} lines unsaved, which may be lost. Is Mimic attached, on this port?")

    def _judge(self, verdict: str, answer: Answer, instead: object) -> None:
        action = answer._done_instead if answer.action is None else answer.action
        if action is None or answer._state is None:
            self._drop(f"There is nothing to {verdict}: the answer has no action.")
            return
        decision = None if answer.action is None else answer.decision
        self.send(
            _message(
                "verdict",
                verdict=verdict,
                decision=decision,
                state=answer._state,
                action=action,
                instead=instead,
                character=answer._character,
            )
        )

    def _declare(self, hello: Mapping[str, Any]) -> None:
        given = {key: hello[key] for key in _DECLARATIONS if hello.get(key) is not None}
        try:
            about = {**self._about, **_plain(given)}
            _encode(about)
        except Exception as error:
            self._report(f"The game's name, features, actions and parts were left out: {error}.")
        else:
            self._about = about

    def _post(self, message: Mapping[str, Any], reply: _Reply | None = None) -> None:
        line = _Line(str(message.get("type", "pair")), b"")
        try:
            if not isinstance(agent := message.get("agent", ""), str):
                message = {**message, "agent": _AGENT_NAMES.name_of(agent)}
            fields = {"type": line.kind, **_plain(message)}
            fields.pop("seq", None)
            if reply is not None:
                with self._lock:
                    self._last_question += 1
                    fields["id"] = line.question = self._last_question
            line.text = _encode(fields)
        except Exception as error:  # reading a game's objects can raise anything
            problem = f"One {line.kind} was not sent: {error}."
            if reply is not None:
                reply._fail(problem)
            self._drop(problem)
            return
        if line.kind in ("pair", "ask") and not _has_value(fields.get("state")):
            self._report(_EMPTY_STATE)
        if isinstance(reply, Answer):
            reply._state, reply._character = fields.get("state"), fields.get("character")

        with self._lock:
            if reply is not None and not self._expect(line.question, reply):
                return
            closed = self._closing.is_set()
            dropped = [line] if closed else self._outbox.add(line)
            self._ring()
        for each in dropped:
            problem = f"One {each.kind} was dropped: {'the client is closed' if closed else 'the buffer is full'}."
            self._fail(each.question, problem)
            self._drop(problem)

    def _expect(self, question: int, reply: _Reply) -> bool:
        if self._absent is not None:
            reply._fail(self._absent)
        elif len(self._questions) >= self._outbox.max_lines:
            reply._fail("Mimic has too many questions still to answer.")
        else:
            self._questions[question] = reply
        return not reply.done

    def _fail(self, question: int, reason: str) -> None:
        with self._lock:
            reply = self._questions.pop(question, None)
        if reply is not None:
            reply._fail(reason)

    def _drop(self, problem: str) -> None:
        with self._lock:
            self.dropped += 1
        self._report(problem)

    def _report(self, problem: str) -> None:
        try:
            self._on_problem(problem)
        except Exception:
            logging.getLogger("mimic").exception("on_problem failed")

    def _report_once(self, trouble: str) -> None:
        """For what would otherwise be said again at every retry."""
        if trouble != self._last_trouble:
            self._last_trouble = trouble
            self._report(trouble)

    def _ring(self) -> None:
        if not self._rung:
            self._rung = True
            with contextlib.suppress(OSError):
                self._bell_push.send(b"!")

    def _disconnect(self, reason: str) -> None:
        with self._lock:
            self.connected = self.paused = False
            if self._absent is None:
                self._outbox.rewind()
            self._absent = reason
            unanswered, self._questions = self._questions, {}
        for reply in unanswered.values():
            reply._fail(reason)

    # The rest runs on the background thread.

    def _run(self) -> None:
        with self._bell, self._bell_push:
            if self._record_to is not None:
                self._record(self._record_to)
            else:
                while not self._closing.wait(self._attempt()):
                    pass
            if self._listener is not None:
                self._listener.close()

    def _attempt(self) -> float:
        """Holds one connection for as long as it lasts. Returns the seconds to wait before the next."""
        try:
            with self._accept() if self._listen else self._connect() as link:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link.setblocking(False)
                self._converse(link)
        except _HangUp as hang_up:
            self._disconnect(str(hang_up))
            return hang_up.retry_seconds
        except (OSError, ValueError, TypeError, RecursionError) as error:
            self._disconnect(f"The connection to Mimic was lost: {error}.")
        return _RETRY_SECONDS

    def _connect(self) -> socket.socket:
        try:
            return socket.create_connection((self.host, self.port), _CONNECT_SECONDS)
        except (OSError, OverflowError, ValueError):
            raise _HangUp(f"Mimic is not listening on {self.host}:{self.port}.") from None

    def _bind(self) -> socket.socket:
        self._listener = socket.create_server((self.host, self.port))
        self._listener.setblocking(False)
        self.port = self._listener.getsockname()[1]
        return self._listener

    def _accept(self) -> socket.socket:
        try:
            listener = self._listener or self._bind()
        except (OSError, OverflowError, ValueError) as error:
            self._report_once(f"The game cannot listen on {self.host}:{self.port}: {error}.")
            raise _HangUp(self._last_trouble) from None
        with self._watching(listener) as selector:
            while not self._closing.is_set():
                if self._readable(selector, None):
                    return listener.accept()[0]
        raise _HangUp("The client is closed.")

    @contextlib.contextmanager
    def _watching(self, link: socket.socket) -> Iterator[selectors.BaseSelector]:
        with selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ)
            selector.register(link, selectors.EVENT_READ)
            yield selector

    def _readable(self, selector: selectors.BaseSelector, timeout: float | None) -> bool:
        """Sleeps until the socket or the game has news."""
        readable = [key.fileobj for key, events in selector.select(timeout) if events & selectors.EVENT_READ]
        if self._bell in readable:
            self._hear_bell()
        return any(source is not self._bell for source in readable)

    def _hear_bell(self) -> None:
        self._bell.recv(1)
        with self._lock:
            self._rung = False

    def _converse(self, link: socket.socket) -> None:
        outgoing, incoming = self._hello(), b""
        welcome_by = time.monotonic() + _WELCOME_SECONDS
        half_closed = False
        with self._watching(link) as selector:
            while True:
                closing = self._closing.is_set()
                if self.connected and not outgoing and not half_closed:
                    outgoing = self._next_batch()
                    if closing and not outgoing:
                        # A full close with replies unread would reset the connection and lose the last lines.
                        link.shutdown(socket.SHUT_WR)
                        half_closed = True
                left = min(self._close_by, math.inf if self.connected else welcome_by) - time.monotonic()
                if left <= 0:
                    raise _HangUp("Mimic did not reply in time.")
                if outgoing:
                    with contextlib.suppress(BlockingIOError):
                        outgoing = outgoing[link.send(outgoing) :]
                more = outgoing or self._outbox.numbered or self._outbox.waiting or closing
                writing = outgoing or (more and self.connected and not half_closed)
                selector.modify(link, selectors.EVENT_READ | (selectors.EVENT_WRITE if writing else 0))
                if self._readable(selector, min(left, 60)):
                    incoming = self._receive(link, incoming)

    def _hello(self) -> bytes:
        token = self._token if self._record_to is None else None
        return _encode(_message("hello", protocol=PROTOCOL, client=self._id, token=token, **self._about), math.inf)

    def _next_batch(self) -> bytes:
        batch = bytearray()
        with self._lock:
            while len(batch) < _BATCH_BYTES and (line := self._outbox.take()) is not None:
                if line.kind == "hello":
                    batch += self._hello()
                else:
                    batch += line.on_the_wire() if self._record_to is None else line.text
        return bytes(batch)

    def _receive(self, link: socket.socket, unfinished: bytes) -> bytes:
        try:
            received = link.recv(_BATCH_BYTES)
        except BlockingIOError:
            return unfinished
        if not received:
            raise _HangUp("The connection to Mimic was lost.")
        *lines, unfinished = (unfinished + received).split(b"\n")
        for line in lines:
            reply = json.loads(line)
            if isinstance(reply, dict):
                self._handle(reply)
        if len(unfinished) > 4 * _MAX_LINE_BYTES:
            raise _HangUp("The other side does not speak Mimic's protocol.")
        return unfinished

    def _handle(self, reply: dict[str, Any]) -> None:
        kind = reply.get("type")
        if kind == "error":
            self._handle_error(reply)
            return
        if "warning" in reply:
            self._report(str(reply["warning"]))
        with self._lock:
            if kind == "welcome" and not self.connected:
                self._handle_welcome(reply.get("acked", 0))
            elif kind == "ack":
                self._outbox.acknowledge(reply.get("seq", 0))
            elif kind in ("pause", "resume"):
                self.paused = kind == "pause"
            elif kind in ("decision", "synced") and (asked := self._questions.pop(reply.get("id", 0), None)):
                if isinstance(asked, Answer):
                    asked._connection = self._connection
                asked._fill(reply)

    def _handle_welcome(self, acked: int) -> None:
        if acked < self._outbox.acked:
            self._id = uuid.uuid4().hex
            self._outbox.renumber()
            raise _HangUp("Mimic has moved to another session.", retry_seconds=0)
        self._outbox.acknowledge(acked)
        self._connection += 1
        self._absent = None
        self._last_trouble = ""
        self.connected = True

    def _handle_error(self, error: dict[str, Any]) -> None:
        code, problem = error.get("code"), str(error.get("message"))
        if not self.connected:
            self._report_once(problem)
            raise _HangUp(problem, _RETRY_REFUSED_SECONDS)
        if code not in ("gap", "not_saved"):
            with self._lock:
                self._outbox.refuse(error.get("seq") or 0)
        self._report(problem)
        self._fail(error.get("id", 0), problem)
        if code == "gap":
            raise _HangUp(problem)

    def _record(self, path: str | os.PathLike[str]) -> None:
        while True:
            try:
                self._append_until_closed(path)
            except (OSError, ValueError) as error:
                self._report_once(f"The recording cannot be written: {error}.")
                with self._lock:
                    self._outbox.rewind()
            if self._closing.wait(_RETRY_SECONDS):
                return

    def _append_until_closed(self, path: str | os.PathLike[str]) -> None:
        with open(path, "a+b") as log:
            if log.seek(0, os.SEEK_END):
                log.seek(-1, os.SEEK_END)
                # A crash may have cut the last line short, and it must not take ours with it.
                if log.read(1) != b"\n":
                    log.write(b"\n")
            log.write(self._hello())
            while True:
                closing = self._closing.is_set()
                batch = self._next_batch()
                log.write(batch)
                log.flush()
                with self._lock:
                    self._outbox.acknowledge(self._outbox.sent[-1].seq if self._outbox.sent else 0)
                if not batch:
                    if closing:
                        return
                    self._hear_bell()


class _RateLimitedWarning:
    def __init__(self) -> None:
        self._said: set[str] = set()
        self._forget_at = 0.0

    def __call__(self, problem: str) -> None:
        if time.monotonic() >= self._forget_at:
            self._said = set()
            self._forget_at = time.monotonic() + _QUIET_SECONDS
        if problem not in self._said and len(self._said) < _WARNINGS_AT_ONCE:
            self._said.add(problem)
            logging.getLogger("mimic").warning("%s", problem)


class _AgentNames:
    """Gives each object that is used as an agent one name for its life, which no other gets in this run."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_id: dict[int, str] = {}
        self._uses: dict[str, int] = {}
        self._kept: list[object] = []

    def name_of(self, agent: object) -> object:
        """A value, such as a number or an enum, is its own name. A game may make an equal one for each call."""
        if isinstance(agent, uuid.UUID):
            return str(agent)
        is_frozen = getattr(getattr(agent, "__dataclass_params__", None), "frozen", False)
        is_value = is_frozen or isinstance(agent, (tuple, bytes, enum.Enum, numbers.Number))
        if agent is None or is_value or type(agent) in (list, dict):
            return agent
        with self._lock:
            return self._by_id.get(id(agent)) or self._add(agent)

    def _add(self, agent: object) -> str:
        own = getattr(agent, "name", None)
        name = stem = own if isinstance(own, str) and own.strip() else type(agent).__name__
        while name in self._uses:
            self._uses[stem] += 1
            name = f"{stem} {self._uses[stem]}"
        self._uses[name], self._by_id[id(agent)] = 1, name
        try:
            weakref.finalize(agent, self._by_id.pop, id(agent))
        except TypeError:  # It has __slots__ and no __weakref__. Keeping it stops another from getting its id.
            self._kept.append(agent)
        return name


_AGENT_NAMES = _AgentNames()


def _has_value(plain: Any) -> bool:
    if isinstance(plain, (dict, list)):
        return any(map(_has_value, plain.values() if isinstance(plain, dict) else plain))
    return plain is not None and plain != ""


def _message(kind: str, **fields: object) -> dict[str, Any]:
    return {"type": kind, **{name: value for name, value in fields.items() if value is not None}}


def _encode(message: dict[str, Any], max_bytes: float = _MAX_LINE_BYTES - _ROOM_FOR_SEQ) -> bytes:
    text = json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
    if len(text) > max_bytes:
        raise ValueError("it is longer than 1 MiB")
    return text


def _plain(message: Mapping[str, Any]) -> dict[str, Any]:
    """A copy made only of what JSON has. A client, a reply and a value inside itself are missing."""
    parents = [id(message)]
    count = itertools.count()
    is_in_action = False

    def copy(value: Any) -> Any:
        if next(count) > _MAX_VALUES:
            raise ValueError(f"it has more than {_MAX_VALUES} values")
        if is_in_action and isinstance(value, enum.Flag):
            return value.name or _flags_text(value)
        if isinstance(value, enum.Enum):
            return value.name
        if value is None or isinstance(value, (str, int)):
            return value
        if isinstance(value, float):
            return None if math.isnan(value) else value
        if isinstance(value, (bytes, bytearray, memoryview)):
            return base64.b64encode(value).decode()
        if id(value) in parents or isinstance(value, (Client, _Reply)):
            return None
        if len(parents) >= _MAX_DEPTH:
            raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
        parents.append(id(value))
        copied = copy_parts(value)
        parents.pop()
        return copied

    def copy_parts(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key.name if isinstance(key, enum.Enum) else str(key): copy(item) for key, item in value.items()}
        if hasattr(value, "tolist"):  # NumPy, PyTorch and array
            return copy(value.tolist())
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return copy(value._asdict())
        if is_in_action and (parts := _vector_names(value)):
            return {name: copy(getattr(value, name)) for name in parts}
        if isinstance(value, Iterable):
            return [copy(item) for item in value]
        if hasattr(value, "__float__"):
            return copy(float(value))
        slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
        names = [name for name in (*getattr(value, "__dict__", ()), *slots) if not name.startswith("_")]
        return {name: copy(getattr(value, name, None)) for name in names} or None

    fields = {}
    for name, value in message.items():
        is_in_action = name in _ACTION_FIELDS
        fields[str(name)] = copy(value)
    return fields


def _flags_text(flags: enum.Flag) -> str:
    """The name of flags that have none of their own, as when none is set."""
    names = (name for name, flag in type(flags).__members__.items() if flag and flag in flags)
    return "|".join(names) or _NO_KEY


def _vector_names(value: Any) -> str:
    """The names of the parts of a vector such as pygame's, which is also a sequence. For anything else, nothing."""
    names = "xyzw"[: len(value)] if isinstance(value, Sized) and 2 <= len(value) <= 4 else ""
    return names if all(hasattr(value, name) for name in names) else ""


def _like(example: Any, value: Any) -> Any:
    """A value in the types of an example. Where it does not fit them, it stays as it is."""
    kind = type(example)
    if isinstance(example, enum.Flag) and isinstance(value, str):
        flags = [kind.__members__.get(name) for name in value.split("|") if name != _NO_KEY]
        return value if None in flags else functools.reduce(operator.or_, flags, kind(0))
    if isinstance(example, enum.Enum):
        return kind.__members__.get(value, value) if isinstance(value, str) else value
    if not isinstance(value, (dict, list)):
        return float(value) if isinstance(example, float) and type(value) is int else value
    if isinstance(example, Mapping):
        keys = {key.name if isinstance(key, enum.Enum) else str(key): key for key in example}
        if isinstance(value, list):
            return value
        return {keys.get(name, name): _like(example.get(keys.get(name)), own) for name, own in value.items()}
    items = list(value.values()) if isinstance(value, dict) else value
    if hasattr(example, "__array_function__"):  # NumPy, which is loaded if the game has an array
        return sys.modules["numpy"].array(items, example.dtype)
    if isinstance(value, dict) and (dataclasses.is_dataclass(example) or hasattr(example, "_replace")):
        own = {name: _like(getattr(example, name), item) for name, item in value.items() if hasattr(example, name)}
        return example._replace(**own) if isinstance(example, tuple) else dataclasses.replace(example, **own)  # type: ignore[attr-defined]
    if len(_vector_names(example)) == len(items) > 0:
        return kind(*items)
    if kind in (list, tuple, set, frozenset):
        examples = list(example) or [None]
        return kind(_like(examples[min(place, len(examples) - 1)], item) for place, item in enumerate(items))
    return value
