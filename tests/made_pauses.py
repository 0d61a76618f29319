"""A scripted player who pauses, and then walks to a coin. Its velocity is in the state, so at rest it mostly rests."""

import json
import math
import random

from mimica import Session

LONGEST_PAUSE = 25


def stick(x, y):
    size = math.hypot(x, y)
    return {"move": {"x": round(x / size, 3), "y": round(y / size, 3)} if size else {"x": 0, "y": 0}}


def keys(x, y):
    return [(x > 0.2) - (x < -0.2), (y > 0.2) - (y < -0.2)]


def names(x, y):
    return "Idle" if x == y == 0 else ("Left", "Right")[x > 0] if abs(x) > abs(y) else ("Up", "Down")[y > 0]


def push_of(action):
    if isinstance(action, str):
        return {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1), "Idle": (0, 0)}[action]
    return tuple(action["move"].values() if isinstance(action, dict) else action)


class Field:
    def __init__(self, seed):
        self.dice, self.push, self.coins = random.Random(seed), (0, 0), 0
        self.drop_coin()

    def drop_coin(self):
        self.to_coin = [self.dice.choice((-1, 1)) * self.dice.uniform(2, 6) for _ in "xy"]

    def state(self):
        return {
            "to_coin": dict(zip("xy", self.to_coin, strict=True)),
            "velocity": dict(zip("xy", self.push, strict=True)),
        }

    def play(self, action):
        self.push = push_of(action)
        self.to_coin = [gap - 0.25 * push for gap, push in zip(self.to_coin, self.push, strict=True)]
        if caught := math.hypot(*self.to_coin) < 0.6:
            self.coins += 1
            self.drop_coin()
        return caught


def walked(folder, controls, coins=30, **settings):
    field, lines = Field(0), []
    for coin in range(coins):
        for step in range(1000):
            action = controls(*field.to_coin) if step >= LONGEST_PAUSE - coin % 10 else controls(0, 0)
            lines.append(json.dumps({"state": field.state(), "action": action}) + "\n")
            if field.play(action):
                break
    (log := folder / "walk.jsonl").write_text("".join(lines), encoding="utf-8")
    (session := Session()).import_log(log)
    if settings:
        session.configure(**settings)
    return session


def played(session, learner="tree", steps=300, seed=1):
    """The field after the companion has played it, and each state with its answer."""
    field, agent, seen = Field(seed), session.agent(learner), []
    for _ in range(steps):
        seen.append((state := field.state(), answer := agent.act(state)))
        field.play(answer.value)
    return field, seen
