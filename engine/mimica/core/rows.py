"""Sampling and grouping row numbers."""

import numpy as np

from mimica.core.schema import Ints


def at_most(rows: Ints, most: int) -> Ints:
    """The same ones every time. Not at even steps, which a player who acts every tenth frame could slip between."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def grouped(rows: Ints, keys: Ints) -> list[Ints]:
    """The rows that share a key, lowest key first. `keys` is indexed by row."""
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []
