"""The session as a library: pairs, imports, the data folder, and export."""

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Mark
from mimica.export import export
from mimica.session.importing.sources import read_tables
from mimica.session.locations import existing_session_paths, make_sessions_folder, new_session_path
from tests.made import HURT, RICH, answers, play, session_of, write_log


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "play.jsonl", play(60))


def imported(*logs):
    session = Session()
    for path in logs:
        session.import_log(path)
    return session


def rows_in(pairs):
    return [
        (pairs.state(row), pairs.action_at(row), str(pairs.t[row]), pairs.agent.value(row), pairs.context.value(row))
        for row in range(len(pairs))
    ]


def test_pairs_are_learned_at_the_next_train():
    session = Session()
    session.add_pair({"at": [1, 2], "hp": np.float32(3)}, 3.0)
    assert session.classify({"at": [1, 2]}) is None
    session.train()
    session.add_pair({"at": {"x": 9, "y": 9}, "hp": 3}, ["up", True])
    assert session.classify({"at": "(9, 9)"}) == "3"
    session.train()
    assert session.classify({"at": "(9, 9)"}) == "up|true"
    assert [feature.name for feature in session.summary().features] == ["at.x", "at.y", "hp"]


def test_the_same_bytes_add_nothing_under_any_name(log):
    copy = log.with_name("copy.jsonl")
    copy.write_bytes(log.read_bytes())
    session = imported(log)
    assert "nothing was added" in session.import_log(copy)[0]
    assert session.summary().pairs == 60


def test_a_grown_file_adds_its_tail(log):
    session = imported(log)
    for n in (75, 90):
        assert "15 new pairs" in session.import_log(write_log(log, play(n)))[0]
    assert answers(session) == answers(imported(log))
    assert session.companion.recorded.stretch_start.tolist() == imported(log).companion.recorded.stretch_start.tolist()


def test_a_torn_last_line_comes_in_once_it_is_finished(log):
    whole = log.read_bytes()
    log.write_bytes(whole[:-20])
    session = imported(log)
    assert (session.summary().pairs, len(session.summary().skipped)) == (59, 1)
    log.write_bytes(whole)
    session.import_log(log)
    assert (session.summary().pairs, session.summary().skipped) == (60, ())


def test_equal_rows_are_never_merged_and_stretches_end_with_their_log(tmp_path):
    one = write_log(tmp_path / "one.jsonl", [(HURT, "Heal")] * 3)
    other = write_log(tmp_path / "other.jsonl", [(dict(reversed(HURT.items())), "Heal")] * 3)
    assert imported(one, other).companion.recorded.stretch_start.tolist() == [0, 0, 0, 3, 3, 3]


def test_a_grown_table_keeps_its_action_and_ignored_columns(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("move,hp,frame\nup,1,0\ndown,9,1\n")
    session = Session()
    session.import_log(table, action=["move"], ignore=["frame"])
    table.write_text(table.read_text() + "up,2,2\n")
    session.import_log(table)
    assert (session.summary().actions, session.settings.ignore) == ({"up": 2, "down": 1}, ("frame",))
    session.import_log(table, action=["hp"])
    assert session.summary().actions == {"1": 1, "9": 1, "2": 1}


def test_odd_logs_open_with_warnings(tmp_path, log):
    assert "only one action" in imported(write_log(tmp_path / "a.jsonl", [(HURT, "Heal")])).summary().warnings[0]
    assert (
        "shares no feature" in imported(log, write_log(tmp_path / "b.jsonl", [({"z": 1}, "A")])).summary().warnings[0]
    )
    session = imported(log, write_log(tmp_path / "c.jsonl", [({"gold": "lots"}, "A")]))
    assert "“gold” is a category" in session.summary().warnings[0]
    assert session.classify(HURT) == "Heal"


def at_home(log):
    session = imported(log)
    make_sessions_folder()
    session.store_at(new_session_path(read_tables([log])))
    return session


def test_a_logs_first_verdict_makes_a_session_that_is_found_by_content(log):
    def homes(data):
        (other := log.with_name("other.jsonl")).write_bytes(data)
        return existing_session_paths(read_tables([other]))

    data = log.read_bytes()
    with at_home(log) as session:
        assert (session.path, homes(data)) == (None, [])
        session.reject(HURT, "Heal", instead="Wait")
    assert log.read_bytes() == data
    assert homes(data) == homes(data + b"more\n") == [session.path]
    assert homes(data[:-1]) == homes(b" " + data) == []
    assert answers(Session.open(session.path)) == answers(session)


def test_two_windows_on_one_log_share_its_session(log):
    with at_home(log) as first, at_home(log) as second:
        first.approve(HURT, "Wait")
        first.close()
        second.approve(RICH, "Wait")
    reopened = Session.open(first.path)
    assert (reopened.summary().pairs, [verdict.id for verdict in reopened.verdicts]) == (60, [1, 2])


def test_storing_over_another_session_loses_neither(tmp_path, log):
    path = tmp_path / "taken.mimic"
    with Session.open(path, create=True) as other:
        session_of(play(5), other)
    with imported(log) as session:
        session.store_at(path)
        for _ in range(2):
            with pytest.raises(MimicError, match="another session"):
                session.approve(HURT, "Wait")
        assert (session.summary().pairs, Session.open(path).summary().pairs) == (60, 5)


def test_a_failed_first_save_can_be_made_elsewhere(tmp_path, log):
    with imported(log) as session:
        session.store_at(tmp_path / "nowhere" / "s.mimic")
        with pytest.raises(MimicError, match="Not saved"):
            session.approve(HURT, "Wait")
        assert (session.path, session.verdicts) == (None, ())
        session.store_at(tmp_path / "s.mimic")
        session.approve(HURT, "Wait")
    assert answers(Session.open(tmp_path / "s.mimic")) == answers(session)


def test_a_data_folder_that_cannot_be_made_names_the_way_out(data_folder):
    data_folder.write_text("a file is in the way")
    with pytest.raises(MimicError, match="MIMIC_DATA_DIR"):
        make_sessions_folder()


def test_an_export_reads_back_the_same(tmp_path):
    session = Session()
    session.add_pair({"x": 0.1 + 0.2, 'naïve "\n': "a\u2028b", "on": True, "id": "007"}, "3.50", t=0.5, agent="ann")
    session.add_pair({"x": -np.inf, "pos": [1e300, 5e-324], "id": "x"}, "None", context="north")
    session.add_pair({"x": None, "on": False}, ["a", "b"], t=2, agent=7)
    session.train()
    session.approve({"x": 4}, "None")
    assert export(session.companion, tmp_path / "out.jsonl").counts["pairs"] == 4
    back = imported(tmp_path / "out.jsonl").companion.recorded
    assert rows_in(back) == rows_in(session.companion.pairs)
    assert back.marked(Mark.REINFORCEMENT).tolist() == [False, False, False, True]


def test_an_export_keeps_episodes_and_what_does_not_teach(tmp_path):
    pair = '{"state": {"x": 1}, "action": "A"%s}\n'
    lines = [pair % "", '{"type": "episode", "discard": true}\n', pair % "", pair % ', "role": "companion"', pair % ""]
    (tmp_path / "in.jsonl").write_text("".join(lines))
    session = imported(tmp_path / "in.jsonl")
    export(session.companion, tmp_path / "out.jsonl")
    assert imported(tmp_path / "out.jsonl").companion.recorded.marks.tolist() == [12, 8, 9, 0]
    assert session.companion.recorded.marks.tolist() == [12, 8, 9, 0]


def test_an_export_picks_its_pairs_and_leaves_out_the_ignored(tmp_path, log):
    session, target = imported(log), tmp_path / "out.jsonl"
    with pytest.raises(MimicError, match="no such pairs"):
        export(session.companion, target, "reinforcement")
    session.reject(HURT, "Heal", instead="Wait")
    session.configure(ignore=["zone"])
    assert [
        export(session.companion, target, which).counts["pairs"] for which in ("all", "recorded", "reinforcement")
    ] == [
        61,
        60,
        1,
    ]
    assert imported(target).companion.recorded.state(0) == {"health": 12.5, "gold": 40, "armed": True}


def test_an_export_never_overwrites_its_source_or_leaves_half_a_file(tmp_path, log):
    data, companion = log.read_bytes(), imported(log).companion
    (tmp_path / "link.jsonl").hardlink_to(log)
    for target in (log, tmp_path / "link.jsonl"):
        with pytest.raises(MimicError, match="source itself"):
            export(companion, target, sources=[log])

    def interrupt(stage, done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(companion, log, progress=interrupt)
    assert log.read_bytes() == data
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.jsonl", "play.jsonl"]


def test_a_shorter_copy_of_a_log_that_grew_adds_nothing(tmp_path):
    session = Session()
    for length in (10, 30, 20):
        (log := tmp_path / "run.csv").write_text("hp,action\n" + "".join(f"{n},A{n % 3}\n" for n in range(length)))
        notes = session.import_log(log)
    assert session.history.pair_count == 30 and "longer copy" in notes[0]
    assert session.approve({"hp": 17}, "A1").row == 17


def test_text_is_not_refused_for_a_feature_that_has_never_had_a_value():
    session = session_of([(state | {"target": None}, action) for state, action in play()])
    assert session.classify(HURT | {"target": "orc"}) == "Heal"
    with pytest.raises(MimicError, match="“gold” is a number"):
        session.classify(HURT | {"gold": "lots"})


def test_a_setting_is_set_back_after_another_writer_has_changed_it(tmp_path, log):
    with Session.open(tmp_path / "play.mimic", create=True) as session:
        session.import_log(log)
    usual = session.settings.k
    with Session.open(session.path) as other:
        other.configure(k=usual + 1)
    with session:
        session.configure(k=usual)
    assert Session.open(session.path).settings.k == usual


def test_a_session_that_has_no_file_yet_has_nothing_to_catch_up_with(tmp_path):
    with Session.open(tmp_path / "new.mimic", create=True) as session:
        assert not session.catch_up()
        session.configure(k=3)
    assert Session.open(session.path).settings.k == 3
