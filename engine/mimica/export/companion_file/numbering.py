"""The numbers by which a file's model names actions, columns and stored states."""

import numpy as np

from mimica.data.schema import Feature, Ints
from mimica.export.companion_file.stored_states import StoredStates
from mimica.learners.base import TrainingSet


class Numbering:
    """Assigns one output's indices. Actions that nobody taught are left out, and the order of the rest settles ties.

    An axis has all of its ranges, since an average may fall in one that nobody taught.
    """

    def __init__(self, training: TrainingSet, states: StoredStates | None) -> None:
        """Without `states`, neighbours hold their own."""
        self._pairs, self.states, axis = training.pairs, states, training.pairs.axis
        self.codes: Ints = np.arange(len(axis.range_words)) if axis else np.flatnonzero(training.pairs.action_totals)
        self.actions = [training.pairs.actions[code] for code in self.codes.tolist()]
        self._actions = {action: place for place, action in enumerate(self.actions)}
        self._columns: dict[str, int] = {}

    def action(self, name: str) -> int:
        return self._actions[name]

    def of_codes(self, codes: Ints) -> Ints:
        return np.searchsorted(self.codes, codes)

    def column(self, name: str) -> int:
        return self._columns.setdefault(name, len(self._columns))

    @property
    def columns(self) -> list[Feature]:
        """The features that have been given an index so far."""
        return [self._pairs.by_name[name].feature for name in self._columns]
