"""An action's parts are told from its values, and it comes back in the shape that it was sent in."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.data.axes import Axis
from tests.made import session_of, write_log
from tests.made_axes import driving
from tests.shared import LOGS

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "reported"


def imported(path, **choices):
    (session := Session()).import_log(path, **choices)
    return session


def kinds(session):
    return {part.title: part.kind.value for part in session.summary().parts}


def level(n):
    return round(n / 37 - 0.5, 3)


SHAPES = {
    "a number": (level, {"action": "axis"}),
    "a code": (lambda n: n // 10, {"action": "choice"}),
    "a code as text": (lambda n: str(n // 10), {"action": "choice"}),
    "a boolean": (lambda n: n > 20, {"action": "button"}),
    "a list": (
        lambda n: [level(n), int(n > 20), n // 10],
        {"action.0": "axis", "action.1": "button", "action.2": "choice"},
    ),
    "names in order": (lambda n: ["Move", "East" if n > 20 else "West"], {"action.0": "choice", "action.1": "choice"}),
    "keys": (lambda n: ["a", "w"][: n // 14], {"a": "button", "w": "button"}),
    "key codes": (lambda n: [65, 87][: n // 14], {"65": "button", "87": "button"}),
    "an object": (lambda n: {"steer": level(n), "gear": "ab"[n // 20]}, {"steer": "axis", "gear": "choice"}),
    "nested": (
        lambda n: {"move": {"x": level(n), "y": 0.5}, "aim": [1, -level(n)], "keys": ["+", "e"][: n // 14]},
        {"move.x": "axis", "move.y": "choice", "aim.0": "button", "aim.1": "axis", "+": "button", "e": "button"},
    ),
    "only what is held": (
        lambda n: {"left": True} if n < 14 else {"up": True} if n < 28 else {},
        {"left": "button", "up": "button"},
    ),
    "a word among numbers": (lambda n: "Brake" if n > 30 else level(n), {"action": "axis"}),
    "a word among objects": (
        lambda n: "Respawn" if n < 9 else {"steer": level(n), "fire": n > 20},
        {"steer": "axis", "fire": "button"},
    ),
    "a bar in a name": (
        lambda n: {"steer": level(n), "mode": "AIM|RUN" if n > 20 else "|", "keys": ["a|b", "c"][: n // 14]},
        {"steer": "axis", "mode": "choice", "a¦b": "button", "c": "button"},
    ),
    "a bar in a key": (lambda n: ["a|b", "c"][: n // 14], {"a¦b": "button", "c": "button"}),
    "braces": (lambda n: {"steer": level(n), "say": "{0}" if n > 20 else "}"}, {"steer": "axis", "say": "choice"}),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("way", ["pairs", "log"])
def test_what_was_sent_comes_back(shape, way, tmp_path):
    action, expected = SHAPES[shape]
    rows = [({"n": n}, action(n)) for n in random.Random(0).sample(range(40), 40)]
    session = session_of(rows) if way == "pairs" else imported(write_log(tmp_path / "a.jsonl", rows))
    assert kinds(session) == expected
    for state, sent in rows:
        assert json.dumps(session.explain(state, "knn").value, sort_keys=True) == json.dumps(sent, sort_keys=True)


def test_a_vector_as_godot_prints_it_is_two_axes_unless_it_is_one_of_a_few():
    stick = session_of([({"n": n}, f"({level(n)}, {n / 50})") for n in range(40)])
    assert kinds(stick) == {"action.x": "axis", "action.y": "axis"}
    assert stick.explain({"n": 30}, "knn").value == [level(30), 0.6]
    grid = session_of([({"n": n}, f"({n // 20}, 0)") for n in range(40)])
    assert grid.explain({"n": 30}).value == grid.classify({"n": 30}) == "(1, 0)"


def test_the_reported_cases():
    assert sorted(imported(CASES / "buttons-two-logs").summary().actions.values()) == [7, 9]
    assert imported(CASES / "keys-held.jsonl").summary().actions == {"no key": 6, "a|w": 6, "w": 4}
    laps = imported(CASES / "steering-laps")
    assert list(laps.summary().logs.values()) == [31, 32, 33] and kinds(laps) == {"action": "axis"}
    assert imported(CASES / "mostly-straight.csv").summary().actions["0"] == 84
    assert imported(CASES / "mostly-straight.csv", ranges=5).summary().actions["zero (0)"] == 84
    assert kinds(imported(CASES / "action-vector-cell.csv")) == {"action.x": "axis", "action.y": "axis"}
    whole = imported(CASES / "whole-number-pair.csv", action=["u", "v"])
    assert kinds(whole) == {"u": "axis", "v": "axis"}
    assert {type(number) for number in whole.explain({"a": 0.1}).value.values()} == {int}


@pytest.mark.parametrize("name", ["lander-axes.csv", "unity-aim.demo", "unity-crawler.demo", "godot-eight.json"])
def test_the_public_recordings(name):
    if not (path := LOGS / "analog" / name).is_file():
        pytest.skip(f"the public log {name} is not in ../shared/logs/analog")
    entry = next(
        e for e in json.loads(path.with_name("manifest.json").read_text(encoding="utf-8")) if e["file"] == name
    )
    summary = imported(path, action=entry["action"]).summary()
    assert summary.pairs == sum(summary.actions.values()) == entry["pairs"]
    assert len(summary.parts) == len(entry["action"]) and summary.parts[-1].kind == "axis"


@pytest.mark.parametrize(
    ("cells", "actions"),
    [
        (["w", "", "", "a"] * 5, {"no key": 10, "w": 5, "a": 5}),
        (["w", "a"] * 20 + [""], {"w": 20, "a": 20}),
        (["[]", "\"['w', 'a']\"", "\"['a', 'w']\"", "['w']"] * 5, {"a|w": 10, "no key": 5, "w": 5}),
        (["()", "\"('w', 'a')\"", "\"('a', 'w')\"", "\"('w',)\""] * 5, {"a|w": 10, "no key": 5, "w": 5}),
        (["set()", "\"{'w', 'a'}\"", "\"{'a', 'w'}\"", "{'w'}"] * 5, {"a|w": 10, "no key": 5, "w": 5}),
        (["w+a", "a+w", "w"] * 5, {"w+a": 5, "a+w": 5, "w": 5}),
    ],
    ids=["often blank", "seldom blank", "written lists", "tuples", "sets", "keys or a combo"],
)
def test_a_column_of_keys(tmp_path, cells, actions):
    (path := tmp_path / "a.csv").write_text("x,action\n" + "".join(f"{n % 7},{cell}\n" for n, cell in enumerate(cells)))
    summary = imported(path).summary()
    assert summary.actions == actions
    assert any("same keys held" in each for each in summary.as_json()["warnings"]) == ("a+w" in actions)


def test_a_written_tuple_that_is_declared_a_choice_keeps_its_order(tmp_path):
    (path := tmp_path / "log.csv").write_text("x,action\n" + "1,\"('use', 'axe')\"\n2,\"('wait',)\"\n" * 5)
    (session := Session()).import_log(path, kinds={"action": "choice"})
    assert session.classify({"x": 1}) == "('use', 'axe')"


def test_a_verdict_on_an_axis_with_a_space_in_its_name():
    session = session_of(({"x": n}, {"steer ": n / 51, "fire": n > 9}) for n in range(50))
    session.approve({"x": 3}, {"steer ": 0.3, "fire": True}, reach="state")
    assert session.classify({"x": 3}) == "0.3|true"


def test_decimal_commas_make_the_same_axis(tmp_path):
    rows = "".join(f"{n * 7 % 40};{level(n) if n else 'Brake'}\n" for n in range(40))
    (points := tmp_path / "a.csv").write_text(f"x;action\n{rows}")
    (commas := tmp_path / "b.csv").write_text(f"x;action\n{rows.replace('.', ',')}")
    assert kinds(imported(commas)) == {"action": "axis"}
    assert imported(commas).summary().actions == imported(points).summary().actions


def test_a_number_that_was_lost_teaches_its_axis_nothing_and_the_rest_still(tmp_path):
    rows = "".join(f"{n % 40},{'' if n == 7 else 5 + n % 40 / 7},{n % 40 > 5}\n" for n in range(40))
    (path := tmp_path / "a.csv").write_text(f"x,steer,fire\n{rows}")
    session = imported(path, action=["steer", "fire"])
    steer, fire = (session.companion.for_part(name).model("knn").training for name in ("steer", "fire"))
    assert (len(steer), len(fire)) == (39, 40) and session.explain({"x": 7}, "knn").value["steer"] > 5


@pytest.mark.parametrize("seed", range(20))
def test_ranges_keep_zero_apart_and_part_at_round_numbers(seed):
    rng = np.random.default_rng(seed)
    moving = rng.normal(rng.choice([0, 3]), 1, 300) * 10.0 ** rng.integers(-2, 4)
    numbers = np.concatenate([moving, np.zeros(rng.integers(1, 900)), rng.normal(0, 3e-10, 200)])
    axis = Axis.of(numbers)
    words = np.array(axis.range_words)[axis.ranges_of(axis.settled(numbers))]
    assert set(words[300:]) == {"0"} and "0" not in words[:300]
    assert all(cut == float(f"{cut:.2g}") and not 0 < abs(cut) < 1e-4 for cut in axis.cuts)
    assert [axis.range_of(axis.middle(place)) for place in set(axis.ranges_of(moving))] == list(
        set(axis.ranges_of(moving))
    )


def test_a_kind_can_be_chosen_and_undone():
    session = session_of([({"n": n}, {"gear": n // 10 * 2, "steer": level(n)}) for n in range(40)])
    session.choose_columns(kinds={"gear": "axis", "steer": "choice"}, names={"gear": "throttle"})
    assert kinds(session) == {"throttle": "axis", "steer": "choice"}
    assert session.add_rule("always", "throttle=3").action == "gear=3" and session.explain({"n": 0}).value["gear"] == 3
    session.undo(), session.undo()
    assert kinds(session) == {"gear": "choice", "steer": "axis"}


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"fire": "axis"}, "takes numbers"),
        ({"steer": "button"}, "true and false"),
        ({"ster": "axis"}, "Did you mean “steer”"),
    ],
)
def test_a_kind_that_the_values_do_not_allow_is_refused(chosen, message):
    with pytest.raises(MimicError, match=message):
        session_of(driving(50)).choose_columns(kinds=chosen)


def test_a_session_with_ranges_keeps_them_until_its_axis_is_chosen():
    session = imported(CASES / "steering-laps" / "lap1.csv", ranges=3)
    session.approve({"offset": 0}, top := max(session.summary().actions), reach="state")
    session.import_log(CASES / "steering-laps" / "lap2.csv")
    assert len(session.summary().actions) == 3 and session.classify({"offset": 0}) == top
    session.choose_columns(kinds={"action": "axis"})
    assert isinstance(session.explain({"offset": 0.5}).value, float) and not session.verdicts
    assert [feature.name for feature in session.companion.features] == ["offset", "speed"]
    session.undo()
    assert session.classify({"offset": 0}) == top


def test_other_columns_become_axes_and_a_game_can_add_to_them(tmp_path):
    rows = "".join(f"{n * 7 % 40},{level(n)},{-level(n)},Wait\n" for n in range(40))
    (path := tmp_path / "a.csv").write_text(f"x,steer,gas,action\n{rows}")
    session = imported(path)
    session.choose_columns(action=["steer", "gas"])
    session.add_pair({"x": 100}, {"gas": 0.25, "steer": 0.75})
    session.train()
    assert session.explain({"x": 100}, "knn").value == {"steer": 0.75, "gas": 0.25}


@pytest.mark.parametrize("other", [{"steer": level}, {"gear": lambda n: "low"}])
def test_a_button_that_the_game_began_to_send_later_is_in_every_answer(other):
    def action(n):
        return {name: value(n) for name, value in other.items()} | ({"horn": n > 35} if n >= 30 else {})

    session = session_of([({"n": n}, action(n)) for n in range(40)])
    assert [session.explain({"n": n}, "knn").value["horn"] for n in (0, 31, 39)] == [False, False, True]
    assert len(session.companion.for_part("horn").recorded.action.seen) == 2


def test_a_null_in_place_of_a_vector_is_no_part():
    session = session_of([({"n": n}, {"aim": {"x": level(n)} if n % 3 else None, "fire": n > 9}) for n in range(40)])
    assert kinds(session) == {"fire": "button", "aim.x": "axis"}


def test_an_empty_object_that_comes_first_names_no_part():
    session = session_of([({"n": n}, {"steer": n / 64} if n else {}) for n in range(20)])
    assert [part.name for part in session.companion.layout.parts] == ["steer"]


def test_codes_with_underscores_are_no_numbers():
    session = session_of([({"x": n}, {"cell": f"{n // 3}_{n % 3}", "fire": n > 50}) for n in range(150)])
    assert [part.kind for part in session.companion.layout.parts] == ["choice", "button"]


@pytest.mark.parametrize("action", [["steer"], ["steer", "fire"]])
def test_an_axis_cell_that_is_no_number_is_named(tmp_path, action):
    odd = {3: "N/A", 5: "Brake", 7: "(0.7)", 9: "0.7-"}
    rows = "".join(f"{n},{odd.get(n, 5 + n / 7)},{n > 5}\n" for n in range(60))
    (path := tmp_path / "a.csv").write_text(f"x,steer,fire\n{rows}")
    (warning,) = (each for each in imported(path, action=action).summary().warnings if "(0.7)" in each)
    assert all(words in warning for words in ("“steer”", "2 pairs", "pair 7", "a.csv"))
