"""Events as bytes. Any change to what is written here needs a new format version."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from mimica.data.events import Event, Record
from mimica.data.pair_table import PairTable
from mimica.data.schema import Column, Feature, Kind

CHUNK_PAIRS = 16384
"""Part of the format: single pairs are typed in runs of this many."""
COMMITS = "commits"
"""The type of a row that holds no event, but the times of the commits whose rows were rewritten."""

StoredRow = tuple[str, bytes, int]
"""An event's type, its body, and the body's CRC-32."""


class _StoredColumn(msgspec.Struct, omit_defaults=True):
    name: str
    kind: Kind
    data: bytes
    values: tuple[str, ...] = ()
    enumerated: bool = False
    other_kinds: tuple["_StoredColumn", ...] = msgspec.field(default=(), name="strays")
    as_sent: bool = False


class _StoredPairs(msgspec.Struct, omit_defaults=True, tag="pairs"):
    features: list[_StoredColumn]
    action: _StoredColumn
    t: _StoredColumn
    agent: _StoredColumn
    context: _StoredColumn
    marks: bytes
    keyed: bytes = b""
    character: _StoredColumn | None = None


class _Batch(msgspec.Struct, tag="batch"):
    events: list[Record | _StoredPairs]


class _Packed(msgspec.Struct, tag="packed"):
    batch: bytes


class _Commits(msgspec.Struct, tag=COMMITS):
    steps: bytes
    """The differences between the times' bit patterns, which are exact and compress well."""


_DECODER: msgspec.msgpack.Decoder[Any] = msgspec.msgpack.Decoder(Record | _StoredPairs | _Batch | _Packed | _Commits)


def encode(event: Event) -> StoredRow:
    return _encode_record(_storable(event))


def encode_batch(events: Sequence[Event]) -> StoredRow:
    """Encode a group commit as one row. A row for each event would fight the answering thread for Python's lock."""
    return _encode_record(_Batch(list(map(_storable, events))))


def encode_packed(events: Sequence[Event]) -> StoredRow:
    """Encode events as one compressed row."""
    return _encode_record(_Packed(zlib.compress(encode_batch(events)[1], level=1)))


def encode_commits(times: Iterable[float]) -> StoredRow:
    steps = np.diff(np.unique(np.fromiter(times, np.float64)).view(np.int64), prepend=0)
    return _encode_record(_Commits(zlib.compress(steps.astype("<i8").tobytes())))


def decode_commits(body: bytes) -> list[float]:
    steps = np.frombuffer(zlib.decompress(_DECODER.decode(body).steps), "<i8")
    times: list[float] = steps.cumsum().view(np.float64).tolist()
    return times


def _storable(event: Event) -> Record | _StoredPairs:
    return _pack(event) if isinstance(event, PairTable) else event


def _encode_record(record: msgspec.Struct) -> StoredRow:
    body = msgspec.msgpack.encode(record)
    return str(record.__struct_config__.tag), body, zlib.crc32(body)


def decode(body: Any, checksum: Any) -> list[Event] | None:
    """A row's events. None if the row is not sound."""
    if not isinstance(body, bytes) or zlib.crc32(body) != checksum:
        return None
    try:
        if isinstance(stored := _DECODER.decode(body), _Commits):
            return []
        stored = _DECODER.decode(zlib.decompress(stored.batch)) if isinstance(stored, _Packed) else stored
        records = stored.events if isinstance(stored, _Batch) else [stored]
        return [_unpack(record) if isinstance(record, _StoredPairs) else record for record in records]
    except (ValueError, zlib.error):
        return None


def _dtype(kind: Kind) -> str:
    return "<f8" if kind is Kind.NUMBER else "<i4"


def _pack(pairs: PairTable) -> _StoredPairs:
    def stored(column: Column) -> _StoredColumn:
        feature = column.feature
        data = zlib.compress(column.data.astype(_dtype(feature.kind)).tobytes(), level=1)
        other_kinds = tuple(map(stored, column.other_kinds))
        return _StoredColumn(
            feature.name, feature.kind, data, feature.values, feature.enumerated, other_kinds, column.as_sent
        )

    others = map(stored, (pairs.action, Column.of_numbers("t", pairs.t), pairs.agent, pairs.context))
    action, t, agent, context = others
    marks = zlib.compress(pairs.marks.tobytes())
    features, character = list(map(stored, pairs.columns)), stored(pairs.character) if pairs.character else None
    return _StoredPairs(features, action, t, agent, context, marks, pairs.keyed, character)


def _unpack(stored: _StoredPairs) -> PairTable:
    marks = np.frombuffer(zlib.decompress(stored.marks), np.uint8)

    def column(packed: _StoredColumn) -> Column:
        data = np.frombuffer(zlib.decompress(packed.data), _dtype(packed.kind))
        if len(data) != len(marks):
            raise ValueError("the columns differ in length")
        feature = Feature(packed.name, packed.kind, packed.values, packed.enumerated)
        return Column(feature, data, tuple(map(column, packed.other_kinds)), packed.as_sent)

    action, t, agent, context = map(column, (stored.action, stored.t, stored.agent, stored.context))
    features, character = tuple(map(column, stored.features)), column(stored.character) if stored.character else None
    return PairTable(features, action, t.data, agent, context, marks, stored.keyed, character=character)
