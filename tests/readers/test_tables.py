"""Workbooks and SQLite databases, which may hold several tables."""

import contextlib
import datetime
import gzip
import shutil
import sqlite3
import zipfile

import openpyxl
import pytest

from mimica import Session
from mimica.host.endpoints import Endpoint
from mimica.readers import TooLarge, WhichTable, limits, read_log, read_table
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved

MONDAY = [("hp", "action"), (20, "Heal"), (90.5, "Fight")]
TUESDAY = [("hp", "action"), (5, "Flee")]


def workbook(folder, **sheets):
    book = openpyxl.Workbook()  # Its first sheet stays empty.
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := folder / "play.xlsx")
    return path


def database(folder, **tables):
    (path := folder / "play.db").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE unused (id INTEGER PRIMARY KEY AUTOINCREMENT)")
        for title, (names, *rows) in tables.items():
            quoted = title.replace('"', '""')
            db.execute(f'CREATE TABLE "{quoted}" ({", ".join(names)})')
            db.executemany(f'INSERT INTO "{quoted}" VALUES ({", ".join("?" * len(names))})', rows)
    return path


either = pytest.mark.parametrize("write", [workbook, database])


@either
def test_one_table_is_read_with_no_question(tmp_path, write):
    rows = [("hp", "at", "zone", "action"), (20.5, "(1, 2)", 'the "Café", north', 1), (None, "(3, 4)", "a;b", 2.0)]
    path = write(tmp_path, run=rows)
    for each in (path, saved(tmp_path, "packed", gzip.compress(path.read_bytes()))):
        assert pairs_of(read_log(each)) == [
            ({"hp": 20.5, "at.x": 1, "at.y": 2, "zone": 'the "Café", north'}, "1"),
            ({"hp": None, "at.x": 3, "at.y": 4, "zone": "a;b"}, "2"),
        ]


@either
def test_several_tables_are_a_choice_and_each_is_a_log(tmp_path, write):
    path, session = write(tmp_path, **{"Monday": MONDAY, 'day "2"': TUESDAY}), Session()
    for table, pairs in (("monday", 2), ('day "2"', 3), ("Monday", 3)):
        with pytest.raises(WhichTable, match=r"“Monday” and “day \"2\"”.*--table Monday"):
            session.import_log(path)
        session.import_log(path, table=table)
        assert session.history.pair_count == pairs
    assert [each.name for each in session.history.imports] == [f"{path.name} (Monday)", f'{path.name} (day "2")']
    with pytest.raises(MimicError, match="Did you mean “Monday”"):
        session.import_log(path, table="Munday")


@either
def test_a_table_that_grew_adds_its_new_rows(tmp_path, write):
    session = Session()
    session.import_log(write(tmp_path, run=MONDAY))
    session.import_log(write(tmp_path, notes=TUESDAY, run=[*MONDAY, MONDAY[1]]), table="run")
    assert session.history.recording.pairs().action.texts() == ["Heal", "Fight", "Heal"]


@either
def test_it_holds_up_no_folder_of_other_logs(tmp_path, write):
    write(tmp_path, a=MONDAY, b=TUESDAY)
    with pytest.raises(WhichTable):
        Session().import_log(tmp_path)
    saved(tmp_path, "run.csv", "hp,action\n1,Heal\n")
    (session := Session()).import_log(tmp_path)
    assert session.history.pair_count == 1 and "--table a" in session.summary().warnings[0]
    session.import_log(tmp_path, table="a")
    assert session.history.pair_count == 3


@either
def test_it_cannot_be_followed(tmp_path, write):
    path = write(tmp_path, run=MONDAY)
    for log in (path, shutil.copy(path, tmp_path / "renamed.log"), tmp_path / f"later{path.suffix}"):
        with pytest.raises(MimicError, match="cannot be followed"):
            Endpoint(follow=log)


@either
def test_one_that_is_cut_off_or_too_large_is_refused(tmp_path, write, monkeypatch):
    path = write(tmp_path, run=[MONDAY[0], *[(1, "Heal" * 50)] * 200])
    with pytest.raises(MimicError, match="again"):
        read_log(saved(tmp_path, "cut", path.read_bytes()[: path.stat().st_size // 2]))
    for limit, most in (("MAX_BYTES", 20_000), ("MAX_ROWS", 100)):
        with monkeypatch.context() as patch, pytest.raises(TooLarge):
            patch.setattr(limits, limit, most)
            read_log(path)


def test_a_sheet_as_people_lay_it_out(tmp_path):
    at = datetime.datetime(2024, 5, 1, 10, 0, 2)
    rows = [
        [None, "Monday's run"],
        [],
        [None, "when", "armed", "hp", "Action"],
        [None, at, True, "#DIV/0!", "Go\nleft"],
    ]
    log = read_log(workbook(tmp_path, run=[*rows, [], [None, at, False, 3], [None, at, False, 4, "Wait"]]))
    assert pairs_of(log)[0] == ({"when": "2024-05-01T10:00:02", "armed": True, "hp": None}, "Go left")
    assert (log.lines.tolist(), [entry.line for entry in log.skipped]) == ([4, 7], [6])


def test_a_sheet_of_notes_needs_no_question(tmp_path):
    log = read_log(workbook(tmp_path, notes=[["Recorded on Monday"], [None, "by Sam"]], run=MONDAY))
    assert len(log.pairs) == 2 and "“notes”" in log.warnings[0]


def test_a_sheet_whose_stated_size_is_wrong_is_read_whole(tmp_path):
    with zipfile.ZipFile(workbook(tmp_path, run=MONDAY)) as book, zipfile.ZipFile(tmp_path / "wrong", "w") as wrong:
        for part in book.namelist():
            wrong.writestr(part, book.read(part).replace(b'ref="A1:B3"', b'ref="A1:A1"'))
    assert len(read_log(tmp_path / "wrong").pairs) == 2


def test_other_archives_and_old_workbooks_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("run.csv", "hp,action\n")
    with pytest.raises(MimicError, match="unpack it"):
        read_log(tmp_path / "logs.zip")
    with pytest.raises(MimicError, match=r"Save it as \.xlsx"):
        read_log(saved(tmp_path, "old.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)))


def test_a_database_keeps_its_order_and_leaves_out_raw_bytes(tmp_path):
    path = database(tmp_path, run=[("hp", "shot", "action"), (9, b"\xff", "Heal"), (1, None, "Fight")])
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("CREATE INDEX by_hp ON run (hp, action)")
    log = read_log(path)
    assert pairs_of(log) == [({"hp": 9}, "Heal"), ({"hp": 1}, "Fight")] and "“shot”" in log.warnings[0]


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_is_read_while_a_game_has_it_and_is_never_changed(tmp_path, mode):
    path = database(tmp_path, run=MONDAY)
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as game:
        game.executescript(f"PRAGMA journal_mode={mode}; INSERT INTO run VALUES (1, 'Flee')")
        game.executescript("BEGIN; INSERT INTO run VALUES (2, 'Not committed')")
        assert read_log(path).pairs.action.texts() == ["Heal", "Fight", "Flee"]
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    assert len(read_log(path).pairs) == 3
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


def test_a_session_by_another_name_is_no_log(tmp_path):
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(database(tmp_path, run=MONDAY))
    with pytest.raises(MimicError, match="is a Mimic session"):
        read_table((tmp_path / "s.mimic").rename(tmp_path / "s.db"))


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    rows = [("level", "action"), ("cave", "Heal"), (None, "Fight"), (None, "Flee"), ("town", "Rest")]
    book = openpyxl.load_workbook(path := workbook(tmp_path, run=rows))
    for cells in ("A2:A3", "A5:A6", "B5:B6"):
        book["run"].merge_cells(cells)
    book.save(path)
    log = read_log(path)
    assert [state["level"] for state, _ in pairs_of(log)] == ["cave", "cave", None, "town"] and not log.skipped


def test_formulas_that_no_spreadsheet_has_worked_out_are_named(tmp_path):
    path = workbook(tmp_path, run=[("hp", "low", "action"), (20, "=A2<30", "Heal")], plain=MONDAY)
    assert "never have been worked out" in read_table(path, table="run").warnings[0]
    assert not read_table(path, table="plain").warnings
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(tmp_path / "saved", "w") as again:
        for part in book.namelist():
            again.writestr(part, book.read(part).replace(b'fullCalcOnLoad="1"', b""))
    assert not read_table(tmp_path / "saved", table="run").warnings
