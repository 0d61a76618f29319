"""Putting Mimic's files into a game's project."""

import json

import pytest

from mimica.cli import main
from mimica.export.kit import engine_of, write_kit
from mimica.util.errors import MimicError


def project(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("config_version=4\n" if "old" in name else "")
    return folder


@pytest.mark.parametrize(
    ("has", "inside", "engine", "expected"),
    [
        (["project.godot"], "", "godot", "addons/mimic/plugin.cfg"),
        (["old/project.godot"], "old", "godot3", "old/mimic_godot3.gd"),
        (["Assets/a", "ProjectSettings/b", "Game.csproj"], "", "unity", "Packages/*/package.json"),
        (["Game.csproj"], "", "dotnet", "MimicController.cs"),
        (["game.py"], "", "python", "client.py"),
    ],
)
def test_a_project_gets_its_own_engines_files_where_that_looks_for_them(has, inside, engine, expected, tmp_path):
    target = project(tmp_path, *has) / inside
    assert engine_of(target) == engine
    kit = write_kit(engine.removesuffix("3"), target)
    assert next(tmp_path.glob(expected)) in kit.files and not kit.warnings
    assert write_kit(engine, kit.folder).files == kit.files


def test_an_update_keeps_what_was_edited_and_names_an_older_copy(tmp_path):
    edited = write_kit("dotnet", project(tmp_path, "Game.csproj")).files[0]
    shipped = edited.read_bytes()
    edited.write_text("// mine")
    clash, replaced = write_kit("dotnet", project(tmp_path, "src/Mimic.cs")).warnings
    assert (edited.read_bytes(), edited.with_suffix(".cs~").read_text()) == (shipped, "// mine")
    assert str(tmp_path / "src/Mimic.cs") in clash and edited.name in replaced
    edited.write_text("// an older release")
    write_kit("dotnet", tmp_path)
    assert [edited.with_suffix(each).read_text() for each in (".cs~", ".cs.2~")] == ["// mine", "// an older release"]


def test_a_python_games_own_client_is_left_alone(tmp_path):
    (own := tmp_path / "client.py").write_text("class Client: ...")
    kit = write_kit("python", tmp_path)
    assert (own.read_text(), kit.files) == ("class Client: ...", [tmp_path / "mimic_client.py"])
    assert "mimic_client.py" in kit.warnings[0]


def test_a_folder_that_is_no_project_is_named(tmp_path):
    with pytest.raises(MimicError, match="does not look like a game's project"):
        engine_of(tmp_path)
    with pytest.raises(MimicError, match="is a file"):
        write_kit("godot", project(tmp_path, "a.txt") / "a.txt")


def test_the_command_writes_a_package_into_a_new_folder(tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["kit", "unity", "--to", str(tmp_path / "new"), "--json"])
    assert str(tmp_path / "new" / "package.json") in json.loads(capsys.readouterr().out)["files"]
