"""Columns of true and false that mark where episodes end or start, as `done` does in reinforcement learning."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Column, Mask
from mimica.data.values import parse_boolean, parse_number

_EPISODE = "(?:episode|ep)"
_ENDS = re.compile(
    rf"(?:info|timelimit|infotimelimit|next)?(?:is)?(?:{_EPISODE}?(?:done|terminal|terminated|termination|truncated|"
    rf"truncation|timeout)s?|{_EPISODE}(?:end|ended|ends|over)|endof{_EPISODE}|gameover)|islast"
)
_STARTS = re.compile(rf"(?:is)?(?:{_EPISODE}starts?|new{_EPISODE})|isfirst")
_TRUTHS = {"yes": True, "no": False}
STAYS_TRUE = 0.75
"""A flag stays true for a while, as on a game-over screen, if more of its true rows than this follow another."""


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def is_flag_name(name: str) -> bool:
    return bool(_ENDS.fullmatch(_letters(name)) or _STARTS.fullmatch(_letters(name)))


def truths(column: Column) -> Mask | None:
    """The rows where a column is true, or None if it holds more than true and false, or 1 and 0."""
    if column.is_number:
        is_flag = bool((np.isin(column.data, (0, 1)) | column.missing()).all())
    else:
        is_flag = None not in map(_truth, column.feature.values)
    return _true_rows(column) if is_flag else None


def _true_rows(column: Column) -> Mask:
    if not column.is_number:
        return column.map_codes((bool(_truth(value)) for value in column.feature.values), False, np.bool_)
    true: Mask = column.data == 1
    return true


def _truth(text: str) -> bool | None:
    return _TRUTHS.get(text.lower(), {1.0: True, 0.0: False, None: parse_boolean(text)}.get(parse_number(text)))


def _share_repeated(true: Mask, pairs: PairTable) -> float:
    return 1 - int(pairs.rising_edges(true).sum()) / int(true.sum()) if true.any() else 0


def evident_flags(pairs: PairTable) -> tuple[str, ...]:
    """The features that both their names and their values show to be episode flags."""
    named = (column for column in pairs.columns if is_flag_name(column.name) and not column.missing().all())
    return tuple(
        column.name
        for column in named
        if (true := truths(column)) is not None and _share_repeated(true, pairs) <= STAYS_TRUE and not true.all()
    )


def ends_and_starts(chosen: Sequence[str], pairs: PairTable) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flags that end episodes and those that start them, where the `chosen` columns are to say what an episode is.

    There are none if the first numbers the episodes instead. `terminated` brings `truncated` with it.
    """
    column = pairs.by_name.get(chosen[0]) if chosen else None
    if column is None or (true := truths(column)) is None:
        return (), ()
    if is_flag_name(column.name):
        names = dict.fromkeys([*chosen, *evident_flags(pairs)])
        starts = tuple(name for name in names if _STARTS.fullmatch(_letters(name)))
        return tuple(name for name in names if name not in starts), starts
    if not true.any() or _share_repeated(true, pairs) > 0.25:
        return (), ()
    return ((), tuple(chosen)) if true[0] else (tuple(chosen), ())


def with_episodes(
    pairs: PairTable, columns: Mapping[str, Column], ends: Sequence[str], starts: Sequence[str] = ()
) -> PairTable:
    """Mark the pairs that start an episode: each agent's next after one of the `ends`, and those that `starts` flag."""
    first = np.zeros(len(pairs), bool)
    for name in (*ends, *starts):
        if name in columns:
            true = _true_rows(columns[name])
            after = true[pairs.previous] & (pairs.previous >= 0)
            first |= true if name in starts else after & ~true if _share_repeated(true, pairs) > STAYS_TRUE else after
    return replace(pairs, marks=pairs.marks | first * np.uint8(Mark.STARTS_EPISODE.value)) if first.any() else pairs
