"""The changes that give videos to a session's logs."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from mimica.data.events import DRAFT, VideoChange, VideoFile
from mimica.data.wording import listing
from mimica.pictures.decoding import Video
from mimica.readers.array_names import in_natural_order
from mimica.session.history import History
from mimica.session.sources import Source, sources_of
from mimica.util.errors import MimicError

EXTENSIONS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ogv", ".flv", ".wmv", ".mpg", ".mpeg", ".ts", ".gif")
SAME_LENGTH = 0.2
"""Seconds. A video that was only converted differs by no more."""


def is_video_name(path: Path) -> bool:
    return path.suffix.lower() in EXTENSIONS and not path.is_dir()


def describe_video(path: Path) -> VideoFile:
    with contextlib.closing(Video(path)) as video:
        return video.describe()


def video_changes(
    paths: Sequence[Path], history: History, selected: str | None, by_name: bool = True
) -> list[VideoChange]:
    """Give each video to the log that it is named after.

    Otherwise one video goes to the `selected` source, by its key, and several go to as many logs in the order of their
    names. A video that a log has already changes nothing.
    """
    if not (sources := sources_of(history)):
        raise MimicError(f"There is no play yet for {paths[0].name} to go with. Add it once there is some.")
    owners = {path: owner for path in paths if by_name and (owner := _named_after(path, sources))}
    rest = sorted((path for path in paths if path not in owners), key=lambda path: in_natural_order(path.name))
    free = sorted((each for each in sources if each not in owners.values()), key=lambda s: in_natural_order(s.name))
    if len(paths) == len(rest) == 1:
        owners[rest[0]] = next((each for each in sources if each.key == selected), sources[0])
    elif len(rest) == len(free):
        owners |= zip(rest, free, strict=True)
    if len({owner.key for owner in owners.values()}) < len(paths):
        raise MimicError(
            f"It is not clear which log {listing([path.name for path in rest or paths], 'or', most=3)} goes with, and "
            "a log has one video. Select a moment of a log, and drop just its video."
        )
    changes = (_change(owner, describe_video(path), history) for path, owner in owners.items())
    return [change for change in changes if change]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", Path(name).stem.casefold())


def _named_after(path: Path, sources: Sequence[Source]) -> Source | None:
    """The one log with the same name, or else whose name begins the video's: `run1` does not begin `run10`."""
    words = _words(path.name)
    same = [each for each in sources if _words(each.name) == words]
    alike = same or [each for each in sources if (own := _words(each.name)) and words[: len(own)] == own]
    return alike[0] if len(alike) == 1 else None


def _change(source: Source, video: VideoFile, history: History) -> VideoChange | None:
    """A video that was moved, renamed, converted or copied again stays lined up."""
    link = history.change_log.videos.get(source.key)
    if link is None or (old := link.video) is None:
        return VideoChange(DRAFT, source.name, source.key, video)
    is_same = old.name == video.name or old.size == video.size or abs(old.seconds - video.seconds) < SAME_LENGTH
    return None if old == video else VideoChange(DRAFT, source.name, source.key, video, link.marks if is_same else ())
