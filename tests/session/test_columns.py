"""Choosing, naming and changing columns, in one log or many, with no verdict lost."""

import csv
import gzip

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Mark
from mimica.readers import read_table
from mimica.readers.suspects import likely_action
from tests.made import habit, play, write_log
from tests.shared import shared_log

CODES = {"Heal": 0, "Build": 1, "Wait": 2}
HURT = {"hp": 12.5, "gold": 40, "lane": 1}


def rows_of(n=300, seed=0):
    """Two players take turns, in rounds of 100 rows. `plan` is what each does next."""
    states = [state for state, _ in play(n + 2, seed)]
    return [
        {"clock": f"{row // 60}:{row % 60:02}", "who": "ab"[row % 2], "round": row // 100, "hp": state["health"]}
        | {"gold": state["gold"], "lane": row % 3, "move": habit(state), "code": CODES[habit(state)]}
        | {"plan": habit(states[row + 1])}
        for row, state in enumerate(states[:n])
    ]


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def imported(path, **choices):
    session = Session()
    session.import_log(path, **choices)
    return session


@pytest.fixture
def log(tmp_path):
    return write_csv(tmp_path / "play.csv", rows_of())


OTHERS = ["clock", "who", "round", "move", "plan"]


def test_choices_at_import_and_choices_made_later_come_to_the_same(log):
    details = {"time": "CLOCK", "agent": "who", "episode": "round", "kinds": {"lane": "category"}}
    details |= {"names": {"hp": "health"}, "action_names": {0: "Heal"}}
    at_once = imported(log, action=["code"], ignore=["move", "plan"], **details)
    later = imported(log, action=["plan"])
    later.choose_columns(action=["code"], ignore=["move"], **details)
    for session in (at_once, later):
        pairs = session.companion.recorded
        assert [(f.name, f.kind) for f in session.companion.features] == [
            ("health", "number"),
            ("gold", "number"),
            ("lane", "category"),
        ]
        assert (pairs.t[61], pairs.agent.value(61)) == (61, "b")
        assert pairs.marked(Mark.STARTS_EPISODE).nonzero()[0].tolist() == [0, 1, 100, 101, 200, 201]
        assert session.explain(HURT).sentence.startswith("Because health is under")
        assert session.companion.label(session.classify({"health": 5})) == "Heal"
    with pytest.raises(MimicError, match="nothing to undo"):
        at_once.undo()


def test_verdicts_and_rules_follow_a_feature_through_renaming_a_new_kind_and_undo(log, tmp_path):
    with Session.open(tmp_path / "s.mimic", create=True) as session:
        session.import_log(log, action=["move"], ignore=["clock", "who", "round", "code", "plan"])
        session.reject(HURT, "Heal", instead="Wait", reach="hp < 20")
        session.add_rule("always", "Build", "lane = 2")
        states = [HURT, HURT | {"hp": 3}, HURT | {"hp": 25}, HURT | {"lane": 2}]
        session.choose_columns(names={"hp": "health", "plan": "next"}, kinds={"lane": "category"})
        session.choose_columns(names={"health": "life"})
    session = Session.open(tmp_path / "s.mimic")
    assert "where life is under 20" in session.explain(states[1]).sentence and "next" in session.settings.ignore
    for _ in range(3):
        assert [session.classify(state) for state in states] == ["Wait", "Wait", "Heal", "Build"]
        assert [checked.reason for checked in session.check()] == [None]
        session.undo()
    session.close()


def test_a_verdict_carries_over_to_an_action_with_the_same_names_and_waits_for_its_own_otherwise(log):
    session = imported(log, action=["plan"], ignore=["clock", "who", "round", "move", "code"])
    session.reject(HURT, "Heal", instead="Build")
    session.choose_columns(action=["move"])
    assert session.classify(HURT) == "Build" and "plan" in session.settings.ignore
    session.choose_columns(action=["code"])
    assert (session.classify(HURT), session.verdicts) == ("0", ())
    assert any("set aside" in warning for warning in session.summary().warnings)
    session.approve(HURT, "2")
    session.choose_columns(action=["lane"])
    assert not session.verdicts
    for action, answer in (("code", "2"), ("move", "Build")):
        session.choose_columns(action=[action])
        assert session.classify(HURT) == answer and len(session.verdicts) == 1


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"names": {"hp": "x", "gold": "x"}}, "another column's name"),
        ({"names": {"hpp": "x"}}, "Did you mean “hp”"),
        ({"kinds": {"who": "number"}}, "cannot be a number"),
        ({"kinds": {"lane": "boolean"}}, "cannot be a boolean: it has values such as “2”"),
        ({"kinds": {"lane": "colour"}}, "no kind of feature"),
        ({"time": "who"}, "cannot be the time"),
        ({"action_names": {7: "Fire"}}, "no action “7”"),
        ({"action_names": {0: "Fire", 1: "Fire"}}, "Two actions"),
        ({"ranges": 1}, "2 to 20 ranges"),
        ({"action": ["3"]}, "no column called “3”"),
        ({"rename": {}}, "no choice called"),
    ],
)
def test_a_choice_that_cannot_be_used_is_refused(log, choices, words):
    session = imported(log, action=["code"], ignore=OTHERS)
    version = session.history.change_log.version
    with pytest.raises(MimicError, match=words):
        session.choose_columns(**choices)
    assert session.history.change_log.version == version


def steering(path, seed, scale=1.0, digits=4):
    angles = np.sin(np.arange(2000) / 40 + seed)
    return write_csv(path, [{"angle": round(a, 3), "action": round(a * scale, digits)} for a in angles.tolist()])


@pytest.mark.parametrize(("scale", "digits"), [(1.0, 4), (100, None), (30000, None)])
def test_a_continuous_action_is_put_into_the_ranges_asked_for_which_later_logs_share(tmp_path, scale, digits):
    session = imported(steering(tmp_path / "a.csv", 0, scale, digits), ranges=5)
    actions = set(session.summary().actions)
    assert len(actions) == 5 and "into 5 ranges" in session.summary().warnings[0]
    assert session.classify({"angle": -1}).startswith("very low (under -") and len(session.companion.features) == 1
    session.import_log(steering(tmp_path / "b.csv", 1, scale / 2, digits))
    assert len(session.summary().actions) == 5
    session.choose_columns(ranges=3)
    assert len(session.summary().actions) == 3 and len(session.companion.features) == 1


def test_codes_stay_codes_and_a_games_list_of_numbers_is_ranged_by_its_parts(tmp_path):
    rng = np.random.default_rng(0)
    coded = write_csv(tmp_path / "a.csv", [{"x": 1, "action": code} for code in rng.integers(0, 90, 3000).tolist()])
    assert len(imported(coded).summary().actions) == 90
    sticks = write_log(tmp_path / "b.jsonl", [({"x": 1}, [*stick, 1]) for stick in rng.random((3000, 2)).tolist()])
    assert len(imported(sticks, ranges=3).summary().actions) == 9


def test_the_action_that_is_offered_is_neither_an_earlier_nor_a_later_one(tmp_path):
    rows = [{"last action": n % 2, "since action": n, "move": n % 3, "next move": n % 4, "x": n} for n in range(9)]
    assert likely_action(read_table(write_csv(tmp_path / "a.csv", rows)).pairs) == ("move",)


def test_the_leak_in_a_public_log_is_never_offered_as_the_action():
    path, entry = shared_log("pacman-2.arff")
    assert likely_action(read_table(path).pairs) == tuple(entry["action"])


def test_a_folder_makes_one_session_that_knows_where_each_pair_came_from(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    write_csv(folder / "run 10.csv", [{name.upper(): cell for name, cell in row.items()} for row in rows_of(50, 1)])
    first = write_csv(folder / "run 2.csv", rows_of(100))
    (folder / "run 3.csv.gz").write_bytes(gzip.compress(first.read_bytes()))
    (folder / "read me.txt").write_text("These are the runs\nfrom the playtest on\nMonday and on Tuesday\n")
    (folder / "picture.png").write_bytes(b"\x89PNG")
    session = Session()
    notes = session.import_log(folder, action=["move"], ignore=["plan"])
    summary = session.summary()
    assert notes == ["run 3.csv.gz is already in this session, so nothing was added."]
    assert summary.logs == {"run 2.csv": 100, "run 10.csv": 50} and session.timeline().log_of(100) == "run 10.csv"
    assert "HP" not in session.companion.recorded.by_name and summary.ignored == ("plan",)
    assert any(warning.startswith("read me.txt was left out") for warning in summary.warnings)
    write_csv(folder / "run 11.csv", rows_of(20, 2))
    session.import_log(folder)
    assert session.summary().pairs == 170 and set(session.summary().actions) == set(CODES)


def test_a_pair_with_no_action_in_the_chosen_column_is_not_given_one(tmp_path):
    rows = [{"x": n, "weapon": ["bow", "", "sword"][n % 3], "action": "Wait"} for n in range(9)]
    session = imported(write_csv(tmp_path / "a.csv", rows))
    session.choose_columns(action=["weapon"])
    session.add_pair({"x": 50}, "bow")
    session.train()
    assert session.summary().actions == {"bow": 4, "sword": 3, "(no action)": 3}
    assert dict(session.explain({}).ranked).keys() == {"bow", "sword"}
    assert "3 pairs with no action" in session.summary().warnings[-1]


def test_a_later_log_may_use_the_names_that_features_were_given(tmp_path):
    session = imported(write_csv(tmp_path / "a.csv", [{"hp": 1, "action": "a"}]), names={"hp": "health"})
    session.import_log(write_csv(tmp_path / "b.csv", [{"Health": 2, "action": "a"}]))
    assert [(c.name, c.data.tolist()) for c in session.companion.recorded.columns] == [("health", [1, 2])]
    with pytest.raises(MimicError, match="what you call another"):
        session.import_log(write_csv(tmp_path / "c.csv", [{"hp": 1, "health": 2, "action": "a"}]))


def test_a_gamepad_log_after_a_keyboard_one_makes_an_axis_and_its_words_are_kept(tmp_path):
    session = imported(write_csv(tmp_path / "keys.csv", [{"angle": n, "action": n % 3 - 1} for n in range(30)]))
    turns = [{"angle": n, "action": "Brake" if n % 15 == 0 else round(np.sin(n / 9), 4)} for n in range(900)]
    session.import_log(write_csv(tmp_path / "pad.csv", turns))
    summary = session.summary()
    assert (summary.pairs, summary.actions["Brake"], summary.actions["0"]) == (930, 60, 10)
    assert [part.kind for part in summary.parts] == ["axis"]


def test_a_mask_of_buttons_is_no_measurement(tmp_path):
    rng = np.random.default_rng(0)
    masks = np.where(rng.random(4000) < 0.8, rng.integers(0, 4, 4000), rng.integers(0, 64, 4000))
    assert len(imported(write_csv(tmp_path / "a.csv", [{"x": 1, "action": m} for m in masks])).summary().actions) == 64


def test_a_stray_table_does_not_take_over_a_folder_and_nothing_comes_in_twice(tmp_path):
    log = write_csv(tmp_path / "a.csv", [{"x": n, "action": "ab"[n // 3 % 2]} for n in range(3000)])
    write_csv(tmp_path / "fps.csv", [{"frame": n, "fps": 60} for n in range(5000)])
    session = imported(tmp_path)
    assert session.summary().logs == {"a.csv": 3000}
    with pytest.raises(MimicError, match="would repeat some"):
        session.import_log(log, sample=1000)
    with pytest.raises(MimicError, match="this session's action"):
        session.import_log(tmp_path / "fps.csv")


def test_columns_by_number_and_a_time_in_milliseconds(tmp_path):
    log = write_csv(tmp_path / "a.csv", [{"at": 1_790_000_000_000 + 500 * n, "x": 1, "action": "a"} for n in range(3)])
    assert imported(log, time="1", names={"2": "y"}).companion.recorded.t.tolist() == [0, 0.5, 1]


def test_a_sample_holds_only_whole_stretches(tmp_path):
    rows = [{"n": n, "action": "abc"[n // 7 % 3]} for n in range(21_000)]
    pairs = imported(write_csv(tmp_path / "long.csv", rows), sample=2000).companion.recorded
    lengths = np.bincount(pairs.stretch_start)
    assert set(lengths[lengths > 0].tolist()) == {7} and 1200 < len(pairs) <= 2000
    assert np.ptp(pairs.by_name["n"].data) > 19_000


def test_a_pair_added_under_a_given_name_follows_the_next_renaming():
    session = Session()
    session.add_pair({"hp": 1}, "Heal")
    session.choose_columns(names={"hp": "health"})
    session.add_pair({"health": 2}, "Wait")
    session.choose_columns(names={"health": "life"})
    assert [session.view().recorded.state(row) for row in range(2)] == [{"life": 1}, {"life": 2}]
