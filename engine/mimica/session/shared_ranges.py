"""One set of ranges for a continuous action, however many logs it came in."""

from collections.abc import Sequence

import numpy as np

from mimica.core.cases import Cases
from mimica.core.events import Reread, Rule, Verdict
from mimica.core.reading import Cuts, Reading
from mimica.core.schema import Column, Feature, Kind
from mimica.core.values import MAX_ACTIONS
from mimica.core.wording import is_range
from mimica.readers.actions import parts_of, typed
from mimica.readers.as_read import as_read, recorded_action
from mimica.readers.names import folded
from mimica.readers.ranges import cuts_for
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
    """Those that a session's actions are stored under. A later log is stored under them too."""
    first: dict[str, tuple[str, tuple[float, ...]]] = {}
    for imported in history.imports:
        for name, cuts in imported.cuts:
            first.setdefault(folded(name), (name, cuts))
    return tuple(first.values())


def usual_reading(history: History) -> Reading:
    """The action and its ranges, where the designer has chosen neither."""
    return next((imported.recut for imported in reversed(history.imports) if imported.recut), Reading())


def better_ranges(history: History) -> Reading | None:
    """Ranges that suit all of a session's logs, if it has others and nothing depends on those."""
    imports = history.imports
    if len(imports) < 2 or sum(imported.pairs for imported in imports) != history.pair_count or _are_in_use(history):
        return None
    cases, stored = history.recording.cases(), stored_cuts(history)
    if (measured := _measurements(cases)) is None:
        return None
    cuts = cuts_for(measured, imports[0].ranges)
    is_stored_so = dict(cuts) == dict(stored) and all(len(imported.cuts) == len(cuts) for imported in imports)
    if not cuts or not dict(stored).keys() <= dict(cuts).keys():
        return None
    if cuts == usual_reading(history).cuts or (is_stored_so and not usual_reading(history).cuts):
        return None
    reading = Reading(recorded_action(cases), cuts)
    return reading if len(as_read(cases, reading).actions) <= MAX_ACTIONS else None


def _are_in_use(history: History) -> bool:
    """Whether a game was answered with the present ranges, or the designer chose, named or taught any of them."""
    ledger = history.ledger
    changes = [ledger.changes[change] for change in (*ledger.undoable, *ledger.redoable)]
    return bool(
        len(history.decisions)
        or ledger.standing().reading.action_names
        or ledger.standing().settings.idle
        or any(isinstance(each, Verdict | Rule) or (isinstance(each, Reread) and each.actions) for each in changes)
    )


def _measurements(cases: Cases) -> list[Column] | None:
    """The action's columns that are numbers. None if some pair has a range but not its number, as an export's do."""
    measured = []
    for part in parts_of(cases.action):
        if (kept := cases.by_name.get(part.name)) is None:
            numbers = typed(part)
        else:
            beside, written = _numbers(kept).data, _numbers(part).data
            numbers = Column.of_numbers(part.name, np.where(np.isnan(beside), written, beside))
        is_ranged = part.looked_up(map(is_range, part.feature.values), False, np.bool_)
        if (is_ranged & _numbers(numbers).missing()).any():
            return None
        measured.append(numbers)
    return measured


def _numbers(column: Column) -> Column:
    return column.conformed(Feature(column.name, Kind.NUMBER))
