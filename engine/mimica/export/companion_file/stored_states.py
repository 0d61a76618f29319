"""The recorded states that the neighbours of several outputs share."""

from typing import NamedTuple

import numpy as np

from mimica.data.schema import Column, Floats, Ints, Mask
from mimica.export.companion_file.packing import Json, packed
from mimica.learners.base import TrainingSet


class _User(NamedTuple):
    model: Json
    keys: Ints
    """A number for each of its pairs. They sort as the pairs rank at a tie, and a recorded pair's is its row."""
    columns: list[Column]


class _Stored(NamedTuple):
    name: str
    cells: Floats
    is_set: Mask


class StoredStates:
    """Holds each state once, however many outputs have it as a neighbour."""

    def __init__(self) -> None:
        self._users: list[_User] = []
        self._lowest_key = 0

    def add(self, model: Json, training: TrainingSet, rows: Ints, columns: list[Column]) -> None:
        """Take a model's pairs, with a column for each of its measures. `as_json` then says in it where they are."""
        self._lowest_key -= len(training)
        newest_first = self._lowest_key + len(training) - 1 - rows
        keys = np.where(training.reinforcement[rows], newest_first, training.row[rows])
        self._users.append(_User(model, keys, [column.take(rows) for column in columns]))

    def as_json(self) -> list[Json]:
        if not self._users:
            return []
        keys, stored = np.unique(np.concatenate([user.keys for user in self._users])), list[_Stored]()
        for user in self._users:
            places = np.searchsorted(keys, user.keys)
            user.model["rank"] = packed(places)
            for measure, column in zip(user.model["measures"], user.columns, strict=True):
                measure["stored"] = _merged_into(stored, column, places, len(keys))
        return [{"cells": packed(each.cells)} for each in stored]


def _merged_into(stored: list[_Stored], column: Column, places: Ints, length: int) -> int:
    """Put a column's cells in one that agrees with it so far. An output's previous action, for one, is its own."""
    cells = column.data.astype(float)

    def agrees(other: _Stored) -> bool:
        both = other.is_set[places]
        return np.array_equal(other.cells[places][both], cells[both], equal_nan=True)

    found = next((n for n, other in enumerate(stored) if other.name == column.name and agrees(other)), len(stored))
    if found == len(stored):
        stored.append(_Stored(column.name, np.zeros(length), np.zeros(length, bool)))
    stored[found].cells[places], stored[found].is_set[places] = cells, True
    return found
