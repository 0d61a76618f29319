"""Scripts of pairs, asks and verdicts, played to a runtime that goes on learning."""

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from mimica import Session
from mimica.export.companion_file import write_companion
from tests.clients.csharp import PLAIN, RUNNERS, csharp_command
from tests.clients.godot import copy_program, godot_command
from tests.runtimes.players import PROGRAMS, run

FINISH = {"type": "learn", "milliseconds": 10**6}
HOLD = {"type": "learn", "milliseconds": 0}
SAVE, LOAD = {"type": "save"}, {"type": "load"}


class Result(NamedTuple):
    value: Any
    microseconds: int


def pairs(rows, **more):
    return [{"type": "pair", "state": state, "action": action, **more} for state, action in rows]


def held(script):
    """Pairs that are left to a later `learn`, which costs less than a slice of work with each."""
    return [message for at in range(0, len(script), 200) for message in (HOLD, *script[at : at + 200])]


def at_once(script):
    return [*held(script), FINISH]


def asks(rows, **more):
    return [{"type": "ask", "state": state, **more} for state, _ in rows]


def start(path=None):
    return [{"type": "open", "path": path and str(path)}]


def session_from(rows, folder, **choices):
    log = Path(tempfile.mkdtemp(dir=folder), "play.jsonl")
    log.write_text("".join(json.dumps(pair) + "\n" for pair in pairs(rows)), encoding="utf-8")
    session = Session()
    session.import_log(log, **choices)
    return session


def exported(session, learner, folder):
    path = Path(tempfile.mkdtemp(dir=folder), f"{learner}.json")
    write_companion(session.companion, learner, path)
    return path


def results(language, scripts):
    """For each of some named scripts, a result for each of its messages. One process plays them all, in turn."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if language in RUNNERS:
            command = csharp_command(*PLAIN, PROGRAMS / "Learner.cs", language=language)
        else:
            copy_program(PROGRAMS / "learner.gd", folder, language)
            command = godot_command(folder, "learner.gd", language=language)
        lines = (json.dumps(message) + "\n" for script in scripts.values() for message in script)
        (folder / "script.jsonl").write_text("".join(lines), encoding="utf-8")
        run(command, folder)
        written = (Result(*json.loads(line)) for line in (folder / "answers.jsonl").read_bytes().splitlines())
        return {name: [next(written) for _ in script] for name, script in scripts.items()}


def saved_pairs(result):
    return [(line["state"], line["action"]) for line in map(json.loads, result.value.splitlines()) if "state" in line]


def actions_in(own, count):
    """The actions of a script's last asks."""
    return [each.value[0] for each in own[-count:]]


def match(own, rows):
    """The share of a script's last asks that got these rows' actions."""
    return sum(got == action for got, (_, action) in zip(actions_in(own, len(rows)), rows, strict=True)) / len(rows)
