"""States and actions in two files."""

import numpy as np
import pytest

from mimica import Session
from mimica.export import protected_files
from mimica.util.errors import MimicError
from tests.readers.test_arrays import ACTIONS, ENDS, OBS, PAIRS, starts_of
from tests.readers.test_files import pairs_of, saved

STATES, DONE = "hp,gold\n20,1\n90,2\n50,3\n", "action\nGo heal\nFight\nGo heal\n"
JOINED = [({"hp": 20, "gold": 1}, "Go heal"), ({"hp": 90, "gold": 2}, "Fight"), ({"hp": 50, "gold": 3}, "Go heal")]


class Recorded:
    def __init__(self, *paths, **choices):
        self.session = Session()
        self.session.import_log(*paths, **choices)
        self.pairs = self.session.history.recording.pairs()


@pytest.mark.parametrize("names", [("states.csv", "actions.csv"), ("a.txt", "b.txt"), ("X_train.csv", "y_train.csv")])
def test_two_files_are_one_log_in_either_order(tmp_path, names):
    paths = [saved(tmp_path, name, text) for name, text in zip(names, (STATES, DONE), strict=True)]
    for given in (paths, paths[::-1], [tmp_path]):
        log = Recorded(*given)
        assert pairs_of(log) == JOINED
        assert log.session.import_log(*paths) == [
            f"{' + '.join(names)} is already in this session, so nothing was added."
        ]
    assert paths[0] in protected_files(log.session, [], paths[0])
    saved(tmp_path, names[0], STATES + "7,4\n"), saved(tmp_path, names[1], DONE + "Flee\n")
    log.session.import_log(*paths)
    assert log.session.history.pair_count == 4


@pytest.mark.parametrize("header", ["key\n", ""])
def test_actions_with_spaces_are_one_column(tmp_path, header):
    saved(tmp_path, "states.csv", STATES), saved(tmp_path, "actions.csv", DONE.replace("action\n", header))
    assert pairs_of(Recorded(tmp_path)) == JOINED


def test_arrays_with_a_last_observation_and_flags(tmp_path):
    for name, values in {"obs": np.insert(OBS, 6, -1, axis=0), "acts": ACTIONS, "dones": ENDS > 0}.items():
        np.save(tmp_path / name, values)
    log = Recorded(tmp_path)
    assert (pairs_of(log), starts_of(log)) == (PAIRS, [0, 4])


def test_several_runs_are_matched_by_their_names(tmp_path):
    for run in (10, 2):
        saved(tmp_path, f"run{run}_states.csv", f"hp,gold\n{run},0\n")
        saved(tmp_path, f"run{run}_actions.csv", f"left,right\n{run},1\n")
    assert pairs_of(Recorded(tmp_path)) == [({"hp": 2, "gold": 0}, "2|1"), ({"hp": 10, "gold": 0}, "10|1")]


def test_two_files_may_be_in_different_folders(tmp_path):
    (tmp_path / "other").mkdir()
    actions = "action,note\nGo heal,a\nFight,b\nGo heal,c\n"
    log = Recorded(saved(tmp_path, "states.csv", STATES), saved(tmp_path / "other", "actions.csv", actions))
    assert pairs_of(log) == JOINED and "“note”" in log.session.summary().warnings[0]


def test_a_skipped_line_shifts_no_other(tmp_path):
    saved(tmp_path, "states.csv", STATES.replace("90,2", "90,2,torn")), saved(tmp_path, "actions.csv", DONE)
    assert pairs_of(Recorded(tmp_path)) == JOINED[::2]


def test_a_sample_is_taken_after_joining(tmp_path):
    saved(tmp_path, "states.csv", "hp,gold\n" + "".join(f"{row % 7},0\n" for row in range(400)))
    saved(tmp_path, "actions.csv", "action\n" + "".join(f"do{row % 7}\n" for row in range(400)))
    pairs = pairs_of(Recorded(tmp_path, sample=100))
    assert 50 < len(pairs) <= 100 and all(action == f"do{state['hp']:g}" for state, action in pairs)


def test_a_column_that_both_have_must_agree(tmp_path):
    saved(tmp_path, "states.csv", STATES), saved(tmp_path, "actions.csv", "gold,key\n1,Go heal\n2,Fight\n3,Go heal\n")
    assert pairs_of(Recorded(tmp_path)) == JOINED
    saved(tmp_path, "actions.csv", "gold,key\n1,Go heal\n3,Fight\n2,Go heal\n")
    with pytest.raises(MimicError, match=r"line 3, differ in “gold”"):
        Recorded(tmp_path)


@pytest.mark.parametrize(("states", "actions"), [(STATES, ""), ("", DONE)])
def test_half_of_a_log_is_not_opened_alone(tmp_path, states, actions):
    saved(tmp_path, "states.csv", states), saved(tmp_path, "actions.csv", actions)
    with pytest.raises(MimicError, match="empty"):
        Recorded(tmp_path)


def test_files_of_unequal_length_are_refused(tmp_path):
    saved(tmp_path, "a.csv", STATES + "7,4\n"), saved(tmp_path, "b.csv", DONE)
    with pytest.raises(MimicError, match=r"a\.csv has 4 rows and b\.csv has 3"):
        Recorded(tmp_path)


@pytest.mark.parametrize("header", ["hp,move\n", ""])
def test_two_whole_logs_are_not_joined(tmp_path, header):
    saved(tmp_path, "map_x.csv", header + "1,Run\n2,Run\n"), saved(tmp_path, "map_y.csv", header + "3,Hit\n4,Hit\n")
    assert len(Recorded(tmp_path).pairs) == 4
