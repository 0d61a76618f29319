"""One set of ranges for a continuous action, however many logs it came in."""

from collections.abc import Sequence

import numpy as np

from mimica.data.action_columns import infer_kind, split_action
from mimica.data.action_ranges import cuts_for
from mimica.data.apply_mapping import apply_mapping, recorded_action
from mimica.data.column_mapping import ColumnMapping, Cuts
from mimica.data.column_names import folded
from mimica.data.events import MappingChange, Rule, Verdict, parts_of
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Kind
from mimica.data.values import MAX_ACTIONS
from mimica.data.wording import is_range
from mimica.session.history import History


def pooled_cuts(actions: Sequence[Sequence[Column]], ranges: int | None) -> Cuts:
    """The cuts for several logs taken together, from the columns of each one's action."""
    alike: dict[str, list[Column]] = {}
    for parts in actions:
        for part in parts:
            alike.setdefault(folded(part.name), []).append(part)
    pooled = [
        Column.of_numbers(parts[0].name, np.concatenate([_numbers(part).data for part in parts]))
        for parts in alike.values()
        if any(part.is_number for part in parts)
    ]
    return cuts_for(pooled, ranges)


def stored_cuts(history: History) -> Cuts:
    """The cuts that a session's actions are stored under. A later log is stored under them too."""
    first: dict[str, tuple[str, tuple[float, ...]]] = {}
    for imported in history.imports:
        for name, cuts in imported.cuts:
            first.setdefault(folded(name), (name, cuts))
    return tuple(first.values())


def usual_mapping(history: History) -> ColumnMapping:
    """The action and its ranges that apply where the designer has chosen neither."""
    return next((imported.recut for imported in reversed(history.imports) if imported.recut), ColumnMapping())


def ranges_asked_for(history: History) -> int | None:
    """How many ranges a session's first log was read with, unless the action has been chosen otherwise since."""
    if not history.imports or history.change_log.config().mapping.actions_key != usual_mapping(history).actions_key:
        return None
    if (first := history.imports[0]).ranges is None and (first.cuts or not history.recording.shape.fields):
        return max((len(cuts) + 1 for _, cuts in first.cuts), default=0)  # Format 4 does not store the number.
    return first.ranges


def better_ranges(history: History) -> ColumnMapping | None:
    """Ranges that suit all of a session's logs, if it has others and nothing depends on those."""
    imports = history.imports
    if len(imports) < 2 or sum(imported.pairs for imported in imports) != history.pair_count or _are_in_use(history):
        return None
    if imports[0].cuts and not imports[0].ranges:
        return None  # Format 4 does not say how many were asked for.
    pairs, stored = history.recording.pairs(), stored_cuts(history)
    if not (stored or imports[0].ranges) or (measured := _measurements(pairs)) is None:
        return None
    cuts = cuts_for(measured, imports[0].ranges)
    is_stored_so = dict(cuts) == dict(stored) and all(len(imported.cuts) == len(cuts) for imported in imports)
    if not cuts or not dict(stored).keys() <= dict(cuts).keys():
        return None
    if cuts == usual_mapping(history).cuts or (is_stored_so and not usual_mapping(history).cuts):
        return None
    mapping = ColumnMapping(recorded_action(pairs), cuts)
    return mapping if len(apply_mapping(pairs, mapping).actions) <= MAX_ACTIONS else None


def _are_in_use(history: History) -> bool:
    """Whether a game was answered with the present ranges, or the designer chose, named or taught any of them."""
    change_log = history.change_log
    changes = [
        part for id_ in (*change_log.undoable, *change_log.redoable) for part in parts_of(change_log.changes[id_])
    ]
    if any(isinstance(each, Verdict | Rule) or (isinstance(each, MappingChange) and each.actions) for each in changes):
        return True
    return bool(len(history.decisions) or change_log.config().mapping.action_names or change_log.config().settings.idle)


def _measurements(pairs: PairTable) -> list[Column] | None:
    """The action's columns that are numbers. None if some pair has a range but not its number, as an export's do."""
    measured = []
    for part in split_action(pairs.action):
        if (kept := pairs.by_name.get(part.name)) is None:
            numbers = infer_kind(part)
        else:
            beside, written = _numbers(kept).data, _numbers(part).data
            numbers = Column.of_numbers(part.name, np.where(np.isnan(beside), written, beside))
        is_ranged = part.map_codes(map(is_range, part.feature.values), False, np.bool_)
        if (is_ranged & _numbers(numbers).missing()).any():
            return None
        measured.append(numbers)
    return measured


def _numbers(column: Column) -> Column:
    return column.coerced(Feature(column.name, Kind.NUMBER))
