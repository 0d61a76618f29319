"""The steps of a reinforcement-learning recording, gathered into columns. Unity's and Godot's share this."""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mimica.data.action_columns import no_action
from mimica.data.events import SkippedLine
from mimica.data.number_formats import widened
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Column
from mimica.data.values import MAX_FEATURES
from mimica.readers.limits import limit_columns, limit_rows, limit_values
from mimica.readers.table import Table
from mimica.util.errors import MimicError


class Steps:
    def __init__(self, name: str, single_precision: bool = False) -> None:
        self.name = name
        self.skipped: list[SkippedLine] = []
        self._values = array("f" if single_precision else "d")
        self._records: list[int] = []
        self._shapes: list[tuple[int, int]] = []
        self._episodes: list[int] = []

    def add(self, record: int, episode: int, observation: Sequence[float], action: Sequence[float]) -> None:
        try:
            values = array(self._values.typecode, [*observation, *action])
        except (TypeError, OverflowError):
            self.skipped.append(SkippedLine(record, "its observation or its action is not a list of numbers"))
            return
        if not action:
            self.skipped.append(SkippedLine(record, "it has no action"))
            return
        self._values += values
        self._records.append(record)
        self._shapes.append((len(observation), len(action)))
        self._episodes.append(episode)

    def table(self) -> Table:
        """A table of the steps that have the commonest shape. The others are skipped."""
        shape = Counter(self._shapes).most_common(1)[0][0] if self._shapes else (0, 0)
        self._check(shape[0])
        limit_columns(self.name, sum(shape))
        for record, other in zip(self._records, self._shapes, strict=True):
            if other != shape:
                reason = f"it has {other[0]} observations and {other[1]} actions, not {shape[0]} and {shape[1]}"
                self.skipped.append(SkippedLine(record, reason))
        shapes = np.array(self._shapes, int).reshape(-1, 2)
        fits, widths = (shapes == shape).all(axis=1), shapes.sum(axis=1)
        starts, values = (np.cumsum(widths) - widths)[fits], np.asarray(self._values)
        actions = tuple(f"action_{place}" for place in range(shape[1]))
        names = [*(f"obs_{place}" for place in range(shape[0])), *actions]
        columns = [Column.of_numbers(name, widened(values[starts + place])) for place, name in enumerate(names)]
        pairs = PairTable.of(columns, no_action(len(starts)))
        pairs.marks[np.diff(np.array(self._episodes, int)[fits], prepend=-1) != 0] |= Mark.STARTS_EPISODE.value
        return Table(pairs, np.array(self._records, int)[fits], skipped=self.skipped, action_columns=actions)

    def _check(self, observations: int) -> None:
        limit_rows(self.name, len(self._records), can_sample=False)
        limit_values(self.name, len(self._records), observations, can_sample=False)
        if observations > MAX_FEATURES:
            raise MimicError(
                f"{self.name} has {observations:,} observations in a step, and the limit is {MAX_FEATURES:,} "
                "features. Record with fewer sensors."
            )
        if self._records and not observations:
            raise MimicError(
                f"{self.name} has no observations that are numbers, and Mimic cannot learn from images. "
                "Record again with a vector or ray sensor."
            )
