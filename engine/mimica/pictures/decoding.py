"""Videos and images as pixels. PyAV is imported only when one is read, since that takes a while."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mimica.data.events import VideoFile
from mimica.data.wording import clock
from mimica.util.errors import MimicError, Progress, silent

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

Pixels = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""

MOST_PIXELS = 2**26
SAME_TIME = 0.001
"""Logs and some video formats round times to the millisecond, so a frame counts as begun this much before its time."""
USUAL_RATE = 30.0
_CONTAINERS = {
    # Only formats that hold their own frames. A playlist would have FFmpeg open whatever files and addresses it lists.
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,ivf",
    "protocol_whitelist": "none",
}
_IMAGE_CODECS = {
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "mjpeg",
    b"BM": "bmp",
    b"GIF8": "gif",
    b"RIFF": "webp",
    b"II*\x00": "tiff",
    b"MM\x00*": "tiff",
}


class Frame(NamedTuple):
    """A decoded picture. A video's is on show from `start` until `end`, in seconds from its first frame."""

    pixels: Pixels
    start: float = 0.0
    end: float = 0.0


class Video:
    """An open video file. It goes on from the last frame that it gave, so playing forwards needs no seeking."""

    def __init__(self, path: Path) -> None:
        import av

        self.path, self._opened = path, contextlib.ExitStack()
        if not path.is_file():
            raise MimicError(f"There is no video at {path}.")
        try:
            file = self._opened.enter_context(path.open("rb"))
            self._container: InputContainer = av.open(file, "r", options=_CONTAINERS, metadata_errors="ignore")
            self._opened.enter_context(self._container)
            streams = [s for s in self._container.streams.video if not s.disposition & s.disposition.attached_pic]
            if not streams:
                raise MimicError(f"{path.name} has no moving picture in it. Choose a video of the game.")
            self._stream = streams[0]
            self._stream.thread_type = "AUTO"
            self._tick = float(self._stream.time_base or 1)
            self.rate = float(self._stream.average_rate or self._stream.guessed_rate or USUAL_RATE)
            self._origin, self._longest_run_up = 0.0, 0.0
            self._frames = self._decoded()
            self._current, self._next = next(self._frames, None), next(self._frames, None)
            if self._current is None:
                raise ValueError("it has no frame")
            self._origin = self._time(self._current)
        except (av.FFmpegError, OSError, ValueError, MimicError) as error:
            self.close()
            if isinstance(error, MimicError):
                raise
            if isinstance(error, PermissionError):
                raise MimicError(f"{path.name} cannot be read: {error.strerror}.") from None
            raise MimicError(
                f"{path.name} cannot be played: it is cut off or damaged, or is not a video. Copy it again, or save "
                "it as an MP4 file."
            ) from None

    def close(self) -> None:
        self._opened.close()

    def _time(self, frame: "VideoFrame") -> float:
        return (frame.pts or 0) * self._tick - self._origin

    def _decoded(self) -> Iterator["VideoFrame"]:
        """The frames from the next key frame on, in the order that they are shown, less any that are damaged."""
        import av

        has_begun, latest = False, -math.inf
        with contextlib.suppress(av.FFmpegError, OSError):
            for packet in self._container.demux(self._stream):
                if not (has_begun := has_begun or packet.is_keyframe):
                    continue
                with contextlib.suppress(av.InvalidDataError):
                    for frame in packet.decode():
                        # AVI stores no times of showing. Its frames come in order, a frame's length apart.
                        if frame.pts is None or self._container.format.name == "avi":
                            step = max(round(1 / self.rate / self._tick), 1)
                            frame.pts = int(max(latest + step, 0)) if frame.dts is None else frame.dts
                        latest = frame.pts
                        yield frame

    def _rewind_to(self, seconds: float) -> None:
        """Go to a key frame at or before a time. Some formats land late, and are then asked for an earlier time."""
        import av

        margin = 0.0
        while True:
            with contextlib.suppress(av.FFmpegError, OSError):
                self._container.seek(int((seconds - margin + self._origin) / self._tick), stream=self._stream)
            self._frames = self._decoded()
            self._current, self._next = next(self._frames, None), next(self._frames, None)
            if (self._current and self._time(self._current) <= seconds) or margin > seconds + 1:
                break
            margin = 2 * margin or 0.5
        if self._current:
            self._longest_run_up = max(self._longest_run_up, min(seconds - self._time(self._current), 10))

    def frame_at(self, seconds: float, side: int, progress: Progress = silent) -> Frame:
        """The frame that is on show at a time, upright, and no more than `side` pixels wide or tall."""
        wanted = seconds + SAME_TIME
        # Decoding on is quicker than seeking, for about half the distance between two key frames.
        reach = max(self._longest_run_up / 2, 1)
        if not (
            self._current and self._time(self._current) <= wanted <= self._time(self._next or self._current) + reach
        ):
            self._rewind_to(wanted)
        while self._next and self._time(self._next) <= wanted:
            progress("Reading the video", 0)
            self._current, self._next = self._next, next(self._frames, None)
        if (frame := self._current) and (start := self._time(frame)) <= wanted:
            end = self._time(self._next) if self._next else start + (frame.duration * self._tick or 1 / self.rate)
            if seconds <= end + SAME_TIME:
                return Frame(_pixels(frame, side, float(self._stream.sample_aspect_ratio or 1)), start, end)
        raise MimicError(f"{self.path.name} is cut off or damaged at {clock(seconds)}. Copy it again.")

    def describe(self) -> VideoFile:
        """Its length is that of the frames which are there, since a recorder that crashed states none, or too much."""
        import av

        stream, whole = self._stream, self._container.duration
        stated = stream.duration * self._tick if stream.duration else (whole or 0) / av.time_base - self._origin
        # An AVI file's packets are numbered from 0, and come before their frames.
        first = 0 if self._container.format.name == "avi" else self._origin
        for begin in (max(stated - 1, 0), 0):
            self._rewind_to(begin)
            end = max((self._time(each) + 1 / self.rate for each in (self._current, self._next) if each), default=0)
            with contextlib.suppress(av.FFmpegError, OSError):
                for packet in self._container.demux(stream):
                    if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                        length = (packet.duration or 0) * self._tick or 1 / self.rate
                        end = max(end, ticks * self._tick - first + length)
            if end:
                break
        self._current = None
        return VideoFile(str(self.path.resolve()), self.path.stat().st_size, end, self.rate, end < stated - 2)


def decode_image(data: bytes, side: int, name: str) -> Frame:
    """An image, upright, and no more than `side` pixels wide or tall. Only its first bytes say what format it is."""
    import av

    if codec := next((codec for start, codec in _IMAGE_CODECS.items() if data.startswith(start)), None):
        decoder = av.CodecContext.create(codec, "r")
        assert isinstance(decoder, av.VideoCodecContext)
        decoder.options, decoder.thread_count = {"max_pixels": str(MOST_PIXELS)}, 1
        with contextlib.suppress(av.FFmpegError):
            for frame in decoder.decode(av.Packet(data)) or decoder.decode(None):
                return Frame(_pixels(frame, side))
    raise MimicError(f"{name} cannot be shown: it is damaged, or is not a PNG, JPEG, BMP, GIF, WebP or TIFF image.")


def as_jpeg(pixels: Pixels) -> bytes:
    import av

    encoder = av.CodecContext.create("mjpeg", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width, encoder.pix_fmt = pixels.shape[0], pixels.shape[1], "yuvj444p"
    encoder.qmin = encoder.qmax = 3
    frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


def _pixels(frame: "VideoFrame", side: int, pixel_shape: float = 1) -> Pixels:
    width, height = frame.width * pixel_shape, frame.height
    scale = min(side / max(width, height), 1)
    scaled = frame.reformat(max(round(width * scale), 1), max(round(height * scale), 1), "rgb24", interpolation="AREA")
    return np.ascontiguousarray(np.rot90(scaled.to_ndarray(), round(frame.rotation / 90)), np.uint8)
