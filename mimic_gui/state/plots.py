"""Which features are drawn under the timeline and on the map."""

import math

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.signal import Signal
from mimica.presentation.state_map import StateMap

Position = tuple[str, str]
"""The features to draw across and up."""


class Plots:
    """The plotted feature, and the map's axes."""

    def __init__(self, doc: DocumentState) -> None:
        self._doc, self.changed = doc, Signal[()]()
        self.feature: str | None = None
        self.is_flipped, self.prefers_picture = False, True
        self.positions: list[Position] = []
        """Those that the designer has picked, in this log or any other, the latest first."""
        self._mapped: tuple[object, StateMap | None] = None, None

    def reset(self) -> None:
        self.feature, self._mapped = None, (None, None)

    @property
    def position(self) -> Position | None:
        """The latest of `positions` that this recording has."""
        columns = self._doc.timeline.played.by_name
        return next((p for p in self.positions if all(name in columns and columns[name].is_number for name in p)), None)

    @property
    def state_map(self) -> StateMap | None:
        """The map of the positions in the state, if it has any."""
        played, picked = self._doc.timeline.played, self.position
        # A live game's is worked out again each time that its recording has grown by a tenth.
        size = int(math.log(len(played) + 1, 1.1)) if self._doc.is_live else len(played)
        if (of := (played.features, picked, size)) != self._mapped[0]:
            self._mapped = of, StateMap.of(played, picked)
        return self._mapped[1]

    @property
    def has_map(self) -> bool:
        return self._doc.has_rows and bool(self._doc.timeline.scenes or self.state_map or self._doc.current.pictures)

    def set_feature(self, feature: str | None) -> None:
        self.feature = feature
        self.changed.emit()

    def set_position(self, position: Position | None) -> None:
        while self.position:
            self.positions.remove(self.position)
        self.positions[:0] = [position] if position else []
        if position and self._doc.snapshot and self._doc.current.pictures:
            self.prefers_picture = False
        self.changed.emit()

    def flip_map(self) -> None:
        self.is_flipped = not self.is_flipped
        self.changed.emit()

    def show_picture(self, wanted: bool) -> None:
        """Switch between the game's own picture and the map, for the moments that have both."""
        self.prefers_picture = wanted
        self.changed.emit()
