"""Actions with parts, where an output's own text is easily mistaken for something else."""

import random

import pytest

from mimica.companion.play import move
from tests.made import session_of


def session_with(action, **settings):
    rng = random.Random(0)
    return session_of([({"x": rng.random()}, action(rng)) for _ in range(100)], **settings)


def test_an_axis_whose_button_is_absent_is_still_a_number():
    session = session_with(lambda rng: {"steer": rng.uniform(-1, 1)} | ({"fire": True} if rng.random() < 0.1 else {}))
    assert isinstance(session.companion.decide_whole({"x": 0.5}).value["steer"], float)


@pytest.mark.parametrize(
    "action", [lambda rng: rng.uniform(-1, 1), lambda rng: {"weapon": rng.choice("ab"), "fire": rng.random() < 0.5}]
)
def test_the_previous_action_in_play_is_one_that_was_learned_from(action):
    companion = session_with(action, derive=["previous action"]).companion
    first = move(companion, "tree", {}, {"x": 0.5})
    second = move(companion, "tree", first.agents, {"x": 0.5})
    assert second.answer.state["previous action"] in companion.described.by_name["previous action"].feature.values


def test_many_approvals_of_a_button_can_overlap():
    session = session_with(lambda rng: {"jump": rng.random() < 0.5, "fire": rng.random() < 0.5})
    for n in range(40):
        session.approve({"x": n + 2}, "fire=true", reach="everywhere")
    assert session.companion.decide_whole({"x": 0.5}).value["fire"] is True
