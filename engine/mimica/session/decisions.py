"""The answers that games were given. They are held compressed, since 200 companions make millions."""

import array
import bisect
import copy
import functools
import zlib
from collections.abc import Iterator

import msgspec

from mimica.data.play_events import DecisionRecord

BLOCK = 256
_DECODER = msgspec.msgpack.Decoder(list[DecisionRecord])


@functools.lru_cache(maxsize=8)
def _unpacked(block: bytes) -> list[DecisionRecord]:
    return _DECODER.decode(zlib.decompress(block))


class Decisions:
    """A list of decision records, indexed from 0. Their numbers rise too, but skip after a crash."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._first_numbers: list[int] = []
        self._latest: list[DecisionRecord] = []
        self.pairs_before = array.array("i")
        """Each one's `at`."""
        self.askers = array.array("i")
        """Each one's number in `asker_codes`."""
        self.asker_codes: dict[tuple[str | None, str], int] = {}
        """By agent and character."""
        self.latest_by_character: dict[str, int] = {}
        """The number of each one's latest decision."""

    def copy(self) -> "Decisions":
        other = Decisions()
        other.__dict__ = {name: copy.copy(value) for name, value in self.__dict__.items()}
        return other

    def __len__(self) -> int:
        return len(self._blocks) * BLOCK + len(self._latest)

    @property
    def last_number(self) -> int:
        """The number of the latest decision, or 0 if there are none."""
        return self[len(self) - 1].number if self else 0

    def add(self, decided: DecisionRecord) -> None:
        if not self._latest:
            self._first_numbers.append(decided.number)
        self._latest.append(decided)
        self.pairs_before.append(decided.at)
        self.askers.append(self.asker_codes.setdefault((decided.agent, decided.character), len(self.asker_codes)))
        self.latest_by_character[decided.character] = decided.number
        if len(self._latest) == BLOCK:
            self._blocks.append(zlib.compress(msgspec.msgpack.encode(self._latest), level=1))
            self._latest = []

    def _block(self, index: int) -> list[DecisionRecord]:
        return _unpacked(self._blocks[index]) if index < len(self._blocks) else self._latest

    def __getitem__(self, place: int) -> DecisionRecord:
        return self._block(place // BLOCK)[place % BLOCK]

    def since(self, place: int = 0) -> Iterator[DecisionRecord]:
        for index in range(place // BLOCK, len(self._first_numbers)):
            yield from self._block(index)[max(place - index * BLOCK, 0) :]

    def place_of(self, number: int) -> int | None:
        if (index := bisect.bisect_right(self._first_numbers, number) - 1) < 0:
            return None
        block = self._block(index)
        within = bisect.bisect_left(block, number, key=lambda decided: decided.number)
        return index * BLOCK + within if within < len(block) and block[within].number == number else None

    def numbered(self, number: int) -> DecisionRecord | None:
        place = self.place_of(number)
        return None if place is None else self[place]
