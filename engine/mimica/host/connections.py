"""The sockets: games that connect to us, and a game that we connect to."""

import asyncio
import contextlib
import ctypes
import errno
import os
import socket
import sys
from collections.abc import Callable

from mimica.host.endpoints import parse_address
from mimica.host.message_router import MessageRouter
from mimica.host.peer import Peer
from mimica.host.recorder import Recorder
from mimica.ingest.stream import Stream
from mimica.util.errors import MimicError

READ_SIZE = 16 * 1024
"""Bytes for each read. It is small, so that a game that floods us takes short turns with one that asks."""
RECONNECT_DELAY, CONNECT_TIMEOUT = 0.25, 3.0


class PortTaken(MimicError):
    pass


def listen(host: str, port: int) -> socket.socket:
    """Open the listening socket, or raise an error that says what to do instead."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortTaken(
                f"Port {port} is taken: another program, perhaps another Mimic, is already using it. "
                "Stop that one, or choose another port here and in the game."
            ) from None
        raise MimicError(
            f"Mimic cannot listen on {host}:{port}: {_cause(error)}. Choose another address or port."
        ) from None


def _cause(error: OSError | UnicodeError) -> str:
    if isinstance(error, socket.gaierror) or not isinstance(error, OSError):
        return "no machine has that name"
    if sys.platform == "win32":
        describe = ctypes.FormatError  # The C library has no words for a socket's errors there.
    else:
        describe = os.strerror
    return describe(error.errno).lower().rstrip(".") if error.errno else "it does not answer"


class Connection(asyncio.BufferedProtocol):
    """Feeds one socket's bytes to the router. `held` gathers the peers that wait for the disk to catch up."""

    def __init__(self, router: MessageRouter, recorder: Recorder, held: set[Peer]) -> None:
        self.closed = asyncio.Event()
        self._router, self._recorder, self._held = router, recorder, held
        self._buffer = memoryview(bytearray(READ_SIZE))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        # The loop sets this only on sockets that it made itself.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, port = (transport.get_extra_info("peername") or ("unknown", 0))[:2]
        self._transport, self._peer = transport, Peer(f"{host}:{port}", transport, Stream(self._router.clients))
        self._router.join(self._peer)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._router.receive(self._peer, bytes(self._buffer[:nbytes]))
        if self._recorder.crowded:
            self._peer.hold_reading(self._recorder)
            self._held.add(self._peer)

    def resume_writing(self) -> None:
        self._peer.unsent = 0
        if self._peer.owed_ack:
            self._peer.acknowledge()

    def eof_received(self) -> bool:
        self._router.finish(self._peer)
        return True

    def connection_lost(self, error: Exception | None) -> None:
        if isinstance(error, ConnectionError):
            self._read_remaining()
        self._router.leave(self._peer)
        self.closed.set()

    def _read_remaining(self) -> None:
        """Read what is left in the socket. The loop stops reading once a reply to a game that has gone fails."""
        with contextlib.suppress(OSError), self._transport.get_extra_info("socket").dup() as rest:
            while data := rest.recv(READ_SIZE):
                self._router.receive(self._peer, data)


class Connector:
    """Connects to a game that listens, and again whenever the connection is lost."""

    def __init__(self, address: str, connection: Callable[[], Connection], report: Callable[[str], None]) -> None:
        self.waiting_for: str | None = "connecting"
        self._address, self._connection, self._report = address, connection, report

    async def run(self) -> None:
        loop, (host, port) = asyncio.get_running_loop(), parse_address(self._address)
        while True:
            try:
                async with asyncio.timeout(CONNECT_TIMEOUT):
                    transport, connection = await loop.create_connection(self._connection, host, port)
            except (OSError, UnicodeError) as error:
                cause = "nothing listens there" if isinstance(error, ConnectionRefusedError) else _cause(error)
                if cause != self.waiting_for:
                    self._report(f"waiting for a game at {self._address}: {cause}")
                self.waiting_for = cause
            else:
                # Dialling a free local port over and over can end in a socket connected to itself.
                if transport.get_extra_info("sockname") == transport.get_extra_info("peername"):
                    transport.abort()
                self.waiting_for = None
                await connection.closed.wait()
                self.waiting_for = "the connection was lost"
            await asyncio.sleep(RECONNECT_DELAY)
