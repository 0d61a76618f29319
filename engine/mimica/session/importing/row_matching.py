"""Telling whether one recording is an edited copy of another, and which of their pairs are the same.

`difflib` would do this for short logs, but its time grows with the square of a long one that repeats itself.
"""

import numpy as np
from numpy.typing import NDArray

from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Ints, Mask, join_columns

NO_MATCH = -1
RUN_LENGTHS = (1, 2, 4, 8, 16)
"""Lengths of the runs of rows to compare. The first is used that two recordings would seldom share by chance."""
MOSTLY_DISTINCT, ENOUGH_SHARED = 0.9, 0.5
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]


def matching_rows(old: PairTable, new: PairTable) -> Ints | None:
    """For each old row, its row in `new` or `NO_MATCH`. None if the two are unrelated.

    A column that was added, removed or rewritten throughout does not count.
    """
    if not (len(old) and len(new)):
        return None
    shared = [(column, new.by_name[column.name]) for column in old.columns if column.name in new.by_name]
    coded = [_coded(*both) for both in (*shared, (old.action, new.action))]
    kept = [both for both in coded if _overlap(*both) >= ENOUGH_SHARED]
    if 2 * len(kept) <= len(coded) or not shared:
        return None
    old_rows, new_rows = (_combined([both[side] for both in kept]) for side in (0, 1))
    # What is left without a rewritten column may be little more than a row counter, so it takes longer runs.
    lengths = RUN_LENGTHS if len(kept) == len(coded) else RUN_LENGTHS[-1:]
    for length in (min(each, len(old), len(new)) for each in lengths):
        old_runs, new_runs = _runs(old_rows, length), _runs(new_rows, length)
        if len(np.unique(old_runs)) >= MOSTLY_DISTINCT * len(old_runs):
            break
    if _overlap(old_runs, new_runs) < ENOUGH_SHARED:
        return None
    return _aligned(old_rows, new_rows, *_anchors(old_runs, new_runs))


def _coded(old: Column, new: Column) -> tuple[Hashes, Hashes]:
    """A number for each value, the same in both columns."""
    codes = np.unique(join_columns([old, new]).data, return_inverse=True)[1].astype(np.uint64)
    return codes[: len(old)], codes[len(old) :]


def _overlap(first: Hashes, second: Hashes) -> float:
    """Of the distinct values in whichever has fewer, the share that the other has too."""
    first, second = np.unique(first), np.unique(second)
    return len(np.intersect1d(first, second, assume_unique=True)) / min(len(first), len(second))


def _combined(parts: list[Hashes]) -> Hashes:
    hashes = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        hashes = (hashes ^ part) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _runs(rows: Hashes, length: int) -> Hashes:
    """A hash of each row together with those that follow it."""
    return _combined([rows[start : len(rows) - length + 1 + start] for start in range(length)])


def _anchors(old_runs: Hashes, new_runs: Hashes) -> tuple[Ints, Ints]:
    """The old and the new places of the runs that each recording has exactly once."""
    old, old_at, old_counts = np.unique(old_runs, return_index=True, return_counts=True)
    new, new_at, new_counts = np.unique(new_runs, return_index=True, return_counts=True)
    _, in_old, in_new = np.intersect1d(old[old_counts == 1], new[new_counts == 1], return_indices=True)
    return old_at[old_counts == 1][in_old], new_at[new_counts == 1][in_new]


def _aligned(old: Hashes, new: Hashes, old_anchors: Ints, new_anchors: Ints) -> Ints:
    """Matches outwards from each anchor, and from both ends, for as long as the rows are equal."""
    anchored = np.full(len(old), NO_MATCH)
    anchored[old_anchors] = new_anchors
    forwards = _extended(old, new, anchored)
    backwards = _mirrored(_extended(old[::-1], new[::-1], _mirrored(anchored, len(new))), len(new))
    # Among equal rows of which some were deleted, two old ones must not both claim a new one.
    is_free: Mask = ~np.isin(backwards, forwards)
    return np.where((forwards == NO_MATCH) & is_free, backwards, forwards)


def _mirrored(matches: Ints, new_length: int) -> Ints:
    """The same matches, with both recordings in reverse."""
    return np.where(matches == NO_MATCH, NO_MATCH, new_length - 1 - matches)[::-1]


def _extended(old: Hashes, new: Hashes, anchored: Ints) -> Ints:
    rows = np.arange(len(old))
    anchor = np.maximum.accumulate(np.where(anchored == NO_MATCH, 0, rows))
    wanted = np.maximum(anchored[anchor], 0) + rows - anchor
    differs = (wanted >= len(new)) | (old != new[np.minimum(wanted, len(new) - 1)])
    last_difference = np.maximum.accumulate(np.where(differs, rows, -1))
    return np.where(last_difference < anchor, wanted, NO_MATCH)
