"""The Godot 4 add-on and its example project, in real Godot."""

import json
import re
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from mimica import Session
from mimica.client import DEFAULT_PORT
from mimica.export.companion_file import write_companion
from tests.clients.games import PATIENCE, PROGRAMS, SNIPPETS, complaints
from tests.clients.godot import ENGINES, at_home_in, copy_add_on, godot_command, installed
from tests.live import eventually, serving
from tests.made import session_of
from tools.make_godot3 import ADD_ON


@pytest.fixture
def project(tmp_path):
    """The example project, with a companion that heals when it is hurt."""
    folder = tmp_path / "project"
    copy_add_on(folder)
    companion = session_of([({"health": 20}, "Heal"), ({"health": 90}, "Build")]).companion
    write_companion(companion, "tree", folder / "companion.json")
    return folder


def run(command, folder):
    ran = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE * 4, check=False
    )
    printed = ran.stdout + ran.stderr
    assert ran.returncode == 0 and not complaints(printed), printed[-3000:]
    return printed


def objects_in(printed):
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{") and line.endswith("}")]


def test_no_script_has_a_warning_even_for_an_untyped_declaration(project):
    (project / "addons" / "mimic" / "untyped.gd").write_text("var count = 0\n")
    for name in ("godot4.gd", "shipped_godot4.gd"):
        shutil.copy(SNIPPETS / name, project)
    manual = (ENGINES.parent / "docs" / "programmer-tutorial.md").read_text(encoding="utf-8")
    (project / "manual.gd").write_text(re.search(r"```gdscript\n(.*?)```", manual, re.DOTALL)[1])
    settings = ["directory_rules={}", "exclude_addons=false", "untyped_declaration=1"]
    with (project / "project.godot").open("a") as file:
        file.write("[debug]\n" + "".join(f"gdscript/warnings/{each}\n" for each in settings))
    loads = "".join(f'\tload("res://{path.relative_to(project).as_posix()}")\n' for path in project.rglob("*.gd"))
    (project / "load.gd").write_text(f"extends SceneTree\nfunc _init() -> void:\n\tquit()\n{loads}")
    # Warnings are printed only to a debugger.
    printed = run(godot_command(project, "load.gd", "--debug", "--ignore-error-breaks"), project)
    assert re.findall(r"WARNING: .*\n.*res://(.*):", printed) == ["addons/mimic/untyped.gd"], printed


def test_no_inner_class_has_a_name_that_a_game_might_use():
    """Godot refuses a script whose inner class is named as one of the game's classes is."""
    assert not re.findall(r"(?m)^class [A-Z]\w*", "".join(path.read_text("utf-8") for path in ADD_ON.glob("*.gd")))


def test_a_game_with_the_add_on(project, stand_in):
    shutil.copy(PROGRAMS / "add_on.gd", project)
    printed = run(["env", f"MIMIC_PORT={stand_in.port}", *godot_command(project, "add_on.gd")], project)
    [seen] = objects_in(printed)

    lines = objects_in((project / "nodes.jsonl").read_text())[1:]
    names = ["Ally", "Ally 2", "RigidBody3D", "Marker2D", "Marker2D 2", "Ally", "RefCounted"]
    assert ([line["agent"] for line in lines], seen["agent_references"]) == (names, 1)
    placed, rigid = ["position", "rotation"], ["position", "rotation", "linear_velocity", "angular_velocity"]
    walking = [*placed, "velocity", "is_on_floor", "is_on_wall"]
    assert [list(line["state"]) for line in lines[:4]] == [rigid, walking, rigid, placed]

    assert seen["kept"] == [[{}] * 4, ["health"]]

    assert seen["resumed"] == [
        *("removed", "asked when closed", "then freed", "closed", "then freed", "freed", "freed outside the tree"),
        *("controller", "controller's sync"),
    ]
    empty, foreign, misspelt = seen["problems"]
    assert empty.startswith("A state has no values.")
    assert "It has hp, at, and the companion knows health." in foreign
    assert "no option called alowed" in misspelt

    assert seen["before"][:3] == [True, False, "Heal"] and "health" in seen["before"][3]
    assert seen["corrected"] == "Flee"
    verdict = {"type": "verdict", "seq": 1, "verdict": "reject", "state": {"health": 25}, "action": "Heal"}
    assert seen["sent"] == [
        verdict | {"instead": "Flee", "character": "healer"},
        {"type": "ask", "id": 1, "state": {"health": 95}, "character": "healer"},
    ]
    assert (seen["in_flight"], seen["paused"]) == ([False, "Build"], [True, False])
    assert (seen["hung"], seen["recovered"]) == ([False, "Build", False, "Heal"], ["Build", "Hide"])
    assert seen["judged_live"] == "Sing"
    assert seen["told"] == {"type": "did", "decision": 8, "action": "Build"}
    approved = {"state": {"far": "Infinity", "health": 5}, "action": {"fire": True, "turn": 0.5}}
    assert seen["judged"] == [{"type": "verdict", "verdict": "approve", **approved}, None, "Wait"]
    assert seen["left"] == [3, False] and "Exponent" not in printed
    assert seen["discarding"] == ["Heal", "Dance", "Heal", 11] and not seen["kept_after_changeovers"]
    assert seen["late_file"] == ["Heal", 11] and seen["freed"] == [0, True]
    assert seen["left_to_frames"]

    assert seen["overlays"] == ["[b]Run[/b]", "Build"]
    assert seen["feet"] == [[200, 300 - 32], [480, 300]]
    assert seen["after_key"][0] != "[b]Run[/b]" and seen["after_key"][1] == "Build"
    assert not seen["behind_the_camera"]


def agreement(printed):
    return {style: int(share) for style, share in re.findall(r"the (\w+) (\d+)%", printed)}


def test_a_release_build_of_the_example_opens_no_socket_and_learns_each_style(project, tmp_path):
    template = ENGINES / "godot" / "usr" / "bin" / "godot-template-release"
    if not template.exists():
        pytest.skip("Godot's release template is not installed")
    with socket.create_server(("127.0.0.1", 0)) as unwanted, socket.create_server(("127.0.0.1", 0)) as told:
        client, presets = project / "addons" / "mimic" / "mimic.gd", project / "export_presets.cfg"
        client.write_text(client.read_text().replace(str(DEFAULT_PORT), str(unwanted.getsockname()[1])))
        presets.write_text(presets.read_text().replace('release=""', f'release="{template}"'))
        shutil.copy(PROGRAMS / "released.gd", project)
        with (project / "project.godot").open("a") as file:
            file.write('[autoload]\nReleased="*res://released.gd"\n')
        shutil.rmtree(project / ".godot")
        (build := tmp_path / "build").mkdir()
        run(
            [*at_home_in(tmp_path), installed("godot4"), "--headless", "--export-release", "Linux", build / "game"],
            project,
        )
        shutil.rmtree(project)

        # Godot looks for its data beside the running program, which here is the loader of its libraries.
        loader, *flags = re.findall(r'"(/.*?)"|(--\S+)', Path(installed("with-godot-libraries")).read_text())
        shutil.copy(loader[0], build / "loader")
        (build / "game.pck").rename(build / "loader.pck")
        game = [build / "loader", *map("".join, flags), build / "game", "--headless", "--fixed-fps", "60", "--"]

        def played(*arguments):
            variables = ["-u", "MIMIC_PORT", "PATH=", f"TOLD_PORT={told.getsockname()[1]}"]
            return run([*at_home_in(tmp_path), "env", *variables, *game, *arguments], build)

        printed = played("--style=gatherer", "--seconds=60")
        assert agreement(printed)["gatherer"] >= 95 and agreement(printed)["guard"] <= 70
        shares = agreement(played("--style=guard", "--seconds=100"))
        assert shares["guard"] >= 90 and shares["gatherer"] <= 70
        assert agreement(played("--seconds=30"))["guard"] >= 90  # from its save, since nobody plays
        assert select.select([unwanted, told], [], [], 0)[0] == [told]
    [seen] = objects_in(printed)
    assert seen.pop("reason").startswith("A release build connects to Mimic only if")
    assert seen == {"is_debug": False, "pending": 0, "overlay": False, "shipped": "Heal"}


def test_beside_a_host_the_example_is_explained_and_corrected_and_then_plays_on(project, tmp_path):
    shutil.copy(PROGRAMS / "watcher.gd", project)
    path, output = tmp_path / "meadow.mimic", tmp_path / "output.txt"

    def latest(count):
        """The next so many answers."""
        start = len(objects_in(output.read_text()))
        return eventually(lambda: (new := objects_in(output.read_text())[start:])[count - 1 :] and new)

    with serving(path) as host, output.open("w") as file:
        command = [*godot_command(project, "watcher.gd", "--time-scale", "4"), "--", "--style=gatherer"]
        game = subprocess.Popen(["env", f"MIMIC_PORT={host.port}", *command], cwd=project, stdout=file, stderr=file)
        try:
            taught = eventually(lambda: (last := latest(1)[0])["shown"][0] == "Go home" and last["decision"] and last)
            (project / "press").touch()
            eventually(lambda: latest(1)[0]["shown"][2].startswith("Rejected"))
            latest(5)
            with Session.open(path) as session:
                assert taught["shown"][1] == session.explain_decision(taught["decision"]).sentence
                assert [each.verdict for each in session.verdicts] == ["reject"]
                session.add_rule("always", "Chase the crow", "carrying >= 0")
            action, reason, _ = latest(10)[-1]["shown"]
            assert action == "Chase the crow" and "rule" in reason.lower()
            host.stop()
            alone = latest(10)[-1]
            assert alone["decision"] is None and alone["shown"][0] in ("Gather", "Go home")
        finally:
            game.kill()
            game.wait()
    assert not complaints(output.read_text())
