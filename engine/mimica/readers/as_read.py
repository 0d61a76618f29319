"""Recorded pairs as they look under a `Reading`."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from mimica.core.cases import Cases, Mark
from mimica.core.inference import as_boolean
from mimica.core.reading import Reading
from mimica.core.schema import Column, Feature, Floats, Kind
from mimica.core.values import as_number
from mimica.core.wording import is_range
from mimica.readers.actions import filled, joined, parts_of, typed
from mimica.readers.ranges import in_ranges

NO_ACTION = "(no action)"
LONG_AGO = 1e8
"""A time past this is a date, and is counted from the first pair. Its size shows if it is in milliseconds."""


def every_column(cases: Cases) -> dict[str, Column]:
    """The features, and then the columns that the action was made of."""
    parts = {part.name: cases.by_name.get(part.name) or typed(part) for part in parts_of(cases.action)}
    return cases.without(parts).by_name | parts


def recorded_action(cases: Cases) -> tuple[str, ...]:
    return tuple(part.name for part in parts_of(cases.action))


def as_read(cases: Cases, reading: Reading) -> Cases:
    """Every row keeps its place. One that has no action under this reading teaches nothing."""
    if reading == Reading(action_names=reading.action_names):
        return cases
    columns = every_column(cases) if reading.action or reading.roles else cases.by_name
    if reading.action and all(name in columns for name in reading.action):
        action = _action(cases, columns, reading)
        marks = cases.marks | action.missing() * np.uint8(Mark.MUTED.value)
        action = filled(action, Column.of_texts("action", [NO_ACTION]).take(np.zeros(len(cases), int)))
        features = tuple(c for c in columns.values() if c.name not in reading.action or c.name in dict(reading.cuts))
        cases = replace(cases, columns=features, action=action, marks=marks)
    return as_named(_with_roles(cases, columns, reading), reading)


def as_named(cases: Cases, reading: Reading) -> Cases:
    kinds, names = dict(reading.kinds), {name: reading.name_of(name) for name in cases.by_name if reading.names}
    columns = (as_kind(column, kinds.get(column.name, column.feature.kind)) for column in cases.columns)
    named = (column.renamed(names.get(column.name, column.name)) for column in columns)
    return replace(cases, columns=tuple(named))


def _action(cases: Cases, columns: Mapping[str, Column], reading: Reading) -> Column:
    cuts, written = dict(reading.cuts), {part.name: part for part in parts_of(cases.action)}

    def part(name: str) -> Column:
        if name not in cuts:
            return (cases.by_name.get(name) or written[name]).coded()
        ranged = in_ranges(columns[name], cuts[name])
        if len(reading.action) == 1 or name not in written:
            return ranged
        # A log where this column was not put into ranges has its numbers only in the action, as it has any words.
        texts = written[name].feature.values
        words = written[name].recoded(Feature(name, Kind.CATEGORY), [None if is_range(t) else t for t in texts])
        return filled(ranged, filled(in_ranges(written[name], cuts[name]), words))

    action = joined(list(map(part, reading.action))).trimmed()
    # A game, or an export, gives the action itself and not the columns that it was chosen from.
    own = cases.action.feature.values
    texts: Sequence[str | None] = [text if text in action.feature.values else None for text in own]
    if len(reading.action) == len(cuts) == 1:
        ranged = in_ranges(Column.of_texts(action.name, own), reading.cuts[0][1])
        is_word = (reading.action == recorded_action(cases) and not is_range(text) for text in own)
        texts = [
            str(ranged.value(place) or "") or texts[place] or (own[place] if word else None)
            for place, word in enumerate(is_word)
        ]
    return filled(action, cases.action.recoded(Feature(action.name, Kind.CATEGORY), texts))


def _with_roles(cases: Cases, columns: Mapping[str, Column], reading: Reading) -> Cases:
    time, agent, episode = (columns.get(name or "") for name in (reading.time, reading.agent, reading.episode))
    if time is not None:
        cases = replace(cases, t=np.where(np.isfinite(seconds := as_seconds(time)), seconds, cases.t))
    runs = [] if episode is None else [episode.coded().data]
    if agent is not None:
        # Where a log began, only its first row was marked, and now each agent's first row must be.
        runs.append(cases.marked(Mark.STARTS_EPISODE).cumsum())
        named = (coded := agent.coded()).recoded(cases.agent.feature, coded.feature.values)
        cases = replace(cases, agent=Column(named.feature, np.where(named.missing(), cases.agent.data, named.data)))
    if not runs:
        return cases
    starts = np.any([cases.previous < 0, *(run != run[cases.previous] for run in runs)], axis=0)
    return replace(cases, marks=cases.marks | starts * np.uint8(Mark.STARTS_EPISODE.value))


def as_seconds(column: Column) -> Floats:
    seconds: Floats = (
        column.data if column.is_number else column.looked_up(map(_time, column.feature.values), np.nan, float)
    )
    first = next(iter(seconds[np.isfinite(seconds)][:1]), 0.0)
    per_second = 1000 ** int(math.log10(first / LONG_AGO) // 3) if first > LONG_AGO else 0
    return (seconds - first) / per_second if per_second else seconds


def _time(text: str) -> float:
    """From a date and time in ISO form, or a clock such as 1:02.5."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    return float(sum(as_number(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))


def as_kind(column: Column, kind: Kind) -> Column:
    if kind is column.feature.kind:
        return column
    if kind is Kind.BOOLEAN:
        coded = column.coded()
        return as_boolean(coded, [{"1": "true", "0": "false"}.get(text, text) for text in coded.feature.values])
    return column.conformed(Feature(column.name, kind))
