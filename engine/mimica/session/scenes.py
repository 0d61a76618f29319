"""The scenes that games sent: entities and pictures. A picture stays in the session file until it is asked for."""

import bisect
import contextlib
import copy
import math
import statistics
import tempfile
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

import msgspec

from mimica.data.play_events import Entity, Scene
from mimica.data.schema import Ints

IN_MEMORY = 16 * 2**20
OUTLIER_FACTOR = 100
"""An entity this many times as far from the middle as is usual does not count towards the bounds."""
_DECODER = msgspec.msgpack.Decoder(Scene)


_Spooled = bytes | tuple[int, int]
"""A scene's bytes, or their start and size in the spool's file."""


class _Spool:
    """Holds encoded scenes: the first few megabytes in memory, and the rest in a temporary file if there is room.

    It is only added to, so every copy of a history can share it.
    """

    def __init__(self) -> None:
        self._file: BinaryIO | None = None
        self._in_memory, self._lock = 0, threading.Lock()

    def put(self, data: bytes) -> _Spooled:
        with self._lock:
            if self._in_memory + len(data) > IN_MEMORY:
                with contextlib.suppress(OSError):
                    if self._file is None:
                        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                        weakref.finalize(self, self._file.close)
                    start = self._file.seek(0, 2)
                    if self._file.write(data) == len(data):
                        return start, len(data)
            self._in_memory += len(data)
            return data

    def get(self, spooled: _Spooled) -> bytes:
        if isinstance(spooled, bytes):
            return spooled
        assert self._file
        with self._lock:
            self._file.seek(spooled[0])
            return self._file.read(spooled[1])


class Scenes:
    """A session's scenes in order, to be looked up by moment."""

    def __init__(self) -> None:
        self.bounds = math.inf, math.inf, -math.inf, -math.inf
        """The least x and y, then the greatest, of every entity so far."""
        self.kinds: dict[str, None] = {}
        """The kinds of entity, in the order that they were first seen."""
        self.read_image: Callable[[int], bytes] = lambda _: b""
        """Gives a stored picture by its id."""
        self._spool = _Spool()
        self._entries: list[_Spooled] = []
        self._moments: list[int] = []
        self._times: list[float] = []
        self._pictured = bytearray()
        """For each scene, whether it has a picture."""
        self.has_pictures = False
        self._imports: list[tuple[int, int, int]] = []
        self._own: Ints | None = None

    def copy(self) -> "Scenes":
        other = copy.copy(self)
        other.kinds, other._entries = dict(self.kinds), list(self._entries)
        other._moments, other._times = list(self._moments), list(self._times)
        other._imports, other._pictured = list(self._imports), bytearray(self._pictured)
        return other

    def among(self, moments: Ints) -> "Scenes":
        """The same scenes, for a timeline that has only these moments."""
        other = copy.copy(self)
        other._own = moments
        return other

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, place: int) -> Scene:
        return self.with_image(self.without_image(place))

    def without_image(self, place: int) -> Scene:
        """A scene, without reading its picture from the session file."""
        scene = self._load(self._entries[place])
        if self._own is None:
            return scene
        return msgspec.structs.replace(scene, at=int(self._own.searchsorted(scene.at + scene.asked)), asked=0)

    def __iter__(self) -> Iterator[Scene]:
        return map(self.__getitem__, range(len(self)))

    def time_of(self, place: int) -> float:
        return self._times[place]

    def has_picture(self, place: int) -> bool:
        return bool(self._pictured[place])

    def image_of(self, place: int) -> bytes:
        return self[place].image

    def _load(self, spooled: _Spooled) -> Scene:
        return _DECODER.decode(zlib.decompress(self._spool.get(spooled)))

    def as_stored(self) -> Iterator[Scene]:
        """Every scene, without reading any picture from the session file."""
        return map(self._load, self._entries)

    def with_image(self, scene: Scene) -> Scene:
        """The scene with its stored picture read in, unless that cannot be read."""
        is_stored_apart = scene.picture and not scene.image
        return msgspec.structs.replace(scene, image=self.read_image(scene.picture)) if is_stored_apart else scene

    def add(self, scene: Scene) -> None:
        self._entries.append(
            self._spool.put(zlib.compress(msgspec.msgpack.encode(scene), level=0 if scene.image else 1))
        )
        self._moments.append(scene.at + scene.asked)
        self._times.append(scene.t)
        self._pictured.append(has_picture := bool(scene.image or scene.picture))
        self.has_pictures |= has_picture
        if placed := [entity for entity in scene.entities if math.isfinite(entity.x + entity.y)]:
            near, (left, top, right, bottom) = _without_outliers(placed), self.bounds
            xs, ys = [entity.x for entity in near], [entity.y for entity in near]
            self.bounds = min(left, *xs), min(top, *ys), max(right, *xs), max(bottom, *ys)
            self.kinds |= dict.fromkeys(entity.kind for entity in placed)

    def note_import(self, first: int, end: int) -> None:
        """Note that these moments came from a log, and have no scenes but any of its own, which are added next."""
        self._imports.append((first, end, len(self)))

    def place_for(self, moment: int, t: float) -> int | None:
        """The scene for a pair or a decision, counted together. A frame's scene may come before or after."""
        moment = moment if self._own is None else int(self._own[moment])
        after = bisect.bisect_right(self._moments, moment)
        before = max(after - 1, 0)
        is_same_frame = after < len(self) and self._times[before] < self._times[after] <= t
        place = after if is_same_frame else before
        for first, end, own in self._imports:
            if first <= moment < end:
                return max(place, own) if own < len(self) and self._moments[own] < end else None
        return place


def _without_outliers(entities: list[Entity]) -> list[Entity]:
    """Drop the entities that are far from the rest. Games keep spare objects far off the map."""
    middle = statistics.median_low(e.x for e in entities), statistics.median_low(e.y for e in entities)
    gaps = [math.hypot(entity.x - middle[0], entity.y - middle[1]) for entity in entities]
    usual = statistics.median_low([gap for gap in gaps if gap] or [0])
    return [entity for entity, gap in zip(entities, gaps, strict=True) if gap <= OUTLIER_FACTOR * usual]
