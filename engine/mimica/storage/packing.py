"""Compaction: turning what was stored as it came into fewer, smaller rows."""

from collections.abc import Iterable, Iterator

from mimica.data.events import Event
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import DIGEST, FollowPosition, PlayEvent, Receipt
from mimica.storage import codec

LOOSE = ("pair", "batch")
"""The types of row that are worth packing."""
PLAY_EVENTS_PER_ROW = 1024


class _ResumeEvents:
    """Merges each client's receipts, and keeps the latest position in each followed log."""

    def __init__(self) -> None:
        self._receipts: dict[str, tuple[int, bytearray]] = {}
        self._followed: dict[str, FollowPosition] = {}

    def add(self, event: Receipt | FollowPosition) -> None:
        if isinstance(event, FollowPosition):
            self._followed[event.path] = event
            return
        first, digests = self._receipts.setdefault(event.client, (event.first_seq, bytearray()))
        # A salvaged session may have lost the receipts in between.
        digests += bytes(max((event.first_seq - first) * DIGEST - len(digests), 0)) + event.digests

    def take(self) -> list[PlayEvent]:
        receipts, followed = self._receipts, self._followed
        self._receipts, self._followed = {}, {}
        return [*(Receipt(client, first, bytes(own)) for client, (first, own) in receipts.items()), *followed.values()]


def packed(events: Iterable[Event]) -> Iterator[codec.StoredRow]:
    """Encode events compactly. Pairs become columns, in the runs that `Recording` makes of them."""
    pairs: list[Pair] = []
    play_events: list[PlayEvent] = []
    resume = _ResumeEvents()
    for event in events:
        if isinstance(event, Pair):
            pairs.append(event)
        elif isinstance(event, Receipt | FollowPosition):
            resume.add(event)
        elif isinstance(event, PlayEvent):
            play_events.append(event)
        ends_run = not isinstance(event, Pair | PlayEvent)
        if pairs and (ends_run or len(pairs) == codec.CHUNK_PAIRS):
            yield codec.encode(PairTable.from_pairs(pairs))
            pairs = []
        if ends_run:
            # Kept beside their pairs, or a file that is cut short would keep the pairs and forget having had them.
            play_events += resume.take()
        # A step of the change log notes how many episodes were discarded before it.
        if play_events and (ends_run or len(play_events) == PLAY_EVENTS_PER_ROW):
            yield codec.encode_packed(play_events)
            play_events = []
        if ends_run:
            yield codec.encode(event)
    if pairs:
        yield codec.encode(PairTable.from_pairs(pairs))
    if play_events := play_events + resume.take():
        yield codec.encode_packed(play_events)
