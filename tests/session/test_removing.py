"""Taking a log or a live run out of a session."""

import json
import re

import pytest
from typer.testing import CliRunner

from mimica import Session
from mimica.cli import app
from mimica.data.bookmarks import Bookmark
from mimica.data.pair_table import Mark, Pair
from mimica.data.play_events import FollowPosition, RefusedLine
from mimica.export import export
from mimica.util.errors import MimicError
from mimica.util.files import fingerprint
from tests.live import Wire, rows, serving
from tests.made import differing_decisions
from tests.made_momentum import flights
from tests.session.test_merges import write

MONDAY = [({"hp": n}, "Heal" if n < 10 else "Attack") for n in range(20)]
IDLE = [({"hp": "unknown", "afk": n}, "Idle") for n in range(30)]
FRIDAY = [({"hp": n + 0.5}, "Flee" if n < 5 else "Attack") for n in range(10)]


@pytest.fixture
def logs(tmp_path):
    return [write(tmp_path / f"{name}.jsonl", own) for name, own in (("mon", MONDAY), ("idle", IDLE), ("fri", FRIDAY))]


def imported(path, logs):
    with Session.open(path, create=True) as session:
        for log in logs:
            session.import_log(log)
    return session


def facts(session):
    summary = session.summary().as_json()
    del summary["warnings"]
    summary["sources"] = session.sources()
    return summary, rows(session.companion.recorded), session.companion.recorded.actions, session.classify({"hp": 3})


def muted(session):
    return session.companion.recorded.marked(Mark.MUTED).nonzero()[0].tolist()


@pytest.mark.parametrize("place", range(3))
def test_a_removed_log_is_as_if_never_imported_until_undo_or_another_import(tmp_path, logs, place):
    session, never = (
        imported(tmp_path / "a.mimic", logs),
        imported(tmp_path / "b.mimic", logs[:place] + logs[place + 1 :]),
    )
    whole = facts(session)
    with session:
        session.remove_log(logs[place].name)
        assert facts(session) == facts(Session.open(session.path)) == facts(session.detached()) == facts(never)
        assert set(session.summary().warnings) <= set(never.summary().warnings)
        session.undo()
        assert facts(session) == whole
        session.redo()
        assert session.import_log(logs[place]) == [f"{logs[place].name} had been removed, and is back."]
        assert facts(session) == whole
        session.undo()
    assert facts(Session.open(session.path)) == facts(never)


def test_sums_and_autos_choice_owe_nothing_to_a_removed_log_of_the_same_length(tmp_path):
    flown = write(tmp_path / "flown.jsonl", flights())
    windy = write(tmp_path / "windy.jsonl", [(s, "Thrust" if s["wind"] > 0 else "Coast") for s, _ in flights()])

    def chosen(session):
        return session.explain({"wind": 1}).sums, session.companion.choice().as_json()

    session, never = Session(), Session()
    session.import_log(flown)
    assert chosen(session)[0]
    session.remove_log(flown.name)
    for each in (session, never):
        each.import_log(windy)
    assert chosen(session) == chosen(never)


def test_teaching_stays_on_its_rows(tmp_path, logs):
    with imported(tmp_path / "a.mimic", logs) as session:
        session.approve({"hp": 2.5}, "Flee", row=52)
        session.approve({"hp": "unknown", "afk": 1}, "Idle", row=21)
        session.mute(log="idle.jsonl")
        session.mute(rows=[56])
        session.save_bookmark(Bookmark("idle", "Idle", 25))
        session.save_bookmark(Bookmark("fri", "Friday", 53))
        session.remove_log("idle.jsonl")
        assert [each.row for each in session.verdicts] == [22, None]
        assert muted(session) == [25, 26, 27, 28, 29] and len(session.mutes) == 1
        assert [(each.key, each.row) for each in session.history.tour] == [("fri", 23)]
        session.mute(rows=[19, 20])
        session.approve({"hp": 0.5}, "Flee", row=20)
        session.save_bookmark(Bookmark("new", "Given meanwhile", 21, place=0))
        session.import_log(logs[1])
        session.remove(3)
        assert [each.row for each in session.verdicts] == [52, 21, 50]
        assert muted(session) == [*range(10, 20), *range(50, 60)]
        assert [(each.key, each.row) for each in session.history.tour] == [("idle", 25), ("new", 51), ("fri", 53)]


def test_no_export_and_no_verdict_on_other_rows_speaks_of_a_removed_log(tmp_path, logs):
    with imported(tmp_path / "a.mimic", logs) as session:
        session.reject({"hp": 3}, "Heal", instead="Flee", reach="state")
        session.reject({"hp": 15}, "Attack")
        session.remove_log("idle.jsonl")
        assert session.classify({"hp": 3}) == "Flee" and not any(each.reason for each in session.check())
    for name, command in (("a.csv", "export"), ("a.json", "export"), ("a.html", "report")):
        assert CliRunner().invoke(app, [command, str(session.path), "--to", str(tmp_path / name)]).exit_code == 0
        assert not re.search(r"\bafk\b|\bIdle\b|idle\.jsonl", (tmp_path / name).read_text("utf-8"))


def test_a_log_that_grew_goes_and_comes_back_whole(tmp_path, logs):
    with imported(tmp_path / "a.mimic", logs[1:]) as session:
        session.import_log(write(logs[1], IDLE * 2))
        session.remove_log("idle.jsonl")
        assert session.summary().pairs == 10
        session.import_log(write(logs[1], IDLE * 3))
        assert [(each.name, each.pairs) for each in session.sources()] == [("idle.jsonl", 90), ("fri.jsonl", 10)]
        session.undo()
        assert session.summary().actions == {"Flee": 5, "Attack": 5}


def test_scenes_and_results_go_with_their_log(tmp_path):
    session = Session()
    for n in range(3):
        scene = {"type": "scene", "t": 0, "entities": [{"id": "a", "kind": f"kind {n}", "x": n, "y": 0}]}
        lines = [scene, *[{"state": {"n": n}, "action": "Go", "t": 0}] * 2, {"type": "episode", "outcome": n}]
        (path := tmp_path / f"{n}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        session.import_log(path)
        if n == 1:
            session.remove_log("0.jsonl")
    scenes, outcomes = session.history.scenes, session.history.outcomes
    assert [(each.value, each.at) for each in outcomes] == [(1, 2), (2, 4)] and list(scenes.kinds) == [
        "kind 1",
        "kind 2",
    ]
    assert [scenes[scenes.place_for(row, 0)].entities[0].x for row in range(4)] == [1, 1, 2, 2]
    session.undo()
    assert [(each.value, each.at) for each in session.history.outcomes] == [(0, 2), (1, 4), (2, 6)]


def test_logs_and_runs_are_removed_while_a_host_serves(tmp_path, logs):
    path = imported(tmp_path / "a.mimic", logs[:2]).path
    with serving(path) as host, Wire(host.port) as game:
        game.hello()
        game.errors({"state": {"hp": 1}})
        game.teach([({"hp": 40, "cheat": True}, "Dance")] * 5)
        game.ask({"hp": 40})
    with serving(path) as host, Wire(host.port) as game, Session.open(path) as session:
        game.hello("second")
        game.teach(FRIDAY)
        before = game.ask({"hp": "unknown", "afk": 3})
        game.sync(), session.catch_up()
        listed = [(each.name, each.pairs, each.decisions, each.skipped) for each in session.sources()]
        assert listed[2:] == [("live run 1", 5, 1, 1), ("live run 2", 10, 1, 0)]
        with pytest.raises(MimicError, match="still recording"):
            session.remove_log("live run 2")
        session.remove_log("idle.jsonl")
        session.remove_log("live run 1")
        after = game.ask({"hp": "unknown", "afk": 3})
        assert before["action"] == "Idle" and {each["action"] for each in after["ranked"]} <= {"Heal", "Attack", "Flee"}
        assert game.teach([({"hp": 90}, "Cheer")] * 8)["pairs"] == 38 and game.ask({"hp": 90})["action"] == "Cheer"
        game.sync(), session.catch_up()
        session.mute(rows=[30])
        assert game.ask({"hp": 90})["action"] == "Attack"
    session = Session.open(path)
    assert session.companion.feature_names == ("hp",) and not session.summary().skipped
    assert session.timeline().decision_rows.tolist() == [30, 31, 40, 41] and muted(session) == list(range(30, 38))
    assert session.explain_decision(before["decision"]).action == "Idle" and not differing_decisions(session)
    with serving(path) as host, Wire(host.port) as game, session:
        assert game.sync()["pairs"] == 38
        for _ in range(3):
            session.undo()
        assert game.sync()["pairs"] == 73 and game.ask({"hp": "unknown", "afk": 3})["action"] == "Idle"


def test_a_part_that_only_a_removed_log_had_goes_with_it(tmp_path):
    session = Session()
    for name, more in (("first", {}), ("odd", {"dance": True}), ("last", {"fire": True})):
        session.import_log(write(tmp_path / f"{name}.jsonl", [({"x": n}, {"jump": n > 4} | more) for n in range(10)]))
    session.remove_log("odd.jsonl")
    assert [part.name for part in session.companion.layout.parts] == ["jump", "fire"]
    assert session.explain({"x": 9}).value.keys() <= {"jump", "fire"}
    session.undo()
    assert [part.name for part in session.companion.layout.parts] == ["jump", "dance", "fire"]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_part_that_only_a_removed_log_had_is_not_exported(tmp_path, kind):
    session = Session()
    for name, part in (("odd", "dance"), ("last", "fire")):
        rows = [({"x": n}, {"jump": n > 4, part: n > 2}) for n in range(10)]
        session.import_log(write(tmp_path / f"{name}.jsonl", rows))
    session.remove_log("odd.jsonl")
    export(session.companion, pairs := tmp_path / f"pairs.{kind}")
    (again := Session()).import_log(pairs)
    assert [part.name for part in again.companion.layout.parts] == ["jump", "fire"]
    assert again.explain({"x": 3}).value == {"jump": False, "fire": True}


def filmed(path, n, scenes=True):
    """A log in which each scene comes after its pair."""
    lines = []
    for t in range(2):
        lines += [{"state": {"n": n}, "action": "Go", "t": t}]
        lines += [{"type": "scene", "t": t, "entities": [{"id": "a", "kind": f"kind {n}", "x": n, "y": 0}]}] * scenes
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.mark.parametrize("removed", range(3))
def test_a_scene_after_a_logs_last_pair_is_that_logs(tmp_path, removed):
    session = Session()
    session.import_log(*(filmed(tmp_path / f"{n}.jsonl", n) for n in range(3)))
    session.remove_log(f"{removed}.jsonl")
    assert [scene.entities[0].x for scene in session.history.scenes] == [n for n in (0, 0, 1, 1, 2, 2) if n != removed]


def test_a_session_that_is_stored_from_memory_keeps_each_scene_with_its_log(tmp_path):
    session = Session()
    session.import_log(filmed(tmp_path / "0.jsonl", 0), filmed(tmp_path / "1.jsonl", 1, scenes=False))
    session.save_copy(tmp_path / "a.mimic")
    session.store_at(tmp_path / "b.mimic")
    with session:
        session.store()
    for each in (session, Session.open(tmp_path / "b.mimic")):
        assert [each.history.scenes.place_for(row, row % 2) for row in range(4)] == [0, 1, None, None]


def test_what_was_ignored_in_a_removed_log_is_ignored_again_in_the_next(tmp_path):
    def log(name, first):
        states = ({"hp": n * 7 % 20, "reward": n % 3, "luck": n * 3 % 7, "who": "ab"[n % 2]} for n in range(first, 60))
        return write(tmp_path / name, [(state, "Heal" if state["hp"] < 10 else "Attack") for state in states])

    session = Session()
    session.import_log(log("a.jsonl", 0), ignore=["luck"], agent="who")
    assert session.companion.feature_names == ("hp",)
    session.remove_log("a.jsonl")
    session.import_log(log("b.jsonl", 1))
    assert session.companion.feature_names == ("hp",)
    session.configure(ignore=["reward", "who"])
    session.train()
    assert session.companion.feature_names == ("hp", "luck")


def test_a_muted_log_can_be_unmuted_once_it_has_taken_a_removed_ones_name(tmp_path):
    session = Session()
    for own in (MONDAY, FRIDAY):
        session.import_log(write(tmp_path / "play.jsonl", own))
    mute = session.mute(log="play.jsonl (2)")
    session.remove_log("play.jsonl")
    assert [(each.name, each.muted_by) for each in session.sources()] == [("play.jsonl", (mute.id,))]


def test_a_host_reads_states_by_the_logs_that_are_in_its_session_now(tmp_path):
    vectors = write(tmp_path / "vectors.jsonl", [({"d": [n, 1]}, "Walk") for n in range(20)])
    lists = write(tmp_path / "lists.jsonl", [({"d": [1] * (1 + n % 3), "afk": n % 4}, "Idle") for n in range(20)])
    with imported(path := tmp_path / "a.mimic", [vectors]) as session:
        session.add_rule("always", "Flee", "d.x > 15")
        session.import_log(lists)
        session.remove_log("lists.jsonl")
    with serving(path) as host, Wire(host.port) as game, session:
        game.hello()
        session.undo()
        assert game.ask({"d": [18, 1], "afk": 1})["action"] == "Flee"
        session.redo()
        assert game.ask({"d": [18, 1]})["action"] == "Flee"
        game.teach([({"d": [2, 2]}, "Walk")]), session.catch_up()
    assert session.companion.feature_names == ("d.x", "d.y") and not session.history.refused
    assert not differing_decisions(session)


@pytest.mark.parametrize("earlier", [0, 1], ids=["first", "after a log"])
def test_a_followed_log_goes_and_comes_back_though_no_event_marks_the_start_of_its_run(logs, earlier):
    session, size = Session(), logs[2].stat().st_size
    for log in logs[:earlier]:
        session.import_log(log)
    with logs[2].open("rb") as file:
        place = FollowPosition(str(logs[2]), size, len(FRIDAY), fingerprint(file, size))
    session.history.apply([*(Pair(*each) for each in FRIDAY), RefusedLine("fri.jsonl", 3, "bad_json", "bad"), place])
    assert session.sources()[-1].skipped == 1
    session.remove_log("live run 1")
    assert session.history.refused_count == 0
    assert session.import_log(logs[2]) == ["live run 1 had been removed, and is back."]
