"""Naming and finding the session files in the data folder: those of opened logs and of live games."""

import hashlib
import itertools
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from mimica.data.events import DefaultIgnores, FeaturesDeclared, LogImported, RunStarted
from mimica.session.importing.one_log import earlier_import
from mimica.session.importing.sources import Tables
from mimica.session.session import Session
from mimica.storage.lock import host_file_path
from mimica.util.data_folder import data_folder
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write, delete

DIGITS = 16
TIMES_AS_LARGE, QUICK_TO_OPEN = 4, 2**24
"""Limits on a similar log's size, as a ratio and in bytes. One that is over both would be too slow to open."""
_NAME = re.compile(r".*-([0-9]+)-([0-9a-f]{16})-[0-9a-f]{6}(\.set)?\.mimic")


def _sessions_folder() -> Path:
    return data_folder() / "sessions"


def new_session_path(tables: Tables) -> Path:
    """The path for the session of these logs. Its name holds a log's size and digest, by which it is found again."""
    log, folder = tables.largest, _sessions_folder()
    stem = _stem(log.name)
    others = "".join(each.sha256[:DIGITS] for each in tables.read)
    mark = ".set" if len(tables.read) > 1 else ""
    return folder / f"{stem}-{len(log.data)}-{log.sha256[:DIGITS]}-{_digest(others.encode())[:6]}{mark}.mimic"


def _stem(log_name: str) -> str:
    return re.sub(r"[^\w.]+", "-", Path(log_name).stem)[:40]


def sessions_of_similar_logs(imports: Sequence[LogImported], most: int) -> list[Path]:
    """The sessions that may have been begun from an earlier version of these logs, judging by their file names.

    First come up to `most` whose logs had the same name, and then, since a log may be renamed, up to `most` others
    whose logs were nearest in size. In each group the most recently changed is first.
    """
    stems, own = {_stem(each.name) for each in imports}, max((each.size for each in imports), default=0)
    sessions = sorted((*_log_sessions(of_sets=False), *_log_sessions(of_sets=True)), key=lambda entry: -entry[1])
    named = [path for *_, path in sessions if path.name.rsplit("-", 3)[0] in stems]
    largest = max(TIMES_AS_LARGE * own, QUICK_TO_OPEN)
    gaps = {path: abs(size - own) for size, *_, path in sessions if path not in named and size <= largest}
    nearest = sorted(gaps, key=gaps.__getitem__)[:most]
    return named[:most] + [path for path in gaps if path in nearest]


def make_data_folder(folder: Path, holds: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MimicError(
            f"{holds} cannot be saved in {data_folder()}: {error.strerror}. "
            "Set MIMIC_DATA_DIR to a folder that you can write to."
        ) from None


def make_sessions_folder() -> None:
    make_data_folder(_sessions_folder(), "Verdicts")


def new_live_session() -> Path:
    make_sessions_folder()
    return next(path for path in _numbered(time.strftime("live %Y-%m-%d %H.%M")) if not path.exists())


def _numbered(stem: str) -> Iterator[Path]:
    for name in itertools.chain([stem], (f"{stem} ({copy})" for copy in itertools.count(2))):
        yield _sessions_folder() / f"{name}.mimic"


def latest_live_sessions(most: int) -> list[Path]:
    return sorted(_sessions_folder().glob("live *.mimic"), key=lambda path: -path.stat().st_mtime)[:most]


def copy_of_sample(shipped: Path, afresh: bool = False) -> Path:
    """The user's latest copy of this version of a sample session, made now if need be. Verdicts go to that copy."""
    data = shipped.read_bytes()
    paths = _numbered(f"{shipped.stem}.{_digest(data)[:8]}")
    copy = next(paths)
    while (later := next(paths)).exists():
        copy = later
    if not (copy := later if afresh and copy.exists() else copy).exists():
        make_sessions_folder()
        with atomic_write(copy) as partial:
            partial.write_bytes(data)
    return copy


def served_sessions() -> list[Path]:
    """The sessions that a host serves, or did until it was killed."""
    return [path for path in _sessions_folder().glob("*.mimic") if host_file_path(path).exists()]


def discard_if_unused(path: Path) -> bool:
    """Delete a session that was made for a game which never came."""
    try:
        if host_file_path(path).exists() or path.stat().st_size > 2**16:
            return False
        if not all(
            isinstance(each, DefaultIgnores | FeaturesDeclared | RunStarted)
            for each in Session.open(path).history.events
        ):
            return False
        delete(path)
        delete(Path(f"{path}.lock"))
    except (OSError, MimicError):
        return False
    return True


def existing_session_paths(tables: Tables) -> list[Path]:
    """The sessions begun from one of these logs or from the start of one: the longest start first, then the latest.

    One log and a set of them never share a session, or opening the set would add to what the one log shows.
    """
    views, whole = [memoryview(table.data) for table in tables.read], {table.sha256[:DIGITS] for table in tables.read}
    return [
        path
        for size, _, digest, path in _log_sessions(of_sets=len(tables.read) > 1)
        if digest in whole or any(size < len(view) and _digest(view[:size]) == digest for view in views)
    ]


def _log_sessions(of_sets: bool) -> list[tuple[int, float, str, Path]]:
    """The sessions of logs, each as its log's size, when it was changed, that log's digest, and its path."""
    matches = ((_NAME.fullmatch(path.name), path) for path in _sessions_folder().glob("*.mimic"))
    sessions = [(int(m[1]), path.stat().st_mtime, m[2], path) for m, path in matches if m and bool(m[3]) == of_sets]
    return sorted(sessions, reverse=True)


def session_of_exact_log(log: Path) -> Session | None:
    """The latest session of this very file, if it has no other pairs. The log is not parsed."""
    try:
        size = log.stat().st_size
        if not (sessions := [entry for entry in _log_sessions(of_sets=False) if entry[0] == size and log.is_file()]):
            return None
        with log.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
    if (path := next((path for _, _, digest, path in sessions if digest == sha256[:DIGITS]), None)) is None:
        return None
    history = (session := Session.open(path)).history
    imported = [(each.sha256, each.pairs) for each in history.imports]
    return session if imported == [(sha256, history.pair_count)] else None


def session_of(tables: Tables) -> Session | None:
    """The session that already holds these logs, else one whose logs these continue."""
    continued = None
    for path in existing_session_paths(tables):
        session = Session.open(path)
        imports = session.history.change_log.every_import
        outgrown = {known.grew_from for known in imports}
        found = [(earlier_import(table.data, imports, table.sha256), len(table.data)) for table in tables.read]
        if all(earlier and earlier.size == size for earlier, size in found):
            return session
        # An earlier Mimic may have read the header otherwise.
        are_alike = all(
            not e or table.with_keys(e.action).has_columns(e.action)
            for (e, _), table in zip(found, tables.read, strict=True)
        )
        continues = all(not e or e.size == size or e.sha256 not in outgrown for e, size in found)
        if continued is None and are_alike and continues:
            continued = session
    return continued


def _digest(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGITS]
