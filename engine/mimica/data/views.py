"""Columns that are read through to others. They keep no copy, so `data` is gathered anew each time: prefer `at`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mimica.data.schema import Column, Ints


class ConcatView(Column):
    """A view of one column and then another, whose feature has every value of the first under the same code."""

    _head: Column
    _tail: Column

    def __init__(self, head: Column, tail: Column) -> None:
        vars(self).update(feature=tail.feature, _head=head, _tail=tail)

    @property
    def data(self) -> NDArray[Any]:
        return np.concatenate([self._head.data, self._tail.data])

    @property
    def parts(self) -> tuple[Column, ...]:
        return *self._head.parts, *self._tail.parts

    def __len__(self) -> int:
        return len(self._head) + len(self._tail)

    def cell(self, row: int) -> Any:
        row, first = row % len(self) if row < 0 else row, len(self._head)
        return self._head.cell(row) if row < first else self._tail.cell(row - first)

    def at(self, rows: Ints | slice) -> NDArray[Any]:
        first = len(self._head)
        if isinstance(rows, slice):
            start, end, step = rows.indices(len(self))
            if step == 1 and end <= first:
                return self._head.at(slice(start, end))
            rows = np.arange(start, end, step)
        rows = np.where(rows < 0, rows + len(self), rows)
        if not len(late := np.flatnonzero(rows >= first)):
            return self._head.at(rows)
        cells = self._head.at(np.minimum(rows, first - 1))
        cells[late] = self._tail.at(rows[late] - first)
        return cells


class RowsView(Column):
    """A view of some rows of a column, in any order."""

    _source: Column
    _rows: Ints

    def __init__(self, source: Column, rows: Ints) -> None:
        vars(self).update(feature=source.feature, _source=source, _rows=rows)

    @property
    def data(self) -> NDArray[Any]:
        return self._source.at(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def cell(self, row: int) -> Any:
        return self._source.cell(int(self._rows[row]))

    def at(self, rows: Ints | slice) -> NDArray[Any]:
        return self._source.at(self._rows[rows])


class PermutedView(RowsView):
    """A view of every row of a column, once each."""

    @property
    def parts(self) -> tuple[Column, ...]:
        return self._source.parts
