"""Named arrays with a row for each step, as pairs. NumPy's files and HDF5 share this.

There may be one more observation than actions, in all or in each episode. Other arrays, such as rewards, are left out.
In a file that does not name both observations and actions, each array is a column.
"""

import functools
import math
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mimica.data.episode_flags import STAYS_TRUE
from mimica.data.events import SkippedLine
from mimica.data.pair_table import Mark
from mimica.data.schema import Mask
from mimica.data.values import MAX_FEATURES, component_names
from mimica.data.wording import count, quoted_listing
from mimica.readers import array_names as usual
from mimica.readers import limits
from mimica.readers.list_columns import stem_of
from mimica.readers.source import Source
from mimica.readers.table import Table
from mimica.readers.table_choice import choose_table
from mimica.util.errors import MimicError, Progress

Key = tuple[str, ...]
"""The names of the groups that an array is in, and then its own. A file that is one plain array has none."""

_EPISODE_MARKS = {*usual.ENDS, *usual.STARTS, *usual.FIRST_ROWS, *usual.EPISODE_IDS}


class Array(NamedTuple):
    """An array that is not read yet."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[], Any]
    size: int
    """The bytes that reading it unpacks."""
    record: object = None
    """For a field: what it shares with the other fields of its records, which are unpacked together."""

    @property
    def rows(self) -> int:
        return self.shape[0] if self.shape else 0

    @property
    def width(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def flaw(self) -> str:
        """Why it cannot give features, if it cannot."""
        sides = [side for side in self.shape[1:] if side > 1]
        if self.dtype.kind == "O":
            return "holds Python objects or lists of uneven length, which are never loaded"
        if self.dtype.kind not in "biufSUMm":
            return "holds neither plain numbers nor text"
        if (len(sides) > 2 and self.dtype == np.uint8) or (len(sides) > 1 and self.width > MAX_FEATURES):
            return "holds pictures"
        return "" if self.shape and self.width else "has no row for each step"


Arrays = Mapping[Key, Array]


def with_fields(key: Key, array: Array) -> dict[Key, Array]:
    """An array under its key, or if it is structured, each of its fields."""
    if not array.dtype.names:
        return {key: array}
    whole, fields = functools.cache(array.read), dict[Key, Array]()
    for name in array.dtype.names:
        kind, read = array.dtype[name], functools.partial(lambda name: whole()[name], name)
        field = Array(array.shape + kind.shape, kind.base, read, array.size, array.record or whole)
        fields |= with_fields((*key, name), field)
    return fields


class _Unusable(Exception):
    """Why some arrays give no pairs."""


class _Run:
    """The arrays of one episode, or of many end to end, and what each of them is for."""

    def __init__(self, arrays: Arrays) -> None:
        seen, done = _observations_and_actions(arrays)
        self.marks = {k[0].casefold(): a for k, a in arrays.items() if len(k) == 1 and _is_episode_mark(k[0], a)}
        others = [key for key in arrays if not key or key[0].casefold() not in self.marks]
        actions = [key for key in others if key[:1] == (done,)]
        states = [key for key in others if key not in actions and (key[:1] == (seen,) or not (seen and done))]
        self.warnings = [
            f"{_title(key)} was left out, since it {arrays[key].flaw}." for key in states if arrays[key].flaw
        ]
        usable = [key for key in states if not arrays[key].flaw]
        if flawed := [key for key in actions if arrays[key].flaw] or (not usable and states):
            raise _Unusable(
                f"{_title(flawed[0])} {arrays[flawed[0]].flaw}. Save arrays of numbers or text with a row for each "
                "step, as in numpy.savez(path, obs=…, actions=…)"
            )
        if not usable and not actions:
            raise _Unusable("it has no array with a row for each step. Save observations and actions in it")
        lengths = [arrays[key].rows for key in [key for key in usable if key[:1] == (seen,)] or usable or actions]
        commonest = max(lengths, key=lambda rows: (lengths.count(rows), rows))
        self.steps = arrays[actions[0]].rows if actions else commonest
        self.observed = next((rows for rows in (self.steps + 1, self.steps) if rows in lengths), commonest)
        if uneven := [key for key in actions if arrays[key].rows != self.steps]:
            raise _Unusable(f"{_title(uneven[0])} and {_title(actions[0])} differ in length. Save a row for each step")
        states = [key for key in usable if arrays[key].rows in (self.observed, self.steps)]
        self.warnings += [
            f"{_title(key)} was left out, since it has {count(arrays[key].rows, 'row')} and not {self.observed:,}."
            for key in usable
            if key not in states
        ]
        unused = dict.fromkeys(key[0] for key in others if seen and done and key[0] not in (seen, done))
        if names := quoted_listing((top for top in unused if not _is_known_extra(top)), most=5):
            self.warnings.append(f"Left out, since the features are those in “{seen}”: {names}.")
        self.arrays = {key: arrays[key] for key in (*states, *actions)}
        self.seen, self.done = seen, done
        self.has_discounts = ("discount",) in arrays
        _refuse_batches(arrays, states, actions)
        self.warnings += _batch_warnings(arrays, states, actions)

    @property
    def layout(self) -> dict[Key, tuple[int, bool]]:
        return {key: (array.width, array.dtype.kind in "biuf") for key, array in self.arrays.items()}

    def names(self) -> tuple[list[str], list[str]]:
        """The names of the state's columns, and of the action's."""
        states, actions = list[str](), list[str]()
        for top in dict.fromkeys(key[:1] for key in self.arrays):
            own = {key: array.width for key, array in self.arrays.items() if key[:1] == top}
            width, is_flat = sum(own.values()), all(_is_place(part) for key in own for part in key[1:])
            if top == (self.done,):
                keyed = {("action", *key[1:]): each for key, each in own.items()}
                actions += usual.action_names(width) if is_flat else _dotted(keyed)
            elif top == (self.seen,):
                states += usual.observation_names(width) if is_flat else _dotted({k[1:]: w for k, w in own.items()})
            else:
                states += _dotted(own) if top else [f"column {place + 1}" for place in range(width)]
        return states, actions

    def read(self) -> tuple[dict[Key, Any], Mask]:
        """Each array with a row for each pair, and which of those start an episode."""
        starts = self._starts()
        rows = np.arange(self.steps)
        if self.steps and self.observed == self.steps + starts.sum():
            rows += np.cumsum(starts) - 1  # Each episode ends with an observation that no action followed.
        elif self.observed - self.steps not in (0, 1):
            raise _Unusable(
                f"it has {count(self.observed, 'observation')} and {count(self.steps, 'action')}, which do not pair "
                "up. Save as many of each, or one more observation in each episode"
            )
        values = {key: array.read().reshape(array.rows, array.width) for key, array in self.arrays.items()}
        # Dreamer's and DrQ's buffers save discounts too, and begin each episode with an action that was never taken.
        done = [each for key, each in values.items() if key[:1] == (self.done,) and each.dtype.kind in "biuf"]
        if self.has_discounts and done and self.observed == self.steps and not any(a[starts].any() for a in done):
            self.warnings.append(
                f"“{self.done}” begins each episode with zeros, as where each action is saved beside the observation "
                "that it led to. If so, these pairs are a step out: save the file without each episode's first action."
            )
        return {key: each if len(each) == self.steps else each[rows] for key, each in values.items()}, starts

    def _starts(self) -> Mask:
        starts: Mask = np.arange(self.steps) == 0
        for name, array in self.marks.items():
            values, is_by_step = array.read().ravel(), array.rows - self.steps in (0, 1)
            is_flag = array.dtype.kind in "biuf" and bool(((values == 0) | (values == 1) | (values != values)).all())
            if is_by_step and (is_flag or name in usual.EPISODE_IDS):
                starts |= episode_starts(name, values[: self.steps])
            elif name in usual.FIRST_ROWS and not is_by_step and array.dtype.kind in "iu":
                # Ends are given as last rows, or as the rows after those.
                starts |= np.isin(
                    np.arange(self.steps), values + (name in usual.ENDS and self.steps - 1 in values[-1:])
                )
            elif not is_flag and name not in usual.EPISODE_IDS:
                self.warnings.append(
                    f"“{name}” was left out. To mark episodes, it needs a 0 or a 1 for each step. To be learned from, "
                    "it needs another name."
                )
        return starts


def episode_starts(name: str, values: Any) -> Mask:
    """The rows that start an episode, by a flag or an id with one of the usual names."""
    starts = np.zeros(len(values), bool)
    if name in usual.EPISODE_IDS:
        starts[1:] = values[1:] != values[:-1]
        return starts
    true = values > 0
    repeated = true[1:] & true[:-1]
    if name in usual.STARTS:
        starts[:] = true
    elif name in usual.ENDS:
        starts[1:] = true[:-1]
    if repeated.sum() > STAYS_TRUE * true.sum() and not true.all():
        starts[1:] &= ~repeated
    return starts


def table_of_arrays(arrays: Arrays, source: Source, progress: Progress, most_columns: int) -> Table:
    groups = _groups(arrays)
    title, name = choose_table(source.name, list(groups), source.table if len(groups) > 1 else None, "group")
    runs, faults = dict[str, _Run](), dict[str, str]()
    for label, own in groups[title].items():
        try:
            is_a_row = all(len(array.shape) < 2 for array in own.values())
            if is_a_row and usual.STEP_GROUP.fullmatch(label.rpartition("/")[2].casefold()):
                raise _Unusable("the group holds one step. Save arrays with a row for each step")
            runs[label] = _Run(own)
        except _Unusable as fault:
            faults[label] = str(fault)
    first = max(runs.values(), key=lambda run: (bool(run.done), run.steps), default=None)
    if first:
        _limit(name, list(runs.values()), sum(array.width for array in first.arrays.values()), most_columns)
    parts, skipped, lines, line = list[tuple[dict[Key, Any], Mask]](), list[SkippedLine](), list[Any](), 1
    for place, label in enumerate(groups[title]):
        progress("Reading the log", place / len(groups[title]))
        steps = runs[label].steps if label in runs else 0
        try:
            if label in faults or not first or runs[label].layout != first.layout:
                raise _Unusable(faults.get(label, "its arrays are not those of the other episodes"))
            parts.append(runs[label].read())
            lines.append(np.arange(line, line + steps))
        except _Unusable as fault:
            steps = max(1, steps)
            skipped.append(SkippedLine(line, f"in {label}, {fault}" if label else str(fault), steps))
        line += steps
    if not (first and parts):
        raise MimicError(f"{name} cannot be used: {skipped[0].reason}.")
    table = _table(first, [values for values, _ in parts], np.concatenate(lines), name, progress)
    table.pairs.marks[np.concatenate([starts for _, starts in parts])] |= Mark.STARTS_EPISODE.value
    table.name, table.skipped, table.data = name, table.skipped + skipped, _digest(table)
    return table


def _groups(arrays: Arrays) -> dict[str, dict[str, dict[Key, Array]]]:
    """The sets of play in a file, each with its runs in order. Groups that differ only by a number are episodes."""
    ordered = sorted(arrays, key=lambda key: [usual.in_natural_order(part) for part in key[:-1]] + _place(key))
    places = {key[:at] for key in arrays for at, part in enumerate(key) if part.casefold() in usual.ACTIONS}
    named = (key[:-1] for key in arrays if len(key) > 1 and not key[-2].isdecimal())
    episodes = {group for group in named if usual.EPISODE_GROUP.fullmatch(group[-1].casefold())}
    places = episodes if not places and len(episodes) > 1 else places
    if () in places or not places:
        # In the order in which they were saved, but for the places of a tuple.
        is_tuple = any(len(key) > 1 and _is_place(key[-1]) for key in arrays)
        return {"": {"": {key: arrays[key] for key in (ordered if is_tuple else arrays)}}}
    kinds, groups = set(map(_unnumbered, places)), dict[str, dict[str, dict[Key, Array]]]()
    for key in ordered:
        if at := next((at for at in range(1, len(key)) if _unnumbered(key[:at]) in kinds), 0):
            groups.setdefault(_unnumbered(key[:at]), {}).setdefault("/".join(key[:at]), {})[key[at:]] = arrays[key]
    return groups


def _unnumbered(path: Key) -> str:
    return re.sub(r"[_ -]?\d+$", "", "/".join(path))


def _is_place(part: str) -> bool:
    """Whether it is only a place in a tuple, as d3rlpy or Minari names one."""
    return part.removeprefix("_index_").isdecimal()


def _place(key: Key) -> list[str]:
    return [usual.in_natural_order(part) for part in key[-1:] if _is_place(part)]


def _observations_and_actions(arrays: Arrays) -> tuple[str | None, str | None]:
    """The names of the array or group that holds each."""
    tops = {key[0].casefold(): key[0] for key in arrays if key}
    wide = {key[0].casefold() for key, array in arrays.items() if len(key) > 1 or (key and len(array.shape) > 1)}
    # One column called `state` or `x` is a feature like any other.
    seen = next((tops[n] for n in usual.OBSERVATIONS if n in wide or (n in tops and n.startswith("obs"))), None)
    done = next((tops[name] for name in usual.ACTIONS if name in tops), None)
    for states, actions in usual.UNNAMED:
        if not done and actions in tops and (seen or states in wide):
            found = seen or tops[states], tops[actions]
            is_sure = actions not in usual.VAGUE_ACTIONS or (states == "x" and not seen)
            if is_sure or not _has_rival(arrays, *found):
                return found
    return seen, done


def _has_rival(arrays: Arrays, seen: str, done: str) -> bool:
    """Whether another array could as well be the action."""
    steps = {array.rows for key, array in arrays.items() if key[0] == done}
    return any(
        array.rows in steps and not (array.flaw or _is_known_extra(key[0]) or _is_episode_mark(key[0], array))
        for key, array in arrays.items()
        if key[0] not in (seen, done)
    )


def _is_episode_mark(name: str, array: Array) -> bool:
    kinds = "biufSU" if name.casefold() in usual.EPISODE_IDS else "biuf"
    return name.casefold() in _EPISODE_MARKS and array.dtype.kind in kinds and array.width == 1


def _is_known_extra(name: str) -> bool:
    """Whether it is saved with most recordings, and is so plainly no input that leaving it out needs no word."""
    return name.casefold() in (*usual.REWARDS, *usual.EXTRAS) or name.casefold().startswith("next")


def _refuse_batches(arrays: Arrays, states: Sequence[Key], actions: Sequence[Key]) -> None:
    """Refuses arrays with one side for episodes or games and another for steps, since either may come first."""
    inner = {key[1] for key in actions if len(key) > 1 and usual.EPISODE_GROUP.fullmatch(key[1].casefold())}
    is_one_run = any(array.rows == arrays[key].rows for array in _flags_and_rewards(arrays) for key in actions[:1])
    if len(inner) > 1 and inner == {key[1] for key in states if len(key) > 1} and not is_one_run:
        raise _Unusable(
            f"“{actions[0][0]}” has an array for each episode. Put them end to end, with a row for each step, and mark "
            "their ends in “terminals”"
        )
    grids = (arrays[key] for key in actions if len(arrays[key].shape) > 2)
    for sides in (array.shape[1:2] for array in (*_flags_and_rewards(arrays), *grids) if array.shape[1:2] > (1,)):
        for key in states:
            if len(shape := arrays[key].shape) > 2 and shape[1] - sides[0] in (0, 1):
                raise _Unusable(
                    f"{_title(key)} is {' × '.join(map(str, shape))}, which looks like several episodes or games side "
                    "by side. Put them end to end, with a row for each step, and mark their ends in “terminals”"
                )


def _flags_and_rewards(arrays: Arrays) -> list[Array]:
    return [a for key, a in arrays.items() if len(key) == 1 and key[0].casefold() in (*usual.REWARDS, *usual.ENDS)]


def _batch_warnings(arrays: Arrays, states: Sequence[Key], actions: Sequence[Key]) -> list[str]:
    """A warning where each row may be one step's grid of values, or a whole episode, and no other array says which."""
    for key in () if _flags_and_rewards(arrays) else states:
        shape = arrays[key].shape
        are_alike = (arrays[action].width > 1 and shape[1] - arrays[action].width in (0, 1) for action in actions)
        if len(shape) > 2 and 1 < shape[1] < arrays[key].width and (not key or any(are_alike)):
            return [
                f"{_title(key) if key else 'An array'} is {' × '.join(map(str, shape))}, and was read as "
                f"{count(shape[0], 'step')}. If it holds several episodes or games side by side, put them end to end, "
                "with a row for each step."
            ]
    return []


def _title(key: Key) -> str:
    return f"“{'/'.join(key)}”" if key else "it"


def _dotted(widths: Mapping[Key, int]) -> list[str]:
    """Columns' names as the same values would have them in JSON."""
    stems = {key: ".".join(part.removeprefix("_index_") for part in key) for key in widths}
    return [
        f"{stems[key]}.{end}" if width > 1 else stems[key]
        for key, width in widths.items()
        for end in component_names(width)
    ]


def _limit(name: str, runs: Sequence[_Run], width: int, most_columns: int) -> None:
    limits.limit_table(name, sum(max(run.steps, run.observed - 1) for run in runs), width, most_columns)
    arrays = (array for run in runs for array in (*run.arrays.values(), *run.marks.values()))
    if (size := sum({array.record or array.read: array.size for array in arrays}.values())) > limits.MAX_BYTES:
        raise limits.too_many_bytes(name, size, can_sample=False)


def _table(run: _Run, parts: Iterable[dict[Key, Any]], lines: Any, name: str, progress: Progress) -> Table:
    # Slow to import, and not needed for JSON or sessions.
    import pyarrow

    from mimica.readers.arrow_table import table_of_arrow

    states, actions = run.names()
    joined = (np.concatenate([values[key] for values in parts]) for key in run.arrays)
    columns = [pyarrow.array(_for_arrow(column)) for values in joined for column in values.T]
    table = table_of_arrow(pyarrow.table(columns, [*states, *actions]), lines, name, progress)
    table.action_columns = table.action_columns or tuple(each for each in actions if each in table.pairs.by_name)
    stems = {each: stem_of(each) for each in table.names}
    if not actions and "arr_0" not in stems and {"arr_0", "arr_1"} <= {*stems.values()}:
        # After a table of observations, `numpy.savez` is mostly given the actions, and then what came of them.
        table.likely_action = tuple(each for each, stem in stems.items() if stem == "arr_1")
        table.unused += tuple(each for each, stem in stems.items() if stem not in ("arr_0", "arr_1"))
    table.warnings += run.warnings
    return table


def _for_arrow(column: Any) -> Any:
    if column.dtype.kind in "SO":
        return [cell.decode(errors="replace") for cell in column.tolist()]
    if column.dtype.kind in "Mm":
        return column.astype(f"{column.dtype.kind}8[us]")
    return column.astype(np.float64 if column.dtype == np.longdouble else column.dtype.newbyteorder("="))


def _digest(table: Table) -> bytes:
    """The columns' names and a hash of each row, so that a file with more episodes begins as the earlier one did."""
    hashes = np.zeros(len(table.lines), np.uint64)
    for column in table.pairs.columns:
        codes = [zlib.crc32(text.encode()) for text in column.feature.values]
        numbers = column.data if column.is_number else column.map_codes(codes, np.nan, np.float64)
        hashes = (hashes ^ numbers.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return f"{table.names}\n".encode() + hashes.astype("<u8").tobytes()
