"""Exported pairs read back the same, in Mimic and in other programs."""

import json
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import arff as scipy_arff

from mimica import Session
from mimica.companion import Companion
from mimica.companion.config import CompanionConfig
from mimica.companion.fit_cache import FitCache
from mimica.data.events import Extent
from mimica.data.pair_table import PairTable
from mimica.data.schema import BOOLEAN_VALUES, Column, Feature, Kind
from mimica.export import csv_file, export, lines
from mimica.readers import read_log
from mimica.util.errors import MimicError
from tests.export.checks import FORMATS, assert_reads_back, cells_in, opened
from tests.made import HURT, numbers, play, session_of
from tests.shared import LOGS, shared_log, small_log

TRAPS = [
    *["action", "Action", "t", "agent", "state", "type", "seq", "mimic", "ID", "sep=;", "column 1", "a", "a.b", "A"],
    *["mimic:t", "mimic:verdict", "a [number]", "a [action]", '"a"', '"a" [category]', "% mimic: unordered"],
    *["1", "01", "1.0", "-1", "+1", "1,5", "1.234", "1,234", "1 000", "1e3", "inf", "-inf", "nan", "5 m", "1|0", "|"],
    *["true", "FALSE", "NA", "None", "null", "?", "-", "#N/A", "(1, 2)", "(1", "2)", "[1,2]", "X=1 Y=2", '{"x":1}'],
    *["=1+1", "@SUM(A1)", "-x", "'=x", "''=x", "'", '"', "'a'", "\\", "\\n", "%", "a;=1", "\t=1", " =1", "＝1", "a;b"],
    *["a,b", "a\nb", "a\r\nb", "a  b", " a", "a\u2028b", "\ufeffa", "a\0\0\0\0b", "\n@attribute a real", "{", "@data"],
    *["Прыжок", "跳", "é", "🙂", "a\u00a0b", "Go heal"],
]
texts = (
    st.sampled_from(TRAPS) | st.text("ab ,;'\"\\\n=-?%{}[]1.", min_size=1, max_size=5) | st.text(min_size=1, max_size=4)
)
words = texts.filter(str.strip)


@st.composite
def recordings(draw):
    length = draw(st.integers(1, 6))

    def cells(values):
        return draw(st.lists(st.sampled_from(draw(st.lists(values, min_size=1, max_size=3))), **size))

    def column(name):
        kind = draw(st.sampled_from(["number", "boolean", "category", "category", "enumeration"]))
        if kind == "number":
            return Column.of_numbers(name, cells(st.none() | numbers))
        if kind == "boolean":
            return Column(Feature(name, Kind.BOOLEAN, BOOLEAN_VALUES), np.array(cells(st.integers(-1, 1)), np.int32))
        if kind == "category":
            return Column.of_texts(name, cells(st.none() | texts))
        values = tuple(draw(st.lists(words, min_size=1, max_size=3, unique=True)))
        codes = cells(st.integers(-1, len(values) - 1))
        return Column(Feature(name, Kind.CATEGORY, values, enumerated=True), np.array(codes, np.int32))

    size = {"min_size": length, "max_size": length}
    return PairTable(
        tuple(map(column, draw(st.lists(texts, max_size=4, unique=True)))),
        Column.of_texts("action", cells(words)),
        np.array(cells(st.none() | numbers), float),
        Column.of_texts("agent", cells(st.none() | words)),
        Column.of_texts("context", cells(st.none() | words)),
        np.array(cells(st.just(0) | st.integers(0, 15)), np.uint8),
    )


def companion_of(pairs):
    return Companion(CompanionConfig(trained=Extent(len(pairs))), pairs, FitCache())


def assert_runs_nothing(path):
    """With commas between cells, or with semicolons, as spreadsheets have it in much of Europe."""
    for cell in (cell for row in cells_in(path) for cell in row):
        assert cell.lstrip()[:1] not in tuple("=+-@") or math.isfinite(float(cell)), cell
    assert not re.search(r'[;\t]["\s]*[=+\-@]', path.read_text(encoding="utf-8-sig").replace("\n", ","))


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=30)
@given(pairs=recordings())
def test_any_pairs_read_back_the_same(tmp_path_factory, suffix, pairs):
    assert_reads_back(companion_of(pairs), target := tmp_path_factory.getbasetemp() / f"any{suffix}")
    if suffix == ".csv":
        assert_runs_nothing(target)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_trap_reads_back_as_a_name_a_value_and_an_action(tmp_path, suffix):
    columns = [Column.of_texts(trap, [trap] * len(TRAPS)) for trap in TRAPS]
    pairs = PairTable.of([*columns, Column.of_numbers("x", [1.234] * len(TRAPS))], Column.of_texts("action", TRAPS))
    assert_reads_back(companion_of(pairs), target := tmp_path / f"out{suffix}")
    if suffix == ".csv":
        assert_runs_nothing(target)


@pytest.mark.parametrize("suffix", FORMATS)
def test_numbers_keep_every_bit_across_blocks(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(lines, "MOST_ROWS", 700)
    bits = np.random.default_rng(0).integers(0, 2**64, 3000, np.uint64).view(np.float64)
    columns = [Column.of_numbers("any", np.where(np.isnan(bits), -np.inf, bits)), Column.of_numbers("n", range(3000))]
    assert_reads_back(
        companion_of(PairTable.of(columns, Column.of_texts("action", ["A"] * 3000))), tmp_path / f"o{suffix}"
    )


PUBLIC = ["fighter.csv", "godot-car.json", "lander.csv", "mario.arff", "pacman-1.arff", "pacman-2.arff", "torcs.csv"]


@pytest.mark.parametrize("name", [*PUBLIC, "unity-button.demo", "unity-hallway.demo", "vacuum.txt", "weather.arff"])
def test_public_logs_read_back_the_same(tmp_path, name):
    log, entry = shared_log(name)
    choices = {key: list(map(str, entry.get(key) or [])) for key in ("action", "ignore")}
    companion = opened(log, **choices).companion
    for suffix in FORMATS:
        assert assert_reads_back(companion, tmp_path / f"out{suffix}").history.pair_count == entry["pairs"]


def test_the_awkward_cases_read_back_the_same(tmp_path):
    if not (index := LOGS.parent / "cases" / "expected.json").is_file():
        pytest.skip("the awkward cases are not in ../shared/cases")
    readable = [name for name, result in json.loads(index.read_text(encoding="utf-8")).items() if "pairs" in result]
    assert readable
    for name in readable:
        for suffix in FORMATS:
            assert_reads_back(opened(index.parent / name).companion, tmp_path / f"out{suffix}")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_session_is_exported_as_it_is_understood(tmp_path, suffix):
    rows = (f"0:{n:02},{'ab'[n % 2]},{n // 10},{n % 3},{n * n},{n / 7}\n" for n in range(40))
    (log := tmp_path / "run.csv").write_text("clock,who,round,lane,hp,steer\n" + "".join(rows))
    roles = {"time": "clock", "agent": "who", "episode": "round", "use": ["who"]}
    session = opened(log, action=["steer"], kinds={"lane": "category"}, names={"hp": "health"}, ranges=5, **roles)
    session.mute(rows=[3])
    session.approve({"lane": 1, "health": 5}, session.companion.recorded.action_at(0), reach="state")
    back = assert_reads_back(session.companion, tmp_path / f"out{suffix}").companion
    assert [each.name for each in back.features] == ["who", "lane", "health"]
    assert back.label(back.recorded.action_at(0)) == "steer very low"
    assert opened(tmp_path / f"out{suffix}", action=["Steer"]).companion.recorded.actions == back.recorded.actions
    unranged = assert_reads_back(opened(log, ranges=0).companion, tmp_path / f"out{suffix}")
    assert len(unranged.companion.recorded.actions) == 40
    assert len(opened(tmp_path / f"out{suffix}", ranges=3).companion.recorded.actions) == 3


def test_plain_play_gives_plain_files(tmp_path):
    session = session_of([({"hp": -1.5, "gold": 12345678901, "zone": "north", "on": True}, -1), ({"hp": 2}, "Heal")])
    for suffix in FORMATS:
        assert not export(session.companion, tmp_path / f"out{suffix}").warnings
    assert (
        tmp_path / "out.csv"
    ).read_bytes() == b"hp,gold,zone,on,action\r\n-1.5,12345678901,north,true,-1\r\n2,,,,Heal\r\n"
    assert (tmp_path / "out.arff").read_text().endswith("@data\n-1.5,12345678901,north,true,-1\n2,?,?,?,Heal\n")
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0]).keys() == {"state", "action"}


def test_a_spreadsheet_gets_text_guarded_and_told_its_encoding(tmp_path):
    session = session_of([({"ID": -math.inf, "=cmd": "+x", "зона": "@y"}, "=1+1")])
    export(session.companion, target := tmp_path / "out.csv")
    assert target.read_bytes().startswith(b'\xef\xbb\xbf"ID",')
    assert cells_in(target) == [["ID", "'=cmd", "зона", "action"], ["'-inf", "'+x", "'@y", "'=1+1"]]


def test_every_json_line_is_a_strict_pair_even_with_declarations(tmp_path):
    (log := tmp_path / "in.arff").write_text(
        "@attribute a {y,x}\n@attribute b real\n@attribute action {A}\n@data\nx,inf,A\ny,1,A\n"
    )
    export(opened(log).companion, target := tmp_path / "out.jsonl")
    pairs = [json.loads(line, parse_constant=pytest.fail) for line in target.read_text().splitlines()]
    assert [pair["state"] for pair in pairs] == [{"a": "x", "b": math.inf}, {"a": "y", "b": 1}]


def test_scipy_reads_the_arff(tmp_path):
    pairs = opened(small_log()).companion
    export(pairs, target := tmp_path / "out.arff")
    rows, meta = scipy_arff.loadarff(target)
    assert meta.names()[-1] == "action" and [cell.decode() for cell in rows["action"]] == pairs.recorded.action.texts()
    for column in pairs.recorded.columns:
        if column.is_number:
            np.testing.assert_array_equal(rows[column.name], column.data)
        else:
            assert [cell.decode() for cell in rows[column.name]] == [text or "?" for text in column.texts()]


def test_what_a_file_cannot_carry_is_said(tmp_path, monkeypatch):
    session, target = session_of(play(20)), tmp_path / "out.csv"
    session.choose_columns(action_names={"Heal": "Drink"})
    monkeypatch.setattr(csv_file, "SHEET_ROWS", 20)
    named, too_long = export(session.companion, target).warnings
    assert "“Drink”" in named and "first 20 lines" in too_long
    assert "40,000 letters" in export(session_of([({"x": "a" * 40_000}, "A")]).companion, target).warnings[0]
    before = target.read_bytes()
    for state, message in (({"x": "a," * 70_000}, "Export to .jsonl"), ({"x": "\ud800"}, "broken character")):
        with pytest.raises(MimicError, match=message):
            export(session_of([(state, "A")]).companion, target)
    with pytest.raises(MimicError, match="Record some play"):
        export(Session().companion, target)
    assert target.read_bytes() == before


def test_an_export_saved_again_by_a_german_spreadsheet_reads_the_same(tmp_path):
    saved = "MIMIC:T;mimic:muted;lane [Category];hp;action\n0,5;FALSE;1;12,5;Heal\n1,5;TRUE;2;'-inf;'=Go\n"
    (log := tmp_path / "saved.csv").write_text(saved)
    pairs = read_log(log).pairs
    assert [pairs.state(row) for row in (0, 1)] == [{"lane": "1", "hp": 12.5}, {"lane": "2", "hp": -math.inf}]
    assert (pairs.t.tolist(), pairs.teaches().tolist(), pairs.actions) == ([0.5, 1.5], [True, False], ("Heal", "=Go"))


def test_slips_under_a_tagged_header_are_reported(tmp_path):
    rows = "mimic:t,mimic:role,hp [number],a,a [number],action\n1,player,3,x,1,A\nsoon,bot,low,y,2,B\n"
    (log := tmp_path / "edited.csv").write_text(rows)
    log = read_log(log)
    assert list(log.pairs.by_name) == ["hp", "a", "a [number]"] and log.pairs.teaches().all()
    assert all(any(slip in each and "ine 3" in each for each in log.warnings) for slip in ("soon", "bot", "low"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_can_be_sampled_and_asked_about(tmp_path, suffix):
    session = session_of([(state | {"zone": "true", "action": 1}, action) for state, action in play(300)])
    export(session.companion, target := tmp_path / f"out{suffix}")
    sample = opened(target, sample=100)
    assert sample.history.pair_count < 150 and sample.companion.features == session.companion.features
    assert sample.classify(HURT) == "Heal"
