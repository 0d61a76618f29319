"""What games showed of themselves. Past a few megabytes they are kept on disk, since each may be a picture."""

import bisect
import copy
import math
import statistics
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator

import msgspec

from mimica.core.play import Entity, Scene

IN_MEMORY = 16 * 2**20
PARKED = 100
_DECODER = msgspec.msgpack.Decoder(Scene)


class _Shelf:
    """Only added to, so every copy of a history can share it."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.SpooledTemporaryFile(IN_MEMORY), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, data: bytes) -> tuple[int, int]:
        with self._lock:
            return self._file.seek(0, 2), self._file.write(data)

    def get(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


class Scenes:
    def __init__(self) -> None:
        self.bounds = math.inf, math.inf, -math.inf, -math.inf
        """The least x and y, then the greatest, of every entity so far."""
        self.kinds: dict[str, None] = {}
        """In the order that they were first seen."""
        self._shelf = _Shelf()
        self._spans: list[tuple[int, int]] = []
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
        return _DECODER.decode(zlib.decompress(self._shelf.get(*self._spans[place])))

    def __iter__(self) -> Iterator[Scene]:
        return map(self.__getitem__, range(len(self)))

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
