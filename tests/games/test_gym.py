"""Gymnasium games: their spaces, `mimica play`, and taking turns through a host."""

import contextlib
import json
from typing import ClassVar
from unittest.mock import Mock

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from mimica import Session
from mimica.analysis.results.groups import results_in_play
from mimica.cli import main
from mimica.client import Client
from mimica.games import gym
from mimica.games.gym.drive import Drive
from mimica.games.gym.game import Game
from mimica.games.gym_play import taught_of
from mimica.games.hosting import hosted_client
from mimica.util.errors import MimicError

STEPS = 12


class Copying(gymnasium.Env):
    """Shows a side, and gives a point for the action of that side."""

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 200}

    def __init__(self, seen, sides, acted, render_mode=None):
        self.observation_space, self._shown = seen
        self.action_space, self._sides, self.render_mode = acted, sides, render_mode

    def _observe(self):
        self.side = int(self.np_random.integers(2))
        return self._shown(self.side)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        print("A game may print.")
        return self._observe(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        reward = float(np.allclose(action, self._sides[self.side], atol=0.1))
        return self._observe(), reward, False, False, {}

    def close(self):
        print("Even as it closes.")

    def render(self):
        return np.full((20, 30, 3), 255 * self.side, np.uint8)


FLAT = spaces.Box(0, 1, (2,)), lambda side: np.float32([0.5, side])
NESTED = (
    spaces.Dict(at=spaces.Box(0, 1, (2,)), own=spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(1)])),
    lambda side: {"at": np.float32([0, 0]), "own": (side, np.int8([1]))},
)
GAMES = {
    "Choice-v0": (FLAT, (1, 2), spaces.Discrete(3)),
    "Nested-v0": (NESTED, (-1, 0), spaces.Discrete(2, start=-1)),
    "Choices-v0": ((spaces.Discrete(2), int), ([0, 2], [1, 1]), spaces.MultiDiscrete([2, 3])),
    "Buttons-v0": ((spaces.MultiDiscrete([2, 2]), lambda side: [side, 0]), ([0, 0], [1, 1]), spaces.MultiBinary(2)),
    "Axes-v0": (FLAT, ([-1, 0], [1, 1]), spaces.Box(-1, 1, (2,))),
    "Axis-v0": (FLAT, ([-2], [2]), spaces.Box(-2, 2, (1,))),
    "Board-v0": ((spaces.Box(0, 4, (1,), int), lambda side: [side]), ([-1], [1]), spaces.Box(-1, 1, (1,), int)),
    "Picture-v0": ((spaces.Box(0, 255, (8, 8, 3), np.uint8), None), (), spaces.Discrete(2)),
    "Words-v0": ((spaces.Text(5), None), (), spaces.Discrete(2)),
}
for name, arguments in GAMES.items():
    gymnasium.register(
        name, lambda render_mode=None, own=arguments: Copying(*own, render_mode), max_episode_steps=STEPS
    )


@pytest.fixture
def play(capsys):
    def run(source, game, *flags):
        with pytest.raises(SystemExit) as ended:
            main(["play", str(source), "--gym", game, "--episodes", "2", "--json", *flags])
        out, error = capsys.readouterr()
        return error if ended.value.code == 2 else json.loads(out)["outcomes"]

    return run


def log_of(folder, header, *rows):
    (path := folder / "play.csv").write_text("\n".join([header, *[rows[n % 7 % 2] for n in range(40)]]))
    return path


@pytest.mark.parametrize(
    ("game", "keys"),
    [
        ("Choice-v0", (["1"], ["1", "2"])),
        ("Nested-v0", ([], ["1"])),
        ("Choices-v0", (["3"], ["1", "2"])),
        ("Buttons-v0", ([], ["1", "2"])),
        ("Axes-v0", (["Left"], ["Right", "Up"])),
        ("Axis-v0", (["Left"], ["Right"])),
    ],
)
def test_what_is_played_by_keys_is_learned_and_played_back(game, keys, tmp_path, play):
    path = tmp_path / "played.jsonl"
    with contextlib.closing(Game(game)) as own, Client(record_to=path, **own.hello) as mimic:
        drive = Drive(mimic, own, 0)
        for _ in range(4):
            while not own.ending:
                drive.play(own.actions.pressed(keys[own._env.unwrapped.side], drive.action))
            assert own.score == STEPS
            drive.next_episode()
    assert play(path, game) == [STEPS, STEPS]


def test_a_table_plays_by_its_numbers_or_its_columns(tmp_path, play):
    assert play(log_of(tmp_path, "obs_0,obs_1,action", "0.5,0,1", "0.5,1,2"), "Choice-v0") == [STEPS, STEPS]
    axes = log_of(tmp_path, "obs_1,obs_0,a,b", "false,0.5,-0.97,0.02", "true,0.5,0.98,0.95")
    assert play(axes, "Axes-v0", "--action", "a,b") == [STEPS, STEPS]
    assert play(log_of(tmp_path, "obs_0,action", "0,-0.9", "1,0.9"), "Board-v0") == [STEPS, STEPS]


def test_a_session_plays_with_its_names_and_rules_on_the_same_seeds_and_is_not_changed(tmp_path, play):
    with Session.open(path := tmp_path / "s.mimic", create=True) as session:
        session.import_log(log_of(tmp_path, "obs_0,lamp,action", "0.5,0,1", "0.5,1,high"))
        session.choose_columns(names=(("obs_0", "middle"), ("lamp", "obs_1")), action_names=(("high", "2"),))
    assert play(path, "Choice-v0") == [STEPS, STEPS]
    with Session.open(path) as session:
        session.add_rule("never", "high")
    stored, outcomes = path.read_bytes(), play(path, "Choice-v0")
    assert 0 < sum(outcomes) < 2 * STEPS and play(path, "Choice-v0") == outcomes and path.read_bytes() == stored


@pytest.mark.parametrize(
    ("header", "row", "game", "said"),
    [
        ("obs_0,action", "1,1", "Choice-v0", "observes “obs_1”, which the companion was never shown"),
        ("obs_0,obs_1,obs_2,action", "1,1,1,1", "Choice-v0", "learned from “obs_2”, which the game does not"),
        ("obs_0,obs_1,action", "1,1,3", "Choice-v0", "action “3”, and the game takes a whole number from 0 to 2"),
        ("obs_0,obs_1,action", "1,1,Jump", "Axes-v0", "action “Jump”, and the game takes 2 numbers"),
        ("obs_0,action", "1,1", "Picture-v0", "observes a picture (8 × 8 × 3)"),
        ("obs_0,action", "1,1", "Words-v0", "observes a Text space"),
        ("obs_0,action", "1,1", "CartPol-v1", "Did you mean “CartPole-v1”?"),
        ("obs_0,action", "1,1", "no_such_module:Maze-v0", "PYTHONPATH"),
    ],
)
def test_what_does_not_fit_is_said(header, row, game, said, tmp_path, play):
    assert said in play(log_of(tmp_path, header, row, row), game)


def test_without_gymnasium_it_says_what_to_install(tmp_path, play, monkeypatch):
    monkeypatch.setattr(gym.importlib.util, "find_spec", lambda name: None)
    assert "pip install gymnasium" in play(tmp_path / "any.csv", "CartPole-v1")


@pytest.mark.parametrize(
    ("header", "actions"),
    [
        ("offset,height,drift,rise,tilt,spin,left leg,right leg", ("Main", "Wait")),
        ("x,y,vx,vy,angle,spin,left leg,right leg", ("Main", "Wait")),
        (",".join(f"obs_{n}" for n in range(8)), (2, 0)),
    ],
)
def test_the_lander_takes_any_of_its_names_and_teaches_on_in_the_same_ones(header, actions, tmp_path):
    pytest.importorskip("Box2D")
    (session := Session()).import_log(log_of(tmp_path, f"{header},action", *(f"{'0,' * 8}{a}" for a in actions)))
    with contextlib.closing(Game(gym.LANDER, taught_of(session.companion))) as game:
        game.reset(0)
        assert ",".join(game.state) == header and list(game.state.values())[1] > 1.3
        assert game.actions.for_mimic(game.actions.pressed(["Up"], (0,))) == actions[0]
        assert game.action_for(actions[0]) == (2,)
        with pytest.raises(MimicError, match="one of Wait, Left, Main"):
            game.action_for("Boost")


def test_a_takeover_teaches_and_its_episode_counts_for_nobody(tmp_path):
    game = Game("Choice-v0")

    def teach(steps, sides):
        for _ in range(steps):
            drive.play((sides[int(game.state["obs_1"])],))

    def watch():
        while not game.ending:
            assert drive.follow()
        score = game.score
        drive.next_episode()
        return score

    with hosted_client(path := tmp_path / "s.mimic", game.hello) as mimic:
        drive = Drive(mimic, game, 0)
        teach(STEPS, (1, 1))
        own = watch()
        before = watch()
        for _ in range(3):
            assert drive.follow()
            teach(STEPS - 2, (1, 2))
            watch()
        assert before < watch() == STEPS
    history = (session := Session.open(path)).history
    results = results_in_play(history, session.companion, session.timeline(), None)
    assert results.player.outcomes.tolist() == [own] and len(results.mixed.episodes) == 3
    assert [version.outcomes.tolist() for version in results.versions] == [[before], [STEPS]]
    assert gym.id_in(history.recording.game) == "Choice-v0"


def test_a_drive_teaches_and_asks_the_character_on_show_and_spells_buttons_as_its_log_does(tmp_path):
    log = log_of(tmp_path, "obs_0,obs_1,a,b", "0,0,false,0", "1,0,true,1")
    (session := Session()).import_log(log, character="elf", action=["a", "b"])
    session.character = "elf"
    drive = Drive(mimic := Mock(Client), Game("Buttons-v0", taught_of(session.companion)), 0)
    drive.play((1, 1))
    drive.ask()
    assert [call.kwargs["character"] for call in mimic.mock_calls] == ["elf", "elf"]
    assert json.dumps(mimic.pair.call_args.args[1]) == "[true, 1]"


def test_a_session_cannot_name_a_module():
    assert gym.id_in(gym.title_of("my_games:studio/Maze-v0")) == "studio/Maze-v0"
    assert gym.id_in("my_games:Maze-v0 (Gymnasium)") is None
