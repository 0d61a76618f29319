"""A companion whose player paused must not stand still for ever, and one at rest for a reason stays at rest."""

import pytest

from mimica import Session
from mimica.companion.play import play_whole
from tests.live import Wire, run, serving
from tests.made import session_of, table_of
from tests.made_axes import driving
from tests.made_pauses import LONGEST_PAUSE, keys, names, played, stick, walked


@pytest.mark.parametrize("controls", [stick, keys, names])
def test_it_moves_off_after_the_players_longest_pause_and_goes_on_to_play(controls, tmp_path):
    session = walked(tmp_path, controls)
    field, seen = played(session, steps=400)
    assert field.coins >= 4
    states = table_of([(state, "?") for state in map(session.companion.parse_state, (state for state, _ in seen))])
    assert play_whole(session.companion, states) == [answer.action for _, answer in seen]
    session.configure(keep_pace=False)
    assert played(session, steps=400)[0].coins <= 2


def test_it_waits_as_long_as_the_player_did_says_why_it_moved_and_obeys_a_rule(tmp_path):
    session = walked(tmp_path, names)
    answers = [answer for _, answer in played(session, steps=40)[1]]
    first = next(step for step, answer in enumerate(answers) if answer.action != "Idle")
    assert first == LONGEST_PAUSE + 1 and f"stood still for over {LONGEST_PAUSE} steps" in answers[first].sentence
    session.add_rule("always", "Idle", "velocity.x = 0")
    assert {answer.action for _, answer in played(session, steps=80)[1]} == {"Idle"}


def test_a_rest_in_a_world_that_moves_is_left_alone():
    assert not any(output.habits("tree").patience for output in session_of(driving()).companion.outputs)


def test_a_rest_that_ends_each_episode_is_the_goal():
    session = Session()
    for episode in range(10):
        for step in range(60):
            session.add_pair({"height": max(30.0 + episode - step, 0)}, "Descend" if step < 30 + episode else "Idle")
        session.end_episode()
    session.train()
    assert session.companion.habits("tree").patience is None


def test_a_wait_that_ends_when_something_happens_is_no_pause():
    session, x = Session(), 0.0
    for step in range(600):
        is_called = step % 60 >= 40
        session.add_pair({"x": x, "alarm": 7.0 * is_called + 2}, "Run" if is_called else "Idle")
        x += is_called
    session.train()
    assert session.companion.habits("tree").patience is None


def test_a_live_axis_that_moved_off_is_explained_as_it_acted(tmp_path):
    seen = played(walked(tmp_path, stick), steps=150)[1]
    assert any("stood still" in answer.sentence for _, answer in seen)
    path = tmp_path / "walk.mimic"
    assert run("import", tmp_path / "walk.jsonl", path).returncode == 0
    with serving(path) as host, Wire(host.port) as game:
        assert [game.ask(state)["action"] for state, _ in seen] == [answer.action for _, answer in seen]
        game.sync()
    assert run("audit", path).returncode == 0
