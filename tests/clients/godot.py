"""Running a script in headless Godot. The tests' scripts are written for Godot 4, and a few are ported to Godot 3."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tools import make_godot3

ENGINES = Path(__file__).parents[2] / ".engines"
PROGRAMS = {"godot3": ["godot3-server"], "godot4": ["godot4", "--headless"]}
GODOT_3_SPELLING = {
    r"\bJSON\.stringify\b": "to_json",
    r"\bget_length\b": "get_len",
    r"var (\w+) = FileAccess\.open\((.*), FileAccess\.": r"var \1 = File.new()\n\t\1.open(\2, File.",
    r'connect\(("\w+"), (\w+)\)': r'connect(\1, self, "\2")',
    r"func _process\(_delta\):\n\tscript_link\.poll\(\)": "func _idle(_delta):",
}
"""What the tests' scripts need beyond what the client and the runtime do."""


def installed(name):
    """A program from `.ci/install-engines` or on PATH. Without it, the test is skipped."""
    return shutil.which(name, path=ENGINES / "bin") or shutil.which(name) or pytest.skip(f"{name} is not installed")


def require_godot(language="godot4"):
    return installed(PROGRAMS[language][0])


def copy_program(path, folder, language="godot4"):
    script = path.read_text(encoding="utf-8")
    if language == "godot3":
        script = make_godot3.for_godot_3(script)
        for pattern, spelling in GODOT_3_SPELLING.items():
            script = re.sub(pattern, spelling, script)
    (folder / path.name).write_text(script, encoding="utf-8")


def copy_add_on(folder):
    """Puts the add-on and the example in a project, and lists their classes as the editor would on first opening it."""
    left_out = shutil.ignore_patterns(".godot", "*.uid", "*.import")
    shutil.copytree(make_godot3.ADD_ON.parents[1], folder, ignore=left_out, dirs_exist_ok=True)
    classes = [
        {"class": named[1], "base": named[2], "path": f"res://addons/mimic/{path.name}", "language": "GDScript"}
        | {"icon": "", "is_tool": False, "is_abstract": False}
        for path in make_godot3.ADD_ON.glob("*.gd")
        if (named := re.search(r"^class_name (\w+)\nextends (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE))
    ]
    (folder / ".godot").mkdir()
    (folder / ".godot" / "global_script_class_cache.cfg").write_text(f"list={json.dumps(classes)}\n")


def at_home_in(folder):
    """The start of a command whose settings and saved games stay inside a folder."""
    return ["env", *(f"{name}={folder}" for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"))]


def godot_command(folder, script, *flags, language="godot4"):
    """Makes `folder` a project that has the client and the runtime at its top, as loose files."""
    program = require_godot(language)
    for name in make_godot3.SCRIPTS:
        for_godot_3 = make_godot3.CLIENTS / "godot3" / f"{name}_godot3.gd"
        shutil.copy(for_godot_3 if language == "godot3" else make_godot3.ADD_ON / f"{name}.gd", folder)
    (folder / "project.godot").touch()
    return [*at_home_in(folder), program, *PROGRAMS[language][1:], *flags, "-s", script]


def scene_command(folder, script, language):
    """Runs a node's script, such as a snippet, and quits at the end of its last function."""
    if "MimicController" in script:
        copy_add_on(folder)
    (folder / "node.gd").write_text(script + "\tget_tree().quit()\n", encoding="utf-8")
    (folder / "scene.gd").write_text(
        'extends SceneTree\nfunc _initialize():\n\troot.add_child(load("node.gd").new())\n'
    )
    return godot_command(folder, "scene.gd", language=language)
