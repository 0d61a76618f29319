"""Keeping fitted models, so that each is fitted once: within a process, and between a host and its windows."""

import contextlib
import hashlib
import time
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import filelock

from mimica.learners.base import TrainingSet
from mimica.util.errors import Progress, silent
from mimica.util.pipes import receive_object, send_object

VERSIONS_KEPT = 2
"""How many files are kept of each model. A window may still want the one before the latest."""
POLL_SECONDS = 0.05

_Fitted = TypeVar("_Fitted")


class SharedModels(NamedTuple):
    """A folder in which a host leaves the models that it fits. Losing it costs only the time to fit them again.

    The files are pickles, so the folder must be the user's own: it is in the data folder, and never beside a session.
    """

    folder: Path
    writes: bool
    """True for the host, which never waits for a reader."""
    character: str | None = ""

    def get(
        self, name: Hashable, inputs: Hashable, fit: Callable[[], _Fitted], training: TrainingSet | None, wait: Progress
    ) -> _Fitted:
        """The model from the folder, or else from `fit`. A reader waits if the host is fitting this very model.

        A file leaves out `training`, which every process has.
        """
        name = name, self.character
        path = self.folder / f"{_digest(name)}-{_digest(inputs)}.model"
        known = {} if training is None else _parts_of(training)
        lock = filelock.FileLock(path.with_suffix(".lock"), timeout=0)
        while not (self.writes or path.exists()) and _is_held(lock):
            wait("Waiting for the host to train", 0)
            time.sleep(POLL_SECONDS)
        # A file from another version of Mimic can fail in any way.
        with contextlib.suppress(Exception), path.open("rb") as file:
            loaded: _Fitted = receive_object(file, known)
            return loaded
        if not self.writes:
            return fit()
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                self.folder.mkdir(0o700, exist_ok=True)
                stack.enter_context(lock.acquire(POLL_SECONDS))  # A reader takes it for an instant, to test it.
            model = fit()
            with contextlib.suppress(OSError):
                self._write(path, lambda file: send_object(model, file, known), _digest(name))
        return model

    def _write(self, path: Path, write: Callable[[IO[bytes]], None], prefix: str) -> None:
        partial = self.folder / f"{prefix}.partial"
        try:
            with partial.open("wb") as file:
                write(file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        versions = sorted(self.folder.glob(f"{prefix}-*.model"), key=lambda each: each.stat().st_mtime_ns)
        for old in versions[:-VERSIONS_KEPT]:
            old.unlink()
            old.with_suffix(".lock").unlink(missing_ok=True)


class FitCache:
    """The latest model under each name, such as a learner and preset, with the inputs that it was fitted from."""

    def __init__(self, shared: SharedModels | None = None) -> None:
        self.shared = shared
        self.latest: dict[Hashable, tuple[Hashable, Any]] = {}
        self._character: str | None = ""
        self._others: dict[str | None, FitCache] = {}

    def copy(self) -> "FitCache":
        other = FitCache(self.shared)
        other.latest, other._character = dict(self.latest), self._character
        other._others = {name: each.copy() for name, each in list(self._others.items())}
        return other

    def of(self, character: str | None) -> "FitCache":
        """The cache of one character's models."""
        if character == self._character:
            return self
        other = self._others.setdefault(character, FitCache())
        other._character, other.shared = character, self.shared and self.shared._replace(character=character)
        return other

    def get(
        self,
        name: Hashable,
        inputs: Hashable,
        fit: Callable[[], _Fitted],
        training: Callable[[], TrainingSet] | None = None,
        progress: Progress = silent,
    ) -> _Fitted:
        """The model that these inputs give. `fit` is called only if neither this process nor the host has it."""
        if (kept := self.latest.get(name)) is None or kept[0] != inputs:
            shared = self.shared
            model = shared.get(name, inputs, fit, training() if training else None, progress) if shared else fit()
            kept = self.latest[name] = inputs, model
        found: _Fitted = kept[1]
        return found


def _parts_of(training: TrainingSet) -> dict[str, object]:
    """The objects of a training set that a model may refer to, by name."""
    columns = {f"column {column.name}": column for column in training.pairs.columns}
    return {"training": training, "pairs": training.pairs, **columns}


def _digest(key: Hashable) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:24]


def _is_held(lock: filelock.BaseFileLock) -> bool:
    try:
        if Path(lock.lock_file).exists():
            with lock:
                pass
    except filelock.Timeout:
        return True
    except OSError:
        pass
    return False
