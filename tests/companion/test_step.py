"""An agent gives the same answers from Python, from `predict` and from a host."""

import numpy as np
import pytest

from mimica import MimicError, Session
from mimica.data.pair_table import Mark, Pair, PairTable
from tests.live import Wire, serving
from tests.made import play_recorded, session_of

DERIVE = ("previous action", "change in x", "x minus y")


def wandering(n, seed):
    """A player who turns with x's drift, and always cheers after a jump."""
    rng, x, action, rows = np.random.default_rng(seed), 0.0, None, []
    for _ in range(n):
        drift, y = float(rng.choice([-1, 1])), float(rng.integers(-5, 5))
        x = float(np.clip(x + drift, -9, 9))
        action = "Cheer" if action == "Jump" else "Jump" if x - y > 4 else "Left" if drift < 0 else "Wait"
        rows.append(({"x": x, "y": y}, action))
    return rows


@pytest.mark.parametrize("derive", [(), ("change in x",), DERIVE])
def test_python_predict_and_a_host_play_alike(tmp_path, derive):
    path, states = tmp_path / "game.mimic", [state for state, _ in wandering(120, 2)]
    session = session_of(wandering(600, 1), derive=derive)
    session.reject({"x": 0, "y": 0}, "Left", instead="Wait", reach="y < -3")
    session.save_copy(path)
    starts = [row % 40 == 0 for row in range(len(states))]

    agent, in_python = session.agent(), []
    for state, is_start in zip(states, starts, strict=True):
        if is_start:
            agent.end_episode()
        in_python.append(agent.act(state).action)

    marks = [Mark.STARTS_EPISODE.value * is_start for is_start in starts]
    table = PairTable.from_pairs([Pair(state, "unread", marks=mark) for state, mark in zip(states, marks, strict=True)])
    assert play_recorded(session.companion, table) == in_python

    with serving(path) as host, Wire(host.port) as wire:
        live = []
        for state, is_start in zip(states, starts, strict=True):
            if is_start:
                wire.send({"type": "episode"})
            live.append(wire.ask(state)["action"])
    assert live == in_python != [session.classify(state) for state in states]


def test_an_agent_remembers_what_it_did_until_its_episode_ends():
    agent, calm = session_of(wandering(600, 1), derive=DERIVE).agent(), {"x": 0, "y": 3}
    assert agent.act(calm).action != "Cheer"
    agent.did("Jump")
    assert agent.act(calm).action == "Cheer"
    agent.did("Jump")
    agent.end_episode()
    assert agent.act(calm).state["previous action"] is None
    assert agent.act(calm, allowed=["Jump"]).action == "Jump"
    with pytest.raises(MimicError, match="no learner called"):
        Session().agent("forest")


def test_an_episode_of_recorded_pairs_can_be_ended_even_across_a_reopening(tmp_path):
    with Session.open(tmp_path / "game.mimic", create=True) as session:
        for who in ("Ann", "Bob", "Ann"):
            session.add_pair({"x": 1}, "Go", agent=who)
        session.end_episode("Ann")
    with Session.open(tmp_path / "game.mimic") as session:
        for who in ("Bob", "Ann", "Ann"):
            session.add_pair({"x": 1}, "Go", agent=who)
    assert Session.open(tmp_path / "game.mimic").view().recorded.previous.tolist() == [-1, -1, 0, 1, -1, 4]


def test_an_agent_takes_an_action_by_its_parts_in_any_order():
    agent = session_of([({"x": x}, {"move": "left", "fire": x > 5}) for x in range(12)]).agent()
    assert agent.act({"x": 0}, allowed=[{"fire": True, "move": "left"}]).action == "left|true"
