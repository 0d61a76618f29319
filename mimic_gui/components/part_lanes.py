"""Makes the parts' lanes from what the window shows."""

import numpy as np

from mimic_gui.presenters.lanes import ActorList, held
from mimic_gui.presenters.part_lanes import PartLane, Role, Track
from mimic_gui.state.workspace import Workspace
from mimica.data.action_layout import Part
from mimica.data.pair_table import Mark, PairTable
from mimica.data.schema import Floats, Ints
from mimica.presentation.action_styles import ActionStyle, ActionStyles
from mimica.presentation.parts import choices_of, part_values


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
