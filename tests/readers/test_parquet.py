import datetime
import json
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mimica import Session
from mimica.readers import TooLarge, limits, read_log
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved, skipped_in


def parquet_bytes(table, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


@pytest.fixture
def read(tmp_path):
    return lambda table, **options: read_log(saved(tmp_path, "log", parquet_bytes(table, **options)))


@pytest.mark.parametrize(
    ("kind", "cell", "features"),
    [
        (pa.uint8(), 3, {"a": 3}),
        (pa.float32(), 0.1, {"a": 0.1}),
        (pa.float16(), 0.5, {"a": 0.5}),
        (pa.decimal128(5, 2), Decimal("0.30"), {"a": 0.3}),
        (pa.bool_(), True, {"a": True}),
        (pa.null(), None, {"a": None}),
        (pa.large_string(), "Forêt", {"a": "Forêt"}),
        (pa.string_view(), "gate", {"a": "gate"}),
        (pa.string(), "TRUE", {"a": True}),
        (pa.string(), "(1, 2)", {"a.x": 1, "a.y": 2}),
        (pa.binary(), b"gate", {"a": "gate"}),
        (pa.uuid(), uuid.UUID(int=1).bytes, {"a": str(uuid.UUID(int=1))}),
        (pa.dictionary(pa.int8(), pa.string()), "gate", {"a": "gate"}),
        (pa.timestamp("ns", "UTC"), 1_500_000_000, {"a": 1.5}),
        (pa.duration("ms"), 250, {"a": 0.25}),
        (pa.date32(), datetime.date(1970, 1, 2), {"a": 86_400}),
        (pa.time32("ms"), 500, {"a": 0.5}),
        (pa.list_(pa.float32(), 2), [1, 2], {"a.x": 1, "a.y": 2}),
        (pa.list_(pa.int8()), [*range(5)], {f"a.{n}": n for n in range(5)}),
        (pa.list_(pa.struct({"hp": pa.int8()})), [{"hp": 1}, {"hp": 2}], {"a.0.hp": 1, "a.1.hp": 2}),
        (pa.struct({"gun": pa.struct({"ammo": pa.int8()})}), {"gun": {"ammo": 3}}, {"a.gun.ammo": 3}),
        (pa.map_(pa.string(), pa.int8()), {"wood": 3}, {"a.wood": 3}),
    ],
    ids=lambda value: str(value) if isinstance(value, pa.DataType) else "",
)
def test_each_type_and_its_null(read, kind, cell, features):
    log = read(pa.table({"a": pa.array([cell, None, cell], kind), "action": [1, 2, 1]}), row_group_size=2)
    assert pairs_of(log) == [(features, "1"), (dict.fromkeys(features), "2"), (features, "1")]
    assert log.warnings == ()


def test_a_column_that_cannot_be_used_is_left_out(read):
    log = read(pa.table({"hp": [1, 2], "odd": [b"\xff", b"\x89"], "action": ["Run", None]}))
    assert (pairs_of(log), skipped_in(log)) == ([({"hp": 1}, "Run")], {2: "it has no action"})
    assert "“odd” was left out" in log.warnings[0] and "raw bytes" in log.warnings[0]


def test_a_list_whose_length_varies_has_its_items_and_its_length(read):
    log = read(pa.table({"d": [[7], [1, 2], []], "action": ["A", "B", "C"]}))
    assert [state for state, _ in pairs_of(log)] == [
        {"d.0": 7, "d.1": None, "d.length": 1},
        {"d.0": 1, "d.1": 2, "d.length": 2},
        {"d.0": None, "d.1": None, "d.length": 0},
    ]


def test_pairs_read_as_in_json_lines(read, tmp_path):
    fields = {"agent": 2**60 + 1, "context": "siege", "role": "companion", "starts_episode": True}
    records = [{"state": {"hp": n, "at": [n, 0.5]}, "action": [n, 2], "t": n / 2, **fields} for n in range(3)]
    log = read(pa.Table.from_pylist(records))
    lines = read_log(saved(tmp_path, "log.jsonl", "\n".join(map(json.dumps, records))))
    assert (pairs_of(log), log.warnings) == (pairs_of(lines), ())
    assert log.pairs.agent.seen == lines.pairs.agent.seen
    assert (log.pairs.t.tolist(), log.pairs.marks.tolist()) == (lines.pairs.t.tolist(), lines.pairs.marks.tolist())


def test_an_index_saved_by_pandas_is_never_the_action(read):
    table = pa.table({"hp": [5], "move": ["Run"], "tick": [7], "__index_level_1__": [0]})
    index = json.dumps({"index_columns": ["tick", "__index_level_1__"]})
    assert pairs_of(read(table.replace_schema_metadata({"pandas": index}))) == [({"tick": 7, "hp": 5}, "Run")]


def test_a_damaged_row_group_costs_only_itself(tmp_path):
    table = pa.table({"hp": range(6), "action": ["Run"] * 6})
    content = bytearray(parquet_bytes(table, row_group_size=2, write_page_checksum=True))
    content[pq.read_metadata(pa.BufferReader(content)).row_group(1).column(0).data_page_offset - 1] ^= 1
    log = read_log(saved(tmp_path, "log.parquet", bytes(content)))
    assert log.lines.tolist() == [1, 2, 5, 6]
    assert "rows 3 to 4" in skipped_in(log)[3]
    (session := Session()).import_log(tmp_path / "log.parquet")
    assert session.summary().skipped_count == 2


def test_each_number_in_a_list_counts_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 50)
    with pytest.raises(TooLarge, match="2 rows of 31"):
        read(pa.table({"rays": [[0] * 30] * 2, "action": [1, 2]}))


def test_files_with_nothing_to_read(read, tmp_path):
    table = pa.table({"hp": [1], "at": [[1, 2]], "action": ["Run"]})
    with pytest.raises(MimicError, match="no rows"):
        read(table[:0])
    with pytest.raises(MimicError, match="cut off"):
        read_log(saved(tmp_path, "log.parquet", parquet_bytes(table)[:-9]))
