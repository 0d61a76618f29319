"""The scripted game in Python. It runs beside a copy of client.py, with no access to mimica."""

import dataclasses
import enum
import json
import math
import os
import socket

from client import Client


class Weapon(enum.IntEnum):
    Sword = 0
    Bow = 1


@dataclasses.dataclass
class Hero:
    health: float
    weapon: Weapon
    position: tuple
    friend: object = None
    _secret: int = 1


class Vector2:
    """As pygame's is: a sequence whose items have names."""

    def __init__(self, x, y):
        self.x, self.y = x, y

    def __len__(self):
        return 2

    def __iter__(self):
        return iter((self.x, self.y))


def pad(x, y, fire):
    return {"move": Vector2(x, y), "fire": fire, "held": []}


class Game:
    def open(self, options):
        self.problems = []
        self.answers = []
        self.mimic = Client(**options, on_problem=self.problems.append)

    def pair(self, state, action, more):
        self.mimic.pair(state, action, **more)

    def count(self, start, stop, padding):
        state = {"padding": "x" * padding}
        for state["n"] in range(start, stop):
            self.mimic.pair(state, "Count")

    def odd_values(self):
        numbers = {"tiny": 1e-7, "huge": -1.5e20, "nan": math.nan, "far": math.inf}
        self.mimic.pair({**numbers, "text": 'a"\\\n\x01é雪', "vector": (0.1, -2.5)}, 3)

    def hero(self):
        hero = Hero(0.1, Weapon.Bow, (1.5, 2, 3))
        hero.friend = hero
        self.mimic.pair(hero, "Wave")

    def endless(self):
        state = {}
        for _ in range(100):
            state = {"left": state, "right": state}
        self.mimic.pair(state, "Wave")

    def ask(self, state, more):
        self.answers.append(self.mimic.ask(state, **more))
        state.clear()

    def answer(self):
        answer = self.answers[-1]
        best = answer.ranked[0]["action"] if answer.ranked else None
        fields = {name: getattr(answer, name) for name in ("action", "value", "context", "decision", "reason")}
        fields["explanation"] = answer.explanation
        return {**fields, "best": best} if answer.done else None

    def did(self, action):
        self.mimic.did(self.answers[-1], action)

    def steer(self, state, x, y, fire):
        self.mimic.pair(state, pad(x, y, fire))

    def ask_only(self, state, x, y, fire):
        self.answers.append(self.mimic.ask(state, allowed=[pad(x, y, fire)]))

    def steer_instead(self, x, y, fire):
        self.mimic.did(self.answers[-1], pad(x, y, fire))
        self.mimic.reject(self.answers[-1], pad(x, y, fire))

    def stick(self):
        value = self.answers[-1].value_like(pad(0.0, 0.0, False))
        return [value["move"].x, value["move"].y, value["fire"]]

    def approve(self):
        self.mimic.approve(self.answers[-1])

    def reject(self, instead):
        self.mimic.reject(self.answers[-1], instead)

    def episode(self, more):
        self.mimic.episode(**more)

    def scene(self, t, entities, image):
        self.mimic.scene(t, entities, image.encode())

    def send(self, message):
        self.mimic.send(message)

    def start_sync(self):
        self.sync = self.mimic.sync()

    def synced(self):
        return {"pairs": self.sync.pairs, "reason": self.sync.reason} if self.sync.done else None

    def status(self):
        fields = {name: getattr(self.mimic, name) for name in ("connected", "paused", "pending", "dropped")}
        return {**fields, "problems": list(self.problems)}

    def close(self, seconds):
        self.mimic.close(seconds)


game = Game()
with socket.create_connection(("127.0.0.1", int(os.environ["SCRIPT_PORT"]))) as script:
    for line in script.makefile("rb"):
        command, *arguments = json.loads(line)
        script.sendall(json.dumps([getattr(game, command)(*arguments)]).encode() + b"\n")
