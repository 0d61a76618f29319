"""What only one client has, and the snippets that the window shows."""

import collections
import dataclasses
import enum
import json
import re
import subprocess
import sys
import weakref

import numpy as np
import pytest

from mimica import Session
from mimica.client import DEFAULT_PORT, Answer, Client
from mimica.export.kit import write_kit
from tests.clients.csharp import RUNNERS, csharp_command
from tests.clients.games import (
    PATIENCE,
    SNIPPETS,
    complaints,
    playing,
)
from tests.clients.godot import scene_command
from tests.live import recorded, serving
from tools import make_godot3

SNIPPET_NAMES = {"python": "python.py", "csharp": "csharp.cs", "godot3": "godot3.gd", "godot4": "godot4.gd"}


def snippet(language):
    return (SNIPPETS / SNIPPET_NAMES[language]).read_text(encoding="utf-8")


@pytest.mark.parametrize("engine", SNIPPET_NAMES)
def test_a_snippet_fits_its_card_and_names_the_port_once(engine):
    text = snippet(engine)
    assert len(text.splitlines()) <= 10
    assert text.count(str(DEFAULT_PORT)) == 1


@pytest.mark.parametrize("language", SNIPPET_NAMES)
def test_a_snippet_gets_a_first_decision_with_just_the_files_of_its_kit(language, tmp_path):
    source = tmp_path / SNIPPET_NAMES[language]
    with serving(tmp_path / "live.mimic") as host:
        source.write_text(snippet(language).replace(str(DEFAULT_PORT), str(host.port)), encoding="utf-8")
        if language == "python":
            write_kit("python", tmp_path)
            command = [sys.executable, "-E", "-S", source]
        elif language == "csharp":
            command = csharp_command(*write_kit("dotnet", tmp_path).files, source)
        else:
            command = scene_command(tmp_path, source.read_text(encoding="utf-8"), language)
            for script in tmp_path.rglob("mimic*.gd"):
                script.unlink()
            write_kit("godot" if language == "godot4" else "godot3", tmp_path)
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=True)
    assert ran.stdout.splitlines()[-1] == "Heal"
    assert len(recorded(tmp_path / "live.mimic")) == 2
    assert not complaints(ran.stderr)


@pytest.mark.parametrize("language", RUNNERS)
def test_csharp_reads_a_component_without_the_engines_parts(language, stand_in):
    with playing(language, port=stand_in.port) as game:
        stand_in.welcome()
        game.call("knight")
        hello, pair = stand_in.read_many(2)
        assert game.problems() == ["Broken is missing from a state: No armour."]
    assert hello["features"] == [{"name": "bag.spare", "kind": "category", "values": ["Fists", "Sword", "Bow"]}]
    assert hello["actions"] == ["Wave", "Flee"]
    assert pair["action"] == "Flee"
    assert pair["state"] == {
        "velocity": {"x": 0.1, "y": 2, "z": 3},
        "cell": {"x": 4, "y": 5},
        "bag": {"spare": "Fists"},
        "target": None,
        "Hurt": True,
        "Broken": None,
        "position": {"x": 0, "y": 0, "z": 0},
        "rotation": {"x": 0, "y": 0, "z": 0},
    }


def test_the_order_of_a_csharp_enum_reaches_the_session(tmp_path):
    with serving(tmp_path / "live.mimic") as host, playing("csharp", port=host.port) as game:
        game.until(connected=True)
        game.call("hero")
        assert game.sync().pairs == 1
    with Session.open(tmp_path / "live.mimic") as session:
        features = {feature.name: feature for feature in session.companion.recorded.features}
    assert features["weapon"].values == ("Fists", "Sword", "Bow")


def test_godot_has_the_same_reading_of_values_in_the_client_and_the_runtime():
    scripts = [(make_godot3.ADD_ON / name).read_text(encoding="utf-8") for name in ("mimic.gd", "mimic_companion.gd")]
    client, runtime = (re.search(r"# Reading the engine's values.*# Files and text", each, re.S)[0] for each in scripts)
    assert client == runtime


def test_the_godot_3_files_are_what_the_godot_4_ones_generate():
    for path, text in make_godot3.generated().items():
        assert path.read_text(encoding="utf-8") == text, "run python tools/make_godot3.py"


def test_python_takes_numpy_values_and_survives_objects_that_raise(stand_in):
    class Cursed:
        def __iter__(self):
            raise RuntimeError("cursed")

    def on_problem(problem):
        problems.append(problem)
        raise RuntimeError("also cursed")

    problems = []
    with Client(port=stand_in.listen(), on_problem=on_problem) as mimic:
        assert mimic.ask({"item": Cursed()}).reason == "One ask was not sent: cursed."
        mimic.pair({"at": np.array([1.5, 2]), "hurt": np.bool_(True), "name": "\ud800"}, np.int64(3))
        stand_in.welcome()
        pair = stand_in.read()
        stand_in.hang_up()
    assert (pair["state"], pair["action"]) == ({"at": [1.5, 2], "hurt": True, "name": "?"}, 3)
    assert problems[0] == "One ask was not sent: cursed."


def test_python_leaves_its_own_objects_out_of_a_state(tmp_path):
    with Client(record_to=(log := tmp_path / "play.jsonl")) as mimic:
        mimic.pair({"n": 1, "mimic": mimic, "answer": mimic.ask({"n": 1})}, "Wait")
    assert json.loads(log.read_bytes().splitlines()[-1])["state"] == {"n": 1, "mimic": None, "answer": None}


def test_python_gives_a_value_in_the_types_of_an_example():
    Gear, Look = enum.Enum("Gear", "Low High"), collections.namedtuple("Look", "x y")
    Pad = dataclasses.make_dataclass("Pad", ["torque", "look", "gear", "held", "gas"])
    answer = Answer()
    answer.value = {"torque": [0.5, 0], "look": {"y": 2, "x": 1}, "gear": "High", "held": ["w"], "gas": 1}
    pad = answer.value_like(Pad(np.zeros(2, np.float32), Look(0, 0), Gear.Low, set(), 0.0))
    assert (pad.torque.dtype, pad.torque.tolist(), type(pad.gas)) == (np.float32, [0.5, 0], float)
    assert (pad.look.x, pad.look.y, pad.gear, pad.held) == (1, 2, Gear.High, {"w"})
    answer.value = "Respawn"
    assert answer.value_like(pad) == "Respawn"


def test_python_gives_an_object_one_name_as_an_agent_and_does_not_keep_it(tmp_path):
    Squire = dataclasses.make_dataclass("Squire", ["health"])
    Page = dataclasses.make_dataclass("Page", ["name"], slots=True)
    first, twin = Squire(10), Squire(10)
    with Client(record_to=tmp_path / "play.jsonl") as mimic:
        for agent in (first, twin, Page("Squire 2"), Page("Odo"), np.int64(7)):
            mimic.pair({"n": 1}, "Wait", agent=agent)
        first.health = 5
        mimic.episode(first)
        gone, first = weakref.ref(first), None
        mimic.episode(Squire(5))
    agents = [json.loads(line)["agent"] for line in (tmp_path / "play.jsonl").read_bytes().splitlines()[1:]]
    assert agents == ["Squire", "Squire 2", "Squire 2 2", "Odo", 7, "Squire", "Squire 3"]
    assert gone() is None


def test_python_takes_equal_values_for_one_agent(tmp_path):
    Seat = collections.namedtuple("Seat", "team place")
    Id = dataclasses.make_dataclass("Id", ["number"], frozen=True)
    with Client(record_to=tmp_path / "play.jsonl") as mimic:
        for agent in (Seat(1, 2), Id(3), bytes(2), Seat(1, 2), Id(3), bytes(2)):
            mimic.pair({"n": 1}, "Wait", agent=agent)
    (session := Session()).import_log(tmp_path / "play.jsonl")
    assert len(session.companion.recorded.agent.feature.values) == 3


def test_python_warns_of_a_flood_of_drops_once(stand_in, caplog):
    with Client(port=stand_in.port, capacity=1) as mimic:
        for n in range(100):
            mimic.pair({"n": n}, "Count")
    assert mimic.dropped == 99
    assert caplog.messages.count("One pair was dropped: the buffer is full.") == 1


def test_python_sends_flags_with_none_set_and_gives_any_back(tmp_path):
    Held = enum.Flag("Held", "Jump Fire")
    held = [Held(0), Held.Fire, Held.Jump | Held.Fire]
    with Client(record_to=(log := tmp_path / "play.jsonl")) as mimic:
        for number, flags in enumerate(held * 3):
            mimic.pair({"x": number % 3}, flags)
    (session := Session()).import_log(log)
    for number, flags in enumerate(held):
        (answer := Answer()).value = session.explain({"x": number}, "knn").value
        assert answer.value_like(Held.Jump) == flags
