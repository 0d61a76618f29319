"""The numbers by which a file's model names actions and columns."""

import numpy as np

from mimica.data.schema import Feature, Ints
from mimica.learners.base import TrainingSet


class Numbering:
    """Assigns the file's indices. Actions that nobody taught are left out, and the order of the rest settles ties."""

    def __init__(self, training: TrainingSet) -> None:
        self._pairs = training.pairs
        self.taught: Ints = np.flatnonzero(training.pairs.action_totals)
        self.actions = [training.pairs.actions[code] for code in self.taught.tolist()]
        self._actions = {action: place for place, action in enumerate(self.actions)}
        self._columns: dict[str, int] = {}

    def action(self, name: str) -> int:
        return self._actions[name]

    def of_codes(self, codes: Ints) -> Ints:
        return np.searchsorted(self.taught, codes)

    def column(self, name: str) -> int:
        return self._columns.setdefault(name, len(self._columns))

    @property
    def columns(self) -> list[Feature]:
        """The features that have been given an index so far."""
        return [self._pairs.by_name[name].feature for name in self._columns]
