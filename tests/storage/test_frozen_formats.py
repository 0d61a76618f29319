"""A session file of each format that was ever written still opens whole."""

import shutil
import typing
from pathlib import Path

from mimica import Session, Settings
from mimica.analysis.versions import companion_at
from mimica.data.conditions import OneOf, Range
from mimica.data.events import Event
from mimica.data.pair_table import Mark
from mimica.data.play_events import Entity, Episode, Scene
from mimica.host.resume import ResumeState
from mimica.storage import Journal
from mimica.storage.database import FORMAT_VERSION
from tests.made import differing_decisions
from tests.storage.test_session_file import held, printed_by, sql

FROZEN = Path(__file__).parents[1] / "fixtures" / "sessions" / "format-1.mimic"


def test_format_1_opens_whole(tmp_path):
    with Session.open(shutil.copy(FROZEN, tmp_path)) as session:
        summary, pairs = session.summary(), session.companion.recorded
        assert summary.actions == {"Wait": 5, "Heal": 4, "Build": 4}
        assert [(name, entry.line) for name, entry in summary.skipped] == [("play.jsonl", 2)]
        assert session.settings == Settings(k=3, ignore=("frame",))
        assert pairs.state(2) == {"health": None, "alert": "wary", "armed": True, "frame": 2}
        assert pairs.by_name["alert"].feature.values == ("calm", "wary", "panic")
        assert pairs.by_name["alert"].feature.enumerated
        assert (pairs.t[12], pairs.agent.value(12), pairs.context.value(12)) == (12.5, "bob", "north")
        verdicts = [(v.id, v.verdict, v.action, v.instead, v.row) for v in session.verdicts]
        assert verdicts == [(2, "reject", "Heal", "Flee", 0), (3, "approve", "Wait", None, None)]
        assert [session.classify(pairs.state(row)) for row in (0, 1)] == ["Flee", "Build"]
        assert session.classify({"health": 90, "alert": "calm"}) == "Wait"
        session.redo()
        assert session.settings.preset == "paper"


def test_format_2_opens_whole(tmp_path):
    path = Path(shutil.copy(FROZEN.with_name("format-2.mimic"), tmp_path))
    assert {"batch", "packed", "pairs", "pair"} <= {kind for (kind,) in sql(path, "SELECT type FROM events")}
    # The second time, it has been packed by today's code.
    for _ in range(2):
        events, past = list(Journal(path).read()), ResumeState()
        for event in events:
            past.apply(event)
        assert [(client, own.acked) for client, own in past.receipts.items()] == [("run-1", 4)]
        assert [(Path(log).name, place.lines) for log, place in past.history.followed.items()] == [("growing.jsonl", 2)]
        assert (past.last_host.started, past.last_host.next_decision) == (True, 2)
        assert Scene(9, 1.5, (Entity("t1", "tower", 1, 2),), b"\x89PNG") in [e for e in events if isinstance(e, Scene)]
        assert past.episodes == [Episode("bob", 9, "died", 8)]
        with Session.open(path) as session:
            pairs, history = session.companion.recorded, session.history
            assert pairs.action_counts() == {"Heal": 5, "Build": 5, "Dance": 1}
            assert pairs.marked(Mark.MUTED).nonzero()[0].tolist() == [8]
            assert (pairs.t[9], pairs.agent.value(9), pairs.context.value(9)) == (12.5, "ann", "north")
            assert pairs.by_name["alert"].feature.values == ("calm", "wary", "panic")
            assert [(d.number, d.learner, d.action, d.allowed) for d in history.decisions.since()] == [
                (1, "tree", "Heal", ("Heal", "Build")),
                (2, "knn", "Flee", None),
            ]
            assert history.actions_taken == {1: "Wait"} and session.settings == Settings(k=3)
            assert [(entry.source, entry.code) for entry in history.refused] == [("Towers", "bad_json")]
            assert [(v.instead, v.decision, v.provisional) for v in session.verdicts] == [("Flee", 1, False)]
            assert list(differing_decisions(session)) == []
            session.claim()
    assert not sql(path, "SELECT 1 FROM events WHERE type IN ('batch', 'pair')")


def test_format_3_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-3.mimic"), tmp_path))
    assert [(rule.kind, rule.action, rule.when, rule.on) for rule in session.rules] == [
        ("pause", None, (Range("health", high=5, closed=False),), True),
        ("never", "Build", (OneOf("alert", ("wary",)),), False),
    ]
    assert [(mute.spans, mute.players) for mute in session.mutes] == [(((0, 1),), ()), ((), ("ann",))]
    assert session.companion.recorded.marked(Mark.MUTED).nonzero()[0].tolist() == [0, 8, 9]
    assert session.companion.label("Dance") == "Jig"
    drawn = list(session.history.decisions.since())[-1]
    then = session.config_at(drawn.model).settings
    assert (then.derive, then.equalise, then.variety, then.seed) == (
        ("previous action", "change in health"),
        0.5,
        0.5,
        7,
    )
    assert drawn.derived["change in health"] == -20
    assert session.companion.recorded.by_name["has a weapon"].feature.kind == "category"
    wary = {"health": 85, "alert": "wary", "armed": False}
    states = wary, wary | {"health": 70}, wary | {"armed": True}
    assert [session.classify(state) for state in states] == ["Guard", "Patrol", "Build"]


def test_format_4_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-4.mimic"), tmp_path))
    compared, what_if, acted = session.history.tour
    assert [each.caption for each in session.history.tour] == ["Then and now", "Had it been hurt", "As it acted"]
    assert (acted.decision, acted.point, what_if.row, what_if.edits) == (1, None, 2, {"health": 5.0})
    assert what_if.point.learner == "knn"
    assert not companion_at(session, compared.before).verdicts
    assert companion_at(session, compared.point).verdicts == session.verdicts != ()


def test_format_5_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5.mimic"), tmp_path))
    summary, history = session.summary().as_json(), session.history
    assert (summary["pairs"], summary["ignored"], summary["skipped_count"]) == (54, ["reward", "email"], 102)
    assert list(summary["ignored_by_default"]) == ["reward"] and summary["actions"]["true|false"] == 7
    assert session.companion.recorded.by_name["weapon"].seen == ("axe", "1")
    assert (session.verdicts[-1].learns, session.verdicts[-1].ignored) == (True, ("reward",))
    assert list(history.decisions.since())[-1].action == "Retire" and differing_decisions(session) == []
    assert (list(history.scenes)[-1].image, history.tour[-1].point.held_out) == (b"\x89PNG5", 2)
    assert [(each.value, [own.asks for own in each.participants]) for each in history.outcomes] == [(12.5, [0, 2])]


def test_format_5_with_axes_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5-axes.mimic"), tmp_path))
    kinds = {part.name: part.kind for part in session.summary().parts}
    assert kinds == {"steer": "axis", "gear": "choice", "fire": "button"} and differing_decisions(session) == []
    assert [verdict.instead for verdict in session.verdicts] == ["steer=-0.4", "fire=false"]
    values = [session.explain({"x": x}).value for x in (0, 50, 55)]
    assert [value["steer"] for value in values[:2]] == [-0.5, -0.4]
    assert [value["keys"] for value in values[1:]] == [["fire"], []]


def test_format_5_with_notes_an_edit_and_a_merge_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5-merged.mimic"), tmp_path))
    (verdict,), (rule,) = session.verdicts, session.rules
    assert (verdict.note, verdict.scope[0].high, rule.note, session.settings.k) == ("Too timid", 30, "No towers", 3)
    session.undo()
    assert (session.verdicts, session.rules, session.settings.k) == ((verdict,), (), 5)


def test_format_5_with_removals_and_merges_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5-removed.mimic"), tmp_path))
    assert (session.companion.feature_names, session.summary().actions) == (("health",), {"Attack": 4, "Heal": 2})
    assert [(each.name, each.muted) for each in session.sources()] == [("monday.jsonl", 0), ("tuesday.jsonl", 1)]
    for _ in range(4):
        session.undo()
    assert [each.pairs for each in session.sources()] == [1, 3, 3, 3] and session.sources()[0].date == 1_700_000_000


def test_format_5_with_characters_and_a_named_sum_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5-characters.mimic"), tmp_path))
    history, config = session.history, session.history.change_log.config()
    assert history.characters() == {"healer": 6, "fighter": 6, "scout": 6} and history.recording.game == "Party"
    assert [each.character for each in (*session.verdicts, *session.rules, *session.mutes)] == ["scout"] * 3
    assert [(each.character, each.action) for each in history.decisions.since()] == [("scout", "Hide|false")]
    assert (config.mapping.ends, config.mapping.starts) == (("done",), ("is_first",))
    assert config.kept_sums == ("x + 8 × rise",) and config.mapping.titles == {"x + 8 × rise": "soon"} and config.tunes
    answers = [session.explain({"x": 1, "rise": 1}, character=name).value["move"] for name in session.characters]
    assert answers == ["Heal", "Attack", "Flee"]
    assert [each.name for each in session.sources()] == ["party.jsonl", "live run 1"]


def test_format_5_with_counts_of_rests_and_a_live_runs_video_opens_whole(tmp_path):
    session = Session.open(shutil.copy(FROZEN.with_name("format-5-rests.mimic"), tmp_path))
    history = session.history
    last, (link,) = list(history.decisions.since())[-1], history.change_log.videos.values()
    assert (last.memory.rested, last.rested_by_axis) == (28, {"move.x": 28, "move.y": 28})
    assert (link.name, link.video.name, link.video.is_cut_off) == ("live run 1", "run.mkv", True)
    assert [(mark.decision, mark.seconds) for mark in link.marks] == [(10, 1)]
    assert history.imports[0].folder == r"C:\Logs" and differing_decisions(session) == []


def test_the_newest_frozen_sessions_hold_every_type_of_event(tmp_path):
    paths = [Path(shutil.copy(path, tmp_path)) for path in FROZEN.parent.glob(f"format-{FORMAT_VERSION}*.mimic")]
    assert {type(event) for path in paths for event in Journal(path).read()} == set(typing.get_args(Event))


def test_the_write_ahead_log_of_a_killed_writer_of_format_4_is_read(tmp_path):
    path = Path(shutil.copy(FROZEN.with_name("format-4.mimic"), tmp_path))
    pairs, verdicts = held(path)
    code = """
        import sqlite3
        from mimica.data.pair_table import Pair
        from mimica.storage import codec
        db = sqlite3.connect(path, isolation_level=None)
        db.execute("PRAGMA journal_mode=WAL")
        row = codec.encode(Pair({}, "Wait"))
        db.execute("INSERT INTO events (time, type, body, checksum) VALUES (1, ?, ?, ?)", row)
        os._exit(0)
    """
    printed_by(code, path)
    with Session.open(path) as session:
        session.add_pair({}, "Wait")
    assert held(path) == (pairs + 2, verdicts) and sql(path, "PRAGMA journal_mode") == [("delete",)]
    assert not list(tmp_path.glob("*-wal*"))
