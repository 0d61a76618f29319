"""The options that say how a host reaches its game, as the command line and the window give them."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

from mimica.client import DEFAULT_PORT
from mimica.protocol.status import ConnectionMode
from mimica.readers.registry import is_binary
from mimica.storage import is_session_file
from mimica.storage.database import header
from mimica.util.errors import MimicError
from mimica.util.shell import listed_column

LOOPBACK = "127.0.0.1"


def parse_address(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    if not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise MimicError(f"“{text}” is not an address. Write a host and a port, such as {LOOPBACK}:{DEFAULT_PORT}.")
    return host.strip("[]") or LOOPBACK, int(port)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Endpoint:
    """Where a host's messages come from: a port to listen on, an address to connect to, or a log to follow."""

    port: int | None = None
    connect: str | None = None
    follow: Path | None = None
    bind: str = LOOPBACK
    token: str | None = None
    action: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    """With `action`, how to read a table that is followed."""
    use: tuple[str, ...] = ()
    """Features to learn from, even if they would be ignored by default."""
    character: str = ""
    """Whose the pairs, asks and verdicts are that name none."""

    def __post_init__(self) -> None:
        if self.connect is not None and self.follow is not None:
            raise MimicError("Give either --connect or --follow, and not both.")
        if self.port is not None and not 0 <= self.port < 65536:
            raise MimicError(f"There is no port {self.port}. Give one from 1 to 65535, or 0 to have one picked.")
        if self.connect is not None:
            parse_address(self.connect)
        if not (is_loopback(self.bind) or self.token):
            raise MimicError(
                f"Anyone who can reach {self.bind} could teach the companion, so it needs a token. "
                "Add --token with a secret, and give the game the same one."
            )
        log = self.follow
        if log and ((log.exists() and not log.is_file()) or is_session_file(log) or is_binary(log, header(log))):
            raise MimicError(
                f"{log.name} cannot be followed. Name a JSON Lines, CSV or ARFF log that a game adds lines to. "
                "Any other log can be opened, and added again once it has more play."
            )

    @property
    def way(self) -> ConnectionMode:
        return "follow" if self.follow else "port" if self.connect is None else "connect"

    @property
    def own_port(self) -> int:
        """The port to listen on. A host always listens, since that is how windows and commands reach it."""
        return self.port if self.port is not None else DEFAULT_PORT if self.way == "port" else 0

    def flags(self) -> list[str]:
        """Its command-line flags, without the token, which others could read in the list of processes."""
        given = {"port": self.port, "connect": self.connect, "follow": self.follow, "bind": self.bind}
        given["character"] = self.character or None
        columns = {"action": self.action, "ignore": self.ignore, "use": self.use}
        named = [*given.items(), *((flag, listed_column(name)) for flag, names in columns.items() for name in names)]
        return [f"--{name}={value}" for name, value in named if value is not None]
