"""What games showed of themselves. A picture stays in the session file until it is asked for."""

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

IN_MEMORY = 16 * 2**20
PARKED = 100
_DECODER = msgspec.msgpack.Decoder(Scene)


_Shelved = bytes | tuple[int, int]
"""A scene's bytes, or their start and size in the shelf's file."""


class _Shelf:
    """Scenes past the first few megabytes go to a temporary file, or stay in memory if there is no room for one.

    It is only added to, so every copy of a history can share it.
    """

    def __init__(self) -> None:
        self._file: BinaryIO | None = None
        self._in_memory, self._lock = 0, threading.Lock()

    def put(self, data: bytes) -> _Shelved:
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

    def get(self, shelved: _Shelved) -> bytes:
        if isinstance(shelved, bytes):
            return shelved
        assert self._file
        with self._lock:
            self._file.seek(shelved[0])
            return self._file.read(shelved[1])


class Scenes:
    def __init__(self) -> None:
        self.bounds = math.inf, math.inf, -math.inf, -math.inf
        """The least x and y, then the greatest, of every entity so far."""
        self.kinds: dict[str, None] = {}
        """In the order that they were first seen."""
        self.read_image: Callable[[int], bytes] = lambda _: b""
        """Gives a stored picture by its id."""
        self._shelf = _Shelf()
        self._spans: list[_Shelved] = []
        self._moments: list[int] = []
        self._times: list[float] = []
        self._imports: list[tuple[int, int, int]] = []

    def copy(self) -> "Scenes":
        other = copy.copy(self)
        other.kinds, other._spans = dict(self.kinds), list(self._spans)
        other._moments, other._times = list(self._moments), list(self._times)
        other._imports = list(self._imports)
        return other

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, place: int) -> Scene:
        return self.with_image(self._unshelved(self._spans[place]))

    def __iter__(self) -> Iterator[Scene]:
        return map(self.__getitem__, range(len(self)))

    def _unshelved(self, shelved: _Shelved) -> Scene:
        return _DECODER.decode(zlib.decompress(self._shelf.get(shelved)))

    def as_stored(self) -> Iterator[Scene]:
        """Every scene, without reading any picture from the session file."""
        return map(self._unshelved, self._spans)

    def with_image(self, scene: Scene) -> Scene:
        """A picture that cannot be read is left out."""
        is_stored_apart = scene.picture and not scene.image
        return msgspec.structs.replace(scene, image=self.read_image(scene.picture)) if is_stored_apart else scene

    def add(self, scene: Scene) -> None:
        self._spans.append(self._shelf.put(zlib.compress(msgspec.msgpack.encode(scene), level=0 if scene.image else 1)))
        self._moments.append(scene.at + scene.asked)
        self._times.append(scene.t)
        if placed := [entity for entity in scene.entities if math.isfinite(entity.x + entity.y)]:
            near, (left, top, right, bottom) = _without_parked(placed), self.bounds
            xs, ys = [entity.x for entity in near], [entity.y for entity in near]
            self.bounds = min(left, *xs), min(top, *ys), max(right, *xs), max(bottom, *ys)
            self.kinds |= dict.fromkeys(entity.kind for entity in placed)

    def note_import(self, first: int, end: int) -> None:
        """These moments came from a log, and have no scenes but any of its own, which are added next."""
        self._imports.append((first, end, len(self)))

    def place_for(self, moment: int, t: float) -> int | None:
        """The scene for a pair or a decision, counted together. A frame's scene may come before or after."""
        after = bisect.bisect_right(self._moments, moment)
        before = max(after - 1, 0)
        is_same_frame = after < len(self) and self._times[before] < self._times[after] <= t
        place = after if is_same_frame else before
        for first, end, own in self._imports:
            if first <= moment < end:
                return max(place, own) if own < len(self) and self._moments[own] < end else None
        return place


def _without_parked(entities: list[Entity]) -> list[Entity]:
    """Games keep spare objects far off the map."""
    middle = statistics.median_low(e.x for e in entities), statistics.median_low(e.y for e in entities)
    gaps = [math.hypot(entity.x - middle[0], entity.y - middle[1]) for entity in entities]
    usual = statistics.median_low([gap for gap in gaps if gap] or [0])
    return [entity for entity, gap in zip(entities, gaps, strict=True) if gap <= PARKED * usual]
