"""Sampling, counting and grouping row numbers."""

from collections.abc import Sequence

import numpy as np

from mimica.data.schema import Ints


def subsample(rows: Ints, most: int) -> Ints:
    """A fixed random sample of at most so many rows. Even steps could miss a player who acts every tenth frame."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def count_distinct(rows: Ints) -> int:
    is_there = np.zeros(int(rows.max(initial=0)) + 1, bool)
    is_there[rows] = True
    return int(np.count_nonzero(is_there))


def group_rows(rows: Ints, keys: Ints) -> list[Ints]:
    """The rows that share a key, lowest key first. `keys` is indexed by row."""
    if not len(rows):
        return []
    row_keys = keys[rows]
    # Small keys are sorted by counting, which is many times faster.
    order = np.argsort(row_keys.astype(np.int16) if np.abs(row_keys).max() < 2**15 else row_keys, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(row_keys[order])) + 1)


def combined(codes: Sequence[Ints]) -> Ints:
    """One number for each row, which is the same where all of these codes are, and sorts as they do."""
    key = np.zeros(len(codes[0]) if codes else 0, np.int64)
    for each in codes:
        key = np.unique(key * (int(each.max(initial=0)) + 2) + each, return_inverse=True)[1]
    return key
