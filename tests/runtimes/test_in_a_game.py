"""The runtimes as a game programmer meets them: the manual's examples, a game's own objects, and slips."""

import json
import shutil
import subprocess

import pytest

from mimica import Session
from mimica.export.companion_file import write_companion
from mimica.export.kit import write_kit
from tests.clients.csharp import PLAIN, RUNNERS, UNITY, csharp_command
from tests.clients.games import SNIPPETS, complaints
from tests.clients.godot import godot_command, scene_command
from tests.live import refused, serving
from tests.made import session_of
from tests.runtimes.players import LANGUAGES, PATIENCE, PROGRAMS, RUNTIMES, require_engine, run

EXAMPLES = {
    "csharp": SNIPPETS / "shipped_csharp.cs",
    "godot3": SNIPPETS / "shipped_godot3.gd",
    "godot4": SNIPPETS / "shipped_godot4.gd",
}


@pytest.fixture
def game(tmp_path):
    """A folder with a companion that heals when it is hurt."""
    companion = session_of([({"health": 20}, "Heal"), ({"health": 90}, "Build")]).companion
    write_companion(companion, "tree", tmp_path / "companion.json")
    return tmp_path


@pytest.mark.parametrize("language", EXAMPLES)
def test_the_example_heals(language, game):
    require_engine(language)
    if language == "csharp":
        command = csharp_command(RUNTIMES[language], EXAMPLES[language])
    else:
        command = scene_command(game, EXAMPLES[language].read_text(encoding="utf-8"), language)
        for loose in game.glob("mimic*.gd"):
            loose.unlink()
        write_kit("godot" if language == "godot4" else "godot3", game)
    assert run(command, game).splitlines()[-1] == "Heal"


@pytest.mark.parametrize("language", [*LANGUAGES, "dotnet"])
def test_an_object_is_the_very_state_that_the_client_sent(language, tmp_path):
    """Each recorded state gets a verdict of its own, which one bit's difference in any feature would miss."""
    if language in RUNNERS:
        command = csharp_command(*PLAIN, PROGRAMS / "Objects.cs", UNITY, language=language)
    else:
        shutil.copy(PROGRAMS / "objects.gd", tmp_path)
        command = godot_command(tmp_path, "objects.gd")
    run(command, tmp_path)
    session = Session()
    session.import_log(tmp_path / "pairs.jsonl")
    session.configure(ignore=[])  # The knight's stance is also its action.
    recorded = session.companion.recorded
    for row in range(1, len(recorded)):
        session.approve(recorded.state(row), "Known", reach="state")
    # Left alone, the network never says Known, since it has not been retrained.
    write_companion(session.companion, "mlp", tmp_path / "companion.json")
    lines = [line for line in run(command, tmp_path).splitlines() if line.strip() and not line.startswith("Godot")]
    assert lines[:60] == ["Low"] + ["Known"] * 59
    assert set(lines[60].split()) == set(recorded.by_name)
    if language in RUNNERS:
        assert lines[61].startswith("A state is a dictionary or an object")
        assert lines[62].startswith("Give a list of actions")
    else:
        wanted = {"position.x": 0.7, "velocity.y": 1, "rotation": 0, "is_on_floor": False, "stance": "high"}
        wanted |= {"target": "../Orc", "shapes.place.origin.y": 0.3, "shapes.pose.basis.y.y": 1}
        wanted |= {"shapes.view.size.x": 3, "shapes.cells.position.x": 1, "shapes.box.position.y": 0.1}
        wanted |= {"shapes.wall.normal.y": 1, "shapes.lens.z.w": -1}
        assert wanted.items() <= recorded.state(0).items()
        assert recorded.state(0).get("squire") is recorded.state(0).get("on_hit") is None


@pytest.mark.parametrize("language", RUNNERS)
def test_csharp_gives_a_value_as_the_games_own_types(language, tmp_path):
    command = csharp_command(*PLAIN, PROGRAMS / "Typed.cs", UNITY, language=language)
    run(command, tmp_path)
    session = Session()
    session.import_log(tmp_path / "pairs.jsonl")
    write_companion(session.companion, "knn", tmp_path / "companion.json")
    shipped, live = run(command, tmp_path).strip().split("\n\n")
    assert shipped == live
    assert shipped.splitlines() == [
        "0.25 -0.5 0.75 True Bow 3 Duck+Run",
        "0.25 -0.5 0.75 0.25 -0.5 0.75 Duck+Run",
        "7 7 True",
        "0.25 -0.5 True 7",
    ]


def test_godot_reports_a_slip_and_gives_no_action(game):
    calls = ["decide({})", 'open("companion.json")', "decide(5)", 'decide({}, {"alowed": []})']
    calls += ['decide({}, {"allowed": "Heal"})', 'open("absent.json")', 'decide({"health": 1})']
    lines = "".join(f"\tprint(companion.{call}{'.action' * call.startswith('decide')})\n" for call in calls)
    start = 'extends SceneTree\nfunc _init():\n\tquit()\n\tvar companion = load("mimic_companion.gd").new()\n'
    (game / "slips.gd").write_text(start + lines)
    command = godot_command(game, "slips.gd")
    ran = subprocess.run(command, cwd=game, capture_output=True, text=True, timeout=PATIENCE, check=True)
    said = ran.stdout.splitlines()[-7:]
    assert [said[0], *said[2:5], said[6]] == ["<null>"] * 4 + ["Heal"]
    words = ["a state is a dictionary", "no option called alowed", "allowed is a list"]
    assert all(word in line for word, line in zip(words, complaints(ran.stderr), strict=True))


def test_a_game_with_a_stick_is_taught_corrected_on_one_axis_and_shipped(tmp_path):
    def frames(mode, port=0):
        shutil.copy(PROGRAMS / "chase.gd", tmp_path)
        command = godot_command(tmp_path, "chase.gd", "--fixed-fps", "60")
        printed = run([command[0], f"CHASE_MODE={mode}", f"CHASE_PORT={port}", *command[1:]], tmp_path)
        assert "problem" not in printed
        return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]

    path = tmp_path / "chase.mimic"
    with serving(path) as host:
        *_, player = frames("teach", host.port)
        with Session.open(path) as session:
            companion = session.acting()
            assert (companion.pair_count, len(companion.whole.actions) > 1024) == (1500, True)
            assert [(part.name, part.kind) for part in companion.layout.parts] == [
                ("move.x", "axis"),
                ("move.y", "axis"),
                ("grab", "button"),
            ]
            state = {"to_prey": [-60, 20]}
            before = session.explain(state).value
            judged = f"move.x={before['move']['x']}"
            session.reject(state, judged, instead="move.x=-0.4", reach="to_prey.x < -40")
            assert session.explain(state).value == before | {"move": before["move"] | {"x": -0.4}} != before
        *live, result = frames("ask", host.port)
    assert not refused(path)
    write_companion(Session.open(path).companion, "tree", tmp_path / "companion.json")
    assert frames("ship") == [*live, result]
    assert any(frame["action"].startswith("-0.4|") for frame in live)
    assert result["catches"] / result["frames"] > 0.5 * player["catches"] / player["frames"] > 0
