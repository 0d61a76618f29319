"""The sessions that Mimic names itself: those of opened logs, which are never written to, and of live games."""

import hashlib
import itertools
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from mimica.core.errors import MimicError
from mimica.core.files import written_whole
from mimica.journal.file import card_path
from mimica.readers import Log
from mimica.session.importing import earlier_import
from mimica.session.session import Session

_NAME = re.compile(r".*-([0-9]+)-([0-9a-f]{16})-([0-9a-f]{6})\.mimic")


def data_folder() -> Path:
    return Path(os.environ.get("MIMIC_DATA_DIR") or platformdirs.user_data_path("Mimic", appauthor=False))


def new_home(log: Log) -> Path:
    """Named after the log's size, bytes and action columns, which is how it is found again."""
    folder = data_folder() / "sessions"
    stem = re.sub(r"[^\w.]+", "-", Path(log.name).stem)[:40]
    return folder / f"{stem}-{len(log.data)}-{_digest(log.data)}-{_action_digest(log.action)}.mimic"


def make_room() -> None:
    try:
        (data_folder() / "sessions").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MimicError(
            f"Verdicts cannot be saved in {data_folder()}: {error.strerror}. "
            "Set MIMIC_DATA_DIR to a folder that you can write to."
        ) from None


def new_live_session() -> Path:
    make_room()
    stem = time.strftime("live %Y-%m-%d %H.%M")
    names = itertools.chain([stem], (f"{stem} ({copy})" for copy in itertools.count(2)))
    return next(path for name in names if not (path := data_folder() / "sessions" / f"{name}.mimic").exists())


def own_copy(shipped: Path) -> Path:
    """Verdicts on a sample go to a copy, which is found again for as long as the sample is the same."""
    data = shipped.read_bytes()
    if not (copy := data_folder() / "sessions" / f"{shipped.stem}.{_digest(data)[:8]}.mimic").exists():
        make_room()
        with written_whole(copy) as partial:
            partial.write_bytes(data)
    return copy


def served_sessions() -> list[Path]:
    """Those that a host serves, or did until it was killed."""
    return [path for path in (data_folder() / "sessions").glob("*.mimic") if card_path(path).exists()]


def discard_if_unused(path: Path) -> bool:
    """Delete a session that was made for a game which never came."""
    try:
        if card_path(path).exists() or path.stat().st_size > 2**16 or Session.open(path).history.events:
            return False
        path.unlink()
        Path(f"{path}.lock").unlink(missing_ok=True)
    except (OSError, MimicError):
        return False
    return True


def existing_homes(data: bytes, action: Sequence[str] = ()) -> list[Path]:
    """The sessions begun from these bytes or from the start of them: the longest start first, then the latest."""
    homes = []
    for path in (data_folder() / "sessions").glob("*.mimic"):
        match = _NAME.fullmatch(path.name)
        if match and int(match[1]) <= len(data) and (not action or match[3] == _action_digest(action)):
            homes.append((int(match[1]), path.stat().st_mtime, match[2], path))
    view = memoryview(data)
    return [path for size, _, digest, path in sorted(homes, reverse=True) if _digest(view[:size]) == digest]


def session_of(data: bytes, action: Sequence[str] = ()) -> Session | None:
    """The session that already holds this log, else one whose whole log this one continues."""
    continued = None
    for path in existing_homes(data, action):
        session = Session.open(path)
        imports = session.history.imports
        if (earlier := earlier_import(data, imports)) and earlier.size == len(data):
            return session
        if continued is None and earlier and all(known.grew_from != earlier.sha256 for known in imports):
            continued = session
    return continued


def _digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _action_digest(action: Sequence[str]) -> str:
    return _digest("\n".join(action).encode())[:6]
