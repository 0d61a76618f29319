"""After a gap in a damaged session, what named some pairs by their rows still names those pairs, or none."""

import pytest

from mimica import Session
from mimica.data.events import DRAFT, Extent, ModelUpdated, Mute, RunStarted, TrainingStarted
from mimica.data.pair_table import Mark
from mimica.data.play_events import DecisionRecord, Episode
from mimica.storage import codec, salvage, write_unshared
from tests.made import table_of, write_log
from tests.storage.test_session_file import sql


def ten(first):
    return [({"x": float(n)}, "AB"[n // 5 % 2]) for n in range(first, first + 10)]


def rescued(path, kind, *places):
    """The session that is salvaged once some of the rows of one type are damaged."""
    ids = sql(path, f"SELECT id FROM events WHERE type = '{kind}' ORDER BY id")
    for place in places:
        sql(path, f"UPDATE events SET checksum = 0 WHERE id = {ids[place][0]}")
    salvage(path, path.with_name("new.mimic"))
    return Session.open(path.with_name("new.mimic"))


def held(session):
    """Its pairs, and those that are muted."""
    pairs = session.companion.recorded
    return pairs.by_name["x"].data.tolist(), pairs.by_name["x"].data[pairs.marked(Mark.MUTED)].tolist()


@pytest.fixture
def logs(tmp_path):
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        for n in range(4):
            session.import_log(write_log(tmp_path / f"{n}.jsonl", ten(10 * n)))
        yield session


@pytest.fixture
def runs(tmp_path):
    """Four live runs as hosts store them, each with ten pairs and a decision."""
    events = []
    for n in range(4):
        end = 10 * n + 10
        events += [RunStarted(0.0, n), table_of(ten(10 * n)), DecisionRecord(n + 1, end, 0, "tree", {}, "A", ())]
        events += [Episode(None, end, muted_from=28)] if n == 2 else []
        events += [TrainingStarted(), ModelUpdated(Extent(end, int(n >= 2)))]
    write_unshared(tmp_path / "s.mimic", events)
    with Session.open(tmp_path / "s.mimic") as session:
        yield session


def test_teaching_stays_on_its_pairs_when_an_earlier_log_is_lost(logs):
    logs.mute(rows=[20]), logs.approve({"x": 27}, "A", reach="state"), logs.approve({"x": 12}, "B", reach="state")
    session = rescued(logs.path, "pairs", 1)
    assert held(session) == ([*range(10), *range(20, 40)], [*range(20, 25)])
    assert [each.row for each in session.verdicts] == [17, None]
    assert [each.pairs for each in session.sources()] == [10, 0, 10, 10]


def test_a_removed_log_that_is_partly_lost_stays_out_until_it_is_imported_again(logs, tmp_path, monkeypatch):
    monkeypatch.setattr("mimica.session.importing.one_log.CHUNK_PAIRS", 10)
    monkeypatch.setattr(codec, "CHUNK_PAIRS", 10)
    logs.import_log(log := write_log(tmp_path / "long.jsonl", ten(40) + ten(50)))
    logs.import_log(write_log(log, ten(40) + ten(50) + ten(60)))
    logs.remove_log("long.jsonl")
    with rescued(logs.path, "pairs", 4) as session:
        assert held(session)[0] == [*range(40)]
        session.import_log(log)
        assert held(session)[0] == [*range(70)]


@pytest.mark.parametrize(("kind", "first", "decisions"), [("pairs", [], [1, 3, 4]), ("decided", [*range(10)], [3, 4])])
def test_the_same_live_run_stays_removed_and_the_same_episode_discarded(runs, kind, first, decisions):
    runs.mute(rows=[35]), runs.remove_log("live run 2")
    session = rescued(runs.path, kind, 0)
    assert held(session) == ([*first, *range(20, 40)], [28, 29, *range(35, 40)])
    assert [each.number for each in session.history.decisions.since()] == decisions
    assert [each.name for each in session.sources()] == ["live run 1", "live run 3", "live run 4"]
    assert session.history.decisions.numbered(3).at == len(first) + 10


def test_pairs_whose_rows_cannot_be_told_are_not_muted_by_guess_and_it_says_so(tmp_path):
    tables = [table_of(ten(first)) for first in (0, 10, 20, 30)]
    write_unshared(path := tmp_path / "s.mimic", tables)
    with Session.open(path) as session:
        session.apply(Mute(DRAFT, "the mistakes", ((0, 5), (20, 25))))
    session = rescued(path, "pairs", 1)
    assert held(session)[1] == [*range(5)] and "mute of the mistakes" in " ".join(session.summary().warnings)
