"""Columns that a logger adds for its own ends: rewards, row counters, ids and file paths."""

import re

import numpy as np

from mimica.data.schema import Column, Floats, Kind
from mimica.readers.non_inputs.evidence import (
    FEWEST_CHANGES_UNNAMED,
    FEWEST_ROWS,
    FEWEST_ROWS_UNNAMED,
    NEARLY_ALL,
    Sample,
    Suspect,
    codes_of,
    decides,
    present,
    value_count,
    vocabulary,
    words_of,
)
from mimica.readers.non_inputs.image_paths import holds_pictures
from mimica.readers.packed_text import PACKED, is_packed

REWARD, COUNTER, TIMESTAMP = "is known only after the action", "is a row counter", "is a timestamp"
ID, PATH = "is an id", "is a file path"
RISING, UNIQUE = "only ever rises, like a clock", "is different in every row, like an id"
MOSTLY = 0.9
MOVING = 0.2
"""The least share of rows at which a counter goes up. Several agents may share each of its values."""
NEVER_REPEATS = 200
"""Text that is new in each of this many rows is an id, whatever it is called."""
UNIX_TIME = 1e9
TEXTS_TRIED = 50

_NESTED_IN = vocabulary("info meta metadata debug state env")
_REWARD = vocabulary("reward rewards rew")
_BESIDE_REWARD = _NESTED_IN | vocabulary(
    "step total cumulative cum sum episode ep next current instant immediate shaped raw value agent player"
)
_COUNTER = vocabulary(
    "frame frames tick ticks step steps timestep row index idx line seq sequence sample record iteration iter counter "
    "unnamed"
)
_BESIDE_COUNTER = _NESTED_IN | vocabulary(
    "no nr num number count id n current global total game sim physics time episode log"
)
_TIMESTAMP = vocabulary("timestamp time ts unix epoch utc date datetime created at stamp ms us ns wall clock")
_ID = vocabulary("id uuid guid uid")
_RECORDING = vocabulary("episode ep session run trial recording replay trajectory")
_BESIDE_ID = _NESTED_IN | _COUNTER | vocabulary("match game user event request pair log no nr num number unique")
_FILE = vocabulary("file filename filepath path source log name")
_HEADERLESS = "column 1"
_FILE_PATH = re.compile(
    r"(.*[/\\].*\.[a-z][a-z0-9]{1,4}|.*\.(png|jpe?g|bmp|gif|webp|tiff?|exr|np[yz]|wav|mp4|csv|jsonl?|txt|log|pkl|bin))"
    r"|([a-z]:\\|\.{0,2}/).*[/\\].*",
    re.IGNORECASE,
)
_GENERATED = re.compile(r".{0,20}[0-9a-f]{8}[0-9a-f-]*\}?|\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*", re.IGNORECASE)
"""A UUID, a hash, or a date and time."""
_SERIAL_NUMBER = re.compile(r"[^\d]*(\d{1,15})")


def check(column: Column, sample: Sample) -> Suspect | None:
    words = words_of(column.name)
    if column.is_number and _is_named(words, _REWARD, _BESIDE_REWARD) and not column.missing().all():
        return Suspect(column.name, REWARD, True)
    if holds_pictures(column.feature):
        return Suspect(column.name, PATH, True)
    if len(column) < FEWEST_ROWS or column.feature.kind is Kind.BOOLEAN:
        return None
    if column.is_number:
        reason = _counter(column, sample) or _timestamp(column, sample) or _named_id(column, sample)
    else:
        reason = _path(column, sample) or _named_id(column, sample) or _unnamed_id(column)
        reason = PACKED if reason == ID and is_packed(column.seen) else reason
    return Suspect(column.name, reason, True) if reason else None


def doubt(column: Column, sample: Sample) -> Suspect | None:
    """A doubt about a column that behaves as a counter or an id does, but may be a timer, a score or a place.

    There is one too about text with numbers in it.
    """
    if not column.is_number and is_packed(column.seen):
        return Suspect(column.name, PACKED)
    if value_count(column) < FEWEST_ROWS_UNNAMED or len(sample.later) < FEWEST_CHANGES_UNNAMED or column.has_missing:
        return None
    if column.is_number:
        return Suspect(column.name, RISING) if (_steps(column, sample) > 0).all() else None
    return Suspect(column.name, UNIQUE) if len(column.seen) == len(column) else None


def _is_named(words: frozenset[str], content: frozenset[str], beside: frozenset[str]) -> bool:
    """Whether a name has a `content` word and no other but those `beside`, unlike `distance_to_reward`."""
    return bool(words & content) and words <= content | beside


def _steps(column: Column, sample: Sample) -> Floats:
    steps: Floats = column.data[sample.later] - column.data[sample.earlier]
    return steps[np.isfinite(steps)]


def _rises(column: Column, sample: Sample) -> bool:
    """Whether it goes up, though it may start again now and then, as at a new episode."""
    steps = _steps(column, sample)
    return value_count(column) >= FEWEST_ROWS and bool(
        len(steps) and (steps >= 0).mean() >= MOSTLY and (steps > 0).mean() >= MOVING
    )


def _counter(column: Column, sample: Sample) -> str | None:
    if column.name == _HEADERLESS and len(column) >= FEWEST_ROWS_UNNAMED:
        return (
            COUNTER if column.data[0] in (0, 1) and len(sample.later) and (_steps(column, sample) == 1).all() else None
        )
    if not (
        _is_named(words_of(column.name), _COUNTER, _BESIDE_COUNTER) and column.limits[2] and _rises(column, sample)
    ):
        return None
    # A player who does the same at the same step of every episode goes by it.
    action, later = sample.pairs.action.data + 1, sample.later
    changes = action[later] != action[sample.earlier]
    starts_again = len(present(column)) > value_count(column) and (np.diff(present(column).data) < 0).any()
    is_followed = starts_again and decides(codes_of(column)[later], action[later], changes, 1, MOSTLY)
    return None if is_followed else COUNTER


def _timestamp(column: Column, sample: Sample) -> str | None:
    words = words_of(column.name)
    is_date = _is_named(words, _TIMESTAMP, _NESTED_IN) and column.limits[0] > UNIX_TIME
    return TIMESTAMP if is_date and _rises(column, sample) else None


def _never_returns(column: Column, sample: Sample, fewest: int) -> bool:
    """Whether it takes at least this many values, and hardly ever goes back to one that it has left."""
    known = ~column.missing()
    if (values := value_count(column)) < fewest:
        return False
    changes = known[sample.later] & (column.data[sample.later] != column.data[sample.earlier])
    return bool(values >= MOSTLY * changes.sum())


def _named_id(column: Column, sample: Sample) -> str | None:
    words = words_of(column.name)
    if _is_named(words, _RECORDING, _ID | _BESIDE_ID - _COUNTER | {"index", "idx"}) and words != {"run"}:
        return ID if _never_returns(column, sample, 2) else None
    if not words & _ID:
        return None
    if words <= _ID | _BESIDE_ID | _RECORDING and _never_returns(column, sample, FEWEST_ROWS if words == {"id"} else 2):
        return ID
    # Any other id, such as `weapon_id`, is a kind of thing unless nearly every row has a new one.
    return ID if value_count(column) >= max(FEWEST_ROWS_UNNAMED, NEARLY_ALL * len(present(column))) else None


def _texts(column: Column) -> tuple[str, ...]:
    return column.seen[:: len(column.seen) // TEXTS_TRIED + 1]


def _all_match(pattern: re.Pattern[str], column: Column) -> bool:
    texts = _texts(column)
    return bool(texts) and sum(len(t) < 1000 and bool(pattern.fullmatch(t)) for t in texts) >= MOSTLY * len(texts)


def _path(column: Column, sample: Sample) -> str | None:
    """The reason to ignore a column of file paths, unless a few recur, as a level's or a sprite's do."""
    fewest = 2 if words_of(column.name) <= _FILE else FEWEST_ROWS
    return PATH if _all_match(_FILE_PATH, column) and _never_returns(column, sample, fewest) else None


def _unnamed_id(column: Column) -> str | None:
    values = len(column.seen)
    if values < FEWEST_ROWS_UNNAMED or values < len(present(column)):
        return None
    serials = [int(found[1]) for text in _texts(column) if (found := _SERIAL_NUMBER.fullmatch(text))]
    is_serial = len(serials) == len(_texts(column)) and serials == sorted(set(serials))
    return ID if values >= NEVER_REPEATS or is_serial or _all_match(_GENERATED, column) else None
