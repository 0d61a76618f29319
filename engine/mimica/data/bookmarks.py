"""Moments that a designer has captioned, to show others. They change no behaviour, so Undo passes them by."""

import msgspec

from mimica.data.values import State


class CompanionVersion(msgspec.Struct, frozen=True, omit_defaults=True):
    """The companion at one point in a session."""

    model: int
    """The change log's version."""
    pairs: int
    discards: int
    """With `pairs`, how far the recording went that it had learned."""
    learner: str
    untaught: bool = False
    """Without its verdicts, rules and mutes."""
    held_out: int | None = None
    """The session's row of a pair whose block of the recording it was not trained on."""


class Bookmark(msgspec.Struct, frozen=True, omit_defaults=True, tag="bookmark"):
    """A captioned moment. It replaces any earlier bookmark with its key."""

    key: str
    caption: str
    row: int | None = None
    decision: int | None = None
    """The recorded pair, or else the number of the live decision."""
    edits: State = {}
    """A what-if, by the recorded names of its features."""
    point: CompanionVersion | None = None
    """The companion that was on show. None for a decision as it acted."""
    before: CompanionVersion | None = None
    """The one that it was being compared with, if any."""
    place: int | None = None
    """Where it goes in the tour, from 0. Otherwise where it was, or last."""
    removed: bool = False
    part: str = ""
    """The part of the action that was picked, by its recorded name."""
    character: str = ""
    """Whose companion it shows, since a pair can be shared. Blank for whichever is on show."""

    def placed_in(self, tour: list["Bookmark"]) -> list["Bookmark"]:
        was = next((place for place, mark in enumerate(tour) if mark.key == self.key), len(tour))
        others, place = tour[:was] + tour[was + 1 :], was if self.place is None else self.place
        placed = [] if self.removed else [msgspec.structs.replace(self, place=None)]
        return [*others[:place], *placed, *others[place:]]
