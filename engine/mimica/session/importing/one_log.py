"""The events that add what is new in one log."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from mimica.data.action_ranges import MAX_DISCRETE_FRACTIONS
from mimica.data.action_shape import ActionShape
from mimica.data.apply_mapping import apply_names
from mimica.data.column_mapping import ColumnMapping
from mimica.data.column_names import folded, uncommented
from mimica.data.events import Event, LogImported
from mimica.data.pair_table import Mark, PairTable
from mimica.data.play_events import Episode
from mimica.data.values import MAX_ACTIONS
from mimica.data.wording import count
from mimica.readers import Log
from mimica.readers.non_inputs.image_paths import holds_pictures
from mimica.session.history import History
from mimica.session.importing.layouts import layout_warnings, sensor_warnings
from mimica.storage.codec import CHUNK_PAIRS
from mimica.teaching.muting import spans_of
from mimica.util.errors import MimicError
from mimica.util.files import fingerprint

NOTHING_ADDED = "so nothing was added."


def earlier_import(data: bytes, imports: Sequence[LogImported], sha256: str | None = None) -> LogImported | None:
    """The longest import that these bytes begin with: the same log, or the log before it grew."""
    if same := next((known for known in imports if known.sha256 == sha256), None):
        return same
    fitting = sorted((known for known in imports if known.size <= len(data)), key=lambda known: -known.size)
    return next((k for k in fitting if hashlib.sha256(memoryview(data)[: k.size]).hexdigest() == k.sha256), None)


def import_events(
    log: Log, history: History, modified: float | None, ranges: int | None
) -> tuple[list[Event], list[str]]:
    log = spelled_as(history.recording.outline, log, history.change_log.config().mapping)
    earlier = earlier_import(log.data, history.imports, log.sha256)
    if earlier and [*map(uncommented, earlier.action)] != [*map(uncommented, log.action)]:
        raise MimicError(
            f"{log.name} is already in this session with “{', '.join(earlier.action)}” as its action. Import it alone."
        )
    if earlier and earlier.size == len(log.data):
        return [], [f"{log.name} is already in this session, {NOTHING_ADDED}"]
    if not earlier and any(known.name == log.name and (known.is_sample or log.is_sample) for known in history.imports):
        raise MimicError(f"Pairs of {log.name} are in this session, and a sample would repeat some. Use a new session.")
    places = (p for p in history.followed.values() if fingerprint(io.BytesIO(log.data), p.offset) == p.fingerprint)
    followed = max((place.lines for place in places), default=0)
    if followed >= log.lines[-1]:
        return [], [f"{log.name} was followed into this session, {NOTHING_ADDED}"]
    seen = max(earlier.last_line if earlier else 0, followed)
    first = int(np.searchsorted(log.lines, seen, side="right"))
    pairs = _with_episode_starts(log.pairs).take(slice(first, None))
    end = history.change_log.log_rows[earlier.sha256][1] if earlier and not followed else None
    if end not in (None, history.recording.whole.count):  # Other play lies between the log's start and its tail.
        pairs = _with_episode_starts(pairs)
    for longer in (known for known in history.imports if earlier and known.grew_from == earlier.sha256):
        if _begins_with(history.imported_pairs(longer), pairs):
            return [], [f"A longer copy of {log.name} is already in this session, {NOTHING_ADDED}"]
    warnings = (
        *log.warnings,
        *_changed_kinds(history.recording.outline, pairs, log.name),
        *layout_warnings(log.name, _names_with_values(pairs), history.recording.outline.by_name),
        *sensor_warnings(log.name, log.sensors, history.imports),
        *_changed_actions(history.recording.actions, log, history.recording.shape),
    )
    imported = LogImported(
        log.name,
        len(log.data),
        log.sha256,
        int(log.lines[-1]),
        len(pairs),
        log.action,
        log.ignore,
        # The host that followed the log has counted those before.
        tuple(entry for entry in log.skipped if entry.line > followed),
        warnings,
        earlier.sha256 if earlier else None,
        log.cuts,
        log.is_sample,
        ranges=None if history.imports else ranges,
        tunes=True,
        time=modified,
        sensors=log.sensors,
        folder=log.folder if any(holds_pictures(each, is_ignored=True) for each in pairs.features) else None,
    )
    notes = [f"{log.name} has grown, and its {count(len(pairs), 'new pair')} came in."] if seen and len(pairs) else []
    read = max(seen, log.data.count(b"\n", 0, earlier.size)) if earlier else seen
    start, asked = history.pair_count - first, len(history.decisions)
    scenes = [
        msgspec.structs.replace(scene, at=start + int(np.searchsorted(log.lines, line)), asked=asked)
        for line, scene in log.scenes
        if line > read
    ]
    # A whole line with no line break after it was read too.
    if earlier and log.data[: earlier.size].endswith(b"}"):
        read = max(read, log.data.count(b"\n", 0, earlier.size) + 1)
    outcomes = [each.with_rows(lambda row: start + max(row, first)) for line, each in log.outcomes if line > read]
    discards = _late_discards(log, earlier, history) if earlier and not followed else []
    return [*discards, *pairs.chunks(CHUNK_PAIRS), imported, *scenes, *outcomes], notes


def spelled_as(known: PairTable, log: Log, mapping: ColumnMapping) -> Log:
    """Rename a log's columns that are known features in another letter case, or under their given names."""
    recorded = (name for name in known.by_name if name not in log.pairs.by_name)
    spellings = {
        folded(spelled): name for name in recorded for spelled in (uncommented(name), mapping.name_of(name), name)
    }
    unknown = (name for name in log.pairs.by_name if name not in known.by_name and folded(name) in spellings)
    names = {name: column for column, name in {spellings[folded(name)]: name for name in unknown}.items()}
    if taken := [name for _, name in mapping.names if name in log.pairs.by_name and name not in names]:
        raise MimicError(f"{log.name} has a column “{taken[0]}”, which is what you call another. Rename that first.")
    pairs = apply_names(log.pairs, ColumnMapping(names=tuple(names.items())))
    return replace(log, pairs=pairs, ignore=tuple(names.get(name, name) for name in log.ignore)) if names else log


def _late_discards(log: Log, earlier: LogImported, history: History) -> list[Episode]:
    """What mutes a grown log's earlier pairs, where its tail discards an episode that began among them."""
    if not (is_muted := log.pairs.marked(Mark.MUTED)).any():
        return []
    grew_from = {each.sha256: each.grew_from for each in history.imports}
    chain = [earlier.sha256]
    while start := grew_from.get(chain[-1]):
        chain.append(start)
    spans = [span for span in history.imported_spans() if span.sha256 in chain]
    if sum(span.end - span.first for span in spans) != np.searchsorted(log.lines, earlier.last_line, side="right"):
        return []
    pairs, episodes = history.recording.pairs(), list[Episode]()
    for span in spans:
        rows = np.arange(span.first, span.end)
        rows, is_muted = rows[is_muted[: len(rows)] & ~pairs.marked(Mark.MUTED)[rows]], is_muted[len(rows) :]
        for code in np.unique(agents := pairs.agent.data[rows]).tolist():
            agent = pairs.agent.feature.values[code] if code >= 0 else None
            episodes += [Episode(agent, end, muted_from=first) for first, end in spans_of(rows[agents == code])]
    return episodes


def _begins_with(whole: PairTable, start: PairTable) -> bool:
    if len(start) > len(whole):
        return False
    head = whole.take(slice(len(start)))
    start = start.with_features(head.features)
    pairs = [(head.action, start.action.coerced(head.action.feature)), *zip(head.columns, start.columns, strict=True)]
    return all(np.array_equal(first.data, second.data, equal_nan=True) for first, second in pairs)


def _names_with_values(pairs: PairTable) -> list[str]:
    return [column.name for column in pairs.columns if not column.missing().all()]


def _with_episode_starts(pairs: PairTable) -> PairTable:
    """Mark each agent's first pair as starting an episode, so that no stretch runs on from another log."""
    marks = pairs.marks.copy()
    marks[pairs.actor_starts()] |= Mark.STARTS_EPISODE.value
    return replace(pairs, marks=marks)


def _changed_actions(known: set[str], log: Log, shape: ActionShape) -> list[str]:
    own = set(log.pairs.actions)
    if known and max(len(known), len(own)) > MAX_DISCRETE_FRACTIONS:
        known, own = (set(map(shape.merged(log.pairs.shape)[0].without_numbers, each)) for each in (known, own))
    if known and len(known | own) > MAX_ACTIONS:
        raise MimicError(f"With {log.name} the session would pass the limit of {MAX_ACTIONS:,} actions. Use a new one.")
    if known and known.isdisjoint(own) and not (log.pairs.character or log.character_column):
        return [f"{log.name} shares no action with the earlier pairs. Check that its action is the same column."]
    return []


def _changed_kinds(recorded: PairTable, new: PairTable, name: str) -> list[str]:
    both = [(recorded.by_name[c.name], c) for c in new.columns if c.name in recorded.by_name]
    warnings = [
        f"“{old.name}” is a {column.feature.kind} in {name} but a {old.feature.kind} in earlier pairs, so it is "
        "now read as whichever holds both. If they are different things, rename one."
        for old, column in both
        if old.feature.kind is not column.feature.kind and not column.missing().all()
    ]
    if recorded.columns and not (both or new.character):
        warnings.append(f"{name} shares no feature with the earlier pairs. Check that it is from the same game.")
    return warnings
