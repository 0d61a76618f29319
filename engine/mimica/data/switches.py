"""Which features are numbers that are only ever 0 or 1. Words say that those are off or on.

Ranges of any feature that has only whole numbers are worded by the numbers that they hold.
"""

import numpy as np

from mimica.data.derived import parse_derived_name
from mimica.data.lists import is_length
from mimica.data.pair_table import PairTable

FIRST_LOOK = 64
"""So many rows show most numbers to be no switch, without a pass over all."""


class Switches:
    """The names of a table's switches. A feature is looked at only when it is asked about."""

    def __init__(self, pairs: PairTable) -> None:
        self._columns = pairs.by_name

    def is_whole(self, name: str) -> bool:
        """Whether a feature, switch or not, has only whole numbers."""
        if (column := self._columns.get(name)) is None or not column.is_number:
            return False
        first = column.at(slice(FIRST_LOOK))
        return not (first > np.floor(first)).any() and column.limits[2]

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str) or (column := self._columns.get(name)) is None or not column.is_number:
            return False
        first = column.at(slice(FIRST_LOOK))
        if not ((first == 0) | (first == 1) | np.isnan(first)).all() or column.limits != (0, 1, True):
            return False
        # A count or a change that has so far been only 0 or 1 is still an amount.
        is_derived = any(all(part in self._columns for part in each.of) for each in parse_derived_name(name))
        return not (is_derived or is_length(name))
