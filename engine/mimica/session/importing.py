"""The events that bring a log into a session."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.errors import MimicError
from mimica.core.events import Event, Imported
from mimica.core.files import fingerprint
from mimica.core.wording import count
from mimica.journal.codec import CHUNK_PAIRS
from mimica.readers import Log
from mimica.session.history import History


def earlier_import(data: bytes, imports: Sequence[Imported]) -> Imported | None:
    """The longest import that these bytes begin with: the same log, or the log before it grew."""
    fitting = sorted((known for known in imports if known.size <= len(data)), key=lambda known: -known.size)
    return next((k for k in fitting if hashlib.sha256(memoryview(data)[: k.size]).hexdigest() == k.sha256), None)


def import_events(log: Log, history: History) -> tuple[list[Event], list[str]]:
    """The events that add what is new in a log, and what the user should be told."""
    earlier = earlier_import(log.data, history.imports)
    if earlier and earlier.action != log.action:
        raise MimicError(
            f"{log.name} is already in this session with “{', '.join(earlier.action)}” as its action. "
            "Name the same action, or import it into a new session."
        )
    if earlier and earlier.size == len(log.data):
        return [], [f"{log.name} is already in this session, so nothing was added."]
    places = (p for p in history.followed.values() if fingerprint(io.BytesIO(log.data), p.offset) == p.fingerprint)
    followed = max((place.lines for place in places), default=0)
    if followed >= log.lines[-1]:
        return [], [f"{log.name} was followed into this session, so nothing was added."]
    seen = max(earlier.last_line if earlier else 0, followed)
    first = int(np.searchsorted(log.lines, seen, side="right"))
    cases = _begun(log.cases).take(slice(first, None))
    for longer in (known for known in history.imports if earlier and known.grew_from == earlier.sha256):
        if _begins_with(history.imported_pairs(longer), cases):
            return [], [f"A longer copy of {log.name} is already in this session, so nothing was added."]
    warnings = (*log.warnings, *_changed_kinds(history.recording.cases(), cases, log.name))
    imported = Imported(
        log.name,
        len(log.data),
        hashlib.sha256(log.data).hexdigest(),
        int(log.lines[-1]),
        len(cases),
        log.action,
        log.ignore,
        log.skipped,
        warnings,
        earlier.sha256 if earlier else None,
    )
    notes = [f"{log.name} has grown, and its {count(len(cases), 'new pair')} came in."] if seen else []
    read = max(seen, log.data.count(b"\n", 0, earlier.size)) if earlier else seen
    scenes = (
        msgspec.structs.replace(
            scene, at=history.pair_count + int(np.searchsorted(log.lines, line)) - first, asked=len(history.decisions)
        )
        for line, scene in log.scenes
        if line > read
    )
    return [*cases.chunks(CHUNK_PAIRS), imported, *scenes], notes


def _begins_with(whole: Cases, start: Cases) -> bool:
    if len(start) > len(whole):
        return False
    head = whole.take(slice(len(start)))
    start = start.conformed(head.features)
    pairs = [(head.action, start.action.conformed(head.action.feature)), *zip(head.columns, start.columns, strict=True)]
    return all(np.array_equal(first.data, second.data, equal_nan=True) for first, second in pairs)


def _begun(cases: Cases) -> Cases:
    """With each agent's first pair starting an episode, so that no stretch runs on from another log."""
    marks = cases.marks.copy()
    marks[np.unique(cases.lane, return_index=True)[1]] |= Mark.STARTS_EPISODE.value
    return replace(cases, marks=marks)


def _changed_kinds(recorded: Cases, new: Cases, name: str) -> list[str]:
    both = [(recorded.by_name[c.name], c) for c in new.columns if c.name in recorded.by_name]
    warnings = [
        f"“{old.name}” is a {column.feature.kind} in {name} but a {old.feature.kind} in earlier pairs, so it is "
        "now read as whichever holds both. If they are different things, rename one."
        for old, column in both
        if old.feature.kind is not column.feature.kind and not (old.missing().all() or column.missing().all())
    ]
    if recorded.columns and not both:
        warnings.append(f"{name} shares no feature with the earlier pairs. Check that it is from the same game.")
    return warnings
