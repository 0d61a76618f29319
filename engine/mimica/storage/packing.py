"""Turning what was stored as it came into fewer, smaller rows."""

from collections.abc import Iterable, Iterator

from mimica.data.events import Event
from mimica.data.pair_table import Pair, PairTable
from mimica.data.play_events import FollowPosition, PlayEvent, Receipt
from mimica.protocol.resends import DIGEST
from mimica.storage import codec

LOOSE = ("pair", "batch")
"""The types of row that are worth packing."""
ASIDES_TO_A_ROW = 1024


class _Books:
    """Receipts and places in logs, each merged into the one before."""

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
    """Pairs become columns, in the runs that `Recording` makes of them."""
    pairs: list[Pair] = []
    asides: list[PlayEvent] = []
    books = _Books()
    for event in events:
        if isinstance(event, Pair):
            pairs.append(event)
        elif isinstance(event, Receipt | FollowPosition):
            books.add(event)
        elif isinstance(event, PlayEvent):
            asides.append(event)
        ends_run = not isinstance(event, Pair | PlayEvent)
        if pairs and (ends_run or len(pairs) == codec.CHUNK_PAIRS):
            yield codec.encode(PairTable.from_pairs(pairs))
            pairs = []
        if ends_run:
            # Kept beside their pairs, or a file that is cut short would keep the pairs and forget having had them.
            asides += books.take()
        # A step of the ledger notes how many episodes were discarded before it.
        if asides and (ends_run or len(asides) == ASIDES_TO_A_ROW):
            yield codec.encode_packed(asides)
            asides = []
        if ends_run:
            yield codec.encode(event)
    if pairs:
        yield codec.encode(PairTable.from_pairs(pairs))
    if asides := asides + books.take():
        yield codec.encode_packed(asides)
