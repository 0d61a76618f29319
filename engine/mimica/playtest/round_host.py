"""One round's companion: a real host, on a copy that is thrown away."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import filelock

from mimica.host.endpoints import Endpoint, parse_address
from mimica.host.launch import launch
from mimica.playtest.file import PlaytestFile
from mimica.playtest.plan import Variant
from mimica.session import Session
from mimica.session.host_client import HostClient, host_of
from mimica.storage import recovery
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError, silent

SESSION_NAME, LOCK_NAME = "round.mimic", "in-use.lock"


class RoundHost:
    """A host for one round. Its session lies apart from the designer's, so the debugger never offers to open it."""

    def __init__(self, file: PlaytestFile, variant: Variant, port: int = 0) -> None:
        """Returns once the learner is trained and the host listens."""
        self._learner, rounds = variant.learner, data_folder() / "rounds"
        with contextlib.ExitStack() as undo:
            try:
                rounds.mkdir(parents=True, exist_ok=True)
                with filelock.FileLock(rounds / LOCK_NAME):
                    _clear_abandoned(rounds)
                    folder = Path(tempfile.mkdtemp(dir=rounds))
                    undo.callback(_remove, folder)
                    undo.enter_context(filelock.FileLock(folder / LOCK_NAME, thread_local=False))
                if variant.session:
                    (folder / SESSION_NAME).write_bytes(file.session(variant.session))
            except OSError as error:
                raise MimicError(
                    f"The round's copy cannot be made in {rounds}: {error.strerror}. Free some disk space, or set "
                    "MIMIC_DATA_DIR to a folder that you can write to."
                ) from None
            with Session.open(folder / SESSION_NAME, create=True) as session:
                session.configure(preset=variant.preset)
                self._earlier_decisions = len(session.history.decisions)
            self.host = launch(folder / SESSION_NAME, Endpoint(port=port), variant.learner)
            self.port = parse_address(self.host.address)[1]
            with contextlib.ExitStack() as failing:
                failing.callback(self.host.stop)
                self.host.wait_until_trained()
                failing.pop_all()
            self._undo = undo.pop_all()

    def finish(self) -> str:
        """Stops the host and deletes the copy. Returns why the participant may not have met the variant, if so."""
        with self._undo:
            if self.host.process.poll() is not None:
                return "The companion's host stopped during the round."
            self.host.stop()
            try:
                decisions = Session.open(self.host.session).history.decisions
            except MimicError as error:
                return f"The round could not be checked. {error}"
            learners = {record.learner for record in decisions.since(self._earlier_decisions)}
        if not learners:
            return f"The game never asked the companion what to do, on port {self.port}."
        if learners != {self._learner}:
            return "The game named a learner of its own in its asks, which overrides the variant's."
        return ""


def _clear_abandoned(rounds: Path) -> None:
    """Stop the hosts and delete the copies that a killed window left. Such a host would keep the studio's port."""
    for folder in filter(Path.is_dir, rounds.iterdir()):
        with contextlib.suppress(filelock.Timeout, MimicError):
            with filelock.FileLock(folder / LOCK_NAME, timeout=0):
                if address := host_of(folder / SESSION_NAME):
                    with contextlib.closing(HostClient(address)) as client:
                        client.stop_host(folder / SESSION_NAME, silent)
            _remove(folder)


def _remove(folder: Path) -> None:
    recovery.recover((folder / SESSION_NAME).resolve())  # Removes the recovery copy of a host that was killed.
    shutil.rmtree(folder, ignore_errors=True)
