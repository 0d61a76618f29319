"""One script of the protocol's messages, played to the engine and to each runtime."""

import base64
import itertools
import json
import re
import struct
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

from mimica.companion import Companion
from mimica.companion.characters import Companions
from mimica.export.companion_file import write_companion
from mimica.host.answerer import Answerer, Asker
from mimica.host.message_handler import MessageHandler
from mimica.ingest.agent_registry import AgentRegistry, Game
from mimica.ingest.recording import Recording
from mimica.ingest.validator import Validator
from mimica.protocol.messages import AskMessage, DidMessage
from mimica.protocol.parsing import parse_fields
from tests.clients.csharp import PLAIN, RUNNERS, csharp_command, require_csharp
from tests.clients.games import ENGINE, complaints
from tests.clients.godot import copy_program, godot_command, require_godot

PROGRAMS = Path(__file__).parent / "programs"
RUNTIMES = {
    "csharp": ENGINE / "clients" / "unity" / "Runtime" / "MimicCompanion.cs",
    "godot3": ENGINE / "clients" / "godot3" / "mimic_companion_godot3.gd",
    "godot4": ENGINE / "clients" / "godot" / "addons" / "mimic" / "mimic_companion.gd",
}
LANGUAGES = ("csharp", "godot4")
PATIENCE = 300
NUDGES = {
    "at random": "draw",
    "last action": "follow-up",
    "keeps it up": "holding",
    "never waited": "spur",
    "waiting more than": "pace",
    "stood still": "patience",
}


class Answer(NamedTuple):
    action: str | None
    context: str | None
    options: list[str]
    scores: list[float]
    value: Any = None
    microseconds: int = 0


def ask(state, **more):
    return {"type": "ask", "state": state, **more}


def opening(path):
    return {"type": "open", "path": str(path)}


def in_the_engine(companion, learner, script):
    """The answers of a host's own code, with no socket or file round it, and a count of what shaped them."""
    scheduler = SimpleNamespace(
        companion=companion, learner=learner, acting=learner, pairs=0, change_log=SimpleNamespace(version=0)
    )
    scheduler.companions = Companions(companion.config, {"": companion})
    recorder = SimpleNamespace(full=False, add=lambda *_: None)
    numbered = {}
    kept = SimpleNamespace(add=lambda decided: numbered.update({decided.number: decided}), numbered=numbered.get)
    recording = Recording()
    recording.apply(companion.as_sent.shape)
    recording.apply(companion.as_sent)
    validator = Validator(recording, companion.config.mapping, recorder.add)
    agents = AgentRegistry(companion.as_sent, ())
    answerer = Answerer(recorder, scheduler, validator, agents, kept, 1)
    handler = MessageHandler(recorder, scheduler, validator, agents, answerer)
    game, answers, causes, decide = Game(), [], Counter(), Companion.decide

    asker = Asker(mock.Mock(game=game), 0, lambda *_: None, lambda reply: answers.append(answer_in(reply)), None, None)

    def watched(*arguments):
        decision = decide(*arguments)
        causes.update(_causes(decision))
        return decision

    # No model counts as slow, since there is no event loop for its asks to wait in.
    with mock.patch.object(Companion, "decide", watched), mock.patch("mimica.host.answerer.QUICK_ROW_BUDGET", 0):
        for fields in script:
            message = parse_fields({"id": 1, **fields}).message
            if isinstance(message, AskMessage):
                answerer.ask(message, asker)
            elif isinstance(message, DidMessage):
                answerer.note_action_taken(message)
            else:
                handler.end_episode(game, message)
    return answers, causes


def _causes(decision):
    """The ids of the verdicts and rules that changed the answer, and words for anything else that did."""
    if decision.action != decision.without_directives:
        yield from (each.id for each in decision.directives)
    if decision.override:
        yield next(cause for words, cause in NUDGES.items() if words in decision.override.reason)
    elif decision.resolution.named_by and decision.resolution.named_by.stands_in:
        yield "stand-in"
    if decision.withheld:
        yield "allowed"
    if decision.action is None:
        yield "no answer"


def answer_in(reply):
    actions, scores = ([each[part] for each in reply["ranked"]] for part in ("action", "score"))
    return Answer(reply["action"], reply["context"], actions, scores, reply["value"])


def require_engine(language):
    if language in RUNNERS:
        require_csharp(language)
    else:
        require_godot(language)


def run(command, folder):
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert ran.returncode == 0 and not complaints(ran.stdout + ran.stderr), (ran.stdout + ran.stderr)[:2000]
    return ran.stdout


def played(language, script):
    """A line for each `open`, with its problem and microseconds, and one for each `ask`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if language in RUNNERS:
            command = csharp_command(*PLAIN, PROGRAMS / "Player.cs", language=language)
        else:
            copy_program(PROGRAMS / "player.gd", folder, language)
            command = godot_command(folder, "player.gd", language=language)
        lines = (json.dumps(message, ensure_ascii=False, allow_nan=False) + "\n" for message in script)
        (folder / "script.jsonl").write_text("".join(lines), encoding="utf-8")
        run(command, folder)
        return [json.loads(line) for line in (folder / "answers.jsonl").read_bytes().splitlines()]


def answers_in(lines):
    (problem, _), *answers = lines
    assert not problem
    return [Answer(*names, [s / 1e12 for s in scores], value, took) for *names, scores, value, took in answers]


def is_same_value(written, value):
    """A player writes a number as its bits, and one of Godot's vectors as its own, which have single precision."""
    if isinstance(written, dict) and "bits" in written:
        return type(value) in (int, float) and struct.unpack("<d", base64.b64decode(written["bits"])) == (value,)
    if isinstance(written, dict) and "vector" in written:
        return base64.b64decode(written["vector"]) == struct.pack("<2f", value["x"], value["y"]) and len(value) == 2
    if isinstance(written, dict) and isinstance(value, dict):
        return written.keys() == value.keys() and all(is_same_value(written[name], value[name]) for name in value)
    if isinstance(written, list) and isinstance(value, list):
        return len(written) == len(value) and all(map(is_same_value, written, value))
    return (type(written), written) == (type(value), value)


def in_a_runtime(language, path, script):
    return answers_in(played(language, [opening(path), *script]))


def _texts(answer):
    """Two spellings of 16 digits can be the same number, and Mono may choose the other."""
    return re.sub(r"\d\.\d{15,}", lambda number: repr(float(number[0])), json.dumps(answer[:3]))


def assert_same(answers, expected, script, title="The runtime"):
    asks = [message for message in script if message["type"] == "ask"]
    wrong = [
        f"decision {number}, {message}: {answer[:5]}, and the engine has {wanted[:5]}"
        for number, (message, answer, wanted) in enumerate(zip(asks, answers, expected, strict=True), 1)
        if _texts(answer) != _texts(wanted)
        or any(abs(a - b) > 2e-9 for a, b in zip(answer[3], wanted[3], strict=True))
        or not is_same_value(answer.value, wanted.value)
    ]
    assert not wrong, f"{title}: {len(wrong)} of {len(asks)} differ. The first is {wrong[0]}"


class Trial:
    """An exported companion, and what the engine answers to a script."""

    def __init__(self, companion, learner, script, folder):
        self.path, self.script = Path(tempfile.mkdtemp(dir=folder), f"{learner}.json"), script
        self.title = f"{learner}, {companion.settings.preset} preset"
        write_companion(companion, learner, self.path)
        self.expected, self.causes = in_the_engine(companion, learner, script)

    def check(self, language):
        check_all([self], language)


def check_all(trials, language):
    """In one process, which opens each in turn."""
    lines = iter(played(language, [message for trial in trials for message in (opening(trial.path), *trial.script)]))
    for trial in trials:
        answers = answers_in(itertools.islice(lines, len(trial.expected) + 1))
        assert_same(answers, trial.expected, trial.script, trial.title)
