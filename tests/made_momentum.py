"""A made-up game of momentum: a craft that must hover, and a scripted pilot who goes by where it will be."""

import numpy as np

from mimica import Session


def pilot(state):
    return "Thrust" if state["height"] + 8 * state["rise"] < 0 else "Coast"


def flight(choose, seed, steps=100, start=10):
    rng = np.random.default_rng(seed)
    height, rise, rows = float(rng.normal(0, start)), 0.0, []
    for _ in range(steps):
        state = {"height": round(height, 3), "rise": round(rise, 3), "wind": round(float(rng.normal()), 2)}
        rows.append((state, action := choose(state)))
        rise += (0.2 if action == "Thrust" else -0.2) + float(rng.normal(0, 0.1))
        height += rise
    return rows


def flights(episodes=4):
    return [row for seed in range(episodes) for row in flight(pilot, seed)]


def flown(episodes=4, session=None, **settings):
    session = session or Session()
    for seed in range(episodes):
        for state, action in flight(pilot, seed):
            session.add_pair(state, action)
        session.end_episode()
    session.train()
    session.configure(**settings)
    return session
