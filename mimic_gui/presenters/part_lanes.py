"""The timeline's lane for each part of an action: the player's values against the companion's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mimic_gui.presenters.lanes import ActorList, Lane, held
from mimic_gui.state.workspace import Workspace
from mimica.data.action_layout import Part
from mimica.data.action_shape import PartKind
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Floats, Ints
from mimica.data.wording import rounded
from mimica.presentation.action_styles import ActionStyle, ActionStyles
from mimica.presentation.parts import choices_of, part_values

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


def value_styles(part: Part, styles: ActionStyles) -> list[ActionStyle]:
    return [] if part.axis else [styles[part.setting(value)] for value in choices_of(part)]


class PartLanes:
    """Makes the parts' lanes, and keeps each one's tracks for as long as they hold."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept: dict[str, tuple[PairTable, Ints, object, list[Track]]] = {}
        """By part: its recording, its answers and whose they are, with the tracks that were made from them."""

    def reset(self) -> None:
        self._kept = {}

    def of(self, parts: list[Part], roster: ActorList, wanted: list[int], selected: int | None) -> list[PartLane]:
        """Of several players or companions, the lanes have the `selected` one, or else the first of the `wanted`."""
        doc, earlier, self._kept = self._workspace.doc, self._kept, {}
        keys = sorted(wanted, key=lambda key: key != selected)
        firsts = {key % 2: key for key in reversed(keys)}.values()
        actors = {key: roster.name(key) for key in keys if key in firsts}
        whose, lanes = (list(actors.items()), doc.is_live), []
        for part in parts:
            output = doc.layout.output(part.name).name
            played, codes = doc.current.timelines[output].played, self._workspace.answers.of(output).codes
            kept = earlier.get(part.name)
            if not (kept and kept[0] is played and kept[1] is codes and kept[2] == whose):
                kept = played, codes, whose, self._tracks(part, output, actors)
            self._kept[part.name] = kept
            lanes.append(PartLane(part, kept[3], value_styles(part, doc.styles), part.name == doc.picked))
        return lanes

    def _tracks(self, part: Part, output: str, actors: dict[int, str]) -> list[Track]:
        """What the companion would do is drawn in the first actor's place, and where that has no rows, the other's."""
        doc, tracks = self._workspace.doc, []
        played = doc.current.timelines[output].played
        done = part_values(played.action, part, doc.layout)
        for key in sorted(actors, key=lambda key: key % 2):
            role: Role = "player" if key % 2 == 0 else "companion" if doc.is_live else "in play"
            rows = np.flatnonzero(played.actor == key) if len(played.actors) > 1 else None
            tracks.append(Track(role, actors[key] + ", in play" * (key % 2), _of_actor(done, played, key), rows))
        if actors and not doc.is_live:
            would = part_values(self._workspace.answers.column(output), part, doc.layout)
            first, *others = (_of_actor(would, played, key) for key in actors)
            name = "It would do" if self._workspace.shown.prefers_held_out else "As it is now"
            tracks.append(Track("companion", name, np.where(np.isnan(first), others[0], first) if others else first))
        return tracks


def _of_actor(values: Floats, played: PairTable, actor: int) -> Floats:
    if len(played.actors) == 1:
        return values
    return held(values, played.actor == actor, played.marked(Mark.STARTS_EPISODE), np.nan)
