"""Finding the host that serves a session, and sending it requests."""

import base64
import contextlib
import os
import select
import socket
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from mimica.data.bookmarks import Bookmark
from mimica.data.events import ChangeRequest
from mimica.protocol.framing import MAX_LINE
from mimica.storage import recovery
from mimica.storage.lock import WriterLock, host_file_path
from mimica.util.errors import Cancelled, MimicError, Progress
from mimica.util.files import delete

ROOM_FOR_FIELDS = 1024
TIMEOUT = 5.0
"""Seconds to wait for anything but a change, which may need training."""


class HostAddress(msgspec.Struct, frozen=True):
    """Where a host listens, and its token. It is kept in a file beside the session that the host serves."""

    host: str
    port: int
    token: str
    pid: int
    version: int = 1

    def write_beside(self, session: Path) -> None:
        path = host_file_path(session)
        delete(path)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(msgspec.json.encode(self))


def host_of(session: Path) -> HostAddress | None:
    """The address of the host that serves a session, if any. A killed host leaves its address file, but no lock."""
    session = session.resolve()
    # The address file beside the recovery copy is still there when the session's folder is not.
    for path in (recovery.copy_path(session), session):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            address = msgspec.json.decode(host_file_path(path).read_bytes(), type=HostAddress)
            if WriterLock(path).is_held_elsewhere():
                return address
    return None


def rescued_session_served(session: Path) -> Path | None:
    """The rescued file in which this session's host carries on, if another file has taken the session's place."""
    for rescued in reversed(recovery.rescued_from(session.resolve())):
        if found := rescued if host_of(rescued) else rescued_session_served(rescued):
            return found
    return None


def was_cut_off(session: Path) -> bool:
    """Whether the last host ended without stopping in good order."""
    return host_file_path(session).exists() and host_of(session) is None


def _encode_event(event: ChangeRequest | Bookmark) -> str:
    """Encode an event as base64 MessagePack. JSON has no infinity, which a scope's bounds often are."""
    packed = msgspec.msgpack.encode(event)
    text = base64.b64encode(zlib.compress(packed) if len(packed) > MAX_LINE // 2 else packed).decode()
    if len(text) > MAX_LINE - ROOM_FOR_FIELDS:
        raise MimicError("That is too much to send to a host at once. Stop the host, and then try again.")
    return text


def decode_event(text: str, kind: Any) -> Any:
    """Decode an event that a `HostClient` sent."""
    data = base64.b64decode(text)
    # A long one is compressed, and zlib's first byte begins no MessagePack map.
    return msgspec.msgpack.decode(zlib.decompress(data) if data[:1] == b"x" else data, type=kind)


class HostLost(MimicError):
    """Raised when the host does not answer."""


class HostClient:
    """One connection to a host. Each call waits for its reply."""

    def __init__(self, address: HostAddress) -> None:
        self.address = address
        self._socket: socket.socket | None = None

    def call(self, name: str, while_waiting: Callable[[], object] | None = None, **fields: Any) -> Any:
        """Send a request and return its result. With `while_waiting`, it waits until that raises, with no timeout."""
        line = msgspec.json.encode({"type": f"x-{name}", "token": self.address.token, **fields}) + b"\n"
        try:
            if self._socket is None:
                self._socket = socket.create_connection((self.address.host, self.address.port), TIMEOUT)
            self._socket.sendall(line)
            while while_waiting and not select.select([self._socket], [], [], 0.1)[0]:
                while_waiting()
            with self._socket.makefile("rb") as replies:
                reply = msgspec.json.decode(replies.readline())
        except (OSError, msgspec.DecodeError):
            self.close()
            raise HostLost("The host that serves this session is not answering. Try again.") from None
        if reply["type"] == "error":
            raise MimicError(reply["message"])
        return reply["result"]

    def change(self, request: ChangeRequest, progress: Progress) -> int:
        """Send a change, and return its id once it is stored and in force."""
        try:
            return int(self.call("change", lambda: progress("Waiting for the host", 0), event=_encode_event(request)))
        except Cancelled:
            raise MimicError(
                "The host had not answered. It may still make the change, which Undo takes back."
            ) from None

    def save_bookmark(self, bookmark: Bookmark) -> None:
        self.call("bookmark", event=_encode_event(bookmark))

    def stop_host(self, session: Path, progress: Progress) -> list[str]:
        """Stop the host, wait until it has let go of the session, and return its problems."""
        problems: list[str] = self.call("stop")["problems"]
        while host_of(session) == self.address:
            progress("Waiting for the host to stop", 0)
            time.sleep(0.02)
        return problems

    def close(self) -> None:
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.close()
        self._socket = None
