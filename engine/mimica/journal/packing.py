"""Turning what was stored as it came into fewer, smaller rows."""

from collections.abc import Iterable, Iterator

from mimica.core.cases import Cases, Pair
from mimica.core.events import Event
from mimica.core.play import Aside, Followed, Receipt
from mimica.journal import codec

LOOSE = ("pair", "batch")
"""The types of row that are worth packing."""
ASIDES_TO_A_ROW = 1024


def packed(events: Iterable[Event]) -> Iterator[codec.StoredRow]:
    """Pairs become columns, in the runs that `Recording` makes of them."""
    pairs: list[Pair] = []
    asides: list[Aside] = []
    receipts: dict[str, tuple[int, bytearray]] = {}
    followed: dict[str, Followed] = {}
    for event in events:
        if isinstance(event, Pair):
            pairs.append(event)
        elif isinstance(event, Receipt):
            receipts.setdefault(event.client, (event.first_seq, bytearray()))[1].extend(event.digests)
        elif isinstance(event, Followed):
            followed[event.path] = event
        elif isinstance(event, Aside):
            asides.append(event)
        ends_run = not isinstance(event, Pair | Aside)
        if pairs and (ends_run or len(pairs) == codec.CHUNK_PAIRS):
            yield codec.encode(Cases.from_pairs(pairs))
            pairs = []
        # A step of the ledger notes how many episodes were discarded before it.
        if asides and (ends_run or len(asides) == ASIDES_TO_A_ROW):
            yield codec.encode_packed(asides)
            asides = []
        if ends_run:
            yield codec.encode(event)
    if pairs:
        yield codec.encode(Cases.from_pairs(pairs))
    asides += [Receipt(client, first, bytes(digests)) for client, (first, digests) in receipts.items()]
    if asides := [*asides, *followed.values()]:
        yield codec.encode_packed(asides)
