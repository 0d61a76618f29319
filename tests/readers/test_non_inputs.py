"""Which columns are known to be no input, and the real inputs that look like them."""

import json
import math
import random
import uuid

import numpy as np
import pytest

from mimica.data.action_ranges import bin_into_ranges, cuts_for
from mimica.data.pair_table import Mark, Pair, PairTable
from mimica.data.values import action_text, flatten
from mimica.readers import read_table
from mimica.readers.non_inputs import action_copies, evidence, find_non_inputs
from mimica.readers.suspects import suspects
from tests.shared import LOGS, shared_log

MOVES = ("Left", "Right", "Jump", "Wait")


def moves(n, hold=1, choices=MOVES):
    dice = random.Random(1)
    return [move for _ in range(n + 2) for move in [dice.choice(choices)] * hold]


def noise(i, salt=0):
    return round(random.Random(1000 * i + salt).uniform(-1, 1), 4)


def table_of(state, actions, n):
    """`state` gives a row's extra features from its number and all the actions."""
    rows = (flatten({"hp": noise(i, 7)} | state(i, actions)) for i in range(n))
    return PairTable.from_pairs([Pair(row, action_text(actions[i])) for i, row in enumerate(rows)])


def certain(pairs):
    return {each.column for each in find_non_inputs(pairs)}


def code(action):
    return MOVES.index(action)


NO_INPUTS = {
    "the action's own words": lambda i, a: {"mirror": a[i].lower()},
    "a previous action that is set too early": lambda i, a: {"last_action": a[i]},
    "the action's code": lambda i, a: {"actionId": code(a[i])},
    "the key": lambda i, a: {"key": "adws"[code(a[i])]},
    "one button": lambda i, a: {"jump_pressed": a[i] == "Jump"},
    "the next action": lambda i, a: {"then": a[i + 1]},
    "the next action's code": lambda i, a: {"next_action": code(a[i + 1])},
    "a reward": lambda i, a: {"Reward": noise(i), "info": {"total_reward": i}},
    "a row counter": lambda i, a: {"frame": 100 + 4 * i, "Unnamed: 0": i, "tickCount": i // 2},
    "a step that starts again": lambda i, a: {"step": i % 17},
    "a timestamp": lambda i, a: {"timestamp": 1.7e9 + i / 60},
    "a number as an id": lambda i, a: {"id": int(1e9 * noise(i)), "bullet_id": 5000 + i},
    "text as an id": lambda i, a: {"token": str(uuid.UUID(int=random.Random(i).getrandbits(128))), "tag": f"r{i}"},
    "an episode's id": lambda i, a: {"episode": i // 15, "session_id": "abcdefghijklmnopqrstuvwxyz"[i // 15]},
    "a file path": lambda i, a: {"picture": f"C:\\runs\\{noise(i)}.png", "center": f"IMG/center_{i // 2}.jpg"},
    "the source file": lambda i, a: {"file": f"day{i // 20}.csv"},
}


@pytest.mark.parametrize(("n", "hold"), [(40, 1), (300, 10)])
@pytest.mark.parametrize("name", NO_INPUTS)
def test_what_is_no_input_is_found(name, n, hold):
    pairs = table_of(NO_INPUTS[name], moves(n, hold), n)
    assert certain(pairs) == pairs.by_name.keys() - {"hp"}


INPUTS = {
    "a category that decides the action": lambda i, a: {"terrain": ["mud", "ice", "pit", "grass"][code(a[i])]},
    "a code that decides it": lambda i, a: {"lane": code(a[i]), "weapon_id": 10 + code(a[i])},
    "a flag that decides it": lambda i, a: {"danger": a[i] == "Jump", "jump": a[i] == "Jump", "key": a[i] == "Left"},
    "a cue in the action's words": lambda i, a: {"arrow": a[i], "food_direction": a[i], "next_note": a[i + 1]},
    "what another player did": lambda i, a: {"enemy_action": a[i], "player2_action": code(a[i])},
    "the previous action": lambda i, a: {"before": a[i - 1], "last_action": code(a[i - 1]), "move": a[i - 1]},
    "legal moves": lambda i, a: {"can_jump": a[i] == "Jump", "action_mask": [a[i] == move for move in MOVES]},
    "what rises steadily": lambda i, a: {"x": i, "timer": i / 60, "score": 10 * i, "frames_since_hit": i, "n": i},
    "an animation's frame": lambda i, a: {"frame": i % 6},
    "a kind of thing": lambda i, a: {"weapon_id": i // 15, "tile_id": int(12 * noise(i)), "level": i // 10},
    "a level's scene": lambda i, a: {"scene": f"res://level{i // 50}.tscn", "sprite": f"{code(a[i])}.png"},
    "a preview": lambda i, a: {"piece": code(a[i]), "next_piece": code(a[i + 1])},
    "a preview of any kind": lambda i, a: {"hue": a[i][1], "next_hue": a[i + 1][1]},
    "a measured preview": lambda i, a: {"pipe_y": noise(i), "next_pipe_y": noise(i + 1)},
    "a look back": lambda i, a: {"prev_x": noise(i), "new_x": noise(i + 1), "old_hp": noise(i - 1, 7)},
    "words near reward": lambda i, a: {"distance_to_reward": i % 9, "last_reward": noise(i), "reward": i % 3 == 0},
    "an agent's observations": lambda i, a: {"obs_0": i, "obs_1": a[i]},
}


@pytest.mark.parametrize(("n", "hold"), [(12, 1), (40, 1), (300, 1), (300, 10)])
@pytest.mark.parametrize("name", INPUTS)
def test_a_real_input_is_not(name, n, hold):
    assert certain(table_of(INPUTS[name], moves(n, hold), n)) == set()


@pytest.mark.parametrize("actions", [[0, 1], [True, False], ["yes", "no"]])
def test_a_flag_that_equals_one_of_two_actions_is_a_copy_only_if_it_is_named_as_one(actions):
    pairs = table_of(lambda i, a: {"wet": a[i], "action_copy": a[i]}, moves(60, choices=actions), 60)
    assert [each.column for each in suspects(pairs)] == ["action_copy"] == list(certain(pairs))


def test_what_is_only_doubtful_gets_a_caution():
    pairs = table_of(lambda i, a: {"lane": code(a[i]), "arrow": a[i], "timer": i / 60}, moves(60), 60)
    assert [(each.column, each.is_certain) for each in suspects(pairs)] == [
        ("lane", False),
        ("arrow", False),
        ("timer", False),
    ]


def test_the_previous_action_is_an_input_where_the_actions_go_round_in_order():
    pairs = table_of(lambda i, a: {"last_action": a[i - 1], "action_id": code(a[i])}, MOVES * 20, 60)
    assert certain(pairs) == {"action_id"}


def test_and_where_two_take_turns():
    def state(i, a):
        return {
            "heading": a[i - 1],
            "was": a[i - 1],
            "move": a[i - 1],
            "last_action": code(a[i - 1]),
            "next_move": a[i + 1],
        }

    assert certain(table_of(state, MOVES[:2] * 31, 60)) == {"next_move"}


def test_a_step_that_the_player_goes_by_is_an_input():
    opening = [MOVES[step // 5] for step in range(20)] * 5
    assert certain(table_of(lambda i, a: {"step": i % 20}, opening, 100)) == set()


def steering(i, a):
    steer = a[i][0]
    return {"mirror": round(steer, 2), "input_percent": 100 * steer, "input_y": a[i][1], "then": a[i + 1][0]} | {
        "before": a[i - 1][0],
        "error": steer,
        "tilt": steer / 3,
    }


def test_a_copy_of_a_continuous_action_or_of_one_part_is_found():
    actions = [(round(math.sin(i / 9), 5), noise(i) > 0) for i in range(202)]
    pairs = table_of(steering, actions, 200)
    assert certain(pairs) == {"mirror", "input_percent", "input_y", "then"}


def test_so_is_a_copy_of_one_that_is_in_ranges_whether_or_not_its_numbers_were_kept(tmp_path):
    rows = [{"tilt": noise(i) / 3, "mirror": noise(i), "action": noise(i)} for i in range(200)]
    (path := tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    log = read_table(path).to_log()
    assert [each.column for each in find_non_inputs(log.pairs, log.ignore)] == ["mirror"]
    numbers = log.pairs.by_name["mirror"]
    replayed = PairTable.of(
        log.pairs.without(log.ignore).columns, bin_into_ranges(numbers, cuts_for([numbers], 5)[0][1]).renamed("action")
    )
    assert certain(replayed) == {"mirror"}


def test_all_of_a_next_state_is_found_though_parts_never_change_and_episodes_are_not_marked():
    def observed(i):
        return {"pos": [noise(i), noise(i, 1)], "mode": "ab"[noise(i, 2) > 0], "landed": False}

    def state(i, _):
        after = observed(i + 1 if i % 10 < 9 else -i)
        return {"obs": observed(i), "next_obs": after, "score": i // 2, "score_after": (i + 1) // 2}

    names = {"next_obs.pos.x", "next_obs.pos.y", "next_obs.mode", "next_obs.landed", "score_after"}
    assert certain(table_of(state, moves(40), 40)) == names


def test_each_agent_is_followed_apart_and_a_companion_is_no_evidence():
    actions = moves(400)
    pairs = [
        Pair({"hp": noise(i), "next_hp": noise(i + 3), "mirror": actions[i]}, actions[i], agent="abc"[i % 3])
        if i % 3
        else Pair({"hp": 0.0, "next_hp": 1.0, "mirror": "Wait"}, actions[i], marks=Mark.COMPANION.value)
        for i in range(300)
    ]
    assert certain(PairTable.from_pairs(pairs)) == {"next_hp", "mirror"}


def test_a_copy_that_begins_late_in_a_long_recording_is_found_from_a_sample(monkeypatch):
    monkeypatch.setattr(evidence, "BLOCK_ROWS", 50)
    pairs = table_of(lambda i, a: {"mirror": a[i]} if i > 1950 else {}, moves(2000), 2000)
    assert len(evidence.Sample(pairs).pairs) == 500
    assert find_non_inputs(pairs) == [("mirror", action_copies.COPY, True)]


@pytest.mark.parametrize("value", [None, np.inf, -np.inf, 0.0, 1e308, "a"])
def test_odd_values_break_no_check(value):
    names = ("action_copy", "next_hp", "frame", "id", "timestamp", "file", "column 1", "episode")
    for actions in (moves(40), ["Wait"] * 40, [noise(i) for i in range(40)]):
        assert certain(table_of(lambda i, a: dict.fromkeys(names, value), actions, 40)) == set()


PUBLIC = {
    "godot-car.json": {"action_1"},
    "lander.csv": {"reward"},
    "mario.arff": {"reward"},
    "pacman-1.arff": {"ticks", "nextTickScore"},
    "pacman-2.arff": {"next_score", "next_move"},
}


@pytest.mark.parametrize(
    "name", sorted(path.name for path in LOGS.glob("[a-z]*.*") if path.name != "manifest.json") or "-"
)
def test_nothing_real_is_found_in_a_public_log(name):
    path, entry = shared_log(name)
    assert certain(read_table(path).to_log(entry["action"]).pairs) == PUBLIC.get(name, set())


def test_a_velocity_that_the_last_action_sets_is_no_input_but_one_with_momentum_is():
    pushes, speeds = [int(move) for move in moves(300, 6, ("-1", "0", "1"))], [0.0]
    for push in pushes:
        speeds.append(0.97 * speeds[-1] + push)

    def state(i, actions):
        return {"velocity": [200 * pushes[i - 1] * (i > 0), speeds[i]], "enemy_velocity": pushes[i - 1]}

    assert certain(table_of(state, pushes, 300)) == {"velocity.x"}


@pytest.mark.parametrize("answer", [np.sign, lambda speed: round(-0.5 * speed, 3)], ids=["pumping", "damping"])
def test_a_velocity_that_the_player_answers_to_is_an_input(answer):
    speeds = [math.sin(i / 9) for i in range(400)]
    assert not certain(table_of(lambda i, _: {"velocity": speeds[i]}, [float(answer(v)) for v in speeds], 400))
