"""The timeline's lane for each part of an action: the player's values against the companion's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mimic_gui.presenters.lanes import Lane
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.data.schema import Floats, Ints
from mimica.data.wording import rounded
from mimica.presentation.action_styles import ActionStyle
from mimica.presentation.parts import choices_of

Role = Literal["player", "companion", "in play"]
"""How a track is drawn. Live decisions are the companion's, unless what it would do now is drawn as well."""
HEIGHTS = {PartKind.AXIS: 1.7, PartKind.BUTTON: 0.75, PartKind.CHOICE: 1.5}
"""As multiples of an ordinary lane's."""
BLOCK = 64


class Profile(NamedTuple):
    """A track's values in each of some runs of rows."""

    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Track:
    """One line of a part's lane."""

    role: Role
    name: str
    values: Floats
    """At every row, as `part_values` gives them."""
    rows: Ints | None = None
    """The rows that are its own, if not all."""

    def profile(self, edges: Ints) -> Profile:
        """From each edge up to the next. Where those are far apart it goes by whole blocks of rows, which is quick."""
        if edges[-1] - edges[0] > 4 * BLOCK * len(edges):
            totals, starts = [each[: -(-edges[-1] // BLOCK)] for each in self._blocks], edges[:-1] // BLOCK
        else:
            totals, starts = _totals(self.values[edges[0] : edges[-1]]), edges[:-1] - edges[0]
        total, known, least, most = _reduced(totals, starts)
        return Profile(np.where(known > 0, total / np.maximum(known, 1), np.nan), least, most)

    @cached_property
    def _blocks(self) -> list[Floats]:
        return _reduced(_totals(self.values), np.arange(0, len(self.values), BLOCK))

    @cached_property
    def as_lane(self) -> Lane:
        """For a choice."""
        return Lane(self.name, np.nan_to_num(self.values, nan=-1).astype(np.int16))


def _totals(values: Floats) -> list[Floats]:
    is_known = np.isfinite(values)
    return [np.where(is_known, values, 0.0), is_known.astype(np.float32), values, values]


def _reduced(totals: list[Floats], starts: Ints) -> list[Floats]:
    """Sums, counts, least and greatest values, each brought together from one start to the next."""
    return [way.reduceat(own, starts) for way, own in zip((np.add, np.add, np.fmin, np.fmax), totals, strict=True)]


@dataclass(frozen=True, eq=False)
class PartLane:
    """One part's tracks. An axis's lie over each other; any other part has the player's above the companion's."""

    part: Part
    tracks: list[Track]
    styles: list[ActionStyle]
    """For a choice or a button: those of its values."""
    is_picked: bool = False

    @property
    def height(self) -> float:
        return HEIGHTS[self.part.kind]

    def words_at(self, row: int) -> str:
        known = ((track.name, track.values[row]) for track in self.tracks if np.isfinite(track.values[row]))
        values = (f"{name} {rounded(float(own)) if self.part.axis else self._value(int(own))}" for name, own in known)
        return f"{self.part.title}: {', '.join(values) or 'nothing'}"

    def _value(self, place: int) -> str:
        return ("off", "on")[place] if self.part.kind is PartKind.BUTTON else choices_of(self.part)[place]

    def row_at(self, row: int, is_lower: bool) -> int:
        """The moment that a click is on. Where a player and a companion both act, the lower half is the companion's."""
        here = [track for track in self.tracks if track.rows is not None and np.isfinite(track.values[row])]
        if not here:
            return row
        own = here[-1 if is_lower else 0].rows
        assert own is not None
        return int(own[max(int(np.searchsorted(own, row, side="right")) - 1, 0)])
