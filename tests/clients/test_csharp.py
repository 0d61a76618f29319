"""What C# games meet: their engines' own types, closing, and a new .NET project built for release."""

import json
import os
import re
import select
import shutil
import socket
import subprocess

import pytest

from mimica import Session
from mimica.client import DEFAULT_PORT
from mimica.export.companion_file import write_companion
from tests.clients.csharp import CLIENT, PACKAGE, PLAIN, RUNNERS, UNITY, csharp_command
from tests.clients.games import PROGRAMS
from tests.clients.godot import installed
from tests.runtimes.players import PATIENCE, run

PRIVATE = "The state has none of the values of Hermit, since these are private: hunger, thirst. Make them public"
EMPTY = "The state has no values."


def xyz(*numbers):
    return dict(zip("xyz", numbers, strict=False))


def test_the_client_and_the_runtime_read_objects_with_the_same_code():
    def shared(path):
        text = path.read_text(encoding="utf-8")
        block = re.search(r"^( +)// From here to the end of.*?class RateLimitedWarning.*?^\1}", text, re.S | re.M)
        return [line.removeprefix(block[1]) for line in block[0].splitlines()]

    assert shared(CLIENT) == shared(PACKAGE / "Runtime" / "MimicCompanion.cs")


@pytest.mark.parametrize("language", RUNNERS)
def test_an_engines_objects_are_read_alike_live_and_shipped(language, tmp_path):
    sources = PROGRAMS / "EngineStates.cs", PROGRAMS / "Godot.cs", UNITY
    command = csharp_command(*PLAIN, *sources, "-langversion:latest", language=language)
    private, empty = run(command, tmp_path).splitlines()
    assert private.startswith(PRIVATE) and empty.startswith(EMPTY)
    lines = [json.loads(line) for line in (tmp_path / "pairs.jsonl").read_bytes().splitlines()]
    pairs = [line for line in lines if line["type"] == "pair"]
    archer, runner, dictionary, anonymous, hermit, *_ = (pair["state"] for pair in pairs)
    placed, flat = {"position": xyz(1, 2, 0.1), "rotation": xyz(0, 90, 0)}, {"X": 0, "Y": 0}
    assert {pair["action"] for pair in pairs} == {"Wait"}
    assert archer == {"Ammo": 3, "Stance": "low", "health": 0.7, **placed, "velocity": xyz(4, 5, 6)}
    assert runner == {
        "stamina": 9,
        "Gait": "trot",
        "goal": "../Flag",
        "bag": ["rope", 2],
        "position": xyz(7, 8),
        "rotation": 0.3,
        "velocity": xyz(0, 0),
        "is_on_floor": True,
        "is_on_wall": False,
    }
    frame = {"X": flat, "Y": flat, "Origin": {"X": 3, "Y": 0}}
    assert dictionary == {"mood": "calm", "who": None, "frame": frame, "inner": {"1": 2}}
    assert anonymous == {"me": placed, "near": {"orc": 0.1}}
    assert hermit["velocity"] == xyz(1, 0)
    agents = [line["agent"] for line in lines if line["type"] == "episode"]
    assert agents == ["Orc", "Orc 2", "Orc 3", "Orc 4", "Bot", "Bot 2", "Orc", "ann", [1, 2]]

    # Each state gets a verdict of its own, which one bit's difference in any feature would miss.
    (tmp_path / "four.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs[:4]))
    session = Session()
    session.import_log(tmp_path / "four.jsonl")
    session.configure(ignore=[])
    for row in range(4):
        session.reject(session.companion.recorded.state(row), "Wait", reach="state")
    write_companion(session.companion, "mlp", tmp_path / "companion.json")
    *barred, private, _, empty, _, foreign, last = run(command, tmp_path).splitlines()
    assert (barred, last) == ([""] * 4, "Wait")
    assert private.startswith(PRIVATE) and empty.startswith(EMPTY)
    assert foreign.startswith("The state shares no feature with the companion. It has stranger, and")


def test_closing_runs_every_callback(stand_in, tmp_path):
    said = run([*csharp_command(CLIENT, PROGRAMS / "Closing.cs"), str(stand_in.listen())], tmp_path).splitlines()
    closed = ["Asked: The client is closed.", "Synced: The client is closed."]
    assert said[:4] == [*closed, "A callback failed while the client was closing", "Late: True"]


def test_a_new_dotnet_project_builds_without_warnings_and_its_release_connects_only_when_told(tmp_path):
    project, dotnet = tmp_path / "game", installed("dotnet")
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}
    quiet |= {"DOTNET_CLI_HOME": str(tmp_path), "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1"}
    shutil.copytree(PROGRAMS / "console", project)
    with socket.create_server(("127.0.0.1", 0)) as usual, socket.create_server(("127.0.0.1", 0)) as told:
        for path in PLAIN:
            text = path.read_text(encoding="utf-8").replace(str(DEFAULT_PORT), str(usual.getsockname()[1]))
            (project / path.name).write_text(text, encoding="utf-8")
        build = [dotnet, "build", "--configuration", "Release", "-warnaserror", "--disable-build-servers", "-o", "out"]
        build.append("-p:UseAppHost=false")
        built = subprocess.run(build, cwd=project, env=os.environ | quiet, capture_output=True, timeout=PATIENCE)
        assert built.returncode == 0, built.stdout.decode()
        said = run([dotnet, "out/Game.dll", str(told.getsockname()[1])], project).splitlines()
        assert select.select([usual, told], [], [], 0)[0] == [told]
    assert said == ["A release build connects to Mimic only if it is given a host or a port.", "0 0", "Heal"]
