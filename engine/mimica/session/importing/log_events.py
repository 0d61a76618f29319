"""The events that bring some logs into a session, with one action and one set of choices for them all."""

import contextlib
import copy
import io
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from mimica.data.apply_mapping import apply_mapping, apply_names
from mimica.data.column_mapping import ColumnMapping, Cuts
from mimica.data.column_names import folded
from mimica.data.episode_flags import evident_flags
from mimica.data.events import Event, LogImported, SourceChange
from mimica.data.labels import recorded_by_name
from mimica.data.schema import Column, Kind
from mimica.readers import Log, Table
from mimica.readers.column_choices import ColumnChoices
from mimica.session.history import History
from mimica.session.importing.action_order import in_order, objects_in_order
from mimica.session.importing.layouts import require_same_layout
from mimica.session.importing.one_log import NOTHING_ADDED, earlier_import, import_events, spelled_as
from mimica.session.importing.shared_ranges import better_ranges, pooled_cuts, ranges_asked_for, stored_cuts
from mimica.session.importing.sources import Tables, left_out
from mimica.session.mapping_changes import mapping_change_for
from mimica.util.errors import MimicError
from mimica.util.files import fingerprint


def imports_of(tables: Tables, choices: ColumnChoices, history: History) -> tuple[list[Event], list[str]]:
    """The events that add what is new in some logs, and what the user should be told."""
    if restorations := _restorations(tables, history):
        (history := history.copy()).apply(restorations)
        events, notes = imports_of(tables, choices, history)
        back = {each.name: f"{each.name} had been removed, and is back." for each in restorations}
        return [*restorations, *events], [*back.values(), *(each for each in notes if not each.endswith(NOTHING_ADDED))]
    tables = tables._replace(read=[_as_asked(table, choices, history) for table in tables.read])
    before, history, tables = history, history.copy(), _of_one_layout(tables, history)
    as_read, (tables, shape) = tables.read, objects_in_order(tables, history)
    is_first, largest = not history.pair_count, tables.largest
    action = _action_of(largest, choices, history)
    ranges = history.imports[0].ranges if history.imports and choices.ranges is None else choices.ranges
    cuts = _shared_cuts(tables, action, choices.ignore, ranges, history) or (0 if ranges == 0 else ())
    leading = largest.to_log(action, _columns_in(choices.ignore, largest) if history.imports else choices.ignore, cuts)
    events = list[Event]()
    notes, problems, character = list[str](), list(tables.left_out), None
    fitting = list[Table]()
    for table, own in zip(tables.read, as_read, strict=True):
        try:
            log = leading if table is largest else _read_like(leading, table, cuts)
            pairs, shape = in_order(log.pairs, shape, log.name)
            log = replace(log, pairs=pairs)
            log = _with_recorded_actions(_with_ranged_column(log, history), choices, history)
            more, new_notes = import_events(log, history, table.modified, choices.ranges)
        except MimicError as error:
            if table is largest:
                raise
            problems.append(left_out(table.name, error))
            continue
        more = [shape, *more] if more and shape != history.recording.shape else more
        history.apply(more)
        character = character or (log.character_column if more else None)
        events, notes, fitting = events + more, notes + new_notes, [*fitting, own]
    if len(fitting) < len(as_read) and (shape.is_nested or cuts):
        # The logs that were left out have had a say in the action's parts and ranges.
        return imports_of(Tables(fitting, problems), choices, before)
    last = next((place for place in reversed(range(len(events))) if isinstance(events[place], LogImported)), None)
    are_names = all(table.action_is_final for table in tables.read)
    if last is not None and not are_names and (recut := better_ranges(history)):
        latest = history.imports[-1]
        ignore = tuple(dict.fromkeys([*latest.ignore, *dict(recut.cuts)]))
        events[last], history = msgspec.structs.replace(latest, recut=recut, ignore=ignore), before.copy()
        history.apply(events)
    # Another action for a log that is in the session already is a change to the session.
    rechosen = largest.find(choices.action) if earlier_import(largest.data, before.imports, largest.sha256) else ()
    rechosen = () if set(rechosen) == set(largest.find(leading.action)) else rechosen
    has_ranges = is_first or (not rechosen and choices.ranges == ranges_asked_for(before))
    details = msgspec.structs.replace(
        _with_own_choices(_by_name(choices, largest), largest, leading) if is_first else _by_name(choices, largest),
        action=rechosen,
        ranges=None if has_ranges else choices.ranges,
    )
    if character and _is_free(character, details, before):
        details = msgspec.structs.replace(details, character_column=character)
    change = mapping_change_for(details, history)
    if last is None:
        notes += problems
    elif isinstance(imported := events[last], LogImported):
        events[last] = imported = msgspec.structs.replace(imported, warnings=(*imported.warnings, *problems))
        if change and is_first:
            ignore = tuple(map(change.mapping.column_of, change.ignore))
            events[last], change = msgspec.structs.replace(imported, mapping=change.mapping, ignore=ignore), None
    return [*events, *([msgspec.structs.replace(change, id=history.change_log.next_id)] if change else [])], notes


def removed_keys(table: Table, history: History) -> frozenset[str]:
    """The keys of whatever was removed that this log is, or has grown from."""
    change_log, stored = history.change_log, history.stored
    if not history.removed.keys:
        return frozenset()
    places = (p for p in stored.followed.values() if fingerprint(io.BytesIO(table.data), p.offset) == p.fingerprint)
    keys = {stored.followed_in[place.path] for place in places if place.offset}
    if earlier := earlier_import(table.data, change_log.every_import, table.sha256):
        keys.add(change_log.log_keys[earlier.sha256])
    return history.removed.keys & keys


def _restorations(tables: Tables, history: History) -> list[SourceChange]:
    """The changes that bring back the `removed_keys` of these logs."""
    change_log, keys = history.change_log, {key for table in tables.read for key in removed_keys(table, history)}
    names = {each.key: each.name for each in change_log.changes.values() if isinstance(each, SourceChange)}
    return [
        SourceChange(id_, names[key], key, restores=True) for id_, key in enumerate(sorted(keys), change_log.next_id)
    ]


def _is_free(column: str, choices: ColumnChoices, history: History) -> bool:
    """Whether a column may name the characters unasked. One that a session already has stays what it is."""
    if choices.character_column is not None or history.change_log.config().mapping.character:
        return False
    taken = *history.recording.outline.by_name, *choices.use, choices.agent, choices.episode, *dict(choices.kinds)
    return folded(column) not in map(folded, filter(None, taken))


def _as_asked(table: Table, choices: ColumnChoices, history: History) -> Table:
    """The table with the keys beside its states that are asked for. What the session knows is not ignored anew."""
    roles = filter(None, (choices.time, choices.agent, choices.character_column, *(choices.episode or "").split(",")))
    known = history.recording.outline.by_name
    earlier = (*history.change_log.config().mapping.roles, *(name for each in history.imports for name in each.action))
    table = table.with_keys([*choices.action, *choices.use, *roles, *earlier])
    if not known.keys().isdisjoint(table.unused):
        table = copy.copy(table)
        table.unused = tuple(name for name in table.unused if name not in known)
    return table


def _with_own_choices(choices: ColumnChoices, table: Table, log: Log) -> ColumnChoices:
    """Add what a session's first log says for itself: its sensors' names, and a flag that marks its episodes."""
    episode = next(iter(evident_flags(log.pairs)), None) if choices.episode is None else choices.episode
    return msgspec.structs.replace(choices, names=(*table.sensor_names.items(), *choices.names), episode=episode)


def _of_one_layout(tables: Tables, history: History) -> Tables:
    """Leave out the logs whose unnamed columns cannot be matched with the session's, or with the largest log's."""
    if history.imports:
        first = history.imports[0]
        other, columns = first.name, [*history.recording.pairs().by_name, *first.action]
    else:
        other, columns = tables.largest.name, tables.largest.names
    fitting, refusals = [], []
    for table in tables.read:
        try:
            if not (table.has_own_action or earlier_import(table.data, history.imports, table.sha256)):
                require_same_layout(table.name, table.names, other, columns)
            fitting.append(table)
        except MimicError as error:
            refusals.append((table.name, error))
    if not fitting:
        raise refusals[0][1]
    return Tables(fitting, [*tables.left_out, *(left_out(name, error) for name, error in refusals)])


def _action_of(table: Table, choices: ColumnChoices, history: History) -> tuple[str, ...]:
    """The action columns to read a log with: those of the session's earlier logs, if it has any."""
    if same := earlier_import(table.data, history.imports, table.sha256):
        if not table.has_columns(same.action):
            raise MimicError(
                f"{table.name} is in this session already, where an earlier Mimic read its header otherwise. Open the "
                "session itself, or import the log into a new one."
            )
        return same.action
    if (earlier := next(iter(history.imports), None)) is None:
        return table.by_stem(choices.action)
    asked, now = set(table.find(choices.action)), history.change_log.config().mapping.action
    if table.has_columns(earlier.action) and asked in (set(), set(now), set(table.find(earlier.action))):
        return earlier.action
    if not (choices.action or table.action_is_named):
        raise MimicError(
            f"{table.name} has no “{earlier.action[0]}”, which is this session's action. Name its own with --action."
        )
    return choices.action


def _shared_cuts(
    tables: Tables, action: Sequence[str], ignore: Sequence[str], ranges: int | None, history: History
) -> Cuts:
    """The session's cuts, and if it has any or `ranges` asks for some, those that suit these logs' other columns."""
    if not len((largest := tables.largest).lines) or (ranges is None and not stored_cuts(history)):
        return ()
    parts, stored = largest.action_parts(action, _columns_in(ignore, largest)), stored_cuts(history)
    if len(parts) == len(stored) == 1 and len(history.imports[0].action) == 1:
        # This log may have another name for the one column.
        return ((parts[0].name, stored[0][1]),)
    names, actions = [part.name for part in parts], []
    for table in tables.read:
        if ranges is not None or not table.action_is_final:
            with contextlib.suppress(MimicError):  # That log will be left out, with the reason.
                actions.append(parts if table is largest else table.action_parts(() if table.has_own_action else names))
    return (*pooled_cuts(actions, ranges), *stored)


def _read_like(leading: Log, table: Table, cuts: Cuts | int) -> Log:
    ignore = [name for name in leading.ignore if name not in dict(leading.cuts)]
    log = table.to_log(leading.action, _columns_in(ignore, table), cuts)
    names = spelled_as(leading.pairs, log, ColumnMapping()).pairs.by_name
    if not (names.keys() & leading.pairs.by_name.keys() or log.pairs.character):
        raise MimicError(f"It shares no feature with {leading.name}.")
    return log


def _columns_in(names: Sequence[str], table: Table) -> list[str]:
    return [name for name in names if table.has_columns([name])]


def _with_ranged_column(log: Log, history: History) -> Log:
    """Rename the column that holds a continuous action's numbers to the session's name for it."""
    stored = stored_cuts(history)
    if not len(log.action) == len(log.cuts) == 1 or [own for _, own in stored] != [log.cuts[0][1]]:
        return log
    if stored[0][0] in log.pairs.by_name:
        return log
    renamed = ColumnMapping(names=((log.cuts[0][0], stored[0][0]),))
    ignore = tuple(map(renamed.name_of, log.ignore))
    return replace(log, pairs=apply_names(log.pairs, renamed), ignore=ignore, cuts=stored)


def _with_recorded_actions(log: Log, choices: ColumnChoices, history: History) -> Log:
    """Replace each action that a log calls by its given name with the recorded action."""
    mapping = history.change_log.config().mapping
    if not (mapping.action_names or choices.action_names):
        return log
    known = apply_mapping(history.recording.pairs(), mapping).actions
    given = tuple((code, name) for code, name in (*mapping.action_names, *choices.action_names) if code in known)
    meant = recorded_by_name(given, known)

    def respelled(column: Column) -> Column:
        if meant.keys().isdisjoint(column.feature.values) or column.feature.kind is not Kind.CATEGORY:
            return column
        return column.recoded(replace(column.feature, values=()), [meant.get(v, v) for v in column.feature.values])

    columns = tuple(respelled(c) if mapping.action == (c.name,) else c for c in log.pairs.columns)
    return replace(log, pairs=replace(log.pairs, columns=columns, action=respelled(log.pairs.action)))


def _by_name(choices: ColumnChoices, table: Table) -> ColumnChoices:
    """Replace column numbers and sensors' names with recorded names, since they mean something only in their log."""

    def name(wanted: str) -> str:
        return names_for(wanted)[0]

    def names_for(wanted: str) -> tuple[str, ...]:
        is_its_own = wanted.isdecimal() or (table.sensor_names and table.has_columns([wanted]))
        return table.find([wanted]) if is_its_own else (wanted,)

    roles = {
        role: name(column)
        for role in ("time", "agent", "episode", "character_column")
        if (column := getattr(choices, role))
    }
    kinds, names = (tuple((name(column), to) for column, to in each) for each in (choices.kinds, choices.names))
    ignore = tuple(each for wanted in choices.ignore for each in names_for(wanted))
    return msgspec.structs.replace(choices, ignore=ignore, kinds=kinds, names=names, **roles)
