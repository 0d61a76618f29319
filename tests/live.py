"""A real host, and a bare socket to talk to it."""

import contextlib
import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from mimica import Session
from mimica.session.host_client import HostClient, host_of

MIMICA = [sys.executable, "-c", "from mimica.cli import main; main()"]
PATIENCE = 60

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks into the host's process through /proc")


def run(*arguments, command=MIMICA):
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, timeout=120, check=False)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def pair(n, **fields):
    """A pair that `numbers` knows again."""
    return {"state": {"n": n}, "action": "Wait", **fields}


def recorded(path):
    return Session.open(path).history.recording.pairs()


def numbers(path):
    pairs = recorded(path)
    return [int(n) for n in pairs.by_name["n"].data] if len(pairs) else []


def rows(pairs):
    """Comparable, whichever way they came in."""
    states = (
        {name: value for name, value in pairs.state(row).items() if value is not None} for row in range(len(pairs))
    )
    return [(state, pairs.action_at(row)) for row, state in enumerate(states)]


def kinds(pairs):
    return {column.name: column.feature.kind for column in pairs.columns if not column.missing().all()}


def refused(path):
    return [(entry.line, entry.code) for entry in Session.open(path).history.refused if not entry.kept]


class Served:
    def __init__(self, path, flags, command=MIMICA):
        flags = [*map(str, flags)]
        flags += [] if {"--port", "--connect", "--follow"} & {*flags} else ["--port", "0"]
        self.path, self._errors = path, tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, "serve", str(path), *flags], stdout=subprocess.PIPE, stderr=self._errors, text=True
        )
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.said
        self.port = int(line.rpartition(":")[2])

    @property
    def said(self):
        self._errors.seek(0)
        return self._errors.read()

    def forget_output(self):
        self._errors.truncate(0)

    @property
    def children(self):
        return [
            int(pid) for pid in Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        ]

    @property
    def peak_megabytes(self):
        return int(Path(f"/proc/{self.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024

    def call(self, name, **fields):
        """As a window would."""
        with contextlib.closing(HostClient(host_of(self.path))) as owner:
            return owner.call(name, **fields)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if sys.platform != "win32":
            self.process.terminate()
        elif host_of(self.path):  # There, terminating is killing.
            self.call("stop")
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def serving(path, *flags, command=MIMICA):
    """Stops the host in good order on leaving, and fails if it ever printed a traceback."""
    host = Served(path, flags, command)
    try:
        yield host
        host.stop()
        assert "Traceback" not in host.said, host.said
    finally:
        host.kill()
        host.process.stdout.close()


class Wire:
    def __init__(self, port=None, connected=None):
        self.socket = connected or socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.settimeout(PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self.socket.makefile("rb")
        self.passed = []
        """The replies that `until` read past."""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self._replies.close()
        self.socket.close()

    def send(self, *messages):
        self.socket.sendall(b"".join(m if isinstance(m, bytes) else json.dumps(m).encode() + b"\n" for m in messages))

    def read(self):
        """None once the host has closed the connection."""

        def refuse(word):
            raise AssertionError(f"{word} is not strict JSON")

        line = self._replies.readline()
        return json.loads(line, parse_constant=refuse) if line else None

    def until(self, kind):
        while (reply := self.read()) is not None and reply["type"] != kind:
            self.passed.append(reply)
        assert reply, f"the connection closed before any {kind}, after {self.passed[-3:]}"
        return reply

    def hello(self, client="run-1", **fields):
        self.send({"type": "hello", "protocol": 1, "client": client, **fields})
        return self.until("welcome")

    def ask(self, state, **fields):
        self.send({"type": "ask", "id": 1, "state": state, **fields})
        return self.until("decision")

    def sync(self):
        self.send({"type": "sync", "id": "s"})
        return self.until("synced")

    def errors(self, *messages):
        """What the host has against these lines."""
        self.passed.clear()
        self.send(*messages)
        self.sync()
        return [reply for reply in self.passed if reply["type"] == "error"]

    def acked(self, seq):
        while self.until("ack")["seq"] < seq:
            pass

    def teach(self, rows, **fields):
        self.send(*({"state": state, "action": action, **fields} for state, action in rows))
        return self.sync()


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)
    return result
