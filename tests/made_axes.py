"""Scripted play with a stick and buttons."""

import random

import numpy as np


def drive(state):
    """Steers against the offset, leaves the stick at rest near the middle, and fires at a close foe."""
    steer = 0.0 if abs(state["offset"]) < 0.2 else round(-state["offset"], 3)
    return {"steer": steer, "fire": state["foe"] < 3, "jump": state["wall"] and state["foe"] >= 3}


def states(n, seed=0):
    dice = random.Random(seed)
    return [{"offset": dice.uniform(-1, 1), "foe": dice.uniform(0, 10), "wall": dice.random() < 0.3} for _ in range(n)]


def driving(n=400, seed=0):
    return [(state, drive(state)) for state in states(n, seed)]


def racing(n=300, seed=0):
    """Steering follows `bend`, and `fire` follows `foe`. Nothing tells `wobble` or `honk`."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(n):
        bend, foe = round(float(rng.uniform(-1, 1)), 2), float(rng.integers(10))
        action = {
            "steer": round(0.8 * bend, 3),
            "wobble": round(float(rng.normal(0, 20)), 1),
            "gear": "low" if abs(bend) > 0.5 else "high",
            "fire": foe < 4,
            "honk": bool(rng.random() < 0.2),
        }
        rows.append(({"bend": bend, "foe": foe, "email": f"p{rng.integers(3)}@example.com"}, action))
    return rows


BEND = {"bend": 0.75, "foe": 1.0, "email": "p1@example.com"}
