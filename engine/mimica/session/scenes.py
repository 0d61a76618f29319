"""What games showed of themselves. Past a few megabytes they are kept on disk, since each may be a picture."""

import bisect
import copy
import math
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator

import msgspec

from mimica.core.play import Scene

IN_MEMORY = 16 * 2**20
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

    def copy(self) -> "Scenes":
        other = copy.copy(self)
        other.kinds, other._spans = dict(self.kinds), list(self._spans)
        other._moments, other._times = list(self._moments), list(self._times)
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
            xs, ys, (left, top, right, bottom) = [e.x for e in placed], [e.y for e in placed], self.bounds
            self.bounds = min(left, *xs), min(top, *ys), max(right, *xs), max(bottom, *ys)
            self.kinds |= dict.fromkeys(entity.kind for entity in placed)

    def place_for(self, moment: int, t: float) -> int:
        """The scene for a pair or a decision, counted together. A frame's scene may come before or after."""
        after = bisect.bisect_right(self._moments, moment)
        before = max(after - 1, 0)
        is_same_frame = after < len(self) and self._times[before] < self._times[after] <= t
        return after if is_same_frame else before

    def moments_before(self, place: int) -> int:
        return self._moments[place]
