"""Finding the host that owns a session, and asking it for things."""

import base64
import contextlib
import os
import select
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from mimica.data.bookmarks import Bookmark
from mimica.data.events import ChangeRequest
from mimica.storage import recovery
from mimica.storage.lock import WriterLock, host_file_path
from mimica.util.errors import Cancelled, MimicError, Progress
from mimica.util.files import delete

PATIENCE = 5.0
"""Seconds to wait for anything but a change, which may need training."""


class HostAddress(msgspec.Struct, frozen=True):
    """Kept beside the session while a host serves it."""

    host: str
    port: int
    token: str
    pid: int
    version: int = 1

    def leave_beside(self, session: Path) -> None:
        path = host_file_path(session)
        delete(path)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(msgspec.json.encode(self))


def host_of(session: Path) -> HostAddress | None:
    """None unless a host is running. One that was killed leaves its card behind, but not its lock."""
    session = session.resolve()
    # The card beside the recovery copy is still there when the session's folder is not.
    for path in (recovery.copy_path(session), session):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            card = msgspec.json.decode(host_file_path(path).read_bytes(), type=HostAddress)
            if WriterLock(path).is_held_elsewhere():
                return card
    return None


def served_instead(session: Path) -> Path | None:
    """The rescued file in which this session's host carries on, if another file has taken the session's place."""
    for rescued in reversed(recovery.rescued_from(session.resolve())):
        if found := rescued if host_of(rescued) else served_instead(rescued):
            return found
    return None


def was_cut_off(session: Path) -> bool:
    """Whether the last host ended without stopping in good order."""
    return host_file_path(session).exists() and host_of(session) is None


def _packed(event: ChangeRequest | Bookmark) -> str:
    """JSON has no infinity, which a scope's bounds often are."""
    return base64.b64encode(msgspec.msgpack.encode(event)).decode()


def unpacked(text: str, kind: Any) -> Any:
    """The host's end of `_packed`."""
    return msgspec.msgpack.decode(base64.b64decode(text), type=kind)


class HostLost(MimicError):
    pass


class HostClient:
    """One connection to a host. Each call waits for its reply."""

    def __init__(self, card: HostAddress) -> None:
        self.card = card
        self._socket: socket.socket | None = None

    def call(self, name: str, while_waiting: Callable[[], object] | None = None, **fields: Any) -> Any:
        """With `while_waiting`, there is no limit to the wait but what that raises."""
        line = msgspec.json.encode({"type": f"x-{name}", "token": self.card.token, **fields}) + b"\n"
        try:
            if self._socket is None:
                self._socket = socket.create_connection((self.card.host, self.card.port), PATIENCE)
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
        """Returns the change's id once it is stored and in force."""
        try:
            return int(self.call("change", lambda: progress("Waiting for the host", 0), event=_packed(request)))
        except Cancelled:
            raise MimicError(
                "The host had not answered. It may still make the change, which Undo takes back."
            ) from None

    def save_bookmark(self, bookmark: Bookmark) -> None:
        self.call("bookmark", event=_packed(bookmark))

    def stop_host(self, session: Path, progress: Progress) -> list[str]:
        """Returns the host's problems, once it has let go of the session."""
        problems: list[str] = self.call("stop")["problems"]
        while host_of(session) == self.card:
            progress("Waiting for the host to stop", 0)
            time.sleep(0.02)
        return problems

    def close(self) -> None:
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.close()
        self._socket = None
