"""Arrow's fast path reads delimited text exactly as the line-by-line path does."""

import random

import pytest

from mimica.readers import arrow_csv, read_table, text
from mimica.util.errors import MimicError
from tests.readers.test_files import saved

CELLS = [
    ["1", "-2.5", "1e3", " 7 ", "", "NA", "nan", "'-3", "inf", "007"],
    ["Run", "Épée", "true", "?", "", '"a,b;c"', '"say ""hi"""', '""', "'=1", "HP", "\u00a0x", "Action"],
    ["true", "FALSE", ""],
    ['"1,5"', "2", '"(1, 2)"'],
]
ODD_CELLS = ['"open', '5" gun', ' "a,b"', '"a"b', '"two\nlines"', "(1, 2)", "a\0\0\0\0b", "\x1c", "1,5", "\ufeff"]


def random_log(rng):
    separator, names = rng.choice(",;\t|"), ["hp", "Zoë", "note", "action"][-rng.randint(2, 4) :]
    kinds, oddness = [rng.choice(CELLS) for _ in names], rng.choice([0, 0.02, 0.1])
    lines = ["Run 3"] * (rng.random() < 0.2) + [separator.join(names)] * (rng.random() < 0.9)
    for _ in range(rng.randint(1, 90)):
        cells = [rng.choice(ODD_CELLS if rng.random() < oddness / 2 else kind) for kind in kinds]
        if rng.random() < oddness:
            cells = rng.choice([[], ["Run 3"], [" "] * len(names), cells[1:], [*cells, ""], names, names[::-1]])
        lines.append(separator.join(cells))
    return ("\n".join(lines) + rng.choice(["", "\n"])).replace("\n", rng.choice(["\n", "\r\n", "\r"]))


def outcome(path):
    try:
        table = read_table(path)
    except MimicError as error:
        return str(error)
    columns = [each for column in table.pairs.columns for each in (column, table.written(column))]
    notes = table.skipped, table.warnings, table.column_warnings, table.ambiguous
    return [(column.feature, column.data.tobytes()) for column in columns], table.lines.tolist(), notes


@pytest.mark.parametrize("seed", range(150))
def test_the_fast_and_slow_paths_agree(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    path = saved(tmp_path, "log.csv", random_log(rng))
    with monkeypatch.context() as patch:
        patch.setattr(arrow_csv, "split_rows", lambda *arguments: None)
        slow = outcome(path)
    monkeypatch.setattr(text, "PIECE", rng.choice([5, 40, 2**18]))
    assert outcome(path) == slow


@pytest.mark.parametrize("row", ["1.5,a,Wait\n", '1.5,"a, ""b""",Wait\r\n', "1.5,é,\n", "1.5,a,note\n"])
def test_clean_rows_are_not_read_one_by_one(tmp_path, monkeypatch, row):
    monkeypatch.delattr("mimica.readers.cells.TableBuilder.add")
    assert len(read_table(saved(tmp_path, "log.csv", "hp,note,action\n" + row * 9)).lines) == 9
