"""The events that bring a log into a session."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.errors import MimicError
from mimica.core.events import DRAFT, Event, Imported, Reread
from mimica.core.files import fingerprint
from mimica.core.reading import Reading
from mimica.core.wording import count
from mimica.journal.codec import CHUNK_PAIRS
from mimica.readers import Log, Table
from mimica.readers.reading import Choices, as_named, as_read, chosen_reading
from mimica.readers.table import folded
from mimica.session.history import History
from mimica.session.sources import Tables, left_out


def earlier_import(data: bytes, imports: Sequence[Imported]) -> Imported | None:
    """The longest import that these bytes begin with: the same log, or the log before it grew."""
    fitting = sorted((known for known in imports if known.size <= len(data)), key=lambda known: -known.size)
    return next((k for k in fitting if hashlib.sha256(memoryview(data)[: k.size]).hexdigest() == k.sha256), None)


def imports_of(tables: Tables, choices: Choices, history: History) -> tuple[list[Event], list[str]]:
    """The events that add what is new in some logs, and what the user should be told."""
    is_first, history = not history.pair_count, history.copy()
    largest = tables.largest
    leading = _log_of(largest, choices, history)
    events: list[Event] = []
    notes, problems = list[str](), list(tables.left_out)
    for table in tables.read:
        try:
            more, said = _import_events(leading if table is largest else _like(leading, table), history)
        except MimicError as error:
            if table is largest:
                raise
            problems.append(left_out(table.name, error))
            continue
        history.apply(more)
        events, notes = events + more, notes + said
    change = rereading(msgspec.structs.replace(choices, action=(), ignore=(), ranges=None), history)
    last = next((place for place in reversed(range(len(events))) if isinstance(events[place], Imported)), None)
    if last is None:
        notes += problems
    elif isinstance(imported := events[last], Imported):
        events[last] = imported = msgspec.structs.replace(imported, warnings=(*imported.warnings, *problems))
        if change and is_first:
            ignore = tuple(map(change.reading.column_of, change.ignore))
            events[last], change = msgspec.structs.replace(imported, reading=change.reading, ignore=ignore), None
    return [*events, *([msgspec.structs.replace(change, id=history.ledger.next_id)] if change else [])], notes


def _log_of(table: Table, choices: Choices, history: History) -> Log:
    """A log for a session that has others is read as those were."""
    action, reading = choices.action, history.ledger.standing().reading
    earlier = earlier_import(table.data, history.imports) or next(iter(history.imports), None)
    if earlier and table.has_columns(earlier.action):
        is_the_sessions = not action or (table.has_columns(action) and table.find(action) == reading.action)
        action = earlier.action if is_the_sessions else action
        if table.has_columns(action) and table.find(action) == table.find(earlier.action):
            return table.to_log(action, choices.ignore, earlier.cuts)
    return table.to_log(action, choices.ignore, choices.ranges)


def _like(leading: Log, table: Table) -> Log:
    log = table.to_log(leading.action, [name for name in leading.ignore if table.has_columns([name])], leading.cuts)
    if not _spelled_as(leading.cases, log).cases.by_name.keys() & leading.cases.by_name.keys():
        raise MimicError(f"It shares no feature with {leading.name}.")
    return log


def _spelled_as(known: Cases, log: Log) -> Log:
    """A header that was typed again, in another letter case, names the same features."""
    spellings = {folded(name): name for name in known.by_name if name not in log.cases.by_name}
    names = {
        name: spellings.pop(folded(name))
        for name in log.cases.by_name
        if name not in known.by_name and folded(name) in spellings
    }
    cases = as_named(log.cases, Reading(names=tuple(names.items())))
    return replace(log, cases=cases, ignore=tuple(names.get(name, name) for name in log.ignore)) if names else log


def rereading(choices: Choices, history: History, afresh: bool = False) -> Reread | None:
    """None if nothing would change. With `afresh`, only the action stays as it is where the choices are silent."""
    if choices == Choices(sample=choices.sample) and not afresh:
        return None
    standing, cases = history.ledger.standing(), history.recording.cases()
    before, ignored = standing.reading, standing.settings.ignore
    start = (Reading(before.action, before.cuts), ()) if afresh else (before, ignored)
    reading, ignore = chosen_reading(choices, cases, *start, "This session")
    if (reading.action, reading.cuts) == (before.action, before.cuts):
        return None if (reading, set(ignore)) == (before, set(ignored)) else Reread(DRAFT, reading, ignore)
    if len(history.decisions):
        raise MimicError("A game has been answered with this session's actions, so they cannot be changed.")
    return Reread(DRAFT, reading, ignore, as_read(cases, reading).actions)


def _import_events(log: Log, history: History) -> tuple[list[Event], list[str]]:
    log = _spelled_as(history.recording.outline, log)
    earlier = earlier_import(log.data, history.imports)
    if earlier and earlier.action != log.action:
        raise MimicError(
            f"{log.name} is already in this session with “{', '.join(earlier.action)}” as its action. "
            "Leave out --action, and change it afterwards with `mimica columns`."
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
    warnings = (*log.warnings, *_changed_kinds(history.recording.outline, cases, log.name))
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
        log.cuts,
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
        if old.feature.kind is not column.feature.kind and not column.missing().all()
    ]
    if recorded.columns and not both:
        warnings.append(f"{name} shares no feature with the earlier pairs. Check that it is from the same game.")
    return warnings
