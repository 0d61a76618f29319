"""Scripted play with a stick and buttons."""

import random


def drive(state):
    """Steers against the offset, leaves the stick at rest near the middle, and fires at a close foe."""
    steer = 0.0 if abs(state["offset"]) < 0.2 else round(-state["offset"], 3)
    return {"steer": steer, "fire": state["foe"] < 3, "jump": state["wall"] and state["foe"] >= 3}


def states(n, seed=0):
    dice = random.Random(seed)
    return [{"offset": dice.uniform(-1, 1), "foe": dice.uniform(0, 10), "wall": dice.random() < 0.3} for _ in range(n)]


def driving(n=400, seed=0):
    return [(state, drive(state)) for state in states(n, seed)]
