"""Logs that make one session: shared ranges, layouts that differ, partitioned Parquet and actions by their names."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from mimica import MimicError, Session
from mimica.data.events import LogImported
from mimica.data.pair_table import Mark
from mimica.readers.teaching_file import read_teaching
from tests.live import Wire, run, serving
from tests.made import write_log
from tests.readers.test_recordings import demo
from tests.session.test_columns import imported, write_csv


def one_by_one(folder, path=None, **first):
    session = Session.open(path, create=True) if path else Session()
    for place, log in enumerate(sorted(each for each in folder.rglob("*") if each.is_file())):
        session.import_log(log, **({} if place else first))
    return session


def actions_of(session):
    return session.companion.recorded.action.texts()


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    return folder


def lap(path, low, rows, header="action"):
    steers = np.linspace(low, low + 1, rows, endpoint=False).round(4).tolist()
    return write_csv(path, [{"offset": steer, header: steer} for steer in steers])


def godot(path, actions, observations=2):
    path.write_text(json.dumps([[[[step] * observations for step in range(len(actions))], actions]]))
    return path


@pytest.mark.parametrize("rows", [8, 100], ids=["each too short to look continuous", "long"])
@pytest.mark.parametrize("ranges", [5, 3])
def test_laps_get_ranges_that_suit_them_all_whether_they_come_together_or_one_by_one(folder, tmp_path, rows, ranges):
    for number in range(3):
        lap(folder / f"lap{number}.csv", number, rows + number, "ACTION" if number == 1 else "action")
    together = imported(folder, ranges=ranges)
    counts = together.summary().actions
    assert sum(counts.values()) == 3 * rows + 3 and len(counts) == ranges
    assert max(counts.values()) <= 2 * min(counts.values())
    with one_by_one(folder, tmp_path / "s.mimic", ranges=ranges):
        pass
    apart = Session.open(tmp_path / "s.mimic")
    assert actions_of(apart) == actions_of(together)
    assert [feature.name for feature in apart.companion.features] == ["offset"]
    assert sum("is a measurement" in warning for warning in apart.summary().warnings) == 1
    assert not apart.history.change_log.undoable


@pytest.mark.parametrize("keys_first", [True, False])
def test_an_axis_that_is_continuous_in_only_one_recording_is_ranged_in_all(folder, keys_first):
    rng = np.random.default_rng(0)
    godot(folder / f"{int(not keys_first)}.json", [[gas, step % 3 - 1] for step, gas in enumerate(rng.random(90))])
    godot(folder / f"{int(keys_first)}.json", rng.uniform(-1, 1, (60, 2)).tolist())
    together, apart = imported(folder, ranges=3), one_by_one(folder, ranges=3)
    assert actions_of(apart) == actions_of(together) and len(set(actions_of(apart))) == 9
    assert apart.summary().pairs == 150 and not apart.companion.recorded.marked(Mark.MUTED).any()
    assert [feature.name for feature in apart.companion.features] == ["obs_0", "obs_1"]


def test_a_later_log_with_another_name_for_the_action_shares_its_ranges(folder):
    session = imported(lap(folder / "a.csv", 0, 50, "steer"), ranges=5)
    session.import_log(lap(folder / "b.csv", 1, 50, "steer"))
    session.import_log(lap(folder / "c.csv", 2, 50, "wheel"), action=["wheel"])
    counts = session.summary().actions.values()
    assert len(counts) == 5 and max(counts) <= 2 * min(counts)


@pytest.mark.parametrize("is_undone", [False, True])
def test_ranges_that_a_verdict_names_stay_when_a_log_is_added(folder, is_undone):
    session = imported(lap(folder / "a.csv", 0, 100), ranges=5)
    before = set(actions_of(session))
    session.approve({"offset": 0.1}, top := actions_of(session)[-1], reach="state")
    if is_undone:
        session.undo()
    session.import_log(lap(folder / "b.csv", 5, 100))
    if is_undone:
        session.redo()
    assert set(actions_of(session)) == before and session.classify({"offset": 0.1}) == top


def test_verdicts_on_shared_ranges_return_when_the_action_is_chosen_again(folder):
    lap(folder / "a.csv", 0, 100), lap(folder / "b.csv", 5, 100)
    session = one_by_one(folder, ranges=5)
    before = actions_of(session)
    session.approve({"offset": 0.1}, before[-1], reach="state")
    session.choose_columns(action=["offset"])
    session.choose_columns(action=["action"])
    assert actions_of(session) == before and len(session.verdicts) == 1


@pytest.mark.parametrize("ranges", [0, 5])
def test_asking_for_the_same_ranges_with_each_log_sets_no_verdict_aside(folder, ranges):
    session = imported(lap(folder / "a.csv", 0, 50), ranges=ranges)
    session.approve({"offset": 0.1}, top := actions_of(session)[-1], reach="state")
    session.import_log(lap(folder / "b.csv", 5, 50), ranges=ranges)
    assert session.classify({"offset": 0.1}) == top
    session.import_log(folder / "b.csv", ranges=3)
    assert len(session.summary().actions) == 3


@pytest.mark.parametrize("ranges", [None, 7])
def test_ranges_stay_if_the_session_does_not_say_how_many_were_asked_for(folder, ranges):
    events = imported(lap(folder / "a.csv", 0, 100), ranges=7).history.events
    session = Session()
    session.history.apply(replace(each, ranges=None) if isinstance(each, LogImported) else each for each in events)
    before = set(actions_of(session))
    session.import_log(lap(folder / "b.csv", 0.5, 100), ranges=ranges)
    assert set(actions_of(session)) == before and len(before) == 7


def test_a_verdict_on_a_range_does_not_hold_where_the_action_is_an_axis(folder, tmp_path):
    ranged = imported(log := lap(folder / "a.csv", 0, 100), ranges=5)
    ranged.approve({"offset": 0.1}, top := actions_of(ranged)[-1], reach="state")
    ranged.save_teaching(tmp_path / "verdicts.jsonl")
    (session := imported(log)).approve({"offset": 0.2}, 0.9, reach="state")
    session.merge_teaching(tmp_path / "verdicts.jsonl", "mine")
    on_number, on_range = session.check()
    assert f"“{top}”, but the action here is a number" in on_range.reason and not on_range.is_learned
    assert on_number.reason is None


def test_an_action_keeps_its_name_when_a_later_log_shows_that_it_is_a_set_of_keys(folder):
    session = imported(write_log(folder / "a.jsonl", [({"x": 1}, ["W", "A"]), ({"x": 2}, ["S", "D"])]))
    session.choose_columns(action_names={"W|A": "Veer"})
    session.import_log(write_log(folder / "b.jsonl", [({"x": 3}, ["W"])]))
    answer = session.classify({"x": 1}, "knn")
    assert (answer, session.companion.label(answer)) == ("A|W", "Veer")


def test_no_ranges_means_none_for_later_logs_too(folder):
    lap(folder / "a.csv", 0, 20), lap(folder / "b.csv", 1, 20)
    assert len(one_by_one(folder, ranges=0).summary().actions) == 40


LAYOUTS = {
    "3 observations where a.txt has 2": lambda path, n: godot(path, [[0], [1]] * (9 - n), observations=n),
    "3 action values where a.txt has 2": lambda path, n: godot(path, [[0] * n, [1] * n] * (9 - n)),
    "3 columns where a.txt has 2": lambda path, n: path.write_text((",".join("7" * n) + "\n") * (9 - n)),
    "3 observations where a.txt has 2.": lambda path, n: path.write_bytes(demo(steps=[([1] * n, 0, False)] * (9 - n))),
}


@pytest.mark.parametrize("said", LAYOUTS)
def test_unnamed_values_of_another_number_are_never_matched_by_position(folder, said):
    LAYOUTS[said](folder / "a.txt", 2), LAYOUTS[said](folder / "b.txt", 3)
    alone, together = imported(folder / "a.txt"), imported(folder).summary()
    assert together.logs == alone.summary().logs
    assert any(warning.startswith("b.txt was left out") and said in warning for warning in together.warnings)
    with pytest.raises(MimicError, match=f"b.txt has {said}"):
        alone.import_log(folder / "b.txt")


def test_a_folder_adds_the_recordings_that_fit_the_session_though_its_longest_does_not(folder, tmp_path):
    session = imported(godot(tmp_path / "first.json", [[0], [1]]))
    godot(folder / "long.json", [[0], [1]] * 9, observations=3), godot(folder / "short.json", [[1], [0], [1]])
    session.import_log(folder)
    assert session.summary().logs == {"first.json": 2, "short.json": 3}


def test_a_named_vector_of_another_length_is_warned_of(folder):
    write_log(folder / "a.jsonl", [({"rays": [1] * 5, "hp": 1}, "Run")])
    write_log(folder / "b.jsonl", [({"rays": [1] * 6, "hp": 1}, "Hide")])
    summary = imported(folder).summary()
    assert summary.pairs == 2 and any("“rays” has 6 values in b.jsonl but 5" in each for each in summary.warnings)


def test_partitioned_parquet_has_its_folders_as_columns(folder):
    """Several of its files have the very same bytes."""
    rows = [
        {"level": level, "zone": zone, "hp": hp, "action": "Run" if hp > 1 else "Hide"}
        for level in (-1, 2, None)
        for zone in ("dark/cave =1", "007")
        for hp in (1.0, 2.0)
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), folder, ["level", "zone"], basename_template="part-{i}.parquet")
    for session in (imported(folder), one_by_one(folder)):
        pairs = session.companion.recorded
        read = [pairs.state(row) | {"action": pairs.action_at(row)} for row in range(len(pairs))]
        assert len(read) == len(rows) and all(row in read for row in rows)
        assert session.summary().logs["level=2/zone=007/part-0.parquet"] == 2
        assert all("already" in note for note in session.import_log(folder)) and session.summary().pairs == len(rows)


def test_the_action_may_be_the_partition(folder):
    pq.write_to_dataset(pa.table({"hp": [1, 2, 3], "action": ["Run", "Hide", "Run"]}), folder, ["action"])
    assert imported(folder).summary().actions == {"Run": 2, "Hide": 1}


@pytest.fixture
def renamed(folder):
    pairs = [({"hp": 1}, "Heal"), ({"hp": 9}, "Fight")]
    return imported(write_log(folder / "a.jsonl", pairs), action_names={"Heal": "CastHeal"})


def test_a_log_that_uses_an_actions_given_name_means_that_action(renamed, folder):
    renamed.import_log(write_log(folder / "b.jsonl", [({"hp": 2}, "CastHeal"), ({"hp": 3}, "Heal")]))
    assert renamed.summary().actions == {"Heal": 3, "Fight": 1}


def test_the_name_may_be_given_with_the_log_that_uses_it(folder):
    session = imported(write_log(folder / "a.jsonl", [({"hp": 1}, "Heal")]))
    session.import_log(write_log(folder / "b.jsonl", [({"hp": 2}, "CastHeal")]), action_names={"Heal": "CastHeal"})
    assert session.summary().actions == {"Heal": 2}


def test_a_given_name_is_understood_in_an_action_column_that_was_chosen_later(folder):
    session = imported(write_csv(folder / "a.csv", [{"hp": 1, "spell": "Heal", "action": "Go"}]))
    session.choose_columns(action=["spell"], action_names={"Heal": "CastHeal"})
    session.import_log(write_csv(folder / "b.csv", [{"hp": 2, "spell": "CastHeal", "action": "Go"}]))
    assert session.summary().actions == {"Heal": 2}


def test_swapped_names_leave_a_later_log_as_it_is(renamed, folder):
    renamed.choose_columns(action_names={"Heal": "Fight", "Fight": "Heal"})
    renamed.import_log(write_log(folder / "b.jsonl", [({"hp": 2}, "Heal")]))
    assert renamed.summary().actions == {"Heal": 2, "Fight": 1}


def test_two_actions_never_show_under_one_name(renamed, folder):
    renamed.choose_columns(action_names={"Fight": "Attack"})
    renamed.undo()
    renamed.import_log(write_log(folder / "b.jsonl", [({"hp": 5}, "Attack")]))
    renamed.redo()
    labels = list(map(renamed.companion.label, renamed.summary().actions))
    assert sorted(labels) == ["Attack", "Attack (as recorded)", "CastHeal"]


def test_pairs_verdicts_and_rules_may_use_the_given_name(renamed):
    renamed.add_pair({"hp": 2}, "CastHeal")
    assert renamed.reject({"hp": 9}, "Fight", instead="CastHeal").instead == "Heal"
    assert renamed.add_rule("never", "CastHeal", "hp > 50").action == "Heal"
    assert renamed.summary().actions == {"Heal": 2, "Fight": 1}


def test_verdicts_from_a_session_that_recorded_the_given_name_are_about_the_same_action(renamed, folder):
    other = imported(write_log(folder / "b.jsonl", [({"hp": 2}, "CastHeal"), ({"hp": 8}, "Fight")]))
    other.reject({"hp": 9}, "Fight", instead="CastHeal")
    other.save_copy(folder / "other.mimic")
    assert run("export", folder / "other.mimic", "--verdicts", "--to", folder / "v.jsonl").returncode == 0
    renamed.merge(read_teaching(folder / "v.jsonl"))
    assert renamed.classify({"hp": 9}) == "Heal"


def test_a_game_that_uses_the_given_name_teaches_that_action_and_is_answered_with_the_name(renamed, tmp_path):
    renamed.save_copy(path := tmp_path / "s.mimic")
    with serving(path) as host, Wire(host.port) as new, Wire(host.port) as old:
        new.hello(actions=["CastHeal", "Fight"])
        assert new.ask({"hp": 1})["action"] == "CastHeal"
        new.teach([({"hp": 2}, "CastHeal")])
        answer = new.ask({"hp": 9}, allowed=["CastHeal"])
        assert answer["action"] == answer["ranked"][0]["action"] == "CastHeal"
        verdict = {"type": "verdict", "verdict": "reject", "state": {"hp": 8}, "action": "Fight", "instead": "CastHeal"}
        assert not new.errors(verdict)
        assert old.ask({"hp": 8})["action"] == "Heal"
    assert Session.open(path).summary().actions == {"Heal": 2, "Fight": 1}


def test_a_log_that_was_left_out_is_not_warned_of_once_it_has_come_in(folder):
    lap(folder / "a.csv", 0, 30), (folder / "b.csv").write_text("")
    session = imported(folder)
    assert any("b.csv was left out" in warning for warning in session.summary().warnings)
    session.import_log(lap(folder / "b.csv", 1, 30))
    assert not any("left out" in warning for warning in session.summary().warnings)


def test_a_log_that_is_left_out_adds_no_part_to_the_action(folder):
    write_log(folder / "a.jsonl", [({"song": n}, {"dance": n > 2}) for n in range(5)])
    write_log(folder / "b.jsonl", [({"x": n}, {"jump": n > 4, "fire": n > 7}) for n in range(10)])
    (session := Session()).import_log(folder)
    assert session.summary().logs == {"b.jsonl": 10}
    assert session.explain({"x": 9}).value == {"jump": True, "fire": True} and session.classify({"x": 9}) == "true|true"


def test_the_tail_of_a_grown_log_runs_on_from_its_start_and_from_no_other_log(folder):
    session = Session()
    for name, size in (("a", 2), ("a", 4), ("b", 1), ("a", 6)):
        session.import_log(write_log(folder / f"{name}.jsonl", [({name: n, "x": 0}, "Go") for n in range(size)]))
    assert session.companion.recorded.previous.tolist() == [-1, 0, 1, 2, -1, -1, 5]


def test_an_episode_that_a_logs_tail_discards_is_muted_from_its_start(folder):
    def pairs(*agents):
        return [{"state": {"x": 0}, "action": "Go", "agent": agent} for agent in agents]

    lines = [
        *pairs("a"),
        {"type": "episode"},
        *pairs("b", "a", "a"),
        {"type": "episode", "agent": "a", "discard": True},
    ]
    session, log = Session(), folder / "a.jsonl"
    for size in (4, 5, 6):
        log.write_text("".join(json.dumps(line) + "\n" for line in lines[:size]))
        session.import_log(log)
        if size == 4:
            (other := folder / "b.jsonl").write_text(json.dumps(pairs("a")[0] | {"action": "Stop"}))
            session.import_log(other), session.remove_log("b.jsonl")
    session.import_log(other), session.train()
    assert session.companion.trained.marked(Mark.MUTED).tolist() == [False, False, True, False, True]
