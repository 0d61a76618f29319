"""Unity ML-Agents and Godot RL Agents recordings."""

import json
import struct

import pytest

from mimica.data.pair_table import Mark
from mimica.readers import read_table
from mimica.util.errors import MimicError
from tests.readers.test_files import saved, skipped_in

# Observation, the action that led to it, and whether the episode ends there.
STEPS = [([0.1, 2], 0, False), ([3, 4], 1, False), ([5, 6], 2, True), ([7, 8], 0, False), ([9, 10], 3, True)]
EPISODES = [[[[0.1, 2], [3, 4], [5, 6]], [[1], [2]]], [[[7, 8], [9, 10]], [[3]]]]
ROWS = [[0.1, 2, 1], [3, 4, 2], [7, 8, 3]]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(message):
    return varint(len(message)) + message


def field(number, value):
    return varint(number << 3) + varint(value) if isinstance(value, int) else varint(number << 3 | 2) + sized(value)


def floats(numbers):
    return struct.pack(f"<{len(numbers)}f", *numbers)


def sensor(numbers):
    return field(13, field(1, varint(len(numbers))) + field(4, field(1, floats(numbers))))


def old_record(observation, action, done):
    return field(1, floats(observation)) + field(4, floats([action])) + field(8, done)


def new_record(observation, action, done, more_info=b"", actions=None):
    info = field(8, done) + b"".join(sensor([number]) for number in observation) + more_info
    return field(1, info) + field(2, actions or field(7, varint(action)))


def legacy_record(observation, action, done):
    return new_record(observation, action, done, actions=field(1, floats([action])))


def demo(record=new_record, steps=STEPS, promised=None):
    metadata = sized(field(1, 1) + field(2, b"Run") + field(3, len(steps) if promised is None else promised))
    records = b"".join(sized(record(*step)) for step in steps)
    return metadata.ljust(33, b"\0") + sized(field(7, b"Brain")) + records + (b"" if promised == 0 else metadata)


@pytest.fixture
def read(tmp_path):
    return lambda content: read_table(saved(tmp_path, "recording", content))


def rows_of(table):
    return [list(table.pairs.state(row).values()) for row in range(len(table.lines))]


@pytest.mark.parametrize(
    "content",
    [demo(old_record), demo(legacy_record), demo(), json.dumps(EPISODES), json.dumps(EPISODES, indent=2)],
    ids=["old Unity", "Unity before action specs", "Unity", "Godot", "Godot indented"],
)
def test_each_observation_gets_the_action_taken_on_it(read, content):
    table = read(content)
    assert (table.names, table.action_columns) == (["obs_0", "obs_1", "action_0"], ("action_0",))
    assert (rows_of(table), table.lines.tolist()) == (ROWS, [1, 2, 4])
    assert table.pairs.marked(Mark.STARTS_EPISODE).tolist() == [True, False, True]
    assert table.skipped == table.warnings == []


@pytest.mark.parametrize("image", [field(3, b"PNG"), field(1, b"\1\1\1") + field(4, field(1, floats([1])))])
def test_images_are_left_out(read, image):
    table = read(demo(lambda *step: new_record(*step, more_info=field(13, image))))
    assert rows_of(table) == ROWS
    assert "images" in table.warnings[0]
    with pytest.raises(MimicError, match="cannot learn from images"):
        read(demo(lambda _, *rest: new_record([], *rest, more_info=field(13, image))))


def test_discrete_actions_come_before_continuous_ones(read):
    table = read(demo(lambda *step: new_record(*step, actions=field(6, floats([0.5])) + field(7, b"\2"))))
    assert rows_of(table)[0] == [0.1, 2, 2, 0.5]


def test_a_recording_that_was_never_closed(read):
    table = read(demo(promised=0) + bytes(64))
    assert (rows_of(table), table.skipped) == (ROWS, [])
    assert "never closed" in table.warnings[0]


def test_a_cut_off_unity_recording(read):
    table = read(demo()[:-20])
    assert (rows_of(table), list(skipped_in(table))) == (ROWS[:2], [4, 5])


def test_a_damaged_record_is_never_bridged(read):
    table = read(demo(lambda *step: b"\xff\xff" if step[1] == 1 else new_record(*step)))
    assert (rows_of(table), list(skipped_in(table))) == (ROWS[2:], [1, 2])


def test_godot_values_that_are_missing_or_boolean(read):
    assert rows_of(read("// Run 3\n[[[[null, 0.5, true], [0, 0, 0]], [2]]]")) == [[None, 0.5, 1, 2]]


def test_a_cut_off_godot_recording_keeps_the_actions_that_it_has(read):
    text = json.dumps(EPISODES[::-1])
    table = read(text[: text.rindex("2")])
    assert (rows_of(table), len(table.skipped)) == ([ROWS[2], ROWS[0]], 1)


@pytest.mark.parametrize(
    ("episode", "reason"),
    [
        ("[[[1, 2], [3, 4], [5, 6]], [[1]]]", "do not pair up"),
        ("[[[1, 2, 3], [3, 4]], [[1]]]", "3 observations"),
        ('[[[1, "ff"], [3, 4]], [[1]]]', "not a list of numbers"),
    ],
)
def test_a_bad_godot_episode_costs_only_itself(read, episode, reason):
    table = read(f"[{json.dumps(EPISODES[0])}, {episode}, [[], []], {json.dumps(EPISODES[1])}]")
    assert rows_of(table) == ROWS
    assert [reason in entry.reason for entry in table.skipped] == [True]


@pytest.mark.parametrize("episode", ["[[[1, 2], [3, 4]], [[1 1]]]", "[[[1, 2], [3, 4]], [[1", "oops"])
def test_a_godot_episode_that_is_not_json_is_refused(read, episode):
    with pytest.raises(MimicError, match="episode 2 is not valid JSON"):
        read(f"[{json.dumps(EPISODES[0])}, {episode}, {json.dumps(EPISODES[1])}]")
