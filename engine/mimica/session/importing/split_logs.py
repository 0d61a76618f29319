"""States in one file and their actions in another, joined row by row into one log.

Files are matched where their names differ only by a word such as `obs` against `actions`. A third, such as `dones`,
marks the episodes. They must have equally many rows, though `.npy` observations may have one more. A column that both
have must agree. The rest of the second file is the action, unless a column there is named as the action.
"""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mimica.data.events import SkippedLine
from mimica.data.pair_table import Mark
from mimica.data.schema import Column, Ints
from mimica.data.wording import count, quoted_listing
from mimica.readers import Table, array_names
from mimica.readers.arrays import episode_starts
from mimica.readers.delimited import NO_HEADER
from mimica.readers.source import format_suffix
from mimica.util.errors import MimicError

AND = " + "
"""Between the two files' names, in the name of their log."""
_STATES, _ACTIONS = (
    {*array_names.OBSERVATIONS, "x"},
    {*array_names.ACTIONS, "y", "labels", "targets", "inputs", "keys", "buttons"},
)
_FLAGS = {*array_names.ENDS, *array_names.STARTS}
_WORD = re.compile(r"episode_(?:starts?|terminals)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]")
_ACTION_COLUMN = re.compile(r"actions?([._ ]?\d+|\..+)?", re.IGNORECASE)
_UNNAMED = re.compile(r"(?:column )?\d+")


class Split(NamedTuple):
    states: Path
    actions: Path
    flags: Mapping[Path, str]
    """The files beside them that mark episodes, each with the word in its name that says how."""


def splits_among(tables: Mapping[Path, Table]) -> Iterator[Split]:
    """The files that are halves of one log: by their names, or if there are just two, by their columns."""
    states, actions, flags = (_by_rest_of_name(tables, words) for words in (_STATES, _ACTIONS, _FLAGS))
    named = [
        Split(min(own), min(actions[rest]), flags.get(rest, {}))
        for rest, own in states.items()
        if len(own) == len(actions.get(rest, ())) == 1
    ]
    named = [
        each for each in named if each.states != each.actions and _may_join(tables[each.states], tables[each.actions])
    ]
    yield from named
    if not named and len(tables) == 2:
        for first, second in itertools.permutations(tables):
            if _may_join(tables[first], tables[second]) and _is_only_actions(tables[second], tables[first]):
                yield Split(first, second, {})
                return


def lone_halves(tables: Mapping[Path, Table], unread: Collection[Path]) -> Iterator[tuple[Path, Path]]:
    """Each file that is no log by itself, with its other half, which could not be read."""
    states, actions = (_by_rest_of_name([*tables, *unread], words) for words in (_STATES, _ACTIONS))
    for rest, own in states.items():
        for half, other in itertools.permutations({*own, *actions.get(rest, ())}, 2):
            table = tables.get(half) if other in unread and (half in own) != (other in own) else None
            if table is not None and (len(table.names) == 1 or not table.action_is_named):
                yield half, other


def _by_rest_of_name(tables: Collection[Path], words: set[str]) -> dict[tuple[object, ...], dict[Path, str]]:
    """The files with one of these words in their name, by the rest of it and, if there are many, their folder."""
    found: dict[tuple[object, ...], dict[Path, str]] = {}
    for path in tables:
        stem = path.name[: path.name.lower().rfind(format_suffix(path))]
        own = [word.casefold() for word in _WORD.findall(stem)]
        if word := next((word for word in own if word in words and (len(word) > 1 or word == own[0])), None):
            own.remove(word)
            found.setdefault((len(tables) > 2 and path.resolve().parent, *own), {})[path] = word
    return found


def _shared(states: Table, actions: Table) -> list[str]:
    """The columns that both have, such as the frame."""
    return [name for name in actions.names if name in states.pairs.by_name and not _UNNAMED.fullmatch(name)]


def _may_join(states: Table, actions: Table) -> bool:
    return not (states.action_is_named or actions.has_own_action) and len(_shared(states, actions)) < len(actions.names)


def _is_only_actions(table: Table, other: Table) -> bool:
    shared = _shared(other, table)
    if shared and not (len(table.lines) == len(other.lines) and _first_difference(other, table, shared) is None):
        return False
    are_named = all(
        name in table.action_columns or _ACTION_COLUMN.fullmatch(name) for name in {*table.names} - {*shared}
    )
    return are_named or (len(table.names) == 1 < len(other.names) and len(table.lines) == len(other.lines))


def _first_difference(states: Table, actions: Table, shared: list[str]) -> tuple[str, int] | None:
    for name in shared:
        own, other = (np.array(table.pairs.by_name[name].coded().texts(), object) for table in (states, actions))
        if len(rows := np.flatnonzero(own != other)):
            return name, int(rows[0])
    return None


def _places(table: Table) -> tuple[Ints, int]:
    """Each row's place in its file, and how many places there are. A skipped line keeps its place."""
    skipped = [line for entry in table.skipped for line in range(entry.line, entry.line + entry.lines)]
    every = np.union1d(table.lines, skipped)
    return np.searchsorted(every, table.lines), len(every)


def _rows(table: Table, rows: Ints) -> Table:
    def written(column: Column) -> Column:
        return table.written(table.pairs.by_name[column.name]).take(rows)

    return replace(table, pairs=table.pairs.take(rows), lines=table.lines[rows], written=written)


def joined(split: Split, tables: Mapping[Path, Table]) -> Table:
    states, actions = tables[split.states], tables[split.actions]
    (own_places, length), (other_places, other_length) = _places(states), _places(actions)
    # Only arrays may end with a spare observation. In text, that is as likely to be a row that was lost.
    if length - other_length not in (0, int(format_suffix(split.states) == format_suffix(split.actions) == ".npy")):
        may_be_header = other_length == length + 1 and NO_HEADER in actions.warnings
        raise MimicError(
            f"{states.name} has {count(length, 'row')} and {actions.name} has {other_length:,}, so they cannot be "
            "joined as states and their actions. Give each a row for every step."
            + f" If the first line of {actions.name} is a header, make it “action”."
            * may_be_header
        )
    places, own_rows, other_rows = np.intersect1d(own_places, other_places, return_indices=True)
    skipped = states.skipped + [SkippedLine(e.line, f"in {actions.name}, {e.reason}", e.lines) for e in actions.skipped]
    states, actions, shared = _rows(states, own_rows), _rows(actions, other_rows), _shared(states, actions)
    if difference := _first_difference(states, actions, shared):
        raise MimicError(
            f"{states.name}, line {states.lines[difference[1]]}, and {actions.name}, line "
            f"{actions.lines[difference[1]]}, differ in “{difference[0]}”, so they cannot be joined as states and "
            "their actions. Give both files the same steps in the same order."
        )
    rest = [name for name in actions.names if name not in shared]
    parts = [name for name in rest if name in actions.action_columns or _ACTION_COLUMN.fullmatch(name)] or rest
    features = array_names.observation_names(len(states.names)) if _are_unnamed(states.names) else states.names
    action = array_names.action_names(len(parts)) if _are_unnamed(parts) else parts
    origins = {new: (states, old) for new, old in zip(features, states.names, strict=True)}
    origins |= {new: (actions, old) for new, old in zip(action, parts, strict=True)}

    def written(column: Column) -> Column:
        if column.name not in origins:
            return column.coded()
        table, name = origins[column.name]
        return table.written(table.pairs.by_name[name]).renamed(column.name)

    columns = tuple(table.pairs.by_name[old].renamed(new) for new, (table, old) in origins.items())
    pairs = replace(states.pairs, columns=columns, marks=states.pairs.marks.copy())
    warnings = [each for each in dict.fromkeys([*states.warnings, *actions.warnings]) if each != NO_HEADER]
    if unused := [name for name in rest if name not in parts]:
        warnings.append(
            f"Only the action is taken from {actions.name}, and not {quoted_listing(unused, 'or', most=5)}."
        )
    for path, word in split.flags.items():
        flag = tables[path].pairs.columns
        if len(flag) == 1 and len(flag[0]) in (length, other_length):
            is_on = np.isin(np.array(flag[0].coded().texts(), object), ["1", "true"])
            pairs.marks[episode_starts(word, is_on[places])] |= Mark.STARTS_EPISODE.value
        else:
            warnings.append(f"{path.name} was left out, since it does not have one flag for each step.")
    # Line by line, so that when both files grow, the log begins as it did before.
    halves = itertools.zip_longest(*(each.data.splitlines(True) for each in (states, actions)), fillvalue=b"")
    return replace(
        states,
        pairs=pairs,
        written=written,
        skipped=skipped,
        warnings=warnings,
        column_warnings={new: its[old] for new, (t, old) in origins.items() if old in (its := t.column_warnings)},
        ambiguous={new: its[old] for new, (t, old) in origins.items() if old in (its := t.ambiguous)},
        outcomes=[],
        action_columns=tuple(action),
        name=states.name + AND + actions.name,
        data=b"".join(itertools.chain.from_iterable(halves)),
    )


def _are_unnamed(names: list[str]) -> bool:
    return all(map(_UNNAMED.fullmatch, names))
