"""Which picture each moment of a timeline has. Nothing here touches a file, so a window can ask at any time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path

from mimica.analysis.timeline import Timeline, TimelineBuilder
from mimica.companion import Companion
from mimica.data.events import VideoFile
from mimica.data.schema import Column
from mimica.pictures.tracks import Track
from mimica.readers.non_inputs.image_paths import holds_pictures
from mimica.session.history import History
from mimica.session.sources import sources_of

SAME_MOMENT = 1.0
"""Seconds. A scene that is further than this from a moment cannot stand for it, unless its own time is shown."""


@dataclass(frozen=True)
class VideoPicture:
    video: VideoFile
    seconds: float
    folders: tuple[Path, ...]
    """Where to look for it if it has been moved."""


@dataclass(frozen=True)
class FilePicture:
    written: str
    """Its path, as the log has it."""
    folders: tuple[Path, ...]
    """Where the log may be, the likeliest first."""


@dataclass(frozen=True)
class ScenePicture:
    place: int
    read: Callable[[], bytes] = field(compare=False)


Picture = VideoPicture | FilePicture | ScenePicture
"""Where a picture is. `PictureReader` gives its pixels."""


class PictureIndex:
    """A moment's picture is its video's frame, or else the image that its row names, or else its scene's."""

    def __init__(
        self,
        timeline: Timeline,
        companion: Companion,
        history: History,
        opened: Sequence[Path],
        builder: TimelineBuilder | None = None,
    ) -> None:
        """`opened` are the logs, folders or session that the user named. Files that have moved are sought there.

        A `builder` that is kept from one index to the next saves work on the timeline of all characters.
        """

        def everyone() -> Timeline:
            if timeline.moments is None:
                return timeline
            whole = companion.with_config(companion.config.for_character(None))
            return (builder or TimelineBuilder()).build(whole, history, ())

        self._everyone, ignored = cache(everyone), companion.settings.ignore
        self.timeline, self._history, self._links = timeline, history, history.change_log.videos
        self._near = tuple(
            dict.fromkeys(path.absolute() if path.is_dir() else path.absolute().parent for path in opened)
        )
        columns = (each for each in timeline.played.columns if holds_pictures(each.feature, each.name in ignored))
        self.column: Column | None = next(columns, None)
        """The first column of image paths."""

    @cached_property
    def tracks(self) -> list[Track]:
        """One for each log and live run, in the order that they came."""
        sources = sources_of(self._history)
        return [
            Track(each, self.timeline, self._everyone, self._history, self._links.get(each.key)) for each in sources
        ]

    @cached_property
    def filmed(self) -> list[Track]:
        """The tracks that have a video."""
        return [each for each in self.tracks if each.link and len(each.rows)] if self._links else []

    @property
    def has_files(self) -> bool:
        """Whether there is a video or a column of images."""
        return bool(self.filmed) or self.column is not None

    def __bool__(self) -> bool:
        return self.has_files or self.timeline.scenes.has_pictures

    def warm_up(self) -> None:
        for track in self.filmed:
            _ = track.times

    def track_at(self, row: int) -> Track | None:
        return next((each for each in self.tracks if each.place_of(row) is not None), None)

    def video_at(self, row: int) -> VideoPicture | None:
        for track in self.filmed:
            if (place := track.place_of(row)) is not None and track.link and track.link.video:
                return VideoPicture(track.link.video, float(track.times[place]), self._near)
        return None

    def at(self, row: int) -> Picture | None:
        """A row's own picture. A reinforcement pair has that of the moment that was judged."""
        timeline = self.timeline
        if verdict := timeline.verdict_of(row):
            return None if (judged := timeline.judged_row(verdict)) is None else self.at(judged)
        if video := self.video_at(row):
            return video
        if self.column is not None and isinstance(written := self.column.value(row), str):
            return FilePicture(written, self._folders_of(self.track_at(row)))
        t, scenes = float(timeline.played.t[row]), timeline.scenes
        place = scenes.place_for(row, t) if scenes.has_pictures else None
        return None if place is None or abs(scenes.time_of(place) - t) > SAME_MOMENT else self.of_scene(place)

    def of_scene(self, place: int) -> ScenePicture | None:
        scenes = self.timeline.scenes
        return ScenePicture(place, partial(scenes.image_of, place)) if scenes.has_picture(place) else None

    def _folders_of(self, track: Track | None) -> tuple[Path, ...]:
        """A log's own folder, and where that would be if it had been moved along with what was opened."""
        history, key = self._history, track.source.key if track else None
        own = [
            Path(each.folder) for each in history.imports if each.folder and track and each.sha256 in track.source.logs
        ]
        own += [Path(path).parent for path, run in history.stored.followed_in.items() if run == key]
        moved = [near / folder.name for folder in own for near in self._near]
        # Logs in several folders may each have a `frames/1.png` of their own.
        is_only_folder = len({each.folder for each in history.imports if each.folder}) < 2
        return tuple(dict.fromkeys([*reversed(own), *moved, *(self._near if is_only_folder else ())]))
