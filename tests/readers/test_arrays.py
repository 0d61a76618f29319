"""NumPy's files and HDF5."""

import gzip
import io
import os
import zipfile

import h5py
import numpy as np
import pytest

from mimica import Session
from mimica.data.pair_table import Mark
from mimica.readers import TooLarge, WhichTable, read_log, read_table
from mimica.util.errors import MimicError
from tests.readers.test_files import pairs_of, saved

OBS, ACTIONS = np.arange(12.0).reshape(6, 2), np.array([0, 1, 1, 0, 2, 2])
PAIRS = [({"obs_0": 2 * row, "obs_1": 2 * row + 1}, str(action)) for row, action in enumerate(ACTIONS)]
ENDS, STARTS = np.array([0, 0, 0, 1, 0, 1]), np.array([1, 0, 0, 0, 1, 0], bool)


def starts_of(log):
    return np.flatnonzero(log.pairs.marked(Mark.STARTS_EPISODE)).tolist()


@pytest.fixture
def npz(tmp_path):
    def read(*unnamed, **arrays):
        np.savez_compressed(tmp_path / "log.npz", *unnamed, **arrays)
        return read_log(tmp_path / "log.npz")

    return read


@pytest.fixture
def hdf5(tmp_path):
    def write(arrays, name="log.h5"):
        with h5py.File(tmp_path / name, "w") as file:
            for key, values in arrays.items():
                file[key] = values
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("states", "actions"), [("obs", "acts"), ("observations", "actions"), ("States", "Action"), ("X", "y")]
)
def test_the_usual_names(npz, states, actions):
    log = npz(**{actions: ACTIONS, states: OBS, "rewards": ACTIONS, "next_obs": OBS + 2})
    assert pairs_of(log) == PAIRS and not log.warnings


def test_arrays_with_no_names_or_with_sides_of_one(npz):
    assert pairs_of(npz(OBS.astype(">f4"), ACTIONS.astype(np.float32))) == PAIRS
    assert pairs_of(npz(obs=np.asfortranarray(OBS)[:, None], actions=ACTIONS[:, None, None])) == PAIRS


@pytest.mark.parametrize(
    "marks",
    [
        {"terminals": ENDS.astype(np.float32)},
        {"dones": ENDS[:, None] > 0},
        {"terminals": ENDS * 0, "timeouts": ENDS},
        {"episode_starts": STARTS},
        {"episode_ends": [4, 6]},
        {"episode_ends": [3, 5], "episode_starts": [0, 4]},
        {"indices": [4], "terminal": [True, True]},
        {"episode_id": list("aaaabb")},
    ],
    ids=lambda marks: "+".join(marks),
)
def test_episodes_with_or_without_a_last_observation(npz, marks):
    for obs in (OBS, np.insert(OBS, 6, -1, axis=0), np.insert(OBS, [4, 6], -1, axis=0)):
        log = npz(obs=obs, actions=ACTIONS, **marks)
        assert (pairs_of(log), starts_of(log)) == (PAIRS, [0, 4])


def test_an_action_with_parts(npz):
    log = npz(obs=OBS[:1].astype(np.float32) + np.float32(0.1), actions=[[1, 0]], seed=3)
    assert (log.action, pairs_of(log)) == (("action_0", "action_1"), [({"obs_0": 0.1, "obs_1": 1.1}, "1|0")])
    assert "“seed”" in log.warnings[0]


def test_a_last_observation_by_another_name(npz):
    log = npz(targets=OBS[:2], hp=[7], ammo=[3], action=["Run"])
    assert pairs_of(log) == [({"targets.x": 0, "targets.y": 1, "hp": 7, "ammo": 3}, "Run")]


def test_arrays_by_other_names_are_columns(npz):
    log = npz(x=[1.5], y=[2], state=["calm"], at=[[1, 2]], seen=[True], names=list("abc"), move=[b"Run"])
    assert pairs_of(log) == [({"x": 1.5, "y": 2, "state": "calm", "at.x": 1, "at.y": 2, "seen": True}, "Run")]
    assert "“names” was left out, since it has 3 rows" in log.warnings[0]


@pytest.mark.filterwarnings("ignore:Stored array in format")
def test_one_array(tmp_path):
    records = np.array([("Heal", 5, (1, 2))], [("action", "U8"), ("体力", "i2"), ("at", "f4", 2)])
    np.save(tmp_path / "records.npy", records)
    assert pairs_of(read_log(tmp_path / "records.npy")) == [({"体力": 5, "at.x": 1, "at.y": 2}, "Heal")]
    np.save(plain := io.BytesIO(), OBS[:1])
    assert pairs_of(read_log(saved(tmp_path, "plain", gzip.compress(plain.getvalue())))) == [({"column 1": 0}, "1")]


def test_nothing_is_unpickled(npz, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    objects = np.array([MakesFolder()] * 6)
    assert pairs_of(npz(obs=OBS, actions=ACTIONS, infos=objects, dones=objects)) == PAIRS
    with pytest.raises(MimicError, match="“obs” holds Python objects"):
        npz(obs=objects, actions=ACTIONS)
    np.save(tmp_path / "one.npy", objects)
    with pytest.raises(MimicError, match="holds Python objects"):
        read_log(tmp_path / "one.npy")
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"obs": OBS, "actions": ACTIONS[:3]}, "6 observations and 3 actions"),
        ({"obs": np.zeros((6, 8, 8, 3), np.uint8), "actions": ACTIONS}, "holds pictures"),
        ({"obs": np.zeros((2, 6, 3)), "actions": np.zeros((2, 6, 2))}, "side by side"),
        ({"obs": np.zeros((2, 6, 3)), "actions": np.zeros((2, 5)), "dones": np.zeros((2, 5))}, "side by side"),
        ({"obs": OBS[:0], "actions": ACTIONS[:0]}, "empty of pairs"),
        ({"seed": 3}, "no row for each step"),
    ],
)
def test_what_cannot_be_paired_is_refused(npz, arrays, cause):
    with pytest.raises(MimicError, match=cause):
        npz(**arrays)


@pytest.mark.parametrize(("shape", "kind"), [((10**9, 2), "<f8"), ((10**6, 1000), "|u1"), ((10**6,), "<U9999")])
def test_a_limit_is_found_from_the_header_alone(tmp_path, shape, kind):
    with zipfile.ZipFile(tmp_path / "big.npz", "w") as archive, archive.open("obs.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"shape": shape, "descr": kind, "fortran_order": False})
    with h5py.File(tmp_path / "big.h5", "w") as file:
        file.create_dataset("obs", shape, kind.replace("<U", "S"), compression="gzip")
    for name in ("big.npz", "big.h5"):
        with pytest.raises(TooLarge):
            read_table(tmp_path / name)


def test_a_damaged_file_is_read_or_refused(npz, hdf5, tmp_path):
    npz(obs=OBS, actions=ACTIONS)
    np.save(tmp_path / "log.npy", OBS)
    for path in (tmp_path / "log.npz", tmp_path / "log.npy", hdf5({"obs": OBS, "actions": ACTIONS})):
        whole = path.read_bytes()
        for end in range(40, len(whole), len(whole) // 12):
            with pytest.raises(MimicError, match="cut off"):
                read_log(saved(tmp_path, "cut", whole[:end]))


def minari(episodes):
    arrays = {}
    for episode in range(episodes):
        own = {"observations": np.full((3, 2), episode), "actions": [1, 0], "rewards": [1.0, 1.0]}
        own |= {"terminations": [False, True], "truncations": [False, False], "infos/lives": [3, 3, 3]}
        arrays |= {f"episode_{episode}/{key}": values for key, values in own.items()}
    return arrays


def test_minari_in_the_order_of_its_episodes(hdf5):
    log = read_log(hdf5(minari(11)))
    assert pairs_of(log) == [({"obs_0": n, "obs_1": n}, action) for n in range(11) for action in "10"]
    assert starts_of(log) == [*range(0, 22, 2)] and not log.warnings


def test_minaris_dictionaries_tuples_and_text(hdf5):
    arrays = {"observations/goal": OBS[:2], "observations/mission": ["go", "é"], "actions/_index_1": [5]}
    arrays |= {"observations/image": np.zeros((2, 7, 7, 3), np.uint8), "actions/_index_0": [[3, 4]]}
    log = read_log(hdf5({f"episode_0/{key}": values for key, values in arrays.items()}))
    assert pairs_of(log) == [({"goal.x": 0, "goal.y": 1, "mission": "go"}, "3|4|5")]
    assert log.warnings == ("“observations/image” was left out, since it holds pictures.",)


def test_an_episode_that_does_not_fit_costs_only_itself(hdf5):
    arrays = minari(4) | {"episode_1/observations": np.zeros((7, 2)), "episode_2/observations": np.zeros((3, 5))}
    log = read_log(hdf5(arrays))
    assert len(log.pairs) == 4 and [entry.reason[:12] for entry in log.skipped] == ["in episode_1", "in episode_2"]


def test_d3rlpy_new_and_old(hdf5):
    new = {"columns": ["observations", "actions", "rewards", "terminated"], "num_episodes": 2, "version": "2.1"}
    for episode, rows in enumerate((slice(4), slice(4, 6))):
        new |= {f"observations_{episode}_{place}": OBS[rows, place : place + 1] for place in range(2)}
        new |= {f"actions_{episode}": ACTIONS[rows, None], f"terminated_{episode}": True}
    old = {"observations": OBS, "actions": ACTIONS, "terminals": ENDS * 0, "episode_terminals": ENDS}
    for arrays in (new, old | {"discrete_action": True, "version": "1.0"}):
        log = read_log(hdf5(arrays))
        assert (pairs_of(log), starts_of(log), log.warnings) == (PAIRS, [0, 4], ())


def test_groups_with_other_names_are_a_choice(hdf5):
    path = hdf5({"train/obs": OBS, "train/actions": ACTIONS, "test/obs": OBS[:1], "test/actions": ACTIONS[:1]})
    with pytest.raises(WhichTable, match="“test” and “train”"):
        read_table(path)
    assert pairs_of(read_table(path, table="train").to_log()) == PAIRS


def test_nothing_outside_the_file_is_read(hdf5, tmp_path):
    other, raw = hdf5({"values": OBS}, "other.h5"), saved(tmp_path, "raw", OBS.tobytes())
    path = hdf5({"actions": ACTIONS, "obs/own": ACTIONS, "obs/linked": h5py.ExternalLink(str(other), "values")})
    with h5py.File(path, "a") as file:
        layout = h5py.VirtualLayout(OBS.shape, OBS.dtype)
        layout[:] = h5py.VirtualSource(str(other), "values", OBS.shape)
        file.create_virtual_dataset("obs/virtual", layout)
        file.create_dataset("obs/raw", OBS.shape, OBS.dtype, external=[(str(raw), 0, OBS.nbytes)])
        file["obs/soft"], file["obs/loop"] = h5py.SoftLink("/obs/linked"), file["/"]
    log = read_log(path)
    assert list(log.pairs.by_name) == ["own"]
    assert all(f"obs/{name}" in log.warnings[0] for name in ("linked", "virtual", "raw", "soft"))


def test_a_data_set_with_more_episodes_adds_only_those(hdf5):
    session = Session()
    for episodes, pairs in ((2, 4), (2, 4), (3, 6)):
        session.import_log(hdf5(minari(episodes)))
        assert session.history.pair_count == pairs
    session.import_log(hdf5(minari(3) | {"episode_0/actions": [0, 0]}))
    assert session.history.pair_count == 12


def test_a_flag_that_stays_true_ends_one_episode(npz):
    assert starts_of(npz(obs=np.zeros((9, 2)), actions=[1] * 9, terminals=[0, 1, 1, 1, 1, 1, 1, 0, 0])) == [0, 7]


@pytest.mark.parametrize("marks", [{"timeouts": [3, 3, 2, 2, 1, 0]}, {"dones": [3, 5]}, {"indices": range(6)}])
def test_an_array_that_is_only_named_like_a_flag_marks_no_episodes(npz, marks):
    log = npz(obs=OBS, actions=ACTIONS, **marks)
    assert starts_of(log) == [0] and log.warnings[0].startswith(f"“{next(iter(marks))}” was left out")


def test_an_action_is_not_told_by_a_name_that_nobody_chose_if_it_has_a_rival(npz):
    unnamed = npz(OBS, ACTIONS, OBS[:, 0])
    for log, guess in ((unnamed, "arr_1"), (npz(obs=OBS, y=OBS[:, 0], move=ACTIONS), "move")):
        assert log.action == (guess,) and "was taken as the action" in log.warnings[0]
    assert unnamed.ignore == ("arr_2",) and npz(*OBS.T, ACTIONS).action == ("arr_2",)
    for arrays in ({"X": OBS, "y": ACTIONS}, {"obs": OBS, "labels": ACTIONS}):
        assert pairs_of(npz(**arrays, weights=OBS[:, 0])) == PAIRS


def test_rows_that_may_be_whole_episodes_are_remarked_on(npz, tmp_path):
    grid, actions = OBS.reshape(2, 3, 2), ACTIONS.reshape(2, 3)
    np.save(tmp_path / "obs.npy", grid)
    for log in (npz(obs=grid, actions=actions), read_table(tmp_path / "obs.npy")):
        assert "is 2 × 3 × 2, and was read as 2 steps" in log.warnings[0]
    assert not npz(obs=grid, actions=actions, rewards=[0, 1]).warnings and not npz(obs=grid, actions=[0, 1]).warnings


def test_actions_that_may_be_saved_a_step_late_are_remarked_on(npz):
    assert "a step out" in npz(observation=OBS, action=OBS * OBS[:, :1], discount=np.ones(6)).warnings[-1]
    assert "a step out" not in npz(observation=OBS, action=OBS, discount=np.ones(6)).warnings[-1]


def test_episodes_in_groups_are_never_read_side_by_side(hdf5):
    log = read_log(hdf5({f"ep{n}/{key}": [n, 5] for n in range(2) for key in ("hp", "move")}))
    assert (pairs_of(log), starts_of(log)) == ([({"hp": n}, str(n)) for n in (0, 5, 1, 5)], [0, 2])
    for name, cause in (("{key}/ep{n}", "each episode"), ("{key}/{n}", "each episode"), ("step_{n}/{key}", "one step")):
        with pytest.raises(MimicError, match=cause):
            read_log(hdf5({name.format(key=key, n=n): [0.5, 1] for n in range(2) for key in ("obs", "actions")}))
    tuples = {f"{key}/{n}": [0, 1, n] for n in range(2) for key in ("obs", "actions")}
    assert read_log(hdf5(tuples | {"terminals": [0, 0, 1]})).action == ("action_0", "action_1")


@pytest.mark.parametrize("inner", ["axis0", "table"])
def test_both_of_pandas_layouts_are_named(hdf5, inner):
    path = hdf5({f"runs/monday/{inner}": np.zeros(3, [("index", "i8"), ("values_block_0", "f8", 2)])})
    with h5py.File(path, "a") as file:
        file["runs/monday"].attrs["pandas_type"] = "frame"
    with pytest.raises(MimicError, match="pandas' own layout"):
        read_log(path)
