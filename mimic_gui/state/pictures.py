"""The game's pictures that views have asked for, and those that have been read."""

from mimic_gui.state.document_state import DocumentState
from mimic_gui.state.selection import Selection
from mimic_gui.state.signal import Signal
from mimica.pictures.decoding import Frame
from mimica.pictures.index import Picture, PictureIndex, VideoPicture
from mimica.pictures.tracks import Track
from mimica.util.errors import MimicError

LARGE, SMALL = 1280, 400
"""The most pixels across the selected moment's picture, and across those in lists."""

Loaded = Frame | MimicError
"""A picture, or why it cannot be shown."""


class PictureCache:
    """Pictures of one size. Views ask for them, and a loader reads those that are waiting, one at a time."""

    def __init__(self, side: int, kept: int, most_waiting: int) -> None:
        self.side, self._kept, self._most_waiting = side, kept, most_waiting
        self.wanted, self.loaded, self.cleared = Signal[()](), Signal[()](), Signal[()]()
        self.waiting: list[Picture] = []
        """The latest to be asked for comes last, and is read first."""
        self._read: dict[Picture, Loaded] = {}
        self.latest: Loaded | None = None
        """The last to be read or found. It stands in while playback runs ahead of the loader."""

    def get(self, picture: Picture, ask: bool = True) -> Loaded | None:
        """None if it has not been read yet. `loaded` is then emitted when it has."""
        if picture in self._read:
            self.latest = self._read[picture] = self._read.pop(picture)
            # Whatever else a lone view wanted is now out of date.
            self.waiting = self.waiting if self._most_waiting > 1 else []
            return self.latest
        if ask:
            self.waiting = [*(each for each in self.waiting if each != picture), picture][-self._most_waiting :]
            self.wanted.emit()
        return None

    def put(self, picture: Picture, loaded: Loaded) -> None:
        self._read = dict([*self._read.items(), (picture, loaded)][-self._kept :])
        self.latest, self.waiting = loaded, [each for each in self.waiting if each != picture]
        self.loaded.emit()

    def clear(self) -> None:
        self._read, self.waiting, self.latest = {}, [], None
        self.cleared.emit()


class Pictures:
    """Which picture the selected moment has, and the caches that views get pixels from."""

    def __init__(self, doc: DocumentState, selection: Selection) -> None:
        self._doc, self._selection, self.changed = doc, selection, Signal[()]()
        self.large, self.small = PictureCache(LARGE, 12, 1), PictureCache(SMALL, 120, 32)
        self.lining_up = PictureCache(LARGE, 4, 1)
        self.playhead: tuple[int, float] | None = None
        """During playback: a row, and the time to which its video has run on. So it is smooth between two pairs."""
        selection.playing_changed.connect(self._stop_playhead)

    @property
    def caches(self) -> tuple[PictureCache, ...]:
        return self.large, self.small, self.lining_up

    def clear(self) -> None:
        """Forget what was read, and what could not be."""
        self.playhead = None
        for cache in self.caches:
            cache.clear()

    @property
    def index(self) -> PictureIndex:
        return self._doc.current.pictures

    @property
    def track(self) -> Track | None:
        """The selected moment's log or live run, if that has a video."""
        row = self._selection.target_row
        return next((each for each in self.index.filmed if each.place_of(row) is not None), None)

    def _stop_playhead(self, is_playing: bool) -> None:
        self.playhead = None

    def playing_at(self, row: int) -> Picture | None:
        """A row's picture, or a later frame if playback has run on from there."""
        picture = self.index.at(row)
        if isinstance(picture, VideoPicture) and self.playhead and self.playhead[0] == row:
            return VideoPicture(picture.video, self.playhead[1], picture.folders)
        return picture
