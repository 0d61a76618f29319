"""Starting a host as a process of its own, which outlives a window that is killed."""

import contextlib
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mimica.host.endpoints import Endpoint
from mimica.session.host_client import HostClient, host_of, rescued_session_served
from mimica.util.errors import MimicError

PROGRAM = "import sys; from mimica.cli import main; main(sys.argv[1:])"
READY = "listening on "
STOP_TIMEOUT = 10.0


@dataclass(frozen=True)
class LaunchedHost:
    """A host process that was started from here."""

    session: Path
    endpoint: Endpoint
    address: str
    process: "subprocess.Popen[str]"

    def wait_until_trained(self) -> None:
        """Returns once the learner that it was started with is the one that answers."""
        if address := host_of(self.session):
            with contextlib.closing(HostClient(address)) as client:
                client.call("train", while_waiting=lambda: None)

    def stop(self) -> None:
        """Stop the host, which stores everything within moments. One that is still packing is left to finish."""
        address = host_of(self.session) or host_of(rescued_session_served(self.session) or self.session)
        if address and self.process.poll() is None:
            with contextlib.closing(HostClient(address)) as client:
                try:
                    client.call("stop")
                except MimicError:
                    self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_TIMEOUT)


def _file_for_errors() -> BinaryIO:
    """A temporary file for standard error, or the null device. A full temp folder must not stop a host."""
    try:
        return tempfile.TemporaryFile()
    except OSError:
        return open(os.devnull, "rb+")


def launch(session: Path, endpoint: Endpoint, learner: str) -> LaunchedHost:
    """Start a host, and return once it listens. If it fails, raise its last message."""
    command = [sys.executable, "-P", "-c", PROGRAM, "serve", f"--learner={learner}"]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "MIMIC_TOKEN": endpoint.token or ""}
    with _file_for_errors() as errors:
        process = subprocess.Popen(
            [*command, *endpoint.flags(), "--", str(session)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
            encoding="utf-8",
        )
        assert process.stdout
        with process.stdout:
            line = process.stdout.readline()
        if line.startswith(READY):
            return LaunchedHost(session.resolve(), endpoint, line.removeprefix(READY).strip(), process)
        process.wait()
        errors.seek(0)
        lines = errors.read().decode(errors="replace").strip().splitlines()
    raise MimicError(lines[-1].removeprefix("mimica: ") if lines else "The host stopped as it started. Try again.")
