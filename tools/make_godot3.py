"""Generate the Godot 3 client and runtime from the Godot 4 ones. Run it after any change to those."""

import re
from pathlib import Path

CLIENTS = Path(__file__).resolve().parents[1] / "engine" / "clients"
ADD_ON = CLIENTS / "godot" / "addons" / "mimic"
LEARNING = (
    *("action_shape", "explaining", "fit", "job", "learning", "loading", "neighbours", "numbers", "pair_table"),
    *("saving", "style_change", "sums", "tree"),
)
SCRIPTS = ("mimic", "mimic_companion", *(f"mimic_{name}" for name in LEARNING))
"""The add-on's scripts that Godot 3 gets too."""

TYPE = r"[A-Za-z_][\w.]*(?:\[[\w.]+\])?"
SPELLING = {
    r'#.*\n@warning_ignore\("shadowed_global_identifier"\)\nconst .*\n\n': "",
    r"\b_(Answer|Decision)\b": r"\1",
    r"\t*@warning_ignore\(\"(\w+)\"\)\n(\t*)": r"\2# warning-ignore:\1\n\2",
    r":\n\tset = (\w+)": r" setget \1",
    r":\n\t+get = (\w+)": r" setget , \1",
    r"\t(\w+)\.fill\((\w+)\)": r"\tfor place in \1.size():\n\t\t\1[place] = \2",
    r'"process_frame", (\w+)\.emit_signal\.bind\((.*)\), CONNECT_ONE_SHOT': (
        r'"idle_frame", \1, "emit_signal", [\2], CONNECT_ONESHOT'
    ),
    r"\b(\w+)\.emit\(": r'emit_signal("\1", ',
    r"\b(\w+)\.get_connections\(\)": r'get_signal_connection_list("\1")',
    r"\b(abs|floor|ceil|round)[fi]\(": r"\1(",
    r"\b(min|max)i\(((?:[^()]|\(\))*)\)": r"int(\1(\2))",
    r"\.remove_at\(": ".remove(",
    r"\.is_empty\(": ".empty(",
    r"\.to_utf8_buffer\(": ".to_utf8(",
    r"\bTime\.get_ticks_usec\b": "OS.get_ticks_usec",
    r"\bJSON\.parse_string\(": "parse_json(",
    r"\bRefCounted\b": "Reference",
    r"\bTCPServer\b": "TCP_Server",
    r"\t_peer\.poll\(\)\n": "",
    r"process_mode = Node\.PROCESS_MODE_ALWAYS": "pause_mode = Node.PAUSE_MODE_PROCESS",
    r"\bPacked(Byte|String)Array\b": r"Pool\1Array",
    r"\bTYPE_FLOAT\b": "TYPE_REAL",
    r"\bTYPE_TRANSFORM3D\b": "TYPE_TRANSFORM",
    r"\bTYPE_QUATERNION\b": "TYPE_QUAT",
    r", TYPE_(VECTOR[234]I|VECTOR4|RECT2I)\b": "",
    r"\t\tTYPE_PROJECTION:\n.*\n": "",
    r"typeof\(value\) == TYPE_STRING_NAME or ": "",
    r"\bVector4\(": "Quat(",
    r"\bNode3D\b": "Spatial",
    r"\bCharacterBody2D\b": "KinematicBody2D",
    r"\bCharacterBody3D\b": "KinematicBody",
    r"\bRigidBody3D\b": "RigidBody",
    r'node\.get\("position"\)': 'node.get("position" if node is Node2D else "translation")',
    r'\t\tmembers\["velocity"\] = .*\n': "",
    r"\tfor entry in ProjectSettings\.get_global_class_list.*\n(\t\t.*\n)+": "",
    r"\b(mimic\w*)\.gd\"": r'\1_godot3.gd"',
}
"""Patterns, and what Godot 3 has in their place."""

BODIES = {
    "_part": "return bytes.subarray(start, end - 1) if start < end else PoolByteArray()",
    "_open_or_create": (
        "var file = File.new()\n"
        "var mode = File.READ_WRITE if file.file_exists(path) else File.WRITE_READ\n"
        "return file if file.open(path, mode) == OK else null"
    ),
    "_read": "var file = File.new()\nreturn file.get_as_text() if file.open(path, File.READ) == OK else null",
    "_parse": 'return JSON.parse(text).result if validate_json(text) == "" else null',
    "_join": "return PoolStringArray(texts).join(between)",
}
"""The functions that are written another way in Godot 3."""


def without_types(script: str) -> str:
    """Godot 3.2 has no `Variant` and no typed loops or arrays, and its typed values do not convert as Godot 4's do."""
    script = re.sub(rf"^(\t*(?:var|const|for) \w+)(?:: {TYPE}| :(?==))", _declared, script, flags=re.MULTILINE)
    signature = rf"^(\t*(?:static )?(?:func|signal) \w+\()((?:[^()]|\([^()]*\))*)\)(?: -> {TYPE})?"
    return re.sub(signature, _signature, script, flags=re.MULTILINE)


def _declared(match: re.Match[str]) -> str:
    return match[1] + " " * match[0].endswith(":")


def _signature(match: re.Match[str]) -> str:
    return match[1] + re.sub(rf"(\w): {TYPE}", r"\1", match[2]) + ")"


def for_godot_3(script: str) -> str:
    script = without_types(script)
    for pattern, spelling in SPELLING.items():
        script = re.sub(pattern, spelling, script)
    for name, body in BODIES.items():
        lines = "".join(f"\t{line}\n" for line in body.splitlines())
        script = re.sub(rf"^(func {name}\(.*\n)(\t.*\n)+", rf"\1{lines}", script, flags=re.MULTILINE)
    return script


def generated() -> dict[Path, str]:
    """Each Godot 3 file's path, and the text that it should have."""
    files = {}
    for name in SCRIPTS:
        script = for_godot_3((ADD_ON / f"{name}.gd").read_text(encoding="utf-8"))
        title, rest = script.replace("Godot 4", "Godot 3", 1).split("\n", 1)
        notice = f"# Generated from {name}.gd by tools/make_godot3.py."
        files[CLIENTS / "godot3" / f"{name}_godot3.gd"] = f"{title}\n{notice}\n{rest}"
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
