"""Recorded pairs as they look under a `ColumnMapping`."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from mimica.data.action_columns import fill_missing, infer_kind, join_action, split_action
from mimica.data.action_forms import with_columns_shape
from mimica.data.action_ranges import bin_into_ranges, is_continuous
from mimica.data.action_shape import ActionShape
from mimica.data.actions import NO_ACTION, Action
from mimica.data.column_mapping import ColumnMapping
from mimica.data.episode_flags import with_episodes
from mimica.data.inference import as_boolean
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Column, Feature, Floats, Kind
from mimica.data.values import as_number
from mimica.data.wording import is_range

MIN_TIMESTAMP = 1e8
"""A time past this is a date, and is counted from the first pair. Its size shows if it is in milliseconds."""


def every_column(pairs: PairTable) -> dict[str, Column]:
    """The features, and then the columns that the action was made of."""
    parts = {part.name: pairs.by_name.get(part.name) or infer_kind(part) for part in split_action(pairs.action)}
    return pairs.without(parts).by_name | parts


def recorded_action(pairs: PairTable) -> tuple[str, ...]:
    return tuple(part.name for part in split_action(pairs.action))


def apply_mapping(pairs: PairTable, mapping: ColumnMapping) -> PairTable:
    """Apply a mapping's action, roles, kinds and names. Every row keeps its place; one with no action is muted."""
    if mapping == ColumnMapping(action_names=mapping.action_names, parts=mapping.parts):
        return pairs
    columns = every_column(pairs) if mapping.action or mapping.roles else pairs.by_name
    if mapping.action and all(name in columns for name in mapping.action):
        action = _mapped_action(pairs, columns, mapping)
        marks = pairs.marks | action.missing() * np.uint8(Mark.MUTED.value)
        action = fill_missing(action, Column.of_texts("action", [NO_ACTION]).take(np.zeros(len(pairs), int)))
        features = tuple(c for c in columns.values() if c.name not in mapping.action or c.name in dict(mapping.cuts))
        shape, pairs = _mapped_shape(pairs, mapping), replace(pairs, columns=features, action=action, marks=marks)
        pairs = pairs if shape is pairs.shape else with_columns_shape(pairs, shape)
    return apply_names(with_merged_actions(_with_roles(pairs, columns, mapping), mapping), mapping)


def with_merged_actions(pairs: PairTable, mapping: ColumnMapping) -> PairTable:
    if not mapping.merged_actions:
        return pairs
    texts = list(map(mapping.merged_action, pairs.actions))
    return replace(pairs, action=pairs.action.recoded(replace(pairs.action.feature, values=()), texts))


def apply_names(pairs: PairTable, mapping: ColumnMapping) -> PairTable:
    kinds, by_name = dict(mapping.kinds), dict[str, list[Column]]()
    for column in pairs.columns:
        own = as_kind(column, kinds.get(column.name, column.feature.kind))
        by_name.setdefault(mapping.name_of(column.name), []).append(own)
    return replace(pairs, columns=tuple(_merged(same, mapping).renamed(name) for name, same in by_name.items()))


def _merged(columns: Sequence[Column], mapping: ColumnMapping) -> Column:
    """One column from those that are the same feature, in the kind of the first that has any value."""
    if len(columns) == 1:
        return columns[0]
    merged, *others = sorted(columns, key=lambda each: (each.missing().all(), mapping.precedence(each.name)))
    for column in others:
        other = as_kind(column, merged.feature.kind).coerced(merged.feature)
        merged = Column(other.feature, np.where(merged.missing(), other.data, merged.data))
    return merged


def _mapped_shape(pairs: PairTable, mapping: ColumnMapping) -> ActionShape:
    """The shape that the actions came in, if that is the shape of the chosen columns."""
    own, chosen = pairs.shape, ActionShape.of_columns(mapping.action)
    are_same = [field.name for field in own.fields] == [field.name for field in chosen.fields]
    return own if own.fields and (are_same or mapping.action == recorded_action(pairs)) else chosen


def _mapped_action(pairs: PairTable, columns: Mapping[str, Column], mapping: ColumnMapping) -> Column:
    cuts, written = dict(mapping.cuts), {part.name: part for part in split_action(pairs.action)}

    def part(name: str) -> Column:
        if name not in cuts:
            return (pairs.by_name.get(name) or written[name]).coded()
        ranged = bin_into_ranges(columns[name], cuts[name])
        if len(mapping.action) == 1 or name not in written:
            return ranged
        # A log where this column was not put into ranges has its numbers only in the action, as it has any words.
        texts = written[name].feature.values
        words = written[name].recoded(Feature(name, Kind.CATEGORY), [None if is_range(t) else t for t in texts])
        return fill_missing(ranged, fill_missing(bin_into_ranges(written[name], cuts[name]), words))

    action = join_action(list(map(part, mapping.action))).trimmed()
    # A game, or an export, gives the action itself and not the columns that it was chosen from.
    recorded, known = pairs.action.feature.values, set(action.feature.values)
    texts: Sequence[str | None] = [text if text in known else None for text in recorded]
    if mapping.axes and any(is_continuous(columns[name]) for name in mapping.action):
        beside_columns = set(pairs.action.take(~action.missing()).seen)
        cells = ((text, Action.parse(text).values) for text in recorded)
        texts = [
            text
            if len(own) == len(mapping.action) and text not in beside_columns and not any(map(is_range, own))
            else kept
            for (text, own), kept in zip(cells, texts, strict=True)
        ]
    elif len(mapping.action) == len(cuts) == 1:
        ranged = bin_into_ranges(Column.of_texts(action.name, recorded), mapping.cuts[0][1])
        is_word = (mapping.action == recorded_action(pairs) and not is_range(text) for text in recorded)
        texts = [
            str(ranged.value(place) or "") or texts[place] or (recorded[place] if word else None)
            for place, word in enumerate(is_word)
        ]
    return fill_missing(action, pairs.action.recoded(Feature(action.name, Kind.CATEGORY), texts))


def _with_roles(pairs: PairTable, columns: Mapping[str, Column], mapping: ColumnMapping) -> PairTable:
    time, agent, episode = (columns.get(name or "") for name in (mapping.time, mapping.agent, mapping.episode))
    if time is not None:
        pairs = replace(pairs, t=np.where(np.isfinite(seconds := as_seconds(time)), seconds, pairs.t))
    runs = [] if episode is None or mapping.ends or mapping.starts else [episode.coded().data]
    if agent is not None:
        # Where a log began, only its first row was marked, and now each agent's first row must be.
        runs.append(pairs.marked(Mark.STARTS_EPISODE).cumsum())
        named = (coded := agent.coded()).recoded(pairs.agent.feature, coded.feature.values)
        pairs = replace(pairs, agent=Column(named.feature, np.where(named.missing(), pairs.agent.data, named.data)))
    if (character := columns.get(mapping.character or "")) is not None:
        runs.append(pairs.marked(Mark.STARTS_EPISODE).cumsum())
        pairs = pairs.with_character(character.coded())
    if mapping.default_character:
        pairs = pairs.as_character(mapping.default_character)
    if runs:
        starts = np.any([pairs.previous < 0, *(run != run[pairs.previous] for run in runs)], axis=0)
        pairs = replace(pairs, marks=pairs.marks | starts * np.uint8(Mark.STARTS_EPISODE.value))
    return with_episodes(pairs, columns, mapping.ends, mapping.starts)


def as_seconds(column: Column) -> Floats:
    seconds: Floats = (
        column.data if column.is_number else column.map_codes(map(_parse_seconds, column.feature.values), np.nan, float)
    )
    first = next(iter(seconds[np.isfinite(seconds)][:1]), 0.0)
    per_second = 1000 ** int(math.log10(first / MIN_TIMESTAMP) // 3) if first > MIN_TIMESTAMP else 0
    return (seconds - first) / per_second if per_second else seconds


def _parse_seconds(text: str) -> float:
    """Parse an ISO date and time, or a clock such as 1:02.5, into seconds."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    return float(sum(as_number(part) * 60**place for place, part in enumerate(reversed(text.split(":")))))


def as_kind(column: Column, kind: Kind) -> Column:
    if kind is column.feature.kind:
        return column
    if kind is Kind.BOOLEAN:
        coded = column.coded()
        return as_boolean(coded, [{"1": "true", "0": "false"}.get(text, text) for text in coded.feature.values])
    return column.coerced(Feature(column.name, kind))
