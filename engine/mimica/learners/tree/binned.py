"""The pairs with every feature put into a few bins, so that a node's pairs can be counted in one pass."""

from collections.abc import Sequence

import numpy as np

from mimica.data.bins import bin_indices, quantile_cuts
from mimica.data.pair_table import PairTable
from mimica.data.schema import MISSING, Column, Ints
from mimica.util.errors import Progress

MAX_BINS = 64
HISTOGRAM_CELLS = 2**20
"""With very many features and actions, bins are given up to keep a histogram near this size."""
KEY_BATCH_SIZE = 2**16


class Binned:
    """The binned features. Each owns a run of a histogram's slots, the first of which counts its missing values."""

    def __init__(self, pairs: PairTable, progress: Progress) -> None:
        self.columns, self.action, self.n_actions = pairs.columns, pairs.action.data, len(pairs.actions)
        most = min(max(HISTOGRAM_CELLS // (len(self.columns) * self.n_actions), 8), MAX_BINS)
        self.codes: list[Ints] = []
        """For each feature, the code in each of its bins."""
        self.bins = np.empty((len(self.columns), len(pairs)), np.uint8)
        """By feature and row: a place in that feature's run."""
        for place, column in enumerate(self.columns):
            progress("Binning the features", place / len(self.columns))
            slot, codes = bins_of(column, most)
            self.bins[place] = slot - MISSING
            self.codes.append(codes)
        self.widths = np.array([len(codes) + 1 for codes in self.codes])
        self.first = self.widths.cumsum() - self.widths
        self.owner = np.repeat(np.arange(len(self.columns)), self.widths)
        self.is_number = np.array([column.is_number for column in self.columns])
        self._step = max(KEY_BATCH_SIZE // len(self.columns), 1)
        self._slots = np.empty(self.bins.T.shape, np.min_scalar_type(len(self.owner)))
        for start in range(0, len(pairs), self._step):
            part = slice(start, start + self._step)
            self._slots[part] = self.bins[:, part].T + self.first.astype(self._slots.dtype)

    def histogram(self, rows: Ints, line: Ints, lines: int) -> Ints:
        """Count rows by line and slot. Each row is counted on its own `line`."""
        total, step = None, max(self._step, lines * len(self.owner) // len(self.columns))
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            keys = self._slots.take(rows[part], axis=0).astype(np.intp)
            keys += (line[part] * np.intp(len(self.owner)))[:, None]
            counted = np.bincount(keys.ravel(), minlength=lines * len(self.owner))
            total = counted if total is None else total + counted
        assert total is not None
        return total.reshape(lines, -1)

    def by_action(self, rows: Ints) -> Ints:
        return self.histogram(rows, self.action.take(rows), self.n_actions)

    def slots_of(self, places: Sequence[int] | Ints) -> Ints:
        """The slots that count these features' known values."""
        is_wanted = np.isin(self.owner, places)
        is_wanted[self.first] = False
        return np.flatnonzero(is_wanted)


def bins_of(column: Column, most: int) -> tuple[Ints, Ints]:
    """Each row's bin, and each bin's code. A category's rarest values travel with the missing."""
    if column.is_number:
        cuts = quantile_cuts(column.data, most)
        return bin_indices(column, cuts), np.arange(len(cuts) + 1)
    totals = column.value_counts()
    codes = np.sort(np.argsort(-totals, kind="stable")[:most])
    slot_of_code = np.full(len(totals) + 1, MISSING, np.int8)
    slot_of_code[codes] = np.arange(len(codes))
    return slot_of_code[column.data], codes
