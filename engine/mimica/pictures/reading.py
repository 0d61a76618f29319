"""Finding a picture's file, and reading it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from mimica.data.wording import clock
from mimica.pictures.decoding import SAME_TIME, Frame, Video, decode_image
from mimica.pictures.index import FilePicture, Picture, ScenePicture, VideoPicture
from mimica.readers.non_inputs.image_paths import is_image_path
from mimica.util.errors import MimicError, Progress, silent

LARGEST_IMAGE = 2**27
"""In bytes."""
MOST_OPEN = 3
IMAGE_FOLDERS = ("images", "frames", "img", "IMG", "screenshots")
"""Where a log that has only its images' names may keep them."""


class LostVideo(MimicError):
    """A video's file is missing, changed or unreadable, and choosing it again may help."""


class PictureReader:
    """Reads pictures, and keeps the latest videos open for the next. Only one thread may use it."""

    def __init__(self, only_nearby: bool = False) -> None:
        """With `only_nearby`, it reads no image from outside the folders of a log and its session."""
        self._only_nearby = only_nearby
        self._videos: dict[tuple[Path, int], Video] = {}

    @property
    def has_open_files(self) -> bool:
        return bool(self._videos)

    def close(self) -> None:
        while self._videos:
            self._videos.popitem()[1].close()

    def read(self, picture: Picture, side: int, progress: Progress = silent) -> Frame:
        """A picture that is no more than `side` pixels wide or tall, or an error that says why there is none."""
        if isinstance(picture, ScenePicture):
            return decode_image(picture.read(), side, "The game's picture")
        if isinstance(picture, FilePicture):
            return decode_image(_image_bytes(picture, self._only_nearby), side, PureWindowsPath(picture.written).name)
        try:
            video = self._open(picture)
            if -SAME_TIME <= picture.seconds <= picture.video.seconds + SAME_TIME:
                return video.frame_at(picture.seconds, side, progress)
        except MimicError as error:
            raise LostVideo(str(error)) from None
        name, length = picture.video.name, picture.video.seconds
        if picture.seconds < 0:
            raise MimicError(f"This moment is {-picture.seconds:,.1f} s before the start of {name}.")
        if picture.video.is_cut_off:
            raise LostVideo(f"{name} is cut off at {clock(length)}, before this moment. Copy it again.")
        raise MimicError(f"This moment is {picture.seconds - length:,.1f} s after the end of {name}.")

    def _open(self, picture: VideoPicture) -> Video:
        key = _video_path(picture), picture.video.size
        self._videos[key] = video = self._videos.pop(key, None) or Video(key[0])
        if len(self._videos) > MOST_OPEN:
            self._videos.pop(next(iter(self._videos))).close()
        return video


def _size_of(path: Path) -> int | None:
    """None for anything but an ordinary file, such as a pipe, which could never be read to its end."""
    with contextlib.suppress(OSError, ValueError):
        return path.stat().st_size if path.is_file() else None
    return None


def _tails(folder: Path, parts: tuple[str, ...]) -> Iterator[Path]:
    """Where a file would be if one of the folders above it had become this one."""
    return (folder.joinpath(*parts[first:]) for first in range(1, len(parts)))


def _video_path(picture: VideoPicture) -> Path:
    video, parts = picture.video, PureWindowsPath(picture.video.path).parts
    for path in (Path(video.path), *(path for folder in picture.folders for path in _tails(folder, parts))):
        if _size_of(path) == video.size:
            return path
    if (size := _size_of(Path(video.path))) is None:
        raise MimicError(f"{video.name} is no longer in {Path(video.path).parent}.")
    change = "is shorter than it was, so it is cut off or is another video" if size < video.size else "has changed"
    raise MimicError(f"{video.name} {change}. Choose it again if it is still the right one.")


def _image_places(picture: FilePicture) -> Iterator[Path]:
    # Windows's way of reading a path takes either separator.
    written = PureWindowsPath(picture.written.strip())
    parts = written.parts
    # To look at a path on another machine would be to contact it.
    if written.anchor and not written.drive.startswith("\\\\"):
        yield from (path for path in [Path(written.as_posix())] if path.is_absolute())
    for folder in picture.folders:
        if written.anchor:
            yield from _tails(folder, parts)
            continue
        yield folder.joinpath(*parts)
        # The game may have written it from a folder above the log's.
        yield from (folder.joinpath(*parts[n:]) for n in range(1, len(parts)) if folder.parts[-n:] == parts[:n])
        yield from (folder / name / parts[0] for name in IMAGE_FOLDERS if len(parts) == 1)


def _image_bytes(picture: FilePicture, only_nearby: bool) -> bytes:
    if not is_image_path(picture.written):
        raise MimicError(f"“{picture.written[:200]}” is not the name of an image.")
    for path in _image_places(picture):
        if (size := _size_of(path)) is None:
            continue
        if only_nearby and not any(path.resolve().is_relative_to(folder.resolve()) for folder in picture.folders):
            continue
        if size > LARGEST_IMAGE:
            raise MimicError(f"{path.name} is too large to show.")
        try:
            return path.read_bytes()
        except OSError as error:
            raise MimicError(f"{path.name} cannot be read: {error.strerror}.") from None
    where = f" in {picture.folders[0]}" if picture.folders else ""
    raise MimicError(f"{picture.written} was not found{where}. Keep the images beside the log or the session.")
