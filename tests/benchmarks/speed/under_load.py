"""What must not hold a live game up: another game's slow asks, many verdicts, axes, Auto's start and many actions."""

import itertools
import json
import math
import shutil
import subprocess
import sys
import time

import numpy as np

from mimica import Session
from tests.benchmarks.speed.live import round_trip
from tests.benchmarks.speed.play import Play
from tests.benchmarks.speed.timing import Figure
from tests.live import Wire, serving

COMPANIONS, VERDICTS, ASKS, ROUNDS, SIDE = 32, 500, 400, 4, 17

CROWD = f"""
import itertools, json, sys
from tests.live import Wire

states = itertools.cycle(json.loads(line)["state"] for line in open(sys.argv[2]))
with Wire(int(sys.argv[1])) as wire:
    while True:
        asks = [{{"type": "ask", "id": n, "agent": str(n), "state": next(states)}} for n in range({COMPANIONS})]
        wire.send(*(ask | {{"learner": "knn"}} for ask in asks))
        for _ in asks:
            wire.read()
        print(flush=True)
"""


def ask_times(wire, states):
    lines = (json.dumps({"type": "ask", "id": 1, "state": state}).encode() + b"\n" for state in states)
    return [round_trip(wire, line) for line in lines]


def copy_of(play, name):
    return shutil.copy(play.session_file, play.log.with_suffix(f".{name}.mimic"))


def beside_another_game(play):
    alone, beside = [], []
    with serving(copy_of(play, "crowded")) as host, Wire(host.port) as wire:
        for _ in range(ROUNDS):
            alone += ask_times(wire, play.states[:ASKS])
            command = [sys.executable, "-c", CROWD, str(host.port), play.later_log]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as crowd:
                try:
                    crowd.stdout.readline()
                    beside += ask_times(wire, play.states[:ASKS])
                finally:
                    crowd.kill()
            time.sleep(0.5)
    job = f"A tree's ask, while another game's {COMPANIONS} companions ask the neighbours of {play.name} pairs"
    return Figure(job, "the same alone", np.median(beside), np.median(alone), 5)


def with_verdicts(play):
    """Each is on a state of later play, with its proposed reach: an approval if the answer is the player's."""
    with Session.open(taught := copy_of(play, "taught")) as session:
        for line in map(json.loads, play.lines[-VERDICTS:]):
            if (answer := session.classify(line["state"])) in (None, line["action"]):
                session.approve(line["state"], line["action"])
            else:
                session.reject(line["state"], answer, instead=line["action"])
    with (
        serving(taught) as ours,
        serving(copy_of(play, "untaught")) as plain,
        Wire(ours.port) as first,
        Wire(plain.port) as second,
    ):
        times = [ask_times(first, [state]) + ask_times(second, [state]) for state in play.states[: ROUNDS * ASKS // 2]]
    return Figure(f"An ask with {VERDICTS} verdicts", "the same with none", *np.median(times, axis=0), 1.5)


def with_stick_and_buttons(play):
    """The same states, with two axes and four buttons made from their numbers and their action."""
    names, path = {}, play.log.with_suffix(".analog.jsonl")
    with path.open("w") as file:
        for line in map(json.loads, play.lines):
            x, y, *_ = (value for value in line["state"].values() if isinstance(value, float))
            code = names.setdefault(line["action"], len(names))
            buttons = {name: bool(code >> place & 1) for place, name in enumerate(("fire", "jump", "duck"))}
            action = {"move": [math.sin(x), math.sin(x + y)], **buttons, "use": code == 1}
            print(json.dumps({"state": line["state"], "action": action}), file=file)
    with Session.open(analog := path.with_suffix(".mimic"), create=True) as session:
        session.import_log(path)
        assert [part.kind for part in session.summary().parts] == ["axis"] * 2 + ["button"] * 4
    with (
        serving(analog) as ours,
        serving(copy_of(play, "named")) as plain,
        Wire(ours.port) as first,
        Wire(plain.port) as second,
    ):
        times = [ask_times(first, [state]) + ask_times(second, [state]) for state in play.states[: ROUNDS * ASKS // 2]]
    return Figure("An ask with two axes and four buttons", "the same with a name", *np.median(times, axis=0), 2)


def first_answer(play):
    def seconds(learner):
        path, began = copy_of(play, learner), time.perf_counter()
        with serving(path, "--learner", learner) as host, Wire(host.port) as wire:
            assert wire.ask(play.states[0])["action"]
            return time.perf_counter() - began

    job = f"From starting a host with Auto on {play.name} pairs to its first answer"
    return Figure(job, "the same with the tree", seconds("auto"), seconds("tree"))


def decision_size(folder):
    """As a host commits it, before the session is packed."""
    path, rng = folder / "many-actions.mimic", np.random.default_rng(0)
    cells = list(itertools.product(range(SIDE), repeat=2))
    with serving(path) as host, Wire(host.port) as wire:
        wire.teach([({"x": x + rng.random(), "y": y + rng.random()}, f"{x}|{y}") for x, y in cells * 10])
        before = path.stat().st_size
        replies = [wire.ask({"x": x, "y": y}) for x, y in rng.uniform(0, SIDE, (ASKS, 2)).tolist()]
        wire.sync()
        stored = (path.stat().st_size - before) / ASKS
    sent = np.mean([len(json.dumps(reply, separators=(",", ":"))) for reply in replies])
    return Figure(f"A decision among {len(cells)} actions, stored", "its reply", stored, sent, unit="B")


def measure(folder):
    yield beside_another_game(Play.generated(folder, 100_000))
    yield with_verdicts(Play.generated(folder, 10_000))
    yield with_stick_and_buttons(Play.generated(folder, 10_000))
    yield first_answer(Play.generated(folder, 20_000))
    yield decision_size(folder)
