"""Gzip, limits and samples, and what cutting or corrupting any format may do."""

import gzip
import json
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from mimica.data.pair_table import Mark
from mimica.readers import TooLarge, is_log_name, limits, read_log, read_table, source
from mimica.util.errors import MimicError
from tests.readers.test_files import assert_pairs_or_a_refusal, pairs_of, saved
from tests.readers.test_parquet import parquet_bytes
from tests.readers.test_recordings import demo, new_record, old_record

ARFF = "@relation run\n@attribute n real\n@attribute hp real\n@attribute action {0,1,2}\n@data\n"


def gzipped(content):
    return gzip.compress(content, mtime=0)


def records(rows):
    return [{"n": n, "hp": 0.5, "action": n % 3} for n in range(rows)]


def table_rows(rows):
    return "".join(f"{n},0.5,{n % 3}\n" for n in range(rows))


def unity_steps(rows):
    return [([n, 0.5], (n - 1) % 3, n == rows) for n in range(rows + 1)]


MAKERS = {
    "log.csv": lambda rows: f"n,hp,action\n{table_rows(rows)}".encode(),
    "wide.csv": lambda rows: f"Run\nn,hp,action\n{table_rows(rows)}".replace("\n", "\r\n").encode("utf-16"),
    "log.arff": lambda rows: (ARFF + table_rows(rows)).encode(),
    "log.jsonl": lambda rows: "".join(json.dumps(record) + "\n" for record in records(rows)).encode(),
    "log.parquet": lambda rows: parquet_bytes(pa.Table.from_pylist(records(rows)), row_group_size=700),
    "log.json": lambda rows: json.dumps(records(rows)).encode(),
    "wrapped.json": lambda rows: json.dumps({"steps": records(rows)}, indent=1).encode(),
    "godot.json": lambda rows: json.dumps([[[[n, 0.5] for n in range(rows + 1)], [[1]] * rows]]).encode(),
    "new.demo": lambda rows: demo(new_record, unity_steps(rows)),
    "old.demo": lambda rows: demo(old_record, unity_steps(rows)),
}
FIRST_LINES = {"log.csv": 2, "wide.csv": 3, "log.arff": 6, "log.jsonl": 1, "log.parquet": 1}
"""Of the formats that are sampled without being read whole."""
every_format = pytest.mark.parametrize("name", MAKERS)


@every_format
@pytest.mark.parametrize("other_name", ["log.gz", "log.json", "log.arff", "log.demo", "log.parquet"])
def test_content_decides_the_format_gzipped_or_not(tmp_path, name, other_name):
    content = MAKERS[name](9)
    expected = pairs_of(read_log(saved(tmp_path, name, content)))
    for stored in (content, gzip.compress(content[:50]) + gzip.compress(content[50:])):
        log = read_log(saved(tmp_path, other_name, stored))
        assert (pairs_of(log), log.data) == (expected, content)


def test_a_cut_off_archive_keeps_whole_rows_only(tmp_path):
    packed = gzip.compress(b"hp,action\n1,100\n2,200\n3,300\n", compresslevel=0)
    log = read_log(saved(tmp_path, "log.csv.gz", packed[:-10]))
    assert (log.pairs.actions, [entry.line for entry in log.skipped]) == (("100", "200"), [4])
    assert "cut off" in log.warnings[0]


def test_an_archive_that_fails_its_checksum(tmp_path):
    packed = gzip.compress(b"hp,action\n1,100\n", compresslevel=0).replace(b"100", b"900")
    assert "wrong values" in read_log(saved(tmp_path, "log.csv.gz", packed)).warnings[0]


def test_a_bomb_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    path = saved(tmp_path, "log.csv.gz", gzip.compress(b"1,2\n" * 1_000_000) * 5_000)
    with pytest.raises(TooLarge, match="more than 2 MB"):
        read_table(path)


def test_names_of_logs():
    assert all(is_log_name(Path(name)) for name in ("a.CSV", "a.b.jsonl.gz", "a.parquet", "a.demo"))
    assert not any(is_log_name(Path(name)) for name in ("a.gz", "a.tar.gz", "a.demo.meta", "a.mimic", "csv"))


@every_format
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 200), ("MAX_VALUES", 390), ("MAX_BYTES", 2000)])
def test_past_a_limit_the_offered_sample_fits(tmp_path, monkeypatch, name, limit, value):
    monkeypatch.setattr(limits, limit, value)
    path = saved(tmp_path, name, MAKERS[name](400))
    with pytest.raises(TooLarge, match=rf"{name} .* the limit is .* --sample") as refusal:
        read_table(path)
    assert refusal.value.can_sample == (name in FIRST_LINES)
    if refusal.value.can_sample:
        assert len(read_table(path, sample=refusal.value.sample).lines) == refusal.value.sample


@every_format
@pytest.mark.parametrize("pack", [bytes, gzipped])
def test_a_sample_is_even_runs_with_their_true_numbers(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(source, "PIECE", 1001)
    path = saved(tmp_path, name, pack(MAKERS[name](3000)))
    whole, sample = read_table(path), read_table(path, sample=1000)
    rows = sample.pairs.columns[0].data.astype(int)
    assert (len(rows), rows[0], rows[-1], sample.skipped) == (1000, 0, 2999, [])
    assert sample.sampled_runs == [0, *np.flatnonzero(np.diff(rows) != 1) + 1] == list(range(0, 1000, 20))
    assert set(np.diff(rows[::20])) <= {60, 61}
    assert sample.lines.tolist() == whole.lines[rows].tolist()
    assert any("sample" in warning and "3,000" in warning for warning in sample.warnings)
    assert sample.written(sample.pairs.columns[0]).value(999) == "2999"


@every_format
def test_a_sample_is_known_by_its_file_and_size(tmp_path, name):
    def data(rows, sample):
        return read_table(saved(tmp_path, name, MAKERS[name](rows)), sample=sample).data

    assert data(99, 40) == data(99, 40) != data(98, 40)
    assert data(99, 40) != data(99, 41)
    assert data(99, 99) == MAKERS[name](99)


def test_a_sample_does_not_hold_the_file(tmp_path):
    path = saved(tmp_path, "log.csv", "note,action\n" + f"{'x' * 500},Wait\n" * 120_000)
    tracemalloc.start()
    try:
        read_table(path, sample=100)
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_a_sample_heeds_a_header_between_its_runs(tmp_path):
    text = "hp,gold,action\n" + "1,2,Wait\n" * 100 + "gold,hp,action\n" + "2,1,Wait\n" * 99 + "2,oops,Wait\n"
    table = read_table(saved(tmp_path, "log.csv", text), sample=40)
    assert set(table.pairs.by_name["gold"].data) == {2}
    assert "line 202 has “oops”" in table.column_warnings["hp"]


def test_a_sample_heeds_a_discard_between_its_runs(tmp_path):
    episode = '{"state": {"hp": 1}, "action": "Wait"}\n' * 100
    path = saved(tmp_path, "log.jsonl", episode + '{"type":"episode","discard":true}\n' + episode)
    assert read_table(path, sample=40).pairs.marked(Mark.MUTED).tolist() == [True] * 20 + [False] * 20


def test_a_sample_of_nothing_is_refused(tmp_path):
    with pytest.raises(MimicError, match="at least one row"):
        read_table(saved(tmp_path, "log.csv", MAKERS["log.csv"](9)), sample=0)


def damaged(content, rng):
    if rng.random() < 0.3:
        return content[: rng.randrange(len(content))] + bytes(rng.choice([0, 0, 64]))
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start, new = rng.randrange(len(content)), rng.choice([rng.randbytes(1), rng.randbytes(3), *SYNTAX])
        content[start : start + rng.choice([len(new), len(new), 0, 9])] = new
    return bytes(content)


SYNTAX = [*(bytes([byte]) for byte in b'"{}[],:\n\\\xff\x7f'), b"", b"null", b"1e999", b"9" * 400, b"\\ud800", bytes(8)]


@every_format
@pytest.mark.parametrize("pack", [bytes, gzipped])
def test_a_damaged_file_gives_pairs_or_a_refusal(tmp_path, name, pack, rounds=60):
    rng, content = random.Random(name), pack(MAKERS[name](6))
    for _ in range(rounds):
        path = saved(tmp_path, name, damaged(content, rng))
        assert_pairs_or_a_refusal(path)
        assert_pairs_or_a_refusal(path, sample=3)
