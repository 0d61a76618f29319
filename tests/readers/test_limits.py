"""A log that is past a limit is refused before it is held, whatever its format."""

import gzip
import json

import pyarrow as pa
import pytest

from mimica.readers import TooLarge, cells, limits, read_log, read_table, source
from mimica.util.errors import MimicError
from tests.readers.test_files import saved
from tests.readers.test_parquet import parquet_bytes
from tests.readers.test_recordings import demo

MEGABYTES = 150
ARFF = b"@relation r\n@attribute a numeric\n@attribute b numeric\n@data\n"
NAMES = [f"c{place}" for place in range(20_000)]


def bomb(start, repeated):
    return gzip.compress(start) + gzip.compress(repeated * (10**6 // len(repeated))) * MEGABYTES


BOMBS = {
    "one-line.csv": (b"a,action\n", b"x", "line 2: the line is longer than 16 MB"),
    "one-line.jsonl": (b'{"a": 1, "action": 1}\n{"a": [', b"1,", "line 2: the line is longer than 16 MB"),
    "one-line.arff": (ARFF, b"1,", "line 5: the line is longer than 16 MB"),
    "commas.csv": (b"", b"10,", "more than 16,384 columns"),
    "attributes.arff": (b"@relation r\n", b"@attribute a numeric\n", "more than 16,384 columns"),
    "zeros.csv": (b"", b"\0", "is empty"),
    "blank.csv": (b"", b" \n", "is empty"),
    "rows.csv": (b"a,action\n", b"1,Wait and see for now\n", "more than 5,000,000 rows"),
    "rows.jsonl": (b"", b'{"a":1,"action":1}\n', "more than 5,000,000 rows"),
    "rows.json": (b"[", b'{"a":1,"action":1},', "more than 5,000,000 rows"),
    "wrapped.json": (b'{"steps": [', b'{"a":1,"action":1},', "more than 5,000,000 rows"),
    "godot.json": (b"[[[", b"[1, 2, 3],", "more than 5,000,000 rows"),
    "steps.demo": (demo(promised=5_000_001), b"\0", "5,000,001 rows"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_archive_that_unpacks_past_a_limit_is_refused_without_being_held(tmp_path, monkeypatch, name):
    start, repeated, cause = BOMBS[name]
    path = saved(tmp_path, f"{name}.gz", bomb(start, repeated))
    monkeypatch.delattr(source.Source, "whole")
    with pytest.raises(MimicError, match=cause):
        read_table(path)


def test_zeros_at_the_end_of_a_log_are_no_long_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE", 2**21)
    path = saved(tmp_path, "log.csv", b"hp,action\n" + b"1,Run\n" * 99 + bytes(2**23))
    assert len(read_log(path).pairs) == 99 and read_table(path, sample=40).lines[-1] == 100


WIDE = {
    "log.csv": lambda names: f"{','.join(names)}\n{'1,' * (len(names) - 1)}1\n",
    "log.arff": lambda names: "".join(f"@attribute {name} real\n" for name in names) + "@data\n{0 1}\n",
    "log.parquet": lambda names: parquet_bytes(pa.table({name: [1] for name in names}), write_statistics=False),
}


@pytest.mark.parametrize("name", WIDE)
@pytest.mark.parametrize(("most", "may_ignore"), [(4400, True), (limits.MAX_COLUMNS, False)])
def test_too_many_columns_are_refused_before_a_row_is_read(tmp_path, monkeypatch, name, most, may_ignore):
    path = saved(tmp_path, name, WIDE[name](NAMES[:4500]))
    monkeypatch.setattr(limits, "MAX_COLUMNS", most)
    monkeypatch.delattr(cells.TableBuilder, "__init__")
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.iter_batches")
    with pytest.raises(MimicError, match=r"columns, .* limit"):
        read_table(path, may_ignore=may_ignore)


def test_an_action_of_too_many_parts_is_refused(tmp_path):
    for content in ({"state": {"hp": 1}, "action": [1] * len(NAMES)}, [[[[1]], [[1] * len(NAMES)]]]):
        with pytest.raises(MimicError, match=r"more than (16,384 columns|1,024 differently named parts)"):
            read_log(saved(tmp_path, "log.json", json.dumps(content)))


def test_text_that_parquet_stores_once_counts_for_every_row(tmp_path):
    notes = pa.DictionaryArray.from_arrays(pa.repeat(0, 20_000), ["x" * 100_000])
    path = saved(tmp_path, "log.parquet", parquet_bytes(pa.table({"note": notes, "action": pa.repeat(1, 20_000)})))
    with pytest.raises(TooLarge, match="the limit is 1,000 MB"):
        read_table(path)


@pytest.mark.parametrize(
    "start",
    [b"a,action\n" + b"1,Run\n" * 300, ARFF + b"1,2\n", b'{"a": 1, "action": 1}\n'],
    ids=["csv", "arff", "json"],
)
def test_a_file_that_is_nearly_all_faults_is_refused(tmp_path, monkeypatch, start):
    monkeypatch.setattr(limits, "MAX_SKIPPED", 1000)
    with pytest.raises(MimicError, match="lines that cannot be used"):
        read_table(saved(tmp_path, "log.txt", start + b"oops\n" * 9000))


@pytest.mark.parametrize(("rows", "gap"), [(350, ""), (2000, "\n"), (9000, "")])
def test_the_offered_sample_is_within_every_limit_at_once(tmp_path, monkeypatch, rows, gap):
    monkeypatch.setattr(limits, "MAX_ROWS", 5000)
    monkeypatch.setattr(limits, "MAX_VALUES", 3340)
    path = saved(tmp_path, "log.csv", "a,b,c,d,e,f,g,h,i,action\n" + f"{'1,' * 9}Run\n{gap}" * rows)
    with pytest.raises(TooLarge) as refusal:
        read_table(path)
    assert len(read_table(path, sample=refusal.value.sample).lines) >= refusal.value.sample / 2
